from dataclasses import replace

import pytest

from duel_agents import Budget, best_chain, breakpoints, check_rulings, evaluate, what_if
from duel_env import InputError, Rules
from support import QUICK, SMALL, hero, sampling_error, small

FAIR = Budget(fights=40_000, search_turns=10_000_000)
IMP, ELF = SMALL.values()


def exact(own, foe=ELF, rules=None):
    return evaluate(hero=own, opponent=foe, rules=rules, method="exact").score


def best(own, foe=ELF, rules=None):
    how = {"method": "exact", "counters": False, "budget": FAIR}
    return best_chain(hero=own, opponent=foe, rules=rules, **how).score


def is_near(result, truth):
    return abs(result.score - truth) < sampling_error(truth, result.fights)


def test_a_change_is_scored_truly_on_the_best_chain_before_and_after():
    found = what_if(["mana_speed=+3", "max_mana=+4", "+born_mage"], **SMALL, budget=FAIR)
    assert found.hero == replace(
        IMP, mana_speed=5, max_mana=7, powers={"born_mage"}, behaviour=found.chain
    )
    for sheet, result in ((found.hero_before, found.before), (found.hero, found.result)):
        assert is_near(result, exact(sheet)) and exact(sheet) > best(sheet) - 0.01
    assert is_near(found.as_written[0], exact(IMP))
    assert f"wins {found.score_before:.0%} → {found.score:.0%}." in found.answer


def test_a_change_that_never_comes_up_gains_nothing():
    found = what_if("+fatality", **SMALL, budget=QUICK)
    assert found.gain.value == 0 and "no difference" in found.answer


def test_a_small_change_on_few_fights_is_too_close_to_call():
    own, foe = hero(hp=300, attack=100), hero(name="B", hp=300, attack=100, behaviour="att(100%)")
    found = what_if("attack=+1", hero=own, opponent=foe, fights=300, budget=QUICK)
    assert not found.gain.is_clear and "too close to call" in found.answer


def test_a_field_and_house_rules_are_kept():
    foes, rules = [ELF, small(name="Orc", damage=3)], {"armour_rounding": "up"}
    found = what_if("armour=+2", hero=IMP, opponent=foes, rules=rules, budget=FAIR)
    assert all(is_near(found.against[foe.name], exact(found.hero, foe, rules)) for foe in foes)
    assert found.to_json()["rules"] == rules and "armour_rounding=up" in str(found.report())


def test_the_workers_change_nothing():
    one, two = (what_if("hp=+2", **SMALL, workers=n, budget=QUICK) for n in (1, 2))
    assert one == two


def test_no_change_is_refused():
    with pytest.raises(InputError, match="name a change"):
        what_if("hp=7", **SMALL)


def test_a_sweep_finds_the_true_break_even_value():
    foe = small(name="Orc", hp=12, damage=3)
    found = breakpoints("hp=1..12", hero=IMP, opponent=foe, budget=FAIR)
    assert [each.value for each in found.points] == list(range(1, 13))
    for point in found.points[::4]:
        assert is_near(
            point.result, exact(replace(IMP, hp=point.value, behaviour=point.chain), foe)
        )
    short, enough = (best(replace(IMP, hp=found.break_even + n), foe) for n in (-1, 0))
    assert short < 0.505 and enough > 0.495


def test_a_sweep_has_the_own_chain_beside_the_best():
    own = IMP.with_chain("charge(85%) att(100%)")
    found = breakpoints("hp=1..70", hero=own, opponent=ELF, budget=FAIR)
    for point in found.as_written[::5]:
        assert is_near(point.result, exact(replace(own, hp=point.value)))
    short, enough = (exact(replace(own, hp=found.break_even_as_written + n)) for n in (-1, 0))
    assert short < 0.51 and enough > 0.49
    assert found.break_even_as_written > found.break_even
    assert found.chain_matters_more and "The chain matters more" in " ".join(found.answer)

    [now] = (point for point in found.points if point.value == own.hp)
    tuned = breakpoints("hp=1..20", hero=own.with_chain(now.chain), opponent=ELF, budget=FAIR)
    assert not tuned.chain_matters_more


def test_a_long_range_is_narrowed_down_to_the_point_that_matters():
    """The foe kills in three blows, and so does the hero from a damage of 334."""
    own = hero(hp=3, attack=6, damage=300, max_mana=1, mana_speed=1)
    foe = hero(name="B", hp=1_000, attack=7, damage=1, armour=1, behaviour="att(100%)")
    own = replace(own, armour=1)
    found = breakpoints("damage", range(260, 490), hero=own, opponent=foe, budget=QUICK)
    assert len(found.points) < 40
    assert [step.after.value for step in found.steps] == [334]
    assert "333 → 334" in found.answer[-1]


@pytest.mark.parametrize(
    ("sweep", "named"),
    [
        ("luck=1..5", "'luck'"),
        ("armour=0..5", "armour.*0"),
        ("hp=5", "one range"),
        ("hp=3..3", "two"),
    ],
)
def test_a_bad_sweep_is_named(sweep, named):
    with pytest.raises(InputError, match=named):
        breakpoints(sweep, **SMALL)


def test_each_reading_that_can_matter_is_scored_truly():
    own, foe = small("critical_hits", armour=3), small("die_hard", name="B", armour=1)
    found = check_rulings(hero=own, opponent=foe, budget=FAIR)
    assert list(map(str, found.rulings)) == [
        *("armour_rounding=nearest", "armour_rounding=up", "critical_before_armour=true"),
        *("die_hard_base=30", "die_hard_base=300"),
    ]
    for each in found.rulings:
        rules = {each.rule: each.value}
        assert is_near(each.result, exact(own, foe, rules))
        assert is_near(each.best, exact(own.with_chain(each.best_chain), foe, rules))
        assert is_near(each.kept, exact(own.with_chain(found.best_chain), foe, rules))


def test_a_chain_that_rests_on_one_ruling_is_told_so():
    """A defender takes nothing, unless a third of a point is rounded up."""
    own = small("jujitsu", hp=2, attack=1, damage=1, armour=3, max_mana=9, mana_speed=9)
    foe = small(name="B", hp=9, armour=1, max_mana=1, behaviour="att(30%) charge(50%) boule(100%)")
    found = check_rulings(hero=own, opponent=foe, budget=FAIR)
    assert {str(each): each.holds for each in found.rulings} == {
        "armour_rounding=nearest": True,
        "armour_rounding=up": False,
    }
    assert "every reading but one (armour_rounding=up)" in str(found.report())


def test_a_check_starts_from_the_house_rules():
    found = check_rulings(**SMALL, rules=Rules(armour_rounding="up"), budget=QUICK)
    assert [each.value for each in found.rulings] == ["down", "nearest"]
