"""Reading the files that Stable-Baselines3 saves: a model's zip, and VecNormalize's statistics.

Both hold pickles. Loading a model runs the code in it, as SB3's own loader does. The statistics are
only arrays, so they are read by an unpickler that builds nothing else.
"""

import pickle
from pathlib import Path
from types import SimpleNamespace
from typing import Any

from duel_env.common.errors import InputError, located
from duel_env.common.text import printable
from duel_env.common.writing import PathLike

# What a pickle calls in NumPy to rebuild an array.
_ARRAY_MAKERS = ("_reconstruct", "_frombuffer", "dtype", "ndarray", "scalar")


def load_model(path: PathLike) -> Any:
    """Load the zip of any algorithm, for play only. This runs the code that is pickled in it.

    The result has the saved model's attributes and its network, as `policy`, but no algorithm.
    """
    from stable_baselines3.common.save_util import load_from_zip_file

    from duel_agents.policies.global_state import isolated  # These load torch.

    with located(printable(str(path))), isolated():
        try:
            saved: Any = load_from_zip_file(Path(path), device="cpu")
            data, parameters, _ = saved
            network = _new_network(data)
            network.load_state_dict(parameters["policy"])
        except Exception as error:  # Unpickling runs the user's code, which may raise anything.
            raise InputError(f"cannot load the SB3 model: {printable(repr(error))}") from error
    return SimpleNamespace(**data | {"policy": network})


def _new_network(data: dict[str, Any]) -> Any:
    """An untrained policy of the class and the arguments that a zip's `data` gives."""
    policy_class = data["policy_class"]
    observation_space = data["observation_space"]
    action_space = data["action_space"]
    arguments = data["policy_kwargs"]
    is_ars = "n_delta" in data
    if is_ars:
        return policy_class(observation_space, action_space, **arguments)
    # Every other algorithm passes its policy a learning-rate schedule, by position.
    return policy_class(observation_space, action_space, lambda _: 0.0, **arguments)


def load_statistics(path: PathLike) -> Any:
    """What `VecNormalize.save` wrote. Only its arrays are built, so no code is run."""
    with located(printable(str(path))):
        try:
            with Path(path).open("rb") as file:
                return _ArrayUnpickler(file).load()
        except OSError as error:
            raise InputError(f"cannot read it: {error.strerror}") from None
        except Exception:  # Bytes that are no pickle fail in many ways.
            raise InputError(
                "this is not what VecNormalize.save writes, or it is damaged"
            ) from None


class _Inert(dict[Any, Any]):
    """Stands for any other class or function, and only keeps the attributes."""

    def __init__(self, *_: object) -> None:
        super().__init__()

    def __setstate__(self, state: object) -> None:
        vars(self).update(state if isinstance(state, dict) else {})


class _ArrayUnpickler(pickle.Unpickler):
    """Builds NumPy's arrays, and an `_Inert` in place of any other object."""

    def find_class(self, module: str, name: str) -> Any:
        is_numpy = module in ("numpy", "numpy.core.multiarray") or module.startswith("numpy._core.")
        if is_numpy and name in _ARRAY_MAKERS:
            return super().find_class(module, name)
        return _Inert
