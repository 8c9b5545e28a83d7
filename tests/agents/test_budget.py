"""A limit that is given once holds in every step of the job."""

from concurrent.futures import ThreadPoolExecutor

import pytest

import duel_agents
import duel_training
from duel_agents import Budget, evaluate, skirmish
from duel_env import InputError
from duel_env.common import threads
from support import QUICK, SMALL, Fixed

BESIDE_A_LEARNER = {3, 1, 2}  # Its baselines have a thread, which hands work to the spare cores.
JOBS = {
    "best chain": lambda **how: duel_agents.best_chain(**how, **SMALL),
    "robust chain": lambda **how: duel_agents.robust_chain(**how, **SMALL),
    "regret": lambda **how: duel_agents.best_response(**how, **SMALL).regret("att(100%)"),
    "exploitability": lambda **how: duel_agents.exploitability(**how, **SMALL),
    "tournament": lambda **how: duel_agents.tournament(**how),
    "export": lambda **how: duel_training.export_chain(
        Fixed(1, 0, 0, 0), refine=True, **how, **SMALL
    ),
    "skirmish": lambda **how: skirmish.improve_chains(actions=1e5, **how),
}


@pytest.fixture
def pool_sizes(monkeypatch):
    sizes = set()

    def noting(size, **settings):
        sizes.add(size)
        return ThreadPoolExecutor(size, **settings)

    monkeypatch.setattr(threads, "ThreadPoolExecutor", noting)
    return sizes


@pytest.mark.parametrize("name", JOBS)
def test_the_workers_keyword_reaches_every_thread_pool(pool_sizes, name):
    JOBS[name](workers=3, budget=QUICK.but(workers=5))
    assert pool_sizes - {1} == {3}  # A pool of one gets ahead with later work.


def test_a_run_keeps_to_its_budget(pool_sizes, tmp_path):
    budget = QUICK.but(workers=3, max_turns=4, fights=777)
    how = {"self_play": True, "held_out": ["att(100%)"], "out": tmp_path}
    results = duel_training.train(steps=500, budget=budget, **how, **SMALL)
    assert 3 in pool_sizes and pool_sizes <= BESIDE_A_LEARNER
    assert results.rows[0].regret is not None
    assert all(r.result.fights == 777 and r.result.mean_turns <= 4 for r in results.rows)
    with pytest.raises(InputError, match="a run keeps its max_turns"):
        duel_training.export_run(tmp_path, budget=budget.but(max_turns=5))
    cramped = duel_training.export_run(tmp_path, budget=QUICK.but(memory_mb=0.01))
    assert cramped.rows[0].regret is None and cramped.rows[0].result.mean_turns <= 4


def test_a_bad_limit_is_named():
    for name in ("max_turns", "workers", "fights", "search_turns", "export_steps"):
        with pytest.raises(InputError, match=f"{name} must be a whole number"):
            Budget(**{name: 0})
    with pytest.raises(InputError, match="fights must be"):
        evaluate(method="exact", fights=0)


def test_patience_may_be_a_whole_number():
    scores = (evaluate(method="simulate", budget=Budget(patience=each)) for each in (2, 2.0))
    assert next(scores) == next(scores)
