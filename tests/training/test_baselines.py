import threading
import time

import pytest

import duel_training
from duel_env import Matchup
from duel_training.baselines import duel as baselines
from duel_training.baselines.duel import Baselines
from support import QUICK, SMALL, Fixed


@pytest.mark.slow
def test_a_run_ends_alike_whether_or_not_its_baselines_were_found_early(tmp_path, monkeypatch):
    solved, threads, solve = threading.Event(), [], baselines.respond_quickly

    def noting(*arguments):
        threads.append(threading.current_thread())
        best = solve(*arguments)
        solved.set()
        return best

    def run(workers, callback):
        how = {"steps": 500, "out": tmp_path / str(workers), "callback": callback}
        results = duel_training.train(budget=QUICK.but(workers=workers), **how, **SMALL)
        return results.rows, results.stages, results.counters, results.landscape

    monkeypatch.setattr(baselines, "respond_quickly", noting)
    assert run(2, lambda *_: solved.wait(120)) == run(1, lambda *_: True)
    assert [thread is threading.current_thread() for thread in threads] == [False, True]


def test_a_users_policy_is_never_asked_from_another_thread():
    opponent = Fixed(*[0.25] * 4)
    found = Baselines(Matchup.of(opponent_policy=opponent, **SMALL), 0, QUICK.but(workers=2))
    before = threading.active_count()
    with found.working_ahead(), found.scoring_ahead([None]):
        assert threading.active_count() == before


def test_a_player_that_is_being_scored_ahead_is_not_solved_again(monkeypatch):
    begun = threading.Event()
    asked = []
    solve = baselines.exact_scores

    def slowly(matchup, players, budget):
        asked.extend(players)
        begun.set()
        time.sleep(0.2)
        return solve(matchup, players, budget)

    monkeypatch.setattr(baselines, "exact_scores", slowly)
    found = Baselines(Matchup.of(**SMALL), 0, QUICK.but(workers=2))
    first, second, *_ = baselines.ONE_MOVE.values()
    with found.scoring_ahead([first]):
        assert begun.wait(60)
        scores = found.scores([first, second])
    assert asked == [first, second]
    assert scores == solve(found.matchup, [first, second], QUICK)
