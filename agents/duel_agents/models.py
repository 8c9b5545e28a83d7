"""Getting moves from a Stable-Baselines3 model, in either game."""

from typing import Any

import numpy as np

from duel_env.common.arrays import Bools, Floats, Observations


def is_maskable(model: Any) -> bool:
    return hasattr(getattr(model.policy, "action_dist", None), "apply_masking")


def can_sample(model: Any) -> bool:
    """DQN has values, and no distribution."""
    return not hasattr(model.policy, "q_net")


def move_chances(
    model: Any, observations: Observations, masks: Bools | None, greedy: bool, dtype: str
) -> Floats:
    """`[n, action]`: the model's own chances, or 1 for its best action."""
    import torch

    network = model.policy
    if (normaliser := getattr(model, "get_vec_normalize_env", lambda: None)()) is not None:
        observations = normaliser.normalize_obs(observations)
    with torch.no_grad():
        tensor = torch.as_tensor(observations, dtype=torch.float32, device=network.device)
        if not can_sample(model):
            logits = network.q_net(tensor).cpu()
        elif hasattr(network, "move_logits"):  # Our own policies skip building a distribution.
            logits = network.move_logits(tensor).detach().cpu()
        else:
            logits = network.get_distribution(tensor).distribution.logits.cpu()
    if masks is not None:
        logits = logits.masked_fill(torch.as_tensor(~masks), -torch.inf)
    if greedy or not can_sample(model):
        return np.asarray(np.eye(logits.shape[1], dtype=dtype)[logits.numpy().argmax(axis=1)])
    return np.asarray(logits.softmax(dim=1, dtype=getattr(torch, dtype)).numpy())
