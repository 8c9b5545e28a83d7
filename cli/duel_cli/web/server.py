"""The server, which answers only this computer's own browser, and only the page itself.

It is a FastAPI app on the loopback address. It serves the HTML and the static files, and gives each
browser tab one WebSocket, which a `Tab` handles. The workspace is the saved tables of the file that
is being served.
"""

import errno
import mimetypes
import os
import socket
import sys
import threading
import webbrowser
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path

import uvicorn
from babel import negotiate_locale
from fastapi import FastAPI, Request, WebSocket
from fastapi.responses import HTMLResponse, PlainTextResponse, RedirectResponse
from fastapi.staticfiles import StaticFiles
from starlette.datastructures import Headers, MutableHeaders
from starlette.types import ASGIApp, Message, Receive, Scope, Send
from starlette.websockets import WebSocketClose

from duel_cli.web.editing import Editing
from duel_cli.web.page import draw_page
from duel_cli.web.tabs import Tab
from duel_cli.web.workspace import Workspace
from duel_env.common.errors import InputError, require_whole
from duel_env.common.language import ENGLISH, LANGUAGES, tr
from duel_env.parsing.sheets import LARGEST_FILE

LOOPBACK = "127.0.0.1"
MOST_TABS = 16

_MOST_JOBS = 24
# A WebSocket's closing codes.
_TRY_LATER = 1013
_OTHER_WORKSPACE = 4001
# Windows takes these from its registry, and a browser runs no script that is sent as plain text.
_MEDIA_TYPES = {".js": "text/javascript", ".css": "text/css", ".svg": "image/svg+xml"}
_A_YEAR = 365 * 24 * 3_600
_HEADERS = {
    "Content-Security-Policy": (
        "default-src 'self'; img-src 'self' data:; frame-ancestors 'none'; base-uri 'none';"
        " form-action 'none'"
    ),
    "Cross-Origin-Resource-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
    "Referrer-Policy": "no-referrer",
    "Cache-Control": "no-cache",  # Or an upgrade would meet the scripts of the last release.
}


class _OwnPageOnly:
    """Middleware that refuses a foreign Host or Origin, and adds the security headers.

    Any site can send a browser to a local port, or point its own name at this computer.
    """

    def __init__(self, app: ASGIApp, port: int) -> None:
        self._app = app
        self._hosts = {f"{name}:{port}".removesuffix(":80") for name in (LOOPBACK, "localhost")}

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                MutableHeaders(scope=message).update(_HEADERS)
            await send(message)

        headers = Headers(scope=scope)
        is_socket = scope["type"] == "websocket"
        own = f"http://{headers.get('host')}"
        answer = self._app
        if headers.get("host") not in self._hosts or headers.get("origin", own) != own:
            answer = WebSocketClose() if is_socket else PlainTextResponse("Forbidden", 403)
        await answer(scope, receive, with_headers)


def make_app(workspace: Workspace, port: int, language: str | None = None) -> FastAPI:
    """Build the app and its routes. Without a `language`, the page follows the browser."""
    for ending, media_type in _MEDIA_TYPES.items():
        mimetypes.add_type(media_type, ending)
    app = FastAPI(openapi_url=None)
    app.add_middleware(_OwnPageOnly, port=port)
    app.mount("/static", StaticFiles(directory=Path(__file__).with_name("static")))
    pool = ThreadPoolExecutor(_MOST_JOBS)
    tabs = set[Tab]()

    @app.get("/")
    def page(request: Request, lang: str = "") -> HTMLResponse:
        liked = request.headers.get("accept-language", "").split(",")
        wanted = [lang, language or "", request.cookies.get("duel-lang", "")]
        wanted += [each.strip()[:2] for each in liked]
        chosen = negotiate_locale(wanted, LANGUAGES, aliases={}) or ENGLISH
        return HTMLResponse(draw_page(chosen[:2].lower(), workspace))

    @app.get("/language/{code}")
    def switch_language(code: str) -> RedirectResponse:
        """Only the switch changes the language for good. An address may come from anyone."""
        chosen = code if code in LANGUAGES else ENGLISH
        response = RedirectResponse(f"/?lang={chosen}" if language else "/")
        response.set_cookie("duel-lang", chosen, _A_YEAR, httponly=True)
        return response

    @app.get("/workspace")
    async def served() -> str:
        return workspace.id

    async def tell_the_others(changer: Tab) -> None:
        for tab in tabs - {changer}:
            await tab.send({"changed": True})

    @app.websocket("/socket")
    async def talk(connection: WebSocket, of: str = "", lang: str = ENGLISH) -> None:
        await connection.accept()
        if of != workspace.id or len(tabs) >= MOST_TABS:
            await connection.close(_TRY_LATER if of == workspace.id else _OTHER_WORKSPACE)
            return
        spoken = lang if lang in LANGUAGES else ENGLISH
        tab = Tab(connection, workspace, spoken, pool, tell_the_others)
        tabs.add(tab)
        try:
            await tab.serve()
        finally:
            tabs.remove(tab)

    return app


def listen(ports: Sequence[int]) -> socket.socket:
    """Open a socket on the first of `ports` that is free. Port 0 is any."""
    for port in ports:
        try:
            return socket.create_server((LOOPBACK, require_whole("port", port, 0, 65_535)))
        except OSError as error:
            if error.errno not in (errno.EADDRINUSE, errno.EACCES):
                raise
            why = os.strerror(error.errno)
    raise InputError(tr("cannot use port {port} ({why}): give another `port=`", port=port, why=why))


def make_server(workspace: Workspace, port: int, language: str | None = None) -> uvicorn.Server:
    config = uvicorn.Config(
        make_app(workspace, port, language),
        log_level="warning",
        lifespan="off",
        proxy_headers=False,
        ws="websockets-sansio",
        ws_max_size=2 * LARGEST_FILE,
        ws_per_message_deflate=False,
    )
    return uvicorn.Server(config)


def run(
    file: Path | None,
    ports: Sequence[int],
    language: str | None,
    announce: Callable[[str], None],
    opens_browser: bool,
) -> None:
    """Serve until Ctrl-C. `announce` is given the page's address."""
    workspace = Workspace(file)
    Editing(workspace).start()
    with listen(ports) as listener:
        port = listener.getsockname()[1]
        server = make_server(workspace, port, language)
        address = f"http://{LOOPBACK}:{port}/"
        announce(address)
        if opens_browser:  # In a thread, since a browser in a terminal does not return.
            threading.Thread(target=webbrowser.open, args=[address], daemon=True).start()
        # The odds need the interpreter often and briefly, and must not queue behind a chart.
        sys.setswitchinterval(0.0005)
        with suppress(KeyboardInterrupt):
            server.run([listener])
