"""The fights of a search: playbooks against each other, and moves against a playbook's own."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from duel_agents.search.playbooks.branching import (
    OWN_CHOICE,
    ROLLOUT,
    Opponents,
    new_race,
    play_race,
    play_rollouts,
    write_real_moves,
)
from duel_agents.search.playbooks.opponent_model import OpponentModel
from duel_env import Matchup, Move, Playbook
from duel_env.common.arrays import Floats, Ints, Records
from duel_env.duel.initial_state import InitialStates
from duel_env.duel.playbooks.playbook import clauses_of

_PATIENCE = 4  # A rival that stalls is stopped at this many times its share of the turns.
_WATCHED_SHARE = 0.15  # Of the turns, to find the states that rollouts start from.
_SHORT_FIGHT, _LEAST_STATES = 10, 100
_ROLLOUTS_A_STATE = 2.2  # In whole fights: the way there, and three or four ways on.


class Advantages(NamedTuple):
    """What each choice adds to a playbook's worth, if it is made wherever a state is met."""

    fighters: Records
    by_choice: Floats
    worth: float  # The playbook's own, roughly.
    error: float


class Standings:
    """The sums over a race's fights: the first entrant's worth, and each rival's lead over it."""

    def __init__(self, count: int) -> None:
        self.fights, self.gain, self.square = np.zeros((3, count))

    @property
    def worths(self) -> Floats:
        means = self.gain / self.fights
        return np.concatenate([means[:1], means[0] + means[1:]])

    @property
    def errors(self) -> Floats:
        variances = np.maximum(self.square / self.fights - (self.gain / self.fights) ** 2, 0)
        return np.asarray(np.sqrt(variances / self.fights))


class Rollouts:
    def __init__(
        self, matchup: Matchup, opponent_model: OpponentModel, longest: int, endless: bool
    ) -> None:
        """If the game is `endless`, a fight that takes `longest` turns is judged by its trend."""
        setups, self._longest = InitialStates(matchup.pairings), longest
        thresholds = np.cumsum([pairing.weight for pairing in matchup.pairings])
        thresholds[-1] = np.inf
        players = (
            setups.chains,
            setups.clauses,
            setups.playbooks,
            opponent_model.probabilities,
            opponent_model.table_of,
        )
        self._opponents = Opponents(
            setups.starts, thresholds, *players, longest // 2 if endless else -1
        )

    def race(
        self,
        playbooks: Sequence[Playbook],
        rivals: Sequence[int],
        standings: Standings,
        turns: float,
        lead_weight: float,
        generator: np.random.Generator,
    ) -> None:
        """Add `turns` of fights of the first playbook, and of those at `rivals`, to `standings`."""
        places = [0, *rivals]
        race = new_race([clauses_of(playbooks[place]) for place in places], lead_weight)
        seed, most_each = int(generator.integers(2**63)), _PATIENCE * turns / len(places)
        play_race(race, self._opponents, seed, self._longest, max(1.0, turns), most_each)
        for name, sums in vars(standings).items():
            sums[places] += race.entrants[name]

    def advantages(
        self, playbook: Playbook, turns: float, lead_weight: float, generator: np.random.Generator
    ) -> Advantages:
        """What each move is worth, by playing it out from states of the playbook's own fights."""
        race, starts = new_race([clauses_of(playbook)], lead_weight), self._opponents.starts

        def play(rollouts: Records, fighters: Records, most: float) -> Records:
            return rollouts[: play_rollouts(rollouts, fighters, race, self._opponents, most)]

        fights = np.zeros(1 + int(turns * _WATCHED_SHARE / _SHORT_FIGHT), ROLLOUT)
        fights["seed"] = generator.integers(2**63, size=len(fights))
        fights["pairing"] = np.searchsorted(
            self._opponents.thresholds, generator.random(len(fights))
        )
        fights["until"], fights["choice"] = self._longest, OWN_CHOICE
        fights = play(fights, starts.take(fights["pairing"], axis=0), turns * _WATCHED_SHARE)

        lengths = fights["turn"].astype(np.int64)
        felt_length = (lengths**2).sum() / lengths.sum()  # Of the fight that a turn is in.
        count = 1 + int(turns * (1 - _WATCHED_SHARE) / (_ROLLOUTS_A_STATE * felt_length))
        # Long fights leave too few states to draw tests from, so early ones are added.
        size = max(count, _LEAST_STATES)
        openings = fights.take(generator.choice(len(fights), size, p=lengths / lengths.sum()))
        openings["until"], openings["turn"] = generator.integers(openings["turn"]), 0
        openings["until"][count:] = openings["until"][count:] * (count / size)
        play(openings, fighters := starts.take(openings["pairing"], axis=0), np.inf)

        moves = real_moves(fighters)
        rows, choices = np.nonzero(moves[:count] == np.arange(len(Move)))
        openings["seed"], openings["until"] = generator.integers(2**63, size=size), self._longest
        tries = openings.take(rows)
        tries["choice"] = choices
        tried = len(play(tries, fighters.take(rows, axis=0), _PATIENCE * turns))
        worths = np.zeros((size, len(Move)))
        worths[rows, choices] = tries["worth"]
        done = count if tried == len(tries) else rows[tried]
        worths[done:] = 0
        by_choice = np.take_along_axis(worths, np.maximum(moves, 0), axis=1)
        own = float(fights["worth"].mean()), float(fights["worth"].std() / len(fights) ** 0.5)
        return Advantages(fighters, by_choice * lengths.mean() / max(done, 1), *own)


def real_moves(fighters: Records) -> Ints:
    """`[state, choice]`: the move that the hero's choice becomes, or -1 if it has none."""
    moves = np.empty((len(fighters), len(Move)), np.int64)
    write_real_moves(fighters, moves)
    return moves
