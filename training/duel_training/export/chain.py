"""Choosing the chain to export, among those that learning reached and those that a search finds.

A chain is the game's own kind of script: fixed probabilities for the four moves, whatever the
state. The original game knows only chains, so a run ends by exporting one: the best that it met for
its hero.

Each way to a candidate is a stage: the agent's move frequencies, a chain policy (an actor that
ignores the state, trained by PPO), or a search on the simulator. `Baselines` runs those searches
and scores the chains.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from duel_agents.scores import Gain, Score
from duel_env import Chain
from duel_training.baselines.duel import FOR_CHOOSING, Baselines
from duel_training.runs.results import Stage, StageLabel

_ROUNDING = 1e-9  # Exact scores this close are equal: a sure win can come out as 1 - 2e-15.
_REFINING = 4  # A longer search has this many times the turns.

_CHAIN_POLICIES = (StageLabel.FROM_FREQUENCIES, StageLabel.FROM_SHEET, StageLabel.FROM_UNIFORM)
# Each of these starts from the chains of those before it.
_SEARCHES = (StageLabel.SEARCH, StageLabel.SEARCH_FROM_RL, StageLabel.LONGER_SEARCH)
_ORIGINS = {
    StageLabel.FREQUENCIES: "made of the agent's move frequencies",
    **dict.fromkeys(_CHAIN_POLICIES, "learned by RL"),
    StageLabel.SEARCH: "found by a search",
    StageLabel.SEARCH_FROM_RL: "found by a search from RL's chain",
    StageLabel.LONGER_SEARCH: "found by a longer search",
}


@dataclass(frozen=True)
class Export:
    """The best chain that an export found.

    Attributes:
        chain: That chain.
        result: Its score, which is exact, or else from fights that did not choose it.
        stages: Each candidate: how it was found, its chain and its score.
        origin: The label of the stage that the chain comes from.
    """

    chain: Chain
    result: Score
    stages: tuple[Stage, ...]
    origin: str = StageLabel.SEARCH

    @property
    def chain_score(self) -> float:
        """The chain's chance of a win, plus half that of a draw."""
        return self.result.score

    @property
    def learned_chain(self) -> Chain:
        """The best chain that a chain policy reached by reinforcement learning."""
        learned = (stage for stage in self.stages if stage.label in _CHAIN_POLICIES)
        return max(learned, key=lambda stage: stage.result.score).chain

    @property
    def used_learned_chain(self) -> bool:
        """Whether `chain` comes from a chain policy, or from a search that started at one."""
        return self.origin in (*_CHAIN_POLICIES, StageLabel.SEARCH_FROM_RL)


class _Contender(NamedTuple):
    label: str
    chain: Chain
    result: Score


def with_searches(
    baselines: Baselines, learned: Mapping[StageLabel, Chain], *, refine: bool = False
) -> dict[StageLabel, Chain]:
    """The candidates for export: the `learned` chains, followed by those that searches find.

    The first search needs no agent. If a chain policy is clearly ahead of it, another starts from
    there. With `refine`, a longer one starts from all of these.
    """

    def score(chain: Chain) -> Score:
        return baselines.simulated_score(chain, FOR_CHOOSING)

    searched = baselines.search()
    found = {StageLabel.SEARCH: searched}
    from_policies = [chain for stage, chain in learned.items() if stage in _CHAIN_POLICIES]
    best_learned = max(from_policies, key=lambda chain: score(chain).score)
    if Gain.between(score(searched), score(best_learned)).is_clear_rise:
        found[StageLabel.SEARCH_FROM_RL] = baselines.search(best_learned, searched)
    if refine:
        budget = baselines.budget.but(search_turns=_REFINING * baselines.budget.search_turns)
        longer = Baselines(baselines.matchup, baselines.seed, budget)
        found[StageLabel.LONGER_SEARCH] = longer.search(best_learned, *found.values())
    return {**learned, **found}


def last_search(candidates: Mapping[StageLabel, Chain]) -> StageLabel:
    """The search that had the chains of all the others to start from."""
    return next(stage for stage in reversed(_SEARCHES) if stage in candidates)


def choose_chain(
    baselines: Baselines,
    candidates: Mapping[StageLabel, Chain],
    rivals: Sequence[tuple[str, Chain]] = (),
) -> Export:
    """Choose the last search's chain, unless another is clearly better.

    Args:
        baselines: They score the chains.
        candidates: The chain of each stage of the export.
        rivals: Other chains that may win, such as the hero's own, with their labels.

    Returns:
        The chosen chain, scored again on other fights.
    """
    labelled = [*candidates.items(), *rivals]
    scores = baselines.scores([chain for _, chain in labelled], FOR_CHOOSING)
    contenders = [
        _Contender(label, chain, score)
        for (label, chain), score in zip(labelled, scores, strict=True)
    ]
    own = {each.label: each for each in contenders if isinstance(each.label, StageLabel)}
    chosen = own[last_search(candidates)]
    best = max(contenders, key=lambda each: each.result.score)
    gain = Gain.between(chosen.result, best.result)
    if gain.is_clear_rise and gain.value > _ROUNDING:
        chosen = best
    [result] = baselines.scores([chosen.chain])
    stages = tuple(
        Stage(label=str(label), chain=each.chain, result=each.result) for label, each in own.items()
    )
    return Export(chain=chosen.chain, result=result, stages=stages, origin=chosen.label)


def origin_in_words(origin: str) -> str:
    """Where an exported chain came from: one of the stages, or a rival with that label."""
    return _ORIGINS[origin] if isinstance(origin, StageLabel) else f"listed as '{origin}'"
