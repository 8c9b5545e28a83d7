"""The native vector environments of the duel."""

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
    """`num_envs` copies of `Duel-v0`, with its arguments. `gym.make_vec` builds this.

    `autoreset_mode` is any of Gymnasium's three. `max_episode_steps` lowers `max_turns`.
    `num_threads` share each step, with the same results for any number. With `seats=2`, rows `2i`
    and `2i + 1` are the two seats of fight `i`: each sees itself first, and has the other's reward
    with the opposite sign.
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
        super().__init__(
            _limited(arena, max_episode_steps), autoreset_mode, render_mode, num_threads
        )
        if weights is not None:
            self.weights = weights


class LevelsVectorEnv(LevelSettings, ArenaVectorEnv):
    """`num_envs` copies of `DuelLevels-v0`, with its arguments. `gym.make_vec` builds this.

    The option `level` of `reset` is one number for all, or a list with a number or None for each.
    The other arguments are as for `DuelVectorEnv`.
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
        arena = Arena(
            LevelSource(drawn, opponent_policy), fights, observation, max_turns, int(seats)
        )
        super().__init__(
            _limited(arena, max_episode_steps), autoreset_mode, render_mode, num_threads
        )
        self.draw_from(drawn, levels, weights)


def _count_fights(num_envs: int, seats: int, opponent_policy: PlayerPool) -> int:
    refuse_opponent_policy(opponent_policy, seats := require_whole("seats", seats, 1, 2))
    fights, odd = divmod(require_whole("num_envs", num_envs, 1, MOST_FIGHTS_AT_ONCE), seats)
    if odd:
        raise InputError(f"two seats take an even number of environments, not {num_envs:,}")
    return fights


def _limited(arena: Arena, max_episode_steps: int | None) -> Arena:
    if limit := step_limit(max_episode_steps):
        arena.max_turns = min(limit, arena.max_turns)
        arena.fits_horizon = False
    return arena
