"""The validation and test levels of a difficulty, and any player's scores on them.

A level is a numbered, procedurally generated duel between two heroes. A difficulty sets the ranges
that its heroes are drawn from. A level's optimum is the score of perfect play on it, and a player's
regret is how far it scores below that. Exploitability is how far a best response holds a policy
below the equilibrium's score.
"""

from collections.abc import Sequence
from statistics import fmean
from typing import Any

from duel_agents.budget import Budget
from duel_agents.evaluation.levels.baselines import best_single_move
from duel_agents.evaluation.levels.exploitability import Exploitability, evaluate_exploitability
from duel_agents.evaluation.levels.regret import LevelScores, fights_for, score_levels
from duel_agents.evaluation.levels.sets import Name, Split, choose_levels
from duel_env import Matchup
from duel_env.duel.levels import Levels

_SPLITS: tuple[Split, ...] = ("validation", "test")


class HeldOutLevels:
    """The two sets of levels that training on `levels` never draws."""

    def __init__(self, levels: Levels, budget: Budget) -> None:
        self.sets = {
            split: choose_levels(levels.difficulty, split=split, rules=levels.rules)
            for split in _SPLITS
        }
        self._levels = levels
        self._budget = budget
        self._optima: dict[Split, dict[Name, float]] = {}

    def optima(self, split: Split) -> dict[Name, float]:
        """The score of perfect play on each level. They are found once, on first use."""
        if split not in self._optima:
            self._optima[split] = self.sets[split].optima(self._budget)
        return self._optima[split]

    def mean_optimum(self, split: Split) -> float:
        return fmean(self.optima(split).values())

    def scores(
        self, policy: Any, split: Split, *, seed: int, fights: int | None = None
    ) -> LevelScores:
        """A player's score and regret on each level.

        Args:
            policy: Who plays the hero. None is each hero's own chain.
            split: The set of levels.
            seed: Of the fights.
            fights: On each level. Default: as many as the budget gives that kind of player.
        """
        fights = fights or fights_for(policy, self._budget)
        optima = self.optima(split)
        return score_levels(policy, self.sets[split], optima, fights, seed, self._budget)

    def single_move_scores(self, *, seed: int) -> LevelScores:
        """The scores on the test levels of always playing each level's best single move."""
        fights = fights_for(None, self._budget)
        return best_single_move(self.sets["test"], self.optima("test"), fights, seed, self._budget)

    def exploitability(
        self, agent: Any, *, split: Split = "test", only: Sequence[Matchup] | None = None
    ) -> Exploitability:
        """An agent's exploitability on the small levels of a split, or else on `only` these."""
        return evaluate_exploitability(
            agent,
            self._levels.difficulty,
            only,
            split=split,
            rules=self._levels.rules,
            budget=self._budget,
        )
