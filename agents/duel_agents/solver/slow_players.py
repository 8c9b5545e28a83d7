"""Estimating how long a slow player, such as `minimax`, will keep a job waiting.

A player's slowness is its time for a move, as a multiple of a network's. A pairing is a hero and
one opponent, with their players.
"""

import math
from collections.abc import Sequence

from duel_agents.policies.kinds import slowness_in
from duel_env.common.errors import warn
from duel_env.common.language import tr
from duel_env.duel.matchup import Pairing

SEARCHES = 100  # The slowness from which a player is said to search.
LONG_WAIT = 60  # Seconds.

_SECONDS_A_MOVE = 1e-6  # About what a network takes, in a batch.
# A search keeps what it finds. So it takes about this long for each state of the game, and then
# this long for each move.
_SECONDS_A_STATE = 2e-5
_SECONDS_A_KNOWN_MOVE = 4e-6


def has_searcher(pairings: Sequence[Pairing]) -> bool:
    """Whether any of their players searches for its moves."""
    return any(slowness_in(pairing) >= SEARCHES for pairing in pairings)


def asking_time(pairing: Pairing, moves: float) -> float:
    """About how many seconds a pairing's slow players take for that many moves, if it has any."""
    slowness = slowness_in(pairing)
    if slowness == 1:
        return 0.0
    afresh = moves * slowness * _SECONDS_A_MOVE
    if slowness < SEARCHES:
        return afresh
    hero = pairing.hero
    foe = pairing.opponent
    states = hero.hp * foe.hp * (hero.max_mana + 1) * (foe.max_mana + 1)
    return min(afresh, states * _SECONDS_A_STATE + moves * _SECONDS_A_KNOWN_MOVE)


def warn_of_wait(pairings: Sequence[Pairing], moves: float) -> None:
    """Say how long a job will take, if it is long. The pairings share its `moves` evenly."""
    searching = [pairing for pairing in pairings if has_searcher([pairing])]
    seconds = sum(asking_time(pairing, moves / len(pairings)) for pairing in searching)
    if seconds > LONG_WAIT:
        told = tr(
            "an agent runs a search for each of its moves, so this may take about {minutes:,}"
            " minutes. `nash` plays as well as `minimax`, and far faster",
            minutes=max(2, math.ceil(seconds / 60)),
        )
        warn(told)
