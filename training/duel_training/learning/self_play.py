"""What self-play adds to an on-policy algorithm whose rows are both seats of its fights."""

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

    The magnet is a copy of the policy, renewed every `magnet_interval` rollouts. Taking the log
    ratio of the two from an action's advantage gives the gradient of their KL divergence.
    """

    def __init__(self, model: Any, arena: Arena, settings: Settings) -> None:
        self._model, self._magnet, self._settings = model, copy.deepcopy(model.policy), settings
        self._arena = arena

    def before_rollout(self) -> None:
        """Restart some fights at any life and mana, since an opponent may go where self-play won't.

        It also ends stalemates. Between two rollouts, that cuts no return short.
        """
        arena, share = (
            self._arena,
            1 - (1 - self._settings["restart_chance"]) ** self._model.n_steps,
        )
        chosen = np.flatnonzero(np.random.random(arena.size) < share)
        arena.restart(chosen)
        arena.set_gauges(chosen, *np.random.random((2, len(chosen), 2)))
        start_episodes(self._model, arena.observe())

    def after_rollout(self) -> None:
        buffer = self._model.rollout_buffer
        advantages, returns = map(_zero_sum, (buffer.advantages, buffer.returns))
        if kl_coef := self._settings["kl_coef"]:
            scale = advantages.std() if self._model.normalize_advantage else 1
            advantages -= kl_coef * scale * self._log_ratios()
        buffer.advantages, buffer.returns = advantages, returns

    def reach_checkpoint(self) -> dict[str, Any]:
        return {"magnet": self._magnet.state_dict()}

    def restore(self, saved: dict[str, Any]) -> None:
        if self._settings["kl_coef"]:
            self._magnet.load_state_dict(saved["magnet"])

    @torch.no_grad()
    def _log_ratios(self) -> Observations:
        """Of the policy to the magnet, for each action of the rollout."""
        model, buffer = self._model, self._model.rollout_buffer
        earlier = model.num_timesteps // buffer.advantages.size - 1
        if earlier % self._settings["magnet_interval"] == 0:
            self._magnet.load_state_dict(model.policy.state_dict())
        seen, actions = (
            torch.as_tensor(each, device=model.device)
            for each in (buffer.observations, buffer.actions)
        )
        steps = [
            self._magnet.evaluate_actions(*step)[1] for step in zip(seen, actions, strict=True)
        ]
        return np.asarray(buffer.log_probs - torch.stack(steps).numpy(force=True))


def _zero_sum(by_row: Observations) -> Observations:
    """Half the difference of each fight's two rows, for the first, and its opposite."""
    first = (by_row[:, 0::2] - by_row[:, 1::2]) / 2
    return np.stack([first, -first], axis=2).reshape(by_row.shape)
