"""The source of all chance in both games: "dice" that are passed in to the compiled rules.

The rules call `roll`, `chance` and the other functions at the end of this file, which work with
three kinds of dice:

- Random dice sample, for the environments and the simulators.
- Scripted dice replay a list of rolls, for tests.
- Enumerating dice visit every outcome with its probability, for the exact solver.

So one copy of the rules both plays and gives the transition probabilities. The kind is known when
the caller is compiled, so the choice costs nothing at run time.
"""

from collections.abc import Callable
from typing import Annotated, Any, TypeAlias, TypeVar

import numpy as np
from numba.extending import overload

from duel_env.common.arrays import Ints
from duel_env.jit.compiling import HELPER_OPTIONS, inlined
from duel_env.jit.records import Float64, Int32, record_dtype

F = TypeVar("F", bound=Callable[..., Any])

_MOST_DRAWS = 64  # In a script, or in one play that is enumerated.
_COMPILED_ONLY = "dice are rolled only in compiled code"
_DrawList: TypeAlias = Annotated[Ints, (np.int32, (_MOST_DRAWS,))]


class RandomDice:
    """The state of a SplitMix64 generator."""

    state: Annotated[np.uint64, np.uint64]


class ScriptedDice:
    """A list of rolls to replay: the first `length` of `script`."""

    script: _DrawList
    length: Int32
    used: Int32  # It exceeds `length` if the rules asked for more rolls than were given.
    misfits: Int32  # How many of the rolls were values that their die cannot show.


class EnumeratingDice:
    """A depth-first walk of the tree of random draws in one "play", such as a turn.

    Call `first_outcome`. Then run the play from the same state again and again, reading
    `probability` after each run, until `next_outcome` is false. The branches advance as an
    odometer's digits do, the last draw fastest.
    """

    probability: Float64  # Of the outcome just played.
    depth: Int32  # Draws made in this play.
    known: Int32  # Draws whose branch is already chosen.
    most_faces: Int32  # Unless it is 0, that many evenly spread faces stand for a larger die.
    branch: _DrawList  # The branch that each draw takes, from 0.
    width: _DrawList  # How many branches each draw has.


Dice: TypeAlias = RandomDice | ScriptedDice | EnumeratingDice
RANDOM_DICE = record_dtype(RandomDice)
SCRIPTED_DICE = record_dtype(ScriptedDice)
ENUMERATING_DICE = record_dtype(EnumeratingDice)


def _by_kind(random: Any, scripted: Any, enumerating: Any) -> Callable[[F], F]:
    """Give a function one body for each kind of dice, through Numba's `overload`.

    The decorated function supplies only the signature and the docstring. Its own body never runs
    in compiled code.
    """

    def choose(dice: Any, *_: Any) -> Any:
        if "state" in dice.fields:
            return random
        return scripted if "script" in dice.fields else enumerating

    def register(signature: F) -> F:
        options = HELPER_OPTIONS | {"forceinline": True}
        overload(signature, jit_options=options, strict=False)(choose)
        # The source that `simd/vectoriser.py` reads. Its dice are always random.
        vars(signature)["py_func"] = random
        return signature

    return register


# Random dice: SplitMix64 (Steele, Lea and Flood, 2014), whose 8 bytes fit beside each fight.

_GOLDEN_GAMMA = np.uint64(0x9E3779B97F4A7C15)  # What each draw adds to the state.


@inlined
def _scramble(bits: np.uint64) -> np.uint64:
    """SplitMix64's output function, which mixes the bits of a state."""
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
    dice.state += _GOLDEN_GAMMA
    # The top 53 bits of the 64, which are as many as a float holds.
    return float(np.int64(_scramble(dice.state) >> np.uint64(11))) * 2.0**-53


def _random_roll(dice: RandomDice, sides: int, cap: int) -> int:
    return min(1 + int(uniform(dice) * sides), cap)


def _random_chance(dice: RandomDice, probability: float) -> bool:
    return uniform(dice) < probability


