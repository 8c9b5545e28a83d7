import json
from pathlib import Path

import pytest
from PIL import Image

from duel_agents.evaluation import evaluator
from duel_agents.reports.words import share
from duel_env import load_heroes, roster
from support import CASES, NASTY_NAMES, SMALL, small


@pytest.fixture
def file(tmp_path):
    heroes = [small(name=name, hp=6 + n) for n, name in enumerate(NASTY_NAMES[:4])]
    (tmp_path / "league.json").write_text(json.dumps([each.to_mapping() for each in heroes]))
    return "league.json"


def test_a_league_with_all_its_files(real_pictures, duel, file):
    flags = "--out", "new.csv", "--page", "page.html", "--plot", "plot.png"
    found = duel("league", file, *flags, "--json")["heroes"]
    chains = {name: str(each.behaviour) for name, each in load_heroes("new.csv").items()}
    assert chains == {each["name"]: each["chain"] for each in found}
    assert all(each["score"] > each["score_before"] for each in found)
    page = Path("page.html").read_text()
    assert "<script" not in page and "&lt;script&gt;" in page and "://" not in page
    assert all(share(each["score"]) in page and each["chain"] in page for each in found)
    assert Image.open("plot.png").width > 500
    told = duel("league", "--heroes", file).stdout
    assert f"{found[0]['name']} ranks first" in told.split("\n")[0] and "[bold]x" in told
    assert duel("league", file, "--settle").stdout.startswith("The league ")


def test_the_tables_tell_a_tie_as_a_tie(duel):
    heroes = small(name="A"), small(name="Twin"), small(name="C", hp=5)
    Path("twins.json").write_text(json.dumps([each.to_mapping() for each in heroes]))
    rows = duel("league", "twins.json").stdout.split("hardest opponent")[1].splitlines()
    assert [row.split()[0] for row in rows if row.rstrip().endswith("or 1 other")] == ["C"]
    Path("twins.json").write_text(json.dumps([each.to_mapping() for each in heroes[:2]]))
    named = [row for row in duel("balance", "twins.json").stdout.splitlines() if "(+" in row]
    assert any(row.rstrip().endswith("or 1 other") for row in named)


def test_upgrades_and_balance(duel, file, small_duel):
    found = duel("upgrades", "--heroes", file, "--hero", "=1+1", "--plot", "a.svg", "--json")
    best = found["upgrades"][0]
    Path("better.json").write_text(json.dumps([best["hero"]]))
    assert duel("heroes", "better.json", "--json") == [best["hero"]] and best["gain"] > 0
    told = duel("upgrades", file, "--hero", "=1+1", "--details").stdout
    assert (best["change"], best["hero"]["damage"]) == ("damage +1", 3)
    assert "'damage 2 → 3'" in told.split("\n")[0] and "unchanged, against" in told
    assert "meets the roster" in duel("upgrades", "better.json", "--hero", "=1+1").stderr
    powers = duel("balance", *small_duel[:2], "--plot", "b.pdf", "--json")["powers"]
    assert len(powers) == 19 and all(p["ci95"][0] <= p["gain"] <= p["ci95"][1] for p in powers)


@pytest.mark.parametrize(
    "command",
    [
        "evaluate",
        "solve best-chain",
        "solve best-response",
        "solve nash",
        "solve playbook --lines 2",
        "distill --chain att(100%)",
        "train --steps 500",
    ],
)
def test_the_field_is_the_files_other_heroes(duel, file, command, short_curves):
    found = duel(*command.split(), "--heroes", file, "--hero", "=1+1", "--field", "--json")
    assert [each["opponent"] for each in found["against"]] == [*NASTY_NAMES[:2], NASTY_NAMES[3]]
    mean = sum(each["score"] for each in found["against"]) / 3
    assert mean == pytest.approx(found.get("score", found.get("chain_score")), abs=0.03)


def test_the_output_says_whom_of_the_field_the_hero_meets(duel, file):
    field = "--heroes", file, "--hero", "=1+1", "--field"
    assert "one opponent, drawn from these 3" in duel("fight", *field).stderr
    told = duel("evaluate", *field, "--opponent-chain", "att(100%)").stdout
    assert told.startswith("=1+1 against the 3 other heroes (played by att(100%))")
    with_roster = duel("tournament", *field, "--roster", "--json")
    assert len(with_roster["opponents"]) == 3 + len(roster())


