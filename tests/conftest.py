import copy
import itertools
import json
import os
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings
from typer.testing import CliRunner

from support import QUICK, SMALL, SMALLEST_LEVELS

os.environ["LANGUAGE"] = "en"  # Whatever the locale of whoever runs the tests.
os.environ.setdefault("OMP_NUM_THREADS", "1")  # Torch's threads would fight the other test worker.

settings.register_profile(
    "seeded",
    derandomize=True,
    database=None,
    deadline=None,
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("seeded")


@pytest.fixture
def duel(tmp_path, monkeypatch):
    """Run the command in an empty folder, on a small budget. With --json, return its value."""
    from duel_cli.app import app

    monkeypatch.chdir(tmp_path)

    def run(*arguments, code=0, typed=None):
        words = list(map(str, arguments))
        result = CliRunner().invoke(app, words, typed, catch_exceptions=False, obj=QUICK)
        assert result.exit_code == code, result.output
        return json.loads(result.stdout) if "--json" in arguments and code == 0 else result

    return run


@pytest.fixture
def small_duel(tmp_path):
    """The options for a matchup that solves in an instant."""
    path = tmp_path / "small.json"
    path.write_text(json.dumps([hero.to_mapping() for hero in SMALL.values()]))
    return "--heroes", path, "--hero", "Imp", "--opponent", "Elf"


@pytest.fixture(scope="session")
def small_run(tmp_path_factory, blank_pictures):
    """The folder and the results of one finished run on `SMALL`. Copy the folder to change it."""
    from duel_training import train

    out = tmp_path_factory.mktemp("runs") / "ppo"
    compare = {"mine": "att(50%) def(50%)"}
    return out, train(steps=150_000, out=out, compare=compare, budget=QUICK, **SMALL)


@pytest.fixture
def short_curves(monkeypatch):
    """An untrained agent stalls, which makes each point of its curve slow to score."""
    monkeypatch.setattr("duel_training.learning.learner._LOG_ROWS", 2)


@pytest.fixture
def held_open(monkeypatch):
    """Makes files of a name impossible to replace, as on Windows while Excel has them open."""
    names, replace = set(), Path.replace

    def refusing(self, target):
        if Path(target).name in names:
            raise PermissionError(13, "Access is denied")
        return replace(self, target)

    monkeypatch.setattr(Path, "replace", refusing)
    monkeypatch.setattr("duel_env.common.writing._PAUSES", (0,))
    return names.add


@pytest.fixture(scope="session", autouse=True)
def blank_pictures():
    """A page's figures are made but not rendered, which would be a third of a short run's time."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("duel_agents.reports.html.picture_bytes", lambda _: b"")
        yield


@pytest.fixture(scope="session", autouse=True)
def own_cache(tmp_path_factory):
    """No test reads or writes the user's cache of optima, or the edits of their page."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("DUEL_CACHE", str(tmp_path_factory.mktemp("cache")))
        patch.setenv("DUEL_DATA", str(tmp_path_factory.mktemp("data")))
        yield


@pytest.fixture
def few_custom_levels(monkeypatch):
    """Sets of 4 in place of 200, for ranges of one's own, in this process."""
    monkeypatch.setattr("duel_agents.evaluation.levels.sets.SET_SIZE", 4)
    monkeypatch.setattr("duel_agents.evaluation.levels.sets.SMALL_SET_SIZE", 2)


@pytest.fixture
def real_pictures(monkeypatch):
    from duel_agents.reports.charts import picture_bytes

    monkeypatch.setattr("duel_agents.reports.html.picture_bytes", picture_bytes)


@pytest.fixture
def two_test_levels(monkeypatch):
    """The two smallest in place of the 50 on which exploitability is measured, in this process."""
    from duel_agents.evaluation.levels import sets

    stored = copy.deepcopy(sets._stored())  # noqa: SLF001
    for difficulty, split in itertools.product(("easy", "hard"), sets.FIRST_LEVELS):
        stored[difficulty][split]["small"] = SMALLEST_LEVELS
    monkeypatch.setattr(sets, "_stored", lambda: stored)
