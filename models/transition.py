"""The transition module: which function comes next and where, or EOP, or OOF."""

from torch import Tensor, nn
from torch.nn import functional


class TransitionModule(nn.Module):
    """Each function is scored at each lattice point, as the place of its first point (its anchor).

    These scores share one softmax with EOP, so a program ends when no point asks for a call. Likewise one point that
    holds a wrong call is enough for OOF.
    """

    def __init__(self, width: int, functions: int) -> None:
        super().__init__()
        self.hidden = nn.Linear(width, width)
        self.scores = nn.Linear(width, functions + 1)
        nn.init.constant_(self.scores.bias, -6.0)

    def forward(self, features: Tensor) -> tuple[Tensor, Tensor]:
        """The logit of OOF [state], and log-probabilities given no OOF [state, function * point + 1], EOP last."""
        scores = self.scores(self.hidden(features).relu_()).float().transpose(1, 2)
        return scores[:, -1].logsumexp(1), functional.pad(scores[:, :-1].flatten(1), (0, 1)).log_softmax(1)
