"""Scoring a skirmish by simulation.

A skirmish is a fight between two teams, and the score is that of the first, the allies. Each unit
plays its chain, a scripted policy, unless an agent is given to play the allies.
"""

from typing import Any

from duel_agents.budget import DEFAULT_BUDGET, DEFAULT_FIGHTS, MOST_FIGHTS, Budget
from duel_agents.scores import Score
from duel_agents.simulation.jobs import fights_within
from duel_agents.skirmish.assessment import Assessment
from duel_agents.skirmish.players import Function, as_policy
from duel_agents.skirmish.simulation import Simulation
from duel_env.base.policy import is_recurrent
from duel_env.common.errors import require_whole
from duel_env.common.seeds import derive_seed
from duel_env.jit.tally import TURNS
from duel_env.skirmish.teams import Teams, TeamsLike, find_teams

_PILOT_FIGHTS = 8  # Played only to see how long fights are.


def evaluate(
    teams: TeamsLike = None,
    agent: Any = None,
    *,
    fights: int | None = None,
    seed: int = 0,
    workers: int | None = None,
    greedy: bool | None = None,
    vec_normalize: Any = None,
    budget: Budget = DEFAULT_BUDGET,
) -> Score:
    """Score the allies in simulated fights.

    Args:
        teams: A scenario's name, a `Teams` or a mapping. The default is "patrol".
        agent: Plays the allies: a `SkirmishPolicy`, an SB3 model, an object with its `predict`, or
            a function of an observation and, if it takes one, a mask. By default, their chains.
        fights: How many to play. The default is 200,000, or fewer if they are long or the agent is
            slow.
        seed: Seeds the fights.
        workers: The number of threads, which changes no result.
        greedy: Whether a model plays its likeliest action, or samples.
        vec_normalize: The statistics of a model that was trained with `VecNormalize`.
        budget: Any other limits on the work.

    Returns:
        The allies' score. Its `mean_turns` counts every unit's actions for chains, and the agent's
        own for an agent.

    Raises:
        InputError: An argument is invalid.

    Examples:
        >>> from duel_agents import skirmish
        >>> result = skirmish.evaluate("patrol", fights=1_000)
        >>> result.method, result.fights
        ('simulate', 1000)
    """
    budget = budget.but(fights=fights, workers=workers)
    how: dict[str, Any] = {"seed": seed, "greedy": greedy, "vec_normalize": vec_normalize}
    return assess(teams, agent, budget=budget, **how).result


def assess(
    teams: TeamsLike = None,
    agent: Any = None,
    *,
    seed: int = 0,
    greedy: bool | None = None,
    vec_normalize: Any = None,
    budget: Budget = DEFAULT_BUDGET,
) -> Assessment:
    """Score the allies as `evaluate` does, and also count the deaths and the rounds.

    Args:
        teams: A scenario's name, a `Teams` or a mapping. The default is "patrol".
        agent: Plays the allies, as for `evaluate`. By default, their chains.
        seed: Seeds the fights.
        greedy: Whether a model plays its likeliest action, or samples.
        vec_normalize: The statistics of a model that was trained with `VecNormalize`.
        budget: Limits on the number of fights and of threads.

    Returns:
        The score, each character's risk of death, and the mean number of rounds.

    Raises:
        InputError: An argument is invalid.
    """
    chosen = find_teams(teams)
    policy = as_policy(agent, greedy, vec_normalize)
    if budget.fights is None:
        return assess_within(chosen, policy, DEFAULT_FIGHTS, seed, budget)
    fights = require_whole("fights", budget.fights, 1, MOST_FIGHTS)
    simulation = Simulation(chosen, policy, derive_seed(seed), budget)
    return Assessment.of(chosen, simulation.play_out(fights, keep_count=True))


def estimate(teams: Teams, policy: Any, fights: int, seed: int, budget: Budget) -> Score:
    """The score on `fights` fights, or on fewer if a few played beforehand prove long."""
    return assess_within(teams, policy, fights, seed, budget).result


def assess_within(teams: Teams, policy: Any, fights: int, seed: int, budget: Budget) -> Assessment:
    """`estimate`, with the risks and the rounds."""
    pilot = Simulation(teams, policy, 0, budget).play(_PILOT_FIGHTS, teams.horizon)
    cost = pilot[TURNS] / _PILOT_FIGHTS / (_allowance(policy) * budget.patience)
    simulation = Simulation(teams, policy, derive_seed(seed), budget)
    return Assessment.of(teams, simulation.play_out(fights_within(fights, cost), keep_count=False))


def _allowance(policy: Any) -> float:
    """The mean actions in a fight above which fewer fights are played. None stands for chains."""
    if policy is None or isinstance(policy, Function):
        return 150 if policy is None else 0.2
    return 2 if is_recurrent(policy) else 50
