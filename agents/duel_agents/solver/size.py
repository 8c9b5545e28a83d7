"""Estimating a solve's states, memory and time from the heroes' stats, before any work is done.

Callers use these to refuse a matchup that is too large, and to choose between solving and
simulating. The estimates follow the solver's layout. A slot holds one state, and a block those that
differ only in mana. A layer is a set of states that a fight never comes back to once it has left,
and a slab is the layers that are solved together. An edge is a stored transition.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass

from duel_agents.budget import Budget
from duel_agents.policies.kinds import has_exact_score
from duel_agents.solver.slow_players import LONG_WAIT, asking_time
from duel_env import Hero, InputError, Matchup, Power
from duel_env.common.language import tr
from duel_env.common.text import quote
from duel_env.duel.engine.traits import TRAITS, Traits
from duel_env.duel.matchup import Pairing

SLAB_SLOTS = 4_096  # The size that slabs aim at. A layer is never cut, so some are larger.

# What counts as quick.
_QUICK_TRANSITIONS = 300e6  # Listed in a few seconds.
_TRANSITIONS_A_SEARCH_TURN = 25  # What a job of many solves may take, beside its search.
_QUICK_SWEEPS = 2_000_000_000  # Edges that are swept in a few seconds.
_MOST_SHARES = 4  # Several solves share those, but each gets at least one part in this many.

# Memory.
_BYTES_A_SLOT = 24  # Two values, a flag, a move and the search's queue.
_BYTES_A_BLOCK = 80
_BYTES_AN_EDGE = 18  # A target and a weight, and room to grow.
_BYTES_A_SLAB_SLOT = 800  # Its rows, and a policy's observation.
_BYTES_A_GRID_SLOT = 40  # Its value and its move, twice over, and what its opponent plays.
_BYTES_A_GRID_SLAB_SLOT = 3_000  # With the edges of sixteen rows.
_BYTES_A_PLACE = 32  # For each life or mana of the longest axis.
_SLABS_AT_ONCE = 2  # That are taken to be in memory together.

# What is allowed for each state, beside the outcomes of the turns in which a seat charges.
_OTHER_EDGES = 8
_OTHER_TRANSITIONS = 11

_RAGING = 0.3  # About the share of the states in which a multiplier is at work.
_HEALER_SLOWDOWN = 10  # Two healers make one large layer, which takes many sweeps.


class TooLargeError(InputError):
    """A matchup that the solver cannot hold within its memory limit.

    Raise the limit with `memory_mb=`. A best response or an equilibrium may also fit on a grid,
    with `method="grid"`. Simulated scores, chain searches and training take heroes of any size.
    """


@dataclass(frozen=True)
class Size:
    """Estimates for an exact solve, on the high side.

    Attributes:
        states: The states to solve.
        transitions: The outcomes to list, over all states and choices.
        megabytes: The memory at its peak.
    """

    states: float
    transitions: float
    megabytes: float


def _within_reach(me: Hero, foe: Hero) -> list[Traits]:
    """The traits of the powers that `me` may hold at some point of the fight."""
    learns = any(TRAITS[power].learns for power in me.powers)
    return [TRAITS[power] for power in (me.powers | foe.powers if learns else me.powers)]


def healers(pairing: Pairing) -> list[bool]:
    """For each seat, whether its life can rise again and again."""
    seats = (pairing.hero, pairing.opponent), (pairing.opponent, pairing.hero)
    divisor = pairing.rules.healing_divisor
    return [
        any(traits.may_heal_again(me.max_mana, divisor) for traits in _within_reach(me, foe))
        for me, foe in seats
    ]


def inner_edges(pairing: Pairing) -> float:
    """About how many edges from one state may stay within its layer."""
    rolls_a = _charge_rolls(pairing)
    rolls_b = _charge_rolls(pairing.swapped())
    both_charge = rolls_a * rolls_b
    # With a healer, a turn that wounds may stay within the layer too.
    other_moves = 3 if any(healers(pairing)) else 1
    one_charges = (rolls_a + rolls_b) * other_moves
    return both_charge + one_charges + _OTHER_EDGES


def grid_states(pairing: Pairing, counts: Sequence[int]) -> float:
    """About how many states a grid has, from its numbers of lives and of manas."""
    hero = pairing.hero
    foe = pairing.opponent
    return math.prod(counts) * _statuses(hero, foe, counts[0]) * _statuses(foe, hero, counts[1])


def grid_megabytes(pairing: Pairing, counts: Sequence[int], states: float, pairings: int) -> float:
    """The memory of a solve on a grid, while the results of that many `pairings` are kept."""
    layer = states  # A layer has one life of each seat, but all those of a healer.
    for heals, lives in zip(healers(pairing), counts, strict=False):
        layer /= 1 if heals else lives
    slabs = min(states, _SLABS_AT_ONCE * max(layer, SLAB_SLOTS))
    longest = max(max(hero.hp, hero.max_mana) for hero in (pairing.hero, pairing.opponent))
    kept = states * _BYTES_A_GRID_SLOT + longest * _BYTES_A_PLACE
    return (pairings * kept + slabs * _BYTES_A_GRID_SLAB_SLOT) / 1e6


def estimate_size(pairing: Pairing, extra_bytes_a_state: int = 0) -> Size:
    """The size of an exact solve, in which the caller keeps `extra_bytes_a_state` of its own."""
    hero = pairing.hero
    foe = pairing.opponent
    cells = (hero.max_mana + 1) * (foe.max_mana + 1)
    statuses = _statuses(hero, foe, hero.hp) * _statuses(foe, hero, foe.hp)
    blocks = hero.hp * foe.hp * statuses
    states = blocks * cells

    # A layer has one life of each seat, but all those of a healer.
    hero_heals, foe_heals = healers(pairing)
    layer = cells * statuses * (hero.hp if hero_heals else 1) * (foe.hp if foe_heals else 1)
    slabs = 1 if hero_heals or foe_heals else _SLABS_AT_ONCE
    in_slabs = min(states, max(layer, SLAB_SLOTS) * slabs)
    table_bytes = blocks * (cells * (_BYTES_A_SLOT + extra_bytes_a_state) + _BYTES_A_BLOCK)
    slab_bytes = in_slabs * (inner_edges(pairing) * _BYTES_AN_EDGE + _BYTES_A_SLAB_SLOT)

    rolls_a = _charge_rolls(pairing)
    rolls_b = _charge_rolls(pairing.swapped())
    both_charge = rolls_a * rolls_b
    one_charges = 3 * (rolls_a + rolls_b)  # Against each of the three other moves.
    return Size(
        states=states,
        transitions=states * (both_charge + one_charges + _OTHER_TRANSITIONS),
        megabytes=(table_bytes + slab_bytes) / 1e6,
    )


def require_memory(matchup: Matchup, budget: Budget, extra_bytes_a_state: int = 0) -> None:
    """Raise TooLargeError if the exact solve of any pairing would pass the memory limit."""
    memory_mb = budget.memory_mb
    if not memory_mb > 0:
        raise InputError(
            tr("the memory limit must be above 0, not {memory_mb}", memory_mb=quote(memory_mb))
        )
    for pairing in matchup.pairings:
        size = estimate_size(pairing, extra_bytes_a_state)
        if size.megabytes > memory_mb:
            need = tr(
                "about {states:.2g} states and {megabytes:,.0f} MB",
                states=size.states,
                megabytes=size.megabytes,
            )
            raise too_large(pairing, need, memory_mb)


def too_large(pairing: Pairing, need: str, memory_mb: float) -> TooLargeError:
    """The error for a pairing that does not fit. `need` says in words what it would take."""
    return TooLargeError(
        tr(
            "{name} against {other_name} needs {need} to solve exactly, and the limit is"
            ' {memory_mb:,g} MB. Raise it with `memory_mb=`. On one matchup, `method="grid"`'
            " approximates a best response or an equilibrium instead. Simulated scores, chain"
            " searches and training take heroes of any size.",
            name=quote(pairing.hero.name),
            other_name=quote(pairing.opponent.name),
            need=need,
            memory_mb=memory_mb,
        )
    )


def is_quick(matchup: Matchup, budget: Budget, solves: int = 1) -> bool:
    """Whether the matchup fits, and `solves` passes over it take seconds rather than minutes."""
    sizes = [estimate_size(pairing) for pairing in matchup.pairings]
    work = sum(
        size.transitions * (_HEALER_SLOWDOWN if all(healers(pairing)) else 1)
        for size, pairing in zip(sizes, matchup.pairings, strict=True)
    )
    fits = all(size.megabytes <= budget.memory_mb for size in sizes)
    affordable = solves == 1 or work * solves <= _TRANSITIONS_A_SEARCH_TURN * budget.search_turns
    small = fits and work <= _QUICK_TRANSITIONS and affordable
    return small and not is_slow_to_ask(matchup) and has_exact_score(matchup.pairings)


def is_slow_to_ask(matchup: Matchup) -> bool:
    """Whether an exact solve would wait long for a slow player to answer in every state."""
    seconds = (asking_time(each, estimate_size(each).states) for each in matchup.pairings)
    return sum(seconds) > LONG_WAIT


def impatient(budget: Budget, solves: int = 1) -> Budget:
    """The budget for solves that are only worth having if they are quick.

    The heroes' stats cannot tell how slowly the values will converge, so this limits the sweeps.
    """
    return budget.but(sweep_limit=budget.sweep_limit or _QUICK_SWEEPS // min(solves, _MOST_SHARES))


def _charge_rolls(pairing: Pairing) -> float:
    """The outcomes of the hero's charge, on average over the mana that it starts from."""
    me = pairing.hero
    foe = pairing.opponent
    most = max((traits.multiplier for traits in _within_reach(me, foe)), default=1)
    sides = me.mana_speed * (1 + _RAGING * (most - 1))
    if pairing.rules.pestilence_from == "rolled" and Power.PESTILENCE in me.powers | foe.powers:
        return sides
    # All the rolls that fill the mana are one outcome, so there are fewer near full mana.
    sides = min(sides, me.max_mana)
    return sides - sides * (sides - 1) / (2 * me.max_mana)


def _statuses(me: Hero, foe: Hero, lives: int) -> float:
    """By how much the powers of `me`, who has that many `lives`, multiply the states."""
    recovers = any(traits.heals for traits in _within_reach(me, foe))

    def factor(traits: Traits) -> float:
        risen = traits.rises / (1 if recovers else lives)  # Else it stays at 1 life.
        erased = len(foe.powers) / 2 if traits.erases else 0
        return traits.states + risen + erased

    learned = sum(factor(TRAITS[power]) for power in sorted(foe.powers - me.powers))
    own_traits = [TRAITS[power] for power in sorted(me.powers)]
    return math.prod(factor(traits) + (learned if traits.learns else 0) for traits in own_traits)
