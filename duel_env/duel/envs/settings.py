"""The attributes through which a running duel environment is read and changed.

The single, vector and PettingZoo environments all inherit one of two mixins:

- `PoolSettings`, if their fights are drawn from a *pool*: a weighted list of pairings, each of
  which is two heroes and their players.
- `LevelSettings`, if their fights are *levels*: pairs of heroes generated from a number.

A curriculum assigns to these attributes. Each setter passes the change to the environment's
`arena`, its batch of fights, and updates its Gymnasium `spec`, so that the spec still describes it.
"""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any, ClassVar

import numpy as np

from duel_env.base.env import Fixed
from duel_env.common.arrays import Floats
from duel_env.common.errors import InputError, require_whole
from duel_env.duel.catalogue import HeroLike
from duel_env.duel.envs.sources import read_weights, spans_of
from duel_env.duel.levels import FIRST_TEST_LEVEL, Levels
from duel_env.duel.matchup import Matchup, PlayerPool
from duel_env.duel.rules import Rules, RulesLike
from duel_env.jit.tally import MOST_TURNS

_USE_SET_POOL = "set_pool() changes the pool"
_LEVEL_ARGUMENTS = ("difficulty", "start_level", "num_levels", "levels")
_POOL_ARGUMENTS = ("hero", "opponent", "scenario")


class DuelSettings:
    """The settings of every duel environment.

    A change applies from each environment's next fight. Only `max_turns` applies at once.
    """

    arena: Any
    spec: Any
    observation = Fixed()

    @property
    def seats(self) -> int:
        """How many of a fight's two heroes the caller plays: 1, or 2 in self-play."""
        return int(self.arena.seats)

    @property
    def rules(self) -> Rules:
        """The rules of every fight. They cannot be changed."""
        return self.arena.source.pairings[0].rules  # type: ignore[no-any-return]

    @rules.setter
    def rules(self, _: Rules) -> None:
        raise InputError("rules cannot be changed: make a new environment")

    @property
    def max_turns(self) -> int:
        """The turns after which a fight is truncated. A new value applies to fights under way."""
        return int(self.arena.max_turns)

    @max_turns.setter
    def max_turns(self, turns: int) -> None:
        self.arena.max_turns = require_whole("max_turns", turns, low=1, high=MOST_TURNS)
        self.arena.fits_horizon = False
        self._amend_spec(max_turns=self.max_turns)

    max_cycles = max_turns  # PettingZoo's name.

    def _amend_spec(self, **changes: Any) -> None:
        """Write changed arguments into the spec. A change to None removes the argument."""
        if self.spec is None:
            return
        kwargs = self.spec.kwargs | changes
        for name, value in changes.items():
            if value is None:
                del kwargs[name]
        self.spec = replace(self.spec, kwargs=kwargs)


