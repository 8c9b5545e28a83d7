"""A rehearsal of what a run needs beside its learning: the solver, then the playbook search."""

import numpy as np

from duel_agents.budget import Budget
from duel_agents.search.playbooks.local_search import Climb, Goal, LocalSearch
from duel_agents.solver.best_response import solve_best_response
from duel_agents.solver.many_players import exact_scores
from duel_env import Hero, Matchup
from duel_env.duel.playbooks.playbook import always

KERNELS = [
    "duel_agents.solver.indexing:describe_start",
    "duel_agents.solver.indexing:_enter_blocks",
    "duel_agents.solver.reachability:_search",
    "duel_agents.solver.transitions:_expand",
    "duel_agents.solver.policy_iteration:_start_from_floor",
    "duel_agents.solver.policy_iteration:_improve",
    "duel_agents.solver.policy_evaluation:_sweep",
    "duel_agents.solver.transitions:_mix_rows",
    "duel_agents.search.playbooks.branching:play_rollouts",
    "duel_agents.search.playbooks.branching:play_race",
]


def rehearse() -> None:
    """Solve a tiny duel, and take one step of a playbook search on it."""
    # A Stunner has states that the solver must search for.
    hero = Hero(
        name="Understudy",
        hp=6,
        attack=3,
        damage=2,
        armour=2,
        max_mana=3,
        mana_speed=2,
        behaviour="att(40%) charge(50%) boule(50%)",
        powers=["stunner"],
    )
    matchup = Matchup.of(hero, hero)
    budget = Budget(search_turns=1_000_000, workers=1)
    solve_best_response(matchup, budget)
    exact_scores(matchup, [hero.behaviour], budget)

    search = LocalSearch(matchup, Goal(), seed=0, budget=budget)
    one_step = Climb(start=always(hero.behaviour), most_lines=2, steps=1, step_share=0.01)
    search.climb(one_step, np.random.default_rng(0))
