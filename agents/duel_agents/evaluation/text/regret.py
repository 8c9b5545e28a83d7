"""How far a text agent is from perfect play, from the exact regret of each of its moves."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np

from duel_agents.budget import DEFAULT_BUDGET, Budget
from duel_agents.evaluation.levels.sets import (
    LevelSet,
    LevelsLike,
    Name,
    Split,
    as_json,
    choose_levels,
)
from duel_agents.evaluation.text.fights import (
    Account,
    TextFight,
    in_one_call,
    in_threads,
    play_fights,
)
from duel_agents.evaluation.text.transcripts import Transcript
from duel_agents.scores import Score
from duel_agents.solver.move_scores import ScoreTables
from duel_agents.stats import margin_of_mean
from duel_agents.wording import Report, subjects
from duel_env import InputError
from duel_env.common.errors import require_whole, warn
from duel_env.common.progress import progress
from duel_env.common.seeds import derive_seed
from duel_env.common.text import quote
from duel_env.common.writing import PathLike
from duel_env.duel.difficulty import Difficulty, DifficultyLike
from duel_env.duel.envs.text import TextEnv, require_scripts
from duel_env.duel.rules import DEFAULT_RULES, Rules, RulesLike
from duel_env.jit.tally import DEFAULT_MAX_TURNS

_MOST_FIGHTS = 100_000
_MOST_AT_ONCE = 256


@dataclass(frozen=True)
class TextLevel:
    """One level. `regrets` has the sum over the moves of each of its fights."""

    level: Name
    optimum: float
    regrets: tuple[float, ...]


@dataclass(frozen=True)
class TextScores:
    """A text agent's regret: the mean, over its fights, of all that its moves lost.

    `ci95` allows for the luck of the fights, and with one fight a level for that of the levels too.
    It is None for one fight in all. `invalid` counts the `calls` whose reply had no clear move.
    """

    mean_regret: float
    ci95: tuple[float, float] | None
    invalid: int
    calls: int
    optimum: float
    result: Score  # From the wins of the same fights.
    difficulty: Difficulty | None
    split: Split | None
    levels: tuple[TextLevel, ...]
    rules: Rules = DEFAULT_RULES
    max_turns: int = DEFAULT_MAX_TURNS  # The cut-off.

    @property
    def invalid_share(self) -> float:
        return self.invalid / self.calls

    def to_json(self) -> dict[str, Any]:
        more = {"invalid_share": self.invalid_share, "score": self.result.score}
        return as_json(self) | {"result": self.result.to_json()} | more

    def report(self) -> Report:
        """The regret, the invalid replies, and the regret by its wins alone."""
        return subjects.text_agent.report(self)

    def __str__(self) -> str:
        return subjects.text_agent.summary(self)


def evaluate_text(
    function: Callable[[Any], Any],
    difficulty: DifficultyLike = "hard",
    fights: int = 1,
    *,
    levels: LevelsLike = None,
    split: Split = "test",
    seed: int = 0,
    at_once: int = 1,
    batched: bool = False,
    transcript: PathLike | None = None,
    resume: bool = False,
    rules: RulesLike = None,
    budget: Budget = DEFAULT_BUDGET,
) -> TextScores:
    """Score a `str -> str` function in `DuelText-v0`, with `fights` on each level.

    It is called once for each turn on which it has a choice. `at_once` fights are played at a time,
    each call in a thread; or in one call, from a list to a list, if it is `batched`. Every turn is
    added to the file `transcript` as it is played, and `resume` goes on with one that exists. The
    levels are chosen as for `evaluate_levels`.
    """
    if not callable(function):
        raise InputError(f"a text agent is a function from text to text, not {quote(function)}")
    fights = require_whole("fights", fights, 1, _MOST_FIGHTS)
    at_once = require_whole("at_once", at_once, 1, _MOST_AT_ONCE)
    require_whole("seed", seed, 0)
    chosen = choose_levels(difficulty, levels, split, rules=rules)
    chosen.require_cut_off(budget)
    chosen.require_memory(budget)
    for game in chosen.games.values():
        require_scripts(game.pairings)
    ask = partial(in_one_call if batched else in_threads, function)
    begun = _begin_fights(chosen, fights, seed, budget)
    ended: dict[Name, list[Account]] = {name: [] for name in chosen.games}
    with (
        Transcript(transcript, resume) as turns,
        progress("Playing", fights * len(ended)) as advance,
    ):
        for fight in play_fights(begun, ask, at_once, turns):
            ended[fight.level].append(fight)
            advance(1)
    if misread := sum(fight.misread for own in ended.values() for fight in own):
        warn(
            f"an earlier release read {misread:,} of this transcript's replies otherwise, and their"
            " moves stay as they were played: start a new transcript to score the agent afresh"
        )
    return _summarise(chosen, [sorted(own, key=lambda f: f.number) for own in ended.values()])


def _begin_fights(chosen: LevelSet, fights: int, seed: int, budget: Budget) -> Iterator[TextFight]:
    """A fight's dice depend on nothing but the seed, its level and its number."""
    for name, game in chosen.games.items():
        tables = ScoreTables(len(game.pairings), budget)
        for number in range(fights):
            env = TextEnv(scenario=game, max_turns=chosen.max_turns)
            yield TextFight(name, number, env, derive_seed(seed, name, number), tables)


def _summarise(chosen: LevelSet, ended: Sequence[Sequence[Account]]) -> TextScores:
    regrets = np.array([[fight.regret for fight in own] for own in ended])
    tallies = np.array([sum(fight.tally for fight in own) for own in ended])
    optima = [float(np.mean([fight.optimum for fight in own])) for own in ended]
    mean = float(regrets.mean())
    interval = None
    if regrets.size > 1:
        variance = regrets.var(axis=1 if regrets.shape[1] > 1 else 0, ddof=1).mean()
        margin = margin_of_mean(float(variance) ** 0.5, regrets.size)
        interval = max(min(0.0, mean), mean - margin), min(max(1.0, mean), mean + margin)
    return TextScores(
        mean_regret=mean,
        ci95=interval,
        invalid=sum(fight.invalid for own in ended for fight in own),
        calls=sum(fight.calls for own in ended for fight in own),
        optimum=float(np.mean(optima)),
        result=Score.of_strata(tallies),
        difficulty=chosen.difficulty,
        split=chosen.split,
        rules=chosen.rules,
        max_turns=chosen.max_turns,
        levels=tuple(map(TextLevel, chosen.games, optima, map(tuple, regrets.tolist()))),
    )
