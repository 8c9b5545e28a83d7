"""Loading the agents and algorithms that a command line names, by a path or as `module:function`.

A Stable-Baselines3 (SB3) model and a solver's agent are both zip archives, so they are told apart
by their members. The checks of `--greedy` and `--sampled`, which say how a model plays, are here
too.
"""

import importlib
import re
import zipfile
from pathlib import Path
from typing import Any

from duel_agents.policies import sb3_files
from duel_agents.policies.models import ModelPlayer, Predictor, can_sample
from duel_env.common.errors import InputError, warn
from duel_env.common.language import tr
from duel_env.common.text import printable, quote

_SB3_MEMBER = "policy.pth"  # In the zip of an SB3 model.
_SOLVER_MEMBER = "about.npy"  # In the archive of a solver's agent.


def import_named(name: str) -> Any:
    """Import the object that `module:attribute` names."""
    module, _, attribute = name.partition(":")
    try:
        return getattr(importlib.import_module(module), attribute)
    except Exception as error:  # Importing runs the researcher's code, which may raise anything.
        raise InputError(f"cannot load {quote(name)}: {printable(repr(error))}") from error


def load_users_own(name: str) -> Any:
    """What `module:function` names, or the model in an SB3 zip. None for any other name."""
    path = Path(name)
    if re.fullmatch(r"[\w.]+:\w+", name) and not path.exists():
        return import_named(name)
    members = _members(path)
    if _SB3_MEMBER not in members:
        if path.suffix.lower() == ".zip" and _SOLVER_MEMBER not in members:
            why = "it is not an SB3 model, or it is damaged" if path.is_file() else "no such file"
            raise InputError(f"{printable(name)}: {why}")
        return None
    if path.suffix.lower() != ".zip":
        raise InputError(
            f"{printable(name)} is an SB3 model, and loading one runs the code in it:"
            " if you trust it, give it the ending .zip"
        )
    return sb3_files.load_model(path)


def is_solver_agent(name: str) -> bool:
    """Whether to try a file as a solver's agent: any that is not a run's weights."""
    path = Path(name)
    return path.is_file() and (path.resolve().suffix != ".pt" or _SOLVER_MEMBER in _members(path))


def refuse_greedy(greedy: bool | None) -> None:
    """Refuse `--greedy` or `--sampled`, where no agent is named that could be a model."""
    if greedy is not None:
        flag = _greedy_flag(greedy)
        raise InputError(tr("{flag} says how a model plays: name one with --agent", flag=flag))


def warn_of_idle_greedy(name: str, player: Any, greedy: bool | None) -> None:
    """Say so if a command line asks for a way to play that its agent does not offer."""
    if greedy is None or isinstance(player, Predictor):
        return
    if not (isinstance(player, ModelPlayer) and (greedy or can_sample(player.model))):
        told = tr(
            "{name} has only one way to play, so {flag} changes nothing for it",
            name=printable(name),
            flag=_greedy_flag(greedy),
        )
        warn(told)


def _greedy_flag(greedy: bool) -> str:
    return "--greedy" if greedy else "--sampled"


def _members(path: Path) -> list[str]:
    """The names of the files in a zip archive. Empty if it is not one, or cannot be read."""
    try:
        with zipfile.ZipFile(path) as archive:
            return archive.namelist()
    except (OSError, ValueError, zipfile.BadZipFile):
        return []
