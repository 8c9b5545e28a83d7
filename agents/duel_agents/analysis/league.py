"""Every hero's best chain against all the others."""

from dataclasses import dataclass, replace
from typing import Any

from duel_agents.analysis.best_response_dynamics import Settling, settle_league
from duel_agents.analysis.field import Field, Record
from duel_agents.budget import DEFAULT_BUDGET, Budget
from duel_agents.reports.blocks import (
    Card,
    Heading,
    Matrix,
    PageOnly,
    Panels,
    Picture,
    Script,
    Table,
    Text,
    aside,
    texts,
)
from duel_agents.reports.report import Report
from duel_agents.reports.sheets import sheet_blocks
from duel_agents.reports.words import cell, gain_cell, how_sure, on_brackets, reach, shift, wins
from duel_agents.scores import (
    Gain,
    Score,
    by_opponent,
    cut_off_warnings,
    or_others,
    ranks_of,
    too_close,
    too_close_to_first,
)
from duel_agents.search.chains.outlook import OUTLOOKS, Outlook
from duel_agents.tournaments.round_robin import Heroes
from duel_env import Chain, Hero
from duel_env.common.language import placed, tr
from duel_env.common.writing import FORMAT, PathLike
from duel_env.duel.moves import CONVERSIONS
from duel_env.duel.rules import Rules, RulesLike

_HARDEST = 3


