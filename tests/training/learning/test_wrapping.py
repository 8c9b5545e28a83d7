"""A user's wrapper changes what an agent learns from, and nothing that it is scored by."""

from concurrent.futures import ThreadPoolExecutor
from functools import partial

import numpy as np
import pytest
import torch
from gymnasium import RewardWrapper
from stable_baselines3.common.vec_env import (
    VecEnvWrapper,
    VecFrameStack,
    VecMonitor,
    VecNormalize,
)

import duel_training
from duel_agents import evaluate
from duel_env import InputError, InputWarning, Matchup, Move
from duel_training import load_agent, load_results, report_of, skirmish, train_levels
from duel_training.runs import checkpoints
from support import QUICK, SMALL, TINY

train = partial(duel_training.train, budget=QUICK)


class PaysFor(VecEnvWrapper):
    """Pays on every turn for one move, and notes the rewards that it was given."""

    def __init__(self, venv, move=Move.CHARGE, pay=1.0):
        super().__init__(venv)
        self.move = move
        self.pay = pay
        self.given = set()

    def reset(self):
        return self.venv.reset()

    def step_async(self, actions):
        self.actions = actions
        self.venv.step_async(actions)

    def step_wait(self):
        observations, rewards, dones, infos = self.venv.step_wait()
        self.given |= set(rewards.tolist())
        assert all("opponent_move" in info for info in infos[:1])
        return observations, rewards + self.pay * (self.actions == self.move), dones, infos


class Doubles(PaysFor):
    def step_wait(self):
        observations, *rest = self.venv.step_wait()
        observations *= 2
        return observations, *rest


def weights(run):
    stored = torch.load(f"{run}/weights.pt")["policy"]
    return {name: tensor.tolist() for name, tensor in stored.items()}


def test_the_agent_learns_the_shaped_reward_and_is_scored_on_the_true_game(tmp_path):
    made = []

    def always_charge(env):
        made.append(PaysFor(env))
        return made[-1]

    results = train(steps=30_000, wrapper=always_charge, out=tmp_path, **SMALL)
    assert made[0].given == {-1, 0, 1}  # Without the recipe's own shaping.
    assert results.agent_score == pytest.approx(evaluate(load_agent(tmp_path)).score, abs=1e-6)
    assert results.agent_score == pytest.approx(evaluate("charge(100%)", **SMALL).score, abs=0.02)
    assert all(0 <= point.score <= 1 for point in results.curve)
    assert results.wrapper == load_results(tmp_path).wrapper == "always_charge"
    assert "through the wrapper 'always_charge'" in str(report_of(results))


@pytest.mark.parametrize(
    "arguments",
    [
        {},
        pytest.param({"algo": "dqn", "settings": {"learning_starts": 99}}, marks=pytest.mark.slow),
        pytest.param({"self_play": True}, marks=pytest.mark.slow),
        pytest.param({"self_play": True, "exploiters": False}, marks=pytest.mark.slow),
    ],
)
def test_a_wrapper_that_changes_no_reward_changes_no_weight(tmp_path, short_curves, arguments):
    for name, wrapper in {"bare": None, "wrapped": VecMonitor}.items():
        train(steps=3_000, out=tmp_path / name, export=False, wrapper=wrapper, **SMALL, **arguments)
    assert weights(tmp_path / "bare") == weights(tmp_path / "wrapped")


def test_a_run_needs_its_wrapper_to_resume(tmp_path, short_curves, monkeypatch):
    how = {"steps": 3_000, "export": False, "wrapper": PaysFor}
    train(out=tmp_path / "whole", **how, **SMALL)
    write = checkpoints.write_file
    calls = iter(range(10**6))

    def interrupted(path, content):
        if next(calls) == 5:
            raise KeyboardInterrupt
        write(path, content)

    monkeypatch.setattr(checkpoints, "write_file", interrupted)
    out = tmp_path / "stopped"
    with pytest.raises(KeyboardInterrupt):
        train(out=out, **how, **SMALL)
    with pytest.raises(InputError, match="the wrapper 'PaysFor'"):
        train(out=out, resume=True, export=False)
    train(out=out, resume=True, export=False, wrapper=PaysFor)
    assert weights(out) == weights(tmp_path / "whole")
    assert train(out=out, resume=True, export=False).wrapper == "PaysFor"  # It learns no more.
    with pytest.warns(InputWarning, match="is given 'VecMonitor'"):
        train(out=out, resume=True, export=False, wrapper=VecMonitor)


