"""The training loop of both games: schedules, logs, checkpoints and resuming.

At each checkpoint the fights restart and every generator is seeded from the run's seed and the
step. So a resumed run goes on exactly as it would have, and no generator's state is stored.
"""

import json
import time
from collections.abc import Callable, Mapping, Sequence
from contextlib import ExitStack, closing
from typing import Any, cast

from stable_baselines3.common.callbacks import BaseCallback, ConvertCallback
from stable_baselines3.common.logger import Logger
from stable_baselines3.common.utils import ConstantSchedule
from stable_baselines3.common.vec_env import VecEnv

from duel_agents.policies.global_state import isolated, seed_globals
from duel_agents.policies.models import NotFiniteError, require_finite
from duel_agents.policies.sb3_internals import start_episodes, without_episode_statistics
from duel_env.base.arena import Step
from duel_env.common.arrays import Floats, Observations
from duel_env.common.errors import InputError, require_whole
from duel_env.common.progress import progress
from duel_env.common.seeds import derive_seed
from duel_env.common.text import quote
from duel_training.inputs import survey_inputs
from duel_training.learning.devices import find_device
from duel_training.learning.early_stopping import review, share_left
from duel_training.learning.models import build_model
from duel_training.learning.problem import Problem
from duel_training.learning.recipes import CHECKPOINTS
from duel_training.learning.settings import choose_settings
from duel_training.learning.shaping import Shaping
from duel_training.learning.wrapping import OutsideWrapper, WrappedGame, Wrapper, name_of
from duel_training.runs.checkpoints import (
    restore_model,
    save_checkpoint,
    saved_tensors,
)
from duel_training.runs.curve import scored_rows
from duel_training.runs.description import MOST_STEPS, RunDescription, package_versions
from duel_training.runs.folder import RunFolder
from duel_training.runs.logs import CLOCK, STEPS, LogRow, Logs, RowWriter, final_step
from duel_training.vec_env import LeanVecEnv

_LOG_ROWS = 100  # Evenly spaced over a run.
_INPUT_FIGHTS = 512  # Watched to choose the network's inputs.


