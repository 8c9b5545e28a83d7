"""`duel serve`, which starts the local web page. The server itself is in `duel_cli.web`."""

from pathlib import Path
from typing import Annotated

import typer
from typer import Argument

from duel_cli import options
from duel_cli.language import asked_language, tr
from duel_cli.output import say
from duel_cli.sections import Section

PORT = 8642
_PORTS_TO_TRY = 20  # Without --port, the first free one of so many, from PORT on, is taken.


def serve(
    context: typer.Context,
    file: Annotated[
        Path | None,
        Argument(
            metavar="FILE", help="Your own heroes, as with --heroes FILE, or a skirmish's teams."
        ),
    ] = None,
    heroes: options.HeroesFile = None,
    port: Annotated[
        int | None,
        Section.MAIN.option(
            "--port N",
            f"The port on which to serve the page. Default: {PORT}, or the next one that is free.",
        ),
    ] = None,
    browser: Annotated[
        bool,
        Section.MAIN.option(
            "--browser/--no-browser",
            "Whether to open the page in your browser. Default: --browser.",
        ),
    ] = True,
) -> None:
    """Open a web page on which to edit heroes, see their odds and play.

    The page runs on this computer until you press Ctrl-C. It never changes your file.
    """
    from duel_agents.rehearsals import simulator
    from duel_env.jit.ahead import compiling_ahead

    def announce(address: str) -> None:
        say(tr("The page is at {address} (Ctrl-C stops it).", address=address))

    file = options.one_hero_file(file, heroes)
    ports = range(PORT, PORT + _PORTS_TO_TRY) if port is None else [port]
    with compiling_ahead(simulator):  # For the first odds, while the server and the browser start.
        from duel_cli.web.server import run

        run(file, ports, asked_language(context), announce, opens_browser=browser)
