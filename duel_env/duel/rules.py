"""House rules: the rulings that could go another way, and the numbers that a designer may turn."""

from collections.abc import Mapping
from dataclasses import dataclass, fields
from functools import cached_property
from typing import Any, NamedTuple, TypeAlias

import numpy as np

from duel_env.common.arrays import Records
from duel_env.common.errors import Faults, InputError
from duel_env.common.language import N_, numeral, tr
from duel_env.common.text import quote
from duel_env.duel.engine.fighter import RULESET
from duel_env.parsing.fields import LARGEST_STAT, Vocabulary, read_flag, whole_number

Value: TypeAlias = bool | int | str


class Reading(NamedTuple):
    """A ruling with a few readings, each with its sentence. The first is the default."""

    sentences: Mapping[Any, str]

    @property
    def readings(self) -> tuple[Value, ...]:
        return tuple(self.sentences)

    @property
    def allowed(self) -> str:
        return ", ".join(map(spelt, self.sentences))

    def read(self, value: object) -> Value:
        if True in self.sentences:
            return read_flag(value)
        return Vocabulary(N_("value"), {word: str(word) for word in self.sentences}).read(value)

    def sentence(self, value: Value) -> str:
        return tr(self.sentences[value])


class Number(NamedTuple):
    """A whole number. It is a ruling if it has `readings` that are worth a try."""

    low: int
    high: int
    template: str
    readings: tuple[Value, ...] = ()

    @property
    def allowed(self) -> str:
        return tr("{low} to {high}", low=numeral(self.low), high=numeral(self.high))

    def read(self, value: object) -> Value:
        return whole_number(self.low, self.high)(value)

    def sentence(self, value: Value) -> str:
        return tr(self.template, value)


HOUSE_RULES: dict[str, Reading | Number] = {
    "armour_rounding": Reading(
        {
            "down": N_("Damage divided by armour is rounded down."),
            "nearest": N_(
                "Damage divided by armour is rounded to the nearest, with halves going up."
            ),
            "up": N_("Damage divided by armour is rounded up."),
        }
    ),
    "armour_stops_pestilence": Reading(
        {
            True: N_("A defender's armour divides Pestilence too."),
            False: N_("A defender takes Pestilence whole."),
        }
    ),
    "pestilence_from": Reading(
        {
            "gained": N_("Pestilence counts the mana really gained."),
            "rolled": N_("Pestilence counts the whole roll of the charge, even past max mana."),
        }
    ),
    "critical_before_armour": Reading(
        {
            False: N_("A critical hit multiplies what armour has let through."),
            True: N_("A critical hit multiplies the damage before armour divides it."),
        }
    ),
    "healing_when_blocked": Reading(
        {
            True: N_("Healing works behind an attack or a fireball that deals nothing."),
            False: N_(
                "Healing never works in a turn in which the other attacks or throws a fireball."
            ),
        }
    ),
    "taunter_defends": Reading(
        {
            True: N_("After its Taunt, a hero with Jujitsu or Wing Tsun defends."),
            False: N_("After its Taunt, a hero attacks, whatever its powers."),
        }
    ),
    "justice_lowers_hp": Reading(
        {
            False: N_("Justice wounds its victim, whose full life stays as on its sheet."),
            True: N_("The life that Justice leaves is its victim's full life for the whole fight."),
        }
    ),
    "die_hard_base": Number(
        1, LARGEST_STAT, N_("Die Hard's first chance is {0} / ({0} + full life)."), (100, 30, 300)
    ),
    "critical_one_in": Number(1, 1_000, N_("With Critical Hits, 1 blow in {} is critical.")),
    "critical_multiplier": Number(1, 10, N_("A critical hit multiplies the damage by {}.")),
    "justice_divisor": Number(2, 1_000, N_("Justice takes 1/{} of its victim's life.")),
    "always_ready_divisor": Number(1, 1_000, N_("Always Ready starts with 1/{} of max mana.")),
    "born_mage_divisor": Number(2, 1_000, N_("Born Mage keeps 1/{} of the mana after a fireball.")),
    "equilibrium_divisor": Number(
        1, 1_000, N_("Equilibrium turns 1/{} of the life lost into mana.")
    ),
    "healing_divisor": Number(1, 1_000, N_("Healing regains 1/{} of the mana held, as life.")),
}
_NAMES = Vocabulary(N_("rule"), {name: name for name in HOUSE_RULES})


