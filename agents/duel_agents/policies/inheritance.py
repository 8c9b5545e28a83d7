"""The heroes and the house rules that an agent brings to a job, such as an evaluation.

An agent from a training run or from the solver remembers what it was made for. We call those heroes
its home. A job takes its agents' house rules unless the caller changes them, so that no agent is
scored by accident in a game that it did not learn.
"""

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
    for agent in agents:
        home = home_of(agent)
        if home:
            return home
    return None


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
    brought = {}
    for label, agent in agents.items():
        own = _rules_of(agent)
        if own:
            brought[label] = own
    disputes = [_dispute(name, brought) for name in HOUSE_RULES if name not in changes]
    faults = [dispute for dispute in disputes if dispute]
    if faults:
        raise InputError(*faults)
    agreed = next(iter(brought.values()), Rules())  # They differ only on what is to be changed.
    return agreed.changed_by(changes)


def _rules_of(agent: Any) -> Rules | None:
    """The rules that an agent was trained or solved under, if it tells."""
    own = getattr(agent, "rules", None)
    if isinstance(own, Rules):  # A run on levels has rules, but no home.
        return own
    home = home_of(agent)
    return None if home is None else home.rules


def _dispute(name: str, brought: Mapping[str, Rules]) -> str | None:
    """The message for a rule on which the agents differ, or None if they agree."""
    holders: dict[str, str] = {}  # For each value of the rule, the first agent that has it.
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
