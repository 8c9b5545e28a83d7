"""The limits on what a job may spend: fights, turns, memory and threads.

A job is one call of a function that scores, searches, solves or trains. It hands the same `Budget`
down to all its steps.
"""

from dataclasses import dataclass, replace
from numbers import Real
from typing import Any

from duel_env.common.errors import InputError, require_whole
from duel_env.common.text import quote

DEFAULT_FIGHTS = 200_000
DEFAULT_MEMORY_MB = 2_000.0
DEFAULT_GRID_STATES = 400_000
MOST_FIGHTS = 10**12
# The default and the largest number of lines in a playbook that is searched for.
DEFAULT_LINES = 5
MOST_LINES = 12


@dataclass(frozen=True, kw_only=True)
class Budget:
    """Limits on the work of scores, searches and solves. A function's own keywords override them.

    Attributes:
        max_turns: The turns after which a simulated duel is truncated, and counts as a draw. By
            default the limit is fitted to the heroes.
        memory_mb: The solver's memory limit, in megabytes.
        grid_states: The number of states in a solve on a grid of lives and manas. For the default,
            see `states_on_a_grid`.
        workers: The number of threads. The default is `DUEL_THREADS`, or else one for each core.
        fights: The fights behind a simulated score. The default is 200,000, or fewer if they are
            long.
        patience: Scales the number of turns after which that default settles for fewer fights.
        search_turns: The turns that a search for a chain may simulate. The other searches are
            scaled in proportion to it.
        export_steps: The training steps of each chain policy that an export trains.
        sweep_limit: The edges of the state graph that one solve may sweep before it gives up. The
            default is no limit, but the method "auto" sets one of its own.

    Raises:
        InputError: A limit is of the wrong type, or out of range.

    Examples:
        >>> from duel_agents import Budget, evaluate
        >>> small = Budget(fights=1_000)
        >>> evaluate(scenario="first-duel", method="simulate", budget=small).fights
        1000
    """

    max_turns: int | None = None
    memory_mb: float = DEFAULT_MEMORY_MB
    grid_states: int | None = None
    workers: int | None = None
    fights: int | None = None
    patience: float = 1.0
    search_turns: int = 100_000_000
    export_steps: int = 400_000
    sweep_limit: int | None = None

    def __post_init__(self) -> None:
        if not isinstance(self.memory_mb, Real) or not float(self.memory_mb) >= 0:
            raise InputError(f"the memory limit must be above 0, not {quote(self.memory_mb)}")
        if not isinstance(self.patience, Real) or not float(self.patience) > 0:
            raise InputError(f"patience must be above 0, not {quote(self.patience)}")
        for name, value in vars(self).items():
            if value is not None and name not in ("memory_mb", "patience"):
                # The class is frozen, so the checked value is stored through `vars`.
                vars(self)[name] = require_whole(name, value, low=1)

    def but(self, **limits: Any) -> "Budget":
        """Make a copy with some limits changed.

        Args:
            **limits: New values, by attribute. One that is None leaves its limit as it is.

        Returns:
            The new budget.
        """
        return replace(self, **{name: value for name, value in limits.items() if value is not None})

    @property
    def method(self) -> str:
        """The scoring method that respects `max_turns`. The solver knows no turn limit."""
        return "auto" if self.max_turns is None else "simulate"

    @property
    def states_on_a_grid(self) -> float:
        """`grid_states`, or else 400,000, and more in proportion to a raised `memory_mb`."""
        return self.grid_states or DEFAULT_GRID_STATES * max(1, self.memory_mb / DEFAULT_MEMORY_MB)

    def scaled(self, fights: int) -> int:
        """Scale a step's number of fights in proportion to this budget's `fights`.

        Args:
            fights: What the step takes under the default budget.

        Returns:
            What it takes under this one, which is at least 1.
        """
        return max(1, fights * (self.fights or DEFAULT_FIGHTS) // DEFAULT_FIGHTS)


DEFAULT_BUDGET = Budget()
