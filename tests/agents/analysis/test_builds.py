from dataclasses import replace
from itertools import combinations

import numpy as np
import pytest

from duel_agents import Budget, balance, best_chain, evaluate, upgrades
from duel_agents.analysis.builds import Allowance
from duel_env import InputError, Power
from support import QUICK, hero, sampling_error, small

FAIR = Budget(fights=40_000, search_turns=5_000_000)
OWN, FOE = small(hp=5), small("stunner", name="Orc", hp=10, damage=3, armour=1)


def exact(own, foes=FOE):
    return evaluate(hero=own, opponent=foes, method="exact").score


def test_the_race_finds_the_build_that_a_search_of_each_finds():
    found = upgrades(OWN, [FOE], points=2, budget=FAIR)
    allowance = Allowance.of(OWN, 2, 0, {})
    sheets = [allowance.sheet(each) for each in allowance.builds(100, np.random.default_rng(0))]
    how = {"opponent": FOE, "method": "simulate", "counters": False, "budget": QUICK}
    most = max(exact(s.with_chain(best_chain(hero=s, **how).chain)) for s in sheets)
    assert len(set(sheets)) == 21 and exact(found.builds[0].hero) > most - 0.01
    for build in found.builds:
        assert build.hero.with_chain(OWN.behaviour) in sheets
        truth = exact(build.hero)
        assert abs(build.score - truth) < sampling_error(truth, build.result.fights)


def test_a_pair_of_powers_is_no_worse_than_any_on_the_chain_of_the_sheet():
    found = upgrades(OWN, [FOE], powers=2, budget=FAIR)
    how = {"opponent": FOE, "method": "simulate", "fights": 2_000}
    pairs = combinations(Power, 2)
    most = max(evaluate(hero=replace(OWN, powers=pair), **how).score for pair in pairs)
    assert all(len(each.hero.powers) == 2 for each in found.builds)
    assert found.builds[0].score > most - 0.02 and "builds" in found.to_json()


def test_a_step_is_a_tenth_unless_the_stat_has_a_cost():
    allowance = Allowance.of(hero(hp=200), 6, 0, {"Armure": 3, "attack": 0.5})
    hp, attack, damage, armour, *_ = map(allowance.sheet, allowance.extremes())
    assert (hp.hp, attack.attack, damage.damage, armour.armour) == (320, 18, 10, 4)


@pytest.mark.slow
def test_too_many_builds_to_enter_are_sampled_and_spend_every_step():
    found = upgrades(OWN, [FOE], points=30, powers=1, budget=QUICK.but(search_turns=300_000))
    stats = "hp", "attack", "damage", "armour", "max_mana", "mana_speed"
    for build in found.builds:
        assert sum(getattr(build.hero, each) - getattr(OWN, each) for each in stats) == 30
    assert found.builds[0].score > 0.99


@pytest.mark.parametrize(
    ("given", "named"),
    [
        ({"points": -1}, "points"),
        ({"powers": 20}, "powers"),
        ({"points": 0}, "buys nothing"),
        ({"costs": {"hp": 1}}, "points="),
        ({"points": 2, "costs": {"luck": 1}}, "'luck'"),
        ({"points": 2, "costs": {"hp": 0}}, "cost of hp"),
    ],
)
def test_a_bad_allowance_is_named(given, named):
    with pytest.raises(InputError, match=named):
        upgrades(OWN, [FOE], **given)


def test_the_verdict_names_who_is_out_of_line_and_each_change_brings_it_in():
    lives = {"Giant": 90, "A": 30, "B": 30, "Mouse": 10}
    heroes = [hero(name=name, hp=hp) for name, hp in lives.items()]
    found = balance(heroes, budget=Budget(fights=40_000, search_turns=200_000))
    verdicts = [(each.hero.name, each.verdict) for each in found.outliers]
    assert verdicts == [("Giant", "too strong"), ("Mouse", "too weak")]
    for each in found.outliers:
        others = [other for other in heroes if other != each.hero]
        assert 0.4 < evaluate(hero=each.fixed, opponent=others, method="simulate").score < 0.6
    assert ("Giant", "Mouse") in [pair[:2] for pair in found.one_sided_pairs]
    assert found.answer[0].startswith("Too strong: Giant") and "Mouse" in found.answer[1]
