"""`duel chain` and `duel heroes`."""

import os
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from duel_cli import options
from duel_cli.language import tr
from duel_cli.output import print_json, say, show


def chain(
    text: Annotated[list[str], Argument(metavar="TEXT", help="The chain, in quotes.")],
    as_json: options.Json = False,
) -> None:
    """Check a chain, and show how often it plays each move."""
    from duel_agents.reports.blocks import (
        aside,
        texts,
    )
    from duel_env import Chain
    from duel_env.common.language import numeral
    from duel_env.duel.moves import CONVERSIONS

    parsed = Chain.parse(" ".join(text))
    shares = parsed.distribution._asdict()
    width = max(len(tr(move)) for move in shares)
    bars = (
        f"{tr(move):<{width}} {numeral(p, '.1%'):>7}  {'#' * round(40 * p)}".rstrip()
        for move, p in shares.items()
    )
    blocks = [*texts(parsed, "", *bars), aside(tr(CONVERSIONS))]
    show(as_json, {"chain": str(parsed), "distribution": shares}, blocks)


def heroes(
    file: Annotated[
        str | None, Argument(metavar="[FILE]", help="A hero file, or @name. Default: the roster.")
    ] = None,
    also_file: options.HeroesFile = None,
    template: Annotated[
        bool, Option("--template", help="Write a starter FILE (default heroes.yaml) instead.")
    ] = False,
    level: options.Level = None,
    difficulty: options.Difficulty = None,
    as_json: options.Json = False,
) -> None:
    """Check and list heroes, or write a starter file."""
    import duel_env
    from duel_agents.reports.blocks import (
        Table,
    )
    from duel_env.common.outputs import check_writable
    from duel_env.duel.hero import STATS

    path = options.one_hero_file(None if file is None else Path(file), also_file)
    if (level, difficulty) != (None, None) and (path or template or level is None):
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
    else:
        found = list((duel_env.roster() if path is None else duel_env.load_heroes(path)).values())
    sheets = [hero.to_mapping() for hero in found]
    if as_json:
        print_json(sheets)
    elif template:
        say(tr("Wrote {path}. Edit it, then check it with: duel heroes {path}", path=path))
    else:
        rows = (
            [
                s["name"],
                *(s[stat] for stat in STATS),
                ", ".join(duel_env.Power(p).label for p in s["powers"]),
                s["behaviour"],
            ]
            for s in sheets
        )
        header = [
            tr("name"),
            tr("hp"),
            tr("att"),
            tr("dmg"),
            tr("arm"),
            tr("mana"),
            tr("speed"),
            tr("powers"),
            tr("chain"),
        ]
        show(as_json, sheets, [Table(header, list(rows), (0, 7, 8))])
