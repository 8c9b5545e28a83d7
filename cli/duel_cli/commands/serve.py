"""`duel serve`, which starts the local web page. The server itself is in `duel_cli.web`."""

from pathlib import Path
from typing import Annotated

import typer
from typer import Argument, Option

from duel_cli.language import asked_language, tr
from duel_cli.output import say

PORT = 8642
_PORTS_TO_TRY = 20  # Without --port, the first free one of so many, from PORT on, is taken.


def serve(
    context: typer.Context,
    file: Annotated[
        Path | None,
        Argument(metavar="[FILE]", help="Your heroes, or a team file. It is never changed."),
    ] = None,
    port: Annotated[
        int | None, Option(metavar="N", help=f"Default: {PORT}, or the next that is free.")
    ] = None,
    browser: Annotated[
        bool, Option("--browser/--no-browser", help="Open the page in your browser.")
    ] = True,
) -> None:
    """Open a page on this computer, with your heroes, their duels, the league and encounters."""
    from duel_agents.rehearsals import simulator
    from duel_env.jit.ahead import compiling_ahead

    def announce(address: str) -> None:
        say(tr("The page is at {address} (Ctrl-C stops it).", address=address))

    ports = range(PORT, PORT + _PORTS_TO_TRY) if port is None else [port]
    with compiling_ahead(simulator):  # For the first odds, while the server and the browser start.
        from duel_cli.web.server import run

        run(file, ports, asked_language(context), announce, opens_browser=browser)
