"""Fights of a text agent, several at a time, with the exact regret of each move."""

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
from duel_env.common.arrays import Ints
from duel_env.common.text import quote
from duel_env.duel.envs.text import TextEnv
from duel_env.duel.moves import MOVE_NAMES
from duel_env.jit.tally import TALLY_SIZE, TURNS

Replies = Iterator[tuple[int, Any]]  # Each with the place of its prompt, as they come.


@dataclass
class Account:
    """What a fight adds up to."""

    level: Name
    number: int
    optimum: float
    regret: float = 0.0
    calls: int = 0
    invalid: int = 0
    misread: int = 0  # Replies of a transcript that `read_move` does not read as they were played.
    tally: Ints = field(default_factory=lambda: np.zeros(TALLY_SIZE, np.int64))


class TextFight:
    """One fight. It stands at a turn with a choice, or else it is over."""

    def __init__(
        self, name: Name, number: int, env: TextEnv, seed: int, tables: ScoreTables
    ) -> None:
        self._env = env
        self._tables = tables
        self._prompt, _ = self._env.reset(seed=seed)
        self._scores = tables.labels(self._env.arena).move_scores[0]
        self.account = Account(name, number, float(self._scores.max()))
        self.is_over = False

    @property
    def question(self) -> Turn:
        place = {"level": self.account.level, "fight": self.account.number}
        return place | {"turn": int(self._env.arena.ages()[0]) + 1, "prompt": self._prompt}

    def replay(self, turn: Turn) -> None:
        """Play a transcript's turn as it was played: its later turns follow from that move."""
        played = "" if turn["invalid"] else turn["move"]
        move = read_move(turn["reply"])
        read = "" if move is None else MOVE_NAMES[self._env.arena.real_moves()[0, move]]
        self.account.misread += read != played
        self.answer(played)

    def answer(self, reply: str) -> Turn:
        """Play the reply, and any turns without a choice after it."""
        asked = self.question
        scores = self._scores
        arena = self._env.arena
        account = self.account
        self._prompt, reward, has_ended, is_cut_off, info = self._env.step(reply)
        move = info["move"]
        invalid = info["invalid"]
        while info["forced"]:
            self._prompt, reward, has_ended, is_cut_off, info = self._env.step("")
        self._scores = self._tables.labels(arena).move_scores[0]
        self.is_over = has_ended or is_cut_off
        regret = float(scores.max() - scores[move])
        if is_cut_off:  # Waiting loses nothing in the endless game, but here it has made a draw.
            regret += float(self._scores.max()) - 0.5
        account.regret += regret
        account.calls += 1
        account.invalid += invalid
        if self.is_over:
            account.tally[[TURNS, arena.results()[0]]] = arena.ages()[0], 1
        return asked | {
            "reply": reply,
            "invalid": invalid,
            "move": MOVE_NAMES[move],
            "move_scores": dict(zip(MOVE_NAMES[: len(Move)], scores.tolist(), strict=True)),
            "regret": regret,
            "score": (1 + reward) / 2 if self.is_over else None,
        }


def play_fights(
    fights: Iterator[TextFight],
    ask: Callable[[Sequence[str]], Replies],
    at_once: int,
    transcript: Transcript,
) -> Iterator[Account]:
    """Each fight as it ends. In each round, up to `at_once` are asked about together."""
    playing: list[TextFight] = []
    while playing := [*playing, *islice(fights, at_once - len(playing))]:
        for fight in playing:
            while not fight.is_over and (known := transcript.find(fight.question)):
                fight.replay(known)
        if waiting := [fight for fight in playing if not fight.is_over]:
            for place, reply in ask([fight.question["prompt"] for fight in waiting]):
                if not isinstance(reply, str | None):
                    raise InputError(f"a text agent returns a text, not {quote(reply)}")
                transcript.add(waiting[place].answer(reply or ""))
        yield from (fight.account for fight in playing if fight.is_over)
        playing = [fight for fight in playing if not fight.is_over]


def in_threads(function: Callable[[str], Any], prompts: Sequence[str]) -> Replies:
    """If a call fails, the others' replies are still given first."""
    if len(prompts) == 1:
        yield 0, function(prompts[0])
        return
    with ThreadPoolExecutor(len(prompts)) as pool:
        calls = {pool.submit(function, prompt): place for place, prompt in enumerate(prompts)}
        for call in as_completed(calls):
            if call.exception() is None:
                yield calls[call], call.result()
    for call in calls:
        call.result()


def in_one_call(function: Callable[[list[str]], Any], prompts: Sequence[str]) -> Replies:
    replies = function(list(prompts))
    if not isinstance(replies, list | tuple | np.ndarray) or len(replies) != len(prompts):
        raise InputError("a batched text agent returns a list, with a reply for each prompt")
    return enumerate(replies)
