"""Training on a skirmish, and exporting what was learned."""

from collections.abc import Mapping
from typing import Any, Literal, cast, overload

from duel_agents.budget import DEFAULT_BUDGET, Budget
from duel_env.common.writing import PathLike
from duel_env.skirmish.teams import TeamsLike, find_teams
from duel_training.loading.runs import team_of, teams_of
from duel_training.problems.skirmish import SkirmishProblem
from duel_training.runs.folder import RunFolder
from duel_training.runs.results import LearningResults, SkirmishResults
from duel_training.trainers.run import Training, export_again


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
    device: str = "cpu",
    budget: Budget = DEFAULT_BUDGET,
) -> Any:
    """Train the allies with MaskablePPO, export their chains, compare, and save the run.

    `teams` is a scenario's name, a `Teams` or a mapping. The rest is as for the duel's `train`.
    """
    training = Training(
        steps=steps,
        seed=seed,
        settings=settings,
        out=out,
        resume=resume,
        callback=callback,
        export=export,
        device=device,
    )
    if (folder := training.stored_folder()) is None:
        return training.run(SkirmishProblem(find_teams(teams), budget), None)
    problem = SkirmishProblem(teams_of(folder), budget)
    given = None if teams is None else SkirmishProblem(find_teams(teams), budget).episodes
    folder.require_unchanged(teams=(given, problem.episodes))
    return training.run(problem, folder)


def export_run(
    run: PathLike, *, seed: int | None = None, budget: Budget = DEFAULT_BUDGET
) -> SkirmishResults:
    """Export a run's agent again, and rewrite its chains, its results and its report."""
    folder = RunFolder.open(run)
    agent = team_of(folder)
    problem = SkirmishProblem(agent.teams, budget)
    return cast(SkirmishResults, export_again(problem, folder, agent.model, seed))
