"""What self-play adds to an on-policy algorithm whose rows are both seats of its fights.

A seat is one of the two sides of a fight. In the vector environment, rows 0 and 1 are the two sides
of the first fight, and so on, and one network plays them all. The game is zero-sum, so the two
rows' advantages and returns are made exact opposites. The training loop calls the methods of
`Regulariser` around each rollout.
"""

import copy
from typing import Any

import numpy as np
import torch

from duel_agents.policies.sb3_internals import start_episodes
from duel_env.common.arrays import Observations
from duel_env.duel.envs.arena import Arena
from duel_training.learning.problem import Hooks
from duel_training.learning.recipes import Settings


class Regulariser(Hooks):
    """Spreads the fights, makes the two seats' estimates agree, and pulls the policy to a magnet.

    The magnet is the reference policy of a KL penalty: a copy of the policy, renewed every
    `magnet_interval` rollouts. Taking the log ratio of the two from an action's advantage gives
    the gradient of their KL divergence.
    """

    def attach(self, model: Any, arena: Arena, settings: Settings) -> None:
        self._model = model
        self._arena = arena
        self._settings = settings
        self._magnet = copy.deepcopy(model.policy)

    def before_rollout(self) -> None:
        """Restart some fights at any life and mana, since an opponent may go where self-play won't.

        It also ends stalemates. Between two rollouts, that cuts no return short.
        """
        arena = self._arena
        in_a_rollout = 1 - (1 - self._settings["restart_chance"]) ** self._model.n_steps
        chosen = np.flatnonzero(np.random.random(arena.size) < in_a_rollout)
        lives, manas = np.random.random((2, len(chosen), 2))  # Shares, for each fight and seat.
        arena.restart(chosen)
        arena.set_gauges(chosen, lives, manas)
        start_episodes(self._model, self._model.env.catch_up())

    def after_rollout(self) -> None:
        """Make the advantages and returns zero-sum, and add the KL penalty to the advantages."""
        buffer = self._model.rollout_buffer
        advantages = _zero_sum(buffer.advantages)
        kl_coef = self._settings["kl_coef"]
        if kl_coef:
            scale = advantages.std() if self._model.normalize_advantage else 1
            advantages -= kl_coef * scale * self._log_ratios()
        buffer.advantages = advantages
        buffer.returns = _zero_sum(buffer.returns)

    def reach_checkpoint(self) -> dict[str, Any]:
        return {"magnet": self._magnet.state_dict()}

    def restore(self, saved: dict[str, Any]) -> None:
        if self._settings["kl_coef"]:
            self._magnet.load_state_dict(saved["magnet"])

    @torch.no_grad()
    def _log_ratios(self) -> Observations:
        """For each action of the rollout, its log probability minus the magnet's.

        This also renews the magnet, when that is due.
        """
        model = self._model
        buffer = model.rollout_buffer
        earlier_rollouts = model.num_timesteps // buffer.advantages.size - 1
        if earlier_rollouts % self._settings["magnet_interval"] == 0:
            self._magnet.load_state_dict(model.policy.state_dict())
        observations = torch.as_tensor(buffer.observations, device=model.device)
        actions = torch.as_tensor(buffer.actions, device=model.device)
        magnets = []
        for seen, taken in zip(observations, actions, strict=True):
            _values, log_probs, _entropy = self._magnet.evaluate_actions(seen, taken)
            magnets.append(log_probs)
        return np.asarray(buffer.log_probs - torch.stack(magnets).numpy(force=True))


def _zero_sum(by_row: Observations) -> Observations:
    """Half the difference of each fight's two rows, for the first, and its opposite."""
    first = (by_row[:, 0::2] - by_row[:, 1::2]) / 2
    return np.stack([first, -first], axis=2).reshape(by_row.shape)
