"""Agents that play from a table of moves or of values: what the solver returns."""

import io
import json
import zipfile
import zlib
from collections.abc import Sequence
from dataclasses import replace
from typing import Any, TypeAlias

import numpy as np

from duel_agents.policies.duel import CERTAIN
from duel_agents.solver.grid import Grid, grid_with
from duel_agents.solver.grid_tables import EquilibriumTable, ResponseTable
from duel_agents.solver.indexing import build_index
from duel_agents.solver.tables import PolicyTable
from duel_env import Hero, InputError, Matchup, Rules
from duel_env.common.arrays import Floats, Ints, Observations, Records
from duel_env.common.errors import located
from duel_env.common.outputs import spare_runs
from duel_env.common.text import printable
from duel_env.common.writing import FORMAT, PathLike, check_format, write_file
from duel_env.duel.engine.observations import FULL_SIZE, OBSERVATION_NAMES, SHEETS_START
from duel_env.duel.initial_state import InitialStates
from duel_env.duel.matchup import Pairing

_WITH_RULES = 2  # The format of an agent with house rules, which a reader of 1 would pass over.
_ON_A_GRID = 3
_IS_CHAIN = np.array(["chain_" in name for name in OBSERVATION_NAMES["full"][SHEETS_START:]])


Table: TypeAlias = PolicyTable | ResponseTable | EquilibriumTable


class TableAgent:
    """A Policy for the heroes it was solved for, against whoever plays the opponent.

    It tells opponents apart by their sheets. Against a chain that it was not solved for, it
    plays as against the nearest one that it was.
    """

    observation = "full"
    is_deterministic = True

    def __init__(self, tables: Sequence[Table]) -> None:
        self.tables = tuple(tables)
        self._sheets = np.array([table.setups.sheets[0, table.seat] for table in tables])
        self.slowness = max(table.slowness for table in tables)

    @staticmethod
    def joined(agents: Sequence["TableAgent"]) -> "TableAgent":
        """One agent for all their fights."""
        return TableAgent([table for agent in agents for table in agent.tables])

    @property
    def method(self) -> str:
        """How it was solved: "exact", or on a "grid"."""
        is_exact = all(isinstance(table, PolicyTable) for table in self.tables)
        return "exact" if is_exact else "grid"

    @property
    def matchup(self) -> Matchup:
        """The sheets that it was solved for, its own hero first."""
        seated = (t.pairing.swapped() if t.seat else t.pairing for t in self.tables)
        return Matchup(tuple(replace(p, policy=None, opponent_policy=None) for p in seated))

    def under(self, rules: Rules) -> "TableAgent":
        if rules != (own := self.tables[0].pairing.rules):
            raise InputError(f"this agent was solved under {own}, and cannot play under {rules}")
        return self

    def probabilities(self, observations: Observations) -> Floats:
        probabilities = np.empty((len(observations), 4))
        for number, rows, shown in self._look_up(observations):
            probabilities[rows] = self.tables[number].probabilities(shown)
        return probabilities

    def move_scores(self, observation: Observations) -> Floats:
        """The score of each move, if the agent plays on. On a grid these are estimates.

        Args:
            observation: One full observation, or a batch of them.

        Returns:
            Four scores, or a row of them for each observation.

        Raises:
            InputError: The agent is an exact one that was loaded, and holds only its moves.
        """
        seen = np.atleast_2d(observation)
        scores = np.empty((len(seen), 4))
        for number, rows, shown in self._look_up(seen):
            scores[rows] = self.tables[number].move_scores(shown)
        return scores[0] if np.ndim(observation) == 1 else scores

    def save(self, path: PathLike) -> None:
        """Write the agent as a NumPy archive that holds no code."""
        arrays: dict[str, Any] = {}
        described = []
        for number, table in enumerate(self.tables):
            heroes = table.pairing.hero, table.pairing.opponent
            sheets = [hero.to_mapping() for hero in heroes]
            entry = {"heroes": sheets, "seat": table.seat, "weight": table.pairing.weight}
            if not isinstance(table, PolicyTable):
                entry |= {"grid": table.kind, "discount": table.discount}
            described.append(entry)
            arrays |= {f"{name}{number}": array for name, array in table.arrays.items()}
        rules = self.tables[0].pairing.rules.entry
        version = _WITH_RULES if rules else FORMAT
        if any("grid" in entry for entry in described):
            version = _ON_A_GRID
        about = json.dumps({"format": version, "tables": described} | rules)
        content = io.BytesIO()
        np.savez_compressed(content, about=about, **arrays)
        write_file(spare_runs(path), content.getvalue())

    @staticmethod
    def load(path: PathLike) -> "TableAgent":
        """Read what `save` wrote."""
        with located(printable(str(path))):
            try:
                with np.load(path, allow_pickle=False) as archive:
                    about = json.loads(archive["about"].item())
                    check_format(about["format"], _ON_A_GRID)
                    tables = enumerate(about["tables"])
                    rules = Rules.of(about.get("rules"))
                    return TableAgent([_read_table(each, archive, n, rules) for n, each in tables])
            except InputError:
                raise
            except OSError as error:
                raise InputError(f"cannot read it: {error.strerror or error}") from None
            except (ValueError, LookupError, TypeError, EOFError, zipfile.BadZipFile, zlib.error):
                raise InputError("this is not a saved solver agent, or it is damaged") from None

    def _look_up(self, observations: Observations) -> list[tuple[int, Ints | slice, Observations]]:
        """For each table that is needed: its number, the rows that it serves, and those rows."""
        seen = np.ascontiguousarray(observations, dtype=np.float32)
        if seen.ndim != 2 or seen.shape[1] != FULL_SIZE:
            raise InputError(f"a solver agent takes [n, {FULL_SIZE}] full observations")
        sheets = seen[:, SHEETS_START:]
        if len(seen) and (sheets == sheets[0]).all():
            number = int(self._nearest(sheets[:1])[0])
            return [(number, slice(None), seen)]
        nearest = self._nearest(sheets)
        groups = {int(number): np.flatnonzero(nearest == number) for number in np.unique(nearest)}
        return [(n, rows, seen[rows]) for n, rows in groups.items()]

    def _nearest(self, sheets: Observations) -> Ints:
        distances = np.empty((len(self._sheets), len(sheets)))
        for distance, known in zip(distances, self._sheets, strict=True):
            gap = np.abs(sheets - known)
            same_heroes = gap[:, ~_IS_CHAIN].max(axis=1) == 0
            distance[:] = np.where(same_heroes, gap.sum(axis=1), np.inf)
        if np.isinf(distances.min(axis=0)).any():
            raise InputError(f"this agent was solved for {self.matchup}, and knows no other fight")
        return np.asarray(distances.argmin(axis=0))


