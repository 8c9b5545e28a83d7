"""The goal of a search that imitates an agent."""

import math
from functools import cache

import numpy as np

from duel_agents.budget import Budget
from duel_agents.search.chains.geometry import SINGLE_MOVES
from duel_agents.search.playbooks.edits import Evidence, Lines, complexity, fitted_edits
from duel_agents.search.playbooks.fitting import Sample, terms_in
from duel_agents.search.playbooks.local_search import Goal
from duel_agents.search.playbooks.rollouts import Advantages, real_moves
from duel_agents.simulation.visits import watch
from duel_env import Chain, Matchup, Move, Playbook
from duel_env.common.arrays import Floats, Records
from duel_env.common.seeds import derive_seed
from duel_env.duel.chain import plain_chain
from duel_env.duel.playbooks.playbook import Line, always

# Disagreeing on a share d of the turns costs this much score times the root of d, so the last few
# turns count the most. Near d = 0.1 that is the slope below, by which lines are fitted.
_DISAGREEMENT_COST, _AGREEMENT_WEIGHT = 0.06, 0.1
_FITS_CHECKED = 3
_WATCHED_TURNS, _FITTED_TURNS = 60_000, 8_000
_MIXES = 6  # Of an agent's own, for which lines are fitted.


def watched_turns(budget: Budget) -> int:
    return int(np.clip(budget.scaled(_WATCHED_TURNS), _FITTED_TURNS / 2, _WATCHED_TURNS))


class Demonstration:
    """Turns of an agent's own fights, and how far a playbook would have played them alike."""

    def __init__(self, fighters: Records, probabilities: Floats) -> None:
        moves = real_moves(fighters)
        turns = np.column_stack([*terms_in(fighters), moves, np.round(probabilities * 100)]).astype(
            "i4"
        )
        kinds = np.ascontiguousarray(turns).view(f"V{turns.shape[1] * turns.itemsize}").ravel()
        _, kept, counts = np.unique(kinds, return_index=True, return_counts=True)
        self.fighters, self.probabilities = fighters[kept], probabilities[kept]
        self.shares = counts / len(turns)
        self.sample, self.repeats = Sample(self.fighters), counts.astype(np.float64)
        # [turn, choice, move]: two choices that the rules make one move agree.
        self._becomes = (moves[kept, :, None] == np.arange(len(Move))).astype(float)
        self._moves = np.einsum("tc,tcm->tm", self.probabilities, self._becomes)
        self.overlap = cache(self._overlap)

    @classmethod
    def of(cls, played: Matchup, seed: int, budget: Budget) -> "Demonstration":
        """Few enough to fit lines to, from many more fights than they would fill."""
        visits = watch(played, watched_turns(budget), derive_seed(seed, "demonstration"), budget)
        generator = np.random.default_rng(derive_seed(seed))
        kept = generator.permutation(len(visits.probabilities))[:_FITTED_TURNS]
        return cls(visits.fighters[kept], visits.probabilities[kept])

    def agreement(self, lines: Lines) -> float:
        return float(self.sample.by_line(lines, self.overlap).sum())

    def mean_play(self, states: Floats | float = 1.0) -> Chain:
        return plain_chain((states * self.shares) @ self.probabilities)

    def _overlap(self, chain: Chain) -> Floats:
        """Of each state's share of the turns, the part on which the two can agree."""
        played = np.einsum("c,tcm->tm", chain.distribution, self._becomes)
        return np.asarray(np.minimum(played, self._moves).sum(axis=1) * self.shares)


class Imitation(Goal):
    """Near the agent in its moves and in its score. Doing better than the agent earns nothing.

    The search chooses only the tests. Each line plays what the agent plays where that line
    applies: its commonest move there, or its mix.
    """

    price = 0.0006

    def __init__(self, shown: Demonstration, score: float, margin: float = 0.0) -> None:
        """Within `margin` of `score`, a playbook may be level with the agent."""
        self._shown, self._score, self._margin = shown, score, margin
        self._agreement = cache(shown.agreement)
        self._plays = (*SINGLE_MOVES, *_usual_mixes(shown))

    def adopt(self, lines: Lines) -> Lines:
        shown, left, adopted = self._shown, self._shown.sample.passing(()), []
        for tests, chain in lines:
            turns = left & shown.sample.passing(tests)
            left &= ~turns
            if turns.any():
                adopted.append(Line(tests, self._play_on(turns.astype(float), chain)))
        return (*adopted[:-1], Line((), adopted[-1].chain))

    def merit(self, playbook: Playbook, score: float) -> float:
        unlike = _DISAGREEMENT_COST * math.sqrt(max(0, 1 - self._agreement(playbook.lines)))
        gap = max(0.0, abs(score - self._score) - self._margin)
        return -unlike - gap - self.price * complexity(playbook.lines)

    def evidence(self, found: Advantages) -> Evidence:
        shown, short = self._shown, self._score - found.worth
        sign = np.sign(short) * (abs(short) > 2 * found.error + self._margin)

        @cache
        def gains(chain: Chain) -> Floats:
            agreeing = _AGREEMENT_WEIGHT * shown.overlap(chain)
            return np.concatenate([sign * (found.by_choice @ chain.distribution), agreeing])

        sample = Sample(np.concatenate([found.fighters, shown.fighters]))
        repeats = np.concatenate([np.ones(len(found.fighters)), shown.repeats])
        return Evidence(sample, gains, self._plays, repeats)

    def first_fit(self, most_lines: int, generator: np.random.Generator) -> Playbook:
        """A playbook fitted to the agent's moves alone, which takes no fights."""
        shown = self._shown
        evidence = Evidence(
            shown.sample,
            lambda chain: _AGREEMENT_WEIGHT * shown.overlap(chain),
            self._plays,
            shown.repeats,
        )
        fitted = Playbook(self.adopt(always(SINGLE_MOVES[0]).lines))
        for _ in range(most_lines + 1):
            edits = fitted_edits(fitted.lines, evidence, most_lines, self.price, generator)
            rivals = (Playbook(self.adopt(edit)) for edit in edits[:_FITS_CHECKED])
            fitted = max([fitted, *rivals], key=lambda each: self.merit(each, self._score))
        return fitted

    def _play_on(self, turns: Floats, chain: Chain) -> Chain:
        if len(chain.links) > 1:
            return self._shown.mean_play(turns)
        agreeing = {each: turns @ self._shown.overlap(each) for each in (chain, *SINGLE_MOVES)}
        return max(agreeing, key=lambda each: agreeing[each])


def _usual_mixes(shown: Demonstration) -> list[Chain]:
    """The means of the agent's commonest kinds of mix, if it has any."""
    kinds = np.round(shown.probabilities * 5) @ 6 ** np.arange(len(Move))
    shares = np.bincount(kinds.astype(int), shown.shares * (shown.probabilities.max(axis=1) < 0.9))
    commonest = np.argsort(-shares, kind="stable")[:_MIXES]
    return [shown.mean_play(1.0 * (kinds == kind)) for kind in commonest if shares[kind]]
