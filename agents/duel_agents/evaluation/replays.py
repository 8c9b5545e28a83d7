"""One seeded fight, kept turn by turn."""

from dataclasses import dataclass
from typing import Any, Unpack

from duel_agents.budget import DEFAULT_BUDGET, Budget
from duel_agents.keywords import takes_matchup
from duel_agents.policies.duel import AgentLike, as_player, find_matchup
from duel_agents.simulation.horizon import cut_off
from duel_agents.simulation.samples import GROWTH
from duel_env import Matchup
from duel_env.common.errors import require_whole
from duel_env.common.outputs import spare_runs
from duel_env.common.writing import PathLike, write_file
from duel_env.duel.envs.arena import Arena
from duel_env.duel.matchup import MatchupArguments
from duel_env.duel.rendering.narration import Scene

MOST_TURNS_KEPT = 100_000


@dataclass(frozen=True)
class Replay:
    """A fight from its start to its end. `str` narrates it."""

    scenes: tuple[Scene, ...]

    @property
    def outcome(self) -> str:
        """How it ended for the hero: "win", "draw", "loss" or "cut off"."""
        return self.scenes[-1].outcome

    @property
    def turns(self) -> int:
        return self.scenes[-1].turn

    def save_gif(self, path: PathLike) -> None:
        from duel_env.duel.rendering.drawing import animate

        write_file(spare_runs(path), animate(self.scenes))

    def to_json(self) -> dict[str, Any]:
        hero, opponent = (side.hero.name for side in self.scenes[0].sides)
        about = {"hero": hero, "opponent": opponent, "outcome": self.outcome, "turns": self.turns}
        return (
            about | self.scenes[0].rules.entry | {"log": [scene.to_json() for scene in self.scenes]}
        )

    def __str__(self) -> str:
        return "\n\n".join(map(str, self.scenes))


@takes_matchup
def fight(
    agent: AgentLike = None,
    *,
    seed: int = 0,
    max_turns: int | None = None,
    greedy: bool | None = None,
    observation: str = "basic",
    vec_normalize: Any = None,
    budget: Budget = DEFAULT_BUDGET,
    **where: Unpack[MatchupArguments],
) -> Replay:
    """Play one fight. `agent` plays the hero, as for `evaluate`."""
    player = as_player(agent, greedy, observation, vec_normalize)
    matchup = find_matchup(where, agent).played_by(player)
    return replay(matchup, seed, budget.but(max_turns=max_turns))


def replay(matchup: Matchup, seed: int, budget: Budget) -> Replay:
    """Past the default horizon the fight goes on for as long as someone is losing life."""
    horizon = cut_off(matchup.pairings, budget, MOST_TURNS_KEPT)
    kept = _play(matchup, seed, require_whole("max_turns", horizon, 1, MOST_TURNS_KEPT))
    while budget.max_turns is None and kept.outcome == "cut off" and horizon < MOST_TURNS_KEPT:
        longer = _play(matchup, seed, horizon := min(MOST_TURNS_KEPT, GROWTH * horizon))
        sides = zip(kept.scenes[-1].sides, longer.scenes[-1].sides, strict=True)
        if longer.outcome == "cut off" and all(b.state.life >= a.state.life for a, b in sides):
            break
        kept = longer
    return kept


def _play(matchup: Matchup, seed: int, horizon: int) -> Replay:
    arena = Arena(matchup, max_turns=horizon)
    arena.seed(0, seed)
    arena.restart(arena.everyone)
    scenes = [arena.scene()]
    while arena.ongoing()[0]:
        arena.play(arena.choices())
        scenes.append(arena.scene())
    return Replay(tuple(scenes))
