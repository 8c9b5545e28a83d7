"""The training loop of both games: schedules, logs, checkpoints and resuming.

At each checkpoint the fights restart and every generator is seeded from the run's seed and the
step. So a resumed run goes on exactly as it would have, and no generator's state is stored.
"""

import json
import time
from collections.abc import Callable, Mapping, Sequence
from contextlib import closing, nullcontext
from typing import Any

from stable_baselines3.common.callbacks import BaseCallback, ConvertCallback
from stable_baselines3.common.logger import Logger
from stable_baselines3.common.utils import ConstantSchedule

from duel_agents.policies.global_state import isolated, seed_globals
from duel_agents.policies.models import NotFiniteError, require_finite
from duel_agents.policies.sb3_internals import start_episodes, without_episode_statistics
from duel_env.base.arena import Step
from duel_env.common.arrays import Floats, Observations
from duel_env.common.errors import InputError, require_whole
from duel_env.common.progress import progress
from duel_env.common.seeds import derive_seed
from duel_env.common.text import quote
from duel_training.export.summary import scored_rows
from duel_training.inputs import survey_inputs
from duel_training.learning.devices import find_device
from duel_training.learning.early_stopping import final_step, review, share_left
from duel_training.learning.problem import Problem
from duel_training.learning.recipes import CHECKPOINTS, build_model, choose_settings
from duel_training.learning.shaping import Shaping
from duel_training.runs.checkpoints import (
    restore_model,
    save_checkpoint,
    save_weights,
    saved_tensors,
)
from duel_training.runs.description import MOST_STEPS, RunDescription, package_versions
from duel_training.runs.folder import RunFolder
from duel_training.runs.logs import CLOCK, STEPS, LogRow, Logs, RowWriter
from duel_training.vec_env import LeanVecEnv

_LOG_ROWS = 100
_INPUT_FIGHTS = 512  # Watched to choose the network's inputs.


