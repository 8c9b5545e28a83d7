"""The agent that the solver returns, which plays from tables of moves or of values.

It has a table for each fight that it was solved for. A full observation ends with both heroes'
sheets, which are their stats, powers and chains, and the agent picks the table by those.
`agent_files` saves and loads the tables.
"""

import zipfile
import zlib
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from duel_agents.solver.agent_files import Table, load_tables, save_tables
from duel_agents.solver.outcomes import N_MOVES
from duel_agents.solver.tables import PolicyTable
from duel_env import InputError, Matchup, Rules
from duel_env.common.arrays import Floats, Ints, Observations
from duel_env.common.errors import located
from duel_env.common.text import printable
from duel_env.common.writing import PathLike
from duel_env.duel.engine.observations import FULL_SIZE, OBSERVATION_NAMES, SHEETS_START

# Which of the sheets' features describe a chain.
_IS_CHAIN = np.array(["chain_" in name for name in OBSERVATION_NAMES["full"][SHEETS_START:]])


class TableAgent:
    """An agent that the solver made: a policy for the heroes that it was solved for.

    It tells opponents apart by their sheets: their stats, powers and chains. Against a chain that
    it was not solved for, it plays as against the nearest one that it was. `best_response` and
    `nash` make these agents, and `load` reads a saved one.

    Args:
        tables: What the solver found, for each fight and seat.

    Attributes:
        observation: The kind of observation that it takes, which is "full".
    """

    observation = "full"
    is_deterministic = True

    def __init__(self, tables: Sequence[Table]) -> None:
        self.tables = tuple(tables)
        self._sheets = np.array([table.setups.sheets[0, table.seat] for table in tables])
        self.slowness = max(table.slowness for table in tables)

    @staticmethod
    def joined(agents: Sequence["TableAgent"]) -> "TableAgent":
        """Combine several agents into one, which plays all their fights.

        Args:
            agents: Where two were solved for the same sheets, the first one plays.

        Returns:
            An agent with all their tables.
        """
        return TableAgent([table for agent in agents for table in agent.tables])

    @property
    def method(self) -> str:
        """How it was solved: "exact", or on a "grid"."""
        is_exact = all(isinstance(table, PolicyTable) for table in self.tables)
        return "exact" if is_exact else "grid"

    @property
    def matchup(self) -> Matchup:
        """The heroes that it was solved for, with its own hero first."""
        pairings = []
        for table in self.tables:
            seated = table.pairing.swapped() if table.seat else table.pairing
            pairings.append(replace(seated, policy=None, opponent_policy=None))
        return Matchup(tuple(pairings))

    def under(self, rules: Rules) -> "TableAgent":
        """Check that the agent was solved under some rules.

        Args:
            rules: The rules that it is to play under.

        Returns:
            The agent itself.

        Raises:
            InputError: It was solved under other rules.
        """
        own = self.tables[0].pairing.rules
        if rules != own:
            raise InputError(f"this agent was solved under {own}, and cannot play under {rules}")
        return self

    def probabilities(self, observations: Observations) -> Floats:
        """The chance that it plays each move.

        Args:
            observations: A batch of `n` full observations.

        Returns:
            `[n, 4]` probabilities.

        Raises:
            InputError: An observation is not a full one, is of other heroes, or shows a state that
                their fight cannot reach.
        """
        probabilities = np.empty((len(observations), N_MOVES))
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
        scores = np.empty((len(seen), N_MOVES))
        for number, rows, shown in self._look_up(seen):
            scores[rows] = self.tables[number].move_scores(shown)
        return scores[0] if np.ndim(observation) == 1 else scores

    def save(self, path: PathLike) -> None:
        """Write the agent as a NumPy archive that holds no code.

        Args:
            path: The file to write, such as "best.npz".
        """
        save_tables(self.tables, path)

    @staticmethod
    def load(path: PathLike) -> "TableAgent":
        """Read what `save` wrote.

        Args:
            path: The file to read.

        Returns:
            An agent that plays as the saved one did. If that was solved exactly, this one has
            only its moves, and no `move_scores`.

        Raises:
            InputError: The file cannot be read, is not a solver's agent, or is damaged.
        """
        with located(printable(str(path))):
            try:
                return TableAgent(load_tables(path))
            except InputError:
                raise
            except OSError as error:
                raise InputError(f"cannot read it: {error.strerror or error}") from None
            except (ValueError, LookupError, TypeError, EOFError, zipfile.BadZipFile, zlib.error):
                raise InputError("this is not a saved solver agent, or it is damaged") from None

    def _look_up(self, observations: Observations) -> list[tuple[int, Ints | slice, Observations]]:
        """Split a batch into groups: a table's number, its rows, and their observations."""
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
        """For each row of sheets, the table that has the same heroes and the nearest chains."""
        distances = np.empty((len(self._sheets), len(sheets)))
        for distance, known in zip(distances, self._sheets, strict=True):
            gap = np.abs(sheets - known)
            same_heroes = gap[:, ~_IS_CHAIN].max(axis=1) == 0
            distance[:] = np.where(same_heroes, gap.sum(axis=1), np.inf)
        if np.isinf(distances.min(axis=0)).any():
            raise InputError(f"this agent was solved for {self.matchup}, and knows no other fight")
        return np.asarray(distances.argmin(axis=0))
