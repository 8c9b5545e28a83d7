"""A long fight is not a draw, in any score or search of either game."""

import warnings
from dataclasses import replace

import gymnasium as gym
import numpy as np
import pytest

from duel_agents import Budget, best_chain, evaluate, fight, league, skirmish, tournament
from duel_env import Hero, InputWarning, Matchup, Playbook, level, load_heroes, parallel_env, roster
from duel_env.duel.horizon import episode_horizon
from duel_env.skirmish import Teams, load_teams
from support import CASES, QUICK, Fixed, small

BRIEF = Budget(search_turns=20_000_000, patience=0.2)
HERMIT, MAGE = load_heroes(CASES / "stall-missed.csv").values()
# As those two, in 2,500 turns or so. The first wins by defending.
BRISK = {"hero": replace(HERMIT, hp=8), "opponent": replace(MAGE, hp=5), "method": "simulate"}


def entry(case, name):
    found = league(load_heroes(CASES / f"{case}.csv"), budget=BRIEF)
    return next(each for each in found.heroes if each.name == name)


@pytest.mark.parametrize("case", ["stall-missed", "stall-wins"])
def test_a_league_finds_a_chain_that_wins_very_slowly(case):
    hermit = entry(case, "Hermit")
    assert (str(hermit.chain), hermit.score, hermit.result.cut_off) == ("def(100%)", 1, 0)
    assert hermit.result.mean_turns == pytest.approx(36_000, rel=0.1)


def test_a_league_recommends_no_chain_that_loses_very_slowly():
    tank, mage = load_heroes(CASES / "stall-loses.csv").values()
    assert evaluate("def(100%)", hero=tank, opponent=mage, method="simulate").score == 0
    found = entry("stall-loses", "Tank")
    assert found.score == pytest.approx(0.32, abs=0.04) and not found.result.cut_off


def test_a_search_finds_it_for_heroes_too_large_to_solve():
    giants = {"hero": replace(HERMIT, hp=2_000), "opponent": replace(MAGE, hp=700)}
    found = best_chain(counters=False, budget=BRIEF, **giants)
    assert (str(found.chain), found.score) == ("def(100%)", 1) and found.outlook != "none wins"


def test_a_tournament_ranks_by_the_end_and_keeps_a_number_of_fights_that_is_given():
    result = tournament([MAGE, HERMIT.with_chain("def(100%)")], fights=300)
    first = result.ranking[0]
    assert (first.name, first.result.score, first.result.fights) == ("Hermit", 1, 300)


@pytest.mark.parametrize("agent", [Fixed([0, 1, 0, 0]), lambda _: 1], ids=["policy", "function"])
def test_a_policy_plays_to_the_end_too(agent):
    score = evaluate(agent, fights=40, **BRISK)
    assert (score.score, score.cut_off, score.fights) == (1, 0, 40) and score.mean_turns > 1_500


def test_fights_too_long_to_play_go_by_their_trend():
    titans = {"hero": replace(HERMIT, hp=59_000), "opponent": replace(MAGE, hp=70_000)}
    with pytest.warns(InputWarning, match="too long to play out"):
        assert evaluate("def(100%)", budget=Budget(patience=1e-3), **titans).score == 1


MENDING = Playbook.parse("if mana < 10: charge\nelse: def")


@pytest.mark.slow
def test_a_healer_whose_life_only_wanders_draws():
    sheet = {"hp": 200, "armour": 5, "max_mana": 10, "mana_speed": 5, "damage": 0}
    healer = small("healing", **sheet)
    pest = small(name="Pest", hp=200, armour=50, damage=1, behaviour="att(20%) def(100%)")
    where = {"hero": healer, "opponent": pest, "method": "simulate", "fights": 32}
    for seed in range(10):
        memory_mb = 1 if seed else None  # Without the solver, the sample alone must tell.
        score = evaluate(MENDING, seed=seed, memory_mb=memory_mb, **where)
        assert (score.score, score.cut_off) == (0.5, 1)


def test_one_fight_goes_on_while_life_is_being_lost():
    where = {"hero": BRISK["hero"], "opponent": BRISK["opponent"]}
    assert fight("def(100%)", **where).outcome == "win"
    assert fight("def(100%)", max_turns=50, **where).turns == 50
    assert fight("def(100%)", opponent_policy="def(100%)").turns == 500


