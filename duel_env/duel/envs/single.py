"""The duel's Gymnasium environments, which play one fight at a time.

`DuelEnv` draws each episode from a *pool*, a weighted list of heroes and opponents. `LevelsEnv`
generates two new heroes from a *level*'s number. Both are adapters over an `Arena`, a batch of
fights, of size one. The agent plays the hero. Unless it is given another player, the opponent
follows its *chain*, a fixed distribution over the four moves.
"""

from collections.abc import Sequence
from typing import Any

import numpy as np
from gymnasium.error import ResetNeeded

from duel_env.base.env import FIGHT_OVER
from duel_env.base.single import ArenaEnv
from duel_env.common.arrays import Observations
from duel_env.duel.catalogue import HeroLike
from duel_env.duel.difficulty import DifficultyLike
from duel_env.duel.engine.step import BY_CHAIN, step_first_fight
from duel_env.duel.envs.arena import Arena
from duel_env.duel.envs.settings import LevelSettings, PoolSettings
from duel_env.duel.envs.sources import LevelSource
from duel_env.duel.levels import Levels
from duel_env.duel.matchup import Matchup, PlayerPool
from duel_env.duel.rules import RulesLike
from duel_env.jit.tally import CUT_OFF, DRAW, LOSS, ONGOING, WIN

# By result: reward, terminated, truncated.
_ENDINGS = {
    ONGOING: (0.0, False, False),
    WIN: (1.0, True, False),
    DRAW: (0.0, True, False),
    LOSS: (-1.0, True, False),
    CUT_OFF: (0.0, False, True),
}


class FightEnv(ArenaEnv[Arena]):
    """What both environments share: a `step` that plays the turn in one compiled call."""

    _PROGRESS = ("_over", "_context", "_observation")

    def __init__(self, arena: Arena, render_mode: str | None) -> None:
        super().__init__(arena, render_mode)
        self._observation = np.empty(len(self.observation_names), np.float32)
        self._context_name = arena.context_name

    def step(
        self, action: np.int64 | int
    ) -> tuple[Observations, float, bool, bool, dict[str, Any]]:
        """Play one turn.

        Args:
            action: 0 to attack, 1 to defend, 2 to charge or 3 to throw a fireball.

        Returns:
            The observation, the reward, `terminated`, `truncated` and `info`.

        Raises:
            InputError: If the action is not an integer from 0 to 3.
            ResetNeeded: If no fight is going on.
        """
        arena = self.arena
        if self._over:
            raise ResetNeeded(FIGHT_OVER)
        # The usual kinds of action skip the slower, general check.
        is_plain = type(action) in (int, np.int64) and 0 <= action < arena.action_count
        choice = int(action) if is_plain else arena.check_action(action)
        reply = arena.reply(choice) if arena.source.has_opponent_player else BY_CHAIN
        result, move, opponent_move = step_first_fight(
            arena.fighters,
            arena.fights,
            arena.dice,
            arena.chains,
            arena.sheets,
            choice,
            reply,
            arena.max_turns,
            arena.kind,
            self._observation,
        )
        self._over = result != ONGOING
        if self.render_mode == "human":
            self.render()
        reward, terminated, truncated = _ENDINGS[result]
        info = {"move": move, "opponent_move": opponent_move, self._context_name: self._context}
        return self._observation.copy(), reward, terminated, truncated, info


