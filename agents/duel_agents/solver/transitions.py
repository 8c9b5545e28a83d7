"""One slab of states as rows of transitions, and the backward pass over all the slabs."""

import math
from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from threading import Event, Lock, local
from typing import Any, NamedTuple

import numpy as np

from duel_agents.budget import Budget
from duel_agents.policies.kinds import NotSolvableError, ask_twice, require_solvable
from duel_agents.solver.grid import Grid, cells_of
from duel_agents.solver.indexing import ABSENT, Index, place_of
from duel_agents.solver.outcomes import (
    Workspace,
    enter_state,
    new_workspace,
    outcomes_on,
    plain_choice,
)
from duel_agents.solver.slow_players import warn_of_wait
from duel_agents.solver.space import StateSpace
from duel_env.common.arrays import Bools, Floats, Ints, Records
from duel_env.common.progress import progress
from duel_env.common.threads import thread_pool
from duel_env.duel.engine.choices import chain_in_force
from duel_env.duel.initial_state import InitialStates
from duel_env.duel.matchup import Pairing
from duel_env.duel.playbooks.playbook import Playbook, probabilities_in
from duel_env.jit.compiling import inlined, kernel
from duel_env.jit.tally import LOSS, ONGOING, WIN

# The columns of a table of values, which repeat for each of several players. A fight that never
# ends is worth 0 in both.
NET, WINS = range(2)  # P(win) - P(loss), and P(win).

_OUTCOMES_A_CALL = 4_000_000


class Rows(NamedTuple):
    """A row for each state of a slab and each open choice, or pair of open choices, in it.

    A row that would repeat another, or whose state cannot be reached, is empty.
    """

    width: int  # Rows a state: 1, 4 or 16.
    stay: Floats  # The chance of coming straight back to the same state.
    outflow: Floats  # All the other probabilities, summed: 1 - stay would lose the small ones.
    exit_chance: Floats  # Of ending the fight or leaving the slab.
    exit_value: Floats  # [row, column]: what those exits are worth, times their probabilities.
    first_edge: Ints  # The edges within the slab, in compressed sparse rows.
    targets: Ints
    weights: Floats


@dataclass(frozen=True)
class Slab:
    slots: range
    rows: Rows
    values: Floats  # The slab's part of the table, to be filled in.
    # To call between kernels, with the edges swept. It raises after Ctrl-C, or past the limit.
    spend: Callable[..., None]
    opponent_play: Floats  # [state, move], if a policy plays the second seat. Else empty.


class _StoppedError(Exception):
    pass


class Expander:
    """Builds slabs. The first `open_seats` seats get rows; the others play as `pairing` says."""

    def __init__(self, space: StateSpace, pairing: Pairing, open_seats: int, values: Floats):
        self.space = space
        self.values = values
        self._pairing = pairing
        self._open_seats = open_seats
        self._setups = InitialStates([pairing])
        self._stopped = Event()
        self._policy_lock = Lock()  # A user's policy need not be thread-safe.
        self._thread = local()
        self._sweep_limit = math.inf
        self._sweeps_lock = Lock()
        self._swept: defaultdict[int, float] = defaultdict(float)  # By player.

    def solve_backwards(self, label: str, solve: Callable[[Slab], None], budget: Budget) -> None:
        """Have `solve` fill in the values of every slab, the last turns of a fight first."""
        if self._open_seats < 2:
            asked = self._pairing.played_by(None) if self._open_seats else self._pairing
            require_solvable(asked)
            warn_of_wait([asked], moves=self.space.states)
        self._sweep_limit = budget.sweep_limit or math.inf
        with progress(label, self.space.slots) as advance, thread_pool(budget.workers) as pool:
            try:
                for level in self.space.levels:
                    solved = pool.map(lambda slots: solve(self.expand(slots)), level)
                    for slots, _ in zip(level, solved, strict=True):
                        advance(len(slots))
            finally:
                self._stopped.set()

    def look_ahead(self, slot: int) -> Rows:
        """The rows of one state of a solved table, in which every other state is an exit."""
        return self.expand(range(slot, slot + 1), solved=self.space.slots).rows

    def expand(self, slots: range, solved: int | None = None) -> Slab:
        """`solved` is the number of slots with known values: by default, those before the slab."""
        where = self._place(slots)
        capacity = int(np.count_nonzero(where[-1]) * self.space.edges_a_state)
        rows = new_rows(len(slots), 4**self._open_seats, self.values.shape[1], capacity)
        policies = (None,) * self._open_seats + self._pairing.policies[self._open_seats :]
        chances_a, chances_b = (self._probabilities(policies[n], slots, n) for n in range(2))
        who = self._setups.chains[0], chances_a, chances_b
        known = self.values[: slots.start if solved is None else solved]
        last_edges = np.full(0 if self.space.is_exact else len(slots), ABSENT)
        state = 0
        while state < len(slots):
            self._spend(0)
            state, full = _expand(*where, *who, known, rows, last_edges, state)
            if full:
                capacity += capacity // 2 + 1024
                larger = np.resize(rows.targets, capacity), np.resize(rows.weights, capacity)
                rows = rows._replace(targets=larger[0], weights=larger[1])
        return Slab(slots, rows, self.values[slots.start : slots.stop], self._spend, chances_b)

    def played_by(self, slab: Slab, player: int, policy: Any, chains: Floats) -> Slab:
        """A slab with an open first seat, as one of the table's players plays it.

        That is by its `policy`, or else its `chains`. The new slab has values of its own.
        """
        size = len(slab.slots)
        probabilities = self._probabilities(policy, slab.slots, 0)
        rows = new_rows(size, 1, 2, int(slab.rows.first_edge[-1]))
        _mix_rows(*self._place(slab.slots), chains, probabilities, slab.rows, 2 * player, rows)
        spend = partial(self._spend, player=player)
        return replace(slab, rows=rows, values=np.empty((size, 2)), spend=spend)

    def _place(self, slots: range) -> tuple[Workspace, Index, Grid, int, Bools]:
        if not hasattr(self._thread, "workspace"):
            self._thread.workspace = new_workspace(self.space.start, self.space.most_faces)
        live = self.space.live[slots.start : slots.stop]
        return self._thread.workspace, self.space.index, self.space.grid, slots.start, live

    def _probabilities(self, policy: Any, slots: range, seat: int) -> Floats:
        """A policy's probabilities in each slot. Empty for a chain, or for an open choice."""
        if policy is None:
            return np.empty((0, 4))
        states = np.flatnonzero(self.space.live[slots.start : slots.stop])
        probabilities = np.zeros((len(slots), 4))
        if isinstance(policy, Playbook):
            probabilities[states] = probabilities_in(
                policy, self.space.fighters(states + slots.start), seat
            )
            return probabilities
        with self._policy_lock:
            seen = self.space.observe(states + slots.start, seat, policy.observation, self._setups)
            probabilities[states] = ask_twice(policy, seen)
        return probabilities

    def _spend(self, edges: float, player: int = 0) -> None:
        if self._stopped.is_set():
            raise _StoppedError
        with self._sweeps_lock:
            self._swept[player] += edges
            if self._swept[player] > self._sweep_limit:
                raise NotSolvableError(
                    "the solve went past its sweep_limit: these fights are slow to end"
                )


