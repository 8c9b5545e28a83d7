"""Tournaments: every hero against every other, or one hero's players against a field."""

import os
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import combinations
from textwrap import fill
from typing import Any, TypeAlias, cast

import numpy as np

from duel_agents.budget import DEFAULT_BUDGET, MOST_FIGHTS, Budget
from duel_agents.policies.duel import AgentLike, as_player
from duel_agents.policies.inheritance import inherited_rules
from duel_agents.policies.kinds import PolicyKind
from duel_agents.reports.blocks import Block, Matrix, Table, aside, score_cells, score_header
from duel_agents.reports.report import Report
from duel_agents.scores import (
    VISIBLE_SHARE,
    Score,
    cut_off_share,
    cut_off_warnings,
    fights_in,
    ranks_of,
    tally_scores,
)
from duel_agents.simulation.duel import ALLOWANCE
from duel_agents.simulation.horizon import cut_off
from duel_agents.stats import from_to
from duel_agents.tournaments.payoffs import mean_result, play_pairs
from duel_env import Hero, InputError, Matchup, roster
from duel_env.common.arrays import Floats, Ints
from duel_env.common.errors import require_whole
from duel_env.common.language import numeral, tr
from duel_env.common.outputs import spare_runs
from duel_env.common.seeds import derive_seed
from duel_env.common.text import quote
from duel_env.common.writing import FORMAT, PathLike, write_csv
from duel_env.duel.catalogue import HeroLike, find_hero
from duel_env.duel.matchup import MatchupArguments, Pairing, listed
from duel_env.duel.rules import DEFAULT_RULES, Rules, RulesLike
from duel_env.jit.tally import LOSS, TALLY_SIZE, WIN

Heroes: TypeAlias = Iterable[HeroLike] | Mapping[str, Hero]

MOST_PAIRS = 500_000
_FIGHTS_A_PAIR = 1_000

# How many times their allowance the fights may take: each pair's, or a small field's in all.
_PAIR_SLACK, _FIELD_SLACK = 8, 1_500


@dataclass(frozen=True)
class Standing:
    """An entrant's mean result over its opponents, and its worst and best matchups.

    `countered_by` is the opponent that it does worst against, and `counters` the one that it does
    best against. Each is None unless that matchup's interval is clear of an even score.
    """

    rank: int
    name: str
    result: Score
    countered_by: str | None
    counters: str | None


