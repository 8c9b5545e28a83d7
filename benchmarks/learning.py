"""CPU time to an agent that scores 0.95 on first-duel: our recipe beside SB3's default PPO.

Both run on one thread. Scores are exact, and checking them is off the clock.
"""

from contextlib import suppress
from statistics import median

import gymnasium as gym
from stable_baselines3 import PPO

import duel_agents
from duel_agents.policies.global_state import isolated
from duel_env import Matchup
from duel_training.learning.recipes import RECIPES
from duel_training.problems.duel import DuelProblem
from duel_training.sweeps.scorers import DuelScorer
from duel_training.sweeps.stopwatch import TARGET_REGRET, Stopwatch
from duel_training.sweeps.tasks import Task, run_built_in
from measuring import hardware, show, show_ratio

GOAL = 0.95
SEEDS = (0, 1, 2)
MOST_DEFAULT_STEPS = 400_000  # SB3's default PPO is stopped here, if it is still short of the goal.


class _Reached(Exception):
    """Stops the training as soon as the agent reaches the goal."""


class _AimingAtGoal(DuelScorer):
    """A stopwatch stops within `TARGET_REGRET` of the optimum, so this one makes that `GOAL`."""

    def optimum(self) -> float:
        return GOAL + TARGET_REGRET


def _stopwatch() -> Stopwatch:
    problem = DuelProblem.of(Matchup.of(), "basic", duel_agents.Budget())
    return Stopwatch(_AimingAtGoal(problem), seed=0)


def our_recipe(seed: int) -> tuple[int, float]:
    """The steps and the CPU seconds to the goal, with our default hyperparameters."""
    watch = _stopwatch()

    def report(steps: int, agent: object) -> None:
        watch.check(steps, agent)
        if watch.reached:
            raise _Reached

    with suppress(_Reached):
        run_built_in("ppo", Task("", Matchup.of(), "basic", RECIPES["ppo"].steps, seed, {}, report))
    return watch.reached or (0, float("inf"))


def sb3_default(seed: int) -> tuple[int, float]:
    """The same for SB3's. If it falls short at the last step, its time is a lower bound."""
    watch = _stopwatch()
    model = PPO("MlpPolicy", gym.make("duel_env:Duel-v0"), seed=seed, device="cpu")
    while watch.reached is None and model.num_timesteps < MOST_DEFAULT_STEPS:
        model.learn(model.n_steps, reset_num_timesteps=False)
        watch.check(model.num_timesteps, model)
    return watch.reached or (model.num_timesteps, watch.seconds)


def main() -> None:
    medians = {}
    with isolated():
        # Loads the compiled code and torch's optimisers, which both need.
        duel_agents.evaluate(PPO("MlpPolicy", gym.make("duel_env:Duel-v0"), n_steps=64).learn(64))
        our_recipe(seed=99)
        for learner in (our_recipe, sb3_default):
            results = [learner(seed) for seed in SEEDS]
            runs = [f"{seconds:.2f} s ({steps:,} steps)" for steps, seconds in results]
            show(learner.__name__, ", ".join(runs))
            medians[learner] = median(seconds for _, seconds in results)
    ratio = medians[sb3_default] / medians[our_recipe]
    show_ratio("SB3's default PPO / our recipe, median CPU time to 0.95", ratio)


if __name__ == "__main__":
    print(hardware())
    main()
