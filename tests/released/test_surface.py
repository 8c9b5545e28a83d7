"""A program that follows a release's README and docs keeps working."""

import json

from support import FIXTURES
from surface import surface

RELEASED = json.loads((FIXTURES / "surface.json").read_text())


def breaks(released, present):
    """What a caller of `released` could trip on."""
    for name, old in released.items():
        if (new := present.get(name)) is None or (old and not new):
            yield f"{name} is gone"
        elif old:
            yield from (f"{name} lost {each}" for each in old["names"] if each not in new["names"])
            yield from (f"{name} needs {p}" for p in new["required"] if p not in old["required"])
            if new["positional"][: len(old["positional"])] != old["positional"]:
                yield f"{name} takes its arguments in another order"


def test_every_released_name_parameter_and_flag_is_still_there():
    assert list(breaks(RELEASED, surface())) == []


def test_each_kind_of_break_would_be_noticed():
    changed = {name: entry for name, entry in RELEASED.items() if name != "duel_env.Hero.hp"}
    changed["duel_training.report"] = {
        "positional": ["out", "folder"],
        "names": ["out", "folder", "plot"],
        "required": ["folder"],
    }
    assert list(breaks(RELEASED, changed)) == [
        "duel_env.Hero.hp is gone",
        "duel_training.report lost run",
        "duel_training.report needs folder",
        "duel_training.report takes its arguments in another order",
    ]
