"""After how many turns a simulated duel is called a draw."""

from collections.abc import Iterable

from duel_agents.budget import Budget
from duel_env.common.errors import require_whole
from duel_env.duel.engine.traits import TRAITS
from duel_env.duel.matchup import Pairing
from duel_env.jit.tally import DEFAULT_MAX_TURNS, MOST_TURNS

MOST_SCRIPTED_TURNS = 20_000_000  # Under a second.
MOST_ASKED_TURNS = 30_000  # With a policy to ask on each of them: a few seconds.
# Armour can absorb all but a rare blow, and the sheets do not show how rare. Scripted fights that
# seem to stall get this long to end.
OVERTIME = 20_000

_TURNS_A_BLOW = 18
_USUAL_ARMOUR = 4  # That figure allows for this much.
_HEALER_SLOWDOWN = 20
_MANA_A_LIFE = [(power, traits.least_mana) for power, traits in TRAITS.items() if traits.least_mana]


def cut_off(pairings: Iterable[Pairing], budget: Budget, most: int = MOST_SCRIPTED_TURNS) -> int:
    """The user's, or else the longest that `pairings` need, from 500 up to `most`."""
    if budget.max_turns is not None:
        return require_whole("max_turns", budget.max_turns, 1, MOST_TURNS)
    return max(DEFAULT_MAX_TURNS, min(most, max(map(_turns_needed, pairings))))


def _turns_needed(pairing: Pairing) -> int:
    """Enough for both heroes to fall to the weakest blow of either, if it lands only seldom."""
    a, b = pairing.hero, pairing.opponent
    blow = max(1, min(a.damage, b.damage, a.mana_speed, b.mana_speed, a.max_mana, b.max_mana))
    guarded = max(1, blow * _USUAL_ARMOUR // max(a.armour, b.armour, _USUAL_ARMOUR))
    turns = _TURNS_A_BLOW * (a.hp + b.hp) // guarded
    for power, mana in _MANA_A_LIFE:
        if max(a.max_mana, b.max_mana) // mana >= blow and (power in a.powers or power in b.powers):
            turns *= _HEALER_SLOWDOWN  # A turn's healing can undo such a blow.
    return turns if pairing.compiled else min(turns, MOST_ASKED_TURNS)
