"""A player's questions on all cores, once loaded: five pairs of examples/league.csv, and tuning."""

import time
from collections.abc import Callable
from functools import partial
from statistics import median

from duel_agents import breakpoints, check_rulings, evaluate, explain, skirmish, upgrades, what_if
from duel_env import Hero
from duel_env.skirmish import scenarios
from leagues import HEROES
from measuring import hardware, show

PAIRS = [
    ("Bioman", "Morgane"),
    ("Grunt", "Égide"),
    ("Givre", "Héron"),
    ("Miasme", "Le Colosse"),
    ("Pendule", "Frère Orme"),
]
TARGETS = 0.3, 0.7, 0.9


def questions(hero: Hero, opponent: Hero) -> dict[str, Callable[[], float]]:
    where = {"hero": hero, "opponent": opponent}
    speeds = range(hero.mana_speed, hero.mana_speed + 20)
    return {
        "a score": lambda: evaluate(**where).score,
        "what-if": lambda: what_if("armour=+2", **where).score,
        "explain": lambda: explain(**where).score,
        "a sweep of 20": lambda: breakpoints("mana_speed", speeds, **where).points[-1].score,
        "rules --check": lambda: check_rulings(**where).best.score,
        "--points 10": lambda: upgrades(hero, [opponent], points=10).builds[0].score,
        "--powers 2": lambda: upgrades(hero, [opponent], powers=2).builds[0].score,
    }


def timed(job: Callable[[], float]) -> tuple[float, float]:
    started, figure = time.perf_counter(), job()
    return time.perf_counter() - started, figure


def main() -> None:
    asked = [questions(*(HEROES[name] for name in pair)) for pair in PAIRS]
    for name in ("what-if", "explain"):  # They load the compiled code.
        asked[0][name]()
    for name in asked[0]:
        seconds, scores = zip(*(timed(each[name]) for each in asked), strict=True)
        each = ", ".join(f"{one:.2f}" for one in seconds)
        show(name, f"median {median(seconds):.2f} s ({each}), checksum {sum(scores):.6f}")
    skirmish.evaluate()
    for name in scenarios():
        tuned = partial(lambda teams, target: skirmish.tune(teams, target).score, name)
        results = ((target, *timed(partial(tuned, target))) for target in TARGETS)
        show(f"tune {name}", "; ".join(f"{t}: {got:.4f} in {s:.1f} s" for t, s, got in results))


if __name__ == "__main__":
    print(hardware())
    main()
