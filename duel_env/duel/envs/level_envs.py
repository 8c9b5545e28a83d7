"""`DuelLevels-v0`, single and vector."""

from collections.abc import Sequence

from gymnasium.vector import AutoresetMode

from duel_env.base.vector import ArenaVectorEnv, step_limit
from duel_env.duel.envs.level_arena import LevelArena
from duel_env.duel.envs.settings import LevelSettings
from duel_env.duel.envs.single import FightEnv
from duel_env.duel.levels import Levels
from duel_env.jit.tally import DEFAULT_MAX_TURNS


class LevelsEnv(LevelSettings, FightEnv):
    """`DuelLevels-v0`: the duel of `Duel-v0`, between two new heroes in every episode.

    ## Actions, rewards and end
    As in `Duel-v0`. `info` has the `level` in place of the `opponent`, and
    `reset(options={"level": n})` picks one. `duel_env.level(n, difficulty)` is its matchup.

    ## Observations
    float32 in 0..1, named by `observation_names`: `relative` (the default), `hidden`, which
    lacks the opponent's chain, `full` or `basic`.

    ## Arguments
    - `difficulty`: "easy", with equal heroes, or "hard", with stronger opponents.
    - `start_level`, `num_levels`: the first level, and how many are drawn from; 0 for no limit.
      The test levels are never drawn.
    - `levels`, `weights`: a list of levels in place of that range, and how often each is drawn.

    For a curriculum, assign to any of these, or call `set_levels` with the last two.
    """

    def __init__(
        self,
        difficulty: str = "hard",
        start_level: int = 0,
        num_levels: int = 0,
        observation: str = "relative",
        max_turns: int = DEFAULT_MAX_TURNS,
        levels: Sequence[int] | None = None,
        weights: Sequence[float] | None = None,
        render_mode: str | None = None,
    ) -> None:
        drawn = Levels(difficulty, start_level, num_levels)
        super().__init__(LevelArena(drawn, 1, observation, max_turns), render_mode)
        self.draw_from(drawn, levels, weights)


class LevelsVectorEnv(LevelSettings, ArenaVectorEnv):
    """`num_envs` copies of `DuelLevels-v0`, with its arguments. `gym.make_vec` builds this.

    The option `level` of `reset` is one number for all, or a list with a number or None for each.
    """

    def __init__(
        self,
        num_envs: int = 1,
        difficulty: str = "hard",
        start_level: int = 0,
        num_levels: int = 0,
        observation: str = "relative",
        max_turns: int = DEFAULT_MAX_TURNS,
        levels: Sequence[int] | None = None,
        weights: Sequence[float] | None = None,
        render_mode: str | None = None,
        autoreset_mode: AutoresetMode | str = AutoresetMode.NEXT_STEP,
        max_episode_steps: int | None = None,
    ) -> None:
        drawn = Levels(difficulty, start_level, num_levels)
        max_turns = min(max_turns, step_limit(max_episode_steps) or max_turns)
        arena = LevelArena(drawn, num_envs, observation, max_turns)
        super().__init__(arena, autoreset_mode, render_mode)
        self.draw_from(drawn, levels, weights)
