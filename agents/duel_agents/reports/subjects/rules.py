"""The house rules, the options that change the duel, with their current values.

Each is either a ruling, a choice where the game's text can be read in several ways, or a number.
"""

from typing import Any

from duel_agents.reports.blocks import Block, Heading, Table, texts
from duel_agents.reports.report import Report, Sections
from duel_env import Rules
from duel_env.common.language import tr
from duel_env.duel.rules import HOUSE_RULES, spelt


def listed(rules: Rules) -> list[dict[str, Any]]:
    """Every house rule, as JSON data."""
    return [
        {
            "rule": name,
            "value": getattr(rules, name),
            "default": getattr(Rules, name),
            "allowed": rule.allowed,
            "is_ruling": bool(rule.readings),
            "sentence": rule.sentence(getattr(rules, name)),
        }
        for name, rule in HOUSE_RULES.items()
    ]


def report(rules: Rules) -> Report:
    """What differs from the default rules, and tables of the rulings and the numbers."""
    rulings = [each for each in listed(rules) if each["is_ruling"]]
    numbers = [each for each in listed(rules) if not each["is_ruling"]]
    sentences = rules.notice or [tr("These are the default rules.")]
    sections: Sections = {
        "answer": texts(*sentences),
        "rulings": _table(tr("Rulings, where the game's text can be read either way"), rulings),
        "numbers": _table(tr("Numbers that a game designer can change"), numbers),
    }
    return Report.of_sections(tr("The house rules"), sections)


def _table(heading: str, rules: list[dict[str, Any]]) -> list[Block]:
    """A heading and a table, for some of the rules as `listed` gives them."""
    header = [tr("rule"), tr("is set to"), tr("may be"), tr("meaning")]
    rows = [
        [each["rule"], spelt(each["value"]), each["allowed"], each["sentence"]] for each in rules
    ]
    return [Heading(heading), Table(header, rows, words=range(len(header)))]
