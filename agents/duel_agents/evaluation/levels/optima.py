"""The exact optimum of a level, which is solved once and then kept in the user's cache folder.

The optimum is the score of perfect play with no turn limit. Agents are scored on fights that are
truncated as draws, or "cut off", at a limit. So simulated fights check that the limit neither
moves the score of perfect play, nor lets a hero beat that score by stalling.
"""

import hashlib
import json
import os
from contextlib import suppress
from pathlib import Path

import platformdirs

from duel_agents import solver
from duel_agents.budget import Budget
from duel_agents.scores import Score
from duel_agents.simulation.duel import estimate
from duel_agents.solver.best_response import solve_best_response
from duel_env import Matchup
from duel_env.common.writing import FORMAT, write_json
from duel_env.duel.initial_state import InitialStates
from duel_env.duel.matchup import Player
from duel_env.jit.compiling import source_digest
from duel_env.jit.tally import DEFAULT_MAX_TURNS

CUT_OFF_MATTERS = 0.005  # A level is left out if the turn limit moves its optimum by more.

# The fights of a first look, and of a close one where that leaves doubt. Long fights get fewer.
_GLANCE = 2_000
_CLOSE_LOOK = 200_000

# Playbooks that only wait for the draw. The second is for a healer, who needs mana to last.
_STALLERS = ("else: def", "if mana <= 9: charge\nelse: def")


def find_optimum(
    matchup: Matchup, budget: Budget, max_turns: int = DEFAULT_MAX_TURNS
) -> float | None:
    """What `solve_optimum` gives, from the cache if that has a sound entry."""
    if not matchup.compiled:  # A user's policy has no identity to make a key from.
        return solve_optimum(matchup, budget, max_turns)
    key = _key_of(matchup, max_turns)
    path = _cache_folder() / f"{key}.json"
    with suppress(OSError, ValueError, LookupError, TypeError, RecursionError):
        entry = json.loads(path.read_bytes())
        if entry == _entry(key, entry["optimum"]):
            return entry["optimum"]  # type: ignore[no-any-return]
    optimum = solve_optimum(matchup, budget, max_turns)
    with suppress(OSError):  # A folder that cannot be written costs time, and nothing else.
        path.parent.mkdir(parents=True, exist_ok=True)
        write_json(path, _entry(key, optimum))  # Atomic, so processes need no lock.
    return optimum


def solve_optimum(
    matchup: Matchup, budget: Budget, max_turns: int = DEFAULT_MAX_TURNS
) -> float | None:
    """The score of perfect play with no turn limit, or None if `max_turns` changes it."""
    best = solve_best_response(matchup, budget)
    limited = budget.but(max_turns=max_turns, patience=2)

    def play(player: Player, fights: int) -> Score:
        return estimate(matchup.played_by(player), fights, seed=0, budget=limited)

    def limit_moves_best_play() -> bool:
        # Cut-off fights move a score by half their share at most, so a few need no close look.
        if (play(best, _GLANCE).cut_off or 0) <= CUT_OFF_MATTERS / 2:
            return False
        close = play(best, _CLOSE_LOOK)
        shift = min(abs(close.score - best.score), (close.cut_off or 0) / 2)
        return shift > CUT_OFF_MATTERS

    def beats_best_play(staller: str) -> bool:
        glance = play(staller, _GLANCE)
        _, highest = glance.ci95 or (0, 1)
        if not glance.cut_off or highest <= best.score:
            return False
        return play(staller, _CLOSE_LOOK).score - best.score > CUT_OFF_MATTERS

    if limit_moves_best_play() or any(map(beats_best_play, _STALLERS)):
        return None
    return best.score


def _cache_folder() -> Path:
    root = os.environ.get("DUEL_CACHE") or platformdirs.user_cache_dir("duel-env", appauthor=False)
    return Path(root, "optima").expanduser()


def _key_of(matchup: Matchup, max_turns: int) -> str:
    """A hash of what decides an optimum: the heroes (not their names), the limit and our code."""
    setups = InitialStates(matchup.pairings)
    weights = [pairing.weight for pairing in matchup.pairings]
    opponent_policies = [pairing.opponent_policy for pairing in matchup.pairings]
    parts = [
        setups.starts.tobytes(),
        setups.chains.tobytes(),
        repr([weights, opponent_policies]).encode(),
        str(max_turns).encode(),
        source_digest(Path(solver.__file__).parent),
        source_digest(Path(__file__).parent),
    ]
    return hashlib.sha256(b"".join(parts)).hexdigest()


def _entry(key: str, optimum: float | None) -> dict[str, object]:
    """What a cache file holds. Its checksum shows whether the file was damaged."""
    check = hashlib.sha256(f"{key} {optimum!r}".encode()).hexdigest()
    return {"format": FORMAT, "optimum": optimum, "check": check}
