"""`duel fight`, which shows one fight, and `duel play`, in which the user chooses the moves."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import duel_agents
from duel_cli import options
from duel_cli.language import tr
from duel_cli.matchup_options import MatchupOptions, PlayerOptions
from duel_cli.output import save, say, show, warn
from duel_cli.sections import Section

if TYPE_CHECKING:
    from duel_agents.evaluation.interactive import Bout
    from duel_env import Matchup

_ANY_MOVE = 0  # What is played on a turn that leaves no choice.


def fight(
    where: MatchupOptions,
    budget: options.DuelLimits,
    who: PlayerOptions,
    gif: Annotated[
        Path | None,
        Section.MAIN.option("--gif FILE", "Also save the fight as an animated GIF."),
        options.OUTPUT,
    ] = None,
    seed: options.Seed = 0,
    as_json: options.Json = False,
) -> None:
    """Watch one fight, turn by turn.

    Each hero plays its own chain, unless you name another chain, a playbook or an agent for it.
    Another --seed gives another fight.
    """
    from duel_agents.reports.blocks import texts

    matchup, player = who.seat(where.resolver(budget))
    replay = duel_agents.fight(player, scenario=matchup, seed=seed, budget=budget)
    _warn_of_random_opponent(where, matchup)
    _warn_if_cut_off(replay.outcome)
    save(gif, replay.save_gif)
    show(as_json, replay.to_json(), texts(*str(replay).split("\n")))


def play(
    where: MatchupOptions,
    budget: options.DuelLimits,
    hints: Annotated[
        bool,
        Section.MAIN.option(
            "--hints",
            "Show the score that each move leads to, if you play perfectly afterwards. For"
            " large heroes it is an estimate.",
        ),
    ] = False,
    seed: Annotated[
        int | None,
        Section.LIMITS.option("--seed N", f"{options.SEED_MEANS} Default: a new seed each time."),
    ] = None,
) -> None:
    """Play a fight yourself, in the terminal.

    On each turn, type a, d, c or f to attack, defend, charge or cast a fireball, or ? for help. At
    the end, your costliest moves are reviewed.

    The opponent plays its own chain, unless you name someone else for it. `--against best-response`
    plays as well as possible against your hero's chain, and `--against nash` assumes nothing about
    how you play. For large heroes, both are approximate.
    """
    from duel_agents.evaluation import interactive
    from duel_agents.reports.subjects.advice import review_blocks
    from duel_env.common.errors import require_whole

    matchup = where.resolver(budget).matchup()
    _warn_of_random_opponent(where, matchup)
    seed = interactive.fresh_seed() if seed is None else require_whole("seed", seed, 0)
    say(tr("Seed {seed}: --seed {seed} gives these dice again.", seed=seed))
    bout = interactive.Bout(matchup, seed, budget, patient=hints)
    say(tr("You play {name}.", name=bout.scene.sides[0].name), "")
    while not bout.is_over:
        move = _next_move(bout, hints)
        if move is None:
            say(tr("You leave the fight."))
            return
        bout.play(move)
    print(f"{bout.scene}\n", flush=True)
    _warn_if_cut_off(bout.scene.outcome)
    show(as_json=False, value=None, report=review_blocks(bout.review()))


def _warn_of_random_opponent(where: MatchupOptions, matchup: "Matchup") -> None:
    count = len(matchup.opponents)
    if where.field and count > 1:
        warn(
            tr(
                "a fight has one opponent, drawn from these {count:,}; --opponent picks one",
                count=count,
            )
        )


def _warn_if_cut_off(outcome: str | None) -> None:
    if outcome == "cut off":
        warn(tr("the fight was truncated as a draw: it had stalled, or reached --max-turns"))


def _next_move(bout: "Bout", hints: bool) -> int | None:
    """Show the fight, and get this turn's move. None if the user leaves."""
    from duel_agents.reports.subjects.advice import hint_line

    print(bout.scene, end="\n\n")
    if bout.is_forced:
        say(tr("You have no choice this turn."), "")
        return _ANY_MOVE
    if hints:
        say(hint_line(bout.hint()))
    return _ask_move(bout)


def _ask_move(bout: "Bout") -> int | None:
    """Ask until the user types a move, or quits, which gives None."""
    from duel_env.duel.moves import MOVE_SPELLINGS, Move
    from duel_env.duel.rendering.help import help_lines
    from duel_env.parsing.fields import Vocabulary

    # A move may be typed as the initial of its name or of its token in a chain, or as its number.
    short = {key: move for move in Move for key in (move.name[0], move.token[0], str(move.value))}
    moves = Vocabulary("move", MOVE_SPELLINGS | short)
    while True:
        answer = _read_answer()
        print()
        if answer.lower() in ("q", "quit", "exit", "quitter"):
            return None
        move = moves.get(answer)
        if move is not None:
            return move
        if answer.lower() in ("?", "h", "help", "aide"):
            say(*help_lines(bout.scene), "")
        else:
            say(tr("That is not a move: type a, d, c or f, or ? for help."))


def _read_answer() -> str:
    """One line from the user. The end of the input counts as quitting."""
    from duel_env import InputError

    prompt = tr("[a]ttack, [d]efend, [c]harge, [f]ireball, [q]uit or ? for help: ")
    try:
        return input(prompt).strip()
    except EOFError:
        return "q"
    except UnicodeDecodeError:
        return ""
    except (OSError, RuntimeError, ValueError):
        raise InputError(tr("cannot read your moves: the standard input is closed")) from None
