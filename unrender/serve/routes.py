"""The page's files, and the requests that it makes. A failure is JSON with an `error`."""

import asyncio
import base64
import json
import logging
import math
import mimetypes
from dataclasses import dataclass
from importlib.resources import files
from threading import Event
from typing import TypeVar

from aiohttp import web
from aiohttp.typedefs import Handler, Middleware
from pydantic import TypeAdapter, ValidationError

from unrender.api.formats import suffix_of
from unrender.contracts.fitting import Fitting
from unrender.errors import UnrenderError
from unrender.languages import figure_files
from unrender.languages.program_files import header
from unrender.pictures.options import PictureOptions
from unrender.program.parser import ParseError
from unrender.serve.controls import formats_of
from unrender.serve.guard import add_headers
from unrender.serve.jobs import Jobs
from unrender.serve.wording import with_next_step
from unrender.serve.workbench import EditedProgram, ForgottenError, Workbench
from unrender.settings import validated

MAX_WAITING = 8
_MAX_JSON_MIB = 2
_UPLOAD_SECONDS = 120
_MAX_NAME = 200
_MAX_WARNINGS, _MAX_WARNING = 5, 250
"""They travel in a header, which must stay short."""
_PART = tuple(PictureOptions.model_fields)
_TYPES = {"html": "text/html", "css": "text/css", "js": "text/javascript", "svg": "image/svg+xml"}

_Body = TypeVar("_Body")
_log = logging.getLogger(__name__)


@dataclass(frozen=True)
class _Picture:
    key: str


@dataclass(frozen=True)
class _Text:
    text: str


def application(workbench: Workbench, jobs: Jobs, guard: Middleware, max_upload_mib: int) -> web.Application:
    folders = {"static": files(__package__) / "static"}
    folders |= {"editor": workbench.editing.editor_files} if workbench.editing else {}
    static = {f"{name}/{path.name}": path.read_bytes() for name, folder in folders.items() for path in folder.iterdir()}
    max_figure_mib = min(math.ceil(4 / 3 * max_upload_mib) + _MAX_JSON_MIB, figure_files.MAX_BYTES >> 20)
    routes = web.RouteTableDef()

    @routes.get("/")
    @routes.get("/{path:(?:static|editor)/.+}")
    async def file(request: web.Request) -> web.Response:
        if (path := request.match_info.get("path", "static/index.html")) not in static:
            raise web.HTTPNotFound
        return web.Response(body=static[path], content_type=_TYPES[path.rpartition(".")[2]], charset="utf-8")

    @routes.get("/api/setup")
    async def setup(_request: web.Request) -> web.Response:
        return web.json_response(_setup(workbench) | {"max_upload_mib": max_upload_mib})

    @routes.post("/api/photo")
    async def photo(request: web.Request) -> web.Response:
        page = validated(PictureOptions, _part(request), strict=False).page or 1
        found = await jobs.read(workbench.photo, _name(request), await _content(request, max_upload_mib), page)
        return web.json_response({"picture": _data_url(found.jpeg, "jpeg"), "size": found.size, "pages": found.pages})

    @routes.post("/api/read")
    async def read(request: web.Request) -> web.Response:
        content = await _content(request, max_upload_mib)
        upload = await jobs.read(workbench.read, _name(request), content, _part(request))
        return web.json_response(upload._asdict() | {"picture": _data_url(upload.picture)})

    @routes.post("/api/figure")
    async def figure(request: web.Request) -> web.Response:
        saved = await jobs.read(workbench.open_figure, _name(request), await _content(request, max_figure_mib))
        return web.json_response(text=saved.model_dump_json())

    @routes.post("/api/solve")
    async def solve(request: web.Request) -> web.Response:
        key, cancel = (await _json(request, _Picture)).key, Event()
        try:
            programs = await jobs.search(workbench.solve, key, cancel)
        finally:
            cancel.set()  # if the browser has given up, the search must not hold up its next request
        return web.json_response({"programs": [{"text": found.text, "partial": found.partial} for found in programs]})

    @routes.post("/api/check")
    async def check(request: web.Request) -> web.Response:
        await jobs.edit(workbench.parse, (await _json(request, _Text)).text)
        return web.json_response({})

    @routes.post("/api/review")
    async def review(request: web.Request) -> web.Response:
        overlay, fit, warning, notes = await jobs.edit(workbench.review, await _json(request, EditedProgram))
        messages = {"warning": warning and warning._asdict(), "notes": [note._asdict() for note in notes]}
        return web.json_response({"overlay": _data_url(overlay), "fit": fit, **messages})

    @routes.post("/api/write/{form}")
    async def write(request: web.Request) -> web.Response:
        form = request.match_info["form"]
        content, warnings = await jobs.edit(workbench.write, await _json(request, EditedProgram), form)
        headers = {"Export-Warnings": json.dumps([warning.text[:_MAX_WARNING] for warning in warnings[:_MAX_WARNINGS]])}
        if isinstance(content, str):
            body = content.encode(errors="replace")
            return web.Response(body=body, content_type="text/plain", charset="utf-8", headers=headers)
        return web.Response(body=content, content_type=mimetypes.guess_type(f"result.{form}")[0], headers=headers)

    @routes.post("/api/editor/{question}")
    async def editor(request: web.Request) -> web.Response:
        edited = await _json(request, EditedProgram)
        return web.json_response(await jobs.edit(workbench.reply, edited, request.match_info["question"]))

    app = web.Application(middlewares=[_failures_as_json, guard, _few_at_once()])
    app.on_response_prepare.append(add_headers)
    app.add_routes(routes)
    return app


def _setup(workbench: Workbench) -> dict[str, object]:
    language = workbench.language
    return {
        "language": language.name,
        "suffixes": language.suffixes,
        "header": header(language),
        "formats": {form: suffix_of(form) for form in formats_of(language)},
        "has_fitted_model": isinstance(language, Fitting),
        "figure_format": "svg" if "svg" in language.writers else "png",
        "controls": [control._asdict() for control in workbench.controls],
        "part": {name: getattr(language.options, name) for name in _PART} if workbench.can_crop else None,
        "saved": {
            "suffix": figure_files.SUFFIX,
            "format": figure_files.FORMAT,
            "version": figure_files.FORMAT_VERSION,
            "max_alternatives": figure_files.MAX_ALTERNATIVES,
        },
        "editor": workbench.editing and workbench.editing.editor_setup,
    }


def _name(request: web.Request) -> str:
    return request.query.get("name", "picture")[-_MAX_NAME:]


def _part(request: web.Request) -> dict[str, str | None]:
    """The page and the crop to read. One that is empty overrides the server's own option."""
    return {name: request.query[name] or None for name in _PART if name in request.query}


@web.middleware
async def _failures_as_json(request: web.Request, handler: Handler) -> web.StreamResponse:
    try:
        return await handler(request)
    except web.HTTPError as error:
        return web.json_response({"error": error.text}, status=error.status)
    except ParseError as error:
        return web.json_response({"error": str(error), "line": error.line, "column": error.column}, status=422)
    except UnrenderError as error:
        status = 410 if isinstance(error, ForgottenError) else 422
        return web.json_response({"error": with_next_step(str(error))}, status=status)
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


def _data_url(picture: bytes | None, kind: str = "png") -> str | None:
    return f"data:image/{kind};base64,{base64.b64encode(picture).decode()}" if picture else None