@pytest.mark.parametrize("solve", ["nash", "robust-chain"])
def test_a_free_opponent_is_not_said_to_play_a_chain(duel, small_duel, solve):
    told = duel("solve", solve, *small_duel, "--opponent-chain", "att(100%)")
    assert "is not held to att(100%)" in told.stderr and "played by" not in told.stdout


def test_a_users_hero_is_told_that_it_meets_the_apprentice(duel, file, small_duel):
    told = duel("evaluate", "--heroes", file, "--hero", "=1+1").stderr
    assert "meets the roster's Apprentice" in told and "--field" in told
    assert "warning" not in duel("evaluate", *small_duel).stderr
    assert "[bold]x" in duel("evaluate", "--heroes", file, "--hero", "=1+1", "--field").stdout


@pytest.mark.parametrize(
    ("command", "told"),
    [
        ("league league.json --out league.json", "the command reads that file"),
        ("league league.json --out new.ods", "unknown file ending"),
        ("league league.json --plot x.gif", "picture format"),
        ("evaluate --field", "add --heroes FILE --hero NAME"),
        ("evaluate --heroes league.json --hero Monk --field --opponent Monk", "leave out"),
        ("balance league.json --generated 3", "either heroes"),
    ],
)
def test_refusals(duel, file, command, told):
    assert told in duel(*command.split(), code=2).stderr


def test_a_run_says_when_no_chain_wins(duel, short_curves):
    heroes = small(name="Ant", damage=0, max_mana=1), small(name="Ox", hp=40, damage=7)
    Path("two.json").write_text(
        json.dumps([h.with_chain("att(100%)").to_mapping() for h in heroes])
    )
    told = duel("train", "--heroes", "two.json", "--hero", "Ant", "--field", "--steps", 500).stdout
    assert "No chain was found that wins." in told


def test_the_table_of_a_run_on_a_field_follows_its_seed(duel, short_curves, monkeypatch):
    seeds, score_each = [], evaluator.score_each
    monkeypatch.setattr(evaluator, "score_each", lambda *a: seeds.append(a[2]) or score_each(*a))
    Path("two.json").write_text(json.dumps([hero.to_mapping() for hero in SMALL.values()]))
    field = "--heroes", "two.json", "--hero", "Imp", "--field"
    duel("train", *field, "--steps", 500, "--seed", 7, "--out", "run")
    duel("export", "run", *field)
    assert seeds == [7, 7]


def test_tied_heroes_share_a_rank(duel):
    ranking = duel("tournament", CASES / "tied.csv", "--json")["ranking"]
    assert [each["rank"] for each in ranking] == [1, 1, 1]


@pytest.mark.parametrize("command", ["evaluate", "tournament --hero Squire --opponent Monk"])
def test_a_chain_labelled_sheet_replaces_no_one(duel, command):
    told = json.dumps(duel(*command.split(), "--chains", CASES / "sheet-label.txt", "--json"))
    assert '"sheet (2)"' in told and '"sheet"' in told


def test_two_hero_files_are_refused(duel, file):
    assert (
        "give one hero file" in duel("heroes", file, "--heroes", CASES / "tied.csv", code=2).stderr
    )


def test_the_answer_is_printed_though_an_output_is_held_open(duel, file, held_open):
    held_open("new.csv")
    done = duel("league", file, "--out", "new.csv", "--page", "page.html", code=1)
    assert "ranks first" in done.stdout or "rank first" in done.stdout
    assert "cannot write new.csv: it is open in another program" in done.stderr
    assert Path("page.html").exists()


@pytest.mark.parametrize("command", ["tournament", "solve nash", "solve robust-chain"])
def test_help_leaves_out_what_a_command_has_no_use_for(duel, command):
    assert "--opponent-chain" not in duel(*command.split(), "--help").stdout
    assert "--opponent-chain" in duel("evaluate", "--help").stdout
