"""Playing any Stable-Baselines3 (SB3) or sb3-contrib model, in the duel or the skirmish.

A model's own `predict` returns one action, but exact scores need probabilities, and simulations
draw moves with their own seeded dice. So `ModelPlayer` reads the probabilities from the network
where it can. It falls back on `predict` for a model that has no distribution, or whose `predict` a
user has overridden. `Predictor` adapts an object that only has such a method.

Here a model's network is what SB3 calls its policy. Stock code is that of torch, SB3 or this
project, whose behaviour we know, as opposed to a user's own.
"""

import inspect
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import KW_ONLY, dataclass, field, replace
from functools import cached_property
from threading import Lock
from typing import Any, ClassVar, Self
from weakref import WeakKeyDictionary

import numpy as np

from duel_agents.policies.preprocessing import Preprocessing, find_statistics
from duel_env.base.policy import predicted_probabilities
from duel_env.common.arrays import Bools, Floats, Observations
from duel_env.common.errors import InputError

_STOCK_MODULES = ("torch.", "stable_baselines3.", "sb3_contrib.", "duel_training.")
_NETWORK_LOCKS: WeakKeyDictionary[Any, Lock] = WeakKeyDictionary()


class NotFiniteError(InputError):
    """A model whose weights, or whose answers, hold a NaN or an infinity."""


def is_model(agent: object) -> bool:
    """Whether an object looks like an SB3 model, or like a model's bare policy."""
    has_network = hasattr(agent, "policy") or hasattr(agent, "state_dict")
    return has_network and hasattr(agent, "observation_space")


def network_of(model: Any) -> Any:
    """A model's torch policy. A bare policy is returned as it is."""
    return getattr(model, "policy", model)


def can_sample(model: Any) -> bool:
    """Whether a model has a distribution over actions. DQN, QR-DQN and ARS have none."""
    return hasattr(network_of(model), "get_distribution")


def plays_greedy(model: Any) -> bool:
    """Whether a model plays its best move by default.

    A chain policy or a self-play agent samples instead, since mixing is what it learned.
    """
    return not getattr(network_of(model), "samples", False)


def require_finite(model: Any) -> None:
    """Raise NotFiniteError if any of a model's weights is a NaN or an infinity."""
    if not all(each.isfinite().all() for each in network_of(model).state_dict().values()):
        raise NotFiniteError("the model's weights are not finite: its training diverged")


