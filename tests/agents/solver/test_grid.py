"""The solver on a grid: its interpolation, its agents, and what it says of them."""

import json
import pickle
from dataclasses import replace

import numpy as np
import pytest

from duel_agents import (
    Budget,
    GridNash,
    GridResponse,
    TableAgent,
    TooLargeError,
    best_response,
    distill,
    evaluate,
    exploitability,
    generalist,
    nash,
)
from duel_agents.solver import space as spaces
from duel_agents.solver.grid import LIFE, OPPONENT_LIFE, complete_grid
from duel_agents.solver.grid_solver import respond_on_grid
from duel_agents.solver.policy_iteration import best_moves
from duel_agents.solver.resolution import RESPONSE, grid_spaces
from duel_agents.solver.turn_ahead import corners_of
from duel_env import Chain, InputError, Matchup, Move, Power, load_heroes
from duel_env.duel.envs.arena import Arena
from support import QUICK, ROOT, SMALL, THREE_LINES, hero, small

LEAGUE = load_heroes(ROOT / "examples" / "league.csv")
LARGE = {"hero": LEAGUE["Gâchette"], "opponent": LEAGUE["Morgane"]}
COARSE = Budget(grid_states=20_000, fights=4_000)
MEDIUM = {"hp": 24, "max_mana": 9, "mana_speed": 6}  # 57,600 states, and a die of over 4 faces.


def states_met(matchup, fights=40, turns=25):
    """The fighters and the full observations of fights between the sheets' chains."""
    arena = Arena(matchup.played_by(None), fights)
    arena.start(0)
    fighters, seen = [], []
    for _ in range(turns):
        fighters.append(arena.fighters.take(arena.everyone, axis=0))
        seen.append(arena.observe(0, "full"))
        arena.play(arena.choices(), restart_at_once=True)
    return np.concatenate(fighters, dtype=fighters[0].dtype), np.concatenate(seen)


@pytest.fixture(scope="module")
def large():
    return best_response(**LARGE, method="grid", budget=COARSE)


@pytest.mark.parametrize("power", Power)
def test_a_grid_with_every_point_has_the_exact_values(power):
    matchup = Matchup.of(small(*{power, Power.HEALING}), small(*{power, Power.STUNNER}, hp=8))
    exact = best_response(scenario=matchup)
    grid = best_response(scenario=matchup, method="grid", budget=QUICK)
    _, seen = states_met(matchup)
    assert grid.estimate == pytest.approx(exact.score, abs=1e-12)
    assert grid.move_scores(seen[::5]) == pytest.approx(exact.move_scores(seen[::5]), abs=1e-8)
    assert evaluate(grid, method="exact").score == pytest.approx(exact.score, abs=1e-9)


def test_sharing_and_rough_values_change_nothing_where_every_outcome_is_a_point(monkeypatch):
    """The exact solver skips both, so here they are forced on it."""
    monkeypatch.setattr(spaces, "FACES", 0)
    [pairing] = Matchup.of(hero("healing", "berserk", **MEDIUM), hero(**MEDIUM)).pairings
    exact = spaces.StateSpace(pairing, Budget())
    forced = complete_grid(exact.start)._replace(is_complete=False)
    shared = spaces.StateSpace(pairing, Budget(), grid=forced)
    _, expected = best_moves(exact, pairing, Budget(), discount=0.999)
    _, values = best_moves(shared, pairing, Budget(), discount=0.999)
    assert not shared.is_exact and values == pytest.approx(expected, abs=1e-6)


def test_the_corners_of_a_state_have_its_lives_and_manas_as_their_mean():
    matchup = Matchup.of(LEAGUE["Égide"], LEAGUE["Le Colosse"])
    [space] = grid_spaces(matchup, RESPONSE, COARSE)
    fighters, _ = states_met(matchup, turns=120)
    slots, weights = corners_of(space.index, space.grid, fighters)
    corners = space.fighters(slots.ravel()).reshape(*slots.shape, 2)
    assert weights.min() >= 0 and (weights > 0).sum(axis=1).max() == 5
    for field in ("life", "mana", "stun_points"):
        assert np.einsum("sc,sct->st", weights, corners[field]) == pytest.approx(fighters[field])


def test_both_sides_of_each_threshold_are_points():
    """Berserk starts below a third and a quarter of the life, and Hypnotist below a half."""
    matchup = Matchup.of(hero("berserk", hp=1_200), hero("hypnotist", "padawan", hp=600))
    [space] = grid_spaces(matchup, RESPONSE, COARSE)
    assert {299, 300, 399, 400} <= set(space.grid.axes[LIFE])
    assert {149, 150, 199, 200, 299, 300} <= set(space.grid.axes[OPPONENT_LIFE])


