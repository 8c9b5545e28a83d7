"""Functions and Stable-Baselines3 models as policies."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any, TypeAlias

import numpy as np

from duel_agents.models import is_maskable, move_chances
from duel_env import Chain, InputError, Matchup, Move, Policy
from duel_env.common.arrays import Floats, Observations
from duel_env.common.text import quote
from duel_env.duel.arena import masks_of
from duel_env.duel.chain import as_chain
from duel_env.duel.engine.observations import OBSERVATION_NAMES
from duel_env.duel.matchup import MatchupArguments, Player, names_matchup, weighted_pool

# A chain, a Policy, an SB3 model, or a function of one observation. None is the sheet's chain.
AgentLike: TypeAlias = Any

CERTAIN = np.eye(len(Move))  # Row m: the probabilities of always playing move m.


@dataclass(frozen=True, eq=False)
class FunctionAgent:
    """A function from one observation to a move, or to four probabilities.

    It must depend on the observation alone: to play at random, return probabilities.
    """

    function: Callable[[Observations], Any]
    observation: str = "basic"

    def probabilities(self, observations: Observations) -> Floats:
        rows = np.ascontiguousarray(observations)
        keys = rows.view(f"V{rows.shape[1] * rows.itemsize}").ravel()
        _, first, inverse = np.unique(keys, return_index=True, return_inverse=True)
        answers = [self._answer(row) for row in rows[first]]
        return np.array(answers, dtype=np.float64).reshape(-1, len(Move))[inverse]

    def _answer(self, observation: Observations) -> Any:
        given = self.function(observation)
        answer = np.asarray(given)
        if answer.shape == (len(Move),):
            return answer
        if answer.size == 1 and answer.dtype.kind in "iu" and 0 <= answer.item() < len(Move):
            return CERTAIN[answer.item()]
        raise InputError(
            f"an agent function returns a move (0 to 3) or four probabilities, not {quote(given)}"
        )


@dataclass(frozen=True, eq=False)
class ModelAgent:
    """An SB3 model trained on `Duel-v0`. It plays its best move if `greedy`, else it samples.

    DQN has no distribution to sample from, so it always plays its best move.
    """

    model: Any
    greedy: bool = True

    @property
    def observation(self) -> str:
        shape = self.model.observation_space.shape
        for kind, names in OBSERVATION_NAMES.items():
            if shape == (len(names),) and getattr(self.model.action_space, "n", 0) == len(Move):
                return kind
        raise InputError(f"the model was not made for the duel: it observes a shape of {shape}")

    def probabilities(self, observations: Observations) -> Floats:
        masks = masks_of(observations) if is_maskable(self.model) else None
        return move_chances(self.model, observations, masks, self.greedy, "float64")


def as_player(agent: AgentLike, greedy: bool = True, observation: str = "basic") -> Player:
    """`agent` as a chain or a Policy. `greedy` is for a model, `observation` for a function."""
    if isinstance(agent, Chain | str):
        return as_chain(agent)
    if isinstance(agent, ModelAgent) and not greedy:
        return replace(agent, greedy=False)
    if agent is None or isinstance(agent, Policy):
        return agent
    if hasattr(agent, "policy") and hasattr(agent, "observation_space"):
        return ModelAgent(agent, greedy)
    if callable(agent):
        return FunctionAgent(agent, observation)
    raise InputError(f"{quote(agent)} is not a chain, a Policy, an SB3 model or a function")


def find_matchup(where: MatchupArguments, agent: AgentLike = None) -> Matchup:
    """The matchup that `where` names, or else the one that a loaded or solved agent was made for.

    Here, unlike in an environment, a model or a function may play the opponent.
    """
    if not names_matchup(where) and isinstance(own := getattr(agent, "matchup", None), Matchup):
        return own
    if (given := where.get("opponent_policy")) is not None:
        pool = [(as_player(player), weight) for player, weight in weighted_pool(given)]
        where = {**where, "opponent_policy": pool}
    return Matchup.of(**where)
