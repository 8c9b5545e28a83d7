"""A default run never ends clearly below its chain, and says how far it is from the best play."""

import json

import pytest

from duel_agents import Budget, Gain, evaluate
from duel_env import Matchup, load_heroes
from duel_training import export_run, load_agent, load_results, train
from duel_training.baselines.duel import Baselines
from duel_training.learning import imitation, rescue
from duel_training.learning.recipes import DUEL_RECIPES
from duel_training.problems.duel import DuelProblem
from duel_training.runs.rows import Label
from duel_training.sweeps.tasks import Task, run_built_in
from support import QUICK, ROOT, SMALL

LEAGUE = load_heroes(ROOT / "examples" / "league.csv")
LARGE = {"hero": LEAGUE["Gâchette"], "opponent": LEAGUE["Morgane"]}
BUDGET = QUICK.but(grid_states=20_000, fights=4_000)


@pytest.fixture
def failing_recipe(monkeypatch):
    """A default run that learns next to nothing, and a short lesson."""
    recipe = DUEL_RECIPES["ppo"].but(steps=256, settings={"learning_rate": 1e-9})
    monkeypatch.setattr(DuelProblem, "recipes", DUEL_RECIPES | {"ppo": recipe})
    monkeypatch.setattr(imitation, "_ROUNDS", 3)
    monkeypatch.setattr(imitation, "_TURNS_A_ROUND", 30)
    monkeypatch.setattr(imitation, "_UPDATES_A_ROUND", 100)


def report_of(run):
    return (run / "report.html").read_text().replace("&#39;", "'").replace("&#x27;", "'")


@pytest.mark.usefixtures("failing_recipe")
def test_a_lost_run_is_taught_by_the_solver_and_says_so(tmp_path):
    results = train(**LARGE, out=tmp_path, budget=BUDGET)
    assert results.help.source == "solver"
    assert results.help.unhelped.score + 0.05 < results.chain_score < results.agent_score
    assert "The agent had help" in report_of(tmp_path)
    again = evaluate(load_agent(tmp_path), fights=4_000)
    assert again.score == pytest.approx(results.agent_score, abs=0.03)
    assert export_run(tmp_path, budget=BUDGET).help == results.help


@pytest.mark.usefixtures("failing_recipe")
def test_where_the_solver_cannot_help_the_agent_plays_as_the_chain(tmp_path, monkeypatch):
    monkeypatch.setattr(rescue, "imitate_agent", lambda *_: None)
    results = train(**SMALL, out=tmp_path, budget=BUDGET)
    assert results.help.source == "chain"
    assert results.agent_score == pytest.approx(results.chain_score, abs=0.002)
    assert evaluate(load_agent(tmp_path)).score == pytest.approx(results.agent_score)
    assert "set to play the best chain found" in report_of(tmp_path)


@pytest.mark.usefixtures("failing_recipe")
@pytest.mark.parametrize(
    "choice", [{"steps": 256}, {"settings": {"gamma": 0.9}}, {"export": False}]
)
def test_a_run_with_choices_of_its_own_takes_no_help(tmp_path, monkeypatch, choice):
    monkeypatch.setattr(
        "duel_training.trainers.duel.rescue", lambda *_, **__: pytest.fail("it took help")
    )
    train(**SMALL, out=tmp_path, budget=BUDGET, **choice)
    assert not json.loads((tmp_path / "run.json").read_text())["may_take_help"]


@pytest.mark.usefixtures("failing_recipe")
def test_a_benchmark_takes_no_help():
    task = Task("small", Matchup.of(**SMALL), "basic", 256, 0, {}, lambda *_: None, BUDGET)
    agent = run_built_in("ppo", task)
    assert evaluate(agent, **SMALL).score < evaluate("att(100%)", **SMALL).score - 0.05


def test_a_run_on_large_heroes_says_how_far_it_is_at_least_from_perfect_play(tmp_path):
    results = train(**LARGE, steps=256, out=tmp_path, budget=BUDGET)
    best = results.row(Label.BEST_ON_A_GRID).result
    assert (results.best_response_method, results.best_response_score) == ("grid", best.score)
    assert best.score == pytest.approx(0.856, abs=0.025) and results.help is None
    least = Gain.between(results.row(Label.AGENT).result, best).ci95[0]
    assert f"the agent is at least {least:.3f} below perfect play" in report_of(tmp_path)
    assert all(row.regret is None for row in results.rows)


def test_the_stopping_rule_of_large_heroes_aims_at_the_grids_score():
    baselines = Baselines(Matchup.of(**LARGE), seed=0, budget=BUDGET)
    assert baselines.ceiling() == pytest.approx(0.856, abs=0.025)


def test_results_stored_without_the_two_fields_have_them_from_their_table(tmp_path):
    results = train(**SMALL, steps=256, out=tmp_path, budget=BUDGET)
    stored = json.loads((tmp_path / "results.json").read_text())
    del stored["best_response_score"], stored["best_response_method"], stored["help"]
    (tmp_path / "results.json").write_text(json.dumps(stored))
    loaded = load_results(tmp_path)
    assert loaded.best_response_method == "exact"
    assert loaded.best_response_score == pytest.approx(results.best_response_score)


@pytest.mark.slow
def test_a_lesson_of_full_length_brings_an_untrained_network_near_the_grid(tmp_path, monkeypatch):
    recipe = DUEL_RECIPES["ppo"].but(steps=4_096, settings={"learning_rate": 1e-9})
    monkeypatch.setattr(DuelProblem, "recipes", DUEL_RECIPES | {"ppo": recipe})
    heroes = {"hero": LEAGUE["Miasme"], "opponent": LEAGUE["Le Colosse"]}
    results = train(**heroes, out=tmp_path, budget=Budget(fights=10_000, search_turns=10_000_000))
    assert results.help.source == "solver" and results.chain_score < 0.11
    assert results.agent_score > results.best_response_score - 0.04 > 0.2
