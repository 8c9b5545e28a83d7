"""The step rates of Pgx and EnvPool, for `stepping.py` to compare with.

It runs this script in another virtual environment, which has the packages of `peers.txt`.
"""

import json
import sys

import numpy as np

from measuring import Work, race

SIZE = 4_096  # Environments at once.
STEPS = 300


def pgx_tic_tac_toe() -> Work:
    """One jitted call a step, as a training loop in Python makes, with automatic resets."""
    import jax
    import pgx
    from pgx.experimental import auto_reset

    env = pgx.make("tic_tac_toe")
    step = jax.jit(jax.vmap(auto_reset(env.step, env.init)))
    keys = [jax.random.split(key, SIZE) for key in jax.random.split(jax.random.PRNGKey(0), STEPS)]
    start = jax.jit(jax.vmap(env.init))(keys[0])
    state = start
    generator = np.random.default_rng(0)
    actions = []
    for key in keys:  # Legal actions, recorded off the clock.
        masks = np.asarray(state.legal_action_mask)
        actions.append(jax.numpy.asarray((generator.random(masks.shape) * masks).argmax(axis=1)))
        state = step(state, actions[-1], key)

    def work() -> tuple[float, float]:
        state = start
        checksum = 0.0
        for action, key in zip(actions, keys, strict=True):
            state = step(state, action, key)
            checksum += float(np.asarray(state.rewards)[:, 0].sum())
        return SIZE * STEPS, checksum

    return work


def envpool_cartpole() -> Work:
    import envpool

    env = envpool.make_gymnasium("CartPole-v1", num_envs=SIZE, num_threads=1, seed=0)
    actions = np.random.default_rng(0).integers(2, size=(STEPS // 3, SIZE), dtype=np.int32)

    def work() -> tuple[float, float]:
        env.reset()
        real = actions.size  # The step after an episode's end only restarts it, and is taken off.
        checksum = 0.0
        for action in actions:
            _, rewards, terminated, truncated, _ = env.step(action)
            real -= int(np.count_nonzero(terminated | truncated))
            checksum += float(rewards.sum())
        return real, checksum

    return work


if __name__ == "__main__":
    peer = pgx_tic_tac_toe if sys.argv[1].startswith("Pgx") else envpool_cartpole
    print(json.dumps(race({"peer": peer()})["peer"]))
