"""Agents that look their move up in a table: what the solver returns."""

import io
import json
import zipfile
import zlib
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np

from duel_agents.policies.duel import CERTAIN
from duel_agents.solver.indexing import ABSENT, Index, build_index, find_slots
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
_IS_CHAIN = np.array(["chain_" in name for name in OBSERVATION_NAMES["full"][SHEETS_START:]])


@dataclass(frozen=True, eq=False)
class PolicyTable:
    """What one seat of a pairing plays: `[slot]` moves or `[slot, 4]` probabilities."""

    pairing: Pairing
    seat: int
    index: Index
    play: Records

    @cached_property
    def setups(self) -> InitialStates:
        return InitialStates([self.pairing])

    def slots(self, observations: Observations) -> Ints:
        slots = np.empty(len(observations), np.int64)
        find_slots(self.index, self.setups.starts[0].copy(), observations, self.seat, slots)
        if (slots == ABSENT).any():
            raise InputError("the agent was shown a state that its fight cannot reach")
        return slots


class TableAgent:
    """A Policy for the heroes it was solved for, against whoever plays the opponent.

    It tells opponents apart by their sheets. Against a chain that it was not solved for, it
    plays as against the nearest one that it was.
    """

    observation = "full"
    is_deterministic = True

    def __init__(self, tables: Sequence[PolicyTable]) -> None:
        self._tables = tuple(tables)
        self._sheets = np.array([table.setups.sheets[0, table.seat] for table in tables])

    @staticmethod
    def joined(agents: Sequence["TableAgent"]) -> "TableAgent":
        """One agent for all their fights."""
        return TableAgent([table for agent in agents for table in agent._tables])  # noqa: SLF001

    @property
    def matchup(self) -> Matchup:
        """The sheets that it was solved for, its own hero first."""
        seated = (t.pairing.swapped() if t.seat else t.pairing for t in self._tables)
        return Matchup(tuple(replace(p, policy=None, opponent_policy=None) for p in seated))

    def under(self, rules: Rules) -> "TableAgent":
        if rules != (own := self._tables[0].pairing.rules):
            raise InputError(f"this agent was solved under {own}, and cannot play under {rules}")
        return self

    def probabilities(self, observations: Observations) -> Floats:
        probabilities = np.empty((len(observations), 4))
        for number, rows, slots in self._look_up(observations):
            play = self._tables[number].play[slots]
            probabilities[rows] = CERTAIN[play] if play.ndim == 1 else play
        return probabilities

    def save(self, path: PathLike) -> None:
        """Write the agent as a NumPy archive that holds no code."""
        arrays: dict[str, Any] = {}
        described = []
        for number, table in enumerate(self._tables):
            heroes = table.pairing.hero, table.pairing.opponent
            sheets = [hero.to_mapping() for hero in heroes]
            described.append({"heroes": sheets, "seat": table.seat, "weight": table.pairing.weight})
            arrays |= {f"keys{number}": table.index.keys, f"play{number}": table.play}
        rules = self._tables[0].pairing.rules.entry
        about = json.dumps(
            {"format": _WITH_RULES if rules else FORMAT, "tables": described} | rules
        )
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
                    check_format(about["format"], _WITH_RULES)
                    tables, rules = enumerate(about["tables"]), Rules.of(about.get("rules"))
                    return TableAgent([_read_table(each, archive, n, rules) for n, each in tables])
            except InputError:
                raise
            except OSError as error:
                raise InputError(f"cannot read it: {error.strerror or error}") from None
            except (ValueError, LookupError, TypeError, EOFError, zipfile.BadZipFile, zlib.error):
                raise InputError("this is not a saved solver agent, or it is damaged") from None

    def _look_up(self, observations: Observations) -> list[tuple[int, Ints | slice, Ints]]:
        """For each table that is needed: its number, the rows that it serves, and their slots."""
        seen = np.ascontiguousarray(observations, dtype=np.float32)
        if seen.ndim != 2 or seen.shape[1] != FULL_SIZE:
            raise InputError(f"a solver agent takes [n, {FULL_SIZE}] full observations")
        sheets = seen[:, SHEETS_START:]
        if len(seen) and (sheets == sheets[0]).all():
            number = int(self._nearest(sheets[:1])[0])
            return [(number, slice(None), self._tables[number].slots(seen))]
        nearest = self._nearest(sheets)
        groups = {int(number): np.flatnonzero(nearest == number) for number in np.unique(nearest)}
        return [(n, rows, self._tables[n].slots(seen[rows])) for n, rows in groups.items()]

    def _nearest(self, sheets: Observations) -> Ints:
        distances = np.empty((len(self._sheets), len(sheets)))
        for distance, known in zip(distances, self._sheets, strict=True):
            gap = np.abs(sheets - known)
            same_heroes = gap[:, ~_IS_CHAIN].max(axis=1) == 0
            distance[:] = np.where(same_heroes, gap.sum(axis=1), np.inf)
        if np.isinf(distances.min(axis=0)).any():
            raise InputError(f"this agent was solved for {self.matchup}, and knows no other fight")
        return np.asarray(distances.argmin(axis=0))


def _read_table(described: dict[str, Any], archive: Any, number: int, rules: Rules) -> PolicyTable:
    """Compiled code will index these arrays unchecked, so their shapes are checked here."""
    hero, opponent = (Hero.from_mapping(sheet) for sheet in described["heroes"])
    keys, play = archive[f"keys{number}"], archive[f"play{number}"]
    slots = len(keys) * (hero.max_mana + 1) * (opponent.max_mana + 1)
    moves = play.shape == (slots,) and play.dtype == np.uint8 and play.max() < len(CERTAIN)
    probabilities = play.shape == (slots, 4) and play.dtype == np.float32
    keyed = keys.dtype == np.int64 and keys.shape[1:] == (2,)
    if not (keyed and (moves or probabilities) and described["seat"] in (0, 1)):
        raise ValueError("the arrays do not fit the heroes")
    index = build_index(np.ascontiguousarray(keys), len(keys))
    pairing = Pairing(hero, opponent, weight=float(described["weight"]), rules=rules)
    return PolicyTable(pairing, int(described["seat"]), index, play)
