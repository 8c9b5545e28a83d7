"""Comparing variants of a hero, each on its best chain, without being misled by a search's luck.

Two searches seldom end on the same chain, and one may fall a little short. That would show as a
gain or a loss where the sheets make no difference, so both chains are scored on both sheets.
"""

from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property
from typing import NamedTuple

from duel_agents.analysis.field import Field, Record
from duel_agents.scores import NOTABLE, Gain, Score
from duel_env import Chain, Hero, Rules
from duel_env.common.language import tr

_WORTH_A_CHANGE = NOTABLE / 2  # Of score. For less, a sheet keeps the chain that its search found.


class Variant:
    """A sheet in a field, with the best chain known for it.

    Args:
        field: Its opponents and rules, and the seed of its fights.
        hero: The sheet, on the chain that a search found.
        share: The part of the budget's fights that a score gets.
    """

    def __init__(self, field: Field, hero: Hero, share: float = 1) -> None:
        self.field = field
        self.hero = hero
        self.share = share
        self._records: dict[Chain, Record] = {}

    @property
    def chain(self) -> Chain:
        return self.hero.behaviour

    @property
    def result(self) -> Score:
        return self.score(self.chain)

    @property
    def against(self) -> dict[str, Score]:
        return self._record(self.chain).against

    @cached_property
    def replayed(self) -> "Variant":
        """The same sheet in other fights. Its `score` of a chain confirms what the first showed."""
        return Variant(self.field.reseeded("confirmation"), self.hero, self.share)

    def score(self, chain: Chain) -> Score:
        """The sheet's score on any chain."""
        return self._record(chain).result

    def consider(self, chain: Chain) -> bool:
        """Take the chain if it is clearly better, in two samples. Returns whether it is."""
        for sample in (self, self.replayed):
            gain = Gain.between(sample.score(self.chain), sample.score(chain))
            if not (gain.is_clear_rise and gain.value >= _WORTH_A_CHANGE):
                return False
        self.hero = self.hero.with_chain(chain)
        return True

    def _record(self, chain: Chain) -> Record:
        if chain not in self._records:
            self._records[chain] = self.field.score(self.hero.with_chain(chain), self.share)
        return self._records[chain]


class Change(NamedTuple):
    """Another sheet for the hero, on the chain to start searching from, and perhaps other rules."""

    hero: Hero
    rules: Rules | None = None


class Comparison(NamedTuple):
    """A changed hero on its best chain, and what it gains over the unchanged one on its own."""

    variant: Variant
    gain: Gain


def try_changes(
    base: Variant, changes: Sequence[Change], *, effort: float, starts: Sequence[Chain] = ()
) -> list[Comparison]:
    """Search a chain for each change, and compare it with the unchanged hero.

    Args:
        base: The unchanged hero, on its best chain. It may take a better one that a change finds,
            so read its chain and its score after this call.
        changes: What to try.
        effort: The share of a full search's turns that each change gets.
        starts: More chains for each search to start from.

    Returns:
        A comparison for each change, in their order.
    """

    def search(field: Field, change: Change) -> Variant:
        field = replace(field, rules=change.rules or field.rules)
        return Variant(field, field.adapt(change.hero, effort, starts), base.share)

    variants = base.field.each(tr("Trying changes"), search, changes)
    return list(map(Comparison, variants, compare_variants(base, variants)))


def compare_variants(base: Variant, variants: Sequence[Variant]) -> list[Gain]:
    """What each variant gains over `base`.

    A sheet first takes the other's chain if that is clearly better for it, so read their chains
    and scores after this call.

    Args:
        base: The unchanged hero, on its best chain.
        variants: The changed ones, each on the chain that its search found.

    Returns:
        The gain of each, as `gain_between` gives it.
    """
    # A variant keeps its scores, so this finds all that the steps below need, on every core.
    base.score(base.chain)
    base.field.each(tr("Scoring"), lambda _, variant: gain_between(base, variant), variants)
    for variant in variants:  # This acts only if the full search has missed a better chain.
        base.consider(variant.chain)
    for variant in variants:
        if all(variant.score(chain) == base.score(chain) for chain in (base.chain, variant.chain)):
            variant.hero = variant.hero.with_chain(base.chain)  # The change never came up.
        variant.consider(base.chain)
    return [gain_between(base, variant) for variant in variants]


def gain_between(before: Variant, after: Variant) -> Gain:
    """The difference between their scores, with an interval that covers the searches' luck too.

    So a gain is clear only if it also is when each sheet plays the better of the two chains.
    """
    own = Gain.between(before.result, after.result)
    crossed = gain_on_best_of([before.chain, after.chain], before, after)
    ends = [*(own.ci95 or ()), *(crossed.ci95 or ())]
    return Gain(own.value, (min(ends), max(ends)))


def gain_on_best_of(chains: Sequence[Chain], before: Variant, after: Variant) -> Gain:
    """The gain from one sheet to the other, when each plays the best of the same chains."""
    best_before = max(map(before.score, chains), key=lambda result: result.score)
    best_after = max(map(after.score, chains), key=lambda result: result.score)
    return Gain.between(best_before, best_after)
