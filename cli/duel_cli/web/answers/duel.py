"""The questions of the Duel screen."""

import duel_agents
from duel_agents import Score
from duel_agents.reports.blocks import Script, Text
from duel_agents.reports.words import share, shift, signed, wins
from duel_agents.scores import cut_off_warnings
from duel_agents.simulation.duel import estimate
from duel_cli.web.answers.drawing import BUDGET, Answer, drawn, odds_of
from duel_cli.web.sheets import Duel, Key
from duel_env.common.errors import warn
from duel_env.common.language import tr
from duel_env.duel.changes import in_words
from duel_env.duel.files.heroes import as_cells
from duel_env.duel.playbooks.syntax import spoken

FIGHTS = 50_000  # Within half a point, and quick enough to follow the typing.

_UPGRADES_OFFERED = 6


def odds(duel: Duel, before: Score | None = None) -> Answer:
    matchup = duel.matchup()
    score = estimate(matchup, FIGHTS, 0, BUDGET)
    for warning in cut_off_warnings([("", score)]):
        warn(warning)
    mixes = (hero.behaviour.distribution for hero in (matchup.hero, *matchup.opponents))
    return odds_of(score, before) | {
        "caption": tr("{name} wins", name=matchup.hero.name),
        "mixes": [
            [(p, f"{tr(move)} {share(p)}") for move, p in mix._asdict().items()] for mix in mixes
        ],
    }


def best_chain(duel: Duel) -> Answer:
    matchup = duel.matchup()
    found = duel_agents.best_chain(
        scenario=matchup, method="simulate", counters=False, budget=BUDGET
    )
    told = tr(
        "On the best chain found, {name} wins {shift}.",
        name=matchup.hero.name,
        shift=shift(found.sheet, found.result),
    )
    if not found.gain.is_clear_rise:
        told = tr("No chain found is clearly better than that of the sheet.")
    lead = Text(told), Script(str(found.chain))
    answer = drawn(found.report(str(matchup)), None, lead=lead)
    return answer | {"script": str(found.chain), "result": found.result.to_json()}


def playbook(duel: Duel) -> Answer:
    matchup = duel.matchup()
    found = duel_agents.best_playbook(scenario=matchup, method="simulate", budget=BUDGET)
    told = tr(
        "Played by the first of these lines that holds, {name} wins {wins}.",
        name=matchup.hero.name,
        wins=wins(found.result),
    )
    lead = Text(told), Script(script := spoken(found.playbook))
    return drawn(found.report(str(matchup)), None, lead=lead) | {"script": script}


def explain(duel: Duel, narrow: bool = False) -> Answer:
    found = duel_agents.explain(scenario=duel.matchup(), budget=BUDGET)
    return drawn(found.report(), narrow=narrow)


def sweep(duel: Duel, stat: Key, narrow: bool = False) -> Answer:
    found = duel_agents.breakpoints(stat, scenario=duel.matchup(), budget=BUDGET)
    return drawn(found.report(), narrow=narrow)


def upgrades(duel: Duel, narrow: bool = False) -> Answer:
    matchup = duel.matchup()
    found = duel_agents.upgrades(
        matchup.hero, opponent=matchup.opponents, rules=matchup.rules, budget=BUDGET
    )
    offers = [
        {
            "change": in_words(found.hero, each.hero),
            "gain": signed(each.gain),
            "wins": wins(each.result),
            "cells": as_cells(each.hero.to_mapping()),
        }
        for each in found.upgrades[:_UPGRADES_OFFERED]
        if each.helps
    ]
    return drawn(found.report(), Text, narrow) | {"offers": offers}
