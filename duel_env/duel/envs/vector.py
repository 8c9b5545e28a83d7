"""The native vector environment of the duel."""

from collections.abc import Sequence

from gymnasium.vector import AutoresetMode

from duel_env.base.vector import ArenaVectorEnv, step_limit
from duel_env.duel.catalogue import HeroLike
from duel_env.duel.envs.arena import Arena
from duel_env.duel.envs.settings import PoolSettings
from duel_env.duel.horizon import episode_horizon
from duel_env.duel.matchup import Matchup, PlayerPool


class DuelVectorEnv(PoolSettings, ArenaVectorEnv):
    """`num_envs` copies of `Duel-v0`, with its arguments. `gym.make_vec` builds this.

    `autoreset_mode` is any of Gymnasium's three. `max_episode_steps` lowers `max_turns`.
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
    ) -> None:
        matchup = self._name_pool(hero, opponent, opponent_policy, scenario)
        if limit := step_limit(max_episode_steps):
            own = episode_horizon(matchup.pairings) if max_turns is None else max_turns
            max_turns = min(limit, own)
        arena = Arena(matchup, num_envs, observation, max_turns)
        super().__init__(arena, autoreset_mode, render_mode)
        if weights is not None:
            self.weights = weights
