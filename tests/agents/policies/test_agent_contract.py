"""Every kind of agent, in both games, is scored as it plays in a user's own loop."""

from dataclasses import dataclass
from functools import cache

import gymnasium as gym
import numpy as np
import pytest
import torch
from gymnasium.wrappers import FlattenObservation, FrameStackObservation
from sb3_contrib import ARS, QRDQN, TRPO, MaskablePPO, RecurrentPPO
from stable_baselines3 import A2C, DQN, PPO
from stable_baselines3.common.torch_layers import BaseFeaturesExtractor
from stable_baselines3.common.vec_env import DummyVecEnv, VecFrameStack, VecNormalize

import duel_agents
from duel_agents import ModelAgent, skirmish
from duel_env.skirmish import Teams
from duel_training import make_sb3_env
from support import SMALL, sampling_error

TEAMS = Teams([{"class": "ranger", "life": 4}], [{"class": "bard", "life": 2}], max_rounds=10)
GAMES = {
    "duel": ("duel_env:Duel-v0", SMALL | {"max_turns": 40}),
    "skirmish": ("duel_env:Skirmish-v0", {"teams": TEAMS}),
}


class BatchNormed(BaseFeaturesExtractor):
    def __init__(self, space):
        super().__init__(space, 16)
        layers = (
            torch.nn.Linear(space.shape[0], 16),
            torch.nn.BatchNorm1d(16),
            torch.nn.Dropout(0.5),
        )
        self.layers = torch.nn.Sequential(*layers)

    def forward(self, observations):
        return self.layers(observations)


class Alternating:
    """A user's own agent with memory: it plays action 2 on a fight's second turn only."""

    def __init__(self, usual):
        self.usual = usual

    def predict(self, observation, state=None, episode_start=None, deterministic=False):
        turns = np.where(episode_start, 0, 0 if state is None else state + 1)
        return np.where(turns == 1, 2, self.usual), turns


class Contrary(PPO):
    def predict(self, *arguments, **keywords):
        actions, state = super().predict(*arguments, **keywords)
        return (actions + 1) % 2, state


@dataclass
class Case:
    agent: object
    wrap: object = lambda env: env  # What stood between the environment and the agent.


def sharpen(model, game):
    """Random weights that turn on the observation, and mostly choose among a few actions."""
    generator = torch.Generator().manual_seed(1)
    for name, weights in model.policy.named_parameters():
        weights.data = 0.7 * torch.randn(weights.shape, generator=generator)
        if game == "skirmish" and name.endswith("bias") and len(weights) % 76 == 0:
            weights.data.view(-1, 76)[:, 2:] -= 50
    return model


def make_env(game, count, seed=0):
    name, arguments = GAMES[game]
    return make_sb3_env(count, seed=seed, env_id=name, **arguments)


def gym_stacked(game, count, flat):
    def make():
        env = FrameStackObservation(gym.make(GAMES[game][0], **GAMES[game][1]), 3)
        return FlattenObservation(env) if flat else env

    env = DummyVecEnv([make] * count)
    env.seed(0)
    return env


def frozen(statistics):
    def wrap(env):
        normalised = VecNormalize(env, training=False, norm_reward=False)
        normalised.obs_rms = statistics.obs_rms
        return normalised

    return wrap


@cache
def case_of(kind, game):
    env, tiny = make_env(game, 4), {"policy_kwargs": {"net_arch": [8]}, "seed": 0}
    short = tiny | {"n_steps": 16, "batch_size": 32}
    usual = int(game == "skirmish")  # An attack.
    plain = {"ppo": PPO, "a2c": A2C, "trpo": TRPO, "maskable": MaskablePPO, "own predict": Contrary}
    if kind in plain:
        return Case(sharpen(plain[kind]("MlpPolicy", env, **tiny), game))
    if kind in ("dqn", "qr-dqn"):
        model = (DQN if kind == "dqn" else QRDQN)("MlpPolicy", env, buffer_size=99, **tiny)
        return Case(sharpen(model.learn(8), game))
    if kind == "ars":
        return Case(sharpen(ARS("MlpPolicy", make_env(game, 1), **tiny), game))
    if kind == "batch norm":
        short["policy_kwargs"] |= {"features_extractor_class": BatchNormed}
        return Case(sharpen(PPO("MlpPolicy", env, **short).learn(64), game))
    if kind == "lstm":
        short["policy_kwargs"] |= {"lstm_hidden_size": 8}
        return Case(sharpen(RecurrentPPO("MlpLstmPolicy", env, **short), game))
    if kind == "stacked":
        model = PPO("MlpPolicy", VecFrameStack(env, 3), **short)
        return Case(sharpen(model, game), lambda env: VecFrameStack(env, 3))
    if kind.startswith("gym stacked"):
        flat = kind.endswith("flat")
        model = PPO("MlpPolicy", gym_stacked(game, 2, flat), **short)
        return Case(sharpen(model, game), lambda env: gym_stacked(game, env.num_envs, flat))
    if kind == "normalised":
        model = PPO("MlpPolicy", seen := VecNormalize(env), **short).learn(128)
        return Case(sharpen(model, game), frozen(seen))
    if kind == "normalised, then stacked":
        model = PPO("MlpPolicy", VecFrameStack(seen := VecNormalize(env), 2), **short).learn(128)
        return Case(sharpen(model, game), lambda env: VecFrameStack(frozen(seen)(env), 2))
    if kind == "own memory":
        return Case(Alternating(usual))
    if kind == "function":
        return Case(lambda seen: usual if seen[0] > 0.3 else 2)
    generator = np.random.default_rng(0)
    return Case(lambda seen: generator.integers(3))