def discount_rows(rows: Rows, discount: float) -> None:
    """Make a fight end, worth 0, with chance `1 - discount` before each turn.

    A value is then `discount` times that of the discounted game, whose first turn counts in full.
    """
    ends = (1 - discount) * (rows.outflow + rows.stay > 0)
    edges = rows.weights[: rows.first_edge[-1]]
    for scaled in (rows.stay, rows.outflow, rows.exit_chance, rows.exit_value, edges):
        scaled *= discount
    rows.outflow[:] += ends
    rows.exit_chance[:] += ends


def new_rows(states: int, width: int, columns: int, edges: int) -> Rows:
    stay, outflow, exit_chance = np.zeros((3, count := states * width))
    exit_value = np.zeros((count, columns))
    first_edge = np.zeros(count + 1, np.int64)
    targets = np.empty(edges, np.int32)
    weights = np.empty(edges)
    return Rows(width, stay, outflow, exit_chance, exit_value, first_edge, targets, weights)


@kernel
def _expand(
    workspace: Workspace,
    index: Index,
    grid: Grid,
    first_slot: int,
    live: Bools,
    chains: Floats,
    chances_a: Floats,
    chances_b: Floats,
    values: Floats,
    rows: Rows,
    last_edges: Ints,
    first_state: int,
) -> tuple[int, bool]:
    """Fill in rows from `first_state` on. Returns where to go on, and if the edges are full."""
    work = 0
    for state in range(first_state, len(live)):
        if work > _OUTCOMES_A_CALL:
            return state, False
        first_row = state * rows.width
        for row in range(first_row, first_row + rows.width):
            _clear_row(rows, row, rows.first_edge[first_row])
        if not live[state]:
            continue
        enter_state(workspace, index, grid, first_slot + state)
        weigh_choices(workspace, 0, rows.width >= 4, chains, chances_a, state)
        weigh_choices(workspace, 1, rows.width == 16, chains, chances_b, state)
        edge = rows.first_edge[first_row]
        for pair in range(16):
            row = first_row + (pair * rows.width >> 4)
            weight = workspace.weights[0, pair >> 2] * workspace.weights[1, pair & 3]
            if weight > 0:
                first, end = outcomes_on(grid, workspace, pair >> 2, pair & 3)
                outcomes = workspace.outcomes[first:end]
                if edge + len(outcomes) > len(rows.targets):
                    return state, True
                work += len(outcomes)
                slab = first_slot, len(live), state
                first_new = edge
                edge = _add_outcomes(outcomes, weight, index, grid, slab, values, rows, row, edge)
                if not grid.is_complete:
                    edge = _merge_edges(rows, row, first_new, edge, last_edges)
            rows.first_edge[row + 1] = edge
    return len(live), False


