"""The examples of the README and the docs run, on smaller budgets, and their links lead somewhere.

Blocks marked `python` and `sh` run. Those marked `bash` need a cluster, a network or half an hour,
so their `duel` commands are only parsed.
"""

import inspect
import re
import shlex
import shutil
from functools import partial

import pytest
from stable_baselines3 import PPO
from typer.main import get_command

import duel_agents
import duel_training
from duel_cli.app import app
from support import QUICK, ROOT

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
every_page = pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)


def blocks(page):
    return re.findall(r"^```(\w+)\n(.*?)^```$", page.read_text(), re.MULTILINE | re.DOTALL)


def commands(block):
    lines = (shlex.split(line, comments=True) for line in block.replace("\\\n", " ").splitlines())
    return [words[1:] for words in lines if words[:1] == ["duel"]]


def parse(command, words):
    if hasattr(command, "commands"):
        return parse(command.commands[words[0]], words[1:])
    return command.make_context(command.name, words)


def shortened(words):
    if "train" in words[:2]:
        return "--steps", 1_000
    return ("--fights", 10) if words[:2] == ["evaluate", "--levels"] else ()


@pytest.fixture
def short_training(monkeypatch, short_curves, two_test_levels):
    """Python examples get the small budget too, and no learner trains for long."""
    for package in (duel_agents, duel_training):
        for name in package.__all__:
            function = getattr(package, name)
            if inspect.isfunction(function) and "budget" in inspect.signature(function).parameters:
                short = {"steps": 1_000} if name in ("train", "train_levels") else {}
                monkeypatch.setattr(package, name, partial(function, budget=QUICK, **short))
    learn = PPO.learn
    monkeypatch.setattr(PPO, "learn", lambda self, n, *a, **k: learn(self, min(n, 2_048), *a, **k))


@pytest.mark.slow
@every_page
def test_the_examples_run(page, duel, tmp_path, short_training):
    shutil.copytree(ROOT / "examples", tmp_path / "examples")
    names = {"__name__": "example"}
    for language, block in blocks(page):
        if language == "python":
            exec(compile(block, page.name, "exec"), names)
        for words in commands(block) if language in ("sh", "bash") else ():
            if language == "sh":
                assert duel(*words, *shortened(words), typed="q\n")
            else:
                assert parse(get_command(app), words).params


@every_page
def test_the_links_lead_somewhere(page):
    for path, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text()):
        target = page.parent / path if path else page
        assert target.exists()
        if anchor:
            headings = re.findall(r"^#+ (.*)", target.read_text(), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", h.lower()).replace(" ", "-") for h in headings]


def test_the_pages_quote_the_example_files_as_they_are():
    assert (ROOT / "examples" / "plain_sb3.py").read_text() in PAGES[0].read_text()
    quoted = {
        "heros.csv": "players.md",
        "playbook.txt": "playbooks.md",
        "levels_sb3.py": "levels.md",
    }
    for example, page in quoted.items():
        assert (ROOT / "examples" / example).read_text() in (ROOT / "docs" / page).read_text()
