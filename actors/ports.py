"""Chooses the ports that a run listens on."""

import socket

from unrender.errors import UnrenderError

LOOPBACK = "127.0.0.1"


def choose_port(key: str, wanted: int | None, default: int = 0, host: str = LOOPBACK) -> int:
    """Returns a port that is free now. `wanted` is the value of the config key `key`, and 0 means any port.

    If `wanted` is None, it returns `default`, or any port if that one is taken.
    """
    try:
        with socket.create_server((host, default if wanted is None else wanted)) as probe:
            return probe.getsockname()[1]
    except OSError as error:
        if wanted is None:
            return choose_port(key, 0, host=host)
        if wanted == 0:
            raise UnrenderError(f"metrics.host: {host} is not an IPv4 address of this machine") from None
        raise UnrenderError(f"{key}: cannot listen on {host}:{wanted} ({error.strerror}); use --set {key}=0") from None
