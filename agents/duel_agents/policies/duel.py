"""Functions and Stable-Baselines3 models as policies."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from typing import Any, TypeAlias

import numpy as np

from duel_agents.policies.inheritance import inherited_rules
from duel_agents.policies.models import ModelPlayer, Predictor, is_predictor
from duel_env import Chain, InputError, Matchup, Move, Policy
from duel_env.common.arrays import Bools, Floats, Observations
from duel_env.common.text import quote
from duel_env.duel.engine.observations import OBSERVATION_NAMES
from duel_env.duel.envs.arena import masks_of
from duel_env.duel.matchup import MatchupArguments, Player, names_matchup, weighted_pool
from duel_env.duel.playbooks.playbook import read_script

# A chain, a playbook, a policy, an SB3 model or a function. None is the sheet's chain.
AgentLike: TypeAlias = Any

CERTAIN = np.eye(len(Move))  # Row m: the probabilities of always playing move m.

_KINDS = {len(names): kind for kind, names in OBSERVATION_NAMES.items()}  # By size.
_REPEATS_CHECKED = 32  # In each batch.


@dataclass(frozen=True, eq=False)
class FunctionAgent:
    """A function from one observation to a move, or to four probabilities.

    It is called once for equal observations, until it is seen to answer one in two ways.
    """

    function: Callable[[Observations], Any]
    observation: str = "basic"

    def probabilities(self, observations: Observations) -> Floats:
        rows = np.ascontiguousarray(observations)
        keys = rows.view(f"V{rows.shape[1] * rows.itemsize}").ravel()
        _, first, inverse = np.unique(keys, return_index=True, return_inverse=True)
        if not vars(self).get("_is_nondeterministic"):
            probabilities = self._answers(rows[first])[inverse]
            repeats = np.flatnonzero(first[inverse] != np.arange(len(rows)))[:_REPEATS_CHECKED]
            if np.allclose(self._answers(rows[repeats]), probabilities[repeats], equal_nan=True):
                return probabilities
            vars(self)["_is_nondeterministic"] = True
        return self._answers(rows.copy())

    def _answers(self, rows: Observations) -> Floats:
        answers = [self.probabilities_of(self.function(row)) for row in rows]
        return np.array(answers, dtype=np.float64).reshape(-1, len(Move))

    @staticmethod
    def probabilities_of(given: Any) -> Any:
        answer = np.array(given)  # A copy: the function may fill the same array each time.
        if answer.shape == (len(Move),):
            return answer
        if answer.size == 1 and answer.dtype.kind in "iu" and 0 <= answer.item() < len(Move):
            return CERTAIN[answer.item()]
        raise InputError(
            f"an agent function returns a move (0 to 3) or four probabilities, not {quote(given)}"
        )


@dataclass(frozen=True, eq=False)
class ModelAgent(ModelPlayer):
    """An SB3 model trained on the duel. It plays its best move if `greedy`, else it samples.

    docs/agents.md gives the default, and says what `vec_normalize` and `padding` take. A model
    with an LSTM or stacked frames `has_memory`, and is asked through `predict`.
    """

    _GAME = "duel"
    _SIZES = tuple(sorted(_KINDS)[::-1])
    _ACTIONS = len(Move)
    _DTYPE = "float64"

    @property
    def observation(self) -> str:
        return _KINDS[self._preprocessing.size]

    def probabilities(self, observations: Observations) -> Floats:
        return self._answer(observations, self._masks(observations))

    def predict(
        self, observation: Observations, state: Any, episode_start: Bools
    ) -> tuple[Floats, Any]:
        """The chance of each move, and the state for the next call."""
        return self._play(observation, state, episode_start, self._masks(observation))

    def _masks(self, observations: Observations) -> Bools | None:
        return masks_of(observations) if self._takes_masks else None


def as_player(
    agent: AgentLike,
    greedy: bool | None = None,
    observation: str = "basic",
    vec_normalize: Any = None,
) -> Player:
    """`agent` as a chain or a policy. `observation` is for one that does not say what it takes."""
    if model := ModelAgent.of(agent, Policy, greedy, vec_normalize):
        return model
    if isinstance(agent, str):
        return read_script(agent)
    if agent is None or isinstance(agent, Chain | Policy | Predictor):
        return agent
    if isinstance(own := getattr(agent, "observation", None), str):
        observation = own
    if is_predictor(agent):
        return Predictor(agent, greedy is not False, observation)
    if callable(agent) and not isinstance(agent, type):
        return FunctionAgent(agent, observation)
    raise InputError(f"{quote(agent)} is not a chain, a policy, an SB3 model or a function")


def as_mixed_player(
    agent: AgentLike,
    greedy: bool | None = None,
    observation: str = "basic",
    vec_normalize: Any = None,
) -> Player:
    """`as_player`, against an opponent who answers: unless told otherwise, a model samples."""
    player = as_player(agent, greedy, observation, vec_normalize)
    if isinstance(player, ModelAgent) and player.asked_greedy is None:
        return replace(player, greedy=False)
    return player


def find_matchup(where: MatchupArguments, agent: AgentLike = None) -> Matchup:
    """The matchup that `where` names, or else the one that a loaded or solved agent was made for.

    Here, unlike in an environment, a model or a function may play the opponent.

    Args:
        where: The keywords of `Matchup.of`. Its `rules` change those of a `Matchup` that it
            gives, or else those that the agents of both seats bring.
        agent: Who is to play the hero.

    Returns:
        The matchup, with its opponents' players but without `agent`.
    """
    if not names_matchup(where) and isinstance(own := getattr(agent, "matchup", None), Matchup):
        return own.under(where.get("rules"))
    agents = {"agent": agent}
    if (given := where.get("opponent_policy")) is not None:
        pool = [(as_player(player), weight) for player, weight in weighted_pool(given)]
        agents |= {f"opponent {number}": player for number, (player, _) in enumerate(pool, 1)}
        where = {**where, "opponent_policy": pool}
    return matchup_for(agents, where)


def matchup_for(agents: Mapping[str, AgentLike], where: MatchupArguments) -> Matchup:
    """The matchup that `where` names, under the rules that `agents` bring unless it has its own."""
    rules = where.get("rules")
    if isinstance(where.get("scenario"), Matchup | Mapping):
        return Matchup.of(**where | {"rules": None}).under(rules)
    return Matchup.of(**where | {"rules": inherited_rules(agents, rules)})
