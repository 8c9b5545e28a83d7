"""The baselines of one matchup: its best chain, its best response, and any player's score.

A matchup is a hero and its opponents. A chain is the game's own kind of script: fixed probabilities
for the four moves, whatever the state. A counter is an opponent's best chain against a known one. A
player is whatever chooses the hero's moves, such as a chain or an agent.

The best response is the solver's optimal policy against these opponents. Where an exact solve is
slow, it is approximated on a coarser grid of states. A score is the chance of a win, plus half that
of a draw.
"""

from collections.abc import Callable, Hashable, Sequence
from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass, field, replace
from functools import wraps
from threading import Lock
from typing import Any, TypeVar, cast

from duel_agents.budget import Budget
from duel_agents.evaluation.best_response import score_on_a_sample
from duel_agents.evaluation.evaluator import Evaluator
from duel_agents.evaluation.responses import respond_quickly
from duel_agents.policies.kinds import NotSolvableError
from duel_agents.scores import Score
from duel_agents.search.chains.best_chain import (
    SOLVES,
    CounterChain,
    find_best_chain,
    find_counters,
)
from duel_agents.search.chains.geometry import SINGLE_MOVES
from duel_agents.solver.best_response import BestResponse
from duel_agents.solver.grid_solver import GridAgent
from duel_agents.solver.many_players import exact_scores
from duel_agents.solver.size import impatient, is_quick
from duel_env import Chain, InputError, Matchup, Move
from duel_env.common.background import holding, meanwhile
from duel_env.common.progress import progress
from duel_env.common.seeds import derive_seed
from duel_env.duel.chain import Link
from duel_env.duel.matchup import Player
from duel_training.baselines.landscape import landscape
from duel_training.runs.maps import Landscape
from duel_training.runs.rows import ONE_MOVE_LABELS

F = TypeVar("F", bound=Callable[..., Any])

# The uniform random policy. A link is tried only if those before it failed: 1/4, 1/3, 1/2, 1.
RANDOM_PLAY = Chain(tuple(Link(move, 100 / (len(Move) - move)) for move in Move))
ONE_MOVE = {ONE_MOVE_LABELS[move]: SINGLE_MOVES[move] for move in Move}

# Simulated scores come from two streams of fights, so that the luck which makes a chain the
# chosen one does not also inflate its reported score.
FOR_CHOOSING = "export"
FOR_REPORTING = "comparison"


def _cached(method: F) -> F:
    """Keep a method's result for its arguments. A second thread waits for the first one's."""

    @wraps(method)
    def cached(self: "Baselines", *args: Hashable) -> object:
        key = (method, args)
        with holding(self.locks.setdefault(key, Lock())):
            if key not in self.cache:
                self.cache[key] = method(self, *args)
        return self.cache[key]

    return cast(F, cached)


@dataclass(frozen=True, eq=False)
class Baselines:
    """A matchup's results that need no agent, so that idle cores can find them during learning.

    Each is found once, and is the same whenever and on whichever thread that is.
    """

    matchup: Matchup
    seed: int
    budget: Budget
    cache: dict[Hashable, object] = field(default_factory=dict, repr=False)
    locks: dict[Hashable, Lock] = field(default_factory=dict, repr=False)
    solved: dict[Player, Score] = field(default_factory=dict, repr=False)
    solving: Lock = field(default_factory=Lock, repr=False)

    def working_ahead(self) -> AbstractContextManager[None]:
        """Fill the cache on the spare cores, beside a block that needs only one."""

        def work(cores: int) -> None:
            sharing_the_cache = replace(self, budget=self.budget.but(workers=cores))
            sharing_the_cache.prepare()

        return self._meanwhile(work)

    def scoring_ahead(self, players: Sequence[Player]) -> AbstractContextManager[None]:
        """Find the players' scores, beside a block that ends by asking for them.

        This takes all the cores, since the block may come to wait for it. Scores that must be
        simulated are found in the players' order.
        """
        return self._meanwhile(lambda _: self.scores(players))

    def _meanwhile(self, work: Callable[[int], object]) -> AbstractContextManager[None]:
        if not self.matchup.played_by(None).compiled:  # A user's policy need not be thread-safe.
            return nullcontext()
        return meanwhile(work, self.budget.workers)

    def prepare(self) -> None:
        """Find what a run will most likely ask for, in the order in which it does."""
        best = self.best_response()
        self.ceiling()
        chain = self.search()
        self.counters(chain)
        self.landscape(chain)
        players = [RANDOM_PLAY, self.matchup.hero.behaviour, *ONE_MOVE.values(), chain]
        self.scores(players if best is None else [*players, best])

    @_cached
    def search(self, *starts: Chain) -> Chain:
        """What `best_chain` finds when it is also told of `starts`."""
        return find_best_chain(self.matchup, self.seed, self.budget, starts)

    @_cached
    def counters(self, chain: Chain) -> tuple[CounterChain, ...]:
        """Each opponent's best answer found to the chain."""
        evaluator = Evaluator.for_job(self.matchup, self.budget.method, 1, self.seed, self.budget)
        return find_counters(evaluator, self.matchup.played_by(chain))

    @_cached
    def landscape(self, chain: Chain) -> Landscape:
        """The scores of the chains around this one."""
        return landscape(self.matchup, chain, self.seed, self.budget)

    @_cached
    def best_response(self) -> BestResponse | GridAgent | None:
        """Exact if that is quick, and else on a grid. None if the opponents allow neither."""
        try:
            return respond_quickly(self.matchup, self.budget, SOLVES)
        except InputError:
            return None

    @_cached
    def ceiling(self) -> float:
        """The best score that an agent can be expected to reach, or 1 if that is not known."""
        if self.budget.max_turns is not None:  # A truncated fight may beat the one with no limit.
            return 1.0
        best = self.best_response()
        if best is None:
            return 1.0
        if isinstance(best, BestResponse):
            return best.score
        return score_on_a_sample(self.matchup.played_by(best), seed=0, budget=self.budget).score

    def scores(self, players: Sequence[Player], stream: str = FOR_REPORTING) -> list[Score]:
        """Each player's score: exact where that is quick, unless the user limits the turns.

        Args:
            players: Each takes the hero's seat in turn.
            stream: Which fights to simulate otherwise: `FOR_CHOOSING` or `FOR_REPORTING`.
        """
        if self.budget.method == "auto":
            exact = self.exact_scores(players)
            if exact:
                return exact
        scores = []
        with progress("Comparing", len(players)) as advance:
            for player in players:
                scores.append(self.simulated_score(player, stream))
                advance(1)
        return scores

    def exact_scores(self, players: Sequence[Player]) -> list[Score] | None:
        """The scores with no turn limit, or None unless all are quick to solve.

        The players that are new are solved together, in one pass over the states.
        """
        with holding(self.solving):
            new = [player for player in dict.fromkeys(players) if player not in self.solved]
            try:
                if not is_quick(self.matchup, self.budget, SOLVES):
                    return None
                scores = exact_scores(self.matchup, new, impatient(self.budget, SOLVES))
            except NotSolvableError:
                return None
            self.solved.update(zip(new, scores, strict=True))
        return [self.solved[player] for player in players]

    @_cached
    def simulated_score(self, player: Player, stream: str) -> Score:
        """The player's score on one of the two streams of fights."""
        evaluator = Evaluator(derive_seed(self.seed, stream), self.budget)
        return evaluator.score(self.matchup.played_by(player))
