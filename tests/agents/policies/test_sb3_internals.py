import pytest
from stable_baselines3 import DQN

from duel_agents.policies import sb3_internals
from duel_training import make_sb3_env


@pytest.mark.parametrize("name", ["_n_updates", "_n_calls", "_last_obs", "_last_episode_starts"])
def test_an_attribute_that_sb3_dropped_is_named(name):
    env = make_sb3_env(2)
    model = DQN("MlpPolicy", env, buffer_size=10)
    counters = sb3_internals.get_counters(model)
    delattr(model, name)
    with pytest.raises(sb3_internals.SB3ChangedError, match=f"DQN has no {name} in stable"):
        sb3_internals.set_counters(model, counters)
        sb3_internals.start_episodes(model, env.reset())
