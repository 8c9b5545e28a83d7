"""From the arguments of a duel's `train` or export to its matchup, its plan and its chains.

A matchup is a hero and its opponents, as one weighted pairing for each opponent. A plan is what a
run stores of it, and stands in for the arguments that are left out when the run is resumed. A chain
is the game's own kind of script: fixed probabilities for the four moves, whatever the state.
Held-out opponents are scored against, but never trained on.
"""

from collections.abc import Iterable, Mapping, Sequence
from typing import TypeAlias

from duel_agents.policies.duel import find_matchup
from duel_env import Chain, Hero, InputError, Matchup, Rules, roster
from duel_env.common.errors import Faults
from duel_env.common.text import quote
from duel_env.duel.catalogue import HeroLike, find_hero
from duel_env.duel.chain import as_chain
from duel_env.duel.matchup import MatchupArguments, names_matchup, require_one_hero
from duel_training.runs.description import DuelPlan

Chains: TypeAlias = Iterable[Chain | str] | Mapping[str, Chain | str]


def label_chains(chains: Chains) -> dict[str, Chain]:
    """The chains to compare, by label. Those that have none are numbered."""
    if not isinstance(chains, Mapping):
        listed = [chains] if isinstance(chains, str | Chain) else chains
        chains = {f"your chain {number}": chain for number, chain in enumerate(listed, 1)}
    faults = Faults()
    labelled = {}
    for label, chain in chains.items():
        with faults.at(quote(label)):
            labelled[label] = as_chain(chain)
    faults.raise_any()
    return labelled


def check_exploiters(exploiters: bool | None, plan: DuelPlan) -> None:
    """Refuse a choice of exploiters that the run would not follow."""
    if exploiters is not None and not plan.self_play:
        raise InputError(f"`exploiters={exploiters}` is only for `self_play=True`")
    if exploiters and not plan.solvable:
        why = "this matchup is too large to solve them quickly"
        if plan.observation == "hidden":
            why = "the hidden observation has none"
        raise InputError(
            f"exploiters are exact best responses, and {why}: leave out `exploiters=True`"
        )


def trained_and_held_out(
    where: MatchupArguments, held_out: Sequence[HeroLike], stored: DuelPlan | None
) -> tuple[Matchup, dict[str, Hero]]:
    """Split the opponents into those to train against and those that are only scored against.

    Args:
        where: The user's arguments that name a matchup.
        held_out: Heroes, or chains for the first opponent, to keep out of training.
        stored: The plan of a run that is resumed, which stands in for what is not given again.

    Returns:
        The matchup to train on, and the opponents of `held_out` by name.
    """
    matchup = find_matchup(where) if stored is None else stored_matchup(where, stored)
    named = [held_out] if isinstance(held_out, str) else held_out
    unseen = _find_held_out(named, matchup, where.get("heroes"))
    stored_unseen = {} if stored is None else stored.held_out
    matchup = _without(matchup, unseen or stored_unseen)
    require_one_hero(matchup, "a run")
    return matchup, unseen


def stored_matchup(where: MatchupArguments, plan: DuelPlan) -> Matchup:
    """A run's matchup, but for what is given again. The heroes may be given without the rules."""
    if not names_matchup(where):
        return plan.matchup.under(where.get("rules"))
    scenario = where.get("scenario")
    if isinstance(scenario, Matchup) and scenario.rules != Rules():
        return find_matchup(where)
    return find_matchup(where | {"rules": plan.rules.changed_by(where.get("rules"))})


def _find_held_out(
    given: Sequence[HeroLike], matchup: Matchup, heroes: Mapping[str, Hero] | None
) -> dict[str, Hero]:
    """The held-out opponents by name. Each is given as a hero, or as the first one's chain."""
    known_heroes = {**roster(), **(heroes or {})}
    found = {}
    for each in given:
        # A chain is known by its brackets, unless it is the name of a hero.
        if isinstance(each, str) and "(" in each and each not in known_heroes:
            opponent = matchup.pairings[0].opponent.with_chain(each)
            found[f"{opponent.name} playing {opponent.behaviour}"] = opponent
        else:
            opponent = find_hero(each, heroes)
            found[opponent.name] = opponent
    return found


def _without(matchup: Matchup, held_out: Mapping[str, Hero]) -> Matchup:
    """The matchup without those opponents. One that is named leaves, whatever chain it plays."""
    kept = tuple(
        pairing
        for pairing in matchup.pairings
        if pairing.opponent.name not in held_out and pairing.opponent not in held_out.values()
    )
    if not kept:
        names = ", ".join(map(quote, held_out))
        raise InputError(f"holding out {names} leaves no opponent to train against")
    return Matchup(kept)
