"""A small matchup as the arrays of a Markov decision process."""

from dataclasses import dataclass
from typing import Unpack

import numpy as np
from scipy import sparse

from duel_agents.budget import DEFAULT_BUDGET, Budget
from duel_agents.keywords import takes_matchup
from duel_agents.policies.duel import find_matchup
from duel_agents.policies.kinds import require_solvable
from duel_agents.solver.outcomes import plain_choices
from duel_agents.solver.policy_iteration import best_moves
from duel_agents.solver.size import estimate_size, require_memory
from duel_agents.solver.space import StateSpace
from duel_agents.solver.transitions import NET, WINS, Expander
from duel_env import InputError
from duel_env.common.arrays import Floats, Ints, Observations, Records
from duel_env.common.errors import require_choice
from duel_env.duel.initial_state import InitialStates
from duel_env.duel.matchup import MatchupArguments, Pairing
from duel_env.duel.policy import OBSERVATION_KINDS

_STATE_FIELDS = ("life", "mana", "stun_points", "stunned", "taunt_role", "rises", "powers", "spent")
_BYTES_A_TRANSITION = 40
_BYTES_A_STATE = 900


@dataclass(frozen=True)
class Tabulation:
    """The hero's decision problem against one opponent, over the `n` reachable states.

    `transitions[move][s, t]` is the chance of going on to state `t`, and `endings[s, move]` those
    of a win, a draw and a loss; together they sum to 1. `rewards` and the optimal `values` and
    `q_values` are undiscounted expected rewards: a score is `(1 + value) / 2`. Follow `policy`
    to reach them, since the argmax of `q_values` may circle among ties.
    """

    states: Records  # [n, seat], with fields such as "life" and "mana".
    observations: Observations
    start: int
    transitions: tuple[sparse.csr_array, ...]
    endings: Floats
    rewards: Floats
    values: Floats
    q_values: Floats
    policy: Ints


@takes_matchup
def tabulate(
    *,
    observation: str = "basic",
    memory_mb: float | None = None,
    budget: Budget = DEFAULT_BUDGET,
    **where: Unpack[MatchupArguments],
) -> Tabulation:
    """Store a matchup's whole graph. It takes about 3 kB a state, so keep the heroes small."""
    require_choice("observation", observation, OBSERVATION_KINDS)
    if observation == "hidden":
        raise InputError("the `hidden` observation shows the last moves, which no state holds")
    matchup = find_matchup(where)
    budget = budget.but(memory_mb=memory_mb)
    if len(matchup.pairings) > 1:
        raise InputError("tabulate takes one opponent, played one way")
    [pairing] = matchup.pairings
    size = estimate_size(pairing)
    extra = _BYTES_A_STATE + int(_BYTES_A_TRANSITION * size.transitions / size.states)
    require_memory(matchup, budget, extra)

    require_solvable(pairing.played_by(None))
    space = StateSpace(pairing, budget, only_reachable=True)
    slots = np.flatnonzero(space.live)
    transitions, endings = transition_matrices(space, pairing)
    moves, net = best_moves(space, pairing, budget)
    values = net[slots, NET]
    rewards = endings[..., 0] - endings[..., 2]
    fighters = space.fighters(slots)
    states = np.empty(fighters.shape, [(name, np.int32) for name in _STATE_FIELDS])
    states[:] = fighters[list(_STATE_FIELDS)]
    return Tabulation(
        states=states,
        observations=space.observe(slots, 0, observation, InitialStates([pairing])),
        start=int(np.searchsorted(slots, space.start_slot)),
        transitions=transitions,
        endings=endings,
        rewards=rewards,
        values=values,
        q_values=rewards + np.column_stack([matrix @ values for matrix in transitions]),
        policy=moves[slots].astype(np.int64),
    )


def transition_matrices(
    space: StateSpace, pairing: Pairing
) -> tuple[tuple[sparse.csr_array, ...], Floats]:
    """The `transitions` and `endings` of a Tabulation: one slab that holds every state."""
    rows = Expander(space, pairing, 1, np.zeros((space.slots, 2))).expand(range(space.slots)).rows
    slots = np.flatnonzero(space.live)
    numbers = (np.cumsum(space.live) - 1).astype(np.int32)
    used = slice(rows.first_edge[-1])
    edges = sparse.csr_array(
        (rows.weights[used], numbers[rows.targets[used]], rows.first_edge),
        shape=(4 * space.slots, len(slots)),
    )
    chosen = 4 * slots[:, None] + plain_choices(space.fighters(slots))
    transitions = tuple(
        sparse.csr_array(edges[picked] + sparse.diags_array(rows.stay[picked]))
        for picked in chosen.T
    )
    win = rows.exit_value[chosen, WINS]
    loss = win - rows.exit_value[chosen, NET]
    endings = np.stack([win, rows.exit_chance[chosen] - win - loss, loss], axis=-1)
    return transitions, np.maximum(endings, 0)
