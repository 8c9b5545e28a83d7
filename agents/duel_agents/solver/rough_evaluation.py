"""The values of a coarse grid's states when every choice is fixed, within a bounded effort.

A grid's values are estimates, so they need no proof. These start from the last ones, and cannot
take the hours that an exact solve may need for two healers. The rows must be discounted.
"""

import numpy as np

from duel_agents.solver.policy_evaluation import settle
from duel_agents.solver.transitions import NET, Rows, Slab
from duel_env.common.arrays import Floats, Ints
from duel_env.jit.compiling import kernel

_TOLERANCE = 1e-9  # The largest change in a sweep that counts as none.
_PLAIN_SWEEPS = 40  # Enough, unless fights go round in circles for long.
_FEW_STATES = 5_000  # For so few, the exact way is quick however slowly the fights end.
_KRYLOV_STEPS = 40
_RESTARTS = 3


def settle_roughly(slab: Slab, picks: Ints) -> None:
    """Bring the slab's values near those of each state playing its row number `picks[state]`."""
    rows = slab.rows
    chosen = np.arange(len(picks)) * rows.width + picks
    values = slab.values[:, NET]
    for _ in range(_PLAIN_SWEEPS):
        if _sweep(rows, chosen, values, 1.0) <= _TOLERANCE:
            return
    if len(values) <= _FEW_STATES:
        settle(slab, picks)
    else:
        values[:] = _by_krylov_steps(slab, chosen)


def _by_krylov_steps(slab: Slab, chosen: Ints) -> Floats:
    """A sweep is linear in the values, so GMRES can find its fixed point in far fewer sweeps."""
    from scipy.sparse.linalg import LinearOperator, gmres

    rows = slab.rows
    values = slab.values[:, NET]

    def change_in_a_sweep(guess: Floats) -> Floats:
        slab.spend(0)
        swept = guess.copy()
        _sweep(rows, chosen, swept, 0.0)
        return guess - swept

    from_exits = np.zeros(len(values))
    _sweep(rows, chosen, from_exits, 1.0)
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
