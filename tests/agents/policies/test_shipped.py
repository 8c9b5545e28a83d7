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

NEW_EFFECT = """    me.life -= me.lost
    is_wounded = me.life > 0 and me.life < me.hp - 2
    if me.powers & ~me.spent & REGROWTH != 0 and me.move == DEFEND and is_wounded:
        me.life += 2
        me.healed += 2
        me.used |= REGROWTH"""

SOLVES = """
from duel_agents import evaluate
from duel_env import Hero

chain = "att(40%) def(25%) charge(50%) boule(100%)"
troll = Hero("Troll", 14, 6, 3, 2, 4, 3, chain, powers=["regrowth"])
knight = Hero("Knight", 15, 6, 3, 2, 5, 3, chain)
for hero, opponent in ((troll, knight), (knight, troll)):
    exact = evaluate(hero=hero, opponent=opponent, method="exact")
    print(exact.score, *evaluate(hero=hero, opponent=opponent, method="simulate").ci95)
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


def run_in_a_fork(folder, edits, program):
    """The lines that a program prints, in a copy of the package with `(file, old, new)` edits."""
    ignored = shutil.ignore_patterns("__pycache__")
    shutil.copytree(ROOT / "duel_env", folder / "duel_env", ignore=ignored)
    shutil.copytree(ROOT / "agents" / "duel_agents", folder / "duel_agents", ignore=ignored)
    for name, old, new in edits:
        path = folder / "duel_env" / "duel" / name
        assert old in path.read_text()
        path.write_text(path.read_text().replace(old, new, 1))
    environment = os.environ | {"PYTHONPATH": str(folder)}
    told = subprocess.check_output([sys.executable, "-c", program], cwd=folder, env=environment)
    return told.decode().splitlines()


@pytest.mark.slow
@pytest.mark.parametrize("once", [False, True])
def test_a_forks_new_power_that_heals_without_mana_is_solved(tmp_path, once):
    effect = NEW_EFFECT + "\n        me.spent |= REGROWTH" * once
    edits = [
        (
            "powers.py",
            '    PADAWAN = "padawan"',
            '    PADAWAN = "padawan"\n    REGROWTH = "regrowth"',
        ),
        ("engine/wounds.py", "\n\n\n@inlined", "\nREGROWTH = 1 << 19\n\n\n@inlined"),
        ("engine/wounds.py", "    me.life -= me.lost", effect),
        ("engine/traits.py", "| {", f"| {{Power.REGROWTH: Traits(heals=True, once={once}),"),
    ]
    for line in run_in_a_fork(tmp_path, edits, SOLVES):
        exact, low, high = map(float, line.split())
        assert 0.1 < exact < 0.99 and low - 0.003 < exact < high + 0.003


@pytest.mark.slow
def test_a_fork_with_one_rule_changed_is_refused_the_data(tmp_path):
    when_a_hypnotist_acts = "engine/late_powers.py", "2 * me.life < me.hp", "3 * me.life < me.hp"
    told = run_in_a_fork(tmp_path, [when_a_hypnotist_acts], USES)
    generalist, minimax, test_levels, other_levels = told
    assert "is refused" in generalist and "`make generalist`" in generalist
    assert "is refused" in minimax and "`make minimax`" in minimax
    assert "is refused" in test_levels and "`make test-levels`" in test_levels
    assert other_levels == "other levels works"
