"""Scaling the work that follows the learning to the length of the run.

After the agent has learned, a run trains chain policies (actors that ignore the state) and scores
its players. A `Budget` limits that work, and a short run is given a smaller one. Its `patience`
scales the turns after which a score settles for fewer fights.
"""

from duel_agents.budget import Budget

_STEPS_A_CHAIN_POLICY_STEP = 4  # The agent's steps for each step that a chain policy may take.
_LEAST_CHAIN_POLICY_STEPS = 4_000
_FULL_RUN = 500_000  # Steps from which a run waits for as many long fights as any other job.
_LEAST_PATIENCE = 0.1  # As a share of the budget's.


def after_training(budget: Budget, steps: int) -> Budget:
    """The budget with shorter training for the chain policies, if the agent's `steps` were few."""
    in_proportion = max(steps // _STEPS_A_CHAIN_POLICY_STEP, _LEAST_CHAIN_POLICY_STEPS)
    return budget.but(export_steps=min(budget.export_steps, in_proportion))


def on_long_fights(budget: Budget, steps: int) -> Budget:
    """The budget of a run on long fights: a short one should not wait for as many of them."""
    share = min(1.0, max(_LEAST_PATIENCE, steps / _FULL_RUN))
    return budget.but(patience=budget.patience * share)
