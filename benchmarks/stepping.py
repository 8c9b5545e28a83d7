"""Environments and the simulator, beside their peers. The peers play other games.

Only real steps count: each returns an observation and a reward, and the cost of resets is in the
time, but a vector step that only restarts an episode is not counted.
"""

import copy
import pickle
import sys
from typing import Any

import gymnasium as gym
import numpy as np

import duel_agents
from measuring import Rate, Work, hardware, in_new_process, one_core, race, show, show_ratio

DUEL, SKIRMISH, CARTPOLE = "duel_env:Duel-v0", "duel_env:Skirmish-v0", "CartPole-v1"
LEVELS = "duel_env:DuelLevels-v0"
FIGHTS_AT_ONCE, SHARED = 4_096, 16_384  # For one thread, and for several.


def _record_actions(env: Any, steps: int) -> list[Any]:
    """Random actions, legal ones in the skirmish, to replay off the clock from the same seed."""
    generator, actions = np.random.default_rng(0), []
    env.reset(seed=0)
    for _ in range(steps):
        if hasattr(env, "action_names"):
            masks = env.action_masks()
            action = (generator.random(masks.shape) * masks).argmax(axis=-1)
        else:
            count = getattr(env, "single_action_space", env.action_space).n
            action = generator.integers(count, size=env.action_space.shape or None)
        actions.append(action)
        if any(np.ndim(flag) == 0 and flag for flag in env.step(action)[2:4]):
            env.reset()
    return actions


def single(name: str, steps: int = 20_000) -> Work:
    env = gym.make(name)
    actions = _record_actions(env, steps)

    def work() -> tuple[float, float]:
        checksum = 0.0
        env.reset(seed=0)
        for action in actions:
            _, reward, terminated, truncated, _ = env.step(action)
            checksum += float(reward)
            if terminated or truncated:
                env.reset()
        return steps, checksum

    return work


def vector(name: str, size: int = FIGHTS_AT_ONCE, steps: int = 1_000, **arguments: Any) -> Work:
    env = gym.make_vec(name, size, **arguments)
    actions = _record_actions(env, steps)
    env.reset(seed=0)
    seeded = pickle.dumps(env)  # Seeding thousands of fights is set-up, not stepping.

    def work() -> tuple[float, float]:
        env, real, checksum = pickle.loads(seeded), size * steps, 0.0
        for action in actions:
            _, rewards, terminated, truncated, _ = env.step(action)
            real -= np.count_nonzero(terminated | truncated)
            checksum += rewards[:: arguments.get("seats", 1)].sum()
        return real / arguments.get("seats", 1), checksum

    return work


def planning(call: str, count: int = 5_000) -> Work:
    env = gym.make(DUEL)
    env.reset(seed=0)
    state = env.get_state()
    calls = {
        "deepcopy": lambda: copy.deepcopy(env),
        "clone": lambda: env.clone(0),
        "get_state": env.get_state,
        "set_state": lambda: env.set_state(state),
    }

    def work() -> tuple[float, float]:
        for _ in range(count):
            calls[call]()
        return count, float(env.clone(0).step(2)[0].sum())

    return work


def chains(workers: int, fights: int = 600_000) -> Work:
    def work() -> tuple[float, float]:
        score = duel_agents.evaluate(method="simulate", fights=fights, workers=workers)
        return fights * (score.mean_turns or 0), score.score

    return work


def main(peers_python: str | None = None) -> None:
    with one_core():
        works = {"CartPole": single(CARTPOLE), "duel": single(DUEL), "skirmish": single(SKIRMISH)}
        works |= {"CartPole vector": vector(CARTPOLE), "duel vector": vector(DUEL)}
        works |= {"skirmish vector": vector(SKIRMISH, steps=100), "chains": chains(1)}
        works |= {"full vector": vector(DUEL, steps=300, observation="full")}
        works |= {"levels vector": vector(LEVELS, steps=300)}
        works |= {"duel, two seats": vector(DUEL, 2 * FIGHTS_AT_ONCE, seats=2)}
        works |= {"levels, two seats": vector(LEVELS, 2 * FIGHTS_AT_ONCE, 300, seats=2)}
        rates = race(works)
        copies = {call: planning(call) for call in ("clone", "get_state", "set_state")}
        for call, rate in race(copies | {"deepcopy": planning("deepcopy", 200)}).items():
            show(call, f"{1e6 / rate.per_second:.1f} µs")
        for peer in ("Pgx tic-tac-toe", "EnvPool CartPole") if peers_python else ():
            rates[peer] = Rate(*in_new_process("peers.py", peer, python=peers_python or ""))
    rates |= race({"chains, one core": chains(1), "chains, two cores": chains(2)})
    for game, name in (("duel", DUEL), ("levels", LEVELS)):
        threads = {"one thread": 1, "two threads": 2}.items()
        rates |= race(
            {f"{game}, {told}": vector(name, SHARED, 200, num_threads=n) for told, n in threads}
        )
    for name, rate in rates.items():
        show(name, rate)
    for ours, theirs in (
        ("duel", "CartPole"),
        ("duel vector", "CartPole vector"),
        ("duel vector", "Pgx tic-tac-toe"),
        ("duel vector", "EnvPool CartPole"),
        ("levels vector", "full vector"),
        ("duel, two seats", "duel vector"),
        ("levels, two seats", "levels vector"),
        ("chains", "CartPole vector"),
        ("chains, two cores", "chains, one core"),
        ("duel, two threads", "duel, one thread"),
        ("levels, two threads", "levels, one thread"),
        ("skirmish", "CartPole"),
        ("skirmish vector", "skirmish"),
    ):
        if theirs in rates:
            show_ratio(f"{ours} / {theirs}", rates[ours].per_second / rates[theirs].per_second)


if __name__ == "__main__":
    print(hardware())
    main(*sys.argv[1:])
