import sys
from dataclasses import replace
from itertools import product

import numpy as np
import pytest

from duel_agents import (
    Balance,
    Budget,
    Gain,
    Score,
    Upgrades,
    balance,
    best_chain,
    evaluate,
    league,
    upgrades,
)
from duel_agents.analysis.balance import PowerWorth
from duel_agents.analysis.best_response_dynamics import Settling, settle_league
from duel_agents.analysis.field import Field
from duel_agents.analysis.upgrades import Upgrade
from duel_env import Hero, InputError, Matchup, Power, Rules
from duel_env.duel.changes import changed
from support import QUICK, hero, sampling_error, small

THREE = [
    small("wing_tsun", name="Monk", behaviour="att(50%) charge(50%)"),
    small("born_mage", name="Mage", max_mana=5, mana_speed=4, behaviour="def(50%) att(50%)"),
    small("berserk", name="Brute", damage=3, behaviour="boule(40%) charge(60%) att(20%)"),
]
FAIR = Budget(fights=40_000, search_turns=20_000_000)
TINY = QUICK.but(search_turns=200_000, fights=2_000)


def exact(own, field=THREE):
    return evaluate(
        hero=own, opponent=[h for h in field if h.name != own.name], method="exact"
    ).score


def is_near(result, truth):
    return abs(result.score - truth) < sampling_error(truth, result.fights)


def test_each_chain_is_near_the_best_and_each_score_is_true():
    found = league(THREE, budget=FAIR)
    assert [each.rank for each in found.heroes] == [1, 2, 3] and found.settling is None
    assert [each.name for each in found.sheets] == ["Monk", "Mage", "Brute"]
    for entry in found.heroes:
        [own] = [each for each in THREE if each.name == entry.name]
        others = [each for each in THREE if each is not own]
        best = best_chain(hero=own, opponent=others, method="exact", counters=False, budget=FAIR)
        assert exact(entry.hero) > best.score - 0.005
        assert is_near(entry.result, exact(entry.hero)) and is_near(entry.before, exact(own))
        assert all(is_near(entry.against[foe.name], exact(entry.hero, [foe])) for foe in others)
    by_sheet = sorted(found.heroes, key=lambda each: -each.score_before)
    assert [each.rank_before for each in by_sheet] == [1, 2, 3]


@pytest.mark.slow
@pytest.mark.parametrize(
    "job",
    [
        lambda **how: league(THREE, **how),
        lambda **how: league(THREE, settle=True, **how),
        lambda **how: upgrades("Mage", THREE, **how),
        lambda **how: balance(THREE[:2], **how),
    ],
)
def test_the_workers_change_nothing(job):
    assert job(workers=1, budget=TINY) == job(workers=7, budget=TINY)


def test_in_a_settled_league_no_one_gains_much():
    field = [small(name="A", damage=3), small(name="B", hp=9), small("pistol", name="C")]
    found = league(field, settle=True, budget=FAIR)
    assert found.settling.outcome == "settled" and "settles" in found.answer[0]
    for entry in found.heroes:
        others = [each for each in found.sheets if each.name != entry.name]
        best = best_chain(hero=entry.hero, opponent=others, counters=False, budget=FAIR)
        assert is_near(entry.result, exact(entry.hero, others))
        assert exact(entry.hero, others) > best.score - 0.015


def test_heroes_who_keep_answering_each_other_are_said_to_circle():
    field = [small("wing_tsun", name=name, hp=9, max_mana=4, mana_speed=4) for name in "AB"]
    found = league(field, settle=True, budget=QUICK.but(search_turns=5_000_000))
    assert (found.settling.outcome, found.settling.restless) == ("circle", ("A", "B"))
    assert "goes round in a circle" in found.answer[0]


