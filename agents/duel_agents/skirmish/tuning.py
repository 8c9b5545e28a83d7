"""Adjusting the enemies' life and dice until the party wins as often as asked.

The party is a skirmish's first team. It plays as written: on the chains, or scripted policies, that
it came with. An enemy's dice are those that it rolls to attack and to defend. The search brackets
the target and bisects, first on life and dice together, and then on the dice alone.
"""

import math
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cache, partial
from numbers import Real
from typing import Any

from duel_agents.budget import DEFAULT_BUDGET, Budget
from duel_agents.scores import Score
from duel_agents.skirmish.evaluation import estimate
from duel_agents.skirmish.party import BestChains, best_chains
from duel_agents.wording import Report, subjects
from duel_env.common.errors import InputError, holding_warnings
from duel_env.common.language import tr
from duel_env.common.progress import progress
from duel_env.common.seeds import derive_seed
from duel_env.common.text import quote
from duel_env.common.writing import PathLike
from duel_env.parsing.fields import LARGEST_STAT
from duel_env.skirmish import Character, Teams, save_teams
from duel_env.skirmish.character import LEAST_DIE
from duel_env.skirmish.classes import DIE
from duel_env.skirmish.teams import TEAMS_FORMAT, TeamsLike, find_teams

TOLERANCE = 0.02  # A score this near to the target has reached it.

_NEAR = 0.004  # The search stops this near to the target.
_ROUGH_FIGHTS = 4_000  # For each try of life and dice together.
_FINE_FIGHTS = 40_000  # For each try of the dice alone.
_FINAL_FIGHTS = 200_000  # For the score against the enemies as they were.
# The enemies' strength is counted in doublings, up or down.
_FURTHEST = 6.0
_FIRST_STRIDE = 0.25
_HALVINGS = 10  # The most steps of one bisection.
_DICE_SHARE = 0.4  # Doublings of the dice for each doubling of life. Dice count for more.
_SEARCH_SHARE = 0.5  # Actions for the best chains, for each of the budget's turns.


@dataclass(frozen=True)
class Tuning:
    """An encounter whose enemies were scaled to give the party a target score.

    Attributes:
        written: The encounter as it was given.
        teams: The same party, against the tuned enemies.
        target: The score that was asked for.
        before: The party's score in `written`.
        party: How it does against the tuned enemies: on its own chains, always attacking, and on
            the best chains found.
    """

    written: Teams
    teams: Teams
    target: float
    before: Score
    party: BestChains

    @property
    def result(self) -> Score:
        """The party's result against the tuned enemies, on its own chains."""
        return self.party.as_written.result

    @property
    def score(self) -> float:
        """The score of `result`."""
        return self.result.score

    @property
    def reached(self) -> bool:
        """Whether the score is within 0.02 of the target."""
        return abs(self.score - self.target) <= TOLERANCE

    @property
    def answer(self) -> list[str]:
        """What the party wins against the tuned enemies, in two sentences."""
        return subjects.tuning.answer(self)

    def report(self) -> Report:
        """The answer, the changes to the enemies, and the party's ways to play."""
        return subjects.tuning.report(self)

    def to_json(self) -> dict[str, Any]:
        """The target, the scores and the tuned teams, ready for `json.dumps`."""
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

    def save(self, path: PathLike) -> None:
        """Write a team file with the tuned enemies.

        Args:
            path: A YAML or JSON file.
        """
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
    """Scale the enemies' life and dice until the allies have a score of `target`.

    The allies play their own chains. All enemies change in proportion. Life moves in large steps,
    so the dice alone then do the rest.

    Args:
        teams: The encounter, or the name of a scenario.
        target: The allies' score, above 0 and below 1.
        fights: The number of simulated fights behind each final score.
        seed: Seeds the search and the fights.
        workers: The number of threads, which changes no result.
        budget: Any other limits on the work.

    Returns:
        The tuned encounter, and how the allies do in it.

    Raises:
        InputError: The target is not between 0 and 1, or the teams are invalid.
    """
    if isinstance(target, bool) or not isinstance(target, Real) or not 0 < float(target) < 1:
        raise InputError(
            tr(
                "the target is above 0 and below 1, as in 0.7 or 70%, not {target}",
                target=quote(target),
            )
        )
    written = find_teams(teams)
    budget = budget.but(fights=fights, workers=workers)
    tuned = _search(written, float(target), derive_seed(seed, "tuning"), budget)
    actions = _SEARCH_SHARE * budget.search_turns
    party = best_chains(tuned, actions=actions, seed=seed, budget=budget)
    before = party.as_written.result
    if tuned != written:
        count = budget.scaled(_FINAL_FIGHTS)
        before = estimate(written, None, count, derive_seed(seed, "before"), budget)
    return Tuning(written=written, teams=tuned, target=float(target), before=before, party=party)


