"""Self-play: one network learns both seats at once, of a matchup or of levels."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property
from typing import Any, ClassVar

from duel_agents.budget import Budget
from duel_agents.evaluation.levels.exploitability import Exploitability, evaluate_exploitability
from duel_agents.evaluation.levels.sets import Split, choose_levels
from duel_agents.policies.duel import as_mixed_player
from duel_agents.policies.generalist import generalist
from duel_agents.policies.global_state import isolated
from duel_agents.scores import Score
from duel_agents.search.chains.robust_chain import robust_chain
from duel_agents.solver.nash import nash_value, worst_case
from duel_agents.solver.size import is_quick
from duel_env import InputError, Matchup
from duel_env.common.errors import warn
from duel_env.duel.matchup import Pairing, Player, one_on_one
from duel_training.baselines.duel import RANDOM_PLAY
from duel_training.export.summary import describe_run
from duel_training.learning.problem import Hooks, Outcome, Problem, Reference
from duel_training.learning.recipes import (
    DUEL_SELF_PLAY_RECIPES,
    EXPLOITER_RECIPES,
    LEVEL_SELF_PLAY_RECIPES,
    RECIPES,
    Recipe,
    Settings,
)
from duel_training.learning.self_play import Regulariser
from duel_training.problems.duel import DuelProblem
from duel_training.problems.exploiters import ExploiterPool
from duel_training.problems.levels import LevelProblem
from duel_training.runs.description import DuelPlan, LevelPlan
from duel_training.runs.folder import RunFolder
from duel_training.runs.logs import LogRow
from duel_training.runs.results import DuelResults, RobustChain, SelfPlayResults

CURVE_LEVELS = 6  # The first of the validation set: those behind a point of a learning curve.

_EVEN = 0.5  # An equilibrium's score, over both seats.
_USUAL_LENGTHS = 4  # Training against a pool cuts a fight at this many times its usual length.


class _SelfPlay(Problem):
    seats: ClassVar[int] = 2

    def env_arguments(self) -> dict[str, Any]:
        return super().env_arguments() | {"seats": self.seats}  # type: ignore[safe-super]

    def enrol(self, model: Any, arena: Any, settings: Settings) -> Hooks:
        return Regulariser(model, arena, settings)

    def recipe(self, algo: str) -> Recipe:
        if algo in RECIPES and algo not in self.recipes:
            raise InputError("self-play needs an agent that can mix its moves by state: ppo or a2c")
        return Problem.recipe(self, algo)

    def as_policy(self, agent: Any) -> Any:
        return as_mixed_player(agent, observation=self.observation)


class DuelSelfPlay(_SelfPlay, DuelProblem):
    """The opponents' chains are only scored against."""

    recipes = DUEL_SELF_PLAY_RECIPES

    def __init__(self, plan: DuelPlan, matchup: Matchup, budget: Budget) -> None:
        super().__init__(plan, matchup, budget)
        self._solvable = plan.solvable

    def measure(self, model: Any, seed: int, is_last: bool) -> LogRow:
        row = super().measure(model, seed, is_last)
        if self._solvable:
            row["eval/exploitability"] = self._exploitability(self.as_policy(model))
        return row

    def finalise(self, folder: RunFolder, model: Any, seed: int) -> DuelResults:
        results = super().finalise(folder, model, seed)
        found = robust_chain(
            scenario=self.matchup, method=self.budget.method, seed=seed, budget=self.budget
        )
        solves = self._solvable and is_quick(self.matchup, self.budget)
        gap = self._exploitability(found.chain) if solves else None
        robust = RobustChain(chain=found.chain, result=found.result, exploitability=gap)
        return results.model_copy(update={"robust_chain": robust})

    def _exploitability(self, player: Player) -> float:
        """The undiscounted one, of the hero's seat."""
        return sum(
            duel.weight * max(0, value - worst_case(duel.played_by(player), self.budget))
            for duel, value in self._nash_scores
        )

    @cached_property
    def _nash_scores(self) -> list[tuple[Pairing, float]]:
        values = [(duel, nash_value(duel, self.budget)) for duel in one_on_one(self.matchup)]
        if gaps := [value.upper - value.lower for _, value in values if not value.converged]:
            warn(f"the Nash bounds did not close: an exploitability may be {max(gaps):.2g} off")
        return [(duel, value.estimate) for duel, value in values]


