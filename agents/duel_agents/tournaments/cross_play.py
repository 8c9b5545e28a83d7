"""Cross-play: a round robin of agents, each of which plays both seats of a matchup.

The seats are the hero's and the opponent's. One may be the stronger, so each pair of agents has
half of its fights either way round.
"""

import math
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import permutations
from typing import Any, Unpack

import numpy as np

from duel_agents.budget import DEFAULT_BUDGET, MOST_FIGHTS, Budget
from duel_agents.keywords import takes_matchup
from duel_agents.policies.duel import AgentLike, as_mixed_player, matchup_for
from duel_agents.policies.inheritance import first_home, inherited_rules
from duel_agents.scores import Score
from duel_agents.tournaments.payoffs import from_the_other_seat, play_pairs
from duel_agents.tournaments.round_robin import (
    Tournament,
    as_lists,
    rank,
    require_few_pairs,
)
from duel_agents.wording import Report, subjects
from duel_env import Chain, InputError, Matchup, Playbook
from duel_env.common.arrays import Floats, Ints
from duel_env.common.errors import located, require_whole
from duel_env.common.language import tr
from duel_env.common.seeds import derive_seed
from duel_env.common.text import quote
from duel_env.duel.matchup import MatchupArguments, Pairing, Player, names_matchup, one_on_one
from duel_env.jit.tally import TALLY_SIZE

_FIGHTS_A_PAIR = 4_000
_SLACK = 20  # A pair gets fewer fights only if they take this many times the usual turns.


@dataclass(frozen=True)
class CrossPlay(Tournament):
    """A `Tournament` of agents. Each pair has half of its fights with either in the hero's seat.

    Attributes:
        title: The matchup, in words.
        ci95: The 95% confidence interval of each score in `matrix`, of shape `[row, column, 2]`.
        as_hero: The scores in the hero's seat alone, of shape `[row, column]`.
    """

    title: str
    ci95: Floats
    as_hero: Floats

    def to_json(self) -> dict[str, Any]:
        """What a tournament gives, with `ci95` and `as_hero`."""
        return super().to_json() | {"ci95": as_lists(self.ci95), "as_hero": as_lists(self.as_hero)}

    def report(self) -> Report:
        """Who comes first, the ranking, and the matrix with its intervals."""
        return subjects.cross_play.report(self)


@takes_matchup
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
    """Play every agent against every other, in both seats.

    The default matchup is that of the first agent that has one. `rules` changes the house rules
    that the agents were trained or solved under.

    Args:
        agents: Anything that `evaluate` takes, by label or in a list.
        fights: The fights of each pair. The default is 4,000, or fewer if they are slow.
        seed: Seeds the fights.
        greedy: Whether models play their best move. By default they sample.
        observation: The kind of observation that a plain function is given.
        max_turns: The turns after which a fight is a draw.
        workers: The number of threads, which changes no result.
        budget: Any other limits on the work.
        **where: The matchup, as for `Matchup.of`.

    Returns:
        The ranking, and each agent's score against each other, with its interval.

    Raises:
        InputError: There are fewer than two agents, one is invalid, or `opponent_policy` is given.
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
    require_few_pairs(len(players) * (len(players) - 1) * len(duels))
    if fights is not None:
        fights = require_whole("fights", fights, low=1, high=MOST_FIGHTS)
    budget = replace(budget, fights=fights).but(max_turns=max_turns, workers=workers)

    as_hero = _play(players, duels, seed, budget)
    return _ranked(list(labelled), matchup, as_hero, np.array([duel.weight for duel in duels]))


def _play(players: Sequence[Player], duels: Sequence[Pairing], seed: int, budget: Budget) -> Ints:
    """Tallies by `[player in the hero's seat, player in the opponent's, duel]`."""
    pairs = list(permutations(range(len(players)), 2))
    pairings = [
        duel.played_by(players[first]).against(players[second])
        for first, second in pairs
        for duel in duels
    ]
    fights = math.ceil((budget.fights or _FIGHTS_A_PAIR) / (2 * len(duels)))
    seeds = [derive_seed(seed, row) for row in range(len(pairings))]
    played = play_pairs(pairings, fights, seeds, lambda _: _SLACK, budget)
    tallies = np.zeros((len(players), len(players), len(duels), TALLY_SIZE), np.int64)
    as_hero, as_opponent = np.transpose(pairs)
    tallies[as_hero, as_opponent] = played.reshape(len(pairs), len(duels), TALLY_SIZE)
    return tallies


def _labelled(agents: Mapping[str, AgentLike] | Iterable[AgentLike]) -> dict[str, AgentLike]:
    """The agents by label. Those of a list are given labels, no two alike."""
    if isinstance(agents, str) or not isinstance(agents, Iterable):
        raise InputError(tr("the agents are a list, or a mapping from labels"))
    if isinstance(agents, Mapping):
        labelled = {str(label): agent for label, agent in agents.items()}
    else:
        labelled = {}
        for number, agent in enumerate(agents, start=1):
            label = _label_of(agent) or tr("agent {number}", number=number)
            labelled[f"{label} ({number})" if label in labelled else label] = agent
    if len(labelled) < 2:
        raise InputError(tr("cross-play needs at least two agents"))
    return labelled


def _label_of(agent: AgentLike) -> str | None:
    """A script's text, or an agent's own name if it has one."""
    if isinstance(agent, str | Chain | Playbook):
        return str(agent).strip().replace("\n", "; ")
    if agent is None:
        return "sheet"
    return getattr(agent, "name", None) or getattr(agent, "__name__", None)


def _ranked(names: list[str], matchup: Matchup, as_hero: Ints, weights: Floats) -> CrossPlay:
    """The result, from the tallies of `_play` and the weights of its duels."""
    as_opponent = from_the_other_seat(as_hero.swapaxes(0, 1))
    tallies = np.concatenate([as_hero, as_opponent], axis=2)
    in_both_seats = np.tile(weights, 2) / 2
    ranked = rank(names, names, tallies, in_both_seats, matchup.rules, round_robin=True)

    places = [names.index(name) for name in ranked.entrants]
    intervals = np.full((len(names), len(names), 2), np.nan)
    hero_scores = np.full_like(ranked.matrix, np.nan)
    for row, column in permutations(range(len(names)), 2):
        pair = places[row], places[column]
        intervals[row, column] = Score.from_tallies(tallies[pair], in_both_seats).ci95
        hero_scores[row, column] = Score.from_tallies(as_hero[pair], weights).score
    return CrossPlay(**vars(ranked), title=str(matchup), ci95=intervals, as_hero=hero_scores)
