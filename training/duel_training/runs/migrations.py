"""Bringing a run that an earlier release stored up to the present format, as it is read.

The functions change the parsed JSON of `run.json`, before it is validated. A horizon is the limit
on a fight's length. Exploiters are exact best responses that self-play trains against, and "two
seats" is self-play on both sides of each fight at once.
"""

from typing import Any

from duel_agents.budget import Budget
from duel_agents.simulation.horizon import MOST_ASKED_TURNS, cut_off
from duel_agents.solver.size import is_quick
from duel_env.skirmish.teams import DEFAULT_MAX_ROUNDS
from duel_training.runs.description import DuelPlan

_SOLVES = 20  # Format 1 used the solver in self-play if one for each checkpoint was quick.


def description_from_format_1(content: dict[str, Any]) -> dict[str, Any]:
    """Convert a description from format 1.

    That format wrote a default horizon as if the user had given it, and at first had no `solvable`.
    Its self-play without exploiters was against past selves. Such a run goes on in two seats, with
    no KL penalty.
    """
    teams = content.get("skirmish")
    stored = content.get("duel")
    if isinstance(teams, dict):
        if teams.get("max_rounds") == DEFAULT_MAX_ROUNDS:
            del teams["max_rounds"]
    elif isinstance(stored, dict):
        plan = DuelPlan.model_validate(stored | {"solvable": False})
        fitted = cut_off(plan.sheets.pairings, Budget(), MOST_ASKED_TURNS)
        stored["max_turns_given"] = plan.max_turns != fitted
        if stored.get("solvable") is None:
            stored["solvable"] = plan.self_play and is_quick(plan.sheets, Budget(), _SOLVES)
        if plan.self_play and not (plan.exploiters and stored["solvable"]):
            rows = content["settings"]["n_envs"]
            content["settings"] |= {"n_envs": rows + rows % 2, "restart_chance": 0.02}
            content["settings"] |= {"kl_coef": 0.0, "magnet_interval": 1}
    return content
