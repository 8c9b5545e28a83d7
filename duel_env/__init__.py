"""The games: their heroes, their scripted policies and their environments.

In the duel, two heroes choose one of four moves at the same time, turn after turn, until one falls.
A `Hero` has stats, powers and a `Chain`, the fixed distribution of moves that it plays by default.
A `Playbook` is a list of if/else rules that plays a hero, and a `Matchup` says who fights whom.

Importing this package registers the Gymnasium ids `Duel-v0`, `DuelLevels-v0`, `DuelText-v0` and
`Skirmish-v0`. The names in `__all__` and `duel_env.skirmish` are the public interface. All other
modules are internal.
"""

from typing import TYPE_CHECKING, Any

import gymnasium
import lazy_loader

from duel_env.common.errors import InputError, InputWarning
from duel_env.common.progress import show_progress
from duel_env.duel.catalogue import roster, scenarios
from duel_env.duel.chain import Chain
from duel_env.duel.hero import Hero
from duel_env.duel.levels import level
from duel_env.duel.matchup import Matchup
from duel_env.duel.moves import Move
from duel_env.duel.playbooks.playbook import Playbook
from duel_env.duel.policy import Policy, RecurrentPolicy
from duel_env.duel.powers import Power
from duel_env.duel.rules import Rules

if TYPE_CHECKING:
    from duel_env.duel.envs.multi_agent import (
        DuelAECEnv,
        DuelParallelEnv,
        LevelsAECEnv,
        LevelsParallelEnv,
    )
    from duel_env.duel.files.chains import load_chains
    from duel_env.duel.files.difficulties import load_difficulty
    from duel_env.duel.files.heroes import load_heroes
    from duel_env.duel.files.playbooks import load_playbook
    from duel_env.duel.files.rules import load_rules
    from duel_env.duel.files.saving import save_heroes, write_template
    from duel_env.duel.masks import action_masks
    from duel_env.duel.replies import read_move
else:
    # These names are imported on first use, by module.
    _LAZY = {
        "duel.files.chains": ["load_chains"],
        "duel.files.difficulties": ["load_difficulty"],
        "duel.files.heroes": ["load_heroes"],
        "duel.files.saving": ["save_heroes", "write_template"],
        "duel.files.playbooks": ["load_playbook"],
        "duel.files.rules": ["load_rules"],
        "duel.masks": ["action_masks"],
        "duel.replies": ["read_move"],
    }
    __getattr__, _, _ = lazy_loader.attach(__name__, submodules=["skirmish"], submod_attrs=_LAZY)

__version__ = "0.3.0"
__all__ = [
    "Chain",
    "Hero",
    "InputError",
    "InputWarning",
    "Matchup",
    "Move",
    "Playbook",
    "Policy",
    "Power",
    "RecurrentPolicy",
    "Rules",
    "action_masks",
    "env",
    "level",
    "load_chains",
    "load_difficulty",
    "load_heroes",
    "load_playbook",
    "load_rules",
    "parallel_env",
    "read_move",
    "roster",
    "save_heroes",
    "scenarios",
    "show_progress",
    "write_template",
]


def parallel_env(**arguments: Any) -> "DuelParallelEnv | LevelsParallelEnv":
    """Make the duel as a PettingZoo Parallel environment, in which you play both heroes.

    Args:
        **arguments: Those of `Duel-v0`, or those of `DuelLevels-v0` if any of `difficulty`,
            `start_level`, `num_levels` and `levels` is given. There is no `opponent_policy`, and
            `max_cycles` is another name for `max_turns`.

    Returns:
        An environment whose agents are `player_0`, the hero, and `player_1`, the opponent.

    Raises:
        InputError: If an argument is not valid, or both heroes and levels are named.

    Examples:
        >>> import duel_env
        >>> env = duel_env.parallel_env(hero="Squire", opponent="Monk")
        >>> observations, infos = env.reset(seed=0)
        >>> actions = {"player_0": duel_env.Move.ATTACK, "player_1": duel_env.Move.DEFEND}
        >>> observations, rewards, terminations, truncations, infos = env.step(actions)
        >>> rewards
        {'player_0': 0.0, 'player_1': 0.0}
    """
    from duel_env.duel.envs.multi_agent import DuelParallelEnv, LevelsParallelEnv
    from duel_env.duel.envs.settings import names_levels

    if names_levels(arguments):
        return LevelsParallelEnv(**arguments)
    return DuelParallelEnv(**arguments)


def env(**arguments: Any) -> "DuelAECEnv | LevelsAECEnv":
    """Make the duel as a PettingZoo AEC environment, in which the two agents act in turn.

    Args:
        **arguments: Those of `parallel_env`.

    Returns:
        An environment in which `player_0` acts first. `player_1` does not see that move.

    Raises:
        InputError: If an argument is not valid, or both heroes and levels are named.
    """
    from duel_env.duel.envs.multi_agent import DuelAECEnv, LevelsAECEnv
    from duel_env.duel.envs.settings import names_levels

    if names_levels(arguments):
        return LevelsAECEnv(**arguments)
    return DuelAECEnv(**arguments)


def _register(name: str, single: str, vector: str | None = None) -> None:
    # The environments check their own calls, so Gymnasium's wrappers would only slow them.
    gymnasium.register(
        name, single, vector_entry_point=vector, order_enforce=False, disable_env_checker=True
    )


_register("Duel-v0", "duel_env.single:DuelEnv", "duel_env.vector:DuelVectorEnv")
_register("DuelLevels-v0", "duel_env.single:LevelsEnv", "duel_env.vector:LevelsVectorEnv")
_register("DuelText-v0", "duel_env.single:TextEnv")
_register(
    "Skirmish-v0",
    "duel_env.skirmish.single:SkirmishEnv",
    "duel_env.skirmish.vector:SkirmishVectorEnv",
)
