"""`duel chain` and `duel heroes`, which check what a player wrote and show how it was read."""

import os
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Argument

from duel_cli import options
from duel_cli.language import tr
from duel_cli.output import print_json, say, show
from duel_cli.sections import Section

if TYPE_CHECKING:
    from duel_agents.reports.blocks import Table

_FULL_BAR = 40  # The characters in the bar of a move that is always played.


def chain(
    text: Annotated[list[str], Argument(metavar="CHAIN", help="The chain, in quotes.")],
    as_json: options.Json = False,
) -> None:
    """Check a chain, and show how often it plays each move.

    A chain is a list of links, each a move with a percentage. The moves are att (attack), def
    (defend), charge and boule (fireball). On each turn the links are tried in order, over and over,
    until one succeeds with its percentage. So a chain never looks at the state of the fight.
    """
    from duel_agents.reports.blocks import aside, texts
    from duel_env import Chain
    from duel_env.common.language import numeral
    from duel_env.duel.moves import CONVERSIONS

    parsed = Chain.parse(" ".join(text))
    shares = parsed.distribution._asdict()
    width = max(len(tr(move)) for move in shares)
    lines = []
    for move, share in shares.items():
        bar = "#" * round(_FULL_BAR * share)
        lines.append(f"{tr(move):<{width}} {numeral(share, '.1%'):>7}  {bar}".rstrip())
    blocks = [*texts(parsed, "", *lines), aside(tr(CONVERSIONS))]
    show(as_json, {"chain": str(parsed), "distribution": shares}, blocks)


def heroes(
    file: Annotated[
        str | None,
        Argument(
            metavar="FILE",
            help="Your own heroes, as with --heroes FILE, or @NAME for a generated hero.",
        ),
    ] = None,
    also_file: options.HeroesFile = None,
    template: Annotated[
        bool,
        Section.MAIN.option(
            "--template",
            "Write a starter file to FILE, instead of reading it. The default name is heroes.yaml.",
        ),
    ] = False,
    level: options.Level = None,
    difficulty: options.Difficulty = None,
    as_json: options.Json = False,
) -> None:
    """List heroes, check a file of them, or write a starter file.

    Without a file, it lists the built-in heroes. With one, it shows how each hero was read, or else
    every mistake in the file.
    """
    import duel_env
    from duel_env.common.outputs import check_writable

    path = options.one_hero_file(None if file is None else Path(file), also_file)
    asks_for_level = level is not None or difficulty is not None
    if asks_for_level and (path or template or level is None):
        raise duel_env.InputError(tr("to list a level's heroes, give --level N and no file"))
    if template:
        path = path or Path("heroes.yaml")
        check_writable(path)
        duel_env.write_template(path)
    if level is not None:
        [pairing] = duel_env.level(level, options.find_difficulty(difficulty)).pairings
        found = [pairing.hero, pairing.opponent]
    elif file and file.startswith("@") and not os.path.lexists(file):
        found = [duel_env.Hero.from_name(file[1:])]  # As typed: a Path would change its slashes.
    elif path is None:
        found = list(duel_env.roster().values())
    else:
        found = list(duel_env.load_heroes(path).values())
    sheets = [hero.to_mapping() for hero in found]
    if as_json:
        print_json(sheets)
    elif template:
        say(tr("Wrote {path}. Edit it, then check it with: duel heroes {path}", path=path))
    else:
        show(as_json, sheets, [_table_of(sheets)])


def _table_of(sheets: list[dict[str, Any]]) -> "Table":
    """A row for each hero, from its `to_mapping()`."""
    from duel_agents.reports.blocks import Table
    from duel_env import Power
    from duel_env.duel.hero import STATS

    stat_names = [tr("hp"), tr("att"), tr("dmg"), tr("arm"), tr("mana"), tr("speed")]
    header = [tr("name"), *stat_names, tr("powers"), tr("chain")]
    name_column = 0
    powers_column = 1 + len(STATS)
    chain_column = powers_column + 1
    rows = []
    for sheet in sheets:
        stats = [sheet[stat] for stat in STATS]
        powers = ", ".join(Power(power).label for power in sheet["powers"])
        rows.append([sheet["name"], *stats, powers, sheet["behaviour"]])
    return Table(header, rows, words=(name_column, powers_column, chain_column))
