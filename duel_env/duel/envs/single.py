"""The Gymnasium environments of the duel: on a pool of heroes, and on levels."""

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
    """One duel, stepped in one kernel call."""

    _PROGRESS = ("_over", "_context", "_observation")

    def __init__(self, arena: Arena, render_mode: str | None) -> None:
        super().__init__(arena, render_mode)
        self._observation = np.empty(len(self.observation_names), np.float32)
        self._context_name = arena.context_name

    def step(
        self, action: np.int64 | int
    ) -> tuple[Observations, float, bool, bool, dict[str, Any]]:
        arena = self.arena
        if self._over:
            raise ResetNeeded(FIGHT_OVER)
        plain = type(action) in (int, np.int64) and 0 <= action < arena.action_count
        choice = int(action) if plain else arena.check_action(action)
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

    ## Actions
    `Discrete(4)`: attack, defend, charge, fireball. All are always accepted, and the rules
    convert those that cannot be played. `action_masks()` hides them.

    ## Observations
    float32 in 0..1, named by `observation_names`. `basic` is life, mana, stun points and
    stunned, of the hero and then the opponent. `full` adds the rest of the state and both sheets.
    `relative` has ratios in place of the sheets, and `hidden` lacks the opponent's chain.

    ## Rewards and end
    +1 for a win, -1 for a loss, else 0. A death terminates; `max_turns` truncates. `info` has
    the `move` and `opponent_move` really played (4 is idle, and -1 none yet), and the
    `opponent`'s place in the pool.

    ## Arguments
    - `hero`: a roster name, "@name" for a generated hero, a `Hero` or a mapping; or a list of
      them, from which each episode draws one. Default "Squire".
    - `opponent`: the same. Default "Apprentice".
    - `opponent_policy`: a chain, a `Playbook`, another `Policy`, or a list of them or of
      `(player, weight)` pairs. Default: the chain on the opponent's sheet.
    - `max_turns`: default 500, or more for heroes who need it.
    - `scenario`: a benchmark scenario, which supplies the heroes that are not given.
    - `weights`: how often each place in the pool is drawn.
    - `rules`: house rules, as a `Rules` or a mapping.

    For a curriculum, assign to `weights`, or call `set_pool`.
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
        super().__init__(Arena(matchup, 1, observation, max_turns), render_mode)
        if weights is not None:
            self.weights = weights


class LevelsEnv(LevelSettings, FightEnv):
    """`DuelLevels-v0`: the duel of `Duel-v0`, between two new heroes in every episode.

    ## Actions, rewards and end
    As in `Duel-v0`. `info` has the `level` in place of the `opponent`, and
    `reset(options={"level": n})` picks one. `duel_env.level(n, difficulty)` is its matchup.

    ## Observations
    float32 in 0..1, named by `observation_names`: `relative` (the default), `hidden`, which
    lacks the opponent's chain, `full` or `basic`.

    ## Arguments
    - `difficulty`: "easy", with equal heroes; "hard", with stronger opponents; or ranges, as in
      `{"hero": {"hp": [10, 20]}, "opponent": {"powers": [1, 3]}, "without": ["stunner"]}`.
    - `start_level`, `num_levels`: the first level, and how many are drawn from; 0 for no limit.
      The test levels are never drawn.
    - `levels`, `weights`: a list of levels in place of that range, and how often each is drawn.
    - `max_turns`: default 500, or more for ranges whose heroes need it.
    - `opponent_policy`, `rules`: as in `Duel-v0`.

    For a curriculum, assign to any of the first five, or call `set_levels`.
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
        arena = Arena(LevelSource(drawn, opponent_policy), 1, observation, max_turns)
        super().__init__(arena, render_mode)
        self.draw_from(drawn, levels, weights)
