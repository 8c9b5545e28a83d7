"""A turn in words. It reads what the engine recorded, and knows no rules."""

from collections import namedtuple
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any, cast

from duel_env.common.arrays import Records
from duel_env.common.text import printable, shorten_apart
from duel_env.duel.engine.fighter import (
    ATTACK,
    CHARGE,
    DEFEND,
    FIGHTER,
    STUN_LIMIT,
    TAUNTED,
    Fighter,
)
from duel_env.duel.hero import Hero
from duel_env.duel.matchup import Pairing
from duel_env.duel.moves import IDLE, MOVE_NAMES
from duel_env.duel.playbooks.playbook import Line, Playbook
from duel_env.duel.powers import Power, powers_in
from duel_env.duel.rules import Rules
from duel_env.jit.tally import CUT_OFF, LOSS, ONGOING, RESULT_NAMES, WIN

_Snapshot = namedtuple("_Snapshot", FIGHTER.names or ())  # type: ignore[misc]
_BAR_WIDTH = 14

_POWER_LINES = {
    Power.TAUNT: "{me} holds the blow and taunts {foe}, who must attack next turn",
    Power.JUJITSU: "{me} dodges and strikes back",
    Power.WING_TSUN: "{me} turns the blow back on {foe}",
    Power.PISTOL: "{me} cuts the charge short for 1 mana",
    Power.PESTILENCE: "the charge poisons the air, and costs {me} {state.recoil} life",
    Power.BORN_MAGE: "{me} keeps part of the mana",
    Power.CRITICAL_HITS: "{me} {multiplies}",
    Power.HEALING: "{me} regains life behind the guard",
    Power.STUNNER: "{foe} reels",
    Power.DIE_HARD: "{me} falls, and rises with 1 life",
    Power.EQUILIBRIUM: "{me} turns the pain into mana",
    Power.HYPNOTIST: "{foe} forgets {forgotten}",
    Power.STRATEGIST: "{me} recovers, and changes tactics",
}


@dataclass(frozen=True)
class Side:
    """One hero at one moment."""

    hero: Hero
    state: Fighter
    name: str  # Printable, and unlike the other side's.
    rule: tuple[int, Line] | None = None  # The playbook's line that chose the move, and its number.

    @property
    def conditions(self) -> list[str]:
        state = self.state
        flags = {
            "stunned": state.stunned,
            f"stun {state.stun_points}/{STUN_LIMIT}": state.stun_points,
            "taunted": state.taunt_role == TAUNTED,
        }
        return [label for label, holds in flags.items() if holds]

    @property
    def stats(self) -> str:
        """The stats as they stand in this fight."""
        own = self.state
        blows = f"attack {own.attack:,}, damage {own.damage:,}"
        return f"{blows}, armour {own.armour:,}, mana speed {own.mana_speed:,}"

    @property
    def powers(self) -> list[Power]:
        """The powers of its sheet, even if forgotten, and any that it has learned."""
        return [p for p in Power if p in self.hero.powers or self.state.powers & p.bit]

    @property
    def move_name(self) -> str:
        return "pistol" if self.state.used & Power.PISTOL.bit else MOVE_NAMES[self.state.move]


@dataclass(frozen=True)
class Scene:
    """A fight after `turn` turns. `str` gives its narration and both heroes' bars."""

    sides: tuple[Side, Side]
    turn: int
    result: int
    rules: Rules

    @classmethod
    def of(
        cls, pairing: Pairing, fighters: Records, turn: int, result: int, lines: Sequence[int]
    ) -> "Scene":
        names = [printable(hero.name) for hero in (pairing.hero, pairing.opponent)]
        if names[0] == names[1]:
            names = [f"{names[0]} (1)", f"{names[1]} (2)"]
        a, b = (cast(Fighter, _Snapshot(*record.item())) for record in fighters)
        own, theirs = (
            (line, policy.lines[line - 1])
            if turn and line and isinstance(policy, Playbook)
            else None
            for policy, line in zip(pairing.policies, lines, strict=True)
        )
        sides = Side(pairing.hero, a, names[0], own), Side(pairing.opponent, b, names[1], theirs)
        return cls(sides, turn, result, pairing.rules)

    @property
    def outcome(self) -> str:
        """How the fight stands for the first hero: ongoing, win, draw, loss or cut off."""
        return RESULT_NAMES[self.result]

    @property
    def title(self) -> str:
        a, b = self.sides
        return f"Turn {self.turn}" if self.turn else f"{a.name} against {b.name}"

    @property
    def winner(self) -> Side | None:
        return self.sides[self.result == LOSS] if self.result in (WIN, LOSS) else None

    @property
    def is_clash(self) -> bool:
        return self.turn > 0 and all(side.state.move == ATTACK for side in self.sides)

    @property
    def sheets(self) -> list[str]:
        return [
            f"{s.name}: {s.stats}; powers: {power_names(s.state.powers, 'none')}."
            for s in self.sides
        ]

    def fired(self, me: Side) -> set[Power]:
        """The powers that have just worked for a side."""
        foe = self.sides[me is self.sides[0]]
        if not self.turn:
            return {power for power, _ in _openers(me, foe)}
        bits = me.state.used & ~Power.BERSERK.bit
        flags = {
            Power.BERSERK: me.state.multiplier > 1,
            Power.PADAWAN: me.state.learned,
            Power.FATALITY: me is self.winner and me.state.powers & Power.FATALITY.bit,
        }
        return {*powers_in(bits), *(power for power, holds in flags.items() if holds)}

    @property
    def lines(self) -> list[str]:
        """What happened in the turn, a sentence a line."""
        seats = (self.sides, self.sides[::-1])
        clash = [_clash] if self.is_clash else []
        powers: Callable[[Side, Side], Iterator[str]] = partial(_powers, self.rules)
        steps = (_rule, _move, *clash, powers, _wounds) if self.turn else (_opening,)
        lines = [line for step in steps for me, foe in seats for line in step(me, foe)]
        return lines + ([self.verdict] if self.result != ONGOING else [])

    @property
    def verdict(self) -> str:
        if self.result == CUT_OFF:
            return f"The fight is cut off after {self.turn} turns: a draw."
        if (winner := self.winner) is None:
            return "Both heroes fall: a draw."
        if winner.state.powers & Power.FATALITY.bit:
            finisher = printable(winner.hero.finisher) or "no mercy"
            return f"Fatality: {winner.name} wins, with {finisher}."
        return f"{winner.name} wins."

    def to_json(self) -> dict[str, Any]:
        sides = [
            {
                "life": side.state.life,
                "mana": side.state.mana,
                "chosen": MOVE_NAMES[side.state.choice] if self.turn else None,
                "played": MOVE_NAMES[side.state.move] if self.turn else None,
                "line": side.rule and side.rule[0],
                "dealt": side.state.dealt,
                "die": side.state.die if self.is_clash else None,
                "roll": side.state.rolled if self.is_clash else None,
                "powers_used": [power.value for power in powers_in(side.state.used)],
            }
            for side in self.sides
        ]
        return {"turn": self.turn, "hero": sides[0], "opponent": sides[1], "text": self.lines}

    def __str__(self) -> str:
        names = shorten_apart([side.name for side in self.sides], 24)
        width = max(map(len, names))
        bars = [
            f"{name:<{width}}  life {_bar(side.state.life, side.state.hp)}"
            f"  mana {_bar(side.state.mana, side.state.max_mana)}  {', '.join(side.conditions)}"
            for name, side in zip(names, self.sides, strict=True)
        ]
        sheets = [] if self.turn else [*self.rules.notice, *self.sheets]
        return "\n  ".join([self.title, *sheets, *self.lines, *(bar.rstrip() for bar in bars)])


