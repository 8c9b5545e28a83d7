"""How the time grows with ten times the fights, environments or heroes.

`solving.py` does the same for the solver's states.
"""

from dataclasses import replace
from itertools import cycle

import duel_agents
from duel_env import roster
from measuring import Work, hardware, race, show
from stepping import DUEL, chains, vector


def tournament(count: int) -> Work:
    """A tournament of `count` heroes: the roster's in turn, with new names and varied life."""
    sheets = zip(range(count), cycle(roster().values()), strict=False)
    heroes = [replace(hero, name=str(number), hp=20 + number % 17) for number, hero in sheets]
    return lambda: (1, duel_agents.tournament(heroes).ranking[0].result.score)


def once(work: Work) -> Work:
    """The same work counted as one unit, so that its rate is one over its time."""
    return lambda: (1, work()[1])


def main() -> None:
    for what, small, large in (
        (
            "200,000 to 2,000,000 fights",
            chains(workers=2, fights=200_000),
            chains(workers=2, fights=2_000_000),
        ),
        (
            "4,096 to 40,960 environments",
            vector(DUEL, size=4_096, steps=200),
            vector(DUEL, size=40_960, steps=200),
        ),
        ("10 to 100 heroes (110 times the pairs)", tournament(10), tournament(100)),
    ):
        before, after = race({"small": once(small), "large": once(large)}).values()
        seconds = f"{1 / before.per_second:.3f} s to {1 / after.per_second:.2f} s"
        ratio = before.per_second / after.per_second
        show(what, f"{seconds}, {ratio:.1f}x, checksum {after.checksum:.7g}")


if __name__ == "__main__":
    print(hardware())
    main()
