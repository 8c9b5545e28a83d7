"""The solver's commands on heroes that are too large to solve exactly."""

import pytest

from support import ROOT

LEAGUE = "--heroes", ROOT / "examples" / "league.csv", "--hero", "Gâchette"
LARGE = *LEAGUE, "--opponent", "Morgane"
COARSE = "--grid-states", 20_000, "--fights", 4_000


def test_a_best_response_falls_back_on_the_grid_and_says_so(duel):
    asked = "solve", "best-response", *LARGE, *COARSE, "--agent", "generalist"
    found = duel(*asked, "--save", "best.npz", "--json")
    assert found["method"] == "grid" and found["ci95"][0] < found["score"] < found["ci95"][1]
    assert found["estimate"] == pytest.approx(found["score"], abs=0.15)
    assert found["regret_ci95"][0] > 0.05
    saved = duel("evaluate", "--agent", "best.npz", "--fights", 4_000, "--json")
    assert saved["score"] == found["score"]
    told = duel(*asked).stdout
    assert "on a grid" in told and "is at least" in told and "exact" not in told
    refusal = duel("solve", "best-response", *LARGE, "--method", "exact", code=2).stderr
    assert "--method grid" in refusal


def test_an_equilibrium_on_a_grid_has_an_estimate_and_no_bounds(duel):
    asked = "solve", "nash", *LARGE, *COARSE, "--chain", "att(100%)", "--json"
    found = duel(*asked)
    assert found["method"] == "grid" and not {"lower", "upper"} & found.keys()
    assert found["estimate"] == pytest.approx(found["score"], abs=0.15)
    assert found["exploitability"] == pytest.approx(found["score"], abs=0.05)  # It never wins.


def test_small_heroes_are_still_solved_exactly(duel):
    for command in ("best-response", "nash"):
        found = duel("solve", command, "--scenario", "quick-draw", "--json")
        assert found["method"] == "exact" and "estimate" not in found


@pytest.mark.slow
def test_a_whole_field_is_solved_on_grids(duel):
    found = duel("solve", "best-response", *LEAGUE, "--field", *COARSE, "--json")
    scores = {each["opponent"]: each["score"] for each in found["against"]}
    assert len(scores) == 14 and scores["Morgane"] == pytest.approx(0.85, abs=0.08)
