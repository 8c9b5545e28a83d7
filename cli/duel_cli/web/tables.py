"""The tables that a visitor edits, and the edits that change them. A cell need not be valid.

A table maps row ids to rows, and a row maps field names to text. "heroes" is for the duel, and
"allies" and "enemies" are the teams of a skirmish. Applying an edit gives its inverse, from which
the undo history is built.
"""

import uuid
from collections.abc import Sequence
from typing import Annotated, Literal, TypeAlias

from pydantic import BaseModel, Field

from duel_cli.web.sheets import LONGEST_CELL, MOST_CELLS, Cell, Cells, Key
from duel_env.common.errors import InputError
from duel_env.common.language import tr

# "settings" has the rows "rules" and "fight". Only release 0.2.0 added rows to "guests".
TableName: TypeAlias = Literal["heroes", "guests", "allies", "enemies", "settings"]
Tables: TypeAlias = dict[TableName, dict[Key, Cells]]


class Edit(BaseModel):
    """What happens to one row.

    Attributes:
        action: "set" merges `cells` into the row, where None deletes a cell. "add" makes a row of
            them, at `place` or else last.
    """

    action: Literal["set", "add", "remove"]
    table: TableName
    id: Key
    cells: Annotated[dict[Key, Cell | None], Field(max_length=MOST_CELLS)] = {}
    place: Annotated[int, Field(ge=0)] | None = None


def apply_edits(tables: Tables, edits: Sequence[Edit]) -> list[Edit]:
    """Change the tables in place.

    Returns:
        The edits that undo these, in the order in which to apply them.

    Raises:
        InputError: An edit is for a row that is not there, or adds one that is.
    """
    undoing = [_apply(tables, edit) for edit in edits]
    return undoing[::-1]


def additions(table: TableName, rows: Sequence[Cells]) -> list[Edit]:
    """The edits that add these rows, each under a new id."""
    return [
        Edit(
            action="add",
            table=table,
            id=f"r{uuid.uuid4().hex[:12]}",
            cells={name: text[:LONGEST_CELL] for name, text in row.items()},
        )
        for row in rows
    ]


def removals(tables: Tables, table: TableName) -> list[Edit]:
    """The edits that empty a table."""
    return [Edit(action="remove", table=table, id=row) for row in tables.get(table, {})]


def _apply(tables: Tables, edit: Edit) -> Edit:
    """Apply one edit, and return the one that undoes it."""
    rows = tables.setdefault(edit.table, {})
    if (edit.id in rows) == (edit.action == "add"):
        raise InputError(tr("that row of the table has been added or removed meanwhile"))

    if edit.action == "remove":
        place = list(rows).index(edit.id)
        cells = rows.pop(edit.id)
        return Edit(action="add", table=edit.table, id=edit.id, cells={**cells}, place=place)

    before = rows.get(edit.id, {})
    after = {name: text for name, text in (before | edit.cells).items() if text is not None}
    if len(after) > MOST_CELLS:
        raise InputError(tr("a row holds at most {most} cells", most=MOST_CELLS))
    if edit.action == "set":
        rows[edit.id] = after
        replaced = {name: before.get(name) for name in edit.cells}
        return Edit(action="set", table=edit.table, id=edit.id, cells=replaced)

    ordered = list(rows.items())
    ordered.insert(len(rows) if edit.place is None else edit.place, (edit.id, after))
    tables[edit.table] = dict(ordered)
    return Edit(action="remove", table=edit.table, id=edit.id)
