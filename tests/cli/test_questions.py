import json
import subprocess
import sys
from pathlib import Path

import pytest
from PIL import Image

from duel_env import Hero
from duel_env.duel.rules import HOUSE_RULES
from duel_env.skirmish import load_teams

UP = "--rule", "armour_rounding=up"


def test_what_if_and_its_sweep(duel, small_duel):
    changes = "--change", "armour=+2", "--change", "+berserk"
    found = duel("what-if", *small_duel, *changes, "--json")
    sheet = Hero.from_mapping(found["hero"])
    assert (sheet.armour, sheet.powers, str(sheet.behaviour)) == (4, {"berserk"}, found["chain"])
    told = duel("what-if", *small_duel, *changes).stdout
    assert f"wins {found['score_before']:.0%} → {found['score']:.0%}" in told.split("\n")[0]
    found = duel("what-if", *small_duel, "--sweep", "hp=1..6", "--plot", "a.png", "--json")
    assert [each["value"] for each in found["points"]] == [1, 2, 3, 4, 5, 6]
    assert found["break_even"] == next(e["value"] for e in found["points"] if e["score"] >= 0.5)
    assert Image.open("a.png").width > 500


def test_explain_in_every_form(duel, small_duel):
    found = duel("explain", *small_duel, "--page", "a.html", "--json")
    assert sum(found["damage_taken"].values()) == pytest.approx(found["life_lost"])
    first = duel("explain", *small_duel).stdout.split("\n")[0]
    assert "of the life that Imp loses is lost to" in first and first in Path("a.html").read_text()
    assert "| :-- |" in duel("explain", *small_duel, "--markdown").stdout
    assert "[code]" in duel("explain", *small_duel, "--bbcode").stdout
    assert "only one" in duel("explain", "--markdown", "--json", code=2).stderr


def test_the_rules_are_listed_and_checked(duel, small_duel):
    Path("house.yaml").write_text("die_hard_base: 30\narmour_rounding: nearest\n")
    listed = duel("rules", "--rules", "house.yaml", *UP, "--json")["rules"]
    assert [each["rule"] for each in listed] == list(HOUSE_RULES)
    changed = {e["rule"]: e["value"] for e in listed if e["value"] != e["default"]}
    assert changed == {"armour_rounding": "up", "die_hard_base": 30}
    [_, up] = duel("rules", "--check", *small_duel, "--json")["rulings"]
    exact = duel("evaluate", *small_duel, *UP, "--json")["score"]
    assert up["value"] == "up" and up["score"] == pytest.approx(exact, abs=0.02)


@pytest.mark.parametrize(
    "command",
    [
        *("evaluate", "exploitability", "explain", "fight", "what-if --change hp=+1"),
        *("solve best-response", "solve best-chain", "solve robust-chain", "solve nash"),
        *("solve playbook --lines 2", "rules --check"),
    ],
)
def test_an_answer_on_a_matchup_names_its_house_rules(duel, small_duel, command):
    words = *command.split(), *small_duel, *UP
    assert duel(*words, "--json")["rules"] == {"armour_rounding": "up"}
    assert "armour_rounding=up" in duel(*words).stdout


@pytest.mark.parametrize("command", ["league", "tournament", "upgrades --hero imp --points 1"])
def test_an_answer_on_a_league_names_its_house_rules(duel, small_duel, command):
    words = *command.split(), *small_duel[:2]
    usual, own = duel(*words, "--json"), duel(*words, *UP, "--json")
    assert own.pop("rules") == {"armour_rounding": "up"} and "rules" not in usual and own != usual
    assert "armour_rounding=up" in duel(*words, *UP).stdout


def test_a_run_keeps_its_house_rules(duel, small_duel, short_curves):
    duel("train", *small_duel, *UP, "--steps", 1_000, "--out", "run", "--no-export")
    assert "armour_rounding" in Path("run/run.json").read_text()
    assert duel("export", "run", "--json")["rules"] == {"armour_rounding": "up"}
    assert "armour_rounding=up" in Path("run/report.html").read_text()
    assert duel("evaluate", "--agent", "run", "--json")["rules"] == {"armour_rounding": "up"}
    other = "--rule", "armour_rounding=nearest"
    assert duel("train", "--resume", "--out", "run", *other, code=2).stderr.startswith("error")


@pytest.mark.parametrize(
    ("words", "named"),
    [
        ("evaluate --rule armor_roundin=up", "'armor_roundin'"),
        ("league --rule critical_one_in=0", "critical_one_in"),
        ("explain --rule armour_rounding", "armour_rounding"),
        ("what-if --change luck=+1", "'luck'"),
        ("what-if --sweep armour=0..3", "armour"),
        ("upgrades --hero Monk --points 2 --cost hp=cheap", "'cheap'"),
        ("skirmish tune --target 1.5", "1.5"),
        ("skirmish tune --out a.csv", ".csv"),
    ],
)
def test_bad_input_is_named(duel, words, named):
    assert named in duel(*words.split(), code=2).stderr


def test_play_gives_its_seed_and_ends_with_a_review(duel, small_duel):
    told = duel("play", *small_duel, "--hints", typed="c\n" * 200).stdout
    seed = told.split()[1].rstrip(":")
    assert duel("play", *small_duel, "--hints", "--seed", seed, typed="c\n" * 200).stdout == told
    assert "(best)" in told and "Your costliest move" in told


@pytest.mark.slow
def test_a_game_master_tunes_and_searches(duel):
    found = duel("skirmish", "tune", "--target", "70%", "--out", "new.json", "--json")
    assert found["score"] == pytest.approx(0.7, abs=0.02)
    assert json.loads(Path("new.json").read_text()) == found["teams"]
    best = duel("skirmish", "best-chains", "--teams", "new.json", "--out", "best.yaml", "--json")
    teams = load_teams("best.yaml")
    assert best["score"] > found["score"]
    assert [str(each.behaviour) for each in teams.allies] == list(best["chains"].values())


def test_a_players_question_needs_no_training_package():
    script = """
import sys
from duel_cli.app import app
app(["explain", "--hero", "Monk", "--agent", "generalist", "--fights", "50"], standalone_mode=False)
assert not [name for name in sys.modules if name.startswith("duel_training.")]
"""
    subprocess.run([sys.executable, "-c", script], check=True, capture_output=True)
