"""Says why a process cannot join a Ray cluster, where Ray itself would retry for minutes or give a traceback."""

import re
import socket

import grpc

from unrender.errors import UnrenderError

_TIMEOUT_SECONDS = 5
_CHEAPEST_CALL = "/ray.rpc.NodeInfoGcsService/GetClusterId"
_VERSIONS = re.compile(r"Ray: (\S+)\s+Python: (\S+)")


class NoListenerError(UnrenderError):
    """Nothing listens at the address, as before a head has started."""


def require_ray_at(address: str) -> None:
    """Refuses a HOST:PORT that is not a Ray head. It sends no token, since the listener may be a stranger."""
    host, _, port = address.rpartition(":")
    if not host or not port.isdecimal():
        raise UnrenderError(f"{address} is not HOST:PORT")
    try:
        socket.create_connection((host.strip("[]"), int(port)), timeout=_TIMEOUT_SECONDS).close()
    except (OSError, OverflowError) as error:
        raise NoListenerError(f"no Ray cluster answers at {address} ({error})") from None
    try:
        with grpc.insecure_channel(address, options=[("grpc.enable_http_proxy", 0)]) as channel:
            channel.unary_unary(_CHEAPEST_CALL)(b"", timeout=_TIMEOUT_SECONDS)
    except grpc.RpcError as error:
        if error.code() != grpc.StatusCode.UNAUTHENTICATED:
            raise UnrenderError(
                f"something listens at {address}, but it does not answer as a Ray head. "
                "It may be Ray's dashboard, or Redis, whose default port is the same as Ray's."
            ) from None


def version_mismatch(error: Exception) -> str | None:
    """The cause and the remedy, if this is Ray's error for other versions than the cluster's."""
    if not str(error).startswith("Version mismatch") or len(versions := _VERSIONS.findall(str(error))) != 2:
        return None
    differences = [
        f"{name} {ours} here, but {theirs} on the head"
        for name, theirs, ours in zip(("Ray", "Python"), *versions, strict=True)
        if ours != theirs
    ]
    return f"there is {' and '.join(differences)}. Install the same on every machine, down to the last number."