@dataclass(frozen=True, eq=False)
class ModelPlayer:
    """Plays as the model's own `predict` does, and leaves the model as it found it.

    Each game has a subclass, which sets the class variables. `duel.ModelAgent` documents the
    fields.
    """

    model: Any
    greedy: bool | None = None
    _: KW_ONLY
    vec_normalize: Any = field(default=None, repr=False)
    padding: str | None = None
    asked_greedy: bool | None = field(init=False, repr=False)  # `greedy`, as it was given.
    _preprocessing: Preprocessing = field(init=False, repr=False)

    _GAME: ClassVar[str]  # Its name, for messages.
    _SIZES: ClassVar[tuple[int, ...]]  # Of the game's observations, the largest first.
    _ACTIONS: ClassVar[int]  # How many the game has.
    _DTYPE: ClassVar[str]  # Of the probabilities, by a name that NumPy and torch share.

    def __post_init__(self) -> None:
        require_finite(self.model)
        statistics = find_statistics(self.model, self.vec_normalize)
        size, shape = self._sizes()
        preprocessing = Preprocessing.of(self.model, size, shape, statistics, self.padding)
        greedy = plays_greedy(self.model) if self.greedy is None else self.greedy
        # The dataclass is frozen, so its fields are set through `vars`.
        vars(self).update(asked_greedy=self.greedy, greedy=greedy, _preprocessing=preprocessing)

    @classmethod
    def of(cls, agent: Any, protocol: type, greedy: bool | None, vec_normalize: Any) -> Self | None:
        """`agent` as this game's player, or None if it is no model or follows `protocol` itself."""
        if isinstance(agent, cls):  # Checked again, since the model may have trained since.
            return replace(
                agent,
                greedy=agent.asked_greedy if greedy is None else greedy,
                vec_normalize=agent.vec_normalize if vec_normalize is None else vec_normalize,
            )
        if isinstance(agent, ModelPlayer):
            raise InputError(f"the model was not made for the {cls._GAME}")
        if is_model(agent) and not isinstance(agent, protocol):
            return cls(agent, greedy, vec_normalize=vec_normalize)
        refuse_statistics(vec_normalize)
        return None

    @cached_property
    def has_memory(self) -> bool:
        """Whether its move depends on earlier turns, as with an LSTM or stacked frames."""
        if self._preprocessing.stacks or hasattr(network_of(self.model), "lstm_actor"):
            return True
        if self._has_stock_predict:
            return False
        # A user's own `predict` is called once, to see whether it returns a state.
        blank = np.zeros((1, self._preprocessing.size), np.float32)
        masks = np.ones((1, self._ACTIONS), np.bool_)
        _, (_, hidden) = self._play(blank, state=None, starts=np.ones(1, np.bool_), masks=masks)
        return hidden is not None

    @cached_property
    def is_deterministic(self) -> bool:
        """Whether it surely gives one observation one answer: a user's own layer might not."""
        stock = all(type(layer).__module__.startswith(_STOCK_MODULES) for layer in self._layers)
        return stock and self._has_stock_predict

    @cached_property
    def _layers(self) -> list[Any]:
        return list(network_of(self.model).modules())

    @property
    def _predict(self) -> Any:
        return getattr(self.model, "predict", None) or network_of(self.model).predict

    @cached_property
    def _has_stock_predict(self) -> bool:
        methods = self._predict, network_of(self.model).predict
        return all(getattr(each, "__module__", "").startswith(_STOCK_MODULES) for each in methods)

    @cached_property
    def _takes_masks(self) -> bool:
        return "action_masks" in inspect.signature(network_of(self.model).predict).parameters

    def _sizes(self) -> tuple[int, tuple[int, ...]]:
        """The size of one observation, and the shape of the model's input."""
        network = network_of(self.model)
        shape = network.observation_space.shape or (0,)
        if getattr(network.action_space, "n", 0) == self._ACTIONS:
            for size in self._SIZES:
                if _holds_frames(shape, size):
                    return size, shape
        raise InputError(f"the model was not made for the {self._GAME}: it observes {shape}")

    def _answer(self, observations: Observations, masks: Bools | None) -> Floats:
        """The `[n, action]` probabilities of a model that has no memory."""
        if self.has_memory:
            raise InputError("this model has memory: ask it through predict(), with its state")
        probabilities, _ = self._play(observations, state=None, starts=None, masks=masks)
        return probabilities

    def _play(
        self, observations: Observations, state: Any, starts: Bools | None, masks: Bools | None
    ) -> tuple[Floats, Any]:
        """The `[n, action]` probabilities, and the state for the next call.

        A state is a pair: the stacked frames, and the network's hidden state. `starts` marks the
        rows in which a new fight begins, and `masks` the actions that are allowed.
        """
        frames, hidden = state or (None, None)
        inputs, frames = self._preprocessing.apply(np.asarray(observations), frames, starts)
        network = network_of(self.model)
        masking = {"action_masks": masks} if self._takes_masks else {}
        has_logits = hasattr(network, "move_logits") or (can_sample(network) and not self.greedy)
        with _evaluation_mode(self._layers):
            if has_logits and self._has_stock_predict:
                probabilities, hidden = self._probabilities(
                    network, inputs, hidden, starts, masking
                )
            else:
                greedy = self.greedy or not can_sample(network)
                prediction = self._predict(inputs, hidden, starts, deterministic=greedy, **masking)
                probabilities, hidden = predicted_probabilities(
                    prediction, (len(inputs), self._ACTIONS)
                )
        return probabilities, (frames, hidden)

    def _probabilities(
        self, network: Any, inputs: Floats, hidden: Any, starts: Any, masking: dict[str, Any]
    ) -> tuple[Floats, Any]:
        """The probabilities that the network's logits give, and its next hidden state.

        `predict` would only draw from these, and on torch's global generator.
        """
        import torch

        with torch.no_grad():
            tensor = torch.as_tensor(inputs, dtype=torch.float32, device=network.device)
            if hasattr(network, "move_logits"):  # Our own policies skip building a distribution.
                logits = network.move_logits(tensor, **masking)
            elif hasattr(network, "lstm_actor"):
                if not hidden:
                    layers, _, width = network.lstm_hidden_state_shape
                    zeros = tensor.new_zeros(layers, len(tensor), width)
                    hidden = (zeros, zeros)  # The LSTM's hidden and cell states.
                fresh = torch.as_tensor(starts, dtype=torch.float32, device=network.device)
                distribution, hidden = network.get_distribution(tensor, hidden, fresh)
                logits = distribution.distribution.logits
            else:
                logits = network.get_distribution(tensor, **masking).distribution.logits
        logits = logits.detach().cpu()
        if not logits.amax(dim=1).isfinite().all():
            raise NotFiniteError("the model's answers are not finite: its training diverged")
        if self.greedy:
            return np.eye(self._ACTIONS, dtype=self._DTYPE)[logits.numpy().argmax(axis=1)], hidden
        return logits.softmax(dim=1, dtype=getattr(torch, self._DTYPE)).numpy(), hidden