class Learner(BaseCallback):
    """A model in training. Making one, or restoring it, writes nothing."""

    def __init__(self, run: RunDescription, problem: Problem, device: str = "cpu") -> None:
        super().__init__()
        self.run, self._problem, self._device = run, problem, find_device(device)
        env = problem.make_env(run.settings["n_envs"])
        self._shaping = Shaping()
        self._env = LeanVecEnv(env, self._rewards, limit_is_draw=problem.limit_is_draw)
        with isolated():
            seed_globals(derive_seed(run.seed, "weights"))
            self.agent = build_model(run, self._env, self._device)
            self._hooks = problem.enrol(self.agent, self._env.env.arena, run.settings)
        self.agent.set_logger(Logger(None, []))
        self.rows: list[LogRow] = []

    @classmethod
    def new(
        cls,
        problem: Problem,
        algo: str | None = None,
        steps: int | None = None,
        seed: int = 0,
        overrides: Mapping[str, Any] | None = None,
        device: str = "cpu",
        allow_help: bool = False,
    ) -> "Learner":
        """A learner for a new run. What is None comes from the problem's recipes.

        With `allow_help`, a run that keeps to a recipe with `may_take_help` can end with some.
        """
        recipe = problem.recipe(algo := algo or next(iter(problem.recipes)))
        stops_early = steps is None and recipe.stops_early
        may_take_help = allow_help and recipe.may_take_help and steps is None and not overrides
        steps = require_whole("steps", recipe.steps if steps is None else steps, 1, MOST_STEPS)
        length, seats = problem.fight_length(), problem.seats
        settings = choose_settings(algo, recipe, steps, overrides or {}, length, seats)
        run = RunDescription(
            algo=algo,
            steps=steps,
            stops_early=stops_early,
            may_take_help=may_take_help,
            seed=require_whole("seed", seed, 0),
            settings=json.loads(json.dumps(settings)),
            inputs=survey_inputs(problem.make_env(_INPUT_FIGHTS).arena, problem.has_sparse_inputs),
            versions=package_versions(),
            **dict(problem.plan),
        )
        return cls(run, problem, device)

    def restore(self, folder: RunFolder) -> None:
        if (path := folder.last_checkpoint) is not None:
            with saved_tensors(path) as saved:
                restore_model(path, saved, self.agent)
                self._hooks.restore(saved["course"])
                self.rows = json.loads(saved["log"])

    def learn(
        self,
        folder: RunFolder | None = None,
        watch: Callable[[Any], None] | None = None,
        callbacks: Sequence[BaseCallback] = (),
    ) -> None:
        """Train up to the target, unless a callback stops it. `watch` gets each updated model."""
        self._folder, self._watch, self._env.tells_all = folder, watch, bool(callbacks)
        self._logs = None if folder is None else Logs(folder.path, self.rows)
        self._writer = RowWriter(self._add_row)
        self._course: object = None  # The state of the hooks, as of the last checkpoint.
        self._seen, self._rows_saved = self.agent.num_timesteps, len(self.rows)
        self._started = time.monotonic() - (self.rows[-1]["time/elapsed"] if self.rows else 0)
        closing_logs = nullcontext() if self._logs is None else closing(self._logs)
        label = f"Training {self.run.algo}"
        unwatched = nullcontext() if callbacks else without_episode_statistics(self.agent)
        with isolated(), closing_logs, unwatched, progress(label, 1) as self._advance:
            self._advance(self._seen / self._end)
            if self._seen < self._end:
                self._start_afresh()
                try:
                    self.agent.learn(
                        self.run.steps - self._seen,
                        [self, *callbacks] if callbacks else self,
                        log_interval=None,
                        reset_num_timesteps=False,
                    )
                except NotFiniteError:
                    raise NotFiniteError(
                        f"training diverged by step {self.agent.num_timesteps:,}: its numbers are"
                        " no longer finite. Start a new run, with a lower learning_rate"
                    ) from None
                finally:
                    self._writer.detach()
                if self._course is not None and len(self.rows) > self._rows_saved:
                    self._save_checkpoint()  # A callback dumped more as the training ended.
        if folder is not None and self._logs is not None:
            self._logs.finish(self.rows)
            help_taken = None
            if self.run.may_take_help and self.agent.num_timesteps >= self._end:
                help_taken = self._problem.rescue(folder, self.agent)
            save_weights(folder.weights, self.agent, help_taken)

    @property
    def _end(self) -> int:
        return final_step(self.run, self.rows)

    def _rewards(self, before: Observations, step: Step) -> Floats:
        return self._shaping.rewards(before, step, self._env.env.arena.observation_names)

    def _on_step(self) -> bool:
        if self._shaping.win_discount < 1:  # SB3 stores these rewards after its callbacks.
            values = self.locals["values"].numpy(force=True).ravel()
            self.locals["rewards"] -= self._shaping.cost_of_waiting(values)
        if self._is_over:  # SB3 lets a callback stop it only after one more step, which is dropped.
            self.agent.num_timesteps = self._seen
        return not self._is_over

    def _on_rollout_start(self) -> None:
        self._writer.attach(self.agent.logger)  # A callback may have set a logger of its own.
        self._after_update()
        self._hooks.before_rollout()
        settings, self._is_over = self.run.settings, self._seen >= self._end
        left = share_left(self.run, self.rows, self._seen)
        self._shaping = Shaping.of(settings, left)
        if (final := settings.get("final_ent_coef")) is not None:
            self.agent.ent_coef = final + (settings["ent_coef"] - final) * left
        if self._end < self.run.steps:
            final = settings["final_learning_rate"]
            rate = final + (settings["learning_rate"] - final) * max(0, left)
            self.agent.lr_schedule = ConstantSchedule(rate)

    def _on_rollout_end(self) -> None:
        self._hooks.after_rollout()

    def _on_training_end(self) -> None:
        self._after_update(is_last=True)

    def _after_update(self, is_last: bool = False) -> None:
        before, steps = self._seen, self.agent.num_timesteps
        if steps == before:
            return
        require_finite(self.agent)
        self._seen, end = steps, self._end
        is_last |= steps >= end
        if self._watch is not None:
            self._watch(self.agent)
        at_log, at_checkpoint = (
            is_last or steps * marks // self.run.steps > before * marks // self.run.steps
            for marks in (_LOG_ROWS, CHECKPOINTS)
        )
        if at_log and self._folder is not None:
            # Most of the learning comes early, so the curve is finer before the first checkpoint.
            self._log(at_checkpoint, at_checkpoint or steps * CHECKPOINTS < self.run.steps, is_last)
        self._advance(steps / self._end - before / end)
        if at_checkpoint:
            self._course = self._hooks.reach_checkpoint()
            self._save_checkpoint()
            self._start_afresh()

    def _save_checkpoint(self) -> None:
        if self._folder is not None and self._logs is not None:
            extras = {"course": self._course, "log": json.dumps(self.rows)}
            save_checkpoint(self._folder.checkpoint(self.agent.num_timesteps), self.agent, extras)
            self._rows_saved = len(self.rows)
            self._logs.write(self.rows)

    def _log(self, at_checkpoint: bool, with_scores: bool, is_last: bool) -> None:
        """Dump our figures through SB3's logger, so that every writer on it gets them."""
        steps = self.agent.num_timesteps
        figures = {STEPS: steps, **self._env.take_episode_means()}
        last_scored = max((row[STEPS] for row in scored_rows(self.rows)), default=0)
        due = (
            steps >= last_scored * self._problem.score_spacing + self._problem.steps_between_scores
        )
        if with_scores and (due or is_last):
            seed = derive_seed(self.run.seed, "learning curve")
            figures |= self._problem.measure(self.agent, seed, is_last)
        if at_checkpoint and self.run.stops_early:
            figures |= review(self.run, [*self.rows, figures], self._problem.ceiling)
        for name, value in figures.items():
            self.logger.record(name, value)
        self.logger.dump(steps)

    def _add_row(self, numbers: LogRow) -> None:
        times: LogRow = {STEPS: self.agent.num_timesteps, CLOCK: time.time()}
        times["time/elapsed"] = time.monotonic() - self._started
        self.rows.append(numbers | times)

    def _start_afresh(self) -> None:
        seed = derive_seed(self.run.seed, "segment", self.agent.num_timesteps)
        seed_globals(seed, self._device)
        self.agent.action_space.seed(seed)
        start_episodes(self.agent, self._env.restart(seed))


def list_callbacks(callback: Any) -> list[BaseCallback]:
    """The callbacks in what SB3's `learn` takes: a callback, a function, or a list of them."""
    if callback is None:
        return []
    given = callback if isinstance(callback, list | tuple) else [callback]
    for each in given:
        if isinstance(each, type) or not (isinstance(each, BaseCallback) or callable(each)):
            raise InputError(f"a callback is an SB3 BaseCallback or a function, not {quote(each)}")
    return [each if isinstance(each, BaseCallback) else ConvertCallback(each) for each in given]
