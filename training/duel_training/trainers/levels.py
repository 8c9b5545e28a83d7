"""Training on levels."""

from collections.abc import Mapping
from typing import Any, Literal, overload

from duel_agents.budget import DEFAULT_BUDGET, Budget
from duel_env import InputError
from duel_env.common.text import printable
from duel_env.common.writing import PathLike
from duel_env.duel.difficulty import DifficultyLike, read_difficulty
from duel_env.duel.levels import Levels
from duel_env.duel.rules import Rules, RulesLike
from duel_training.problems.levels import LevelProblem
from duel_training.problems.plans import level_problem
from duel_training.problems.self_play import LevelSelfPlay
from duel_training.runs.results import LearningResults, LevelResults, SelfPlayResults
from duel_training.trainers.run import Training


@overload
def train_levels(
    *args: Any, export: Literal[True] = True, **more: Any
) -> LevelResults | SelfPlayResults: ...
@overload
def train_levels(*args: Any, export: Literal[False], **more: Any) -> LearningResults: ...
@overload
def train_levels(*args: Any, export: bool, **more: Any) -> Any: ...
def train_levels(  # type: ignore[misc]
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
    export: bool = True,
    device: str = "cpu",
    rules: RulesLike = None,
    budget: Budget = DEFAULT_BUDGET,
) -> Any:
    """Train one agent on `DuelLevels-v0`, score it on the test levels, and save the run.

    The defaults are unlimited "hard" levels, "ppo" and the "relative" observation. The other
    arguments are those of `train`. It returns `LevelResults`, whose curve is on the validation
    levels; or, if `export` is False, `LearningResults` as soon as the learning ends. With
    `self_play` the agent learns both seats, by default of "easy" levels, and `SelfPlayResults`
    have its exploitability.
    """
    training = Training(
        algo=algo,
        steps=steps,
        seed=seed,
        settings=settings,
        out=out,
        resume=resume,
        callback=callback,
        export=export,
        device=device,
    )
    difficulty = None if difficulty is None else read_difficulty(difficulty)
    asked: dict[str, Any] = {
        "difficulty": difficulty,
        "start_level": start_level,
        "num_levels": num_levels,
    }
    if (folder := training.stored_folder()) is None:
        given: Any = {name: value for name, value in asked.items() if value is not None}
        kind, usual = (LevelSelfPlay, "easy") if self_play else (LevelProblem, "hard")
        levels = Levels(**{"difficulty": usual, "rules": Rules.of(rules)} | given)
        return training.run(kind.of(levels, observation or "relative", budget), None)
    if (plan := folder.description.levels) is None:
        raise InputError(f"{printable(str(folder.path))} is not a run on levels")
    folder.require_unchanged(
        observation=(observation, plan.observation),
        self_play=(self_play or None, plan.self_play),
        rules=(plan.levels.rules.changed_by(rules), plan.levels.rules),
        **{name: (value, getattr(plan.levels, name)) for name, value in asked.items()},
    )
    return training.run(level_problem(plan, budget), folder)