class DuelEnv(PoolSettings, FightEnv):
    """`Duel-v0`: the agent plays one hero of a duel with simultaneous moves.

    An action is 0 to attack, 1 to defend, 2 to charge or 3 to throw a fireball. An observation is a
    vector of numbers from 0 to 1, which `observation_names` names. The reward is +1 for a win, -1
    for a loss, and otherwise 0. A death terminates the episode, and `max_turns` truncates it.
    docs/environments/duel.md has the details.

    Each episode draws its heroes from the pool, a weighted list of pairings. For a curriculum,
    assign to `weights` or `max_turns`, or call `set_pool`.

    Args:
        hero: A roster name, "@name" for a generated hero, a `Hero` or a mapping; or a list of
            them, from which each episode draws one. Default "Squire".
        opponent: The same, for the opponent. Default "Apprentice".
        opponent_policy: Who plays the opponent: a chain, a `Playbook`, another `Policy`, or a list
            of them or of `(policy, weight)` pairs. Default: the opponent's own chain.
        observation: "basic" has each hero's life, mana and stun. "full" adds the rest of the state,
            and both heroes' stats, powers and chains. "relative" has ratios in place of the stats,
            and "hidden" is like it, but has the last moves played in place of the opponent's chain.
        max_turns: When a fight is truncated. Default 500, or more for heroes who need it.
        scenario: A benchmark scenario, which supplies the heroes that are not given; or a
            `Matchup`.
        render_mode: "ansi", "human", "rgb_array" or None.
        weights: How often each place in the pool is drawn. The pool lists each hero with each
            opponent and each of its policies, in that order.
        rules: House rules, as a `Rules` or a mapping.

    Raises:
        InputError: If an argument is not valid.

    Examples:
        >>> import gymnasium as gym
        >>> env = gym.make("duel_env:Duel-v0", hero="Squire", opponent="Monk")
        >>> observation, info = env.reset(seed=0)
        >>> observation, reward, terminated, truncated, info = env.step(0)
        >>> observation.shape
        (8,)
    """

    def __init__(
        self,
        hero: HeroLike | Sequence[HeroLike] | None = None,
        opponent: HeroLike | Sequence[HeroLike] | None = None,
        opponent_policy: PlayerPool = None,
        observation: str = "basic",
        max_turns: int | None = None,
        scenario: str | Matchup | None = None,
        render_mode: str | None = None,
        weights: Sequence[float] | None = None,
        rules: RulesLike = None,
    ) -> None:
        matchup = self._name_pool(hero, opponent, opponent_policy, scenario, rules)
        arena = Arena(matchup, size=1, observation=observation, max_turns=max_turns)
        super().__init__(arena, render_mode)
        if weights is not None:
            self.weights = weights


class LevelsEnv(LevelSettings, FightEnv):
    """`DuelLevels-v0`: the duel of `Duel-v0`, between two new heroes in every episode.

    A level is a matchup that is generated from a number, and `duel_env.level` returns it.
    `info["level"]` is that number, and `reset(options={"level": n})` picks one. The actions and the
    rewards are those of `Duel-v0`. docs/environments/levels.md has the details.

    For a curriculum, assign to `difficulty`, `start_level`, `num_levels`, `levels` or `weights`, or
    call `set_levels`.

    Args:
        difficulty: "easy", where both heroes come from the same ranges; "hard", with stronger
            opponents; or ranges, as in
            `{"hero": {"hp": [10, 20]}, "opponent": {"powers": [1, 3]}, "without": ["stunner"]}`.
        start_level: The first level that is drawn from.
        num_levels: How many levels are drawn from, or 0 for no limit. The test levels are never
            drawn.
        observation: "relative", "hidden", "full" or "basic", as in `Duel-v0`.
        max_turns: When a fight is truncated. Default 500, or more for ranges whose heroes need it.
        levels: A list of levels to draw from, in place of `start_level` and `num_levels`.
        weights: How often each of `levels` is drawn.
        render_mode: "ansi", "human", "rgb_array" or None.
        opponent_policy: Who plays the opponent, as in `Duel-v0`.
        rules: House rules, as a `Rules` or a mapping.

    Raises:
        InputError: If an argument is not valid.
    """

    def __init__(
        self,
        difficulty: DifficultyLike = "hard",
        start_level: int = 0,
        num_levels: int = 0,
        observation: str = "relative",
        max_turns: int | None = None,
        levels: Sequence[int] | None = None,
        weights: Sequence[float] | None = None,
        render_mode: str | None = None,
        opponent_policy: PlayerPool = None,
        rules: RulesLike = None,
    ) -> None:
        drawn = Levels.of(difficulty, start_level, num_levels, rules)
        source = LevelSource(drawn, opponent_policy)
        arena = Arena(source, size=1, observation=observation, max_turns=max_turns)
        super().__init__(arena, render_mode)
        self.draw_from(drawn, levels, weights)