def _bar(value: int, most: int) -> str:
    filled = -(-_BAR_WIDTH * value // most)
    return f"[{'#' * filled:.<{_BAR_WIDTH}}] {f'{value}/{most}':>5}"


def power_name(power: Power) -> str:
    return power.value.replace("_", " ")


def power_names(bits: int, if_none: str = "nothing") -> str:
    return ", ".join(map(power_name, powers_in(bits))) or if_none


def _openers(me: Side, foe: Side) -> Iterator[tuple[Power, str]]:
    swap = Power.LAW_OF_THE_WEAKEST
    if swap in me.hero.powers and swap not in foe.hero.powers:
        yield swap, f"{me.name} swaps attack, damage and armour with {foe.name}"
    if foe.state.life < foe.hero.hp:
        yield Power.JUSTICE, f"{foe.name} starts with {foe.hero.hp - foe.state.life} life less"
    if me.state.mana:
        yield Power.ALWAYS_READY, f"{me.name} starts with {me.state.mana} mana"


def _opening(me: Side, foe: Side) -> Iterator[str]:
    return (f"{power_name(power).capitalize()}: {text}." for power, text in _openers(me, foe))


def _rule(me: Side, foe: Side) -> Iterator[str]:
    if me.rule:
        yield f"{me.name} follows rule {me.rule[0]}, '{me.rule[1]}'."


def _move(me: Side, foe: Side) -> Iterator[str]:
    state = me.state
    if state.move == IDLE:
        yield f"{me.name} is stunned, and does nothing."
        return
    if state.move == ATTACK:
        action = f"attacks ({printable(me.hero.weapon)})" if me.hero.weapon else "attacks"
    elif state.move == DEFEND:
        action = "defends"
    elif state.move == CHARGE:
        action = f"charges {state.charged} mana" if state.charged else "tries to charge"
    else:
        action = "shoots" if me.move_name == "pistol" else "throws a fireball"
    chose = f"chose {MOVE_NAMES[state.choice]}, but " if state.choice != state.move else ""
    yield f"{me.name} {chose}{action}."


def _clash(me: Side, foe: Side) -> Iterator[str]:
    own, theirs = me.state.rolled, foe.state.rolled
    how = "ties" if own == theirs else "strikes" if own > theirs else "misses"
    yield f"{me.name} rolls {own:,} on a d{me.state.die}, and {how}."


def _powers(rules: Rules, me: Side, foe: Side) -> Iterator[str]:
    if me.state.multiplier > 1:
        yield f"Berserk: {me.name} fights at {me.state.multiplier} times the strength."
    times = rules.critical_multiplier
    words = {
        "forgotten": power_names(foe.state.forgot),
        "multiplies": "doubles the damage" if times == 2 else f"multiplies the damage by {times}",
    }
    for power, line in _POWER_LINES.items():
        if me.state.used & power.bit:
            text = line.format(me=me.name, foe=foe.name, state=me.state, **words)
            yield f"{power_name(power).capitalize()}: {text}."
    if me.state.learned:
        yield f"Padawan: {me.name} learns {power_names(me.state.learned)}."


def _wounds(me: Side, foe: Side) -> Iterator[str]:
    if foe.state.dealt:
        yield f"{me.name} takes {foe.state.dealt} damage."
    if me.state.healed:
        yield f"{me.name} regains {me.state.healed} life."
    if me.state.stunned and me.state.life:
        yield f"{me.name} is stunned for the next turn."
