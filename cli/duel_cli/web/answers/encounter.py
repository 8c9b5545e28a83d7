"""The questions of the Encounter screen, which shows a skirmish: allies against enemies.

A question is a function that a browser tab calls by name (see `tabs.py`), and whose answer is JSON
data. An `Encounter` holds the cells that the visitor typed for both teams.
"""

from contextlib import suppress
from functools import lru_cache
from typing import Annotated

from pydantic import Field

from duel_agents import Budget, skirmish
from duel_agents.reports.words import reach, share
from duel_agents.scores import cut_off_warnings
from duel_agents.skirmish.assessment import Assessment
from duel_agents.skirmish.evaluation import assess_within
from duel_cli.web.answers.drawing import BUDGET, KEPT_RESULTS, Answer, drawn, odds_of
from duel_cli.web.sheets import Encounter, character_cells
from duel_env.common.errors import InputError, holding_warnings, warn
from duel_env.common.language import tr
from duel_env.skirmish import Teams
from duel_env.skirmish.classes import points

FIGHTS = 20_000

_tuning = lru_cache(KEPT_RESULTS)(skirmish.tune)


@lru_cache(maxsize=64)
def _assessment(teams: Teams, budget: Budget) -> Assessment:
    """Simulate the fights, for the allies' score and each character's risk of death."""
    return assess_within(teams, None, FIGHTS, 0, budget)


def assess(encounter: Encounter, start: Encounter | None = None) -> Answer:
    """The odds, and how far they have come from those of `start`."""
    teams = encounter.teams()
    found = _assessment(teams, BUDGET)
    before = None
    if start is not None:
        with suppress(InputError), holding_warnings():
            before = _assessment(start.teams(), BUDGET).result
    for warning in cut_off_warnings([("", found.result)], "`max_rounds=`"):
        warn(warning)
    rows = [*encounter.allies, *encounter.enemies]
    return odds_of(found.result, before) | {
        "caption": tr("The party wins"),
        "note": tr(
            "A fight takes {rounds:,.1f} rounds on average. A risk of death is accurate to"
            " {margin}.",
            rounds=found.rounds,
            margin=reach((each.risk, each.ci95) for each in found.deaths),
        ),
        "characters": {
            row.id: [each.risk, share(each.risk), points(character.full_life)]
            for row, each, character in zip(
                rows, found.deaths, teams.allies + teams.enemies, strict=True
            )
        },
    }


def tune(encounter: Encounter, percent: Annotated[int, Field(ge=1, le=99)]) -> Answer:
    """Adjust the enemies for the party to win about `percent`, and give their new cells."""
    found = _tuning(encounter.teams(), percent / 100, budget=BUDGET)
    enemies = zip(encounter.enemies, found.teams.enemies, strict=True)
    changes = {row.id: character_cells(enemy) for row, enemy in enemies}
    return drawn(found.report(), ["answer", "enemies", "comparison"]) | {"enemies": changes}
