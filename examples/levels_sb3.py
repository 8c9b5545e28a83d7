from stable_baselines3 import PPO

import duel_agents
from duel_training import make_sb3_env

env = make_sb3_env(256, env_id="duel_env:DuelLevels-v0", difficulty="hard", num_levels=1_000)
model = PPO("MlpPolicy", env, n_steps=16, batch_size=512, n_epochs=1, learning_rate=2e-3, seed=0)
scores = duel_agents.evaluate_levels(model.learn(1_000_000), difficulty="hard")
print(scores)
print("worst:", [each.level for each in scores.worst])
