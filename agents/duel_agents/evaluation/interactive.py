"""A fight in which a person chooses the hero's moves, and a review of those."""

import secrets
from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from duel_agents.budget import Budget
from duel_agents.evaluation.hints import HINT_TURNS, Coach, Hint
from duel_agents.reports.blocks import Block, Table, Text, aside
from duel_agents.reports.words import share
from duel_agents.scores import ALIKE
from duel_agents.simulation.horizon import cut_off
from duel_agents.solver.size import is_quick
from duel_env import Matchup, Move
from duel_env.duel.envs.arena import Arena
from duel_env.duel.moves import MOVE_NAMES
from duel_env.duel.rendering.narration import Scene

_SEEDS = 1_000_000  # Few enough to type.
_COSTLIEST = 3
_SURVEY_TURNS, _SHORT_LIST = 10 * HINT_TURNS, 6  # For a review by estimates.


class Prompt(NamedTuple):
    scene: Scene
    forced: bool  # The move will be ignored.
    hint: Hint | None


class Choice(NamedTuple):
    """A move that was chosen, and the fight as it stood."""

    fight: Arena
    move: Move


class Mistake(NamedTuple):
    """A move, by the hint of its turn."""

    turn: int
    move: Move
    hint: Hint

    @property
    def cost(self) -> float:
        scores = self.hint.scores
        return 0.0 if scores is None else float(scores.max() - scores[self.move])


class Review(NamedTuple):
    """The moves that clearly lost most, costliest first. They are estimates unless `is_exact`."""

    mistakes: list[Mistake]
    is_exact: bool

    def blocks(self) -> list[Block]:
        if not self.mistakes:
            told = "None of your moves cost as much as 0.1% of wins."
            return [Text(told if self.is_exact else "None of your moves was clearly a mistake.")]
        rows = [
            [
                turn,
                MOVE_NAMES[move],
                share(scores[move], 1),
                MOVE_NAMES[best],
                share(scores[best], 1),
            ]
            for turn, move, (scores, _, best) in self.mistakes
            if scores is not None
        ]
        how = "with perfect play afterwards, and are exact"
        if not self.is_exact:
            margin = max(each.hint.margin or 0 for each in self.mistakes)
            how = f"if the generalist plays on, and are estimates (±{margin:.1%})"
        return [
            Text("Your costliest move:" if len(rows) == 1 else "Your costliest moves:"),
            Table(["turn", "you chose", "wins", "the best was", "wins"], rows, (1, 3)),
            aside(f"The wins are {how}."),
        ]


def fresh_seed() -> int:
    return secrets.randbelow(_SEEDS)


def play(
    matchup: Matchup, choose: Callable[[Prompt], int | None], hints: bool, seed: int, budget: Budget
) -> tuple[Scene, Callable[[], Review]] | None:
    """The last scene and what reviews the moves, or None if `choose` left by answering None."""
    arena = Arena(matchup, max_turns=cut_off(matchup.pairings, budget))
    arena.seed(0, seed)
    arena.restart(arena.everyone)
    drawn, choices = Matchup((replace(arena.pairing(0), weight=1.0),)), list[Choice]()
    coach = Coach(drawn, budget) if hints else None
    while arena.ongoing()[0]:
        forced = bool(arena.forced()[0])
        hint = None if coach is None or forced else coach.hint(arena)
        if (move := choose(Prompt(arena.scene(), forced, hint))) is None:
            return None
        move = arena.check_action(move)
        if not forced:
            choices.append(Choice(arena.copy(), Move(move)))
        arena.step(np.array([move]))
    solves = is_quick(drawn, budget)
    return arena.scene(), lambda: review(choices, coach or Coach(drawn, budget, solves))


def review(choices: Sequence[Choice], coach: Coach) -> Review:
    def judge(choice: Choice, turns: int = HINT_TURNS, look: int = 0) -> Mistake:
        fight = choice.fight
        return Mistake(int(fight.ages()[0]) + 1, choice.move, coach.hint(fight, turns, look))

    if not coach.is_exact and len(choices) > _SHORT_LIST:  # A rough look picks, on other dice.
        turns = min(HINT_TURNS, _SURVEY_TURNS // len(choices))
        choices = sorted(choices, key=lambda each: -judge(each, turns, 1).cost)[:_SHORT_LIST]
    judged = sorted(map(judge, choices), key=lambda each: -each.cost)
    clear = [each for each in judged if each.cost > max(ALIKE, 1.5 * (each.hint.margin or 0))]
    return Review(clear[:_COSTLIEST], coach.is_exact)
