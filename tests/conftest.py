import json

import pytest
from hypothesis import HealthCheck, settings
from typer.testing import CliRunner

from support import SMALL

settings.register_profile(
    "seeded",
    derandomize=True,
    database=None,
    deadline=None,
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("seeded")


@pytest.fixture(scope="module")
def short_searches():
    """Smaller budgets, for the tests that are about something other than a search's quality."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("duel_agents.search.best_chain.SEARCH_TURNS", 3e6)
        patch.setattr("duel_agents.search.best_chain.COUNTER_TURNS", 2e6)
        patch.setattr("duel_agents.search.best_chain.DEFAULT_FIGHTS", 10_000)
        patch.setattr("duel_agents.search.robust_chain._ROUND_TURNS", 5e6)
        patch.setattr("duel_agents.search.robust_chain.COUNTER_TURNS", 3e6)
        patch.setattr("duel_agents.search.hill_climbing._GRID_STEPS", 3)
        patch.setattr("duel_agents.search.hill_climbing._CLOUD", 12)
        patch.setattr("duel_agents.solver.size._QUICK_JOB_TRANSITIONS", 20e6)
        patch.setattr("duel_training.duel.finish.chain_policy_steps", lambda steps: 64)
        patch.setattr("duel_training.duel.plot_data._LANDSCAPE_STEPS", 3)
        patch.setattr("duel_training.duel.export.SEARCH_TURNS", 3e6)
        patch.setattr("duel_training.duel.plot_data._LANDSCAPE_FIGHTS", 100)
        patch.setattr("duel_training.duel.curriculum._CURVE_FIGHTS", 50)
        patch.setattr("duel_training.skirmish.pipeline._CURVE_FIGHTS", 16)
        patch.setattr("duel_training.skirmish.finish.SEARCH_ACTIONS", 5e5)
        patch.setattr("duel_training.skirmish.finish.DEFAULT_FIGHTS", 5_000)
        patch.setattr("duel_training.skirmish.finish.AGENT_FIGHTS", 200)
        yield


@pytest.fixture
def duel(tmp_path, monkeypatch):
    """Run the command in an empty folder. With --json, return what it printed, parsed."""
    from duel_cli.app import app

    monkeypatch.chdir(tmp_path)

    def run(*arguments, code=0, typed=None):
        result = CliRunner().invoke(app, list(map(str, arguments)), typed, catch_exceptions=False)
        assert result.exit_code == code, result.output
        return json.loads(result.stdout) if "--json" in arguments and code == 0 else result

    return run


@pytest.fixture
def small_duel(tmp_path):
    """The options for a matchup that solves in an instant."""
    path = tmp_path / "small.json"
    path.write_text(json.dumps([hero.to_mapping() for hero in SMALL.values()]))
    return "--heroes", path, "--hero", "Imp", "--opponent", "Elf"
