"""What is refused of a model, and what it must be given."""

import pickle

import numpy as np
import pytest
import torch
from stable_baselines3 import DQN, PPO
from stable_baselines3.common.env_util import make_vec_env
from stable_baselines3.common.policies import ActorCriticPolicy
from stable_baselines3.common.vec_env import VecFrameStack, VecNormalize

from duel_agents import ModelAgent, evaluate, skirmish
from duel_agents.policies.sb3_files import load_model
from duel_env import InputError
from duel_training import ChainPolicy, make_sb3_env
from support import SMALL

SHORT = {PPO: {"n_steps": 16, "batch_size": 32}, DQN: {"buffer_size": 99, "learning_starts": 9}}


def trained(kind, env):
    return kind("MlpPolicy", env, seed=0, **SHORT[kind]).learn(128)


def duel_score(model, **how):
    return evaluate(model, greedy=False, **how, **SMALL).score


def skirmish_score(model, **how):
    return skirmish.evaluate("patrol", model, fights=200, greedy=False, **how).mean_turns


@pytest.mark.parametrize(
    ("kind", "arguments", "score"),
    [
        (PPO, SMALL, duel_score),
        (DQN, SMALL, duel_score),
        (PPO, {"env_id": "duel_env:Skirmish-v0"}, skirmish_score),
    ],
)
def test_a_reloaded_model_needs_its_statistics(tmp_path, kind, arguments, score):
    env = VecNormalize(make_sb3_env(4, **arguments))
    (model := trained(kind, env)).save(tmp_path / "model")
    env.save(tmp_path / "statistics.pkl")
    loaded = kind.load(tmp_path / "model")
    with pytest.raises(InputError, match=r"lacks its statistics.*`vec_normalize=`"):
        score(loaded)
    assert score(loaded, vec_normalize=env) == score(model) != score(loaded, vec_normalize=False)
    assert score(loaded, vec_normalize=tmp_path / "statistics.pkl") == score(model)


@pytest.mark.parametrize("kind", SHORT)
@pytest.mark.parametrize("wrap", [lambda env: env, lambda env: VecNormalize(env, norm_obs=False)])
def test_a_model_that_saw_plain_observations_needs_none(tmp_path, kind, wrap):
    (model := trained(kind, wrap(make_sb3_env(1, **SMALL)))).save(tmp_path / "model")
    assert duel_score(kind.load(tmp_path / "model")) == duel_score(model)


def test_wrong_statistics_are_refused_and_run_no_code(tmp_path):
    class Trap:
        def __reduce__(self):
            return (tmp_path / "sprung").write_text, ("x",)

    model = PPO("MlpPolicy", make_sb3_env(1))
    (tmp_path / "trap.pkl").write_bytes(pickle.dumps(Trap()))
    (tmp_path / "text.pkl").write_text("mean, var")
    for given, told in (
        (VecNormalize(make_sb3_env(1, observation="full")), r"for a shape of \(116,\)"),
        (tmp_path / "trap.pkl", "VecNormalize"),
        (tmp_path / "text.pkl", "not what VecNormalize.save writes"),
        (tmp_path / "none.pkl", "cannot read it"),
    ):
        with pytest.raises(InputError, match=told):
            ModelAgent(model, vec_normalize=given)
    assert not (tmp_path / "sprung").exists()
    with pytest.raises(InputError, match="are for an SB3 model"):
        evaluate("att(100%)", vec_normalize=tmp_path / "text.pkl")


@pytest.mark.parametrize("kind", SHORT)
@pytest.mark.parametrize("value", [np.nan, np.inf])
def test_weights_that_are_not_finite_are_refused(kind, value):
    duel, team = (
        kind(
            "MlpPolicy",
            make_sb3_env(1, env_id=f"duel_env:{game}-v0"),
            **SHORT[kind] | {"batch_size": 16},
        )
        for game in ("Duel", "Skirmish")
    )
    wrapped = ModelAgent(duel)
    for model in (duel, team):
        next(model.policy.parameters()).data[0, 0] = value
    for score in (
        lambda: evaluate(duel),
        lambda: evaluate(wrapped),
        lambda: skirmish.evaluate(None, team),
    ):
        with pytest.raises(InputError, match="not finite"):
            score()


def test_a_model_of_the_other_game_is_refused():
    with pytest.raises(InputError, match="not made for the skirmish"):
        skirmish.evaluate(None, PPO("MlpPolicy", make_sb3_env(1)))
    with pytest.raises(InputError, match="not made for the skirmish"):
        skirmish.evaluate(None, ModelAgent(PPO("MlpPolicy", make_sb3_env(1))))
    with pytest.raises(InputError, match="not made for the duel"):
        evaluate(PPO("MlpPolicy", make_sb3_env(1, env_id="duel_env:Skirmish-v0")))


