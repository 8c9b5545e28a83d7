"""What a command prints and writes is whole, and no flag is dropped in silence."""

import json
import os
import shutil
import subprocess
from pathlib import Path

import pytest
from typer.main import get_command

import duel_agents
import duel_training
from duel_agents.reports.blocks import Matrix, Table
from duel_cli.app import app
from duel_env import InputError
from support import DUEL, FIXTURES, QUICK, ROOT, SMALL, small, snapshot

TABLE = duel_agents.Report("A title", [Table(["name", "wins"], [["Ève " * 30, "1%"]])])
NAMES = ["Ève", "Жанна", "龍"]


@pytest.fixture
def heroes(duel):
    sheets = [small(name=name, hp=7 + number).to_mapping() for number, name in enumerate(NAMES)]
    Path("h.json").write_text(json.dumps(sheets))


@pytest.mark.parametrize("terminal", ["xterm-256color", "dumb"])
def test_a_report_is_the_same_text_where_colour_is_forced(monkeypatch, terminal):
    plain = str(TABLE), TABLE.bbcode(), TABLE.markdown()
    monkeypatch.setenv("FORCE_COLOR", "1")
    monkeypatch.setenv("TERM", terminal)
    assert (str(TABLE), TABLE.bbcode(), TABLE.markdown()) == plain
    assert "\x1b" not in "".join(plain)


def test_a_post_on_a_terminal_has_no_escape_codes():
    pty = pytest.importorskip("pty")
    screen, terminal = pty.openpty()
    settings = os.environ | {"TERM": "xterm-256color"}
    subprocess.run([*DUEL, "rules", "--bbcode"], stdout=terminal, env=settings, timeout=60)
    shown = os.read(screen, 100_000)
    os.close(screen)
    os.close(terminal)
    assert b"[code]" in shown and b"\x1b" not in shown


@pytest.mark.parametrize("encoding", ["cp1252", "ascii"])
def test_redirected_output_keeps_every_character(heroes, encoding):
    def redirected(*words):
        settings = os.environ | {"PYTHONIOENCODING": encoding}
        done = subprocess.run([*DUEL, "--lang", "fr", *words], capture_output=True, env=settings)
        return done.stdout.decode("utf-8"), done.stderr.decode("utf-8")

    answer, _ = redirected("tournament", "h.json")
    assert "1\u202f000 combats" in answer and all(name in answer for name in NAMES)
    _, error = redirected("evaluate", "--heroes", "h.json", "--hero", "Жана")
    assert "Жанна" in error and "\\" not in answer + error
    assert "La chaîne" in redirected("chain", "--help")[0]


@pytest.mark.parametrize("plot", ["x.png", "./run/../x.png", "link.png", "X.PNG"])
def test_a_report_and_its_plot_cannot_share_a_file(duel, tmp_path, plot):
    shutil.copytree(FIXTURES / "run-format-1", "run")
    Path("link.png").symlink_to("x.png")
    before = snapshot(tmp_path)
    told = duel("report", "run", "--out", "x.png", "--plot", plot, code=2).stderr
    assert "another output has that name" in told
    with pytest.raises(InputError, match="another output"):
        duel_training.report("run", "x.png", plot=plot)
    assert snapshot(tmp_path) == before


def test_a_report_is_not_written_if_its_plot_cannot_be(duel):
    shutil.copytree(FIXTURES / "run-format-1", "run")
    duel("report", "run", "--out", "page.html", "--plot", "x.bmp", code=2)
    assert not Path("page.html").exists()


@pytest.mark.parametrize(
    ("line", "told"),
    [
        ("train --exploiters", "--exploiters is only for --self-play"),
        ("train --no-exploiters", "--no-exploiters is only for --self-play"),
        ("train --self-play --exploiters --observation hidden", "leave out --exploiters"),
        ("train --self-play --exploiters --memory-mb 0.001", "too large"),
        ("train --no-export --details", "--details"),
        ("skirmish train --no-export --details", "--details"),
        ("evaluate --sampled", "--sampled says how a model plays"),
        ("fight --agent nash --greedy", "--greedy says how a model plays"),
        ("tournament --greedy", "--greedy says how a model plays"),
        ("skirmish fight --sampled", "--sampled says how a model plays"),
        ("evaluate --chain att(100%) --observation full", "--observation"),
        ("tournament --scenario gauntlet --roster", "--roster"),
        ("tournament --scenario gauntlet --field", "--field"),
        ("benchmark --heroes h.json", "--heroes needs a matchup"),
        ("benchmark --scenario patrol --observation basic", "--observation is for the duel"),
    ],
)
def test_a_flag_that_would_do_nothing_is_refused(duel, heroes, line, told):
    assert told in duel(*line.split(), code=2).stderr
    assert list(Path().iterdir()) == [Path("h.json")]


