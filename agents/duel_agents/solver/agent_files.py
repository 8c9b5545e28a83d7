"""The file of a solver's agent: a NumPy archive that holds no code.

Its `about` entry is JSON, with the format's version, any house rules, and each table's heroes and
seat. The other entries are the tables' arrays, whose names end with their table's number.

Compiled code will index those arrays unchecked, so their types and shapes are checked on reading.
"""

import io
import json
from collections.abc import Sequence
from typing import Any, TypeAlias

import numpy as np

from duel_agents.solver.grid import Grid, grid_with
from duel_agents.solver.grid_tables import EquilibriumTable, ResponseTable
from duel_agents.solver.indexing import Index, build_index
from duel_agents.solver.outcomes import N_MOVES
from duel_agents.solver.tables import PolicyTable
from duel_env import Hero, Rules
from duel_env.common.arrays import Ints, Records
from duel_env.common.outputs import spare_runs
from duel_env.common.writing import FORMAT, PathLike, check_format, write_file
from duel_env.duel.initial_state import InitialStates
from duel_env.duel.matchup import Pairing

Table: TypeAlias = PolicyTable | ResponseTable | EquilibriumTable

# A file has the lowest version of the format that can hold its agent.
_WITH_RULES = 2  # For an agent with house rules, which a reader of 1 would pass over.
_ON_A_GRID = 3


def save_tables(tables: Sequence[Table], path: PathLike) -> None:
    """Write an agent's tables, which all have the same rules."""
    described = [_describe(table) for table in tables]
    arrays: dict[str, Any] = {}
    for number, table in enumerate(tables):
        for name, array in table.arrays.items():
            arrays[f"{name}{number}"] = array
    rules = tables[0].pairing.rules.entry
    version = _WITH_RULES if rules else FORMAT
    if any("grid" in entry for entry in described):
        version = _ON_A_GRID
    about = json.dumps({"format": version, "tables": described} | rules)
    content = io.BytesIO()
    np.savez_compressed(content, about=about, **arrays)
    write_file(spare_runs(path), content.getvalue())


def load_tables(path: PathLike) -> list[Table]:
    """Read what `save_tables` wrote. `TableAgent.load` words the errors of a damaged file."""
    with np.load(path, allow_pickle=False) as archive:
        about = json.loads(archive["about"].item())
        check_format(about["format"], _ON_A_GRID)
        entries = enumerate(about["tables"])
        rules = Rules.of(about.get("rules"))
        return [_read_table(described, archive, number, rules) for number, described in entries]


def _describe(table: Table) -> dict[str, Any]:
    """A table's entry in `about`."""
    pairing = table.pairing
    sheets = [pairing.hero.to_mapping(), pairing.opponent.to_mapping()]
    entry: dict[str, Any] = {"heroes": sheets, "seat": table.seat, "weight": pairing.weight}
    if not isinstance(table, PolicyTable):
        entry |= {"grid": table.kind, "discount": table.discount}
    return entry


def _read_table(described: dict[str, Any], archive: Any, number: int, rules: Rules) -> Table:
    """The table of that `number`, whose entry in `about` is `described`."""
    hero, opponent = (Hero.from_mapping(sheet) for sheet in described["heroes"])
    pairing = Pairing(hero, opponent, weight=float(described["weight"]), rules=rules)
    keys = archive[f"keys{number}"]
    _require(keys.dtype == np.int64 and keys.shape[1:] == (2,) and described["seat"] in (0, 1))
    index = build_index(np.ascontiguousarray(keys), len(keys))
    seat = int(described["seat"])
    if "grid" in described:
        return _read_grid_table(described, archive, number, pairing, seat, index)
    play = archive[f"play{number}"]
    slots = len(keys) * (hero.max_mana + 1) * (opponent.max_mana + 1)
    _require(_are_moves(play, slots) or _are_probabilities(play, slots))
    return PolicyTable(pairing, seat, index, play)


def _read_grid_table(
    described: dict[str, Any], archive: Any, number: int, pairing: Pairing, seat: int, index: Index
) -> ResponseTable | EquilibriumTable:
    grid = _read_grid([archive[f"axis{axis}_{number}"] for axis in range(4)], pairing)
    slots = len(index.keys) * grid.cells
    values = archive[f"values{number}"]
    discount = float(described["discount"])
    _require(values.shape == (slots,) and values.dtype == np.float64 and np.abs(values).max() < 2)
    _require(0 < discount <= 1)
    if described["grid"] == EquilibriumTable.kind:
        return EquilibriumTable(
            pairing=pairing, seat=seat, index=index, grid=grid, values=values, discount=discount
        )
    moves = archive[f"play{number}"]
    opponent = archive.get(f"opponent{number}")
    _require(described["grid"] == ResponseTable.kind and seat == 0 and _are_moves(moves, slots))
    _require(opponent is None or _are_probabilities(opponent, slots))
    return ResponseTable(
        pairing=pairing,
        seat=seat,
        index=index,
        grid=grid,
        values=values,
        discount=discount,
        moves=moves,
        opponent=opponent,
    )


def _read_grid(axes: list[Ints], pairing: Pairing) -> Grid:
    """The grid of these axes, each of which must rise over the whole range of its stat."""
    start = InitialStates([pairing]).starts[0]
    ends = [(1, hp) for hp in start["hp"]] + [(0, most) for most in start["max_mana"]]
    for axis, (low, high) in zip(axes, ends, strict=True):
        _require(axis.dtype == np.int64 and axis.ndim == 1 and (np.diff(axis) > 0).all())
        _require(axis[0] == low and axis[-1] == high)
    return grid_with(axes)


def _are_moves(play: Records, slots: int) -> bool:
    return bool(play.shape == (slots,) and play.dtype == np.uint8 and play.max() < N_MOVES)


def _are_probabilities(play: Records, slots: int) -> bool:
    return bool(play.shape == (slots, N_MOVES) and play.dtype == np.float32)


def _require(fits: object) -> None:
    if not fits:
        raise ValueError("the arrays do not fit the heroes")
