"""All that a language's own network needs. It imports torch, so import it inside the language's `network` method."""

from unrender.contracts.guide import Guide
from unrender.contracts.policy import Proposal, Request, Transition
from unrender.contracts.trace import Trace
from unrender.models.footprint import Footprint
from unrender.models.network import Losses, Network
from unrender.settings import Settings

__all__ = ["Footprint", "Guide", "Losses", "Network", "Proposal", "Request", "Settings", "Trace", "Transition"]
