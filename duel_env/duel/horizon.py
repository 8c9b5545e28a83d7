"""The default *horizon* of a duel: the number of turns after which it is truncated.

It is 500 turns for heroes of the usual size. Heroes with much life, weak blows or healing need
more, so the horizon is *fitted* to them, from a rough and generous estimate of their fight's
length. A *pairing* is the two heroes of a fight, with its rules.
"""

from collections.abc import Iterable, Iterator
from functools import lru_cache
from itertools import product

from duel_env.duel.difficulty import Difficulty, SeatRanges
from duel_env.duel.engine.traits import HEALS_AGAIN, TRAITS
from duel_env.duel.hero import Hero
from duel_env.duel.matchup import Pairing
from duel_env.duel.powers import Power
from duel_env.duel.rules import Rules
from duel_env.jit.tally import DEFAULT_MAX_TURNS

MOST_FITTED_TURNS = 20_000_000  # Under a second, between chains.

_TURNS_A_BLOW = 18  # The turns that are allowed for each blow to land.
_USUAL_ARMOUR = 4  # `_TURNS_A_BLOW` allows for this much armour. More makes a blow count for less.
_HEALER_SLOWDOWN = 20  # The estimate is multiplied by this where healing can undo a blow.


def fitted_horizon(pairings: Iterable[Pairing]) -> int:
    """The most turns that any of `pairings` needs, from 500 up to `MOST_FITTED_TURNS`."""
    needed = max(map(_turns_needed, pairings))
    return max(DEFAULT_MAX_TURNS, min(MOST_FITTED_TURNS, needed))


def episode_horizon(pairings: Iterable[Pairing]) -> int:
    """An environment's default `max_turns`. The fit is generous, so 500 serves up to twice that."""
    fitted = fitted_horizon(pairings)
    return fitted if fitted > 2 * DEFAULT_MAX_TURNS else DEFAULT_MAX_TURNS


@lru_cache(maxsize=64)
def level_horizon(difficulty: Difficulty, rules: Rules) -> int:
    """500 for our difficulties. For ranges, the `episode_horizon` of their slowest level."""
    if isinstance(difficulty, str):
        return DEFAULT_MAX_TURNS
    heroes = _slowest_heroes(difficulty.hero, difficulty.without)
    opponents = _slowest_heroes(difficulty.opponent, difficulty.without)
    return episode_horizon(Pairing(a, b, rules=rules) for a, b in product(heroes, opponents))


def _slowest_heroes(ranges: SeatRanges, without: tuple[Power, ...]) -> Iterator[Hero]:
    """The heroes of these ranges whose fights last longest.

    There are two: little mana makes weak fireballs, and much makes long charges and more healing.
    """
    healing = [power for power in Power if power.bit & HEALS_AGAIN and power not in without]
    for max_mana in ranges.max_mana:
        yield Hero(
            name="Slowest",
            hp=max(ranges.hp),
            attack=min(ranges.attack),
            damage=min(ranges.damage),
            armour=max(ranges.armour),
            max_mana=max_mana,
            mana_speed=min(ranges.mana_speed),
            behaviour="att(100%)",
            powers=healing[: max(ranges.powers)],
        )


def _turns_needed(pairing: Pairing) -> int:
    """The turns for both heroes to fall to the weakest blow, if it lands only seldom."""
    a = pairing.hero
    b = pairing.opponent
    blow = max(1, min(a.damage, b.damage, a.mana_speed, b.mana_speed, a.max_mana, b.max_mana))
    guarded = max(1, blow * _USUAL_ARMOUR // max(a.armour, b.armour, _USUAL_ARMOUR))
    charging = max(2 * hero.max_mana // hero.mana_speed for hero in (a, b))  # For a full fireball.
    turns = max(_TURNS_A_BLOW, charging) * (a.hp + b.hp) // guarded
    # Where healing comes from mana, too little of it cannot undo even such a blow.
    mana_a_blow = max(a.max_mana, b.max_mana) // blow
    divisor = pairing.rules.healing_divisor
    if any(TRAITS[power].may_heal_again(mana_a_blow, divisor) for power in a.powers | b.powers):
        turns *= _HEALER_SLOWDOWN
    return turns
