"""What all batches of duels share, wherever their heroes come from."""

from abc import abstractmethod
from collections.abc import Callable
from typing import TYPE_CHECKING

import numpy as np

from duel_env.base.arena import BaseArena, Step
from duel_env.common.arrays import Bools, Floats, Ints, Observations, Records
from duel_env.common.errors import require_choice, require_whole
from duel_env.duel.engine import step as kernels
from duel_env.duel.engine.fighter import FIGHTER, NO_MOVE
from duel_env.duel.engine.observations import KINDS, OBSERVATION_NAMES, VITALS_SIZE
from duel_env.duel.matchup import Pairing
from duel_env.duel.moves import Move
from duel_env.duel.rendering.narration import Scene
from duel_env.jit.tally import MOST_TURNS, ONGOING
from duel_env.parsing.fields import LARGEST_STAT

if TYPE_CHECKING:
    from PIL.Image import Image


class Fights(BaseArena):
    """A fight finds its `chains` and `sheets` in the row that its `pairing` gives."""

    action_count = len(Move)
    before_first_step = dict.fromkeys(("move", "opponent_move"), NO_MOVE)

    chains: Floats
    sheets: Observations
    has_opponent_player = False  # Other than its chain.
    fits_horizon = False  # Whether `max_turns` follows the heroes.

    def __init__(self, size: int, observation: str, max_turns: int) -> None:
        require_choice("observation", observation, KINDS)
        super().__init__(size, OBSERVATION_NAMES[observation])
        self.observation, self.kind = observation, KINDS[observation]
        self.max_turns = require_whole("max_turns", max_turns, 1, MOST_TURNS)
        self.fighters = np.zeros((self.size, 2), FIGHTER)
        self.fights = np.zeros(self.size, kernels.FIGHT)

    @abstractmethod
    def pairing(self, index: int) -> Pairing: ...

    def reply(self, action: int) -> int:
        """For an arena of one: the opponent's choice."""
        return kernels.BY_CHAIN

    def results(self) -> Ints:
        return self.fights["result"]

    def ages(self) -> Ints:
        return self.fights["turns"]

    def lives(self) -> Ints:
        return self.fighters["life"]

    def ongoing(self) -> Bools:
        return np.asarray(self.fights["result"] == ONGOING)

    def observe(self) -> Observations:
        return self._observe(0, self.observation, self.everyone)

    def masks(self, seat: int = 0) -> Bools:
        return _masks(self.fighters, seat)

    def scene(self, index: int = 0) -> Scene:
        fight = self.fights[index]
        turn, result, lines = int(fight["turns"]), int(fight["result"]), fight["lines"].tolist()
        return Scene.of(self.pairing(index), self.fighters[index], turn, result, lines)

    def narrate(self, index: int) -> str:
        return str(self.scene(index))

    def draw(self, index: int) -> "Image":
        from duel_env.duel.rendering.drawing import draw_scene

        return draw_scene(self.scene(index))

    def _observe(self, seat: int, kind: str, chosen: Ints) -> Observations:
        out = np.empty((len(chosen), len(OBSERVATION_NAMES[kind])), np.float32)
        fights = self.fighters, self.fights, self.chains, self.sheets
        kernels.observe_fights(*fights, chosen, seat, KINDS[kind], out)
        return out

    def _step_with(
        self, kernel: Callable[..., None], inputs: tuple[object, ...], restart_at_once: bool
    ) -> Step:
        shape = (self.size, len(self.observation_names))
        observations = np.empty(shape, np.float32)
        final = np.zeros(shape, np.float32) if restart_at_once else observations
        rewards = np.empty(self.size)
        ended = np.empty((2, self.size), np.bool_)
        report = np.empty((3, self.size), np.int64)
        outputs = observations, final, rewards, ended, report
        kernel(*inputs, self.max_turns, restart_at_once, self.kind, *outputs)
        told = {"move": report[0], "opponent_move": report[1], self.context_name: report[2]}
        return Step(observations, rewards, ended[0], ended[1], final, report[0] != NO_MOVE, told)


def masks_of(observations: Observations) -> Bools:
    """The masks of whoever saw `observations`, but for a taunt, under which no choice matters."""
    fighters = np.zeros((len(observations), 1), FIGHTER)
    fighters["max_mana"] = LARGEST_STAT  # So that only a full gauge reads as full.
    vitals = np.take(observations, range(VITALS_SIZE), axis=1).astype(np.float32, order="C")
    kernels.recall_fights(vitals, fighters)
    return _masks(fighters, 0)


def _masks(fighters: Records, seat: int) -> Bools:
    masks = np.empty((len(fighters), len(Move)), np.bool_)
    kernels.write_masks(fighters, seat, masks)
    return masks
