"""`duel league`, `duel upgrades` and `duel balance`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Argument, Option

import duel_agents
from duel_cli import options
from duel_cli.output import print_against, print_table, save, say, show, warn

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
        Option("--page", "--html", "--report", metavar="FILE", help="Save an HTML page."),
        options.OUTPUT,
    ] = None,
    plot: _Plot = None,
    seed: options.Seed = 0,
    as_json: options.Json = False,
) -> None:
    """Each hero's best chain against all the others of your file, or else of the roster."""
    from duel_agents.search.chains.outlook import OUTLOOKS
    from duel_env.duel.files.saving import hero_file_ending
    from duel_env.duel.moves import CONVERSIONS

    if out is not None:
        hero_file_ending(out)
    found = duel_agents.league(_read(file, heroes, plot), settle=settle, seed=seed, budget=budget)
    save(out, lambda path: found.save_heroes(path, like=file or heroes))
    save(page, found.save_page)
    if not _open(found, plot, as_json):
        return
    rows = (
        [e.rank, e.rank_before, e.name, f"{e.score_before:.3f}", f"{e.score:.3f}", e.chain]
        for e in found.heroes
    )
    print_table(["#", "was", "name", "before", "after", "new chain"], rows, words=(2, 5))
    say("")
    details = (
        [e.name, f"{e.gain.value:+z.3f}", e.chain.distribution.in_words(), _hardest(e)]
        for e in found.heroes
    )
    print_table(["name", "gain", "the chain chooses", "hardest opponent"], details, (0, 2, 3))
    say("", *(f"{e.name}: {OUTLOOKS[e.outlook]}" for e in found.heroes if e.outlook))
    say(
        found.terms,
        CONVERSIONS,
        "A score is the chance of a win plus half that of a draw, on fresh simulated fights.",
        "The 95% intervals are within ±{score:.3f} for a score, ±{gain:.3f} for a gain"
        " and ±{pair:.3f} for one opponent.".format(**found.margins),
    )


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
    if _open(found, plot, as_json):
        rows = (
            [e.change, *_gain_cells(e.gain), f"{e.score:.3f}", e.hero.behaviour]
            for e in found.upgrades
        )
        print_table(["change", "gain", "95% interval", "score", "with the chain"], rows, (0, 4))
        print_against(found.against if field else {}, "unchanged, against")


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
    if _open(found, plot, as_json):
        rows = ([e.power, *_gain_cells(e.gain), e.holders, _best_for(e)] for e in found.powers)
        print_table(["power", "gain", "95% interval", "held by", "best for"], rows, words=(0, 4))
        drawn = (
            "allow for the draw of the heroes too" if found.is_sample else "are for these heroes"
        )
        say(
            "",
            "A gain is a hero's score with the power minus that without, each on its best chain.",
        )
        say(f"The intervals {drawn}.")


def _read(file: Path | None, heroes: Path | None, plot: Path | None) -> "dict[str, Hero] | None":
    import duel_env
    from duel_env.common.writing import picture_format

    if plot is not None:
        picture_format(plot)
    chosen = options.one_hero_file(file, heroes)
    return None if chosen is None else duel_env.load_heroes(chosen)


def _open(found: Any, plot: Path | None, as_json: bool) -> bool:
    """Whether the text goes on."""
    for warning in found.warnings:
        warn(warning)
    save(plot, found.save_plot)
    show(as_json, found.to_json(), *found.answer, "")
    return not as_json


def _gain_cells(gain: "duel_agents.Gain") -> list[str]:
    return [f"{gain.value:+z.3f}", gain.interval]


def _hardest(entry: Any) -> str:
    name, score = entry.hardest[0]
    return f"{name} ({score.score:.2f}){_or_others(entry.as_hard)}"


def _best_for(worth: Any) -> str:
    if worth.best_for is None:
        return "-"
    name, gain = worth.best_for
    return f"{name} ({gain.value:+.2f}){_or_others(worth.as_good_for)}"


def _or_others(close: list[str]) -> str:
    return f" or {len(close)} other{'s' * (len(close) > 1)}" if close else ""
