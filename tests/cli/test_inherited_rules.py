"""A run or a solver's agent brings its house rules to every command and function."""

import shutil
from pathlib import Path

import gymnasium as gym
import pytest
from gymnasium.envs.registration import EnvSpec

import duel_agents
from duel_env import InputError, Matchup, Rules, load_heroes
from duel_training import export_run, load_agent, train, train_levels
from support import CASES, QUICK, SMALLEST_LEVELS

pytestmark = pytest.mark.usefixtures("two_test_levels", "short_curves")

FILE = CASES / "wall-and-mage.csv"
WALL = {"heroes": load_heroes(FILE), "hero": "Wall", "opponent": "Mage"}
NAMED = f"--heroes {FILE.name} --hero Wall --opponent Mage"
HOUSE = {"armour_rounding": "up", "critical_one_in": 5}
SHORT = {"steps": 200, "settings": {"trunk": [8]}, "export": False, "budget": QUICK}
# The exact score of Wall's own chain, by how armour rounds.
ROUNDED_UP, ROUNDED_DOWN = 0.0006, 0.3172


@pytest.fixture(scope="module")
def made(tmp_path_factory):
    """A folder with runs and a solver's agent. All but `plain` have the house rules."""
    folder = tmp_path_factory.mktemp("made")
    shutil.copy(FILE, folder)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("duel_training.learning.learner._LOG_ROWS", 2)
        train(**WALL, rules=HOUSE, out=folder / "house", **SHORT)
        train(**WALL, rules={"critical_one_in": 5}, out=folder / "plain", **SHORT)
    duel_agents.best_response(**WALL, rules=HOUSE).save(folder / "solved.npz")
    return folder


@pytest.fixture
def run(duel, made, tmp_path):
    """Run a command line beside a copy of what was made."""
    shutil.copytree(made, tmp_path, dirs_exist_ok=True)
    return lambda line, **options: duel(*line.split(), **options)


def sheet_score(found):
    return next(each["score"] for each in found["ranking"] if each["name"] == "sheet")


def test_a_tournament_is_played_under_the_rules_of_its_run(run):
    line = f"tournament {NAMED} --agent house --fights 20000"
    assert sheet_score(run(f"{line} --json")) == pytest.approx(ROUNDED_UP, abs=0.001)
    assert "House rules: armour_rounding=up, critical_one_in=5." in run(line).stdout
    set_back = run(f"{line} --rule armour_rounding=down --json")
    assert sheet_score(set_back) == pytest.approx(ROUNDED_DOWN, abs=0.01)
    assert set_back["rules"] == {"critical_one_in": 5}


@pytest.mark.parametrize(
    "line",
    [
        "evaluate --agent house",
        "evaluate --agent solved.npz",
        f"evaluate --agent solved.npz {NAMED}",
        "evaluate --agent house --scenario quick-draw --method simulate",
        "evaluate --agent house --level 3 --difficulty easy",
        "evaluate --agent house --levels easy --num-levels 1 --fights 2",
        "evaluate --against house",
        "evaluate --against house --scenario quick-draw --method simulate",
        "evaluate --agent best-response --against house",
        "exploitability --agent house",
        "exploitability --agent house --levels easy",
        "explain --agent house",
        "fight --agent house --scenario quick-draw",
        pytest.param("distill --agent house --lines 1", marks=pytest.mark.slow),
        "solve best-response --agent house",
        pytest.param("solve best-chain --against house --no-counters", marks=pytest.mark.slow),
        "solve nash --agent house",
        pytest.param("what-if --against house --change hp=+1", marks=pytest.mark.slow),
        f"tournament {FILE.name} --hero Wall --agent solved.npz",
        "tournament --cross-play --chain att(100%) --agent house --agent nash --fights 20",
        "tournament --cross-play --scenario quick-draw --chain att(100%) --agent house --fights 20",
        "train --against house --steps 200 --no-export",
    ],
)
def test_every_command_inherits(run, line):
    assert run(f"{line} --json")["rules"] == HOUSE


def test_play_and_a_checkpoint_inherit(run):
    assert "armour_rounding=up" in run("play --against house", typed="q\n").stdout
    checkpoint = min(Path("house/checkpoints").iterdir())
    assert run(f"evaluate --agent {checkpoint} --json")["rules"] == HOUSE


