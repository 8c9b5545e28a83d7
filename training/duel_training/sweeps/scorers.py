"""How a sweep scores the agents of each kind of problem, and what it compares them with."""

from abc import ABC, abstractmethod
from functools import cached_property
from typing import Any, ClassVar, Generic, TypeVar

from duel_agents.budget import DEFAULT_FIGHTS, DEFAULT_LINES
from duel_agents.evaluation.evaluator import Evaluator
from duel_agents.evaluation.levels.regret import LevelScores, fights_for, score_levels
from duel_agents.evaluation.levels.sets import LevelSet, Split, choose_levels
from duel_agents.evaluation.responses import respond
from duel_agents.policies.generalist import generalist
from duel_agents.scores import Score
from duel_agents.search.chains.best_chain import find_best_chain
from duel_agents.search.playbooks.best_playbook import find_playbooks
from duel_agents.search.playbooks.distillation import imitate
from duel_agents.skirmish.evaluation import estimate
from duel_agents.skirmish.search import improve_chains
from duel_agents.solver.best_response import solve_best_response
from duel_agents.solver.resolution import RESPONSE, require_room_on_a_grid
from duel_agents.solver.size import TooLargeError, require_memory
from duel_env import Chain
from duel_env.common.seeds import derive_seed
from duel_env.duel.playbooks.playbook import always
from duel_env.skirmish.chain import ALL_OUT
from duel_training.baselines.budgets import after_training
from duel_training.baselines.duel import RANDOM_PLAY, Baselines
from duel_training.export.chain import Export, choose_chain, with_searches
from duel_training.export.skirmish_run import AGENT_FIGHTS
from duel_training.learning.chain_policies import learn_chains
from duel_training.learning.problem import Problem
from duel_training.problems.duel import DuelProblem
from duel_training.problems.levels import LevelProblem
from duel_training.problems.self_play import EQUILIBRIUM_SCORE, LevelSelfPlay, worst_case_score
from duel_training.problems.skirmish import SkirmishProblem
from duel_training.sweeps.results import (
    BEST_CHAIN,
    BEST_ON_A_GRID,
    BEST_PLAYBOOK,
    OWN_CHAIN,
    Outcome,
    Reference,
)

P = TypeVar("P", bound=Problem)

SCORED_TRAINING_LEVELS = 100  # The first ones stand for all.


class Scorer(ABC, Generic[P]):
    """The careful scores of one problem, where the problem itself has only a quick `estimate`."""

    curve_split: ClassVar[Split | None] = None  # On levels, those behind `estimate` and `score`.

    def __init__(self, problem: P) -> None:
        self.problem = problem
        self.budget = problem.budget

    @abstractmethod
    def score(self, policy: Any, seed: int) -> Score:
        """The score that decides whether an agent in training has reached the target."""

    @abstractmethod
    def optimum(self) -> float | None:
        """The final score of perfect play, if it can be known."""

    @abstractmethod
    def reference(self) -> Reference:
        """That optimum, and the scores of players that do not learn."""

    @abstractmethod
    def assess(self, policy: Any, *, seed: int, steps: int) -> Outcome:
        """All that a sweep records of a policy that trained for `steps`."""

    def curve_optimum(self) -> float | None:
        """The `optimum` of the fights behind `estimate` and `score`."""
        return self.optimum()


class DuelScorer(Scorer[DuelProblem]):
    """Exact scores, however long they take, unless the heroes are too large for the solver.

    Large heroes get simulated scores, and the best play on a grid in place of an optimum.
    """

    def score(self, policy: Any, seed: int) -> Score:
        method = "auto" if self._is_solvable else "simulate"
        evaluator = Evaluator(seed=seed, budget=self.budget, method=method)
        return evaluator.score(self.problem.matchup.played_by(policy))

    def require_a_solver(self) -> None:
        """Raise TooLargeError unless the best play can be found, exactly or on a grid."""
        if not self._is_solvable:
            require_room_on_a_grid(self.problem.matchup, RESPONSE, self.budget)

    def optimum(self) -> float | None:
        if not self._is_solvable:
            return None
        return solve_best_response(self.problem.matchup, self.budget).score

    def reference(self) -> Reference:
        matchup = self.problem.matchup
        evaluator = self._for_scripts(seed=0)
        chain = find_best_chain(matchup, seed=0, budget=evaluator.for_search(matchup))
        longest = find_playbooks(evaluator, matchup, DEFAULT_LINES)[-1]
        baselines = {
            OWN_CHAIN: self.chain_outcome(matchup.hero.behaviour),
            BEST_CHAIN: self.chain_outcome(chain),
            BEST_PLAYBOOK: Outcome.of(longest.result, playbook=str(longest.playbook)),
        }
        if not self._is_solvable:
            on_a_grid = respond(matchup, "grid", self.budget)
            baselines[BEST_ON_A_GRID] = Outcome.of(evaluator.score(matchup.played_by(on_a_grid)))
        return Reference(optimum=self.optimum(), baselines=baselines)

    def chain_outcome(self, chain: Chain, seed: int = 0) -> Outcome:
        """The score of a chain that is written on the hero's sheet."""
        score = self._for_scripts(seed).score(self.problem.matchup.played_by(chain))
        return Outcome.of(score, chain=str(chain))

    def assess(self, policy: Any, *, seed: int, steps: int) -> Outcome:
        matchup = self.problem.matchup
        learned_chain = None
        if isinstance(policy, Chain):
            chain = policy
            playbook = always(policy)
        else:
            export = self._export(policy, seed=seed, steps=steps)
            chain = export.chain
            learned_chain = self.chain_outcome(export.learned_chain, seed)
            playbook = imitate(matchup.played_by(policy), DEFAULT_LINES, seed, self.budget)
        return Outcome.of(
            self.score(policy, seed),
            chain=str(chain),
            chain_score=self.chain_outcome(chain).agent_score,
            learned_chain=learned_chain,
            playbook=str(playbook),
            playbook_score=self._for_scripts(seed).score(matchup.played_by(playbook)).score,
        )

    def _export(self, policy: Any, *, seed: int, steps: int) -> Export:
        """The chains that a run would find for this agent."""
        matchup = self.problem.matchup
        baselines = Baselines(matchup, seed, after_training(self.budget, steps))
        learned = learn_chains(DuelProblem.of(matchup, "basic", self.budget), baselines, policy)
        return choose_chain(baselines, with_searches(baselines, learned))

    def _for_scripts(self, seed: int) -> Evaluator:
        """How chains and playbooks are scored."""
        return Evaluator(seed, self.budget, method="exact" if self._is_solvable else "simulate")

    @cached_property
    def _is_solvable(self) -> bool:
        try:
            require_memory(self.problem.matchup, self.budget)
        except TooLargeError:
            return False
        return True