@dataclass(frozen=True)
class Tournament:
    """`matrix[i, j]` is the score of `entrants[i]` against `opponents[j]`, best entrant first.

    A hero does not fight itself: those cells are NaN. `cut_off` lists the pairs whose scores rest
    on fights that were cut off as draws: the entrant, the opponent and the score.
    """

    entrants: tuple[str, ...]
    opponents: tuple[str, ...]
    matrix: Floats
    ranking: tuple[Standing, ...]
    fights: int
    cut_off: tuple[tuple[str, str, Score], ...]
    most_fights: int  # Of any pair; `fights` is the fewest.
    rules: Rules

    @property
    def fights_a_pair(self) -> str:
        ends = self.fights, self.most_fights
        count = numeral(self.fights) if self.fights == self.most_fights else from_to(ends, ",")
        return tr("{count} fights a pair", count=count)

    def to_json(self) -> dict[str, Any]:
        ranking = [vars(standing) | standing.result.to_json() for standing in self.ranking]
        return {
            "format": FORMAT,
            "fights": self.fights,
            "most_fights": self.most_fights,
            "entrants": self.entrants,
            "opponents": self.opponents,
            "matrix": self.cells,
            "ranking": [{k: v for k, v in row.items() if k != "result"} for row in ranking],
            "cut_off": [
                {"entrant": a, "opponent": b, "share": score.cut_off}
                for a, b, score in self.cut_off
            ],
            **self.rules.entry,
        }

    def report(self) -> Report:
        ranking = [
            [s.rank, s.name, *score_cells(s.result)[-2:], s.countered_by or "-", s.counters or "-"]
            for s in self.ranking
        ]
        header = ["#", tr("name"), *score_header()[-2:], tr("countered by"), tr("best against")]
        margin = 98 / self.fights**0.5
        blocks: list[Block] = [
            Table(header, ranking, (1, 4, 5)),
            Matrix(self.entrants, self.opponents, self.cells),
            aside(
                tr(
                    "{fights_a_pair}: a pair's 95% interval is within ±{margin:.1f} points.",
                    fights_a_pair=self.fights_a_pair,
                    margin=margin,
                )
            ),
            *map(aside, self.rules.notice),
        ]
        warnings = cut_off_warnings(
            (tr("{own} against {others}", own=a, others=b), score) for a, b, score in self.cut_off
        )
        return Report(tr("A tournament"), blocks, warnings)

    def save_csv(self, path: PathLike) -> None:
        """The ranking, each entrant followed by its row of the matrix."""
        header = ["rank", "name", "score", "low", "high", "countered by", "best against"]
        header += [f"against {name}" for name in self.opponents]
        rows = [
            [s.rank, s.name, s.result.score, *(s.result.ci95 or ()), s.countered_by, s.counters, *r]
            for s, r in zip(self.ranking, self.cells, strict=True)
        ]
        if self.cut_off:
            header.append("share cut off as draws")
            rows = [[*row, s.result.cut_off] for row, s in zip(rows, self.ranking, strict=True)]
        if self.rules != DEFAULT_RULES:
            header, rows = [*header, "house rules"], [[*row, str(self.rules)] for row in rows]
        write_csv(spare_runs(path), header, rows)

    def save_heat_map(self, path: PathLike) -> None:
        """A PNG, SVG or PDF picture, by the path's ending."""
        from duel_agents.reports.charts import save_picture

        save_picture(path, self._heat_map())

    def _heat_map(self, about: str = "") -> Any:
        from duel_agents.reports.charts import heat_map

        title = about + tr("Row against column, {fights_a_pair}", fights_a_pair=self.fights_a_pair)
        if self.cut_off:
            title += "\n" + tr(
                "Fights cut off as draws in {count:,} of the pairs", count=len(self.cut_off)
            )
        title = "\n".join([title, *(fill(each, 60) for each in self.rules.notice)])
        return heat_map(self.matrix, self.entrants, self.opponents, title)

    @property
    def cells(self) -> list[list[float | None]]:
        """The matrix as lists, with None for NaN."""
        return as_lists(self.matrix)


def as_lists(numbers: Any) -> list[Any]:
    """An array as JSON takes it, with None for NaN."""
    return list(np.where(np.isnan(numbers), np.array(None), numbers).tolist())


def tournament(
    heroes: Heroes | None = None,
    *,
    hero: HeroLike | None = None,
    players: Mapping[str, AgentLike] | None = None,
    fights: int | None = None,
    seed: int = 0,
    max_turns: int | None = None,
    workers: int | None = None,
    rules: RulesLike = None,
    budget: Budget = DEFAULT_BUDGET,
) -> Tournament:
    """A round robin of `heroes` (default: the roster), at `fights` fights a pair.

    By default that is 1,000, or fewer for a pair whose fights are very long.

    With `hero`, the entrants are instead its `players`, chains or agents by label (default: its
    sheet), and each fights all of `heroes`. The rules are those that the players were trained or
    solved under, which `rules` changes. The result does not depend on `workers`.
    """
    field = distinct_heroes(heroes)
    rules = inherited_rules(players or {}, rules)
    names = [each.name for each in field]
    if fights is not None:
        fights = require_whole("fights", fights, 1, MOST_FIGHTS)
    budget = replace(budget, fights=fights).but(max_turns=max_turns, workers=workers)
    if hero is None and players:
        raise InputError(tr("chains and agents need a hero to play: name one"))
    if len(field) < (2 if hero is None else 1):
        raise InputError(tr("a tournament needs at least two heroes"))
    entrants = names if hero is None else list(players or ["sheet"])
    pairs = len(entrants) * len(field) if hero else len(field) * (len(field) - 1) // 2
    if pairs > MOST_PAIRS:
        raise InputError(
            tr(
                "{count:,} pairs is more than the limit of {most_pairs:,}",
                count=pairs,
                most_pairs=MOST_PAIRS,
            )
        )

    tallies = np.zeros((len(entrants), len(field), TALLY_SIZE), np.int64)
    if hero is None:
        pairings = [Pairing(a, b, rules=rules) for a, b in combinations(field, 2)]
        seeds = np.random.default_rng(derive_seed(seed)).integers(2**63, size=pairs).tolist()
        rows, columns = np.triu_indices(len(field), 1)
        tallies[rows, columns] = played = _play(pairings, seeds, budget)
        played[:, [WIN, LOSS]] = played[:, [LOSS, WIN]]
        tallies[columns, rows] = played
    else:
        own, agents = find_hero(hero), [as_player((players or {}).get(e)) for e in entrants]
        pairings = [
            Pairing(own, foe, rules=rules).played_by(agent) for agent in agents for foe in field
        ]
        # Every player gets the same dice against an opponent, which sharpens their comparison.
        seeds = [derive_seed(seed, column) for column in range(len(field))] * len(agents)
        tallies.flat[:] = _play(pairings, seeds, budget)
    return rank(entrants, names, tallies[:, :, None], np.ones(1), rules, round_robin=hero is None)


