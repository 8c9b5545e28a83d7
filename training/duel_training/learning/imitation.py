"""Teaching a policy network to play as another player does.

The network learns in the states that its own play leads to, and not only in the teacher's. That is
DAgger (Ross, Gordon and Bagnell, 2011).

The teacher is a solver's policy, which knows each move's optimal action value (`move_scores`). A
move's regret is how far its value is below the best. `play_as_chain` needs no training: it sets the
last layer to a chain, which is a policy of fixed move probabilities.
"""

from typing import Any, NamedTuple

import numpy as np
import torch
from torch import Tensor

from duel_agents.solver.table_agent import TableAgent
from duel_env import Chain
from duel_env.common.progress import progress
from duel_env.duel.envs.arena import Arena
from duel_training.optimisers import LeanAdam

FIGHTS_AT_ONCE = 256

_ROUNDS = 8  # In the first the teacher plays, and in the others the network.
_TURNS_A_ROUND = 160
_UPDATES_A_ROUND = 250
_BATCH_SIZE = 1_024
_LEARNING_RATE = 3e-3
# The loss is mostly the score that a move gives away. This weight on making the teacher's very move
# settles ties, among which a network could wait for ever.
_AGREEMENT_WEIGHT = 0.2
_NEVER = -1e8  # The logit of a move that is never played.


class _Lessons(NamedTuple):
    """The training set: states in which the hero had a choice, labelled by the teacher."""

    observations: Tensor
    regrets: Tensor  # [state, move]: how far its score is below the best.
    moves: Tensor  # The teacher's.


def imitate_agent(policy: Any, teacher: TableAgent, arena: Arena, observation: str) -> None:
    """Train an SB3 policy's actor to play as the teacher does.

    Args:
        policy: One of ours, which has `move_logits`. It is changed in place.
        teacher: It must have `move_scores`.
        arena: Fights that have started, with the opponents that the teacher was solved for.
        observation: The kind that the policy takes.
    """
    optimiser = LeanAdam(policy.parameters(), lr=_LEARNING_RATE, fused=True)
    rounds = []
    with progress("Imitating the solver", _ROUNDS) as advance:
        for number in range(_ROUNDS):
            rounds.append(_watch(policy if number else None, teacher, arena, observation))
            lessons = _Lessons(*(torch.cat(parts) for parts in zip(*rounds, strict=True)))
            optimiser.param_groups[0]["lr"] = _LEARNING_RATE * (1 - number / _ROUNDS)
            _learn(policy, optimiser, lessons)
            advance(1)


def play_as_chain(policy: Any, chain: Chain) -> None:
    """Make an SB3 policy ignore the state, and draw its moves as the chain does."""
    with torch.no_grad():
        policy.action_net.weight.zero_()
        policy.action_net.bias.copy_(torch.tensor(chain.distribution).log().clamp(min=_NEVER))
    policy.samples = True


def _watch(policy: Any, teacher: TableAgent, arena: Arena, observation: str) -> _Lessons:
    """Some turns of the policy's play, or else the teacher's, with what the teacher would do."""
    seen = []
    scores = []
    taught = []
    for _ in range(_TURNS_A_ROUND):
        own = arena.observe(0, observation)
        full = arena.observe(0, "full")
        moves = teacher.probabilities(full).argmax(axis=1)
        has_choice = ~arena.forced()
        seen.append(own[has_choice])
        scores.append(teacher.move_scores(full)[has_choice])
        taught.append(moves[has_choice])
        if policy is not None:
            with torch.no_grad():
                moves = policy.move_logits(torch.from_numpy(own)).argmax(dim=1).numpy()
        arena.play(arena.choices(moves), restart_at_once=True)
    all_scores = np.concatenate(scores, dtype=np.float32)
    return _Lessons(
        observations=torch.from_numpy(np.concatenate(seen)),
        regrets=torch.from_numpy(all_scores.max(axis=1, keepdims=True) - all_scores),
        moves=torch.from_numpy(np.concatenate(taught)),
    )


def _learn(policy: Any, optimiser: torch.optim.Optimizer, lessons: _Lessons) -> None:
    """Minimise the expected regret, plus a cross-entropy with the teacher's moves."""
    usual_regret = lessons.regrets.mean() + 1e-9
    for _ in range(_UPDATES_A_ROUND):
        batch = torch.randint(len(lessons.moves), (_BATCH_SIZE,))
        logits = policy.move_logits(lessons.observations[batch])
        regret = (logits.softmax(dim=1) * lessons.regrets[batch]).sum(dim=1).mean()
        disagreement = torch.nn.functional.cross_entropy(logits, lessons.moves[batch])
        optimiser.zero_grad()
        (regret / usual_regret + _AGREEMENT_WEIGHT * disagreement).backward()
        optimiser.step()
