"""Checkpoints: all that a run needs in order to resume, apart from its replay buffer."""

import json
import logging
from contextlib import suppress
from dataclasses import asdict, dataclass, replace
from pathlib import Path

from unrender.errors import UnrenderError
from unrender.files import NewerFormatError
from unrender.models.model_file import Model, Origin
from unrender.models.network import Weights
from unrender.models.tensor_file import read_metadata, read_tensors, write_tensors

FORMAT_VERSION = 2
FOLDER_NAME = "checkpoints"
_log = logging.getLogger(__name__)


@dataclass
class Progress:
    """The supervisor's counters. They cover all launches of a run."""

    run_id: str
    init_digest: str | None = None
    """The SHA-256 of the model file that the run started from."""
    step: int = 0
    states: int = 0
    """States that the learner has trained on."""
    examples: int = 0
    """Examples handed to explorers so far, which is also the number of the next."""
    trained_seconds: float = 0.0
    """Time spent training, without start-up and outages."""
    planned_seconds: float = 0.0
    """The length that the learning rate's schedule is stretched over, unless that is given in steps."""
    finished: bool = False
    """Whether a launch ran to its end at this step. It is set only in a checkpoint."""


@dataclass(frozen=True)
class BestScore:
    """The score that made some weights the best of their run."""

    measure: str
    value: float
    problems: str
    """What was scored, for a person."""
    digest: str
    """Identifies the problems and the measure. Two scores can be compared only if they agree in it."""

    def __str__(self) -> str:
        return f"{self.measure} {self.value:.3f} on {self.problems}"


@dataclass(frozen=True, eq=False)
class Checkpoint:
    model: Model
    optimizer: Weights
    """The result of `Optimizer.state`. It is empty before the first step."""
    progress: Progress
    score: BestScore | None = None
    """Only a best checkpoint has one, and it has no optimizer's state."""


class Checkpoints:
    """The newest `keep` checkpoints of a run, and each at which a launch finished. New ones record `origin`."""

    def __init__(self, run_dir: Path, keep: int = 3, origin: Origin | None = None) -> None:
        self._folder = run_dir / FOLDER_NAME
        self._keep = keep
        self._origin = origin

    def save(self, checkpoint: Checkpoint) -> None:
        """Writes the checkpoint atomically, then deletes old ones and what an interrupted save left behind."""
        path, finished = self.path(checkpoint.progress.step), self._finished()
        # A learner that has gone back to finished weights may save them again.
        progress = replace(checkpoint.progress, finished=checkpoint.progress.finished or path in finished)
        model = replace(checkpoint.model, origin=self._origin)
        write_checkpoint(path, replace(checkpoint, model=model, progress=progress))
        for old in {*self._newest_first()[self._keep :], *self._folder.glob(".step-*.partial")} - finished:
            old.unlink()

    def latest(self, set_aside: bool = False) -> Checkpoint | None:
        """Returns the newest readable checkpoint, or None if the run has none at all.

        With `set_aside`, newer ones that cannot be read are renamed to end in `.damaged`.
        """
        damaged: dict[Path, str] = {}
        for path in self._newest_first():
            try:
                checkpoint = read_checkpoint(path)
            except NewerFormatError:
                raise
            except UnrenderError as error:
                damaged[path] = str(error)
                continue
            for damaged_path, cause in damaged.items():
                _log.warning("%s; going back to step %d", cause, checkpoint.progress.step)
                if set_aside:
                    damaged_path.rename(damaged_path.with_suffix(".damaged"))
            return checkpoint
        if damaged:
            raise UnrenderError("\n".join(["no checkpoint of the run can be read:", *damaged.values()]))
        return None

    def path(self, step: int) -> Path:
        return self._folder / f"step-{step:09}.safetensors"

    def _finished(self) -> set[Path]:
        """Version 1 does not say whether a launch finished, so the newest checkpoint of that version is taken to."""
        finished, version_1 = set(), []
        for path in self._newest_first():
            with suppress(UnrenderError, KeyError, ValueError):  # a damaged file holds no weights to keep
                fields = read_metadata(path, "checkpoint", FORMAT_VERSION)
                if fields["format_version"] == "1":
                    version_1.append(path)
                elif json.loads(fields["progress"])["finished"]:
                    finished.add(path)
        return finished.union(version_1[:1]) - {self.path(0)}

    def _newest_first(self) -> list[Path]:
        return sorted(self._folder.glob(f"step-{'[0-9]' * 9}.safetensors"), reverse=True)


def write_checkpoint(path: Path, checkpoint: Checkpoint) -> None:
    groups = {"network": checkpoint.model.weights, "optimizer": checkpoint.optimizer}
    tensors = {f"{group}/{name}": array for group, arrays in groups.items() for name, array in arrays.items()}
    fields = checkpoint.model.fields() | {"progress": json.dumps(asdict(checkpoint.progress))}
    if checkpoint.score:
        fields["score"] = json.dumps(asdict(checkpoint.score))
    write_tensors(path, "checkpoint", FORMAT_VERSION, tensors, fields)


def read_checkpoint(path: Path) -> Checkpoint:
    tensors, fields = read_tensors(path, "checkpoint", FORMAT_VERSION)
    groups: dict[str, Weights] = {"network": {}, "optimizer": {}}
    for key, array in tensors.items():
        group, name = key.split("/", 1)
        groups[group][name] = array
    progress = Progress(**json.loads(fields["progress"]))
    score = BestScore(**json.loads(fields["score"])) if "score" in fields else None
    return Checkpoint(Model.from_fields(groups["network"], fields), groups["optimizer"], progress, score)
