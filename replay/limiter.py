"""Holds the samples-per-insert ratio, so that the speed or number of explorers does not change what is learned."""


class RateLimiter:
    """Inserts earn credit and samples spend it. The learner waits for credit, and explorers wait while there is much.

    `lead` is how many traces the explorers may be ahead. It must cover the largest request to `may_sample`.
    """

    def __init__(self, samples_per_insert: float, lead: float) -> None:
        self._ratio = samples_per_insert
        self._most = samples_per_insert * lead
        self._credit = 0.0

    def may_insert(self, on_the_way: int) -> bool:
        return self._credit + self._ratio * on_the_way < self._most

    def may_sample(self, count: int) -> bool:
        return self._credit >= count

    def inserted(self, count: int) -> None:
        self._credit += self._ratio * count

    def sampled(self, count: int) -> None:
        self._credit -= count

    def forgive(self) -> None:
        """Drops credit past the lead. Traces that only fill the buffer must not buy a burst of steps."""
        self._credit = min(self._credit, self._most)
