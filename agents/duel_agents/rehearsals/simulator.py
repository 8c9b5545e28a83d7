"""A rehearsal of fights between chains, which every simulated score and chain search plays."""

from duel_agents.budget import Budget
from duel_agents.simulation.scripted import play_scripted
from duel_env import Matchup
from duel_env.jit.simd.lanes import lanes_pay

KERNELS = [
    "duel_env.duel.engine.lane_simulator:simulate_in_lanes"
    if lanes_pay()
    else "duel_env.duel.engine.simulator:simulate_fights"
]


def rehearse() -> None:
    """Play one fight."""
    play_scripted(Matchup.of().pairings, counts=[1], seeds=[0], budget=Budget(workers=1))
