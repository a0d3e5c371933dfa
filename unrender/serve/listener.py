"""The socket that the page is served from."""

import errno
import ipaddress
import socket
from typing import NamedTuple

from unrender.errors import UnrenderError


class Listener(NamedTuple):
    """`host` is as the user gave it."""

    socket: socket.socket
    host: str

    @property
    def loopback(self) -> bool:
        return ipaddress.ip_address(self.socket.getsockname()[0]).is_loopback

    @property
    def url(self) -> str:
        address, port, *_ = self.socket.getsockname()
        name = "localhost" if ipaddress.ip_address(address).is_unspecified else self.host
        return f"http://[{name}]:{port}/" if ":" in name else f"http://{name}:{port}/"


def listen(host: str, port: int) -> Listener:
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    try:
        if host:  # to the system, an empty one means every address
            return Listener(socket.create_server((host, port), family=family), host)
    except OSError as error:
        if error.errno in (errno.EADDRINUSE, errno.EACCES):
            cause = "is in use" if error.errno == errno.EADDRINUSE else "needs more rights"
            raise UnrenderError(f"port {port} {cause}; give another with --port, or --port 0 for any") from None
    except TypeError:  # a name that cannot be encoded
        pass
    raise UnrenderError(f"--host {host!r} is not an address of this machine")
