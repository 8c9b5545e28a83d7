"""Approximate policy evaluation, for the states of a coarse grid, within a bounded effort.

A grid's values are only estimates, so they do not need the proof that `policy_evaluation` gives,
which may take hours for two healers. This starts from the last values and runs Gauss-Seidel sweeps,
then GMRES if those do not converge.

It works on a slab, which is a batch of states with a row of transitions for each move (see
`transitions`). The rows must be discounted.
"""

import numpy as np

from duel_agents.solver.policy_evaluation import settle
from duel_agents.solver.transitions import NET, Rows, Slab
from duel_env.common.arrays import Floats, Ints
from duel_env.jit.compiling import kernel

_TOLERANCE = 1e-9  # The largest change in a sweep that counts as none.
_PLAIN_SWEEPS = 40  # Enough, unless fights go round in circles for long.
_FEW_STATES = 5_000  # For so few, the exact way is quick however slowly the fights end.
_KRYLOV_STEPS = 40  # The iterations of GMRES between restarts.
_RESTARTS = 3  # Its most cycles of those.


def settle_roughly(slab: Slab, picks: Ints) -> None:
    """Bring the slab's values near those of each state playing its row number `picks[state]`."""
    rows = slab.rows
    chosen = np.arange(len(picks)) * rows.width + picks
    values = slab.values[:, NET]
    for _ in range(_PLAIN_SWEEPS):
        if _sweep(rows, chosen, values, exit_weight=1.0) <= _TOLERANCE:
            return
    if len(values) <= _FEW_STATES:
        settle(slab, picks)
    else:
        values[:] = _solve_by_gmres(slab, chosen)


def _solve_by_gmres(slab: Slab, chosen: Ints) -> Floats:
    """A sweep is linear in the values, so GMRES can find its fixed point in far fewer sweeps."""
    from scipy.sparse.linalg import LinearOperator, gmres

    rows = slab.rows
    values = slab.values[:, NET]

    def change_in_a_sweep(guess: Floats) -> Floats:
        slab.spend(0)
        swept = guess.copy()
        _sweep(rows, chosen, swept, exit_weight=0.0)
        return guess - swept

    from_exits = np.zeros(len(values))
    _sweep(rows, chosen, from_exits, exit_weight=1.0)
    system = LinearOperator((len(values), len(values)), change_in_a_sweep, dtype=np.float64)
    solution, _ = gmres(
        system,
        from_exits,
        x0=values,
        rtol=0,
        atol=_TOLERANCE * len(values) ** 0.5,
        restart=_KRYLOV_STEPS,
        maxiter=_RESTARTS,
    )
    return np.asarray(solution.clip(-1, 1))


@kernel
def _sweep(rows: Rows, chosen: Ints, values: Floats, exit_weight: float) -> float:
    """One Gauss-Seidel sweep, with the exits' values times a weight. Returns the largest change."""
    change = 0.0
    for state in range(len(chosen)):
        row = chosen[state]
        total = exit_weight * rows.exit_value[row, NET]
        for edge in range(rows.first_edge[row], rows.first_edge[row + 1]):
            total += rows.weights[edge] * values[rows.targets[edge]]
        value = total / rows.outflow[row]
        change = max(change, abs(value - values[state]))
        values[state] = value
    return change
