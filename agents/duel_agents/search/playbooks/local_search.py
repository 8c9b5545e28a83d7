"""Improving a playbook step by step. Budgets count turns, so a seed repeats on any machine."""

import copy
import math
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import cache
from itertools import count, islice
from typing import TypeVar

import numpy as np

from duel_agents.budget import DEFAULT_BUDGET, Budget
from duel_agents.halving import successive_halving
from duel_agents.search.chains.geometry import SINGLE_MOVES
from duel_agents.search.playbooks.branching import MOST_ENTRANTS
from duel_agents.search.playbooks.edits import (
    Evidence,
    Lines,
    blind_edit,
    complexity,
    fitted_edits,
)
from duel_agents.search.playbooks.fitting import Sample
from duel_agents.search.playbooks.opponent_model import OpponentModel
from duel_agents.search.playbooks.rollouts import Advantages, Rollouts, Standings
from duel_agents.simulation.horizon import cut_off
from duel_env import Chain, Matchup, Playbook
from duel_env.common.arrays import Floats
from duel_env.common.progress import check_stop
from duel_env.common.seeds import derive_seed
from duel_env.common.threads import parallel_map
from duel_env.duel.playbooks.playbook import lines_in

T = TypeVar("T")
R = TypeVar("R")

_FITTED, _BLIND = 12, 11  # Rivals of each kind in a step's race.
_TRIES = 3  # Edits looked at for each.
_SAMPLE_SHARE = 0.35  # Of a step's turns. The rest go to its race.
_LEAST_FIGHTS = 5_000  # The budget must hold this many of the longest.
_WATCHED_SHARE = 0.002  # Of the budget, each time that opponents are watched.
_COMPARED_STATES = 3_000


class Goal:
    """What a search wants of a playbook. This one wants strength."""

    price = 0.0004  # Of score, for each test.

    def adopt(self, lines: Lines) -> Lines:
        """What is tried in place of an edit."""
        return lines

    def merit(self, playbook: Playbook, score: float) -> float:
        return score - self.price * complexity(playbook.lines)

    def evidence(self, found: Advantages) -> Evidence:
        @cache
        def gains(chain: Chain) -> Floats:
            return np.asarray(found.by_choice @ chain.distribution)

        return Evidence(Sample(found.fighters), gains, SINGLE_MOVES, 1.0)


@dataclass(frozen=True)
class Climb:
    start: Playbook
    most_lines: int
    steps: int
    share: float  # Of the budget's turns, for each step.
    lead_weight: float = 0.0


class Search:
    """Work is given in shares of the budget's `search_turns`.

    The game is `endless` if its results will be scored with no cut-off.
    """

    def __init__(
        self, matchup: Matchup, goal: Goal, seed: int, budget: Budget, endless: bool = False
    ) -> None:
        matchup = matchup.played_by(None)
        self.goal, self._opponent_model = goal, OpponentModel(matchup)
        self._seed, self._budget, self._calls = seed, budget, 0
        # A step has a fixed cost too, so a smaller budget takes fewer, and not only shorter ones.
        self._effort: float = (budget.search_turns / DEFAULT_BUDGET.search_turns) ** (1 / 3)
        self.turns = budget.search_turns / self._effort
        longest = cut_off(matchup.pairings, budget, int(self.turns / _LEAST_FIGHTS))
        endless |= longest < cut_off(matchup.pairings, budget)
        self.rollouts = Rollouts(matchup, self._opponent_model, longest, endless)

    def toward(self, goal: Goal) -> "Search":
        """A search on the same fights, for another goal."""
        other = copy.copy(self)
        other.goal = goal
        return other

    def scaled(self, count: int) -> int:
        """Starts or steps, for this budget."""
        return math.ceil(count * self._effort)

    def watch_opponents(self, playbooks: Sequence[Playbook]) -> None:
        """See what those that need a stand-in do against `playbooks`."""
        self._calls += 1
        turns, seed = int(_WATCHED_SHARE * self.turns), derive_seed(self._seed, self._calls)
        self._opponent_model.learn(playbooks, turns, seed, self._budget)

    def each(self, work: Callable[[T, np.random.Generator], R], jobs: Sequence[T]) -> list[R]:
        """Do the jobs on all cores, each with a generator of its own."""
        self._calls += 1

        def run(number: int) -> R:
            seed = derive_seed(self._seed, self._calls, number)
            return work(jobs[number], np.random.default_rng(seed))

        return parallel_map(run, range(len(jobs)), self._budget.workers)

    def climb(self, climb: Climb, generator: np.random.Generator) -> Playbook:
        playbook = climb.start
        for _ in range(self.scaled(climb.steps)):
            check_stop()
            rivals = self._rivals(playbook, climb, generator)
            share = climb.share * (1 - _SAMPLE_SHARE)
            playbook = self.race([playbook, *rivals], share, climb.lead_weight, generator)[0]
        return playbook

    def race(
        self,
        playbooks: Iterable[Playbook],
        share: float,
        lead_weight: float,
        generator: np.random.Generator,
    ) -> list[Playbook]:
        """The playbooks, best first, by successive halving. The first plays in every round."""
        entrants = list(dict.fromkeys(playbooks))[:MOST_ENTRANTS]
        standings, rivals = Standings(len(entrants)), range(1, len(entrants))
        rounds = max(1, len(rivals).bit_length() - 1) if rivals else 0

        def rank(running: list[int], number: int) -> list[int]:
            turns = share * self.turns / rounds
            self.rollouts.race(entrants, running, standings, turns, lead_weight, generator)
            worths = standings.worths.tolist()
            ranked = [0, *running] if number == rounds - 1 else running
            return sorted(ranked, key=lambda i: -self.goal.merit(entrants[i], worths[i]))

        places = [math.ceil(len(rivals) / 2**number) for number in range(1, rounds + 1)]
        return [entrants[i] for i in successive_halving(rivals, places, rank) or [0]]

    def _rivals(
        self, playbook: Playbook, climb: Climb, generator: np.random.Generator
    ) -> list[Playbook]:
        turns, lines = self.turns * climb.share * _SAMPLE_SHARE, playbook.lines
        found = self.rollouts.advantages(playbook, turns, climb.lead_weight, generator)
        evidence = self.goal.evidence(found)
        fighters = evidence.sample.fighters
        states = fighters[:: 1 + len(fighters) // _COMPARED_STATES].copy()
        plainest: dict[bytes, Playbook] = {}

        def admit(edits: Iterable[Lines], capacity: int) -> None:
            """Take edits in. Of those that play alike in the sample, only the plainest stays."""
            capacity += len(plainest)
            for edit in edits:
                if len(plainest) >= capacity:
                    return
                rival = Playbook(self.goal.adopt(edit))
                plays = np.array([hash(line.chain.distribution) for line in rival.lines])
                key = plays[lines_in(rival, states)].tobytes()
                known = plainest.setdefault(key, rival)
                if complexity(rival.lines) < complexity(known.lines):
                    plainest[key] = rival

        fitted = fitted_edits(lines, evidence, climb.most_lines, self.goal.price, generator)
        blind = (blind_edit(lines, evidence.sample, climb.most_lines, generator) for _ in count())
        for edits, capacity in (([lines], 1), (fitted, _FITTED), (blind, _BLIND)):
            admit(islice(edits, _TRIES * capacity), capacity)
        return list(plainest.values())
