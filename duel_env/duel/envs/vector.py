"""The duel's native Gymnasium vector environments, which step all their fights in compiled code.

Each is an adapter over one `Arena`, a batch of fights. `DuelVectorEnv` draws its fights from a
pool of heroes and opponents, and `LevelsVectorEnv` from generated levels. A *seat* is one side of a
fight: the caller plays the hero's, or both for self-play.
"""

from collections.abc import Sequence

from gymnasium.vector import AutoresetMode

from duel_env.base.arena import MOST_FIGHTS_AT_ONCE
from duel_env.base.vector import ArenaVectorEnv, step_limit
from duel_env.common.errors import InputError, require_whole
from duel_env.duel.catalogue import HeroLike
from duel_env.duel.difficulty import DifficultyLike
from duel_env.duel.envs.arena import Arena
from duel_env.duel.envs.settings import LevelSettings, PoolSettings, refuse_opponent_policy
from duel_env.duel.envs.sources import LevelSource
from duel_env.duel.levels import Levels
from duel_env.duel.matchup import Matchup, PlayerPool
from duel_env.duel.rules import RulesLike


class DuelVectorEnv(PoolSettings, ArenaVectorEnv):
    """`num_envs` copies of `Duel-v0`. `gym.make_vec` builds this.

    Args:
        num_envs: The number of rows in each batch of observations and actions.
        hero: A hero, or a list from which each episode draws one, as in `Duel-v0`.
        opponent: The same, for the opponent.
        opponent_policy: Who plays the opponent, as in `Duel-v0`. Not with `seats=2`.
        observation: "basic", "full", "relative" or "hidden".
        max_turns: When a fight is truncated. Default 500, or more for heroes who need it.
        scenario: A benchmark scenario for the heroes that are not given, or a `Matchup`.
        render_mode: "ansi", "human", "rgb_array" or None.
        autoreset_mode: Any of Gymnasium's three modes.
        max_episode_steps: Gymnasium's time limit. It can only lower `max_turns`.
        weights: How often each place in the pool is drawn.
        num_threads: The threads that share each step. Any number gives the same results.
        seats: 1 to play the hero, or 2 to play both sides. Rows `2i` and `2i + 1` are then the two
            seats of fight `i`: each sees itself first, and their rewards have opposite signs.
        rules: House rules, as a `Rules` or a mapping.

    Raises:
        InputError: If an argument is not valid.

    Examples:
        >>> import gymnasium as gym
        >>> envs = gym.make_vec("duel_env:Duel-v0", num_envs=256)
        >>> observations, info = envs.reset(seed=0)
        >>> observations.shape
        (256, 8)
    """

    def __init__(
        self,
        num_envs: int = 1,
        hero: HeroLike | Sequence[HeroLike] | None = None,
        opponent: HeroLike | Sequence[HeroLike] | None = None,
        opponent_policy: PlayerPool = None,
        observation: str = "basic",
        max_turns: int | None = None,
        scenario: str | Matchup | None = None,
        render_mode: str | None = None,
        autoreset_mode: AutoresetMode | str = AutoresetMode.NEXT_STEP,
        max_episode_steps: int | None = None,
        weights: Sequence[float] | None = None,
        num_threads: int = 1,
        seats: int = 1,
        rules: RulesLike = None,
    ) -> None:
        fights = _count_fights(num_envs, seats, opponent_policy)
        matchup = self._name_pool(hero, opponent, opponent_policy, scenario, rules)
        arena = Arena(matchup, fights, observation, max_turns, int(seats))
        _apply_step_limit(arena, max_episode_steps)
        super().__init__(arena, autoreset_mode, render_mode, num_threads)
        if weights is not None:
            self.weights = weights


class LevelsVectorEnv(LevelSettings, ArenaVectorEnv):
    """`num_envs` copies of `DuelLevels-v0`. `gym.make_vec` builds this.

    The option `level` of `reset` is one number for all, or a list with a number or None for each.

    Args:
        num_envs: The number of rows in each batch of observations and actions.
        difficulty: "easy", "hard", or ranges of your own, as in `DuelLevels-v0`.
        start_level: The first level that is drawn from.
        num_levels: How many levels are drawn from, or 0 for no limit.
        observation: "relative", "hidden", "full" or "basic".
        max_turns: When a fight is truncated. Default 500, or more for ranges whose heroes need it.
        levels: A list of levels to draw from, in place of `start_level` and `num_levels`.
        weights: How often each of `levels` is drawn.
        render_mode: "ansi", "human", "rgb_array" or None.
        autoreset_mode: Any of Gymnasium's three modes.
        max_episode_steps: Gymnasium's time limit. It can only lower `max_turns`.
        opponent_policy: Who plays the opponent, as in `Duel-v0`. Not with `seats=2`.
        num_threads: The threads that share each step. Any number gives the same results.
        seats: 1 to play the hero, or 2 to play both sides, as in `DuelVectorEnv`.
        rules: House rules, as a `Rules` or a mapping.

    Raises:
        InputError: If an argument is not valid.
    """

    def __init__(
        self,
        num_envs: int = 1,
        difficulty: DifficultyLike = "hard",
        start_level: int = 0,
        num_levels: int = 0,
        observation: str = "relative",
        max_turns: int | None = None,
        levels: Sequence[int] | None = None,
        weights: Sequence[float] | None = None,
        render_mode: str | None = None,
        autoreset_mode: AutoresetMode | str = AutoresetMode.NEXT_STEP,
        max_episode_steps: int | None = None,
        opponent_policy: PlayerPool = None,
        num_threads: int = 1,
        seats: int = 1,
        rules: RulesLike = None,
    ) -> None:
        fights = _count_fights(num_envs, seats, opponent_policy)
        drawn = Levels.of(difficulty, start_level, num_levels, rules)
        source = LevelSource(drawn, opponent_policy)
        arena = Arena(source, fights, observation, max_turns, int(seats))
        _apply_step_limit(arena, max_episode_steps)
        super().__init__(arena, autoreset_mode, render_mode, num_threads)
        self.draw_from(drawn, levels, weights)


def _count_fights(num_envs: int, seats: int, opponent_policy: PlayerPool) -> int:
    """Check the arguments that shape the batch, and return its number of fights."""
    seats = require_whole("seats", seats, low=1, high=2)
    refuse_opponent_policy(opponent_policy, seats)
    rows = require_whole("num_envs", num_envs, low=1, high=MOST_FIGHTS_AT_ONCE)
    fights, left_over = divmod(rows, seats)
    if left_over:
        raise InputError(f"two seats take an even number of environments, not {num_envs:,}")
    return fights


def _apply_step_limit(arena: Arena, max_episode_steps: int | None) -> None:
    """Lower the arena's `max_turns` to Gymnasium's time limit, if there is one."""
    limit = step_limit(max_episode_steps)
    if limit:
        arena.max_turns = min(limit, arena.max_turns)
        arena.fits_horizon = False