@dataclass(frozen=True, init=False, repr=False)
class Rules:
    """The rules of the duel, with any house rules, as in `Rules(armour_rounding="up")`.

    docs/rules.md says what each means. Raises InputError with all faults.
    """

    armour_rounding: str = "down"
    armour_stops_pestilence: bool = True
    pestilence_from: str = "gained"
    critical_before_armour: bool = False
    healing_when_blocked: bool = True
    taunter_defends: bool = True
    justice_lowers_hp: bool = False
    die_hard_base: int = 100
    critical_one_in: int = 7
    critical_multiplier: int = 2
    justice_divisor: int = 3
    always_ready_divisor: int = 3
    born_mage_divisor: int = 4
    equilibrium_divisor: int = 2
    healing_divisor: int = 10

    def __init__(self, /, **house_rules: Any) -> None:
        vars(self).update({each.name: each.default for each in fields(self)} | _read(house_rules))

    def __post_init__(self) -> None:
        """Stored rules are rebuilt without `__init__`, and are checked here."""
        vars(self).update(_read({name: getattr(self, name) for name in HOUSE_RULES}))

    @classmethod
    def of(cls, given: "RulesLike") -> "Rules":
        return DEFAULT_RULES.changed_by(given)

    def changed_by(self, given: "RulesLike") -> "Rules":
        """These rules after a `rules` argument.

        Args:
            given: A mapping changes the rules that it names, and None changes none. A `Rules`
                replaces them all.

        Returns:
            The rules that then hold.
        """
        if isinstance(given, Rules):
            return given
        changes = named_rules(given)
        return self.but(**changes) if changes else self

    def but(self, **house_rules: Any) -> "Rules":
        return Rules(**self.to_mapping() | _read(house_rules))

    def to_mapping(self) -> dict[str, Value]:
        """Those that are not the default, as JSON data."""
        own = ((name, getattr(self, name)) for name in HOUSE_RULES)
        return {name: value for name, value in own if value != getattr(Rules, name)}

    @property
    def sentences(self) -> list[str]:
        """What the rules that are not the default say."""
        return [HOUSE_RULES[name].sentence(value) for name, value in self.to_mapping().items()]

    # Each of these three is empty under the default rules, so that it can be added to any output.

    @property
    def entry(self) -> dict[str, Any]:
        """For JSON, or for the arguments of an environment."""
        return {"rules": changed} if (changed := self.to_mapping()) else {}

    @property
    def suffix(self) -> str:
        """For a title."""
        return tr(" (house rules: {rules})", rules=self) if self.to_mapping() else ""

    @property
    def notice(self) -> list[str]:
        """For a report."""
        return [tr("House rules: {rules}.", rules=self)] if self.to_mapping() else []

    @cached_property
    def record(self) -> Records:
        """As the engine reads them."""
        record = np.zeros((), RULESET)
        for name, rule in HOUSE_RULES.items():
            value = getattr(self, name)
            record[name] = rule.readings.index(value) if isinstance(value, str) else value
        return record

    def __str__(self) -> str:
        changed = (f"{name}={spelt(value)}" for name, value in self.to_mapping().items())
        return ", ".join(changed) or tr("the default rules")

    def __repr__(self) -> str:
        return f"Rules({', '.join(f'{n}={value!r}' for n, value in self.to_mapping().items())})"


def spelt(value: Value) -> str:
    """A value as a command line or a file has it."""
    return str(value).lower()


def named_rules(given: Mapping[Any, Any] | None) -> dict[str, Value]:
    """The rules that a mapping names, checked. Unlike a `Rules`, it tells a default from a gap.

    Args:
        given: Values by rule, as a user may spell them. None names no rule.

    Returns:
        Each value by its rule's own name.
    """
    if given is None:
        return {}
    if not isinstance(given, Mapping):
        example = "{'armour_rounding': 'up'}"
        raise InputError(f"rules are a Rules or a mapping, as in {example}, not {quote(given)}")
    return _read(given)


def _read(given: Mapping[Any, Any]) -> dict[str, Value]:
    found = {}
    faults = Faults()
    for word, value in given.items():
        with faults.at():
            if (name := _NAMES.read(word)) in found:
                raise InputError(tr("the rule {name} is given twice", name=name))
            with faults.at(tr("rule {name}", name=name)):
                found[name] = HOUSE_RULES[name].read(value)
    faults.raise_any()
    return found


RulesLike: TypeAlias = Rules | Mapping[str, Any] | None
DEFAULT_RULES = Rules()
