"""The best checkpoint of a run: the weights to which the evaluator gave its highest score."""

import logging
from dataclasses import replace
from pathlib import Path

from unrender.errors import UnrenderError
from unrender.files import NewerFormatError, naming
from unrender.learner.checkpoint import FOLDER_NAME, BestScore, Checkpoint, Progress, read_checkpoint, write_checkpoint
from unrender.models.model_file import Model, Origin

_log = logging.getLogger(__name__)


def best_path(run_dir: Path) -> Path:
    return run_dir / FOLDER_NAME / "best.safetensors"


class BestCheckpoint:
    """It is a file of its own, so neither the rotation of checkpoints nor a learner that goes back touches it.

    Scores on different problems cannot be compared. When the problems change, the best on the old ones is kept as
    `best-DIGEST.safetensors`, and it comes back if they do.
    """

    def __init__(self, run_dir: Path, origin: Origin) -> None:
        self._path = best_path(run_dir)
        self._origin = origin
        self.kept = self._read(self._path)
        for interrupted in self._path.parent.glob(".best*.partial"):
            interrupted.unlink()

    def offer(self, model: Model, score: BestScore) -> bool:
        """Keeps the model unless an earlier one scored higher, and returns whether it did."""
        if self.kept and self.kept.score and self.kept.score.digest != score.digest:
            self._change_problems(self.kept.score, score)
        if self.kept and self.kept.score and self.kept.score.value > score.value:
            return False
        progress = Progress(self._origin.run_id, step=model.steps)
        if not (model.origin and model.origin.run_id == self._origin.run_id):  # as with the weights of --init
            model = replace(model, origin=self._origin)
        self.kept = Checkpoint(model, {}, progress, score)
        write_checkpoint(self._path, self.kept)
        return True

    def _change_problems(self, old: BestScore, new: BestScore) -> None:
        old_path, new_path = (self._path.with_stem(f"best-{score.digest}") for score in (old, new))
        with naming(self._path):
            self._path.replace(old_path)
            self.kept = self._read(new_path)
            if self.kept:
                new_path.replace(self._path)
        _log.info("The problems to score on have changed. The best weights by %s stay in %s.", old, old_path)

    def _read(self, path: Path) -> Checkpoint | None:
        """A file that is damaged, or that an earlier run in this directory left, is set aside."""
        if not path.exists():
            return None
        try:
            checkpoint = read_checkpoint(path)
        except NewerFormatError:
            raise
        except UnrenderError as error:
            cause, aside = str(error), path.with_suffix(".damaged")
        else:
            if (run_id := checkpoint.progress.run_id) == self._origin.run_id:
                return checkpoint
            cause, aside = f"{path} belongs to another run", path.with_stem(f"{path.stem}-of-run-{run_id[:8]}")
        _log.warning("%s; it is now %s", cause, aside.name)
        with naming(path):
            path.replace(aside)
        return None
