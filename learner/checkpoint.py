"""Checkpoints: all that a run needs to go on, besides its replay."""

import json
import logging
from dataclasses import asdict, dataclass
from pathlib import Path

from unrender.models.model_file import Model
from unrender.models.network import Weights
from unrender.models.tensor_file import read_tensors, write_tensors

from unrender.errors import UnrenderError
from unrender.files import NewerFormatError

FORMAT_VERSION = 1
_KEPT = 3
_log = logging.getLogger(__name__)


@dataclass
class Progress:
    """The supervisor's counters."""

    run_id: str
    init_digest: str | None = None
    """The SHA-256 of the model file that the run started from."""
    step: int = 0
    states: int = 0
    examples: int = 0
    """Examples handed to explorers so far, which is also the number of the next."""
    trained_seconds: float = 0.0
    planned_seconds: float = 0.0


@dataclass(frozen=True, eq=False)
class Checkpoint:
    model: Model
    optimizer: Weights
    progress: Progress


class Checkpoints:
    """The last few checkpoints of a run."""

    def __init__(self, run_dir: Path) -> None:
        self._folder = run_dir / "checkpoints"

    def save(self, checkpoint: Checkpoint) -> None:
        groups = {"network": checkpoint.model.weights, "optimizer": checkpoint.optimizer}
        tensors = {f"{group}/{name}": array for group, arrays in groups.items() for name, array in arrays.items()}
        fields = checkpoint.model.fields() | {"progress": json.dumps(asdict(checkpoint.progress))}
        path = self._folder / f"step-{checkpoint.progress.step:09}.safetensors"
        write_tensors(path, "checkpoint", FORMAT_VERSION, tensors, fields)
        for old in [*self._newest_first()[_KEPT:], *self._folder.glob(".*.partial")]:
            old.unlink()

    def latest(self, set_aside: bool = False) -> Checkpoint | None:
        """The newest that is whole. With `set_aside`, damaged ones after it get the suffix `.damaged`."""
        damaged: dict[Path, str] = {}
        for path in self._newest_first():
            try:
                checkpoint = _read(path)
            except NewerFormatError:
                raise
            except UnrenderError as error:
                damaged[path] = str(error)
                continue
            for each, cause in damaged.items():
                _log.warning("%s; going back to step %d", cause, checkpoint.progress.step)
                if set_aside:
                    each.rename(each.with_suffix(".damaged"))
            return checkpoint
        if damaged:
            raise UnrenderError("\n".join(["no checkpoint of the run can be read:", *damaged.values()]))
        return None

    def _newest_first(self) -> list[Path]:
        return sorted(self._folder.glob(f"step-{'[0-9]' * 9}.safetensors"), reverse=True)


def _read(path: Path) -> Checkpoint:
    tensors, fields = read_tensors(path, "checkpoint", FORMAT_VERSION)
    groups: dict[str, Weights] = {"network": {}, "optimizer": {}}
    for key, array in tensors.items():
        group, name = key.split("/", 1)
        groups[group][name] = array
    progress = Progress(**json.loads(fields["progress"]))
    return Checkpoint(Model.from_fields(groups["network"], fields), groups["optimizer"], progress)
