"""The fights of a chain search: how many each chain gets, and what they say of its score.

A chain is the game's own kind of script: fixed probabilities for the four moves, whatever the
state. A pairing is the hero against one opponent. A tally counts the turns, wins, draws, losses and
truncated fights of a set of fights. A score is the chance of a win, plus half that of a draw.

Two words are alike: `shares` are the move probabilities of chains, and a `share` is a fraction of
the search's budget of fights and turns. A script is a chain or a playbook (if-then lines), which
compiled code plays much faster than it can ask a policy in Python.
"""

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from duel_agents.budget import DEFAULT_BUDGET, Budget
from duel_agents.policies.kinds import PolicyKind, kinds_of
from duel_agents.scores import cut_off_share, fights_in, tally_scores
from duel_agents.search.chains.geometry import exact_chain
from duel_agents.search.chains.objective import Objective
from duel_agents.search.chains.settings import SearchSettings
from duel_agents.search.chains.unfinished import UnfinishedFights
from duel_agents.simulation.duel import finish_long_fights, play_out
from duel_agents.simulation.horizon import cut_off
from duel_agents.simulation.scripted import ChainTrials
from duel_agents.solver.slow_players import warn_of_wait
from duel_env import Move
from duel_env.common.arrays import Bools, Floats, Ints
from duel_env.common.seeds import derive_seed
from duel_env.jit.tally import CUT_OFF, DEFAULT_MAX_TURNS, LOSS, TALLY_SIZE, TURNS, WIN

_DRAW = 0.5  # The score of a draw.
_PILOT_FIGHTS = 2  # A new chain's first, which tell how long its fights are.
_MOST_GROWTH = 16  # The most that a batch multiplies a chain's fights by: a few may hide stalls.
_NEAR_ENOUGH = 0.25  # With only this share of the wanted fights missing, no more are played.
_LEAST_VARIANCE = 0.01  # Of a fight's score, since a pilot may miss a rare result.
_LEAST_FIGHTS = 400  # A search's turns must hold this many fights that reach its horizon.
_NOTABLE_SHARE = 0.01  # Once this part of the fights is cut off, it matters how they would end.
# What a turn against each kind of opponent costs, where a turn between two chains costs 1.
_SLOWDOWNS = {
    PolicyKind.SCRIPTED: 1,
    PolicyKind.STATELESS: 20,
    PolicyKind.RECURRENT: 200,
    PolicyKind.NONDETERMINISTIC: 200,
}


