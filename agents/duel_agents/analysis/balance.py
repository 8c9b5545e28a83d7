"""Which heroes and pairs of a league are out of balance, and what each power is worth.

Heroes and pairs are judged as they are written, on their own chains. A power is judged by ablation:
each hero is scored with it and without it, each time on the best chain found.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import numpy as np

from duel_agents.analysis.field import MOST_HEROES, Field, Record
from duel_agents.analysis.variants import Change, Variant, try_changes
from duel_agents.analysis.verdict import (
    Outlier,
    bring_into_line,
    is_borderline,
    is_out_of_line,
)
from duel_agents.budget import DEFAULT_BUDGET, Budget
from duel_agents.scores import Gain, Score, cut_off_warnings, worst_cut_offs
from duel_agents.stats import margin_of_mean
from duel_agents.tournaments.round_robin import Heroes
from duel_agents.wording import Report, subjects
from duel_env import Hero, InputError, Power
from duel_env.common.errors import require_whole
from duel_env.common.language import tr
from duel_env.common.writing import FORMAT
from duel_env.duel.rules import Rules, RulesLike

GENERATED = 20  # The heroes that are generated if none are given.
ONE_SIDED = 0.9  # A pair is one-sided if the stronger hero scores this much.

_MOST_STUDIED = 30  # The heroes on whom the powers are tried.
_EFFORT = 0.05  # The share of a full search's turns, for each hero and power.
_SCORE_SHARE = 0.1  # The share of a score's fights, likewise.


@dataclass(frozen=True)
class PowerWorth:
    """What a power is worth: a hero's score with it minus that without, each on its best chain.

    Attributes:
        power: The power.
        gain: The mean of `by_hero`.
        by_hero: Its worth to each hero that was studied, by name.
        holders: The number of the league's heroes who have it.
    """

    power: Power
    gain: Gain
    by_hero: dict[str, Gain]
    holders: int

    @property
    def best_for(self) -> tuple[str, Gain] | None:
        """The hero that gains the most, if its gain is clear."""
        name, gain = max(self.by_hero.items(), key=lambda entry: entry[1].value)
        return (name, gain) if gain.is_clear_rise else None

    @property
    def as_good_for(self) -> list[str]:
        """The other heroes that the noise could make `best_for`."""
        if self.best_for is None:
            return []
        best, most = self.best_for
        return [name for name, gain in self.by_hero.items() if name != best and gain.overlaps(most)]

    def to_json(self) -> dict[str, Any]:
        return {
            "power": self.power.value,
            "gain": self.gain.value,
            "ci95": self.gain.ci95,
            "holders": self.holders,
            "heroes": [
                {"name": name, "gain": gain.value, "ci95": gain.ci95}
                for name, gain in self.by_hero.items()
            ],
        }


class Pair(NamedTuple):
    """Two heroes, each on its own chain.

    Attributes:
        winner: The stronger one's name.
        loser: The other's.
        result: The score of the stronger.
    """

    winner: str
    loser: str
    result: Score


@dataclass(frozen=True)
class Balance:
    """How well a league is balanced.

    Attributes:
        powers: What each power is worth, the strongest first.
        heroes: The names of the heroes on whom the powers were tried.
        is_sample: Whether those were generated, or drawn from a larger league. The intervals of
            `powers` then allow for that.
        pairs: The number of pairs of heroes.
        one_sided: The share of them in which, on their own chains, a hero scores 0.9 or more.
        one_sided_range: From the share of pairs whose interval is wholly above 0.9, to that of all
            whose interval reaches it.
        warnings: Sentences about any scores that rest on truncated fights.
        left_out: The number of heroes who served only as opponents when the powers were tried.
        outliers: The heroes who clearly score outside 0.4 to 0.6, the strongest first, each with
            the smallest change found that brings it inside.
        borderline: The names of those that are too close to call.
        one_sided_pairs: The pairs that `one_sided` counts.
        rules: The rules that were played by.
    """

    powers: tuple[PowerWorth, ...]
    heroes: tuple[str, ...]
    is_sample: bool
    pairs: int
    one_sided: float
    one_sided_range: tuple[float, float]
    warnings: tuple[str, ...]
    left_out: int
    outliers: tuple[Outlier, ...]
    borderline: tuple[str, ...]
    one_sided_pairs: tuple[Pair, ...]
    rules: Rules

    @property
    def answer(self) -> list[str]:
        """The heroes out of line, the one-sided pairs and the powers, in a few sentences."""
        return subjects.balance.answer(self)

    def report(self) -> Report:
        """The answer, the change that each hero needs, and what each power is worth."""
        return subjects.balance.report(self)

    def to_json(self) -> dict[str, Any]:
        """The attributes, ready for `json.dumps`."""
        lists = {
            "powers": [each.to_json() for each in self.powers],
            "outliers": [each.to_json() for each in self.outliers],
            "one_sided_pairs": [
                {"winner": winner, "loser": loser, **result.to_json()}
                for winner, loser, result in self.one_sided_pairs
            ],
        }
        own = {name: value for name, value in vars(self).items() if name != "rules"}
        return {"format": FORMAT} | own | lists | self.rules.entry


def balance(
    heroes: Heroes | None = None,
    *,
    generated: int | None = None,
    fights: int | None = None,
    seed: int = 0,
    max_turns: int | None = None,
    workers: int | None = None,
    rules: RulesLike = None,
    budget: Budget = DEFAULT_BUDGET,
) -> Balance:
    """Find the heroes and the powers of a league that are too strong or too weak.

    Each hero is scored against the other heroes, all on their own chains. Each power is then given
    to a hero, or taken from it, and its best chain is searched for again. Of more than 30 heroes,
    30 drawn at random are changed, and the rest serve as opponents.

    Args:
        heroes: The league. The default is generated heroes, from @1 on.
        generated: How many to generate, without `heroes`. The default is 20.
        fights: The number of simulated fights behind each hero's score.
        seed: Seeds the searches and the fights.
        max_turns: The turns after which a fight is a draw.
        workers: The number of threads, which changes no result.
        rules: House rules.
        budget: What the searches and the scores may spend.

    Returns:
        The heroes who are out of line, the one-sided pairs, and what each power is worth.

    Raises:
        InputError: An argument is invalid.
    """
    if heroes is not None and generated is not None:
        raise InputError(tr("give either heroes, or a number of them to generate"))
    budget = budget.but(fights=fights, max_turns=max_turns, workers=workers)
    given = heroes
    if given is None:
        given = _generate(GENERATED if generated is None else generated)
    field = Field.of(given, least=2, seed=seed, budget=budget, rules=rules)

    places = np.random.default_rng(seed).permutation(len(field.heroes))[:_MOST_STUDIED]
    studied = [field.heroes[place] for place in sorted(places)]
    is_sample = heroes is None or len(studied) < len(field.heroes)
    on_best_chains = field.each(tr("Searching chains"), Field.best, studied)
    trials = field.each(tr("Trying powers"), _try_powers, on_best_chains)
    tried = {hero.name: own for hero, own in zip(studied, trials, strict=True)}
    powers = [_worth(power, tried, field.heroes, is_sample) for power in Power]

    records = field.each(tr("Scoring the pairs"), Field.score, field.heroes)
    results = {hero: record.result for hero, record in zip(field.heroes, records, strict=True)}
    pairs = _pairs(field.heroes, records)
    one_sided = [pair for pair in pairs if pair.result.score >= ONE_SIDED]
    intervals = np.array([pair.result.ci95 for pair in pairs])
    # The share of pairs whose lower end is one-sided, and of those whose upper end is.
    surely, perhaps = (intervals >= ONE_SIDED).mean(axis=0).tolist()

    scores = [(name, score) for name, own in tried.items() for score in own.scores]
    scores += [(hero.name, result) for hero, result in results.items()]
    return Balance(
        powers=tuple(sorted(powers, key=lambda each: -each.gain.value)),
        heroes=tuple(tried),
        is_sample=is_sample,
        pairs=len(pairs),
        one_sided=len(one_sided) / len(pairs),
        one_sided_range=(surely, perhaps),
        warnings=tuple(cut_off_warnings(worst_cut_offs(scores))),
        left_out=len(field.heroes) - len(studied),
        outliers=_outliers(field, results, dict(zip(studied, on_best_chains, strict=True))),
        borderline=tuple(hero.name for hero, result in results.items() if is_borderline(result)),
        one_sided_pairs=tuple(one_sided),
        rules=field.rules,
    )


def _generate(count: int) -> list[Hero]:
    count = require_whole("generated", count, low=2, high=MOST_HEROES)
    return [replace(Hero.from_name(number), name=f"@{number}") for number in range(1, count + 1)]


def _outliers(
    field: Field, results: dict[Hero, Score], on_best_chains: dict[Hero, Hero]
) -> tuple[Outlier, ...]:
    """The heroes who are out of line, the strongest first, each with a change that mends it."""

    def fix(field: Field, outlier: Outlier) -> Outlier:
        return bring_into_line(field, outlier, on_best_chains.get(outlier.hero))

    found = [Outlier(hero, result) for hero, result in results.items() if is_out_of_line(result)]
    fixed = field.each(tr("Finding changes"), fix, found)
    return tuple(sorted(fixed, key=lambda each: -each.result.score))


class _PowersTried(NamedTuple):
    """What each power is worth to one hero, and the scores that this rests on."""

    gains: dict[Power, Gain]
    scores: list[Score]


def _try_powers(field: Field, hero: Hero) -> _PowersTried:
    """Toggle each power in turn on a hero that is on its best chain."""
    base = Variant(field, hero, share=_SCORE_SHARE)
    changes = [Change(replace(hero, powers=hero.powers ^ {power})) for power in Power]
    comparisons = try_changes(base, changes, effort=_EFFORT)
    gains = {
        power: each.gain.reversed() if power in hero.powers else each.gain
        for power, each in zip(Power, comparisons, strict=True)
    }
    return _PowersTried(gains, [base.result, *(each.variant.result for each in comparisons)])


def _worth(
    power: Power, tried: dict[str, _PowersTried], heroes: Sequence[Hero], is_sample: bool
) -> PowerWorth:
    """A power's mean gain over the heroes on whom it was tried."""
    by_hero = {name: own.gains[power] for name, own in tried.items()}
    values = np.array([gain.value for gain in by_hero.values()])
    mean = float(values.mean())
    # The heroes' sampling errors are independent, so they add up as squares.
    margins = [np.ptp(gain.ci95 or 0) / 2 for gain in by_hero.values()]
    margin = float(np.linalg.norm(margins) / len(values))
    if is_sample:  # The spread between the heroes includes that error.
        margin = max(margin, float(margin_of_mean(values.std(ddof=1), len(values))))
    interval = max(-1.0, mean - margin), min(1.0, mean + margin)
    holders = sum(power in hero.powers for hero in heroes)
    return PowerWorth(power=power, gain=Gain(mean, interval), by_hero=by_hero, holders=holders)


def _pairs(heroes: Sequence[Hero], records: Sequence[Record]) -> list[Pair]:
    """Each pair of heroes once, from the side of the stronger."""
    pairs = []
    for place, (hero, record) in enumerate(zip(heroes, records, strict=True)):
        for foe in heroes[place + 1 :]:
            result = record.against[foe.name]
            if result.score >= 0.5:
                pairs.append(Pair(hero.name, foe.name, result))
            else:
                pairs.append(Pair(foe.name, hero.name, result.swapped()))
    return pairs
