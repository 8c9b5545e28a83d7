"""The cut-off fits the heroes, and never decides in silence."""

import signal
import subprocess
import sys
import time
from dataclasses import replace

import pytest

from duel_agents import (
    Budget,
    best_chain,
    evaluate,
    fight,
    league,
    skirmish,
    tournament,
)
from duel_agents.simulation import scripted
from duel_agents.simulation.horizon import cut_off
from duel_env import Matchup, roster
from duel_env.skirmish import Teams
from support import LONG_FIGHT, QUICK, SMALL, Fixed, hero, small

WALL = small(name="Wall", behaviour="def(100%)")


def test_the_roster_keeps_500_turns():
    assert {cut_off(Matchup.of(a, list(roster())).pairings, Budget()) for a in roster()} == {500}


def test_a_long_fight_is_played_to_its_end():
    assert (
        evaluate(**LONG_FIGHT).score
        == evaluate(Fixed(1, 0, 0, 0), fights=20, **LONG_FIGHT).score
        == 1
    )
    assert tournament(LONG_FIGHT.values(), fights=50).ranking[0].result.score == 1
    assert fight(**LONG_FIGHT).outcome == "win"
    assert best_chain(budget=QUICK.but(fights=200), **LONG_FIGHT).score == 1


def test_a_cut_off_that_is_set_is_kept_and_shown():
    score = evaluate(max_turns=100, fights=50, **LONG_FIGHT)
    assert (score.score, score.cut_off) == (0.5, 1) and "100% of them truncated" in str(score)
    result = tournament([*LONG_FIGHT.values(), SMALL["hero"]], max_turns=100, fights=50)
    assert result.to_json()["cut_off"] == [{"entrant": "Ogre", "opponent": "Troll", "share": 1}]


def test_auto_gives_up_on_a_solve_that_proves_slow():
    sheet = {"hp": 12, "damage": 2, "armour": 3, "mana_speed": 3}
    a = hero("healing", behaviour="def(90%) charge(80%) att(100%)", **sheet)
    limited = Budget(sweep_limit=10**7, fights=50)
    assert evaluate(hero=a, opponent=a, budget=limited).method == "simulate"
    assert evaluate(budget=limited, **SMALL).method == "exact"


def test_long_fights_get_fewer_unless_a_number_is_asked():
    endless = {"hero": WALL, "opponent": WALL, "method": "simulate", "max_turns": 3_000}
    assert (evaluate(**endless).fights, evaluate(fights=12_345, **endless).fights) == (
        10_000,
        12_345,
    )
    assert evaluate(method="simulate", **SMALL).fights == 200_000
    idle = [{"class": "bard", "behaviour": "passe(100%)"}]
    assert skirmish.evaluate(Teams(idle, idle, max_rounds=1_500)).fights == 10_000


def test_a_fight_that_is_paused_goes_on_as_it_would_have(monkeypatch):
    whole = evaluate(method="simulate", fights=500, **SMALL)
    monkeypatch.setattr(scripted, "_TURNS_A_CALL", 3)
    assert evaluate(method="simulate", fights=500, **SMALL) == whole


def test_ctrl_c_ends_one_endless_fight():
    code = """
import duel_agents
how = {"opponent_policy": "def(100%)", "method": "simulate", "fights": 1}
duel_agents.evaluate("def(100%)", **how)
print(flush=True)
duel_agents.evaluate("def(100%)", max_turns=2**31 - 1, **how)
"""
    with subprocess.Popen(
        [sys.executable, "-c", code],
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    ) as process:
        try:
            process.stdout.readline()
            time.sleep(0.5)
            process.send_signal(signal.SIGINT)
            assert b"KeyboardInterrupt" in process.communicate(timeout=10)[1]
        finally:
            process.kill()


def test_only_the_pairs_with_very_long_fights_get_fewer_in_a_tournament():
    field = [WALL, replace(WALL, name="Rock"), SMALL["hero"]]
    result = tournament(field, budget=Budget(max_turns=100_000, patience=0.01))
    assert (result.fights, result.most_fights) == (8, 1_000)
    assert "8 to 1,000 fights per pair" in str(result.report())
    assert result.ranking[1].result.score == pytest.approx(0.25)  # Each pair counts alike.


def test_heavy_armour_lengthens_the_cut_off():
    def turns(armour):
        tank = hero(hp=900, damage=20, mana_speed=20, armour=armour)
        return cut_off(Matchup.of(tank, tank).pairings, Budget())

    assert (turns(4), turns(40)) == (1_620, 16_200)


# Only a full fireball, which is rare, gets through the armour, and for one point.
TANK = small(name="Tank", hp=12, damage=0, armour=9, max_mana=1, behaviour="def(100%)")
DRIP = small(name="Drip", max_mana=9, mana_speed=1, behaviour="boule(45%) charge(100%)")


def test_a_stall_that_ends_in_the_long_run_is_no_draw():
    how = {"hero": TANK, "opponent": DRIP, "method": "simulate", "fights": 200}
    assert cut_off(Matchup.of(TANK, DRIP).pairings, Budget()) < 1_000
    assert evaluate(max_turns=1_000, **how).score > 0.49
    assert evaluate(**how).score < 0.01 > evaluate(**how | {"method": "exact"}).score
    assert tournament([TANK, DRIP], fights=200).ranking[0].result.score > 0.99


def test_a_stall_that_never_ends_gets_no_more_turns():
    assert evaluate(hero=WALL, opponent=WALL, method="simulate", fights=99).mean_turns == 500


def test_a_search_waits_for_a_win_that_takes_thousands_of_turns():
    own = small("jujitsu", name="Own", hp=3, damage=1, armour=9, behaviour="att(100%)")
    foe = small(name="Foe", hp=40, behaviour="att(1%) charge(50%) boule(100%)")
    [entry] = [e for e in league([own, foe], budget=Budget(fights=500)).heroes if e.name == "Own"]
    assert (str(entry.chain), entry.score) == ("def(100%)", 1) and entry.result.mean_turns > 3_000
