"""Local search over playbooks: each step races edits of the present one, and keeps the winner.

Work is counted in simulated turns, never in time, so that a seed repeats a search on any machine.

A playbook is a decision list: the first of its lines whose tests on the state all hold chooses the
move. A line is some tests, such as `mana >= 4`, and a chain to play: fixed probabilities for the
four moves. An edit is a changed copy of the lines. A race ranks playbooks by successive halving on
common random numbers, and a climb is a series of steps from one start. A `Goal` gives the merit to
maximise, which charges a `price` for each unit of a playbook's complexity.
"""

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
from duel_agents.search.playbooks.branching import MOST_CANDIDATES
from duel_agents.search.playbooks.edits import Lines, complexity, random_edit
from duel_agents.search.playbooks.fitting import Evidence, fitted_edits
from duel_agents.search.playbooks.opponent_model import OpponentModel
from duel_agents.search.playbooks.rollouts import ActionValues, Rollouts, Standings
from duel_agents.search.playbooks.sample import Sample
from duel_agents.search.playbooks.settings import ROLLOUTS, STEP, STRENGTH
from duel_agents.simulation.horizon import cut_off
from duel_env import Chain, Matchup, Playbook
from duel_env.common.arrays import Floats, Records
from duel_env.common.progress import check_stop
from duel_env.common.seeds import derive_seed
from duel_env.common.threads import parallel_map
from duel_env.duel.playbooks.playbook import lines_in

T = TypeVar("T")
R = TypeVar("R")


class Goal:
    """What a search wants of a playbook. This one wants strength, and `Imitation` is the other."""

    price = STRENGTH.price

    def adapt(self, lines: Lines) -> Lines:
        """The lines to try in place of an edit. This goal leaves them as they are."""
        return lines

    def merit(self, playbook: Playbook, score: float) -> float:
        """What the search maximises, for a playbook with that score."""
        return score - self.price * complexity(playbook.lines)

    def evidence(self, values: ActionValues) -> Evidence:
        """What new lines are fitted to, given the present playbook's action values."""

        @cache
        def gains(chain: Chain) -> Floats:
            return np.asarray(values.by_choice @ chain.distribution)

        return Evidence(Sample(values.fighters), gains, chains=SINGLE_MOVES, repeats=1.0)


@dataclass(frozen=True, kw_only=True)
class Climb:
    """The plan of one run of the local search."""

    start: Playbook
    most_lines: int
    steps: int  # Under the default budget.
    step_share: float  # Of the search's turns.
    shaping: float = 0.0  # The weight, beside a fight's score, of the hero's lead in life.


