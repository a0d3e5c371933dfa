"""Rewords the messages of the command line for the page, which has buttons in place of flags."""

import re
from collections.abc import Mapping
from typing import NamedTuple

_FLAG = re.compile(r"(?:the option )?(?<![\w-])--(?:no-)?([a-z]+(?:-[a-z]+)*)")
_CLAUSES = re.compile(r"; |\. Also, ")
_REMEDIES = {
    "crop": "Crop the picture to choose what is read.",
    "page": "Choose the page that has the figure.",
    "overlay": "Compare it with the picture.",
    "max-statements": "Crop the picture, and read it in parts.",
}
_ACTIONS = {"crop": "crop", "page": "crop", "max-statements": "crop", "overlay": "review"}
_REFUSALS = {
    r"\bis blank$": "Choose another page or part, or another picture.",
    r"\b(is damaged|cut off|cut short|is empty)\b": "Save or download it again, or take a screenshot of it.",
    r"\bnot a PNG\b": "Save it as PNG or JPEG, or take a screenshot of it.",
}
"""What to do next, for the refusals that do not say so."""


class Message(NamedTuple):
    """`action` names the button that goes with it."""

    text: str
    action: str | None = None


def reworded(message: str, controls: Mapping[str, str], can_crop: bool) -> Message:
    """`controls` has the label of each option that the page sets. Other options are set when the server starts."""

    def labelled(flag: re.Match[str]) -> str:
        label = controls.get(flag[1].replace("-", "_"))
        return f"{flag[0].partition('--')[0]}“{label}”" if label else flag[0]

    sentences, action = [], None
    for clause in _CLAUSES.split(message):
        if not (flag := _FLAG.search(clause := _FLAG.sub(labelled, clause))):
            sentences.append(_sentence(clause))
        elif flag[1] in _REMEDIES and (can_crop or _ACTIONS[flag[1]] != "crop"):
            sentences.append(_REMEDIES[flag[1]])
            action = action or _ACTIONS[flag[1]]
        elif flag[1] not in _REMEDIES:
            sentences.append(
                _sentence(clause.replace(flag[0], f"starting the server with --{flag[0].partition('--')[2]}"))
            )
    return Message(" ".join(dict.fromkeys(sentences)), action)


def with_next_step(refusal: str) -> str:
    """The refusal keeps its start, which may be a file's name."""
    step = next((step for cause, step in _REFUSALS.items() if re.search(cause, refusal)), None)
    return f"{refusal.removesuffix('.')}. {step}" if step else refusal


def _sentence(clause: str) -> str:
    """One that ends in a command gets no full stop, which would be copied with it."""
    is_closed = clause.endswith((".", "?")) or "pip install" in clause
    return clause[:1].upper() + clause[1:] + ("" if is_closed else ".")
