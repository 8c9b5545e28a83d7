import json
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from PIL import Image
from sb3_contrib import QRDQN
from stable_baselines3.common.vec_env import VecNormalize

from duel_agents import Budget, best_response, evaluate
from duel_agents.budget import DEFAULT_FIGHTS, DEFAULT_LINES
from duel_agents.evaluation.levels.exploitability import DEFAULT_DISCOUNT
from duel_agents.solver.nash import DEFAULT_TIME_LIMIT, DEFAULT_TOLERANCE
from duel_cli import options
from duel_env import Power
from duel_training import make_sb3_env
from support import FIXTURES, NASTY_NAMES, SMALL, run_duel, small, snapshot


def test_train_then_everything_that_takes_a_run(duel, small_duel, tmp_path):
    (tmp_path / "chains.txt").write_text("forum: att(20%) charge(50%)\n")
    compared = "--compare", "att(9%) def(9%)", "--chains", "chains.txt"
    trained = duel(
        "train", *small_duel, "--steps", 5_000, "--set", "gamma=0.9", *compared, "--json"
    )
    run = trained["run"]
    assert run.startswith("runs/") and trained["steps"] >= 5_000
    assert {"forum", "att(9%) def(9%)"} < {row["label"] for row in trained["rows"]}
    text = duel("train", "--resume", "--out", run, "--details").stdout
    assert trained["chain"] in text and "regret" in text and "moves as a chain" in text
    exported = duel("export", run, "--json")
    assert (exported["chain"], exported["chain_score"]) == (
        trained["chain"],
        trained["chain_score"],
    )
    assert duel("evaluate", "--agent", run, "--json")["score"] == pytest.approx(
        trained["agent_score"], abs=0.02
    )
    assert duel("evaluate", "--agent", run, "--opponent-chain", "def(9%)", "--json")["loss"] == 0
    assert duel("fight", "--opponent-agent", run, "--json")["hero"] == "Elf"
    assert "You play Elf" in duel("play", "--against", run, typed="q\n").stdout
    ranked = duel("tournament", *small_duel, "--agent", run, "--chains", "chains.txt", "--json")
    assert set(ranked["entrants"]) == {"sheet", "forum", run}
    assert duel("report", run, "--out", "copy.html").stdout == "copy.html\n"


def test_evaluate_says_its_method(duel, small_duel):
    exact = duel("evaluate", *small_duel, "--json")
    simulated = duel("evaluate", *small_duel, "--method", "simulate", "--fights", 200_000, "--json")
    assert (exact["method"], simulated["method"], "ci95" in exact) == ("exact", "simulate", False)
    assert simulated["ci95"][0] - 0.002 < exact["score"] < simulated["ci95"][1] + 0.002


def test_solve(duel, small_duel):
    best = duel(
        "solve", "best-response", *small_duel, "--save", "best.npz", "--chain", "def(9%)", "--json"
    )
    assert best["regret"] == pytest.approx(best["score"])
    assert duel("evaluate", "--agent", "best.npz", "--json")["score"] == pytest.approx(
        best["score"]
    )
    chain, robust, nash = (
        duel("solve", name, *small_duel, "--json")
        for name in ("best-chain", "robust-chain", "nash")
    )
    assert robust["score"] <= chain["score"] <= best["score"] and chain["counters"][0]["chain"]
    assert nash["lower"] <= nash["score"] <= nash["upper"] <= best["score"]
    assert "best chain found" in duel("solve", "best-chain", *small_duel).stdout


def test_chain_and_heroes(duel):
    shares = {"attack": 0.5, "defend": 0, "charge": 0, "fireball": 0.5}
    assert duel("chain", "Boule (50 %), att(100)", "--json")["distribution"] == shares
    assert "never fire" in duel("chain", "att(100%) def(5%)").stderr
    assert len(duel("heroes", "--json")) == 12
    duel("heroes", "--template")
    assert [hero["name"] for hero in duel("heroes", "heroes.yaml", "--json")] == ["Ranger", "Witch"]


