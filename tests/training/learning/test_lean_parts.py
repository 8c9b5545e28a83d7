"""Our optimiser and our rollout buffer learn exactly as the stock ones do, with less overhead."""

import subprocess
import sys

import pytest
import torch
from stable_baselines3.common.buffers import RolloutBuffer

from duel_agents import Budget
from duel_agents.policies.duel import as_player
from duel_env import Matchup
from duel_training.baselines.duel import Baselines
from duel_training.learning import models
from duel_training.learning.chain_policies import learn_chains
from duel_training.learning.learner import Learner
from duel_training.problems.duel import DuelProblem
from duel_training.runs.results import StageLabel
from support import QUICK, SMALL

TRAIN_AND_RESUME = """
import sys
from duel_training import train

for resume in (False, True):
    train(steps=2_000, out=sys.argv[1], resume=resume, export=False)
print("torch._dynamo" in sys.modules)
"""


@pytest.mark.parametrize(
    ("algo", "settings"),
    [("ppo", {"n_envs": 6, "n_steps": 10, "batch_size": 20, "n_epochs": 2}), ("a2c", {})],
)
def test_the_weights_are_those_of_stock_adam_and_the_stock_buffer(monkeypatch, algo, settings):
    def weights():
        problem = DuelProblem.of(Matchup.of(**SMALL), "basic", QUICK)
        learner = Learner.new(problem, algo=algo, steps=1_200, overrides=settings)
        learner.learn()
        return learner.agent.get_parameters()

    lean = weights()
    monkeypatch.setattr(models, "LeanAdam", torch.optim.Adam)
    monkeypatch.setattr(models, "LeanRolloutBuffer", RolloutBuffer)
    stock = weights()
    torch.testing.assert_close(lean["policy"], stock["policy"], rtol=0, atol=0)
    assert lean["policy.optimizer"]["param_groups"] == stock["policy.optimizer"]["param_groups"]


@pytest.mark.slow
def test_a_run_never_imports_the_compiler_of_pytorch(tmp_path):
    command = [sys.executable, "-c", TRAIN_AND_RESUME, str(tmp_path / "run")]
    assert subprocess.check_output(command, text=True).strip() == "False"


@pytest.mark.slow
@pytest.mark.parametrize("scenario", ["first-duel", "mind-games"])
def test_the_first_chain_policy_comes_close_enough_to_spare_the_others(scenario):
    matchup = Matchup.of(scenario=scenario)
    problem = DuelProblem.of(matchup, "basic", Budget())
    uniform = as_player(lambda _: [0.25] * 4)
    chains = learn_chains(problem, Baselines(matchup, 0, Budget()), uniform)
    assert list(chains) == [StageLabel.FREQUENCIES, StageLabel.FROM_FREQUENCIES]
