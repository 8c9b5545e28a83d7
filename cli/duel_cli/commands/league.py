"""`duel league`, `duel upgrades` and `duel balance`."""

from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Argument, Option

import duel_agents
from duel_cli import options
from duel_cli.output import save, show, warn

if TYPE_CHECKING:
    from duel_env import Hero

_File = Annotated[Path | None, Argument(metavar="[FILE]", help="The same as --heroes.")]
_Plot = Annotated[
    Path | None, Option(metavar="FILE", help="Save a chart: PNG, SVG or PDF."), options.OUTPUT
]


def league(
    budget: options.LeagueLimits,
    file: _File = None,
    heroes: options.HeroesFile = None,
    settle: Annotated[
        bool, Option("--settle", help="Let all adapt, in rounds, until no one gains.")
    ] = False,
    out: Annotated[
        Path | None,
        Option(
            metavar="FILE",
            help="Save the heroes with their new chains: xlsx, CSV, TSV, YAML or JSON.",
        ),
        options.OUTPUT,
    ] = None,
    page: Annotated[
        Path | None,
        Option("--page", metavar="FILE", help="Save an HTML page."),
        options.OUTPUT,
    ] = None,
    plot: _Plot = None,
    seed: options.Seed = 0,
    as_json: options.Json = False,
) -> None:
    """Each hero's best chain against all the others of your file, or else of the roster."""
    from duel_env.duel.files.saving import hero_file_ending

    if out is not None:
        hero_file_ending(out)
    found = duel_agents.league(_read(file, heroes, plot), settle=settle, seed=seed, budget=budget)
    save(out, lambda path: found.save_heroes(path, like=file or heroes))
    save(page, found.save_page)
    save(plot, found.save_plot)
    show(as_json, found.to_json(), found.report())


def upgrades(
    budget: options.LeagueLimits,
    hero: Annotated[str, Option(metavar="NAME", help="The hero to change.", show_default=False)],
    file: _File = None,
    heroes: options.HeroesFile = None,
    opponent: Annotated[
        list[str] | None,
        Option(metavar="NAME", help="One to meet, in place of the field. Repeatable."),
    ] = None,
    field: Annotated[
        bool, Option("--field", help="Show the score against each of the other heroes.")
    ] = False,
    plot: _Plot = None,
    seed: options.Seed = 0,
    as_json: options.Json = False,
) -> None:
    """What each stat and power is worth to a hero, against your other heroes or the roster."""
    from duel_agents.reports.blocks import against_each
    from duel_env import InputError
    from duel_env.duel.catalogue import find_hero

    if field and opponent:
        raise InputError("--field names the opponents: leave out --opponent")
    own = _read(file, heroes, plot)
    subject = find_hero(hero, own)
    others: Any = [find_hero(name, own) for name in opponent] if opponent else own
    if not opponent and own is not None and list(own) == [hero]:
        if field:
            raise InputError("--field is empty: the file has no other hero")
        warn(f"the file has no other hero, so {hero} meets the roster")
        others = None
    found = duel_agents.upgrades(subject, others, seed=seed, budget=budget)
    save(plot, found.save_plot)
    report = found.report()
    each = against_each(found.against if field else {}, "unchanged, against")
    show(as_json, found.to_json(), replace(report, blocks=[*report.blocks, *each]))


def balance(
    budget: options.LeagueLimits,
    file: _File = None,
    heroes: options.HeroesFile = None,
    generated: Annotated[
        int | None, Option(metavar="N", help="Without a file: how many heroes. Default: 20.")
    ] = None,
    plot: _Plot = None,
    seed: options.Seed = 0,
    as_json: options.Json = False,
) -> None:
    """What each power is worth, over the heroes of your file or over generated ones."""
    own = _read(file, heroes, plot)
    found = duel_agents.balance(own, generated=generated, seed=seed, budget=budget)
    save(plot, found.save_plot)
    show(as_json, found.to_json(), found.report())


def _read(file: Path | None, heroes: Path | None, plot: Path | None) -> "dict[str, Hero] | None":
    import duel_env
    from duel_env.common.writing import picture_format

    if plot is not None:
        picture_format(plot)
    chosen = options.one_hero_file(file, heroes)
    return None if chosen is None else duel_env.load_heroes(chosen)
