"""The table that closes a duel run."""

from collections.abc import Mapping

from duel_agents.models import can_sample
from duel_agents.optimal.best_response import best_response
from duel_agents.players import ModelAgent
from duel_agents.search.best_chain import Judge
from duel_agents.search.refinement import EVALUATIONS
from duel_agents.solver.size import is_quick
from duel_env.common.errors import InputError
from duel_env.common.progress import progress
from duel_env.common.seeds import derive_seed
from duel_env.duel.chain import Chain, Link
from duel_env.duel.matchup import Matchup, Player
from duel_env.duel.moves import Move
from duel_env.duel.powers import Power
from duel_training.duel.curriculum import RANDOM_PLAY, is_chain_policy
from duel_training.duel.export import Export, solve_chain
from duel_training.runs.results import AGENT, SAMPLED_AGENT, Row, RowKind, outclasses_chains

EXPORTED, BEST_CHAIN, BEST_RESPONSE = "exported chain", "best chain found", "best response"


def compare(
    matchup: Matchup,
    model: object,
    export: Export,
    given: Mapping[str, Chain],
    seed: int,
    max_turns: int,
    refine: bool,
) -> list[Row]:
    """Every row is simulated on fresh fights, and solved too where the matchup fits."""
    entries: list[tuple[str, RowKind, Player]] = [
        ("random play", "baseline", RANDOM_PLAY),
        ("sheet's chain", "baseline", matchup.hero.behaviour),
        *((f"always {m.name.lower()}", "baseline", Chain((Link(m, 100),))) for m in Move),
        *((label, "baseline", chain) for label, chain in given.items()),
        ("frequency chain (lossy)", "learned", export.stages[0].chain),
        (EXPORTED, "learned", export.chain),
    ]
    if can_sample(model):
        entries.append((SAMPLED_AGENT, "learned", ModelAgent(model, greedy=False)))
    if not is_chain_policy(model):
        entries.append((AGENT, "learned", ModelAgent(model)))

    fits = is_quick(matchup, solves=EVALUATIONS)
    known: dict[Player, float] = {}
    if fits or refine:
        chain, score = solve_chain(matchup, export.chain, seed, max_turns)
        entries.append((BEST_CHAIN, "solved", chain))
        known |= {chain: score.score} if fits else {}
    try:
        best = best_response(scenario=matchup) if fits else None
    except InputError:  # A pool whose players cannot be told apart has no best response.
        best = None
    if best is not None:
        entries.append((BEST_RESPONSE, "solved", best))
        known[best] = best.score

    simulator, solver = Judge(False, derive_seed(seed, "comparison"), max_turns), Judge(True)
    rows = []
    with progress("Comparing", len(entries)) as advance:
        for label, kind, player in entries:
            played = matchup.played_by(player)
            if fits and player not in known:
                known[player] = solver.score(played).score
            row = Row(
                label=label,
                kind=kind,
                result=simulator.score(played),
                chain=str(player)
                if isinstance(player, Chain) and player is not RANDOM_PLAY
                else None,
                exact=known.get(player),
                regret=None if best is None else best.score - known[player],
            )
            rows.append(row)
            advance(1)
    return rows


def find_row(rows: list[Row], *labels: str) -> Row:
    """Our own row under the first of `labels` that has one. A user's label may be the same."""
    return next(r for label in labels for r in rows if r.label == label and r.kind != "baseline")


def explain(rows: list[Row], matchup: Matchup) -> list[str]:
    notes = []
    if outclasses_chains(find_row(rows, AGENT, SAMPLED_AGENT), [r for r in rows if r.chain]):
        notes.append(
            "The agent beats every chain because it sees life and mana and picks its moment,"
            " while a chain plays the same odds every turn."
        )
    if any(Power.STRATEGIST in opponent.powers for opponent in matchup.opponents):
        notes.append(
            "A Strategist copies the chain on the sheet. Chains are scored as written there;"
            " agents and the best response keep the original sheet, so a regret can be negative."
        )
    if all(row.regret is None for row in rows):
        notes.append("There is no regret column: this matchup has no quick exact best response.")
    return notes
