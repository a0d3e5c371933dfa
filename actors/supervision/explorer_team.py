"""The supervisor's side of the explorers: it hands out numbered examples and new weights."""

from collections import deque
from functools import partial

from unrender.actors.backends.placement import Job, Placement
from unrender.actors.metrics.recorder import Metrics
from unrender.actors.supervision.crew import Crew, Post
from unrender.actors.supervision.learner_team import Broadcast, LearnerTeam
from unrender.actors.supervision.shard_team import ShardTeam
from unrender.actors.workers.explorer import Explorer, ExplorerReport
from unrender.deploy.config import Config

from unrender.contracts.language import Language


class ExplorerTeam:
    """At most `starting_at_once` load at a time, so that training begins while the rest are still to come."""

    def __init__(
        self,
        language: Language,
        config: Config,
        starting_at_once: int,
        shards: ShardTeam,
        learner: LearnerTeam,
        placement: Placement,
        crew: Crew,
        metrics: Metrics,
    ) -> None:
        self._config = config.explorers
        self._starting_at_once = starting_at_once
        self._shards = shards
        self._learner = learner
        self._crew = crew
        self._metrics = metrics
        build = partial(Explorer, language, config.explorers, shards.buffer, config.seed)
        self._posts = [
            Post(Job("explorer", index, build, cpus=config.explorers.cpus), placement.start, self._ready, self._lost)
            for index in range(config.explorers.count or 1)
        ]
        self._unstarted = deque(self._posts)
        self._starting: set[Post] = set()
        self._waiting: deque[Post] = deque()  # the longest idle first, so that all take turns
        self._working: set[Post] = set()
        self._holds: dict[Post, Broadcast] = {}

    def tick(self) -> None:
        while self._unstarted and self._unstarted[0].vacant and len(self._starting) < self._starting_at_once:
            self._starting.add(post := self._unstarted.popleft())
            self._crew.fill(post)
        self._metrics.explorers.set(len(self._waiting) + len(self._working))
        count, progress = self._config.traces_per_call, self._learner.progress
        while self._waiting and self._shards.may_insert(count * len(self._working)):
            self._working.add(post := self._waiting.popleft())
            numbers = range(progress.examples, progress.examples + count)
            progress.examples += count
            then = partial(self._explored, post, progress.step)
            self._crew.call(post, "explore", numbers, self._news_for(post), then=then)

    def _news_for(self, post: Post) -> object:
        newest = self._learner.broadcast
        if not self._config.use_network or self._holds.get(post) is newest:
            return None
        self._holds[post] = newest
        return newest.model

    def _ready(self, post: Post) -> None:
        def loaded(_: object = None) -> None:
            self._starting.remove(post)
            self._waiting.append(post)

        if (model := self._news_for(post)) is None:
            loaded()
        else:  # importing torch is most of its start
            self._crew.call(post, "receive", model, then=loaded)

    def _explored(self, post: Post, step_at_start: int, report: ExplorerReport) -> None:
        self._working.remove(post)
        self._waiting.append(post)
        if isinstance(report.pushed_to, str):
            self._shards.refused(report.pushed_to)
        else:
            self._shards.inserted(report.traces, *report.pushed_to)
        self._metrics.explored(post.job.index, step_at_start, report)

    def _lost(self, post: Post) -> None:
        self._starting.discard(post)
        self._working.discard(post)
        if post in self._waiting:
            self._waiting.remove(post)
        self._holds.pop(post, None)
        self._unstarted.append(post)
