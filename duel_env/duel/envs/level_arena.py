"""A batch of duels, each on a level that is made when it starts."""

from collections.abc import Callable, Mapping, Sequence
from functools import partial
from typing import Any

import numpy as np

from duel_env.base.arena import Step
from duel_env.common.arrays import Floats, Ints, Records
from duel_env.common.errors import InputError, require_whole
from duel_env.duel.engine.level_step import DRAWN, LEVEL, SPAN, restart_levels, step_levels
from duel_env.duel.engine.observations import FULL, SHEET_SIZE
from duel_env.duel.envs.fights import Fights
from duel_env.duel.envs.pool import thresholds_of
from duel_env.duel.levels import DIFFICULTIES, LAST_LEVEL, Levels, level_pairing
from duel_env.duel.matchup import Pairing
from duel_env.duel.moves import Move


class LevelArena(Fights):
    context_name = "level"
    fight_arrays = ("fighters", "fights", "levels", "chains", "sheets")
    reset_options = ("level",)

    def __init__(self, drawn: Levels, size: int, observation: str, max_turns: int) -> None:
        super().__init__(size, observation, max_turns)
        self.fights["pairing"] = self.everyone
        self.levels = np.zeros(self.size, LEVEL)
        self.chains = np.zeros((self.size, 2, 2, len(Move)))
        # Only the hero is ever shown them, and only in the `full` observation.
        self.sheets = np.zeros((self.size, 1, 2 * SHEET_SIZE * (self.kind == FULL)), np.float32)
        self.draw_from(spans_of(drawn), np.ones(1))

    def draw_from(self, spans: Records, weights: Floats) -> None:
        """From the next fight on. A level is chosen by its number in the tier of a drawn span."""
        self._spans, self._thresholds = spans, thresholds_of(weights)

    @property
    def game(self) -> object:
        return "levels", self.observation

    def pairing(self, index: int) -> Pairing:
        return level_pairing(int(self.levels["tier"][index]), int(self.levels["number"][index]))

    def context(self) -> Ints:
        return self.levels["number"].copy()

    def restart(self, chosen: Ints) -> None:
        self._restart_on(np.full(self.size, DRAWN), chosen)

    def restarter(self, options: Mapping[str, Any]) -> Callable[[Ints], None]:
        given: Any = options.get("level")
        is_list = isinstance(given, Sequence) and not isinstance(given, str)
        asked: Any = given if is_list or np.ndim(given) else [given] * self.size
        if len(asked) != self.size:
            raise InputError(f"there are {len(asked):,} levels for {self.size:,} environments")
        numbers = [
            DRAWN if n is None else require_whole("a level", n, 0, LAST_LEVEL) for n in asked
        ]
        return partial(self._restart_on, np.array(numbers, np.int64))

    def step(self, actions: Ints, restart_at_once: bool = False) -> Step:
        inputs = *self._arrays(), np.ascontiguousarray(actions, np.int64)
        return self._step_with(step_levels, inputs, restart_at_once)

    def _restart_on(self, numbers: Ints, chosen: Ints) -> None:
        restart_levels(*self._arrays(), chosen, numbers)

    def _arrays(self) -> tuple[Any, Any, Any, Any, Any, Any, Any, Any]:
        own = self.fighters, self.fights, self.dice, self.levels, self.chains, self.sheets
        return *own, self._spans, self._thresholds


def spans_of(drawn: Levels) -> Records:
    return np.array([(DIFFICULTIES[drawn.difficulty], drawn.start_level, len(drawn.numbers))], SPAN)
