"""The questions of the Fight screen, where the visitor plays a duel turn by turn.

A question is a function that a browser tab calls by name (see `tabs.py`), and whose answer is JSON
data. A `Bout` is the library's fight in progress, and a scene describes its start or one of its
turns.

The opponent is played by its "sheet" (its own chain of fixed move probabilities), by the
"generalist" (the package's trained network), or by an approximate Nash "equilibrium".
"""

from functools import lru_cache
from typing import Annotated, Literal, TypeAlias

from pydantic import BaseModel, Field

import duel_agents
from duel_agents.evaluation.equilibrium import equilibrium_agent
from duel_agents.evaluation.interactive import Bout
from duel_agents.reports.html import draw_blocks
from duel_agents.reports.subjects.advice import hint_terms, review_blocks
from duel_agents.reports.words import share
from duel_cli.web.answers.drawing import BUDGET, KEPT_RESULTS, Answer
from duel_cli.web.sheets import Duel
from duel_env import Matchup, Move, Policy
from duel_env.common.language import tr
from duel_env.duel.rendering.narration import Scene, Side
from duel_env.jit.tally import ONGOING

MOST_TURNS = 1_000

Opponent: TypeAlias = Literal["sheet", "generalist", "equilibrium"]
Seed: TypeAlias = Annotated[int, Field(ge=0, lt=10**15)]
Moves: TypeAlias = Annotated[list[Move], Field(max_length=MOST_TURNS)]

_BUDGET = BUDGET.but(max_turns=MOST_TURNS)


class Terms(BaseModel):
    """What a fight is made of: the duel, who plays the opponent, and the dice."""

    duel: Duel
    against: Opponent
    seed: Seed


class PlayedFight:
    """A tab's fight. The tab sends all its moves each time, so a new server can catch up."""

    def __init__(self) -> None:
        self._terms: Terms | None = None
        self._moves: list[Move] = []
        self._scenes: list[Scene] = []

    def scenes(self, terms: Terms, moves: Moves | None, seen: int = 0) -> Answer:
        """The scenes past those `seen`. Without `moves`, the hero's chain plays the whole fight."""
        if moves is None:
            replay = duel_agents.fight(scenario=_matchup(terms), seed=terms.seed, budget=_BUDGET)
            scenes = list(replay.scenes)
        else:
            self._catch_up(terms, moves)
            scenes = self._scenes
        return {
            "seen": seen,
            "scenes": [_scene(each) for each in scenes[seen:]],
            "rules": terms.duel.matchup().rules.sentences,
        }

    def advice(self, terms: Terms, moves: Moves) -> Answer:
        """A hint or, once the fight is over, the review."""
        self._catch_up(terms, moves)
        if self._bout.is_over:
            return {"html": draw_blocks(review_blocks(self._bout.review()))}
        hint = self._bout.hint()
        if hint.scores is None:
            return {"hint": {"move": int(hint.move), "wins": [], "words": hint_terms(hint)}}
        wins = [share(each) for each in hint.scores]
        if hint.is_clear and len(set(hint.scores)) > 1:
            return {"hint": {"move": int(hint.move), "wins": wins, "words": hint_terms(hint)}}
        words = tr("The best move is too close to call.") + " " + hint_terms(hint)
        return {"hint": {"move": None, "wins": wins, "words": words}}

    def _catch_up(self, terms: Terms, moves: list[Move]) -> None:
        """Bring the fight up to `moves`. It starts again unless they continue the last ones."""
        goes_on = terms == self._terms and moves[: len(self._moves)] == self._moves
        self._terms = None  # Until it is known that no move was cut short.
        if not goes_on:
            self._bout = Bout(_matchup(terms), terms.seed, _BUDGET)
            self._moves = []
            self._scenes = [self._bout.scene]
        for move in moves[len(self._moves) :]:
            self._advance(move)
        self._terms = terms
        self._moves = moves

    def _advance(self, move: Move) -> None:
        """Play a move, and then the turns in which the hero has no choice."""
        while not self._bout.is_over:
            self._bout.play(move)
            self._scenes.append(self._bout.scene)
            if not self._bout.is_forced:
                return


def _matchup(terms: Terms) -> Matchup:
    """The duel, with the chosen player in charge of the opponent."""
    matchup = terms.duel.matchup()
    if terms.against == "sheet":
        return matchup
    is_equilibrium = terms.against == "equilibrium"
    player = _equilibrium(matchup) if is_equilibrium else duel_agents.generalist()
    return matchup.swapped().played_by(player).swapped()


@lru_cache(KEPT_RESULTS)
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
    """One fighter in a scene, as JSON data."""
    state = side.state
    fired = scene.fired(side)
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
