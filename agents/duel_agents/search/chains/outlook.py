"""Telling when the choice of a chain hardly matters.

A chain is the game's own kind of script: fixed probabilities for the four moves, whatever the
state. A matchup's outlook is "none wins" if even the best chain found almost never wins, "nearly
any wins" if most random chains almost always do, and otherwise None.
"""

from typing import Literal, TypeAlias

import numpy as np

from duel_agents.budget import Budget
from duel_agents.scores import VISIBLE_SHARE, Score
from duel_agents.search.chains.objective import Objective
from duel_agents.search.chains.settings import FULL_SEARCH
from duel_agents.search.chains.trials import Trials
from duel_env import Matchup, Move
from duel_env.common.seeds import derive_seed

Outlook: TypeAlias = Literal["none wins", "nearly any wins"] | None

# "Nearly any wins" if this share of random chains has a winning score.
_NEARLY_ALL = 0.9
_WINNING = 0.95
_RANDOM_CHAINS = 200
_SHARE = 0.025  # Of a search's turns, for all of those.


def outlook_of(matchup: Matchup, best: Score, seed: int, budget: Budget) -> Outlook:
    """Judge a matchup by `best`, its best chain's score, and if needed by random chains."""
    if best.win < VISIBLE_SHARE:
        return "none wins"
    if best.score < _WINNING:
        return None
    seed = derive_seed(seed, "outlook")
    trials = Trials(Objective.of(matchup), FULL_SEARCH, seed=seed, budget=budget)
    rows = trials.enter(trials.generator.dirichlet(np.ones(len(Move)), _RANDOM_CHAINS))
    trials.play(rows, _SHARE)
    trials.guess_unfinished(rows)
    scores = trials.means(rows)
    return "nearly any wins" if np.mean(scores >= _WINNING) >= _NEARLY_ALL else None