@dataclass(frozen=True)
class Entry:
    """One hero. `hero` has the new chain, and `against` its score against each of the others.

    Heroes with equal scores share a rank.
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
        return self.hero.name

    @property
    def chain(self) -> Chain:
        return self.hero.behaviour

    @property
    def score(self) -> float:
        return self.result.score

    @property
    def score_before(self) -> float:
        return self.before.score

    @property
    def gain(self) -> Gain:
        is_same = self.chain == self.chain_before and self.before == self.result
        return Gain.between(self.before, self.before if is_same else self.result)

    @property
    def hardest(self) -> list[tuple[str, Score]]:
        return sorted(self.against.items(), key=lambda entry: entry[1].score)[:_HARDEST]

    @property
    def as_hard(self) -> list[str]:
        """The other opponents that the noise could make the hardest."""
        name, least = self.hardest[0]
        rest = {other: score for other, score in self.against.items() if other != name}
        return [other for other, score in rest.items() if not Gain.between(least, score).is_clear]

    def card(self) -> Card:
        hardest = (f"{name} ({wins(each)})" for name, each in self.hardest)
        blocks = [
            *sheet_blocks(self.hero),
            Script(str(self.chain)),
            Text(
                tr(
                    "It chooses {moves}, and wins {shift}.",
                    moves=self.chain.distribution.in_words(),
                    shift=shift(self.before, self.result),
                )
            ),
            aside(tr("Before: {chain}", chain=self.chain_before)),
            Text(tr("Hardest opponents: {listed}.", listed=", ".join(hardest))),
        ]
        return Card(f"{self.rank}. {self.name}", blocks)

    def to_json(self) -> dict[str, Any]:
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
    """`heroes` are best first, and `sheets` in the order given, with their new chains.

    Without `settling`, each score is against the others as written. With it, all have adapted.
    """

    heroes: tuple[Entry, ...]
    sheets: tuple[Hero, ...]
    settling: Settling | None
    rules: Rules

    @property
    def answer(self) -> list[str]:
        """Who ranks first and who gains the most, in a few sentences."""
        first, most = self.heroes[0], max(self.heroes, key=lambda entry: entry.gain.value)
        if self.settling:
            told = [str(self.settling), tr("With all on their new chains,")]
        else:
            told = [tr("With its best chain found, against the others as they are written,")]
        told[-1] += tr(
            " {name} ranks first, and wins {wins}.", name=first.name, wins=wins(first.result)
        )
        told += too_close_to_first([(entry.name, entry.result) for entry in self.heroes])
        if most.gain.is_clear_rise:
            close = [e.name for e in self.heroes if e is not most and e.gain.overlaps(most.gain)]
            gains = tr(
                "{name} gains the most: it wins {shift}.",
                name=most.name,
                shift=shift(most.before, most.result),
            )
            return [*told, gains, *too_close(close)]
        return [*told, tr("No hero clearly gains.")]

    @property
    def warnings(self) -> list[str]:
        return cut_off_warnings(
            (e.name, max(e.before, e.result, key=lambda s: s.cut_off or 0)) for e in self.heroes
        )

    def to_json(self) -> dict[str, Any]:
        heroes = [each.to_json() for each in self.heroes]
        return {
            "format": FORMAT,
            "heroes": heroes,
            "settling": self.settling and vars(self.settling),
            **self.rules.entry,
        }

    def save_heroes(self, path: PathLike, like: PathLike | None = None) -> None:
        """A hero file with the new chains, as `duel_env.save_heroes` writes it."""
        from duel_env.duel.files.saving import save_heroes

        save_heroes(path, self.sheets, like)

    def report(self) -> Report:
        """The ranking, and on a page also who beats whom and each hero's sheet."""
        terms = tr("Before, all play as written. After, a hero alone has changed its chain.")
        if self.settling:
            terms = tr(
                "Before, all play as written. After, all have adapted, so a hero can lose"
                " ground. They adapt in the file's order, and another order may end"
                " elsewhere."
            )
        ranking = [
            [e.rank, e.rank_before, e.name, cell(e.before), cell(e.result), e.chain]
            for e in self.heroes
        ]
        details = [
            [
                e.name,
                gain_cell(e.gain),
                e.chain.distribution.in_words(),
                f"{e.hardest[0][0]} ({wins(e.hardest[0][1])}){or_others(e.as_hard)}",
            ]
            for e in self.heroes
        ]
        pairs = [(s.score, s.ci95) for e in self.heroes for s in e.against.values()]
        blocks = [
            *texts(*self.answer, *self.rules.notice),
            Table(
                ["#", tr("was"), tr("name"), tr("wins before"), tr("after"), tr("new chain")],
                ranking,
                (2, 5),
            ),
            Table(
                [tr("name"), tr("gain"), tr("the chain chooses"), tr("hardest opponent")],
                details,
                (0, 2, 3),
            ),
            *texts(*(placed(e.name, tr(OUTLOOKS[e.outlook])) for e in self.heroes if e.outlook)),
            aside(terms),
            aside(tr(CONVERSIONS)),
            how_sure(score for e in self.heroes for score in (e.before, e.result)),
            aside(tr("Against one opponent, it is within {margin}.", margin=reach(pairs))),
            *on_brackets(e.gain for e in self.heroes),
            Picture(self._chart, tr("Each hero's wins, before and after")),
            PageOnly(
                [
                    Heading(tr("Who beats whom")),
                    self.on_the_matrix(),
                    self.matrix(),
                    Heading(tr("The heroes")),
                ]
            ),
            Panels([entry.card() for entry in self.heroes]),
        ]
        return Report(
            tr("A league of {count} heroes", count=len(self.heroes)), blocks, self.warnings
        )

    def save_page(self, path: PathLike) -> None:
        """The report, as one HTML file that works offline."""
        self.report().save(path)

    def save_plot(self, path: PathLike) -> None:
        """Each hero's score before and after, as a PNG, SVG or PDF."""
        from duel_agents.reports.charts import save_picture

        save_picture(path, self._chart())

    def _chart(self) -> Any:
        from duel_agents.reports.charts import arrow_chart, titled

        rows = [(each.name, each.score_before, each.score) for each in self.heroes]
        title = tr("Once all have adapted") if self.settling else tr("If each hero adapts alone")
        return arrow_chart(rows, titled(title + self.rules.suffix))

    def matrix(self) -> Matrix:
        """Each hero's score against each other, on its new chain."""
        names = [entry.name for entry in self.heroes]
        scores = [
            [None if name == entry.name else entry.against[name].score for name in names]
            for entry in self.heroes
        ]
        return Matrix(names, names, scores)

    def on_the_matrix(self) -> Text:
        column = tr("as written. So the two cells of a pair need not add up to 100")
        if self.settling:
            column = tr("on its new chain. The two cells of a pair come from different fights")
        told = tr(
            "The row's wins in %, on its new chain, against the column {column}.", column=column
        )
        return aside(told)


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
    """Search the best chain of each of `heroes` (default: the roster) against all the others.

    With `settle` they adapt to each other in rounds. A score rests on about `fights` fights that
    did not choose its chain. The result does not depend on `workers`.
    """
    budget = budget.but(fights=fights, max_turns=max_turns, workers=workers)
    written = Field.of(heroes, 2, seed, budget, rules)
    if settle:
        sheets, settling = settle_league(written)
        final = replace(written, heroes=sheets)
    else:
        found = written.each(tr("Searching chains"), Field.best, written.heroes)
        sheets, settling, final = tuple(found), None, written

    def assess(field: Field, hero: Hero) -> tuple[Record, Outlook]:
        record = field.score(hero)
        outlook = field.outlook(hero, record.result)
        if settle and outlook == "none wins":  # The others may have changed since its search.
            outlook = field.outlook(hero, field.score(field.best(hero)).result)
        return record, outlook

    before = written.each(tr("Scoring the sheets"), lambda f, h: f.score(h).result, written.heroes)
    after = final.each(tr("Scoring the new chains"), assess, sheets)
    ranks = zip(ranks_of(before), ranks_of([record.result for record, _ in after]), strict=True)
    entries = [
        Entry(hero, old.behaviour, was, record.result, *rank, record.against, outlook)
        for hero, old, was, (record, outlook), rank in zip(
            sheets, written.heroes, before, after, ranks, strict=True
        )
    ]
    return League(
        tuple(sorted(entries, key=lambda entry: entry.rank)), sheets, settling, written.rules
    )
