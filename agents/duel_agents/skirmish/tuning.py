"""Adjusting the enemies' life and dice until the party wins as often as asked."""

import math
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cache
from numbers import Real
from typing import Any

from duel_agents.budget import DEFAULT_BUDGET, Budget
from duel_agents.reports.blocks import Heading, Table, texts
from duel_agents.reports.report import Report
from duel_agents.reports.words import range_of, share, shift, wins
from duel_agents.scores import Score
from duel_agents.skirmish.evaluation import estimate
from duel_agents.skirmish.party import BestChains, best_chains
from duel_env.common.errors import InputError, holding_warnings
from duel_env.common.language import numeral, tr
from duel_env.common.progress import progress
from duel_env.common.seeds import derive_seed
from duel_env.common.text import quote
from duel_env.common.writing import PathLike
from duel_env.parsing.fields import LARGEST_STAT
from duel_env.skirmish import Character, Teams, save_teams
from duel_env.skirmish.character import LEAST_DIE
from duel_env.skirmish.classes import DIE, points
from duel_env.skirmish.teams import TEAMS_FORMAT, TeamsLike, find_teams

TOLERANCE = 0.02

_NEAR = 0.004  # The search stops this near to the target.
_ROUGH_FIGHTS, _FINE_FIGHTS = 4_000, 40_000
_FURTHEST = 6.0  # Doublings of the enemies' strength, either way.
_FIRST_STRIDE, _HALVINGS = 0.25, 10
_DICE_SHARE = 0.4  # Of a doubling of life. Dice count for more.
_SEARCH_SHARE = 0.5  # Actions for the best chains, for each of the budget's turns.


@dataclass(frozen=True)
class Tuning:
    """`teams` has the tuned enemies, against the party as written, whose score is `result`.

    `before` is its score against the enemies of `written`. `party` has the other ways to play.
    """

    written: Teams
    teams: Teams
    target: float
    before: Score
    party: BestChains

    @property
    def result(self) -> Score:
        return self.party.as_written.result

    @property
    def score(self) -> float:
        return self.result.score

    @property
    def reached(self) -> bool:
        """Whether the score is within 0.02 of the target."""
        return abs(self.score - self.target) <= TOLERANCE

    @property
    def answer(self) -> list[str]:
        target, now = share(self.target), shift(self.before, self.result)
        told = tr(
            "With these enemies, the party as written wins {now}, for a target of {target}.",
            now=now,
            target=target,
        )
        if self.teams == self.written and self.reached:
            told = tr(
                "The party as written already wins {wins}, so nothing changes.",
                wins=wins(self.result),
            )
        low, high = self.result.ci95 or (self.score, self.score)
        if max(low - self.target, self.target - high) > TOLERANCE:
            told = tr(
                "The target of {target} is out of reach by life and dice. With the"
                " nearest enemies found, the party as written wins {now}.",
                target=target,
                now=now,
            )
        elif max(high - self.target, self.target - low) > TOLERANCE:
            told += tr(
                " Whether that is on target is too close to call ({interval}).",
                interval=range_of(self.result),
            )
        all_out, best = (wins(each.result) for each in (self.party.all_out, self.party.best))
        return [
            told,
            tr(
                "All out it wins {all_out}, and on its best chains {best}.",
                all_out=all_out,
                best=best,
            ),
        ]

    def to_json(self) -> dict[str, Any]:
        party = self.party
        return {
            **party.as_written.to_json(),
            "target": self.target,
            "reached": self.reached,
            "score_before": self.before.score,
            "ci95_before": self.before.ci95,
            "all_out": party.all_out.to_json(),
            "best_chains": party.best.to_json() | {"chains": party.chains},
            "teams": {"format": TEAMS_FORMAT} | self.teams.to_mapping(),
        }

    def report(self) -> Report:
        enemies = zip(self.teams.labels[1], self.written.enemies, self.teams.enemies, strict=True)
        rows = [
            [
                label,
                *(
                    a if a == b else f"{a} → {b}"
                    for a, b in zip(_shown(old), _shown(new), strict=True)
                ),
            ]
            for label, old, new in enemies
        ]
        blocks = [
            *texts(*self.answer),
            Table([tr("enemy"), tr("life"), tr("attack die"), tr("defence die")], rows),
            *self.party.comparison(),
            Heading(tr("The party's best chains")),
            self.party.script(),
        ]
        return Report(tr("Tuning: {name}", name=self.teams.name), blocks, self.party.warnings)

    def save(self, path: PathLike) -> None:
        """The team file with the tuned enemies: YAML or JSON."""
        save_teams(path, self.teams)


