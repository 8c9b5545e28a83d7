"""Tournaments: a round robin of heroes, or one hero's policies against a list of opponents.

An entrant is a row of the payoff matrix: a hero, or a policy. The field is the heroes of its
columns. A tally is an array that counts the turns, wins, draws, losses and truncated fights of a
pair.
"""

import os
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import combinations
from typing import Any, TypeAlias, cast

import numpy as np

from duel_agents.budget import DEFAULT_BUDGET, MOST_FIGHTS, Budget
from duel_agents.policies.duel import AgentLike, as_player
from duel_agents.policies.inheritance import inherited_rules
from duel_agents.policies.kinds import PolicyKind
from duel_agents.scores import (
    VISIBLE_SHARE,
    Score,
    cut_off_share,
    fights_in,
    ranks_of,
    tally_scores,
)
from duel_agents.simulation.duel import ALLOWANCE
from duel_agents.simulation.horizon import cut_off
from duel_agents.tournaments.payoffs import from_the_other_seat, mean_result, play_pairs
from duel_agents.wording import Report, subjects
from duel_env import Hero, InputError, Matchup, roster
from duel_env.common.arrays import Floats, Ints
from duel_env.common.errors import require_whole
from duel_env.common.language import tr
from duel_env.common.outputs import spare_runs
from duel_env.common.seeds import derive_seed
from duel_env.common.text import quote
from duel_env.common.writing import FORMAT, PathLike, write_csv
from duel_env.duel.catalogue import HeroLike, find_hero
from duel_env.duel.matchup import MatchupArguments, Pairing, Player, listed
from duel_env.duel.rules import DEFAULT_RULES, Rules, RulesLike
from duel_env.jit.tally import TALLY_SIZE

Heroes: TypeAlias = Iterable[HeroLike] | Mapping[str, Hero]

MOST_PAIRS = 500_000
_FIGHTS_A_PAIR = 1_000

# Long fights are played in smaller numbers. These say how many times the usual allowance of turns
# they may take first: in each pair, or in all the pairs of a small field together.
_PAIR_SLACK = 8
_FIELD_SLACK = 1_500


@dataclass(frozen=True)
class Standing:
    """The place of a hero or a policy in a tournament.

    Attributes:
        rank: From 1. Equal scores share a rank.
        name: Its name.
        result: Its mean score over its opponents.
        countered_by: The opponent that it does worst against, if it clearly scores below a half.
        counters: The opponent that it does best against, if it clearly scores above a half.
    """

    rank: int
    name: str
    result: Score
    countered_by: str | None
    counters: str | None


