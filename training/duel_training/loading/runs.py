"""A saved run as an agent."""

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
    """A run's agent: a Policy, with the SB3 `model` behind it."""

    plan: DuelPlan | LevelPlan = field(kw_only=True, repr=False)

    @property
    def matchup(self) -> Matchup:
        """What it was trained on. An agent of levels has no such attribute."""
        if isinstance(self.plan, LevelPlan):
            raise AttributeError("this agent trained on levels, so it has no matchup")
        return self.plan.matchup

    @property
    def rules(self) -> Rules:
        """The rules that it was trained under."""
        return self.plan.levels.rules if isinstance(self.plan, LevelPlan) else self.plan.rules


def load_agent(run: PathLike, *, greedy: bool | None = None) -> TrainedAgent:
    """The agent of a run on the duel or its levels. No pickled code is run.

    By default it plays its best move. A chain policy or a self-play agent samples instead, since
    mixing its moves is what it learned.
    """
    return agent_of(RunFolder.open(run), greedy)


def agent_of(
    folder: RunFolder, greedy: bool | None = None, weights: Path | None = None
) -> TrainedAgent:
    plan = folder.description.levels or folder.description.plan
    return TrainedAgent(load_model(folder, weights), greedy, plan=plan)


@dataclass(frozen=True, eq=False)
class TrainedTeam(MaskableAgent):
    """A skirmish run's agent, with the SB3 `model` behind it and the `teams` that it trained on."""

    teams: Teams = field(kw_only=True, repr=False)


def load_team(run: PathLike, *, greedy: bool | None = None) -> TrainedTeam:
    """A skirmish run's agent. No pickled code is run."""
    return team_of(RunFolder.open(run), greedy)


def team_of(
    folder: RunFolder, greedy: bool | None = None, weights: Path | None = None
) -> TrainedTeam:
    teams = teams_of(folder)
    return TrainedTeam(load_model(folder, weights), greedy, teams=teams)


def teams_of(folder: RunFolder) -> Teams:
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
