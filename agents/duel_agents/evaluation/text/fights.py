"""Playing the fights of a text agent, several at a time, with the exact regret of each move.

The solver gives every move its optimal action value, from 0 to 1: its "move score". A move's
regret is the best of those minus its own. The regrets of a fight add up to an unbiased estimate of
how far the agent is from perfect play.
"""

from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor, as_completed
from dataclasses import dataclass, field
from itertools import islice
from typing import Any

import numpy as np

from duel_agents.evaluation.levels.sets import Name
from duel_agents.evaluation.text.transcripts import Transcript, Turn
from duel_agents.solver.move_scores import ScoreTables
from duel_env import InputError, Move, read_move
from duel_env.common.arrays import Floats, Ints
from duel_env.common.text import quote
from duel_env.duel.envs.text import TextEnv
from duel_env.duel.moves import MOVE_NAMES
from duel_env.jit.tally import TALLY_SIZE, TURNS

Replies = Iterator[tuple[int, Any]]  # Each reply after its prompt's index, in any order.


@dataclass
class Account:
    """The running totals of one fight.

    Attributes:
        level: The level's name.
        number: Which of that level's fights it is, from 0.
        optimum: The score of perfect play from its start.
        regret: The sum over the agent's moves.
        calls: The turns on which the agent had a choice.
        invalid: The replies that had no clear move.
        misread: The replies of a resumed transcript that `read_move` now reads as another move.
        tally: When it is over, its length at `TURNS` and a 1 at the index of its result.
    """

    level: Name
    number: int
    optimum: float
    regret: float = 0.0
    calls: int = 0
    invalid: int = 0
    misread: int = 0
    tally: Ints = field(default_factory=lambda: np.zeros(TALLY_SIZE, np.int64))


class TextFight:
    """One fight, in an environment of its own. It waits at a turn with a choice, or is over."""

    def __init__(
        self, name: Name, number: int, env: TextEnv, seed: int, tables: ScoreTables
    ) -> None:
        self._env = env
        self._tables = tables
        self._prompt, _ = self._env.reset(seed=seed)
        self._scores = self._move_scores()
        self.account = Account(name, number, optimum=float(self._scores.max()))
        self.is_over = False

    @property
    def question(self) -> Turn:
        """The prompt to answer, with what identifies this turn in a transcript."""
        return {
            "level": self.account.level,
            "fight": self.account.number,
            "turn": int(self._env.arena.ages()[0]) + 1,
            "prompt": self._prompt,
        }

    def replay(self, turn: Turn) -> None:
        """Play a transcript's turn as it was played: its later turns follow from that move."""
        played = "" if turn["invalid"] else turn["move"]
        move = read_move(turn["reply"])
        read = "" if move is None else MOVE_NAMES[self._env.arena.real_moves()[0, move]]
        self.account.misread += read != played
        self.answer(played)

    def answer(self, reply: str) -> Turn:
        """Play the reply, and any forced turns after it. Returns the transcript's line."""
        asked = self.question
        scores = self._scores
        arena = self._env.arena
        account = self.account
        self._prompt, reward, has_ended, is_cut_off, info = self._env.step(reply)
        move = info["move"]
        invalid = info["invalid"]
        while info["forced"]:
            self._prompt, reward, has_ended, is_cut_off, info = self._env.step("")
        self._scores = self._move_scores()
        self.is_over = has_ended or is_cut_off
        regret = float(scores.max() - scores[move])
        if is_cut_off:  # The scores assume no turn limit, so add what the forced draw has lost.
            regret += float(self._scores.max()) - 0.5
        account.regret += regret
        account.calls += 1
        account.invalid += invalid
        if self.is_over:
            [result] = arena.results()
            account.tally[TURNS] = arena.ages()[0]
            account.tally[result] = 1
        return asked | {
            "reply": reply,
            "invalid": invalid,
            "move": MOVE_NAMES[move],
            "move_scores": dict(zip(MOVE_NAMES[: len(Move)], scores.tolist(), strict=True)),
            "regret": regret,
            "score": (1 + reward) / 2 if self.is_over else None,
        }

    def _move_scores(self) -> Floats:
        """The optimal action values of the present state, of shape `[move]`."""
        scores: Floats = self._tables.labels(self._env.arena).move_scores[0]
        return scores


def play_fights(
    fights: Iterator[TextFight],
    ask: Callable[[Sequence[str]], Replies],
    at_once: int,
    transcript: Transcript,
) -> Iterator[Account]:
    """Play fights in rounds, and yield the account of each as it ends.

    Args:
        fights: The fights to play. One is taken from it only when there is room.
        ask: Gets the agent's replies to a round's prompts.
        at_once: The most fights that are under way together.
        transcript: Gives the turns that were played before, and gets the new ones.
    """
    playing: list[TextFight] = []
    while True:
        playing.extend(islice(fights, at_once - len(playing)))
        if not playing:
            return
        for fight in playing:
            _replay_known_turns(fight, transcript)
        waiting = [fight for fight in playing if not fight.is_over]
        if waiting:
            for index, reply in ask([fight.question["prompt"] for fight in waiting]):
                if not isinstance(reply, str | None):
                    raise InputError(f"a text agent returns a text, not {quote(reply)}")
                transcript.add(waiting[index].answer(reply or ""))
        yield from (fight.account for fight in playing if fight.is_over)
        playing = [fight for fight in playing if not fight.is_over]


def _replay_known_turns(fight: TextFight, transcript: Transcript) -> None:
    """Advance a fight for as long as a resumed transcript has its turns."""
    while not fight.is_over:
        known = transcript.find(fight.question)
        if known is None:
            return
        fight.replay(known)


def in_threads(function: Callable[[str], Any], prompts: Sequence[str]) -> Replies:
    """Ask about each prompt in a thread. If a call fails, the other replies still come first."""
    if len(prompts) == 1:
        yield 0, function(prompts[0])
        return
    with ThreadPoolExecutor(len(prompts)) as pool:
        calls = {pool.submit(function, prompt): index for index, prompt in enumerate(prompts)}
        for call in as_completed(calls):
            if call.exception() is None:
                yield calls[call], call.result()
    for call in calls:
        call.result()  # Raises the error of a call that failed.


def in_one_call(function: Callable[[list[str]], Any], prompts: Sequence[str]) -> Replies:
    """Ask a batched agent about all the prompts at once."""
    replies = function(list(prompts))
    if not isinstance(replies, list | tuple | np.ndarray) or len(replies) != len(prompts):
        raise InputError("a batched text agent returns a list, with a reply for each prompt")
    return enumerate(replies)
