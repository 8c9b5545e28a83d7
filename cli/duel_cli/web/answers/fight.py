"""The questions of the Fight screen."""

from functools import lru_cache
from typing import Annotated, Literal, TypeAlias

from pydantic import Field

import duel_agents
from duel_agents.evaluation.equilibrium import equilibrium_agent
from duel_agents.evaluation.interactive import Bout
from duel_agents.reports.html import draw_blocks
from duel_agents.reports.words import share
from duel_cli.web.answers.drawing import BUDGET, Answer
from duel_cli.web.sheets import Duel
from duel_env import Matchup, Move, Policy
from duel_env.common.language import tr
from duel_env.duel.rendering.narration import Scene, Side
from duel_env.jit.tally import ONGOING

MOST_TURNS = 1_000

Opponent: TypeAlias = Literal["sheet", "generalist", "equilibrium"]
Seed: TypeAlias = Annotated[int, Field(ge=0, lt=10**15)]

_BUDGET = BUDGET.but(max_turns=MOST_TURNS)


def watch(duel: Duel, against: Opponent, seed: Seed) -> Answer:
    replay = duel_agents.fight(scenario=_matchup(duel, against), seed=seed, budget=_BUDGET)
    return {"scenes": list(map(_scene, replay.scenes))}


class Ring:
    """A tab's own fight. The tab sends all its moves, so a new server can catch up with it."""

    def __init__(self) -> None:
        self._terms: object = None
        self._moves: list[Move] = []
        self._scenes: list[Scene] = []

    def play(
        self,
        duel: Duel,
        against: Opponent,
        seed: Seed,
        moves: Annotated[list[Move], Field(max_length=MOST_TURNS)],
        seen: int = 0,
        advice: bool = False,
    ) -> Answer:
        """The scenes past those `seen`, and if asked a hint or, at the end, the review."""
        terms, self._terms = self._terms, None  # Until it is known that no move was cut short.
        if terms != (duel, against, seed) or moves[: len(self._moves)] != self._moves:
            self._bout = Bout(_matchup(duel, against), seed, _BUDGET)
            self._moves, self._scenes = [], [self._bout.scene]
        for move in moves[len(self._moves) :]:
            self._advance(move)
        self._terms, self._moves = (duel, against, seed), moves
        answer = {"scenes": list(map(_scene, self._scenes[seen:]))}
        return answer | self._advice() if advice else answer

    def _advance(self, move: Move) -> None:
        while not self._bout.is_over:
            self._bout.play(move)
            self._scenes.append(self._bout.scene)
            if not self._bout.is_forced:
                return

    def _advice(self) -> Answer:
        if self._bout.is_over:
            return {"html": draw_blocks(self._bout.review().blocks())}
        hint = self._bout.hint()
        scores = [] if hint.scores is None else [share(each) for each in hint.scores]
        best = int(hint.move) if hint.scores is None or len(set(hint.scores)) > 1 else None
        return {"hint": {"move": best, "wins": scores, "words": hint.terms}}


def _matchup(duel: Duel, against: Opponent) -> Matchup:
    matchup = duel.matchup()
    if against == "sheet":
        return matchup
    player = _equilibrium(matchup) if against == "equilibrium" else duel_agents.generalist()
    return matchup.swapped().played_by(player).swapped()


@lru_cache(maxsize=4)
def _equilibrium(matchup: Matchup) -> Policy:
    """Kept for the next fight. A grid takes about a second, whatever the size of the heroes."""
    return equilibrium_agent(matchup, "grid", _BUDGET)


def _scene(scene: Scene) -> Answer:
    return {
        "title": scene.title if scene.turn else tr("Start"),
        "lines": scene.lines,
        "verdict": None if scene.result == ONGOING else scene.verdict,
        "sides": [_side(scene, side) for side in scene.sides],
    }


def _side(scene: Scene, side: Side) -> Answer:
    state, fired = side.state, scene.fired(side)
    return {
        "name": side.name,
        "life": [state.life, state.hp],
        "mana": [state.mana, state.max_mana],
        "lost": state.lost,
        "move": [state.move, side.move_name] if scene.turn else None,
        "die": [state.rolled, state.die] if scene.is_clash else None,
        "conditions": side.conditions,
        "wins": side is scene.winner,
        "powers": [
            {"label": each.label, "fired": each in fired, "held": bool(state.powers & each.bit)}
            for each in side.powers
        ],
    }