def test_own_heroes_win_over_the_roster(duel, tmp_path):
    (tmp_path / "own.json").write_text(json.dumps([small(name="Squire", hp=1).to_mapping()]))
    assert duel("evaluate", "--heroes", "own.json", "--json")["score"] < 0.01


def test_a_fight_is_seeded_and_can_be_saved(duel, tmp_path):
    fought = duel("fight", "--seed", 4, "--gif", "fight.gif", "--json")
    assert fought == duel("fight", "--seed", 4, "--json") != duel("fight", "--json")
    with Image.open(tmp_path / "fight.gif") as gif:
        assert gif.n_frames == fought["turns"] + 1


def test_play(duel, small_duel):
    shown = duel(
        "play", *small_duel, "--opponent-chain", "def(1%)", "--hints", typed="x\n" + "Attaque\n" * 7
    )
    assert "That is not a move" in shown.stdout and "attack 1.000" in shown.stdout
    assert "Imp wins." in shown.stdout
    assert (
        "Elf wins."
        in duel(
            "play", *small_duel, "--against", "best-response", "--seed", 0, typed="d\n" * 99
        ).stdout
    )
    assert "stunner: its damage gives" in duel("play", *small_duel, typed="?\nq\n").stdout
    assert "You leave" in duel("play", typed="").stdout


@pytest.mark.slow
def test_the_skirmish(real_pictures, duel):
    trained = duel("skirmish", "train", "--steps", 1_000, "--out", "run", "--json")
    assert [ally["class"] for ally in trained["chains"]] == ["templar", "cleric"]
    assert trained["chains"][1]["behaviour"] in duel("skirmish", "export", "run").stdout
    exported = duel(
        "skirmish", "evaluate", "--teams", "run/teams.json", "--fights", 20_000, "--json"
    )
    assert exported["score"] == pytest.approx(trained["chain_score"], abs=0.03)
    assert (
        duel("skirmish", "evaluate", "--chain", "fuite(100%)", "--fights", 99, "--json")["loss"]
        == 1
    )
    assert duel("skirmish", "evaluate", "--agent", "run", "--fights", 9, "--json")["fights"] == 9
    assert "Round 2" in duel("skirmish", "fight", "--scenario", "battle").stdout


@pytest.mark.parametrize(
    ("arguments", "told"),
    [
        (["evaluate", "--hero", "Sqire"], "did you mean 'Squire'"),
        (["evaluate", "--scenario", "gauntlet", "--hero", "Monk"], "either --scenario"),
        (["evaluate", "--method", "exakt"], "did you mean 'exact'"),
        (["evaluate", "--method", "simulate", "--seed", "-1"], "seed must be"),
        (["evaluate", "--agent", "nowhere"], "not a run"),
        (["evaluate", "--heroes", "none.csv"], "none.csv: cannot read"),
        (["chain", "att(150%)"], "from 0 to 100"),
        (["train", "--algo", "sac"], "unknown algorithm"),
        (["train", "--steps", "0"], "steps must be"),
        (["train", "--set", "gamma"], "NAME=VALUE"),
        (["train", "--set", "gamma=0.9", "--set", "gamma=0.5"], "gives gamma several values"),
        (["evaluate", "--agent", "none.zip"], "none.zip: no such file"),
        (["evaluate", "--agent", "os:environ"], "is not a chain, a policy"),
        (["evaluate", "--vec-normalize", "x.pkl"], "are for an SB3 model"),
        (["solve", "nash", "--save", "a.npz", "--save-opponent", "./a.npz"], "another output"),
        (["train", "--compare", "atk(5%) x"], "cannot read"),
        (["train", "--resume"], "--out"),
        (["solve", "nash", "--method", "exact", "--memory-mb", "1"], "Raise it with --memory-mb"),
        (["tournament", "--heatmap", "map.bmp"], "picture format"),
        (["fight", "--gif", "no/such.gif"], "cannot write"),
        (["skirmish", "fight", "--scenario", "bos"], "did you mean 'boss'"),
    ],
)
def test_bad_input_exits_2_and_writes_nothing(duel, tmp_path, arguments, told):
    result = duel(*arguments, "--json", code=2)
    assert told in result.stderr and not result.stdout and not list(tmp_path.iterdir())


