"""A run on levels: learn, score on the test set, report.

A level is a numbered, procedurally generated duel between two heroes. One agent trains on many, and
is scored on test levels that training never draws. With self-play it plays both sides (seats), and
is measured by its exploitability.
"""

from collections.abc import Mapping
from typing import Any, Literal, Unpack, overload

from duel_agents.budget import DEFAULT_BUDGET, Budget
from duel_env import InputError
from duel_env.common.text import printable
from duel_env.common.writing import PathLike
from duel_env.duel.difficulty import DifficultyLike, read_difficulty
from duel_env.duel.levels import Levels
from duel_env.duel.rules import Rules, RulesLike
from duel_training.export.level_run import export_levels, export_self_play
from duel_training.learning.wrapping import Wrapper
from duel_training.problems.levels import LevelProblem
from duel_training.problems.plans import level_problem
from duel_training.problems.self_play import LevelSelfPlay
from duel_training.reports.run_report import publish
from duel_training.runs.results import LearningResults, LevelResults, SelfPlayResults
from duel_training.trainers.run import Request, Run, TrainingKeywords


class _Keywords(TrainingKeywords, total=False):
    start_level: int | None
    num_levels: int | None
    algo: str | None
    observation: str | None
    self_play: bool
    rules: RulesLike


@overload
def train_levels(
    difficulty: DifficultyLike | None = None,
    *,
    export: Literal[True] = True,
    **keywords: Unpack[_Keywords],
) -> LevelResults | SelfPlayResults: ...
@overload
def train_levels(
    difficulty: DifficultyLike | None = None,
    *,
    export: Literal[False],
    **keywords: Unpack[_Keywords],
) -> LearningResults: ...
@overload
def train_levels(
    difficulty: DifficultyLike | None = None, *, export: bool, **keywords: Unpack[_Keywords]
) -> LevelResults | SelfPlayResults | LearningResults: ...
def train_levels(
    difficulty: DifficultyLike | None = None,
    *,
    start_level: int | None = None,
    num_levels: int | None = None,
    algo: str | None = None,
    observation: str | None = None,
    steps: int | None = None,
    seed: int | None = None,
    settings: Mapping[str, Any] | None = None,
    self_play: bool = False,
    out: PathLike | None = None,
    resume: bool = False,
    callback: Any = None,
    wrapper: Wrapper | None = None,
    export: bool = True,
    device: str = "cpu",
    rules: RulesLike = None,
    budget: Budget = DEFAULT_BUDGET,
) -> LevelResults | SelfPlayResults | LearningResults:
    """Train one agent on `DuelLevels-v0`, score it on the test levels, and save the run.

    Args:
        difficulty: "easy", "hard", or ranges of your own. Default: "hard", or "easy" in self-play.
        start_level: The first level to train on. Default: 0.
        num_levels: How many levels to train on. Default: 0, which is no limit.
        algo: "ppo" (the default), "a2c" or "dqn".
        observation: The kind of observation that the agent is given. Default: "relative".
        steps: Environment steps. Default: the algorithm's.
        seed: The same seed repeats the run on the same hardware and package versions. Default: 0.
        settings: Hyperparameters that replace the defaults, such as `{"gamma": 0.98}`.
        self_play: Learn both seats, and be measured by discounted exploitability.
        out: A new or empty folder for the run. Default: a new one under `runs/`.
        resume: Go on with the run in `out`, which needs no other argument but its `wrapper`.
        callback: As for SB3's `learn`. If it returns False, the learning ends there.
        wrapper: A function from an SB3 `VecEnv` to a `VecEnv`, which may change the rewards that
            the agent learns from. Every score stays that of the true game.
        export: With False, stop as soon as the learning ends.
        device: Where PyTorch learns, such as "cuda".
        rules: House rules.
        budget: Limits on the work of the scores and the solver.

    Returns:
        `LevelResults`, whose curve is on the validation levels; `SelfPlayResults` after self-play;
        or `LearningResults` if `export` is False.

    Raises:
        InputError: If an argument is invalid, or would change a run that is resumed.
    """
    request = Request(
        algo=algo,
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
    difficulty = None if difficulty is None else read_difficulty(difficulty)
    folder = request.folder_to_resume()
    if folder is None:
        levels = Levels(
            difficulty=difficulty or ("easy" if self_play else "hard"),
            start_level=0 if start_level is None else start_level,
            num_levels=0 if num_levels is None else num_levels,
            rules=Rules.of(rules),
        )
        kind = LevelSelfPlay if self_play else LevelProblem
        problem = kind.of(levels, observation or "relative", budget)
    else:
        plan = folder.description.levels
        if plan is None:
            raise InputError(f"{printable(str(folder.path))} is not a run on levels")
        folder.require_unchanged(
            observation=(observation, plan.observation),
            self_play=(self_play or None, plan.self_play),
            rules=(plan.levels.rules.changed_by(rules), plan.levels.rules),
            difficulty=(difficulty, plan.levels.difficulty),
            start_level=(start_level, plan.levels.start_level),
            num_levels=(num_levels, plan.levels.num_levels),
        )
        problem = level_problem(plan, budget)
    run = Run(request, problem, folder)
    if not export:
        with run.folder.writing(resumable=True):
            run.learn()
        return run.learning_results()
    return _take_all_steps(run, problem)


def _take_all_steps(run: Run, problem: LevelProblem) -> LevelResults | SelfPlayResults:
    """Learn, score and report, unless the run already has its results."""
    self_play = problem.plan.self_play
    stored = run.stored_results(SelfPlayResults) if self_play else run.stored_results(LevelResults)
    if stored is not None:
        return stored
    export = export_self_play if self_play else export_levels
    with run.folder.writing(resumable=True):
        model = run.learn()
        results = export(run.folder, model, problem.held_out, title=problem.title)
        publish(run.folder, results)
    return results
