"""The fights of a playbook search: races between playbooks, and Monte Carlo action values.

A playbook is a decision list: the first of its lines whose tests on the state all hold chooses the
move. A race plays several on common random numbers: the incumbent, which is the present playbook,
and its rivals. A pairing is the hero against one opponent, and a seat is a side of the fight, with
the hero in seat 0.

This module prepares the arrays for the compiled kernels of `branching.py`, and reads their results.
Work is limited by a number of simulated `turns`.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from duel_agents.search.playbooks.branching import (
    NO_TREND,
    OWN_CHOICE,
    ROLLOUT,
    Fights,
    Race,
    new_race,
    play_race,
    play_rollouts,
    write_real_moves,
)
from duel_agents.search.playbooks.opponent_model import OpponentModel
from duel_agents.search.playbooks.settings import ROLLOUTS
from duel_env import Matchup, Move, Playbook
from duel_env.common.arrays import Floats, Ints, Records
from duel_env.duel.initial_state import InitialStates
from duel_env.duel.playbooks.playbook import clauses_of


class ActionValues(NamedTuple):
    """A playbook's action values, in a sample of the states that it visits.

    They are scaled so that a change in their sum over the states estimates the change in the
    playbook's score.
    """

    fighters: Records  # [state, seat]
    by_choice: Floats  # [state, choice]. All 0 in a state that was not played on.
    mean: float  # The playbook's own value, roughly.
    error: float  # The standard error of that.


class Standings:
    """The sums over a race's fights: the incumbent's values, and each rival's leads over those.

    Args:
        count: The number of candidates, of which the first is the incumbent.
    """

    def __init__(self, count: int) -> None:
        self.fights = np.zeros(count)
        self._totals = np.zeros(count)
        self._squares = np.zeros(count)

    def add(self, places: Sequence[int], candidates: Records) -> None:
        """Add the sums of a `Race`, whose candidates have these places here."""
        self.fights[places] += candidates["fights"]
        self._totals[places] += candidates["total"]
        self._squares[places] += candidates["squares"]

    @property
    def values(self) -> Floats:
        """Each candidate's mean value."""
        means = self._totals / self.fights
        return np.concatenate([means[:1], means[0] + means[1:]])

    @property
    def errors(self) -> Floats:
        """The standard error of the incumbent's value, and of each rival's lead."""
        means = self._totals / self.fights
        variances = np.maximum(self._squares / self.fights - means**2, 0)
        return np.asarray(np.sqrt(variances / self.fights))


