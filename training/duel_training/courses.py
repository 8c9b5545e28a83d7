"""Training on the duel: against the matchup's opponents, or against oneself."""

import copy
from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property
from types import SimpleNamespace
from typing import Any

import numpy as np
from gymnasium.vector import AutoresetMode

from duel_agents.best_chains import one_on_one
from duel_agents.equilibrium import nash_score, worst_case
from duel_agents.players import ModelAgent
from duel_agents.simulation import simulate
from duel_agents.solver.size import DEFAULT_MEMORY_MB, is_quick
from duel_env.arrays import Floats, Observations
from duel_env.batch_env import BatchEnv
from duel_env.matchup import Matchup, Pairing
from duel_env.policy import Policy
from duel_env.vector import DuelVectorEnv
from duel_training.descriptions import DuelPlan
from duel_training.learning import CHECKPOINTS, Course
from duel_training.logs import LogRow
from duel_training.networks import ChainPolicy
from duel_training.results import curve_row

_CURVE_FIGHTS = 2_000

# Shares of self-play's fights. Playing mostly the present self is what converges; the past
# selves damp the cycles, and the chains keep simple tactics from being forgotten.
_PRESENT_SHARE, _PAST_SHARE, _CHAIN_SHARE = 0.6, 0.3, 0.1
_PAST_SELVES = 4
_PLAIN_CHAINS = ((1, 0, 0, 0), (0, 0, 1, 0), (0, 0, 0, 1))


def is_chain_policy(model: Any) -> bool:
    return isinstance(model.policy, ChainPolicy)


class DuelCourse(Course):
    def __init__(self, matchup: Matchup, observation: str, max_turns: int) -> None:
        self._matchup = self._taught = matchup
        self._observation, self._max_turns = observation, max_turns

    def make_env(self, n_envs: int) -> BatchEnv:
        return DuelVectorEnv(
            n_envs,
            scenario=self._taught,
            observation=self._observation,
            max_turns=self._max_turns,
            autoreset_mode=AutoresetMode.SAME_STEP,
        )

    def measure(self, model: Any, seed: int) -> LogRow:
        played = self._matchup.played_by(ModelAgent(model, greedy=not is_chain_policy(model)))
        return curve_row(simulate(played, _CURVE_FIGHTS, seed, self._max_turns))


class _Understudy:
    """A place in the pool. It plays fixed chances until it is given an agent.

    The pool's chains play through one too, so that the sheet does not give them away.
    """

    def __init__(self, observation: str, chances: Sequence[float] = (0.25,) * 4) -> None:
        self.observation = observation
        self.agent: ModelAgent | None = None
        self._chances = chances

    def probabilities(self, observations: Observations) -> Floats:
        if self.agent is None:
            return np.tile(self._chances, (len(observations), 1))
        return self.agent.probabilities(observations)


class SelfPlayCourse(DuelCourse):
    """One network plays both seats, against its present self, its past selves and chains."""

    def __init__(self, matchup: Matchup, observation: str, max_turns: int) -> None:
        super().__init__(matchup, observation, max_turns)
        self._present = _Understudy(observation)
        self._past = [_Understudy(observation) for _ in range(_PAST_SELVES)]
        self._networks: list[Any] = []
        chains = [None, *(_Understudy("basic", chances) for chances in _PLAIN_CHAINS)]
        pool: list[tuple[Policy | None, float]] = [(self._present, _PRESENT_SHARE)]
        pool += [(past, _PAST_SHARE / _PAST_SELVES) for past in self._past]
        pool += [(chain, _CHAIN_SHARE / len(chains)) for chain in chains]
        self._taught = Matchup(
            tuple(
                replace(seated, opponent_policy=player, weight=seated.weight * share)
                for pairing in matchup.pairings
                for seated in (pairing, replace(pairing, opponent_policy=None).swapped())
                for player, share in pool
            )
        )

    def enrol(self, model: Any) -> None:
        self._present.agent = ModelAgent(model, greedy=False)
        for past in self._past:
            self._networks.append(copy.deepcopy(model.policy))
            past.agent = ModelAgent(SimpleNamespace(policy=self._networks[-1]), greedy=False)

    def reach_checkpoint(self, model: Any) -> dict[str, Any]:
        selves = [network.state_dict() for network in (*self._networks[1:], model.policy)]
        saved = {"past_selves": copy.deepcopy(selves)}
        self.restore(saved)
        return saved

    def restore(self, saved: dict[str, Any]) -> None:
        for network, weights in zip(self._networks, saved["past_selves"], strict=True):
            network.load_state_dict(weights)

    def measure(self, model: Any, seed: int) -> LogRow:
        row = super().measure(model, seed)
        if self._nash_scores:
            agent = ModelAgent(model, greedy=False)
            row["eval/exploitability"] = sum(
                duel.weight * max(0, value - worst_case(duel.played_by(agent), DEFAULT_MEMORY_MB))
                for duel, value in self._nash_scores
            )
        return row

    @cached_property
    def _nash_scores(self) -> list[tuple[Pairing, float]]:
        """None of them, if solving at every checkpoint would take longer than the training."""
        if not is_quick(self._matchup, solves=CHECKPOINTS):
            return []
        return [(duel, nash_score(duel, DEFAULT_MEMORY_MB)) for duel in one_on_one(self._matchup)]


def course_of(plan: DuelPlan, matchup: Matchup) -> DuelCourse:
    course = SelfPlayCourse if plan.self_play else DuelCourse
    return course(matchup, plan.observation, plan.max_turns)
