"""What each change to a hero's stats and powers is worth against its opponents.

Either single changes are tried, or builds: ways to spend an allowance of stat steps and new powers.
Each changed hero is scored on the best chain found for it.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

from duel_agents.analysis.allowance import Allowance
from duel_agents.analysis.builds import race_builds
from duel_agents.analysis.field import Field
from duel_agents.analysis.variants import Change, Variant, try_changes
from duel_agents.budget import DEFAULT_BUDGET, Budget
from duel_agents.scores import ALIKE, Gain, Score, by_opponent
from duel_agents.tournaments.round_robin import Heroes, distinct_heroes
from duel_agents.wording import Report, subjects
from duel_env import Hero, Matchup, Power
from duel_env.common.language import tr
from duel_env.common.writing import FORMAT
from duel_env.duel.catalogue import HeroLike, find_hero
from duel_env.duel.changes import in_words, tenth_of
from duel_env.duel.hero import STATS
from duel_env.duel.rules import Rules, RulesLike
from duel_env.parsing.fields import LARGEST_STAT

_EFFORT = 0.3  # The share of a full search's turns that each change gets.


@dataclass(frozen=True)
class Upgrade:
    """One change, or one build, and what it gains.

    Attributes:
        change: What was changed, such as "armour +1".
        hero: The changed hero, on the best chain found for it.
        result: Its score.
        gain: That score minus the unchanged hero's on its own best chain.
    """

    change: str
    hero: Hero
    result: Score
    gain: Gain

    @property
    def score(self) -> float:
        return self.result.score

    @property
    def helps(self) -> bool:
        """Whether its gain is clear, and large enough to show."""
        return self.gain.is_clear and self.gain.value >= ALIKE

    def to_json(self) -> dict[str, Any]:
        gain = {"gain": self.gain.value, "gain_ci95": self.gain.ci95}
        return {
            "change": self.change,
            **self.result.to_json(),
            **gain,
            "hero": self.hero.to_mapping(),
        }


@dataclass(frozen=True)
class Upgrades:
    """The changes that were tried on a hero, best first.

    Attributes:
        hero: The unchanged hero, on its best chain.
        sheet: Its score on the chain that it came with.
        result: Its score on its best chain, which every gain is measured from.
        against: The same, against each opponent.
        upgrades: The single changes. Empty if builds were asked for.
        builds: The best ways to spend the allowance. Empty if none was given.
        matchup: The hero as it was given, and its opponents.
        allowance: The steps and new powers that a build may spend, if any.
    """

    hero: Hero
    sheet: Score
    result: Score
    against: dict[str, Score]
    upgrades: tuple[Upgrade, ...]
    builds: tuple[Upgrade, ...]
    matchup: Matchup
    allowance: Allowance | None

    @property
    def rules(self) -> Rules:
        """The rules that were played by."""
        return self.matchup.rules

    @property
    def ranked(self) -> tuple[Upgrade, ...]:
        """Whichever of `upgrades` and `builds` it has."""
        return self.builds or self.upgrades

    @property
    def of_stats(self) -> list[Upgrade]:
        """The single changes that raise a stat, best first."""
        return [each for each in self.upgrades if each.hero.powers == self.hero.powers]

    @property
    def answer(self) -> list[str]:
        """The best change, and what the hero wins without it, in a few sentences."""
        return subjects.upgrades.answer(self)

    def report(self) -> Report:
        """The answer, with a table and a chart of every change."""
        return subjects.upgrades.report(self)

    def to_json(self) -> dict[str, Any]:
        """The unchanged hero's scores, and every change or build, ready for `json.dumps`."""
        return {
            "format": FORMAT,
            "hero": self.hero.to_mapping(),
            **self.result.to_json(),
            "sheet": self.sheet.to_json(),
            "against": by_opponent(self.against),
            "builds" if self.builds else "upgrades": [each.to_json() for each in self.ranked],
            **self.rules.entry,
        }


def upgrades(
    hero: HeroLike,
    heroes: Heroes | None = None,
    *,
    opponent: HeroLike | Sequence[HeroLike] | None = None,
    points: int | None = None,
    powers: int | None = None,
    costs: Mapping[str, float] | None = None,
    fights: int | None = None,
    seed: int = 0,
    max_turns: int | None = None,
    workers: int | None = None,
    rules: RulesLike = None,
    budget: Budget = DEFAULT_BUDGET,
) -> Upgrades:
    """Find which change to a hero helps it most.

    It tries a tenth more of each stat, each new power, and the loss of each power that the hero
    has. With `points` or `powers`, it finds instead the best builds with that many steps and new
    powers. The chain is searched again for each change.

    Args:
        hero: The hero to change, or its name.
        heroes: The heroes that it meets, each on its own chain, and leaving out itself. The default
            is the roster. If it is the only one, it meets itself as it is now.
        opponent: One or more opponents in place of those, which may include the hero itself.
            Names are looked up in `heroes`.
        points: The steps to spend on stats. A step gives a tenth of a stat.
        powers: The number of new powers to pick.
        costs: The steps that one point takes, for any stat that does not go by tenths.
        fights: The number of simulated fights behind each score.
        seed: Seeds the searches and the fights.
        max_turns: The turns after which a fight is a draw.
        workers: The number of threads, which changes no result.
        rules: House rules.
        budget: What the searches and the scores may spend.

    Returns:
        The changes or the builds, best first, with their gains over the hero on its best chain.

    Raises:
        InputError: An argument is invalid.
    """
    budget = budget.but(fights=fights, max_turns=max_turns, workers=workers)
    by_name = {each.name: each for each in distinct_heroes(heroes)}
    own = find_hero(hero, by_name)
    if opponent is None:
        listed = Field.of(by_name, least=1, seed=seed, budget=budget, rules=rules).heroes
        opponent = [each for each in listed if each.name != own.name] or listed
    matchup = Matchup.of(own, opponent, heroes=by_name, rules=rules)
    field = Field.facing(matchup, tr("an upgrade"), seed, budget)
    allowance = None
    if points is not None or powers is not None or costs:
        allowance = Allowance.of(own, points or 0, powers or 0, costs or {})

    base = Variant(field, field.best(own))
    if allowance is None:
        changes = _changes(base.hero)
    else:
        changes = {in_words(own, sheet): sheet for sheet in race_builds(field, allowance, base)}

    tried = [Change(sheet) for sheet in changes.values()]
    comparisons = try_changes(base, tried, effort=_EFFORT, starts=[base.chain, own.behaviour])
    found = [
        Upgrade(change=name, hero=variant.hero, result=variant.result, gain=gain)
        for name, (variant, gain) in zip(changes, comparisons, strict=True)
    ]
    ranked = tuple(sorted(found, key=lambda each: -each.score))
    return Upgrades(
        hero=base.hero,
        sheet=base.score(own.behaviour),
        result=base.result,
        against=base.against,
        upgrades=() if allowance else ranked,
        builds=ranked if allowance else (),
        matchup=matchup,
        allowance=allowance,
    )


def _changes(hero: Hero) -> dict[str, Hero]:
    """The sheets with one change, by its name in a command's JSON."""
    changes = {}
    for stat in STATS:
        value = getattr(hero, stat)
        step = min(tenth_of(value), LARGEST_STAT - value)
        if step:
            changes[f"{stat} +{step}"] = replace(hero, **{stat: value + step})
    for power in Power:
        verb = "lose" if power in hero.powers else "add"
        changes[f"{verb} {power}"] = replace(hero, powers=hero.powers ^ {power})
    return changes
