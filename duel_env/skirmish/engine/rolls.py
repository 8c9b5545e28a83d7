"""Totals and contests."""

from duel_env.jit.compiling import helper, inlined
from duel_env.jit.dice import roll, wins_contest
from duel_env.skirmish.engine.actions import ATTACK, BUFF, DEBUFF, DEFEND
from duel_env.skirmish.engine.state import Fight, Unit, is_pet


@inlined
def die_of(unit: Unit, kind: int) -> int:
    if is_pet(unit):
        return unit.defence_die if kind in (DEFEND, BUFF) else unit.attack_die
    return unit.attack_die if kind == ATTACK else unit.defence_die if kind == DEFEND else 100


@helper
def roll_total(fight: Fight, unit: Unit, kind: int, targets: int) -> tuple[int, int]:
    """A total, and the modifier in it. The roll spends the charge and the boost that it uses."""
    modifier = unit.bonus - (20 if unit.wrecked else 0)
    modifier -= (targets - 1) * (10 if kind == ATTACK else 15)
    if unit.charge_kind == kind:
        modifier += unit.charge
        unit.charge = 0
    if kind not in (BUFF, DEBUFF):
        modifier += unit.boost
        unit.boost = 0
    if unit.heavy:
        modifier += 10 if kind == ATTACK else -10 if kind == DEFEND else 0
    return roll(fight.dice, die_of(unit, kind)) + modifier, modifier


@inlined
def contest(
    fight: Fight, me: Unit, kind: int, total: int, modifier: int, target: Unit
) -> tuple[bool, int]:
    """Whether a total beats the target's defence, and that defence's first total."""
    defence, their_modifier = roll_total(fight, target, DEFEND, 1)
    if total != defence:
        return total > defence, defence
    edge = modifier - their_modifier
    return wins_contest(fight.dice, die_of(me, kind), target.defence_die, edge), defence


@inlined
def is_fumble(total: int) -> bool:
    return total <= 5


@inlined
def is_critical(total: int, die: int) -> bool:
    return total >= die - 4


@inlined
def grade(total: int) -> int:
    """How well a heal, a buff or a debuff went, from 0 to 3."""
    return max(0, min(3, (total - 1) // 25))
