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

GOAL, SEEDS, MOST_DEFAULT_STEPS = 0.95, (0, 1, 2), 400_000


class _Reached(Exception):
    pass


class _AimingAtGoal(DuelScorer):
    def optimum(self) -> float:
        return GOAL + TARGET_REGRET


def _stopwatch() -> Stopwatch:
    problem = DuelProblem.of(Matchup.of(), "basic", duel_agents.Budget())
    return Stopwatch(_AimingAtGoal(problem), seed=0)


def our_recipe(seed: int) -> tuple[int, float]:
    watch = _stopwatch()

    def report(steps: int, agent: object) -> None:
        watch.check(steps, agent)
        if watch.reached:
            raise _Reached

    with suppress(_Reached):
        run_built_in("ppo", Task("", Matchup.of(), "basic", RECIPES["ppo"].steps, seed, {}, report))
    return watch.reached or (0, float("inf"))


def sb3_default(seed: int) -> tuple[int, float]:
    """If it has not got there by the last step, the time spent is a lower bound."""
    watch = _stopwatch()
    model = PPO("MlpPolicy", gym.make("duel_env:Duel-v0"), seed=seed, device="cpu")
    while watch.reached is None and model.num_timesteps < MOST_DEFAULT_STEPS:
        model.learn(model.n_steps, reset_num_timesteps=False)
        watch.check(model.num_timesteps, model)
    return watch.reached or (model.num_timesteps, watch.seconds)


def main() -> None:
    seconds = []
    with isolated():
        # Loads the compiled code and torch's optimisers, which both need.
        duel_agents.evaluate(PPO("MlpPolicy", gym.make("duel_env:Duel-v0"), n_steps=64).learn(64))
        our_recipe(99)
        for learner in (our_recipe, sb3_default):
            results = [learner(seed) for seed in SEEDS]
            show(
                learner.__name__, ", ".join(f"{s:.2f} s ({steps:,} steps)" for steps, s in results)
            )
            seconds.append(median(s for _, s in results))
    show_ratio("SB3's default PPO / our recipe, median CPU time to 0.95", seconds[1] / seconds[0])


if __name__ == "__main__":
    print(hardware())
    main()
