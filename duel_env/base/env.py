"""What every environment does with its arena, whatever the game or the API."""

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
    """Where an environment stood, without its dice. Only `set_state` reads it."""

    origin: object
    arena: BaseArena
    progress: dict[str, Any]


class Fixed:
    """An attribute that is set at most once, since a later change would do nothing."""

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
    arena: B
    _PROGRESS: ClassVar[tuple[str, ...]] = ()  # Our own attributes that change in a fight.

    max_episode_steps = Fixed()
    scenario = Fixed()

    _np_random: np.random.Generator | None = None
    _np_random_seed: int | None = None
    _spec: EnvSpec | None = None

    def clone(self, seed: int | None = None) -> Self:
        """A copy for planning: the fight stands where it does, and rolls dice of its own."""
        twin = copy.copy(self)
        twin.set_state(FightState(self._origin, self.arena, vars(self)), _or_fresh(seed))
        twin._np_random = twin._np_random_seed = None  # noqa: SLF001
        return twin

    def get_state(self) -> FightState:
        """Where the fight stands. It holds nothing of the dice to come."""
        self._require_start()
        arena = self.arena.copy()
        arena.dice["state"] = 0
        return FightState(self._origin, arena, self._copy_progress(vars(self)))

    def set_state(self, state: FightState, seed: int | None = None) -> None:
        """Go back to a state. The dice roll on from where they are, or anew from `seed`."""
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
        """The generator. Once assigned, it gives the dice of each fight up to a seeded reset."""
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
        return self._spec

    @spec.setter
    def spec(self, spec: EnvSpec | None) -> None:
        """Gymnasium sets it. Our objects among its arguments become what `to_json` can write."""
        self._spec = copy.copy(spec)
        if self._spec is not None:
            self._spec.kwargs = _plain(self._spec.kwargs)

    def _hold(self, arena: B, render_mode: str | None) -> None:
        if render_mode is not None:
            require_choice("render mode", render_mode, METADATA["render_modes"])
        self.arena = arena
        self.render_mode = render_mode
        self._started = False
        self.observation_names = arena.observation_names

    @property
    def _origin(self) -> object:
        return type(self), self.arena.size, self.arena.seats, self.arena.game

    def _copy_progress(self, source: Mapping[str, Any]) -> dict[str, Any]:
        names = ("_started", *self._PROGRESS)
        return {name: copy.copy(source[name]) for name in names if name in source}

    def _require_start(self) -> None:
        if not self._started:
            raise ResetNeeded(FIGHT_OVER)

    def _show(self) -> None:
        if self.render_mode == "human":
            self.render()  # type: ignore[attr-defined]


def warn_of_options(options: Mapping[str, Any] | None, *known: str) -> None:
    for name in options or ():
        if name not in known:
            warn(f"reset() ignored the option {quote(name)}")


def _or_fresh(seed: int | None) -> int:
    return secrets.randbits(64) if seed is None else seed


def _plain(value: Any) -> Any:
    """An argument as JSON data that the environments take in its place. Policies stay."""
    if hasattr(value, "to_mapping") and getattr(value, "compiled", True):
        return value.to_mapping()
    if hasattr(value, "links") or hasattr(value, "lines"):  # A chain, or a playbook.
        return str(value)
    if isinstance(value, Enum | np.generic | np.ndarray):
        return value.value if isinstance(value, Enum) else value.tolist()
    if isinstance(value, Mapping):
        return {key: _plain(each) for key, each in value.items()}
    if isinstance(value, list | tuple | range | set | frozenset):
        return [_plain(each) for each in value]
    return value
