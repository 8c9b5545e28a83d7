"""A trial's clock, its curve, and when it first came close to perfect play."""

import time
from typing import Any

from duel_agents.scores import Score
from duel_env.common.errors import require_whole
from duel_training.sweeps.curves import CurvePoint
from duel_training.sweeps.results import Outcome
from duel_training.sweeps.scorers import Scorer

TARGET_REGRET = 0.05

_LEAST_GROWTH = 1.1  # Of the steps, from one point of the curve to the next.
_SLACK = 0.01  # By which a quick estimate may fall short of the target, and still be checked.


class Stopwatch:
    """CPU time since it was made. Scoring is off the clock.

    Attributes:
        curve: The agent's quick scores so far.
        reached: The steps and the seconds after which its regret was first within the target.
    """

    def __init__(self, scorer: Scorer[Any], seed: int) -> None:
        self.curve: list[CurvePoint] = []
        self.reached: tuple[int, float] | None = None
        self._scorer = scorer
        self._problem = scorer.problem
        self._optimum = scorer.curve_optimum()
        self._seed = seed
        self._started = time.process_time()

    @property
    def seconds(self) -> float:
        return time.process_time() - self._started

    def check(self, steps: int, agent: Any) -> None:
        """What an algorithm calls as `task.report`."""
        require_whole("the steps that are reported", steps, 0)
        growth = max(_LEAST_GROWTH, self._problem.score_spacing)
        is_due = not self.curve or steps > self.curve[-1].steps * growth
        is_cheap = self._problem.score_spacing == 1
        looks_for_target = is_cheap and not self.reached and self._optimum is not None
        if not (is_due or looks_for_target):
            return
        seconds = self.seconds
        self._measure(steps, seconds, self._problem.as_policy(agent), is_point=is_due)
        self._started = time.process_time() - seconds

    def stop(self, steps: int, seconds: float, policy: Any, final: Outcome) -> None:
        """End the curve on the agent's final score, unless that is on other levels."""
        if self._scorer.curve_split is None:
            self._add_point(steps, seconds, final.agent_score, final.ci95)
            self._note_if_reached(steps, seconds, final.agent_score)
        else:
            self._measure(steps, seconds, policy, is_point=True)

    def _measure(self, steps: int, seconds: float, policy: Any, *, is_point: bool) -> None:
        estimate = self._problem.estimate(policy, self._seed)
        if is_point:
            self._add_point(steps, seconds, estimate.score, estimate.ci95)
        if self._may_have_reached(estimate):
            self._note_if_reached(steps, seconds, self._scorer.score(policy, self._seed).score)

    def _may_have_reached(self, estimate: Score) -> bool:
        """A quick estimate rules out most agents; only the score that counts rules one in."""
        if self.reached or self._optimum is None:
            return False
        highest = max(estimate.ci95 or (estimate.score,)) + _SLACK
        return estimate.stalls or highest >= self._optimum - TARGET_REGRET

    def _note_if_reached(self, steps: int, seconds: float, score: float) -> None:
        if self._optimum is not None and score >= self._optimum - TARGET_REGRET:
            self.reached = self.reached or (steps, seconds)

    def _add_point(
        self, steps: int, seconds: float, score: float, ci95: tuple[float, float] | None
    ) -> None:
        low, high = ci95 or (score, score)
        interval = (low, high)
        regret = None
        if self._optimum is not None:
            interval = (self._optimum - high, self._optimum - low)
            regret = self._optimum - score
        point = CurvePoint(
            steps=steps,
            cpu_seconds=seconds,
            regret=regret,
            ci95=interval,
            score=score,
            split=self._scorer.curve_split,
        )
        self.curve = [*(each for each in self.curve if each.steps < steps), point]
