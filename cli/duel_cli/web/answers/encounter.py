"""The questions of the Encounter screen."""

from typing import Annotated

from pydantic import Field

from duel_agents import Score, skirmish
from duel_agents.reports.blocks import Table, Text
from duel_agents.reports.words import reach, share
from duel_agents.scores import cut_off_warnings
from duel_agents.skirmish.evaluation import assess_within
from duel_cli.web.answers.drawing import BUDGET, Answer, drawn, odds_of
from duel_cli.web.sheets import Encounter, character_cells
from duel_env.common.errors import warn
from duel_env.common.language import tr
from duel_env.skirmish.classes import points

FIGHTS = 20_000


def assess(encounter: Encounter, before: Score | None = None) -> Answer:
    teams = encounter.teams()
    found = assess_within(teams, None, FIGHTS, 0, BUDGET)
    for warning in cut_off_warnings([("", found.result)], "`max_rounds=`"):
        warn(warning)
    rows = [*encounter.allies, *encounter.enemies]
    return odds_of(found.result, before) | {
        "caption": tr("The party wins"),
        "note": tr(
            "A fight takes {rounds:,.1f} rounds on average. A risk of death is within {margin}.",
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
    found = skirmish.tune(encounter.teams(), percent / 100, budget=BUDGET)
    enemies = zip(encounter.enemies, found.teams.enemies, strict=True)
    changes = {row.id: character_cells(enemy) for row, enemy in enemies}
    return drawn(found.report(), Text | Table) | {"enemies": changes}
