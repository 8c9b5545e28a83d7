"""The chains that end a run: those that learning reaches, and the one that a search finds."""

import os
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Unpack

import numpy as np

from duel_agents.budget import DEFAULT_BUDGET, Budget
from duel_agents.evaluation.evaluator import Evaluator
from duel_agents.policies.duel import AgentLike, as_player, find_matchup
from duel_agents.policies.global_state import isolated
from duel_agents.scores import Score
from duel_agents.simulation.horizon import cut_off
from duel_env import Chain, InputError, Matchup, Policy
from duel_env.common.arrays import Floats
from duel_env.common.progress import progress
from duel_env.common.seeds import derive_seed
from duel_env.duel.envs.arena import Arena
from duel_env.duel.matchup import AnyPolicy, MatchupArguments
from duel_env.duel.moves import IDLE
from duel_env.duel.policy import RecurrentPolicy
from duel_training.export.baselines import Baselines
from duel_training.loading.runs import load_agent
from duel_training.problems.planning import new_learner
from duel_training.runs.results import Stage

_WATCHED_FIGHTS, _WATCHED_TURNS = 1_024, 200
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


def export_chain(
    agent: AgentLike,
    *,
    refine: bool = False,
    steps: int | None = None,
    seed: int = 0,
    max_turns: int | None = None,
    workers: int | None = None,
    budget: Budget = DEFAULT_BUDGET,
    **where: Unpack[MatchupArguments],
) -> Export:
    """Find a chain for a run's folder, an SB3 model or any other agent. Nothing is written.

    A chain policy trains for `steps` from the agent's move frequencies and from other starts.
    The chain itself comes from a search over whole-percentage chains, as written on the sheet,
    which needs no agent: `duel_agents.distill` shows what the agent learned.
    `refine` adds the solver's search. A run brings its own matchup.
    """
    if isinstance(agent, str | os.PathLike):
        agent = load_agent(agent)
    if not isinstance(policy := as_player(agent), Policy | RecurrentPolicy):
        raise InputError("export_chain takes a run's folder, an SB3 model, a Policy or a function")
    budget = budget.but(export_steps=steps, max_turns=max_turns, workers=workers)
    return export_policy(Baselines(find_matchup(where, agent), seed, budget), policy, refine)


def export_policy(baselines: Baselines, policy: AnyPolicy, refine: bool = False) -> Export:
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
            chain = _train_chain_policy(matchup, start, derive_seed(seed, name), budget)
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
    """A short run gets a short export."""
    return budget.but(export_steps=min(budget.export_steps, max(steps // 4, 4_000)))


def move_frequencies(matchup: Matchup, seed: int, budget: Budget) -> Floats:
    """How often the hero really plays each move, on the turns when it has a choice."""
    arena = Arena(matchup, _WATCHED_FIGHTS, max_turns=cut_off(matchup.pairings, budget))
    arena.start(derive_seed(seed, "frequencies"))
    counts = np.zeros(IDLE)
    for _ in range(_WATCHED_TURNS):
        free = ~arena.forced()
        moves = arena.play(arena.choices(), restart_at_once=True).report["move"]
        counts += np.bincount(moves[free], minlength=IDLE)
    return np.asarray(counts / counts.sum())


def _train_chain_policy(matchup: Matchup, start: Floats, seed: int, budget: Budget) -> Chain:
    learner = new_learner(matchup, "chain-ppo", "basic", budget.export_steps, seed, None, budget)
    learner.agent.policy.start_from((1 - _SMOOTHING) * start + _SMOOTHING / len(start))
    learner.learn()
    learned = np.array(learner.agent.policy.distribution)
    return Chain.from_distribution(np.where(learned < _NEGLIGIBLE, 0, learned))