def test_names_stay_plain_text_in_the_terminal(duel, tmp_path):
    sheets = [small(name=name, weapon=name).to_mapping() for name in NASTY_NAMES]
    (tmp_path / "own.json").write_text(json.dumps(sheets))
    pair = "--heroes", "own.json", "--hero", NASTY_NAMES[1], "--opponent", NASTY_NAMES[-1]
    for command in (
        ["heroes", "own.json"],
        ["tournament", "own.json"],
        ["fight", *pair],
        ["evaluate", *pair],
    ):
        text = duel(*command).stdout
        assert "[bold]x" in text and r"a\x1b[2J\x07\rb" in text
        assert text.replace("\n", "").isprintable()


def test_help_loads_no_library_and_shows_the_librarys_defaults():
    code = "import sys, duel_cli.app; print({'numpy', 'duel_env'} & {*sys.modules})"
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "set()\n"
    assert "tournament" in run_duel("--help").stdout
    shown = options.FIGHTS, options.MEMORY_MB
    assert shown == (DEFAULT_FIGHTS, Budget().memory_mb)
    assert (options.TOLERANCE, options.TIME_LIMIT) == (DEFAULT_TOLERANCE, DEFAULT_TIME_LIMIT)
    assert (options.LINES, options.DISCOUNT) == (DEFAULT_LINES, DEFAULT_DISCOUNT)
    assert Budget().search_turns == options.SEARCH_TURNS
    assert Budget().states_on_a_grid == options.GRID_STATES


@pytest.mark.parametrize(
    "command",
    [
        "evaluate --agent best-response",
        "evaluate --opponent-agent nash",
        "fight --agent nash",
        "play --against best-response",
        "solve best-chain --opponent-agent best-response",
        "solve nash --agent best-response",
        "train --opponent-agent best-response",
        "benchmark",
    ],
)
def test_the_memory_limit_reaches_every_solve(duel, tmp_path, command):
    giant = small(*Power, hp=9_000, max_mana=300)  # Too many powers even for a grid.
    (tmp_path / "giant.json").write_text(json.dumps(giant.to_mapping()))
    giants = "--heroes giant.json --hero A --opponent A --memory-mb 9000"
    assert " 9,000 MB" in duel(*f"{command} {giants}".split(), code=2).stderr


def test_several_values_for_one_setting_make_variants():
    pairs = ["gamma=0.9", "trunk=[8]", "gamma=0.5", "gamma=0.9"]
    assert options.read_variants(pairs) == [{"gamma": g, "trunk": [8]} for g in (0.9, 0.5)]


