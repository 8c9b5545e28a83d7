"""The questions of the Duel screen, which shows one hero against its opponents.

A question is a function that a browser tab calls by name (see `tabs.py`), and whose answer is JSON
data. Each reads the typed cells of a `Duel` into a matchup (the hero and its opponents), calls the
library, and has `drawn` turn the report into HTML. `figures` rescores results so that they agree
with the odds on the screen.

A chain is a policy of fixed move probabilities, and a playbook is a short list of if-then lines. A
hero's sheet is its stats, its powers and its own chain. `narrow` asks for pictures that fit a
phone.
"""

from contextlib import suppress
from dataclasses import replace
from functools import lru_cache

import duel_agents
from duel_agents import Upgrades
from duel_agents.analysis.upgrades import Upgrade
from duel_agents.reports.blocks import Block, Script, Text
from duel_agents.reports.words import share, shift, wins
from duel_agents.scores import cut_off_warnings
from duel_cli.web.answers import figures
from duel_cli.web.answers.drawing import BUDGET, KEPT_RESULTS, Answer, drawn, odds_of
from duel_cli.web.answers.figures import figure
from duel_cli.web.sheets import Duel, Key
from duel_env import Hero
from duel_env.common.errors import InputError, holding_warnings, warn
from duel_env.common.language import tr
from duel_env.duel.changes import in_words
from duel_env.duel.files.heroes import as_cells
from duel_env.duel.playbooks.syntax import spoken

# Results are kept by their matchup.
_best_chain = lru_cache(KEPT_RESULTS)(duel_agents.best_chain)
_best_playbook = lru_cache(KEPT_RESULTS)(duel_agents.best_playbook)


def odds(duel: Duel, start: Duel | None = None) -> Answer:
    """The odds, and how far they have come from those of `start`."""
    matchup = duel.matchup()
    score = figure(matchup)
    for warning in cut_off_warnings([("", score)]):
        warn(warning)
    before = None
    if start is not None:
        with suppress(InputError), holding_warnings():
            before = figure(start.matchup())
    return odds_of(score, before) | {
        "caption": tr("{name} wins", name=matchup.hero.name),
        "mixes": [_mix(hero) for hero in (matchup.hero, *matchup.opponents)],
    }


def best_chain(duel: Duel) -> Answer:
    """The best chain found for the hero, and what it gains over the hero's own."""
    matchup = duel.matchup()
    found = _best_chain(scenario=matchup, method="simulate", counters=False, budget=BUDGET)
    found = figures.of_chain(found, matchup)
    is_new = found.chain != matchup.hero.behaviour
    told = tr("No chain found is clearly better than the hero's own.")
    if is_new and found.gain.is_clear_rise:
        told = tr(
            "With the best chain found, {name} wins {shift}.",
            name=matchup.hero.name,
            shift=shift(found.sheet, found.result),
        )
    lead: list[Block] = [Text(told), Script(str(found.chain))]
    if isinstance(duel.opponent, list):
        lead.append(Text(tr("This is {matchup}.", matchup=matchup.briefly)))
    answer = drawn(found.report(matchup.briefly), lead=lead)
    return answer | {"script": str(found.chain), "is_new": is_new, "result": found.result.to_json()}


def playbook(duel: Duel) -> Answer:
    """The best playbook found for the hero, in the page's language."""
    matchup = duel.matchup()
    found = _best_playbook(scenario=matchup, method="simulate", budget=BUDGET)
    told = tr(
        "If it follows the first of these lines that applies on each turn, {name} wins {wins}.",
        name=matchup.hero.name,
        wins=wins(found.result),
    )
    script = spoken(found.playbook)
    lead = Text(told), Script(script)
    return drawn(found.report(str(matchup)), lead=lead) | {"script": script}


def explain(duel: Duel, narrow: bool = False) -> Answer:
    """The library's explanation of the duel, with its chart."""
    matchup = duel.matchup()
    found = duel_agents.explain(scenario=matchup, budget=BUDGET)
    return drawn(
        replace(found, result=figure(matchup)).report(), ["answer", "chart"], narrow=narrow
    )


def sweep(duel: Duel, stat: Key, narrow: bool = False) -> Answer:
    """How the hero's score changes as one of its stats varies."""
    found = duel_agents.breakpoints(stat, scenario=duel.matchup(), budget=BUDGET)
    return drawn(figures.of_sweep(found).report(), ["answer", "chart"], narrow=narrow)


def upgrades(duel: Duel, narrow: bool = False) -> Answer:
    """The changes to the hero that help most, with `offers` that the visitor can apply."""
    matchup = duel.matchup()
    found = duel_agents.upgrades(
        matchup.hero, opponent=matchup.opponents, rules=matchup.rules, budget=BUDGET
    )
    changes = {each.change for each in figures.offered(found)}
    found = figures.of_upgrades(found)
    offers = [_offer(found, each) for each in found.upgrades if each.change in changes]
    return drawn(found.report(), ["answer"], narrow=narrow) | {"offers": offers}


def _mix(hero: Hero) -> list[tuple[float, str]]:
    """How often its chain chooses each move, as a share and in words."""
    chances = hero.behaviour.distribution._asdict()
    return [(chance, f"{tr(move)} {share(chance)}") for move, chance in chances.items()]


def _offer(found: Upgrades, upgrade: Upgrade) -> Answer:
    """An upgrade, with the cells that it changes. Those include the chain, if it needs another."""
    before = as_cells(found.matchup.hero.to_mapping())
    after = as_cells(upgrade.hero.to_mapping())
    return {
        "change": in_words(found.hero, upgrade.hero),
        "shift": shift(found.result, upgrade.result),
        "cells": {field: text for field, text in after.items() if text != before.get(field)},
    }
