"""Lets a TikZ picture be pasted into a beamer frame, whatever language babel has."""

_START = r"\ifdefined\insertframenumber\expandafter\scantokens\fi{% only beamer with babel needs these braces"


def frame_proof(environment: str) -> str:
    """A frame has read its body before TikZ can turn off a shorthand, such as Turkish's `=`, so it is read again.

    In any other class the braces are a mere group, and errors keep their line numbers. `\\relax` keeps the second
    reading from adding a space.
    """
    return f"{_START}\n{environment.rstrip()}\\relax}}\n"
