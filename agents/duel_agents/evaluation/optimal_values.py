"""A Gymnasium wrapper that labels every step with the solver's optimal action values.

Those are called move scores here, and go from 0, a sure loss, to 1, a sure win. They are for the
game with no turn limit, against the environment's own opponent.
"""

from typing import Any

import gymnasium
import numpy as np
from gymnasium.utils import RecordConstructorArgs
from gymnasium.vector import VectorEnv, VectorWrapper

from duel_agents.budget import DEFAULT_BUDGET, Budget
from duel_agents.policies.kinds import require_solvable
from duel_agents.solver.move_scores import BYTES_A_SLOT, Labels, ScoreTables
from duel_agents.solver.size import require_memory
from duel_env import InputError, Matchup, Move
from duel_env.common.arrays import Floats, Ints
from duel_env.common.errors import require_whole
from duel_env.duel.envs.arena import Arena

_MOST_LEVELS = 256  # The solved levels that are kept, by default.
_SAMPLE = 100  # The levels that are checked at the start, to refuse at once any that are too large.


class _Labeller:
    """What the single and the vector wrapper share: the solved tables, and the last scores."""

    def __init__(self, env: Any, max_levels: int, memory_mb: float | None) -> None:
        self._env = getattr(env, "unwrapped", env)
        budget = DEFAULT_BUDGET.but(memory_mb=memory_mb)
        arena = getattr(self._env, "arena", None)
        if not isinstance(arena, Arena):
            raise InputError(
                "OptimalValues wraps a single environment of the duel, or our own vector one. In a"
                " sync or async vector environment, as for DuelText-v0, wrap each single one:"
                " give gym.make_vec wrappers=[OptimalValues]"
            )
        if arena.seats == 2:
            raise InputError("optimal action values need a known opponent: leave out `seats=`")
        _require_solvable_fights(arena, budget)
        self.tables = ScoreTables(require_whole("max_levels", max_levels, low=1), budget)
        self._scores: Floats | None = None

    def observe(self) -> Labels:
        """The labels of each fight's state. Their scores are kept, for the next step's regret."""
        labels = self.tables.labels(self._env.arena)
        self._scores = labels.move_scores.copy()
        return labels

    def before_step(self) -> Any:
        """The scores of the moves that are about to be played. None before the first reset."""
        if self._scores is not None and not self.tables.follows(self._env.arena):
            self.observe()
        return self._scores


def _require_solvable_fights(arena: Arena, budget: Budget) -> None:
    """Refuse heroes that are too large, or an opponent that the solver cannot model."""
    sample = Arena(arena.source, _SAMPLE, "basic", arena.max_turns)
    sample.start(0)
    drawn = [sample.pairing(row) for row in range(_SAMPLE)]
    pairings = (*arena.source.pairings, *drawn)
    require_memory(Matchup(pairings), budget, BYTES_A_SLOT)
    one_for_each_policy = {id(pairing.opponent_policy): pairing for pairing in pairings}
    for pairing in one_for_each_policy.values():
        require_solvable(pairing)


def regrets(scores: Floats, moves: Ints) -> Floats:
    """The score that each fight's move lost against the best one.

    Args:
        scores: The move scores before the step, of shape `[fight, move]`.
        moves: The move of each fight. A negative one means that none was played, and loses nothing.
            An idle hero had no choice, so its scores are all equal and any of them will do.
    """
    played = scores[np.arange(len(moves)), moves % len(Move)]
    best = np.maximum(
        np.maximum(scores[:, 0], scores[:, 1]), np.maximum(scores[:, 2], scores[:, 3])
    )
    return np.asarray((best - played) * (moves >= 0))