def test_every_kind_of_agent_can_be_named(duel, small_duel, tmp_path, monkeypatch):
    def score(*words):
        return duel("evaluate", *small_duel, *words, "--json")["score"]

    env = VecNormalize(make_sb3_env(4, **SMALL))
    model = QRDQN("MlpPolicy", env, buffer_size=99, seed=0).learn(64)
    model.save("model")
    env.save("statistics.pkl")
    given = "--agent", "model.zip", "--vec-normalize", "statistics.pkl"
    assert score(*given) == evaluate(model, **SMALL).score
    assert "model.zip" in duel("tournament", *small_duel, *given, "--json")["entrants"]
    facing = score("--against", "model.zip", "--opponent-vec-normalize", "statistics.pkl")
    assert facing == evaluate(opponent_policy=model, **SMALL).score
    assert "--vec-normalize" in duel("fight", "--agent", "model.zip", code=2).stderr
    shutil.copy("model.zip", "model.npz")
    assert "runs the code in it" in duel("fight", "--agent", "model.npz", code=2).stderr
    assert "run code" in " ".join(duel("evaluate", "--help").stdout.split())

    monkeypatch.setattr(sys, "path", list(sys.path))
    (tmp_path / "own_agents.py").write_text(
        "def charge(seen):\n    return 2 * (len(seen) == 116)\n"
    )
    assert score("--agent", "own_agents:charge") == score("--chain", "att(100%)")
    assert score("--agent", "own_agents:charge", "--observation", "full") == score(
        "--chain", "charge(100%)"
    )
    waiting = duel("skirmish", "evaluate", "--agent", "own_agents:charge", "--fights", 5, "--json")
    assert waiting["score"] == 0

    run = shutil.copytree(FIXTURES / "run-format-1", tmp_path / "run")
    midway, final = score("--agent", "run/checkpoints/step-000000010240.pt"), score("--agent", run)
    (run / "weights.pt").unlink()
    assert midway == score("--agent", run) < final
    duel("solve", "best-response", *small_duel, "--save", "best.zip")
    assert score("--agent", "best.zip") == pytest.approx(best_response(**SMALL).score)


@pytest.mark.parametrize(
    "command",
    [
        "tournament own.json --csv own.json",
        "tournament --heroes own.json --csv link",
        "tournament --csv both.png --heatmap both.png",
        "fight --heroes own.json --gif run/../own.json",
        "fight --gif run/weights.pt",
        "solve best-response --save run/checkpoints/step-000000010240.pt",
        "report run --out run/results.json",
        "export run --chains run/chain.txt",
    ],
)
def test_no_output_replaces_a_file_that_matters(duel, tmp_path, command):
    shutil.copytree(FIXTURES / "run-format-1", tmp_path / "run")
    (tmp_path / "own.json").write_text(json.dumps([each.to_mapping() for each in SMALL.values()]))
    (tmp_path / "link").symlink_to("own.json")
    before = snapshot(tmp_path)
    assert "cannot write" in duel(*command.split(), code=2).stderr and snapshot(tmp_path) == before


@pytest.mark.parametrize(
    "command",
    [
        "evaluate --method simulate",
        "evaluate --method simulate --chains chains.txt",
        "tournament",
        "fight",
        "play",
        "solve best-chain --method simulate",
        "solve robust-chain --method simulate",
        "skirmish evaluate --fights 50",
        "skirmish fight",
    ],
)
def test_every_output_that_rests_on_the_cut_off_says_so(duel, tmp_path, command):
    (tmp_path / "chains.txt").write_text("att(100%)\n")
    flag = "--max-rounds" if "skirmish" in command else "--max-turns"
    told = duel(*command.split(), flag, 1, typed="a\n").stderr
    assert "draw" in told and flag in told


def test_the_skirmish_shows_points_rolls_and_dead_links(duel, tmp_path):
    allies = [{"class": "assassin", "behaviour": "soin(100%) att(100%)", "vie": 1.5}]
    (tmp_path / "teams.json").write_text(
        json.dumps({"allies": allies, "enemies": [{"class": "bard"}]})
    )
    scored = duel("skirmish", "evaluate", "--teams", "teams.json", "--fights", 9)
    assert "Life in points: Assassin 1.5, Bard 3." in scored.stdout
    assert "this assassin can never play 'soin'" in scored.stderr
    fought = duel("skirmish", "fight", "--teams", "teams.json").stdout
    assert re.search(r"\(Assassin rolls \d+, Bard \d+\)", fought) and re.search(
        r"life \S+ points", fought
    )


def test_play_with_a_closed_input():
    done = run_duel("play", preexec_fn=lambda: os.close(0))
    assert done.returncode == 2 and done.stderr.endswith("the standard input is closed\n")


