"""Our native vector environments behind Stable-Baselines3's VecEnv interface."""

import time
from collections.abc import Callable, Iterable, Sequence
from typing import Any, TypeAlias

import gymnasium
import numpy as np
from gymnasium.vector import AutoresetMode
from stable_baselines3.common.vec_env import VecEnv, VecMonitor
from stable_baselines3.common.vec_env.base_vec_env import VecEnvIndices, VecEnvStepReturn

from duel_agents.policies.sb3_internals import take_reset_arguments
from duel_env.base.arena import Step
from duel_env.base.env import warn_of_options
from duel_env.base.vector import ArenaVectorEnv
from duel_env.common.arrays import Floats, Ints, Observations
from duel_env.common.errors import InputError

# What an algorithm is given for a step, from that and the observations before it.
Rewards: TypeAlias = Callable[[Observations, Step], Floats]


class ArenaVecEnv(VecEnv):
    """SB3's vector API over a batch. A fight restarts in the step that ends it."""

    def __init__(self, env: ArenaVectorEnv) -> None:
        self.env = env
        super().__init__(env.num_envs, env.single_observation_space, env.single_action_space)
        self.metadata = env.metadata

    def reset(self) -> Observations:
        seeds, options = take_reset_arguments(self)
        arena = self.env.arena
        # The seats of one fight share its seed.
        seeds = [seed for seed in seeds[: arena.size] for _ in range(arena.seats)]
        given_names = dict.fromkeys(name for each in options for name in each)
        warn_of_options(given_names, *arena.reset_options)
        # SB3 has a dict of options for each environment, and we have a list for each option.
        asked = {}
        if any(options):
            asked = {name: [each.get(name) for each in options] for name in arena.reset_options}
        observations, _ = self.env.reset(seed=seeds, options=asked)
        self._note_starts(np.arange(self.num_envs))
        return observations

    def step_async(self, actions: Any) -> None:
        self._actions = actions

    def step_wait(self) -> VecEnvStepReturn:
        step = self.env.play(self._actions)
        dones = step.terminated | step.truncated
        return step.observations, self._rewards(step).astype(np.float32), dones, self._infos(step)

    def _rewards(self, step: Step) -> Floats:
        return step.rewards

    def _infos(self, step: Step) -> list[dict[str, Any]]:
        """A dict for each environment, made from the step's array for each key."""
        names = [*step.report, "TimeLimit.truncated"]
        columns = [column.tolist() for column in (*step.report.values(), step.truncated)]
        infos = [dict(zip(names, row, strict=True)) for row in zip(*columns, strict=True)]
        ended = np.flatnonzero(step.terminated | step.truncated)
        for index in ended:
            infos[index]["terminal_observation"] = step.final_observations[index]
        self._note_starts(ended)
        return infos

    def _note_starts(self, started: Ints) -> None:
        """Fill in SB3's `reset_infos` for the environments whose fights have just begun."""
        arena = self.env.arena
        contexts = arena.context()[started // arena.seats].tolist()
        for index, context in zip(started, contexts, strict=True):
            self.reset_infos[index] = {**arena.before_first_step, arena.context_name: context}

    def close(self) -> None:
        self.env.close()

    def get_images(self) -> Sequence[Any]:
        return self.env.render() or [None] * self.num_envs

    def get_attr(self, attr_name: str, indices: VecEnvIndices = None) -> list[Any]:
        """The fights share one environment, and so its attributes."""
        own = attr_name in ("observation_space", "action_space")
        return [getattr(self if own else self.env, attr_name) for _ in self._listed(indices)]

    def set_attr(self, attr_name: str, value: Any, indices: VecEnvIndices = None) -> None:
        self._require_all(indices, "set an attribute")
        setattr(self.env, attr_name, value)

    def env_method(
        self, method_name: str, *args: Any, indices: VecEnvIndices = None, **kwargs: Any
    ) -> list[Any]:
        if method_name == "set_wrapper_attr":
            self.set_attr(args[0], args[1], indices)
            return [True] * self.num_envs
        if method_name == "get_wrapper_attr":
            return self.get_attr(args[0], indices)
        if method_name in getattr(self.env, "shared_methods", ()):
            self._require_all(indices, f"call {method_name}")
            return [getattr(self.env, method_name)(*args, **kwargs)] * self.num_envs
        if method_name not in ("action_masks", "render"):
            raise InputError(f"{method_name} cannot be called on one fight of a batch")
        results = getattr(self.env, method_name)(*args, **kwargs)
        return [None if results is None else results[i] for i in self._listed(indices)]

    def env_is_wrapped(self, wrapper_class: type, indices: VecEnvIndices = None) -> list[bool]:
        return [False for _ in self._listed(indices)]

    def _require_all(self, indices: VecEnvIndices, action: str) -> None:
        if len(set(self._listed(indices))) != self.num_envs:
            raise InputError(f"the fights share one environment: {action} for all of them")

    def _listed(self, indices: VecEnvIndices) -> Iterable[int]:
        if indices is None:
            return range(self.num_envs)
        return [indices] if isinstance(indices, int) else indices


class LeanVecEnv(ArenaVecEnv):
    """The adapter of our own training, where a dict for every fight costs more than the game.

    Only a truncated fight gets an info of its own, which is all that the algorithms read.

    Args:
        env: The environment, which restarts a fight in the step that ends it.
        rewards: Gives the rewards to learn from. Default: the game's own.
        limit_is_draw: Whether a fight that reaches the turn limit counts as terminated, so that
            the algorithm adds no value for the rest of it.

    Attributes:
        tells_all: Set it to give every fight its whole info, with the `episode` of SB3's monitor.
            A user's callbacks may read those.
    """

    def __init__(
        self, env: ArenaVectorEnv, rewards: Rewards | None = None, limit_is_draw: bool = False
    ) -> None:
        super().__init__(env)
        self._shaped_rewards = rewards
        self._limit_is_draw = limit_is_draw
        self._steps = 0
        self._episodes = 0
        self._reward = 0.0
        self.tells_all = False
        self._lengths = np.zeros(self.num_envs, np.int64)
        self._started = time.time()

    def restart(self, seed: int) -> None:
        """Start every fight afresh, from one seed. `catch_up` then shows them."""
        self.env.np_random = np.random.default_rng(seed)
        self._lengths[:] = 0
        self.env.reset()

    def catch_up(self) -> Observations:
        """The present observations, after fights have been restarted outside a step."""
        self._observations: Observations = self.env.arena.observe()
        return self._observations

    def take_episode_means(self) -> dict[str, float]:
        """SB3's episode statistics, over the steps since the last call."""
        totals = {"rollout/ep_rew_mean": self._reward, "rollout/ep_len_mean": self._steps}
        means = {name: total / self._episodes for name, total in totals.items() if self._episodes}
        self._steps = 0
        self._episodes = 0
        self._reward = 0.0
        return means

    def _rewards(self, step: Step) -> Floats:
        if self._shaped_rewards is None:
            return step.rewards
        rewards = self._shaped_rewards(self._observations, step)
        self._observations = step.observations
        return rewards

    def _infos(self, step: Step) -> list[dict[str, Any]]:
        if self._limit_is_draw:
            ended = step.terminated | step.truncated
            step = step._replace(terminated=ended, truncated=np.zeros_like(ended))
        # These are for `take_episode_means`.
        self._steps += self.num_envs
        self._episodes += int(np.count_nonzero(step.terminated | step.truncated))
        self._reward += float(step.rewards.sum())
        if self.tells_all:
            return self._with_episodes(super()._infos(step), step)
        infos: list[dict[str, Any]] = [{}] * self.num_envs
        for index in np.flatnonzero(step.truncated):
            final = step.final_observations[index]
            infos[index] = {"TimeLimit.truncated": True, "terminal_observation": final}
        return infos

    def _with_episodes(self, infos: list[dict[str, Any]], step: Step) -> list[dict[str, Any]]:
        self._lengths += 1
        for index in np.flatnonzero(step.terminated | step.truncated):
            # Only a fight's last step has a reward.
            episode = {"r": float(step.rewards[index]), "l": int(self._lengths[index])}
            infos[index]["episode"] = episode | {"t": time.time() - self._started}
            self._lengths[index] = 0
        return infos


def native_env(env_id: str, n_envs: int, **arguments: Any) -> ArenaVectorEnv:
    env = gymnasium.make_vec(env_id, n_envs, autoreset_mode=AutoresetMode.SAME_STEP, **arguments)
    if not isinstance(env, ArenaVectorEnv):
        raise InputError(f"{env_id} is not one of duel-env's environments")
    return env


def make_sb3_env(
    n_envs: int = 64, *, seed: int | None = None, env_id: str = "duel_env:Duel-v0", **arguments: Any
) -> VecEnv:
    """Make a vector environment for any SB3 algorithm, with episode statistics and action masks.

    Args:
        n_envs: How many fights run at once. With `seats=2` there are half as many, and the
            algorithm plays both sides of each.
        seed: Seeds the first `reset`.
        env_id: One of duel-env's environments.
        **arguments: The environment's own, such as `hero`, `opponent` or `scenario`.

    Returns:
        The environment, inside SB3's `VecMonitor`.

    Raises:
        InputError: An argument is invalid.

    Examples:
        >>> from stable_baselines3 import PPO
        >>> from duel_training import make_sb3_env
        >>> env = make_sb3_env(n_envs=8, seed=0, hero="Squire", opponent="Apprentice")
        >>> model = PPO("MlpPolicy", env, n_steps=32, seed=0).learn(total_timesteps=2_048)
        >>> model.num_timesteps
        2048
    """
    env = ArenaVecEnv(native_env(env_id, n_envs, **arguments))
    if seed is not None:
        env.seed(seed)
    monitor = VecMonitor(env)
    monitor.reset_infos = env.reset_infos  # SB3's wrappers would keep an empty list of their own.
    return monitor
