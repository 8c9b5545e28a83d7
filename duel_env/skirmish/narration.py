"""A skirmish in words, from the events that the engine logged."""

from typing import Any

from duel_env.common.arrays import Records
from duel_env.common.language import N_, placed, tr
from duel_env.jit.tally import CUT_OFF, LOSS, ONGOING, WIN
from duel_env.skirmish.classes import points
from duel_env.skirmish.engine import actions, state
from duel_env.skirmish.engine.actions import ACTIONS, CHARACTERS, KIND_NAMES, SLOTS, SPIRIT_NAMES
from duel_env.skirmish.teams import Teams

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
_ACTION_LINES = {
    actions.WAIT: N_("{unit} waits."),
    actions.CHARGE: N_("{unit} prepares to {kind}."),
    actions.SHIELD: N_("{unit} raises a {what} shield."),
    actions.SUMMON: N_("{unit} summons the {what} spirit."),
    actions.HIDE: N_("{unit} hides."),
    actions.SWAP: N_("{unit} changes weapon."),
    actions.FLEE: N_("{unit} gets ready to flee."),
}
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
    CUT_OFF: N_("Cut off: a draw."),
}
# The engine's own names, for the catalogue.
N_("heal"), N_("buff"), N_("debuff"), N_("control"), N_("guard"), N_("physical"), N_("magic")
N_("earth"), N_("fire"), N_("wind"), N_("water")


def describe(teams: Teams, events: Records, result: int) -> list[str]:
    names = _names(teams)
    lines = []
    for what, unit, other, first, second in events.tolist():
        if what == state.ACTS:
            lines.append(f"  {_deed(ACTIONS[first], names[unit], names[other])}")
            continue
        words = {"unit": names[unit], "other": names[other], "first": first, "second": second}
        rolls = tr("{unit} rolls {first}, {other} {second}", **words)
        if first == second:
            rolls = placed(rolls, tr("a tie, rolled again"))
        depth, line = _EVENT_LINES[what]
        lines.append("  " * depth + tr(line, rolls=rolls, life=points(second), **words))
    return lines + ([] if result == ONGOING else [tr(_VERDICTS[result])])


def _deed(action: actions.Action, unit: str, other: str) -> str:
    if action.verb == actions.AREA:
        other = (
            tr("all targets")
            if action.number == actions.ALL_TARGETS
            else tr("{number} targets", number=action.number)
        )
    line = _ACTION_LINES.get(action.verb) or _AIMED_LINES[action.kind]
    kind = tr(KIND_NAMES[action.kind])
    what = tr(action.alias.split("_")[-1])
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
    names: dict[int, str] = {}
    for side, labels in enumerate(teams.labels):
        for index, label in enumerate(labels, side * SLOTS):
            names |= {index: label, index + CHARACTERS: tr("{label}'s pet", label=label)}
    return names


def _status(unit: Any) -> str:
    if not unit["present"]:
        return tr("fled") if unit["fled"] else tr("out")
    marks = {
        tr(
            "life {life}/{most} points",
            life=points(unit["life"]),
            most=points(unit["max_life"]),
        ): True,
        tr(SPIRIT_NAMES[unit["spirit"]]): unit["slot"] >= CHARACTERS,
        tr("mech"): unit["in_mech"],
        tr("wrecked"): unit["wrecked"],
        tr("stunned"): unit["stunned"],
        tr("hidden"): unit["stealth"],
        tr(
            "{what} shield",
            what=tr("physical") if unit["shield"] == actions.PHYSICAL else tr("magic"),
        ): unit["shield"],
        tr("heavy weapon"): unit["heavy"],
        tr("boost {boost:+}", boost=unit["boost"]): unit["boost"],
        f"{tr(KIND_NAMES[unit['charge_kind']])} +{unit['charge']}": unit["charge"],
        tr("guards {slot}", slot=unit["guarding"]): unit["guarding"] != state.NOBODY,
        tr("fleeing"): unit["fleeing"],
    }
    return ", ".join(mark for mark, holds in marks.items() if holds)
