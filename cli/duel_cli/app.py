"""The Typer application: which commands there are, in the order in which the help lists them."""

from collections.abc import Callable
from typing import Annotated

import typer

from duel_cli.commands import (
    benchmark,
    evaluate,
    fight,
    heroes,
    league,
    questions,
    serve,
    skirmish,
    solve,
    tournament,
    train,
)
from duel_cli.language import Group, Lang, PlayersCommand
from duel_cli.runner import Command, as_command

# These commands speak the user's language. The others are for researchers, and speak English.
_FOR_PLAYERS = {
    serve.serve,
    heroes.chain,
    heroes.heroes,
    evaluate.evaluate,
    tournament.tournament,
    league.league,
    league.upgrades,
    league.balance,
    fight.fight,
    fight.play,
    questions.what_if,
    questions.explain,
    questions.rules,
    solve.best_chain,
    solve.robust_chain,
    solve.playbook,
    skirmish.evaluate,
    skirmish.fight,
    skirmish.tune,
    skirmish.best_chains,
}


class _TranslatedCommand(PlayersCommand, Command):
    """A `Command` whose help is translated too."""


def _group(about: str, *commands: Callable[..., None]) -> typer.Typer:
    """A group of these commands, with `about` as its help."""
    group = typer.Typer(
        cls=Group,
        help=about,
        no_args_is_help=True,
        add_completion=False,
        rich_markup_mode=None,
        pretty_exceptions_enable=False,
        context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
    )
    for command in commands:
        is_for_players = command in _FOR_PLAYERS
        kind = _TranslatedCommand if is_for_players else Command
        group.command(cls=kind)(as_command(command, is_for_players))
    return group


app = _group(
    "Train agents on a duel, read what they learned, and measure how far they are from perfect.",
    serve.serve,
    train.train,
    train.export,
    train.distill,
    evaluate.evaluate,
    evaluate.exploitability,
    heroes.chain,
    heroes.heroes,
    tournament.tournament,
    league.league,
    questions.what_if,
    questions.explain,
    questions.rules,
    league.upgrades,
    league.balance,
    fight.fight,
    fight.play,
    train.report,
    benchmark.benchmark,
)
_solve_group = _group(
    "Find the optimum of a matchup.",
    solve.best_response,
    solve.best_chain,
    solve.robust_chain,
    solve.playbook,
    solve.nash,
)
_skirmish_group = _group(
    "The second game: a d100 team skirmish.",
    skirmish.train,
    skirmish.export,
    skirmish.evaluate,
    skirmish.fight,
    skirmish.tune,
    skirmish.best_chains,
)
app.add_typer(_solve_group, name="solve")
app.add_typer(_skirmish_group, name="skirmish")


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
    lang: Lang = None,
) -> None:
    pass  # This only declares the options that may precede a command. Their callbacks act.
