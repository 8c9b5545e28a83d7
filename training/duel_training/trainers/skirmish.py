"""A run on a skirmish: learn, export, report.

The skirmish is the second game, in which a team of allies fights a team of enemies. The agent plays
all the allies. The export then searches for a chain for each of them, and scores those beside the
agent. A chain is a unit's script: a list of actions, each with the chance that it is tried.
"""

from collections.abc import Mapping
from typing import Any, Literal, Unpack, overload

from duel_agents.budget import DEFAULT_BUDGET, Budget
from duel_env.common.writing import PathLike
from duel_env.skirmish.teams import TeamsLike, find_teams
from duel_training.export.skirmish_run import export_skirmish
from duel_training.learning.wrapping import Wrapper
from duel_training.loading.runs import team_of, teams_of
from duel_training.problems.skirmish import SkirmishProblem
from duel_training.reports.run_report import publish
from duel_training.runs.folder import RunFolder
from duel_training.runs.results import LearningResults, SkirmishResults
from duel_training.trainers.run import Request, Run, TrainingKeywords


@overload
def train(
    teams: TeamsLike = None, *, export: Literal[True] = True, **keywords: Unpack[TrainingKeywords]
) -> SkirmishResults: ...
@overload
def train(
    teams: TeamsLike = None, *, export: Literal[False], **keywords: Unpack[TrainingKeywords]
) -> LearningResults: ...
@overload
def train(
    teams: TeamsLike = None, *, export: bool, **keywords: Unpack[TrainingKeywords]
) -> SkirmishResults | LearningResults: ...
def train(
    teams: TeamsLike = None,
    *,
    steps: int | None = None,
    seed: int | None = None,
    settings: Mapping[str, Any] | None = None,
    out: PathLike | None = None,
    resume: bool = False,
    callback: Any = None,
    wrapper: Wrapper | None = None,
    export: bool = True,
    device: str = "cpu",
    budget: Budget = DEFAULT_BUDGET,
) -> SkirmishResults | LearningResults:
    """Train the allies with MaskablePPO, export their chains, compare, and save the run.

    Args:
        teams: A scenario's name, a `Teams` or a mapping.
        steps: Environment steps, of which each is one ally's action. Default: the algorithm's.
        seed: The same seed repeats the run on the same hardware and package versions. Default: 0.
        settings: Hyperparameters that replace the defaults, such as `{"gamma": 0.98}`.
        out: A new or empty folder for the run. Default: a new one under `runs/`.
        resume: Go on with the run in `out`, which needs no other argument but its `wrapper`.
        callback: As for SB3's `learn`. If it returns False, the learning ends there.
        wrapper: A function from an SB3 `VecEnv` to a `VecEnv`, which may change the rewards that
            the agent learns from. Every score stays that of the true game.
        export: With False, stop as soon as the learning ends.
        device: Where PyTorch learns, such as "cuda".
        budget: Limits on the work of the scores and the search.

    Returns:
        `SkirmishResults`, or `LearningResults` if `export` is False.

    Raises:
        InputError: If an argument is invalid, or would change a run that is resumed.
    """
    request = Request(
        steps=steps,
        seed=seed,
        settings=settings,
        out=out,
        resume=resume,
        callback=callback,
        wrapper=wrapper,
        export=export,
        device=device,
    )
    folder = request.folder_to_resume()
    problem = SkirmishProblem(find_teams(teams) if folder is None else teams_of(folder), budget)
    if folder is not None and teams is not None:
        given = SkirmishProblem(find_teams(teams), budget)
        folder.require_unchanged(teams=(given.episodes, problem.episodes))
    run = Run(request, problem, folder)
    if export and (stored := run.stored_results(SkirmishResults)):
        return stored
    with run.folder.writing(resumable=True):
        model = run.learn()
        if not export:
            return run.learning_results()
        seed = run.folder.description.seed
        results = export_skirmish(run.folder, model, problem.teams, seed=seed, budget=budget)
        return publish(run.folder, results)


def export_run(
    run: PathLike, *, seed: int | None = None, budget: Budget = DEFAULT_BUDGET
) -> SkirmishResults:
    """Export a run's agent again, and rewrite its chains, its results and its report.

    Args:
        run: The run's folder.
        seed: Seeds the search and the fights. Default: the run's.
        budget: Limits on the work of the scores and the search.

    Returns:
        The run's new results.

    Raises:
        InputError: If the folder is not a skirmish run, or has no weights yet.
    """
    folder = RunFolder.open(run)
    agent = team_of(folder)
    seed = folder.description.seed if seed is None else seed
    with folder.writing():
        results = export_skirmish(folder, agent.model, agent.teams, seed=seed, budget=budget)
        return publish(folder, results)
