"""The default number of turns after which a duel is cut off."""

from collections.abc import Iterable

from duel_env.duel.engine.traits import HEALS_AGAIN
from duel_env.duel.matchup import Pairing
from duel_env.jit.tally import DEFAULT_MAX_TURNS

MOST_FITTED_TURNS = 20_000_000  # Under a second, between chains.

_TURNS_A_BLOW = 18
_USUAL_ARMOUR = 4  # That figure allows for this much.
_HEALER_SLOWDOWN = 20


def fitted_horizon(pairings: Iterable[Pairing]) -> int:
    """The longest that any of `pairings` needs, and 500 at the least."""
    return max(DEFAULT_MAX_TURNS, min(MOST_FITTED_TURNS, max(map(_turns_needed, pairings))))


def episode_horizon(pairings: Iterable[Pairing]) -> int:
    """An environment's. The fit is generous, so 500 serves up to twice that, and for any level."""
    fitted = fitted_horizon(pairings)
    return fitted if fitted > 2 * DEFAULT_MAX_TURNS else DEFAULT_MAX_TURNS


def _turns_needed(pairing: Pairing) -> int:
    """The turns for both heroes to fall to the weakest blow, if it lands only seldom."""
    a, b = pairing.hero, pairing.opponent
    blow = max(1, min(a.damage, b.damage, a.mana_speed, b.mana_speed, a.max_mana, b.max_mana))
    guarded = max(1, blow * _USUAL_ARMOUR // max(a.armour, b.armour, _USUAL_ARMOUR))
    charging = max(2 * hero.max_mana // hero.mana_speed for hero in (a, b))  # For a full fireball.
    turns = max(_TURNS_A_BLOW, charging) * (a.hp + b.hp) // guarded
    healing = max(a.max_mana, b.max_mana) // pairing.rules.healing_divisor
    if healing >= blow and any(power.bit & HEALS_AGAIN for power in a.powers | b.powers):
        turns *= _HEALER_SLOWDOWN  # A turn's healing can undo such a blow.
    return turns
