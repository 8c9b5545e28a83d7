"""Scoring any agent, exactly or by simulation."""

from dataclasses import dataclass
from typing import Self, Unpack

from duel_agents.budget import DEFAULT_BUDGET, Budget
from duel_agents.players import AgentLike, as_player, find_matchup
from duel_agents.scores import Score
from duel_agents.simulation import simulate
from duel_agents.solver.size import is_quick, require_room
from duel_env import Matchup
from duel_env.common.errors import require_choice, require_whole
from duel_env.common.seeds import derive_seed
from duel_env.duel.matchup import MatchupArguments

METHODS = ("auto", "exact", "simulate")


def evaluate(
    agent: AgentLike = None,
    *,
    method: str = "auto",
    fights: int | None = None,
    seed: int = 0,
    max_turns: int | None = None,
    greedy: bool = True,
    observation: str = "basic",
    memory_mb: float | None = None,
    workers: int | None = None,
    budget: Budget = DEFAULT_BUDGET,
    **where: Unpack[MatchupArguments],
) -> Score:
    """Score the hero's sheet, a chain, a Policy, an SB3 model or a function.

    `method` "auto" is exact where that is quick, and simulates otherwise. Exact scores are
    those of the endless game: `fights`, `seed` and `max_turns` are the simulator's alone.
    `greedy` says how a model plays, and `observation` what a function is given. A loaded or
    solved agent brings its own matchup, unless another is named.
    """
    matchup = find_matchup(where, agent).played_by(as_player(agent, greedy, observation))
    budget = budget.but(fights=fights, max_turns=max_turns, memory_mb=memory_mb, workers=workers)
    # Checked whichever method is chosen, so that a mistake does not wait for a larger matchup.
    require_whole("seed", seed, 0)
    return _score(matchup, _goes_exact(method, matchup, budget), seed, budget)


@dataclass(frozen=True)
class Evaluator:
    """How one job scores players: exactly, or on fights that played no part in choosing them."""

    seed: int
    budget: Budget
    exact: bool = False

    @classmethod
    def for_job(cls, matchup: Matchup, method: str, solves: int, seed: int, budget: Budget) -> Self:
        """For a job that scores `matchup` about `solves` times."""
        if exact := _goes_exact(method, matchup, budget, solves):
            require_room(matchup, budget)
            # A search should see what the solver will: a game that is not cut off.
            lengths = (6 * (p.hero.hp + p.opponent.hp) for p in matchup.pairings)
            budget = budget.but(max_turns=max(budget.cut_off, *lengths))
        return cls(seed, budget, exact)

    def score(self, matchup: Matchup) -> Score:
        return _score(matchup, self.exact, derive_seed(self.seed, "final score"), self.budget)


def _goes_exact(method: str, matchup: Matchup, budget: Budget, solves: int = 1) -> bool:
    require_choice("method", method, METHODS)
    return method == "exact" or (method == "auto" and is_quick(matchup, budget, solves))


def _score(matchup: Matchup, exact: bool, seed: int, budget: Budget) -> Score:
    if not exact:
        return simulate(matchup, budget.fights, seed, budget)
    from duel_agents.solver.policy_evaluation import exact_score

    return exact_score(matchup, budget)
