"""`duel fight` and `duel play`."""

import secrets
from pathlib import Path
from typing import Annotated

from typer import Option

from duel_cli import options
from duel_cli.matchup_options import MatchupOptions
from duel_cli.output import print_json, say

_PROMPT = "[a]ttack, [d]efend, [c]harge, [f]ireball or [q]uit? "


def fight(
    where: MatchupOptions,
    chain: options.ChainText = None,
    agent: options.Agent = None,
    greedy: options.Greedy = None,
    gif: Annotated[Path | None, Option(metavar="FILE", help="Save it as an animation.")] = None,
    max_turns: options.MaxTurns = options.MAX_TURNS,
    seed: options.Seed = 0,
    as_json: options.Json = False,
) -> None:
    """Watch one fight, turn by turn."""
    import duel_agents
    from duel_env.common.writing import check_writable

    check_writable(gif)
    matchup, player = where.with_player(chain, agent, greedy)
    replay = duel_agents.fight(player, scenario=matchup, seed=seed, max_turns=max_turns)
    if gif is not None:
        replay.save_gif(gif)
    if as_json:
        print_json(replay.to_json())
    else:
        print(replay)


def play(
    where: MatchupOptions,
    agent: Annotated[str | None, Option(metavar="RUN", help="The same as --against.")] = None,
    hints: Annotated[
        bool, Option("--hints", help="Show each move's exact score, with best play after it.")
    ] = False,
    max_turns: options.MaxTurns = options.MAX_TURNS,
    memory_mb: options.MemoryMb = options.MEMORY_MB,
    seed: Annotated[int | None, Option(metavar="N", help="Default: new dice each time.")] = None,
) -> None:
    """Play the hero yourself, against a chain, a trained agent or the best response.

    `--against best-response` is the best response to the chain on your hero's sheet.
    """
    import numpy as np

    import duel_agents
    from duel_env.duel.arena import Arena
    from duel_env.duel.moves import MOVE_NAMES

    where.opponent_agent = agent or where.opponent_agent
    matchup = where.matchup()
    coach = duel_agents.best_response(scenario=matchup, memory_mb=memory_mb) if hints else None
    arena = Arena(matchup, observation="full", max_turns=max_turns)
    arena.seed(0, secrets.randbits(64) if seed is None else seed)
    arena.restart(arena.everyone)
    say(f"You play {arena.scene().sides[0].name}.", "")
    while True:
        scene = arena.scene()
        print(scene, end="\n\n")
        if not arena.ongoing()[0]:
            return
        if arena.forced()[0]:
            say("You have no choice this turn.", "")
            arena.step(np.array([0]))
            continue
        if coach is not None:
            scores = coach.move_scores(arena.observe()[0])
            shown = (f"{name} {score:.3f}" for name, score in zip(MOVE_NAMES, scores, strict=False))
            say(f"Exact scores: {', '.join(shown)}")
        if (move := _ask_move()) is None:
            say("You leave the fight.")
            return
        arena.step(np.array([move]))


def _ask_move() -> int | None:
    from duel_env.duel.moves import MOVE_SPELLINGS, Move
    from duel_env.parsing.fields import Vocabulary

    short = {key: move for move in Move for key in (move.name[0], move.token[0], str(move.value))}
    moves = Vocabulary("move", MOVE_SPELLINGS | short)
    while True:
        try:
            answer = input(_PROMPT).strip()
        except EOFError:
            answer = "q"
        print()
        if answer.lower() in ("q", "quit", "exit"):
            return None
        if (move := moves.get(answer)) is not None:
            return move
        say("That is not a move: type a, d, c or f.")
