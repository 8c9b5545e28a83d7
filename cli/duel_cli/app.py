"""The list of commands."""

from collections.abc import Callable
from typing import Annotated

import typer

from duel_cli import benchmarking, inspecting, scoring, skirmish, solving, training, watching
from duel_cli.commands import as_command


def _group(about: str, *commands: Callable[..., None]) -> typer.Typer:
    group = typer.Typer(
        help=about,
        no_args_is_help=True,
        add_completion=False,
        rich_markup_mode=None,
        pretty_exceptions_enable=False,
        context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
    )
    for command in commands:
        group.command()(as_command(command))
    return group


app = _group(
    "Train agents on a duel, turn them into chains, and measure how far they are from perfect.",
    training.train,
    training.export,
    scoring.evaluate,
    inspecting.chain,
    inspecting.heroes,
    scoring.tournament,
    watching.fight,
    watching.play,
    training.report,
    benchmarking.benchmark,
)
app.add_typer(
    _group(
        "Find the optimum of a matchup.",
        solving.best_response,
        solving.best_chain,
        solving.robust_chain,
        solving.nash,
    ),
    name="solve",
)
app.add_typer(
    _group(
        "The second game: a d100 team skirmish.",
        skirmish.train,
        skirmish.export,
        skirmish.evaluate,
        skirmish.fight,
    ),
    name="skirmish",
)


def _print_version(asked: bool) -> None:
    if asked:
        from importlib.metadata import version

        print(f"duel-env {version('duel-env')}")
        raise typer.Exit


@app.callback()
def _common_options(
    version: Annotated[
        bool, typer.Option("--version", callback=_print_version, help="Show the version.")
    ] = False,
) -> None:
    pass
