"""The neighbours of a skirmish chain, for the local search.

A chain is a unit's scripted policy: a list of links. Each is a token, which names an action, and
the percentage of the times that it is chosen when it is legal and no earlier link was. The allies
are the team whose chains are searched, and a pet is a unit that one of them summons.
"""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple, TypeAlias

import numpy as np

from duel_agents.skirmish.search_settings import SEARCH
from duel_env.skirmish.arena import SkirmishArena
from duel_env.skirmish.chain import SkirmishChain
from duel_env.skirmish.engine.actions import ACTIONS, CHARACTERS, TOKENS
from duel_env.skirmish.teams import Teams

_Links: TypeAlias = tuple[tuple[str, float], ...]

# The random play that shows which actions are ever legal.
_PROBE_FIGHTS = 256
_PROBE_STEPS = 60


class ChainSlot(NamedTuple):
    """Where one of the allies' chains is kept."""

    ally: int
    field: str  # "behaviour", or "pet_behaviour" for the chain of what the ally summons.

    def chain_in(self, teams: Teams) -> SkirmishChain:
        """The chain that `teams` has in this slot."""
        chain: SkirmishChain = getattr(teams.allies[self.ally], self.field)
        return chain

    def filled(self, teams: Teams, chain: SkirmishChain) -> Teams:
        """The teams with `chain` in this slot."""
        allies = list(teams.allies)
        allies[self.ally] = allies[self.ally].with_found_chains(**{self.field: chain})
        return replace(teams, allies=tuple(allies))


def usable_tokens(teams: Teams) -> dict[ChainSlot, list[str]]:
    """For each chain of the allies, the tokens that random play finds legal at some point."""
    arena = SkirmishArena(teams, _PROBE_FIGHTS)
    arena.start(0)
    generator = np.random.default_rng(0)
    was_legal = np.zeros((2 * CHARACTERS, len(ACTIONS)), np.bool_)  # The allies, then their pets.
    for _ in range(_PROBE_STEPS):
        masks = arena.masks()
        np.logical_or.at(was_legal, arena.context(), masks)  # The context is the unit that acts.
        arena.step((generator.random(masks.shape) * masks).argmax(axis=1))

    def tokens_of(unit: int) -> list[str]:
        legal = {ACTIONS[action].token for action in np.flatnonzero(was_legal[unit])}
        return [token for token in TOKENS if token in legal]

    tokens = {}
    for index, ally in enumerate(teams.allies):
        tokens[ChainSlot(index, "behaviour")] = tokens_of(index)
        if ally.summons:
            tokens[ChainSlot(index, "pet_behaviour")] = tokens_of(CHARACTERS + index)
    return tokens


def neighbours(chain: SkirmishChain, tokens: Sequence[str]) -> Iterator[SkirmishChain]:
    """The chain with one link dropped, moved first or given another percentage, or a new one.

    Args:
        chain: The chain to edit.
        tokens: Those that a new link may have. It replaces any link with the same token.

    Returns:
        The edited chains, among which some may be equal.
    """
    links = chain.links
    edits: list[_Links] = []
    for place, link in enumerate(links):
        token, _ = link
        rest = _without(links, place)
        edits.append(rest)
        edits.append((link, *rest))
        edits += [_with(rest, place, (token, percent)) for percent in SEARCH.percents]
    if len(links) < SEARCH.most_links:
        for token in tokens:
            rest = tuple((other, percent) for other, percent in links if other != token)
            edits.append(((token, 100), *rest))
            edits.append(((token, SEARCH.occasional_percent), *rest))
            second_and_last_but_one = (1, len(rest) - 1)
            edits += [_with(rest, at, (token, 100)) for at in second_and_last_but_one if at > 0]
    return _playable(edits)


def simpler_chains(chain: SkirmishChain) -> Iterator[SkirmishChain]:
    """The chain without each link, from the last one up, and then with a last link of 100%."""
    links = chain.links
    edits = [_without(links, place) for place in reversed(range(len(links)))]
    last_token, last_percent = links[-1]
    if last_percent < 100:
        edits.append((*links[:-1], (last_token, 100)))
    return _playable(edits)


def _without(links: _Links, place: int) -> _Links:
    return links[:place] + links[place + 1 :]


def _with(links: _Links, place: int, link: tuple[str, float]) -> _Links:
    return (*links[:place], link, *links[place:])


def _playable(edits: Iterable[_Links]) -> Iterator[SkirmishChain]:
    """The chains of those edits that ever choose an action."""
    return (SkirmishChain(edit) for edit in edits if any(percent for _, percent in edit))
