"""The chains that end a run: those that learning reaches, and the one that a search finds."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from duel_agents.budget import Budget
from duel_agents.evaluation.evaluator import Evaluator
from duel_agents.policies.global_state import isolated
from duel_agents.scores import Score
from duel_agents.search.playbooks.rollouts import real_moves
from duel_agents.simulation.visits import watch
from duel_env import Chain, Matchup
from duel_env.common.arrays import Floats
from duel_env.common.progress import progress
from duel_env.common.seeds import derive_seed
from duel_env.duel.matchup import AnyPolicy
from duel_env.duel.moves import Move
from duel_training.export.baselines import Baselines
from duel_training.learning.learner import Learner
from duel_training.learning.problem import Problem
from duel_training.runs.results import Stage

_WATCHED_TURNS = 200_000
_SMOOTHING = 0.12  # Gradients cannot revive a move that starts at 0.
_NEGLIGIBLE = 0.01
_LEARNED, _HELPED = "chain policy from", "search from the best chain policy"


@dataclass(frozen=True)
class Export:
    """The chain, its score on fights that did not choose it, and what each stage reached."""

    chain: Chain
    result: Score
    stages: tuple[Stage, ...]

    @property
    def chain_score(self) -> float:
        return self.result.score

    @property
    def learned_chain(self) -> Chain:
        """The best that reinforcement learning reached."""
        return _best_learned(self.stages).chain

    @property
    def used_learned_chain(self) -> bool:
        """Whether the search fell short of that chain, and went on from it."""
        return any(stage.label == _HELPED for stage in self.stages)


def export_policy(
    problem: Problem, baselines: Baselines, policy: AnyPolicy, refine: bool = False
) -> Export:
    """The stages of an export. `problem` is the matchup's, for chain policies to train on."""
    matchup, seed, budget = baselines.matchup, baselines.seed, baselines.budget
    evaluator = Evaluator(derive_seed(seed, "export"), budget)

    def stage(label: str, chain: Chain) -> Stage:
        return Stage(label=label, chain=chain, result=evaluator.score(matchup.played_by(chain)))

    with isolated():
        frequencies = move_frequencies(matchup.played_by(policy), seed, budget)
    stages = [stage("move frequencies", Chain.from_distribution(frequencies))]
    starts = {
        "the frequencies": frequencies,
        "the sheet": np.array(matchup.hero.behaviour.distribution),
        "even odds": np.full(4, 0.25),
    }
    with progress("Exporting", len(starts) + 1) as advance:
        for name, start in starts.items():
            chain = _train_chain_policy(problem, start, derive_seed(seed, name), budget)
            stages.append(stage(f"{_LEARNED} {name}", chain))
            advance(1)
        stages.append(stage("search on the simulator", baselines.search(matchup.hero.behaviour)))
    if (learned := _best_learned(stages)).result.score > max(stages[-1].result.ci95 or ()):
        stages.append(stage(_HELPED, baselines.search(learned.chain, stages[-1].chain)))
    if refine:
        refined = baselines.solved_chain(stages[-1].chain)[0]
        stages.append(stage("refined by the solver", refined))
    return Export(stages[-1].chain, stages[-1].result, tuple(stages))


def _best_learned(stages: Sequence[Stage]) -> Stage:
    learned = (stage for stage in stages if stage.label.startswith(_LEARNED))
    return max(learned, key=lambda stage: stage.result.score)


def after_training(budget: Budget, steps: int) -> Budget:
    """The budget of an export: a short run gets a short one."""
    return budget.but(export_steps=min(budget.export_steps, max(steps // 4, 4_000)))


def move_frequencies(matchup: Matchup, seed: int, budget: Budget) -> Floats:
    """How often the hero really plays each move, on the turns when it has a choice."""
    visits = watch(matchup, _WATCHED_TURNS, derive_seed(seed, "frequencies"), budget)
    moves = real_moves(visits.fighters)
    counts = np.bincount(moves.ravel(), visits.probabilities.ravel(), len(Move))
    return np.asarray(counts / counts.sum())


def _train_chain_policy(problem: Problem, start: Floats, seed: int, budget: Budget) -> Chain:
    learner = Learner.new(problem, "chain-ppo", budget.export_steps, seed)
    learner.agent.policy.start_from((1 - _SMOOTHING) * start + _SMOOTHING / len(start))
    learner.learn()
    learned = np.array(learner.agent.policy.distribution)
    return Chain.from_distribution(np.where(learned < _NEGLIGIBLE, 0, learned))
