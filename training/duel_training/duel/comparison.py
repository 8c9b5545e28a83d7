"""The table that closes a duel run."""

from collections.abc import Hashable, Mapping, Sequence
from contextlib import suppress
from typing import TypeAlias

from duel_agents.budget import Budget
from duel_agents.evaluation import Evaluator
from duel_agents.models import can_sample
from duel_agents.optimal.best_response import BestResponse, solve_best_response
from duel_agents.players import ModelAgent
from duel_agents.search.refinement import EVALUATIONS
from duel_agents.solver.policy_evaluation import exact_score
from duel_agents.solver.size import impatient, is_quick
from duel_agents.steadiness import NotSolvableError
from duel_env import Chain, InputError, Matchup, Move, Playbook, Power
from duel_env.common.progress import progress
from duel_env.common.seeds import derive_seed
from duel_env.duel.chain import Link
from duel_env.duel.matchup import Player
from duel_env.duel.playbook import always
from duel_training.duel.curriculum import RANDOM_PLAY, is_chain_policy
from duel_training.duel.export import Export, solve_chain
from duel_training.learning.summary import (
    Comparison,
    RowKey,
    outclasses,
)
from duel_training.runs.results import Label, Row, RowKind, Stage

_Entries: TypeAlias = dict[Hashable, tuple[str, RowKind, Player]]

_ONE_MOVE = {f"always {move.name.lower()}": Chain((Link(move, 100),)) for move in Move}


def compare(
    matchup: Matchup,
    model: object,
    export: Export,
    playbook: Playbook,
    given: Mapping[str, Chain],
    refine: bool,
    seed: int,
    budget: Budget,
) -> Comparison:
    """Every row is simulated on fresh fights, and solved too where the matchup fits."""
    entries = _baselines(matchup, given) | _learned(model, export, playbook)
    entries[RowKey.EXPORTED] = Label.EXPORTED, "searched", export.chain
    fits = is_quick(matchup, budget, EVALUATIONS)
    exact: dict[Player, float] = {}
    if fits or refine:
        chain, score = solve_chain(matchup, export.chain, seed, budget)
        entries[RowKey.BEST_CHAIN] = Label.BEST_CHAIN, "solved", chain
        exact |= {chain: score.score} if (fits := score.method == "exact") else {}
    try:
        best = _solve(matchup, entries, exact, impatient(budget, EVALUATIONS)) if fits else None
    except NotSolvableError:
        best, exact = None, {}
    if best is not None:
        entries[RowKey.BEST_RESPONSE] = Label.BEST_RESPONSE, "solved", best
        exact[best] = best.score

    simulator, rows = Evaluator(derive_seed(seed, "comparison"), budget), {}
    with progress("Comparing", len(entries)) as advance:
        for key, (label, kind, player) in entries.items():
            is_written = isinstance(player, Chain) and player is not RANDOM_PLAY
            rows[key] = Row(
                label=str(label),
                kind=kind,
                result=simulator.score(matchup.played_by(player)),
                chain=str(player) if is_written else None,
                exact=exact.get(player),
                regret=None if best is None else best.score - exact[player],
            )
            advance(1)
    return rows


def _solve(
    matchup: Matchup, entries: _Entries, exact: dict[Player, float], budget: Budget
) -> BestResponse | None:
    """Fills in the `exact` scores that are missing."""
    with progress("Solving", len(entries)) as advance:
        for *_, player in entries.values():
            if player not in exact:
                exact[player] = exact_score(matchup.played_by(player), budget).score
            advance(1)
    with suppress(InputError):  # A pool whose players cannot be told apart has no best response.
        return solve_best_response(matchup, budget)
    return None


def _baselines(matchup: Matchup, given: Mapping[str, Chain]) -> _Entries:
    chains = [("random play", RANDOM_PLAY), (Label.SHEET, matchup.hero.behaviour)]
    numbered = enumerate([*chains, *_ONE_MOVE.items(), *given.items()])
    return {number: (label, "baseline", chain) for number, (label, chain) in numbered}


def given_rows(rows: Sequence[Row]) -> list[Row]:
    """Those of the user's chains: the baselines after our own."""
    return [row for row in rows if row.kind == "baseline"][2 + len(Move) :]


def _learned(model: object, export: Export, playbook: Playbook) -> _Entries:
    entries: _Entries = {
        RowKey.IMITATION: (Label.IMITATION, "learned", export.stages[0].chain),
        RowKey.LEARNED_CHAIN: (Label.LEARNED_CHAIN, "learned", export.learned_chain),
        RowKey.PLAYBOOK: (Label.PLAYBOOK, "learned", playbook),
    }
    if can_sample(model):
        entries[RowKey.SAMPLED] = Label.SAMPLED, "learned", ModelAgent(model, greedy=False)
    if not is_chain_policy(model):
        entries[RowKey.AGENT] = Label.AGENT, "learned", ModelAgent(model, greedy=True)
    return entries


def no_better_than(
    model: object, rows: Comparison, matchup: Matchup, seed: int, budget: Budget
) -> Stage | None:
    """The best single move, played as an agent plays it, unless the agent is clearly above it."""
    scores = [row.result for row in list(rows.values())[2 : 2 + len(Move)]]
    if _has_strategist(matchup):  # Those rows were written on the sheet, for it to copy.
        simulator = Evaluator(derive_seed(seed, "comparison"), budget)
        scores = [simulator.score(matchup.played_by(always(each))) for each in _ONE_MOVE.values()]
    moves = zip(_ONE_MOVE.items(), scores, strict=True)
    stages = [Stage(label=label, chain=chain, result=score) for (label, chain), score in moves]
    return None if outclasses(model, rows, stages) else max(stages, key=lambda s: s.result.score)


def _has_strategist(matchup: Matchup) -> bool:
    return any(Power.STRATEGIST in opponent.powers for opponent in matchup.opponents)


def explain(model: object, rows: Comparison, export: Export, matchup: Matchup) -> list[str]:
    notes = []
    if outclasses(model, rows, (row for row in rows.values() if row.chain)):
        notes.append(
            "The agent beats every chain because it sees life and mana and picks its moment,"
            " while a chain plays the same odds every turn."
        )
    origin = "from that one" if export.used_learned_chain else "by itself, without the agent"
    notes.append(
        f"Reinforcement learning reached the chain {export.learned_chain}."
        f" A search found the exported chain {origin}."
    )
    if _has_strategist(matchup):
        notes.append(
            "A Strategist copies the chain on the sheet. Chains are scored as written there;"
            " agents, playbooks and the best response keep the original sheet, so a regret can be"
            " negative."
        )
    return notes