@pytest.mark.parametrize("power", Power)
def test_a_coarse_grid_plays_near_the_optimum_with_every_power(power):
    rules = {"critical_multiplier": 2, "pestilence_from": "rolled"}
    foe = hero(power, name="B", **MEDIUM | {"hp": 22, "max_mana": 6})
    matchup = Matchup.of(hero("berserk", **MEDIUM), foe, rules=rules)
    exact = best_response(scenario=matchup)
    coarse = respond_on_grid(matchup, Budget(grid_states=exact.states // 5))
    score = evaluate(coarse, scenario=matchup, method="exact").score
    assert coarse.states < exact.states / 3
    assert exact.score - 0.02 < score <= exact.score + 1e-9


def test_a_hypnotist_may_erase_any_of_many_powers():
    many = "fatality", "pistol", "jujitsu", "wing_tsun", "born_mage", "equilibrium"
    matchup = Matchup.of(hero("hypnotist", hp=300), hero(*many, hp=300))
    [space] = grid_spaces(matchup, RESPONSE, COARSE)
    held = space.fighters(np.arange(0, space.slots, space.grid.cells))["powers"][:, 1]
    assert len(set(held)) == 1 + len(many)


def test_large_heroes_get_a_simulated_score_above_the_generalists(large):
    assert isinstance(large, GridResponse) and large.method == "grid"
    assert large.ci95[0] < large.score < large.ci95[1] and large.result.fights == 4_000
    assert large.score == evaluate(large, method="simulate", fights=4_000).score
    assert large.score == pytest.approx(0.856, abs=0.025)  # From a separate implementation.
    assert large.regret(generalist()) == pytest.approx(0.11, abs=0.04)
    assert large.lead_over(generalist()).is_clear_rise


def test_the_method_is_exact_unless_another_is_asked_for():
    for solve in (best_response, nash):
        with pytest.raises(TooLargeError, match='method="grid"'):
            solve(**LARGE)
        with pytest.raises(InputError, match="auto, exact"):
            solve(**SMALL, method="simulate")
        assert solve(**SMALL, method="auto").method == "exact"
        assert solve(**LARGE, method="auto", budget=COARSE).method == "grid"


def test_a_larger_budget_buys_a_finer_grid():
    def states(**limits):
        [space] = grid_spaces(Matchup.of(**LARGE), RESPONSE, Budget(**limits))
        return space.states

    assert 7_000 < states(grid_states=10_000) <= 10_000
    assert states(memory_mb=30) < states() <= 400_000 < states(memory_mb=8_000)


def test_the_number_of_threads_changes_nothing(large):
    alone = best_response(**LARGE, method="grid", budget=COARSE, workers=1)
    assert (alone.estimate, alone.score) == (large.estimate, large.score)


@pytest.mark.parametrize(
    "opponent_policy", [THREE_LINES, generalist()], ids=["playbook", "network"]
)
def test_a_response_to_a_policy_beats_the_response_to_its_sheet(opponent_policy, tmp_path):
    heroes = {"hero": hero(**MEDIUM), "opponent": hero(name="B", **MEDIUM)}
    matchup = Matchup.of(**heroes, opponent_policy=opponent_policy)
    respond_on_grid(matchup, COARSE).save(tmp_path / "agent.npz")
    loaded = TableAgent.load(tmp_path / "agent.npz")
    score = evaluate(loaded, scenario=matchup, method="exact").score
    assert score > best_response(scenario=matchup).score - 0.02
    assert score > evaluate(best_response(**heroes), scenario=matchup).score + 0.02


def test_a_pool_is_solved_opponent_by_opponent(large):
    opponents = [LEAGUE["Morgane"], LEAGUE["Héron"]]
    both = best_response(hero=LARGE["hero"], opponent=opponents, method="grid", budget=COARSE)
    _, seen = states_met(Matchup.of(**LARGE))
    assert (both.move_scores(seen) == large.move_scores(seen)).all()
    assert both.score == pytest.approx((0.856 + 0.36) / 2, abs=0.03)


def test_agents_are_saved_loaded_and_copied_whole(large, tmp_path):
    rules = {"critical_multiplier": 2}
    equilibrium = nash(**LARGE, rules=rules, method="grid", budget=COARSE)
    _, seen = states_met(Matchup.of(**LARGE))
    for agent in (large, equilibrium.agent):
        agent.save(tmp_path / "agent.npz")
        for again in (TableAgent.load(tmp_path / "agent.npz"), pickle.loads(pickle.dumps(agent))):
            assert again.method == "grid" and again.matchup.rules == agent.matchup.rules
            assert (again.probabilities(seen) == agent.probabilities(seen)).all()
            assert (again.move_scores(seen[0]) == agent.move_scores(seen)[0]).all()
    assert json.loads(np.load(tmp_path / "agent.npz")["about"].item())["format"] == 3


@pytest.mark.parametrize(
    ("name", "damage"),
    [
        ("values0", lambda array: array[:-1]),
        ("values0", lambda array: array * np.nan),
        ("play0", lambda array: array + 4),
        ("axis0_0", lambda array: array[:-1]),
        ("axis2_0", lambda array: array[::-1]),
        ("axis3_0", lambda array: array[:0]),
    ],
)
def test_a_damaged_agent_is_refused(large, tmp_path, name, damage):
    large.save(tmp_path / "agent.npz")
    arrays = dict(np.load(tmp_path / "agent.npz"))
    np.savez(tmp_path / "agent.npz", **arrays | {name: damage(arrays[name])})
    with pytest.raises(InputError, match="damaged"):
        TableAgent.load(tmp_path / "agent.npz")


@pytest.mark.parametrize("life", [0, 1.5, np.nan])
def test_an_observation_that_no_fight_gives_is_refused(large, life):
    _, seen = states_met(Matchup.of(**LARGE), turns=1)
    seen[3, 0] = life
    with pytest.raises(InputError, match="cannot reach"):
        large.probabilities(seen)


@pytest.mark.slow
def test_its_play_can_be_distilled(large):
    assert distill(large, 3, budget=QUICK).result.score > 0.75


def test_an_agent_that_cannot_lose_still_wins_soon():
    wall = hero(name="B", hp=900, armour=1, behaviour="def(100%)")
    best = best_response(hero=hero(hp=900), opponent=wall, method="grid", budget=COARSE)
    assert best.result.win == 1 and best.result.mean_turns == 900 / 4


def test_two_healers_who_can_stall_are_solved_in_bounded_work():
    healer = replace(LEAGUE["Frère Orme"], behaviour=Chain.parse("def(70%) charge(70%)"))
    best = best_response(hero=healer, opponent=healer, method="grid", budget=COARSE.but(fights=200))
    assert best.score > 0.95


def test_a_race_that_one_move_always_wins_is_not_gambled_away():
    """Miasme's own Pestilence kills him first, by a margin that the grid blurs."""
    best = best_response(
        hero=LEAGUE["Frère Orme"], opponent=LEAGUE["Miasme"], method="grid", budget=COARSE
    )
    assert best.estimate < 0.95 and best.score > 0.999
    _, seen = states_met(best.matchup)
    scores = best.move_scores(seen)
    assert (scores[:, Move.DEFEND] == scores.max(axis=1)).all()


def test_the_grid_has_the_states_that_only_a_middling_blow_leads_to():
    """Moustique learns Born Mage from a fireball that is large enough, but does not kill him."""
    matchup = Matchup.of(LEAGUE["Moustique"], LEAGUE["xX_Ombre_Xx"])
    [space] = grid_spaces(matchup, RESPONSE, Budget())
    fighters, _ = states_met(matchup, fights=200)
    _, weights = corners_of(space.index, space.grid, fighters)
    assert weights.sum(axis=1) == pytest.approx(1)


def test_heroes_at_the_limits_of_a_sheet_get_an_answer_or_a_refusal():
    stats = dict.fromkeys(("hp", "attack", "damage", "armour", "max_mana", "mana_speed"), 10**6)
    best = best_response(hero=hero(**stats), opponent=hero(**stats), method="grid", budget=COARSE)
    assert best.score == pytest.approx(best.estimate, abs=0.03)
    for solve in (best_response, nash):
        with pytest.raises(TooLargeError, match="even on the coarsest grid"):
            solve(hero=hero(*Power, hp=500), opponent=hero(*Power, hp=500), method="auto")


def test_the_grids_equilibrium_is_near_the_exact_one_and_hard_to_exploit():
    heroes = {"hero": hero(**MEDIUM), "opponent": hero("pistol", name="B", **MEDIUM)}
    exact = nash(**heroes)
    grid = nash(**heroes, method="grid", budget=Budget(grid_states=40_000, fights=20_000))
    assert isinstance(grid, GridNash) and not {"lower", "upper"} & grid.to_json().keys()
    assert grid.estimate == pytest.approx(exact.score, abs=0.02)
    assert grid.score == pytest.approx(exact.score, abs=0.03)
    assert exploitability(grid.hero, equilibrium=exact, **heroes) < 0.06
    assert exploitability(grid.opponent, scenario=Matchup.of(**heroes).swapped()) < 0.06
    assert exploitability(equilibrium=exact, **heroes) > 0.3  # That of the sheet's chain.


def test_either_seat_of_an_equilibrium_scores_its_own_moves():
    solved = nash(**LARGE, method="grid", budget=COARSE)
    arena = Arena(Matchup.of(**LARGE))
    arena.start(0)
    values = []
    for seat in range(2):
        seen = arena.observe(seat, "full")
        scores = solved.agent.move_scores(seen[0])
        values.append(solved.agent.probabilities(seen)[0] @ scores)
        assert values[-1] == pytest.approx(scores.max(), abs=1e-4)
    assert sum(values) == pytest.approx(1, abs=1e-4)
    assert values[0] == pytest.approx(solved.estimate, abs=0.01)


def test_a_limit_on_turns_does_not_change_a_grids_score(large):
    limited = best_response(**LARGE, method="grid", budget=COARSE.but(max_turns=2))
    assert limited.score == large.score


def test_a_hurried_equilibrium_says_so():
    with pytest.warns(UserWarning, match="time limit cut"):
        nash(**LARGE, method="grid", time_limit=0, budget=COARSE.but(fights=10))


def test_heroes_whose_powers_reach_few_of_the_expected_states_are_not_refused():
    solved = respond_on_grid(Matchup.of(LEAGUE["Moustique"], LEAGUE["Pendule"]), Budget())
    assert 0 < solved.states <= 400_000