class Learner(BaseCallback):
    """An SB3 model in training, and the callback that runs our part of its loop.

    Making one, or restoring it, writes nothing.

    Args:
        run: What to train, and how.
        problem: What it learns.
        device: Where PyTorch learns.
        wrapper: The user's, around the environment that it trains on.

    Attributes:
        run: The algorithm, its settings, the steps and the seed.
        agent: The SB3 model.
        rows: The log so far.
    """

    def __init__(
        self,
        run: RunDescription,
        problem: Problem,
        device: str = "cpu",
        wrapper: Wrapper | None = None,
    ) -> None:
        super().__init__()
        self.run = run
        self.rows: list[LogRow] = []
        self._problem = problem
        self._device = find_device(device)
        self._shaping = Shaping()
        self._hooks = problem.new_hooks()
        env = problem.make_env(run.settings["n_envs"], **self._hooks.env_arguments())
        adapter = LeanVecEnv if wrapper is None else WrappedGame
        self._env = adapter(env, self._rewards, limit_is_draw=problem.limit_is_draw)
        self._is_wrapped = wrapper is not None
        self._env.restart(seed=0)
        with isolated():
            stepped: VecEnv = self._env
            if wrapper is not None:
                stepped = OutsideWrapper(cast(WrappedGame, self._env), wrapper)
                stepped.reset()  # A wrapper that will be refused is refused before a run is made.
            seed_globals(derive_seed(run.seed, "weights"))
            self.agent = build_model(run, stepped, self._device)
            self._hooks.attach(self.agent, env.arena, run.settings)
        self.agent.set_logger(Logger(None, []))

    @classmethod
    def new(
        cls,
        problem: Problem,
        *,
        algo: str | None = None,
        steps: int | None = None,
        seed: int = 0,
        overrides: Mapping[str, Any] | None = None,
        device: str = "cpu",
        wrapper: Wrapper | None = None,
        allow_help: bool = False,
    ) -> "Learner":
        """A learner for a new run.

        Args:
            problem: What it learns.
            algo: Default: that of the problem's first recipe.
            steps: Default: the recipe's, which may also let the run stop early.
            seed: Of the weights, the fights and the sampled actions.
            overrides: Settings that replace the recipe's.
            device: Where PyTorch learns.
            wrapper: The user's, around the environment that it trains on.
            allow_help: Whether a run that keeps to a recipe with `may_take_help` is marked so.
        """
        algo = algo or next(iter(problem.recipes))
        recipe = problem.recipe(algo)
        has_usual_steps = steps is None
        steps = require_whole("steps", recipe.steps if steps is None else steps, 1, MOST_STEPS)
        settings = choose_settings(
            algo,
            recipe,
            steps=steps,
            overrides=overrides or {},
            fight_length=problem.fight_length(),
            seats=problem.seats,
        )
        seed = require_whole("seed", seed, 0)
        surveyed = problem.make_env(_INPUT_FIGHTS, **problem.new_hooks().env_arguments())
        keeps_to_recipe = has_usual_steps and not overrides and wrapper is None
        run = RunDescription(
            algo=algo,
            steps=steps,
            stops_early=recipe.stops_early and has_usual_steps,
            may_take_help=allow_help and recipe.may_take_help and keeps_to_recipe,
            wrapper=name_of(wrapper),
            seed=seed,
            settings=json.loads(json.dumps(settings)),  # As a resumed run will read them.
            inputs=survey_inputs(surveyed.arena, problem.has_sparse_inputs),
            versions=package_versions(),
            **dict(problem.plan),
        )
        return cls(run, problem, device, wrapper)

    @property
    def has_reached_its_end(self) -> bool:
        """False until then, and so after a callback has stopped the learning."""
        return bool(self.agent.num_timesteps >= self._end)

    def restore(self, folder: RunFolder) -> None:
        """Go back to the folder's last checkpoint, if it has one."""
        if (path := folder.last_checkpoint) is not None:
            with saved_tensors(path) as saved:
                restore_model(path, saved, self.agent)
                self._hooks.restore(saved["course"])
                self.rows = json.loads(saved["log"])

    def learn(
        self,
        folder: RunFolder | None = None,
        *,
        watch: Callable[[Any], None] | None = None,
        callbacks: Sequence[BaseCallback] = (),
        ceiling: Callable[[], float] | None = None,
    ) -> None:
        """Train up to the run's last step, unless a callback stops it.

        Args:
            folder: Where the log and the checkpoints go. With None there are neither.
            watch: It is given the model after each update.
            callbacks: The user's.
            ceiling: Gives the best score to expect, for a run that may stop early. Default: 1.
        """
        self._folder = folder
        self._watch = watch
        self._ceiling = ceiling or (lambda: 1.0)
        self._env.tells_all = bool(callbacks) or self._is_wrapped
        self._logs = None if folder is None else Logs(folder.path, self.rows)
        self._writer = RowWriter(self._add_row)
        self._hooks_state: object = None  # As of the last checkpoint.
        self._steps_done = self.agent.num_timesteps  # As of the last update.
        self._rows_saved = len(self.rows)
        seconds_before = self.rows[-1]["time/elapsed"] if self.rows else 0
        self._started = time.monotonic() - seconds_before
        with ExitStack() as stack:
            stack.enter_context(isolated())
            if self._logs is not None:
                stack.enter_context(closing(self._logs))
            if not callbacks:
                stack.enter_context(without_episode_statistics(self.agent))
            self._advance = stack.enter_context(progress(f"Training {self.run.algo}", 1))
            self._advance(self._steps_done / self._end)
            if not self.has_reached_its_end:
                self._run_sb3(callbacks)
        if self._logs is not None:
            self._logs.finish(self.rows)

    def _run_sb3(self, callbacks: Sequence[BaseCallback]) -> None:
        self._start_afresh()
        try:
            self.agent.learn(
                self.run.steps - self._steps_done,
                callback=[self, *callbacks] if callbacks else self,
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
        if self._hooks_state is not None and len(self.rows) > self._rows_saved:
            self._save_checkpoint()  # A callback dumped more as the training ended.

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
            self.agent.num_timesteps = self._steps_done
        return not self._is_over

    def _on_rollout_start(self) -> None:
        self._writer.attach(self.agent.logger)  # A callback may have set a logger of its own.
        self._after_update()
        self._hooks.before_rollout()
        self._is_over = self.has_reached_its_end
        self._follow_schedules()

    def _follow_schedules(self) -> None:
        """Set the shaping and the entropy bonus for the next rollout."""
        settings = self.run.settings
        left = share_left(self.run, self.rows, self._steps_done)
        self._shaping = Shaping.of(settings, left)
        final_ent_coef = settings.get("final_ent_coef")
        if final_ent_coef is not None:
            self.agent.ent_coef = final_ent_coef + (settings["ent_coef"] - final_ent_coef) * left
        if self._end < self.run.steps:  # SB3's own schedule would not reach its end in time.
            final_rate = settings["final_learning_rate"]
            rate = final_rate + (settings["learning_rate"] - final_rate) * max(0, left)
            self.agent.lr_schedule = ConstantSchedule(rate)

    def _on_rollout_end(self) -> None:
        self._hooks.after_rollout()

    def _on_training_end(self) -> None:
        self._after_update(is_last=True)

    def _after_update(self, is_last: bool = False) -> None:
        """Log, and save a checkpoint, if the steps since the last update make either due."""
        before = self._steps_done
        steps = self.agent.num_timesteps
        if steps == before:
            return
        require_finite(self.agent)
        self._steps_done = steps
        share_before = before / self._end  # The log below may bring the end forward.
        is_last = is_last or self.has_reached_its_end
        if self._watch is not None:
            self._watch(self.agent)

        def has_passed_one_of(marks: int) -> bool:
            """Of so many marks, evenly spaced over the run."""
            return bool(steps * marks // self.run.steps > before * marks // self.run.steps)

        at_checkpoint = is_last or has_passed_one_of(CHECKPOINTS)
        if self._folder is not None and (is_last or has_passed_one_of(_LOG_ROWS)):
            self._log(at_checkpoint=at_checkpoint, is_last=is_last)
        self._advance(steps / self._end - share_before)
        if at_checkpoint:
            self._hooks_state = self._hooks.reach_checkpoint()
            self._save_checkpoint()
            self._start_afresh()

    def _save_checkpoint(self) -> None:
        if self._folder is not None and self._logs is not None:
            extras = {"course": self._hooks_state, "log": json.dumps(self.rows)}
            save_checkpoint(self._folder.checkpoint(self.agent.num_timesteps), self.agent, extras)
            self._rows_saved = len(self.rows)
            self._logs.write(self.rows)

    def _log(self, *, at_checkpoint: bool, is_last: bool) -> None:
        """Dump our figures through SB3's logger, so that every writer on it gets them."""
        steps = self.agent.num_timesteps
        figures = {STEPS: steps, **self._env.take_episode_means()}
        # Most of the learning comes early, so the curve is finer before the first checkpoint.
        is_early = steps * CHECKPOINTS < self.run.steps
        if is_last or ((at_checkpoint or is_early) and self._is_score_due()):
            seed = derive_seed(self.run.seed, "learning curve")
            figures |= self._problem.measure(self.agent, seed, is_last=is_last)
        if at_checkpoint and self.run.stops_early:
            figures |= review(self.run, [*self.rows, figures], self._ceiling)
        for name, value in figures.items():
            self.logger.record(name, value)
        self.logger.dump(steps)

    def _is_score_due(self) -> bool:
        last_scored = max((row[STEPS] for row in scored_rows(self.rows)), default=0)
        due_at = last_scored * self._problem.score_spacing + self._problem.steps_between_scores
        return bool(self.agent.num_timesteps >= due_at)

    def _add_row(self, numbers: LogRow) -> None:
        times: LogRow = {STEPS: self.agent.num_timesteps, CLOCK: time.time()}
        times["time/elapsed"] = time.monotonic() - self._started
        self.rows.append(numbers | times)

    def _start_afresh(self) -> None:
        """Restart the fights and seed every generator, as a run that resumed here would."""
        seed = derive_seed(self.run.seed, "segment", self.agent.num_timesteps)
        seed_globals(seed, self._device)
        self.agent.action_space.seed(seed)
        self._env.restart(seed)
        start_episodes(self.agent, self.agent.env.catch_up())


def list_callbacks(callback: Any) -> list[BaseCallback]:
    """The callbacks in what SB3's `learn` takes: a callback, a function, or a list of them."""
    if callback is None:
        return []
    given = callback if isinstance(callback, list | tuple) else [callback]
    for each in given:
        if isinstance(each, type) or not (isinstance(each, BaseCallback) or callable(each)):
            raise InputError(f"a callback is an SB3 BaseCallback or a function, not {quote(each)}")
    return [each if isinstance(each, BaseCallback) else ConvertCallback(each) for each in given]
