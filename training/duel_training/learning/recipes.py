"""Recipes: the default hyperparameters of each algorithm, on each kind of problem.

Settings are plain JSON, so that a run can be rebuilt without unpickling anything. Most are the
arguments of the SB3 algorithm. The others are ours, and are explained where they are first given.

The kinds of problem are one matchup of the duel (a hero and its opponents), levels (generated
duels), the skirmish (a fight between teams), and self-play. In "two seat" self-play the network
plays both sides of each fight. With exploiters it plays one side, against its past selves and the
exact best responses to them. A chain is a policy of fixed move probabilities, which "chain-ppo"
learns. Large heroes are those whose fights are long.
"""

from dataclasses import dataclass, replace
from typing import Any

from sb3_contrib import MaskablePPO
from stable_baselines3 import A2C, DQN, PPO
from stable_baselines3.common.base_class import BaseAlgorithm

from duel_training.networks import ChainPolicy, DirectPolicy, MaskedPolicy

Settings = dict[str, Any]

CHECKPOINTS = 20  # Of each run, evenly spaced.

# Every algorithm has these, beside its own arguments. A recipe may give other values.
COMMON_SETTINGS: Settings = {
    "least_chance": 0.0,  # In play, a move that is less likely than this is never drawn.
    "n_envs": 1024,
    "ramps": 0,  # The pieces of the piecewise-linear encoding of each life and mana.
    "trunk": [],  # The widths of the layers that the actor and the critic share.
    "net_arch": [],  # Those of the layers that follow, as in SB3.
    "activation": "relu",  # Of those later layers.
    "final_learning_rate": 0.0,  # The rate falls to this in a straight line.
}


@dataclass(frozen=True)
class Recipe:
    """An algorithm with its default hyperparameters.

    Attributes:
        algorithm: The SB3 class.
        policy: The policy class that it is given, or SB3's name of one.
        steps: The environment steps of a run, unless the user gives others.
        settings: The hyperparameters.
        stops_early: Whether a run that is given no steps may take fewer than these.
        may_take_help: Whether an agent that ends below the best chain is then taught.
    """

    algorithm: type[BaseAlgorithm]
    policy: Any
    steps: int
    settings: Settings
    stops_early: bool = False
    may_take_help: bool = False

    def but(self, *, steps: int | None = None, settings: Settings | None = None) -> "Recipe":
        """A copy with other steps, or with some of its settings replaced."""
        return replace(self, steps=steps or self.steps, settings=self.settings | (settings or {}))


_NETWORK: Settings = {"ramps": 8, "trunk": [64, 64]}
_ROLLOUT: Settings = {"n_steps": 16, "batch_size": 2048, "n_epochs": 1}
_ACTOR_CRITIC: Settings = {
    "gamma": 1.0,
    "gae_lambda": 0.9,
    "ent_coef": 0.03,
    "final_ent_coef": 0.0,  # The entropy bonus falls to this in a straight line.
    "learning_rate": 5e-3,
    "bfloat16": False,  # Whether the shared layers learn in that precision.
    **_NETWORK,
}
# `shaping.py` explains these, and why a plain discount misleads an agent of large heroes.
NO_SHAPING: Settings = {"win_discount": 1.0, "damage_bonus": 0.0, "turn_cost": 0.0}
_SHAPING: Settings = NO_SHAPING | {"win_discount": 0.996, "damage_bonus": 1.0}
# Large heroes can wait almost for free, and a policy that has settled on that never tries more.
LARGE_HERO_SETTINGS: Settings = {"ent_coef": 0.1, "damage_bonus": 1.0}
# A hero that can hold out for ever has no loss to put off, and a discount leads it to that draw.
STALEMATE_SETTINGS: Settings = {"gamma": 0.995, **NO_SHAPING}

_PPO = _ROLLOUT | _ACTOR_CRITIC
# A2C is unstable without a discount. On short fights a turn cost would only make it hasty.
_A2C: Settings = {
    **_ACTOR_CRITIC,
    "n_envs": 512,
    "n_steps": 8,
    "gamma": 0.995,
    "gae_lambda": 0.8,
    "normalize_advantage": True,
    "use_rms_prop": False,
}
_DQN: Settings = {
    "n_envs": 256,
    "train_freq": 2,
    "gradient_steps": 1,
    "batch_size": 512,
    "buffer_size": 50_000,
    "learning_starts": 5_000,
    "target_update_interval": 10_000,
    "exploration_fraction": 0.3,
    "exploration_final_eps": 0.05,
    # Q-learning overrates waiting unless it is discounted. The cost makes up for that in a loss.
    "gamma": 0.995,
    "turn_cost": 0.005,
    "learning_rate": 3e-3,
    **_NETWORK,
}
_CHAIN_PPO: Settings = {
    **_ROLLOUT,
    "gamma": 1.0,
    "gae_lambda": 0.9,
    "ent_coef": 0.0,
    "learning_rate": 0.04,
    "net_arch": {"pi": [], "vf": [32, 32]},
}
_MASKABLE_PPO: Settings = {
    **_PPO,
    "n_envs": 512,
    "n_steps": 32,
    "ent_coef": 0.01,
    "learning_rate": 2e-3,
    "ramps": 0,
    "trunk": [128, 128],
}