class LocalSearch:
    """Climbs and races for one matchup and goal. Each is given a share of the search's `turns`.

    Args:
        matchup: Who fights. Whoever plays its hero is ignored.
        goal: What to maximise.
        seed: Seeds all the work that `in_parallel` and `watch_opponents` do.
        budget: Has the turns of a whole search, and the user's limit on a fight's, if any.
        no_turn_limit: Whether the results will be scored on whole fights. A fight that the search
            truncates is then judged by who is losing life, instead of being a draw.
    """

    def __init__(
        self,
        matchup: Matchup,
        goal: Goal,
        *,
        seed: int,
        budget: Budget,
        no_turn_limit: bool = False,
    ) -> None:
        matchup = matchup.played_by(None)
        self.goal = goal
        self._opponent_model = OpponentModel(matchup)
        self._seed = seed
        self._budget = budget
        self._calls = 0  # Gives each call seeds of its own.

        # A step has a fixed cost too, so a smaller budget takes fewer, and not only shorter ones.
        self._effort: float = (budget.search_turns / DEFAULT_BUDGET.search_turns) ** (1 / 3)
        self.turns = budget.search_turns / self._effort

        horizon = cut_off(matchup.pairings, budget, most=int(self.turns / ROLLOUTS.least_fights))
        truncates_early = horizon < cut_off(matchup.pairings, budget)
        self.rollouts = Rollouts(
            matchup,
            self._opponent_model,
            horizon=horizon,
            judges_by_trend=no_turn_limit or truncates_early,
        )

    def with_goal(self, goal: Goal) -> "LocalSearch":
        """A search on the same fights, for another goal."""
        other = copy.copy(self)
        other.goal = goal
        return other

    def scaled(self, count: int) -> int:
        """The starts or steps for this budget, where the default one has `count`."""
        return math.ceil(count * self._effort)

    def watch_opponents(self, playbooks: Sequence[Playbook]) -> None:
        """Add to the model of each opponent that needs one, by its play against `playbooks`."""
        self._calls += 1
        turns = int(ROLLOUTS.opponent_share * self.turns)
        seed = derive_seed(self._seed, self._calls)
        self._opponent_model.learn(playbooks, turns, seed, self._budget)

    def in_parallel(
        self, work: Callable[[T, np.random.Generator], R], jobs: Sequence[T]
    ) -> list[R]:
        """Do the jobs on all cores, each with a random generator of its own."""
        self._calls += 1

        def run(number: int) -> R:
            seed = derive_seed(self._seed, self._calls, number)
            return work(jobs[number], np.random.default_rng(seed))

        return parallel_map(run, range(len(jobs)), self._budget.workers)

    def climb(self, climb: Climb, generator: np.random.Generator) -> Playbook:
        """The playbook at which the climb ends."""
        playbook = climb.start
        race_share = climb.step_share * (1 - STEP.rollout_share)
        for _ in range(self.scaled(climb.steps)):
            check_stop()
            candidates = [playbook, *self._rivals(playbook, climb, generator)]
            playbook = self.race(candidates, generator, share=race_share, shaping=climb.shaping)[0]
        return playbook

    def race(
        self,
        playbooks: Iterable[Playbook],
        generator: np.random.Generator,
        *,
        share: float,
        shaping: float = 0.0,
    ) -> list[Playbook]:
        """Rank playbooks by successive halving.

        Args:
            playbooks: The candidates. The first is the incumbent, which plays in every round,
                since the others are measured by their leads over it.
            generator: Seeds the fights.
            share: The part of the search's turns to spend.
            shaping: The weight, beside a fight's score, of the hero's lead in life.

        Returns:
            The distinct playbooks, the best first.
        """
        candidates = list(dict.fromkeys(playbooks))[:MOST_CANDIDATES]
        if len(candidates) == 1:
            return candidates
        standings = Standings(len(candidates))
        rivals = range(1, len(candidates))
        rounds = max(1, math.floor(math.log2(len(rivals))))
        turns = share * self.turns / rounds

        def rank(running: list[int], number: int) -> list[int]:
            self.rollouts.race(
                candidates, running, standings, generator, turns=turns, shaping=shaping
            )
            values = standings.values.tolist()
            if number == rounds - 1:
                running = [0, *running]  # The incumbent is ranked only in the last round.
            return sorted(running, key=lambda i: -self.goal.merit(candidates[i], values[i]))

        survivors = [math.ceil(len(rivals) / 2**number) for number in range(1, rounds + 1)]
        return [candidates[i] for i in successive_halving(rivals, survivors, rank)]

    def _rivals(
        self, playbook: Playbook, climb: Climb, generator: np.random.Generator
    ) -> list[Playbook]:
        """Fitted and random edits of the playbook, no two of which play alike."""
        lines = playbook.lines
        turns = self.turns * climb.step_share * STEP.rollout_share
        values = self.rollouts.action_values(
            playbook, generator, turns=turns, shaping=climb.shaping
        )
        evidence = self.goal.evidence(values)
        fitted = fitted_edits(
            lines, evidence, generator, most_lines=climb.most_lines, price=self.goal.price
        )
        random = (random_edit(lines, evidence.sample, climb.most_lines, generator) for _ in count())

        rivals = _DistinctPlaybooks(evidence.sample.fighters, self.goal)
        rivals.add(lines)
        rivals.add_some(fitted, wanted=STEP.fitted_rivals)
        rivals.add_some(random, wanted=STEP.random_rivals)
        return list(rivals.by_play.values())


class _DistinctPlaybooks:
    """Collects edits. Of those that play alike in a sample of states, only the plainest stays."""

    def __init__(self, states: Records, goal: Goal) -> None:
        stride = 1 + len(states) // STEP.compared_states
        self._states = states[::stride].copy()
        self._goal = goal
        self.by_play: dict[bytes, Playbook] = {}

    def add(self, edit: Lines) -> None:
        playbook = Playbook(self._goal.adapt(edit))
        chain_ids = np.array([hash(line.chain.distribution) for line in playbook.lines])
        play = chain_ids[lines_in(playbook, self._states)].tobytes()
        known = self.by_play.setdefault(play, playbook)
        if complexity(playbook.lines) < complexity(known.lines):
            self.by_play[play] = playbook

    def add_some(self, edits: Iterable[Lines], wanted: int) -> None:
        """Add edits until `wanted` of them have played in a new way, or too many have not."""
        full = len(self.by_play) + wanted
        for edit in islice(edits, STEP.tries_a_rival * wanted):
            if len(self.by_play) >= full:
                return
            self.add(edit)
