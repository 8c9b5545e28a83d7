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

DUEL = "duel_env:Duel-v0"
LEVELS = "duel_env:DuelLevels-v0"
SKIRMISH = "duel_env:Skirmish-v0"
CARTPOLE = "CartPole-v1"
FIGHTS_AT_ONCE = 4_096  # The size of a vector environment.
FIGHTS_FOR_THREADS = 16_384  # Its size where one thread is compared with two.


def _record_actions(env: Any, steps: int) -> list[Any]:
    """Random actions, legal ones in the skirmish, to replay off the clock from the same seed."""
    generator = np.random.default_rng(0)
    actions = []
    env.reset(seed=0)
    for _ in range(steps):
        if hasattr(env, "action_names"):
            masks = env.action_masks()
            action = (generator.random(masks.shape) * masks).argmax(axis=-1)
        else:
            count = getattr(env, "single_action_space", env.action_space).n
            action = generator.integers(count, size=env.action_space.shape or None)
        actions.append(action)
        _, _, terminated, truncated, _ = env.step(action)
        is_single = np.ndim(terminated) == 0  # A vector environment resets itself.
        if is_single and (terminated or truncated):
            env.reset()
    return actions


def single(name: str, steps: int = 20_000) -> Work:
    """Step one environment, from `gym.make`."""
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
    """Step a vector environment. With `seats=2`, a fight's two rows count as one step."""
    env = gym.make_vec(name, size, **arguments)
    actions = _record_actions(env, steps)
    env.reset(seed=0)
    seeded = pickle.dumps(env)  # Seeding thousands of fights is set-up, not stepping.
    seats = arguments.get("seats", 1)

    def work() -> tuple[float, float]:
        env = pickle.loads(seeded)
        real = size * steps
        checksum = 0.0
        for action in actions:
            _, rewards, terminated, truncated, _ = env.step(action)
            real -= np.count_nonzero(terminated | truncated)
            checksum += rewards[::seats].sum()
        return real / seats, checksum

    return work


def planning(call: str, count: int = 5_000) -> Work:
    """Repeat one of the calls with which a tree search copies or restores a fight."""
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
    """Simulate fights between two chains, with no environment, and count their turns."""

    def work() -> tuple[float, float]:
        score = duel_agents.evaluate(method="simulate", fights=fights, workers=workers)
        return fights * (score.mean_turns or 0), score.score

    return work


def rates_on_one_core() -> dict[str, Rate]:
    works = {
        "CartPole": single(CARTPOLE),
        "duel": single(DUEL),
        "skirmish": single(SKIRMISH),
        "CartPole vector": vector(CARTPOLE),
        "duel vector": vector(DUEL),
        "skirmish vector": vector(SKIRMISH, steps=100),
        "chains": chains(workers=1),
        "full vector": vector(DUEL, steps=300, observation="full"),
        "levels vector": vector(LEVELS, steps=300),
        "duel, two seats": vector(DUEL, size=2 * FIGHTS_AT_ONCE, seats=2),
        "levels, two seats": vector(LEVELS, size=2 * FIGHTS_AT_ONCE, steps=300, seats=2),
    }
    return race(works)


def show_planning() -> None:
    copies = {call: planning(call) for call in ("clone", "get_state", "set_state")}
    copies["deepcopy"] = planning("deepcopy", count=200)
    for call, rate in race(copies).items():
        show(call, f"{1e6 / rate.per_second:.1f} µs")


def rates_by_threads() -> dict[str, Rate]:
    rates = race({"chains, one core": chains(workers=1), "chains, two cores": chains(workers=2)})
    for game, name in (("duel", DUEL), ("levels", LEVELS)):
        one = vector(name, size=FIGHTS_FOR_THREADS, steps=200, num_threads=1)
        two = vector(name, size=FIGHTS_FOR_THREADS, steps=200, num_threads=2)
        rates |= race({f"{game}, one thread": one, f"{game}, two threads": two})
    return rates


def main(peers_python: str | None = None) -> None:
    """`peers_python` is a Python that has Pgx and EnvPool. Without it, they are left out."""
    with one_core():
        rates = rates_on_one_core()
        show_planning()
        if peers_python:
            for peer in ("Pgx tic-tac-toe", "EnvPool CartPole"):
                per_second, checksum = in_new_process("peers.py", peer, python=peers_python)
                rates[peer] = Rate(per_second, checksum)
    rates |= rates_by_threads()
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
