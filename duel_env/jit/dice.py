"""All chance in both games goes through dice that are passed in.

Random dice sample, scripted dice replay a list, and enumerating dice visit every outcome with
its probability. The kind is known when a kernel is compiled, so the choice costs nothing.
"""

from collections.abc import Callable
from typing import Annotated, Any, TypeAlias, TypeVar

import numpy as np
from numba.extending import overload

from duel_env.common.arrays import Ints
from duel_env.jit.compiling import HELPER_OPTIONS, inlined
from duel_env.jit.records import Float64, Int32, record_dtype

F = TypeVar("F", bound=Callable[..., Any])

_MOST_DRAWS = 64
_COMPILED_ONLY = "dice are rolled only in compiled code"
_DrawList: TypeAlias = Annotated[Ints, (np.int32, (_MOST_DRAWS,))]


class RandomDice:
    state: Annotated[np.uint64, np.uint64]


class ScriptedDice:
    script: _DrawList
    length: Int32
    used: Int32  # Above `length` if the rules asked for more rolls than were given.
    misfits: Int32  # Rolls given that their die cannot show.


class EnumeratingDice:
    """An odometer over the draws of one play: replay, then `next_outcome`, until it is done."""

    probability: Float64  # Of the outcome just played.
    depth: Int32  # Draws made in this play.
    known: Int32  # Draws whose branch is already chosen.
    most_faces: Int32  # Unless it is 0, that many evenly spread faces stand for a larger die.
    branch: _DrawList
    width: _DrawList


Dice: TypeAlias = RandomDice | ScriptedDice | EnumeratingDice
RANDOM_DICE = record_dtype(RandomDice)
SCRIPTED_DICE = record_dtype(ScriptedDice)
ENUMERATING_DICE = record_dtype(EnumeratingDice)


def _by_kind(random: Any, scripted: Any, enumerating: Any) -> Callable[[F], F]:
    """Give the decorated signature one body for each kind of dice."""

    def choose(dice: Any, *_: Any) -> Any:
        if "state" in dice.fields:
            return random
        return scripted if "script" in dice.fields else enumerating

    def register(signature: F) -> F:
        options = HELPER_OPTIONS | {"forceinline": True}
        overload(signature, jit_options=options, strict=False)(choose)
        vars(signature)["py_func"] = random  # For lanes, whose dice are always random.
        return signature

    return register


# Random dice: SplitMix64 (Steele, Lea and Flood, 2014), whose 8 bytes fit beside each fight.


