"""What every request must pass: it is from this app's own page, has a key, and is not too large."""

from starlette.datastructures import Headers, MutableHeaders
from starlette.responses import JSONResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from utterlab.errors import UtterlabError
from utterlab.web.access import Access

LARGEST_UPLOAD_MB, LARGEST_CLIP_MB, LARGEST_TEXT_KB = 1000, 30, 100

_OWN_NAMES = ("127.0.0.1", "localhost")
_OPEN_PATHS = ("/api/listen",)  # it stores nothing
_POLICY = (
    "default-src 'self'; style-src 'self' 'unsafe-inline'; img-src 'self' data:; media-src blob: data:; "
    "frame-ancestors 'none'; base-uri 'none'; form-action 'none'"
)
_HEADERS = {
    "Content-Security-Policy": _POLICY,
    "Cache-Control": "no-store",
    "Referrer-Policy": "no-referrer",
    "X-Content-Type-Options": "nosniff",
    "Cross-Origin-Resource-Policy": "same-origin",
}


class NotFoundError(UtterlabError):
    pass


def secret_in(headers: Headers) -> str:
    """The key or token that a request carries."""
    return headers.get("authorization", "").removeprefix("Bearer ")


class Guard:
    def __init__(self, app: ASGIApp, access: Access) -> None:
        self._app, self._access = app, access

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                MutableHeaders(scope=message).update(_HEADERS)
            await send(message)

        refusal = self._refusal(scope["path"], Headers(scope=scope)) if scope["type"] != "lifespan" else None
        app = JSONResponse({"error": refusal[1]}, refusal[0]) if refusal else self._app
        await app(scope, receive, send_with_headers)

    def _refusal(self, path: str, headers: Headers) -> tuple[int, str] | None:
        host, is_call = headers.get("host", ""), path.startswith("/api/")
        is_foreign = headers.get("origin", f"http://{host}") != f"http://{host}" or (
            is_call and headers.get("sec-fetch-site", "none") not in ("none", "same-origin")
        )
        if host.partition(":")[0] not in _OWN_NAMES or is_foreign:
            return 403, "only utterlab's own pages on this computer may use this server"
        if is_call and path not in _OPEN_PATHS and not self._access.allows(secret_in(headers)):
            return 401, "this page is locked. Open the newest link in the window where utterlab is running"
        if "transfer-encoding" in headers:
            return 411, "the request must state its length"
        megabytes = LARGEST_UPLOAD_MB if path.endswith("/files") else LARGEST_CLIP_MB if path.endswith("/audio") else 0
        if int(headers.get("content-length", 0)) > (megabytes << 20 or LARGEST_TEXT_KB << 10):
            return 413, f"that is over the limit of {f'{megabytes} MB' if megabytes else f'{LARGEST_TEXT_KB} kB'}"
        return None
