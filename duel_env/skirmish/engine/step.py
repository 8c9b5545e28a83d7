"""The kernels behind every skirmish environment."""

from typing import TypeAlias

from duel_env.common.arrays import Bools, Floats, Ints, Observations, Records
from duel_env.jit.compiling import inlined, kernel
from duel_env.jit.tally import CUT_OFF, ONGOING
from duel_env.skirmish.engine.actions import SLOTS
from duel_env.skirmish.engine.legality import is_legal, targets_for, write_mask
from duel_env.skirmish.engine.observations import observe
from duel_env.skirmish.engine.rounds import reward_of, start_fight, take_action
from duel_env.skirmish.engine.simulator import play_chains
from duel_env.skirmish.engine.state import Fight

# Units, battles, spirits, dice and logs. Numba cannot return a Fight, so each kernel makes its own.
Fights: TypeAlias = tuple[Records, Records, Ints, Records, Records]
# The units at the start, their chains, and the sides that play them.
Script: TypeAlias = tuple[Records, Records, int]


@inlined
def _restart(fight: Fight, script: Script) -> None:
    sheets, chains, scripted_sides = script
    start_fight(fight, sheets)
    play_chains(fight, chains, scripted_sides)


@inlined
def _advance(fight: Fight, script: Script, action: int) -> bool:
    """Play an action, or wait if it is illegal, and say whether it was."""
    _, chains, scripted_sides = script
    legal = action == 0
    fight.battle.events = 0
    if fight.battle.result == ONGOING:  # It may have ended before the agent's first choice.
        me = fight.units[fight.battle.actor]
        legal = is_legal(fight, me, action, targets_for(fight, me, action))
        take_action(fight, action if legal else 0)
        play_chains(fight, chains, scripted_sides)
    fight.battle.closed = fight.battle.result != ONGOING
    return not legal


@kernel
def restart_fights(fights: Fights, script: Script, chosen: Ints) -> None:
    units, battles, spirits, dice, logs = fights
    for i in chosen:
        _restart(Fight(units[i], battles[i], spirits, dice[i], logs[i]), script)


@kernel
def step_fights(
    fights: Fights,
    script: Script,
    actions: Ints,
    restart_at_once: bool,
    observations: Observations,
    final_observations: Observations,
    rewards: Floats,
    flags: Bools,
    actors: Ints,
    first: int,
    last: int,
) -> None:
    """Play an action in each fight from `first` up to `last`.

    `flags` gets terminated, truncated, played and illegal.
    """
    units, battles, spirits, dice, logs = fights
    for i in range(max(first, 0), last):
        fight = Fight(units[i], battles[i], spirits, dice[i], logs[i])
        battle = fight.battle
        flags[2, i] = not battle.closed
        if battle.closed:
            _restart(fight, script)
        else:
            flags[3, i] = _advance(fight, script, actions[i])
        actors[i] = battle.actor % SLOTS
        if battle.closed:
            rewards[i] = reward_of(fight)
            flags[0, i], flags[1, i] = battle.result != CUT_OFF, battle.result == CUT_OFF
            if restart_at_once:
                observe(fight, 0, final_observations[i])
                _restart(fight, script)
        observe(fight, 0, observations[i])


@kernel
def observe_fights(fights: Fights, side: int, out: Observations) -> None:
    units, battles, spirits, dice, logs = fights
    for i in range(len(out)):
        observe(Fight(units[i], battles[i], spirits, dice[i], logs[i]), side, out[i])


@kernel
def write_masks(fights: Fights, masks: Bools) -> None:
    units, battles, spirits, dice, logs = fights
    for i in range(len(masks)):
        write_mask(Fight(units[i], battles[i], spirits, dice[i], logs[i]), masks[i])
