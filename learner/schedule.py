"""How long a launch trains, and at what share of the peak learning rate."""

import math

from unrender.learner.config import ScheduleConfig

DEFAULT_MINUTES = 10.0


class Schedule:
    """All times are seconds of training, summed over the launches of a run. `minutes` is the length of this launch.

    A launch that would end after the planned length extends the plan, so the learning rate rises again.
    """

    def __init__(
        self, config: ScheduleConfig, minutes: float | None, trained_seconds: float, planned_seconds: float
    ) -> None:
        self._config = config
        self.planned_seconds = 60 * config.minutes if config.minutes else planned_seconds
        if minutes:
            self._stop_seconds = trained_seconds + 60 * minutes
        elif config.steps:
            self._stop_seconds = math.inf
        elif config.minutes or trained_seconds < planned_seconds:
            self._stop_seconds = self.planned_seconds
        else:
            self._stop_seconds = trained_seconds + 60 * DEFAULT_MINUTES
        if not config.steps:
            self.planned_seconds = max(self.planned_seconds, self._stop_seconds)

    def steps_left(self, step: int, trained_seconds: float) -> float:
        """Returns 0 once the launch is over, and infinity while only the clock can end it."""
        return 0 if trained_seconds >= self._stop_seconds else max(0, (self._config.steps or math.inf) - step)

    def seconds_left(self, step: int, trained_seconds: float) -> float:
        """Returns the time until the launch ends. Steps that are left are estimated at the run's mean speed so far."""
        estimate = math.inf
        if step and trained_seconds:
            estimate = self.steps_left(step, trained_seconds) * trained_seconds / step
        return max(0.0, min(self._stop_seconds - trained_seconds, estimate))

    def rate(self, step: int, trained_seconds: float) -> float:
        """Returns the share of the peak learning rate. It rises linearly, holds at 1, and falls linearly to 0."""
        config = self._config
        share_done = step / config.steps if config.steps else trained_seconds / self.planned_seconds
        warmup, decay = (step + 1) / (config.warmup_steps + 1), (1 - share_done) / config.decay_share
        return max(0.0, min(1.0, warmup, decay))
