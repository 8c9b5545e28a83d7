"""`duel league`, `duel upgrades` and `duel balance`: questions about a whole file of heroes.

Each measures a hero against its *field*, which is all the other heroes. Without a file, `league`
and `upgrades` take the built-in roster, and `balance` takes generated heroes.
"""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

import duel_agents
from duel_cli import options
from duel_cli.language import tr
from duel_cli.output import save, warn
from duel_cli.presentation import Presentation, check_plot

if TYPE_CHECKING:
    from duel_env import Hero

_File = Annotated[Path | None, Argument(metavar="[FILE]", help="The same as --heroes.")]


def league(
    budget: options.LeagueLimits,
    form: Presentation,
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
    rule: options.Rule = None,
    rules: options.RulesFile = None,
    plot: options.Plot = None,
    seed: options.Seed = 0,
) -> None:
    """Each hero's best chain against all the others of your file, or else of the roster."""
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
    points: Annotated[
        int | None, Option(metavar="N", help="Find the best ways to spend N steps on stats.")
    ] = None,
    powers: Annotated[int | None, Option(metavar="N", help="Find the best N new powers.")] = None,
    cost: Annotated[
        list[str] | None,
        Option(
            metavar="STAT=STEPS",
            help="What one point of a stat costs. Default: a step gives a tenth. Repeatable.",
        ),
    ] = None,
    rule: options.Rule = None,
    rules: options.RulesFile = None,
    plot: options.Plot = None,
    seed: options.Seed = 0,
) -> None:
    """What each stat and power is worth to a hero, against your other heroes or the roster."""
    from duel_agents.reports.words import wins_against
    from duel_env import InputError
    from duel_env.duel.catalogue import find_hero

    if field and opponent:
        raise InputError(tr("--field names the opponents: leave out --opponent"))
    typed_costs = options.read_pairs("--cost", cost)
    costs = {stat: options.read_number("--cost", text) for stat, text in typed_costs.items()}
    check_plot(plot)
    own = _read_heroes(file, heroes)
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
    if field:
        report = report.adding("opponents", wins_against(found.against, tr("unchanged, against")))
    save(plot, report.save_chart)
    form.give(found.to_json(), report)


def balance(
    budget: options.LeagueLimits,
    form: Presentation,
    file: _File = None,
    heroes: options.HeroesFile = None,
    generated: Annotated[
        int | None, Option(metavar="N", help="Without a file: how many heroes. Default: 20.")
    ] = None,
    rule: options.Rule = None,
    rules: options.RulesFile = None,
    plot: options.Plot = None,
    seed: options.Seed = 0,
) -> None:
    """Who is too strong or too weak, and what each power is worth: in your file, or in general."""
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
