"""Where the life of a matchup goes: by source, by power and by meeting of moves."""

from collections.abc import Collection
from dataclasses import dataclass
from typing import Any, NamedTuple, Unpack

import numpy as np

from duel_agents.analysis.explanation.ledger import SOURCES, Ledger
from duel_agents.analysis.explanation.sample import play_sample
from duel_agents.budget import DEFAULT_BUDGET, MOST_FIGHTS, Budget
from duel_agents.evaluation.evaluator import Evaluator
from duel_agents.keywords import takes_matchup
from duel_agents.policies.duel import AgentLike, as_player, find_matchup
from duel_agents.scores import Score
from duel_agents.simulation.duel import affordable
from duel_agents.wording import Report, subjects
from duel_env import Matchup, Power
from duel_env.common.arrays import Floats
from duel_env.common.errors import require_whole
from duel_env.common.language import tr
from duel_env.common.seeds import derive_seed
from duel_env.duel.matchup import MatchupArguments, require_one_hero
from duel_env.duel.moves import MOVE_NAMES

_FIGHTS = 40_000
_SOLVES = 20  # The score is exact only if that many solves would be quick: no one waits for it.


class Meeting(NamedTuple):
    """Two moves as they were really played: how often in a fight, and the life that they cost."""

    move: str
    opponent_move: str
    turns: float
    lost: float
    dealt: float


@dataclass(frozen=True)
class Explanation:
    """Every figure is the mean of a fight, over those of `sample`.

    `damage_taken` is the life that the hero lost, by source, and `damage_dealt` that which its
    opponent lost. `life_regained` and `life_left`, at the end, have the hero's and then the
    opponent's. `meetings` are costliest first.
    """

    matchup: Matchup
    result: Score
    sample: Score
    damage_taken: dict[str, float]
    damage_dealt: dict[str, float]
    life_regained: tuple[float, float]
    life_left: tuple[float, float]
    powers: dict[Power, float]  # How often each fires.
    opponent_powers: dict[Power, float]
    meetings: tuple[Meeting, ...]
    shares_dealt: dict[str, float]  # Each opponent's life counts alike, however much it has.
    unfinished: float = 0.0  # The share of the sample that was too long to follow to its end.

    @property
    def score(self) -> float:
        return self.result.score

    @property
    def life_lost(self) -> float:
        """Counted turn by turn, and with what Justice takes at the start."""
        return sum(each.lost for each in self.meetings) + self.damage_taken.get("justice", 0)

    @property
    def answer(self) -> list[str]:
        """Where most of the life goes, and the score, in a few sentences."""
        return subjects.explanation.answer(self)

    def report(self) -> Report:
        """The answer, with the life by source and by meeting of moves, and the powers."""
        return subjects.explanation.report(self)

    def to_json(self) -> dict[str, Any]:
        own = ("damage_taken", "damage_dealt", "life_lost", "life_regained", "life_left")
        return {
            **self.result.to_json(),
            **{name: getattr(self, name) for name in (*own, "powers", "opponent_powers")},
            "meetings": [each._asdict() for each in self.meetings],
            "sample": self.sample.to_json(),
            "unfinished": self.unfinished,
            **self.matchup.rules.entry,
        }


@takes_matchup
def explain(
    agent: AgentLike = None,
    *,
    fights: int | None = None,
    seed: int = 0,
    max_turns: int | None = None,
    greedy: bool | None = None,
    observation: str = "basic",
    vec_normalize: Any = None,
    budget: Budget = DEFAULT_BUDGET,
    **where: Unpack[MatchupArguments],
) -> Explanation:
    """Add up what happens in many fights.

    Args:
        agent: Who plays the hero, as for `evaluate`. The default is its own chain.
        fights: How many to add up. The default is 40,000, or fewer if they are long.
        seed: Decides the fights.
        max_turns: The turns after which a fight is a draw.
        greedy: As for `evaluate`.
        observation: As for `evaluate`.
        vec_normalize: As for `evaluate`.
        budget: The other limits.
        **where: The matchup, as for `Matchup.of`.

    Returns:
        The life that each side loses in the mean fight, by source and by meeting of moves, and how
        often each power fires.
    """
    player = as_player(agent, greedy, observation, vec_normalize)
    matchup = find_matchup(where, agent).played_by(player)
    require_one_hero(matchup, tr("an explanation"))
    budget = budget.but(fights=fights, max_turns=max_turns)
    count = budget.fights or affordable(matchup.pairings, _FIGHTS, budget)
    count = require_whole("fights", count, 1, MOST_FIGHTS)
    sample = play_sample(matchup, count, derive_seed(seed, "ledger"), budget)
    evaluator = Evaluator.for_job(matchup, budget.method, _SOLVES, seed, budget)

    ledger = sample.ledger
    taken, dealt = ledger.lost
    own_fired, opponents_fired = ledger.fired.tolist()
    opponents_powers = {power for each in matchup.opponents for power in each.powers}
    _, opponents_worn = sample.worn
    return Explanation(
        matchup=matchup,
        result=evaluator.score(matchup, seed),
        sample=sample.result,
        damage_taken=_by_source(taken),
        damage_dealt=_by_source(dealt),
        life_regained=tuple(ledger.regained.tolist()),
        life_left=tuple(ledger.left.tolist()),
        powers=_by_power(own_fired, held=matchup.hero.powers),
        opponent_powers=_by_power(opponents_fired, held=opponents_powers),
        meetings=_meetings(ledger),
        shares_dealt=_by_source(opponents_worn / (opponents_worn.sum() or 1)),
        unfinished=sample.unfinished,
    )


def _by_source(amounts: Floats) -> dict[str, float]:
    """The sources that count for anything, the largest first."""
    largest_first = np.argsort(-amounts, kind="stable")
    return {SOURCES[source]: float(amounts[source]) for source in largest_first if amounts[source]}


def _by_power(times: list[float], held: Collection[Power]) -> dict[Power, float]:
    """The powers that are held, and those that were learned and fired."""
    return {
        power: fired for power, fired in zip(Power, times, strict=True) if fired or power in held
    }


def _meetings(ledger: Ledger) -> tuple[Meeting, ...]:
    figures = np.stack([ledger.met, *ledger.lost_by_meeting], axis=-1)
    found = (
        Meeting(MOVE_NAMES[own], MOVE_NAMES[theirs], *figures[own, theirs].tolist())
        for own, theirs in np.argwhere(ledger.met)
    )
    return tuple(sorted(found, key=lambda each: -each.lost))
