"""`duel fight` and `duel play`."""

from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Option

import duel_agents
from duel_cli import options
from duel_cli.matchup_options import MatchupOptions, PlayerOptions
from duel_cli.output import save, say, show, warn

if TYPE_CHECKING:
    from duel_agents.evaluation.hints import Hint
    from duel_agents.evaluation.interactive import Prompt
    from duel_env import Matchup

_PROMPT = "[a]ttack, [d]efend, [c]harge, [f]ireball, [q]uit or ? for help: "


def fight(
    where: MatchupOptions,
    budget: options.DuelLimits,
    who: PlayerOptions,
    gif: Annotated[
        Path | None, Option(metavar="FILE", help="Save it as an animation."), options.OUTPUT
    ] = None,
    seed: options.Seed = 0,
    as_json: options.Json = False,
) -> None:
    """Watch one fight, turn by turn."""
    from duel_agents.reports.blocks import (
        texts,
    )

    matchup, player = who.seat(where.resolver(budget))
    replay = duel_agents.fight(player, scenario=matchup, seed=seed, budget=budget)
    _warn_of_draw(where, matchup)
    _warn_if_cut_off(replay.outcome)
    save(gif, replay.save_gif)
    show(as_json, replay.to_json(), texts(*str(replay).split("\n")))


def play(
    where: MatchupOptions,
    budget: options.DuelLimits,
    agent: Annotated[
        str | None, Option("--agent", metavar="AGENT", help="The same as --against.")
    ] = None,
    hints: Annotated[
        bool,
        Option("--hints", help="Show each move's exact score, or for large heroes an estimate."),
    ] = False,
    seed: Annotated[int | None, Option(metavar="N", help="Default: new dice each time.")] = None,
) -> None:
    """Play the hero yourself, against a chain, a playbook, a trained agent or the best response.

    `--against best-response` is the best response to the chain on your hero's sheet.
    `--against nash` plays an equilibrium, or minimax where the heroes are too large to solve.
    """
    from duel_agents.evaluation import interactive
    from duel_env.common.errors import require_whole

    where.opponent_agent = agent or where.opponent_agent
    try:
        matchup = where.resolver(budget).matchup()
    except duel_agents.TooLargeError:
        if where.opponent_agent != "nash":
            raise
        warn("these heroes are too large for nash, so minimax plays the opponent")
        matchup = replace(where, opponent_agent="minimax").resolver(budget).matchup()
    _warn_of_draw(where, matchup)
    seed = interactive.fresh_seed() if seed is None else require_whole("seed", seed, 0)
    say(f"Seed {seed}: --seed {seed} gives these dice again.")
    if (played := interactive.play(matchup, _answer, hints, seed, budget)) is None:
        print("You leave the fight.")
        return
    last, review = played
    print(f"{last}\n", flush=True)
    _warn_if_cut_off(last.outcome)
    show(False, None, review().blocks())


def _warn_of_draw(where: MatchupOptions, matchup: "Matchup") -> None:
    if where.field and (count := len(matchup.opponents)) > 1:
        warn(f"a fight has one opponent, drawn from these {count:,}; --opponent picks one")


def _warn_if_cut_off(outcome: str | None) -> None:
    if outcome == "cut off":
        warn("the fight was cut off as a draw: it stalled for good, or reached --max-turns")


def _answer(prompt: "Prompt") -> int | None:
    if not prompt.scene.turn:
        say(f"You play {prompt.scene.sides[0].name}.", "")
    print(prompt.scene, end="\n\n")
    if prompt.forced:
        say("You have no choice this turn.", "")
        return 0
    if prompt.hint is not None:
        say(_hint_text(prompt.hint))
    return _ask_move(prompt)


def _hint_text(hint: "Hint") -> str:
    from duel_env.duel.moves import MOVE_NAMES

    if hint.scores is None:
        return f"Only an estimate: the generalist's move here is {MOVE_NAMES[hint.move]}."
    digits = 3 if hint.margin is None else 2
    behind = [hint.scores[hint.move] - x for x in hint.scores if x != hint.scores[hint.move]]
    is_clear = min(behind, default=1) > (hint.margin or 0)
    marks = {hint.move.value: " (best)" if is_clear else " (best, but too close to call)"}
    shown = ", ".join(
        f"{MOVE_NAMES[move]} {x:.{digits}f}{marks.get(move, '')}"
        for move, x in enumerate(hint.scores)
    )
    if hint.margin is None:
        return f"Exact scores: {shown}"
    return f"Estimated scores (±{hint.margin:.2f}), if the generalist plays on: {shown}"


def _ask_move(prompt: "Prompt") -> int | None:
    from duel_env import InputError
    from duel_env.duel.moves import MOVE_SPELLINGS, Move
    from duel_env.duel.rendering.help import help_lines
    from duel_env.parsing.fields import Vocabulary

    short = {key: move for move in Move for key in (move.name[0], move.token[0], str(move.value))}
    moves = Vocabulary("move", MOVE_SPELLINGS | short)
    while True:
        try:
            answer = input(_PROMPT).strip()
        except EOFError:
            answer = "q"
        except UnicodeDecodeError:
            answer = ""
        except (OSError, RuntimeError, ValueError):
            raise InputError("cannot read your moves: the standard input is closed") from None
        print()
        if answer.lower() in ("q", "quit", "exit"):
            return None
        if (move := moves.get(answer)) is not None:
            return move
        if answer.lower() in ("?", "h", "help", "aide"):
            say(*help_lines(prompt.scene), "")
        else:
            say("That is not a move: type a, d, c or f, or ? for help.")