@dataclass(frozen=True)
class Tournament:
    """The payoff matrix of a tournament, and its ranking.

    Attributes:
        entrants: The names of the heroes or policies that are ranked, best first. They are the
            rows.
        opponents: The names of the columns. In a round robin they are the entrants.
        matrix: The score of each entrant against each opponent, of shape `[entrant, opponent]`.
            It is NaN where a hero would fight itself.
        ranking: The standing of each entrant, best first.
        fights: The fewest fights of any pair.
        cut_off: The entrant, the opponent and the score of each pair whose score rests on fights
            that were truncated as draws.
        most_fights: The most fights of any pair.
        rules: The rules that were played by.
    """

    entrants: tuple[str, ...]
    opponents: tuple[str, ...]
    matrix: Floats
    ranking: tuple[Standing, ...]
    fights: int
    cut_off: tuple[tuple[str, str, Score], ...]
    most_fights: int
    rules: Rules

    def to_json(self) -> dict[str, Any]:
        """The ranking and the matrix, ready for `json.dumps`."""
        ranking = [
            {
                "rank": standing.rank,
                "name": standing.name,
                "countered_by": standing.countered_by,
                "counters": standing.counters,
                **standing.result.to_json(),
            }
            for standing in self.ranking
        ]
        return {
            "format": FORMAT,
            "fights": self.fights,
            "most_fights": self.most_fights,
            "entrants": self.entrants,
            "opponents": self.opponents,
            "matrix": self.cells,
            "ranking": ranking,
            "cut_off": [
                {"entrant": entrant, "opponent": opponent, "share": score.cut_off}
                for entrant, opponent, score in self.cut_off
            ],
            **self.rules.entry,
        }

    def report(self) -> Report:
        """The ranking and the matrix. Its chart is a heat map."""
        return subjects.tournament.report(self)

    def save_csv(self, path: PathLike) -> None:
        """Write the ranking as CSV, each entrant followed by its row of the matrix.

        Args:
            path: The file to write.
        """
        header = ["rank", "name", "score", "low", "high", "countered by", "best against"]
        header += [f"against {name}" for name in self.opponents]
        rows: list[list[object]] = []
        for standing, cells in zip(self.ranking, self.cells, strict=True):
            result = standing.result
            row = [standing.rank, standing.name, result.score, *(result.ci95 or ())]
            row += [standing.countered_by, standing.counters, *cells]
            rows.append([*row, result.cut_off] if self.cut_off else [*row])
        if self.cut_off:
            header.append("share cut off as draws")
        if self.rules != DEFAULT_RULES:
            header.append("house rules")
            rows = [[*row, str(self.rules)] for row in rows]
        write_csv(spare_runs(path), header, rows)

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
    """Play every hero against every other, or several policies of one hero against them all.

    Args:
        heroes: The heroes who take part. The default is the roster.
        hero: If it is given, the tournament ranks its `players`, each against all of `heroes`.
        players: The chains or agents that play `hero`, by label. The default is the hero's own
            chain.
        fights: The fights of each pair. The default is 1,000, or fewer for a pair whose fights are
            very long.
        seed: Seeds the fights.
        max_turns: The turns after which a fight is a draw.
        workers: The number of threads, which changes no result.
        rules: House rules. They change those that the agents were trained or solved under.
        budget: Any other limits on the work.

    Returns:
        The ranking, and each entrant's score against each opponent.

    Raises:
        InputError: There are too few heroes or too many pairs, two heroes share a name, or
            `players` has no `hero`.

    Examples:
        >>> from duel_agents import tournament
        >>> chains = {"attacker": "att(100%)", "defender": "def(100%)"}
        >>> result = tournament(["Apprentice", "Barbarian"], hero="Squire", players=chains)
        >>> result.entrants
        ('attacker', 'defender')
    """
    field = distinct_heroes(heroes)
    rules = inherited_rules(players or {}, rules)
    names = [each.name for each in field]
    if fights is not None:
        fights = require_whole("fights", fights, low=1, high=MOST_FIGHTS)
    budget = replace(budget, fights=fights).but(max_turns=max_turns, workers=workers)
    if hero is None and players:
        raise InputError(tr("chains and agents need a hero to play: name one"))
    if len(field) < (2 if hero is None else 1):
        raise InputError(tr("a tournament needs at least two heroes"))
    entrants = names if hero is None else list(players or ["sheet"])
    pairs = len(entrants) * len(field) if hero else len(field) * (len(field) - 1) // 2
    require_few_pairs(pairs)

    if hero is None:
        tallies = _play_each_other(field, rules, seed, budget)
    else:
        agents = [as_player((players or {}).get(label)) for label in entrants]
        tallies = _play_the_field(find_hero(hero), agents, field, rules, seed, budget)
    return rank(entrants, names, tallies[:, :, None], np.ones(1), rules, round_robin=hero is None)


def require_few_pairs(count: int) -> None:
    """Refuse a tournament of more than `MOST_PAIRS` pairs."""
    if count > MOST_PAIRS:
        told = tr(
            "{count:,} pairs is more than the limit of {most_pairs:,}",
            count=count,
            most_pairs=MOST_PAIRS,
        )
        raise InputError(told)


def _play_each_other(field: Sequence[Hero], rules: Rules, seed: int, budget: Budget) -> Ints:
    """`[hero, opponent]` tallies. The two cells of a pair come from the same fights."""
    pairings = [Pairing(one, other, rules=rules) for one, other in combinations(field, 2)]
    seeds = np.random.default_rng(derive_seed(seed)).integers(2**63, size=len(pairings)).tolist()
    played = _play(pairings, seeds, budget)
    tallies = np.zeros((len(field), len(field), TALLY_SIZE), np.int64)
    rows, columns = np.triu_indices(len(field), k=1)
    tallies[rows, columns] = played
    tallies[columns, rows] = from_the_other_seat(played)
    return tallies


