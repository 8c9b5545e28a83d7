"""What a run's agent is measured against. Idle cores can find it early."""

from collections.abc import Callable, Hashable, Sequence
from contextlib import AbstractContextManager, nullcontext, suppress
from dataclasses import dataclass, field, replace
from functools import wraps
from typing import Any, TypeVar, cast

from duel_agents.budget import Budget
from duel_agents.evaluation.evaluator import Evaluator
from duel_agents.scores import Score
from duel_agents.search.chains.best_chain import CounterChain, find_chain, find_counters
from duel_agents.search.chains.refinement import EVALUATIONS
from duel_agents.search.chains.simplification import readable_chain
from duel_agents.search.chains.trials import Objective
from duel_agents.solver.best_response import BestResponse, solve_best_response
from duel_agents.solver.policy_evaluation import exact_score
from duel_agents.solver.size import impatient, is_quick
from duel_env import Chain, InputError, Matchup, Move
from duel_env.common.background import meanwhile
from duel_env.common.seeds import derive_seed
from duel_env.duel.chain import Link
from duel_env.duel.matchup import Player
from duel_training.export.plot_data import landscape
from duel_training.runs.results import Landscape

F = TypeVar("F", bound=Callable[..., Any])

RANDOM_PLAY = Chain(tuple(Link(move, 100 / (len(Move) - move)) for move in Move))
ONE_MOVE = {f"always {move.name.lower()}": Chain((Link(move, 100),)) for move in Move}


def _kept(method: F) -> F:
    @wraps(method)
    def kept(self: "Baselines", *args: Hashable) -> object:
        if (key := (method, args)) not in self.found:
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

    def getting_ahead(self, players: Sequence[Player] = ()) -> AbstractContextManager[None]:
        """Work ahead beside a block that needs one core. Thread-safe `players` are scored too."""
        if not self.matchup.played_by(None).compiled:  # A user's policy need not be thread-safe.
            return nullcontext()
        return meanwhile(
            lambda cores: replace(self, budget=self.budget.but(workers=cores)).prepare(players),
            self.budget.workers,
        )

    def prepare(self, players: Sequence[Player]) -> None:
        """Find what the end of a run will most likely ask for."""
        sheet = self.matchup.hero.behaviour
        chain = self.search(sheet)
        self.counters(chain)
        self.landscape(chain)
        for player in players:
            self.simulated_score(player)
        if self.are_quick_to_solve and self.solved_chain(chain)[1].method == "exact":
            for player in (RANDOM_PLAY, sheet, *ONE_MOVE.values(), chain, *players):
                self.exact_score(player)
            if (best := self.best_response()) is not None:
                self.simulated_score(best)

    @property
    def are_quick_to_solve(self) -> bool:
        return is_quick(self.matchup, self.budget, EVALUATIONS)

    @_kept
    def search(self, *starts: Chain) -> Chain:
        """The best chain that the simulator alone finds."""
        dice = derive_seed(derive_seed(self.seed, "export"), len(starts))
        return readable_chain(Objective.of(self.matchup), 1, starts, dice, self.budget)

    @_kept
    def solved_chain(self, start: Chain) -> tuple[Chain, Score]:
        """What `best_chain` finds when it is also told of `start`."""
        dice = derive_seed(self.seed, "solve")
        evaluator = Evaluator.for_job(self.matchup, "auto", EVALUATIONS, dice, self.budget)
        return find_chain(evaluator, self.matchup, [start])

    @_kept
    def counters(self, chain: Chain) -> tuple[CounterChain, ...]:
        evaluator = Evaluator.for_job(self.matchup, "auto", 1, self.seed, self.budget)
        return find_counters(evaluator, self.matchup.played_by(chain))

    @_kept
    def landscape(self, chain: Chain) -> Landscape:
        return landscape(self.matchup, chain, self.seed, self.budget)

    @_kept
    def simulated_score(self, player: Player) -> Score:
        """A player's score, on fights that chose no player."""
        evaluator = Evaluator(derive_seed(self.seed, "comparison"), self.budget)
        return evaluator.score(self.matchup.played_by(player))

    @_kept
    def exact_score(self, player: Player) -> float:
        played = self.matchup.played_by(player)
        return exact_score(played, impatient(self.budget, EVALUATIONS)).score

    @_kept
    def best_response(self) -> BestResponse | None:
        """The best response, or None if it is too slow or cannot tell the pool's players apart."""
        with suppress(InputError):
            return solve_best_response(self.matchup, impatient(self.budget, EVALUATIONS))
        return None
