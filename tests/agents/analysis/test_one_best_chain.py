"""Every question gives a hero the same best chain, and no conclusion rests on a search's luck."""

from dataclasses import replace

import pytest

from duel_agents import (
    Budget,
    best_chain,
    breakpoints,
    check_rulings,
    evaluate,
    league,
    upgrades,
    what_if,
)
from duel_agents.analysis.field import Field
from duel_agents.analysis.variants import Variant, compare_variants
from duel_env import Chain, Matchup, load_heroes
from duel_training import train
from support import CASES, QUICK, ROOT, SMALL, sampling_error, small

LEAGUE = load_heroes(ROOT / "examples" / "league.csv")
IMP, ELF = SMALL.values()
ORC = small(name="Orc", damage=3, behaviour="def(30%) att(100%)")


def case(name):
    return dict(zip(("hero", "opponent"), load_heroes(CASES / f"{name}.csv").values(), strict=True))


PEAK = case("narrow-peak")


@pytest.mark.parametrize(
    ("own", "foes", "rules"),
    [
        (small("jujitsu"), [ELF, ORC], None),
        (
            PEAK["hero"],
            [PEAK["opponent"], replace(PEAK["opponent"], name="C", hp=620)],
            {"critical_one_in": 5},
        ),
    ],
    ids=["solvable", "large"],
)
def test_every_question_finds_the_same_chain(own, foes, rules):
    """On this small a budget, two searches on different dice would end on different chains."""
    how = {"rules": rules, "seed": 3, "budget": QUICK}
    where = {"hero": own, "opponent": foes}
    chain = best_chain(**where, **how, counters=False).chain
    assert chain != best_chain(**where, **how | {"seed": 4}, counters=False).chain
    swept = breakpoints("hp", [own.hp - 1, own.hp], **where, **how)
    found = {
        "simulated": best_chain(**where, **how, counters=False, method="simulate").chain,
        "in another order": best_chain(hero=own, opponent=foes[::-1], **how, counters=False).chain,
        "what_if": what_if("hp=+1", **where, **how, fights=500).hero_before.behaviour,
        "breakpoints": swept.points[1].chain,
        "check_rulings": check_rulings(**where, **how).best_chain,
        "upgrades": upgrades(own, [*foes, own], **how).hero.behaviour,
        "league": league([foes[1], own, foes[0]], **how).sheets[1].behaviour,
    }
    assert found == dict.fromkeys(found, chain)


def test_a_run_starts_its_export_from_that_chain(tmp_path):
    where = {"hero": small("jujitsu"), "opponent": [ELF, ORC], "seed": 3, "budget": QUICK}
    results = train(steps=500, out=tmp_path, **where)
    [searched] = [stage for stage in results.stages if stage.label == "search on the simulator"]
    assert searched.chain == best_chain(counters=False, **where).chain


def test_a_narrow_peak_is_found_before_and_after_a_change():
    """A separate implementation gives 0.163."""
    found = what_if("hp=+1", **PEAK)
    assert found.score_before == pytest.approx(0.165, abs=0.006)
    assert found.hero_before.behaviour == best_chain(**PEAK, counters=False).chain
    assert abs(found.gain.value) < 0.01


def variants_on(before, after, change):
    field = Field.facing(Matchup.of(scenario="first-duel"), "a test", 0, Budget())
    own = field.pool.hero
    changed = replace(own, **change)
    return Variant(field, own.with_chain(before)), Variant(field, changed.with_chain(after))


@pytest.mark.parametrize("lucky", ["before", "after"])
def test_a_search_that_fell_far_short_shows_as_no_gain_and_no_loss(lucky):
    """Against the Apprentice, these chains score 0.47 and 0.44."""
    good, poor = "charge(75%) boule(100%)", "charge(70%) def(30%) boule(100%)"
    chains = (good, poor) if lucky == "before" else (poor, good)
    base, variant = variants_on(*chains, {"attack": 7})
    [gain] = compare_variants(base, [variant])
    assert base.chain == variant.chain == Chain.parse(good) and not gain.is_clear


def test_a_search_that_fell_a_little_short_makes_no_gain_clear(monkeypatch):
    monkeypatch.setattr("duel_agents.analysis.variants._WORTH_A_CHANGE", 1)
    chains = "charge(70%) def(30%) boule(100%)", "charge(75%) boule(100%)"
    base, variant = variants_on(*chains, {"armour": 4})
    [gain] = compare_variants(base, [variant])
    assert gain.value > 0.02 and not gain.is_clear


@pytest.mark.slow
def test_a_sweep_on_long_fights_names_only_the_true_step():
    """By a separate implementation, the points at 176 and 181 gain 0.006 and 0.007."""
    found = breakpoints("hp=172..183", **case("slow-healer"))
    assert [step.after.value for step in found.steps] == [179]


@pytest.mark.slow
def test_a_sweep_with_no_step_names_none():
    """By a separate implementation, the point at 254 gains 0.004."""
    found = breakpoints("hp=250..270", hero="Pendule", opponent="Novice", heroes=LEAGUE)
    assert found.steps == []


def test_each_chain_of_an_opponent_has_its_own_row():
    chains = ["att(100%)", "charge(50%) boule(100%)"]
    found = what_if("hp=+2", **SMALL, opponent_policy=chains, budget=QUICK)
    assert list(found.against) == list(found.against_before) == [f"Elf: {c}" for c in chains]
    for chain, result in zip(chains, found.against.values(), strict=True):
        truth = evaluate(hero=found.hero, opponent=ELF, opponent_policy=chain).score
        assert abs(result.score - truth) < sampling_error(truth, result.fights)
    assert all(label in str(found.report()) for label in found.against)


def test_playbooks_of_one_opponent_are_numbered():
    playbooks = ["if mana > 1: boule; else: charge", "if life > 3: att; else: def"]
    found = what_if("hp=+2", **SMALL, opponent_policy=playbooks, budget=QUICK)
    assert list(found.against) == ["Elf (1)", "Elf (2)"]


def test_upgrades_take_a_mirror_match_in_which_only_the_hero_changes():
    found = upgrades(IMP, [IMP], budget=QUICK)
    assert found == upgrades("Imp", [IMP, ELF], opponent="Imp", budget=QUICK)
    best = found.upgrades[0]
    truth = evaluate(hero=best.hero, opponent=IMP).score
    assert abs(best.score - truth) < sampling_error(truth, best.result.fights)
    assert list(upgrades(IMP, opponent=[IMP, ELF], budget=QUICK).against) == ["Imp", "Elf"]


def test_a_file_too_large_for_a_field_still_gives_named_opponents():
    many = [replace(ELF, name=str(number)) for number in range(201)]
    found = upgrades(IMP, many, opponent="7", budget=QUICK.but(search_turns=100_000))
    assert list(found.against) == ["7"]
