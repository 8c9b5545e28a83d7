"""Whether a matchup's answer depends on our rulings.

A ruling is our choice where the game's text can be read in several ways, each a "reading".
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any, Unpack

from duel_agents.analysis.field import Field
from duel_agents.analysis.variants import Change, Variant, try_changes
from duel_agents.budget import DEFAULT_BUDGET, Budget
from duel_agents.keywords import takes_matchup
from duel_agents.policies.duel import find_matchup
from duel_agents.scores import Gain, Score
from duel_agents.wording import Report, subjects
from duel_env import Chain, Hero, Matchup, Power
from duel_env.common.language import tr
from duel_env.duel.matchup import MatchupArguments
from duel_env.duel.rules import HOUSE_RULES, Value, spelt

_EFFORT = 0.3  # The share of a full search's turns that each other reading gets.
_COUNTERS = {Power.JUJITSU, Power.WING_TSUN}


def _taunts_and_counters(me: Hero, foe: Hero) -> bool:
    within_reach = me.powers | foe.powers if Power.PADAWAN in me.powers else me.powers
    return Power.TAUNT in within_reach and bool(within_reach & _COUNTERS)


# Whether a ruling can ever come up for a hero, against a foe.
_COMES_UP: dict[str, Callable[[Hero, Hero], bool]] = {
    "armour_rounding": lambda me, _: me.armour > 1 or Power.BERSERK in me.powers,
    "armour_stops_pestilence": lambda me, _: Power.PESTILENCE in me.powers,
    "pestilence_from": lambda me, _: Power.PESTILENCE in me.powers,
    "critical_before_armour": lambda me, _: Power.CRITICAL_HITS in me.powers,
    "healing_when_blocked": lambda me, _: Power.HEALING in me.powers,
    "taunter_defends": _taunts_and_counters,
    "justice_lowers_hp": lambda me, foe: Power.JUSTICE in me.powers and me.hp < foe.hp,
    "die_hard_base": lambda me, _: Power.DIE_HARD in me.powers,
}


@dataclass(frozen=True)
class Ruling:
    """The matchup under another reading of one ruling.

    Attributes:
        rule: The name of the house rule that was changed.
        value: Its other value.
        result: The hero's score under it, on the chain that it came with.
        kept: Its score on the chain that is best without the change.
        best: Its score on `best_chain`.
        best_chain: The best chain found under this reading.
        gain: What the change does to the best score.
    """

    rule: str
    value: Value
    result: Score
    kept: Score
    best: Score
    best_chain: Chain
    gain: Gain

    @property
    def score(self) -> float:
        return self.result.score

    @property
    def best_score(self) -> float:
        return self.best.score

    @property
    def holds(self) -> bool | None:
        """Whether the usual best chain is still about the best. None if too close to call."""
        behind = Gain.between(self.kept, self.best)
        if behind.matters is None:
            return None
        return not (behind.matters and behind.value > 0)

    def to_json(self) -> dict[str, Any]:
        return {
            "rule": self.rule,
            "value": self.value,
            **self.result.to_json(),
            "best_chain": str(self.best_chain),
            "best_score": self.best_score,
            "best_ci95": self.best.ci95,
            "kept_score": self.kept.score,
            "kept_ci95": self.kept.ci95,
            "holds": self.holds,
        }

    def __str__(self) -> str:
        return f"{self.rule}={spelt(self.value)}"


@dataclass(frozen=True)
class RulingCheck:
    """A matchup under its own rules, and under each other reading that can matter to it.

    Attributes:
        matchup: The matchup as it was given.
        result: The hero's score under the matchup's rules, on the chain that it came with.
        best: Its score on `best_chain`.
        best_chain: The best chain found under those rules.
        rulings: The same under each other reading.
    """

    matchup: Matchup
    result: Score
    best: Score
    best_chain: Chain
    rulings: tuple[Ruling, ...]

    def to_json(self) -> dict[str, Any]:
        """The scores and the best chain under every reading, ready for `json.dumps`."""
        return {
            **self.result.to_json(),
            "best_chain": str(self.best_chain),
            "best_score": self.best.score,
            "best_ci95": self.best.ci95,
            "rulings": [each.to_json() for each in self.rulings],
            **self.matchup.rules.entry,
        }

    def report(self) -> Report:
        """Whether the best chain holds, and a row for each other reading."""
        return subjects.rulings.report(self)


@takes_matchup
def check_rulings(
    *,
    fights: int | None = None,
    seed: int = 0,
    max_turns: int | None = None,
    workers: int | None = None,
    budget: Budget = DEFAULT_BUDGET,
    **where: Unpack[MatchupArguments],
) -> RulingCheck:
    """Check whether another reading of the rules would change the hero's score or best chain.

    A ruling is this package's choice where the original rules are unclear. Each one that can matter
    to these heroes is changed in turn.

    Args:
        fights: The number of simulated fights behind each score.
        seed: Seeds the searches and the fights.
        max_turns: The turns after which a fight is a draw.
        workers: The number of threads, which changes no result.
        budget: What the searches and the scores may spend.
        **where: The matchup, as for `Matchup.of`.

    Returns:
        The scores and the best chain under the matchup's rules, and under each other reading.

    Raises:
        InputError: An argument is invalid.
    """
    budget = budget.but(fights=fights, max_turns=max_turns, workers=workers)
    matchup = find_matchup(where)
    field = Field.facing(matchup, tr("a check of the rulings"), seed, budget)
    own_chain = matchup.hero.behaviour
    usual = Variant(field, field.best(matchup.hero))

    readings = list(_other_readings(matchup))
    changes = [Change(usual.hero, field.rules.but(**{rule: value})) for rule, value in readings]
    comparisons = try_changes(usual, changes, effort=_EFFORT, starts=[own_chain])
    rulings = [
        Ruling(
            rule=rule,
            value=value,
            result=variant.score(own_chain),
            kept=variant.score(usual.chain),
            best=variant.result,
            best_chain=variant.chain,
            gain=gain,
        )
        for (rule, value), (variant, gain) in zip(readings, comparisons, strict=True)
    ]
    return RulingCheck(
        matchup=matchup,
        result=usual.score(own_chain),
        best=usual.result,
        best_chain=usual.chain,
        rulings=tuple(rulings),
    )


def _other_readings(matchup: Matchup) -> Iterator[tuple[str, Value]]:
    """Each ruling that can come up for either side, with each value but its present one."""
    seats = [(p.hero, p.opponent) for p in (*matchup.pairings, *matchup.swapped().pairings)]
    for rule, comes_up in _COMES_UP.items():
        if any(comes_up(me, foe) for me, foe in seats):
            own = getattr(matchup.rules, rule)
            yield from ((rule, value) for value in HOUSE_RULES[rule].readings if value != own)
