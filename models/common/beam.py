"""Beam search over a chain of parameter heads, for several independent searches at once.

The caller runs the heads, since it alone knows what they need to remember:

    beam = Beam.start(np.ones(len(states)))
    for head in heads:
        beam = beam.extended(beam.scores[:, None] * head(memory, beam.choices), width)
        memory = memory[beam.parents]
"""

from dataclasses import dataclass

import numpy as np

from unrender.arrays import Array


@dataclass(frozen=True, eq=False)
class Beam:
    """Partial statements, one to a row. Rows are ordered by search, and within a search from the best down."""

    searches: Array
    """[row]: the search that the row belongs to. Rows compete only with those of the same search."""
    choices: Array
    """[row, head]: the option chosen at each head so far."""
    scores: Array
    """[row]: a probability or a log-probability, as the caller likes. Higher is better."""
    parents: Array
    """[row]: the row that this one continues, in the beam that was last `extended`."""

    @classmethod
    def start(cls, scores: Array) -> "Beam":
        """One search for each of `scores`, with nothing chosen yet."""
        rows = np.arange(len(scores))
        return cls(rows, np.zeros((len(scores), 0), np.int64), scores, rows)

    def __len__(self) -> int:
        return len(self.scores)

    def extended(self, scores: Array, width: int) -> "Beam":
        """The best `width` continuations in each search. Of equal ones, the earlier row and option come first.

        `scores` [row, option] are those of each row followed by each option, so they include the row's own score.
        """
        # Only a row's own best can be among its search's best, and to find those needs no full sort.
        cut = max(scores.shape[1] - width, 0)
        rows, options = np.divmod(np.flatnonzero(scores >= np.partition(scores, cut)[:, cut, None]), scores.shape[1])
        order = np.lexsort((-scores[rows, options], self.searches[rows]))
        searches = self.searches[rows[order]]
        ranks = np.arange(len(order)) - np.searchsorted(searches, searches)
        kept = order[ranks < width]
        rows, options = rows[kept], options[kept]
        return Beam(self.searches[rows], np.column_stack([self.choices[rows], options]), scores[rows, options], rows)

    def best_scores(self) -> Array:
        """[row]: the best score in the row's search."""
        return self.scores[np.searchsorted(self.searches, self.searches)]

    def where(self, kept: Array) -> "Beam":
        """The rows at which bool `kept` [row] is true."""
        return Beam(self.searches[kept], self.choices[kept], self.scores[kept], self.parents[kept])
