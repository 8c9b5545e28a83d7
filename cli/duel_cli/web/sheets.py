"""The cells that a visitor types in, and the heroes, teams and rules that they make.

A sheet describes one hero or character, and arrives from the browser as a `Row` of text cells.
`Duel`, `League` and `Encounter` are what the screens send. Each parses its rows into the library's
objects, with a `Form` that has a reader for each field. A fault is an error message, and all are
raised together as `CellFaults`.
"""

import json
from collections.abc import Callable, Mapping, Sequence
from typing import Annotated, Any, TypeAlias, TypeVar

from pydantic import BaseModel, Field

from duel_agents.analysis.field import MOST_HEROES
from duel_env import Hero, InputError, Matchup, Rules
from duel_env.common.errors import Faults, warnings_at
from duel_env.common.language import tr
from duel_env.duel.hero import HERO_FORM
from duel_env.duel.rules import HOUSE_RULES
from duel_env.parsing.chain_syntax import LONGEST_CHAIN
from duel_env.parsing.documents import parse_json
from duel_env.parsing.fields import Form, FormField
from duel_env.skirmish import Character, Teams
from duel_env.skirmish.character import CHARACTER_FORM
from duel_env.skirmish.teams import TEAMS_FORM

T = TypeVar("T")

LONGEST_CELL = LONGEST_CHAIN + 1  # So that a longer one, cut to this, is still a fault.
MOST_CELLS = 40

Key: TypeAlias = Annotated[str, Field(pattern=r"^[a-z][\w-]{0,39}$")]
Cell: TypeAlias = Annotated[str, Field(max_length=LONGEST_CELL)]
Cells: TypeAlias = Annotated[dict[Key, Cell], Field(max_length=MOST_CELLS)]

_RULES_FORM = Form(**{name: FormField(rule.read) for name, rule in HOUSE_RULES.items()})
_SIDES = ("allies", "enemies")
_FIGHT_FORM = Form(**{name: f for name, f in TEAMS_FORM.fields.items() if name not in _SIDES})


class Row(BaseModel):
    id: Key
    cells: Cells


Rows: TypeAlias = Annotated[list[Row], Field(max_length=MOST_HEROES)]


class CellFaults(InputError):
    """Some cells are invalid. `cells` has the messages, by row id and then by field."""

    def __init__(self, cells: dict[str, dict[str, str]]) -> None:
        super().__init__(tr("First mend these cells:"))
        self.cells = cells


class _Reader:
    """Gathers the faults of several rows, so that all are marked at once."""

    def __init__(self) -> None:
        self.faults: dict[str, dict[str, str]] = {}

    def read(self, row: Row, form: Form, build: Callable[..., T]) -> T | None:
        """Build an object from a row's cells, or else note its faults and return None."""
        cells = {
            name: _typed(name, text)
            for name, text in row.cells.items()
            if name in form.fields and text.strip()
        }
        whole = Faults()
        label = row.cells.get("name", "").strip()[:60]
        with whole.at(), warnings_at(label or tr("a sheet")):
            return build(**form.read(cells))
        # A fault between two cells goes to the first.
        first = {next(iter(form.fields)): "\n".join(whole.messages)}
        self.faults[row.id] = form.faults_by_field(cells) or first
        return None

    def all(self, rows: Sequence[Row], form: Form, build: Callable[..., T]) -> list[T]:
        return [each for row in rows if (each := self.read(row, form, build)) is not None]

    def rules(self, cells: Cells) -> Rules:
        return self.read(Row(id="rules", cells=cells), _RULES_FORM, Rules) or Rules()

    def raise_any(self) -> None:
        if self.faults:
            raise CellFaults(self.faults)


def _typed(field: str, text: str) -> Any:
    """A cell's value: its text, but for spirits with stats of their own, which are JSON."""
    return parse_json(text) if field == "spirits" and text.startswith("{") else text.strip()


class Duel(BaseModel):
    """A hero against one opponent, or against several."""

    hero: Row
    opponent: Row | Annotated[Rows, Field(min_length=1)]
    rules: Cells

    def matchup(self) -> Matchup:
        reader = _Reader()
        opponents = [self.opponent] if isinstance(self.opponent, Row) else self.opponent
        heroes = reader.all([self.hero, *opponents], HERO_FORM, Hero)
        rules = reader.rules(self.rules)
        reader.raise_any()
        return Matchup.of(heroes[0], heroes[1:], rules=rules)


class League(BaseModel):
    """The table of heroes, with the house rules."""

    heroes: Rows
    rules: Cells = {}

    def read(self) -> tuple[list[Hero], Rules]:
        """Parse the heroes and the rules. Two heroes may not share a name."""
        reader = _Reader()
        names = set[str]()
        heroes = reader.all(self.heroes, HERO_FORM, Hero)
        rules = reader.rules(self.rules)
        for row in self.heroes:
            if (name := row.cells.get("name", "").strip()) and name in names:
                reader.faults.setdefault(row.id, {})["name"] = tr("another hero has this name")
            names.add(name)
        reader.raise_any()
        return heroes, rules


class Encounter(BaseModel):
    """The two teams of a skirmish, with the settings of their `fight`."""

    allies: Rows
    enemies: Rows
    fight: Cells

    def teams(self) -> Teams:
        reader = _Reader()
        allies = reader.all(self.allies, CHARACTER_FORM, Character)
        enemies = reader.all(self.enemies, CHARACTER_FORM, Character)
        fight: Any = reader.read(Row(id="fight", cells=self.fight), _FIGHT_FORM, dict)
        reader.raise_any()
        return Teams(tuple(allies), tuple(enemies), **fight)


def character_cells(character: Character) -> Cells:
    """A skirmish character as the text of its row."""
    sheet = character.to_mapping()
    return _as_text({"class_name": sheet.pop("class")} | sheet)


def fight_cells(teams: Teams) -> Cells:
    """The teams' settings, which are all but their characters, as text."""
    return _as_text({name: each for name, each in vars(teams).items() if name not in _SIDES})


def _as_text(sheet: Mapping[str, Any]) -> Cells:
    return {
        name: value if isinstance(value, str) else json.dumps(value)
        for name, value in sheet.items()
        if value is not None
    }
