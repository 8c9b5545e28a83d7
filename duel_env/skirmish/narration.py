"""Tells a skirmish in words: the events that the engine logged, and the state of each unit.

A *unit* is a character or its pet, and its *index* is `side * SLOTS + slot`. An event has a kind,
the indices of two units, `unit` and `other`, and two numbers, `first` and `second`. Those are
totals of dice, amounts, or the number of an action or a round.
"""

from typing import Any

from duel_env.common.arrays import Records
from duel_env.common.language import N_, placed, tr
from duel_env.jit.tally import CUT_OFF, LOSS, ONGOING, WIN
from duel_env.skirmish.classes import points
from duel_env.skirmish.engine import actions, state
from duel_env.skirmish.engine.actions import ACTIONS, CHARACTERS, KIND_NAMES, SLOTS, SPIRIT_NAMES
from duel_env.skirmish.teams import Teams

# Each kind of event has a depth of indentation and a sentence. Rounds have depth 0, turns 1, and
# the effects of a turn 2.
_EVENT_LINES = {
    state.NEW_ROUND: (0, N_("Round {first}")),
    state.LOSES_TURN: (1, N_("{unit} is stunned, and loses the turn.")),
    state.FLEES: (1, N_("{unit} flees.")),
    state.INTERCEPTS: (2, N_("{unit} steps in for {other}, and is stunned.")),
    state.FOLLOWS_UP: (2, N_("Critical: {unit} strikes at {other}.")),
    state.STAYS_HIDDEN: (2, N_("{other} stays hidden.")),
    state.IS_FOUND: (2, N_("{other} is found.")),
    state.SHIELD_BREAKS: (2, N_("{other}'s shield stops the blow.")),
    state.HITS: (2, N_("{other} is hit ({rolls}).")),
    state.MISSES: (2, N_("{other} parries ({rolls}).")),
    state.FUMBLES: (2, N_("{unit} fumbles, and is stunned.")),
    state.IS_WRECKED: (2, N_("{unit}'s mech is wrecked; the pilot fights on.")),
    state.FALLS: (2, N_("{unit} falls.")),
    state.STUNS: (2, N_("{other} is stunned ({rolls}).")),
    state.FAILS_CONTROL: (2, N_("{other} resists ({rolls}).")),
    state.HEALS: (2, N_("{other} regains {life} life ({unit} rolls {first}).")),
    state.BOOSTS: (2, N_("{other} gets {second:+} ({unit} rolls {first}).")),
}
# The actions that have no target, by verb.
_ACTION_LINES = {
    actions.WAIT: N_("{unit} waits."),
    actions.CHARGE: N_("{unit} prepares to {kind}."),
    actions.SHIELD: N_("{unit} raises a {what} shield."),
    actions.SUMMON: N_("{unit} summons the {what} spirit."),
    actions.HIDE: N_("{unit} hides."),
    actions.SWAP: N_("{unit} changes weapon."),
    actions.FLEE: N_("{unit} gets ready to flee."),
}
# The actions that have one target or several, by kind.
_AIMED_LINES = {
    actions.ATTACK: N_("{unit} attacks {other}."),
    actions.HEAL: N_("{unit} heals {other}."),
    actions.BUFF: N_("{unit} buffs {other}."),
    actions.DEBUFF: N_("{unit} debuffs {other}."),
    actions.CONTROL: N_("{unit} controls {other}."),
    actions.GUARD: N_("{unit} guards {other}."),
}
_VERDICTS = {
    WIN: N_("The allies win."),
    LOSS: N_("The enemies win."),
    CUT_OFF: N_("The fight is truncated: a draw."),
}
# The engine's names are translated from variables below. This marks them for the catalogue.
N_("heal"), N_("buff"), N_("debuff"), N_("control"), N_("guard"), N_("physical"), N_("magic")
N_("earth"), N_("fire"), N_("wind"), N_("water")


