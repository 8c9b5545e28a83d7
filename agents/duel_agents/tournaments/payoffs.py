"""Playing many pairs in one go, and averaging an entrant's results over its opponents.

A pairing is one hero against one opponent, each with its policy. Its tally is an array that counts
its turns, wins, draws, losses and truncated fights.
"""

from collections.abc import Callable, Sequence

import numpy as np

from duel_agents.budget import Budget
from duel_agents.scores import Score
from duel_agents.simulation.duel import fight_costs, play_out
from duel_agents.simulation.jobs import fights_within
from duel_env.common.arrays import Floats, Ints
from duel_env.duel.matchup import Pairing
from duel_env.jit.tally import LOSS, WIN


def play_pairs(
    pairings: Sequence[Pairing],
    fights: int,
    seeds: Sequence[int],
    slack: Callable[[Floats], float] | None,
    budget: Budget,
) -> Ints:
    """A tally of `fights` fights for each pairing, or of fewer if they are long.

    From what each pairing's fights cost, `slack` says how many times their allowance they may take.
    Without it, or if the budget sets the number of fights, none gets fewer for its cost.
    """
    counts = np.full(len(pairings), fights)
    if slack is not None and budget.fights is None:
        costs = fight_costs(pairings, budget)
        counts[:] = [fights_within(fights, cost) for cost in costs / slack(costs)]
    return play_out(pairings, counts, seeds, budget)


def mean_result(tallies: Ints, weights: Floats | Sequence[float] = (1.0,)) -> Score:
    """The score over several opponents, each counting alike however many fights it had.

    Each has one tally, or one for each of `weights`.
    """
    shares = np.tile(weights, len(tallies)) / len(tallies)
    return Score.from_tallies(tallies.reshape(len(shares), -1), shares)


def from_the_other_seat(tallies: Ints) -> Ints:
    """The same fights, with their wins and losses exchanged."""
    swapped = tallies.copy()
    swapped[..., [WIN, LOSS]] = tallies[..., [LOSS, WIN]]
    return swapped
