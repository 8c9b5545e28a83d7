"""A skirmish in words, from the events that the engine logged."""

from typing import Any

from duel_env.common.arrays import Records
from duel_env.jit.tally import CUT_OFF, LOSS, ONGOING, WIN
from duel_env.skirmish.classes import points
from duel_env.skirmish.engine import actions, state
from duel_env.skirmish.engine.actions import ACTIONS, CHARACTERS, KIND_NAMES, SLOTS, SPIRIT_NAMES
from duel_env.skirmish.teams import Teams

_EVENT_LINES = {
    state.NEW_ROUND: "Round {first}",
    state.LOSES_TURN: "  {unit} is stunned, and loses the turn.",
    state.FLEES: "  {unit} flees.",
    state.INTERCEPTS: "    {unit} steps in for {other}, and is stunned.",
    state.FOLLOWS_UP: "    Critical: {unit} strikes at {other}.",
    state.STAYS_HIDDEN: "    {other} stays hidden.",
    state.IS_FOUND: "    {other} is found.",
    state.SHIELD_BREAKS: "    {other}'s shield stops the blow.",
    state.HITS: "    {other} is hit ({rolls}).",
    state.MISSES: "    {other} parries ({rolls}).",
    state.FUMBLES: "    {unit} fumbles, and is stunned.",
    state.IS_WRECKED: "    {unit}'s mech is wrecked; the pilot fights on.",
    state.FALLS: "    {unit} falls.",
    state.STUNS: "    {other} is stunned ({rolls}).",
    state.FAILS_CONTROL: "    {other} resists ({rolls}).",
    state.HEALS: "    {other} regains {life} life ({unit} rolls {first}).",
    state.BOOSTS: "    {other} gets {second:+} ({unit} rolls {first}).",
}
_ACTION_LINES = {
    actions.WAIT: "waits",
    actions.AIM: "{kind}s {other}",
    actions.AREA: "{kind}s {size} targets",
    actions.CHARGE: "prepares to {kind}",
    actions.SHIELD: "raises a {last_word} shield",
    actions.SUMMON: "summons the {last_word} spirit",
    actions.HIDE: "hides",
    actions.SWAP: "changes weapon",
    actions.FLEE: "gets ready to flee",
}
_VERDICTS = {WIN: "The allies win.", LOSS: "The enemies win.", CUT_OFF: "Cut off: a draw."}


def describe(teams: Teams, events: Records, result: int) -> list[str]:
    names, lines = _names(teams), []
    for what, unit, other, first, second in events.tolist():
        words = {"unit": names[unit], "other": names[other], "first": first, "second": second}
        if what == state.ACTS:
            action = ACTIONS[first]
            size = "all" if action.number == actions.ALL_TARGETS else action.number
            words |= {"kind": KIND_NAMES[action.kind], "size": size}
            deed = _ACTION_LINES[action.verb].format(last_word=action.alias.split("_")[-1], **words)
            lines.append(f"  {names[unit]} {deed}.")
        else:
            rolls = f"{names[unit]} rolls {first}, {names[other]} {second}"
            if first == second:
                rolls += ": a tie, rolled again"
            lines.append(_EVENT_LINES[what].format(rolls=rolls, life=points(second), **words))
    return lines + ([] if result == ONGOING else [_VERDICTS[result]])


def describe_units(teams: Teams, units: Records, battle: Any) -> list[str]:
    """A line for each character and each pet present. `>` marks whose choice it is."""
    names, lines = _names(teams), []
    shown = [i for i in sorted(names) if i % SLOTS < CHARACTERS or units[i]["present"]]
    width = max(len(names[index]) for index in shown)
    for index in shown:
        mark = ">" if battle["actor"] == index and battle["result"] == ONGOING else " "
        side = "enemy" if index >= SLOTS else "ally "
        lines.append(
            f"{mark} {side} {index % SLOTS}  {names[index]:<{width}}  {_status(units[index])}"
        )
    return lines


def _names(teams: Teams) -> dict[int, str]:
    names: dict[int, str] = {}
    for side, labels in enumerate(teams.labels):
        for index, label in enumerate(labels, side * SLOTS):
            names |= {index: label, index + CHARACTERS: f"{label}'s pet"}
    return names


def _status(unit: Any) -> str:
    if not unit["present"]:
        return "fled" if unit["fled"] else "out"
    marks = {
        f"life {points(unit['life'])}/{points(unit['max_life'])} points": True,
        SPIRIT_NAMES[unit["spirit"]]: unit["slot"] >= CHARACTERS,
        "mech": unit["in_mech"],
        "wrecked": unit["wrecked"],
        "stunned": unit["stunned"],
        "hidden": unit["stealth"],
        f"{'physical' if unit['shield'] == actions.PHYSICAL else 'magic'} shield": unit["shield"],
        "heavy weapon": unit["heavy"],
        f"boost {unit['boost']:+}": unit["boost"],
        f"{KIND_NAMES[unit['charge_kind']]} +{unit['charge']}": unit["charge"],
        f"guards {unit['guarding']}": unit["guarding"] != state.NOBODY,
        "fleeing": unit["fleeing"],
    }
    return ", ".join(mark for mark, holds in marks.items() if holds)