class OptimalValues(gymnasium.Wrapper[Any, Any, Any, Any], RecordConstructorArgs):
    """Adds exact labels to the `info` of a duel's environment, single or vector.

    - `move_scores` has the optimal action value of each move, from 0 to 1, in the state just
      observed.
    - `best_move` is the best response's move there. Follow it for perfect play, since an argmax of
      the scores may wait for ever among ties.
    - `regret` is the score that the last action lost, and 0 after a reset.

    A level, or a pair of heroes, is solved when its first fight starts.

    Args:
        env: `Duel-v0`, `DuelLevels-v0` or `DuelText-v0`, single or as our own vector environment.
            In a sync or async vector environment, wrap each single one.
        max_levels: How many solved levels are kept. The least recently used are dropped, but never
            one with a fight under way.
        memory_mb: The memory limit for solving and keeping them. The default is 2,000.

    Raises:
        InputError: The environment is of another kind or has two seats, or its opponent has memory.
        TooLargeError: Its heroes need more than `memory_mb`.
    """

    def __new__(cls, env: Any = None, *limits: Any, **named: Any) -> Any:
        if isinstance(env, VectorEnv):
            return VectorOptimalValues(env, *limits, **named)
        return super().__new__(cls)

    def __init__(
        self, env: Any, max_levels: int = _MOST_LEVELS, memory_mb: float | None = None
    ) -> None:
        self._labeller = _Labeller(env, max_levels, memory_mb)
        RecordConstructorArgs.__init__(self, max_levels=max_levels, memory_mb=memory_mb)
        super().__init__(env)

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Any, dict[str, Any]]:
        """Reset the environment, and label its first state.

        Args:
            seed: As for the wrapped environment.
            options: As for the wrapped environment.

        Returns:
            The first observation, and an `info` with the labels.
        """
        observation, info = self.env.reset(seed=seed, options=options)
        return observation, self._labelled(info, regret=0.0)

    def step(self, action: Any) -> tuple[Any, Any, bool, bool, dict[str, Any]]:
        """Step the environment, and label its new state.

        Args:
            action: As for the wrapped environment.

        Returns:
            What the wrapped environment returns, with the labels and the regret in its `info`.
        """
        before = self._labeller.before_step()
        observation, reward, terminated, truncated, info = self.env.step(action)
        regret = regrets(before, np.array([info["move"]])).item()
        return observation, reward, terminated, truncated, self._labelled(info, regret)

    def _labelled(self, info: dict[str, Any], regret: float) -> dict[str, Any]:
        [scores], [move] = self._labeller.observe()
        return info | {"move_scores": scores, "best_move": int(move), "regret": regret}


class VectorOptimalValues(VectorWrapper):
    """What `OptimalValues` makes of a vector environment."""

    def __init__(
        self, env: Any, max_levels: int = _MOST_LEVELS, memory_mb: float | None = None
    ) -> None:
        self._labeller = _Labeller(env, max_levels, memory_mb)
        super().__init__(env)

    def reset(self, *, seed: Any = None, options: Any = None) -> tuple[Any, dict[str, Any]]:
        observations, info = self.env.reset(seed=seed, options=options)
        return observations, _labelled(info, self._labeller.observe(), np.zeros(self.num_envs))

    def step(self, actions: Any) -> tuple[Any, Any, Any, Any, dict[str, Any]]:
        before = self._labeller.before_step()
        observations, rewards, terminated, truncated, info = self.env.step(actions)
        final = info.get("final_info")
        if final is not None:
            # The fights have restarted: of their last state, only the result is left.
            results = np.where(terminated, (1 + np.sign(rewards)) / 2, np.nan)
            scores = results[:, None].repeat(len(Move), axis=1)
            last = Labels(scores, best_move=np.zeros(self.num_envs, np.int64))
            info["final_info"] = _labelled(final, last, regrets(before, final["move"]))
        info = _labelled(info, self._labeller.observe(), regrets(before, info["move"]))
        return observations, rewards, terminated, truncated, info


def _labelled(info: dict[str, Any], labels: Labels, lost: Floats) -> dict[str, Any]:
    """A vector `info` with the labels, each with the `_name` mask that Gymnasium expects."""
    given = info["_move"]
    added = labels._asdict() | {"regret": lost * given}
    return info | added | {f"_{name}": given.copy() for name in added}
