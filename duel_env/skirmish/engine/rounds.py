"""Initiative, rounds and turns."""

from duel_env.common.arrays import Records
from duel_env.jit.compiling import helper, inlined
from duel_env.jit.dice import roll
from duel_env.jit.tally import CUT_OFF, LOSS, ONGOING, WIN
from duel_env.skirmish.engine.actions import CHARACTERS, SLOTS
from duel_env.skirmish.engine.attacks import leave
from duel_env.skirmish.engine.effects import perform
from duel_env.skirmish.engine.state import (
    FLEES,
    LOSES_TURN,
    NEW_ROUND,
    NOBODY,
    Fight,
    Unit,
    is_pet,
    note,
)

_AMBUSH_LEAD = 1 << 30  # Above any die.


@helper
def start_fight(fight: Fight, sheets: Records) -> None:
    """Put the units back as `sheets` has them, and roll initiative."""
    for index in range(len(sheets)):
        fight.units[index] = sheets[index]
    battle = fight.battle
    battle.round, battle.result, battle.closed, battle.events = 1, ONGOING, False, 0
    roll_initiative(fight)
    battle.position, battle.actor = 0, battle.order[0]
    first = fight.units[battle.actor]
    note(fight, NEW_ROUND, first, first, 1, 0)
    begin_turn(fight, first)


@inlined
def roll_initiative(fight: Fight) -> None:
    battle, units = fight.battle, fight.units
    battle.order_size = 0
    for index in range(len(units)):
        unit = units[index]
        if unit.present:
            lead = _AMBUSH_LEAD if unit.side == battle.ambush else 0
            unit.initiative = roll(fight.dice, unit.attack_die) + lead
            # Insertion: after all that are higher, and at a random place among its equals.
            higher = equal = 0
            for earlier in range(battle.order_size):
                higher += units[battle.order[earlier]].initiative > unit.initiative
                equal += units[battle.order[earlier]].initiative == unit.initiative
            place = higher + (roll(fight.dice, equal + 1) - 1 if equal else 0)
            for later in range(battle.order_size, place, -1):
                battle.order[later] = battle.order[later - 1]
            battle.order[place] = index
            battle.order_size += 1


@helper
def take_action(fight: Fight, action: int) -> None:
    """Play the actor's legal action, and go on to the next choice or to the end."""
    if perform(fight, fight.units[fight.battle.actor], action):
        return
    while True:
        end_turn(fight, fight.units[fight.battle.actor])
        pass_turn_on(fight)
        if fight.battle.result != ONGOING or begin_turn(fight, fight.units[fight.battle.actor]):
            return


@inlined
def begin_turn(fight: Fight, me: Unit) -> bool:
    """Steps 1 to 3 of a turn, up to the choice. Says whether the unit has one."""
    fight.battle.swapped = fight.battle.hid = False
    me.guarding = NOBODY
    if me.stunned:
        me.stunned = me.fleeing = False
        note(fight, LOSES_TURN, me, me, 0, 0)
        return False
    if me.fleeing:
        me.fled = True
        note(fight, FLEES, me, me, 0, 0)
        leave(fight, me)
    return me.present


@inlined
def end_turn(fight: Fight, me: Unit) -> None:
    if me.stealth > 0 and not fight.battle.hid:
        me.stealth -= 1


@inlined
def pass_turn_on(fight: Fight) -> None:
    """Give the turn to the actor's pet, or to the next character in the fight."""
    battle, units = fight.battle, fight.units
    if not is_pet(units[battle.actor]):
        pet = units[battle.actor + CHARACTERS]
        if pet.present and battle.round >= pet.acts_from:
            battle.actor += CHARACTERS
            return
    while battle.result == ONGOING:
        battle.position += 1
        if battle.position == battle.order_size:
            if battle.round == battle.last_round:
                battle.result = CUT_OFF
                return
            battle.round, battle.position = battle.round + 1, 0
            note(fight, NEW_ROUND, units[0], units[0], battle.round, 0)
        battle.actor = battle.order[battle.position]
        if units[battle.actor].present:
            return


@inlined
def reward_of(fight: Fight) -> float:
    """The first side's reward."""
    result = fight.battle.result
    if result not in (WIN, LOSS):
        return 0.0
    losers = fled = 0
    first = SLOTS if result == WIN else 0
    for unit in fight.units[first : first + CHARACTERS]:
        losers += unit.max_life > 0
        fled += unit.fled
    return (1 if result == WIN else -1) * (1 - fight.battle.escape_value * fled / losers)
