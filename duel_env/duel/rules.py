"""House rules: the parts of the duel's rules that a user may change.

The original game's text leaves gaps. A *ruling* is our choice in one of them, and its *readings*
are the ways in which it could go. The other house rules are numbers that a game designer may tune,
such as how rare a critical hit is.

`Rules` holds a value for each house rule. `HOUSE_RULES` says which values each may take, and how
to put them in words. What the rules do in a fight is in `engine/`.
"""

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
    """A ruling with a few readings.

    Attributes:
        sentences: The sentence that states each reading, by its value. The first is the default.
    """

    sentences: Mapping[Any, str]

    @property
    def readings(self) -> tuple[Value, ...]:
        """The values that the ruling may take."""
        return tuple(self.sentences)

    @property
    def allowed(self) -> str:
        """Those values as text, for a help message."""
        return ", ".join(map(spelt, self.sentences))

    def read(self, value: object) -> Value:
        """The reading that a user's value spells. Raises InputError if it spells none."""
        is_yes_or_no = True in self.sentences
        if is_yes_or_no:
            return read_flag(value)
        return Vocabulary(N_("value"), {word: str(word) for word in self.sentences}).read(value)

    def sentence(self, value: Value) -> str:
        """What the rule says with this value, in the reader's language."""
        return tr(self.sentences[value])


class Number(NamedTuple):
    """A house rule that is a whole number.

    Attributes:
        low: The least value allowed.
        high: The greatest value allowed.
        template: The sentence that states the rule, with a gap for the value.
        readings: If the number is a ruling, the values that are worth a try. Else empty.
    """

    low: int
    high: int
    template: str
    readings: tuple[Value, ...] = ()

    @property
    def allowed(self) -> str:
        """The range as text, for a help message."""
        return tr("{low} to {high}", low=numeral(self.low), high=numeral(self.high))

    def read(self, value: object) -> Value:
        """A user's value as a whole number. Raises InputError unless it is one in the range."""
        return whole_number(self.low, self.high)(value)

    def sentence(self, value: Value) -> str:
        """What the rule says with this value, in the reader's language."""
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
        low=1,
        high=LARGEST_STAT,
        template=N_("Die Hard's first chance is {0} / ({0} + full life)."),
        readings=(100, 30, 300),
    ),
    "critical_one_in": Number(
        low=1, high=1_000, template=N_("With Critical Hits, 1 blow in {} is critical.")
    ),
    "critical_multiplier": Number(
        low=1, high=10, template=N_("A critical hit multiplies the damage by {}.")
    ),
    "justice_divisor": Number(
        low=2, high=1_000, template=N_("Justice takes 1/{} of its victim's life.")
    ),
    "always_ready_divisor": Number(
        low=1, high=1_000, template=N_("Always Ready starts with 1/{} of max mana.")
    ),
    "born_mage_divisor": Number(
        low=2, high=1_000, template=N_("Born Mage keeps 1/{} of the mana after a fireball.")
    ),
    "equilibrium_divisor": Number(
        low=1, high=1_000, template=N_("Equilibrium turns 1/{} of the life lost into mana.")
    ),
    "healing_divisor": Number(
        low=1, high=1_000, template=N_("Healing regains 1/{} of the mana held, as life.")
    ),
}
_RULE_NAMES = Vocabulary(N_("rule"), {name: name for name in HOUSE_RULES})


