"""The horizon of a simulated duel: the turns after which it is first cut off.

To cut off is to truncate. A pairing is one hero against one opponent, with their policies.
"""

from collections.abc import Iterable

from duel_agents.budget import Budget
from duel_agents.policies.kinds import slowness_in
from duel_env.common.errors import require_whole
from duel_env.duel.horizon import MOST_FITTED_TURNS, fitted_horizon
from duel_env.duel.matchup import Pairing
from duel_env.jit.tally import DEFAULT_MAX_TURNS, MOST_TURNS

# The longest fitted horizon where a policy is called on every turn. That takes a few seconds.
MOST_ASKED_TURNS = 30_000


def cut_off(pairings: Iterable[Pairing], budget: Budget, most: int = MOST_FITTED_TURNS) -> int:
    """The horizon for some pairings.

    Args:
        pairings: Who fights.
        budget: Has the user's limit on turns, if any, which is then the horizon.
        most: The longest horizon that is fitted to the heroes.

    Returns:
        The longest that any of the pairings needs, from 500 turns up to `most`.
    """
    if budget.max_turns is not None:
        return require_whole("max_turns", budget.max_turns, 1, MOST_TURNS)
    needed = max(map(_needed_turns, pairings))
    return max(DEFAULT_MAX_TURNS, min(most, needed))


def _needed_turns(pairing: Pairing) -> int:
    """The horizon that fits the heroes, capped by the policies' speed unless both are scripted."""
    turns = fitted_horizon([pairing])
    return turns if pairing.compiled else min(turns, MOST_ASKED_TURNS // slowness_in(pairing))
