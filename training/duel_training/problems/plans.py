"""From a stored plan to its problem."""

from duel_agents.budget import Budget
from duel_env import Matchup
from duel_env.skirmish import Teams
from duel_training.learning.problem import Problem
from duel_training.problems.duel import DuelProblem
from duel_training.problems.levels import LevelProblem
from duel_training.problems.self_play import SelfPlayProblem
from duel_training.problems.skirmish import SkirmishProblem
from duel_training.runs.description import DuelPlan, Plan


def problem_of(plan: Plan, budget: Budget) -> Problem:
    if plan.duel is not None:
        return duel_problem(plan.duel, plan.duel.matchup, budget)
    if plan.levels is not None:
        return LevelProblem(plan.levels, budget)
    return SkirmishProblem(Teams.from_mapping(plan.skirmish or {}), budget)


def duel_problem(plan: DuelPlan, matchup: Matchup, budget: Budget) -> DuelProblem:
    return (SelfPlayProblem if plan.self_play else DuelProblem)(plan, matchup, budget)
