"""The base class of an arena: a batch of fights that advance together, one step at a time.

Each game has an arena of its own, and every environment is an adapter over one. A single
environment holds an arena of one fight, and a vector environment a larger one.

A "seat" is one side of a fight. The caller plays one seat of each fight, or both in self-play, and
each seat that it plays has a "row" in the arrays of actions, observations and rewards. With two
seats, rows `2i` and `2i + 1` belong to fight `i`. A fight's "dice" are its random generator.
"""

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
    """What one step of an arena gives back.

    Attributes:
        observations: `[row, feature]`, after the step.
        rewards: `[row]`.
        terminated: `[row]`, true where the step ended the fight.
        truncated: `[row]`, true where the step reached a limit on the fight's length.
        final_observations: `[row, feature]`, the last observations of the fights that ended and
            restarted within this step. The other rows are not to be read.
        played: False where the step only restarted a fight.
        report: What was played, as arrays under the keys of `info`.
    """

    observations: Observations
    rewards: Floats
    terminated: Bools
    truncated: Bools
    final_observations: Observations
    played: Bools
    report: dict[str, Ints | Bools]


class BaseArena(ABC):
    """A batch of fights that advance together, each with a random generator of its own.

    Attributes:
        action_count: The size of the discrete action space.
        context_name: The key under which `info` gives `context()`.
        before_first_step: The other keys of `info`, with their values just after a reset.
        fight_arrays: The names of the attributes that change in a fight, apart from `dice`. Each
            is an array whose first axis is the fight, so that `copy` and `keep` serve both games.
        reset_options: The keys that this arena understands in `reset(options=...)`.
        seats: How many seats of each fight the caller plays: 1 or 2.
        num_threads: The threads that share a step. Each fight has its own dice, so the number
            changes no result.
        size: The number of fights.
        dice: `[fight]`, the state of each fight's random generator.
        everyone: The indices of all the fights, to pass where a method takes `chosen`.
        memories: The hidden states of the recurrent policies that play inside the arena.
    """

    action_count: ClassVar[int]
    context_name: str
    before_first_step: ClassVar[dict[str, int | bool]]
    fight_arrays: tuple[str, ...]
    reset_options: tuple[str, ...] = ()
    seats = 1
    num_threads = 1

    def __init__(self, size: int, observation_names: tuple[str, ...]) -> None:
        self.size = require_whole("num_envs", size, low=1, high=MOST_FIGHTS_AT_ONCE)
        self.observation_names = observation_names
        self.dice = np.zeros(self.size, RANDOM_DICE)
        self.everyone = np.arange(self.size)
        self.memories: dict[object, Any] = {}

    @property
    def rows(self) -> int:
        """The length of the caller's arrays: one row for each seat that it plays."""
        return self.size * self.seats

    def by_fight(self, name: str, by_row: Any) -> Any:
        """Reduce a list with a value for each row to one with a value for each fight.

        Raises:
            InputError: If its length is wrong, or the two rows of a fight differ. The message
                calls the list `name`.
        """
        if len(by_row) != self.rows:
            raise InputError(f"there are {len(by_row):,} {name} for {self.rows:,} environments")
        if self.seats == 2 and not np.array_equal(by_row[0::2], by_row[1::2]):
            raise InputError(f"rows 2i and 2i + 1 are one fight: give them the same {name}")
        return by_row[:: self.seats]

    def seed(self, index: int, seed: int) -> None:
        """Seed the dice of one fight."""
        self.dice["state"][index] = derive_seed(seed)

    def seed_each(self, chosen: Ints, seeds: Sequence[int]) -> None:
        """Seed each of the `chosen` fights as `seed` would, in one vectorised call."""
        self.dice["state"][chosen] = derive_each(seeds)

    def seed_all(self, seed: int) -> None:
        """Seed every fight from one seed, where none has to replay a single environment."""
        self.draw_dice(np.random.default_rng(seed), self.everyone)

    def draw_dice(self, generator: np.random.Generator, chosen: Ints) -> None:
        """Give the `chosen` fights new dice, whose states are drawn from `generator`."""
        self.dice["state"][chosen] = generator.integers(2**64, size=len(chosen), dtype=np.uint64)

    def start(self, seed: int) -> None:
        """Begin every fight, from one seed."""
        self.seed_all(seed)
        self.restart(self.everyone)

    def copy(self, fights_of: "BaseArena | None" = None) -> Self:
        """A copy with the same players, whose fights go on independently of the originals.

        With `fights_of`, the fights, dice and memories are copied from that arena instead.
        """
        twin = copy.copy(self)
        source = fights_of or self
        for name in (*self.fight_arrays, "dice"):
            array = getattr(source, name)
            # `take` copies whole records, where `array.copy()` would go field by field.
            setattr(twin, name, array.take(source.everyone, axis=0))
        twin.memories = copy.deepcopy(source.memories) if source.memories else {}
        return twin

    def keep(self, chosen: Ints) -> None:
        """Drop all the fights but `chosen`. Call it only if the arena `can_drop_fights`."""
        for name in (*self.fight_arrays, "dice"):
            setattr(self, name, getattr(self, name).take(chosen, axis=0))
        self.size = len(chosen)
        self.everyone = np.arange(len(chosen))

    def restarter(self, options: Mapping[str, Any]) -> Callable[[Ints], None]:
        """A function like `restart` that also obeys the `reset_options` among `options`.

        Bad options raise here, before any fight has been changed.
        """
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
        """One action as an int. It may be given as a NumPy scalar, or an array or tensor of one."""
        try:
            number = operator.index(action.item() if hasattr(action, "item") else action)
        except (TypeError, ValueError, RuntimeError):
            number = -1
        if not 0 <= number < self.action_count:
            raise self._bad_action(action)
        return number

    def check_actions(self, actions: Any) -> Ints:
        """The `[row]` actions as an array, checked here since compiled code checks no bounds."""
        array = np.asarray(actions)
        if array.shape != (self.rows,):
            raise InputError(f"actions must have shape ({self.rows},), not {array.shape}")
        if array.dtype.kind not in "iu":
            raise InputError(f"actions must be integers, not {array.dtype}")
        # Read as unsigned, a negative action is a very large one, so one pass checks both ends.
        if array.astype(np.int64, copy=False).view(np.uint64).max() >= self.action_count:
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
    def results(self) -> Ints:
        """`[fight]`: how each fight stands, as a code of `jit/tally.py` such as `WIN`."""

    @abstractmethod
    def ages(self) -> Ints:
        """How long each fight has lasted, in the unit of the game's horizon."""

    @abstractmethod
    def lives(self) -> Ints:
        """The life left, by `[fight, side]`."""

    @abstractmethod
    def restart(self, chosen: Ints) -> None:
        """Begin a new fight at each of the indices `chosen`."""

    @abstractmethod
    def observe(self) -> Observations:
        """`[row, feature]`: the current observations."""

    @abstractmethod
    def masks(self) -> Bools:
        """`[row, action]`: true for each action that the rules would play as it is."""

    @abstractmethod
    def step(self, actions: Ints, restart_at_once: bool = False) -> Step:
        """Play the caller's `[row]` actions, which `check_actions` has passed.

        A fight that was already over restarts instead. With `restart_at_once`, a fight restarts
        within the step that ends it, as in Gymnasium's same-step autoreset.
        """

    @abstractmethod
    def choices(self) -> Ints:
        """What the arena's own players pick, in the form that `play` takes."""

    @abstractmethod
    def play(self, choices: Ints, restart_at_once: bool = False) -> Step:
        """Like `step`, but with the picks that `choices` gave in place of a caller's actions."""

    @abstractmethod
    def narrate(self, index: int) -> str:
        """The text that the render modes "ansi" and "human" show for one fight."""

    def draw(self, index: int) -> "Image":
        """A picture of one fight. Unless a game draws its own, it shows the narration."""
        from duel_env.base.canvas import draw_text

        return draw_text(self.narrate(index))

    def render(self, index: int, mode: str) -> Any:
        return np.array(self.draw(index)) if mode == "rgb_array" else self.narrate(index)

    @abstractmethod
    def context(self) -> Ints:
        """`[fight]`: a number that is fixed when a fight starts, such as which heroes meet."""
