"""Scoring any agent, exactly or by simulation."""

from typing import Unpack

from duel_agents.players import AgentLike, as_player, find_matchup
from duel_agents.scores import Score
from duel_agents.simulation import DEFAULT_FIGHTS, simulate
from duel_agents.solver.size import DEFAULT_MEMORY_MB, is_quick
from duel_env.common.errors import require_choice, require_whole
from duel_env.duel.matchup import Matchup, MatchupArguments
from duel_env.jit.tally import DEFAULT_MAX_TURNS

METHODS = ("auto", "exact", "simulate")


def evaluate(
    agent: AgentLike = None,
    *,
    method: str = "auto",
    fights: int = DEFAULT_FIGHTS,
    seed: int = 0,
    max_turns: int = DEFAULT_MAX_TURNS,
    greedy: bool = True,
    observation: str = "basic",
    memory_mb: float = DEFAULT_MEMORY_MB,
    workers: int | None = None,
    **where: Unpack[MatchupArguments],
) -> Score:
    """Score the hero's sheet, a chain, a Policy, an SB3 model or a function.

    `method` "auto" is exact where that is quick, and simulates otherwise. Exact scores are
    those of the endless game: `fights`, `seed` and `max_turns` are the simulator's alone.
    `greedy` says how a model plays, and `observation` what a function is given. A loaded or
    solved agent brings its own matchup, unless another is named.
    """
    matchup = find_matchup(where, agent).played_by(as_player(agent, greedy, observation))
    # Checked whichever method is chosen, so that a mistake does not wait for a larger matchup.
    for name, value, least in (
        ("fights", fights, 1),
        ("seed", seed, 0),
        ("max_turns", max_turns, 1),
    ):
        require_whole(name, value, least)
    if not goes_exact(method, matchup, memory_mb):
        return simulate(matchup, fights, seed, max_turns, workers)
    from duel_agents.solver.policy_evaluation import exact_score

    return exact_score(matchup, memory_mb, workers)


def goes_exact(method: str, matchup: Matchup, memory_mb: float, solves: int = 1) -> bool:
    """Whether `method` means the solver, for a job that solves the matchup `solves` times."""
    require_choice("method", method, METHODS)
    return method == "exact" or (method == "auto" and is_quick(matchup, memory_mb, solves))
