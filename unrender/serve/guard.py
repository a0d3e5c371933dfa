"""Keeps other web pages, which the user's browser also runs, away from the server."""

import ipaddress
import socket
from urllib.parse import urlsplit

from aiohttp import web
from aiohttp.typedefs import Handler, Middleware

_HEADERS = {
    "Content-Security-Policy": (
        "default-src 'none'; script-src 'self'; style-src 'self'; connect-src 'self'; img-src 'self' data:; "
        "base-uri 'none'; form-action 'none'; frame-ancestors 'none'"
    ),
    "Cross-Origin-Resource-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
    "Cache-Control": "no-store",
}


def own_page_only(host: str, loopback: bool) -> Middleware:
    """Another site can point a name of its own at this machine, so Host must be an address or a name that we know."""
    names = {"localhost", host.lower()}
    if not loopback:
        machine = socket.gethostname().lower()
        names |= {machine, f"{machine.partition('.')[0]}.local"}

    def is_ours(authority: str) -> bool:
        try:
            name = urlsplit(f"//{authority}").hostname or ""
            return name in names or ipaddress.ip_address(name).is_loopback or not loopback
        except ValueError:
            return False

    @web.middleware
    async def check(request: web.Request, handler: Handler) -> web.StreamResponse:
        authority = request.headers.get("Host", "")
        if not is_ours(authority):
            raise web.HTTPForbidden(text="this server is not known by that name; use the address that it printed")
        if request.headers.get("Origin") not in (None, f"http://{authority}"):
            raise web.HTTPForbidden(text="only this server's own page may use it")
        return await handler(request)

    return check


async def add_headers(_request: web.Request, response: web.StreamResponse) -> None:
    response.headers.update(_HEADERS)