SOLVED = ["ppo", "a2c", "trpo", "maskable", "dqn", "qr-dqn", "ars", "own predict", "batch norm"]
SOLVED += ["normalised", "function"]
SIMULATED = ["lstm", "stacked", "gym stacked", "gym stacked flat", "normalised, then stacked"]
SIMULATED += ["own memory", "random function"]


def score_in_own_loop(case, game, greedy, count=100, each=12):
    env, agent = case.wrap(make_env(game, count, seed=7)), case.agent
    seen, state, starts = env.reset(), None, np.ones(count, bool)
    total, left = 0.0, np.full(count, each)
    while left.any():
        masks = (
            {"action_masks": np.stack(env.env_method("action_masks"))}
            if isinstance(agent, MaskablePPO)
            else {}
        )
        if hasattr(agent, "predict"):
            actions, state = agent.predict(seen, state, starts, deterministic=greedy, **masks)
        else:
            actions = np.array([agent(row) for row in seen])
        seen, rewards, starts, _ = env.step(actions)
        total += ((1 + rewards) / 2 * starts * (left > 0)).sum()
        left -= starts & (left > 0)
    return total / (count * each), count * each


def score_of(agent, game, **how):
    if game == "skirmish":
        return skirmish.evaluate(TEAMS, agent, fights=3_000, **how)
    return duel_agents.evaluate(agent, fights=3_000, **GAMES[game][1], **how)


def condition(agent):
    network = getattr(agent, "policy", torch.nn.Identity())
    tensors = {name: each.tolist() for name, each in network.state_dict().items()}
    return tensors, [each.training for each in network.modules()], torch.get_rng_state().tolist()


@pytest.mark.parametrize("game", GAMES)
@pytest.mark.parametrize(
    ("kind", "greedy"),
    [(kind, True) for kind in SOLVED + SIMULATED]
    + [(k, False) for k in ("ppo", "maskable", "lstm")],
)
def test_the_score_is_that_of_the_agents_own_play(kind, greedy, game):
    case = case_of(kind, game)
    before = condition(case.agent)
    method = {"method": "simulate"} if game == "duel" else {}
    found = score_of(case.agent, game, greedy=greedy, **method)
    assert condition(case.agent) == before
    torch.manual_seed(0)
    played, fights = score_in_own_loop(case, game, greedy)
    assert abs(found.score - played) < sampling_error(played, 1 / (1 / fights + 1 / 3_000))
    if game == "duel":
        chosen = score_of(case.agent, game, greedy=greedy)
        assert chosen.method == ("exact" if kind in SOLVED else "simulate")
        assert found.stalls or abs(chosen.score - found.score) < sampling_error(found.score, 1_500)
        assert duel_agents.fight(case.agent, greedy=greedy, **GAMES[game][1]).turns > 0
    else:
        assert skirmish.fight(TEAMS, case.agent, greedy=greedy).rounds > 0


@pytest.mark.parametrize("game", GAMES)
@pytest.mark.parametrize("kind", SOLVED[:-1] + SIMULATED[:-2])
def test_every_move_of_a_model_is_that_of_its_own_predict(kind, game):
    case = case_of(kind, game)
    agent = (ModelAgent if game == "duel" else skirmish.MaskableAgent)(case.agent)
    raw, wrapped = make_env(game, 8), case.wrap(make_env(game, 8))
    plain, seen, starts = raw.reset(), wrapped.reset(), np.ones(8, bool)
    ours = theirs = None
    for _ in range(50):
        masks = np.stack(raw.env_method("action_masks"))
        chances, ours = agent.predict(plain, ours, starts, *[masks] * (game == "skirmish"))
        told = {"action_masks": masks} if kind == "maskable" else {}
        actions, theirs = case.agent.predict(seen, theirs, starts, deterministic=True, **told)
        assert chances.argmax(axis=1).tolist() == actions.tolist()
        plain, (seen, _, starts, _) = raw.step(actions % 3)[0], wrapped.step(actions % 3)


@pytest.mark.parametrize("kind", ["qr-dqn", "lstm", "stacked", "own memory", "random function"])
def test_it_plays_alike_in_a_tournament_and_in_the_opponents_seat(kind):
    agent, limit = case_of(kind, "duel").agent, {"fights": 3_000, "max_turns": 40}
    alone = score_of(agent, "duel", method="simulate").score
    field = duel_agents.tournament(
        [SMALL["opponent"]], hero=SMALL["hero"], players={"it": agent}, **limit
    )
    swapped = {"hero": SMALL["opponent"], "opponent": SMALL["hero"], "opponent_policy": agent}
    facing = duel_agents.evaluate(method="simulate", **swapped, **limit).score
    assert [field.matrix[0, 0], 1 - facing] == pytest.approx(
        [alone] * 2, abs=sampling_error(alone, 1_500)
    )
