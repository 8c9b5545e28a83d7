"""The best state-aware play against known opponents, solved exactly."""

from collections.abc import Sequence
from typing import cast

import numpy as np

from duel_agents.budget import Budget
from duel_agents.policies.duel import AgentLike, as_player
from duel_agents.solver.outcomes import plain_choices
from duel_agents.solver.policy_evaluation import exact_score
from duel_agents.solver.policy_iteration import best_moves
from duel_agents.solver.size import require_memory
from duel_agents.solver.space import StateSpace, state_space
from duel_agents.solver.table_agent import TableAgent
from duel_agents.solver.tables import PolicyTable
from duel_agents.solver.transitions import NET, Expander
from duel_env import InputError, Matchup, Move, Playbook
from duel_env.common.arrays import Floats, Observations
from duel_env.duel.initial_state import InitialStates
from duel_env.duel.matchup import Pairing


class BestResponse(TableAgent):
    """An agent with the highest `score` that any play can reach, and the `states` it covers."""

    def __init__(
        self,
        matchup: Matchup,
        memory_mb: float,
        workers: int | None,
        sweep_limit: int | None = None,
    ) -> None:
        self._against = matchup
        self._budget = Budget(memory_mb=memory_mb, workers=workers)
        self._solved: list[tuple[StateSpace, Floats]] = []
        tables = []
        net = 0.0
        for pairing in matchup.pairings:
            space = state_space(pairing, self._budget)
            moves, values = best_moves(space, pairing, self._budget.but(sweep_limit=sweep_limit))
            tables.append(PolicyTable(pairing, 0, space.index, moves))
            self._solved.append((space, values))
            net += pairing.weight * float(values[space.start_slot, NET])
        super().__init__(tables)
        self.score = min(1.0, max(0.0, (1 + net) / 2))
        self.states = sum(space.states for space, _ in self._solved)

    @property
    def matchup(self) -> Matchup:
        """What it was solved for."""
        return self._against

    def regret(
        self, agent: AgentLike, *, greedy: bool | None = None, observation: str = "basic"
    ) -> float:
        """This score minus the exact score of `agent`, which must have one."""
        played = self._against.played_by(as_player(agent, greedy, observation))
        return self.score - exact_score(played, self._budget).score

    def move_scores(self, observation: Observations) -> Floats:
        """The exact score of each move, with best play after it.

        One full observation gives four scores, and a batch gives a row of them for each.
        """
        seen = np.atleast_2d(observation)
        scores = np.empty((len(seen), len(Move)))
        for number, rows, shown in self._look_up(seen):
            space, values = self._solved[number]
            slots = cast(PolicyTable, self.tables[number]).slots(shown)
            expander = Expander(space, self.tables[number].pairing, 1, values)
            plain = plain_choices(space.fighters(slots))
            for row, slot, choices in zip(np.arange(len(seen))[rows], slots, plain, strict=True):
                ahead = expander.look_ahead(int(slot))
                net = ahead.exit_value[:, NET] + ahead.stay * values[slot, NET]
                scores[row] = (1 + net[choices]) / 2
        return scores[0] if np.ndim(observation) == 1 else scores


def solve_best_response(matchup: Matchup, budget: Budget) -> BestResponse:
    require_memory(matchup, budget)
    require_distinct(matchup.pairings)
    return BestResponse(matchup, budget.memory_mb, budget.workers, budget.sweep_limit)


def require_distinct(pairings: Sequence[Pairing]) -> None:
    players: dict[bytes, object] = {}
    for sheets, pairing in zip(InitialStates(pairings).sheets, pairings, strict=True):
        player = pairing.opponent_policy
        known = players.setdefault(sheets.tobytes(), player)
        if known is not player and not (isinstance(player, Playbook) and player == known):
            raise InputError(
                "two players in the pool have the same sheet, so no agent could tell which it"
                " faces: solve against one at a time"
            )
