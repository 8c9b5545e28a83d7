"""Reading and writing team files."""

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
_ROW_FORM = Form(
    side=FormField(SIDES.read, ("camp", "team", "équipe"), required=True), **CHARACTER_FORM.fields
)


def choose_teams(scenario: TeamsLike, teams: TeamsLike | PathLike, **rules: Any) -> Teams:
    """The teams that an environment's or a command's arguments name, with their `rules`."""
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
    """Not a table's, which has no place for the fields of the fight."""
    require_choice(N_("ending of a team file"), ending := Path(path).suffix.lower(), _ENDINGS)
    return ending


def save_teams(path: PathLike, teams: Teams) -> None:
    """Write a YAML or JSON file, by the path's ending, for `load_teams`."""
    is_json = team_file_ending(spare_runs(path)) == ".json"
    content = {"format": TEAMS_FORMAT} | teams.to_mapping()
    write_file(path, json_text(content) if is_json else yaml_text(content))


def load_teams(path: PathLike) -> Teams:
    """The one fight of a YAML or JSON file, or of a table with a `side` column."""
    with reading(path) as faults:
        document = load_document(path, _ROW_FORM, faults)
        if isinstance(document, SheetTable):
            teams = _from_table(document, faults)
        else:
            teams = _from_document(document, faults)
    return teams


def _from_table(table: SheetTable, faults: Faults) -> Teams:
    if table.tabs[1:]:
        first, second = map(quote, table.tabs[:2])
        raise InputError(
            tr(
                "a team file holds one fight, but the tabs {first} and {second} each have one",
                first=first,
                second=second,
            )
        )
    rows = read_sheets(table, _ROW_FORM, _on_side, faults, TEAMS_FORMAT)
    _require_points(table, None, faults)
    if faults.messages:
        raise InputError  # A side that lost its faulty rows would only add false faults.
    return Teams.from_mapping({s: [c for _, (side, c) in rows if side == s] for s in _SIDES})


def _on_side(side: str, **fields: Any) -> tuple[str, Character]:
    return side, Character(**fields)


def _from_document(document: Any, faults: Faults) -> Teams:
    if isinstance(document, list) and len(document) == 1:
        [document] = document
    if not isinstance(document, Mapping):
        raise InputError(tr("a team file holds one fight, with its `allies` and its `enemies`"))
    sheets = [
        (
            placed(
                tr("field {key}", key=quote(key)),
                place_of(sheet, tr("character {number}", number=number)),
            ),
            sheet,
        )
        for key, side in document.items()
        if TEAMS_FORM.names.get(key) in _SIDES and isinstance(side, list)
        for number, sheet in enumerate(side, 1)
    ]
    _require_points(sheets, format_of(document, TEAMS_FORMAT), faults)
    return Teams.from_mapping(document)


def _require_points(sheets: list[tuple[str, Any]], version: int | None, faults: Faults) -> None:
    """`life` and `damage` are half-points to format 1 and points to a player, so none may guess."""
    for place, sheet in sheets:
        if not isinstance(sheet, Mapping) or not (found := list(_half_point_keys(sheet))):
            continue
        with faults.at(place):
            if (format_of(sheet, TEAMS_FORMAT) or version) != 1:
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
    """Each such key of a character or of its spirits, with the field to write in its place."""
    for key, value in sheet.items():
        name = CHARACTER_FORM.names.get(key)
        if name in IN_POINTS and not is_blank(value):
            yield key, IN_POINTS[name]
        elif name == "spirits" and isinstance(value, Mapping):
            for figures in value.values():
                if isinstance(figures, Mapping):
                    yield from _half_point_keys(figures)
