import pytest

from duel_agents import best_response
from duel_agents.evaluation.interactive import play
from duel_env import Matchup, Move
from support import QUICK, SMALL, hero


def test_the_review_gives_the_three_costliest_moves_by_their_hints():
    costs = []

    def worst(prompt):
        if prompt.forced:
            return 0
        scores = prompt.hint.scores
        costs.append((scores.max() - scores.min(), prompt.scene.turn + 1))
        return int(scores.argmin())

    _, review = play(Matchup.of("Squire", "Apprentice"), worst, True, 3, QUICK)
    found = review()
    assert found.is_exact and len(costs) > 3
    assert [(e.cost, e.turn) for e in found.mistakes] == sorted(costs, reverse=True)[:3]


def test_following_the_hints_is_no_mistake():
    first = []

    def follow(prompt):
        first.append(prompt.hint)
        return 0 if prompt.forced else prompt.hint.move

    _, review = play(Matchup.of(**SMALL), follow, True, 0, QUICK)
    assert review().mistakes == []
    assert first[0].scores.max() == pytest.approx(best_response(**SMALL).score)


def test_large_heroes_are_reviewed_by_estimates():
    """Attacking into Jujitsu loses a fight that waiting for a fireball wins."""
    size = {"hp": 900, "damage": 500, "armour": 1, "max_mana": 900, "mana_speed": 400}
    foe = hero("jujitsu", name="B", behaviour="def(100%)", **size)
    _, review = play(Matchup.of(hero(**size), foe), lambda _: Move.ATTACK, False, 0, QUICK)
    found = review()
    assert not found.is_exact and found.mistakes[0].turn == 2 and found.mistakes[0].cost > 0.5
