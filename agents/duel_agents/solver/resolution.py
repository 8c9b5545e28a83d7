"""Choosing a grid for two heroes: how many points the budget buys, and where they go.

A grid has four axes: the hero's life, the opponent's, and then the mana of each. A layout gives the
proportions of their numbers of points, and a scale multiplies those. The scale is raised in small
steps for as long as the estimated states and memory fit the budget.
"""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np

from duel_agents.budget import Budget
from duel_agents.policies.kinds import slowness_in
from duel_agents.solver.grid import Grid, grid_with
from duel_agents.solver.outcomes import Workspace, list_outcomes, new_workspace
from duel_agents.solver.size import TooLargeError, grid_megabytes, grid_states, healers
from duel_agents.solver.space import StateSpace
from duel_env import Matchup
from duel_env.common.arrays import Ints, Records
from duel_env.common.language import tr
from duel_env.common.text import quote
from duel_env.duel.engine.fighter import DEFEND
from duel_env.duel.engine.traits import LEARNS
from duel_env.duel.initial_state import InitialStates
from duel_env.duel.matchup import Pairing
from duel_env.jit.compiling import kernel


@dataclass(frozen=True, kw_only=True)
class Layout:
    """How one kind of solve spends its states.

    Attributes:
        shape: The points of each axis, at a scale of 1.
        cost: What a state costs, beside one of a best response.
        healer_costs: What multiplies that with no, one and two healers, who need more sweeps.
    """

    shape: tuple[float, float, float, float]
    cost: float
    healer_costs: tuple[float, float, float]


# A hero plans its blows on the opponent's life and its own mana, so those get more points.
RESPONSE = Layout(shape=(26, 54, 13, 9), cost=1, healer_costs=(1, 1.3, 3))
EQUILIBRIUM = Layout(shape=(24, 24, 10, 10), cost=2, healer_costs=(1, 1.5, 2.5))

# Values change fastest near 0, so points are spaced as these powers of an even spacing.
_SPACINGS = 1.3, 1.3, 1.6, 1.6
_COARSEST = 0.2  # Of a layout's shape: about five lives and four manas.
_STEP = 1.03  # From one scale that is tried to the next.
_NEARLY_ALL = 0.7  # If more of the estimated states are reached, the first grid is kept.
_LEAST_REACHED = 0.1  # Assumed at first, since with many powers the estimate is far too high.
_MOST_OVERRUN = 20  # How many times the budget, or the default one, the coarsest grid may take.
_FULL_SHARES = 4  # A pool with more opponents shares the states of this many.
_ASKING_A_STATE = 25  # What asking a slow opponent may take, in moves of a network.


def grid_spaces(matchup: Matchup, layout: Layout, budget: Budget) -> Iterator[StateSpace]:
    """For each pairing in turn, its states on the finest grid that the budget buys.

    Raises:
        TooLargeError: Before the first, if the coarsest grid of any is far past the budget.
    """
    for chooser in _choosers_with_room(matchup, layout, budget):
        yield chooser.space()


def require_room_on_a_grid(matchup: Matchup, layout: Layout, budget: Budget) -> None:
    """Raise TooLargeError, at once, if any pairing's coarsest grid is far past the budget."""
    _choosers_with_room(matchup, layout, budget)


def _choosers_with_room(matchup: Matchup, layout: Layout, budget: Budget) -> list["_GridChooser"]:
    """A chooser for each pairing, once all are known to fit the budget."""
    count = len(matchup.pairings)
    choosers = [_GridChooser(pairing, layout, budget, count) for pairing in matchup.pairings]
    for chooser in choosers:
        chooser.require_room(reached=_LEAST_REACHED)
    return choosers


