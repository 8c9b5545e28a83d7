"""What a run's agent is measured against. Idle cores can find it early."""

from collections.abc import Callable, Hashable, Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass, field, replace
from functools import wraps
from threading import Lock
from typing import Any, TypeVar, cast

from duel_agents.budget import Budget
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
from duel_env.common.background import meanwhile
from duel_env.common.progress import progress
from duel_env.common.seeds import derive_seed
from duel_env.duel.chain import Link
from duel_env.duel.matchup import Player
from duel_training.export.move_maps import landscape
from duel_training.runs.results import Landscape

F = TypeVar("F", bound=Callable[..., Any])

RANDOM_PLAY = Chain(tuple(Link(move, 100 / (len(Move) - move)) for move in Move))
ONE_MOVE = {f"always {move.name.lower()}": SINGLE_MOVES[move] for move in Move}


def _kept(method: F) -> F:
    @wraps(method)
    def kept(self: "Baselines", *args: Hashable) -> object:
        key = method, args
        with self.locks.setdefault(key, Lock()):  # Wait for a thread that is already at it.
            if key not in self.found:
                self.found[key] = method(self, *args)
        return self.found[key]

    return cast(F, kept)


@dataclass(frozen=True, eq=False)
class Baselines:
    """A matchup's results that need no agent.

    Each is found once, and is the same whenever and on whichever thread that is.
    """

    matchup: Matchup
    seed: int
    budget: Budget
    found: dict[Hashable, object] = field(default_factory=dict, repr=False)
    locks: dict[Hashable, Lock] = field(default_factory=dict, repr=False)
    exact: dict[Player, Score] = field(default_factory=dict, repr=False)
    ahead: list[ExitStack] = field(default_factory=list, repr=False)  # The work under way, if any.

    @contextmanager
    def getting_ahead(self) -> Iterator[None]:
        """Work ahead beside a block that needs one core. An inner block ends the outer's work."""

        def work(cores: int) -> None:
            replace(self, budget=self.budget.but(workers=cores)).prepare()

        # A user's policy need not be thread-safe.
        if not self.ahead and self.matchup.played_by(None).compiled:
            self.ahead.append(ExitStack())
            self.ahead[0].enter_context(meanwhile(work, self.budget.workers))
        try:
            yield
        finally:
            if self.ahead:
                self.ahead.pop().close()

    def prepare(self) -> None:
        """Find what a run will most likely ask for, in the order in which it does."""
        best = self.best_response()
        chain = self.search()
        self.counters(chain)
        self.landscape(chain)
        players = [RANDOM_PLAY, self.matchup.hero.behaviour, *ONE_MOVE.values(), chain]
        self.scores(players if best is None else [*players, best])

    @property
    def are_quick_to_solve(self) -> bool:
        return is_quick(self.matchup, self.budget, SOLVES)

    @_kept
    def search(self, *starts: Chain) -> Chain:
        """What `best_chain` finds when it is also told of `starts`."""
        return find_best_chain(self.matchup, self.seed, self.budget, starts)

    @_kept
    def counters(self, chain: Chain) -> tuple[CounterChain, ...]:
        evaluator = Evaluator.for_job(self.matchup, self.budget.method, 1, self.seed, self.budget)
        return find_counters(evaluator, self.matchup.played_by(chain))

    @_kept
    def landscape(self, chain: Chain) -> Landscape:
        return landscape(self.matchup, chain, self.seed, self.budget)

    def exact_scores(self, players: Sequence[Player]) -> list[Score] | None:
        """The scores in the endless game, if all are quick. New ones are solved in one pass."""
        with suppress(NotSolvableError):
            if self.are_quick_to_solve:
                new = [each for each in dict.fromkeys(players) if each not in self.exact]
                solved = exact_scores(self.matchup, new, impatient(self.budget, SOLVES))
                self.exact.update(zip(new, solved, strict=True))
                return [self.exact[player] for player in players]
        return None

    def scores(self, players: Sequence[Player], purpose: str = "comparison") -> list[Score]:
        """Exact scores, unless the user limits the turns. Else on the dice of a `purpose`."""
        if self.budget.method == "auto" and (exact := self.exact_scores(players)):
            return exact
        scores = []
        with progress("Comparing", len(players)) as advance:
            for player in players:
                scores.append(self.simulated_score(player, purpose))
                advance(1)
        return scores

    @_kept
    def simulated_score(self, player: Player, purpose: str) -> Score:
        evaluator = Evaluator(derive_seed(self.seed, purpose), self.budget)
        return evaluator.score(self.matchup.played_by(player))

    @_kept
    def best_response(self) -> BestResponse | GridAgent | None:
        """Exact if that is quick, and else on a grid. None if the opponents allow neither."""
        try:
            return respond_quickly(self.matchup, self.budget, SOLVES)
        except InputError:
            return None
