"""The SIMD simulator beside the scalar one, on one core. Their checksums must be equal.

The SIMD one plays a fight in each *lane* of a vector register. A *pairing* is a hero and an
opponent, each with its player.
"""

import os
import platform
import subprocess
import sys
from statistics import geometric_mean
from unittest.mock import patch

import duel_env
from duel_agents import Budget
from duel_agents.simulation import scripted
from duel_env import Matchup, Playbook
from duel_env.duel.matchup import Pairing
from duel_env.jit.simd.lanes import vector_instructions
from duel_env.jit.tally import TURNS, WIN
from measuring import Work, hardware, one_core, race, show, show_ratio

FIGHTS = 200_000
# Makes Numba compile for AVX2 on a machine that has AVX-512.
AVX2 = {"NUMBA_CPU_NAME": "haswell", "NUMBA_CPU_FEATURES": "+avx2,+fma,+bmi,+bmi2"}
PLAYBOOK = "if mana <= 7 and opponent_mana >= 4: def\nif opponent_mana = 0: att\nelse: boule"


def fights(pairings: tuple[Pairing, ...], lanes: str) -> Work:
    """Play `FIGHTS` fights, and count turns. `lanes` is "0" for scalar, or "" for the default."""
    counts = [FIGHTS // len(pairings)] * len(pairings)
    seeds = range(len(pairings))

    def work() -> tuple[float, float]:
        with patch.dict(os.environ, DUEL_LANES=lanes):
            tallies = scripted.play_scripted(pairings, counts, seeds, Budget(workers=1))
        return tallies[:, TURNS].sum(), tallies[:, TURNS].sum() + tallies[:, WIN].sum()

    return work


def gain(name: str, pairings: tuple[Pairing, ...]) -> tuple[float, float]:
    """The rate of the path that the package chooses, and its ratio to the scalar path's."""
    # Only the SIMD path makes a workspace, which shows which one the package chose.
    with patch.object(scripted, "new_workspace", wraps=scripted.new_workspace) as workspaces:
        fights(pairings, lanes="")()
    rates = race({"chosen": fights(pairings, lanes=""), "scalar": fights(pairings, lanes="0")})
    chosen = rates["chosen"]
    scalar = rates["scalar"]
    ratio = chosen.per_second / scalar.per_second
    path = f"{vector_instructions()} lanes" if workspaces.called else "scalar"
    show(name, f"{ratio:.2f}x; {path} {chosen}; scalar {scalar}")
    if chosen.checksum != scalar.checksum:
        sys.exit("The two paths counted otherwise.")
    return chosen.per_second, ratio


def main() -> None:
    matchups = {name: Matchup.of(scenario=name) for name in list(duel_env.scenarios())[:8]}
    matchups |= {f"level {number}": duel_env.level(number) for number in range(8)}
    gains = [gain(name, matchup.pairings) for name, matchup in matchups.items()]
    rates, ratios = zip(*gains, strict=True)
    show("geometric mean", f"{geometric_mean(rates) / 1e6:.3g}M turns/s")
    label = f"{vector_instructions() or 'no'} lanes / scalar"
    show_ratio(f"{label}, geometric mean", geometric_mean(ratios))
    show_ratio(f"{label}, the least", min(ratios))
    first = Matchup.of()
    gain("first-duel, a playbook", first.played_by(Playbook.parse(PLAYBOOK)).pairings)
    for jobs in (1, 200, 2_000):
        gain(f"first-duel, {FIGHTS // jobs:,} fights a pairing", first.pairings * jobs)


if __name__ == "__main__":
    if sys.argv[1:] == ["avx2"]:
        main()
    else:
        print(hardware())
        with one_core():
            main()
            if platform.machine() == "x86_64" and vector_instructions() == "AVX-512":
                print("Compiled for AVX2:", flush=True)
                subprocess.run(
                    [sys.executable, __file__, "avx2"], env=os.environ | AVX2, check=True
                )