def test_a_chain_that_was_answered_does_not_mean_that_none_wins(monkeypatch):
    def leave_with(*sheets):
        ending = sheets, Settling("circle", 3, ("A", "B"))
        monkeypatch.setattr(sys.modules[league.__module__], "settle_league", lambda _: ending)
        return league(sheets, settle=True, budget=TINY).heroes[-1]

    attacker = small(name="B", behaviour="att(100%)")
    answered = leave_with(small(name="A", behaviour="charge(100%)"), attacker)
    assert answered.result.win == 0 and answered.outlook is None
    hopeless = leave_with(small(name="A", damage=0, max_mana=1), replace(attacker, hp=40, damage=7))
    assert hopeless.outlook == "none wins"


def test_a_slow_drift_is_no_circle(monkeypatch):
    def drift(field, own, share):
        return own.with_chain(f"def({own.behaviour.links[0].percent + 5}%) att(100%)")

    monkeypatch.setattr(Field, "adapt", drift)
    monkeypatch.setattr("duel_agents.analysis.best_response_dynamics._gains", lambda *_: True)
    heroes = [each.with_chain("def(5%) att(100%)") for each in THREE]
    assert settle_league(Field.of(heroes, 2, 0, QUICK, None))[1].outcome == "unsettled"


def test_upgrades_search_the_chain_again_for_each_change():
    own = small(
        "taunt", name="Own", hp=25, damage=1, max_mana=4, mana_speed=3, behaviour="att(100%)"
    )
    field = [small(name="Foe", hp=25, behaviour="att(50%) charge(50%) boule(50%)")]
    found = upgrades(own, field, budget=FAIR.but(search_turns=5_000_000))
    changes = {each.change: each for each in found.upgrades}
    assert len(changes) == 6 + 19 and {"hp +3", "damage +1", "lose taunt"} < set(changes)
    assert [each.score for each in found.upgrades] == sorted(c.score for c in changes.values())[
        ::-1
    ]
    mana = changes["max_mana +1"]
    assert mana.hero == replace(own, max_mana=5).with_chain(mana.hero.behaviour)
    assert exact(mana.hero.with_chain("att(100%)"), field) == pytest.approx(exact(own, field))
    assert mana.gain.ci95[0] > 0 and changes["add fatality"].gain.value == 0
    for each in (mana, changes["add pistol"], changes["hp +3"]):
        assert is_near(each.result, exact(each.hero, field))
        assert each.gain.value == pytest.approx(each.score - found.result.score)
    assert Hero.from_mapping(mana.to_json()["hero"]) == mana.hero


def test_a_first_place_within_the_noise_is_said_to_be_so():
    gains = {"pistol": 0.3, "jujitsu": 0.29, "berserk": 0.1, "taunt": -0.1}
    worths = [PowerWorth(Power(p), Gain(g, (g - 0.01, g + 0.01)), {}, 0) for p, g in gains.items()]
    told = Balance(
        tuple(worths), ("A", "B"), False, 1, 0, (0, 0), (), 0, (), (), (), Rules()
    ).answer
    assert told[-2:] == [
        "Too close to tell apart from it: Jujitsu.",
        "Taunt is worth the least: -10%.",
    ]

    def result(wins):
        return Score.from_tallies(np.array([[0, wins, 0, 1_000 - wins, 0]]))

    base, own = result(500), small()
    changes = {"hp+1": result(700), "attack+1": result(690), "armour+1": result(600)}
    ranked = tuple(
        Upgrade(c, changed(own, c), r, Gain.between(base, r)) for c, r in changes.items()
    )
    told = Upgrades(own, base, base, {}, ranked, (), Matchup.of(own), None).answer
    assert told[1] == "Too close to tell apart from it: 'attack 3 → 4'."


def test_a_power_is_as_good_for_those_within_the_noise():
    def worth(**gains):
        by_hero = {name: Gain(g, (g - 0.01, g + 0.01)) for name, g in gains.items()}
        return PowerWorth(Power("pistol"), Gain(0, None), by_hero, 0)

    assert worth(A=0.29, B=0.3, C=0.1).as_good_for == ["A"]
    assert worth(A=0.2, B=0.3).as_good_for == worth(A=0, B=0).as_good_for == []


