"""A small matchup as the arrays of a Markov decision process, for tabular methods.

The solver usually holds the transitions of only a few states at a time. Here it builds them all at
once, and its slots, which number unreachable states too, are renumbered from 0 without gaps.
"""

from dataclasses import dataclass
from typing import Unpack

import numpy as np
from scipy import sparse

from duel_agents.budget import DEFAULT_BUDGET, Budget
from duel_agents.keywords import takes_matchup
from duel_agents.policies.duel import find_matchup
from duel_agents.policies.kinds import require_solvable
from duel_agents.solver.outcomes import N_MOVES, plain_choices
from duel_agents.solver.policy_iteration import best_moves
from duel_agents.solver.size import estimate_size, require_memory
from duel_agents.solver.space import StateSpace
from duel_agents.solver.transitions import COLUMNS, NET, WINS, Expander
from duel_env import InputError
from duel_env.common.arrays import Floats, Ints, Observations, Records
from duel_env.common.errors import require_choice
from duel_env.duel.initial_state import InitialStates
from duel_env.duel.matchup import MatchupArguments, Pairing
from duel_env.duel.policy import OBSERVATION_KINDS

_STATE_FIELDS = ("life", "mana", "stun_points", "stunned", "taunt_role", "rises", "powers", "spent")
# The memory that the arrays are taken to need, beyond that of a plain solve.
_BYTES_A_TRANSITION = 40
_BYTES_A_STATE = 900


@dataclass(frozen=True)
class Tabulation:
    """The hero's decision problem against one opponent, over the `n` reachable states.

    Rewards and values are undiscounted, and a score is `(1 + value) / 2`. For each state and move,
    the chances in `transitions` and `endings` sum to 1 together.

    Attributes:
        states: `[n, 2]` records of the hero and the opponent, with fields such as "life" and
            "mana".
        observations: `[n, features]`: what the hero observes in each state.
        start: The state in which a fight starts.
        transitions: A sparse `[n, n]` matrix for each move. `transitions[move][s, t]` is the chance
            of going on from state `s` to state `t`.
        endings: `[n, move, 3]`: the chances that the turn ends in a win, a draw and a loss.
        rewards: `[n, move]`: the expected reward, with 1 for a win and -1 for a loss.
        values: `[n]`: the optimal state values.
        q_values: `[n, move]`: the optimal action values.
        policy: `[n]`: an optimal move. Follow it to reach the values, since the argmax of
            `q_values` may circle among ties.
    """

    states: Records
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
    """Build a matchup's whole Markov decision process, and solve it.

    The matchup must have one opponent, with one policy. It takes about 3 kB a state, so keep the
    heroes small.

    Args:
        observation: The kind of observation to give for each state. Any but "hidden".
        memory_mb: The memory limit, in place of the budget's.
        budget: The solver's limits.
        **where: The matchup, as for `Matchup.of`.

    Returns:
        The transitions and rewards, with the optimal values and policy.

    Raises:
        InputError: The observation is "hidden", there are several opponents, or the opponent's move
            does not depend on the state alone.
        TooLargeError: The arrays would not fit in the memory limit.
    """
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
    win, _, loss = np.moveaxis(endings, source=-1, destination=0)
    rewards = win - loss
    fighters = space.fighters(slots)
    states = np.empty(fighters.shape, [(name, np.int32) for name in _STATE_FIELDS])
    states[:] = fighters[list(_STATE_FIELDS)]
    return Tabulation(
        states=states,
        observations=space.observe(
            slots, seat=0, kind=observation, setups=InitialStates([pairing])
        ),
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
    """The `transitions` and `endings` of a `Tabulation`."""
    # With every state in one slab, the only exits are the ends of the fight.
    expander = Expander(space, pairing, open_seats=1, values=np.zeros((space.slots, COLUMNS)))
    rows = expander.expand(range(space.slots)).rows
    slots = np.flatnonzero(space.live)
    numbers = (np.cumsum(space.live) - 1).astype(np.int32)  # [slot]: its state's new number.
    used = slice(rows.first_edge[-1])
    edges = sparse.csr_array(
        (rows.weights[used], numbers[rows.targets[used]], rows.first_edge),
        shape=(N_MOVES * space.slots, len(slots)),
    )
    # [state, move]: its row. Moves with the same effect share one.
    chosen = N_MOVES * slots[:, None] + plain_choices(space.fighters(slots))
    transitions = tuple(
        sparse.csr_array(edges[picked] + sparse.diags_array(rows.stay[picked]))
        for picked in chosen.T
    )
    win = rows.exit_value[chosen, WINS]
    loss = win - rows.exit_value[chosen, NET]
    draw = rows.exit_chance[chosen] - win - loss
    endings = np.stack([win, draw, loss], axis=-1)
    return transitions, np.maximum(endings, 0)
