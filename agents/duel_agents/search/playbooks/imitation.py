"""The goal of a search that imitates an agent: behavioural cloning, held to the agent's score.

A playbook is a decision list: the first of its lines whose tests on the state all hold chooses the
move. A line is some tests, such as `mana >= 4`, and a chain to play: fixed probabilities for the
four moves. A mix is a chain of several moves.

A `Demonstration` records the agent's turns, and `Imitation` tells the local search how to rank
playbooks by them. A choice is what a player asks for, and a move is what the rules make of it: a
fireball with no mana becomes a charge. Two players agree when their moves are the same.
"""

import math
from functools import cache

import numpy as np

from duel_agents.budget import Budget
from duel_agents.search.chains.geometry import SINGLE_MOVES
from duel_agents.search.playbooks.edits import Lines, complexity
from duel_agents.search.playbooks.fitting import Evidence, fitted_edits
from duel_agents.search.playbooks.local_search import Goal
from duel_agents.search.playbooks.rollouts import ActionValues, real_moves
from duel_agents.search.playbooks.sample import Sample, terms_in
from duel_agents.search.playbooks.settings import IMITATION
from duel_agents.simulation.visits import watch
from duel_env import Chain, Matchup, Move, Playbook
from duel_env.common.arrays import Floats, Ints, Records
from duel_env.common.seeds import derive_seed
from duel_env.duel.chain import plain_chain
from duel_env.duel.playbooks.playbook import Line, always

_MIX_STEPS = 5  # Two mixes are of one kind if their probabilities round to the same fifths.


def watched_turns(budget: Budget) -> int:
    """The turns for which an agent is watched. A budget of few fights makes them fewer."""
    most = IMITATION.watched_turns
    return int(np.clip(budget.scaled(most), IMITATION.fitted_turns / 2, most))


class Demonstration:
    """Turns of an agent's own fights, and how far a playbook would have played them alike.

    Turns that look the same to a playbook, and that the agent played alike, are kept as one state.

    Args:
        fighters: The `[turn, seat]` records, as each turn began.
        probabilities: The agent's, by `[turn, choice]`.
    """

    def __init__(self, fighters: Records, probabilities: Floats) -> None:
        moves = real_moves(fighters)
        percents = np.round(probabilities * 100)
        kept, counts = _distinct_rows(np.column_stack([*terms_in(fighters), moves, percents]))
        self.fighters = fighters[kept]
        self.probabilities = probabilities[kept]
        self.sample = Sample(self.fighters)
        self.repeats = counts.astype(np.float64)
        self.shares = counts / len(fighters)
        # [state, choice, move]: 1 where the rules make that choice that move. Two choices that
        # become the same move agree.
        self._becomes = (moves[kept, :, None] == np.arange(len(Move))).astype(float)
        self._agent_moves = np.einsum("sc,scm->sm", self.probabilities, self._becomes)
        self.overlap = cache(self._overlap)

    @classmethod
    def of(cls, played: Matchup, seed: int, budget: Budget) -> "Demonstration":
        """Watch the agent that plays the hero, and keep a random few of its turns.

        Those come from many more fights than they would fill, and so are more varied.
        """
        visits = watch(played, watched_turns(budget), derive_seed(seed, "demonstration"), budget)
        generator = np.random.default_rng(derive_seed(seed))
        kept = generator.permutation(len(visits.probabilities))[: IMITATION.fitted_turns]
        return cls(visits.fighters[kept], visits.probabilities[kept])

    def agreement(self, lines: Lines) -> float:
        """The share of the turns on which a playbook makes the agent's move."""
        return float(self.sample.played_values(lines, self.overlap).sum())

    def mean_play(self, states: Floats | float = 1.0) -> Chain:
        """The agent's mean probabilities, as a chain, over the `states` that are marked with 1."""
        return plain_chain((states * self.shares) @ self.probabilities)

    def _overlap(self, chain: Chain) -> Floats:
        """Of each state's share of the turns, the part on which the chain and the agent agree."""
        chain_moves = np.einsum("c,scm->sm", chain.distribution, self._becomes)
        return np.asarray(np.minimum(chain_moves, self._agent_moves).sum(axis=1) * self.shares)


