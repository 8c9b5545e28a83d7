"""A starter hero file."""

import json
from pathlib import Path

import yaml

from duel_env.common.errors import InputError, require_choice
from duel_env.common.text import printable
from duel_env.common.writing import FORMAT, PathLike, write_csv, write_file
from duel_env.duel.hero import HERO_FORM, LARGEST_STAT, Hero
from duel_env.duel.powers import Power

_EXAMPLES = (
    Hero(
        "Ranger", 28, 8, 4, 2, 10, 6, "att(40%) charge(50%) boule(60%) def(50%)", ["pistol"], "bow"
    ),
    Hero("Witch", 24, 5, 3, 3, 12, 7, "boule(40%) charge(60%) def(30%)", ["born_mage", "stunner"]),
)
_HELP = f"""\
# Heroes for duel-env. Check this file with `duel heroes FILE`.
# Stats are whole numbers from 1 (damage: 0) to {LARGEST_STAT:_}. French field names work too.
# Powers: {", ".join(Power)}.
"""


def write_template(path: PathLike) -> None:
    """Write two example heroes in a new YAML, JSON, CSV or TSV file, by the path's ending."""
    kind = Path(path).suffix.lower()
    require_choice("file ending", kind, (".yaml", ".yml", ".json", ".csv", ".tsv"))
    if Path(path).exists():
        raise InputError(f"{printable(str(path))} already exists: choose another name")
    sheets = [hero.to_mapping() for hero in _EXAMPLES]
    document = {"format": FORMAT, "heroes": sheets}
    if kind in (".csv", ".tsv"):
        flat = [sheet | {"powers": ", ".join(sheet["powers"])} for sheet in sheets]
        rows = ([sheet.get(name) for name in HERO_FORM.fields] for sheet in flat)
        write_csv(path, list(HERO_FORM.fields), rows, "\t" if kind == ".tsv" else ",")
    elif kind == ".json":
        write_file(path, json.dumps(document, indent=1) + "\n")
    else:
        write_file(path, _HELP + yaml.safe_dump(document, sort_keys=False))
