"""Every hero's best chain against all the others."""

import math
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from duel_agents.budget import DEFAULT_BUDGET, Budget
from duel_agents.leagues.best_response_dynamics import Settling, settle_league
from duel_agents.leagues.field import Field, Record
from duel_agents.leagues.tournaments import Heroes
from duel_agents.scores import (
    Gain,
    Score,
    by_opponent,
    cut_off_warnings,
    ranks_of,
    too_close,
    too_close_to_first,
)
from duel_agents.search.chains.outlook import OUTLOOKS, Outlook
from duel_env import Chain, Hero
from duel_env.common.outputs import spare_runs
from duel_env.common.writing import FORMAT, PathLike, write_file
from duel_env.duel.moves import CONVERSIONS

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
        return Gain.between(self.before, self.result)

    @property
    def hardest(self) -> list[tuple[str, Score]]:
        return sorted(self.against.items(), key=lambda entry: entry[1].score)[:_HARDEST]

    @property
    def as_hard(self) -> list[str]:
        """The other opponents that the noise could make the hardest."""
        name, least = self.hardest[0]
        rest = {other: score for other, score in self.against.items() if other != name}
        return [other for other, score in rest.items() if not Gain.between(least, score).is_clear]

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

    @property
    def answer(self) -> list[str]:
        """In a few sentences."""
        first, most = self.heroes[0], max(self.heroes, key=lambda entry: entry.gain.value)
        if self.settling:
            told = [str(self.settling), "With all on their new chains,"]
        else:
            told = ["With its best chain found, against the others as they are written,"]
        told[-1] += f" {first.name} ranks first, at {first.score:.3f} ({first.result.interval})."
        told += too_close_to_first([(entry.name, entry.result) for entry in self.heroes])
        if most.gain.is_clear_rise:
            close = [e.name for e in self.heroes if e is not most and e.gain.overlaps(most.gain)]
            return [*told, f"{most.name} gains the most: {most.gain}.", *too_close(close)]
        return [*told, "No hero clearly gains."]

    @property
    def terms(self) -> str:
        """What "before" and "after" are."""
        if self.settling:
            return (
                "Before, all play as written. After, all have adapted, so a hero can lose ground."
                " They adapt in the file's order, and another order may end elsewhere."
            )
        return "Before, all play as written. After, a hero alone has changed its chain."

    @property
    def margins(self) -> dict[str, float]:
        """The furthest that an interval reaches, rounded up: of a score, a gain and a pair."""
        kinds = {
            "score": [(s.score, s.ci95) for e in self.heroes for s in (e.before, e.result)],
            "gain": [(e.gain.value, e.gain.ci95) for e in self.heroes],
            "pair": [(s.score, s.ci95) for e in self.heroes for s in e.against.values()],
        }
        return {
            kind: math.ceil(1_000 * max(abs(end - x) for x, ci95 in each for end in ci95 or ()))
            / 1_000
            for kind, each in kinds.items()
        }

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
        }

    def save_heroes(self, path: PathLike, like: PathLike | None = None) -> None:
        """A hero file with the new chains, as `duel_env.save_heroes` writes it."""
        from duel_env.duel.files.saving import save_heroes

        save_heroes(path, self.sheets, like)

    def save_page(self, path: PathLike) -> None:
        """One HTML file that works offline."""
        from duel_agents.reports.charts import heat_shades
        from duel_agents.reports.html import render

        title, template = (
            f"A league of {len(self.heroes)} heroes",
            Path(__file__).with_name("league.html"),
        )
        page = render(
            template,
            title=title,
            league=self,
            shades=heat_shades(),
            outlooks=OUTLOOKS,
            conversions=CONVERSIONS,
        )
        write_file(spare_runs(path), page)

    def save_plot(self, path: PathLike) -> None:
        """Each hero's score before and after, as a PNG, SVG or PDF."""
        from duel_agents.reports.charts import arrow_chart, save_picture

        rows = [(each.name, each.score_before, each.score) for each in self.heroes]
        title = "Once all have adapted" if self.settling else "If each hero adapts alone"
        save_picture(path, arrow_chart(rows, title))


def league(
    heroes: Heroes | None = None,
    *,
    settle: bool = False,
    fights: int | None = None,
    seed: int = 0,
    max_turns: int | None = None,
    workers: int | None = None,
    budget: Budget = DEFAULT_BUDGET,
) -> League:
    """Search the best chain of each of `heroes` (default: the roster) against all the others.

    With `settle` they adapt to each other in rounds. A score rests on about `fights` fights that
    did not choose its chain. The result does not depend on `workers`.
    """
    budget = budget.but(fights=fights, max_turns=max_turns, workers=workers)
    written = Field.of(heroes, 2, seed, budget)
    if settle:
        sheets, settling = settle_league(written)
        final = replace(written, heroes=sheets)
    else:
        found = written.each("Searching chains", lambda f, hero: f.adapt(hero, 1), written.heroes)
        sheets, settling, final = tuple(found), None, written

    def evaluator(field: Field, hero: Hero) -> tuple[Record, Outlook]:
        record = field.score(hero)
        outlook = field.outlook(hero, record.result)
        if settle and outlook == "none wins":  # The others may have changed since its search.
            outlook = field.outlook(hero, field.score(field.adapt(hero, 1)).result)
        return record, outlook

    before = written.each("Scoring the sheets", lambda f, h: f.score(h).result, written.heroes)
    after = final.each("Scoring the new chains", evaluator, sheets)
    ranks = zip(ranks_of(before), ranks_of([record.result for record, _ in after]), strict=True)
    entries = [
        Entry(hero, old.behaviour, was, record.result, *rank, record.against, outlook)
        for hero, old, was, (record, outlook), rank in zip(
            sheets, written.heroes, before, after, ranks, strict=True
        )
    ]
    return League(tuple(sorted(entries, key=lambda entry: entry.rank)), sheets, settling)
