"""The error that is reported to users as one message, with no traceback."""


class UnrenderError(Exception):
    """Bad input or an unusable environment. The message names the cause."""


class CancelledError(UnrenderError):
    """The caller stopped a solve before it had an answer."""
