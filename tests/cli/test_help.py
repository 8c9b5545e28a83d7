"""The help is whole and grouped, a flag has one meaning, and every example runs."""

import re
import runpy
import shlex
import shutil
from collections import defaultdict
from pathlib import Path
from urllib.request import urlopen

import pytest
from typer.main import get_command

from duel_cli import options
from duel_cli.app import app
from duel_cli.examples import EXAMPLES
from duel_cli.help_page import describe, draw
from duel_cli.sections import Section
from duel_env import scenarios, skirmish
from support import ROOT


def walk(command, path):
    yield path, command
    for name, inner in getattr(command, "commands", {}).items():
        yield from walk(inner, f"{path} {name}")


COMMANDS = dict(walk(get_command(app), "duel"))
LINES = list(dict.fromkeys(each.line for examples in EXAMPLES.values() for each in examples))
every_command = pytest.mark.parametrize("path", COMMANDS)

# The released docs show `--out` with a folder for a run or a benchmark, and with a file for the
# heroes or teams that a command saves.
WITH_SEVERAL_MEANINGS = {"--out"}


def options_of(command):
    return [each for each in command.params if each.param_type_name == "option"]


def in_one_line(text):
    return " ".join(text.split())


@every_command
def test_a_command_has_a_summary_and_examples_of_itself(path):
    page = describe(COMMANDS[path], path)
    assert page.summary.endswith(".") and ". " not in page.summary
    assert page.examples
    for example in page.examples:
        assert f"{example.line} ".startswith(f"{path} ") and example.purpose.endswith(".")


def test_no_example_is_of_a_command_that_is_gone():
    assert set(EXAMPLES) == set(COMMANDS)


@every_command
def test_every_option_has_a_sentence_and_a_section(path):
    for each in COMMANDS[path].params:
        assert re.fullmatch(r"[A-Z].+\.", each.help or ""), each.name
        assert not each.help.startswith("Default"), each.name
    for each in options_of(COMMANDS[path]):
        assert each.rich_help_panel in list(Section), each.name


@every_command
def test_a_page_fits_in_80_columns_with_nothing_left_out(duel, monkeypatch, path):
    monkeypatch.setenv("COLUMNS", "80")
    command = COMMANDS[path]
    shown = duel(*path.split()[1:], "--help").stdout
    assert max(map(len, shown.splitlines())) <= 80
    texts = [command.help, *(each.help for each in command.params if not each.hidden)]
    texts += [each.help.split("\n")[0] for each in getattr(command, "commands", {}).values()]
    for text in texts:
        assert in_one_line(text) in in_one_line(shown)


def test_a_commands_own_options_come_first():
    text = draw(describe(COMMANDS["duel train"], "duel train"), width=80)
    flags = re.findall(r"^  (--[\w-]+)", text, re.MULTILINE)
    assert flags[0] == "--algo"
    assert text.index("Examples:") < text.index("Main options:") < text.index("The heroes:")


@pytest.mark.parametrize("name", ["league", "solve", "skirmish"])
def test_the_language_may_follow_the_request_for_help(duel, name):
    french = duel("--lang", "fr", name, "--help").stdout
    assert duel(name, "--help", "--lang", "fr").stdout == french
    assert duel(name, "--help").stdout != french


def test_a_researchers_help_stays_in_english(duel):
    assert duel("train", "--lang", "fr", "--help").stdout == duel("train", "--help").stdout


def test_the_help_names_the_scenarios_that_exist():
    assert re.split(", | or ", options.DUEL_SCENARIOS) == list(scenarios())
    assert re.split(", | or ", options.SKIRMISH_SCENARIOS) == list(skirmish.scenarios())


def test_a_flag_has_one_meaning():
    """Its meaning is the first sentence of its help, and the kind of value that it takes."""
    meanings = defaultdict(set)
    for command in COMMANDS.values():
        for each in options_of(command):
            first_sentence = each.help.split(". ")[0].removesuffix(".")
            for flag in (*each.opts, *each.secondary_opts):
                meanings[flag].add((first_sentence, each.metavar))
    assert {flag for flag in meanings if len(meanings[flag]) > 1} == WITH_SEVERAL_MEANINGS


def test_a_hero_file_that_is_an_argument_may_be_given_as_heroes_too():
    with_argument = {
        path
        for path, command in COMMANDS.items()
        if any(each.name == "file" for each in command.params)
    }
    names = ("serve", "heroes", "tournament", "league", "upgrades", "balance")
    assert with_argument == {f"duel {name}" for name in names}
    for path in with_argument:
        assert any("--heroes" in each.opts for each in options_of(COMMANDS[path]))


def test_serve_reads_the_file_of_heroes(duel):
    assert "gone.csv" in duel("serve", "--heroes", "gone.csv", "--no-browser", code=2).stderr


def test_the_field_of_upgrades_is_a_files_other_heroes(duel):
    without_a_file = "--hero", "Monk", "--field"
    refusal = duel("upgrades", *without_a_file, code=2).stderr
    assert refusal == duel("explain", *without_a_file, code=2).stderr


def test_a_tournament_makes_posts_and_a_page(duel, small_duel):
    words = "tournament", *small_duel, "--chain", "att(100%)", "--fights", 20
    assert "| own chain |" in duel(*words, "--markdown", "--page", "ranking.html").stdout
    assert "own chain" in Path("ranking.html").read_text()
    assert "[code]" in duel(*words, "--bbcode").stdout


def test_the_command_reference_is_up_to_date():
    tool = runpy.run_path(str(ROOT / "tools" / "command_reference.py"))
    written = tool["PAGE"].read_text(encoding="utf-8")
    assert written == tool["reference"](), "run `python tools/command_reference.py`"


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    """One folder for all the examples, so that a run is trained only once."""
    made = tmp_path_factory.mktemp("examples")
    shutil.copytree(ROOT / "examples", made / "examples")
    return made


def shortened(words):
    """More options, for the examples whose size the small budget does not limit."""
    if words[0] == "benchmark":
        return "--steps", 1_000, "--seeds", 1
    if "train" in words[:2]:
        return "--steps", 1_000
    return ("--fights", 10) if words[:2] == ["evaluate", "--levels"] else ()


def run_example(duel, line):
    """Run an example. If it reads a run that is not there yet, first run the one that writes it."""
    words = shlex.split(line)[1:]
    for run in re.findall(r"runs/\w+", line):
        [writer] = (each for each in LINES if each.endswith(f"--out {run}"))
        if line == writer:
            shutil.rmtree(run, ignore_errors=True)
        elif not Path(run).exists():
            run_example(duel, writer)
    return duel(*words, *shortened(words), typed="a\nq\n")


@pytest.mark.slow
@pytest.mark.parametrize("line", [line for line in LINES if not line.startswith("duel serve")])
def test_an_example_runs(line, duel, folder, monkeypatch, short_curves, two_test_levels):
    monkeypatch.chdir(folder)
    done = run_example(duel, line)
    assert done.stdout.strip()
    for name in re.findall(r"--(?:out|save|plot|gif|heatmap|page|template) (\S+)", line):
        assert Path(name).exists()


@pytest.mark.slow
@pytest.mark.parametrize("line", [line for line in LINES if line.startswith("duel serve")])
def test_an_example_serves_the_page(line, folder):
    from browsing import Served

    served = Served(folder, *shlex.split(line)[2:])
    try:
        with urlopen(served.address) as page:
            assert page.status == 200
    finally:
        code = served.stop()
    assert code == 0