@kernel
def _mix_rows(
    workspace: Workspace,
    index: Index,
    grid: Grid,
    first_slot: int,
    live: Bools,
    chains: Floats,
    probabilities: Floats,
    rows: Rows,
    first_column: int,
    mixed: Rows,
) -> None:
    """Add up each state's four rows, weighted by a player's choices."""
    edge = 0
    for state in range(len(live)):
        if live[state]:
            enter_state(workspace, index, grid, first_slot + state)
            weigh_choices(workspace, 0, False, chains, probabilities, state)
            for choice in range(4):
                weight = workspace.weights[0, choice]
                row = 4 * state + choice
                if weight == 0:
                    continue
                mixed.outflow[state] += weight * rows.outflow[row]
                mixed.exit_chance[state] += weight * rows.exit_chance[row]
                mixed.exit_value[state, NET] += weight * rows.exit_value[row, first_column + NET]
                mixed.exit_value[state, WINS] += weight * rows.exit_value[row, first_column + WINS]
                for own in range(rows.first_edge[row], rows.first_edge[row + 1]):
                    mixed.targets[edge] = rows.targets[own]
                    mixed.weights[edge] = weight * rows.weights[own]
                    edge += 1
        mixed.first_edge[state + 1] = edge


@inlined
def _clear_row(rows: Rows, row: int, edge: int) -> None:
    rows.stay[row] = rows.outflow[row] = rows.exit_chance[row] = 0
    rows.first_edge[row + 1] = edge
    for column in range(rows.exit_value.shape[1]):
        rows.exit_value[row, column] = 0


@inlined
def weigh_choices(
    workspace: Workspace,
    seat: int,
    is_open: bool,
    chains: Floats,
    probabilities: Floats,
    state: int,
) -> None:
    """Weigh a seat's choices, merging those that become the same move."""
    me = workspace.before[seat]
    weights = workspace.weights[seat]
    weights[0] = weights[1] = weights[2] = weights[3] = 0
    for choice in range(4):
        if is_open:
            weights[plain_choice(me, choice)] = 1
        elif len(probabilities):
            weights[plain_choice(me, choice)] += probabilities[state, choice]
        else:
            weights[plain_choice(me, choice)] += chains[seat, chain_in_force(me), choice]


@inlined
def _add_outcomes(
    outcomes: Records,
    weight: float,
    index: Index,
    grid: Grid,
    slab: tuple[int, int, int],
    values: Floats,
    rows: Rows,
    row: int,
    edge: int,
) -> int:
    """Sort outcomes into staying, edges and exits. Returns the next free edge."""
    first_slot, size, state = slab
    cells = cells_of(grid)
    columns = values.shape[1]
    status = lives = block = -1
    inner = leaving = net = wins = 0.0
    for outcome in outcomes:
        chance = weight * outcome.probability
        if outcome.result != ONGOING:
            leaving += chance
            net += chance * (int(outcome.result == WIN) - int(outcome.result == LOSS))
            wins += chance * (outcome.result == WIN)
            continue
        if outcome.status != status or outcome.lives != lives:
            status = outcome.status
            lives = outcome.lives
            block = index.table[place_of(index, status, lives)]
        slot = block * cells + outcome.cell
        if slot == first_slot + state:
            rows.stay[row] += chance
        elif first_slot <= slot < first_slot + size:
            rows.targets[edge] = slot - first_slot
            rows.weights[edge] = chance
            inner += chance
            edge += 1
        elif 0 <= slot < len(values):
            leaving += chance
            for column in range(columns):
                rows.exit_value[row, column] += chance * values[slot, column]
        elif block == ABSENT and not grid.is_complete:
            # A coarse grid may lack a block that is all but out of reach. The turn is replayed.
            rows.stay[row] += chance
        else:
            raise RuntimeError("a fight went back to a layer that it had left")
    rows.outflow[row] += inner + leaving
    rows.exit_chance[row] += leaving
    if net or wins:  # Of the fights that end.
        for column in range(columns):
            rows.exit_value[row, column] += wins if column % 2 == WINS else net
    return edge


@inlined
def _merge_edges(rows: Rows, row: int, first: int, end: int, last_edges: Ints) -> int:
    """Merge a row's new edges with those to the same state. Returns the next free edge.

    `last_edges` has, for each state of the slab, the last edge that was kept to it.
    """
    free = first
    for edge in range(first, end):
        target = rows.targets[edge]
        known = last_edges[target]
        if rows.first_edge[row] <= known < free and rows.targets[known] == target:
            rows.weights[known] += rows.weights[edge]
        else:
            rows.targets[free] = target
            rows.weights[free] = rows.weights[edge]
            last_edges[target] = free
            free += 1
    return free


@inlined
def is_played(rows: Rows, row: int) -> bool:
    return bool(rows.outflow[row] > 0 or rows.stay[row] > 0)


@inlined
def value_ahead(rows: Rows, row: int, values: Floats) -> float:
    """The net value of all that a row leads to, but for its own state."""
    total: float = rows.exit_value[row, NET]
    for edge in range(rows.first_edge[row], rows.first_edge[row + 1]):
        total += rows.weights[edge] * values[rows.targets[edge], NET]
    return total
