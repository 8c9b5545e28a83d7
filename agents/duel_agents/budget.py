"""What a job may spend."""

from dataclasses import dataclass, replace
from numbers import Real
from typing import Any

from duel_env.common.errors import InputError, require_whole
from duel_env.common.text import quote

DEFAULT_FIGHTS = 200_000
DEFAULT_MEMORY_MB = 2_000.0
DEFAULT_GRID_STATES = 400_000
MOST_FIGHTS = 10**12
# Of a playbook that is searched for.
DEFAULT_LINES = 5
MOST_LINES = 12


@dataclass(frozen=True, kw_only=True)
class Budget:
    """Limits that hold for every step of a job. A function's own keywords override them."""

    max_turns: int | None = None  # A simulated duel is then a draw. Default: to fit the heroes.
    memory_mb: float = DEFAULT_MEMORY_MB  # For the solver.
    grid_states: int | None = None  # For a solve on a grid. Default: see `states_on_a_grid`.
    workers: int | None = None  # Default: one for each core.
    fights: int | None = None  # Behind a simulated score. Default: 200,000, or fewer if long.
    patience: float = 1.0  # Scales the turns after which that default settles for fewer.
    search_turns: int = 100_000_000  # For a chain search. Its other steps keep in proportion.
    export_steps: int = 400_000  # For each chain policy that an export trains.
    sweep_limit: int | None = None  # Edges after which a solve gives up. "auto" sets its own.

    def __post_init__(self) -> None:
        if not isinstance(self.memory_mb, Real) or not float(self.memory_mb) >= 0:
            raise InputError(f"the memory limit must be above 0, not {quote(self.memory_mb)}")
        if not isinstance(self.patience, Real) or not float(self.patience) > 0:
            raise InputError(f"patience must be above 0, not {quote(self.patience)}")
        for name, value in vars(self).items():
            if value is not None and name not in ("memory_mb", "patience"):
                vars(self)[name] = require_whole(name, value, 1)

    def but(self, **limits: Any) -> "Budget":
        """A copy with those of `limits` that are not None."""
        return replace(self, **{name: value for name, value in limits.items() if value is not None})

    @property
    def method(self) -> str:
        """How to score within `max_turns`: the solver knows only the endless game."""
        return "auto" if self.max_turns is None else "simulate"

    @property
    def states_on_a_grid(self) -> float:
        """`grid_states`, or else 400,000, and more in proportion to a raised `memory_mb`."""
        return self.grid_states or DEFAULT_GRID_STATES * max(1, self.memory_mb / DEFAULT_MEMORY_MB)

    def scaled(self, fights: int) -> int:
        """The fights for a lesser job that takes `fights` under the default budget."""
        return max(1, fights * (self.fights or DEFAULT_FIGHTS) // DEFAULT_FIGHTS)


DEFAULT_BUDGET = Budget()