class Rollouts:
    """Plays playbooks in one matchup.

    A fight's value is its score, plus `shaping` times the hero's lead in life at its end.

    Args:
        matchup: Who fights.
        opponent_model: Plays the opponents that are neither chains nor playbooks.
        horizon: The turns after which a fight is truncated.
        judges_by_trend: Whether such a fight goes to whoever lost life more slowly in its second
            half. Otherwise it is a draw.
    """

    def __init__(
        self,
        matchup: Matchup,
        opponent_model: OpponentModel,
        *,
        horizon: int,
        judges_by_trend: bool,
    ) -> None:
        states = InitialStates(matchup.pairings)
        cumulative_weights = np.cumsum([pairing.weight for pairing in matchup.pairings])
        cumulative_weights[-1] = np.inf  # Rounding may have left it under 1.
        self._horizon = horizon
        self._fights = Fights(
            starts=states.starts,
            cumulative_weights=cumulative_weights,
            chains=states.chains,
            clauses=states.clauses,
            playbooks=states.playbooks,
            model_probabilities=opponent_model.probabilities,
            model_of=opponent_model.model_of,
            trend_start=horizon // 2 if judges_by_trend else NO_TREND,
        )

    def race(
        self,
        playbooks: Sequence[Playbook],
        rivals: Sequence[int],
        standings: Standings,
        generator: np.random.Generator,
        *,
        turns: float,
        shaping: float = 0.0,
    ) -> None:
        """Play the incumbent and some rivals on common random numbers.

        Args:
            playbooks: All the candidates, the incumbent first.
            rivals: The places in `playbooks` of those that play beside it.
            standings: Where the results are added.
            generator: Seeds the fights.
            turns: What all the fights may take together.
            shaping: The weight of the lead in life.
        """
        places = [0, *rivals]
        race = new_race([clauses_of(playbooks[place]) for place in places], shaping)
        seed = int(generator.integers(2**63))
        turns_a_rival = ROLLOUTS.most_overrun * turns / len(places)
        play_race(race, self._fights, seed, self._horizon, max(1.0, turns), turns_a_rival)
        standings.add(places, race.candidates)

    def action_values(
        self,
        playbook: Playbook,
        generator: np.random.Generator,
        *,
        turns: float,
        shaping: float = 0.0,
    ) -> ActionValues:
        """Estimate each move's value, by making it once and then following the playbook.

        Args:
            playbook: Whose fights the states are drawn from, and who plays on from them.
            generator: Seeds the fights, and draws the states.
            turns: About what all the fights may take together.
            shaping: The weight of the lead in life.

        Returns:
            The states, with one rollout's value for each move.
        """
        race = new_race([clauses_of(playbook)], shaping)
        fights = self._whole_fights(race, turns * ROLLOUTS.visiting_share, generator)

        lengths = fights["turn"].astype(np.int64)
        length_around_a_turn = (lengths**2).sum() / lengths.sum()  # Long fights hold more turns.
        turns_a_state = ROLLOUTS.fights_a_state * length_around_a_turn
        count = 1 + int(turns * (1 - ROLLOUTS.visiting_share) / turns_a_state)
        openings, fighters = self._draw_states(race, fights, count, generator)

        openings["seed"] = generator.integers(2**63, size=len(openings))
        openings["until"] = self._horizon
        most_turns = ROLLOUTS.most_overrun * turns
        values, valued = self._try_each_move(race, openings, fighters, most_turns)
        return ActionValues(
            fighters=fighters,
            by_choice=values * lengths.mean() / max(valued, 1),
            mean=float(fights["value"].mean()),
            error=float(fights["value"].std() / len(fights) ** 0.5),
        )

    def _whole_fights(self, race: Race, turns: float, generator: np.random.Generator) -> Records:
        """As many of the playbook's fights as `turns` allow, played to their end."""
        fights = np.zeros(1 + int(turns / ROLLOUTS.short_fight), ROLLOUT)
        fights["seed"] = generator.integers(2**63, size=len(fights))
        quantiles = generator.random(len(fights))
        fights["pairing"] = np.searchsorted(self._fights.cumulative_weights, quantiles)
        fights["until"] = self._horizon
        fights["choice"] = OWN_CHOICE
        fighters = self._fights.starts.take(fights["pairing"], axis=0)
        played = play_rollouts(fights, fighters, race, self._fights, turns)
        return fights[:played]

    def _draw_states(
        self, race: Race, fights: Records, count: int, generator: np.random.Generator
    ) -> tuple[Records, Records]:
        """Draw `count` turns of these fights, and replay each fight up to that turn.

        Returns the rollouts as they then stand, and their fighters.
        """
        lengths = fights["turn"].astype(np.int64)
        openings = fights.take(generator.choice(len(fights), count, p=lengths / lengths.sum()))
        openings["until"] = generator.integers(openings["turn"])
        openings["turn"] = 0
        fighters = self._fights.starts.take(openings["pairing"], axis=0)
        play_rollouts(openings, fighters, race, self._fights, np.inf)
        return openings, fighters

    def _try_each_move(
        self, race: Race, openings: Records, fighters: Records, turns: float
    ) -> tuple[Floats, int]:
        """The `[state, choice]` values, and for how many of the states `turns` were enough."""
        moves = real_moves(fighters)
        # A choice that the rules make another move needs no rollout of its own.
        states, choices = np.nonzero(moves == np.arange(len(Move)))
        tries = openings.take(states)
        tries["choice"] = choices
        played = play_rollouts(tries, fighters.take(states, axis=0), race, self._fights, turns)
        valued = len(openings) if played == len(tries) else int(states[played])

        by_move = np.zeros((len(openings), len(Move)))
        by_move[states, choices] = tries["value"]
        by_move[valued:] = 0
        return np.take_along_axis(by_move, np.maximum(moves, 0), axis=1), valued


def real_moves(fighters: Records) -> Ints:
    """By `[state, choice]`, the move that the rules make of the hero's choice, or -1 if forced."""
    moves = np.empty((len(fighters), len(Move)), np.int64)
    write_real_moves(fighters, moves)
    return moves
