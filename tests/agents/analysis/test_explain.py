from dataclasses import replace

import pytest
from hypothesis import given, settings

from duel_agents import Budget, evaluate, explain
from duel_env import InputWarning, Power, load_heroes
from support import CASES, QUICK, SMALL, Fixed, any_hero, any_rules, hero, sampling_error

ATTACKS, DEFENDS = {"behaviour": "att(100%)"}, {"behaviour": "def(100%)"}


@settings(max_examples=60)
@given(any_hero(25), any_hero(25), any_rules)
def test_the_sources_add_up_to_the_life_lost(own, foe, rules):
    found = explain(
        hero=own,
        opponent=foe,
        rules=rules,
        fights=50,
        max_turns=60,
        budget=QUICK,
    )
    sides = (own, found.damage_taken), (foe, found.damage_dealt)
    for seat, (sheet, lost) in enumerate(sides):
        left = sheet.hp + found.life_regained[seat] - sum(lost.values())
        assert left == pytest.approx(found.life_left[seat], abs=1e-6)
    assert found.life_lost == pytest.approx(sum(found.damage_taken.values()))
    assert sum(each.turns for each in found.meetings) == pytest.approx(found.sample.mean_turns)


def test_a_fight_without_luck_is_told_to_the_point():
    """Justice takes 20 of 60, and each attack then costs 6 to Jujitsu and 4 to Wing Tsun."""
    foe = hero("jujitsu", "wing_tsun", "justice", "pistol", name="B", damage=6, **DEFENDS)
    found = explain(hero=hero(hp=60, **ATTACKS), opponent=foe, budget=QUICK)
    assert found.damage_taken == pytest.approx({"jujitsu": 24, "justice": 20, "wing_tsun": 16})
    assert found.damage_dealt == {} and found.score == 0
    assert found.opponent_powers == pytest.approx(
        {Power.JUJITSU: 4, Power.WING_TSUN: 4, Power.JUSTICE: 1, Power.PISTOL: 0}
    )
    assert found.meetings == (("attack", "defend", 4, 40, 0),)
    assert found.answer[0] == "40% of the life that A loses is lost to Jujitsu."


def test_pestilence_is_told_from_its_cost():
    own = hero("pestilence", hp=1_000, max_mana=500, behaviour="charge(100%)")
    found = explain(hero=own, opponent=hero(name="B", armour=1, **DEFENDS), budget=QUICK)
    assert found.damage_dealt == pytest.approx({"pestilence": 30})
    assert list(found.damage_taken) == ["own_pestilence"]


def test_an_agent_is_explained_and_the_fights_agree_with_its_score():
    agent = Fixed(0.5, 0, 0.5, 0)
    found, truth = explain(agent, **SMALL, budget=QUICK), evaluate(agent, **SMALL, method="exact")
    assert abs(found.sample.score - truth.score) < sampling_error(truth.score, found.sample.fights)
    assert "defend" not in {each.move for each in found.meetings}


def test_a_giant_does_not_swamp_the_shares_of_a_field():
    own = hero("justice", hp=20, damage=10, behaviour="att(100%)")
    idle = {"damage": 0, "attack": 1, "armour": 1_000, "behaviour": "def(100%)"}
    giant, small = hero(name="G", hp=3_000, **idle), hero(name="S", hp=10, **idle | {"armour": 1})
    found = explain(hero=own, opponent=[giant, small], fights=2_000, max_turns=5)
    assert found.damage_dealt["justice"] > 50 * found.damage_dealt["attack"]
    assert found.shares_dealt["attack"] == pytest.approx(0.75, abs=0.03)
    assert "of the fights) as half a win" in found.answer[-1]


def test_long_fights_are_added_up_to_their_end():
    """A separate implementation scores this chain at 0.751, with no draw."""
    own, foe = load_heroes(CASES / "slow-healer.csv").values()
    found = explain("def(92%) charge(100%)", hero=own, opponent=foe)
    assert found.sample.draw == 0 and not found.report().warnings
    assert abs(found.sample.score - 0.751) < sampling_error(0.751, found.sample.fights)


@pytest.mark.parametrize("agent", ["def(100%)", Fixed(0, 1, 0, 0)], ids=["chain", "policy"])
def test_a_very_slow_win_is_no_stalemate(agent):
    hermit, mage = load_heroes(CASES / "stall-missed.csv").values()
    found = explain(agent, hero=replace(hermit, hp=8), opponent=replace(mage, hp=5), fights=20)
    assert (found.sample.win, found.sample.fights, found.life_left[1]) == (1, 20, 0)


def test_a_stalemate_is_still_called_one():
    found = explain(hero=hero(**DEFENDS), opponent=hero(name="B", **DEFENDS), budget=QUICK)
    [warning] = found.report().warnings
    assert found.sample.cut_off == 1 and "stalled for good" in warning


def test_fights_too_long_to_add_up_are_not_called_stalemates():
    hermit, mage = load_heroes(CASES / "stall-missed.csv").values()
    titans = {"hero": replace(hermit, hp=59_000), "opponent": replace(mage, hp=70_000)}
    with pytest.warns(InputWarning, match="too long to play out"):
        found = explain("def(100%)", budget=Budget(patience=1e-3), **titans)
    [warning] = found.report().warnings
    assert found.score == 1 and "cover only their start" in warning
