"""The arguments of the duel's environments, as their attributes."""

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

_SET_POOL = "set_pool() changes the pool"
_OF_LEVELS = ("difficulty", "start_level", "num_levels", "levels")
_OF_POOLS = ("hero", "opponent", "scenario")


class DuelSettings:
    """A change holds from each environment's next fight, but for the cut-off's: at once."""

    arena: Any
    spec: Any
    observation = Fixed()

    @property
    def seats(self) -> int:
        """How many of a fight's two seats the caller plays."""
        return int(self.arena.seats)

    @property
    def rules(self) -> Rules:
        return self.arena.source.pairings[0].rules  # type: ignore[no-any-return]

    @rules.setter
    def rules(self, _: Rules) -> None:
        raise InputError("rules cannot be changed: make a new environment")

    @property
    def max_turns(self) -> int:
        return int(self.arena.max_turns)

    @max_turns.setter
    def max_turns(self, turns: int) -> None:
        self.arena.max_turns = require_whole("max_turns", turns, 1, MOST_TURNS)
        self.arena.fits_horizon = False
        self._amend_spec(max_turns=self.max_turns)

    max_cycles = max_turns  # PettingZoo's name.

    def _amend_spec(self, **arguments: Any) -> None:
        """Keep the spec in step with changed arguments. None takes one out."""
        if self.spec is not None:
            given = self.spec.kwargs | arguments
            kept = {k: v for k, v in given.items() if v is not None or k not in arguments}
            self.spec = replace(self.spec, kwargs=kept)


class PoolSettings(DuelSettings):
    shared_methods: ClassVar[tuple[str, ...]] = ("set_pool",)  # They act on all of a batch.
    hero, opponent, opponent_policy, scenario = (Fixed(_SET_POOL) for _ in range(4))
    _named: dict[str, Any]  # The arguments that gave the pool.

    @property
    def matchup(self) -> Matchup:
        """The pool, in the order of `info["opponent"]`, and with the weights that it was given."""
        return self.arena.source.matchup  # type: ignore[no-any-return]

    @matchup.setter
    def matchup(self, _: Matchup) -> None:
        raise InputError(f"matchup cannot be changed: {_SET_POOL}")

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
        """Draw the next fights from another pool, which is named as for `gym.make`.

        Without a `scenario`, the heroes, opponents and players that are left out stay. The rules
        always do.
        """
        refuse_opponent_policy(opponent_policy, self.seats)
        named: dict[str, Any] = {"hero": hero, "opponent": opponent}
        named |= {"opponent_policy": opponent_policy, "scenario": scenario}
        if scenario is None:
            kept = self._named
            if opponent is not None and not isinstance(kept["scenario"], str | None):
                kept = {"hero": self.matchup.heroes}  # Of a Matchup.
            named = {name: kept.get(name) if new is None else new for name, new in named.items()}
        if (matchup := Matchup.of(**named)).rules not in (Rules(), self.rules):
            raise InputError("that matchup has other rules than this environment: make a new one")
        self.arena.change_matchup(matchup.under(self.rules), weights)
        self._named = named
        self._amend_spec(**named, **self.rules.entry, weights=weights)

    def _name_pool(
        self, hero: Any, opponent: Any, opponent_policy: Any, scenario: Any, rules: RulesLike
    ) -> Matchup:
        self._named = {"hero": hero, "opponent": opponent}
        self._named |= {"opponent_policy": opponent_policy, "scenario": scenario}
        return Matchup.of(**self._named, rules=rules)


class _OfLevels:
    """A field of `Levels`, as an attribute."""

    def __set_name__(self, _: type, name: str) -> None:
        self._name = name

    def __get__(self, env: Any, _: type | None = None) -> Any:
        return self if env is None else getattr(env.drawn, self._name)

    def __set__(self, env: Any, value: object) -> None:
        listed = env.listed if self._name == "difficulty" else ()
        env.draw_from(replace(env.drawn, **{self._name: value}), *listed)


class LevelSettings(DuelSettings):
    shared_methods: ClassVar[tuple[str, ...]] = ("set_levels",)
    difficulty = _OfLevels()
    start_level = _OfLevels()
    num_levels = _OfLevels()

    opponent_policy = Fixed()
    drawn: Levels
    listed: tuple[Any, ...] = ()  # The levels and the weights that `set_levels` was given.

    @property
    def levels(self) -> tuple[int, ...] | None:
        """The list that is drawn from in place of a range, if any. A new one has even weights."""
        return tuple(self.listed[0].tolist()) if self.listed else None

    @levels.setter
    def levels(self, levels: Sequence[int] | None) -> None:
        self.set_levels(levels)

    @property
    def weights(self) -> tuple[float, ...] | None:
        """How often each of `levels` is drawn."""
        return tuple(self.listed[1].tolist()) if self.listed else None

    @weights.setter
    def weights(self, weights: Sequence[float] | Floats | None) -> None:
        self.draw_from(self.drawn, self.levels, weights)

    def set_levels(
        self, levels: Sequence[int] | None, weights: Sequence[float] | Floats | None = None
    ) -> None:
        """Draw the next fights from these levels, until `start_level` or `num_levels` is set."""
        self.draw_from(replace(self.drawn, start_level=0, num_levels=0), levels, weights)

    def draw_from(self, drawn: Levels, levels: Any = None, weights: Any = None) -> None:
        spans = spans_of(drawn)
        probabilities = np.asarray([1.0])
        if levels is not None:
            if drawn.start_level or drawn.num_levels:
                raise InputError("give a list of levels, or start_level and num_levels: not both")
            numbers = _training_levels(levels)
            spans = np.repeat(spans, len(numbers))
            spans["first"] = numbers
            spans["count"] = 1
            given = np.ones(len(numbers)) if weights is None else weights
            probabilities = read_weights(given, len(numbers), "level")
        elif weights is not None:
            raise InputError("weights are for a list of levels: give `levels` too")
        self.arena.change_levels(self.arena.source.drawing_from(drawn, spans, probabilities))
        self.drawn = drawn
        self.listed = () if levels is None else (spans["first"], probabilities)
        listed = dict(zip(("levels", "weights"), self.listed or (None, None), strict=True))
        self._amend_spec(**drawn.arguments(), **listed)


def names_levels(arguments: Mapping[str, Any]) -> bool:
    """Whether the arguments are those of levels, and not of a pool."""
    of_levels, of_pools = ([n for n in each if n in arguments] for each in (_OF_LEVELS, _OF_POOLS))
    if of_levels and of_pools:
        raise InputError(f"give either {of_levels[0]} or {of_pools[0]}: a level has its own heroes")
    return bool(of_levels)


def refuse_opponent_policy(opponent_policy: PlayerPool, seats: int) -> None:
    if seats == 2 and opponent_policy is not None:
        raise InputError("your own agents play both seats here: leave out opponent_policy")


def _training_levels(levels: Any) -> Any:
    try:
        numbers = np.asarray(levels)
    except ValueError:
        numbers = np.empty(())
    if numbers.ndim != 1 or not len(numbers) or numbers.dtype.kind not in "iu":
        raise InputError("levels must be a list of one or more whole numbers")
    if not 0 <= numbers.min() <= numbers.max() < FIRST_TEST_LEVEL:
        raise InputError(
            f"levels go from 0 to {FIRST_TEST_LEVEL - 1:,}: the later ones are kept for testing"
        )
    return numbers
