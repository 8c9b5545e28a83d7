"""What a change to a hero's sheet, its stats and powers, does to a matchup.

A change may call for another chain, so one is searched for both before and after it.
"""

from dataclasses import dataclass
from typing import Any, Unpack

from duel_agents.analysis.field import Field
from duel_agents.analysis.variants import Change, Variant, try_changes
from duel_agents.budget import DEFAULT_BUDGET, Budget
from duel_agents.keywords import takes_matchup
from duel_agents.policies.duel import find_matchup
from duel_agents.scores import Gain, Score, by_opponent
from duel_agents.wording import Report, subjects
from duel_env import Chain, Hero, InputError, Matchup
from duel_env.common.language import tr
from duel_env.common.text import quote
from duel_env.duel.changes import Changes, changed
from duel_env.duel.matchup import MatchupArguments

_EFFORT = 0.5  # The share of a full search's turns that the changed sheet gets.


@dataclass(frozen=True)
class WhatIf:
    """A hero before and after a change, each time on the best chain found.

    Attributes:
        matchup: The matchup as it was given.
        hero_before: The unchanged hero, on its best chain.
        hero: The changed hero, on its best chain.
        before: The score of `hero_before`.
        result: The score of `hero`.
        as_written: The scores before and after the change, on the chain that the hero came with.
        against_before: The score of `hero_before` against each opponent.
        against: That of `hero`.
        gain: `result` minus `before`. Its interval covers the randomness of the searches too, and
            is None if the change never came up in a fight.
    """

    matchup: Matchup
    hero_before: Hero
    hero: Hero
    before: Score
    result: Score
    as_written: tuple[Score, Score]
    against_before: dict[str, Score]
    against: dict[str, Score]
    gain: Gain

    @property
    def score_before(self) -> float:
        """The score of `before`."""
        return self.before.score

    @property
    def score(self) -> float:
        """The score of `result`."""
        return self.result.score

    @property
    def chain(self) -> Chain:
        """The changed hero's best chain."""
        return self.hero.behaviour

    @property
    def answer(self) -> str:
        """What the change does, in one sentence."""
        return subjects.what_if.answer(self)

    def report(self) -> Report:
        """The answer, the chains before and after, and the gain against each opponent."""
        return subjects.what_if.report(self)

    def to_json(self) -> dict[str, Any]:
        """The scores, the chains and the gain, ready for `json.dumps`."""
        sheet_before, sheet = self.as_written
        return {
            "score_before": self.score_before,
            "ci95_before": self.before.ci95,
            "chain_before": str(self.hero_before.behaviour),
            **self.result.to_json(),
            "chain": str(self.chain),
            "hero": self.hero.to_mapping(),
            "gain": self.gain.value,
            "gain_ci95": self.gain.ci95,
            "sheet_before": sheet_before.to_json(),
            "sheet": sheet.to_json(),
            "against_before": by_opponent(self.against_before),
            "against": by_opponent(self.against),
            **self.matchup.rules.entry,
        }


@takes_matchup
def what_if(
    changes: Changes,
    *,
    fights: int | None = None,
    seed: int = 0,
    max_turns: int | None = None,
    workers: int | None = None,
    budget: Budget = DEFAULT_BUDGET,
    **where: Unpack[MatchupArguments],
) -> WhatIf:
    """Score the hero before and after `changes`, each time on the best chain found.

    Args:
        changes: A text such as "armour=+2", "hp=-10%", "damage=30", "+berserk" or "-berserk"; a
            list of those; or a mapping such as `{"armour": "+2", "damage": 30, "berserk": True}`.
        fights: The number of simulated fights behind each score.
        seed: Seeds the searches and the fights.
        max_turns: The turns after which a fight is a draw.
        workers: The number of threads, which changes no result.
        budget: What the searches and the scores may spend.
        **where: The matchup, as for `Matchup.of`.

    Returns:
        The hero before and after, with its chains and scores, and the gain.

    Raises:
        InputError: A change cannot be read, or the changes leave the sheet as it is.

    Examples:
        >>> from duel_agents import what_if
        >>> result = what_if("damage=+2", hero="Squire", opponent="Apprentice")
        >>> result.hero.damage
        5
        >>> result.gain.is_clear_rise
        True
    """
    budget = budget.but(fights=fights, max_turns=max_turns, workers=workers)
    matchup = find_matchup(where)
    field = Field.facing(matchup, tr("a what-if"), seed, budget)
    own = matchup.hero
    other = changed(own, changes)
    if other == own:
        raise InputError(
            tr(
                "after rounding to whole numbers, that leaves {name} as it is: name a change",
                name=quote(own.name),
            )
        )
    before = Variant(field, field.best(own))
    change = Change(other.with_chain(before.chain))
    [(after, gain)] = try_changes(before, [change], effort=_EFFORT, starts=[own.behaviour])
    return WhatIf(
        matchup=matchup,
        hero_before=before.hero,
        hero=after.hero,
        before=before.result,
        result=after.result,
        as_written=(before.score(own.behaviour), after.score(own.behaviour)),
        against_before=before.against,
        against=after.against,
        gain=Gain(0.0, ci95=None) if after.result == before.result else gain,
    )
