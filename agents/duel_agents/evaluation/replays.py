"""Playing one seeded fight, and keeping every turn of it to narrate or to draw."""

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
    """A fight from its start to its end. `str` narrates it.

    Attributes:
        scenes: The fight before its first turn, and then after each turn.
    """

    scenes: tuple[Scene, ...]

    @property
    def outcome(self) -> str:
        """How it ended for the hero: "win", "draw", "loss", or "cut off" if it was truncated."""
        return self.scenes[-1].outcome

    @property
    def turns(self) -> int:
        """The number of turns that were played."""
        return self.scenes[-1].turn

    def save_gif(self, path: PathLike) -> None:
        """Draw the fight as an animated GIF.

        Args:
            path: The file to write.
        """
        from duel_env.duel.rendering.drawing import animate

        write_file(spare_runs(path), animate(self.scenes))

    def to_json(self) -> dict[str, Any]:
        """The heroes, the outcome and a log of every scene, ready for `json.dumps`."""
        hero, opponent = (side.hero.name for side in self.scenes[0].sides)
        return {
            "hero": hero,
            "opponent": opponent,
            "outcome": self.outcome,
            "turns": self.turns,
            **self.scenes[0].rules.entry,
            "log": [scene.to_json() for scene in self.scenes],
        }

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
    """Play one fight, and keep every turn of it.

    Args:
        agent: Who plays the hero, as for `evaluate`. The default is its own chain.
        seed: Seeds the fight.
        max_turns: The turns after which it is truncated, up to 100,000. By default the limit is
            fitted to the heroes, and raised for as long as one of them is losing life.
        greedy: Whether a model plays its best move, or samples.
        observation: The kind of observation that a plain function is given.
        vec_normalize: The statistics of a model that was trained with `VecNormalize`.
        budget: Its `max_turns` holds unless that keyword is given.
        **where: The matchup, as for `Matchup.of`.

    Returns:
        The fight, to print or to save as a GIF.

    Raises:
        InputError: An argument is invalid.
    """
    player = as_player(agent, greedy, observation, vec_normalize)
    matchup = find_matchup(where, agent).played_by(player)
    return replay(matchup, seed, budget.but(max_turns=max_turns))


def replay(matchup: Matchup, seed: int, budget: Budget) -> Replay:
    """Play one fight. Unless the budget has a turn limit, it goes on while life is being lost."""
    horizon = cut_off(matchup.pairings, budget, MOST_TURNS_KEPT)
    kept = _play(matchup, seed, require_whole("max_turns", horizon, low=1, high=MOST_TURNS_KEPT))
    while budget.max_turns is None and kept.outcome == "cut off" and horizon < MOST_TURNS_KEPT:
        horizon = min(MOST_TURNS_KEPT, GROWTH * horizon)
        longer = _play(matchup, seed, horizon)
        if longer.outcome == "cut off" and not _life_was_lost(kept, longer):
            break
        kept = longer
    return kept


def _life_was_lost(shorter: Replay, longer: Replay) -> bool:
    """Whether either side has less life at the end of the longer replay of the same fight."""
    sides = zip(shorter.scenes[-1].sides, longer.scenes[-1].sides, strict=True)
    return any(later.state.life < earlier.state.life for earlier, later in sides)


def _play(matchup: Matchup, seed: int, horizon: int) -> Replay:
    arena = Arena(matchup, max_turns=horizon)
    arena.seed(0, seed)
    arena.restart(arena.everyone)
    scenes = [arena.scene()]
    while arena.ongoing()[0]:
        arena.play(arena.choices())
        scenes.append(arena.scene())
    return Replay(tuple(scenes))
