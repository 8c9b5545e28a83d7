"""The 76 actions: what each does, and what chains call it."""

from typing import NamedTuple

import numpy as np

SLOTS = 8  # A side's characters are 0..3, and each one's pet is 4 further on.
CHARACTERS = 4

WAIT, AIM, AREA, CHARGE, SHIELD, SUMMON, HIDE, SWAP, FLEE = range(9)  # Verbs.
ATTACK, DEFEND, HEAL, BUFF, DEBUFF, CONTROL, GUARD = range(7)  # Kinds. All but GUARD are rolls.
ROLL_KINDS = 6
EITHER, PHYSICAL, MAGIC = range(3)  # Types of damage and of shield.
ALL_TARGETS = SLOTS

KIND_NAMES = ("attack", "defend", "heal", "buff", "debuff", "control", "guard")
SPIRIT_NAMES = ("earth", "fire", "wind", "water")

_KIND_TOKENS = ("att", "def", "soin", "buff", "debuff", "controle", "garde")


class Action(NamedTuple):
    token: str
    alias: str
    verb: int
    kind: int = 0
    number: int = 0  # The target's slot, the area's size, the shield's type or the spirit.


ACTIONS = (
    Action("passe", "wait", WAIT),
    *(
        Action(_KIND_TOKENS[kind], KIND_NAMES[kind], AIM, kind, slot)
        for kind in (ATTACK, CONTROL, DEBUFF, BUFF, HEAL, GUARD)
        for slot in range(SLOTS)
    ),
    *(
        Action(f"{_KIND_TOKENS[kind]}_{french}", f"{KIND_NAMES[kind]}_{english}", AREA, kind, size)
        for kind in (ATTACK, DEBUFF, BUFF, HEAL)
        for french, english, size in (("2", "2", 2), ("3", "3", 3), ("zone", "all", ALL_TARGETS))
    ),
    *(
        Action(f"charge_{_KIND_TOKENS[kind]}", f"charge_{KIND_NAMES[kind]}", CHARGE, kind)
        for kind in range(ROLL_KINDS)
    ),
    Action("bouclier_physique", "shield_physical", SHIELD, number=PHYSICAL),
    Action("bouclier_magique", "shield_magic", SHIELD, number=MAGIC),
    *(
        Action(token, SPIRIT_NAMES[spirit], SUMMON, number=spirit)
        for spirit, token in enumerate(("terre", "feu", "vent", "eau"))
    ),
    Action("furtif", "hide", HIDE),
    Action("arme", "swap", SWAP),
    Action("fuite", "flee", FLEE),
)
ACTION_COUNT = len(ACTIONS)
ACTION_NAMES = tuple(f"{a.alias}@{a.number}" if a.verb == AIM else a.alias for a in ACTIONS)

# Each token's first action. A chain's link holds that, and the engine adds the target's slot.
TOKEN_ACTIONS = {action.token: number for number, action in reversed(list(enumerate(ACTIONS)))}
TOKENS = tuple(sorted(TOKEN_ACTIONS, key=TOKEN_ACTIONS.__getitem__))

VERB_OF, KIND_OF, NUMBER_OF = (np.array([a[i] for a in ACTIONS], np.int8) for i in (2, 3, 4))
