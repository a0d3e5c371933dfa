"""Holds the samples-per-insert ratio, so that the speed or number of explorers does not change what is learned."""


class RateLimiter:
    """Inserts earn credit and samples spend it. The learner waits for credit, and explorers wait at its cap.

    `lead` is how many traces the explorers may be ahead. It must cover the largest request to `may_sample`.
    """

    def __init__(self, samples_per_insert: float, lead: float) -> None:
        self._samples_per_insert = samples_per_insert
        self._max_credit = samples_per_insert * lead
        self._credit = 0.0

    def may_insert(self, in_flight: int) -> bool:
        """`in_flight` counts the traces that explorers are making and have not pushed yet."""
        return self._credit + self._samples_per_insert * in_flight < self._max_credit

    def may_sample(self, count: int) -> bool:
        return self._credit >= count

    def inserted(self, count: int) -> None:
        self._credit += self._samples_per_insert * count

    def sampled(self, count: int) -> None:
        self._credit -= count

    def drop_debt(self) -> None:
        """For a table that the learner does not wait for, and so may draw from more often than the ratio says."""
        self._credit = max(self._credit, 0)

    def drop_excess_credit(self) -> None:
        """Drops credit above the cap, so that the traces which first fill the buffer do not buy a burst of steps."""
        self._credit = min(self._credit, self._max_credit)
