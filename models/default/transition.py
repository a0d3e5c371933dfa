"""The transition module: which functions are still to be called and where, or OOF."""

from torch import Tensor, nn


class TransitionModule(nn.Module):
    """Says of each function and each lattice point whether a good next call has its first point (its anchor) there.

    A program ends when no point asks for a call. One point that holds a wrong call is enough for OOF.
    """

    def __init__(self, width: int, functions: int) -> None:
        super().__init__()
        self.hidden = nn.Linear(width, width)
        self.scores = nn.Linear(width, functions + 1)
        nn.init.constant_(self.scores.bias, -6.0)

    def forward(self, features: Tensor) -> tuple[Tensor, Tensor]:
        """The logits of OOF [state], and of the anchors given no OOF [state, function, point]."""
        scores = self.scores(self.hidden(features).relu_()).float().transpose(1, 2)
        return scores[:, -1].logsumexp(1), scores[:, :-1]
