"""A run on levels, from start to finish."""

from collections.abc import Mapping
from functools import partial
from typing import Any, Literal, overload

from duel_agents.budget import DEFAULT_BUDGET, Budget
from duel_agents.evaluation.levels.baselines import best_single_move
from duel_agents.evaluation.levels.optima import stored_optima
from duel_agents.evaluation.levels.regret import fights_for, score_levels
from duel_agents.policies.duel import ModelAgent
from duel_agents.policies.global_state import isolated
from duel_agents.scores import cut_off_warnings
from duel_env import InputError
from duel_env.common.seeds import derive_seed
from duel_env.common.text import printable
from duel_env.common.writing import PathLike
from duel_env.duel.levels import Levels
from duel_training.learning.learner import Learner, list_callbacks
from duel_training.learning.resuming import carry_out, stored_run
from duel_training.learning.summary import learning_curve, learning_results, warn_if_stopped
from duel_training.problems.levels import LevelCurriculum, new_level_learner
from duel_training.reports.run_report import publish
from duel_training.runs.description import LevelPlan
from duel_training.runs.folder import RunFolder
from duel_training.runs.results import LearningResults, LevelResults


@overload
def train_levels(*args: Any, export: Literal[True] = True, **more: Any) -> LevelResults: ...
@overload
def train_levels(*args: Any, export: Literal[False], **more: Any) -> LearningResults: ...
@overload
def train_levels(*args: Any, export: bool, **more: Any) -> Any: ...
def train_levels(  # type: ignore[misc]
    difficulty: str | None = None,
    *,
    start_level: int | None = None,
    num_levels: int | None = None,
    algo: str | None = None,
    observation: str | None = None,
    steps: int | None = None,
    seed: int | None = None,
    settings: Mapping[str, Any] | None = None,
    out: PathLike | None = None,
    resume: bool = False,
    callback: Any = None,
    export: bool = True,
    budget: Budget = DEFAULT_BUDGET,
) -> Any:
    """Train one agent on `DuelLevels-v0`, score it on the test levels, and save the run.

    The defaults are unlimited "hard" levels, "ppo" and the "relative" observation. The other
    arguments are those of `train`. It returns `LevelResults`; or, if `export` is False,
    `LearningResults` as soon as the learning ends.
    """
    callbacks = list_callbacks(callback)
    if budget.max_turns is not None:
        raise InputError("levels keep their cut-off at 500 turns: leave out --max-turns")
    asked = {"difficulty": difficulty, "start_level": start_level, "num_levels": num_levels}
    if resume:
        folder = RunFolder.resume(out, steps, seed, settings)
        run, plan = stored_run(folder), _plan_of(folder)
        folder.require_unchanged(
            algo=(algo, run.algo),
            observation=(observation, plan.observation),
            **{name: (value, getattr(plan.levels, name)) for name, value in asked.items()},
        )
        learner = Learner(run, LevelCurriculum(plan, budget))
    else:
        given: Any = {name: value for name, value in asked.items() if value is not None}
        how = algo or "ppo", observation or "relative", steps, seed or 0, settings, budget
        learner = new_level_learner(Levels(**given), *how)
        folder = RunFolder.create(out, learner.run)
    if not export:
        learned = partial(learning_results, folder, str(_plan_of(folder).levels), learner.agent)
        return carry_out(learner, folder, callbacks, learned)
    finished = partial(folder.read_results, LevelResults)
    ending = partial(_finish, folder, learner.agent, budget)
    return carry_out(learner, folder, callbacks, ending, finished)


def _plan_of(folder: RunFolder) -> LevelPlan:
    if folder.description.levels is None:
        raise InputError(f"{printable(str(folder.path))} is not a run on levels")
    return folder.description.levels


def _finish(folder: RunFolder, model: Any, budget: Budget) -> LevelResults:
    run, levels = folder.description, _plan_of(folder).levels
    test_set = levels.difficulty, stored_optima(levels.difficulty)
    seed, fights = derive_seed(run.seed, "test"), fights_for(None, budget)
    with isolated():
        agent = ModelAgent(model)
        test = score_levels(agent, *test_set, fights_for(agent, budget), seed, budget)
    results = LevelResults(
        run=str(folder.path),
        title=str(levels),
        algo=run.algo,
        steps=model.num_timesteps,
        curve=learning_curve(folder),
        test=test,
        sheet=score_levels(None, *test_set, fights, seed, budget).result,
        single_move=best_single_move(*test_set, fights, seed, budget).result,
        warnings=warn_if_stopped(folder, model) + cut_off_warnings([("", test.result)], None),
        weights_sha256=folder.weights_sha256,
    )
    publish(folder, results)
    return results