class Trials:
    """A table of the chains that a search has tried, with their results against each pairing.

    `enter` gives chains their rows, and `play` adds fights to rows. Its limits count turns and
    fights, never time, so that a seed repeats a search. A fight that reaches the search's horizon
    is cut off, and `UnfinishedFights` judges how it would end.

    Args:
        objective: The pairings, and how their scores are combined.
        settings: How many fights are enough, and where they are cut off.
        seed: Seeds the fights, and the draws of new chains.
        budget: Has the turns of a whole search, and the user's limit on a fight's, if any.
        advance: Is told of each share of the search that has been spent.
        only_finished: Whether cut-off fights count as losses, instead of being judged.
    """

    def __init__(
        self,
        objective: Objective,
        settings: SearchSettings,
        *,
        seed: int,
        budget: Budget,
        advance: Callable[[float], None] = lambda _: None,
        only_finished: bool = False,
    ) -> None:
        self.objective = objective
        self.settings = settings
        self.generator = np.random.default_rng(derive_seed(seed, "search"))
        self._advance = advance
        # A number of fights is for scores, and must not change which chain is found.
        budget = replace(budget, fights=None)
        self._budget = budget
        # Under the user's limit on turns, a cut-off fight is a draw.
        self._judges_unfinished = budget.max_turns is None and not only_finished
        self._unjudged_score = 0.0 if only_finished else _DRAW

        opponents_alone = [pairing.played_by(None) for pairing in objective.pairings]
        kinds = kinds_of(opponents_alone)
        slowest = max(kinds)
        self._turns = settings.effort * budget.search_turns / _SLOWDOWNS[slowest]
        warn_of_wait(opponents_alone, moves=self._turns)
        # More turns than the default also buy more precision.
        generosity = max(1, budget.search_turns / DEFAULT_BUDGET.search_turns)
        self._even_fights = settings.even_fights * settings.effort**0.5 * generosity

        is_scripted = slowest is PolicyKind.SCRIPTED
        self._horizon = self._choose_horizon(is_scripted=is_scripted)
        self._limited = budget.but(max_turns=self._horizon)
        # It takes `[chain, move]` shares, `[chain, pairing]` fights and a seed for each pairing.
        self._tally: Callable[[Floats, Ints, Ints], Ints] = self._tally_players
        if is_scripted and objective.played_as is None:
            self._tally = ChainTrials(objective.pairings, self._limited).play
        self._unfinished = [
            UnfinishedFights(
                objective, column, kind=kind, horizon=self._horizon, seed=seed, budget=budget
            )
            for column, kind in enumerate(kinds)
        ]

        # The table, which has a row for each chain and a column for each pairing.
        self.shares: Floats = np.empty((0, len(Move)))
        self._tallies: Ints = np.empty((0, len(kinds), TALLY_SIZE), np.int64)
        self._late_scores: Floats = np.empty((0, len(kinds)))  # Of cut-off fights. NaN if unknown.

    def _choose_horizon(self, *, is_scripted: bool) -> int:
        """The turn at which fights are cut off. Only scripts are quick enough to go far."""
        affordable = int(self._turns / _LEAST_FIGHTS)
        longest = max(DEFAULT_MAX_TURNS, min(self.settings.horizon, affordable))
        if is_scripted and self._budget.max_turns is None:
            return longest
        return cut_off(self.objective.pairings, self._budget, longest)

    def enter(self, shares: Floats) -> Ints:
        """Add `[chain, move]` shares to the table, and return their rows."""
        rows = len(self.shares) + np.arange(len(shares))
        shape = (len(shares), len(self.objective.pairings))
        self.shares = np.concatenate([self.shares, shares])
        self._tallies = np.concatenate([self._tallies, np.zeros((*shape, TALLY_SIZE), np.int64)])
        self._late_scores = np.concatenate([self._late_scores, np.full(shape, np.nan)])
        return rows

    def play(self, rows: Ints, share: float) -> None:
        """Spend a share of the search on these rows, on common random numbers.

        The fights come in batches, each of which tells better how many the share affords.
        """
        before = fights_in(self._tallies[rows])
        fights = np.where(before == 0, _PILOT_FIGHTS, 0)
        while True:
            if fights.any():
                seeds = self.generator.integers(2**63, size=len(self.objective.pairings))
                self._tallies[rows] += self._tally(self.shares[rows], fights, seeds)
            played = fights_in(self._tallies[rows])
            wanted = self._fights_wanted(rows, share)
            missing = np.maximum(wanted - (played - before), 0)
            if missing.sum() <= _NEAR_ENOUGH * wanted.sum():
                break
            fights = np.minimum(missing, _MOST_GROWTH * played)
        self._advance(share)

    def scores(self, rows: Ints) -> Floats:
        """The `[row, pairing]` scores."""
        late_scores = np.nan_to_num(self._late_scores[rows], nan=self._unjudged_score)
        return self._scores_with(rows, late_scores)

    def means(self, rows: Ints) -> Floats:
        """The score of each row."""
        return self.objective.combine(self.scores(rows))

    def errors(self, rows: Ints) -> Floats:
        """The standard error of each row's score."""
        tallies = self._tallies[rows]
        # One win and one loss more, so that a few fights that all end alike prove little.
        tallies[..., [WIN, LOSS]] += 1
        return self.objective.error(np.sqrt(_variances(tallies) / fights_in(tallies)))

    def bounds(self, rows: Ints) -> tuple[Floats, Floats]:
        """The lowest and highest that each row may score, however its cut-off fights would end."""
        open_part = 0.5 if self._judges_unfinished else 0
        margins = self.settings.doubt * self.errors(rows) / np.sqrt(2)  # Two make a difference.
        lowest = self.objective.combine(self._scores_with(rows, _DRAW - open_part))
        highest = self.objective.combine(self._scores_with(rows, _DRAW + open_part))
        return lowest - margins, highest + margins

    def guess_unfinished(self, rows: Ints) -> None:
        """Judge the rows' cut-off fights by their trend, unless a row is far behind in any case."""
        lowest, highest = self.bounds(rows)
        hopeful = rows[highest > lowest.max() - self.settings.most_climb]
        unknown = self._stalls(hopeful) & np.isnan(self._late_scores[hopeful])
        for place, column in np.argwhere(unknown).tolist():
            row = hopeful[place]
            guess = self._unfinished[column].guess(self.shares[row], self._tallies[row, column])
            self._late_scores[row, column] = guess

    def leader(self, rows: Ints) -> int:
        """The best of the rows, whose long fights have been followed to their end."""
        checked = set()
        while True:
            row = int(rows[np.argmax(self.means(rows) - self.errors(rows))])
            if row in checked:
                return row
            checked.add(row)
            self._follow_unfinished(row)

    def _follow_unfinished(self, row: int) -> None:
        """Judge the row's cut-off fights by a sample of whole ones."""
        for column in np.flatnonzero(self._stalls(np.array([row]))).tolist():
            score = self._unfinished[column].follow(self.shares[row], self._tallies[row, column])
            self._late_scores[row, column] = score

    def finish(self, rows: Ints) -> None:
        """Replace the rows' results by those of whole fights, wherever some were cut off."""
        if not self._judges_unfinished:
            return
        columns = range(len(self.objective.pairings))
        seeds = self.generator.integers(2**63, size=len(columns)).tolist()
        for row in rows[self._tallies[rows, :, CUT_OFF].any(axis=1)].tolist():
            chain = exact_chain(self.shares[row])
            pairings = [self.objective.seated(chain, column) for column in columns]
            self._tallies[row] = finish_long_fights(
                pairings, self._tallies[row], seeds, self._budget, horizon=self._horizon
            )
            self._late_scores[row] = _DRAW  # What is still cut off is a stalemate.

    def test_stalemates(self, row: int) -> None:
        """Play a finished row's stalemates on for far longer than a score would."""
        columns = np.flatnonzero(self._stalls(np.array([row]))).tolist()
        for column in columns:
            turns = self.settings.stalemate_turns * self._turns / len(columns)
            score = self._unfinished[column].test_stalemate(self.shares[row], turns)
            self._late_scores[row, column] = score

    def leads_on_unfinished_fights(self) -> bool:
        """Whether the best chain so far owes a notable part of its score to cut-off fights."""
        rows = np.array([self.leader(np.arange(len(self.shares)))])
        [owed] = self.means(rows) - self.objective.combine(self._scores_with(rows, late_scores=0))
        return bool(owed >= _NOTABLE_SHARE) and self._judges_unfinished

    def _fights_wanted(self, rows: Ints, share: float) -> Ints:
        """The `[row, pairing]` fights that are precise enough, or else that the turns allow."""
        tallies = self._tallies[rows]
        precise = self._fights_for_precision(tallies, share)
        turns = self._turns_allowed(tallies, share)
        lengths = tallies[..., TURNS] / fights_in(tallies)
        proportions = precise / np.sqrt(lengths)  # The most precision for the turns.
        affordable = proportions * (turns / (proportions * lengths).sum(axis=1))[:, None]
        return np.asarray(np.ceil(np.minimum(precise, affordable)), np.int64)

    def _fights_for_precision(self, tallies: Ints, share: float) -> Floats:
        """For each pairing, the fights that make a row as precise as in an even matchup."""
        pooled = (tallies / fights_in(tallies)[..., None]).sum(axis=0)
        deviations = np.sqrt(np.maximum(_variances(pooled), _LEAST_VARIANCE))
        # In an even matchup a fight's score has a deviation of 0.5, and the rows share the fights.
        error = 0.5 * np.sqrt(len(tallies) / (share * self._even_fights))
        return self.objective.fights_for(error, deviations)

    def _turns_allowed(self, tallies: Ints, share: float) -> Floats:
        """For each row, its part of that share of the search's turns."""
        # Long fights earn more turns only if they end: a stalemate is no surer for being repeated.
        ended_turns = tallies[..., TURNS] - self._horizon * tallies[..., CUT_OFF]
        stretches = np.sqrt(ended_turns / fights_in(tallies) / self.settings.usual_length)
        stretch = np.average(stretches, axis=1, weights=self.objective.pairing_weights)
        stretch = stretch.clip(min=1, max=self.settings.most_stretch)
        return np.asarray(share * self._turns / len(tallies) * stretch)

    def _scores_with(self, rows: Ints, late_scores: Floats | float) -> Floats:
        """The `[row, pairing]` scores, if the cut-off fights were to score `late_scores`."""
        tallies = self._tallies[rows]
        return tally_scores(tallies) + cut_off_share(tallies) * (late_scores - _DRAW)

    def _stalls(self, rows: Ints) -> Bools:
        """Where it matters how cut-off fights would end."""
        return (cut_off_share(self._tallies[rows]) >= _NOTABLE_SHARE) & self._judges_unfinished

    def _tally_players(self, shares: Floats, fights: Ints, seeds: Ints) -> Ints:
        """The tallies of `ChainTrials.play`, where a player is not a chain."""
        columns = range(len(seeds))
        chains = [exact_chain(each) for each in shares]
        pairings = [self.objective.seated(chain, column) for chain in chains for column in columns]
        tallies = play_out(pairings, np.ravel(fights), seeds.tolist() * len(chains), self._limited)
        return tallies.reshape(len(chains), len(seeds), TALLY_SIZE)


def _variances(tallies: Ints | Floats) -> Floats:
    """The variance of one fight's score, in each tally."""
    fights = tallies[..., WIN:].sum(axis=-1)
    wins = tallies[..., WIN] / fights
    losses = tallies[..., LOSS] / fights
    return np.asarray((wins + losses - (wins - losses) ** 2) / 4)
