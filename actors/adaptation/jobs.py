"""The supervisor's side of adaptation: what a solver does next, and which programs the other explorers trace.

A solver is an explorer that reads the folder's files and solves their inputs. It pushes nothing into replay, and the
learner never waits for it. The other explorers make new traces of the best programs so far, as fast as they are drawn.
"""

import logging
import random
import time
from collections import Counter, deque
from pathlib import Path

from unrender.actors.adaptation.folder import InputFolder
from unrender.actors.adaptation.inputs import FileContents, Input, printable
from unrender.actors.adaptation.run_files import open_store
from unrender.actors.adaptation.solving import Found, Job, Labelled, ReadJob, SolveJob
from unrender.actors.adaptation.store import RunRecord
from unrender.actors.metrics.recorder import MetricsRecorder
from unrender.contracts.language import Language
from unrender.contracts.trace import INPUTS_TABLE
from unrender.deploy.config import Config
from unrender.errors import UnrenderError

_log = logging.getLogger(__name__)
_FILES_PER_JOB = 16
_MAX_LOSSES = 3
"""An input or a file is skipped once this many solvers have died or timed out on it."""
_MIN_PROGRAMS = 8
"""While inputs still wait for a first program, a table needs this many, lest the network learn the first by heart."""
_SCAN_SECONDS, _MAX_SCAN_SHARE = 30, 0.01
"""The folder is listed this often, or less often if that would take more than this share of the time."""
_INPUTS_PER_CHANGE = 200
"""The totals are counted anew after one change for every that many inputs, so a change has a bounded cost."""


class AdaptationJobs:
    """Files are read in a random order, a few between two solves, so that a large folder does not delay the start."""

    def __init__(
        self, language: Language, config: Config, run_dir: Path, run_id: str, recorder: MetricsRecorder
    ) -> None:
        self._folder = InputFolder(language, config, run_dir)
        self.root = self._folder.root
        self._recorder = recorder
        self._seed = config.seed
        options = repr(sorted(language.given_options.items()))
        self._store = open_store(run_dir, RunRecord(run_id, language.name, options, self.root))
        self._unread: dict[str, str] = {}  # stamps, by file
        self._reading: set[str] = set()
        self._solving: set[int] = set()  # digests
        self._retries: deque[Job] = deque()
        self._losses: Counter[Job] = Counter()
        self._has_just_read = False
        self._last_traced: dict[str, int] = {}  # a digest, by table
        self._changes = 0
        self._scan_at = 0.0
        self._to_read_again = self._store.files_with_faults()
        self._scan()

    def tick(self) -> None:
        """Notices new, changed and removed files now and then."""
        if time.monotonic() >= self._scan_at:
            try:
                self._scan()
            except UnrenderError as error:
                _log.warning("the run keeps the inputs that it has, since it cannot look for changes: %s", error)
                self._scan_at = time.monotonic() + 10 * _SCAN_SECONDS

    def next_job(self, weights_step: int) -> Job | None:
        """None if every input has been solved with these weights, which would only find the same again."""
        if self._retries:
            return self._retries.popleft()
        is_time_to_read = self._unread and not self._has_just_read
        if not is_time_to_read and (input := self._store.next_input(weights_step, self._solving)):
            self._has_just_read = False
            self._solving.add(input.digest)
            return SolveJob(input)
        if not self._unread:
            return None
        self._has_just_read = True
        files = tuple(self._unread.popitem() for _ in range(min(_FILES_PER_JOB, len(self._unread))))
        self._reading.update(file for file, _ in files)
        return ReadJob(files)

    def on_read(self, job: ReadJob, results: list[FileContents]) -> None:
        for (file, stamp), contents in zip(job.files, results, strict=True):
            self._reading.remove(file)
            self._to_read_again.discard(file)
            for fault in contents.faults:
                _log.warning("skipped %s", fault)
            self._store.add_file(contents, stamp)
        self._changed(sum(len(contents.inputs) + len(contents.faults) for contents in results))

    def on_solved(self, job: SolveJob, weights_step: int, result: Found | str) -> None:
        """`result` is the cause if the solve failed."""
        self._solving.remove(job.input.digest)
        if isinstance(result, Found):
            self._store.offer(job.input.digest, weights_step, result)
            self._changed(1)
        else:
            self.skip(job.input, result)

    def skip(self, input: Input, cause: str) -> None:
        """Leaves the input out until the next launch. It is named once, though several explorers may fail on it."""
        if count := self._store.skip(input.digest):
            _log.warning("skipped %s: %s", input.name, printable(cause))
            self._changed(count)

    def on_lost(self, job: Job, cause: str) -> None:
        """The job's solver died or timed out. That may be chance, so the job is tried again, one file at a time."""
        if isinstance(job, ReadJob) and job.files[1:]:
            self._retries += (ReadJob((file,)) for file in job.files)
            return
        self._losses[job] += 1
        cause = f"{_MAX_LOSSES} explorers were lost on it. Last: {cause.strip().splitlines()[0]}"
        if self._losses[job] < _MAX_LOSSES:
            self._retries.append(job)
        elif isinstance(job, SolveJob):
            self.on_solved(job, 0, cause)
        else:
            ((file, _),) = job.files
            self.on_read(job, [FileContents(file, [], [printable(f"{self.root / file}: {cause}")])])

    def can_fill(self, table: str) -> bool:
        """Whether there are enough programs to make traces for the table."""
        programs = self._totals.labelling_input if table == INPUTS_TABLE else self._totals.with_label
        return programs >= (1 if self._has_tried_all else _MIN_PROGRAMS)

    def labelled(self, table: str, count: int) -> list[Labelled]:
        """The next inputs to make traces of. Each has its turn before any has another."""
        chosen: list[Labelled] = []
        while len(chosen) < count:
            last = self._last_traced.pop(table, -1)
            if rows := self._store.labelled_after(last, count - len(chosen), table == INPUTS_TABLE):
                self._last_traced[table] = rows[-1].input.digest
            elif last == -1:
                break
            chosen += rows
        return chosen

    @property
    def _has_tried_all(self) -> bool:
        return not (self._unread or self._reading or self._totals.waiting)

    def _scan(self) -> None:
        """Lists the folder, and queues the files that are new or changed, or that had faults in the last launch."""
        started = time.monotonic()
        stamps = self._folder.stamps()
        known = self._store.forget_changed(stamps) - self._to_read_again
        files = sorted(file for file in stamps if file not in known and file not in self._reading)
        random.Random(self._seed).shuffle(files)
        self._unread = {file: stamps[file] for file in files}
        self._count()
        now = time.monotonic()
        self._scan_at = now + max(_SCAN_SECONDS, (now - started) / _MAX_SCAN_SHARE)

    def _changed(self, changes: int) -> None:
        self._changes += changes
        is_due = self._changes * _INPUTS_PER_CHANGE >= self._totals.inputs
        if is_due or self._totals.with_label - self._changes < _MIN_PROGRAMS:
            self._count()
            if self._has_tried_all and 0 < self._totals.skipped == self._totals.inputs:
                raise UnrenderError(f"{self.root}: every input to adapt to was skipped, for the reasons above")

    def _count(self) -> None:
        self._changes, self._totals = 0, self._store.totals()
        totals, unread = self._totals, len(self._unread) + len(self._reading)
        self._recorder.record_adaptation(totals.inputs + unread, totals.solved, totals.skipped, totals.mean_fit)
