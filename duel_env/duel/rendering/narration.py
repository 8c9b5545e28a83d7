"""One turn of a duel, told in words.

A `Scene` is a snapshot of a fight after a turn, with a `Side` for each hero. The engine leaves a
record of what happened in each hero's state, such as the move played and the powers used. This
module only reads that record, and applies no rules. Pictures and prompts are made from scenes too.

A *clash* is a turn in which both heroes attack, and roll dice to see who strikes. The *opening
powers* are those that act before the first turn.
"""

import math
from collections import namedtuple
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any, cast

from duel_env.common.arrays import Records
from duel_env.common.language import N_, placed, tr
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
from duel_env.duel.playbooks.syntax import spoken
from duel_env.duel.powers import Power, powers_in
from duel_env.duel.rules import Rules
from duel_env.jit.tally import CUT_OFF, LOSS, ONGOING, RESULT_NAMES, WIN

# A fighter's record as plain Python values, which later turns do not change.
_Snapshot = namedtuple("_Snapshot", FIGHTER.names or ())  # type: ignore[misc]
_BAR_WIDTH = 14  # In characters.
_LONGEST_NAME = 24  # The characters of a name that are shown beside its bars.
_NOTHING = N_("nothing")
_NONE = N_("none")

_POWER_LINES = {
    Power.TAUNT: N_("{me} holds the blow and taunts {foe}, who must attack next turn"),
    Power.JUJITSU: N_("{me} dodges and strikes back"),
    Power.WING_TSUN: N_("{me} turns the blow back on {foe}"),
    Power.PISTOL: N_("{me} cuts the charge short for 1 mana"),
    Power.PESTILENCE: N_("the charge poisons the air, and costs {me} {recoil} life"),
    Power.BORN_MAGE: N_("{me} keeps part of the mana"),
    Power.CRITICAL_HITS: N_("{me} {multiplies}"),
    Power.HEALING: N_("{me} regains life behind the guard"),
    Power.STUNNER: N_("{foe} reels"),
    Power.DIE_HARD: N_("{me} falls, and rises with 1 life"),
    Power.EQUILIBRIUM: N_("{me} turns the pain into mana"),
    Power.HYPNOTIST: N_("{foe} forgets {forgotten}"),
    Power.STRATEGIST: N_("{me} recovers, and changes tactics"),
}


@dataclass(frozen=True)
class Side:
    """One hero at one moment.

    Attributes:
        hero: The hero as it was before the fight.
        state: The engine's record of it now, and of its last turn.
        name: Its name, made printable and distinct from the other side's.
        rule: If a playbook chose its last move, the number of the line, from 1, and the line.
    """

    hero: Hero
    state: Fighter
    name: str
    rule: tuple[int, Line] | None = None

    @property
    def conditions(self) -> list[str]:
        """The labels of its stun and its taunt, if it has any."""
        state = self.state
        labels = []
        if state.stunned:
            labels.append(tr("stunned"))
        if state.stun_points:
            labels.append(
                tr(
                    "stun {stun_points}/{stun_limit}",
                    stun_points=state.stun_points,
                    stun_limit=STUN_LIMIT,
                )
            )
        if state.taunt_role == TAUNTED:
            labels.append(tr("taunted"))
        return labels

    @property
    def stats(self) -> str:
        """The stats as they stand in this fight."""
        own = self.state
        return tr(
            "attack {attack:,}, damage {damage:,}, armour {armour:,}, mana speed {mana_speed:,}",
            attack=own.attack,
            damage=own.damage,
            armour=own.armour,
            mana_speed=own.mana_speed,
        )

    @property
    def powers(self) -> list[Power]:
        """The powers of its sheet, even if forgotten, and any that it has learned."""
        return [p for p in Power if p in self.hero.powers or self.state.powers & p.bit]

    @property
    def move_name(self) -> str:
        return tr(N_("pistol") if self.shoots else MOVE_NAMES[self.state.move])

    @property
    def shoots(self) -> bool:
        """Whether Pistol turned its fireball into a shot this turn."""
        return bool(self.state.used & Power.PISTOL.bit)


