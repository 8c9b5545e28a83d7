"""Self-play: one network plays both seats, against a pool that follows it as it learns."""

import copy
from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property
from typing import Any

import numpy as np

from duel_agents.budget import Budget
from duel_agents.policies.duel import ModelAgent
from duel_agents.solver.best_response import solve_best_response
from duel_agents.solver.nash import nash_value, worst_case
from duel_env import InputError, Matchup, Policy
from duel_env.common.arrays import Floats, Observations
from duel_env.common.errors import warn
from duel_env.duel.matchup import Pairing, one_on_one
from duel_training.learning.recipes import SELF_PLAY, Recipe, Settings
from duel_training.problems.duel import DuelProblem
from duel_training.runs.description import DuelPlan
from duel_training.runs.logs import LogRow

# Shares of the fights, before they are scaled to sum to 1.
_PRESENT_SHARE, _PAST_SHARE, _CHAIN_SHARE, _EXPLOITER_SHARE = 0.3, 0.5, 0.2, 1.0
_PAST_SELVES = 4
_ONE_MOVE_CHAINS = ((1, 0, 0, 0), (0, 0, 1, 0), (0, 0, 0, 1))
_STEPS = 8_000_000
_USUAL_LENGTHS = 4  # Training cuts a fight at this many times its usual length.


class _OpponentSlot:
    """A place in the pool. It plays fixed probabilities until it is given an agent.

    The pool's chains play through one too, so that the sheet does not give them away.
    """

    is_deterministic = True

    def __init__(self, observation: str, probabilities: Sequence[float] = (0.25,) * 4) -> None:
        self.observation = observation
        self.agent: Policy | None = None
        self._probabilities = probabilities

    def probabilities(self, observations: Observations) -> Floats:
        if self.agent is None:
            return np.tile(self._probabilities, (len(observations), 1))
        return self.agent.probabilities(observations)


class SelfPlayProblem(DuelProblem):
    """The pool holds the present self, the selves of the last checkpoints, and chains.

    With `exploiters`, and where the solver is quick, it also holds the exact best response to
    each past self: they show the learner weaknesses that no self of its own would find.
    """

    def __init__(self, plan: DuelPlan, matchup: Matchup, budget: Budget) -> None:
        super().__init__(plan, matchup, budget)
        observation, exploiters = plan.observation, plan.exploiters
        self._duels, self._solvable = one_on_one(matchup), plan.solvable
        chains = [
            None,
            *(_OpponentSlot("basic", probabilities) for probabilities in _ONE_MOVE_CHAINS),
        ]
        self._present = _OpponentSlot(observation)
        self._past = [_OpponentSlot(observation) for _ in range(_PAST_SELVES)]
        self._exploiters = [
            _OpponentSlot("full") for _ in self._past if exploiters and self._solvable
        ]
        self._networks: list[Any] = []
        self._saved = 0
        groups: list[tuple[Sequence[Policy | None], float]] = [
            ([self._present], _PRESENT_SHARE),
            (self._past, _PAST_SHARE),
            (chains, _CHAIN_SHARE),
            (self._exploiters, _EXPLOITER_SHARE),
        ]
        self._seatings = [
            replace(seated, weight=duel.weight / len(both))
            for duel in self._duels
            for both in [[duel] if duel.hero == duel.opponent else [duel, duel.swapped()]]
            for seated in both
        ]
        pool = [
            replace(seated, opponent_policy=player, weight=seated.weight * share / len(players))
            for seated in self._seatings
            for players, share in groups
            for player in players
        ]
        given = (replace(p, weight=p.weight * _CHAIN_SHARE) for p in matchup.pairings)
        # Two good players can wait for each other for ever, which teaches nothing.
        self._max_episode = min(plan.max_turns, int(_USUAL_LENGTHS * self.fight_length()) + 1)
        self._pool = Matchup((*pool, *given))

    def env_arguments(self) -> dict[str, Any]:
        return super().env_arguments() | {"scenario": self._pool, "max_turns": self._max_episode}

    def recipe(self, algo: str) -> Recipe:
        recipe = super().recipe(algo)
        if algo not in ("ppo", "a2c"):
            raise InputError("self-play needs an agent that can mix its moves by state: ppo or a2c")
        return replace(recipe, steps=_STEPS, stops_early=False)

    def default_settings(self) -> Settings:
        return SELF_PLAY

    def enrol(self, model: Any) -> None:
        self._present.agent = ModelAgent(model, greedy=False)
        for past in self._past:
            self._networks.append(copy.deepcopy(model.policy))
            past.agent = ModelAgent(self._networks[-1], greedy=False)

    def reach_checkpoint(self, model: Any) -> dict[str, Any]:
        self._take_in(self._saved % _PAST_SELVES, model.policy.state_dict())
        self._saved += 1
        return {"saved": self._saved, "past_selves": [each.state_dict() for each in self._networks]}

    def restore(self, saved: dict[str, Any]) -> None:
        self._saved = saved["saved"]
        for place, weights in enumerate(saved["past_selves"][: self._saved]):
            self._take_in(place, weights)

    def measure(self, model: Any, seed: int, is_last: bool) -> LogRow:
        row = super().measure(model, seed, is_last)
        if self._solvable:
            agent = ModelAgent(model, greedy=False)
            row["eval/exploitability"] = sum(
                duel.weight * max(0, value - worst_case(duel.played_by(agent), self.budget))
                for duel, value in self._nash_scores
            )
        return row

    def _take_in(self, place: int, weights: dict[str, Any]) -> None:
        self._networks[place].load_state_dict(weights)
        if self._exploiters:
            facing = (seated.played_by(self._past[place]).swapped() for seated in self._seatings)
            self._exploiters[place].agent = solve_best_response(Matchup(tuple(facing)), self.budget)

    @cached_property
    def _nash_scores(self) -> list[tuple[Pairing, float]]:
        values = [(duel, nash_value(duel, self.budget)) for duel in self._duels]
        if gaps := [value.upper - value.lower for _, value in values if not value.converged]:
            message = f"the Nash bounds did not close: an exploitability may be {max(gaps):.2g} off"
            warn(message)
        return [(duel, value.estimate) for duel, value in values]