def test_equal_heroes_gain_too_alike_to_tell():
    told = league([small(name=name, behaviour="def(90%) att(100%)") for name in "AB"], budget=TINY)
    assert "gains the most" in told.answer[-2] and told.answer[-1].startswith("Too close")


@pytest.mark.slow
def test_a_stat_at_its_limit_is_left_out():
    found = upgrades(small(attack=10**6, armour=999_990), THREE, budget=TINY)
    changes = [each.change for each in found.upgrades]
    assert "armour +10" in changes and not any(each.startswith("attack") for each in changes)


@pytest.mark.slow
def test_a_powers_worth_is_the_same_for_those_who_hold_it():
    giant = hero(name="Giant", hp=60, damage=7, attack=20, behaviour="att(100%)")
    found = balance([*THREE, giant], budget=FAIR.but(fights=200_000))
    worth = {each.power: each for each in found.powers}
    assert set(worth) == set(Power) and worth["fatality"].gain.value == 0
    for own, power in product(THREE[:2], ["wing_tsun"]):
        others = [each for each in [*THREE, giant] if each is not own]
        scores = [
            best_chain(
                hero=replace(own, powers=p), opponent=others, counters=False, budget=FAIR
            ).score
            for p in (own.powers - {power}, own.powers | {power})
        ]
        assert worth[power].by_hero[own.name].value == pytest.approx(
            scores[1] - scores[0], abs=0.02
        )
    pairs = [exact(a, [b]) for i, a in enumerate(THREE) for b in [*THREE[i + 1 :], giant]]
    truth = sum(abs(score - 0.5) >= 0.4 for score in pairs) / 6
    assert found.pairs == 6 and found.one_sided_range[0] <= truth <= found.one_sided_range[1]
    assert truth >= 0.5 and worth["wing_tsun"].holders == 1 and not found.is_sample


def test_generated_heroes_are_a_sample_and_widen_the_interval():
    drawn = balance(generated=2, budget=TINY)
    given = balance(["@1", "@2"], budget=TINY)
    assert drawn.is_sample and drawn.powers[0].gain.value == given.powers[0].gain.value
    assert drawn.powers[0].gain.ci95[1] > given.powers[0].gain.ci95[1]


@pytest.mark.slow
def test_a_draw_of_a_large_field_is_said_to_be_one(monkeypatch):
    monkeypatch.setattr(sys.modules[balance.__module__], "_MOST_STUDIED", 2)
    found = balance(THREE, budget=TINY)
    assert "over 2 of the 3 heroes," in " ".join(found.answer) and found.is_sample


def test_a_gains_interval_covers_the_truth():
    generator = np.random.default_rng(0)

    def sample(chance):
        return Score.from_tallies(
            np.array([[0, wins := generator.binomial(500, chance), 0, 500 - wins, 0]])
        )

    gains = [Gain.between(sample(0.7), sample(0.97)) for _ in range(2_000)]
    assert 0.93 < np.mean([each.ci95[0] <= 0.27 <= each.ci95[1] for each in gains]) < 0.98
    assert Gain.between(Score.exact(0.25, 0.75), Score.exact(1, 0)) == Gain(0.75, None)


@pytest.mark.parametrize(
    ("job", "told"),
    [
        (lambda: league(THREE[:1]), "2 to 200 heroes, not 1"),
        (lambda: league([small(name=str(n)) for n in range(201)]), "not 201"),
        (lambda: league(THREE * 2), "'Monk' is entered twice"),
        (lambda: league("league.csv"), "load_heroes"),
        (lambda: upgrades("Monk", THREE, opponent=[]), "needs an opponent"),
        (lambda: upgrades("Mag", THREE), "did you mean 'Mage'"),
        (lambda: balance(THREE, generated=4), "either heroes"),
    ],
)
def test_refusals(job, told):
    with pytest.raises(InputError, match=told):
        job()
