"""Where the life of a matchup goes: by source, by power and by meeting of moves."""

from dataclasses import dataclass
from typing import Any, NamedTuple, Unpack

import numpy as np

from duel_agents.analysis.explanation.ledger import SOURCES, Ledger
from duel_agents.analysis.explanation.sample import play_sample
from duel_agents.budget import DEFAULT_BUDGET, MOST_FIGHTS, Budget
from duel_agents.evaluation.evaluator import Evaluator
from duel_agents.policies.duel import AgentLike, as_player, find_matchup
from duel_agents.reports.blocks import Block, Heading, Picture, Table, aside, texts
from duel_agents.reports.report import Report
from duel_agents.reports.words import how_sure, range_of, share, wins
from duel_agents.scores import NOTABLE, Score, cut_off_warnings, percent
from duel_agents.simulation.duel import affordable
from duel_env import Matchup, Power
from duel_env.common.errors import require_whole
from duel_env.common.language import N_, numeral, placed, tr, trn
from duel_env.common.seeds import derive_seed
from duel_env.common.writing import PathLike
from duel_env.duel.matchup import MatchupArguments, require_one_hero
from duel_env.duel.moves import MOVE_NAMES

_FIGHTS = 40_000
_SOLVES = 20  # The score is exact only if that many solves would be quick: no one waits for it.
_MEETINGS_SHOWN = 5
_LABELS = {
    "attack": N_("attacks"),
    "fireball": N_("fireballs"),
    "own_pestilence": N_("self-inflicted Pestilence"),
}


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
        name, result = self.matchup.hero.name, self.result
        whom = tr("an opponent") if self.matchup.opponents[1:] else tr("the opponent")
        told = [
            _largest(self.damage_taken, name) or tr("{name} loses no life.", name=name),
            _largest(self.shares_dealt, whom) or tr("The opponent loses no life."),
        ]
        if (worst := self.meetings[0]).lost:
            told.append(
                tr(
                    "The costliest meeting is {name}'s {move} against {opponent_move}: {lost}"
                    " life a fight, of {life_lost}.",
                    name=name,
                    move=tr(worst.move),
                    opponent_move=tr(worst.opponent_move),
                    lost=_amount(worst.lost),
                    life_lost=_amount(self.life_lost),
                )
            )
        won = tr("it wins {wins}", wins=wins(result))
        if result.draw >= 2 * NOTABLE:
            won += tr(", counting its {draws} of draws as half", draws=share(result.draw))
        elif not result.side_of(0.5):
            won += tr(", about even ({interval})", interval=range_of(result))
        return [*told, placed(self.matchup.briefly, f"{won}.")]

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

    def report(self) -> Report:
        header = [
            tr("its move"),
            tr("opponent's"),
            tr("turns a fight"),
            tr("life lost"),
            tr("life dealt"),
        ]
        meetings = [
            [*map(tr, each[:2]), *map(_amount, each[2:])]
            for each in self.meetings[:_MEETINGS_SHOWN]
        ]
        fights, turns = (
            trn("{n:,} fight", "{n:,} fights", self.sample.fights or 0),
            self.sample.mean_turns or 0,
        )
        sure = (
            how_sure([self.result])
            if self.result.ci95
            else aside(tr("The wins are exact, and a draw counts as half."))
        )
        blocks = [
            *texts(*self.answer),
            Heading(tr("Life, in the mean fight")),
            self._sources(),
            *(
                [aside(tr("In the shares dealt, each opponent's life counts alike."))]
                if self.matchup.opponents[1:]
                else []
            ),
            Picture(self._chart, tr("The life lost and dealt, by source")),
            Heading(tr("The meetings of moves that cost most")),
            Table(header, meetings, (0, 1)),
            *self._powers(),
            aside(
                tr(
                    "These are means over {fights}, of {turns} turns each. A critical hit or"
                    " Berserk counts under the blow that it strengthens.",
                    fights=fights,
                    turns=_amount(turns),
                )
            ),
            sure,
        ]
        title = tr("Why: {matchup}", matchup=self.matchup.briefly)
        return Report(title, blocks, self._warnings())

    def save_plot(self, path: PathLike) -> None:
        """The life lost and dealt by source, as a PNG, SVG or PDF."""
        from duel_agents.reports.charts import save_picture

        save_picture(path, self._chart())

    def _warnings(self) -> list[str]:
        warnings = cut_off_warnings([("", self.result)])
        if self.unfinished:
            told = tr(
                "{share} of the fights are too long to add up whole, so the figures of life and"
                " moves cover only their start",
                share=percent(self.unfinished),
            )
            warnings.append(told)
        return warnings

    def _sources(self) -> Table:
        sides = self.damage_taken, self.damage_dealt
        parts = (self.damage_taken, self.damage_taken), (self.damage_dealt, self.shares_dealt)
        rows: list[list[object]] = [
            [_label(source), *(cell for side in parts for cell in _part(*side, source))]
            for source in {**self.damage_taken, **self.damage_dealt}
        ]
        rows.append(
            [tr("in all"), *(cell for s in sides for cell in (_amount(sum(s.values())), ""))]
        )
        if any(self.life_regained):
            rows.append(
                [tr("regained"), *(c for n in self.life_regained for c in (_amount(n), ""))]
            )
        return Table([tr("source"), tr("lost"), tr("share"), tr("dealt"), tr("share")], rows)

    def _powers(self) -> list[Block]:
        sides = (self.matchup.hero.name, self.powers), (tr("the opponent"), self.opponent_powers)
        rows = [[p.label, who, _amount(times)] for who, own in sides for p, times in own.items()]
        table = Table([tr("power"), tr("of"), tr("times a fight")], rows, (0, 1))
        return [Heading(tr("How often each power fires")), table] if rows else []

    def _chart(self) -> Any:
        from duel_agents.reports.charts import share_chart, titled

        sides = {tr("lost"): self.damage_taken, tr("dealt"): self.damage_dealt}
        named = {
            side: {_label(source): life for source, life in own.items()} or {_label("attack"): 0}
            for side, own in sides.items()
        }
        return share_chart(named, tr("life, in the mean fight"), titled(self.matchup.briefly))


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
    """Add up what happens in many fights. `agent` plays the hero, as for `evaluate`."""
    player = as_player(agent, greedy, observation, vec_normalize)
    matchup = find_matchup(where, agent).played_by(player)
    require_one_hero(matchup, tr("an explanation"))
    budget = budget.but(fights=fights, max_turns=max_turns)
    count = budget.fights or affordable(matchup.pairings, _FIGHTS, budget)
    count = require_whole("fights", count, 1, MOST_FIGHTS)
    sample = play_sample(matchup, count, derive_seed(seed, "ledger"), budget)
    ledger = sample.ledger
    result = Evaluator.for_job(matchup, budget.method, _SOLVES, seed, budget).score(matchup, seed)
    held = matchup.hero.powers, {power for each in matchup.opponents for power in each.powers}
    taken, dealt, worn = (
        {SOURCES[i]: float(own[i]) for i in np.argsort(-own, kind="stable") if own[i]}
        for own in (*ledger.lost, sample.worn[1] / (sample.worn[1].sum() or 1))
    )
    own, theirs = (
        {p: times for p, times in zip(Power, fired, strict=True) if times or p in powers}
        for fired, powers in zip(ledger.fired.tolist(), held, strict=True)
    )
    return Explanation(
        matchup=matchup,
        result=result,
        sample=sample.result,
        damage_taken=taken,
        damage_dealt=dealt,
        life_regained=tuple(ledger.regained.tolist()),
        life_left=tuple(ledger.left.tolist()),
        powers=own,
        opponent_powers=theirs,
        meetings=_meetings(ledger),
        shares_dealt=worn,
        unfinished=sample.unfinished,
    )


def _meetings(ledger: Ledger) -> tuple[Meeting, ...]:
    figures = np.stack([ledger.met, *ledger.lost_by_meeting], axis=-1)
    found = (
        Meeting(MOVE_NAMES[own], MOVE_NAMES[theirs], *figures[own, theirs].tolist())
        for own, theirs in np.argwhere(ledger.met)
    )
    return tuple(sorted(found, key=lambda each: -each.lost))


def _label(source: str) -> str:
    return tr(_LABELS[source]) if source in _LABELS else Power(source).label


def _largest(sources: dict[str, float], who: str) -> str | None:
    if not sources:
        return None
    source, life = next(iter(sources.items()))
    told = tr(
        "{share} of the life that {who} loses is to {source}.",
        share=share(life / sum(sources.values())),
        who=who,
        source=_label(source),
    )
    return told[0].upper() + told[1:]


def _part(sources: dict[str, float], shares: dict[str, float], source: str) -> tuple[str, str]:
    if source not in sources:
        return "-", ""
    return _amount(sources[source]), share(shares[source] / sum(shares.values()))


def _amount(number: float) -> str:
    return numeral(number, f",.{0 if number >= 100 or not number else 1 if number >= 1 else 2}f")
