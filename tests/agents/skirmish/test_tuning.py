from dataclasses import replace

import pytest

from duel_agents.skirmish import assess, best_chains, evaluate, tune
from duel_env import InputError
from duel_env.skirmish import Character, Teams, load_teams, scenarios
from support import QUICK

SMALL = QUICK.but(fights=40_000, search_turns=200_000)
PATROL = scenarios()["patrol"]


@pytest.mark.parametrize("target", [0.15, 0.7])
def test_the_file_that_is_written_wins_as_often_as_asked(target, tmp_path):
    found = tune(PATROL, target, budget=SMALL)
    found.save(tmp_path / "tuned.yaml")
    teams = load_teams(tmp_path / "tuned.yaml")
    assert found.reached and teams == found.teams and teams.allies == PATROL.allies
    assert evaluate(teams, fights=40_000, seed=9).score == pytest.approx(target, abs=0.02)


def test_a_target_that_no_life_or_dice_reach_is_told_so():
    pacifist = Teams([Character("bard", "passe(100%)")], [Character("gladiator")], max_rounds=20)
    found = tune(pacifist, 0.9, budget=SMALL)
    assert not found.reached and "cannot reach the target" in found.answer[0]


def test_enemies_that_are_on_target_stay_as_they_are():
    twins = Teams([Character("gladiator")], [Character("gladiator")])
    found = tune(twins, 0.5, budget=SMALL)
    assert found.teams == twins and "nothing changes" in found.answer[0]


@pytest.mark.parametrize("target", [0, 1, 70, float("nan"), "0.7"])
def test_a_bad_target_is_named(target):
    with pytest.raises(InputError, match="target"):
        tune(PATROL, target)


def test_the_best_chains_are_scored_truly_and_beat_the_sheets():
    found = best_chains(PATROL, budget=SMALL.but(search_turns=2_000_000))
    assert found.score > found.as_written.result.score + 0.1
    assert evaluate(found.teams, fights=40_000, seed=9).score == pytest.approx(
        found.score, abs=0.02
    )


def test_twins_run_the_same_risk_against_enemies_who_pick_at_random():
    teams = Teams([Character("gladiator")] * 2, [Character("gladiator", life_points=5)])
    first, second = (each.risk for each in assess(teams, budget=SMALL).deaths[:2])
    assert first > 1.5 * second
    fair = replace(teams, enemies=[replace(teams.enemies[0], targets="au hasard")])
    first, second = (each.risk for each in assess(fair, budget=SMALL).deaths[:2])
    assert first == pytest.approx(second, abs=0.015)
