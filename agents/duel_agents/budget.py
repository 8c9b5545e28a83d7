"""What a job may spend."""

from dataclasses import dataclass, replace
from typing import Any

from duel_env.common.errors import require_whole
from duel_env.jit.tally import DEFAULT_MAX_TURNS

MOST_FIGHTS = 10**12


@dataclass(frozen=True, kw_only=True)
class Budget:
    """Limits that hold for every step of a job. A function's own keywords override them."""

    max_turns: int | None = None  # A simulated duel is a draw after this many. Default: 500.
    memory_mb: float = 2_000.0  # For the exact solver.
    workers: int | None = None  # Default: one for each core.
    fights: int = 200_000  # Behind a simulated score.
    search_turns: int = 100_000_000  # For a chain search. Its other steps keep in proportion.
    export_steps: int = 600_000  # For each chain policy that an export trains.

    def __post_init__(self) -> None:
        for name in ("max_turns", "workers", "fights", "search_turns", "export_steps"):
            if (value := getattr(self, name)) is not None:
                vars(self)[name] = require_whole(name, value, 1)

    def but(self, **limits: Any) -> "Budget":
        """A copy with those of `limits` that are not None."""
        return replace(self, **{name: value for name, value in limits.items() if value is not None})

    @property
    def cut_off(self) -> int:
        return self.max_turns or DEFAULT_MAX_TURNS

    def scaled(self, fights: int) -> int:
        """The fights for a lesser job that takes `fights` under the default budget."""
        return max(1, fights * self.fights // Budget.fights)


DEFAULT_BUDGET = Budget()
