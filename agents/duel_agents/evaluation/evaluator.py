"""Scoring any agent on a matchup, exactly with the solver or by Monte Carlo simulation.

`evaluate` is the public function. `Evaluator` holds the choice between the two methods, for a job
such as a search, which scores many players on the same matchup.
"""

from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext, suppress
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

_LISTED_AHEAD = 8  # The pairings whose states are listed early. Only a few state spaces are kept.
_MOST_SHARES = 20  # `score_each` splits a score's fights into at most this many parts.
_SEARCH_TURNS_A_LIFE_POINT = 6  # In a search whose result is solved: the least turn limit.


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
    """Score an agent on a matchup: its chance of a win, plus half that of a draw.

    An exact score is that of the game with no turn limit, so `fights`, `seed` and `max_turns` bear
    only on a simulated one. A loaded or solved agent brings its own matchup, unless you name
    another.

    Args:
        agent: Who plays the hero: a chain or a playbook, or its text; a `Policy`; a
            Stable-Baselines3 model; or a function from an observation to a move. The default is the
            hero's own chain.
        method: "exact", "simulate", or "auto". "auto" is exact if the matchup is small enough to
            solve quickly, and both policies answer from the observation alone.
        fights: How many fights to simulate. The default is 200,000, or fewer if they are slow.
        seed: Seeds those fights.
        greedy: Whether a model plays its best move, or samples.
        observation: The kind of observation that a plain function is given.
        vec_normalize: The statistics of a model that was trained with `VecNormalize`.
        max_turns: The turns after which a simulated fight is a draw.
        memory_mb: The solver's memory limit, in megabytes.
        workers: The number of threads.
        budget: Any other limits on the work.
        **where: The matchup, as for `Matchup.of`.

    Returns:
        The chances of a win, a draw and a loss, and the score, with its interval if simulated.

    Raises:
        InputError: An argument is invalid, or the method is "exact" and a policy's moves do not
            follow from the state alone.
        TooLargeError: The method is "exact", and needs more than `memory_mb`.

    Examples:
        >>> from duel_agents import evaluate
        >>> print(evaluate(hero="Squire", opponent="Apprentice"))
        0.3359 (exact)
        >>> result = evaluate("att(50%) def(100%)", hero="Squire", opponent="Apprentice")
        >>> round(result.score, 3)
        0.101
    """
    player = as_player(agent, greedy, observation, vec_normalize)
    matchup = find_matchup(where, agent).played_by(player)
    budget = budget.but(fights=fights, max_turns=max_turns, memory_mb=memory_mb, workers=workers)
    # Checked whichever method is chosen, so that a mistake does not wait for a larger matchup.
    require_whole("seed", seed, low=0)
    evaluator = Evaluator.for_job(matchup, method, solves=1, seed=seed, budget=budget)
    return evaluator.score(matchup, seed)


def score_each(matchup: Matchup, method: str, seed: int, budget: Budget) -> dict[str, Score]:
    """The score against each opponent. Each gets a twentieth of a score's fights or more."""
    pairings = dict(zip(opponent_labels(matchup.pairings), matchup.pairings, strict=True))
    own_seed = derive_seed(seed, "each")
    evaluator = Evaluator.for_job(matchup, method, solves=1, seed=own_seed, budget=budget)
    fights = budget.scaled(DEFAULT_FIGHTS // min(len(pairings), _MOST_SHARES))
    scores = {}
    with progress(tr("Scoring each opponent"), len(pairings)) as advance:
        for label, pairing in pairings.items():
            scores[label] = evaluator.estimate(Matchup((pairing,)), fights)
            advance(1)
    return scores


@dataclass(frozen=True)
class Evaluator:
    """How one job scores players: exactly, or on fights that played no part in choosing them.

    Attributes:
        seed: Decides the simulated fights.
        budget: The limits of each score.
        method: "exact", "simulate", or "auto", which tries the solver and simulates if that fails.
    """

    seed: int
    budget: Budget
    method: str = "simulate"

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
        """Whether it tries the solver."""
        return self.method != "simulate"

    def for_search(self, matchup: Matchup) -> Budget:
        """The budget for a search. The solver has no turn limit, so a short one is raised."""
        if not self.solves or self.budget.max_turns is None:
            return self.budget
        most_life = max(pairing.hero.hp + pairing.opponent.hp for pairing in matchup.pairings)
        long_enough = _SEARCH_TURNS_A_LIFE_POINT * most_life
        return self.budget.but(max_turns=max(self.budget.max_turns, long_enough))

    def score(self, matchup: Matchup, seed: int | None = None) -> Score:
        """The score, on the budget's fights if it is simulated."""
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
        """The exact score, whatever the method is."""
        from duel_agents.solver.policy_evaluation import exact_score

        return exact_score(matchup, self.budget)

    @contextmanager
    def preparing_to_solve(self, matchup: Matchup) -> Iterator[None]:
        """List the states, and compile the solver, in the background: each takes only one core.

        The block should go on to a score, because a listing that outlasts it is dropped. Nothing
        is prepared unless the solve is quick, so that a long listing shows its progress.
        """
        if not self.solves or not is_quick(matchup.played_by(None), self.budget):
            yield
            return
        from duel_agents.solver.policy_evaluation import compile_evaluation
        from duel_agents.solver.space import state_space

        budget = self.budget
        pairings = matchup.pairings[:_LISTED_AHEAD]
        with (
            meanwhile(lambda _: [state_space(each, budget) for each in pairings], budget.workers),
            meanwhile(lambda _: compile_evaluation(pairings[0]), budget.workers),
        ):
            yield

    def unless_too_slow(self) -> AbstractContextManager[None]:
        """A context that swallows a failed solve under "auto", so that the caller simulates."""
        return suppress(NotSolvableError) if self.method == "auto" else nullcontext()
