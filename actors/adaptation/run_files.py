"""Opens what adaptation keeps in a run's directory, under `adapt/`."""

import logging
import uuid
from contextlib import closing, suppress
from pathlib import Path

from unrender.actors.adaptation.store import PATH_IN_RUN, DamagedStoreError, ProgramStore, RunRecord
from unrender.contracts.language import Language
from unrender.errors import UnrenderError
from unrender.files import naming
from unrender.models.model_file import Model, load_model, save_model
from unrender.program.parser import parse

_log = logging.getLogger(__name__)
_FROZEN_PATH_IN_RUN = PATH_IN_RUN.with_name("frozen.safetensors")


def open_store(run_dir: Path, run: RunRecord) -> ProgramStore:
    """Starts a launch's use of the run's store. One that is damaged, or another run's, is moved aside for a new one."""
    path = run_dir / PATH_IN_RUN
    if path.exists() and (fault := _fault_of(path, run)):
        aside = path.parent.with_name(f"{path.parent.name}-unused-{uuid.uuid4().hex[:8]}")
        with naming(path.parent):
            path.parent.rename(aside)
        _log.warning("%s. It was moved to %s, and the inputs will be solved anew.", fault, aside)
    with naming(path.parent):
        path.parent.mkdir(exist_ok=True)
    store = ProgramStore(path)
    store.begin_launch(run)
    return store


def hand_on_store(language: Language, run_dir: Path, earlier_id: str, run_id: str) -> None:
    """Gives a new run the programs of one that never saved a step, if the language can still read them.

    Otherwise it leaves the store for `open_store` to move aside.
    """
    if not (path := run_dir / PATH_IN_RUN).exists():
        return
    with suppress(UnrenderError), closing(ProgramStore(path)) as store:
        if (owner := store.run) and (owner.id, owner.language) == (earlier_id, language.name):
            for best in store.best_programs():
                parse(best.text, language.grammar)
            with naming(path.parent):
                (run_dir / _FROZEN_PATH_IN_RUN).unlink(missing_ok=True)  # the new run may start from other weights
            store.hand_on(run_id)


def frozen_model(run_dir: Path, start: Model) -> Model:
    """The weights that the run's first launch with frozen explorers started from."""
    if not (path := run_dir / _FROZEN_PATH_IN_RUN).exists():
        save_model(path, start)
    return load_model(path)


def _fault_of(path: Path, run: RunRecord) -> str | None:
    try:
        with closing(ProgramStore(path)) as store:
            store.check()
            owner = store.run
    except DamagedStoreError as error:
        return str(error)
    return f"{path}: it holds the programs of another run" if owner and owner.id != run.id else None
