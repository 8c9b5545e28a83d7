"""`duel what-if`, `duel explain` and `duel rules`: a player's questions about one matchup.

A *ruling* is our reading of a point that the game's rules leave open. A *house rule* changes one
rule or ruling. The answers are worked out in `duel_agents.analysis`.
"""

from typing import Annotated

import duel_agents
from duel_cli import options
from duel_cli.language import tr
from duel_cli.level_options import refuse_given
from duel_cli.matchup_options import MatchupOptions, PlayerOptions
from duel_cli.output import save
from duel_cli.presentation import Presentation, check_plot
from duel_cli.sections import Section


def what_if(
    where: MatchupOptions,
    budget: options.LeagueLimits,
    form: Presentation,
    change: Annotated[
        list[str] | None,
        Section.MAIN.option(
            "--change CHANGE",
            "A change to the hero, such as armour=+2, hp=-10%, damage=30 or +berserk. Can be"
            " repeated.",
        ),
    ] = None,
    sweep: Annotated[
        str | None,
        Section.MAIN.option(
            "--sweep STAT=LOW..HIGH",
            "Try a range of values for one stat, after any --change. Only a sweep has a chart"
            " for --plot.",
        ),
    ] = None,
    plot: options.Plot = None,
    seed: options.Seed = 0,
) -> None:
    """Show what a change to your hero's stats or powers would do.

    It gives the wins before and after the change, each with the best chain found for that version
    of the hero.
    """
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
    """Explain why a hero wins or loses.

    Over many simulated fights, it adds up the life that each side loses, by source and by move, and
    counts how often each power acts.
    """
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
        bool,
        Section.MAIN.option(
            "--check", "Try the other readings of each ruling on a matchup, one at a time."
        ),
    ] = False,
    seed: options.Seed = 0,
) -> None:
    """List the house rules, or check whether they change your best chain.

    The original game leaves some points open, and a ruling is our reading of one. A house rule
    changes a ruling, or one of the game's numbers. Give it to a command with --rule.
    """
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
