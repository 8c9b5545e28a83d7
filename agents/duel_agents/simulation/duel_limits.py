"""How far long duels are followed, for each kind of player.

A duel stalls if a visible share of its fights reach the first limit on turns. A sample of them is
then played at longer limits, or horizons, which `limits.py` describes. Here they are in turns. A
job is one call of a function that scores or searches, and its stalled duels share `WHOLE_LIMITS`.
"""

from duel_agents.policies.kinds import PolicyKind
from duel_agents.simulation.limits import Limits

# For a job in which one duel stalls. The slower a turn is to play, the sooner it gives up.
WHOLE_LIMITS = {
    PolicyKind.SCRIPTED: Limits(
        fights=16, stalemate_horizon=100_000, longest_horizon=8_000_000, replay_turns=8_000_000
    ),
    PolicyKind.STATELESS: Limits(fights=160, stalemate_horizon=2_000, longest_horizon=128_000),
    PolicyKind.RECURRENT: Limits(fights=64, stalemate_horizon=2_000, longest_horizon=64_000),
    PolicyKind.NONDETERMINISTIC: Limits(fights=4, stalemate_horizon=2_000, longest_horizon=64_000),
}

# The least for each duel, however many stall. A chain search uses these too.
LEAST_LIMITS = {
    PolicyKind.SCRIPTED: Limits(fights=16, stalemate_horizon=16_000, longest_horizon=320_000),
    PolicyKind.STATELESS: Limits(fights=160, stalemate_horizon=2_000, longest_horizon=8_000),
    PolicyKind.RECURRENT: Limits(fights=64, stalemate_horizon=2_000, longest_horizon=8_000),
    PolicyKind.NONDETERMINISTIC: Limits(fights=4, stalemate_horizon=2_000, longest_horizon=8_000),
}
