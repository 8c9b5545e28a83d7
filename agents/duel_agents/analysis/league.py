"""A league: finding every hero's best chain against all the others, and ranking them.

A hero's sheet is its stats, its powers and its chain, which gives the odds of its moves. Either
each hero adapts alone, to the others' sheets as they are written, or all adapt to each other by
best-response dynamics, which is called settling.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

from duel_agents.analysis.best_response_dynamics import Settling, settle_league
from duel_agents.analysis.field import Field, Record
from duel_agents.budget import DEFAULT_BUDGET, Budget
from duel_agents.scores import Gain, Score, by_opponent, ranks_of
from duel_agents.search.chains.outlook import Outlook
from duel_agents.tournaments.round_robin import Heroes
from duel_agents.wording import Report, subjects
from duel_env import Chain, Hero
from duel_env.common.language import tr
from duel_env.common.writing import FORMAT, PathLike
from duel_env.duel.rules import Rules, RulesLike

_HARDEST = 3  # The opponents that `Entry.hardest` lists.


@dataclass(frozen=True)
class Entry:
    """One hero's place in a league.

    Attributes:
        hero: The hero, on its new chain.
        chain_before: The chain that it came with.
        before: Its score when every hero plays its own chain.
        result: Its score on the new chain.
        rank_before: Its rank by `before`, from 1. Equal scores share a rank.
        rank: Its rank by `result`.
        against: Its score on the new chain against each of the others, by name.
        outlook: "none wins" or "nearly any wins" if the chain hardly matters, and else None.
    """

    hero: Hero
    chain_before: Chain
    before: Score
    result: Score
    rank_before: int
    rank: int
    against: dict[str, Score]
    outlook: Outlook

    @property
    def name(self) -> str:
        """The hero's name."""
        return self.hero.name

    @property
    def chain(self) -> Chain:
        """The new chain."""
        return self.hero.behaviour

    @property
    def score(self) -> float:
        """The score of `result`."""
        return self.result.score

    @property
    def score_before(self) -> float:
        """The score of `before`."""
        return self.before.score

    @property
    def gain(self) -> Gain:
        """`result` minus `before`."""
        if self.chain == self.chain_before and self.before == self.result:
            return Gain(0.0, ci95=None)  # The very same fights, so there is no sampling error.
        return Gain.between(self.before, self.result)

    @property
    def hardest(self) -> list[tuple[str, Score]]:
        """The three opponents that it scores least against, with those scores, the least first."""
        return sorted(self.against.items(), key=lambda entry: entry[1].score)[:_HARDEST]

    @property
    def as_hard(self) -> list[str]:
        """The other opponents that the noise could make the hardest."""
        name, least = self.hardest[0]
        rest = {other: score for other, score in self.against.items() if other != name}
        return [other for other, score in rest.items() if not Gain.between(least, score).is_clear]

    def to_json(self) -> dict[str, Any]:
        """The chains, ranks and scores, ready for `json.dumps`."""
        return {
            "name": self.name,
            "chain": str(self.chain),
            "distribution": self.chain.distribution._asdict(),
            "rank": self.rank,
            **self.result.to_json(),
            "chain_before": str(self.chain_before),
            "rank_before": self.rank_before,
            "score_before": self.score_before,
            "ci95_before": self.before.ci95,
            "gain": self.gain.value,
            "gain_ci95": self.gain.ci95,
            "outlook": self.outlook,
            "against": by_opponent(self.against),
        }