@dataclass(frozen=True, init=False, repr=False)
class Rules:
    """The rules of the duel, with any house rules, as in `Rules(armour_rounding="up")`.

    It is immutable, and `Rules()` is the default rules.

    Args:
        **house_rules: A value for any of the attributes below.

    Attributes:
        armour_rounding: How damage divided by armour is rounded: "down", "nearest" or "up".
        armour_stops_pestilence: Whether a defender's armour divides the damage of Pestilence.
        pestilence_from: What Pestilence counts: the mana really "gained", or all that was
            "rolled", even past `max_mana`.
        critical_before_armour: Whether a critical hit multiplies damage before armour divides it.
        healing_when_blocked: Whether Healing works behind an attack or a fireball that deals
            nothing.
        taunter_defends: Whether a hero with Jujitsu or Wing Tsun defends after its Taunt, instead
            of attacking.
        justice_lowers_hp: Whether the life that Justice leaves is its victim's `hp` for the whole
            fight.
        die_hard_base: Die Hard's first chance to rise is `base / (base + hp)`. From 1 to 1,000,000.
        critical_one_in: With Critical Hits, one blow in this many is critical. From 1 to 1,000.
        critical_multiplier: What a critical hit multiplies the damage by. From 1 to 10.
        justice_divisor: Justice takes its victim's `hp` divided by this. From 2 to 1,000.
        always_ready_divisor: Always Ready starts with `max_mana` divided by this. From 1 to 1,000.
        born_mage_divisor: After a fireball, Born Mage keeps the mana divided by this. From 2 to
            1,000.
        equilibrium_divisor: Equilibrium gains the life lost divided by this, as mana. From 1 to
            1,000.
        healing_divisor: Healing regains the mana held divided by this, as life. From 1 to 1,000.

    Raises:
        InputError: With every rule that is unknown, or whose value is not allowed.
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
        defaults = {field.name: field.default for field in fields(self)}
        # A frozen dataclass refuses plain assignment.
        vars(self).update(defaults | _read_rules(house_rules))

    def __post_init__(self) -> None:
        """Stored rules are rebuilt without `__init__`, and are checked here."""
        vars(self).update(_read_rules({name: getattr(self, name) for name in HOUSE_RULES}))

    @classmethod
    def of(cls, given: "RulesLike") -> "Rules":
        """Read a `rules` argument.

        Args:
            given: A `Rules`, a mapping of the rules that differ from the default, or None.

        Returns:
            The rules that it stands for.

        Raises:
            InputError: If a rule is unknown, or its value is not allowed.
        """
        return DEFAULT_RULES.changed_by(given)

    def changed_by(self, given: "RulesLike") -> "Rules":
        """These rules after a `rules` argument.

        Args:
            given: A mapping changes the rules that it names, and None changes none. A `Rules`
                replaces them all.

        Returns:
            The rules that then hold.

        Raises:
            InputError: If a rule is unknown, or its value is not allowed.
        """
        if isinstance(given, Rules):
            return given
        changes = named_rules(given)
        return self.but(**changes) if changes else self

    def but(self, **house_rules: Any) -> "Rules":
        """Make a copy with some rules changed, as in `rules.but(critical_one_in=5)`.

        Args:
            **house_rules: The new values, by rule.

        Returns:
            The copy.

        Raises:
            InputError: If a rule is unknown, or its value is not allowed.
        """
        values = self.to_mapping() | _read_rules(house_rules)
        return Rules(**values)

    def to_mapping(self) -> dict[str, Value]:
        """The rules that differ from the default, by name, as JSON data."""
        own = ((name, getattr(self, name)) for name in HOUSE_RULES)
        return {name: value for name, value in own if value != getattr(Rules, name)}

    @property
    def sentences(self) -> list[str]:
        """A sentence for each rule that differs from the default, in English or French."""
        return [HOUSE_RULES[name].sentence(value) for name, value in self.to_mapping().items()]

    # Each of these three is empty under the default rules, so that it can be added to any output.

    @property
    def entry(self) -> dict[str, Any]:
        """`{"rules": ...}`, to merge into JSON data or into the arguments of an environment."""
        changed = self.to_mapping()
        return {"rules": changed} if changed else {}

    @property
    def suffix(self) -> str:
        """The house rules in brackets, to append to a title."""
        return tr(" (house rules: {rules})", rules=self) if self.to_mapping() else ""

    @property
    def notice(self) -> list[str]:
        """A line that names the house rules, to add to a report."""
        return [tr("House rules: {rules}.", rules=self)] if self.to_mapping() else []

    @cached_property
    def record(self) -> Records:
        """The rules as the engine's NumPy record, in which a word becomes its reading's index."""
        record = np.zeros((), RULESET)
        for name, rule in HOUSE_RULES.items():
            value = getattr(self, name)
            record[name] = rule.readings.index(value) if isinstance(value, str) else value
        return record

    def __str__(self) -> str:
        changed = (f"{name}={spelt(value)}" for name, value in self.to_mapping().items())
        return ", ".join(changed) or tr("the default rules")

    def __repr__(self) -> str:
        arguments = ", ".join(f"{name}={value!r}" for name, value in self.to_mapping().items())
        return f"Rules({arguments})"


def spelt(value: Value) -> str:
    """A value as a command line or a file has it."""
    return str(value).lower()


def named_rules(given: Mapping[Any, Any] | None) -> dict[str, Value]:
    """Check the rules that a mapping names, and return only those.

    Unlike a `Rules`, the result tells a rule that is set to its default from one that is left out.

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
    return _read_rules(given)


def _read_rules(given: Mapping[Any, Any]) -> dict[str, Value]:
    """Checked values, by each rule's own name. Raises InputError with every fault at once."""
    found = {}
    faults = Faults()
    for word, value in given.items():
        with faults.at():
            name = _RULE_NAMES.read(word)
            if name in found:
                raise InputError(tr("the rule {name} is given twice", name=name))
            with faults.at(tr("rule {name}", name=name)):
                found[name] = HOUSE_RULES[name].read(value)
    faults.raise_any()
    return found


RulesLike: TypeAlias = Rules | Mapping[str, Any] | None
DEFAULT_RULES = Rules()