class LevelScorer(Scorer[LevelProblem]):
    """Scores on the validation levels during training, and on the test levels at its end."""

    curve_split = "validation"

    def score(self, policy: Any, seed: int) -> Score:
        fights_seed = derive_seed(seed, "validation")
        return self.problem.held_out.scores(policy, "validation", seed=fights_seed).result

    def optimum(self) -> float:
        return self.problem.held_out.mean_optimum("test")

    def curve_optimum(self) -> float:
        return self.problem.held_out.mean_optimum("validation")

    def reference(self) -> Reference:
        """It has the optima of the training levels too, if there is a limit to them."""
        held_out = self.problem.held_out
        baselines = {
            OWN_CHAIN: held_out.scores(None, "test", seed=0),
            "each level's best move": held_out.single_move_scores(seed=0),
            "generalist": held_out.scores(generalist(), "test", seed=0),
        }
        is_limited = bool(self.problem.levels.num_levels)
        solved = self._first_training_levels().solved(self.budget) if is_limited else {}
        return Reference(
            optimum=self.optimum(),
            baselines={name: _level_outcome(scores) for name, scores in baselines.items()},
            training_optima={int(number): optimum for number, optimum in solved.items()},
        )

    def assess(self, policy: Any, *, seed: int, steps: int) -> Outcome:
        fights_seed = derive_seed(seed, "test")
        seen = self._first_training_levels()
        no_optima = dict.fromkeys(seen.games, 0.0)  # Only the scores are kept: a reference solves.
        fights = fights_for(policy, self.budget)
        training = score_levels(policy, seen, no_optima, fights, fights_seed, self.budget)
        return _level_outcome(
            self.problem.held_out.scores(policy, "test", seed=fights_seed),
            training_scores={each.level: each.score for each in training.levels},
        )

    def _first_training_levels(self) -> LevelSet:
        levels = self.problem.levels
        numbers = levels.numbers[:SCORED_TRAINING_LEVELS]
        return choose_levels(levels.difficulty, numbers, rules=levels.rules)


class SelfPlayScorer(Scorer[LevelSelfPlay]):
    """Each score is the agent's worst case on levels, as a mean over both seats."""

    curve_split = "validation"

    def score(self, policy: Any, seed: int) -> Score:
        return worst_case_score(self.problem.held_out.exploitability(policy, split="validation"))

    def optimum(self) -> float:
        return EQUILIBRIUM_SCORE

    def reference(self) -> Reference:
        players = {"even odds": RANDOM_PLAY, "generalist": generalist()}
        baselines = {name: self.assess(each, seed=0, steps=0) for name, each in players.items()}
        return Reference(optimum=self.optimum(), baselines=baselines)

    def assess(self, policy: Any, *, seed: int, steps: int) -> Outcome:
        found = self.problem.held_out.exploitability(policy)
        notes = ("it is scored on its likeliest moves",) if found.play == "greedy" else ()
        return Outcome.of(worst_case_score(found), notes=notes)


class SkirmishScorer(Scorer[SkirmishProblem]):
    """Simulated scores with no optimum: the game is too large to solve."""

    def score(self, policy: Any, seed: int) -> Score:
        fights = self.budget.scaled(AGENT_FIGHTS)
        return estimate(self.problem.teams, policy, fights, derive_seed(seed, "test"), self.budget)

    def optimum(self) -> None:
        return None

    def reference(self) -> Reference:
        teams = self.problem.teams
        lineups = {
            "sheets' chains": teams,
            "all out": teams.with_chains([ALL_OUT]),
            "best chains found": improve_chains(teams, budget=self.budget),
        }
        fights = self.budget.scaled(DEFAULT_FIGHTS)
        seed = derive_seed(0, "test")
        baselines = {
            name: Outcome.of(estimate(lineup, None, fights, seed, self.budget))
            for name, lineup in lineups.items()
        }
        return Reference(optimum=None, baselines=baselines)

    def assess(self, policy: Any, *, seed: int, steps: int) -> Outcome:
        return Outcome.of(self.score(policy, seed))


def scorer_of(problem: Problem) -> Scorer[Any]:
    """The scorer for that kind of problem."""
    if isinstance(problem, DuelProblem):
        return DuelScorer(problem)
    if isinstance(problem, LevelSelfPlay):
        return SelfPlayScorer(problem)
    if isinstance(problem, LevelProblem):
        return LevelScorer(problem)
    if isinstance(problem, SkirmishProblem):
        return SkirmishScorer(problem)
    raise TypeError(f"a benchmark has no scorer for a {type(problem).__name__}")


def _level_outcome(scores: LevelScores, **more: Any) -> Outcome:
    return Outcome.of(scores.result, median_regret=scores.median_regret, notes=scores.notes, **more)
