"""Saving a model's state as tensors and plain values, which load without running any code.

A checkpoint has what an SB3 model needs to go on training: its weights, optimiser and counters. A
run's final weights are a file of their own. That also records any `Help`: whether the network was
taught by the solver, or set to fixed move probabilities (a chain), after learning fell short.
"""

import io
import pickle
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import torch

from duel_agents.policies.sb3_internals import get_counters, set_counters
from duel_env import InputError
from duel_env.common.errors import located
from duel_env.common.text import printable
from duel_env.common.writing import FORMAT, check_format, write_file
from duel_training.runs.results import Help

_BUFFER_ARRAYS = ("observations", "next_observations", "actions", "rewards", "dones", "timeouts")
_BUFFERS_KEPT = 2
_DAMAGE = (zipfile.BadZipFile, pickle.UnpicklingError, EOFError, OSError, RuntimeError)
_DAMAGE_IN_CONTENT = (AttributeError, LookupError, TypeError, ValueError)


def save_tensors(path: Path, content: dict[str, Any]) -> None:
    """Write a dict with `torch.save`, adding the format version."""
    data = io.BytesIO()
    torch.save({"format": FORMAT} | content, data)
    path.parent.mkdir(exist_ok=True)
    write_file(path, data.getvalue())


@contextmanager
def saved_tensors(path: Path) -> Iterator[dict[str, Any]]:
    """A file's content. Content that does not fit its use in the block is reported as damage."""
    with located(printable(str(path))):
        try:
            with zipfile.ZipFile(path) as archive:
                if archive.testzip() is not None:  # torch does not check these sums itself.
                    raise zipfile.BadZipFile
            content = torch.load(path, map_location="cpu", weights_only=True)
            check_format(content["format"])
            yield content
        except InputError:
            raise
        except _DAMAGE + _DAMAGE_IN_CONTENT:
            advice = "move it away to fall back on the checkpoint before it"
            raise InputError(f"the file is missing, damaged or not this run's: {advice}") from None


def save_checkpoint(path: Path, model: Any, extras: dict[str, Any]) -> None:
    """Save a model's state, with the caller's `extras`.

    A replay buffer is large, so it goes in a file beside, and only the last few are kept.
    """
    if (buffer := getattr(model, "replay_buffer", None)) is not None:
        arrays = {name: torch.from_numpy(getattr(buffer, name)) for name in _BUFFER_ARRAYS}
        save_tensors(_buffer_of(path), arrays | {"pos": buffer.pos, "full": buffer.full})
    save_tensors(path, model.get_parameters() | {"counters": get_counters(model)} | extras)
    for old in sorted(path.parent.glob("buffer-*.pt"))[:-_BUFFERS_KEPT]:
        old.unlink()


def save_weights(path: Path, model: Any, help_taken: Help | None) -> None:
    """Save a run's final weights, with the help that went into them."""
    content = {"policy": model.policy.state_dict(), "steps": model.num_timesteps}
    if help_taken is not None:
        content["help"] = help_taken.model_dump_json()
    save_tensors(path, content)


def read_help(path: Path) -> Help | None:
    """The help that went into a run's final weights, if it has any."""
    if not path.exists():
        return None
    with saved_tensors(path) as saved:
        return _help_in(saved)


def _help_in(saved: dict[str, Any]) -> Help | None:
    return Help.model_validate_json(saved["help"]) if "help" in saved else None


def load_weights(path: Path, model: Any) -> None:
    """Load a run's final weights, or a checkpoint's, into a model."""
    with saved_tensors(path) as saved:
        model.policy.load_state_dict(saved["policy"])
        steps = saved["steps"] if "steps" in saved else saved["counters"]["num_timesteps"]
        model.num_timesteps = steps
        if (help_taken := _help_in(saved)) and help_taken.source == "chain":
            model.policy.samples = True


def restore_optimiser(content: dict[str, Any], model: Any) -> None:
    """Restore a model's optimiser, with its weights and its counters."""
    model.set_parameters({name: content[name] for name in model.get_parameters()})
    set_counters(model, content["counters"])


def restore_model(path: Path, content: dict[str, Any], model: Any) -> None:
    """Restore all that the checkpoint at `path` saved, including any replay buffer."""
    restore_optimiser(content, model)
    if (buffer := getattr(model, "replay_buffer", None)) is not None:
        with saved_tensors(_buffer_of(path)) as saved:
            for name in _BUFFER_ARRAYS:
                getattr(buffer, name)[:] = saved[name].numpy()
            buffer.pos = saved["pos"]
            buffer.full = saved["full"]


def _buffer_of(checkpoint: Path) -> Path:
    return checkpoint.with_name(checkpoint.name.replace("step", "buffer"))
