"""A skirmish agent's choices, read literally as chains.

The skirmish is the second game, in which a team of allies fights a team of enemies. A chain is a
unit's script: a list of actions, each with the chance that it is tried. A unit is a character or
its pets. This module watches the agent, and gives each unit the chain that makes its choices about
as often.

A link of a chain names a token, such as "garde", which stands for one or several actions: the same
move on different targets.
"""

from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from duel_agents.simulation.rollout import ENDLESS, rollout
from duel_agents.skirmish.players import as_policy
from duel_env.common.arrays import Bools, Ints
from duel_env.common.errors import InputError
from duel_env.common.seeds import derive_seed
from duel_env.jit.tally import ONGOING
from duel_env.skirmish.arena import SkirmishArena
from duel_env.skirmish.chain import SkirmishChain
from duel_env.skirmish.classes import CLASSES
from duel_env.skirmish.engine.actions import CHARACTERS, TOKEN_ACTIONS, TOKENS
from duel_env.skirmish.teams import Teams, TeamsLike, find_teams

_WATCHED_FIGHTS = 512
_WATCHED_STEPS = 200
_FIRST_ACTIONS = [TOKEN_ACTIONS[token] for token in TOKENS]  # A token's actions are consecutive.


class _Choices(NamedTuple):
    """What an agent chose, with a row for each choice."""

    slots: Ints  # Who was to act: a character, or `CHARACTERS` more for its pets.
    tokens: Ints  # Indices into `TOKENS`.
    legal: Bools  # [choice, token]

    def chain_of(self, slot: int, free: set[str]) -> SkirmishChain | None:
        """The chain that imitates one unit's choices, or None if it made none."""
        is_own = self.slots == slot
        return chain_from_choices(self.tokens[is_own], self.legal[is_own], free)


def literal_chains(teams: TeamsLike, agent: Any, *, seed: int = 0) -> Teams:
    """Give each ally the chains that imitate an agent. Its choices of target are lost.

    Args:
        teams: A scenario's name, a `Teams` or a mapping.
        agent: Who plays the allies: anything that `skirmish.evaluate` takes.
        seed: Seeds the fights in which the agent is watched.

    Returns:
        The same teams with those chains. A unit that never acted keeps its own.

    Raises:
        InputError: If `agent` is None.
    """
    policy = as_policy(agent)
    if policy is None:
        raise InputError("literal_chains needs an agent to imitate")
    found = find_teams(teams)
    choices = _watch(found, policy, seed)
    allies = []
    for slot, ally in enumerate(found.allies):
        free = {"garde", "arme"} if CLASSES[ally.class_name].free_swap else {"garde"}
        own = choices.chain_of(slot, free) or ally.behaviour
        pets = choices.chain_of(slot + CHARACTERS, free={"garde"}) or ally.pet_behaviour
        allies.append(ally.with_found_chains(behaviour=own, pet_behaviour=pets))
    return replace(found, allies=tuple(allies))


def chain_from_choices(tokens: Ints, legal: Bools, free: set[str]) -> SkirmishChain | None:
    """The chain that makes these choices about as often.

    Args:
        tokens: The index of each choice's token.
        legal: `[choice, token]`: what could have been chosen.
        free: The tokens that do not end a unit's turn. They come first, and the others follow by
            how often they were chosen when they could be.

    Returns:
        The chain, or None if there was no choice.
    """
    times = np.bincount(tokens, minlength=len(TOKENS))

    def rank(token: int) -> tuple[bool, float, int]:
        rate = times[token] / legal[:, token].sum()
        return TOKENS[token] not in free, -rate, token

    links = []
    is_left = np.ones(len(tokens), np.bool_)  # The choices that no earlier link accounts for.
    for token in sorted(np.flatnonzero(times).tolist(), key=rank):
        chances = np.count_nonzero(legal[:, token] & is_left)
        percent = round(100 * times[token] / chances)
        if percent:
            links.append((TOKENS[token], percent))
        is_left &= tokens != token
    return SkirmishChain(tuple(links)) if links else None


def _watch(teams: Teams, policy: Any, seed: int) -> _Choices:
    """Have the policy play the allies, and record who acted, with what, and what was legal."""
    arena = SkirmishArena(teams, _WATCHED_FIGHTS)
    arena.start(derive_seed(seed))
    arena.seat(policy, np.random.default_rng(derive_seed(seed, 1)))
    steps = []

    def choose(_: Ints) -> Ints:
        masks = arena.masks()
        is_on = arena.results() == ONGOING
        actions = arena.choices()
        actions *= masks[arena.everyone, actions]  # An illegal action becomes 0, which is a wait.
        steps.append((arena.context()[is_on], masks[is_on], actions[is_on]))
        return actions

    rollout(arena, ENDLESS, steps=_WATCHED_STEPS, choose=choose)
    slots, masks, actions = map(np.concatenate, zip(*steps, strict=True))
    return _Choices(
        slots=slots,
        tokens=np.searchsorted(_FIRST_ACTIONS, actions, side="right") - 1,
        legal=np.logical_or.reduceat(masks, _FIRST_ACTIONS, axis=1),
    )
