from dataclasses import replace
from types import SimpleNamespace

import pytest
import torch

from duel_agents import best_response, evaluate
from duel_env import InputError
from duel_training import load_agent, train
from duel_training.learning import recipes
from duel_training.learning.early_stopping import review, share_left
from duel_training.runs.logs import STEPS, final_step
from support import QUICK, SMALL

RUN, MOST = SimpleNamespace(steps=2_000), 1_000_000


def log_of(scores, optimum):
    rows = []
    for number, score in enumerate(scores, 1):
        rows.append({STEPS: 100 * number, "rollout/ep_rew_mean": 2 * score - 1})
        rows[-1] |= review(RUN, rows, optimum)
    return rows


def test_a_level_score_near_perfect_play_brings_the_end_forward():
    rows = log_of([0.3, 0.5, 0.56, 0.58, 0.583, 0.59], lambda: 0.6)
    assert final_step(RUN, rows[:4]) == 2_000 and final_step(RUN, rows) == 700
    assert [share_left(RUN, rows, steps) for steps in (500, 600, 700)] == [0.75, 0.375, 0]


def test_a_plateau_far_from_perfect_play_does_not_and_is_solved_once():
    solves = []
    rows = log_of([0.45] * 19, lambda: solves.append(1) or 0.52)
    assert final_step(RUN, rows) == 2_000 and solves == [1]


def test_a_nearly_sure_win_needs_no_solver():
    assert final_step(RUN, log_of([0.99, 0.99], None)) == 300


def test_an_agent_that_wins_only_while_it_samples_goes_on():
    rows = []
    for number in (1, 2, 3):
        rows.append({STEPS: 100 * number, "rollout/ep_rew_mean": 1.0, "eval/score_high": 0.52})
        rows[-1] |= review(RUN, rows, None)
    assert final_step(RUN, rows) == 2_000


@pytest.fixture
def short_default(monkeypatch):
    monkeypatch.setitem(
        recipes.DUEL_RECIPES, "ppo", replace(recipes.DUEL_RECIPES["ppo"], steps=MOST)
    )


def test_a_default_run_stops_early_and_alike_after_a_resume(tmp_path, short_default):
    whole = train(out=tmp_path / "whole", budget=QUICK, **SMALL)
    agent = load_agent(tmp_path / "whole")
    assert whole.steps == whole.curve[-1].steps < 0.8 * MOST and not whole.warnings
    assert whole.stopped_early
    assert best_response(**SMALL).score - evaluate(agent).score < 0.02
    assert agent.model.policy.optimizer.param_groups[0]["lr"] < 5e-3 / 3

    def break_in_the_last_stretch(learning, _):
        if learning["self"].num_timesteps > whole.steps - MOST / 40:
            raise KeyboardInterrupt
        return True

    with pytest.raises(KeyboardInterrupt):
        train(out=tmp_path / "broken", callback=break_in_the_last_stretch, export=False, **SMALL)
    with pytest.raises(InputError, match="keeps its steps"):
        train(out=tmp_path / "broken", resume=True, steps=MOST)
    assert train(out=tmp_path / "broken", resume=True, export=False).curve[-1].steps == whole.steps
    resumed = load_agent(tmp_path / "broken").model.policy.parameters()
    assert all(map(torch.equal, resumed, agent.model.policy.parameters()))


def test_steps_that_are_given_are_all_taken(tmp_path, monkeypatch, short_curves):
    monkeypatch.setattr("duel_training.learning.early_stopping._MOST_REGRET", 1)
    monkeypatch.setattr("duel_training.learning.early_stopping._MOST_CHANGE", 1)
    assert train(steps=20_000, out=tmp_path / "run", export=False, **SMALL).steps >= 20_000
