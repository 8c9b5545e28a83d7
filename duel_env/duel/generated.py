"""The generator's ranges, frozen with `DuelLevels-v0`, and its sheets as a hero's fields."""

import hashlib
import unicodedata
from collections.abc import Sequence
from numbers import Integral
from typing import Any

import numpy as np

from duel_env.common.arrays import Records
from duel_env.common.errors import InputError
from duel_env.common.language import tr
from duel_env.duel.chain import Chain
from duel_env.duel.engine.generator import SHEET, TIER, draw_sheets
from duel_env.duel.powers import powers_in
from duel_env.jit.dice import RANDOM_DICE
from duel_env.parsing.fields import read_text

_WEAPONS = (
    *("dagger", "staff", "sling", "frying pan", "rapier", "spear", "whip", "broom"),
    *("mace", "scythe", "halberd", "axe", "flail", "war hammer", "crowbar", "claymore"),
)

# The least and the most of hp, attack, damage, armour, max_mana, mana_speed and the powers' number.
USUAL = (16, 32), (3, 10), (2, 4), (2, 4), (6, 12), (3, 8), (0, 2)
_STRONG = (24, 40), (5, 12), (3, 6), (2, 4), (8, 14), (5, 10), (1, 3)
_WIDE = (10, 50), (1, 14), (1, 7), (1, 5), (3, 24), (1, 12), (0, 4)
_Ends = Sequence[tuple[int, int]]


def new_tier(
    hero: _Ends, opponent: _Ends, without: int = 0, seed: int = 0, chain: _Ends = ((4, 4), (5, 70))
) -> Records:
    """An array of one. `chain` has the ranges of the number of links, and of their percentages."""
    return np.array([(seed, without, [(*hero, *chain), (*opponent, *chain)])], TIER)


EASY = new_tier(USUAL, USUAL)
HARD = new_tier(USUAL, _STRONG, seed=1)
_NAMED = new_tier(USUAL, USUAL, seed=2)
# Not a difficulty: it shows the shipped agents heroes that no level has.
VARIED = new_tier(_WIDE, _WIDE, seed=3, chain=((1, 4), (5, 95)))


def named_sheet(name: object) -> dict[str, Any]:
    if isinstance(name, Integral) and not isinstance(name, bool):
        name = str(name)
    # An accent is one letter, whichever way a keyboard encodes it.
    if not (text := unicodedata.normalize("NFC", read_text(name))).strip():
        raise InputError(tr("a generated hero needs a name"))
    number = int.from_bytes(hashlib.sha256(text.encode()).digest()[:8], "big") >> 1
    return fields_of(drawn_sheets(_NAMED, number))[0] | {"name": text}


def drawn_sheets(tier: Records, number: int) -> Records:
    draw_sheets(tier, number, np.zeros(1, RANDOM_DICE), sheets := np.zeros(2, SHEET))
    return sheets


def fields_of(sheets: Records) -> list[dict[str, Any]]:
    """Those of each hero, but for its name."""
    return [_fields(dict(zip(SHEET.names or (), row, strict=True))) for row in sheets.tolist()]


def _fields(drawn: dict[str, Any]) -> dict[str, Any]:
    moves = drawn.pop("moves").tolist()
    percents = drawn.pop("percents").tolist()
    links: Any = tuple(link for link in zip(moves, percents, strict=True) if link[1])
    weapon = _WEAPONS[sum(percents) % len(_WEAPONS)]  # It has no effect, so it takes no roll.
    powers = powers_in(drawn["powers"])
    return drawn | {"behaviour": Chain(links), "powers": powers, "weapon": weapon}
