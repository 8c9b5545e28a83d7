"""The exact score of a matchup in which both players are known."""

import numpy as np

from duel_agents.scores import Score
from duel_agents.solver.policy_evaluation import settle
from duel_agents.solver.size import require_room
from duel_agents.solver.space import state_space
from duel_agents.solver.transitions import NET, WINS, Expander, Slab
from duel_env.duel.matchup import Matchup


def exact_score(matchup: Matchup, memory_mb: float, workers: int | None = None) -> Score:
    require_room(matchup, memory_mb)
    total = np.zeros(2)
    for pairing in matchup.pairings:
        space = state_space(pairing, memory_mb)
        values = np.zeros((space.slots, 2))
        Expander(space, pairing, 0, values).solve_backwards("Scoring exactly", _settle, workers)
        total += pairing.weight * values[space.start_slot]
    return Score.exact(total[WINS], total[WINS] - total[NET])


def _settle(slab: Slab) -> None:
    settle(slab, np.zeros(len(slab.slots), np.uint8))
