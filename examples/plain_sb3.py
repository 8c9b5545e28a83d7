import gymnasium as gym
from stable_baselines3 import PPO

import duel_agents

env = gym.make("duel_env:Duel-v0", hero="Squire", opponent="Apprentice")
model = PPO("MlpPolicy", env, seed=0).learn(10_000)
best = duel_agents.best_response(hero="Squire", opponent="Apprentice")
print("score:", duel_agents.evaluate(model, hero="Squire", opponent="Apprentice"))
print(f"regret: {best.regret(model):.4f}")
