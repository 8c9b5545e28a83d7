"""Cross-play: agents against each other, in both seats of a matchup."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from itertools import permutations
from typing import Any, Unpack

import numpy as np

from duel_agents.budget import DEFAULT_BUDGET, MOST_FIGHTS, Budget
from duel_agents.policies.duel import AgentLike, as_mixed_player, matchup_for
from duel_agents.policies.inheritance import first_home, inherited_rules
from duel_agents.reports.blocks import Block, Picture, Table, Text, aside
from duel_agents.reports.report import Report
from duel_agents.scores import Score, too_close_to_first
from duel_agents.tournaments.payoffs import play_pairs
from duel_agents.tournaments.round_robin import MOST_PAIRS, Tournament, as_lists, rank
from duel_env import Chain, InputError, Matchup, Playbook
from duel_env.common.arrays import Floats, Ints
from duel_env.common.errors import located, require_whole
from duel_env.common.language import placed, tr
from duel_env.common.seeds import derive_seed
from duel_env.common.text import quote, shorten, shorten_apart
from duel_env.duel.matchup import MatchupArguments, names_matchup, one_on_one
from duel_env.jit.tally import LOSS, TALLY_SIZE, WIN

_FIGHTS_A_PAIR = 4_000
_SLACK = 20  # How many times their allowance a pair's fights may take.
_WIDEST = 8  # Columns, of the table with intervals.


@dataclass(frozen=True)
class CrossPlay(Tournament):
    """A round robin of agents. Each pair has half of its fights with either in the hero's seat.

    `ci95[i, j]` is the interval of `matrix[i, j]`, and `as_hero[i, j]` the score of `entrants[i]`
    in the hero's seat alone.
    """

    title: str
    ci95: Floats
    as_hero: Floats

    def to_json(self) -> dict[str, Any]:
        return super().to_json() | {"ci95": as_lists(self.ci95), "as_hero": as_lists(self.as_hero)}

    def report(self) -> Report:
        plain, first = super().report(), self.ranking[0]
        ranking, matrix, margins = plain.blocks[:3]
        if len(self.entrants) <= _WIDEST:
            matrix, margins = (
                self._table(),
                aside(tr("{fights_a_pair}, with 95% intervals.", fights_a_pair=self.fights_a_pair)),
            )
        leader = tr(
            "{name} comes first, with {score:.3f} ({interval}).",
            name=first.name,
            score=first.result.score,
            interval=first.result.interval,
        )
        close = too_close_to_first([(each.name, each.result) for each in self.ranking])
        blocks: list[Block] = [
            Text(" ".join([placed(self.title, leader), *close])),
            ranking,
            matrix,
        ]
        blocks += [margins, aside(tr("Each pair plays both seats equally often."))]
        blocks.append(Picture(self._heat_map, tr("Each row's score against each column")))
        return Report("Cross-play", blocks, plain.warnings)

    def _heat_map(self, about: str = "") -> Any:
        return super()._heat_map(f"{shorten(self.title.removesuffix(self.rules.suffix), 60)}\n")

    def _table(self) -> Table:
        margins = np.abs(self.ci95 - self.matrix[..., None]).max(axis=-1)
        rows = [
            [
                name,
                *(
                    "-" if np.isnan(x) else tr("{:.3f} ± {:.3f}", x, m)
                    for x, m in zip(*row, strict=True)
                ),
            ]
            for name, *row in zip(self.entrants, self.matrix, margins, strict=True)
        ]
        return Table([tr("score against"), *shorten_apart(self.opponents, 13)], rows)


def cross_play(
    agents: Mapping[str, AgentLike] | Iterable[AgentLike],
    *,
    fights: int | None = None,
    seed: int = 0,
    greedy: bool | None = None,
    observation: str = "basic",
    max_turns: int | None = None,
    workers: int | None = None,
    budget: Budget = DEFAULT_BUDGET,
    **where: Unpack[MatchupArguments],
) -> CrossPlay:
    """Play every agent against every other: anything that `evaluate` takes, by label or in a list.

    A pair gets `fights` fights: by default 4,000, or fewer if they are slow. Models sample their
    moves unless they are `greedy`. The default matchup is that of the first agent that has one.
    The rules are those that the agents were trained or solved under, which `rules` changes.
    """
    labelled = _labelled(agents)
    if where.get("opponent_policy") is not None:
        raise InputError(
            tr("in cross-play the agents play both seats: leave out `opponent_policy=`")
        )
    home = first_home(labelled.values())
    if home is None or names_matchup(where):
        matchup = matchup_for(labelled, where)
    else:
        matchup = home.under(inherited_rules(labelled, where.get("rules")))
    duels = one_on_one(matchup)
    players = []
    for label, agent in labelled.items():
        with located(quote(label)):
            players.append(as_mixed_player(agent, greedy, observation))
    if (count := len(players) * (len(players) - 1) * len(duels)) > MOST_PAIRS:
        raise InputError(
            tr(
                "{count:,} pairs is more than the limit of {most_pairs:,}",
                count=count,
                most_pairs=MOST_PAIRS,
            )
        )
    if fights is not None:
        fights = require_whole("fights", fights, 1, MOST_FIGHTS)
    budget = replace(budget, fights=fights).but(max_turns=max_turns, workers=workers)

    pairs = list(permutations(range(len(players)), 2))
    pairings = [duel.played_by(players[i]).against(players[j]) for i, j in pairs for duel in duels]
    each = -(-(fights or _FIGHTS_A_PAIR) // (2 * len(duels)))
    seeds = [derive_seed(seed, row) for row in range(len(pairings))]
    played = play_pairs(pairings, each, seeds, lambda _: _SLACK, budget)
    as_hero = np.zeros((len(players), len(players), len(duels), TALLY_SIZE), np.int64)
    as_hero[tuple(np.transpose(pairs))] = played.reshape(len(pairs), len(duels), TALLY_SIZE)
    as_opponent = as_hero.swapaxes(0, 1).copy()
    as_opponent[..., [WIN, LOSS]] = as_opponent[..., [LOSS, WIN]]
    tallies = np.concatenate([as_hero, as_opponent], axis=2)
    return _ranked(list(labelled), matchup, tallies, np.array([d.weight for d in duels]))


def _labelled(agents: Mapping[str, AgentLike] | Iterable[AgentLike]) -> dict[str, AgentLike]:
    if isinstance(agents, str) or not isinstance(agents, Iterable):
        raise InputError(tr("the agents are a list, or a mapping from labels"))
    if isinstance(agents, Mapping):
        labelled = {str(label): agent for label, agent in agents.items()}
    else:
        labelled = {}
        for number, agent in enumerate(agents, 1):
            label = _label_of(agent) or tr("agent {number}", number=number)
            labelled[f"{label} ({number})" if label in labelled else label] = agent
    if len(labelled) < 2:
        raise InputError(tr("cross-play needs at least two agents"))
    return labelled


def _label_of(agent: AgentLike) -> str | None:
    if isinstance(agent, str | Chain | Playbook):
        return str(agent).strip().replace("\n", "; ")
    return (
        "sheet"
        if agent is None
        else getattr(agent, "name", None) or getattr(agent, "__name__", None)
    )


def _ranked(names: list[str], matchup: Matchup, tallies: Ints, weights: Floats) -> CrossPlay:
    both = np.tile(weights, 2) / 2
    ranked = rank(names, names, tallies, both, matchup.rules, round_robin=True)
    order = [names.index(name) for name in ranked.entrants]
    ci95, as_hero = (
        np.full((len(names), len(names), 2), np.nan),
        np.full_like(ranked.matrix, np.nan),
    )
    for i, j in permutations(range(len(names)), 2):
        own = tallies[order[i], order[j]]
        ci95[i, j] = Score.from_tallies(own, both).ci95
        as_hero[i, j] = Score.from_tallies(own[: len(weights)], weights).score
    return CrossPlay(**vars(ranked), title=str(matchup), ci95=ci95, as_hero=as_hero)
