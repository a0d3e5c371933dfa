"""Checkpoints: all that a run needs in order to resume, apart from its replay buffer."""

import json
import logging
from dataclasses import asdict, dataclass
from pathlib import Path

from unrender.errors import UnrenderError
from unrender.files import NewerFormatError
from unrender.models.model_file import Model
from unrender.models.network import Weights
from unrender.models.tensor_file import read_tensors, write_tensors

FORMAT_VERSION = 1
_CHECKPOINTS_KEPT = 3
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


@dataclass(frozen=True, eq=False)
class Checkpoint:
    model: Model
    optimizer: Weights
    """The result of `Optimizer.state`. It is empty before the first step."""
    progress: Progress


class Checkpoints:
    """The last few checkpoints of a run."""

    def __init__(self, run_dir: Path) -> None:
        self._folder = run_dir / "checkpoints"

    def save(self, checkpoint: Checkpoint) -> None:
        """Writes the checkpoint atomically, then deletes old ones and what an interrupted save left behind."""
        groups = {"network": checkpoint.model.weights, "optimizer": checkpoint.optimizer}
        tensors = {f"{group}/{name}": array for group, arrays in groups.items() for name, array in arrays.items()}
        fields = checkpoint.model.fields() | {"progress": json.dumps(asdict(checkpoint.progress))}
        path = self._folder / f"step-{checkpoint.progress.step:09}.safetensors"
        write_tensors(path, "checkpoint", FORMAT_VERSION, tensors, fields)
        for old in [*self._newest_first()[_CHECKPOINTS_KEPT:], *self._folder.glob(".*.partial")]:
            old.unlink()

    def latest(self, set_aside: bool = False) -> Checkpoint | None:
        """Returns the newest readable checkpoint, or None if the run has none at all.

        With `set_aside`, newer ones that cannot be read are renamed to end in `.damaged`.
        """
        damaged: dict[Path, str] = {}
        for path in self._newest_first():
            try:
                checkpoint = _read(path)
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
