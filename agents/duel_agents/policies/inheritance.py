"""What a run or a solver's agent brings to a job: its heroes and its house rules."""

from collections.abc import Iterable, Mapping
from typing import Any

from duel_env import InputError, Matchup, Rules
from duel_env.common.language import tr
from duel_env.common.text import quote
from duel_env.duel.rules import HOUSE_RULES, RulesLike, named_rules, spelt


def home_of(agent: Any) -> Matchup | None:
    """The sheets that an agent was trained or solved for, or None if it has no such home."""
    if hasattr(agent, "plan"):  # A run's own `matchup` needs the player of its opponent.
        return getattr(agent.plan, "sheets", None)
    home = getattr(agent, "matchup", None)
    return home if isinstance(home, Matchup) else None


def first_home(agents: Iterable[Any]) -> Matchup | None:
    """The sheets of the first of these agents that has a home."""
    return next(filter(None, map(home_of, agents)), None)


def inherited_rules(agents: Mapping[str, Any], rules: RulesLike = None) -> Rules:
    """The rules of a job: those that its agents were trained or solved under, and any changes.

    Args:
        agents: Everyone who plays, in either seat, by label. Chains, playbooks, functions and
            bare models bring no rules.
        rules: A mapping changes the rules that it names. A `Rules` replaces them all.

    Returns:
        The rules to play under, which are the default ones but for what is brought or changed.

    Raises:
        InputError: Two agents differ on a rule that `rules` does not settle.
    """
    if isinstance(rules, Rules):
        return rules
    changes = named_rules(rules)
    brought = {label: own for label, agent in agents.items() if (own := _rules_of(agent))}
    faults = [
        fault for name in HOUSE_RULES if name not in changes and (fault := _dispute(name, brought))
    ]
    if faults:
        raise InputError(*faults)
    return next(iter(brought.values()), Rules()).changed_by(changes)


def _rules_of(agent: Any) -> Rules | None:
    if isinstance(own := getattr(agent, "rules", None), Rules):  # A run on levels has no home.
        return own
    home = home_of(agent)
    return None if home is None else home.rules


def _dispute(name: str, brought: Mapping[str, Rules]) -> str | None:
    """The message for a rule on which the agents differ."""
    holders: dict[str, str] = {}
    for label, rules in brought.items():
        holders.setdefault(spelt(getattr(rules, name)), label)
    if len(holders) < 2:
        return None
    sides = [
        tr("{value} for {agent}", value=value, agent=quote(label))
        for value, label in holders.items()
    ]
    example = f'`rules={{"{name}": "{next(iter(holders))}"}}`'
    return tr(
        "the agents differ on the rule {name}, which is {sides}: choose, as in {example}",
        name=name,
        sides=", ".join(sides),
        example=example,
    )
