"""The server, which answers only this computer's own browser, and only the page itself."""

import errno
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
from fastapi.responses import HTMLResponse, PlainTextResponse
from fastapi.staticfiles import StaticFiles
from starlette.datastructures import Headers, MutableHeaders
from starlette.types import ASGIApp, Message, Receive, Scope, Send
from starlette.websockets import WebSocketClose

from duel_cli.web.answers.files import Files
from duel_cli.web.page import draw_page
from duel_cli.web.tabs import Tab
from duel_cli.web.workspace import Workspace
from duel_env.common.errors import InputError, require_whole
from duel_env.common.language import ENGLISH, LANGUAGES, tr
from duel_env.parsing.sheets import LARGEST_FILE

LOOPBACK = "127.0.0.1"
MOST_TABS = 16

_MOST_JOBS = 24
_TRY_LATER = 1013  # A WebSocket's closing code.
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
    """Any site can send a browser to a local port, or point its own name at this computer."""

    def __init__(self, app: ASGIApp, port: int) -> None:
        self._app = app
        self._hosts = {f"{name}:{port}".removesuffix(":80") for name in (LOOPBACK, "localhost")}

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                MutableHeaders(scope=message).update(_HEADERS)
            await send(message)

        headers, is_socket = Headers(scope=scope), scope["type"] == "websocket"
        own = f"http://{headers.get('host')}"
        answer = self._app
        if headers.get("host") not in self._hosts or headers.get("origin", own) != own:
            answer = WebSocketClose() if is_socket else PlainTextResponse("Forbidden", 403)
        await answer(scope, receive, with_headers)


def make_app(files: Files, port: int, language: str | None = None) -> FastAPI:
    """Without a `language`, the page follows the browser."""
    app = FastAPI(openapi_url=None)
    app.add_middleware(_OwnPageOnly, port=port)
    app.mount("/static", StaticFiles(directory=Path(__file__).with_name("static")))
    pool, tabs = ThreadPoolExecutor(_MOST_JOBS), set[Tab]()

    @app.get("/")
    def page(request: Request, lang: str = "") -> HTMLResponse:
        liked = request.headers.get("accept-language", "").split(",")
        wanted = [lang, language or "", request.cookies.get("duel-lang", "")]
        wanted += [each.strip()[:2] for each in liked]
        chosen = negotiate_locale(wanted, LANGUAGES, aliases={}) or ENGLISH
        response = HTMLResponse(draw_page(chosen[:2].lower(), files.workspace))
        if lang in LANGUAGES:
            response.set_cookie("duel-lang", lang, _A_YEAR, httponly=True)
        return response

    @app.websocket("/socket")
    async def talk(connection: WebSocket, lang: str = ENGLISH) -> None:
        await connection.accept()
        if len(tabs) >= MOST_TABS:
            await connection.close(_TRY_LATER)
            return
        tabs.add(tab := Tab(connection, files, lang if lang in LANGUAGES else ENGLISH, pool))
        try:
            await tab.serve()
        finally:
            tabs.remove(tab)

    return app


def listen(ports: Sequence[int]) -> socket.socket:
    """On the first of `ports` that is free. Port 0 is any."""
    for port in ports:
        try:
            return socket.create_server((LOOPBACK, require_whole("port", port, 0, 65_535)))
        except OSError as error:
            if error.errno not in (errno.EADDRINUSE, errno.EACCES):
                raise
            why = os.strerror(error.errno)
    raise InputError(tr("cannot use port {port} ({why}): give another `port=`", port=port, why=why))


def make_server(files: Files, port: int, language: str | None = None) -> uvicorn.Server:
    config = uvicorn.Config(
        make_app(files, port, language),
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
    """Serve until Ctrl-C."""
    (files := Files(Workspace(file))).start()
    with listen(ports) as listener:
        port = listener.getsockname()[1]
        server = make_server(files, port, language)
        announce(address := f"http://{LOOPBACK}:{port}/")
        if opens_browser:  # In a thread, since a browser in a terminal does not return.
            threading.Thread(target=webbrowser.open, args=[address], daemon=True).start()
        # The odds need the interpreter often and briefly, and must not queue behind a chart.
        sys.setswitchinterval(0.0005)
        with suppress(KeyboardInterrupt):
            server.run([listener])
