"""The minimax agent: a learned value, and the matrix games of the next turns, solved."""

from functools import cache, lru_cache, partial
from pathlib import Path
from threading import Lock
from typing import Any

import numpy as np

from duel_agents.policies.network import Network
from duel_agents.solver.lookahead import Lookahead
from duel_env import Hero, InputError, Move
from duel_env.common.arrays import Floats, Ints, Observations, Records
from duel_env.common.errors import require_whole
from duel_env.duel.decode import recall_fighters
from duel_env.duel.engine.observations import FULL_SIZE, OBSERVATION_NAMES, RELATIVE, observe
from duel_env.duel.rules import DEFAULT_RULES, Rules, RulesLike
from duel_env.jit.compiling import kernel

WEIGHTS = Path(__file__).with_name("minimax.npz")
DISCOUNT = 0.99

_DEEPEST = 4
# Turns ahead and the faces taken of a die, for small heroes, those with more mana, and large ones.
# Small heroes soon meet the same states again, so a deeper search costs them little.
_SEARCHES = (3, 8), (2, 8), (2, 3)
_LARGE = 2
_FEW_MANAS = 256  # Pairs of manas.
_FEW_STATES = 1_000_000  # Those, times the pairs of lives.
_LARGE_SLOWNESS = 1_500
_BRANCHING = 10  # About what one more turn of search multiplies the time by.
_NO_SHEETS = np.zeros(0, np.float32)
_NO_CHAINS = np.zeros((2, len(Move)))


class Minimax:
    """A Policy that plays the equilibrium of the next turns, with `network` to rate what follows.

    It never looks at a chain, and assumes nothing about its opponent.
    """

    name = "minimax"
    observation = "full"
    is_deterministic = True
    slowness = 200  # Beside a network, so that fewer of its fights are simulated.

    def __init__(
        self, network: Network, depth: int | None = None, rules: Rules = DEFAULT_RULES
    ) -> None:
        self._network = network
        self._depth = depth
        self._rules = rules
        self._lock = Lock()
        self._searches = [
            Lookahead(partial(rate, network), depth or usual, faces, DISCOUNT)
            for usual, faces in _SEARCHES
        ]

    def under(self, rules: Rules) -> "Minimax":
        """The agent that looks ahead by these rules."""
        return self if rules == self._rules else _agent(self._network, self._depth, rules)

    def slowness_with(self, hero: Hero, opponent: Hero) -> int:
        """Its slowness with these heroes. Large ones seldom meet a state again."""
        manas = (hero.max_mana + 1) * (opponent.max_mana + 1)
        size = int(_size_of(manas, lives=hero.hp * opponent.hp))
        usual_depth, _ = _SEARCHES[size]
        deeper = max(0, (self._depth or usual_depth) - usual_depth)
        return int((_LARGE_SLOWNESS if size == _LARGE else self.slowness) * _BRANCHING**deeper)

    def probabilities(self, observations: Observations) -> Floats:
        seen = np.ascontiguousarray(observations, np.float32)
        if seen.ndim != 2 or seen.shape[1] != FULL_SIZE or not ((seen >= 0) & (seen <= 1)).all():
            raise InputError(
                f"minimax takes [n, {FULL_SIZE}] observations from 0 to 1:"
                ' make the environment with observation="full"'
            )
        fighters = recall_fighters(seen, self._rules)
        probabilities = np.empty((len(seen), len(Move)))
        if not all(fighters[stat].all() for stat in ("hp", "attack", "armour", "mana_speed")):
            raise InputError("minimax was shown an observation that no fight gives")
        manas = np.prod(fighters["max_mana"] + 1.0, axis=1)
        sizes = _size_of(manas, lives=np.prod(fighters["hp"], axis=1, dtype=float))
        with self._lock:
            for size, search in enumerate(self._searches):
                rows = sizes == size
                probabilities[rows] = search.solve(fighters.compress(rows, axis=0))[1][:, 0]
        return probabilities

    def __reduce__(self) -> tuple[Any, ...]:
        """A copy starts with empty tables, and a lock of its own."""
        return Minimax, (self._network, self._depth, self._rules)

    def __repr__(self) -> str:
        return f"minimax({'' if self._depth is None else f'depth={self._depth}'})"


def _size_of(manas: float | Floats, lives: float | Floats) -> Ints:
    """Which of the searches suits heroes with that many pairs of manas, and of lives."""
    return np.where(manas * lives > _FEW_STATES, _LARGE, manas > _FEW_MANAS)


def minimax(depth: int | None = None, rules: RulesLike = None) -> Minimax:
    """The agent that comes with the package for any opponent: a Policy for any hero, in any seat.

    It looks `depth` turns ahead: by default 3 for small heroes, and 2 for others. A matchup tells
    it its rules: give `rules` only where you ask it for its probabilities yourself.
    """
    depth = None if depth is None else require_whole("depth", depth, 1, _DEEPEST)
    return _agent(_shipped(), depth, Rules.of(rules))


@cache
def _shipped() -> Network:
    return Network.load(WEIGHTS)


_agent = lru_cache(maxsize=4)(Minimax)  # One for all the pairings of a batch. Each keeps tables.


def rate(network: Network, fighters: Records) -> Floats:
    """Each state's value for the first seat: half the difference of the two seats' ratings."""
    both = network(both_views(fighters).reshape(2 * len(fighters), -1)).reshape(-1, 2)
    return np.asarray(np.clip((both[:, 0] - both[:, 1]) / 2, -1, 1), np.float64)


def both_views(fighters: Records) -> Observations:
    """`[state, seat]`: `relative` observations, with no chain."""
    views = np.empty((len(fighters), 2, len(OBSERVATION_NAMES["relative"])), np.float32)
    _observe_both(fighters, _NO_SHEETS, _NO_CHAINS, views)
    return views


@kernel
def _observe_both(
    fighters: Records, sheets: Observations, chains: Floats, out: Observations
) -> None:
    for i in range(len(fighters)):
        for seat in range(2):
            observe(
                fighters[i, seat], fighters[i, 1 - seat], RELATIVE, sheets, chains, out[i, seat]
            )
