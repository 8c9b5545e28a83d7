"""The validation set, levels of one's own, lists of matchups, and the cache of optima."""

import json
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import pytest

from duel_agents import Budget, TooLargeError, best_response, evaluate, evaluate_levels
from duel_agents.evaluation.levels import optima
from duel_env import InputError, Matchup, level
from duel_env.duel.levels import FIRST_TEST_LEVEL
from support import SMALL, THREE_LINES, TINY, Fixed, level_numbers, sampling_error, small

MATCHUP = Matchup.of(**SMALL)


@pytest.fixture
def solves(monkeypatch, tmp_path):
    """The matchups that are solved, with an empty cache."""
    solved, solve = [], optima.solve_best_response
    monkeypatch.setenv("DUEL_CACHE", str(tmp_path))
    monkeypatch.setattr(optima, "solve_best_response", lambda m, b: solved.append(m) or solve(m, b))
    return solved


@pytest.mark.parametrize("difficulty", ["easy", "hard"])
def test_the_validation_set_is_shipped_and_apart(difficulty, solves):
    scores = evaluate_levels(difficulty=difficulty, split="validation", fights=2)
    numbers = {each.level for each in scores.levels}
    assert len(numbers) == 200 and min(numbers) >= FIRST_TEST_LEVEL and not solves
    assert not numbers & set(level_numbers(difficulty))
    assert set(level_numbers(difficulty, "validation", small=True)) < numbers
    assert scores.split == "validation" and f"200 {difficulty} validation levels" in str(scores)


def test_ranges_have_sets_of_their_own(few_custom_levels):
    test, validation = (evaluate_levels(difficulty=TINY, split=s) for s in ("test", "validation"))
    for each in (test.levels[0], validation.levels[-1]):
        assert each.optimum == best_response(scenario=level(each.level, TINY)).score
    assert test.levels[0].level != validation.levels[0].level
    assert "hero's hp 5 to 8" in str(test.report())
    stored = json.loads(json.dumps(test.to_json()))["difficulty"]
    assert level(3, stored) == level(3, TINY)


def test_matchups_are_levels_and_a_pool_keeps_its_weights():
    pool = Matchup.of(**SMALL, opponent_policy=[("att(100%)", 9), (THREE_LINES, 1)])
    scores = evaluate_levels("else: att", levels=[MATCHUP, pool], fights=20_000)
    assert [each.level for each in scores.levels] == ["Imp against Elf", "Imp against Elf (2)"]
    for each, matchup in zip(scores.levels, (MATCHUP, pool), strict=True):
        exact = evaluate("else: att", scenario=matchup, method="exact").score
        assert abs(each.score - exact) < sampling_error(exact, 16_000)
        assert each.optimum == best_response(scenario=matchup).score
    assert "on 2 matchups" in str(scores.report()) and scores.fights_a_level == 20_000


def test_bad_choices_of_levels_are_refused_before_any_is_solved(solves):
    with pytest.raises(TooLargeError):
        evaluate_levels(levels=[MATCHUP, Matchup.of(small(hp=10**6), small(hp=10**6))])
    with pytest.raises(InputError, match="either levels or the validation set"):
        evaluate_levels(levels=[1], split="validation")
    with pytest.raises(InputError, match="unknown split"):
        evaluate_levels(split="train")
    assert not solves


@pytest.mark.slow
def test_levels_are_solved_once(solves):
    first, second = (evaluate_levels(difficulty=TINY, levels=range(10), fights=5) for _ in range(2))
    assert first == second and len(solves) == 10


def test_an_optimum_is_keyed_on_all_that_decides_it_and_on_nothing_else(solves, monkeypatch):
    def is_solved(**changes):
        before = len(solves)
        optima.find_optimum(Matchup.of(**SMALL | changes), Budget())
        return len(solves) > before

    imp, elf = SMALL.values()
    assert is_solved() and not is_solved(hero=replace(imp, name="Bob", weapon="axe"))
    assert is_solved(hero=replace(imp, armour=3)) and is_solved(hero=replace(imp, powers=["taunt"]))
    assert is_solved(opponent=elf.with_chain("att(100%)")) and is_solved(hero=elf, opponent=imp)
    assert is_solved(opponent_policy=THREE_LINES) and not is_solved(opponent_policy=THREE_LINES)
    assert is_solved(opponent_policy="else: def")
    assert all(is_solved(opponent_policy=Fixed(1, 0, 0, 0)) for _ in range(2))
    monkeypatch.setattr(optima, "source_digest", lambda _: b"other rules")
    assert is_solved()


@pytest.mark.parametrize(
    "damage",
    [lambda _: b"", lambda _: b"\xff\x00", lambda _: b"[]", lambda b: b.replace(b"0.", b"0.0")],
)
def test_a_damaged_entry_is_solved_again_and_mended(solves, tmp_path, damage):
    optimum = optima.find_optimum(MATCHUP, Budget())
    [entry] = tmp_path.rglob("*.json")
    entry.write_bytes(damage(entry.read_bytes()))
    assert [optima.find_optimum(MATCHUP, Budget()) for _ in range(2)] == [optimum] * 2
    assert len(solves) == 2


def test_writers_may_race_and_the_folder_may_be_unwritable(solves, tmp_path, monkeypatch):
    with ThreadPoolExecutor(4) as pool:
        found = set(pool.map(lambda _: optima.find_optimum(MATCHUP, Budget()), range(8)))
    [entry] = (path for path in tmp_path.rglob("*") if path.is_file())
    monkeypatch.setenv("DUEL_CACHE", str(entry))
    assert found == {optima.find_optimum(MATCHUP, Budget()), best_response(**SMALL).score}
    assert len(found) == 1
