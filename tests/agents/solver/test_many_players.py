import pytest

from duel_agents import Budget, best_response, evaluate
from duel_agents.policies.kinds import NotSolvableError
from duel_agents.solver import many_players, transitions
from duel_agents.solver.many_players import exact_scores
from duel_env import Chain, Matchup, Playbook
from support import SMALL, Fixed, small

PLAYERS = [
    None,
    Chain.parse("def(100%)"),
    Chain.parse("charge(60%) boule(70%) att(100%)"),
    Playbook.parse("if mana >= 2: boule\nif life <= 2: def\nelse: charge"),
    Fixed(0.1, 0.2, 0.3, 0.4),
]


class ReadsTheSheet(Fixed):
    observation = "full"

    def probabilities(self, observations):
        chances = super().probabilities(observations).astype(float)
        chances[observations.sum(axis=1).round(1) * 10 % 2 < 1] = 1, 0, 0, 0
        return chances


@pytest.mark.parametrize(
    "where",
    [
        SMALL,
        {"hero": small("healing"), "opponent": small("healing", behaviour="def(100%)")},
        {"hero": small("strategist"), "opponent": [small("padawan"), small("taunt", name="B")]},
        {"hero": small(), "opponent": small("strategist")},
        SMALL | {"opponent_policy": ReadsTheSheet(0.25, 0.25, 0.25, 0.25)},
    ],
)
def test_one_pass_gives_each_player_the_score_of_a_solve_of_its_own(where):
    found = exact_scores(Matchup.of(**where), PLAYERS, Budget())
    for player, score in zip(PLAYERS, found, strict=True):
        alone = evaluate(player, method="exact", **where)
        assert (score.win, score.draw) == pytest.approx((alone.win, alone.draw), abs=1e-9)


def test_the_transitions_are_listed_once_and_company_changes_no_digit(monkeypatch):
    matchup, calls, expand = Matchup.of(**SMALL), [], transitions.Expander.expand
    players = [*PLAYERS, best := best_response(**SMALL)]
    monkeypatch.setattr(transitions.Expander, "expand", lambda *a: calls.append(1) or expand(*a))
    together = exact_scores(matchup, players, Budget())
    in_one_pass = len(calls) / 2  # The playbook has a pass of its own.
    monkeypatch.setattr(many_players, "_MEGABYTES", 0)
    assert exact_scores(matchup, players, Budget()) == together
    assert len(calls) == in_one_pass * (2 + len(players))
    assert together[-1].score == pytest.approx(best.score, abs=1e-9)


def test_a_player_that_sees_the_last_moves_is_refused():
    hidden = Fixed(0.25, 0.25, 0.25, 0.25)
    hidden.observation = "hidden"
    with pytest.raises(NotSolvableError, match="last moves"):
        exact_scores(Matchup.of(**SMALL), [None, hidden], Budget())
