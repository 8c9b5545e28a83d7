"""From a matchup and a user's choices to a model that is ready to train."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from duel_agents.budget import Budget
from duel_agents.simulation.horizon import MOST_ASKED_TURNS, cut_off
from duel_agents.solver.size import is_quick
from duel_env import InputError, Matchup
from duel_env.common.errors import require_choice
from duel_env.duel.policy import OBSERVATION_KINDS
from duel_training.learning.learner import Learner
from duel_training.learning.problem import Curriculum
from duel_training.learning.recipes import CHECKPOINTS, DUEL_ALGORITHMS, SELF_PLAY, default_steps
from duel_training.problems.duel import DuelCurriculum
from duel_training.problems.self_play import SelfPlayCurriculum
from duel_training.runs.description import DuelPlan


def new_learner(
    matchup: Matchup,
    algo: str,
    observation: str,
    steps: int | None,
    seed: int,
    settings: Mapping[str, Any] | None,
    budget: Budget,
    **choices: Any,
) -> Learner:
    """`choices` are the other fields of a DuelPlan."""
    require_choice("observation", observation, OBSERVATION_KINDS)
    require_choice("algorithm", algo, DUEL_ALGORITHMS)
    max_turns = cut_off(matchup.pairings, budget, MOST_ASKED_TURNS)
    if choices.get("self_play"):
        choices["solvable"] = observation != "hidden" and is_quick(matchup, budget, CHECKPOINTS)
    choices["max_turns_given"] = budget.max_turns is not None
    plan = DuelPlan.of(matchup, observation=observation, max_turns=max_turns, **choices)
    if plan.self_play:
        if algo not in ("ppo", "a2c"):
            raise InputError("self-play needs an agent that can mix its moves by state: ppo or a2c")
        settings = SELF_PLAY | dict(settings or {})
    if steps is None:
        steps = default_steps(algo, observation, len(plan.opponents), plan.self_play)
    return Learner.new(curriculum_of(plan, matchup, budget), algo, steps, seed, settings, duel=plan)


def curriculum_of(plan: DuelPlan, matchup: Matchup, budget: Budget) -> Curriculum:
    budget = replace(budget, max_turns=plan.user_horizon)
    if plan.self_play:
        solvable = (
            is_quick(matchup, Budget(), CHECKPOINTS) if plan.solvable is None else plan.solvable
        )
        return SelfPlayCurriculum(matchup, plan.observation, budget, solvable, plan.exploiters)
    return DuelCurriculum(matchup, plan.observation, budget)
