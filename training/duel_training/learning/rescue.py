"""Helping a default run whose agent has ended clearly below the best chain found.

A chain is the game's own kind of script: fixed probabilities for the four moves, whatever the
state. An agent that sees the state should do at least as well. If it does not, its network is
trained to imitate the solver's best response, and failing that is set to play the chain. The run's
results record that `Help`. `Baselines` gives the chain, the best response and the scores.
"""

from copy import deepcopy
from typing import Any, Final

from duel_agents.policies.duel import ModelAgent
from duel_agents.policies.global_state import isolated, seed_globals
from duel_agents.scores import Gain, Score
from duel_agents.simulation.duel import estimate
from duel_agents.solver.grid_solver import GridAgent, respond_on_grid
from duel_env import InputError
from duel_env.common.seeds import derive_seed
from duel_env.duel.envs.arena import Arena
from duel_training.baselines.duel import FOR_CHOOSING, Baselines
from duel_training.learning.imitation import FIGHTS_AT_ONCE, imitate_agent, play_as_chain
from duel_training.runs.results import Help

_SOURCES: Final = ("solver", "chain")  # In the order in which they are tried.
_MARGIN = 0.002  # An agent that scores less far below the chain is left as it is.
_FIRST_LOOK = 2_000  # Fights, which are enough to clear most agents.


def rescue(baselines: Baselines, model: Any, *, max_turns: int) -> Help | None:
    """Teach a model that is clearly below the chain the solver's play, or failing that the chain.

    A step is kept only if it raises the score.

    Args:
        baselines: Those of the model's run.
        model: An SB3 model with one of our actor-critic policies. It is changed in place.
        max_turns: Where the fights that it learns from are truncated.

    Returns:
        The help that the model now has, if any.
    """
    chain = baselines.search()
    seed = derive_seed(baselines.seed, "rescue")
    played = baselines.matchup.played_by(ModelAgent(model))
    first_look = estimate(played, baselines.budget.scaled(_FIRST_LOOK), seed, baselines.budget)
    if Gain.between(baselines.simulated_score(chain, FOR_CHOOSING), first_look).is_clear_rise:
        return None
    [target] = baselines.scores([chain])
    [unhelped] = baselines.scores([ModelAgent(model)])

    help_taken = None
    reached = unhelped
    for source in _SOURCES:
        if not _is_clearly_below(reached, target):
            break
        weights = deepcopy(model.policy.state_dict())
        if source == "solver":
            _imitate_solver(baselines, model, max_turns, seed)
        else:
            play_as_chain(model.policy, chain)
        [taught] = baselines.scores([ModelAgent(model)])
        if Gain.between(reached, taught).is_clear_rise:
            help_taken = Help(source=source, unhelped=unhelped)
            reached = taught
        else:
            model.policy.load_state_dict(weights)
            model.policy.samples = False
    return help_taken


def _is_clearly_below(agent: Score, chain: Score) -> bool:
    gap = Gain.between(agent, chain)
    return gap.is_clear_rise and gap.value > _MARGIN


def _imitate_solver(baselines: Baselines, model: Any, max_turns: int, seed: int) -> None:
    """Train the model on a best response that was solved on a grid, if there can be one."""
    teacher = baselines.best_response()
    if not isinstance(teacher, GridAgent):  # The exact one is slow to score many states' moves.
        try:
            teacher = respond_on_grid(baselines.matchup, baselines.budget)
        except InputError:
            return
    arena = Arena(baselines.matchup.played_by(None), FIGHTS_AT_ONCE, max_turns=max_turns)
    arena.start(seed)
    with isolated():
        seed_globals(seed)
        imitate_agent(model.policy, teacher, arena, ModelAgent(model).observation)
