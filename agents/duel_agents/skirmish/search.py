"""Better chains for the allies, by local search on the simulator."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from functools import partial

import numpy as np

from duel_agents.budget import DEFAULT_BUDGET, Budget
from duel_agents.halving import successive_halving
from duel_agents.scores import ALIKE, cut_off_share, tally_scores
from duel_agents.simulation.long_fights import Limits
from duel_agents.skirmish.simulation import SCRIPTED_LIMITS, Simulation, play_chains
from duel_env.common.arrays import Floats
from duel_env.common.language import tr
from duel_env.common.progress import progress
from duel_env.common.seeds import derive_seed
from duel_env.jit.tally import CUT_OFF, TURNS
from duel_env.skirmish.arena import SkirmishArena
from duel_env.skirmish.chain import ALL_OUT, SkirmishChain
from duel_env.skirmish.engine.actions import ACTIONS, CHARACTERS, TOKENS
from duel_env.skirmish.teams import Teams, TeamsLike, find_teams

_ACTIONS_A_SEARCH_TURN = 2.5
_FULL_HEATS = 250e6  # With fewer actions than this, the heats shrink.

# Successive halving: the fights for each candidate, and how many go on to the next heat.
_HEATS = ((400, 16), (1_600, 6), (6_400, 2), (30_000, 1))
_LONG_FIGHT = 300  # Actions. Longer fights get smaller heats too.
_LEAST_GAIN = 0.002  # Below this a change is likely noise, and would only clutter the chain.
# The fights of each check on a simpler chain, and the most that it may lose there.
_CHECKS = ((5_000, 0.015), (25_000, 0.004), (100_000, ALIKE))
_PILOT_FIGHTS, _MOST_ROUNDS = 16, 6_400
_TREND = Limits(16, _MOST_ROUNDS, _MOST_ROUNDS)
_IDLE_PASSES = 2
_MOST_LINKS = 6
_PERCENTS = (25, 50, 75, 100)
_FIELDS = ("behaviour", "pet_behaviour")

_Links = tuple[tuple[str, float], ...]


def improve_chains(
    teams: TeamsLike = None,
    *,
    starts: Sequence[Teams] = (),
    actions: float | None = None,
    seed: int = 0,
    workers: int | None = None,
    budget: Budget = DEFAULT_BUDGET,
) -> Teams:
    """The same fight with the best chains found for the allies, within a budget of `actions`.

    The search sets out from the best of the sheets, all-out attack and `starts`, and changes one
    link of one chain at a time. It ends by dropping the links that earn nothing.
    """
    sheets, budget = find_teams(teams), budget.but(workers=workers)
    actions = _ACTIONS_A_SEARCH_TURN * budget.search_turns if actions is None else actions
    known = [sheets, sheets.with_chains([ALL_OUT]), *starts]
    generator, tokens = np.random.default_rng(derive_seed(seed, "chains")), _usable_tokens(sheets)
    horizon = sheets.max_rounds or max(_rounds_needed(teams, budget) for teams in known)
    length = play_chains(known, 1, horizon, 0, budget)[:, TURNS].max()
    spent, idle, slowdown = 0, 0, max(1, length / _LONG_FIGHT)

    def gains_over(holder: Teams, rivals: list[Teams], fights: int) -> Floats:
        nonlocal spent
        scaled = max(1, int(fights * min(1.0, actions / _FULL_HEATS) / slowdown))
        lineups, dice = [holder, *rivals], int(generator.integers(2**63))
        tallies = play_chains(lineups, scaled, horizon, dice, budget)
        spent += (played := int(tallies[:, TURNS].sum()))
        advance(played)
        scores = tally_scores(tallies)
        for i in np.flatnonzero(tallies[:, CUT_OFF]) if sheets.max_rounds is None else ():
            long_fights = Simulation(lineups[i], None, dice, budget).long_fights(_TREND)
            trend = long_fights.score_by_trend(tallies[i], horizon)
            scores[i] += cut_off_share(tallies[i]) * (trend - 0.5)
        return np.asarray(scores[1:] - scores[0])

    def scores_alike(holder: Teams, rival: Teams) -> bool:
        return all(gains_over(holder, [rival], fights)[0] >= -most for fights, most in _CHECKS)

    def race(holder: Teams, rivals: list[Teams]) -> Teams:
        gains: dict[Teams, float] = {}

        def rank(running: list[Teams], heat: int) -> list[Teams]:
            fights, places = _HEATS[heat]
            if len(running) <= places and places > 1:
                return running
            gains.update(zip(running, gains_over(holder, running, fights), strict=True))
            return sorted(running, key=lambda rival: -gains[rival])

        best = successive_halving(rivals, [places for _, places in _HEATS], rank)[0]
        needed = 0 if _length(best) < _length(holder) else _LEAST_GAIN
        return best if gains[best] > needed else holder

    with progress(tr("Improving the chains"), actions) as advance:
        best = race(known[0], known[1:])
        while idle < _IDLE_PASSES and spent < actions:
            before = best
            for (slot, field), usable in tokens.items():
                if spent < actions:
                    own = getattr(best.allies[slot], field)
                    borrowed = [getattr(each.allies[slot], field) for each in known]
                    chains = dict.fromkeys([*borrowed, *_neighbours(own.links, usable)])
                    best = race(best, [_with(best, slot, field, c) for c in chains if c != own])
            idle = idle + 1 if best == before else 0
        return _simplified(best, tokens, partial(scores_alike, best))


def _simplified(
    teams: Teams, chains: Iterable[tuple[int, str]], is_as_good: Callable[[Teams], bool]
) -> Teams:
    """The teams with fewer links, and then a last link of 100%, where that costs nothing."""
    for slot, field in chains:
        while True:
            links = getattr(teams.allies[slot], field).links
            edits = [links[:i] + links[i + 1 :] for i in reversed(range(len(links)))]
            if links[-1][1] < 100:
                edits.append((*links[:-1], (links[-1][0], 100)))
            rivals = (_with(teams, slot, field, chain) for chain in _playable(edits))
            if (simpler := next(filter(is_as_good, rivals), None)) is None:
                break
            teams = simpler
    return teams


def _length(teams: Teams) -> int:
    return sum(len(getattr(ally, field).links) for ally in teams.allies for field in _FIELDS)


def _with(teams: Teams, slot: int, field: str, chain: SkirmishChain) -> Teams:
    allies = list(teams.allies)
    allies[slot] = allies[slot].with_found_chains(**{field: chain})
    return replace(teams, allies=tuple(allies))


def _neighbours(links: _Links, tokens: Sequence[str]) -> Iterator[SkirmishChain]:
    edits: list[_Links] = []
    for i, (token, _) in enumerate(links):
        rest = links[:i] + links[i + 1 :]
        edits += [rest, (links[i], *rest)]
        edits += [(*rest[:i], (token, percent), *rest[i:]) for percent in _PERCENTS]
    if len(links) < _MOST_LINKS:
        for token in tokens:
            rest = tuple(link for link in links if link[0] != token)
            edits += [((token, 100), *rest), ((token, 30), *rest)]
            edits += [(*rest[:i], (token, 100), *rest[i:]) for i in (1, len(rest) - 1) if i > 0]
    return _playable(edits)


def _playable(edits: Iterable[_Links]) -> Iterator[SkirmishChain]:
    return (SkirmishChain(edit) for edit in edits if any(percent for _, percent in edit))


def _usable_tokens(teams: Teams) -> dict[tuple[int, str], list[str]]:
    """For each chain of the allies, the tokens that random play finds legal at some point."""
    arena, generator = SkirmishArena(teams, 256), np.random.default_rng(0)
    arena.start(0)
    seen = np.zeros((2 * CHARACTERS, len(ACTIONS)), np.bool_)
    for _ in range(60):
        masks = arena.masks()
        np.logical_or.at(seen, arena.context(), masks)
        arena.step((generator.random(masks.shape) * masks).argmax(axis=1))
    legal = [{ACTIONS[action].token for action in np.flatnonzero(row)} for row in seen]
    return {
        (slot, field): [token for token in TOKENS if token in legal[slot + CHARACTERS * is_pet]]
        for slot, ally in enumerate(teams.allies)
        for is_pet, field in enumerate(_FIELDS[: 1 + ally.summons])
    }


def _rounds_needed(teams: Teams, budget: Budget) -> int:
    """The horizon of a search. Fights that last longer are judged by who is losing life."""
    simulation = Simulation(teams, None, 0, budget)
    tally = simulation.play(_PILOT_FIGHTS, teams.horizon)
    if not tally[CUT_OFF]:
        return teams.horizon
    followed = simulation.long_fights(SCRIPTED_LIMITS).follow(tally, teams.horizon)
    return min(followed.horizon, _MOST_ROUNDS)
