import numpy as np
import pytest
from hypothesis import given, settings, strategies as st

from duel_agents import Budget, evaluate
from duel_agents.simulation import scripted
from duel_agents.simulation.scripted import play_scripted
from duel_env import InputError, Matchup, Power, Rules, level
from duel_env.duel.matchup import Pairing
from duel_env.jit.tally import CUT_OFF, WIN
from support import any_hero, any_rules, hero, playbooks

heroes = any_hero(12) | any_hero(60) | any_hero(10**6)
players = st.none() | playbooks(12)
rules = st.just(Rules()) | any_rules
pairing = st.builds(Pairing, heroes, heroes, players, players, st.just(1.0), rules)
rows = st.tuples(pairing, st.integers(0, 300))


def on_both(pairings, counts, seeds, workers=1, turns_a_call=None, **limits):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("DUEL_LANES", "0")
        one_by_one = play_scripted(pairings, counts, seeds, Budget(workers=1, **limits))
        patch.setenv("DUEL_LANES", "1")
        patch.delattr(scripted, "simulate_fights")
        if turns_a_call:
            patch.setattr(scripted, "_TURNS_A_CALL", turns_a_call)
        in_lanes = play_scripted(pairings, counts, seeds, Budget(workers=workers, **limits))
    assert in_lanes[:, WIN:].sum(axis=1).tolist() == list(counts)
    assert in_lanes.tolist() == one_by_one.tolist()
    return in_lanes


@settings(max_examples=150)
@given(
    st.lists(rows, min_size=1, max_size=4),
    st.integers(0, 2**63 - 4),
    st.integers(1, 5),
    st.sampled_from([None, 200]),
    st.sampled_from([1, 7, 300]),
)
def test_lanes_give_the_tally_of_one_fight_at_a_time(rows, seed, workers, pause, max_turns):
    pairings, counts = zip(*rows, strict=True)
    seeds = [seed + i for i in range(len(rows))]
    on_both(pairings, counts, seeds, workers, pause, max_turns=max_turns)


@settings(max_examples=12)
@given(rules)
def test_each_power_against_each_other(rules):
    sheet = {"hp": 24, "max_mana": 22, "behaviour": "att(30%) def(30%) charge(60%) boule(100%)"}
    holders = [hero(power, **sheet) for power in Power] + [hero(*Power, **sheet)]
    pairings = [Pairing(a, b, rules=rules) for a in holders for b in holders]
    on_both(pairings, [100] * len(pairings), range(len(pairings)), workers=2, max_turns=500)


def test_many_levels_with_fewer_fights_than_lanes():
    pairings = [level(number).pairings[0] for number in range(300)]
    on_both(pairings, [number % 5 for number in range(300)], [9] * 300, max_turns=500)


def test_the_largest_numbers_fit_in_the_lanes():
    top = dict.fromkeys(("hp", "attack", "damage", "armour", "max_mana", "mana_speed"), 10**6)
    giants = [hero(*Power, **top | {"armour": armour}) for armour in (1, 3, 999_999)]
    harsh = Rules(critical_multiplier=10, armour_rounding="up", pestilence_from="rolled")
    giants += [hero(*Power, **top | {"damage": 99_999, "mana_speed": 199_999})]
    pairings = [Pairing(a, b, rules=r) for a in giants for b in giants for r in (Rules(), harsh)]
    on_both(pairings, [2_000] * 32, range(32), max_turns=500)


def test_a_pairing_that_stalls_beside_quick_ones():
    stalled = Pairing(hero(), hero()).played_by("def(100%)").against("def(100%)")
    tallies = on_both([stalled, *Matchup.of().pairings], [100, 5_000], [1, 2], max_turns=500)
    assert np.array_equal(tallies[:, CUT_OFF], [100, 0])


def test_a_few_long_fights_are_played_one_at_a_time(monkeypatch):
    monkeypatch.setenv("DUEL_LANES", "1")
    monkeypatch.delattr(scripted, "simulate_in_lanes")
    assert evaluate(method="simulate", fights=5, max_turns=10**6).fights == 5


def test_the_switch_takes_0_or_1(monkeypatch):
    monkeypatch.setenv("DUEL_LANES", "off")
    with pytest.raises(InputError, match="DUEL_LANES"):
        evaluate(method="simulate", fights=5)
