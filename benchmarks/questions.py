"""How long a player's questions take on all cores, once the compiled code is loaded.

They are asked of five pairs of examples/league.csv. Then each skirmish scenario is tuned.
"""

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
TARGETS = 0.3, 0.7, 0.9  # The party's shares of wins to tune for.


def questions(hero: Hero, opponent: Hero) -> dict[str, Callable[[], float]]:
    """Each question by name, as a call that returns one of its scores for a checksum."""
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
    """The seconds that a job takes, and its result."""
    started = time.perf_counter()
    figure = job()
    return time.perf_counter() - started, figure


def time_questions() -> None:
    by_pair = [questions(HEROES[hero], HEROES[opponent]) for hero, opponent in PAIRS]
    for name in ("what-if", "explain"):  # They load the compiled code.
        by_pair[0][name]()
    for name in by_pair[0]:
        results = [timed(jobs[name]) for jobs in by_pair]
        seconds, scores = zip(*results, strict=True)
        listed = ", ".join(f"{each:.2f}" for each in seconds)
        show(name, f"median {median(seconds):.2f} s ({listed}), checksum {sum(scores):.6f}")


def tuned_score(scenario: str, target: float) -> float:
    return skirmish.tune(scenario, target).score


def time_tuning() -> None:
    skirmish.evaluate()  # Loads the compiled code.
    for name in scenarios():
        results = []
        for target in TARGETS:
            seconds, score = timed(partial(tuned_score, name, target))
            results.append(f"{target}: {score:.4f} in {seconds:.1f} s")
        show(f"tune {name}", "; ".join(results))


def main() -> None:
    time_questions()
    time_tuning()


if __name__ == "__main__":
    print(hardware())
    main()