class PoolSettings(DuelSettings):
    """The settings of an environment that draws its fights from a pool of pairings."""

    # The methods that act on a whole batch, and not on one of its environments.
    shared_methods: ClassVar[tuple[str, ...]] = ("set_pool",)
    hero = Fixed(_USE_SET_POOL)
    opponent = Fixed(_USE_SET_POOL)
    opponent_policy = Fixed(_USE_SET_POOL)
    scenario = Fixed(_USE_SET_POOL)
    _pool_arguments: dict[str, Any]  # The arguments that gave the pool.

    @property
    def matchup(self) -> Matchup:
        """The pool, in the order of `info["opponent"]`, and with the weights that it was given."""
        return self.arena.source.matchup  # type: ignore[no-any-return]

    @matchup.setter
    def matchup(self, _: Matchup) -> None:
        raise InputError(f"matchup cannot be changed: {_USE_SET_POOL}")

    @property
    def weights(self) -> Floats:
        """How often each pairing is drawn. Assign a whole new list to change it."""
        weights: Floats = self.arena.source.weights.view()
        weights.flags.writeable = False
        return weights

    @weights.setter
    def weights(self, weights: Sequence[float] | Floats) -> None:
        self.arena.source = self.arena.source.weighted(weights)
        self._amend_spec(weights=self.weights)

    def set_pool(
        self,
        hero: HeroLike | Sequence[HeroLike] | None = None,
        opponent: HeroLike | Sequence[HeroLike] | None = None,
        opponent_policy: PlayerPool = None,
        scenario: str | Matchup | None = None,
        weights: Sequence[float] | Floats | None = None,
    ) -> None:
        """Draw the next fights from another pool. Fights under way end as they began.

        Without a `scenario`, the heroes, opponents and policies that are left out stay as they are.
        The rules always stay, and the weights never do.

        Args:
            hero: A hero, or a list from which each episode draws one.
            opponent: The same, for the opponent.
            opponent_policy: Who plays the opponent, as for `gym.make`.
            scenario: A benchmark scenario for the heroes that are not given, or a `Matchup`.
            weights: How often each pairing of the new pool is drawn.

        Raises:
            InputError: If the arguments name no valid pool, or a `Matchup` has house rules that
                are not this environment's.
        """
        refuse_opponent_policy(opponent_policy, self.seats)
        arguments: dict[str, Any] = {
            "hero": hero,
            "opponent": opponent,
            "opponent_policy": opponent_policy,
            "scenario": scenario,
        }
        if scenario is None:
            arguments = self._fill_from_current_pool(arguments)
        matchup = Matchup.of(**arguments)
        if matchup.rules not in (Rules(), self.rules):
            raise InputError("that matchup has other rules than this environment: make a new one")
        self.arena.change_matchup(matchup.under(self.rules), weights)
        self._pool_arguments = arguments
        self._amend_spec(**arguments, **self.rules.entry, weights=weights)

    def _fill_from_current_pool(self, arguments: dict[str, Any]) -> dict[str, Any]:
        """The arguments of `set_pool`, with the current pool's in place of those that are None."""
        current = self._pool_arguments
        came_from_matchup = not isinstance(current["scenario"], str | None)
        if came_from_matchup and arguments["opponent"] is not None:
            # A Matchup cannot be combined with other opponents, so only its heroes are kept.
            current = {"hero": self.matchup.heroes}
        return {name: current.get(name) if new is None else new for name, new in arguments.items()}

    def _name_pool(
        self, hero: Any, opponent: Any, opponent_policy: Any, scenario: Any, rules: RulesLike
    ) -> Matchup:
        """The matchup that a constructor's arguments name. They are remembered for `set_pool`."""
        self._pool_arguments = {
            "hero": hero,
            "opponent": opponent,
            "opponent_policy": opponent_policy,
            "scenario": scenario,
        }
        return Matchup.of(**self._pool_arguments, rules=rules)


class _LevelsField:
    """A descriptor that shows a field of the environment's `Levels` as its own attribute."""

    def __set_name__(self, _: type, name: str) -> None:
        self._name = name

    def __get__(self, env: Any, _: type | None = None) -> Any:
        return self if env is None else getattr(env.drawn, self._name)

    def __set__(self, env: Any, value: object) -> None:
        drawn = replace(env.drawn, **{self._name: value})
        # A list of levels outlives a change of difficulty, but a new range replaces it.
        if self._name == "difficulty" and env.listed:
            levels, weights = env.listed
            env.draw_from(drawn, levels, weights)
        else:
            env.draw_from(drawn)


