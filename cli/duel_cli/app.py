"""The Typer application: which commands there are, in the sections in which the help lists them."""

from collections.abc import Callable
from typing import Annotated

import typer
from typer.core import TyperGroup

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
from duel_cli.help_page import HelpPageMixin
from duel_cli.language import Lang
from duel_cli.runner import Command, as_command
from duel_cli.sections import Section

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


_ABOUT = """Train agents on a duel between two heroes, and compare them with perfect play.

On each turn, both heroes choose at the same time to attack, defend, charge mana or cast a fireball.
Each hero comes with a chain, such as "att(40%) def(100%)", which picks its moves at random. A score
is the chance of a win plus half the chance of a draw.

`duel COMMAND --help` explains a command, with examples.
"""
_ABOUT_SOLVE = """Find the best chain, the best playbook or perfect play for a matchup.

A matchup is a hero and its opponents. Chains and playbooks come from a search, so they are the best
found. The best response and the Nash equilibrium are solved exactly if the heroes are small enough.
"""
_ABOUT_SKIRMISH = """Score, tune and train on a turn-based fight between two teams.

The skirmish is a separate game, with 1 to 4 characters in each team. Your side is the allies, and
the other is the enemies.
"""
_SCORE_AND_SOLVE = "Score and solve"


class _EnglishCommand(Command):
    """A `Command` whose help is always in English."""

    is_translated = False


class _Group(HelpPageMixin, TyperGroup):
    """A group of commands."""


def _group(about: str, sections: dict[str, list[Callable[..., None]]]) -> typer.Typer:
    """A group with `about` as its help, and these commands under each title."""
    group = typer.Typer(
        cls=_Group,
        help=about,
        no_args_is_help=True,
        add_completion=False,
        rich_markup_mode=None,
        pretty_exceptions_enable=False,
        context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
    )
    for title, commands in sections.items():
        for command in commands:
            is_for_players = command in _FOR_PLAYERS
            kind = Command if is_for_players else _EnglishCommand
            group.command(cls=kind, rich_help_panel=title)(as_command(command, is_for_players))
    return group


app = _group(
    _ABOUT,
    {
        "Watch and play": [fight.fight, fight.play, serve.serve],
        "Train agents": [
            train.train,
            train.export,
            train.distill,
            benchmark.benchmark,
            train.report,
        ],
        _SCORE_AND_SOLVE: [evaluate.evaluate, evaluate.exploitability, tournament.tournament],
        "Answer a player's questions": [
            questions.explain,
            questions.what_if,
            league.upgrades,
            league.league,
            league.balance,
            questions.rules,
        ],
        "Check heroes and chains": [heroes.heroes, heroes.chain],
    },
)
_solve_group = _group(
    _ABOUT_SOLVE,
    {
        "Search": [solve.best_chain, solve.robust_chain, solve.playbook],
        "Solve": [solve.best_response, solve.nash],
    },
)
_skirmish_group = _group(
    _ABOUT_SKIRMISH,
    {
        "Watch and score": [skirmish.fight, skirmish.evaluate],
        "Prepare an encounter": [skirmish.tune, skirmish.best_chains],
        "Train agents": [skirmish.train, skirmish.export],
    },
)
app.add_typer(_solve_group, name="solve", rich_help_panel=_SCORE_AND_SOLVE)
app.add_typer(_skirmish_group, name="skirmish", rich_help_panel="The second game")


def _print_version(asked: bool) -> None:
    if asked:
        from importlib.metadata import version

        print(f"duel-env {version('duel-env')}")
        raise typer.Exit


@app.callback()
def _common_options(
    version: Annotated[
        bool, Section.GENERAL.option("--version", "Show the version.", callback=_print_version)
    ] = False,
    lang: Lang = None,
) -> None:
    pass  # This only declares the options that may precede a command. Their callbacks act.


@_solve_group.callback()
@_skirmish_group.callback()
def _group_options(lang: Lang = None) -> None:
    pass  # As above, for the option that may come between a group and its command.