@dataclass(frozen=True)
class Scene:
    """A snapshot of a fight. `str` gives its narration, and both heroes' bars of life and mana.

    Attributes:
        sides: The hero, and then the opponent.
        turn: The number of turns that have been played.
        result: How the fight stands for the hero, as one of the results of `jit/tally.py`.
        rules: The rules of the fight.
    """

    sides: tuple[Side, Side]
    turn: int
    result: int
    rules: Rules

    @classmethod
    def of(
        cls, pairing: Pairing, fighters: Records, turn: int, result: int, lines: Sequence[int]
    ) -> "Scene":
        """Take a snapshot of the engine's records.

        Args:
            pairing: The two heroes and their players.
            fighters: Their two records.
            turn: The number of turns that have been played.
            result: How the fight stands for the hero.
            lines: For each side, the playbook's line that chose its last move: from 1, or 0.
        """
        heroes = (pairing.hero, pairing.opponent)
        names = [printable(hero.name) for hero in heroes]
        if names[0] == names[1]:
            names = [f"{names[0]} (1)", f"{names[1]} (2)"]
        sides = []
        seats = zip(heroes, names, fighters, pairing.policies, lines, strict=True)
        for hero, name, record, policy, line in seats:
            state = cast(Fighter, _Snapshot(*record.item()))
            rule = None
            if turn and line and isinstance(policy, Playbook):
                rule = (line, policy.lines[line - 1])
            sides.append(Side(hero, state, name, rule))
        own, theirs = sides
        return cls((own, theirs), turn, result, pairing.rules)

    def foe_of(self, side: Side) -> Side:
        """The other side."""
        hero, opponent = self.sides
        return opponent if side is hero else hero

    @property
    def outcome(self) -> str:
        """How the fight stands for the first hero: ongoing, win, draw, loss or cut off."""
        return RESULT_NAMES[self.result]

    @property
    def title(self) -> str:
        if self.turn:
            return tr("Turn {turn}", turn=self.turn)
        hero, opponent = self.sides
        return tr("{own} against {others}", own=hero.name, others=opponent.name)

    @property
    def winner(self) -> Side | None:
        hero, opponent = self.sides
        if self.result == WIN:
            return hero
        if self.result == LOSS:
            return opponent
        return None

    @property
    def is_clash(self) -> bool:
        """Whether both heroes attacked this turn."""
        return self.turn > 0 and all(side.state.move == ATTACK for side in self.sides)

    @property
    def sheets(self) -> list[str]:
        """A line for each hero, with its stats and its powers."""
        return [
            tr(
                "{name}: {stats}; powers: {powers}.",
                name=s.name,
                stats=s.stats,
                powers=power_names(s.state.powers, _NONE),
            )
            for s in self.sides
        ]

    def fired(self, me: Side) -> set[Power]:
        """The powers that have just worked for a side."""
        foe = self.foe_of(me)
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
        # Each step tells one part of the turn for one side, given that side and its foe.
        steps: list[Callable[[Side, Side], Iterator[str]]]
        if self.turn:
            steps = [_rule, _move]
            if self.is_clash:
                steps.append(_clash)
            steps += [partial(_powers, self.rules), _wounds]
        else:
            steps = [_opening]
        hero, opponent = self.sides
        lines: list[str] = []
        for step in steps:
            lines += step(hero, opponent)
            lines += step(opponent, hero)
        if self.result != ONGOING:
            lines.append(self.verdict)
        return lines

    @property
    def verdict(self) -> str:
        """The last sentence of a fight that is over."""
        if self.result == CUT_OFF:
            return tr("The fight is truncated after {turn} turns: a draw.", turn=self.turn)
        winner = self.winner
        if winner is None:
            return tr("Both heroes fall: a draw.")
        if winner.state.powers & Power.FATALITY.bit:
            finisher = printable(winner.hero.finisher) or tr("no mercy")
            return tr(
                "Fatality: {name} wins, with {finisher}.", name=winner.name, finisher=finisher
            )
        return tr("{name} wins.", name=winner.name)

    def to_json(self) -> dict[str, Any]:
        """The turn as JSON data: what each side did, and the narration."""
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
        names = shorten_apart([side.name for side in self.sides], _LONGEST_NAME)
        width = max(map(len, names))
        life = tr("life")
        mana = tr("mana")
        bars = [
            f"{name:<{width}}  {life} {_bar(side.state.life, side.state.hp)}"
            f"  {mana} {_bar(side.state.mana, side.state.max_mana)}  {', '.join(side.conditions)}"
            for name, side in zip(names, self.sides, strict=True)
        ]
        sheets = [] if self.turn else [*self.rules.notice, *self.sheets]
        return "\n  ".join([self.title, *sheets, *self.lines, *(bar.rstrip() for bar in bars)])


def _bar(value: int, most: int) -> str:
    """A gauge, as in `[#######.......] 12/24`."""
    filled = math.ceil(_BAR_WIDTH * value / most)  # Rounded up, so that only 0 looks empty.
    gauge = ("#" * filled).ljust(_BAR_WIDTH, ".")
    amount = f"{value}/{most}"
    return f"[{gauge}] {amount:>5}"