@dataclass(frozen=True)
class League:
    """The heroes of a league on their new chains, with their ranks.

    Attributes:
        heroes: An entry for each hero, best first.
        sheets: The heroes with their new chains, in the order that they were given.
        settling: How the rounds ended, if all adapted to each other. If None, each score is against
            the other heroes on their original chains.
        rules: The rules that were played by.
    """

    heroes: tuple[Entry, ...]
    sheets: tuple[Hero, ...]
    settling: Settling | None
    rules: Rules

    @property
    def cells(self) -> list[list[float | None]]:
        """Each hero's score against each other, in the order of `heroes`. None against itself."""
        return [
            [None if other is entry else entry.against[other.name].score for other in self.heroes]
            for entry in self.heroes
        ]

    @property
    def answer(self) -> list[str]:
        """Who ranks first and who gains the most, in a few sentences."""
        return subjects.league.answer(self)

    def report(self) -> Report:
        """The ranking, and on a page also who beats whom and each hero's sheet."""
        return subjects.league.report(self)

    def to_json(self) -> dict[str, Any]:
        """Every entry, and how the rounds ended, ready for `json.dumps`."""
        heroes = [each.to_json() for each in self.heroes]
        return {
            "format": FORMAT,
            "heroes": heroes,
            "settling": None if self.settling is None else vars(self.settling),
            **self.rules.entry,
        }

    def save_heroes(self, path: PathLike, like: PathLike | None = None) -> None:
        """Write a hero file with the new chains.

        Args:
            path: The file to write.
            like: The hero file that they came from, whose layout a table keeps.
        """
        from duel_env.duel.files.saving import save_heroes

        save_heroes(path, self.sheets, like)

    def save_page(self, path: PathLike) -> None:
        """Write the report as one HTML file that works offline.

        Args:
            path: The file to write.
        """
        self.report().save(path)


def league(
    heroes: Heroes | None = None,
    *,
    settle: bool = False,
    fights: int | None = None,
    seed: int = 0,
    max_turns: int | None = None,
    workers: int | None = None,
    rules: RulesLike = None,
    budget: Budget = DEFAULT_BUDGET,
) -> League:
    """Search for each hero's best chain against all the other heroes, and rank them.

    Args:
        heroes: The league. The default is the roster.
        settle: Whether the heroes adapt to each other, in rounds. Otherwise each adapts alone, to
            the other heroes on their original chains.
        fights: About how many fights are behind a score. They are not those that chose its chain.
        seed: Seeds the searches and the fights.
        max_turns: The turns after which a fight is a draw.
        workers: The number of threads, which changes no result.
        rules: House rules.
        budget: What the searches and the scores may spend.

    Returns:
        Each hero's new chain, with its score and its rank before and after.

    Raises:
        InputError: There are fewer than 2 heroes or more than 200, or two share a name.

    Examples:
        >>> from duel_agents import league
        >>> result = league(["Squire", "Apprentice", "Monk"])
        >>> [entry.rank for entry in result.heroes]
        [1, 2, 3]
        >>> result.save_heroes("new-chains.csv")
    """
    budget = budget.but(fights=fights, max_turns=max_turns, workers=workers)
    written = Field.of(heroes, least=2, seed=seed, budget=budget, rules=rules)
    if settle:
        sheets, settling = settle_league(written)
        final = replace(written, heroes=sheets)
    else:
        sheets = tuple(written.each(tr("Searching chains"), Field.best, written.heroes))
        settling = None
        final = written

    before = written.each(tr("Scoring the heroes' own chains"), Field.score, written.heroes)
    after = final.each(tr("Scoring the new chains"), partial(_assess, settled=settle), sheets)
    entries = _ranked_entries(written.heroes, sheets, before, after)
    return League(heroes=entries, sheets=sheets, settling=settling, rules=written.rules)


def _assess(field: Field, hero: Hero, *, settled: bool) -> tuple[Record, Outlook]:
    """The hero's scores on its new chain, and whether its choice of a chain matters at all."""
    record = field.score(hero)
    outlook = field.outlook(hero, record.result)
    if settled and outlook == "none wins":  # The others may have changed since its search.
        searched_again = field.score(field.best(hero))
        outlook = field.outlook(hero, searched_again.result)
    return record, outlook


def _ranked_entries(
    written: Sequence[Hero],
    adapted: Sequence[Hero],
    before: Sequence[Record],
    after: Sequence[tuple[Record, Outlook]],
) -> tuple[Entry, ...]:
    """An entry for each hero, best first. All four arguments are in the league's order."""
    ranks_before = ranks_of([record.result for record in before])
    ranks = ranks_of([record.result for record, _ in after])
    entries = [
        Entry(
            hero=adapted[place],
            chain_before=written[place].behaviour,
            before=before[place].result,
            result=record.result,
            rank_before=ranks_before[place],
            rank=ranks[place],
            against=record.against,
            outlook=outlook,
        )
        for place, (record, outlook) in enumerate(after)
    ]
    return tuple(sorted(entries, key=lambda entry: entry.rank))
