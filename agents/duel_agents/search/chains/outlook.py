"""Telling when the choice of a chain hardly matters."""

from typing import Literal, TypeAlias

import numpy as np

from duel_agents.budget import Budget
from duel_agents.scores import VISIBLE_SHARE, Score
from duel_agents.search.chains.trials import Objective, Trials
from duel_env import Matchup, Move
from duel_env.common.language import N_
from duel_env.common.seeds import derive_seed

Outlook: TypeAlias = Literal["none wins", "nearly any wins"] | None

OUTLOOKS = {
    "none wins": N_("No chain was found that wins."),
    "nearly any wins": N_("Nearly any chain wins: 9 random ones in 10 score 0.95 or more."),
}

_WINNING, _NEARLY_ALL = 0.95, 0.9
_RANDOM_CHAINS, _SHARE = 200, 0.05


def outlook_of(matchup: Matchup, best: Score, seed: int, budget: Budget) -> Outlook:
    """`best` is the score of the best chain found."""
    if best.win < VISIBLE_SHARE:
        return "none wins"
    if best.score < _WINNING:
        return None
    trials = Trials(Objective.of(matchup), 1, derive_seed(seed, "outlook"), budget, lambda _: None)
    chains = trials.generator.dirichlet(np.ones(len(Move)), _RANDOM_CHAINS)
    scores = trials.objective.combine(trials.play(chains, _SHARE)[0])
    return "nearly any wins" if np.mean(scores >= _WINNING) >= _NEARLY_ALL else None