def power_name(power: Power) -> str:
    return power.label.lower()


def power_names(bits: int, if_none: str = _NOTHING) -> str:
    """The names of the powers whose bits are set, separated by commas."""
    return ", ".join(map(power_name, powers_in(bits))) or tr(if_none)


def _openers(me: Side, foe: Side) -> Iterator[tuple[Power, str]]:
    """Each opening power that worked for `me`, with what it did."""
    swap = Power.LAW_OF_THE_WEAKEST
    if swap in me.hero.powers and swap not in foe.hero.powers:
        yield (
            swap,
            tr(
                "{name} swaps attack, damage and armour with {other_name}",
                name=me.name,
                other_name=foe.name,
            ),
        )
    if foe.state.life < foe.hero.hp:
        yield (
            Power.JUSTICE,
            tr(
                "{name} starts with {life} life less",
                name=foe.name,
                life=foe.hero.hp - foe.state.life,
            ),
        )
    if me.state.mana:
        yield (
            Power.ALWAYS_READY,
            tr("{name} starts with {mana} mana", name=me.name, mana=me.state.mana),
        )


def _opening(me: Side, foe: Side) -> Iterator[str]:
    return (_by_power(power, text) for power, text in _openers(me, foe))


def _by_power(power: Power, text: str) -> str:
    """A sentence that starts with a power's name, as in "Justice: ..."."""
    return placed(power_name(power).capitalize(), f"{text}.")


def _rule(me: Side, foe: Side) -> Iterator[str]:
    """Tell which line of its playbook a hero followed."""
    if me.rule:
        yield tr(
            "{name} follows rule {rule}, '{line}'.",
            name=me.name,
            rule=me.rule[0],
            line=spoken(me.rule[1]),
        )


def _move(me: Side, foe: Side) -> Iterator[str]:
    """Tell a hero's move, and its choice if the rules changed that."""
    state = me.state
    if state.move == IDLE:
        yield tr("{name} is stunned, and does nothing.", name=me.name)
        return
    if state.move == ATTACK:
        weapon = me.hero.weapon and f" ({printable(me.hero.weapon)})"
        action = tr("attacks{weapon}", weapon=weapon)
    elif state.move == DEFEND:
        action = tr("defends")
    elif state.move == CHARGE:
        action = (
            tr("charges {charged} mana", charged=state.charged)
            if state.charged
            else tr("tries to charge")
        )
    else:
        action = tr("shoots") if me.shoots else tr("throws a fireball")
    if state.choice != state.move:
        action = tr("chose {move}, but {action}", move=tr(MOVE_NAMES[state.choice]), action=action)
    yield f"{me.name} {action}."


def _clash(me: Side, foe: Side) -> Iterator[str]:
    """Tell a hero's roll, when both attack."""
    own = me.state.rolled
    theirs = foe.state.rolled
    if own == theirs:
        how = tr("ties")
    elif own > theirs:
        how = tr("strikes")
    else:
        how = tr("misses")
    yield tr(
        "{name} rolls {own:,} on a d{die}, and {how}.",
        name=me.name,
        own=own,
        die=me.state.die,
        how=how,
    )


def _powers(rules: Rules, me: Side, foe: Side) -> Iterator[str]:
    """Tell each power that a hero used this turn."""
    if me.state.multiplier > 1:
        yield tr(
            "Berserk: {name} fights at {multiplier} times the strength.",
            name=me.name,
            multiplier=me.state.multiplier,
        )
    times = rules.critical_multiplier
    forgotten = power_names(foe.state.forgot)
    if times == 2:
        multiplies = tr("doubles the damage")
    else:
        multiplies = tr("multiplies the damage by {times}", times=times)
    for power, line in _POWER_LINES.items():
        if me.state.used & power.bit:
            text = tr(
                line,
                me=me.name,
                foe=foe.name,
                recoil=me.state.recoil,
                forgotten=forgotten,
                multiplies=multiplies,
            )
            yield _by_power(power, text)
    if me.state.learned:
        yield tr(
            "Padawan: {name} learns {learned}.", name=me.name, learned=power_names(me.state.learned)
        )


def _wounds(me: Side, foe: Side) -> Iterator[str]:
    """Tell the damage that a hero took, the life that it regained, and any stun."""
    if foe.state.dealt:
        yield tr("{name} takes {dealt} damage.", name=me.name, dealt=foe.state.dealt)
    if me.state.healed:
        yield tr("{name} regains {healed} life.", name=me.name, healed=me.state.healed)
    if me.state.stunned and me.state.life:
        yield tr("{name} is stunned for the next turn.", name=me.name)
