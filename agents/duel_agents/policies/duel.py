"""Turning whatever a user gives as an agent into a player of the duel.

An agent may be a chain, a playbook, a policy, a Stable-Baselines3 (SB3) model or a function. A
player is what a batch of fights can ask for moves: `as_player` wraps the agents that are not one
yet. `find_matchup` then says whom the agent fights, and under which rules.
"""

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
from duel_env.duel.masks import masks_of
from duel_env.duel.matchup import MatchupArguments, Player, names_matchup, weighted_pool
from duel_env.duel.playbooks.playbook import read_script

# A chain, a playbook, a policy, an SB3 model or a function. None is the sheet's chain.
AgentLike: TypeAlias = Any

CERTAIN = np.eye(len(Move))  # Row m: the probabilities of always playing move m.

_KIND_OF_SIZE = {len(names): kind for kind, names in OBSERVATION_NAMES.items()}
_REPEATS_CHECKED = 32  # The repeated observations of a batch that a function is asked again.


@dataclass(frozen=True, eq=False)
class FunctionAgent:
    """A Policy made of a function that answers one observation at a time.

    The function is called once for equal observations of a batch, until it is seen to answer one in
    two ways. From then on it is called for every row.

    Attributes:
        function: Takes one observation, and returns a move from 0 to 3, or four probabilities.
        observation: The kind of observation that it takes.
    """

    function: Callable[[Observations], Any]
    observation: str = "basic"

    def probabilities(self, observations: Observations) -> Floats:
        """The chance that it plays each move.

        Args:
            observations: A batch of `n` observations.

        Returns:
            `[n, 4]` probabilities.

        Raises:
            InputError: The function returned neither a move nor four numbers.
        """
        rows = np.ascontiguousarray(observations)
        row_as_bytes = f"V{rows.shape[1] * rows.itemsize}"
        keys = rows.view(row_as_bytes).ravel()
        _, first, inverse = np.unique(keys, return_index=True, return_inverse=True)
        # The dataclass is frozen, so this flag is kept through `vars`.
        if not vars(self).get("_is_nondeterministic"):
            probabilities = self._answers(rows[first])[inverse]
            is_repeat = first[inverse] != np.arange(len(rows))
            repeats = np.flatnonzero(is_repeat)[:_REPEATS_CHECKED]
            if np.allclose(self._answers(rows[repeats]), probabilities[repeats], equal_nan=True):
                return probabilities
            vars(self)["_is_nondeterministic"] = True
        return self._answers(rows.copy())

    def _answers(self, rows: Observations) -> Floats:
        answers = [self.probabilities_of(self.function(row)) for row in rows]
        return np.array(answers, dtype=np.float64).reshape(-1, len(Move))

    @staticmethod
    def probabilities_of(given: Any) -> Any:
        """One answer of the function, a move or four probabilities, as four probabilities."""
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
    """A Stable-Baselines3 or sb3-contrib model that was trained on the duel, as a Policy.

    The kind of observation is told from the size of the model's input. A model with an LSTM or
    stacked frames `has_memory`, and is asked through `predict`. Any other is asked through
    `probabilities`.

    Attributes:
        model: The model, or its bare policy.
        greedy: Whether it plays its best move, or samples. By default it plays its best move,
            unless it is a `ChainPolicy` or a self-play agent.
        vec_normalize: The `VecNormalize` that it was trained under, the file that this saved, or
            False to do without. By default, a live model's own.
        padding: What fills stacked frames at the start of a fight: "zero", or "reset" for the first
            observation. By default, what a live environment says, or else "zero" for flat frames
            and "reset" for 2-D ones.

    Raises:
        InputError: The model was not made for the duel, its weights are not finite, or it visibly
            lacks its `VecNormalize` statistics.
    """

    _GAME = "duel"
    _SIZES = tuple(sorted(_KIND_OF_SIZE, reverse=True))
    _ACTIONS = len(Move)
    _DTYPE = "float64"

    @property
    def observation(self) -> str:
        """The kind of observation that the model takes."""
        return _KIND_OF_SIZE[self._preprocessing.size]

    def probabilities(self, observations: Observations) -> Floats:
        """Give the probability that it plays each move.

        Args:
            observations: A batch of `n` observations.

        Returns:
            `[n, 4]` probabilities.

        Raises:
            InputError: The model has memory, so it must be asked through `predict`.
        """
        return self._answer(observations, self._masks(observations))

    def predict(
        self, observation: Observations, state: Any, episode_start: Bools
    ) -> tuple[Floats, Any]:
        """The chance that it plays each move, given what it remembers.

        Args:
            observation: A batch of `n` observations, with the same fight in a row at each call.
            state: What the last call returned, or None at the first.
            episode_start: `[n]`: whether a new fight starts in each row.

        Returns:
            `[n, 4]` probabilities, and the state for the next call.
        """
        return self._play(observation, state, episode_start, self._masks(observation))

    def _masks(self, observations: Observations) -> Bools | None:
        return masks_of(observations) if self._takes_masks else None


def as_player(
    agent: AgentLike,
    greedy: bool | None = None,
    observation: str = "basic",
    vec_normalize: Any = None,
) -> Player:
    """Turn any agent into something that a batch of fights can ask for moves.

    Args:
        agent: A chain or a playbook, or its text; a policy; an SB3 model, or an object with its
            `predict`; or a function. None, for the hero's own chain, is returned as it is.
        greedy: Whether a model plays its best move, or samples. None leaves it to the model.
        observation: The kind of observation for an agent that does not say what it takes.
        vec_normalize: A model's statistics, as for `ModelAgent`.

    Raises:
        InputError: `agent` is none of those.
    """
    model = ModelAgent.of(agent, Policy, greedy, vec_normalize)
    if model is not None:
        return model
    if isinstance(agent, str):
        return read_script(agent)
    if agent is None or isinstance(agent, Chain | Policy | Predictor):
        return agent
    own_observation = getattr(agent, "observation", None)
    if isinstance(own_observation, str):
        observation = own_observation
    if is_predictor(agent):
        return Predictor(agent, greedy=greedy is not False, observation=observation)
    if callable(agent) and not isinstance(agent, type):
        return FunctionAgent(agent, observation)
    raise InputError(f"{quote(agent)} is not a chain, a policy, an SB3 model or a function")


def as_mixed_player(
    agent: AgentLike,
    greedy: bool | None = None,
    observation: str = "basic",
    vec_normalize: Any = None,
) -> Player:
    """Like `as_player`, but a model samples its moves unless it is told otherwise.

    This is for measures in which the opponent adapts, and could exploit a player that never mixes.
    """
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
    if not names_matchup(where):
        own = getattr(agent, "matchup", None)
        if isinstance(own, Matchup):
            return own.under(where.get("rules"))
    agents = {"agent": agent}
    given = where.get("opponent_policy")
    if given is not None:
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
