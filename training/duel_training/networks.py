"""SB3 policies that compute their categorical distribution directly.

With networks this small, building a `torch.distributions` object costs as much as the layers.

`DirectPolicy` is for the duel, and `MaskedPolicy` for the skirmish, a fight between teams in which
some actions are illegal. `ChainPolicy` learns a chain. A chain is the game's own kind of script:
fixed probabilities for the four moves, whatever the state.
"""

from functools import wraps
from typing import Any

import torch
from sb3_contrib.common.maskable.policies import MaskableActorCriticPolicy
from stable_baselines3.common.policies import ActorCriticPolicy
from torch import Tensor, nn

from duel_agents.policies.sb3_internals import SavesArguments
from duel_env.duel.masks import masks_of

_MASKED = -1e8  # The logit of an action that must not be played. Infinity would give NaN gradients.


class _Direct(SavesArguments):
    """Replaces the methods of an SB3 actor-critic policy that build a distribution.

    Its options are constructor arguments, so that SB3 saves them with the policy.

    Args:
        *args: Those of the SB3 policy.
        least_chance: In play, an action that is less likely than this is never drawn.
        samples: Whether it is meant to be played by sampling, and not by its likeliest action.
        bfloat16: Whether the shared layers learn in that precision. It always plays in 32 bits.
        masks: Whether to mask the duel's moves that the rules would turn into other moves.
        **kwargs: Those of the SB3 policy.
    """

    own_arguments = ("least_chance", "samples", "masks")
    least_chance = 0.0
    masks = False
    in_bfloat16 = False

    # SB3's policy class sets these.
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
        """The `[sample, action]` logits for play. Learning uses `_heads`, which drops nothing."""
        features = self.pi_features_extractor(observations.float())
        latent = self.mlp_extractor.forward_actor(features)
        logits = self._masked(self.action_net(latent), observations, action_masks)
        if not self.least_chance:
            return logits
        probabilities = logits.softmax(dim=1)
        # The likeliest action stays, even if it is under `least_chance`.
        floor = probabilities.amax(dim=1, keepdim=True).clamp(max=self.least_chance)
        return logits.masked_fill(probabilities < floor, _MASKED)

    def get_distribution(self, obs: Any, action_masks: Any = None) -> Any:
        """What `predict` draws from."""
        return self.action_dist.proba_distribution(self.move_logits(obs, action_masks))

    def forward(
        self, obs: Any, deterministic: bool = False, action_masks: Any = None
    ) -> tuple[Tensor, Tensor, Tensor]:
        """The actions of a rollout, with the states' values and the actions' log probabilities."""
        log_probs, values = self._heads(obs, action_masks)
        actions = log_probs.argmax(dim=0) if deterministic else _draw(log_probs)
        return actions, values, _of_actions(log_probs, actions)

    def evaluate_actions(
        self, obs: Any, actions: Tensor, action_masks: Any = None
    ) -> tuple[Tensor, Tensor, Tensor]:
        """The states' values, the actions' log probabilities and the entropies, for an update."""
        log_probs, values = self._heads(obs, action_masks)
        entropy = -(log_probs.exp() * log_probs).sum(dim=0)
        return values, _of_actions(log_probs, actions), entropy

    def _heads(self, observations: Tensor, masks: Any) -> tuple[Tensor, Tensor]:
        """The actor's log probabilities, and the critic's values.

        The first are `[action, sample]`, since torch vectorises a softmax over so few actions only
        in that order.
        """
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
        """Mask the logits of illegal actions, by `masks` or else as the observations tell."""
        if masks is None and self.masks:
            masks = masks_of(observations.numpy(force=True))
        if masks is None:
            return logits
        is_illegal = torch.as_tensor(masks, device=logits.device).view(logits.shape) == 0
        return logits.masked_fill(is_illegal, _MASKED)


def _draw(log_probs: Tensor) -> Tensor:
    """An action for each sample, by inverse transform sampling of `[action, sample]` values."""
    cumulative = log_probs.exp().cumsum(dim=0)
    total = cumulative[-1]  # Rounding leaves it only near 1.
    return (cumulative[:-1] <= torch.rand_like(total) * total).sum(dim=0)


def _of_actions(log_probs: Tensor, actions: Tensor) -> Tensor:
    """From `[action, sample]` values, that of each sample's own action."""
    return log_probs.gather(dim=0, index=actions.long().view(1, -1))[0]


class DirectPolicy(_Direct, ActorCriticPolicy):
    """The policy of our PPO and A2C."""


class MaskedPolicy(_Direct, MaskableActorCriticPolicy):
    """The policy of our MaskablePPO, for the skirmish."""


class _FixedLogits(nn.Module):
    """An actor's last layer that learns one logit for each action, whatever its input."""

    def __init__(self, count: int) -> None:
        super().__init__()
        self.logits = nn.Parameter(torch.zeros(count))

    def forward(self, latent: Tensor) -> Tensor:
        return self.logits.expand(latent.shape[0], -1)


class ChainPolicy(DirectPolicy):
    """An SB3 policy whose actor ignores the state, and so is a chain. The critic still sees it.

    A chain is a fixed probability for each move. Use this as in `PPO(ChainPolicy, env)`, and read
    the result in `distribution`.

    Args:
        *args: Those of SB3's `ActorCriticPolicy`.
        **kwargs: Those of SB3's `ActorCriticPolicy`.
    """

    @wraps(ActorCriticPolicy.__init__)  # type: ignore[misc]
    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs | {"samples": True})
        self.action_net = _FixedLogits(self.action_net.out_features)
        # SB3's optimiser still holds the layer that was replaced.
        settings: dict[str, Any] = self.optimizer_kwargs | {"lr": self.optimizer.defaults["lr"]}
        self.optimizer = self.optimizer_class(self.parameters(), **settings)

    @property
    def distribution(self) -> list[float]:
        """The chance of each move."""
        return list(self.action_net.logits.detach().cpu().double().softmax(dim=0).tolist())

    def start_from(self, distribution: Any) -> None:
        """Set the chance of each move, as a starting point for learning.

        Args:
            distribution: One probability for each action.
        """
        with torch.no_grad():
            self.action_net.logits.copy_(torch.as_tensor(distribution).log().clamp(min=_MASKED))
