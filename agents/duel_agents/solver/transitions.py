"""Building the transitions of a slab, and the backward induction over all the slabs.

The words of this module:

- A slot is a state's number, and it is live if the state is to be solved.
- A slab is a range of slots that are solved together. A fight leaves it only by ending, or for a
  slab that is already solved.
- A seat is open if the solver is to choose its moves. Otherwise its chain or its policy plays, and
  its choices are averaged into the transitions.
- A row is one state with one choice for each open seat: a state-action pair.
- An edge is a row's transition to another state of the same slab. An exit is one that ends the
  fight or leaves the slab. Its value is known, so a row keeps only the sum of its exits.
- A net value is P(win) - P(loss) for the first seat, which is its expected reward.
"""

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
    N_MOVES,
    N_PAIRS,
    Workspace,
    choices_of,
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
NET = 0  # P(win) - P(loss).
WINS = 1  # P(win).
COLUMNS = 2  # For each player, where both are kept.

_OUTCOMES_A_CALL = 4_000_000  # A kernel then returns to Python, so that Ctrl-C can stop it.
_SPARE_EDGES = 1024  # Added whenever the edges' arrays grow, so that empty ones grow too.


class Rows(NamedTuple):
    """The transitions of a slab: a row for each state and each open choice, or pair of them.

    A row that would repeat another, or whose state cannot be reached, is empty.

    Attributes:
        width: The rows of each state: 1, 4 or 16, for no, one or two open seats.
        stay: `[row]`: the chance of coming straight back to the same state.
        outflow: `[row]`: all the other chances, summed. `1 - stay` would lose the small ones.
        exit_chance: `[row]`: the chance of ending the fight or leaving the slab.
        exit_value: `[row, column]`: what those exits are worth, times their chances.
        first_edge: `[row + 1]`: where each row's edges start, as in a CSR matrix.
        targets: `[edge]`: the state that it leads to, counted from the slab's first.
        weights: `[edge]`: its chance.
    """

    width: int
    stay: Floats
    outflow: Floats
    exit_chance: Floats
    exit_value: Floats
    first_edge: Ints
    targets: Ints
    weights: Floats


@dataclass(frozen=True)
class Slab:
    """A range of states, with all that an algorithm needs to solve them.

    Attributes:
        slots: The states.
        rows: Their transitions.
        values: `[state, column]`: a view of the slab's part of the table, to be filled in.
        spend: To call between kernels, with the number of edges swept. It raises after Ctrl-C,
            or past the budget's `sweep_limit`.
        opponent_play: `[state, move]` probabilities, if a policy plays the second seat. Else empty.
    """

    slots: range
    rows: Rows
    values: Floats
    spend: Callable[..., None]
    opponent_play: Floats


class _StoppedError(Exception):
    """Ends a worker thread's slab, once the solve has been interrupted or has failed."""