class LevelSettings(DuelSettings):
    """The settings of an environment that draws its fights from a range or a list of levels.

    Attributes:
        difficulty: "easy", "hard", or the ranges from which heroes are generated.
        start_level: The first level of the range.
        num_levels: The number of levels in the range, or 0 for no limit.
        drawn: Those three and the rules, as one value.
        listed: The arrays of levels and of weights that `set_levels` was given, or else empty.
    """

    shared_methods: ClassVar[tuple[str, ...]] = ("set_levels",)
    difficulty = _LevelsField()
    start_level = _LevelsField()
    num_levels = _LevelsField()

    opponent_policy = Fixed()
    drawn: Levels
    listed: tuple[Any, ...] = ()

    @property
    def levels(self) -> tuple[int, ...] | None:
        """The list that is drawn from in place of a range, if any. A new one has even weights."""
        if not self.listed:
            return None
        levels, _ = self.listed
        return tuple(levels.tolist())

    @levels.setter
    def levels(self, levels: Sequence[int] | None) -> None:
        self.set_levels(levels)

    @property
    def weights(self) -> tuple[float, ...] | None:
        """How often each of `levels` is drawn."""
        if not self.listed:
            return None
        _, weights = self.listed
        return tuple(weights.tolist())

    @weights.setter
    def weights(self, weights: Sequence[float] | Floats | None) -> None:
        self.draw_from(self.drawn, self.levels, weights)

    def set_levels(
        self, levels: Sequence[int] | None, weights: Sequence[float] | Floats | None = None
    ) -> None:
        """Draw the next fights from a list of levels, until `start_level` or `num_levels` is set.

        Args:
            levels: The levels' numbers. None draws from all the training levels.
            weights: How often each is drawn. By default, all equally.

        Raises:
            InputError: If a level is negative or kept for testing, or the weights do not fit.
        """
        self.draw_from(replace(self.drawn, start_level=0, num_levels=0), levels, weights)

    def draw_from(self, drawn: Levels, levels: Any = None, weights: Any = None) -> None:
        """Draw the next fights from the range `drawn`, or from `levels` at its difficulty."""
        spans = spans_of(drawn)
        probabilities = np.asarray([1.0])
        if levels is not None:
            if drawn.start_level or drawn.num_levels:
                raise InputError("give a list of levels, or start_level and num_levels: not both")
            numbers = _training_levels(levels)
            # A span is a run of consecutive levels. Each listed level is a span of one.
            spans = np.repeat(spans, len(numbers))
            spans["first"] = numbers
            spans["count"] = 1
            given = np.ones(len(numbers)) if weights is None else weights
            probabilities = read_weights(given, len(numbers), "level")
        elif weights is not None:
            raise InputError("weights are for a list of levels: give `levels` too")
        self.arena.change_levels(self.arena.source.drawing_from(drawn, spans, probabilities))
        self.drawn = drawn
        if levels is None:
            self.listed = ()
            self._amend_spec(**drawn.arguments(), levels=None, weights=None)
        else:
            self.listed = (spans["first"], probabilities)
            self._amend_spec(**drawn.arguments(), levels=spans["first"], weights=probabilities)


def names_levels(arguments: Mapping[str, Any]) -> bool:
    """Whether the arguments are those of levels, and not of a pool."""
    of_levels = [name for name in _LEVEL_ARGUMENTS if name in arguments]
    of_pools = [name for name in _POOL_ARGUMENTS if name in arguments]
    if of_levels and of_pools:
        raise InputError(f"give either {of_levels[0]} or {of_pools[0]}: a level has its own heroes")
    return bool(of_levels)


def refuse_opponent_policy(opponent_policy: PlayerPool, seats: int) -> None:
    """Raise InputError if the opponent is given a player although the caller plays both seats."""
    if seats == 2 and opponent_policy is not None:
        raise InputError("your own agents play both seats here: leave out opponent_policy")


def _training_levels(levels: Any) -> Any:
    """A user's list of levels as an array, checked to hold none of the test levels."""
    try:
        numbers = np.asarray(levels)
    except ValueError:
        numbers = np.empty(())  # Refused below, for its shape.
    if numbers.ndim != 1 or not len(numbers) or numbers.dtype.kind not in "iu":
        raise InputError("levels must be a list of one or more whole numbers")
    if not 0 <= numbers.min() <= numbers.max() < FIRST_TEST_LEVEL:
        raise InputError(
            f"levels go from 0 to {FIRST_TEST_LEVEL - 1:,}: the later ones are kept for testing"
        )
    return numbers
