"""`duel league`, `duel upgrades` and `duel balance`: questions about a whole file of heroes.

Each measures a hero against all the other heroes. Without a file, `league` and `upgrades`
take the built-in roster, and `balance` takes generated heroes.
"""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import duel_agents
from duel_cli import options
from duel_cli.language import tr
from duel_cli.output import save, warn
from duel_cli.presentation import Presentation, check_plot
from duel_cli.sections import Section

if TYPE_CHECKING:
    from duel_env import Hero


def league(
    budget: options.LeagueLimits,
    form: Presentation,
    file: options.HeroesArgument = None,
    heroes: options.HeroesFile = None,
    settle: Annotated[
        bool,
        Section.MAIN.option(
            "--settle",
            "Let the heroes adapt to each other in turn, until no one gains, or for at most"
            " 12 rounds.",
        ),
    ] = False,
    out: Annotated[
        Path | None,
        Section.MAIN.option(
            "--out FILE", "Save the heroes with their new chains, as xlsx, CSV, TSV, YAML or JSON."
        ),
        options.OUTPUT,
    ] = None,
    rule: options.Rule = None,
    rules: options.RulesFile = None,
    plot: options.Plot = None,
    seed: options.Seed = 0,
) -> None:
    """Find each hero's best chain against all the others.

    It gives each hero's wins and rank before and after, supposing that this hero alone changes its
    chain. Without a file, it takes the built-in heroes.
    """
    from duel_env.duel.files.saving import hero_file_ending

    if out is not None:
        hero_file_ending(out)  # Refuses a bad ending before the work.
    check_plot(plot)
    found = duel_agents.league(
        _read_heroes(file, heroes),
        settle=settle,
        seed=seed,
        rules=options.read_rules(rule, rules),
        budget=budget,
    )
    save(out, lambda path: found.save_heroes(path, like=file or heroes))
    report = found.report()
    save(plot, report.save_chart)
    form.give(found.to_json(), report)


def upgrades(
    budget: options.LeagueLimits,
    form: Presentation,
    hero: Annotated[
        str, Section.HEROES.option("--hero NAME", f"{options.HERO_MEANS} {options.HERO_NAMES}")
    ],
    file: options.HeroesArgument = None,
    heroes: options.HeroesFile = None,
    opponent: options.Opponents = None,
    field: options.Field = None,
    points: Annotated[
        int | None,
        Section.MAIN.option(
            "--points N",
            "Find the best ways to spend N steps on stats. A step adds a tenth of a stat, and"
            " at least 1.",
        ),
    ] = None,
    powers: Annotated[
        int | None, Section.MAIN.option("--powers N", "Find the best N new powers.")
    ] = None,
    cost: Annotated[
        list[str] | None,
        Section.MAIN.option(
            "--cost STAT=STEPS",
            "With --points, how many steps one point of a stat costs, as in armour=2. Can be"
            " repeated.",
        ),
    ] = None,
    rule: options.Rule = None,
    rules: options.RulesFile = None,
    plot: options.Plot = None,
    details: options.Details = False,
    seed: options.Seed = 0,
) -> None:
    """Rank the stats and powers by how much they would help a hero.

    It tries a tenth more of each stat, each new power, and the loss of each power that the hero
    has. The opponents are the other heroes of your file, or else the built-in ones, unless you name
    some. --details adds the hero's present wins against each of them.
    """
    from duel_agents.reports.words import wins_against
    from duel_env import InputError
    from duel_env.duel.catalogue import find_hero

    if field and opponent:
        raise InputError(tr("--field names the opponents: leave out --opponent"))
    typed_costs = options.read_pairs("--cost", cost)
    costs = {stat: options.read_number("--cost", text) for stat, text in typed_costs.items()}
    check_plot(plot)
    own = _read_heroes(file, heroes)
    if field and own is None:
        raise InputError(tr("--field is the other heroes of a file: add --heroes FILE --hero NAME"))
    subject = find_hero(hero, own)
    others = own
    if not opponent and own is not None and list(own) == [subject.name]:
        if field:
            raise InputError(tr("--field is empty: the file has no other hero"))
        warn(tr("the file has no other hero, so {name} meets the roster", name=subject.name))
        others = None
    found = duel_agents.upgrades(
        subject,
        others,
        opponent=opponent or None,
        points=points,
        powers=powers,
        costs=costs,
        seed=seed,
        rules=options.read_rules(rule, rules),
        budget=budget,
    )
    report = found.report()
    if details:
        report = report.adding("opponents", wins_against(found.against, tr("unchanged, against")))
    save(plot, report.save_chart)
    form.give(found.to_json(), report)


def balance(
    budget: options.LeagueLimits,
    form: Presentation,
    file: options.HeroesArgument = None,
    heroes: options.HeroesFile = None,
    generated: Annotated[
        int | None,
        Section.MAIN.option(
            "--generated N", "How many heroes to generate, when there is no file. Default: 20."
        ),
    ] = None,
    rule: options.Rule = None,
    rules: options.RulesFile = None,
    plot: options.Plot = None,
    seed: options.Seed = 0,
) -> None:
    """Find the heroes that are too strong or too weak, and each power's worth.

    A hero is balanced if it wins 40% to 60% of its fights against the others. For each one that
    clearly is not, it suggests the smallest change that it finds. Without a file, it takes
    generated heroes.
    """
    check_plot(plot)
    own = _read_heroes(file, heroes)
    found = duel_agents.balance(
        own, generated=generated, seed=seed, rules=options.read_rules(rule, rules), budget=budget
    )
    report = found.report()
    save(plot, report.save_chart)
    form.give(found.to_json(), report)


def _read_heroes(file: Path | None, heroes: Path | None) -> "dict[str, Hero] | None":
    """The heroes of FILE or of --heroes, by name. None if there is no file."""
    import duel_env

    chosen = options.one_hero_file(file, heroes)
    return None if chosen is None else duel_env.load_heroes(chosen)
