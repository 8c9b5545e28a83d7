"""The base class of every environment, whatever its game and its API.

An environment keeps its fights in an "arena": a batch of fights, each with its own random
generator, or "dice". This class adds what Gymnasium's single and vector environments and
PettingZoo's all need on top of that: seeding, a spec that can be saved as JSON, and the copies and
snapshots that a planner such as Monte Carlo tree search uses. Those never reveal the dice to come.
"""

import copy
import secrets
from collections.abc import Mapping
from enum import Enum
from typing import Any, ClassVar, Generic, NamedTuple, Self, TypeVar

import numpy as np
from gymnasium.envs.registration import EnvSpec
from gymnasium.error import ResetNeeded
from gymnasium.utils import seeding

from duel_env.base.arena import BaseArena
from duel_env.common.errors import InputError, require_choice, warn
from duel_env.common.seeds import derive_seeds
from duel_env.common.text import quote

B = TypeVar("B", bound=BaseArena)

METADATA: dict[str, Any] = {"render_modes": ["ansi", "human", "rgb_array"], "render_fps": 2}
FIGHT_OVER = "no fight is going on: call reset() first"

ASSIGNED = -1  # Gymnasium's `np_random_seed` for a generator that the user gave.


class FightState(NamedTuple):
    """A snapshot of an environment, without its dice. Only `set_state` reads it.

    Attributes:
        origin: What identifies the environments that can take this state.
        arena: A copy of the fights.
        progress: The environment's own attributes that change in a fight, by name.
    """

    origin: object
    arena: BaseArena
    progress: dict[str, Any]


class Fixed:
    """A descriptor for an attribute that cannot be set once the environment has its arena.

    A later change would have no effect, so it raises an error whose advice is `instead`.
    """

    def __init__(self, instead: str = "make a new environment") -> None:
        self._instead = instead

    def __set_name__(self, _: type, name: str) -> None:
        self._name = name
        self._slot = f"_fixed_{name}"

    def __get__(self, env: object, _: type | None = None) -> Any:
        return getattr(env, self._slot)

    def __set__(self, env: object, value: object) -> None:
        if hasattr(env, "arena"):
            raise InputError(f"{self._name} cannot be changed: {self._instead}")
        setattr(env, self._slot, value)


