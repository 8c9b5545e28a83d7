"""`duel evaluate` and `duel exploitability`, which measure how well a player does.

`evaluate` has four modes, each with a function here: one player on a matchup, a file of chains on
a matchup, a player on generated levels, and a text agent, such as a language model, on either.

The option groups say `where` the fight is, `who` plays the hero, and `on` which levels.
"""

from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Context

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
    own_chain_label,
)
from duel_cli.output import show, warn
from duel_cli.sections import Section

if TYPE_CHECKING:
    from duel_agents import Budget
    from duel_agents.reports.blocks import Block
    from duel_env.duel.matchup import Matchup, Player


@dataclass
class TextOptions:
    """The option group of an agent that reads the fight as text, and answers in text."""

    text_agent: Annotated[
        str | None,
        Section.TEXT.option(
            "--text-agent MODULE:FUNCTION",
            "A Python function that reads each turn as a prompt, and replies with a move. It"
            " plays one fight on each level, unless you give --fights. Its code is run, so"
            " name only what you trust.",
        ),
    ] = None
    at_once: Annotated[
        int | None,
        Section.TEXT.option(
            "--at-once N",
            "How many fights the text agent plays at a time, each in a thread. Default: 1.",
        ),
    ] = None
    transcript: Annotated[
        Path | None,
        Section.TEXT.option(
            "--transcript FILE",
            "Where to save the text agent's turns, as JSON Lines. Default: a new file under runs/.",
        ),
        options.OUTPUT,
    ] = None
    resume: Annotated[
        bool | None,
        Section.TEXT.option(
            "--resume", f"{options.RESUME_MEANS} Name the same agent's --transcript."
        ),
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
    """Score a hero's own chain, another chain, a playbook or an agent.

    The score is the hero's chance of a win plus half its chance of a draw. It is exact, or else
    simulated and given with a 95% confidence interval.

    With --levels, it gives the mean regret on the 200 test levels instead. Regret is how far a
    score falls below that of perfect play. --num-levels takes that many training levels in their
    place, and solves them first.
    """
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
    scorer = _Scorer(where, matchup, method, seed, budget)
    label = who.label(player or matchup.hero.behaviour)
    if chains is None:
        _evaluate_player(context, scorer, player, label, as_json)
    else:
        own = {label if player else own_chain_label(as_json): player}
        players = entrants(own, options.read_chains(texts=None, file=chains))
        _rank_players(context, scorer, players, as_json)


@dataclass(frozen=True)
class _Scorer:
    """Scores any player on one matchup, always with the same method and seed."""

    where: MatchupOptions
    matchup: "Matchup"
    method: str
    seed: int
    budget: "Budget"

    def score(self, player: "Player") -> "duel_agents.Score":
        return duel_agents.evaluate(
            player, method=self.method, seed=self.seed, scenario=self.matchup, budget=self.budget
        )

    def against_each(self, player: "Player") -> "dict[str, duel_agents.Score]":
        """The score against each opponent with --field, and else nothing."""
        return self.where.against_each(self.matchup, player, self.method, self.seed, self.budget)

    @property
    def title(self) -> str:
        return self.where.title(self.matchup)


def _evaluate_player(
    context: Context, scorer: _Scorer, player: "Player", label: str, as_json: bool
) -> None:
    """Show one player's score on the matchup."""
    from duel_agents.reports.blocks import Text, score_blocks
    from duel_agents.reports.report import Report
    from duel_agents.scores import cut_off_warnings

    score = scorer.score(player)
    _warn_of_idle_limits(context, [score])
    heading = tr("{matchup}, with the hero playing {label}", matchup=scorer.title, label=label)
    blocks = [Text(heading), *score_blocks(score)]
    against = scorer.against_each(player)
    report = Report("", blocks, cut_off_warnings([("", score)]))
    show(as_json, score.to_json(), report, against, rules=scorer.matchup.rules)


def _rank_players(
    context: Context, scorer: _Scorer, players: dict[str, Any], as_json: bool
) -> None:
    """Show the scores of several players on the matchup, best first."""
    from duel_agents.reports.blocks import Table, Text, against_each, score_cells, score_header
    from duel_agents.reports.report import Report
    from duel_agents.scores import by_opponent, cut_off_warnings

    scores = {name: scorer.score(player) for name, player in players.items()}
    _warn_of_idle_limits(context, list(scores.values()))
    best_first = sorted(scores, key=lambda name: -scores[name].score)
    ranking = [(name, scores[name]) for name in best_first]
    rows = [[name, *score_cells(score)] for name, score in ranking]
    blocks: list[Block] = [Text(scorer.title), Table([tr("the hero plays"), *score_header()], rows)]
    entries = []
    for name, score in ranking:
        entry = {"label": name, **score.to_json(), **scorer.matchup.rules.entry}
        against = scorer.against_each(players[name])
        if against:
            entry["against"] = by_opponent(against)
            blocks += against_each(against, tr("{name} against", name=name))
        entries.append(entry)
    show(as_json, entries, Report("", blocks, cut_off_warnings(ranking)))


def _warn_of_idle_limits(context: Context, scores: "list[duel_agents.Score]") -> None:
    """Warn if the simulator's limits are given for an exact score, which has no turn limit."""
    if all(score.method == "simulate" for score in scores):
        return
    for name, flag in (("fights", "--fights"), ("max_turns", "--max-turns")):
        if context.params[name] is not None:
            warn(tr("{flag} changes no exact score: add --method simulate", flag=flag))


def _require_simulation(method: str, flag: str) -> None:
    """Refuse a `--method` that does not simulate, since `flag` has no exact scores."""
    from duel_env.common.errors import InputError, require_choice

    if method == "exact":
        raise InputError(f"{flag} is always simulated: for an exact score, take one --level N")
    require_choice("method", method, ("auto", "simulate"))


def _evaluate_text(
    text: TextOptions, levels: dict[str, Any], seed: int, budget: Any, as_json: bool
) -> None:
    """Score a text agent. `levels` are the arguments that name its fights and their rules."""
    from duel_agents.evaluation.text.transcripts import fresh_transcript
    from duel_agents.policies.loading import import_named
    from duel_agents.reports.blocks import Text

    function = import_named(text.text_agent or "")
    path = text.transcript
    if path is None and not text.resume:
        path = fresh_transcript()
    scores = duel_agents.evaluate_text(
        function,
        fights=budget.fights or 1,
        seed=seed,
        at_once=1 if text.at_once is None else text.at_once,
        transcript=path,
        resume=bool(text.resume),
        budget=budget,
        **levels,
    )
    report = scores.report().adding("transcript", [Text(f"The transcript is in {path}.")])
    show(as_json, scores.to_json() | {"transcript": str(path)}, report)


def _evaluate_levels(
    who: PlayerOptions, levels: dict[str, Any], seed: int, budget: Any, as_json: bool
) -> None:
    """Score a player on generated levels. `levels` are the arguments that name them."""
    from duel_agents.reports.blocks import Text

    script, agent = who.named()
    player = script or agent.for_levels()
    scores = duel_agents.evaluate_levels(
        player, fights=budget.fights, seed=seed, budget=budget, **levels
    )
    report = scores.report()
    label = who.label(script or "each hero's own chain")
    report = replace(report, blocks=[Text(f"Playing {label}"), *report.blocks])
    show(as_json, scores.to_json(), report)


def exploitability(
    where: SheetsOnly,
    budget: options.SolverLimits,
    who: ExactPlayerOptions,
    on: LevelOptions,
    split: options.Split = None,
    discount: Annotated[
        float,
        Section.MAIN.option(
            "--discount FACTOR",
            "The discount factor of the reward, for each turn. 1 means no discount.",
        ),
    ] = options.DISCOUNT,
    details: options.Details = False,
    as_json: options.Json = False,
) -> None:
    """Measure a policy's discounted exploitability: what a perfect opponent gains.

    The policy plays each side in turn against the exact best response to it. The figure is
    NashConv / 2, from 0 (it cannot be exploited) to 0.5. The undiscounted exploitability, of the
    hero's side alone, comes from `duel solve nash`.

    It is measured on the matchup that you name, or else on the one that the agent was trained for.
    With neither, or with --levels, it is the mean over 50 small test levels, which are easy by
    default.
    """
    from duel_agents.policies.inheritance import home_of
    from duel_agents.reports.blocks import Text
    from duel_cli.resolver import SOLVED

    script, agent = who.named()
    resolver = where.resolver(budget)
    if split is not None or on.start_level is not None or on.num_levels is not None:
        on.levels = on.levels or "easy"  # Each of these flags asks for levels.
    if on.levels is not None:
        refuse_on_levels(**where.naming)
    matchup: Any
    if on.levels is None and (resolver.is_given or agent.name in SOLVED):
        where.warn_of_free_opponent()
        matchup, player = resolver.in_both_seats(script, agent)
    else:
        refuse_given("needs a matchup: add --hero NAME", heroes=where.heroes)
        player = script or agent.for_levels()
        matchup = home_of(player)  # If that is None too, the library takes its default levels.
    chosen = {"levels": matchup} if on.levels is None else on.chosen(split)
    found = duel_agents.evaluate_exploitability(
        player, discount=discount, rules=resolver.where["rules"], budget=budget, **chosen
    )
    playing = Text("Playing " + who.label(script or "each hero's own chain"))
    if agent.name == "nash" and discount < 1:
        warn(
            "this is the discounted exploitability, but nash is the equilibrium of the game with no"
            " discount: add --discount 1"
        )
    show(as_json, found.to_json(), [playing, *found.report().blocks], details=details)
