"""A baseline on levels that never looks at the fight: the same move on every turn."""

from collections.abc import Mapping

import numpy as np

from duel_agents.budget import Budget
from duel_agents.evaluation.levels.regret import LevelScores, seat_on_levels, summarise
from duel_agents.evaluation.levels.sets import LevelSet, Name
from duel_agents.policies.duel import CERTAIN
from duel_agents.scores import tally_scores
from duel_agents.simulation.duel import play_together
from duel_env.common.seeds import derive_seed
from duel_env.duel.chain import plain_chain


def best_single_move(
    levels: LevelSet, optima: Mapping[Name, float], fights: int, seed: int, budget: Budget
) -> LevelScores:
    """The regret of each level's best repeated move, on other fights than those that chose it."""
    budget = budget.but(max_turns=levels.max_turns)
    by_move = [seat_on_levels(plain_chain(move), levels, optima) for move in CERTAIN]
    trial_seed = derive_seed(seed, "moves")
    trials = [play_together(pairings, fights, trial_seed, budget) for pairings in by_move]
    scores = tally_scores(np.array(trials))  # [move, pairing]
    chosen = [by_move[move][row] for row, move in enumerate(scores.argmax(axis=0))]
    return summarise(levels, optima, play_together(chosen, fights, seed, budget))
