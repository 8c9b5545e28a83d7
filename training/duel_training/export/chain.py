"""The chains that end a run: those that learning reaches, a search's, and the best of them."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from duel_agents.budget import Budget
from duel_agents.policies.global_state import isolated
from duel_agents.scores import Gain, Score
from duel_agents.search.playbooks.rollouts import real_moves
from duel_agents.simulation.visits import watch
from duel_env import Chain, Matchup
from duel_env.common.arrays import Floats
from duel_env.common.seeds import derive_seed
from duel_env.duel.matchup import AnyPolicy
from duel_env.duel.moves import Move
from duel_training.baselines.duel import Baselines
from duel_training.learning.learner import Learner
from duel_training.learning.problem import Problem
from duel_training.runs.results import Stage

_WATCHED_TURNS = 50_000
_SMOOTHING = 0.12  # Gradients cannot revive a move that starts at 0.
_NEGLIGIBLE = 0.01
_CLOSE = 0.01  # A chain policy that ends this near the search's chain needs no other start.
_ROUNDING = 1e-9  # Exact scores this close are equal.
_REFINING = 4  # Times the turns of a search.
_CHOOSING = "export"  # The dice on which a chain is chosen.

IMITATED, SEARCHED, REFINED = "move frequencies", "search on the simulator", "longer search"
_LEARNED, _HELPED = "chain policy from", "search from the best chain policy"


@dataclass(frozen=True)
class Export:
    """The best chain of all the `stages`, and the label of the one that is its `origin`.

    Its score is exact, or else from fights that did not choose it.
    """

    chain: Chain
    result: Score
    stages: tuple[Stage, ...]
    origin: str = SEARCHED

    @property
    def chain_score(self) -> float:
        return self.result.score

    @property
    def learned_chain(self) -> Chain:
        """The best that reinforcement learning reached."""
        learned = (stage for stage in self.stages if stage.label.startswith(_LEARNED))
        return max(learned, key=lambda stage: stage.result.score).chain

    @property
    def used_learned_chain(self) -> bool:
        """Whether the chain is that one, or a search went on from it."""
        return self.origin == _HELPED or self.origin.startswith(_LEARNED)


def candidate_chains(
    problem: Problem, baselines: Baselines, policy: AnyPolicy, refine: bool = False
) -> dict[str, Chain]:
    """What each way to a chain reaches. `problem` is the one that chain policies train on."""
    matchup, seed, budget = baselines.matchup, baselines.seed, baselines.budget

    def score(chain: Chain) -> Score:
        return baselines.simulated_score(chain, _CHOOSING)

    with isolated():
        frequencies = move_frequencies(matchup.played_by(policy), seed, budget)
    starts = {
        "the frequencies": frequencies,
        "the sheet": np.array(matchup.hero.behaviour.distribution),
        "even odds": np.full(4, 0.25),
    }
    learned = {}
    for name, start in starts.items():
        chain = _train_chain_policy(problem, start, derive_seed(seed, name), budget)
        learned[f"{_LEARNED} {name}"] = chain
        if score(chain).score > score(baselines.search()).score - _CLOSE:
            break
    found = {SEARCHED: (searched := baselines.search())}
    best = max(learned.values(), key=lambda chain: score(chain).score)
    if Gain.between(score(searched), score(best)).is_clear_rise:
        found[_HELPED] = baselines.search(best, searched)
    if refine:
        longer = budget.but(search_turns=_REFINING * budget.search_turns)
        found[REFINED] = Baselines(matchup, seed, longer).search(best, *found.values())
    return {IMITATED: Chain.from_distribution(frequencies)} | learned | found


def choose_chain(
    baselines: Baselines, candidates: Mapping[str, Chain], rivals: Sequence[tuple[str, Chain]] = ()
) -> Export:
    """The last search's chain, unless another candidate or one of `rivals` is clearly better."""
    labelled = [*candidates.items(), *rivals]
    scores = baselines.scores([chain for _, chain in labelled], _CHOOSING)
    stages = [
        Stage(label=label, chain=chain, result=score)
        for (label, chain), score in zip(labelled, scores, strict=True)
    ]
    chosen, best = stages[len(candidates) - 1], max(stages, key=lambda stage: stage.result.score)
    gain = Gain.between(chosen.result, best.result)
    if gain.is_clear_rise and gain.value > _ROUNDING:
        chosen = best
    [result] = baselines.scores([chosen.chain])
    return Export(chosen.chain, result, tuple(stages[: len(candidates)]), chosen.label)


def origin_in_words(label: str) -> str:
    """Where an exported chain came from."""
    if label.startswith(_LEARNED):
        return "learned by RL"
    known = {
        SEARCHED: "found by a search",
        REFINED: "found by a longer search",
        _HELPED: "found by a search from RL's chain",
        IMITATED: "made of the agent's move frequencies",
    }
    return known.get(label, f"listed as '{label}'")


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
