import shutil

import numpy as np
import pytest
from sb3_contrib import MaskablePPO

from duel_agents.skirmish import evaluate, fight, improve_chains
from duel_env import InputError
from duel_env.skirmish import Teams, load_teams
from duel_env.skirmish.engine.actions import TOKENS
from duel_training import load_agent, load_results, make_sb3_env, report_of, skirmish
from duel_training.export.literal_chains import chain_from_choices
from support import FIXTURES, QUICK

# The lone ally outclasses the enemy, but its sheet runs away.
COWARD = Teams(
    [{"class": "templar", "behaviour": "fuite(100%)", "bonus": 20}], [{"class": "ranger"}]
)


def test_choices_become_a_chain():
    chosen = ["garde"] * 2 + ["soin"] * 3 + ["att"] * 4 + ["passe"]
    legal = np.ones((10, len(TOKENS)), bool)
    legal[6:, TOKENS.index("soin")] = False
    chain = chain_from_choices(np.array([TOKENS.index(t) for t in chosen]), legal, {"garde"})
    # Heal: 3 of the 4 choices where it was legal and no guard was chosen. Attack: 4 of the 5 left.
    assert str(chain) == "garde(20%) soin(75%) att(80%) passe(100%)"


@pytest.mark.slow
def test_the_search_beats_both_baselines_on_the_boss():
    improved = improve_chains("boss", actions=4e7)
    assert evaluate(improved, fights=30_000, seed=1).ci95[0] > 0.705 + 0.005


def test_the_search_drops_the_links_that_earn_nothing():
    foe = [{"class": "assassin", "behaviour": "att(100%)"}]
    wordy = Teams(
        [{"class": "gladiator", "behaviour": "att_2(100%) att(40%) att(100%) fuite(5%)"}], foe
    )
    [ally] = improve_chains(wordy, actions=2e7).allies
    tokens = [token for token, _ in ally.behaviour.links]
    assert len(set(tokens)) == len(tokens) and ally.behaviour.links[-1] == ("att", 100)


def test_a_run(tmp_path):
    results = skirmish.train(COWARD, steps=30_000, out=tmp_path / "run", budget=QUICK)
    assert results.rows[0].result.score == 0
    assert min(results.agent_score, results.chain_score, results.literal_score) > 0.7
    exported = load_teams(tmp_path / "run" / "teams.json")
    assert str(exported.allies[0].behaviour) == results.chains[0]["behaviour"]
    agent = skirmish.load_agent(tmp_path / "run")
    assert agent.teams == COWARD and "Templar attacks" in str(fight(COWARD, agent))
    with pytest.raises(InputError, match="this is a skirmish run"):
        load_agent(tmp_path / "run")


def test_plain_maskable_ppo_trains_on_the_adapter():
    env = make_sb3_env(4, env_id="duel_env:Skirmish-v0", teams=COWARD)
    model = MaskablePPO("MlpPolicy", env, n_steps=16, seed=0).learn(64)
    assert evaluate(COWARD, model, fights=7).fights == 7


def test_a_format_1_run_still_opens(tmp_path):
    copy = shutil.copytree(FIXTURES / "skirmish-run-format-1", tmp_path / "run")
    low, high = evaluate(COWARD, skirmish.load_agent(copy), fights=2_000).ci95
    assert low - 0.02 < load_results(copy).agent_score < high + 0.02


def test_its_report_takes_the_chains_score_from_their_row_wherever_that_is():
    results = load_results(FIXTURES / "skirmish-run-format-1")
    chains, last = results.row("exported chains").result, results.rows[-1].result
    assert chains.interval != last.interval
    assert f"a search, score {chains.score:.3f} ({chains.interval})" in str(report_of(results))
