"""Learning a chain by policy gradient, once the agent has been trained.

A chain is the game's own kind of script: fixed probabilities for the four moves, whatever the
state. A chain policy is an actor that ignores the state. Its four probabilities are a chain, and so
PPO on it optimises a chain directly.

It starts from the agent's move frequencies, then from the hero's own chain (the "sheet"), then from
the uniform policy. `Baselines` gives the chain to match, which a search finds without any learning.
"""

import numpy as np

from duel_agents.policies.global_state import isolated
from duel_agents.search.playbooks.rollouts import real_moves
from duel_agents.simulation.visits import watch
from duel_env import Chain, Move
from duel_env.common.arrays import Floats
from duel_env.common.seeds import derive_seed
from duel_env.duel.matchup import AnyPolicy
from duel_training.baselines.duel import FOR_CHOOSING, Baselines
from duel_training.learning.learner import Learner
from duel_training.learning.problem import Problem
from duel_training.runs.results import StageLabel

_WATCHED_TURNS = 50_000  # Played to measure the agent's move frequencies.
_SMOOTHING = 0.12  # The uniform policy's share of a start: gradients cannot revive a move at 0.
_NEGLIGIBLE = 0.01  # A softmax never reaches 0, so a move with less than this is dropped.
_CLOSE = 0.01  # A chain policy that ends this near the search's score needs no other start.
# A chain policy has few steps here. With the recipe's rate, which falls to 0, it would end short of
# its optimum. A smaller critic is quicker, and guides it as well.
_SETTINGS = {
    "learning_rate": 0.07,
    "final_learning_rate": 0.03,
    "net_arch": {"pi": [], "vf": [16]},
}


def learn_chains(
    problem: Problem, baselines: Baselines, agent: AnyPolicy
) -> dict[StageLabel, Chain]:
    """Train chain policies from up to three starts, until one comes close to the search's chain.

    Args:
        problem: What the chain policies train on.
        baselines: Of the same matchup. Their budget's `export_steps` are those of each policy.
        agent: Its move frequencies are the first start.

    Returns:
        The chain of those frequencies, and that of each chain policy.
    """
    frequencies = _move_frequencies(baselines, agent)
    own_chain = np.array(baselines.matchup.hero.behaviour.distribution)
    uniform = np.full(len(Move), 1 / len(Move))
    starts = [  # The stage, the name of its seed, and its first probabilities.
        (StageLabel.FROM_FREQUENCIES, "the frequencies", frequencies),
        (StageLabel.FROM_SHEET, "the sheet", own_chain),
        (StageLabel.FROM_UNIFORM, "even odds", uniform),
    ]
    chains = {StageLabel.FREQUENCIES: Chain.from_distribution(frequencies)}
    for stage, seed_name, start in starts:
        chains[stage] = _train_chain_policy(
            problem,
            start,
            steps=baselines.budget.export_steps,
            seed=derive_seed(baselines.seed, seed_name),
        )
        learned = baselines.simulated_score(chains[stage], FOR_CHOOSING)
        searched = baselines.simulated_score(baselines.search(), FOR_CHOOSING)
        if learned.score > searched.score - _CLOSE:
            break
    return chains


def _move_frequencies(baselines: Baselines, agent: AnyPolicy) -> Floats:
    """How often the agent really plays each move, on the turns when it has a choice."""
    played = baselines.matchup.played_by(agent)
    seed = derive_seed(baselines.seed, "frequencies")
    with isolated():
        visits = watch(played, _WATCHED_TURNS, seed, baselines.budget)
    moves = real_moves(visits.fighters)
    counts = np.bincount(moves.ravel(), weights=visits.probabilities.ravel(), minlength=len(Move))
    return np.asarray(counts / counts.sum())


def _train_chain_policy(problem: Problem, start: Floats, *, steps: int, seed: int) -> Chain:
    """Train a chain policy from the probabilities `start`, and read off its chain."""
    learner = Learner.new(problem, algo="chain-ppo", steps=steps, seed=seed, overrides=_SETTINGS)
    policy = learner.agent.policy
    policy.start_from((1 - _SMOOTHING) * start + _SMOOTHING / len(start))
    learner.learn()
    learned = np.array(policy.distribution)
    return Chain.from_distribution(np.where(learned < _NEGLIGIBLE, 0, learned))
