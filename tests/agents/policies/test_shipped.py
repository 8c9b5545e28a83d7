"""The package's own data is for this game, and a fork that changes the game is told so."""

import json
import os
import shutil
import subprocess
import sys

import numpy as np
import pytest

from duel_agents.policies.network import Network
from duel_agents.policies.shipped import game_record, require_same_game
from duel_env import InputError
from support import ROOT

USES = """
import duel_agents, duel_env

uses = {
    "generalist": duel_agents.generalist,
    "minimax": duel_agents.minimax,
    "test levels": lambda: duel_agents.evaluate_levels(fights=1),
    "other levels": lambda: duel_agents.label_levels([0], difficulty={"hero": {"hp": 3}}, rows=1),
}
for name, use in uses.items():
    try:
        use()
        print(name, "works")
    except duel_env.InputError as error:
        print(name, "is refused:", error)
"""


def changed(**changes):
    return json.dumps(json.loads(game_record()) | changes)


def test_each_kind_of_change_is_named():
    record = json.loads(game_record())
    how = {"data": "the data", "command": "make it"}
    require_same_game(game_record(), is_network=True, **how)
    with pytest.raises(InputError, match=r"powers are not the same \(padawan\).*`make it`"):
        require_same_game(changed(powers=record["powers"][:-1]), **how)
    with pytest.raises(InputError, match="other fights"):
        require_same_game(changed(fights="0"), **how)
    other_observations = changed(observations=[mean + 0.001 for mean in record["observations"]])
    require_same_game(other_observations, **how)
    with pytest.raises(InputError, match="other observations"):
        require_same_game(other_observations, is_network=True, **how)


def test_a_network_is_saved_with_the_game_that_it_was_made_for(tmp_path):
    one = np.ones(1, np.float32)
    Network(np.arange(1), one, one, [(one[None], one)]).save(tmp_path / "net.npz")
    assert np.load(tmp_path / "net.npz")["game"].item() == game_record()
    assert Network.load(tmp_path / "net.npz", name="net")(np.zeros((1, 1), np.float32)) == 2


@pytest.mark.slow
def test_a_fork_with_one_rule_changed_is_refused_the_data(tmp_path):
    ignored = shutil.ignore_patterns("__pycache__")
    shutil.copytree(ROOT / "duel_env", tmp_path / "duel_env", ignore=ignored)
    shutil.copytree(ROOT / "agents" / "duel_agents", tmp_path / "duel_agents", ignore=ignored)
    rules = tmp_path / "duel_env" / "duel" / "engine" / "late_powers.py"
    assert "2 * me.life < me.hp" in rules.read_text()  # When a Hypnotist acts.
    rules.write_text(rules.read_text().replace("2 * me.life < me.hp", "3 * me.life < me.hp"))
    environment = os.environ | {"PYTHONPATH": str(tmp_path)}
    told = subprocess.check_output([sys.executable, "-c", USES], cwd=tmp_path, env=environment)
    generalist, minimax, test_levels, other_levels = told.decode().splitlines()
    assert "is refused" in generalist and "`make generalist`" in generalist
    assert "is refused" in minimax and "`make minimax`" in minimax
    assert "is refused" in test_levels and "`make test-levels`" in test_levels
    assert other_levels == "other levels works"
