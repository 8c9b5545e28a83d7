"""Reads and writes team files, each of which holds the two sides of one fight.

A file is a YAML or JSON *document* with `allies` and `enemies`, or a *table* with a row for each
character and a `side` column. A *sheet* is the fields of one character, and its *place* says where
it is in the file, for error messages. `Faults` collects errors, so that all are reported at once.
"""

import os
from collections.abc import Iterator, Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

from duel_env.common.errors import Faults, InputError, require_choice
from duel_env.common.language import N_, placed, tr
from duel_env.common.outputs import spare_runs
from duel_env.common.text import quote
from duel_env.common.writing import PathLike, json_text, write_file
from duel_env.parsing.documents import yaml_text
from duel_env.parsing.fields import Form, FormField, is_blank
from duel_env.parsing.sheets import (
    SheetTable,
    format_of,
    load_document,
    place_of,
    read_sheets,
    reading,
)
from duel_env.skirmish.character import CHARACTER_FORM, IN_POINTS, Character
from duel_env.skirmish.teams import SIDES, TEAMS_FORM, TEAMS_FORMAT, Teams, TeamsLike, find_teams

_SIDES = ("allies", "enemies")
_ENDINGS = (".yaml", ".yml", ".json")
_HALF_POINTS_FORMAT = 1  # The version of the format in which `life` and `damage` are half-points.
# A table's row: a character, and its side.
_ROW_FORM = Form(
    side=FormField(SIDES.read, ("camp", "team", "équipe"), required=True), **CHARACTER_FORM.fields
)


def choose_teams(scenario: TeamsLike, teams: TeamsLike | PathLike, **rules: Any) -> Teams:
    """The teams that an environment's or a command's arguments name.

    Args:
        scenario: The name of a built-in fight. Default: "patrol", unless there are `teams`.
        teams: A `Teams`, a mapping as in a team file, or a file's `Path`. A string is taken as
            the name of a scenario.
        **rules: Fields of `Teams` to replace. Those that are None are left as they are.
    """
    if scenario is not None and teams is not None:
        raise InputError(tr("give either a scenario or teams"))
    for name in rules:
        require_choice("argument", name, TEAMS_FORM.fields)
    chosen = scenario if teams is None else teams
    found = load_teams(chosen) if isinstance(chosen, os.PathLike) else find_teams(chosen)
    return replace(found, **{name: value for name, value in rules.items() if value is not None})


def team_file_text(teams: Teams) -> str:
    """The JSON file that `load_teams` reads back."""
    return json_text({"format": TEAMS_FORMAT} | teams.to_mapping())


def team_file_ending(path: PathLike) -> str:
    """The path's ending, which must be YAML's or JSON's: a table cannot hold a fight's fields."""
    ending = Path(path).suffix.lower()
    require_choice(N_("ending of a team file"), ending, _ENDINGS)
    return ending


def save_teams(path: PathLike, teams: Teams) -> None:
    """Write a team file, which `load_teams` reads back.

    Args:
        path: Where to write. Its ending chooses the format: `.yaml`, `.yml` or `.json`.
        teams: The fight.

    Raises:
        InputError: The ending is another, or the path is a file of a training run or a benchmark.
    """
    is_json = team_file_ending(spare_runs(path)) == ".json"
    content = {"format": TEAMS_FORMAT} | teams.to_mapping()
    write_file(path, json_text(content) if is_json else yaml_text(content))


def load_teams(path: PathLike) -> Teams:
    """Read the one fight of a team file.

    Args:
        path: A YAML or JSON file with `allies` and `enemies`, or else a CSV or a workbook with a
            row for each character and a `side` column.

    Returns:
        The fight.

    Raises:
        InputError: The file cannot be read or has mistakes, each of which is given with its place.
    """
    with reading(path) as faults:
        document = load_document(path, _ROW_FORM, faults)
        if isinstance(document, SheetTable):
            teams = _from_table(document, faults)
        else:
            teams = _from_document(document, faults)
    return teams


def _from_table(table: SheetTable, faults: Faults) -> Teams:
    if len(table.tabs) > 1:
        first, second = map(quote, table.tabs[:2])
        raise InputError(
            tr(
                "a team file holds one fight, but the tabs {first} and {second} each have one",
                first=first,
                second=second,
            )
        )
    rows = read_sheets(table, _ROW_FORM, _on_side, faults, TEAMS_FORMAT)
    _require_points(table, version=None, faults=faults)
    if faults.messages:
        raise InputError  # A side that lost its faulty rows would only add false faults.
    sides: dict[str, list[Character]] = {side: [] for side in _SIDES}
    for _place, (side, character) in rows:
        sides[side].append(character)
    return Teams.from_mapping(sides)


def _on_side(side: str, **fields: Any) -> tuple[str, Character]:
    """What a table's row stands for: a side, and a character."""
    return side, Character(**fields)


def _from_document(document: Any, faults: Faults) -> Teams:
    if isinstance(document, list) and len(document) == 1:
        [document] = document
    if not isinstance(document, Mapping):
        raise InputError(tr("a team file holds one fight, with its `allies` and its `enemies`"))
    _require_points(_sheets_of(document), format_of(document, TEAMS_FORMAT), faults)
    return Teams.from_mapping(document)


def _sheets_of(document: Mapping[str, Any]) -> list[tuple[str, Any]]:
    """The place and the sheet of each character of both sides."""
    sheets = []
    for key, side in document.items():
        if TEAMS_FORM.names.get(key) in _SIDES and isinstance(side, list):
            field = tr("field {key}", key=quote(key))
            for number, sheet in enumerate(side, start=1):
                character = place_of(sheet, tr("character {number}", number=number))
                sheets.append((placed(field, character), sheet))
    return sheets


def _require_points(sheets: list[tuple[str, Any]], version: int | None, faults: Faults) -> None:
    """Add a fault for each `life` or `damage`, unless the sheet or the file says `format: 1`.

    In that format these words mean half-points, while a player would mean points. We do not guess.
    """
    for place, sheet in sheets:
        found = list(_half_point_keys(sheet)) if isinstance(sheet, Mapping) else []
        if not found:
            continue
        with faults.at(place):
            if (format_of(sheet, TEAMS_FORMAT) or version) != _HALF_POINTS_FORMAT:
                for key, in_points in found:
                    faults.add(
                        tr(
                            "{place}: {key} may mean points or half-points: write"
                            " {in_points}, in the rulebook's points (or, for half-points,"
                            " give the file `format: 1`)",
                            place=place,
                            key=quote(key),
                            in_points=in_points,
                        )
                    )


def _half_point_keys(sheet: Mapping[str, Any]) -> Iterator[tuple[str, str]]:
    """Each `life` or `damage` key of a character or its spirits, with the field to use instead."""
    for key, value in sheet.items():
        name = CHARACTER_FORM.names.get(key)
        if name in IN_POINTS and not is_blank(value):
            yield key, IN_POINTS[name]
        elif name == "spirits" and isinstance(value, Mapping):
            for figures in value.values():
                if isinstance(figures, Mapping):
                    yield from _half_point_keys(figures)