# Scripted dice.


@inlined
def _next_scripted(dice: ScriptedDice, low: int, high: int) -> int:
    """The script's next value, which should be from `low` to `high`."""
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
    """Set the dice for the first outcome of a play."""
    dice.probability = 1.0
    dice.depth = 0
    dice.known = 0


@inlined
def next_outcome(dice: EnumeratingDice) -> bool:
    """Set the dice for the next outcome of the play just made, if there is one."""
    # Find the last draw that has a branch left. Those after it start again from their first.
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
    """Make a draw among `width` branches. One that is new to this path takes its first."""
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
        # Cut the die into `most_faces` equal slices, and take the face in the middle of one.
        dice.probability /= dice.most_faces
        middle = 2 * _next_branch(dice, dice.most_faces) + 1  # Counted in half slices.
        # A middle that falls between two faces is rounded towards the centre, to keep the mean.
        inwards = middle > dice.most_faces
        return min(cap, 1 + (middle * sides - inwards) // (2 * dice.most_faces))
    value = 1 + _next_branch(dice, faces)
    ways = sides - faces + 1 if value == faces else 1  # The top face stands for all above it.
    dice.probability *= ways / sides
    return value


def _enumerated_pick(dice: EnumeratingDice, count: int) -> int:
    dice.probability /= count
    return _next_branch(dice, count)


def _enumerated_chance(dice: EnumeratingDice, probability: float) -> bool:
    happens = _next_branch(dice, 2) == 0
    dice.probability *= probability if happens else 1 - probability
    return happens


def _enumerated_pair(dice: EnumeratingDice, sides: int, other_sides: int) -> tuple[int, int]:
    """Three outcomes: the first roll is lower, equal or higher. It gives -1, 0 or 1 against 0."""
    won = _pairs_won(sides, other_sides, 0)
    lost = _pairs_won(other_sides, sides, 0)
    sign = _next_branch(dice, 3) - 1
    if sign > 0:
        pairs = won
    elif sign < 0:
        pairs = lost
    else:
        pairs = min(sides, other_sides)
    dice.probability *= pairs / (sides * other_sides)
    return sign, 0


def _enumerated_contest(dice: EnumeratingDice, sides: int, other_sides: int, edge: int) -> bool:
    """Ties are rolled again, so the chance to win is the share of wins among the other pairs."""
    won = _pairs_won(sides, other_sides, edge)
    lost = _pairs_won(other_sides, sides, -edge)
    return chance(dice, won / (won + lost))


# What the rules call.


@_by_kind(_random_roll, _scripted_roll, _enumerated_roll)
def capped_roll(dice: Dice, sides: int, cap: int) -> int:
    """A roll of 1..sides, lowered to `cap`. The capped faces are a single outcome."""
    raise TypeError(_COMPILED_ONLY)


@inlined
def roll(dice: Dice, sides: int) -> int:
    """A roll of 1..sides."""
    return capped_roll(dice, sides, sides)


def _rolled_pick(dice: Dice, count: int) -> int:
    return roll(dice, count) - 1


@_by_kind(_rolled_pick, _rolled_pick, _enumerated_pick)
def pick(dice: Dice, count: int) -> int:
    """A uniform index below `count`. Unlike a roll's faces, every index is always enumerated."""
    raise TypeError(_COMPILED_ONLY)


@_by_kind(_random_chance, _scripted_chance, _enumerated_chance)
def chance(dice: Dice, probability: float) -> bool:
    """True with this probability."""
    raise TypeError(_COMPILED_ONLY)


def _rolled_pair(dice: Dice, sides: int, other_sides: int) -> tuple[int, int]:
    return roll(dice, sides), roll(dice, other_sides)


@_by_kind(_rolled_pair, _rolled_pair, _enumerated_pair)
def opposed_rolls(dice: Dice, sides: int, other_sides: int) -> tuple[int, int]:
    """Two rolls that may only be compared: enumerating dice give their order, not their values."""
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
