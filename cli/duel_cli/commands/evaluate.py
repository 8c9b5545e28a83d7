"""`duel evaluate` and `duel exploitability`."""

from dataclasses import dataclass, replace
from pathlib import Path
from typing import Annotated, Any

from typer import Context, Option

import duel_agents
from duel_cli import options
from duel_cli.language import tr
from duel_cli.level_options import LevelOptions, refuse_given, refuse_on_levels
from duel_cli.matchup_options import (
    ExactPlayerOptions,
    MatchupOptions,
    PlayerOptions,
    SheetsOnly,
    entrants,
)
from duel_cli.output import show, warn


@dataclass
class TextOptions:
    text_agent: Annotated[
        str | None,
        Option(metavar="MODULE:FUNCTION", help="A function from a prompt to a reply. It is run."),
    ] = None
    at_once: Annotated[
        int | None, Option(metavar="N", help="With --text-agent: fights at a time, in threads.")
    ] = None
    transcript: Annotated[
        Path | None,
        Option(metavar="FILE", help="Its turns, as JSON Lines. Default: a fresh file under runs/."),
        options.OUTPUT,
    ] = None
    resume: Annotated[
        bool | None, Option("--resume", help="Go on with the --transcript of the same agent.")
    ] = None


def evaluate(
    context: Context,
    where: MatchupOptions,
    budget: options.AllLimits,
    who: PlayerOptions,
    on: LevelOptions,
    text: TextOptions,
    split: options.Split = None,
    chains: options.ChainsFile = None,
    method: options.Method = "auto",
    seed: options.Seed = 0,
    as_json: options.Json = False,
) -> None:
    """Score the hero's sheet, a chain, a playbook or an agent.

    With --levels, its regret on the 200 test levels, with --fights for each. --num-levels scores
    that many training levels instead, which are solved first. A --text-agent gets one fight a
    level unless you give --fights.
    """
    from duel_agents.reports.blocks import (
        Table,
        Text,
        against_each,
        score_blocks,
        score_cells,
        score_header,
    )
    from duel_agents.reports.report import Report
    from duel_agents.scores import by_opponent, cut_off_warnings
    from duel_env.common.language import ENGLISH, in_language

    if on.levels is None:
        on.refuse_without_levels(split=split)
    else:
        refuse_on_levels(**where.naming, chains=chains)
    if text.text_agent is not None:
        refuse_given(tr("does not go with --text-agent"), **vars(who), chains=chains)
        _require_simulation(method, "--text-agent")
        levels = on.chosen(split) if on.levels else {"levels": where.resolver(budget).matchup()}
        with in_language(ENGLISH):
            _evaluate_text(text, levels | {"rules": where.house_rules()}, seed, budget, as_json)
        return
    refuse_given(tr("is only for --text-agent"), **vars(text))
    if on.levels is not None:
        _require_simulation(method, "--levels")
        with in_language(ENGLISH):
            levels = on.chosen(split) | {"rules": where.house_rules()}
            _evaluate_levels(who, levels, seed, budget, as_json)
        return
    matchup, player = who.seat(where.resolver(budget))
    how: dict[str, Any] = {"method": method, "seed": seed, "scenario": matchup, "budget": budget}
    label = who.label(player or matchup.hero.behaviour)
    if chains is None:
        score = duel_agents.evaluate(player, **how)
        _warn_of_idle_limits(context, [score])
        blocks = [
            Text(
                tr(
                    "{matchup}, with the hero playing {label}",
                    matchup=where.title(matchup),
                    label=label,
                )
            ),
            *score_blocks(score),
        ]
        against = where.against_each(matchup, player, method, seed, budget)
        show(
            as_json,
            score.to_json(),
            Report("", blocks, cut_off_warnings([("", score)])),
            against,
            rules=matchup.rules,
        )
        return
    players = entrants(
        {label if player else tr("sheet"): player}, options.read_chains(None, chains)
    )
    scores = [(name, duel_agents.evaluate(each, **how)) for name, each in players.items()]
    _warn_of_idle_limits(context, [score for _, score in scores])
    scores.sort(key=lambda entry: -entry[1].score)
    rows = [[name, *score_cells(score)] for name, score in scores]
    found = []
    blocks = [Text(where.title(matchup)), Table([tr("player"), *score_header()], rows)]
    for name, score in scores:
        found.append({"label": name, **score.to_json(), **matchup.rules.entry})
        if against := where.against_each(matchup, players[name], method, seed, budget):
            found[-1]["against"] = by_opponent(against)
            blocks += against_each(against, tr("{name} against", name=name))
    show(as_json, found, Report("", blocks, cut_off_warnings(scores)))


