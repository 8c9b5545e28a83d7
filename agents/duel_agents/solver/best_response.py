"""The exact best response: the hero's optimal policy against opponents whose play is known.

Against a fixed opponent a duel is a Markov decision process, which `policy_iteration` solves. This
module solves one for each opponent of a matchup, and makes one agent of the results.
"""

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
    """An agent with the highest score that any play can reach against known opponents.

    `best_response` makes one. It is a `TableAgent` that also keeps the value of every state.

    Args:
        matchup: The hero, and its opponents with their policies.
        memory_mb: The solver's memory limit.
        workers: The number of threads, or None for the default.
        sweep_limit: The transitions that each solve may sweep before it gives up, or None.

    Attributes:
        score: Its exact score, from 0 to 1: the chance of a win, plus half that of a draw.
        states: How many states were solved, over all the opponents.
    """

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
            tables.append(PolicyTable(pairing, seat=0, index=space.index, play=moves))
            self._solved.append((space, values))
            net += pairing.weight * float(values[space.start_slot, NET])
        super().__init__(tables)
        self.score = min(1.0, max(0.0, (1 + net) / 2))
        self.states = sum(space.states for space, _ in self._solved)

    @property
    def matchup(self) -> Matchup:
        """The matchup that it was solved for, with the opponents' policies."""
        return self._against

    def regret(
        self, agent: AgentLike, *, greedy: bool | None = None, observation: str = "basic"
    ) -> float:
        """How much less than this best response another agent scores, in the same matchup.

        Args:
            agent: Any agent that `evaluate` takes. None is the hero's own chain.
            greedy: Whether a model plays its best move, or samples. None leaves it to the model.
            observation: The kind of observation for an agent that does not say what it takes.

        Returns:
            This score minus the agent's exact score.

        Raises:
            InputError: The agent has no exact score, as when it has memory.
        """
        played = self._against.played_by(as_player(agent, greedy, observation))
        return self.score - exact_score(played, self._budget).score

    def move_scores(self, observation: Observations) -> Floats:
        """The optimal action values: the exact score of each move, with best play after it.

        To play perfectly, use the agent itself. An argmax of these may wait for ever among ties.

        Args:
            observation: One full observation, or a batch of them.

        Returns:
            Four scores from 0 to 1, or a row of them for each observation.

        Raises:
            InputError: An observation is not a full one, or is of a fight that was not solved.
        """
        seen = np.atleast_2d(observation)
        scores = np.empty((len(seen), len(Move)))
        for number, rows, shown in self._look_up(seen):
            space, values = self._solved[number]
            slots = cast(PolicyTable, self.tables[number]).slots(shown)
            expander = Expander(space, self.tables[number].pairing, open_seats=1, values=values)
            # Moves with the same effect share one row of transitions.
            plain = plain_choices(space.fighters(slots))
            for row, slot, choices in zip(np.arange(len(seen))[rows], slots, plain, strict=True):
                ahead = expander.look_ahead(int(slot))
                net = ahead.exit_value[:, NET] + ahead.stay * values[slot, NET]
                scores[row] = (1 + net[choices]) / 2
        return scores[0] if np.ndim(observation) == 1 else scores


def solve_best_response(matchup: Matchup, budget: Budget) -> BestResponse:
    """The best response, after checking that it fits in memory and can tell its opponents apart."""
    require_memory(matchup, budget)
    require_distinct(matchup.pairings)
    return BestResponse(matchup, budget.memory_mb, budget.workers, budget.sweep_limit)


def require_distinct(pairings: Sequence[Pairing]) -> None:
    """Refuse two opponents that play differently but look the same in a full observation."""
    players: dict[bytes, object] = {}
    for sheets, pairing in zip(InitialStates(pairings).sheets, pairings, strict=True):
        player = pairing.opponent_policy
        known = players.setdefault(sheets.tobytes(), player)
        if known is not player and not (isinstance(player, Playbook) and player == known):
            raise InputError(
                "two opponents in the pool have the same sheet but different policies, so no agent"
                " could tell which it faces: solve against one at a time"
            )
