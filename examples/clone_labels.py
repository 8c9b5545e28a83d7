"""Clone the solver's best moves into a small network, and measure its regret on the test levels."""

import numpy as np
import torch
from torch import nn

from duel_agents import evaluate_levels, label_levels
from duel_env import action_masks

LEVELS = range(200)  # Training levels. Each takes about a second to solve.
ROWS = 200_000
EPOCHS = 10
BATCH_SIZE = 512


class Clone:
    """A `Policy` that plays the move which its network rates highest."""

    observation = "relative"

    def __init__(self, network: nn.Module) -> None:
        self.network = network

    @torch.no_grad()
    def probabilities(self, observations: np.ndarray) -> np.ndarray:
        logits = self.network(torch.as_tensor(observations)).numpy()
        moves = np.where(action_masks(observations), logits, -np.inf).argmax(axis=1)
        return np.eye(4)[moves]


def clone(levels=LEVELS, rows: int = ROWS, difficulty="hard") -> Clone:
    """Fit a network to the best moves, by cross-entropy."""
    labels = label_levels(levels, difficulty=difficulty, rows=rows, min_spread=0.01)
    observations = torch.as_tensor(labels.observations)
    best_moves = torch.as_tensor(labels.best_moves)

    torch.manual_seed(0)
    network = nn.Sequential(
        nn.Linear(observations.shape[1], 128),
        nn.ReLU(),
        nn.Linear(128, 128),
        nn.ReLU(),
        nn.Linear(128, 4),
    )
    optimiser = torch.optim.AdamW(network.parameters(), lr=2e-3)
    for _ in range(EPOCHS):
        for batch in torch.randperm(len(labels)).split(BATCH_SIZE):
            loss = nn.functional.cross_entropy(network(observations[batch]), best_moves[batch])
            optimiser.zero_grad()
            loss.backward()
            optimiser.step()
    return Clone(network)


if __name__ == "__main__":
    print(evaluate_levels(clone(), difficulty="hard"))