def test_a_run_that_began_without_a_wrapper_takes_none(small_run):
    with pytest.raises(InputError, match="began without a wrapper"):
        train(out=small_run[0], resume=True, wrapper=PaysFor)


@pytest.mark.parametrize(
    ("wrapper", "told"),
    [
        (VecNormalize, "norm_obs=False"),
        (partial(VecFrameStack, n_stack=2), "changes the observations"),
        (lambda env: None, "returned None"),
        (RewardWrapper, "a Gymnasium wrapper"),
        ("shaping", "a wrapper is a function"),
    ],
)
def test_a_wrapper_that_cannot_work_is_refused_before_a_run_is_made(tmp_path, wrapper, told):
    with pytest.raises(InputError, match=told):
        train(steps=2_000, wrapper=wrapper, out=tmp_path / "run", **SMALL)
    assert not (tmp_path / "run").exists()


@pytest.mark.parametrize(
    ("wrapper", "told"),
    [(Doubles, "changes the observations"), (partial(PaysFor, pay=np.nan), "finite reward")],
)
def test_so_is_one_that_goes_wrong_in_a_step(tmp_path, wrapper, told):
    with pytest.raises(InputError, match=told):
        train(steps=2_000, wrapper=wrapper, out=tmp_path, **SMALL)


@pytest.mark.slow
@pytest.mark.parametrize("algo", ["ppo", "dqn"])
def test_rewards_may_be_normalised(tmp_path, algo):
    wrapper = partial(VecNormalize, norm_obs=False)
    results = train(steps=8_000, algo=algo, wrapper=wrapper, out=tmp_path, **SMALL)
    assert results.wrapper == "VecNormalize(norm_obs=False)"
    assert results.agent_score == pytest.approx(evaluate(load_agent(tmp_path)).score, abs=1e-6)


@pytest.mark.slow
def test_levels_and_skirmishes_take_one_too(tmp_path, few_custom_levels, short_curves):
    how = {"steps": 4_000, "export": False, "budget": QUICK}
    scaled = partial(VecNormalize, norm_obs=False)
    for name, wrapper in {"bare": None, "wrapped": scaled}.items():
        train_levels(TINY, out=tmp_path / f"levels-{name}", wrapper=wrapper, **how)
        skirmish.train("patrol", out=tmp_path / f"skirmish-{name}", wrapper=wrapper, **how)
    for game in ("levels", "skirmish"):
        assert weights(tmp_path / f"{game}-bare") != weights(tmp_path / f"{game}-wrapped")


@pytest.mark.slow
def test_a_sweep_tells_wrappers_apart_by_their_values(tmp_path):
    def sweep(wrapper):
        with ThreadPoolExecutor(1) as executor:
            how = {"steps": 30_000, "out": tmp_path, "executor": executor, "budget": QUICK}
            scenarios = {"small": Matchup.of(**SMALL)}
            return duel_training.benchmark(scenarios, ["ppo"], 1, wrapper=wrapper, **how)

    def paying_for(move):
        return lambda env: VecNormalize(PaysFor(env, move), norm_obs=False, norm_reward=False)

    sweep(None)
    both = sweep(partial(VecNormalize, norm_obs=False))
    assert [cell.label for cell in both.cells] == ["ppo", "ppo with VecNormalize(norm_obs=False)"]
    assert sweep(partial(VecNormalize, norm_obs=False)) == both
    charging = sweep(paying_for(Move.CHARGE)).cells[-1]
    with pytest.warns(InputWarning, match="earlier"):
        *others, attacking = sweep(paying_for(Move.ATTACK)).cells
    assert others == both.cells
    for cell, chain in ((charging, "charge(100%)"), (attacking, "att(100%)")):
        assert cell.agent_score == pytest.approx(evaluate(chain, **SMALL).score, abs=0.02)
