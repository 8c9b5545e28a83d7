"""One seeded skirmish, a fight between the allies and the enemies, narrated in words.

A fight is truncated, or "cut off", at a limit on its rounds called the horizon.
"""

from dataclasses import dataclass
from typing import Any

import numpy as np

from duel_agents.simulation.samples import GROWTH
from duel_agents.skirmish.players import as_policy
from duel_env.common.arrays import Ints
from duel_env.common.seeds import derive_seed
from duel_env.jit.tally import RESULT_NAMES
from duel_env.skirmish.arena import SkirmishArena
from duel_env.skirmish.engine.simulator import BOTH_SIDES, SECOND_SIDE
from duel_env.skirmish.teams import Teams, TeamsLike, find_teams

_EVENTS_A_ROUND = 400  # More than 16 units can cause.
_MOST_EVENTS = 1_000_000
_MOST_ROUNDS = 6_400  # Of a fight that goes on past the default horizon.


@dataclass(frozen=True)
class SkirmishReplay:
    """One fight, which `str` narrates.

    Attributes:
        outcome: How it ended for the allies, such as "win", "loss", or "cut off" if it was
            truncated.
        rounds: The round that it ended in.
        lines: The narration: the teams, each event, and how each unit ended.
    """

    outcome: str
    rounds: int
    lines: tuple[str, ...]

    def to_json(self) -> dict[str, Any]:
        """The outcome, the rounds and the lines, as "log", ready for `json.dumps`."""
        return {"outcome": self.outcome, "rounds": self.rounds, "log": self.lines}

    def __str__(self) -> str:
        return "\n".join(self.lines)


def fight(
    teams: TeamsLike = None,
    agent: Any = None,
    *,
    seed: int = 0,
    greedy: bool | None = None,
    vec_normalize: Any = None,
) -> SkirmishReplay:
    """Play one fight, and narrate it.

    Unless the teams set `max_rounds`, a fight that is truncated is played again with a longer
    limit, up to 6,400 rounds, for as long as a side is still losing life.

    Args:
        teams: A scenario's name, a `Teams` or a mapping. The default is "patrol".
        agent: Plays the allies, as for `evaluate`. By default they play their scripted chains.
        seed: Seeds the fight.
        greedy: Whether a model plays its likeliest action, or samples.
        vec_normalize: The statistics of a model that was trained with `VecNormalize`.

    Returns:
        The outcome and the narration.

    Raises:
        InputError: The teams or the agent are invalid.
    """
    chosen = find_teams(teams)
    policy = as_policy(agent, greedy, vec_normalize)
    horizon = chosen.horizon
    replay, lives = _play(chosen, policy, seed, horizon)
    while chosen.max_rounds is None and replay.outcome == "cut off" and horizon < _MOST_ROUNDS:
        longer, left = _play(chosen, policy, seed, horizon := GROWTH * horizon)
        if longer.outcome == "cut off" and (left >= lives).all():
            break  # A stalemate, so the shorter narration is kept.
        replay = longer
        lives = left
    return replay


def _play(chosen: Teams, policy: Any, seed: int, horizon: int) -> tuple[SkirmishReplay, Ints]:
    """The fight, and the life that each side is left with."""
    events = min(_MOST_EVENTS, _EVENTS_A_ROUND * horizon)
    # A batch of one fight. Its third argument is the sides that play their chains.
    arena = SkirmishArena(chosen, 1, BOTH_SIDES if policy is None else SECOND_SIDE, events, horizon)
    arena.seed(0, seed)
    arena.restart(arena.everyone)
    arena.seat(policy, np.random.default_rng(derive_seed(seed, "agent")))
    lines = [str(chosen), chosen.lives, "", *arena.events()]
    while not arena.battles["result"].item():
        arena.play(arena.choices())
        lines += arena.events()
    outcome = RESULT_NAMES[arena.battles["result"].item()]
    rounds = arena.battles["round"].item()
    return SkirmishReplay(outcome, rounds, (*lines, "", *arena.standing())), arena.lives()[0]
