"""Training the generalist. Run as a module, it replaces the one in the package.

The generalist is the network that ships with the package, and plays any hero against any other. PPO
trains it on levels, which are generated duels. A tier is one set of ranges from which the generator
draws their heroes.
"""

import time
from collections.abc import Sequence
from typing import Any

import numpy as np

from duel_agents.budget import DEFAULT_BUDGET
from duel_agents.policies.generalist import WEIGHTS
from duel_agents.policies.network import Network
from duel_env import show_progress
from duel_env.base.vector import ArenaVectorEnv
from duel_env.common.arrays import Records
from duel_env.duel.envs.sources import spans_of
from duel_env.duel.generated import EASY, HARD, VARIED
from duel_env.duel.levels import Levels
from duel_training.inputs import Trunk
from duel_training.learning.learner import Learner
from duel_training.learning.recipes import NO_SHAPING
from duel_training.problems.levels import LevelProblem

STEPS = 300_000_000
SETTINGS: dict[str, Any] = {
    "trunk": [256, 256, 128],
    "bfloat16": True,
    "n_envs": 4096,
    "batch_size": 4096,
    "learning_rate": 1.5e-3,
    "gamma": 0.997,
    "ent_coef": 0.04,
    "final_ent_coef": 0.0,
    "gae_lambda": 0.8,
    **NO_SHAPING,
}

_SHARES = (HARD, 0.65), (EASY, 0.15), (VARIED, 0.2)  # Of the fights, by the generator's tier.


class _AllKinds(LevelProblem):
    """Training on levels of all three tiers, in the proportions of `_SHARES`."""

    def make_env(self, n_envs: int, **changes: Any) -> ArenaVectorEnv:
        env = super().make_env(n_envs, **changes)
        mix_tiers(env.arena, _SHARES)
        return env


def mix_tiers(arena: Any, shares: Sequence[tuple[Records, float]]) -> None:
    """Have an arena of levels draw from the training levels of several of the generator's tiers."""
    levels = Levels()
    spans = spans_of(levels).repeat(len(shares))
    spans["tier"] = np.concatenate([tier for tier, _ in shares])
    weights = np.array([share for _, share in shares])
    arena.source = arena.source.drawing_from(levels, spans, weights)


def train_generalist(steps: int = STEPS, settings: dict[str, Any] = SETTINGS) -> Any:
    """Train the generalist's model. With no run folder, it is never scored on a test level."""
    problem = _AllKinds.of(Levels(), "relative", DEFAULT_BUDGET)
    learner = Learner.new(problem, algo="ppo", steps=steps, seed=0, overrides=settings)
    learner.learn()
    return learner.agent


def actor_of(model: Any) -> Network:
    """The layers that choose a move, as a network that runs without PyTorch."""
    trunk: Trunk = model.policy.pi_features_extractor
    return trunk.as_network(model.policy.action_net)


if __name__ == "__main__":
    with show_progress():
        actor_of(train_generalist()).save(WEIGHTS)
    print(f"{STEPS:,} steps in {time.process_time() / 60:.0f} CPU minutes: {WEIGHTS}")