def describe(teams: Teams, events: Records, result: int) -> list[str]:
    """A line for each event, and then the verdict if the fight is over."""
    names = _names(teams)
    lines = []
    for what, unit, other, first, second in events.tolist():
        if what == state.ACTS:
            lines.append(f"  {_describe_action(ACTIONS[first], names[unit], names[other])}")
            continue
        words = {"unit": names[unit], "other": names[other], "first": first, "second": second}
        rolls = tr("{unit} rolls {first}, {other} {second}", **words)
        if first == second:
            rolls = placed(rolls, tr("a tie, rolled again"))
        depth, line = _EVENT_LINES[what]
        lines.append("  " * depth + tr(line, rolls=rolls, life=points(second), **words))
    if result != ONGOING:
        lines.append(tr(_VERDICTS[result]))
    return lines


def _describe_action(action: actions.Action, unit: str, other: str) -> str:
    if action.verb == actions.AREA:
        other = (
            tr("all targets")
            if action.number == actions.ALL_TARGETS
            else tr("{number} targets", number=action.number)
        )
    line = _ACTION_LINES.get(action.verb) or _AIMED_LINES[action.kind]
    kind = tr(KIND_NAMES[action.kind])
    what = tr(action.alias.split("_")[-1])  # A spirit, or the "magic" of "shield_magic".
    return tr(line, unit=unit, other=other, kind=kind, what=what)


def describe_units(teams: Teams, units: Records, battle: Any) -> list[str]:
    """A line for each character and each pet present. `>` marks whose choice it is."""
    names = _names(teams)
    lines = []
    shown = [i for i in sorted(names) if i % SLOTS < CHARACTERS or units[i]["present"]]
    width = max(len(names[index]) for index in shown)
    for index in shown:
        mark = ">" if battle["actor"] == index and battle["result"] == ONGOING else " "
        side = tr("enemy") if index >= SLOTS else tr("ally").ljust(len(tr("enemy")))
        lines.append(
            f"{mark} {side} {index % SLOTS}  {names[index]:<{width}}  {_status(units[index])}"
        )
    return lines


def _names(teams: Teams) -> dict[int, str]:
    """Each unit's name, by its index."""
    names: dict[int, str] = {}
    for side, labels in enumerate(teams.labels):
        for index, label in enumerate(labels, start=side * SLOTS):
            names[index] = label
            names[index + CHARACTERS] = tr("{label}'s pet", label=label)
    return names


def _status(unit: Any) -> str:
    """A unit's life and every condition that it is in, from its `UNIT` record."""
    if not unit["present"]:
        return tr("fled") if unit["fled"] else tr("out")
    life = points(unit["life"])
    marks = [tr("life {life}/{most} points", life=life, most=points(unit["max_life"]))]
    if unit["slot"] >= CHARACTERS:
        marks.append(tr(SPIRIT_NAMES[unit["spirit"]]))
    if unit["in_mech"]:
        marks.append(tr("mech"))
    if unit["wrecked"]:
        marks.append(tr("wrecked"))
    if unit["stunned"]:
        marks.append(tr("stunned"))
    if unit["stealth"]:
        marks.append(tr("hidden"))
    if unit["shield"]:
        what = tr("physical") if unit["shield"] == actions.PHYSICAL else tr("magic")
        marks.append(tr("{what} shield", what=what))
    if unit["heavy"]:
        marks.append(tr("heavy weapon"))
    if unit["boost"]:
        marks.append(tr("boost {boost:+}", boost=unit["boost"]))
    if unit["charge"]:
        marks.append(f"{tr(KIND_NAMES[unit['charge_kind']])} +{unit['charge']}")
    if unit["guarding"] != state.NOBODY:
        marks.append(tr("guards {slot}", slot=unit["guarding"]))
    if unit["fleeing"]:
        marks.append(tr("fleeing"))
    return ", ".join(marks)
