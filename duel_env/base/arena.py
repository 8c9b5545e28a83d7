"""What the environments of both games need from a batch of fights."""

import copy
import operator
from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping, Sequence
from typing import TYPE_CHECKING, Any, ClassVar, NamedTuple, Self

import numpy as np
from gymnasium import spaces

from duel_env.common.arrays import Bools, Floats, Ints, Observations
from duel_env.common.errors import InputError, require_whole
from duel_env.common.seeds import derive_each, derive_seed
from duel_env.common.text import quote
from duel_env.jit.dice import RANDOM_DICE

if TYPE_CHECKING:
    from PIL.Image import Image

MOST_FIGHTS_AT_ONCE = 2**24


class Step(NamedTuple):
    observations: Observations
    rewards: Floats
    terminated: Bools
    truncated: Bools
    final_observations: Observations  # Of the fights that ended and restarted at once.
    played: Bools  # False where the step only restarted a fight.
    report: dict[str, Ints | Bools]  # What was played.


class BaseArena(ABC):
    """Fights that advance together, each on dice of its own."""

    action_count: ClassVar[int]
    context_name: str
    before_first_step: ClassVar[dict[str, int | bool]]  # The rest of `info`.
    fight_arrays: tuple[str, ...]  # All that changes in a fight, but for the dice.
    reset_options: tuple[str, ...] = ()
    seats = 1  # Those that the caller plays. Each has a row in what it gives and gets.
    num_threads = 1  # For a step. Each fight has its own dice, so the number changes no result.

    def __init__(self, size: int, observation_names: tuple[str, ...]) -> None:
        self.size = require_whole("num_envs", size, 1, MOST_FIGHTS_AT_ONCE)
        self.observation_names = observation_names
        self.dice = np.zeros(self.size, RANDOM_DICE)
        self.everyone = np.arange(self.size)
        self.memories: dict[object, Any] = {}  # Of the policies that have one.

    @property
    def rows(self) -> int:
        return self.size * self.seats

    def by_fight(self, name: str, by_row: Any) -> Any:
        """A caller's list for the rows, in which the seats of a fight must agree."""
        if len(by_row) != self.rows:
            raise InputError(f"there are {len(by_row):,} {name} for {self.rows:,} environments")
        if self.seats == 2 and not np.array_equal(by_row[0::2], by_row[1::2]):
            raise InputError(f"rows 2i and 2i + 1 are one fight: give them the same {name}")
        return by_row[:: self.seats]

    def seed(self, index: int, seed: int) -> None:
        self.dice["state"][index] = derive_seed(seed)

    def seed_each(self, chosen: Ints, seeds: Sequence[int]) -> None:
        self.dice["state"][chosen] = derive_each(seeds)

    def seed_all(self, seed: int) -> None:
        """Seed every fight at once, when none has to match a single environment."""
        self.draw_dice(np.random.default_rng(seed), self.everyone)

    def draw_dice(self, generator: np.random.Generator, chosen: Ints) -> None:
        self.dice["state"][chosen] = generator.integers(2**64, size=len(chosen), dtype=np.uint64)

    def start(self, seed: int) -> None:
        """Begin every fight, from one seed."""
        self.seed_all(seed)
        self.restart(self.everyone)

    def copy(self, fights_of: "BaseArena | None" = None) -> Self:
        """An arena with the same players, whose fights go on by themselves from where these are."""
        twin = copy.copy(self)
        source = fights_of or self
        for name in (*self.fight_arrays, "dice"):
            array = getattr(source, name)
            setattr(twin, name, array.take(source.everyone, axis=0))  # `copy` goes by field.
        twin.memories = copy.deepcopy(source.memories) if source.memories else {}
        return twin

    def keep(self, chosen: Ints) -> None:
        """Drop all fights but `chosen`, if the arena `can_drop_fights`."""
        for name in (*self.fight_arrays, "dice"):
            setattr(self, name, getattr(self, name).take(chosen, axis=0))
        self.size = len(chosen)
        self.everyone = np.arange(len(chosen))

    def restarter(self, options: Mapping[str, Any]) -> Callable[[Ints], None]:
        """`restart`, as the `reset_options` among these ask. Bad ones raise now."""
        return self.restart

    def restart_alone(self) -> tuple[Observations, int]:
        """Restart an arena of one, and return the new fight's observation and context."""
        self.restart(self.everyone)
        return self.observe()[0], self.context().item()

    def opening_info(self) -> dict[str, Ints | Bools]:
        """`info` for fights that have just started. It has the keys of every step's."""
        rest = {name: np.full(self.rows, value) for name, value in self.before_first_step.items()}
        return rest | {self.context_name: self.context().repeat(self.seats)}

    def observation_space(self) -> spaces.Space[Any]:
        return spaces.Box(0.0, 1.0, (len(self.observation_names),), np.float32)

    def action_space(self) -> spaces.Space[Any]:
        return spaces.Discrete(self.action_count)

    def check_action(self, action: Any) -> int:
        """An int, a NumPy scalar, or an array or tensor of one integer, as an int."""
        try:
            number = operator.index(action.item() if hasattr(action, "item") else action)
        except (TypeError, ValueError, RuntimeError):
            number = -1
        if not 0 <= number < self.action_count:
            raise self._bad_action(action)
        return number

    def check_actions(self, actions: Any) -> Ints:
        array = np.asarray(actions)
        if array.shape != (self.rows,):
            raise InputError(f"actions must have shape ({self.rows},), not {array.shape}")
        if array.dtype.kind not in "iu":
            raise InputError(f"actions must be integers, not {array.dtype}")
        if array.min() < 0 or array.max() >= self.action_count:
            raise self._bad_action(int(array[(array < 0) | (array >= self.action_count)][0]))
        return array

    def _bad_action(self, action: object) -> InputError:
        last = self.action_count - 1
        return InputError(f"an action is an integer from 0 to {last}, not {quote(action)}")

    @property
    @abstractmethod
    def game(self) -> object:
        """A value that is equal for two arenas if one can take over the other's fights."""

    @property
    @abstractmethod
    def can_drop_fights(self) -> bool:
        """False if a recurrent policy plays, which keeps a row for each fight."""

    @abstractmethod
    def results(self) -> Ints: ...

    @abstractmethod
    def ages(self) -> Ints:
        """How long each fight has lasted, in the unit of the game's horizon."""

    @abstractmethod
    def lives(self) -> Ints:
        """The life left, by `[fight, side]`."""

    @abstractmethod
    def restart(self, chosen: Ints) -> None: ...

    @abstractmethod
    def observe(self) -> Observations: ...

    @abstractmethod
    def masks(self) -> Bools: ...

    @abstractmethod
    def step(self, actions: Ints, restart_at_once: bool = False) -> Step:
        """Play checked actions. A fight that was over restarts instead."""

    @abstractmethod
    def choices(self) -> Ints:
        """What the arena's own players pick, for `play`."""

    @abstractmethod
    def play(self, choices: Ints, restart_at_once: bool = False) -> Step: ...

    @abstractmethod
    def narrate(self, index: int) -> str: ...

    def draw(self, index: int) -> "Image":
        from duel_env.base.canvas import draw_text

        return draw_text(self.narrate(index))

    def render(self, index: int, mode: str) -> Any:
        return np.array(self.draw(index)) if mode == "rgb_array" else self.narrate(index)

    @abstractmethod
    def context(self) -> Ints:
        """What `info` says of each fight from its start, under `context_name`."""
