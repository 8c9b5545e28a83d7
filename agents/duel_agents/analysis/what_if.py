"""What a change to a hero's sheet does to a matchup."""

from dataclasses import dataclass
from typing import Any, Unpack

from duel_agents.analysis.field import Field
from duel_agents.analysis.variants import Variant, compare_variants
from duel_agents.budget import DEFAULT_BUDGET, Budget
from duel_agents.policies.duel import find_matchup
from duel_agents.reports.blocks import Block, Script, Table, Text, aside
from duel_agents.reports.report import Report
from duel_agents.reports.words import cell, gain_cell, how_sure, on_brackets, range_of, reach, shift
from duel_agents.scores import Gain, Score, by_opponent, cut_off_warnings
from duel_env import Chain, Hero, InputError, Matchup
from duel_env.common.language import tr
from duel_env.common.text import quote, quoted
from duel_env.duel.changes import Changes, changed, in_words
from duel_env.duel.matchup import MatchupArguments

_EFFORT = 0.5  # Of a search's turns, for the changed sheet.


@dataclass(frozen=True)
class WhatIf:
    """`hero` is the changed sheet and `hero_before` the unchanged one, each on its best chain.

    `as_written` has the scores of the two on the chain that the hero came with. The interval of
    `gain` covers the luck of the searches too, and is None if the change never came up.
    """

    matchup: Matchup
    hero_before: Hero
    hero: Hero
    before: Score
    result: Score
    as_written: tuple[Score, Score]
    against_before: dict[str, Score]
    against: dict[str, Score]
    gain: Gain

    @property
    def score_before(self) -> float:
        return self.before.score

    @property
    def score(self) -> float:
        return self.result.score

    @property
    def chain(self) -> Chain:
        return self.hero.behaviour

    @property
    def answer(self) -> str:
        change, name = in_words(self.hero_before, self.hero), self.hero.name
        told = tr(
            "With {change}, {name} wins {shift}",
            change=quoted(change),
            name=name,
            shift=shift(self.before, self.result),
        )
        if self.gain.ci95 is None:
            return tr("{told}: it makes no difference.", told=told)
        if self.gain.is_clear:
            return f"{told}."
        return tr(
            "{told}: too close to call ({interval}, then {other_interval}).",
            told=told,
            interval=range_of(self.before),
            other_interval=range_of(self.result),
        )

    def to_json(self) -> dict[str, Any]:
        return {
            "score_before": self.score_before,
            "ci95_before": self.before.ci95,
            "chain_before": str(self.hero_before.behaviour),
            **self.result.to_json(),
            "chain": str(self.chain),
            "hero": self.hero.to_mapping(),
            "gain": self.gain.value,
            "gain_ci95": self.gain.ci95,
            "sheet_before": self.as_written[0].to_json(),
            "sheet": self.as_written[1].to_json(),
            "against_before": by_opponent(self.against_before),
            "against": by_opponent(self.against),
            **self.matchup.rules.entry,
        }

    def report(self) -> Report:
        was = self.hero_before.behaviour
        blocks: list[Block] = [
            Text(self.answer),
            Text(
                tr(
                    "That is {matchup}, on its best chain each time, which is now:",
                    matchup=self.matchup.briefly,
                )
            ),
            Script(str(self.chain)),
            Text(
                tr("That chain was the best before, too.")
                if was == self.chain
                else tr("Before: {chain}", chain=was)
            ),
            Text(tr("On the chain of its sheet, it wins {shift}.", shift=shift(*self.as_written))),
            *self._by_opponent(),
            how_sure([self.before, self.result, *self.as_written]),
        ]
        warnings = cut_off_warnings([(tr("before"), self.before), (tr("after"), self.result)])
        return Report(tr("What if: {matchup}", matchup=self.matchup.briefly), blocks, warnings)

    def _by_opponent(self) -> list[Block]:
        if len(self.against) < 2:
            return []
        pairs = [(name, self.against_before[name], after) for name, after in self.against.items()]
        pairs.sort(key=lambda pair: pair[1].score - pair[2].score)
        rows = [[name, cell(a), cell(b), gain_cell(Gain.between(a, b))] for name, a, b in pairs]
        margin = reach((s.score, s.ci95) for _, *both in pairs for s in both)
        table = Table([tr("against"), tr("before"), tr("after"), tr("gain")], rows)
        return [
            table,
            aside(tr("One opponent's figure is within {margin}.", margin=margin)),
            *on_brackets(Gain.between(a, b) for _, a, b in pairs),
        ]


def what_if(
    changes: Changes,
    *,
    fights: int | None = None,
    seed: int = 0,
    max_turns: int | None = None,
    workers: int | None = None,
    budget: Budget = DEFAULT_BUDGET,
    **where: Unpack[MatchupArguments],
) -> WhatIf:
    """Score the hero before and after `changes`, each time on the best chain found.

    A change is a text such as "armour=+2", "hp=-10%", "damage=30", "+berserk" or "-berserk". Give
    one, a list, or a mapping such as `{"armour": "+2", "damage": 30, "berserk": True}`.
    """
    matchup = find_matchup(where)
    budget = budget.but(fights=fights, max_turns=max_turns, workers=workers)
    field, own = Field.facing(matchup, tr("a what-if"), seed, budget), matchup.hero
    if (other := changed(own, changes)) == own:
        raise InputError(
            tr(
                "that leaves the sheet of {name} as it is, in whole numbers: name a change",
                name=quote(own.name),
            )
        )
    before = Variant(field, field.best(own))
    adapted = field.adapt(other.with_chain(before.chain), _EFFORT, starts=[own.behaviour])
    after = Variant(field, adapted)
    [gain] = compare_variants(before, [after])
    return WhatIf(
        matchup=matchup,
        hero_before=before.hero,
        hero=after.hero,
        before=before.result,
        result=after.result,
        as_written=(before.score(own.behaviour), after.score(own.behaviour)),
        against_before=before.against,
        against=after.against,
        gain=Gain(0.0, None) if after.result == before.result else gain,
    )