@inlined
def _scramble(bits: np.uint64) -> np.uint64:
    bits = (bits ^ (bits >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    bits = (bits ^ (bits >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    return bits ^ (bits >> np.uint64(31))


@inlined
def seed_fight(dice: RandomDice, seed: int, number: int) -> None:
    """Give fight `number` a stream of its own, whichever thread plays it."""
    dice.state = _scramble(np.uint64(seed) + _scramble(np.uint64(number)))


@inlined
def uniform(dice: RandomDice) -> float:
    """A number from 0 up to, but not including, 1."""
    dice.state += np.uint64(0x9E3779B97F4A7C15)
    return float(np.int64(_scramble(dice.state) >> np.uint64(11))) * 2.0**-53


def _random_roll(dice: RandomDice, sides: int, cap: int) -> int:
    return min(1 + int(uniform(dice) * sides), cap)


def _random_chance(dice: RandomDice, probability: float) -> bool:
    return uniform(dice) < probability


# Scripted dice.


@inlined
def _next_scripted(dice: ScriptedDice, low: int, high: int) -> int:
    # Past the script's end the rolls vary, so that no loop of ties goes on for ever.
    value = int(dice.script[dice.used]) if dice.used < dice.length else low + dice.used % 2
    dice.used += 1
    dice.misfits += not low <= value <= high
    return value


def _scripted_roll(dice: ScriptedDice, sides: int, cap: int) -> int:
    return min(_next_scripted(dice, 1, sides), cap)


def _scripted_chance(dice: ScriptedDice, probability: float) -> bool:
    return _next_scripted(dice, 0, 1) == 1


# Enumerating dice.


@inlined
def first_outcome(dice: EnumeratingDice) -> None:
    dice.probability = 1.0
    dice.depth = dice.known = 0


@inlined
def next_outcome(dice: EnumeratingDice) -> bool:
    """Set the dice for the next outcome of the play just made, if there is one."""
    last = dice.depth - 1
    while last >= 0 and dice.branch[last] + 1 == dice.width[last]:
        last -= 1
    if last >= 0:
        dice.branch[last] += 1
    dice.probability = 1.0
    dice.depth = 0
    dice.known = last + 1
    return last >= 0


@inlined
def _next_branch(dice: EnumeratingDice, width: int) -> int:
    depth = dice.depth
    dice.depth += 1
    if depth >= dice.known:
        dice.branch[depth] = 0
        dice.width[depth] = width
    return int(dice.branch[depth])


@inlined
def _pairs_won(sides: int, other_sides: int, edge: int) -> int:
    """In how many pairs of rolls the first, plus `edge`, is higher."""
    return _ramp_sum(sides + edge - 1, other_sides) - _ramp_sum(edge - 1, other_sides)


@inlined
def _ramp_sum(last: int, cap: int) -> int:
    """The sum of min(k, cap) for k from 1 to `last`."""
    rising = max(0, min(last, cap))
    return rising * (rising + 1) // 2 + max(0, last - cap) * cap


@inlined
def chance_higher(sides: int, other_sides: int) -> float:
    """The probability that the first of two dice is the higher."""
    return _pairs_won(sides, other_sides, 0) / (sides * other_sides)


def _enumerated_roll(dice: EnumeratingDice, sides: int, cap: int) -> int:
    faces = min(sides, cap)
    if 0 < dice.most_faces < faces:
        dice.probability /= dice.most_faces
        middle = 2 * _next_branch(dice, dice.most_faces) + 1
        inwards = middle > dice.most_faces  # Rounds a middle between two faces, to keep the mean.
        return min(cap, 1 + (middle * sides - inwards) // (2 * dice.most_faces))
    value = 1 + _next_branch(dice, faces)
    dice.probability *= (sides - faces + 1 if value == faces else 1) / sides
    return value


def _enumerated_pick(dice: EnumeratingDice, count: int) -> int:
    dice.probability /= count
    return _next_branch(dice, count)


def _enumerated_chance(dice: EnumeratingDice, probability: float) -> bool:
    happens = _next_branch(dice, 2) == 0
    dice.probability *= probability if happens else 1 - probability
    return happens


def _enumerated_pair(dice: EnumeratingDice, sides: int, other_sides: int) -> tuple[int, int]:
    won, lost = _pairs_won(sides, other_sides, 0), _pairs_won(other_sides, sides, 0)
    sign = _next_branch(dice, 3) - 1
    pairs = won if sign > 0 else lost if sign < 0 else min(sides, other_sides)
    dice.probability *= pairs / (sides * other_sides)
    return sign, 0


def _enumerated_contest(dice: EnumeratingDice, sides: int, other_sides: int, edge: int) -> bool:
    won, lost = _pairs_won(sides, other_sides, edge), _pairs_won(other_sides, sides, -edge)
    return chance(dice, won / (won + lost))


# What the rules call.


@_by_kind(_random_roll, _scripted_roll, _enumerated_roll)
def capped_roll(dice: Dice, sides: int, cap: int) -> int:
    """A roll of 1..sides, lowered to `cap`. The capped faces are a single outcome."""
    raise TypeError(_COMPILED_ONLY)


@inlined
def roll(dice: Dice, sides: int) -> int:
    return capped_roll(dice, sides, sides)


def _rolled_pick(dice: Dice, count: int) -> int:
    return roll(dice, count) - 1


@_by_kind(_rolled_pick, _rolled_pick, _enumerated_pick)
def pick(dice: Dice, count: int) -> int:
    """One of `count` things, from 0. They have no order, so none can stand for its neighbours."""
    raise TypeError(_COMPILED_ONLY)


@_by_kind(_random_chance, _scripted_chance, _enumerated_chance)
def chance(dice: Dice, probability: float) -> bool:
    raise TypeError(_COMPILED_ONLY)


def _rolled_pair(dice: Dice, sides: int, other_sides: int) -> tuple[int, int]:
    return roll(dice, sides), roll(dice, other_sides)


@_by_kind(_rolled_pair, _rolled_pair, _enumerated_pair)
def opposed_rolls(dice: Dice, sides: int, other_sides: int) -> tuple[int, int]:
    """Two rolls, only to be compared: enumerated ones are right in their order alone."""
    raise TypeError(_COMPILED_ONLY)


def _rolled_contest(dice: Dice, sides: int, other_sides: int, edge: int) -> bool:
    lead = 0
    while lead == 0:
        lead = roll(dice, sides) + edge - roll(dice, other_sides)
    return lead > 0


@_by_kind(_rolled_contest, _rolled_contest, _enumerated_contest)
def wins_contest(dice: Dice, sides: int, other_sides: int, edge: int) -> bool:
    """Whether the first die plus `edge` beats the second, ties being rolled again."""
    raise TypeError(_COMPILED_ONLY)