@pytest.mark.parametrize(
    "line",
    [
        "evaluate --agent house",
        f"evaluate --agent house {NAMED}",
        "evaluate --against house",
        "evaluate --agent house --levels easy --num-levels 1 --fights 2",
        "exploitability --agent house",
        "tournament --cross-play --agent house --chain att(100%) --fights 20",
    ],
)
def test_a_flag_or_a_file_changes_only_what_it_names(run, line):
    added = run(f"{line} --rule healing_divisor=3 --json")
    assert added["rules"] == HOUSE | {"healing_divisor": 3}
    Path("rules.yaml").write_text("Armour rounding: down\n")
    assert run(f"{line} --rules rules.yaml --json")["rules"] == {"critical_one_in": 5}
    assert "rules" not in run(f"{line} --rules rules.yaml --rule critical_one_in=7 --json")


@pytest.mark.parametrize(
    "line",
    [
        "evaluate --agent house --against plain --method simulate",
        f"tournament {NAMED} --agent house --agent plain --fights 20",
        "tournament --cross-play --agent house --agent plain --fights 20",
    ],
)
def test_agents_that_disagree_need_a_ruling(run, line):
    told = run(f"{line} --rule healing_divisor=3", code=2).stderr
    assert "armour_rounding, which is up for 'house', down for 'plain'" in told
    assert "--rule armour_rounding=up" in told and "critical_one_in" not in told
    assert run(f"{line} --rule armour_rounding=up --json")["rules"] == HOUSE


@pytest.mark.parametrize("again", ["", NAMED])
def test_a_run_resumes_with_one_of_its_rules_repeated(run, again):
    line = f"train --resume --out house --no-export {again}"
    assert run(f"{line} --rule critical_one_in=5 --json")["rules"] == HOUSE
    assert "keeps its rules" in run(f"{line} --rule armour_rounding=down", code=2).stderr


def test_a_run_against_another_resumes_under_the_rules_that_it_settled(run):
    line = "train --against house --out second --no-export"
    run(f"{line} --steps 200 --rule armour_rounding=down")
    assert run(f"{line} --resume --json")["rules"] == {"critical_one_in": 5}
    agents = {"second": load_agent("second"), "plain": load_agent("plain")}
    assert duel_agents.cross_play(agents, fights=20).rules == Rules(critical_one_in=5)


@pytest.mark.slow
def test_a_run_on_levels_brings_its_rules(run):
    train_levels("easy", self_play=True, rules=HOUSE, out="levels", **SHORT)
    assert run(f"evaluate --agent levels {NAMED} --json")["rules"] == HOUSE
    assert run("exploitability --agent levels --json")["rules"] == HOUSE
    resumed = run("train --resume --out levels --no-export --rule critical_one_in=5 --json")
    assert resumed["rules"] == HOUSE


def test_the_library_inherits_in_both_seats(made):
    agent = load_agent(made / "house")
    assert duel_agents.explain(agent, **WALL, budget=QUICK).to_json()["rules"] == HOUSE
    assert duel_agents.fight(opponent_policy=agent, **WALL).to_json()["rules"] == HOUSE
    entrants = {"sheet": None, "run": agent}
    assert duel_agents.tournament(["Monk"], hero="Monk", players=entrants).rules == Rules(**HOUSE)
    assert duel_agents.cross_play(entrants, hero="Monk", fights=20).rules == Rules(**HOUSE)
    with pytest.raises(InputError, match="armour_rounding"):
        duel_agents.evaluate(agent, opponent_policy=load_agent(made / "plain"), **WALL)


def test_the_library_inherits_on_levels(made):
    agent = load_agent(made / "house")
    levels = {"difficulty": "easy", "levels": SMALLEST_LEVELS[:1]}
    assert duel_agents.evaluate_levels(agent, fights=2, **levels).rules == Rules(**HOUSE)
    found = duel_agents.evaluate_exploitability(agent, rules={"critical_one_in": 7}, **levels)
    assert found.rules == Rules(armour_rounding="up")


def test_a_mapping_changes_rules_and_whole_ones_replace_them(made):
    agent = load_agent(made / "house")

    def rules_of(**where):
        return duel_agents.fight(agent, **where).to_json().get("rules", {})

    for where in ({}, WALL, {"scenario": agent.matchup}):
        assert rules_of(rules={"armour_rounding": "down"}, **where) == {"critical_one_in": 5}
        assert rules_of(rules=Rules(healing_divisor=3), **where) == {"healing_divisor": 3}
    assert rules_of(scenario=Matchup.of(**WALL)) == {}
    with pytest.raises(InputError, match="keeps its rules"):
        export_run(made / "house", rules=Rules(armour_rounding="up"))


def test_a_spec_still_holds_all_the_rules_of_its_environment():
    env = gym.make("duel_env:Duel-v0", scenario=Matchup.of(rules=HOUSE), rules=Rules())
    assert gym.make(EnvSpec.from_json(env.spec.to_json())).unwrapped.rules == Rules()
