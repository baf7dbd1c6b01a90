"""The app: its pages, routes and error messages."""

import logging
import mimetypes
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from functools import partial
from pathlib import Path
from typing import Any

from fastapi import FastAPI, Request
from fastapi.exceptions import RequestValidationError
from fastapi.responses import HTMLResponse, JSONResponse
from fastapi.staticfiles import StaticFiles
from starlette.requests import ClientDisconnect

from utterlab.errors import UtterlabError
from utterlab.phones.languages import built_in_languages
from utterlab.report.page import render_page
from utterlab.web import guard
from utterlab.web.access import Access
from utterlab.web.routes import assess, listen, practise
from utterlab.web.state import LONGEST_CLIP_SECONDS, App, State

_log = logging.getLogger(__name__)
_PAGES = {"/": "practise", "/practise": "practise", "/listen": "listen", "/assess": "assess"}


def create_app(state: State, access: Access) -> FastAPI:
    @asynccontextmanager
    async def lifespan(_: FastAPI) -> AsyncIterator[None]:
        yield
        state.profiler.stop()

    def unlock(request: Request) -> dict[str, str]:
        return {"key": access.exchange(guard.secret_in(request.headers))}

    async def leave(request: Request) -> None:
        # Not in a thread, where a busy computer could run it after the next page's `unlock`.
        access.leave(guard.secret_in(request.headers))

    mimetypes.add_type("text/javascript", ".js")  # Windows' registry may say otherwise, and modules then fail
    app = FastAPI(openapi_url=None, lifespan=lifespan)
    app.state.shared = state
    app.add_middleware(guard.Guard, access=access)
    for routes in (practise, listen, assess):
        app.include_router(routes.router)
    app.post("/api/unlock")(unlock)
    app.post("/api/leave")(leave)
    app.post("/api/lock")(access.lock)
    app.get("/api/data")(_data)
    app.delete("/api/data")(_delete_everything)
    for path, page in _PAGES.items():
        app.add_route(path, partial(_page, state, page))
    app.mount("/static", StaticFiles(directory=Path(__file__).parent / "static"))
    for kind in (UtterlabError, RequestValidationError, OSError, ClientDisconnect):
        app.add_exception_handler(kind, _explained)
    return app


def _page(state: State, page: str, _: Request) -> HTMLResponse:
    limits = {
        "question": practise.LONGEST_QUESTION,
        "keywords": practise.LONGEST_KEYWORDS,
        "text": listen.LONGEST_TEXT,
        "upload_mb": guard.LARGEST_UPLOAD_MB,
        "clip_seconds": LONGEST_CLIP_SECONDS,
    }
    values = {"choices": listen.CHOICES, "languages": built_in_languages(), "llm": state.writer and state.writer.host}
    return HTMLResponse(render_page("utterlab.web", f"{page}.html", page=page, limits=limits, **values))


def _data(app: App) -> dict[str, Any]:
    return {"folder": str(app.data)}


def _delete_everything(app: App) -> None:
    """Only what this app stored: the folder may hold other things."""
    app.profiler.stop()
    for shelf in (app.conversations, app.patients, app.cases):
        for name in shelf.ids():
            shelf.delete(name)
    app.delete_leftovers()


def _explained(_: Request, error: Exception) -> JSONResponse:
    if isinstance(error, RequestValidationError):
        first = error.errors()[0]
        return JSONResponse({"error": f"{first['loc'][-1]}: {first['msg']}"}, 422)
    if isinstance(error, OSError):
        _log.warning("%s", error)
        return JSONResponse({"error": f"the data folder cannot be used: {error.strerror}"}, 507)
    status = 404 if isinstance(error, guard.NotFoundError) else 400
    return JSONResponse({"error": str(error) or "the upload broke off; try again"}, status)