def test_a_playbook_plays_in_every_command(duel, small_duel, tmp_path):
    found = duel("solve", "playbook", *small_duel, "--lines", 3, "--save", "best.txt", "--json")
    assert found["method"] == "exact" and [each["length"] for each in found["by_length"]] == [
        1,
        2,
        3,
    ]
    for flag in ("--playbook", "--agent"):
        assert duel("evaluate", *small_duel, flag, "best.txt", "--json")["score"] == found["score"]
    own = *small_duel, "--playbook", "best.txt"
    best = duel("solve", "best-response", *own, "--json")
    assert best["regret"] == pytest.approx(best["score"] - found["score"])
    assert duel("solve", "nash", *own, "--json")["exploitability"] > 0
    assert duel("tournament", *own, "--json")["entrants"] == ["best.txt", "sheet"]
    assert "Imp follows rule" in duel("fight", *own).stdout

    (tmp_path / "wall.txt").write_text("si mana ≥ 9 : boule\nsinon défendre")
    against = *small_duel, "--opponent-playbook", "wall.txt"
    played = duel("play", *against, typed="a\nq\n")
    assert "Elf follows rule 2, 'else: def'" in played.stdout
    assert "'if mana >= 9: boule' can never play for 'Elf', with" in played.stderr
    duel("train", *against, "--steps", 500, "--out", "run", "--no-export")
    assert duel("evaluate", "--agent", "run", "--json") == duel(
        "evaluate", "--agent", "run", *against, "--json"
    )
    assert (
        "either --chain or --playbook"
        in duel("evaluate", *own, "--chain", "att(9%)", code=2).stderr
    )
    assert (
        "reads that file"
        in duel("solve", "playbook", *against, "--save", "wall.txt", code=2).stderr
    )


def test_a_run_leads_with_its_answer(duel, small_run, tmp_path):
    shutil.copytree(small_run[0], "run")
    text = duel("train", "--resume", "--out", "run").stdout
    found = duel("train", "--resume", "--out", "run", "--json")
    playbook = found["playbook"].replace("\n", "\n    ")
    parts = (
        "its own chain",
        f"{found['chain_score']:.3f}",
        "a gain of +",
        found["chain"],
        "If Elf changes its chain to",
        f"{found['playbook_score']:.3f}",
        playbook,
        "Perfect play",
        "report.html",
    )
    assert len(text.splitlines()) <= 25 and "baseline:" not in text
    assert f"The chain below, {found['chain_origin']}, scores" in text
    duel("report", "run", "--plot", "scores.svg")
    assert "perfect play" in (tmp_path / "scores.svg").read_text()
    assert "use --device cpu" in duel("train", "--device", "cuda:99", code=2).stderr
    places = [text.index(part) for part in parts]
    assert places == sorted(places) and 0 < found["playbook_agreement"] <= 1


@pytest.mark.parametrize(
    ("flags", "told"),
    [
        (["--playbook", "a.txt", "--playbook", "a.txt"], "give one --playbook"),
        (["--playbook", "if mana > 3: boule; else: att"], "save it in a file"),
        (["--chains", "a.txt"], "this is a playbook"),
        (["--opponent-chain", "a.txt"], "is a file's name"),
        (["--opponent-chain", "iff mana > 2: att; else: def"], "line 1: .* a line looks like"),
    ],
)
def test_a_playbook_in_the_wrong_place_is_named(duel, flags, told):
    Path("a.txt").write_text("if mana > 3: boule\nelse: att")
    assert re.search(told, duel("evaluate", *flags, code=2).stderr)


def test_hints_are_for_the_opponents_playbook_that_was_drawn(duel, small_duel, tmp_path):
    for name, move in (("a.txt", "att"), ("b.txt", "def")):
        (tmp_path / name).write_text(f"if hp < 2: charge(100%)\nelse: {move}(100%)\n")
    books = "--opponent-playbook", "a.txt", "--opponent-playbook", "b.txt"
    shown = [
        duel("play", *small_duel, *books, "--hints", "--seed", n, typed="q\n") for n in range(6)
    ]
    assert len({re.search("Exact scores.*", each.stdout)[0] for each in shown}) == 2