def figures_of(character: Character) -> tuple[int, int, int]:
    """What tuning changes: the life, the attack die and the defence die."""
    return character.full_life, character.attack_die or DIE, character.defence_die or DIE


def _search(written: Teams, target: float, seed: int, budget: Budget) -> Teams:
    """The encounter that is nearest to the target. It stays as it is unless another is nearer."""
    with progress(tr("Tuning"), 4 * _HALVINGS) as advance:

        @cache
        def lead(teams: Teams, fights: int) -> float:
            """How far the party's score is above the target."""
            advance(1)
            return estimate(teams, None, fights, seed, budget).score - target

        miss = abs(lead(written, fights=_FINE_FIGHTS))
        if miss <= _NEAR:
            return written
        rough = _on_target(
            lambda strength: _stronger(written, life=strength, dice=_DICE_SHARE * strength),
            partial(lead, fights=_ROUGH_FIGHTS),
        )
        fine = _on_target(
            lambda strength: _stronger(rough, life=0, dice=_DICE_SHARE * strength),
            partial(lead, fights=_FINE_FIGHTS),
        )
        return written if miss <= abs(lead(fine, fights=_FINE_FIGHTS)) + _NEAR else fine


def _on_target(teams_at: Callable[[float], Teams], lead: Callable[[Teams], float]) -> Teams:
    """The teams whose score is nearest to the target: double a stride to pass it, then bisect.

    Args:
        teams_at: Gives the teams for a strength of the enemies, in doublings.
        lead: Gives the party's score less the target. Stronger enemies lower it.
    """
    direction = math.copysign(1, lead(teams_at(0)))

    def still_to_go(distance: float) -> float:
        return direction * lead(teams_at(direction * distance))

    near = 0.0
    far = _FIRST_STRIDE
    while still_to_go(far) > 0 and far < _FURTHEST:
        near = far
        far = min(2 * far, _FURTHEST)
    for _ in range(_HALVINGS):
        is_out_of_reach = still_to_go(far) > 0
        if is_out_of_reach or min(still_to_go(near), -still_to_go(far)) <= _NEAR:
            break
        middle = (near + far) / 2
        if still_to_go(middle) > 0:
            near = middle
        else:
            far = middle
    nearest = min(near, far, key=lambda distance: abs(still_to_go(distance)))
    return teams_at(direction * nearest)


def _stronger(teams: Teams, life: float, dice: float) -> Teams:
    """The enemies with that many doublings of their life and of their dice."""
    enemies = []
    for enemy in teams.enemies:
        full_life, attack, defence = figures_of(enemy)
        figures = {
            "life": (full_life, _scaled(full_life, life, least=1, rounding=0.5)),
            # The two dice round at different places, which halves the steps.
            "attack_die": (attack, _scaled(attack, dice, least=LEAST_DIE, rounding=0.75)),
            "defence_die": (defence, _scaled(defence, dice, least=LEAST_DIE, rounding=0.25)),
        }
        changes: dict[str, Any] = {name: new for name, (old, new) in figures.items() if new != old}
        with holding_warnings():  # Drop them: the enemy gave its warnings when it was read.
            enemies.append(replace(enemy, **changes))
    return replace(teams, enemies=tuple(enemies))


def _scaled(figure: int, doublings: float, least: int, rounding: float) -> int:
    """`figure * 2**doublings`, plus `rounding` and rounded down, within a stat's limits."""
    return min(LARGEST_STAT, max(least, int(figure * 2**doublings + rounding)))