RECIPES = {
    "ppo": Recipe(PPO, DirectPolicy, steps=5_000_000, settings=_PPO | _SHAPING),
    "a2c": Recipe(A2C, DirectPolicy, steps=5_000_000, settings=_A2C | NO_SHAPING),
    "dqn": Recipe(DQN, "MlpPolicy", steps=2_000_000, settings=_DQN),
    "chain-ppo": Recipe(PPO, ChainPolicy, steps=2_000_000, settings=_CHAIN_PPO),
    "maskable-ppo": Recipe(MaskablePPO, MaskedPolicy, steps=6_000_000, settings=_MASKABLE_PPO),
}
DUEL_RECIPES = {algo: RECIPES[algo] for algo in ("ppo", "dqn", "a2c", "chain-ppo")}
DUEL_RECIPES["ppo"] = replace(RECIPES["ppo"], stops_early=True, may_take_help=True)
SKIRMISH_RECIPES = {"maskable-ppo": RECIPES["maskable-ppo"]}

# Any hero is much more to learn than one. A chain, which ignores the heroes, has no place here.
_WIDE: Settings = {"ramps": 0, "trunk": [256, 128, 128], "learning_rate": 2e-3}
LEVEL_RECIPES = {
    "ppo": RECIPES["ppo"].but(steps=20_000_000, settings=_WIDE | {"n_envs": 2048}),
    "a2c": RECIPES["a2c"].but(steps=20_000_000, settings=_WIDE),
    "dqn": RECIPES["dqn"].but(steps=5_000_000, settings=_WIDE | {"learning_rate": 1e-3}),
}

# Plain self-play circles round a mixed equilibrium. A steady entropy bonus, and a pull towards a
# magnet that follows the policy, make it settle.
TWO_SEAT_SETTINGS: Settings = {
    "kl_coef": 0.5,  # The weight of that pull: a KL penalty, with the magnet as its reference.
    "magnet_interval": 10,  # The rollouts after which the magnet is copied from the policy again.
    "restart_chance": 0.03,  # On each step, that a fight restarts, at random lives and manas.
    "masks": True,  # Never choose a move that the rules would turn into another.
}
# Most of a return is luck, so advantages lean on the value, and the value gets more weight.
_SELF_PLAY: Settings = {
    **TWO_SEAT_SETTINGS,
    "gamma": 0.99,
    "gae_lambda": 0.3,
    "vf_coef": 2.0,
    "ent_coef": 0.1,
    "final_ent_coef": 0.1,
    **NO_SHAPING,
}
# On one matchup a patient opponent waits for any long shot that a softmax leaves in.
_WITH_EXPLOITERS: Settings = {
    "least_chance": 0.05,
    "ent_coef": 0.02,
    "final_ent_coef": 0.002,
    "gamma": 0.999,
    "gae_lambda": 0.5,
    "learning_rate": 3e-3,
    **NO_SHAPING,
}
# On one matchup, with no exploiters to point out its faults.
_NO_EXPLOITERS: Settings = {
    **_SELF_PLAY,
    "least_chance": 0.1,
    "gamma": 0.997,
    "kl_coef": 1.0,
    "trunk": [128, 64],
    "ent_coef": 0.2,
    "final_ent_coef": 0.05,
    "learning_rate": 3e-3,
}
EXPLOITER_RECIPES = {
    algo: RECIPES[algo].but(steps=8_000_000, settings=_WITH_EXPLOITERS) for algo in ("ppo", "a2c")
}
DUEL_SELF_PLAY_RECIPES = {
    algo: RECIPES[algo].but(steps=20_000_000, settings=_NO_EXPLOITERS) for algo in ("ppo", "a2c")
}
LEVEL_SELF_PLAY_RECIPES = {
    "ppo": LEVEL_RECIPES["ppo"].but(steps=20_000_000, settings=_SELF_PLAY | {"batch_size": 1024}),
    "a2c": LEVEL_RECIPES["a2c"].but(steps=20_000_000, settings=_SELF_PLAY),
}