def tune(
    teams: TeamsLike = None,
    target: float = 0.7,
    *,
    fights: int | None = None,
    seed: int = 0,
    workers: int | None = None,
    budget: Budget = DEFAULT_BUDGET,
) -> Tuning:
    """Scale the enemies' life and dice until the party, as written, has a score of `target`.

    All enemies change in proportion. Life moves in large steps, so the dice alone then do the rest.
    """
    if isinstance(target, bool) or not isinstance(target, Real) or not 0 < float(target) < 1:
        raise InputError(
            tr(
                "the target is above 0 and below 1, as in 0.7 or 70%, not {target}",
                target=quote(target),
            )
        )
    written, budget = find_teams(teams), budget.but(fights=fights, workers=workers)
    target, dice = float(target), derive_seed(seed, "tuning")

    @cache
    def lead(lineup: Teams, count: int) -> float:
        advance(1)
        return estimate(lineup, None, count, dice, budget).score - target

    tuned = written
    with progress(tr("Tuning"), 4 * _HALVINGS) as advance:
        if abs(lead(written, _FINE_FIGHTS)) > _NEAR:
            rough = _on_target(
                lambda x: _stronger(written, x, _DICE_SHARE * x), lambda t: lead(t, _ROUGH_FIGHTS)
            )
            tuned = _on_target(
                lambda x: _stronger(rough, 0, _DICE_SHARE * x), lambda t: lead(t, _FINE_FIGHTS)
            )
            if abs(lead(written, _FINE_FIGHTS)) <= abs(lead(tuned, _FINE_FIGHTS)) + _NEAR:
                tuned = written
    party = best_chains(
        tuned, actions=_SEARCH_SHARE * budget.search_turns, seed=seed, budget=budget
    )
    before = party.as_written.result
    if tuned != written:
        before = estimate(
            written, None, budget.scaled(_FINE_FIGHTS * 5), derive_seed(seed, "before"), budget
        )
    return Tuning(written, tuned, target, before, party)


def _on_target(teams_at: Callable[[float], Teams], lead: Callable[[Teams], float]) -> Teams:
    """Stride out until the target is passed, and then bisect. Stronger enemies lower the lead."""
    near, far, way = 0.0, _FIRST_STRIDE, math.copysign(1, lead(teams_at(0)))

    def ahead(distance: float) -> float:
        return way * lead(teams_at(way * distance))

    while ahead(far) > 0 and far < _FURTHEST:
        near, far = far, min(2 * far, _FURTHEST)
    for _ in range(_HALVINGS):
        if ahead(far) > 0 or min(ahead(near), -ahead(far)) <= _NEAR:
            break
        middle = (near + far) / 2
        near, far = (middle, far) if ahead(middle) > 0 else (near, middle)
    return teams_at(way * min(near, far, key=lambda distance: abs(ahead(distance))))


def _stronger(teams: Teams, life: float, dice: float) -> Teams:
    """The enemies with that many doublings of their life and of their dice."""
    enemies = []
    for enemy in teams.enemies:
        was, attack, defence = _figures(enemy)
        figures = {
            "life": (was, _scaled(was, life, 1, 0.5)),
            # The two dice round at different places, which halves the steps.
            "attack_die": (attack, _scaled(attack, dice, LEAST_DIE, 0.75)),
            "defence_die": (defence, _scaled(defence, dice, LEAST_DIE, 0.25)),
        }
        changes: dict[str, Any] = {name: new for name, (old, new) in figures.items() if new != old}
        with holding_warnings():  # The sheet has had its own.
            enemies.append(replace(enemy, **changes))
    return replace(teams, enemies=tuple(enemies))


def _scaled(figure: int, doublings: float, least: int, rounding: float) -> int:
    return min(LARGEST_STAT, max(least, int(figure * 2**doublings + rounding)))


def _figures(character: Character) -> tuple[int, int, int]:
    return character.full_life, character.attack_die or DIE, character.defence_die or DIE


def _shown(character: Character) -> tuple[str, ...]:
    life, *dice = _figures(character)
    return points(life), *(numeral(die) for die in dice)
