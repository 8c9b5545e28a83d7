"""Scoring any agent, exactly or by simulation."""

from contextlib import AbstractContextManager, nullcontext, suppress
from dataclasses import dataclass
from typing import Any, Self, Unpack

from duel_agents.budget import DEFAULT_BUDGET, DEFAULT_FIGHTS, Budget
from duel_agents.evaluation.labels import opponent_labels
from duel_agents.keywords import takes_matchup
from duel_agents.policies.duel import AgentLike, as_player, find_matchup
from duel_agents.policies.kinds import NotSolvableError
from duel_agents.scores import Score
from duel_agents.simulation.duel import estimate, simulate
from duel_agents.solver.size import impatient, is_quick, require_memory
from duel_env import Matchup
from duel_env.common.background import meanwhile
from duel_env.common.errors import require_choice, require_whole
from duel_env.common.language import tr
from duel_env.common.progress import progress
from duel_env.common.seeds import derive_seed
from duel_env.duel.matchup import MatchupArguments

METHODS = ("auto", "exact", "simulate")

_LISTED_AHEAD = 8  # Pairings. Only a few state spaces are kept.


@takes_matchup
def evaluate(
    agent: AgentLike = None,
    *,
    method: str = "auto",
    fights: int | None = None,
    seed: int = 0,
    max_turns: int | None = None,
    greedy: bool | None = None,
    observation: str = "basic",
    vec_normalize: Any = None,
    memory_mb: float | None = None,
    workers: int | None = None,
    budget: Budget = DEFAULT_BUDGET,
    **where: Unpack[MatchupArguments],
) -> Score:
    """Score the hero's sheet, a chain, a policy, an SB3 model or a function.

    An exact score is that of the game with no turn limit, so `fights`, `seed` and `max_turns` bear
    only on a simulated one.

    Args:
        agent: Who plays the hero. The default is its own chain.
        method: "exact", "simulate", or "auto". That is exact where it is quick and the players
            answer from the observation alone.
        fights: How many to simulate.
        seed: Decides those fights.
        greedy: Whether a model plays its best move, or samples.
        observation: What a function is given.
        vec_normalize: The statistics of a model that was trained with `VecNormalize`.
        max_turns: The turns after which a simulated fight is a draw.
        memory_mb: The solver's memory limit.
        workers: The number of threads.
        budget: The other limits.
        **where: The matchup, as for `Matchup.of`. A loaded or solved agent brings its own, unless
            another is named.

    Returns:
        The chances of a win, a draw and a loss, and the score, with its interval if simulated.
    """
    player = as_player(agent, greedy, observation, vec_normalize)
    matchup = find_matchup(where, agent).played_by(player)
    budget = budget.but(fights=fights, max_turns=max_turns, memory_mb=memory_mb, workers=workers)
    # Checked whichever method is chosen, so that a mistake does not wait for a larger matchup.
    require_whole("seed", seed, 0)
    return Evaluator.for_job(matchup, method, 1, seed, budget).score(matchup, seed)


def score_each(matchup: Matchup, method: str, seed: int, budget: Budget) -> dict[str, Score]:
    """The score against each opponent. Each gets a twentieth of a score's fights or more."""
    pairings = dict(zip(opponent_labels(matchup.pairings), matchup.pairings, strict=True))
    evaluator = Evaluator.for_job(matchup, method, 1, derive_seed(seed, "each"), budget)
    fights = budget.scaled(DEFAULT_FIGHTS // min(len(pairings), 20))
    scores = {}
    with progress(tr("Scoring each opponent"), len(pairings)) as advance:
        for label, pairing in pairings.items():
            scores[label] = evaluator.estimate(Matchup((pairing,)), fights)
            advance(1)
    return scores


@dataclass(frozen=True)
class Evaluator:
    """How one job scores players: exactly, or on fights that played no part in choosing them."""

    seed: int
    budget: Budget
    method: str = "simulate"  # "auto" tries the solver, and simulates if that fails.

    @classmethod
    def for_job(cls, matchup: Matchup, method: str, solves: int, seed: int, budget: Budget) -> Self:
        """The evaluator for a job that scores `matchup` about `solves` times."""
        require_choice("method", method, METHODS)
        if method == "exact":
            require_memory(matchup, budget)
            return cls(seed, budget, method)
        if method == "auto" and is_quick(matchup, budget, solves):
            return cls(seed, impatient(budget, solves), method)
        return cls(seed, budget)

    @property
    def solves(self) -> bool:
        return self.method != "simulate"

    def for_search(self, matchup: Matchup) -> Budget:
        """A search should see what the solver will: a game that is not cut off."""
        if not self.solves or self.budget.max_turns is None:
            return self.budget
        lengths = (6 * (p.hero.hp + p.opponent.hp) for p in matchup.pairings)
        return self.budget.but(max_turns=max(self.budget.max_turns, *lengths))

    def score(self, matchup: Matchup, seed: int | None = None) -> Score:
        with self.unless_too_slow():
            if self.solves:
                return self.solve(matchup)
        seed = derive_seed(self.seed, "final score") if seed is None else seed
        return simulate(matchup, seed, self.budget)

    def estimate(self, matchup: Matchup, fights: int) -> Score:
        """The score, on at most that many fights if it is simulated."""
        with self.unless_too_slow():
            if self.solves:
                return self.solve(matchup)
        return estimate(matchup, fights, self.seed, self.budget)

    def solve(self, matchup: Matchup) -> Score:
        from duel_agents.solver.policy_evaluation import exact_score

        return exact_score(matchup, self.budget)

    def listing_states(self, matchup: Matchup) -> AbstractContextManager[None]:
        """List a matchup's states beside a block that will solve it: that step has one core."""
        if not self.solves:
            return nullcontext()
        from duel_agents.solver.space import state_space

        budget = self.budget
        pairings = matchup.pairings[:_LISTED_AHEAD]
        return meanwhile(lambda _: [state_space(each, budget) for each in pairings], budget.workers)

    def unless_too_slow(self) -> AbstractContextManager[None]:
        """Leaves the block if a solve fails that "auto" had only hoped for."""
        return suppress(NotSolvableError) if self.method == "auto" else nullcontext()