class BaseEnv(Generic[B]):
    """An environment over an arena. A subclass passes its arena to `_hold` as it is built."""

    arena: B
    # The names of the attributes, outside the arena, that change in a fight. Snapshots copy them.
    _PROGRESS: ClassVar[tuple[str, ...]] = ()

    max_episode_steps = Fixed()
    scenario = Fixed()

    _np_random: np.random.Generator | None = None
    _np_random_seed: int | None = None
    _spec: EnvSpec | None = None

    def clone(self, seed: int | None = None) -> Self:
        """Copy the environment for planning. The copy has a random generator of its own.

        Args:
            seed: Seeds that generator. By default the operating system seeds it.

        Returns:
            An environment whose fight stands where this one's does. Stepping it leaves this one
            unchanged.
        """
        twin = copy.copy(self)
        state = FightState(self._origin, self.arena, progress=vars(self))
        twin.set_state(state, _or_fresh(seed))
        twin._np_random = None  # noqa: SLF001
        twin._np_random_seed = None  # noqa: SLF001
        return twin

    def get_state(self) -> FightState:
        """Take a snapshot of the fight as it stands.

        Returns:
            A value for `set_state`. It leaves out the random generator, and so reveals no roll to
            come.

        Raises:
            ResetNeeded: Before the first `reset`.
        """
        self._require_start()
        arena = self.arena.copy()
        arena.dice["state"] = 0
        return FightState(self._origin, arena, self._copy_progress(vars(self)))

    def set_state(self, state: FightState, seed: int | None = None) -> None:
        """Go back to a snapshot. One snapshot may be restored any number of times.

        Args:
            state: What `get_state` gave.
            seed: Seeds the random generator anew. By default it goes on from where it is now.

        Raises:
            InputError: If the state comes from an environment of another kind, size or game.
        """
        if not isinstance(state, FightState) or state.origin != self._origin:
            raise InputError("set_state() takes what get_state() gave in the same environment")
        dice = self.arena.dice["state"]
        self.arena = self.arena.copy(fights_of=state.arena)
        if seed is not None:  # Derived, so that the seed of `reset` does not give its dice away.
            dice = derive_seeds(seed, len(dice), "planning")
        self.arena.dice["state"] = dice
        vars(self).update(self._copy_progress(state.progress))

    @property
    def np_random(self) -> np.random.Generator:
        """Gymnasium's generator. One that you assign seeds each fight, until a seeded `reset`."""
        if self._np_random is None:
            self._np_random, self._np_random_seed = seeding.np_random()
        return self._np_random

    @np_random.setter
    def np_random(self, generator: np.random.Generator) -> None:
        if not isinstance(generator, np.random.Generator):
            raise InputError(f"np_random is a NumPy Generator, not {quote(generator)}")
        self._np_random = generator
        self._np_random_seed = ASSIGNED
        self.arena.draw_dice(copy.deepcopy(generator), self.arena.everyone)

    @property
    def np_random_seed(self) -> int:
        """The seed that replays the environment from its last seeded reset, or from its first."""
        if self._np_random_seed is None:
            self._np_random, self._np_random_seed = seeding.np_random()
        return self._np_random_seed

    @property
    def spec(self) -> EnvSpec | None:
        """Gymnasium's spec. Heroes and chains among its arguments are held as plain data."""
        return self._spec

    @spec.setter
    def spec(self, spec: EnvSpec | None) -> None:
        """Gymnasium sets it. Our objects among its arguments become what `to_json` can write."""
        self._spec = copy.copy(spec)
        if self._spec is not None:
            self._spec.kwargs = _plain(self._spec.kwargs)

    def _hold(self, arena: B, render_mode: str | None) -> None:
        """Take the arena that the environment plays in. `Fixed` attributes are frozen from now."""
        if render_mode is not None:
            require_choice("render mode", render_mode, METADATA["render_modes"])
        self.arena = arena
        self.render_mode = render_mode
        self._started = False
        self.observation_names = arena.observation_names

    @property
    def _origin(self) -> object:
        """A value that is equal for two environments if they can exchange snapshots."""
        return type(self), self.arena.size, self.arena.seats, self.arena.game

    def _copy_progress(self, source: Mapping[str, Any]) -> dict[str, Any]:
        names = ("_started", *self._PROGRESS)
        return {name: copy.copy(source[name]) for name in names if name in source}

    def _require_start(self) -> None:
        if not self._started:
            raise ResetNeeded(FIGHT_OVER)

    def _show(self) -> None:
        """Render without being asked, as Gymnasium's "human" mode requires."""
        if self.render_mode == "human":
            self.render()  # type: ignore[attr-defined]


def warn_of_options(options: Mapping[str, Any] | None, *known: str) -> None:
    """Warn of each option of `reset` that is not among those `known`."""
    for name in options or ():
        if name not in known:
            warn(f"reset() ignored the option {quote(name)}")


def _or_fresh(seed: int | None) -> int:
    """The seed if there is one, or else one from the operating system."""
    return secrets.randbits(64) if seed is None else seed


def _plain(value: Any) -> Any:
    """An argument as JSON data that an environment accepts in its place. A policy is kept as is."""
    if hasattr(value, "to_mapping") and getattr(value, "compiled", True):
        return value.to_mapping()
    if hasattr(value, "links") or hasattr(value, "lines"):  # A chain, or a playbook.
        return str(value)
    if isinstance(value, Enum):
        return value.value
    if isinstance(value, np.generic | np.ndarray):
        return value.tolist()
    if isinstance(value, Mapping):
        return {key: _plain(each) for key, each in value.items()}
    if isinstance(value, list | tuple | range | set | frozenset):
        return [_plain(each) for each in value]
    return value
