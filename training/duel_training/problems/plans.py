"""From a stored plan to its problem.

A problem is what the training loop is given: an environment, default hyperparameters (recipes) and
a quick evaluation. A plan is a problem as plain data, which a run stores. It names a duel, levels
(generated duels) or a skirmish (a fight between teams), and these functions pick the class for it.
"""

from duel_agents.budget import Budget
from duel_env import Matchup
from duel_env.skirmish import Teams
from duel_training.learning.problem import Problem
from duel_training.problems.duel import DuelProblem
from duel_training.problems.levels import LevelProblem
from duel_training.problems.self_play import DuelSelfPlay, ExploiterSelfPlay, LevelSelfPlay
from duel_training.problems.skirmish import SkirmishProblem
from duel_training.runs.description import DuelPlan, LevelPlan, Plan


def problem_of(plan: Plan, budget: Budget) -> Problem:
    """The problem of a plan that holds all its players."""
    if plan.duel is not None:
        return duel_problem(plan.duel, plan.duel.matchup, budget)
    if plan.levels is not None:
        return level_problem(plan.levels, budget)
    return SkirmishProblem(Teams.from_mapping(plan.skirmish or {}), budget)


def duel_problem(plan: DuelPlan, matchup: Matchup, budget: Budget) -> DuelProblem:
    """A duel's problem: self-play with exploiters, self-play on both sides, or plain training."""
    if plan.has_exploiters:
        return ExploiterSelfPlay(plan, matchup, budget)
    if plan.self_play:
        return DuelSelfPlay(plan, matchup, budget)
    return DuelProblem(plan, matchup, budget)


def level_problem(plan: LevelPlan, budget: Budget) -> LevelProblem:
    return LevelSelfPlay(plan, budget) if plan.self_play else LevelProblem(plan, budget)