def test_a_long_skirmish_is_played_out_unless_it_has_a_limit():
    teams = load_teams(CASES / "long-skirmish.yaml")
    found = skirmish.assess(teams, budget=QUICK)
    assert found.result.score < 0.002 and found.rounds == pytest.approx(160, abs=2)
    assert found.deaths[0].risk > 0.998
    assert skirmish.fight(teams).outcome == "loss"
    assert skirmish.evaluate(replace(teams, max_rounds=100), fights=99).score == 0.5


def test_a_skirmish_agent_plays_to_the_end_too():
    def attack(_, mask):
        return int(np.flatnonzero(mask)[:2][-1])

    score = skirmish.evaluate(load_teams(CASES / "long-skirmish.yaml"), attack, fights=6)
    assert (score.score, score.cut_off) == (0, 0)


def test_a_skirmish_search_prefers_a_slow_win_to_a_draw():
    ally = {"class": "gladiator", "life_points": 120, "behaviour": "passe(100%)"}
    teams = Teams([ally], [{"class": "gladiator", "life_points": 80, "behaviour": "passe(100%)"}])
    assert skirmish.evaluate(teams, fights=50).score == 0.5
    assert skirmish.evaluate(skirmish.improve_chains(teams, budget=QUICK), fights=50).score == 1


GIANTS = {"hero": replace(roster()["Squire"], hp=1_000), "opponent": replace(MAGE, hp=1_000)}


def test_an_episode_of_large_heroes_ends_by_a_death():
    env = gym.make("duel_env:Duel-v0", **GIANTS)
    env.reset(seed=0)
    while not any(ended := env.step(0)[2:4]):
        pass
    assert ended == (True, False)
    others = gym.make_vec("duel_env:Duel-v0", 2, **GIANTS), parallel_env(**GIANTS)
    assert {each.unwrapped.max_turns for each in others} == {env.unwrapped.max_turns}


def test_the_horizon_follows_the_pool_unless_it_was_given():
    fitted, given = (gym.make("duel_env:Duel-v0", max_turns=n).unwrapped for n in (None, 500))
    assert fitted.max_turns == 500
    for env in (fitted, given):
        env.set_pool(**GIANTS)
    assert fitted.max_turns > 10_000 and given.max_turns == 500


def test_the_roster_and_the_levels_keep_500_turns():
    levels = [level(n, difficulty) for n in range(500) for difficulty in ("easy", "hard")]
    everyone = Matchup.of(list(roster()), list(roster()))
    assert {episode_horizon(each.pairings) for each in [everyone, *levels]} == {500}


def test_a_healer_who_dies_only_of_rare_bad_luck_is_solved():
    attacker = Hero("A", 10, 5, 3, 2, 10, 1, "att(100%)")
    healer = Hero("B", 15, 5, 0, 4, 60, 1, "att(10%) def(100%)", ["healing", "always_ready"])
    first = tournament([healer, attacker]).ranking[0]
    assert (first.name, first.result.score, first.result.cut_off) == ("A", 1, 0)


def test_a_few_fights_are_played_out_before_a_trend_that_would_turn_is_trusted():
    attacker = Hero("A", 300, 5, 2, 3, 2, 1, "att(100%)")
    late = Hero("B", 250, 5, 2, 3, 2, 1, "att(0.05%) def(100%)", ["berserk"])
    with warnings.catch_warnings(action="error"):
        how = {"method": "simulate", "budget": Budget(patience=0.01, memory_mb=1e-3)}
        assert evaluate(hero=attacker, opponent=late, **how).score == 0


def test_the_horizon_allows_for_a_long_charge():
    slow, wall = (
        Hero("a", 20, 5, 1, 2, 40, 1, "charge(100%)"),
        Hero("b", 200, 5, 1, 40, 5, 1, "def(9%)"),
    )
    env = gym.make("duel_env:Duel-v0", hero=slow, opponent=wall)
    env.reset(seed=0)
    while not any(ended := env.step(2)[2:4]):
        pass
    assert ended == (True, False)


def test_the_losers_of_a_skirmish_that_goes_by_its_trend_die():
    sides = ([{"class": "gladiator", "life_points": life}] for life in (500_000, 400_000))
    with pytest.warns(InputWarning, match="too long to play out"):
        found = skirmish.assess(Teams(*sides), budget=Budget(fights=16))
    assert [found.result.win, *(each.risk for each in found.deaths)] == [1, 0, 1]
