"""The exact scores of many players of one hero, in one pass over the transitions.

Listing a turn's outcomes is most of a solve, and they are the same whoever chooses the moves. So
each slab, or batch of states, is built once, with a row for each of the hero's moves. Each player
then mixes those rows by its own probabilities, and is evaluated on the result. A playbook is
the exception, and has a pass of its own.
"""

from collections.abc import Sequence

import numpy as np

from duel_agents.budget import Budget
from duel_agents.policies.kinds import require_solvable
from duel_agents.scores import Score
from duel_agents.solver.policy_evaluation import exact_values, score_of, settle
from duel_agents.solver.size import require_memory
from duel_agents.solver.space import state_space
from duel_agents.solver.transitions import COLUMNS, Expander, Slab
from duel_env import Matchup, Playbook, Power
from duel_env.common.arrays import Floats
from duel_env.common.language import tr
from duel_env.duel.initial_state import InitialStates
from duel_env.duel.matchup import Pairing, Player, is_script

_MEGABYTES = 64  # For the values of one pass. Players beyond that take another.
_BYTES_A_SLOT = 16  # A player's two values of one state.


def exact_scores(matchup: Matchup, players: Sequence[Player], budget: Budget) -> list[Score]:
    """Each player's score. It is the same to the last digit whoever else is scored with it."""
    require_memory(matchup, budget)
    totals = np.zeros((len(players), COLUMNS))
    for pairing in matchup.pairings:
        played = [pairing.played_by(player) for player in players]
        shared = []
        for number, own in enumerate(played):
            if _is_scored_alone(own, pairing):
                totals[number] += pairing.weight * exact_values(own, budget)
            else:
                shared.append(number)
        room = min(_MEGABYTES, budget.memory_mb / 2) * 1e6
        at_once = max(1, int(room / (_BYTES_A_SLOT * state_space(pairing, budget).slots)))
        for first in range(0, len(shared), at_once):
            numbers = shared[first : first + at_once]
            values = _in_one_pass(pairing, [played[number] for number in numbers], budget)
            totals[numbers] += pairing.weight * values
    return [score_of(total) for total in totals]


def _is_scored_alone(played: Pairing, pairing: Pairing) -> bool:
    """Whether the hero's player in `played` takes no part in the pass that the others share."""
    # The shared pass lists the outcomes of all four moves, and a playbook's line mostly plays one.
    if isinstance(played.policy, Playbook):
        return True
    return played.hero != pairing.hero and _opponent_reads_sheet(pairing)


def _opponent_reads_sheet(pairing: Pairing) -> bool:
    """Whether the chain on the hero's sheet may change how the opponent plays."""
    powers = pairing.opponent.powers
    if Power.PADAWAN in powers:
        powers |= pairing.hero.powers
    return Power.STRATEGIST in powers or not is_script(pairing.opponent_policy)


def _in_one_pass(pairing: Pairing, played: Sequence[Pairing], budget: Budget) -> Floats:
    """`[player, column]`: the values of the start."""
    for each in played:
        require_solvable(each)
    space = state_space(pairing, budget)
    chains = InitialStates(played).chains
    values = np.zeros((space.slots, COLUMNS * len(played)))
    expander = Expander(space, pairing, open_seats=1, values=values)

    def settle_each(slab: Slab) -> None:
        for player, each in enumerate(played):
            own = expander.played_by(slab, player, each.policy, chains[player])
            settle(own)
            slab.values[:, COLUMNS * player : COLUMNS * (player + 1)] = own.values

    expander.solve_backwards(tr("Scoring exactly"), settle_each, budget)
    return np.array(values[space.start_slot]).reshape(-1, COLUMNS)
