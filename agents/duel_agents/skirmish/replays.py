"""One seeded skirmish, in words."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from duel_agents.skirmish.players import Commander, as_policy
from duel_env.common.seeds import derive_seed
from duel_env.jit.tally import RESULT_NAMES
from duel_env.skirmish.arena import SkirmishArena
from duel_env.skirmish.engine.simulator import BOTH_SIDES, SECOND_SIDE
from duel_env.skirmish.teams import TeamsLike, find_teams

_EVENTS_A_ROUND = 400  # More than 16 units can cause.
_MOST_EVENTS = 1_000_000


@dataclass(frozen=True)
class SkirmishReplay:
    """`outcome` is the allies': "win", "loss" or "cut off". `str` narrates the fight."""

    outcome: str
    rounds: int
    lines: tuple[str, ...]

    def to_json(self) -> dict[str, Any]:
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
    """Play one fight. The arguments are as for `evaluate`."""
    chosen, policy = find_teams(teams), as_policy(agent, greedy, vec_normalize)
    events = min(_MOST_EVENTS, _EVENTS_A_ROUND * chosen.max_rounds)
    arena = SkirmishArena(chosen, 1, BOTH_SIDES if agent is None else SECOND_SIDE, events)
    arena.seed(0, seed)
    arena.restart(arena.everyone)
    commander = Commander(policy, arena, np.random.default_rng(derive_seed(seed, "agent")))
    lines = [str(chosen), chosen.lives, "", *arena.events()]
    while not arena.battles["result"].item():
        commander.step()
        lines += arena.events()
    outcome, rounds = RESULT_NAMES[arena.battles["result"].item()], arena.battles["round"].item()
    return SkirmishReplay(outcome, rounds, (*lines, "", *arena.standing()))
