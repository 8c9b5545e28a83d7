"""The sheets that the generator draws, as a hero's fields."""

import hashlib
import unicodedata
from numbers import Integral
from typing import Any

import numpy as np

from duel_env.common.errors import InputError
from duel_env.duel.chain import Chain
from duel_env.duel.engine.generator import NAMED, SHEET, draw_sheets
from duel_env.duel.powers import powers_in
from duel_env.jit.dice import RANDOM_DICE
from duel_env.parsing.fields import read_text

_WEAPONS = (
    *("dagger", "staff", "sling", "frying pan", "rapier", "spear", "whip", "broom"),
    *("mace", "scythe", "halberd", "axe", "flail", "war hammer", "crowbar", "claymore"),
)


def named_sheet(name: object) -> dict[str, Any]:
    if isinstance(name, Integral) and not isinstance(name, bool):
        name = str(name)
    # An accent is one letter, whichever way a keyboard encodes it.
    if not (text := unicodedata.normalize("NFC", read_text(name))).strip():
        raise InputError("a generated hero needs a name")
    number = int.from_bytes(hashlib.sha256(text.encode()).digest()[:8], "big") >> 1
    return generated_sheets(NAMED, number)[0] | {"name": text}


def generated_sheets(tier: int, number: int) -> list[dict[str, Any]]:
    """Both seats', without their names."""
    draw_sheets(tier, number, np.zeros(1, RANDOM_DICE), sheets := np.zeros(2, SHEET))
    return [_fields(dict(zip(SHEET.names or (), row, strict=True))) for row in sheets.tolist()]


def _fields(drawn: dict[str, Any]) -> dict[str, Any]:
    moves, percents = drawn.pop("moves").tolist(), drawn.pop("percents").tolist()
    links: Any = tuple(link for link in zip(moves, percents, strict=True) if link[1])
    weapon = _WEAPONS[sum(percents) % len(_WEAPONS)]  # It has no effect, so it takes no roll.
    powers = powers_in(drawn["powers"])
    return drawn | {"behaviour": Chain(links), "powers": powers, "weapon": weapon}
