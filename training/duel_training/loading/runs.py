"""Loading a saved run as an agent that can play.

A run is one training, with the folder that holds its files. Its plan records what it trained on: a
matchup (a hero and its opponents), or levels (generated duels). A "team" is the agent of a run on
the skirmish, the second game, where it plays all the allies.
"""

from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from duel_agents.policies.duel import ModelAgent
from duel_agents.policies.loading import load_users_own, warn_of_idle_greedy
from duel_agents.skirmish.players import MaskableAgent, as_policy
from duel_env import Matchup, Rules
from duel_env.common.errors import InputError, located
from duel_env.common.text import printable
from duel_env.common.writing import PathLike
from duel_env.skirmish import Teams
from duel_training.learning.resuming import load_model
from duel_training.loading.paths import find_run
from duel_training.runs.description import DuelPlan, LevelPlan
from duel_training.runs.folder import RunFolder


@dataclass(frozen=True, eq=False)
class TrainedAgent(ModelAgent):
    """The agent of a run on the duel or its levels. It is a `Policy`.

    Attributes:
        model: The SB3 model behind it.
        plan: What the run trained on, as plain data.
    """

    plan: DuelPlan | LevelPlan = field(kw_only=True, repr=False)

    @property
    def matchup(self) -> Matchup:
        """The matchup that it was trained on. An agent that was trained on levels has none."""
        if isinstance(self.plan, LevelPlan):
            raise AttributeError("this agent trained on levels, so it has no matchup")
        return self.plan.matchup

    @property
    def rules(self) -> Rules:
        """The rules that it was trained under."""
        return self.plan.levels.rules if isinstance(self.plan, LevelPlan) else self.plan.rules


def load_agent(run: PathLike, *, greedy: bool | None = None) -> TrainedAgent:
    """Load the agent of a run on the duel or its levels. No pickled code is run.

    Args:
        run: The run's folder. An unfinished run gives its last checkpoint, with a warning.
        greedy: Whether it plays its likeliest move. By default it does, but a chain policy or a
            self-play agent samples, since mixing its moves is what it learned.

    Returns:
        The agent.

    Raises:
        InputError: If the folder is not such a run, is damaged, or has no weights yet.

    Examples:
        >>> from duel_agents import evaluate
        >>> from duel_training import load_agent, train
        >>> results = train(scenario="first-duel", out="runs/first", export=False)
        >>> agent = load_agent("runs/first")
        >>> print(agent.matchup)
        Squire against Apprentice
        >>> result = evaluate(agent)
    """
    return agent_of(RunFolder.open(run), greedy)


def agent_of(
    folder: RunFolder, greedy: bool | None = None, weights: Path | None = None
) -> TrainedAgent:
    """`load_agent` for an open folder. `weights` is a checkpoint to use instead of the latest."""
    plan = folder.description.levels or folder.description.plan
    return TrainedAgent(load_model(folder, weights), greedy, plan=plan)


@dataclass(frozen=True, eq=False)
class TrainedTeam(MaskableAgent):
    """The agent of a skirmish run, which plays all the allies.

    Attributes:
        model: The SB3 model behind it.
        teams: The teams that it trained on.
    """

    teams: Teams = field(kw_only=True, repr=False)


def load_team(run: PathLike, *, greedy: bool | None = None) -> TrainedTeam:
    """Load the agent of a skirmish run. No pickled code is run.

    Args:
        run: The run's folder. An unfinished run gives its last checkpoint, with a warning.
        greedy: Whether it plays its likeliest action, as it does by default, or samples.

    Returns:
        The agent.

    Raises:
        InputError: If the folder is not a skirmish run, is damaged, or has no weights yet.
    """
    return team_of(RunFolder.open(run), greedy)


def team_of(
    folder: RunFolder, greedy: bool | None = None, weights: Path | None = None
) -> TrainedTeam:
    """`load_team` for an open folder. `weights` is a checkpoint to use instead of the latest."""
    teams = teams_of(folder)
    return TrainedTeam(load_model(folder, weights), greedy, teams=teams)


def teams_of(folder: RunFolder) -> Teams:
    """The teams that a skirmish run trained on."""
    with located(printable(str(folder.path))):
        if folder.description.skirmish is None:
            raise InputError("this is a run of the duel, not of the skirmish")
        return Teams.from_mapping(folder.description.skirmish)


def load_named_team(name: str, greedy: bool | None, vec_normalize: PathLike | None) -> Any:
    """Who plays the allies: a run or its checkpoint, an SB3 zip or `module:function`."""
    if (agent := load_users_own(name)) is None:
        folder, weights = find_run(name)
        agent = team_of(folder, weights=weights)
    with located(printable(name)):
        player = as_policy(agent, greedy, vec_normalize)
    warn_of_idle_greedy(name, player, greedy)
    return player
