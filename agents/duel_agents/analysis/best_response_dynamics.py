"""Heroes rewrite their chains in turn, until none gains or they come round again."""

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
from duel_env.common.text import first_few

MOST_ROUNDS = 12

_SEARCH_SHARE, _CHECK_SHARE = 0.5, 0.5
_NEAR = 0.1  # Of the way travelled: chains this close to earlier ones have come back.
_MOST_NAMED = 6

Round = tuple[Hero, ...]


@dataclass(frozen=True)
class Settling:
    """How the rounds ended. `restless` are the heroes who still changed their chains."""

    outcome: Literal["settled", "circle", "unsettled"]
    rounds: int
    restless: tuple[str, ...] = ()

    def __str__(self) -> str:
        if self.outcome == "settled":
            return tr(
                "The league settles: in round {rounds}, no hero gained more than the noise.",
                rounds=self.rounds,
            )
        who = first_few(self.restless, _MOST_NAMED)
        if self.outcome == "circle":
            told = tr(
                "The league goes round in a circle, with these changing their chains: {who}.",
                who=who,
            )
        else:
            told = tr(
                "The league has not settled, and these still gain by changing: {who}.", who=who
            )
        return tr(
            "{told} The chains are those of round {rounds}, which may favour whoever changed last.",
            told=told,
            rounds=self.rounds,
        )


def settle_league(field: Field) -> tuple[Round, Settling]:
    history, came_back = [field.heroes], False
    with progress(tr("Rounds"), MOST_ROUNDS) as advance:
        for number in range(1, MOST_ROUNDS + 1):
            current = replace(field, heroes=history[-1]).on_other_dice("round", number)
            history.append(_play_round(current, number))
            if number > 1 and history[-1] == history[-2]:
                return history[-1], Settling("settled", number)
            # Once could be a swing that is dying down.
            if (circle := _circle(history[1:])) and came_back:
                return history[-1], Settling("circle", number, _changed(circle))
            came_back = bool(circle)
            advance(1)
    return history[-1], Settling("unsettled", MOST_ROUNDS, _changed(history[-2:]))


def _play_round(field: Field, number: int) -> Round:
    """Let the heroes adapt one at a time: all at once, they overshoot and seldom settle."""
    with progress(tr("Round {number} of the league", number=number), len(field.heroes)) as advance:
        for place, hero in enumerate(field.heroes):
            adapted = field.adapt(hero, _SEARCH_SHARE)
            if number == 1 or _gains(field, hero, adapted):
                heroes = (*field.heroes[:place], adapted, *field.heroes[place + 1 :])
                field = replace(field, heroes=heroes)
            advance(1)
    return field.heroes


def _gains(field: Field, hero: Hero, adapted: Hero) -> bool:
    if hero == adapted:
        return False
    gain = Gain.between(*(field.score(each, _CHECK_SHARE).result for each in (hero, adapted)))
    return gain.is_clear_rise


def _circle(history: Sequence[Round]) -> Sequence[Round]:
    """The fewest last rounds that end about where they began, if any do."""
    for first in reversed(range(len(history) - 2)):
        travelled = sum(_apart(*step) for step in pairwise(history[first:]))
        if _apart(history[first], history[-1]) < _NEAR * travelled:
            return history[first:]
    return ()


def _apart(one: Round, other: Round) -> float:
    return sum(distance(a.behaviour, b.behaviour) for a, b in zip(one, other, strict=True))


def _changed(rounds: Sequence[Round]) -> tuple[str, ...]:
    return tuple(own[0].name for own in zip(*rounds, strict=True) if len(set(own)) > 1)