@dataclass(frozen=True, eq=False)
class Predictor:
    """A user's object with a method like SB3's `predict(observation, state, episode_start)`.

    Attributes:
        agent: The object.
        greedy: What its `deterministic` parameter gets, if it has one.
        observation: The kind of observation that it takes.
    """

    agent: Any
    greedy: bool = True
    observation: str = "basic"

    def predict(
        self, observation: Observations, state: Any, episode_start: Bools, action_masks: Any = None
    ) -> Any:
        """Call the agent's `predict`, with only the arguments that it takes."""
        offered = {"state": state, "episode_start": episode_start, "deterministic": self.greedy}
        if action_masks is not None:
            offered["action_masks"] = action_masks
        positional = []
        if self._takes_state_by_position():
            positional = [offered.pop("state"), offered.pop("episode_start")]
        taken = self._parameters
        takes_any = any(each.kind is each.VAR_KEYWORD for each in taken.values())
        named = {name: value for name, value in offered.items() if takes_any or name in taken}
        prediction = self.agent.predict(observation, *positional, **named)
        was_told_of_starts = bool(positional) or "episode_start" in named
        if not was_told_of_starts and isinstance(prediction, tuple) and prediction[-1] is not None:
            raise InputError("predict() keeps a state, so it must take episode_start to clear it")
        return prediction

    def _takes_state_by_position(self) -> bool:
        """Whether its second and third parameters are the state and the starts, by any names."""
        ordered = [
            name
            for name, parameter in self._parameters.items()
            if parameter.kind <= parameter.POSITIONAL_OR_KEYWORD
        ]
        return len(ordered) > 2 and ordered[2] not in ("deterministic", "action_masks")

    @cached_property
    def _parameters(self) -> dict[str, inspect.Parameter]:
        return dict(inspect.signature(self.agent.predict).parameters)


def is_predictor(agent: Any) -> bool:
    """Whether an object has a `predict` that looks like SB3's."""
    if not callable(getattr(agent, "predict", None)):
        return False
    parameters = inspect.signature(agent.predict).parameters
    return "state" in parameters or (len(parameters) >= 3 and not callable(agent))


def _holds_frames(shape: tuple[int, ...], size: int) -> bool:
    """Whether an input of that shape is one or more observations of `size` numbers."""
    if shape[-1] == 0:
        return False
    if len(shape) == 1:  # Joined end to end.
        return shape[0] % size == 0
    return shape[1:] == (size,)


@contextmanager
def _evaluation_mode(layers: list[Any]) -> Iterator[None]:
    """Put a network in evaluation mode, so that batch norm and dropout stay as they are.

    Threads that share a network take turns, or one would put its mode back under another.
    """
    with _NETWORK_LOCKS.setdefault(layers[0], Lock()):
        modes = [(vars(layer), layer.training) for layer in layers]  # Torch's own setter is slow.
        for attributes, _ in modes:
            attributes["training"] = False
        try:
            yield
        finally:
            for attributes, training in modes:
                attributes["training"] = training


def refuse_statistics(vec_normalize: Any) -> None:
    """Refuse `vec_normalize` for an agent that is not an SB3 model."""
    if vec_normalize is not None:
        raise InputError("VecNormalize statistics are for an SB3 model, and this agent is none")
