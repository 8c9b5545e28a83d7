"""The ranges from which heroes are generated, and turning a generated record into a hero's fields.

The compiled generator, in `engine/generator.py`, draws two heroes from a level's number and a
*tier*: a record of the ranges for both heroes, the powers to leave out, and a seed. It writes each
hero as a *sheet* record, with its stats, its powers and its chain's links.

The tiers are part of `DuelLevels-v0` and of "@name" heroes, so their values must not change.
"""

import hashlib
import unicodedata
from collections.abc import Sequence
from numbers import Integral
from typing import Any, NamedTuple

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

_Ends = Sequence[tuple[int, int]]


class _HeroRanges(NamedTuple):
    """The least and the most of each stat, and of the number of powers, in a tier's order."""

    hp: tuple[int, int]
    attack: tuple[int, int]
    damage: tuple[int, int]
    armour: tuple[int, int]
    max_mana: tuple[int, int]
    mana_speed: tuple[int, int]
    powers: tuple[int, int]


USUAL = _HeroRanges(
    hp=(16, 32),
    attack=(3, 10),
    damage=(2, 4),
    armour=(2, 4),
    max_mana=(6, 12),
    mana_speed=(3, 8),
    powers=(0, 2),
)
_STRONG = _HeroRanges(
    hp=(24, 40),
    attack=(5, 12),
    damage=(3, 6),
    armour=(2, 4),
    max_mana=(8, 14),
    mana_speed=(5, 10),
    powers=(1, 3),
)
_WIDE = _HeroRanges(
    hp=(10, 50),
    attack=(1, 14),
    damage=(1, 7),
    armour=(1, 5),
    max_mana=(3, 24),
    mana_speed=(1, 12),
    powers=(0, 4),
)


def new_tier(
    hero: _Ends, opponent: _Ends, without: int = 0, seed: int = 0, chain: _Ends = ((4, 4), (5, 70))
) -> Records:
    """Build a tier, as an array of one record.

    Args:
        hero: The least and the most of the hero's six stats, and of its number of powers.
        opponent: The same, for the opponent.
        without: The bits of the powers that are never drawn.
        seed: The seed of the generator's dice.
        chain: The ranges of a chain's number of links, and of their percentages.
    """
    ranges_by_seat = [list(hero) + list(chain), list(opponent) + list(chain)]
    return np.array([(seed, without, ranges_by_seat)], TIER)


EASY = new_tier(USUAL, USUAL)
HARD = new_tier(USUAL, _STRONG, seed=1)
_NAMED = new_tier(USUAL, USUAL, seed=2)
# Not a difficulty: it shows the shipped agents heroes that no level has.
VARIED = new_tier(_WIDE, _WIDE, seed=3, chain=((1, 4), (5, 95)))


def named_sheet(name: object) -> dict[str, Any]:
    """The fields of the hero "@name", whose level number is a hash of its name."""
    if isinstance(name, Integral) and not isinstance(name, bool):
        name = str(name)
    # An accent is one letter, whichever way a keyboard encodes it.
    text = unicodedata.normalize("NFC", read_text(name))
    if not text.strip():
        raise InputError(tr("a generated hero needs a name"))
    digest = hashlib.sha256(text.encode()).digest()
    number = int.from_bytes(digest[:8], "big") >> 1  # 63 bits, to fit a signed 64-bit integer.
    hero, _opponent = fields_of(drawn_sheets(_NAMED, number))
    return hero | {"name": text}


def drawn_sheets(tier: Records, number: int) -> Records:
    """The records of the hero and the opponent of one level."""
    dice = np.zeros(1, RANDOM_DICE)
    sheets = np.zeros(2, SHEET)
    draw_sheets(tier, number, dice, sheets)
    return sheets


def fields_of(sheets: Records) -> list[dict[str, Any]]:
    """For each generated record, the arguments of `Hero`, except its name."""
    return [_fields(dict(zip(SHEET.names or (), row, strict=True))) for row in sheets.tolist()]


def _fields(drawn: dict[str, Any]) -> dict[str, Any]:
    moves = drawn.pop("moves").tolist()
    percents = drawn.pop("percents").tolist()
    # The record has 0% past the chain's last link.
    links: Any = tuple(
        (move, percent) for move, percent in zip(moves, percents, strict=True) if percent
    )
    weapon = _WEAPONS[sum(percents) % len(_WEAPONS)]  # It has no effect, so it takes no roll.
    powers = powers_in(drawn["powers"])
    return drawn | {"behaviour": Chain(links), "powers": powers, "weapon": weapon}