def test_exploiters_need_self_play_in_the_library_and_on_resuming(duel):
    with pytest.raises(InputError, match="only for `self_play=True`"):
        duel_training.train(exploiters=True, **SMALL)
    run = shutil.copytree(FIXTURES / "run-format-1", "run")
    assert "--self-play" in duel("train", "--resume", "--out", run, "--exploiters", code=2).stderr


@pytest.mark.parametrize(
    ("line", "told"),
    [
        ("fight --chain att(100%) --chain def(100%)", "--chain is given more than once"),
        ("fight --agent generalist --sampled", "--sampled changes nothing"),
        ("fight --heroes h.json", "no hero of your file is in this fight"),
        ("evaluate --heroes h.json --hero Ève --opponent Ève --max-turns 2", "--method simulate"),
    ],
)
def test_a_flag_that_did_nothing_gets_a_warning(duel, heroes, line, told):
    assert told in duel(*line.split()).stderr


def test_flags_that_count_get_no_warning(duel, heroes):
    line = "evaluate --heroes h.json --hero Ève --opponent 龍 --opponent Жанна --chain att(100%)"
    assert duel(*line.split(), "--method", "simulate", "--fights", 99).stderr == ""


@pytest.mark.slow
def test_the_summary_has_every_compared_chain(short_curves, tmp_path):
    chains = {f"mine {share}": f"att({share}%) charge(100%)" for share in range(10, 70, 10)}
    results = duel_training.train(steps=200, compare=chains, out=tmp_path, budget=QUICK, **SMALL)
    summary = str(duel_training.report_of(results))
    for label, chain in chains.items():
        score = duel_agents.evaluate(chain, **SMALL).score
        assert f"'{label}' scores {score:.3f}" in summary


def test_a_matrix_that_is_too_wide_is_said_to_be_left_out(duel):
    told = duel("tournament", ROOT / "examples" / "league.csv", "--fights", 2).stdout
    assert "left out here: it has 15 columns" in told


def test_a_post_takes_a_matrix_of_more_heroes_than_letters():
    names = [f"hero {number}" for number in range(28)]
    post = duel_agents.Report("", [Matrix(names, names, [[0.5] * 28] * 28)]).markdown()
    assert "| Z hero 25 |" in post and "| AB hero 27 |" in post


def test_a_chain_keeps_its_place_beside_a_solver_of_its_name(duel, small_duel):
    Path("chains.txt").write_text("nash: att(100%)\n")
    entrants = "--chains", "chains.txt", "--agent", "nash", "--fights", 20
    found = duel("tournament", "--cross-play", *small_duel, *entrants, "--json")
    assert set(found["entrants"]) == {"nash", "nash (2)"}


@pytest.mark.slow
@pytest.mark.parametrize("kind", [[], ["--self-play"]])
def test_a_curves_score_is_said_to_be_on_validation_levels(
    duel, short_curves, two_test_levels, kind
):
    line = "train", "--levels", "easy", "--out", "run", "--no-export", *kind
    told = duel(*line, "--steps", 200, "--set", "trunk=[8]").stdout
    assert "validation levels" in told and "test" not in told
    assert duel(*line, "--resume", "--json")["split"] == "validation"


def test_help_offers_only_what_a_command_takes():
    def offered(flag, *path):
        command = get_command(app)
        for word in path:
            command = command.commands[word]
        [option] = [each for each in command.params if flag in each.opts]
        return f"{option.metavar} {option.help}"

    for name in ("evaluate", "fight"):
        agents = offered("--agent", "skirmish", name)
        assert "a run" in agents
        assert not any(word in agents for word in ("minimax", "generalist", "nash", "playbook"))
    assert "hidden" in offered("--observation", "evaluate")
    assert "hidden" not in offered("--observation", "exploitability")