def _play_the_field(
    hero: Hero,
    players: Sequence[Player],
    field: Sequence[Hero],
    rules: Rules,
    seed: int,
    budget: Budget,
) -> Ints:
    """`[player, opponent]` tallies."""
    duels = [Pairing(hero, opponent, rules=rules) for opponent in field]
    pairings = [duel.played_by(player) for player in players for duel in duels]
    # Every player gets the same seed against an opponent, which sharpens their comparison.
    seeds = [derive_seed(seed, column) for column in range(len(field))] * len(players)
    return _play(pairings, seeds, budget).reshape(len(players), len(field), TALLY_SIZE)


def distinct_heroes(heroes: Heroes | None) -> list[Hero]:
    """The heroes as a list, by default the roster. No two may share a name."""
    given = roster() if heroes is None else heroes
    if isinstance(given, str | os.PathLike):
        raise InputError(
            tr("heroes are a list or a mapping: read a file with duel_env.load_heroes")
        )
    heroes_given = given.values() if isinstance(given, Mapping) else given
    field = [find_hero(each) for each in heroes_given]
    twice = [name for name, count in Counter(each.name for each in field).items() if count > 1]
    if twice:
        raise InputError(
            *(tr("the hero {name} is entered twice", name=quote(name)) for name in twice)
        )
    return field


def pick_field(where: MatchupArguments, with_roster: bool) -> tuple[Hero | None, list[Hero]]:
    """The hero that `where` names, if any, and whom it meets.

    With no opponent named, that is the user's other heroes, and the roster if they are too few.
    """
    own = dict(where.get("heroes") or {})
    named = where.get("hero")
    if where.get("scenario"):
        matchup = Matchup.of(**where)
        return matchup.hero, list(matchup.opponents)
    hero = None if named is None else find_hero(cast(HeroLike, named), own)
    if opponents := where.get("opponent"):
        return hero, [find_hero(each, own) for each in listed(opponents)]
    field = roster() | own if with_roster or len(own) < 2 else own
    return hero, [each for each in field.values() if hero is None or each.name != hero.name]


def _play(pairings: Sequence[Pairing], seeds: Sequence[int], budget: Budget) -> Ints:
    """A tally for each pairing. Its cost is measured only if the turn limit allows long fights."""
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
    """The tournament that some fights make.

    Args:
        entrants: The names of the rows.
        opponents: The names of the columns.
        tallies: By `[entrant, opponent, pairing]`. Two who do not meet have no fights.
        weights: Of the pairings.
        rules: Those that were played by.
        round_robin: Whether the opponents are the entrants, and so are sorted with them.
    """
    with np.errstate(invalid="ignore"):
        matrix = tally_scores(tallies) @ weights
    fights = fights_in(tallies).sum(axis=-1)
    best_first = np.argsort(-np.nanmean(matrix, axis=1), kind="stable")
    columns = best_first if round_robin else np.arange(len(opponents))

    def score(row: int, column: int) -> Score:
        return Score.from_tallies(tallies[row, column], weights)

    def standing(place: int, row: int, result: Score) -> Standing:
        worst = int(np.nanargmin(matrix[row]))
        best = int(np.nanargmax(matrix[row]))
        return Standing(
            rank=place,
            name=entrants[row],
            result=result,
            countered_by=opponents[worst] if score(row, worst).side_of(0.5) < 0 else None,
            counters=opponents[best] if score(row, best).side_of(0.5) > 0 else None,
        )

    results = [mean_result(tallies[row, fights[row] > 0], weights) for row in best_first]
    cut_off_pairs = [
        (entrants[row], opponents[column], score(row, column))
        for row, column in np.argwhere(cut_off_share(tallies) @ weights >= VISIBLE_SHARE)
        if row < column or not round_robin
    ]
    return Tournament(
        entrants=tuple(entrants[row] for row in best_first),
        opponents=tuple(opponents[column] for column in columns),
        matrix=matrix[np.ix_(best_first, columns)],
        ranking=tuple(map(standing, ranks_of(results), best_first, results)),
        fights=int(fights[fights > 0].min()),
        cut_off=tuple(cut_off_pairs),
        most_fights=int(fights.max()),
        rules=rules,
    )
