import numpy as np
import pytest

from duel_agents import best_response, minimax
from duel_agents.evaluation.hints import Basis, Coach
from duel_agents.evaluation.interactive import Bout
from duel_agents.reports.subjects.advice import hint_line, review_blocks
from duel_env import Matchup, Move, Power, level
from duel_env.duel.envs.arena import Arena
from support import QUICK, SMALL, hero


def test_the_review_gives_the_three_costliest_moves_by_their_hints():
    bout, costs = Bout(Matchup.of("Squire", "Apprentice"), 3, QUICK, patient=True), []
    while not bout.is_over:
        scores = bout.hint().scores
        if not bout.is_forced:
            costs.append((scores.max() - scores.min(), bout.scene.turn + 1))
        bout.play(int(scores.argmin()))
    found = bout.review()
    assert found.basis is Basis.EXACT and len(costs) > 3
    assert [(e.cost, e.turn) for e in found.mistakes] == sorted(costs, reverse=True)[:3]


def test_following_the_hints_is_no_mistake():
    bout = Bout(Matchup.of(**SMALL), 0, QUICK)
    assert bout.hint().scores.max() == pytest.approx(best_response(**SMALL).score)
    while not bout.is_over:
        bout.play(bout.hint().move)
    assert bout.review().mistakes == []


def test_large_heroes_are_reviewed_by_estimates():
    """Attacking into Jujitsu loses a fight that waiting for a fireball wins."""
    size = {"hp": 900, "damage": 500, "armour": 1, "max_mana": 900, "mana_speed": 400}
    foe = hero("jujitsu", name="B", behaviour="def(100%)", **size)
    bout = Bout(Matchup.of(hero(**size), foe), 0, QUICK)
    while not bout.is_over:
        bout.play(Move.ATTACK)
    found = bout.review()
    assert found.basis is Basis.GRID
    assert found.mistakes[0].turn == 2 and found.mistakes[0].cost > 0.5


def test_exact_hints_are_the_best_responses_moves():
    """On this level many moves tie, and an argmax of the scores may wait for ever."""
    matchup = level(28, "easy")
    best = best_response(scenario=matchup)
    coach = Coach(matchup, QUICK)
    arena = Arena(matchup)
    ties = 0
    for seed in range(5):
        arena.start(seed)
        while arena.ongoing()[0]:
            move = arena.probabilities(best).argmax()
            if not arena.forced()[0]:
                hint = coach.hint(arena)
                assert hint.move == move and hint.is_clear
                ties += move != arena.real_moves()[0, hint.scores.argmax()]
            arena.step(np.array([move]))
    assert ties


LARGE = {"hero": hero(hp=300, max_mana=90), "opponent": hero("stunner", hp=200, max_mana=90)}
COARSE = QUICK.but(grid_states=20_000)


def test_hints_for_large_heroes_are_the_grids_and_leave_the_fight_alone():
    matchup = Matchup.of(**LARGE)
    best = best_response(scenario=matchup, method="grid", budget=COARSE.but(fights=10))
    coach = Coach(matchup, COARSE)
    arena = Arena(matchup)
    arena.start(0)
    first = coach.hint(arena)
    assert first.scores[Move.FIREBALL] == first.scores[Move.CHARGE] != first.scores[Move.ATTACK]
    assert hint_line(first).startswith("Estimated scores: ")
    was_stunned = False
    while arena.ongoing()[0]:
        before = arena.fighters.tobytes(), arena.dice.tobytes()
        hint = coach.hint(arena)
        assert (hint.scores == best.move_scores(arena.observe(0, "full")[0])).all()
        assert (arena.fighters.tobytes(), arena.dice.tobytes()) == before
        was_stunned |= arena.forced()[0]
        arena.step(np.array([hint.move]))
    assert was_stunned


def test_hints_against_minimax_never_ask_it(monkeypatch):
    bout = Bout(Matchup.of(**LARGE, opponent_policy=minimax()), 0, COARSE, patient=True)
    monkeypatch.setattr(type(minimax()), "probabilities", lambda *_: pytest.fail("it was asked"))
    hint = bout.hint()
    assert hint.basis is Basis.EQUILIBRIUM and "against a strong opponent" in hint_line(hint)


def test_heroes_with_too_many_powers_for_a_grid_get_the_generalists_move():
    bout = Bout(Matchup.of(hero(*Power, hp=500), hero(*Power, hp=500)), 0, QUICK)
    assert bout.hint().scores is None and "would play" in hint_line(bout.hint())
    bout.play(Move.ATTACK)
    assert "too many powers" in str(review_blocks(bout.review()))


def test_a_long_fight_that_is_thrown_a_little_at_a_time_is_not_approved():
    size = {"hp": 1_500, "armour": 1}
    bout = Bout(Matchup.of(hero(**size), hero(**size)), 0, COARSE)
    first = bout.hint().scores.max()
    while not bout.is_over:
        bout.play(Move.DEFEND)
    found = bout.review()
    assert found.total_cost > first / 2 > 0.25
    assert "clearly a mistake" not in str(review_blocks(found))
