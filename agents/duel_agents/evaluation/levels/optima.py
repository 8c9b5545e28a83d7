"""The exact optimum of a level, which is solved once and then kept in the user's cache folder."""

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

CUT_OFF_MATTERS = 0.005  # In score.

# Fights, or fewer if they are long.
_GLANCE = 2_000
_CLOSE_LOOK = 200_000
_STALLERS = ("else: def", "if mana <= 9: charge\nelse: def")  # A healer needs mana to last.


def find_optimum(
    matchup: Matchup, budget: Budget, max_turns: int = DEFAULT_MAX_TURNS
) -> float | None:
    """The score of perfect play in the endless game, or None if the cut-off changes it."""
    if not matchup.compiled:  # Nothing tells one agent from another.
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
    best = solve_best_response(matchup, budget)
    limited = budget.but(max_turns=max_turns, patience=2)

    def play(player: Player, fights: int) -> Score:
        return estimate(matchup.played_by(player), fights, 0, limited)

    # Cut-off fights move a score by half their share at most, so a few need no close look.
    if (play(best, _GLANCE).cut_off or 0) > CUT_OFF_MATTERS / 2:
        close = play(best, _CLOSE_LOOK)
        if min(abs(close.score - best.score), (close.cut_off or 0) / 2) > CUT_OFF_MATTERS:
            return None
    for staller in _STALLERS:  # Waiting for the draw may beat it.
        waited = play(staller, _GLANCE)
        may_beat = waited.cut_off and max(waited.ci95 or (1,)) > best.score
        if may_beat and play(staller, _CLOSE_LOOK).score - best.score > CUT_OFF_MATTERS:
            return None
    return best.score


def _cache_folder() -> Path:
    chosen = os.environ.get("DUEL_CACHE") or platformdirs.user_cache_dir("duel-env", False)
    return Path(chosen, "optima").expanduser()


def _key_of(matchup: Matchup, max_turns: int) -> str:
    """All that the engine reads of the heroes, so not their names; the cut-off; and our code."""
    setups = InitialStates(matchup.pairings)
    weights = [p.weight for p in matchup.pairings]
    parts = [each.tobytes() for each in (setups.starts, setups.chains)]
    parts.append(
        repr([weights, [pairing.opponent_policy for pairing in matchup.pairings]]).encode()
    )
    parts.append(str(max_turns).encode())
    parts += [source_digest(Path(each).parent) for each in (solver.__file__, __file__)]
    return hashlib.sha256(b"".join(parts)).hexdigest()


def _entry(key: str, optimum: float | None) -> dict[str, object]:
    check = hashlib.sha256(f"{key} {optimum!r}".encode()).hexdigest()
    return {"format": FORMAT, "optimum": optimum, "check": check}
