"""The duel with text in and out, for language models."""

import string
from collections.abc import Iterable
from typing import Any

import gymnasium
from gymnasium.spaces import Text

from duel_env.base.env import METADATA
from duel_env.common.errors import InputError
from duel_env.common.text import quote
from duel_env.duel.envs.arena import Arena
from duel_env.duel.envs.settings import names_levels
from duel_env.duel.envs.single import DuelEnv, FightEnv, LevelsEnv
from duel_env.duel.envs.text_space import SharedText
from duel_env.duel.matchup import Pairing, is_script
from duel_env.duel.moves import Move
from duel_env.duel.rendering.prompt import briefing, situation
from duel_env.duel.replies import read_move

_LONGEST = 100_000  # Characters, for the spaces. A reply may be any text.


class TextEnv(gymnasium.Env[str, str]):
    """`DuelText-v0`: the duel of `Duel-v0` or `DuelLevels-v0`, whose arguments it takes.

    ## Observations
    A text that stands alone: the rules that matter in this fight, both heroes, the opponent's
    chain or playbook, the state and the question.

    ## Actions
    Any text, which `duel_env.read_move` reads. If it gives no move as its answer, one is drawn at
    random, and `info["invalid"]` is true. While `info["forced"]` is, the next reply is not read.

    ## Rewards and end
    As in `Duel-v0`. `fight` is the environment underneath, for a curriculum.
    """

    metadata = METADATA.copy()

    def __init__(self, render_mode: str | None = None, **arguments: Any) -> None:
        if "observation" in arguments:
            raise InputError("the observation of DuelText-v0 is its text: leave out `observation=`")
        kind = LevelsEnv if names_levels(arguments) else DuelEnv
        self.fight: FightEnv = kind(render_mode=render_mode, **arguments)
        self.render_mode = render_mode
        self.observation_space = SharedText(_LONGEST, charset=string.printable)
        self.action_space = Text(_LONGEST, min_length=0, charset=string.printable + "àâçèéêîôùû’")
        require_scripts(self.arena.source.pairings)
        self._is_forced = False

    @property
    def arena(self) -> Arena:
        return self.fight.arena

    @property
    def spec(self) -> Any:
        """That of `fight`, which follows any change to it."""
        return self.fight.spec

    @spec.setter
    def spec(self, spec: Any) -> None:
        self.fight.spec = spec

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[str, dict[str, Any]]:
        require_scripts(self.arena.source.pairings)
        _, info = self.fight.reset(seed=seed, options=options)
        super().reset(seed=None if seed is None else int(seed))
        arena = self.arena
        answering = arena.chains[arena.fights["pairing"][0], 1, 1]
        self._briefing = briefing(arena.pairing(0), arena.scene(), answering, arena.max_turns)
        return self._told(info, invalid=False, is_over=False)

    def step(self, action: str) -> tuple[str, float, bool, bool, dict[str, Any]]:
        if not isinstance(action, str):
            raise InputError(f"a reply is a text, such as 'attack', not {quote(action)}")
        move = Move.ATTACK if self._is_forced else read_move(action)
        played = self.np_random.integers(len(Move)) if move is None else move
        _, reward, terminated, truncated, info = self.fight.step(played)
        text, info = self._told(info, move is None, terminated or truncated)
        return text, reward, terminated, truncated, info

    def render(self) -> Any:
        return self.fight.render()

    def _told(
        self, info: dict[str, Any], invalid: bool, is_over: bool
    ) -> tuple[str, dict[str, Any]]:
        self._is_forced = not is_over and bool(self.arena.forced()[0])
        text = f"{self._briefing}\n\n{situation(self.arena.scene(), self._is_forced)}"
        return text, info | {"invalid": invalid, "forced": self._is_forced}


def require_scripts(pairings: Iterable[Pairing]) -> None:
    if not all(is_script(pairing.opponent_policy) for pairing in pairings):
        raise InputError("the text must tell how the opponent plays: give it a chain or a playbook")