class Expander:
    """Builds the slabs of a state space, and hands them to an algorithm in a solvable order.

    Args:
        space: The states.
        pairing: The two heroes, and who plays the seats that are not open.
        open_seats: 0 to evaluate given players, 1 for the hero's best response, 2 for an
            equilibrium.
        values: The `[slot, column]` table of values, which is filled in slab by slab.
    """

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
        """Have `solve` fill in the values of every slab, the last turns of a fight first.

        It is called from several threads at once, for slabs that do not depend on each other.
        `label` names the progress bar.
        """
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
        """Build the slab of a range of slots.

        `solved` is the number of slots with known values: by default, those before the slab.
        """
        workspace = self._workspace()
        live = self._live(slots)
        capacity = int(np.count_nonzero(live) * self.space.edges_a_state)
        rows = new_rows(
            states=len(slots),
            width=N_MOVES**self._open_seats,
            columns=self.values.shape[1],
            edges=capacity,
        )
        chances_a = self._probabilities(self._policy_in(seat=0), slots, seat=0)
        chances_b = self._probabilities(self._policy_in(seat=1), slots, seat=1)
        known_values = self.values[: slots.start if solved is None else solved]
        last_edges = np.full(0 if self.space.is_exact else len(slots), ABSENT)
        state = 0
        while state < len(slots):
            self._spend(edges=0)
            state, is_full = _expand(
                workspace,
                self.space.index,
                self.space.grid,
                slots.start,
                live,
                self._setups.chains[0],
                chances_a,
                chances_b,
                known_values,
                rows,
                last_edges,
                state,
            )
            if is_full:
                capacity += capacity // 2 + _SPARE_EDGES
                rows = rows._replace(
                    targets=np.resize(rows.targets, capacity),
                    weights=np.resize(rows.weights, capacity),
                )
        values = self.values[slots.start : slots.stop]
        return Slab(slots, rows, values, spend=self._spend, opponent_play=chances_b)

    def played_by(self, slab: Slab, player: int, policy: Any, chains: Floats) -> Slab:
        """Turn a slab whose first seat is open into one in which a given player has that seat.

        Args:
            slab: It is left as it is.
            player: The player's number, which picks its columns in the table of values.
            policy: How it plays, or None if it follows its chain.
            chains: The `[seat, chain, move]` probabilities of the chains.

        Returns:
            A slab with one row for each state, and an array of values of its own.
        """
        size = len(slab.slots)
        probabilities = self._probabilities(policy, slab.slots, seat=0)
        rows = new_rows(size, width=1, columns=COLUMNS, edges=int(slab.rows.first_edge[-1]))
        _mix_rows(
            self._workspace(),
            self.space.index,
            self.space.grid,
            slab.slots.start,
            self._live(slab.slots),
            chains,
            probabilities,
            slab.rows,
            COLUMNS * player,
            rows,
        )
        spend = partial(self._spend, player=player)
        return replace(slab, rows=rows, values=np.empty((size, COLUMNS)), spend=spend)

    def _workspace(self) -> Workspace:
        """The calling thread's own workspace."""
        if not hasattr(self._thread, "workspace"):
            self._thread.workspace = new_workspace(self.space.start, self.space.most_faces)
        workspace: Workspace = self._thread.workspace
        return workspace

    def _live(self, slots: range) -> Bools:
        return self.space.live[slots.start : slots.stop]

    def _policy_in(self, seat: int) -> Any:
        """The policy that plays a seat. None if the seat is open, or follows its chain."""
        return None if seat < self._open_seats else self._pairing.policies[seat]

    def _probabilities(self, policy: Any, slots: range, seat: int) -> Floats:
        """A policy's `[state, move]` probabilities in a range of slots. Empty if it is None."""
        if policy is None:
            return np.empty((0, N_MOVES))
        states = np.flatnonzero(self._live(slots))
        probabilities = np.zeros((len(slots), N_MOVES))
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
        """Count swept edges against a player's limit, and raise if the solve should stop."""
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
    """Empty rows, `width` for each state, with room for that many `edges` in all."""
    count = states * width
    stay, outflow, exit_chance = np.zeros((3, count))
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
    """Fill in the slab's rows from `first_state` on.

    `chances_a` and `chances_b` are each seat's `[state, move]` probabilities, or empty if it has no
    policy. `values` are those of the slots that are already solved.

    Returns:
        The state from which the next call should go on, and whether the edges need more room first.
    """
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
        weigh_choices(workspace, 0, rows.width >= N_MOVES, chains, chances_a, state)
        weigh_choices(workspace, 1, rows.width == N_PAIRS, chains, chances_b, state)
        edge = rows.first_edge[first_row]
        for pair in range(N_PAIRS):
            choice_a, choice_b = choices_of(pair)
            row = first_row + row_of_pair(pair, rows.width)
            weight = workspace.weights[0, choice_a] * workspace.weights[1, choice_b]
            if weight > 0:
                first, end = outcomes_on(grid, workspace, choice_a, choice_b)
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
    """Add up each state's four `rows` into one of `mixed`, weighted by a player's choices."""
    edge = 0
    for state in range(len(live)):
        if live[state]:
            enter_state(workspace, index, grid, first_slot + state)
            weigh_choices(workspace, 0, False, chains, probabilities, state)
            for choice in range(N_MOVES):
                weight = workspace.weights[0, choice]
                row = N_MOVES * state + choice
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
def row_of_pair(pair: int, width: int) -> int:
    """Which of a state's `width` rows a pair of choices adds to.

    Pairs share a row if they differ only in the choices of seats that are not open.
    """
    return (pair * width) >> 4  # Divided by N_PAIRS.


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
    """Set `workspace.weights[seat]`, merging the choices that become the same move.

    An open seat gives each plain choice a weight of 1. Any other seat gives it its probability:
    from `probabilities[state]`, or from the chain in force if that array is empty.
    """
    me = workspace.before[seat]
    weights = workspace.weights[seat]
    weights[0] = weights[1] = weights[2] = weights[3] = 0
    for choice in range(N_MOVES):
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
    """Add outcomes to a row, each as a self-loop, an edge or an exit. Returns the next free edge.

    `slab` is the slab's first slot, its size, and the row's state within it.
    """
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
        if outcome.status != status or outcome.lives != lives:  # Else the last look-up holds.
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
    """Whether a row is not empty: its state can be reached, and it repeats no other row."""
    return bool(rows.outflow[row] > 0 or rows.stay[row] > 0)


@inlined
def value_ahead(rows: Rows, row: int, values: Floats) -> float:
    """The net value of all that a row leads to, but for its own state."""
    total: float = rows.exit_value[row, NET]
    for edge in range(rows.first_edge[row], rows.first_edge[row + 1]):
        total += rows.weights[edge] * values[rows.targets[edge], NET]
    return total