def _warn_of_idle_limits(context: Context, scores: "list[duel_agents.Score]") -> None:
    """An exact score is that of the endless game, whatever limits the simulator was given."""
    if all(score.method == "simulate" for score in scores):
        return
    for name, flag in (("fights", "--fights"), ("max_turns", "--max-turns")):
        if context.params[name] is not None:
            warn(tr("{flag} changes no exact score: add --method simulate", flag=flag))


def _require_simulation(method: str, flag: str) -> None:
    from duel_env.common.errors import InputError, require_choice

    if method == "exact":
        raise InputError(f"{flag} is always simulated: for an exact score, take one --level N")
    require_choice("method", method, ("auto", "simulate"))


def _evaluate_text(
    text: TextOptions, levels: dict[str, Any], seed: int, budget: Any, as_json: bool
) -> None:
    from duel_agents.evaluation.text.transcripts import fresh_transcript
    from duel_agents.policies.loading import import_named
    from duel_agents.reports.blocks import Text

    function = import_named(text.text_agent or "")
    path = text.transcript
    scores = duel_agents.evaluate_text(
        function,
        fights=budget.fights or 1,
        seed=seed,
        at_once=1 if text.at_once is None else text.at_once,
        transcript=path if path or text.resume else (path := fresh_transcript()),
        resume=bool(text.resume),
        budget=budget,
        **levels,
    )
    report = scores.report().adding("transcript", [Text(f"The transcript is in {path}.")])
    show(as_json, scores.to_json() | {"transcript": str(path)}, report)


def _evaluate_levels(
    who: PlayerOptions, levels: dict[str, Any], seed: int, budget: Any, as_json: bool
) -> None:
    from duel_agents.reports.blocks import Text

    script, agent = who.named()
    player = script or agent.for_levels()
    scores = duel_agents.evaluate_levels(
        player, fights=budget.fights, seed=seed, budget=budget, **levels
    )
    report = scores.report()
    label = who.label(script or "each hero's own chain")
    show(
        as_json,
        scores.to_json(),
        replace(report, blocks=[Text(f"Playing {label}"), *report.blocks]),
    )


def exploitability(
    where: SheetsOnly,
    budget: options.SolverLimits,
    who: ExactPlayerOptions,
    on: LevelOptions,
    split: options.Split = None,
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
    from duel_agents.policies.inheritance import home_of
    from duel_agents.reports.blocks import Text
    from duel_cli.resolver import SOLVED

    (script, agent) = who.named()
    resolver = where.resolver(budget)
    levels: Any
    if (split, on.start_level, on.num_levels) != (None, None, None):
        on.levels = on.levels or "easy"
    if on.levels is not None:
        refuse_on_levels(**where.naming)
    if on.levels is None and (resolver.is_given or agent.name in SOLVED):
        where.warn_of_free_opponent()
        levels, player = resolver.in_both_seats(script, agent)
    else:
        refuse_given("needs a matchup: add --hero NAME", heroes=where.heroes)
        player = script or agent.for_levels()
        levels = home_of(player)
    chosen = {"levels": levels} if on.levels is None else on.chosen(split)
    found = duel_agents.evaluate_exploitability(
        player, discount=discount, rules=resolver.where["rules"], budget=budget, **chosen
    )
    playing = Text(f"Playing {who.label(script or 'the chain on each sheet')}")
    if agent.name == "nash" and discount < 1:
        warn("nash is the equilibrium with no discount, and is in no hurry: add --discount 1")
    show(as_json, found.to_json(), [playing, *found.report().blocks], details=details)
