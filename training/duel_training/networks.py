"""SB3 policies that compute their categorical distribution directly.

With networks this small, building a `torch.distributions` object costs as much as the layers.
"""

from functools import wraps
from typing import Any

import torch
from sb3_contrib.common.maskable.policies import MaskableActorCriticPolicy
from stable_baselines3.common.policies import ActorCriticPolicy
from torch import Tensor, nn

from duel_agents.policies.sb3_internals import SavesArguments
from duel_env.duel.envs.arena import masks_of

_MASKED = -1e8


class _Direct(SavesArguments):
    """`least_chance` drops unlikelier moves in play, and `samples` makes it play at random.

    With `masks` it never picks a move of the duel that the rules would convert. All three are
    arguments, so that SB3 saves them with the policy. With `bfloat16` its shared layers
    learn in that precision; it always plays in 32 bits.
    """

    own_arguments = ("least_chance", "samples", "masks")
    least_chance = 0.0
    masks = False
    in_bfloat16 = False

    action_dist: Any
    action_net: Any
    value_net: Any
    mlp_extractor: Any
    pi_features_extractor: Any
    vf_features_extractor: Any

    def __init__(
        self,
        *args: Any,
        least_chance: float = 0.0,
        samples: bool = False,
        bfloat16: bool = False,
        masks: bool = False,
        **kwargs: Any,
    ):
        super().__init__(*args, **kwargs)
        self.least_chance = least_chance
        self.samples = samples
        self.in_bfloat16 = bfloat16
        self.masks = masks

    def move_logits(self, observations: Tensor, action_masks: Any = None) -> Tensor:
        """Logits for play, not for learning: moves under `least_chance` are dropped."""
        latent = self.mlp_extractor.forward_actor(self.pi_features_extractor(observations.float()))
        logits = self._masked(self.action_net(latent), observations, action_masks)
        if self.least_chance:
            probabilities = logits.softmax(dim=1)
            floor = probabilities.amax(dim=1, keepdim=True).clamp(max=self.least_chance)
            return logits.masked_fill(probabilities < floor, _MASKED)
        return logits

    def get_distribution(self, obs: Any, action_masks: Any = None) -> Any:
        """What `predict` draws from."""
        return self.action_dist.proba_distribution(self.move_logits(obs, action_masks))

    def forward(
        self, obs: Any, deterministic: bool = False, action_masks: Any = None
    ) -> tuple[Tensor, Tensor, Tensor]:
        log_chances, values = self._heads(obs, action_masks)
        if deterministic:
            actions = log_chances.argmax(dim=0)
        else:
            totals = log_chances.exp().cumsum(dim=0)
            actions = (totals[:-1] <= torch.rand_like(totals[-1]) * totals[-1]).sum(dim=0)
        return actions, values, log_chances.gather(0, actions[None])[0]

    def evaluate_actions(
        self, obs: Any, actions: Tensor, action_masks: Any = None
    ) -> tuple[Tensor, Tensor, Tensor]:
        log_chances, values = self._heads(obs, action_masks)
        entropy = -(log_chances.exp() * log_chances).sum(dim=0)
        return values, log_chances.gather(0, actions.long().view(1, -1))[0], entropy

    def _heads(self, observations: Tensor, masks: Any) -> tuple[Tensor, Tensor]:
        """Log probabilities as `[action, sample]`, in which torch vectorises a softmax."""
        if self.in_bfloat16:
            with torch.autocast(observations.device.type, torch.bfloat16):
                features = self.pi_features_extractor(observations.float()).float()
        else:
            features = self.pi_features_extractor(observations.float())
        actor = self.mlp_extractor.forward_actor(features)
        if self.vf_features_extractor is not self.pi_features_extractor:
            features = self.vf_features_extractor(observations.float())
        critic = self.mlp_extractor.forward_critic(features)
        logits = self._masked(self.action_net(actor), observations, masks)
        return logits.T.contiguous().log_softmax(dim=0), self.value_net(critic)

    def _masked(self, logits: Tensor, observations: Tensor, masks: Any) -> Tensor:
        if masks is None and self.masks:
            masks = masks_of(observations.numpy(force=True))
        if masks is None:
            return logits
        hidden = torch.as_tensor(masks, device=logits.device).view(logits.shape) == 0
        return logits.masked_fill(hidden, _MASKED)


class DirectPolicy(_Direct, ActorCriticPolicy):
    pass


class MaskedPolicy(_Direct, MaskableActorCriticPolicy):
    pass


class _FixedLogits(nn.Module):
    def __init__(self, count: int) -> None:
        super().__init__()
        self.logits = nn.Parameter(torch.zeros(count))

    def forward(self, latent: Tensor) -> Tensor:
        return self.logits.expand(latent.shape[0], -1)


class ChainPolicy(DirectPolicy):
    """An SB3 policy whose actor ignores the state, and so is a chain. The critic still sees it.

    Use it as in `PPO(ChainPolicy, env)`, and read the result in `distribution`.
    """

    @wraps(ActorCriticPolicy.__init__)  # type: ignore[misc]
    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs | {"samples": True})
        self.action_net = _FixedLogits(self.action_net.out_features)
        settings: dict[str, Any] = self.optimizer_kwargs | {"lr": self.optimizer.defaults["lr"]}
        self.optimizer = self.optimizer_class(self.parameters(), **settings)

    @property
    def distribution(self) -> list[float]:
        """The chance of each move."""
        return list(self.action_net.logits.detach().cpu().double().softmax(dim=0).tolist())

    def start_from(self, distribution: Any) -> None:
        with torch.no_grad():
            self.action_net.logits.copy_(torch.as_tensor(distribution).log().clamp(min=_MASKED))