def distinct_heroes(heroes: Heroes | None) -> list[Hero]:
    """The heroes as a list, by default the roster. No two may share a name."""
    given = roster() if heroes is None else heroes
    if isinstance(given, str | os.PathLike):
        raise InputError(
            tr("heroes are a list or a mapping: read a file with duel_env.load_heroes")
        )
    field = [find_hero(each) for each in (given.values() if isinstance(given, Mapping) else given)]
    if twice := [name for name, count in Counter(h.name for h in field).items() if count > 1]:
        raise InputError(
            *(tr("the hero {name} is entered twice", name=quote(name)) for name in twice)
        )
    return field


def pick_field(where: MatchupArguments, with_roster: bool) -> tuple[Hero | None, list[Hero]]:
    """The hero that `where` names, if any, and whom it meets.

    With no opponent named, that is the user's other heroes, and the roster if they are too few.
    """
    own, named = dict(where.get("heroes") or {}), where.get("hero")
    if where.get("scenario"):
        matchup = Matchup.of(**where)
        return matchup.hero, list(matchup.opponents)
    hero = None if named is None else find_hero(cast(HeroLike, named), own)
    if opponents := where.get("opponent"):
        return hero, [find_hero(each, own) for each in listed(opponents)]
    field = roster() | own if with_roster or len(own) < 2 else own
    return hero, [each for each in field.values() if hero is None or each.name != hero.name]


def _play(pairings: Sequence[Pairing], seeds: Sequence[int], budget: Budget) -> Ints:
    slack = max(_PAIR_SLACK, _FIELD_SLACK / len(pairings))
    may_be_long = (
        cut_off(pairings, budget) > slack * budget.patience * ALLOWANCE[PolicyKind.SCRIPTED]
    )
    fights = budget.fights or _FIGHTS_A_PAIR
    return play_pairs(pairings, fights, seeds, (lambda _: slack) if may_be_long else None, budget)


def rank(
    entrants: Sequence[str],
    opponents: Sequence[str],
    tallies: Ints,
    weights: Floats,
    rules: Rules,
    round_robin: bool,
) -> Tournament:
    """`tallies` are by `[entrant, opponent, pairing]`, with `weights` for the pairings."""
    with np.errstate(invalid="ignore"):
        matrix = tally_scores(tallies) @ weights
    fights = fights_in(tallies).sum(axis=-1)
    order = np.argsort(-np.nanmean(matrix, axis=1), kind="stable")

    def score(row: int, column: int) -> Score:
        return Score.from_tallies(tallies[row, column], weights)

    def if_clear(row: int, column: int, winning: bool) -> str | None:
        low, high = score(row, column).ci95 or (0, 1)
        return opponents[column] if (low > 0.5 if winning else high < 0.5) else None

    results = [mean_result(tallies[row, fights[row] > 0], weights) for row in order]
    ranking = tuple(
        Standing(
            place,
            entrants[row],
            result,
            if_clear(row, int(np.nanargmin(matrix[row])), winning=False),
            if_clear(row, int(np.nanargmax(matrix[row])), winning=True),
        )
        for place, row, result in zip(ranks_of(results), order, results, strict=True)
    )
    columns = order if round_robin else np.arange(len(opponents))
    labels = tuple(entrants[i] for i in order), tuple(opponents[j] for j in columns)
    cut = tuple(
        (entrants[row], opponents[column], score(row, column))
        for row, column in np.argwhere(cut_off_share(tallies) @ weights >= VISIBLE_SHARE)
        if row < column or not round_robin
    )
    return Tournament(
        *labels,
        matrix[np.ix_(order, columns)],
        ranking,
        int(fights[fights > 0].min()),
        cut,
        int(fights.max()),
        rules,
    )
