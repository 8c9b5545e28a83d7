"""Exploitability, minimax and cross-play, on the command line."""

import shutil
from pathlib import Path

import pytest

from duel_agents import evaluate_exploitability, generalist
from support import ROOT, THREE_LINES

pytestmark = pytest.mark.usefixtures("two_test_levels")
LARGE = "--heroes", ROOT / "examples" / "league.csv", "--hero", "Bioman", "--opponent", "Morgane"


def test_exploitability_is_on_the_test_levels_by_default(duel):
    found = duel("exploitability", "--agent", "generalist", "--json")
    assert found["mean_exploitability"] == evaluate_exploitability(generalist()).mean_exploitability
    told = duel("exploitability", "--chain", "att(100%)", "--levels", "easy", "--details").stdout
    assert all(str(each["level"]) in told for each in found["levels"])


def test_exploitability_on_a_matchup(duel, small_duel, small_run):
    solved = duel("exploitability", *small_duel, "--agent", "nash", "--discount", 1, "--json")
    assert solved["mean_exploitability"] < 1e-3
    best = duel("exploitability", *small_duel, "--agent", "best-response", "--json")
    assert best["mean_exploitability"] > 0.05
    shutil.copytree(small_run[0], "run")
    told = duel("exploitability", "--agent", "run").stdout
    assert "discounted exploitability on Imp against Elf" in told and "samples its moves" in told
    assert duel("exploitability", "--agent", "run", "--greedy", "--json")["play"] == "greedy"


def test_cross_play_takes_every_kind_of_player(duel, small_run):
    shutil.copytree(small_run[0], "run")
    Path("book.txt").write_text(THREE_LINES)
    agents = ["run", str(min(Path("run/checkpoints").iterdir())), "nash", "minimax"]
    entrants = [word for agent in agents for word in ("--agent", agent)]
    entrants += ["--playbook", "book.txt", "--chain", "att(100%)", "--fights", 200]
    found = duel("tournament", "--cross-play", *entrants, "--heatmap", "map.svg", "--json")
    assert {each["name"] for each in found["ranking"]} == {*agents, "book.txt", "att(100%)"}
    assert found["ranking"][0]["name"] in ("nash", "minimax") and len(found["matrix"]) == 6
    assert Path("map.svg").stat().st_size


def test_the_solvers_opponents_are_solved_on_a_grid_for_large_heroes(duel):
    for name in ("nash", "best-response"):
        played = duel("play", *LARGE, "--against", name, "--seed", 0, typed="c\nq\n")
        assert f"{name} is solved on a grid" in played.stderr and "Turn 1" in played.stdout


def test_what_would_mislead_is_said(duel, small_duel):
    assert "add --discount 1" in duel("exploitability", *small_duel, "--agent", "nash").stderr
    entrants = "--chain", "att(100%)", "--chain", "def(100%)"
    assert (
        "add --hero" in duel("tournament", "--cross-play", small_duel[1], *entrants, code=2).stderr
    )