def _read_table(described: dict[str, Any], archive: Any, number: int, rules: Rules) -> Table:
    """Compiled code will index these arrays unchecked, so their shapes are checked here."""
    hero, opponent = (Hero.from_mapping(sheet) for sheet in described["heroes"])
    pairing = Pairing(hero, opponent, weight=float(described["weight"]), rules=rules)
    keys = archive[f"keys{number}"]
    _require(keys.dtype == np.int64 and keys.shape[1:] == (2,) and described["seat"] in (0, 1))
    index = build_index(np.ascontiguousarray(keys), len(keys))
    seat = int(described["seat"])
    if "grid" not in described:
        play = archive[f"play{number}"]
        slots = len(keys) * (hero.max_mana + 1) * (opponent.max_mana + 1)
        _require(_are_moves(play, slots) or _are_probabilities(play, slots))
        return PolicyTable(pairing, seat, index, play)

    grid = _read_grid([archive[f"axis{axis}_{number}"] for axis in range(4)], pairing)
    slots = len(keys) * grid.cells
    values = archive[f"values{number}"]
    discount = float(described["discount"])
    _require(values.shape == (slots,) and values.dtype == np.float64 and np.abs(values).max() < 2)
    _require(0 < discount <= 1)
    solved: dict[str, Any] = {"index": index, "grid": grid, "values": values, "discount": discount}
    if described["grid"] == EquilibriumTable.kind:
        return EquilibriumTable(pairing=pairing, seat=seat, **solved)
    moves = archive[f"play{number}"]
    known = archive.get(f"opponent{number}")
    _require(described["grid"] == ResponseTable.kind and seat == 0 and _are_moves(moves, slots))
    _require(known is None or _are_probabilities(known, slots))
    return ResponseTable(pairing=pairing, seat=seat, moves=moves, opponent=known, **solved)


def _read_grid(axes: list[Ints], pairing: Pairing) -> Grid:
    start = InitialStates([pairing]).starts[0]
    ends = [(1, hp) for hp in start["hp"]] + [(0, most) for most in start["max_mana"]]
    for axis, (low, high) in zip(axes, ends, strict=True):
        _require(axis.dtype == np.int64 and axis.ndim == 1 and (np.diff(axis) > 0).all())
        _require(axis[0] == low and axis[-1] == high)
    return grid_with(axes)


def _are_moves(play: Records, slots: int) -> bool:
    return bool(play.shape == (slots,) and play.dtype == np.uint8 and play.max() < len(CERTAIN))


def _are_probabilities(play: Records, slots: int) -> bool:
    return bool(play.shape == (slots, 4) and play.dtype == np.float32)


def _require(fits: object) -> None:
    if not fits:
        raise ValueError("the arrays do not fit the heroes")