class ExploiterSelfPlay(DuelSelfPlay):
    """One seat at a time, against an `ExploiterPool`. On one matchup that does far better."""

    recipes, seats = EXPLOITER_RECIPES, 1

    def __init__(self, plan: DuelPlan, matchup: Matchup, budget: Budget) -> None:
        super().__init__(plan, matchup, budget)
        self._pool = ExploiterPool(matchup, plan.observation, self.budget)
        # Two good players can wait for each other for ever, which teaches nothing.
        self._max_episode = min(plan.max_turns, int(_USUAL_LENGTHS * self.fight_length()) + 1)

    def env_arguments(self) -> dict[str, Any]:
        own = {"scenario": self._pool.matchup, "max_turns": self._max_episode}
        return super().env_arguments() | own

    def enrol(self, model: Any, arena: Any, settings: Settings) -> Hooks:
        self._pool.enrol(model)
        return self._pool


class LevelSelfPlay(_SelfPlay, LevelProblem):
    """An agent's score is its worst case, over both seats. So its regret is its exploitability."""

    recipes, results_type = LEVEL_SELF_PLAY_RECIPES, SelfPlayResults
    score_spacing = 1.5

    def __init__(self, plan: LevelPlan, budget: Budget) -> None:
        if plan.observation == "hidden":
            raise InputError(
                "the `hidden` observation shows the last moves, so an agent on it has no exact"
                " exploitability: self-play on levels takes another"
            )
        super().__init__(plan, budget)
        self.title = f"Self-play on {self.title}"

    def estimate(self, policy: Any, seed: int, plays_out: bool = False) -> Score:
        small = choose_levels(self.levels.difficulty, split="validation", small=True)
        return _worst_case(self._exploit(policy, list(small.games.values())[:CURVE_LEVELS]))

    def score(self, policy: Any, seed: int) -> Score:
        return _worst_case(self._exploit(policy, split="validation"))

    def optimum(self) -> float:
        return _EVEN

    curve_optimum = optimum

    def measure(self, model: Any, seed: int, is_last: bool) -> LogRow:
        row = super().measure(model, seed, is_last)
        row["eval/mean_exploitability"] = row.pop("eval/regret")
        return row

    def reference(self) -> Reference:
        players = {"even odds": RANDOM_PLAY, "generalist": generalist()}
        baselines = {name: self.assess(player, 0, 0) for name, player in players.items()}
        return Reference(optimum=_EVEN, baselines=baselines)

    def assess(self, policy: Any, seed: int, steps: int) -> Outcome:
        found = self._exploit(policy)
        notes = ("it is scored as it plays its best move",) if found.play == "greedy" else ()
        return Outcome.of(_worst_case(found), notes=notes)

    def finalise(self, folder: RunFolder, model: Any, seed: int) -> SelfPlayResults:
        with isolated():
            test = self._exploit(model)
        about = describe_run(folder, self.title, model, [])
        return SelfPlayResults(**about, test=test, even_odds=self._exploit(RANDOM_PLAY))

    def _exploit(
        self, agent: Any, levels: Sequence[Matchup] | None = None, split: Split = "test"
    ) -> Exploitability:
        return evaluate_exploitability(
            agent,
            self.levels.difficulty,
            levels,
            split=split,
            rules=self.levels.rules,
            budget=self.budget,
        )


def _worst_case(found: Exploitability) -> Score:
    low, high = found.ci95 or (found.mean_exploitability,) * 2
    score = _EVEN - found.mean_exploitability
    return replace(Score.exact(score, 1 - score), ci95=(_EVEN - high, _EVEN - low))
