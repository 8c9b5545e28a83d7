"""`duel what-if`, `duel explain` and `duel rules`: a player's questions about one matchup.

A *ruling* is our reading of a point that the game's rules leave open. A *house rule* changes one
rule or ruling. The answers are worked out in `duel_agents.analysis`.
"""

from typing import Annotated

from typer import Option

import duel_agents
from duel_cli import options
from duel_cli.language import tr
from duel_cli.level_options import refuse_given
from duel_cli.matchup_options import MatchupOptions, PlayerOptions
from duel_cli.output import save
from duel_cli.presentation import Presentation, check_plot


def what_if(
    where: MatchupOptions,
    budget: options.LeagueLimits,
    form: Presentation,
    change: Annotated[
        list[str] | None,
        Option(metavar="TEXT", help="As in armour=+2, hp=-10%, damage=30, +berserk. Repeatable."),
    ] = None,
    sweep: Annotated[
        str | None,
        Option(metavar="STAT=LOW..HIGH", help="Try a stat's whole range, after any --change."),
    ] = None,
    plot: options.Plot = None,
    seed: options.Seed = 0,
) -> None:
    """What a change to your hero's sheet does, each time on its best chain."""
    from duel_env import InputError

    if sweep is None:
        refuse_given(tr("is only for --sweep"), plot=plot)
        if not change:
            raise InputError(
                tr("name a change, as in --change armour=+2 or --sweep mana_speed=10..60")
            )
    check_plot(plot)
    matchup = where.resolver(budget).matchup()
    if sweep is None:
        changed = duel_agents.what_if(change or (), scenario=matchup, seed=seed, budget=budget)
        form.give(changed.to_json(), changed.report())
        return
    found = duel_agents.breakpoints(
        sweep, changes=change or (), scenario=matchup, seed=seed, budget=budget
    )
    report = found.report()
    save(plot, report.save_chart)
    form.give(found.to_json(), report)


def explain(
    where: MatchupOptions,
    budget: options.AllLimits,
    who: PlayerOptions,
    form: Presentation,
    plot: options.Plot = None,
    seed: options.Seed = 0,
) -> None:
    """Why a matchup goes as it does: the life lost and dealt, by source and by move."""
    from duel_agents.reports.words import wins_against

    check_plot(plot)
    matchup, player = who.seat(where.resolver(budget))
    found = duel_agents.explain(player, scenario=matchup, seed=seed, budget=budget)
    report = found.report()
    save(plot, report.save_chart)
    against = where.against_each(matchup, player, "simulate", seed, budget)
    if against:
        report = report.adding("opponents", wins_against(against, tr("against")))
    form.give(found.to_json(), report)


def rules(
    where: MatchupOptions,
    budget: options.LeagueLimits,
    form: Presentation,
    check: Annotated[
        bool, Option("--check", help="Try the other readings of the rulings on a matchup.")
    ] = False,
    seed: options.Seed = 0,
) -> None:
    """List the house rules, or check whether your best chain depends on our rulings."""
    from duel_agents.reports.subjects.rules import listed, report
    from duel_env import Rules

    if check:
        matchup = where.resolver(budget).matchup()
        found = duel_agents.check_rulings(scenario=matchup, seed=seed, budget=budget)
        form.give(found.to_json(), found.report())
        return
    refuse_given(tr("is only for --check"), **where.naming)
    chosen = Rules.of(where.house_rules())
    advice = tr("Any command on the duel takes --rule NAME=VALUE, or a file of them with --rules.")
    form.give({"rules": listed(chosen)}, report(chosen), advice)
