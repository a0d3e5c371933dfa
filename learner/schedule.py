"""How long a launch trains, and at what share of the peak learning rate."""

import math

from unrender.learner.config import ScheduleConfig

DEFAULT_MINUTES = 10.0


class Schedule:
    """All times are seconds of training, summed over the launches of a run.

    A launch that would end after the planned length extends it, so the learning rate rises again.
    """

    def __init__(self, config: ScheduleConfig, minutes: float | None, trained: float, planned: float) -> None:
        self._config = config
        self.planned = 60 * config.minutes if config.minutes else planned
        if minutes:
            self._stop = trained + 60 * minutes
        elif config.steps:
            self._stop = math.inf
        elif config.minutes or trained < planned:
            self._stop = self.planned
        else:
            self._stop = trained + 60 * DEFAULT_MINUTES
        if not config.steps:
            self.planned = max(self.planned, self._stop)

    def steps_left(self, step: int, trained: float) -> float:
        """0 once the launch is over; infinite while only the clock can end it."""
        return 0 if trained >= self._stop else max(0, (self._config.steps or math.inf) - step)

    def seconds_left(self, step: int, trained: float) -> float:
        by_steps = self.steps_left(step, trained) * trained / step if step and trained else math.inf
        return max(0.0, min(self._stop - trained, by_steps))

    def rate(self, step: int, trained: float) -> float:
        config = self._config
        done = step / config.steps if config.steps else trained / self.planned
        return max(0.0, min(1.0, (step + 1) / (config.warmup_steps + 1), (1 - done) / config.decay_share))
