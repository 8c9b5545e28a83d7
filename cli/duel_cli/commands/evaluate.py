"""`duel evaluate` and `duel exploitability`."""

from dataclasses import replace
from typing import Annotated, Any

from typer import Option

import duel_agents
from duel_cli import options
from duel_cli.level_options import LevelOptions, refuse_given, refuse_on_levels
from duel_cli.matchup_options import MatchupOptions, PlayerOptions, SheetsOnly, entrants
from duel_cli.output import show


def evaluate(
    where: MatchupOptions,
    budget: options.AllLimits,
    who: PlayerOptions,
    on: LevelOptions,
    chains: options.ChainsFile = None,
    method: options.Method = "auto",
    seed: options.Seed = 0,
    as_json: options.Json = False,
) -> None:
    """Score the hero's sheet, a chain, a playbook or an agent.

    With --levels, its regret on the 200 test levels, with --fights for each. --num-levels scores
    that many training levels instead, which are solved first.
    """
    from duel_agents.reports.blocks import (
        SCORE_HEADER,
        Table,
        Text,
        against_each,
        score_blocks,
        score_cells,
    )
    from duel_agents.reports.report import Report
    from duel_agents.scores import by_opponent, cut_off_warnings

    if on.levels is not None:
        refuse_on_levels(**vars(where), chains=chains)
        _evaluate_levels(who, on, method, seed, budget, as_json)
        return
    on.refuse_without_levels()
    matchup, player = who.seat(where.resolver(budget))
    how: dict[str, Any] = {"method": method, "seed": seed, "scenario": matchup, "budget": budget}
    label = who.label(player or matchup.hero.behaviour)
    if chains is None:
        score = duel_agents.evaluate(player, **how)
        blocks = [
            Text(f"{where.title(matchup)}, with the hero playing {label}"),
            *score_blocks(score),
        ]
        against = where.against_each(matchup, player, method, seed, budget)
        show(as_json, score.to_json(), Report("", blocks, cut_off_warnings([("", score)])), against)
        return
    players = entrants({label if player else "sheet": player}, options.read_chains(None, chains))
    scores = [(name, duel_agents.evaluate(each, **how)) for name, each in players.items()]
    scores.sort(key=lambda entry: -entry[1].score)
    rows = [[name, *score_cells(score)] for name, score in scores]
    found, blocks = [], [Text(where.title(matchup)), Table(["player", *SCORE_HEADER], rows)]
    for name, score in scores:
        found.append({"label": name, **score.to_json()})
        if against := where.against_each(matchup, players[name], method, seed, budget):
            found[-1]["against"] = by_opponent(against)
            blocks += against_each(against, f"{name} against")
    show(as_json, found, Report("", blocks, cut_off_warnings(scores)))


def _evaluate_levels(
    who: PlayerOptions, on: LevelOptions, method: str, seed: int, budget: Any, as_json: bool
) -> None:
    from duel_agents.reports.blocks import Text
    from duel_env import InputError
    from duel_env.common.errors import require_choice

    if method == "exact":
        raise InputError("--levels is always simulated: for an exact score, take one --level N")
    require_choice("method", method, ("auto", "simulate"))
    levels, (script, agent) = on.numbers(), who.named()
    scores = duel_agents.evaluate_levels(
        script or agent.for_levels(),
        difficulty=on.levels or "",
        levels=levels,
        fights=budget.fights,
        seed=seed,
        budget=budget,
    )
    report, player = scores.report(), who.label(script or "each hero's own chain")
    show(
        as_json,
        scores.to_json(),
        replace(report, blocks=[Text(f"Playing {player}"), *report.blocks]),
    )


def exploitability(
    where: SheetsOnly,
    budget: options.SolverLimits,
    who: PlayerOptions,
    on: LevelOptions,
    discount: Annotated[
        float, Option(metavar="SHARE", help="What each turn leaves of the reward.")
    ] = options.DISCOUNT,
    details: options.Details = False,
    as_json: options.Json = False,
) -> None:
    """How much a best response wins from a player, exactly, in both seats.

    It is measured on the matchup that you name or that a run brings, or else on the 50 small test
    levels of --levels, by default easy. A model samples its moves, unless it is --greedy.
    """
    from duel_agents.reports.blocks import Text
    from duel_training.loading.resolve import SOLVED, home_of

    (script, agent), resolver = who.named(), where.resolver(budget)
    levels: Any
    if on.levels is None:
        on.refuse_without_levels()
    else:
        refuse_on_levels(**vars(where))
    if on.levels is None and (resolver.is_given or agent.name in SOLVED):
        where.warn_of_free_opponent()
        levels, player = resolver.in_both_seats(script, agent)
    else:
        refuse_given("needs a matchup: add --hero NAME", heroes=where.heroes)
        player = script or agent.for_levels()
        levels = on.numbers() if on.levels else home_of(player)
    found = duel_agents.evaluate_exploitability(
        player, on.levels or "easy", levels, discount, budget=budget
    )
    playing = Text(f"Playing {who.label(script or 'the chain on each sheet')}")
    show(as_json, found.to_json(), [playing, *found.report().blocks], details=details)
