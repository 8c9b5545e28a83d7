"""The minimax agent: a search of the next few turns, with a learned value function at its leaves.

Both seats move at once, so `lookahead` solves a matrix game in each state, and the agent plays the
mixed strategy that it finds at the root. This module picks the search that suits the heroes' size,
and rates the leaves with a network that comes with the package.
"""

from functools import cache, lru_cache, partial
from pathlib import Path
from threading import Lock
from typing import Any, NamedTuple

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
DISCOUNT = 0.99  # For each turn that a value lies ahead.


class _Search(NamedTuple):
    """The turns that a search looks ahead, and the faces that it takes of a larger die."""

    depth: int
    faces: int


_SMALL, _MORE_MANA, _LARGE = range(3)  # The sizes of a pair of heroes.
_FEW_MANAS = 256  # Small heroes have at most this many pairs of manas.
_FEW_STATES = 1_000_000  # Large ones have more than this: pairs of manas times pairs of lives.

# By size. Small heroes soon meet the same states again, so a deeper search costs them little.
_SEARCHES = (_Search(depth=3, faces=8), _Search(depth=2, faces=8), _Search(depth=2, faces=3))
_DEEPEST = 4  # The largest depth that a user may ask for.
_LARGE_SLOWNESS = 1_500  # `Minimax.slowness`, with large heroes.
_BRANCHING = 10  # About what one more turn of search multiplies the time by.
_NO_SHEETS = np.zeros(0, np.float32)
_NO_CHAINS = np.zeros((2, len(Move)))


class Minimax:
    """A Policy that plays the equilibrium of the next turns. `minimax` makes one.

    It never looks at a chain, and assumes nothing about its opponent.

    Args:
        network: Rates the states at the end of the search.
        depth: The turns to look ahead, or None to go by the heroes' size.
        rules: The rules by which it looks ahead.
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
            Lookahead(partial(rate, network), depth or usual.depth, usual.faces, DISCOUNT)
            for usual in _SEARCHES
        ]

    def under(self, rules: Rules) -> "Minimax":
        """The agent that looks ahead by these rules."""
        return self if rules == self._rules else _agent(self._network, self._depth, rules)

    def slowness_with(self, hero: Hero, opponent: Hero) -> int:
        """Its slowness with these heroes. Large ones seldom meet a state again."""
        manas = (hero.max_mana + 1) * (opponent.max_mana + 1)
        size = int(_size_of(manas, lives=hero.hp * opponent.hp))
        usual_depth = _SEARCHES[size].depth
        deeper = max(0, (self._depth or usual_depth) - usual_depth)
        usual_slowness = _LARGE_SLOWNESS if size == _LARGE else self.slowness
        return int(usual_slowness * _BRANCHING**deeper)

    def probabilities(self, observations: Observations) -> Floats:
        """The `[n, move]` equilibrium strategy, for a batch of full observations."""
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
                _, strategies = search.solve(fighters.compress(rows, axis=0))
                probabilities[rows] = strategies[:, 0]  # The observer is in the first seat.
        return probabilities

    def __reduce__(self) -> tuple[Any, ...]:
        """A copy starts with empty tables, and a lock of its own."""
        return Minimax, (self._network, self._depth, self._rules)

    def __repr__(self) -> str:
        return "minimax()" if self._depth is None else f"minimax(depth={self._depth})"


def _size_of(manas: float | Floats, lives: float | Floats) -> Ints:
    """Which of the searches suits heroes with that many pairs of manas, and of lives."""
    unless_large = np.where(manas > _FEW_MANAS, _MORE_MANA, _SMALL)
    return np.where(manas * lives > _FEW_STATES, _LARGE, unless_large)


def minimax(depth: int | None = None, rules: RulesLike = None) -> Minimax:
    """Load the package's search agent, which plays any hero against any opponent.

    It searches the next turns, rates what follows with a trained network, and plays the equilibrium
    of that shortened game. It takes the "full" observation.

    Args:
        depth: The turns to look ahead, from 1 to 4. By default 3 for small heroes, and 2 for
            others.
        rules: The house rules. A matchup tells the agent its own, so give these only where you ask
            it for its probabilities yourself.

    Returns:
        The agent. Calls with the same arguments may share one.

    Raises:
        InputError: `depth` is not a whole number from 1 to 4, or `rules` are not valid.
    """
    depth = None if depth is None else require_whole("depth", depth, 1, _DEEPEST)
    return _agent(_shipped(), depth, Rules.of(rules))


@cache
def _shipped() -> Network:
    return Network.load(WEIGHTS, name="minimax")


_agent = lru_cache(maxsize=4)(Minimax)  # One for all the pairings of a batch. Each keeps tables.


def rate(network: Network, fighters: Records) -> Floats:
    """Each state's value for the first seat: half the difference of the two seats' ratings."""
    views = both_views(fighters).reshape(2 * len(fighters), -1)
    ratings = network(views).reshape(-1, 2)  # [state, seat]
    return np.asarray(np.clip((ratings[:, 0] - ratings[:, 1]) / 2, -1, 1), np.float64)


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
