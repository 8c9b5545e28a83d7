"""Checking a grid's response against the plainest ways to play: one move, every turn.

The grid solver rounds lives and manas to a coarse grid, so it sees luck where there is none. A race
that one repeated move wins narrowly, and always, looks like a gamble to it, and it takes risks to
improve on that.
"""

from dataclasses import replace

import numpy as np

from duel_agents.budget import Budget
from duel_agents.scores import Gain, Score
from duel_agents.simulation.duel import estimate
from duel_agents.solver.grid_solver import GridAgent
from duel_agents.solver.grid_tables import ResponseTable
from duel_agents.solver.table_agent import TableAgent
from duel_env import Chain, Matchup, Move
from duel_env.duel.chain import Link
from duel_env.duel.matchup import Player

_FIGHTS = 1_000  # For each move, and for the grid's own play.
_TURNS = 1_000  # A longer fight counts as a draw here, so that stalemates cost little time.
_ESTIMATE_ERROR = 0.1  # A move that scores this far below the grid's estimate is not looked into.


def at_least_single_moves(solved: GridAgent, budget: Budget) -> GridAgent:
    """The agent, but for opponents against whom one repeated move is clearly better than it."""
    # The estimate is a mean over the opponents, so it speaks for a table only if that is alone.
    expected = solved.estimate if len(solved.tables) == 1 else 0
    tables = [
        _checked(table, expected, budget)
        for table in solved.tables
        if isinstance(table, ResponseTable)
    ]
    return GridAgent(tables, solved.estimate, solved.states)


def _checked(table: ResponseTable, expected: float, budget: Budget) -> ResponseTable:
    """One opponent's table of moves, or one that repeats a move if that is clearly better."""
    duel = Matchup((replace(table.pairing, weight=1.0),))
    if not duel.played_by(None).compiled:
        return table

    def score(player: Player) -> Score:
        limits = replace(budget, max_turns=_TURNS)
        return estimate(duel.played_by(player), _FIGHTS, seed=0, budget=limits)

    results = {move: score(Chain((Link(move, 100),))) for move in Move}
    move = max(Move, key=lambda each: results[each].win)
    repeated = results[move]
    # Only wins count, since a fight that was cut off may be a slow loss.
    if repeated.win == 0 or repeated.win < expected - _ESTIMATE_ERROR:
        return table
    on_grid = score(TableAgent([table]))
    if repeated.win > 1 - on_grid.loss and Gain.between(on_grid, repeated).is_clear_rise:
        return replace(table, moves=np.full_like(table.moves, move))
    return table