def test_a_users_chain_policy_is_sampled_unless_told():
    model = PPO(ChainPolicy, make_sb3_env(1))
    model.policy.start_from(torch.tensor([0.75, 0, 0.25, 0]))
    mixed, pure = (
        evaluate(chain, **SMALL).score for chain in ("att(75%) charge(100%)", "att(100%)")
    )
    assert evaluate(model, **SMALL).score == pytest.approx(mixed) != pure
    assert evaluate(model, greedy=True, **SMALL).score == pytest.approx(pure)


def test_blank_statistics_are_refused(tmp_path):
    trained(PPO, VecNormalize(make_sb3_env(4))).save(tmp_path / "model")
    with pytest.raises(InputError, match="lacks its statistics"):
        evaluate(PPO.load(tmp_path / "model", VecNormalize(make_sb3_env(4))))


def first_legal(masks):
    return masks[..., 1:].argmax(axis=-1) + 1


class ByKeyword:
    def predict(self, observation, *, state=None, episode_start=None, action_masks=None):
        return first_legal(action_masks), state


class ByAnyKeyword:
    def predict(self, observation, state=None, episode_start=None, **told):
        assert told["deterministic"]
        return first_legal(told["action_masks"]), state


class WithoutStarts:
    def predict(self, observation, state=None, deterministic=False, action_masks=None):
        return first_legal(action_masks), state


class OtherNames:
    def predict(self, seen, memory, fresh, action_masks):
        return first_legal(action_masks), memory


@pytest.mark.parametrize(
    "agent",
    [
        ByKeyword(),
        ByAnyKeyword(),
        WithoutStarts(),
        OtherNames(),
        lambda seen, mask=None: first_legal(mask),
    ],
)
def test_the_masks_reach_an_agent_however_it_takes_them(agent):
    plainly = skirmish.fight("patrol", lambda seen, mask: first_legal(mask))
    assert skirmish.fight("patrol", agent) == plainly


def test_a_memory_that_cannot_be_cleared_is_refused():
    class Hoarder:
        def predict(self, observation, state=None):
            return np.zeros(len(observation), int), "notes"

    with pytest.raises(InputError, match="must take episode_start"):
        evaluate(Hoarder())


def test_a_function_with_only_keywords_to_spare_gets_no_mask():
    assert skirmish.fight("patrol", lambda seen, **_: 0) == skirmish.fight("patrol", lambda seen: 0)


@pytest.mark.parametrize("kind", SHORT)
@pytest.mark.parametrize("steps", [0, 1, 5])
def test_a_wrapper_that_the_model_did_not_learn_under_is_refused(tmp_path, kind, steps):
    trained(kind, VecNormalize(make_sb3_env(4, **SMALL))).save(tmp_path / "model")
    fresh = VecNormalize(make_sb3_env(4, **SMALL))
    if steps:
        fresh.reset()
    for _ in range(steps - 1):
        fresh.step(np.zeros(4, int))
    with pytest.raises(InputError, match="lacks its statistics"):
        duel_score(kind.load(tmp_path / "model", fresh))


def test_statistics_of_rewards_alone_do_not_do_for_scaled_observations():
    model = trained(PPO, VecNormalize(make_sb3_env(4, **SMALL)))
    with pytest.raises(InputError, match="lacks its statistics"):
        duel_score(model, vec_normalize=VecNormalize(make_sb3_env(4, **SMALL), norm_obs=False))


@pytest.mark.parametrize("frames", [1, 2])
@pytest.mark.parametrize("error", [EOFError, BrokenPipeError, AttributeError])
def test_a_model_whose_environment_no_longer_answers_is_scored(monkeypatch, frames, error):
    def gone(_):
        raise error  # As a closed SubprocVecEnv does, or SuperSuit's, which has no such method.

    model = trained(PPO, VecFrameStack(make_sb3_env(4, **SMALL), frames))
    before = duel_score(model, fights=100)
    monkeypatch.setattr(model.env, "has_attr", gone)
    assert duel_score(model, fights=100) == before


class Relaying(ActorCriticPolicy):
    def __init__(self, *args, **kwargs):
        super().__init__(*args, **kwargs)


def test_a_zip_whose_policy_relays_its_arguments_is_played(tmp_path):
    model = PPO(Relaying, make_sb3_env(4, **SMALL), seed=0)
    model.save(tmp_path / "model.zip")
    assert duel_score(load_model(tmp_path / "model.zip")) == duel_score(model)


@pytest.mark.parametrize("ours", [True, False])
def test_the_documented_call_reweights_a_pool_through_either_vector_env(ours):
    pool = {"opponent": ["Brawler", "General"]}
    env = make_sb3_env(8, **pool) if ours else make_vec_env("duel_env:Duel-v0", 8, env_kwargs=pool)
    env.env_method("set_wrapper_attr", "weights", [0, 1])
    env.reset()
    assert list(env.env_method("get_wrapper_attr", "weights")[0]) == [0, 1]
    assert [info["opponent"] for info in env.reset_infos] == [1] * 8
