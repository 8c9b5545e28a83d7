"""An agent's choices, read literally as chains."""

from dataclasses import replace
from typing import Any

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

_FIGHTS, _STEPS = 512, 200
_FIRST_ACTIONS = [TOKEN_ACTIONS[token] for token in TOKENS]


def literal_chains(teams: TeamsLike, agent: Any, *, seed: int = 0) -> Teams:
    """The same fight, each ally's chains imitating `agent`. Its choices of target are lost."""
    if (policy := as_policy(agent)) is None:
        raise InputError("literal_chains needs an agent to imitate")
    chosen = find_teams(teams)
    arena, generator = SkirmishArena(chosen, _FIGHTS), np.random.default_rng(derive_seed(seed, 1))
    arena.start(derive_seed(seed))
    arena.seat(policy, generator)
    records = []

    def choose(_: Ints) -> Ints:
        masks, real, actions = arena.masks(), arena.results() == ONGOING, arena.choices()
        actions *= masks[arena.everyone, actions]  # An illegal action is a wait.
        records.append((arena.context()[real], masks[real], actions[real]))
        return actions

    rollout(arena, ENDLESS, steps=_STEPS, choose=choose)
    slots, masks, actions = map(np.concatenate, zip(*records, strict=True))
    legal = np.logical_or.reduceat(masks, _FIRST_ACTIONS, axis=1)
    tokens = np.searchsorted(_FIRST_ACTIONS, actions, side="right") - 1

    def chain(slot: int, free: set[str]) -> SkirmishChain | None:
        return chain_from_choices(tokens[slots == slot], legal[slots == slot], free)

    allies = []
    for slot, ally in enumerate(chosen.allies):
        own = chain(slot, {"garde", "arme"} if CLASSES[ally.class_name].free_swap else {"garde"})
        pet = chain(slot + CHARACTERS, {"garde"})
        found = {"behaviour": own or ally.behaviour, "pet_behaviour": pet or ally.pet_behaviour}
        allies.append(ally.with_found_chains(**found))
    return replace(chosen, allies=tuple(allies))


def chain_from_choices(tokens: Ints, legal: Bools, free: set[str]) -> SkirmishChain | None:
    """The chain that imitates the token of each choice, given those that were `legal` then."""
    times = np.bincount(tokens, minlength=len(TOKENS))
    order = sorted(
        np.flatnonzero(times).tolist(),
        key=lambda token: (TOKENS[token] not in free, -times[token] / legal[:, token].sum(), token),
    )
    links, open_choices = [], np.ones(len(tokens), np.bool_)
    for token in order:
        percent = round(100 * times[token] / np.count_nonzero(legal[:, token] & open_choices))
        links += [(TOKENS[token], percent)] if percent else []
        open_choices &= tokens != token
    return SkirmishChain(tuple(links)) if links else None
