"""The table that closes a duel run."""

from collections.abc import Hashable, Mapping
from typing import Any, TypeAlias

from duel_agents.policies.duel import ModelAgent
from duel_agents.policies.models import can_sample, network_of
from duel_agents.solver.best_response import BestResponse
from duel_env import Chain, Matchup, Move, Playbook, Power
from duel_env.duel.matchup import Player
from duel_env.duel.playbooks.playbook import always
from duel_training.baselines.duel import ONE_MOVE, RANDOM_PLAY, Baselines
from duel_training.export.chain import Export
from duel_training.export.summary import (
    Comparison,
    RowKey,
    outclasses,
)
from duel_training.networks import ChainPolicy
from duel_training.runs.results import Label, Row, RowKind, Stage

Entries: TypeAlias = dict[Hashable, tuple[str, RowKind, Player]]


def compare(baselines: Baselines, entries: Entries) -> Comparison:
    """Every row is exact where that is quick, and otherwise simulated on fresh fights."""
    players = [player for *_, player in entries.values()]
    if (best := baselines.best_response()) is not None:
        label = Label.BEST_RESPONSE if best.method == "exact" else Label.BEST_ON_A_GRID
        entries = entries | {RowKey.BEST_RESPONSE: (label, "solved", best)}
        players.append(best)
    exact = [score.score for score in baselines.exact_scores(players) or ()]
    has_regret = bool(exact) and isinstance(best, BestResponse)
    scores = baselines.scores(players)
    return {
        key: Row(
            label=str(label),
            kind=kind,
            result=scores[n],
            chain=str(player) if isinstance(player, Chain) and player is not RANDOM_PLAY else None,
            exact=exact[n] if exact else None,
            regret=exact[-1] - exact[n] if has_regret else None,
        )
        for n, (key, (label, kind, player)) in enumerate(entries.items())
    }


def best_response_fields(baselines: Baselines, rows: Comparison) -> dict[str, Any]:
    """The results' `best_response_score` and `best_response_method`."""
    if (best := baselines.best_response()) is None:
        return {}
    played = rows[RowKey.BEST_RESPONSE].result
    score = best.score if isinstance(best, BestResponse) else played.score
    return {"best_response_score": score, "best_response_method": best.method}


def written_entries(matchup: Matchup, given: Mapping[str, Chain]) -> Entries:
    chains = [("random play", RANDOM_PLAY), (Label.SHEET, matchup.hero.behaviour)]
    numbered = enumerate([*chains, *ONE_MOVE.items(), *given.items()])
    return {number: (label, "baseline", chain) for number, (label, chain) in numbered}


def learned_entries(export: Export, playbook: Playbook) -> Entries:
    return {
        RowKey.IMITATION: (Label.IMITATION, "learned", export.stages[0].chain),
        RowKey.LEARNED_CHAIN: (Label.LEARNED_CHAIN, "learned", export.learned_chain),
        RowKey.PLAYBOOK: (Label.PLAYBOOK, "learned", playbook),
    }


def agent_entries(model: object) -> Entries:
    entries: Entries = {}
    if can_sample(model):
        entries[RowKey.SAMPLED] = Label.SAMPLED, "learned", ModelAgent(model, greedy=False)
    if not isinstance(network_of(model), ChainPolicy):
        entries[RowKey.AGENT] = Label.AGENT, "learned", ModelAgent(model, greedy=True)
    return entries


def no_better_than(baselines: Baselines, model: object, rows: Comparison) -> Stage | None:
    """The best single move, played as an agent plays it, unless the agent is clearly above it."""
    scores = [row.result for row in list(rows.values())[2 : 2 + len(Move)]]
    if _has_strategist(baselines.matchup):  # Those rows were written on the sheet, for it to copy.
        scores = baselines.scores([always(each) for each in ONE_MOVE.values()])
    moves = zip(ONE_MOVE.items(), scores, strict=True)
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
    notes.append(f"Reinforcement learning reached the chain {export.learned_chain}.")
    if _has_strategist(matchup):
        notes.append(
            "A Strategist copies the chain on the sheet. Chains are scored as written there;"
            " agents, playbooks and the best response keep the original sheet, so a regret can be"
            " negative."
        )
    return notes
