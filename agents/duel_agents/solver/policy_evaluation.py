"""Policy evaluation: the values of states when every choice is fixed, and so an exact score.

Each slab, which is a batch of states (see `transitions`), is solved by Gauss-Seidel sweeps. Beside
a state's value, the sweeps carry the probability that the value accounts for so far, in `settled`.
What that lacks of 1 bounds the value's error. So the sweeps stop on a proof, and not merely because
they changed little. States that are slow to settle are left to a sparse LU solve.

A trap is a set of states from which the fight never ends. They are worth 0, as a draw is.
"""

import itertools
from dataclasses import replace

import numpy as np

from duel_agents.budget import Budget
from duel_agents.scores import Score
from duel_agents.solver.size import require_memory
from duel_agents.solver.space import StateSpace, state_space
from duel_agents.solver.transitions import COLUMNS, NET, WINS, Expander, Rows, Slab
from duel_env import Matchup
from duel_env.common.arrays import Floats, Ints
from duel_env.common.language import tr
from duel_env.duel.matchup import Pairing
from duel_env.jit.compiling import kernel

TOLERANCE = 1e-11  # The most probability that a settled value may leave unaccounted for.

_EDGES_A_CALL = 20_000_000  # The kernel then returns to Python, so that Ctrl-C can stop it.
_PATIENCE = 100  # The sweeps that come before a direct solve, at the least.
_SLOW_STATES_A_SWEEP = 20  # For every so many unsettled states, one more sweep comes first.
_LEAK = 1e-14  # Keeps the direct solve regular when a cycle is all but closed.


def exact_score(matchup: Matchup, budget: Budget) -> Score:
    """The hero's exact score, as a weighted mean over its opponents."""
    require_memory(matchup, budget)
    total = np.zeros(COLUMNS)
    for pairing in matchup.pairings:
        total += pairing.weight * exact_values(pairing, budget)
    return score_of(total)


def exact_values(pairing: Pairing, budget: Budget) -> Floats:
    """The values of a fight's start: P(win) - P(loss) at `NET`, and P(win) at `WINS`."""
    return _start_values(state_space(pairing, budget), pairing, budget)


def compile_evaluation(pairing: Pairing) -> None:
    """Get the kernels of a pairing's exact score ready, by scoring tiny copies of its heroes."""
    hero = replace(pairing.hero, hp=1, max_mana=1)
    opponent = replace(pairing.opponent, hp=1, max_mana=1)
    tiny = Pairing(hero, opponent)
    budget = Budget(workers=1)
    # Not `state_space`, which would wait for any other thread's listing.
    _start_values(StateSpace(tiny, budget), tiny, budget)


def _start_values(space: StateSpace, pairing: Pairing, budget: Budget) -> Floats:
    values = np.zeros((space.slots, COLUMNS))
    expander = Expander(space, pairing, open_seats=0, values=values)
    expander.solve_backwards(tr("Scoring exactly"), settle, budget)
    return np.array(values[space.start_slot])


def score_of(values: Floats) -> Score:
    """The score that a state's `NET` and `WINS` values stand for."""
    win = values[WINS]
    loss = win - values[NET]
    return Score.exact(win, loss)


def settle(slab: Slab, picks: Ints | int = 0) -> None:
    """Fill in the slab's values when each state plays its row number `picks[state]`."""
    rows = slab.rows
    size = len(slab.slots)
    chosen = np.arange(size) * rows.width + picks
    # A state that never changes is a trap, so its value of 0 is already right.
    settled = (rows.outflow[chosen] == 0).astype(np.float64)
    slab.values[:] = 0
    edges = int(rows.first_edge[-1]) + size
    sweeps = min(_PATIENCE, 1 + _EDGES_A_CALL // edges)
    for swept in itertools.count(sweeps, sweeps):
        missing, traps_known = _sweep(rows, chosen, slab.values, settled, sweeps)
        if missing <= TOLERANCE:
            return
        slow = int(np.count_nonzero(1 - settled > TOLERANCE))
        slab.spend(sweeps * edges * slow // size // rows.width)
        # A direct solve fills in badly on many states, so they get longer to settle by sweeps.
        if traps_known and swept >= _PATIENCE + slow // _SLOW_STATES_A_SWEEP:
            slab.spend(slow**2)
            _solve_directly(rows, chosen, slab.values, settled)
            return


@kernel
def _sweep(
    rows: Rows, chosen: Ints, values: Floats, settled: Floats, sweeps: int
) -> tuple[float, bool]:
    """Run up to that many Gauss-Seidel `sweeps`, in which each state plays its `chosen` row.

    A state is asleep until a way out of the slab has been found from it. If a whole sweep wakes
    none, those that still sleep are traps.

    Returns:
        The most probability that any state has unaccounted for, and whether all traps are found.
    """
    last = values.shape[1] - 1  # WINS, or NET again where wins are not kept.
    missing = 1.0
    woken = 1
    for _ in range(sweeps):
        missing = 0.0
        woken = 0
        asleep = 0
        for state in range(len(chosen)):
            if 1 - settled[state] <= TOLERANCE:
                continue
            row = chosen[state]
            chance = rows.exit_chance[row]
            net = rows.exit_value[row, NET]
            other = rows.exit_value[row, last]
            for edge in range(rows.first_edge[row], rows.first_edge[row + 1]):
                target = rows.targets[edge]
                weight = rows.weights[edge]
                chance += weight * settled[target]
                net += weight * values[target, NET]
                other += weight * values[target, last]
            woken += settled[state] == 0 and chance > 0
            asleep += chance == 0
            outflow = rows.outflow[row]  # Dividing by it solves the self-loop.
            settled[state] = chance / outflow
            values[state, NET] = net / outflow
            values[state, last] = other / outflow
            missing = max(missing, 1 - settled[state])
        if missing <= TOLERANCE:
            break
        if asleep and not woken:  # No way out leads from those left: their fights are endless.
            for state in range(len(chosen)):
                if settled[state] == 0:
                    settled[state] = 1
    return missing, woken == 0


def _solve_directly(rows: Rows, chosen: Ints, values: Floats, settled: Floats) -> None:
    """Solve the linear equations of the states that the sweeps left unsettled, by sparse LU."""
    from scipy import sparse
    from scipy.sparse.linalg import splu

    used = slice(rows.first_edge[-1])
    shape = len(rows.outflow), len(chosen)
    edges = sparse.csr_array((rows.weights[used], rows.targets[used], rows.first_edge), shape)
    slow = 1 - settled > TOLERANCE
    picked = chosen[slow]
    scale = sparse.diags_array(1 / rows.outflow[picked])
    steps = sparse.csr_array(scale @ edges[picked])
    exits = scale @ np.column_stack([rows.exit_value[picked], rows.exit_chance[picked]])
    known = steps[:, ~slow] @ np.column_stack([values, settled])[~slow]
    system = sparse.eye_array(len(picked)) * (1 + _LEAK) - steps[:, slow]
    # A column for each value, and a last one for the chance that they account for.
    solution = splu(sparse.csc_array(system)).solve(exits + known)
    # Rounding and the leak scale a value and its chance alike, so their ratio is still right.
    values[slow] = solution[:, :-1] / solution[:, -1:]
