"""The page's files, and the requests that it makes. A failure is JSON with an `error`."""

import asyncio
import base64
import logging
import mimetypes
from dataclasses import dataclass
from importlib.resources import files
from threading import Event
from typing import TypeVar

from aiohttp import web
from aiohttp.typedefs import Handler, Middleware
from pydantic import TypeAdapter, ValidationError

from unrender.api.formats import suffix_of
from unrender.errors import UnrenderError
from unrender.program.parser import ParseError
from unrender.serve.guard import add_headers
from unrender.serve.jobs import Jobs
from unrender.serve.workbench import EditedProgram, ForgottenError, Workbench

MAX_WAITING = 8
_MAX_JSON_MIB = 2
_UPLOAD_SECONDS = 120
_MAX_NAME = 200
_TYPES = {"html": "text/html", "css": "text/css", "js": "text/javascript", "svg": "image/svg+xml"}

_Body = TypeVar("_Body")
_log = logging.getLogger(__name__)


@dataclass(frozen=True)
class _Picture:
    key: str


def application(workbench: Workbench, jobs: Jobs, guard: Middleware, max_upload_mib: int) -> web.Application:
    language = workbench.language
    static = {path.name: path.read_bytes() for path in (files(__package__) / "static").iterdir()}
    routes = web.RouteTableDef()

    @routes.get("/")
    @routes.get("/static/{name}")
    async def file(request: web.Request) -> web.Response:
        if (name := request.match_info.get("name", "index.html")) not in static:
            raise web.HTTPNotFound
        return web.Response(body=static[name], content_type=_TYPES[name.rpartition(".")[2]], charset="utf-8")

    @routes.get("/api/setup")
    async def setup(_request: web.Request) -> web.Response:
        return web.json_response(
            {
                "language": language.name,
                "suffixes": language.suffixes,
                "formats": {form: suffix_of(form) for form in workbench.formats},
                "figure_format": workbench.figure_format,
                "switches": [switch._asdict() for switch in workbench.switches],
                "max_upload_mib": max_upload_mib,
            }
        )

    @routes.post("/api/read")
    async def read(request: web.Request) -> web.Response:
        name = request.query.get("name", "picture")[-_MAX_NAME:]
        upload = await jobs.do(workbench.read, name, await _content(request, max_upload_mib))
        return web.json_response(upload._asdict() | {"picture": _png_url(upload.picture)})

    @routes.post("/api/solve")
    async def solve(request: web.Request) -> web.Response:
        key, cancel = (await _json(request, _Picture)).key, Event()
        try:
            programs = await jobs.do(workbench.solve, key, cancel)
        finally:
            cancel.set()  # if the browser has given up, the search must not hold up its next request
        return web.json_response({"programs": [{"text": found.text, "partial": found.partial} for found in programs]})

    @routes.post("/api/review")
    async def review(request: web.Request) -> web.Response:
        found = await jobs.do(workbench.review, await _json(request, EditedProgram))
        return web.json_response(found._asdict() | {"overlay": _png_url(found.overlay)})

    @routes.post("/api/write/{form}")
    async def write(request: web.Request) -> web.Response:
        form = request.match_info["form"]
        content = await jobs.do(workbench.write, await _json(request, EditedProgram), form)
        if isinstance(content, str):
            return web.Response(body=content.encode(errors="replace"), content_type="text/plain", charset="utf-8")
        return web.Response(body=content, content_type=mimetypes.guess_type(f"result.{form}")[0])

    app = web.Application(middlewares=[_failures_as_json, guard, _few_at_once()])
    app.on_response_prepare.append(add_headers)
    app.add_routes(routes)
    return app


@web.middleware
async def _failures_as_json(request: web.Request, handler: Handler) -> web.StreamResponse:
    try:
        return await handler(request)
    except web.HTTPError as error:
        return web.json_response({"error": error.text}, status=error.status)
    except ParseError as error:
        return web.json_response({"error": str(error), "line": error.line, "column": error.column}, status=422)
    except UnrenderError as error:
        return web.json_response({"error": str(error)}, status=410 if isinstance(error, ForgottenError) else 422)
    except Exception as error:
        _log.error("%s failed: %r", request.rel_url.raw_path, error)
        return web.json_response({"error": f"the server failed: {error!r}"}, status=500)


def _few_at_once() -> Middleware:
    """Each request that waits for its turn holds its upload in memory."""
    places = asyncio.Semaphore(MAX_WAITING)

    @web.middleware
    async def admit(request: web.Request, handler: Handler) -> web.StreamResponse:
        if request.method != "POST":
            return await handler(request)
        if places.locked():
            raise web.HTTPServiceUnavailable(text="the server is busy with other pictures; try again in a moment")
        async with places:
            return await handler(request)

    return admit


async def _content(request: web.Request, max_mib: int) -> bytes:
    """What announces too great a length is refused before any of it is read."""
    content, limit = bytearray(), max_mib << 20
    try:
        async with asyncio.timeout(_UPLOAD_SECONDS):
            while (size := max(request.content_length or 0, len(content))) <= limit:
                if not (chunk := await request.content.readany()):
                    return bytes(content)
                content += chunk
    except TimeoutError:
        raise web.HTTPRequestTimeout(text=f"the upload took more than {_UPLOAD_SECONDS} seconds") from None
    raise web.HTTPRequestEntityTooLarge(limit, size, text=f"the upload is larger than the limit of {max_mib} MiB")


async def _json(request: web.Request, kind: type[_Body]) -> _Body:
    try:
        return TypeAdapter(kind).validate_json(await _content(request, _MAX_JSON_MIB), strict=True)
    except ValidationError as error:
        first = error.errors()[0]
        raise web.HTTPBadRequest(text=": ".join(map(str, [*first["loc"], first["msg"]]))) from None


def _png_url(png: bytes) -> str:
    return f"data:image/png;base64,{base64.b64encode(png).decode()}"