class _GridChooser:
    """Chooses the grid of one pairing, in a job that has that many `pairings` in all.

    In its methods, `reached` is the share of the estimated states that a fight can really reach.
    """

    def __init__(self, pairing: Pairing, layout: Layout, budget: Budget, pairings: int) -> None:
        self._pairing = pairing
        self._layout = layout
        self._budget = budget
        self._pairings = pairings
        self._required = _required_points(InitialStates([pairing]).starts[0])
        solving = layout.cost * layout.healer_costs[sum(healers(pairing))]
        asking = slowness_in(pairing.played_by(None)) / _ASKING_A_STATE
        self._cost = max(solving, asking)

    def require_room(self, reached: float) -> None:
        """Refuse if the coarsest grid is too large, when that share of its states is reached."""
        counts = [len(axis) for axis in self._axes(_COARSEST)]
        states = reached * grid_states(self._pairing, counts)
        megabytes = grid_megabytes(self._pairing, counts, states, self._pairings)
        usual = replace(self._budget, grid_states=None)  # It grows with the memory limit.
        most = _MOST_OVERRUN * max(self._budget.states_on_a_grid, usual.states_on_a_grid)
        if states * self._cost > most or megabytes > self._budget.memory_mb:
            raise TooLargeError(
                tr(
                    "{name} against {other_name} needs about {states:.2g} states and"
                    " {megabytes:,.0f} MB even on the coarsest grid, which is more than a limit of"
                    " {memory_mb:,g} MB allows. Raise it with `memory_mb=`. Simulated scores, chain"
                    " searches and training take any heroes.",
                    memory_mb=self._budget.memory_mb,
                    name=quote(self._pairing.hero.name),
                    other_name=quote(self._pairing.opponent.name),
                    states=states,
                    megabytes=megabytes,
                )
            )

    def space(self) -> StateSpace:
        """The states on the finest grid that fits.

        The sheets tell how many states the powers may add. If far fewer can be reached, the
        points that this frees are used.
        """
        space = StateSpace(self._pairing, self._budget, grid=self._finest(reached=1))
        reached = space.slots / grid_states(self._pairing, space.grid.counts.tolist())
        self.require_room(min(1, reached))
        if reached > _NEARLY_ALL or space.is_exact:
            return space
        return StateSpace(self._pairing, self._budget, grid=self._finest(reached))

    def _finest(self, reached: float) -> Grid:
        """The finest grid that fits, if that share of the estimated states can be reached."""
        sizes = [int(points[-1] - points[0] + 1) for points in self._required]
        if self._fits(sizes, reached):
            return grid_with([np.arange(points[0], points[-1] + 1) for points in self._required])
        scale = _COARSEST
        while self._fits([len(axis) for axis in self._axes(scale * _STEP)], reached):
            scale *= _STEP
        return grid_with(self._axes(scale))

    def _fits(self, counts: list[int], reached: float) -> bool:
        """Whether a grid with these numbers of points fits this pairing's share of the budget."""
        states = reached * grid_states(self._pairing, counts)
        share = self._budget.states_on_a_grid * min(1, _FULL_SHARES / self._pairings)
        megabytes = grid_megabytes(self._pairing, counts, states, self._pairings)
        return states * self._cost <= share and megabytes <= self._budget.memory_mb

    def _axes(self, scale: float) -> list[Ints]:
        return [
            _axis(required, count=round(scale * proportion), spacing=spacing)
            for required, proportion, spacing in zip(
                self._required, self._layout.shape, _SPACINGS, strict=True
            )
        ]


def _axis(required: Ints, count: int, spacing: float) -> Ints:
    """About `count` points from the first to the last of those `required`, and all of those."""
    low = required[0]
    high = required[-1]
    count = min(count, high - low + 1)
    spaced = np.rint(low + (high - low) * np.linspace(0, 1, count) ** spacing).astype(np.int64)
    distinct = np.maximum(spaced, low + np.arange(count))  # The first few may round alike.
    return np.union1d(required, distinct)


def _required_points(start: Records) -> list[Ints]:
    """For each axis: its ends, the start of a fight, and both sides of each change in the rules.

    A change between two points would be blurred, and the agent would count on being on its better
    side. No mana and full mana turn one move into another.
    """
    lives = []
    manas = []
    for seat, fighter in enumerate(start):
        thresholds = _life_thresholds(start, seat)
        ends_and_start = [1, fighter["life"], fighter["hp"]]
        lives.append(np.unique(np.concatenate([ends_and_start, thresholds, thresholds + 1])))
        most = fighter["max_mana"]
        manas.append(np.unique([0, 1, fighter["mana"], most - 1, most]))
    return [axis.astype(np.int64) for axis in lives + manas]


def _life_thresholds(start: Records, seat: int) -> Ints:
    """The lives at which a seat's turn differs from its turn with one more life.

    They are found by having the engine play a quiet turn at every life.
    """
    workspace = new_workspace(start, most_faces=1)
    me = workspace.before[seat]
    foe = workspace.before[1 - seat]
    if me["powers"] & LEARNS:
        me["powers"] |= foe["powers"]
    foe["life"] = foe["hp"]
    foe["powers"] = 0
    turns = np.empty((me["hp"], 2), np.int64)
    _describe_quiet_turns(workspace, seat, turns)
    return 1 + np.flatnonzero(np.diff(turns, axis=0).any(axis=1))


@kernel
def _describe_quiet_turns(workspace: Workspace, seat: int, turns: Ints) -> None:
    """For each life of a seat: its multiplier, and the status after a turn in which both defend."""
    for row in range(len(turns)):
        workspace.before[seat].life = row + 1
        list_outcomes(workspace, DEFEND, DEFEND)
        turns[row, 0] = workspace.after[seat].multiplier
        turns[row, 1] = workspace.outcomes[0].status
