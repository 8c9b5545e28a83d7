"""The Nash equilibria of a matchup, against which self-play measures exploitability.

A matchup is a hero and its opponents. Exploitability is how far a best response holds a policy
below the equilibrium's score. It is averaged over the opponents, by their weights.
"""

from dataclasses import dataclass
from functools import cached_property

from duel_agents.budget import Budget
from duel_agents.solver.nash import nash_value, worst_case
from duel_env import Matchup
from duel_env.common.errors import warn
from duel_env.duel.matchup import Pairing, Player, one_on_one


@dataclass(frozen=True, eq=False)
class Equilibria:
    """The equilibrium of the hero with each opponent. They are solved once, on first use."""

    matchup: Matchup
    budget: Budget

    def exploitability(self, player: Player) -> float:
        """How far a best response holds the hero's player below the equilibrium, undiscounted."""
        return sum(
            duel.weight * max(0, value - worst_case(duel.played_by(player), self.budget))
            for duel, value in self._values
        )

    @cached_property
    def _values(self) -> list[tuple[Pairing, float]]:
        """Each duel of the hero with one opponent, and the hero's score in its equilibrium."""
        values = [(duel, nash_value(duel, self.budget)) for duel in one_on_one(self.matchup)]
        gaps = [value.upper - value.lower for _, value in values if not value.converged]
        if gaps:
            warn(
                "the bounds on the equilibrium did not converge, so an undiscounted exploitability"
                f" may be off by {max(gaps):.2g}"
            )
        return [(duel, value.estimate) for duel, value in values]
