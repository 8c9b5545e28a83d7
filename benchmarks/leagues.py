"""The time of `duel league` on all cores: plain, with `--settle`, and with ten times the pairs."""

import time
from dataclasses import replace
from itertools import cycle
from pathlib import Path

import duel_agents
from duel_env import load_heroes
from measuring import hardware, show, show_ratio

HEROES = load_heroes(Path(__file__).parents[1] / "examples" / "league.csv")
MANY = 46  # 2,070 pairs, each way round, beside 210.


def main() -> None:
    sheets = zip(range(MANY), cycle(HEROES.values()), strict=False)
    many = [replace(hero, name=str(number), hp=hero.hp + number) for number, hero in sheets]
    jobs = {
        "league": lambda: duel_agents.league(HEROES).heroes[0].score,
        "league --settle": lambda: duel_agents.league(HEROES, settle=True).heroes[0].score,
        f"league of {MANY}": lambda: duel_agents.league(many).heroes[0].score,
    }
    duel_agents.evaluate(method="simulate")  # Loads the compiled code.
    seconds = []
    for name, job in jobs.items():
        started = time.perf_counter()
        checksum = job()
        seconds.append(time.perf_counter() - started)
        show(name, f"{seconds[-1]:.1f} s, checksum {checksum:.6f}")
    show_ratio("9.9 times the pairs, in time", seconds[-1] / seconds[0])


if __name__ == "__main__":
    print(hardware())
    main()
