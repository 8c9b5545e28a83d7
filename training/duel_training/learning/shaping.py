"""What learning adds to the game's reward. Logs and scores always have the game's own.

An ordinary discount makes a late loss cost less than an early one, so an agent learns to defend
until it dies. With none at all, waiting costs nothing, and an agent that is winning may wait for
ever. These terms give an agent a reason to finish, without shrinking a loss.

Large heroes are those whose fights are long, and a recipe is an algorithm's default
hyperparameters.
"""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from duel_env.base.arena import Step
from duel_env.common.arrays import Floats, Observations


@dataclass(frozen=True, kw_only=True)
class Shaping:
    """Three terms, which a recipe's settings of the same names give. By default none acts."""

    win_discount: float = 1.0
    """A discount on a state's value only where it is above a draw's. It needs a critic."""

    turn_cost: float = 0.0
    """Taken on each turn but the last. At `1 - gamma`, a loss is worth -1 however late it comes."""

    damage_bonus: float = 0.0
    """Paid on each turn of a duel, times the share of its life that the opponent lost on it.

    On large heroes the end of a fight is far off, and an agent that has never won would drift into
    defending. The bonus falls to 0 during a run, so that it ends on the score alone.
    """

    @classmethod
    def of(cls, settings: Mapping[str, Any], share_left: float) -> "Shaping":
        """The terms of a run that has that share of its schedule left."""
        return cls(
            win_discount=settings.get("win_discount", cls.win_discount),
            turn_cost=settings.get("turn_cost", cls.turn_cost),
            damage_bonus=settings.get("damage_bonus", cls.damage_bonus) * max(0, share_left),
        )

    def rewards(self, before: Observations, step: Step, names: tuple[str, ...]) -> Floats:
        """The step's rewards, with the turn cost and the damage bonus.

        Args:
            before: The observations on which the step's moves were chosen.
            step: What came of them. A fight that ended has already restarted.
            names: What each column of an observation holds.
        """
        rewards = step.rewards - self.turn_cost * ~step.terminated
        if self.damage_bonus:
            life = names.index("opponent_life")
            has_ended = step.terminated | step.truncated
            left = np.where(has_ended, step.final_observations[:, life], step.observations[:, life])
            rewards += self.damage_bonus * (before[:, life] - left)
        return rewards

    def cost_of_waiting(self, values: Floats) -> Floats:
        """What the win discount takes, on one turn, from states of these values."""
        return (1 - self.win_discount) * np.maximum(values, 0)
