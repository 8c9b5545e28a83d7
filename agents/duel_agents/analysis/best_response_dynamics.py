"""Best-response dynamics: heroes rewrite their chains in turn, until none gains or they cycle."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import pairwise
from typing import Literal

from duel_agents.analysis.field import Field
from duel_agents.scores import Gain
from duel_agents.search.chains.geometry import distance
from duel_env import Hero
from duel_env.common.language import tr
from duel_env.common.progress import progress

MOST_ROUNDS = 12

_EFFORT = 0.5  # The share of a full search's turns, for each hero in each round.
_CHECK_SHARE = 0.5  # The share of a score's fights, to see whether its new chain gains.
_NEAR = 0.1  # Chains have come back if they end within this share of the way that they travelled.

Round = tuple[Hero, ...]  # The heroes, on the chains that they have after a round.


@dataclass(frozen=True)
class Settling:
    """How the rounds of a league ended.

    Attributes:
        outcome: "settled" if a round changed no chain, "circle" if the chains came back to earlier
            ones, and "unsettled" if the rounds ran out.
        rounds: The number of rounds that were played.
        restless: The names of the heroes who still changed their chains.
    """

    outcome: Literal["settled", "circle", "unsettled"]
    rounds: int
    restless: tuple[str, ...] = ()


def settle_league(field: Field) -> tuple[Round, Settling]:
    """The heroes after the last round, and how the rounds ended."""
    history = [field.heroes]
    had_come_back = False
    with progress(tr("Rounds"), MOST_ROUNDS) as advance:
        for number in range(1, MOST_ROUNDS + 1):
            current = replace(field, heroes=history[-1]).reseeded("round", number)
            history.append(_play_round(current, number))
            if number > 1 and history[-1] == history[-2]:
                return history[-1], Settling("settled", number)
            circle = _circle(history[1:])
            if circle and had_come_back:  # Once could be a swing that is dying down.
                return history[-1], Settling("circle", number, _changed(circle))
            had_come_back = bool(circle)
            advance(1)
    return history[-1], Settling("unsettled", MOST_ROUNDS, _changed(history[-2:]))


def _play_round(field: Field, number: int) -> Round:
    """Let the heroes adapt one at a time: all at once, they overshoot and seldom settle."""
    with progress(tr("Round {number} of the league", number=number), len(field.heroes)) as advance:
        for place, hero in enumerate(field.heroes):
            adapted = field.adapt(hero, _EFFORT)
            if number == 1 or _gains(field, hero, adapted):
                heroes = (*field.heroes[:place], adapted, *field.heroes[place + 1 :])
                field = replace(field, heroes=heroes)
            advance(1)
    return field.heroes


def _gains(field: Field, hero: Hero, adapted: Hero) -> bool:
    """Whether the adapted chain scores clearly more than the hero's present one."""
    if hero == adapted:
        return False
    before = field.score(hero, _CHECK_SHARE).result
    after = field.score(adapted, _CHECK_SHARE).result
    return Gain.between(before, after).is_clear_rise


def _circle(history: Sequence[Round]) -> Sequence[Round]:
    """The fewest last rounds that end about where they began, if any do."""
    for first in reversed(range(len(history) - 2)):
        travelled = sum(_apart(*step) for step in pairwise(history[first:]))
        if _apart(history[first], history[-1]) < _NEAR * travelled:
            return history[first:]
    return ()


def _apart(one: Round, other: Round) -> float:
    """The distance between the chains of two rounds, summed over the heroes."""
    return sum(distance(a.behaviour, b.behaviour) for a, b in zip(one, other, strict=True))


def _changed(rounds: Sequence[Round]) -> tuple[str, ...]:
    """The names of the heroes whose chain is not the same in all these rounds."""
    return tuple(own[0].name for own in zip(*rounds, strict=True) if len(set(own)) > 1)
