"""The arguments of the duel's environments, as their attributes."""

from dataclasses import replace
from typing import Any

from duel_env.base.holder import Fixed
from duel_env.common.errors import require_whole
from duel_env.jit.tally import MOST_TURNS


class DuelSettings:
    """Only the cut-off can change in a live environment."""

    arena: Any
    spec: Any
    matchup, observation = Fixed(), Fixed()
    hero, opponent, opponent_policy = Fixed(), Fixed(), Fixed()

    @property
    def max_turns(self) -> int:
        return int(self.arena.max_turns)

    @max_turns.setter
    def max_turns(self, turns: int) -> None:
        self.arena.max_turns = require_whole("max_turns", turns, 1, MOST_TURNS)
        if self.spec is not None:
            self.spec = replace(self.spec, kwargs=self.spec.kwargs | {"max_turns": self.max_turns})

    max_cycles = max_turns  # PettingZoo's name.
