"""A Gymnasium wrapper that labels every step with the solver's exact scores."""

from typing import Any

import gymnasium
import numpy as np
from gymnasium.utils import RecordConstructorArgs
from gymnasium.vector import VectorEnv, VectorWrapper

from duel_agents.budget import DEFAULT_BUDGET
from duel_agents.policies.kinds import require_solvable
from duel_agents.solver.move_scores import BYTES_A_SLOT, Labels, ScoreTables
from duel_agents.solver.size import require_memory
from duel_env import InputError, Matchup, Move
from duel_env.common.arrays import Floats, Ints
from duel_env.common.errors import require_whole
from duel_env.duel.envs.arena import Arena

_MOST_LEVELS = 256
_SAMPLE = 100  # Levels, that tell at once whether such levels fit.


class _Labeller:
    """What the two wrappers share."""

    def __init__(self, env: Any, max_levels: int, memory_mb: float | None) -> None:
        self._env = getattr(env, "unwrapped", env)
        budget = DEFAULT_BUDGET.but(memory_mb=memory_mb)
        if not isinstance(arena := getattr(self._env, "arena", None), Arena):
            raise InputError(
                "OptimalValues wraps a single environment of the duel, or our own vector one. In a"
                " sync or async vector environment, as for DuelText-v0, wrap each single one:"
                " give gym.make_vec wrappers=[OptimalValues]"
            )
        if arena.seats == 2:
            raise InputError("a move's exact score needs a known opponent: leave out `seats=`")
        sample = Arena(arena.source, _SAMPLE, "basic", arena.max_turns)
        sample.start(0)
        pairings = (*arena.source.pairings, *map(sample.pairing, range(_SAMPLE)))
        require_memory(Matchup(pairings), budget, BYTES_A_SLOT)
        for pairing in {id(each.opponent_policy): each for each in pairings}.values():
            require_solvable(pairing)
        self.tables = ScoreTables(require_whole("max_levels", max_levels, 1), budget)
        self._scores: Floats | None = None

    def observe(self) -> Labels:
        labels = self.tables.labels(self._env.arena)
        self._scores = labels.move_scores.copy()
        return labels

    def before_step(self) -> Any:
        """The scores of the moves that are about to be played. None before the first reset."""
        if self._scores is not None and not self.tables.follows(self._env.arena):
            self.observe()
        return self._scores


def regrets(scores: Floats, moves: Ints) -> Floats:
    """What each move lost. Where none was played nothing was, and an idle hero had no choice."""
    played = scores[np.arange(len(moves)), moves % len(Move)]
    best = np.maximum(
        np.maximum(scores[:, 0], scores[:, 1]), np.maximum(scores[:, 2], scores[:, 3])
    )
    return np.asarray((best - played) * (moves >= 0))


class OptimalValues(gymnasium.Wrapper[Any, Any, Any, Any], RecordConstructorArgs):
    """Adds exact labels to the `info` of a duel's environment, single or vector.

    `move_scores` has the score of each move in the state just observed, with best play after it.
    `best_move` is the best response's there: follow it, since an argmax of the scores may wait for
    ever among ties. `regret` is the score that the last action lost, and 0 after a reset.

    A level or a pairing is solved when its first fight starts. At most `max_levels` are kept, or
    those with a fight under way if they are more, within `memory_mb`. Raises TooLargeError.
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
        observation, info = self.env.reset(seed=seed, options=options)
        return observation, self._labelled(info, regret=0.0)

    def step(self, action: Any) -> tuple[Any, Any, bool, bool, dict[str, Any]]:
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
        if (final := info.get("final_info")) is not None:
            # The fights have restarted: of their last state, only the result is left.
            results = np.where(terminated, (1 + np.sign(rewards)) / 2, np.nan)
            scores = results[:, None].repeat(len(Move), axis=1)
            last = Labels(scores, best_move=np.zeros(self.num_envs, np.int64))
            info["final_info"] = _labelled(final, last, regrets(before, final["move"]))
        info = _labelled(info, self._labeller.observe(), regrets(before, info["move"]))
        return observations, rewards, terminated, truncated, info


def _labelled(info: dict[str, Any], labels: Labels, lost: Floats) -> dict[str, Any]:
    given = info["_move"]
    added = labels._asdict() | {"regret": lost * given}
    return info | added | {f"_{name}": given.copy() for name in added}