class Imitation(Goal):
    """To be near an agent in its moves and in its score. Doing better than it earns nothing.

    The search chooses only the tests. Each line plays what the agent plays where that line
    applies: its commonest move there, or its mix.

    Args:
        demonstration: The agent's moves.
        score: The agent's score.
        margin: The sampling error of that score, within which a playbook counts as level with it.
    """

    price = IMITATION.price

    def __init__(self, demonstration: Demonstration, score: float, margin: float = 0.0) -> None:
        self._demonstration = demonstration
        self._score = score
        self._margin = margin
        self._agreement = cache(demonstration.agreement)
        self._chains = (*SINGLE_MOVES, *_usual_mixes(demonstration))

    def adapt(self, lines: Lines) -> Lines:
        """The lines with the agent's moves, and without those that never apply."""
        sample = self._demonstration.sample
        unclaimed = np.ones(len(sample.fighters), np.bool_)
        adapted = []
        for tests, chain in lines:
            states = unclaimed & sample.passing(tests)
            unclaimed &= ~states
            if states.any():
                adapted.append(Line(tests, self._agents_play(states.astype(float), like=chain)))
        return (*adapted[:-1], Line((), adapted[-1].chain))

    def merit(self, playbook: Playbook, score: float) -> float:
        """Minus the costs of disagreeing with the agent, of missing its score and of length."""
        disagreement = max(0, 1 - self._agreement(playbook.lines))
        disagreement_cost = IMITATION.disagreement_cost * math.sqrt(disagreement)
        score_gap = max(0.0, abs(score - self._score) - self._margin)
        return -disagreement_cost - score_gap - self.price * complexity(playbook.lines)

    def evidence(self, values: ActionValues) -> Evidence:
        """The states to fit lines to, and what a chain would gain in each.

        The present playbook's states come first. There a chain gains by bringing the score nearer
        to the agent's, up or down, if the two clearly differ. The agent's own states follow, where
        a chain gains by agreeing with the agent.
        """
        shown = self._demonstration
        shortfall = self._score - values.mean
        is_clear = abs(shortfall) > IMITATION.score_doubt * values.error + self._margin
        direction = np.sign(shortfall) if is_clear else 0.0

        @cache
        def gains(chain: Chain) -> Floats:
            scoring = direction * (values.by_choice @ chain.distribution)
            return np.concatenate([scoring, self._agreement_gains(chain)])

        return Evidence(
            sample=Sample(np.concatenate([values.fighters, shown.fighters])),
            gains=gains,
            chains=self._chains,
            repeats=np.concatenate([np.ones(len(values.fighters)), shown.repeats]),
        )

    def first_fit(self, most_lines: int, generator: np.random.Generator) -> Playbook:
        """A playbook that is fitted to the agent's moves alone, which takes no fights."""
        evidence = Evidence(
            sample=self._demonstration.sample,
            gains=self._agreement_gains,
            chains=self._chains,
            repeats=self._demonstration.repeats,
        )
        fitted = Playbook(self.adapt(always(SINGLE_MOVES[0]).lines))
        for _ in range(most_lines + 1):
            edits = fitted_edits(
                fitted.lines, evidence, generator, most_lines=most_lines, price=self.price
            )
            rivals = [Playbook(self.adapt(edit)) for edit in edits[: IMITATION.fits_checked]]
            fitted = max([fitted, *rivals], key=lambda each: self.merit(each, self._score))
        return fitted

    def _agreement_gains(self, chain: Chain) -> Floats:
        return IMITATION.agreement_weight * self._demonstration.overlap(chain)

    def _agents_play(self, states: Floats, like: Chain) -> Chain:
        """The agent's mix in these states if `like` is a mix, and else its commonest move."""
        if len(like.links) > 1:
            return self._demonstration.mean_play(states)
        chains = dict.fromkeys([like, *SINGLE_MOVES])
        return max(chains, key=lambda chain: states @ self._demonstration.overlap(chain))


def _distinct_rows(table: Floats) -> tuple[Ints, Ints]:
    """Where each distinct row of whole numbers first occurs, and how often it does."""
    rows = np.ascontiguousarray(table, np.int32)
    # NumPy sorts rows far sooner when each is one string of bytes.
    as_bytes = rows.view(f"V{rows.shape[1] * rows.itemsize}").ravel()
    _, firsts, counts = np.unique(as_bytes, return_index=True, return_counts=True)
    return firsts, counts


def _usual_mixes(shown: Demonstration) -> list[Chain]:
    """The means of the agent's commonest kinds of mix, if it mixes at all."""
    # A kind is named by one number, which has a digit for each move's rounded probability.
    digits = np.round(shown.probabilities * _MIX_STEPS)
    place_values = (_MIX_STEPS + 1) ** np.arange(len(Move))
    kinds = digits @ place_values
    is_mixing = shown.probabilities.max(axis=1) < IMITATION.pure_probability
    shares = np.bincount(kinds.astype(int), weights=shown.shares * is_mixing)
    commonest = np.argsort(-shares, kind="stable")[: IMITATION.mixes]
    return [shown.mean_play((kinds == kind).astype(float)) for kind in commonest if shares[kind]]
