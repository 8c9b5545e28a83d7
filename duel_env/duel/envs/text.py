"""The duel as a Gymnasium environment with text in and out, for language models.

It wraps a numeric environment. Each observation is a prompt in two parts: a *briefing*, which
never changes during a fight, and the *situation* of this turn. The model's reply is parsed into a
move. The prompt says exactly how the opponent plays, so the opponent must follow a *script*: a
chain (a fixed distribution over the moves) or a playbook (if/else rules).
"""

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
from duel_env.duel.envs.sources import OPPONENT_SEAT
from duel_env.duel.envs.text_space import SharedText
from duel_env.duel.matchup import Pairing, is_script
from duel_env.duel.moves import Move
from duel_env.duel.rendering.prompt import briefing, situation
from duel_env.duel.replies import read_move

# The length that the spaces declare, in characters. A reply is not held to it.
_MAX_TEXT_LENGTH = 100_000


class TextEnv(gymnasium.Env[str, str]):
    """`DuelText-v0`: the duel of `Duel-v0` or `DuelLevels-v0`, with text in and out.

    An observation is a prompt that stands alone. It has the rules that matter in this fight, both
    heroes, the opponent's chain or playbook, the state and the question.

    An action is any text, which `duel_env.read_move` reads. If it gives no move as its answer, one
    is drawn at random, and `info["invalid"]` is true. While `info["forced"]` is true the hero has
    no choice, and the next reply is not read.

    The rewards are those of `Duel-v0`. The attribute `fight` is the environment underneath, for a
    curriculum. docs/environments/text.md has the details.

    Args:
        render_mode: "ansi", "human", "rgb_array" or None.
        **arguments: Those of `Duel-v0` or of `DuelLevels-v0`, except `observation`.

    Raises:
        InputError: If an argument is not valid, or the opponent is played by anything but a chain
            or a playbook.
    """

    metadata = METADATA.copy()

    def __init__(self, render_mode: str | None = None, **arguments: Any) -> None:
        if "observation" in arguments:
            raise InputError("the observation of DuelText-v0 is its text: leave out `observation=`")
        env_class = LevelsEnv if names_levels(arguments) else DuelEnv
        self.fight: FightEnv = env_class(render_mode=render_mode, **arguments)
        self.render_mode = render_mode
        self.observation_space = SharedText(_MAX_TEXT_LENGTH, charset=string.printable)
        self.action_space = Text(
            _MAX_TEXT_LENGTH, min_length=0, charset=string.printable + "àâçèéêîôùû’"
        )
        require_scripts(self.arena.source.pairings)
        self._is_forced = False

    @property
    def arena(self) -> Arena:
        """The batch of fights in which `fight` plays."""
        return self.fight.arena

    @property
    def spec(self) -> Any:
        """The spec of `fight`, which a curriculum keeps up to date."""
        return self.fight.spec

    @spec.setter
    def spec(self, spec: Any) -> None:
        self.fight.spec = spec

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[str, dict[str, Any]]:
        """Begin a new fight.

        Args:
            seed: Seeds the fight, and the moves that are drawn for invalid replies.
            options: As for `Duel-v0` or `DuelLevels-v0`.

        Returns:
            The first prompt, and an `info` with the same keys as a step's.
        """
        require_scripts(self.arena.source.pairings)
        _, info = self.fight.reset(seed=seed, options=options)
        super().reset(seed=None if seed is None else int(seed))
        self._briefing = _briefing_of(self.arena, index=0)
        return self._prompt_and_info(info, invalid=False, is_over=False)

    def step(self, action: str) -> tuple[str, float, bool, bool, dict[str, Any]]:
        """Play the move that a reply gives, or a random one if it gives none.

        Args:
            action: The reply to the last prompt.

        Returns:
            The next prompt, the reward, `terminated`, `truncated`, and an `info` that also has
            `invalid` and `forced`.

        Raises:
            InputError: If the reply is not a text.
            ResetNeeded: If no fight is going on.
        """
        if not isinstance(action, str):
            raise InputError(f"a reply is a text, such as 'attack', not {quote(action)}")
        # On a forced turn the rules ignore the choice, so any move will do.
        move = Move.ATTACK if self._is_forced else read_move(action)
        played = self.np_random.integers(len(Move)) if move is None else move
        _, reward, terminated, truncated, info = self.fight.step(played)
        text, info = self._prompt_and_info(
            info, invalid=move is None, is_over=terminated or truncated
        )
        return text, reward, terminated, truncated, info

    def render(self) -> Any:
        """The frame that `fight` renders, as in `Duel-v0`."""
        return self.fight.render()

    def _prompt_and_info(
        self, info: dict[str, Any], invalid: bool, is_over: bool
    ) -> tuple[str, dict[str, Any]]:
        """The next prompt and its `info`. Also notes whether the coming turn is forced."""
        self._is_forced = not is_over and bool(self.arena.forced()[0])
        text = _prompt(self._briefing, situation(self.arena.scene(), self._is_forced))
        return text, info | {"invalid": invalid, "forced": self._is_forced}


def prompts_of(arena: Arena) -> list[str]:
    """The prompt of each fight of a pool's arena. Equal prompts share their memory."""
    briefings: dict[int, str] = {}
    distinct: dict[str, str] = {}
    forced = arena.forced().tolist()
    prompts = []
    for index, row in enumerate(arena.fights["pairing"].tolist()):
        if row not in briefings:
            briefings[row] = _briefing_of(arena, index)
        text = _prompt(briefings[row], situation(arena.scene(index), forced[index]))
        prompts.append(distinct.setdefault(text, text))
    return prompts


def _briefing_of(arena: Arena, index: int) -> str:
    """The part of a fight's prompts that never changes."""
    _own_chain, strategist_chain = arena.chains[arena.fights["pairing"][index], OPPONENT_SEAT]
    return briefing(arena.pairing(index), arena.scene(index), strategist_chain, arena.max_turns)


def _prompt(briefing_text: str, situation_text: str) -> str:
    return f"{briefing_text}\n\n{situation_text}"


def require_scripts(pairings: Iterable[Pairing]) -> None:
    """Raise InputError unless a chain or a playbook plays every opponent."""
    if not all(is_script(pairing.opponent_policy) for pairing in pairings):
        raise InputError("the text must tell how the opponent plays: give it a chain or a playbook")
