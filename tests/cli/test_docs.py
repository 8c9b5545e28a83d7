"""The manual's examples run, on smaller budgets, and its links lead somewhere.

Each page runs from top to bottom in a folder of its own. Blocks marked `python` and `sh` run, and
one with `title="NAME.py"` is also saved under that name. Blocks marked `bash` install the package,
so they get a dry run. test_help.py runs the examples of the command reference.
"""

import inspect
import itertools
import json
import re
import runpy
import shlex
import shutil
import subprocess
import sys
import urllib.request
from functools import partial

import pytest
import yaml
from stable_baselines3 import PPO

import duel_agents
import duel_env
import duel_training
import duel_training.skirmish
from browsing import Served
from support import QUICK, ROOT

README = ROOT / "README.md"
DOCS = ROOT / "docs"
PAGES = [*sorted(ROOT.glob("*.md")), *sorted(DOCS.rglob("*.md"))]
FEW_STEPS = 1_000


def blocks(page):
    """The language, the file name and the text of each fenced block."""
    pattern = r'^```(\w+)(?: title="(.*?)")?\n(.*?)^```$'
    return re.findall(pattern, page.read_text(), re.MULTILINE | re.DOTALL)


def commands(block):
    lines = block.replace("\\\n", " ").splitlines()
    return [words for line in lines if (words := shlex.split(line, comments=True))]


def pages_with(*languages):
    pages = [page for page in PAGES if any(each in languages for each, _, _ in blocks(page))]
    return pytest.mark.parametrize("page", pages, ids=lambda page: str(page.relative_to(ROOT)))


def shortened(words):
    """A command with options that make it quick. Of an option given twice, the last counts."""
    if "train" in words[:2]:
        return [*words, "--steps", FEW_STEPS]
    if words[0] == "benchmark":
        return [*words, "--steps", FEW_STEPS, "--seeds", 1]
    if words[:2] == ["evaluate", "--levels"]:
        return [*words, "--fights", 2]
    return words


def served_page(folder, arguments):
    served = Served(folder, *arguments)
    try:
        without_proxy = urllib.request.build_opener(urllib.request.ProxyHandler({}))
        return without_proxy.open(served.address).read().decode()
    finally:
        served.stop()


def on_a_small_budget(function):
    """The function, with little to do whatever its caller asks for."""
    short = {"budget": QUICK}
    if function.__name__ in ("train", "train_levels", "benchmark"):
        short["steps"] = FEW_STEPS
    return lambda *arguments, **keywords: function(*arguments, **keywords | short)


@pytest.fixture
def short_training(monkeypatch, short_curves, two_test_levels):
    """Python examples get the small budget too, and no learner trains for long."""
    for package in (duel_agents, duel_training, duel_training.skirmish):
        for name in package.__all__:
            function = getattr(package, name)
            if inspect.isfunction(function) and "budget" in inspect.signature(function).parameters:
                monkeypatch.setattr(package, name, on_a_small_budget(function))
    learn = PPO.learn
    monkeypatch.setattr(PPO, "learn", lambda self, n, *a, **k: learn(self, min(n, 2_048), *a, **k))


@pytest.mark.slow
@pages_with("python", "sh")
def test_the_examples_run(page, duel, tmp_path, short_training):
    for folder in ("examples", "benchmarks"):
        shutil.copytree(ROOT / folder, tmp_path / folder)
    names = {"__name__": "__main__"}
    for language, file_name, block in blocks(page):
        if file_name:
            (tmp_path / file_name).write_text(block)
        if language == "python":
            exec(compile(block, page.name, "exec"), names)
        for program, *words in commands(block) if language == "sh" else ():
            assert program == "duel"
            if words[0] == "serve":
                assert "duel-env" in served_page(tmp_path, words[1:])
            else:
                assert duel(*shortened(words), typed="q\n").stdout


@pytest.mark.slow
@pages_with("bash")
def test_the_commands_that_install_pass_a_dry_run(page, tmp_path):
    run = partial(subprocess.run, check=True, capture_output=True)
    lines = [
        words for kind, _, block in blocks(page) if kind == "bash" for words in commands(block)
    ]
    for program, *words in lines:
        if program == "make":
            run(["make", "--dry-run", *words], cwd=ROOT)
        elif program == "pip":
            offline = ["--dry-run", "--no-deps", "--no-index", "--no-build-isolation"]
            run([sys.executable, "-m", "pip", *words, *offline], cwd=ROOT)
        elif program == "python3":
            run([sys.executable, *words, "--without-pip"], cwd=tmp_path)
        else:
            assert program == "source"
            assert (tmp_path / words[0]).is_file()


@pytest.mark.parametrize("page", PAGES, ids=lambda page: str(page.relative_to(ROOT)))
def test_the_links_lead_somewhere(page):
    for path, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text()):
        target = page.parent / path if path else page
        assert target.exists()
        if anchor:
            headings = re.findall(r"^#+ (.*)", target.read_text(), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", h.lower()).replace(" ", "-") for h in headings]


@pytest.mark.parametrize(
    ("example", "page"),
    [
        ("plain_sb3.py", README),
        ("chains.txt", DOCS / "guides" / "benchmark.md"),
        ("heros.csv", DOCS / "players" / "start.md"),
        ("levels_sb3.py", DOCS / "guides" / "generalisation.md"),
        ("playbook.txt", DOCS / "guides" / "playbooks.md"),
        ("teams.yaml", DOCS / "players" / "encounter.md"),
    ],
)
def test_a_page_quotes_an_example_file_as_it_is(example, page):
    assert (ROOT / "examples" / example).read_text() in page.read_text()


def test_the_game_page_quotes_what_its_commands_print(duel):
    found = blocks(DOCS / "game.md")
    quoted = [
        (block, following)
        for (language, _, block), (_, _, following) in itertools.pairwise(found)
        if language == "sh"
    ]
    assert quoted
    for command, output in quoted:
        [[_, *words]] = commands(command)
        assert output in duel(*words).stdout


def test_the_notebook_is_made_from_the_tutorial():
    as_notebook = runpy.run_path(ROOT / "tools" / "tutorial.py")["as_notebook"]
    notebook = (DOCS / "tutorial.ipynb").read_text()
    assert notebook == as_notebook((DOCS / "tutorial.md").read_text())

    cells = json.loads(notebook)["cells"]
    code = ["".join(cell["source"]) for cell in cells if cell["cell_type"] == "code"]
    examples = [
        block for language, _, block in blocks(DOCS / "tutorial.md") if language == "python"
    ]
    assert code == [example.strip() for example in examples]


def test_the_citation_is_for_this_version():
    citation = yaml.safe_load((ROOT / "CITATION.cff").read_text())
    assert citation["version"] == duel_env.__version__
