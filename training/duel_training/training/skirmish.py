"""A skirmish run from start to finish, in the same folders as the duel's."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path
from typing import Any, Literal, overload

from duel_agents.budget import DEFAULT_BUDGET, Budget
from duel_agents.skirmish import MaskableAgent
from duel_agents.skirmish.players import as_policy
from duel_env.common.errors import InputError, located
from duel_env.common.text import printable
from duel_env.common.writing import PathLike
from duel_env.skirmish.teams import DEFAULT_MAX_ROUNDS, TEAMS_FORMAT, Teams, TeamsLike, find_teams
from duel_training.export.skirmish_run import finish
from duel_training.learning.learner import Learner, list_callbacks
from duel_training.learning.recipes import default_steps
from duel_training.learning.resuming import carry_out, load_model, stored_run
from duel_training.learning.summary import learning_results
from duel_training.loading.names import find_run, load_users_own
from duel_training.problems.skirmish import SkirmishCurriculum
from duel_training.runs.folder import RunFolder
from duel_training.runs.results import LearningResults, SkirmishResults

_ALGO = "maskable-ppo"


@dataclass(frozen=True, eq=False)
class TrainedTeam(MaskableAgent):
    """A run's agent, with the SB3 `model` behind it and the `teams` that it was trained on."""

    teams: Teams = field(kw_only=True, repr=False)


@overload
def train(*args: Any, export: Literal[True] = True, **arguments: Any) -> SkirmishResults: ...
@overload
def train(*args: Any, export: Literal[False], **arguments: Any) -> LearningResults: ...
@overload
def train(*args: Any, export: bool, **arguments: Any) -> Any: ...
def train(  # type: ignore[misc]
    teams: TeamsLike = None,
    *,
    steps: int | None = None,
    seed: int | None = None,
    settings: Mapping[str, Any] | None = None,
    out: PathLike | None = None,
    resume: bool = False,
    callback: Any = None,
    export: bool = True,
    budget: Budget = DEFAULT_BUDGET,
) -> Any:
    """Train the allies with MaskablePPO, export their chains, compare, and save the run.

    `teams` is a scenario's name, a `Teams` or a mapping. The rest is as for the duel's `train`.
    """
    callbacks = list_callbacks(callback)
    if resume:
        folder = RunFolder.resume(out, steps, seed, settings)
        chosen = _teams_of(folder)
        given = None if teams is None else _as_trained_on(find_teams(teams))
        folder.require_unchanged(teams=(given, _as_trained_on(chosen)))
        learner = Learner(stored_run(folder), SkirmishCurriculum(chosen, budget))
    else:
        chosen, steps = find_teams(teams), default_steps(_ALGO) if steps is None else steps
        curriculum = SkirmishCurriculum(chosen, budget)
        sheets = {"format": TEAMS_FORMAT} | chosen.to_mapping()
        learner = Learner.new(curriculum, _ALGO, steps, seed or 0, settings, skirmish=sheets)
        folder = RunFolder.create(out, learner.run)
    if not export:
        learned = partial(learning_results, folder, str(chosen), learner.agent)
        return carry_out(learner, folder, callbacks, learned)
    ending = partial(finish, folder, learner.agent, chosen, learner.run.seed, budget)
    finished = partial(folder.read_results, SkirmishResults)
    return carry_out(learner, folder, callbacks, ending, finished)


def export_run(
    run: PathLike, *, seed: int | None = None, budget: Budget = DEFAULT_BUDGET
) -> SkirmishResults:
    """Export a run's agent again, and rewrite its chains, its results and its report."""
    folder = RunFolder.open(run)
    agent, seed = _agent_of(folder), folder.description.seed if seed is None else seed
    with folder.writing():
        return finish(folder, agent.model, agent.teams, seed, budget)


def load_agent(run: PathLike, *, greedy: bool | None = None) -> TrainedTeam:
    """A skirmish run's agent. No pickled code is run."""
    return _agent_of(RunFolder.open(run), greedy)


def load_named(name: str, greedy: bool | None, vec_normalize: PathLike | None) -> Any:
    """A run or its checkpoint, an SB3 zip or `module:function`."""
    if (agent := load_users_own(name)) is None:
        folder, weights = find_run(name)
        agent = _agent_of(folder, weights=weights)
    with located(printable(name)):
        return as_policy(agent, greedy, vec_normalize)


def _agent_of(
    folder: RunFolder, greedy: bool | None = None, weights: Path | None = None
) -> TrainedTeam:
    teams = _teams_of(folder)
    env = SkirmishCurriculum(teams, DEFAULT_BUDGET).make_env(1)
    return TrainedTeam(load_model(folder, env, weights), greedy, teams=teams)


def _teams_of(folder: RunFolder) -> Teams:
    with located(printable(str(folder.path))):
        if folder.description.skirmish is None:
            raise InputError("this is a run of the duel, not of the skirmish")
        teams = Teams.from_mapping(stored := folder.description.skirmish)
    if "format" not in stored and teams.max_rounds == DEFAULT_MAX_ROUNDS:
        return replace(teams, max_rounds=None)  # Format 1 wrote the default out.
    return teams


def _as_trained_on(teams: Teams) -> Teams:
    return replace(teams, max_rounds=teams.horizon)
