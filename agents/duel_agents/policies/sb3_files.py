"""The files that Stable-Baselines3 saves: a model's zip, and VecNormalize's statistics."""

import pickle
from pathlib import Path
from types import SimpleNamespace
from typing import Any

from duel_env.common.errors import InputError, located
from duel_env.common.text import printable
from duel_env.common.writing import PathLike

_ARRAY_MAKERS = ("_reconstruct", "_frombuffer", "dtype", "ndarray", "scalar")


def load_model(path: PathLike) -> Any:
    """What is needed to play a zip of any algorithm. This runs the code that is pickled in it."""
    from stable_baselines3.common.save_util import load_from_zip_file

    from duel_agents.policies.global_state import isolated  # These load torch.

    with located(printable(str(path))), isolated():
        try:
            saved: Any = load_from_zip_file(Path(path), device="cpu")
            data, parameters, _ = saved
            kind = data["policy_class"]
            spaces = (data["observation_space"], data["action_space"])
            # Every algorithm but ARS passes its policy a learning-rate schedule, by position.
            schedule = [] if "n_delta" in data else [lambda _: 0.0]
            network = kind(*spaces, *schedule, **data["policy_kwargs"])
            network.load_state_dict(parameters["policy"])
        except (
            Exception
        ) as error:  # Unpickling runs the researcher's code, which may raise anything.
            raise InputError(f"cannot load the SB3 model: {printable(repr(error))}") from error
    return SimpleNamespace(**data | {"policy": network})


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
    def find_class(self, module: str, name: str) -> Any:
        makes_arrays = module in ("numpy", "numpy.core.multiarray") or module.startswith(
            "numpy._core."
        )
        return (
            super().find_class(module, name) if makes_arrays and name in _ARRAY_MAKERS else _Inert
        )
