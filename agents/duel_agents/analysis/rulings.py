"""Our rulings: what they are, and whether a matchup's answer depends on them."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from typing import Any, Unpack

from duel_agents.analysis.field import Field
from duel_agents.analysis.variants import Variant, compare_variants
from duel_agents.budget import DEFAULT_BUDGET, Budget
from duel_agents.policies.duel import find_matchup
from duel_agents.reports.blocks import Block, Heading, Script, Table, Text, aside, texts
from duel_agents.reports.report import Report
from duel_agents.reports.words import cell, how_sure, shift, wins
from duel_agents.scores import NOTABLE, Gain, Score, cut_off_warnings
from duel_env import Chain, Hero, Matchup, Power, Rules
from duel_env.common.language import N_, placed, tr, trn
from duel_env.duel.matchup import MatchupArguments
from duel_env.duel.rules import HOUSE_RULES, Value, spelt

_EFFORT = 0.3  # Of a search's turns, for each other reading.
_COUNTERS = {Power.JUJITSU, Power.WING_TSUN}
_HOLDS = {True: N_("yes"), False: N_("no"), None: N_("too close to call")}


def _within_reach(me: Hero, foe: Hero) -> frozenset[Power]:
    return me.powers | foe.powers if Power.PADAWAN in me.powers else me.powers


# Whether a ruling can ever come up for a hero, against a foe.
_COMES_UP: dict[str, Callable[[Hero, Hero], bool]] = {
    "armour_rounding": lambda me, _: me.armour > 1 or Power.BERSERK in me.powers,
    "armour_stops_pestilence": lambda me, _: Power.PESTILENCE in me.powers,
    "pestilence_from": lambda me, _: Power.PESTILENCE in me.powers,
    "critical_before_armour": lambda me, _: Power.CRITICAL_HITS in me.powers,
    "healing_when_blocked": lambda me, _: Power.HEALING in me.powers,
    "taunter_defends": lambda me, foe: (
        Power.TAUNT in (powers := _within_reach(me, foe)) and bool(powers & _COUNTERS)
    ),
    "justice_lowers_hp": lambda me, foe: Power.JUSTICE in me.powers and me.hp < foe.hp,
    "die_hard_base": lambda me, _: Power.DIE_HARD in me.powers,
}


@dataclass(frozen=True)
class Ruling:
    """The matchup with one `rule` at another `value`.

    `result` is the score of the sheet as written, `kept` that of the chain that is best without
    the change, and `best` that of `best_chain`. `gain` is what the change does to the best score.
    """

    rule: str
    value: Value
    result: Score
    kept: Score
    best: Score
    best_chain: Chain
    gain: Gain

    @property
    def score(self) -> float:
        return self.result.score

    @property
    def best_score(self) -> float:
        return self.best.score

    @property
    def holds(self) -> bool | None:
        """Whether the usual best chain is still about the best. None if too close to call."""
        behind = Gain.between(self.kept, self.best)
        if behind.matters is None:
            return None
        return not (behind.matters and behind.value > 0)

    def to_json(self) -> dict[str, Any]:
        return {
            "rule": self.rule,
            "value": self.value,
            **self.result.to_json(),
            "best_chain": str(self.best_chain),
            "best_score": self.best_score,
            "best_ci95": self.best.ci95,
            "kept_score": self.kept.score,
            "kept_ci95": self.kept.ci95,
            "holds": self.holds,
        }

    def __str__(self) -> str:
        return f"{self.rule}={spelt(self.value)}"


@dataclass(frozen=True)
class RulingCheck:
    """`result` is the sheet's score under the matchup's rules, and `best` that of `best_chain`."""

    matchup: Matchup
    result: Score
    best: Score
    best_chain: Chain
    rulings: tuple[Ruling, ...]

    def to_json(self) -> dict[str, Any]:
        return {
            **self.result.to_json(),
            "best_chain": str(self.best_chain),
            "best_score": self.best.score,
            "best_ci95": self.best.ci95,
            "rulings": [each.to_json() for each in self.rulings],
            **self.matchup.rules.entry,
        }

    def report(self) -> Report:
        about = tr(
            "{matchup}: the sheet wins {sheet}, and the best chain {best}.",
            matchup=self.matchup.briefly,
            sheet=wins(self.result),
            best=wins(self.best),
        )
        blocks: list[Block] = [
            Text(self._on_the_chain()),
            Script(str(self.best_chain)),
            *texts(about, *self._on_the_scores()),
        ]
        if self.rulings:
            header = [
                tr("reading"),
                tr("the sheet wins"),
                tr("this chain wins"),
                tr("the best wins"),
                tr("holds"),
                tr("the best chain"),
            ]
            rows = [
                [e, *map(cell, (e.result, e.kept, e.best)), tr(_HOLDS[e.holds]), e.best_chain]
                for e in self.rulings
            ]
            blocks.append(Table(header, rows, (0, 4, 5)))
            blocks += [
                aside(placed(e, HOUSE_RULES[e.rule].sentence(e.value))) for e in self.rulings
            ]
            blocks.append(
                aside(
                    tr(
                        "A chain holds unless another clearly wins {notable:.0%} more.",
                        notable=NOTABLE,
                    )
                )
            )
        scores = [(tr("the sheet"), self.result), (tr("the best chain"), self.best)]
        scores += [(str(e), score) for e in self.rulings for score in (e.result, e.best)]
        blocks.append(how_sure(score for _, score in scores))
        worst = dict(sorted(scores, key=lambda entry: entry[1].cut_off or 0))
        return Report(
            tr("The rulings: {matchup}", matchup=self.matchup.briefly),
            blocks,
            cut_off_warnings(worst.items()),
        )

    def _on_the_chain(self) -> str:
        if not self.rulings:
            return tr(
                "No ruling can matter to these heroes, so this chain holds under every reading:"
            )
        failed, unsure = ([str(e) for e in self.rulings if e.holds is v] for v in (False, None))
        told = tr("This chain holds under every reading")
        if failed:
            told = trn(
                "This chain holds under every reading but one ({readings})",
                "This chain fails under {n} of the {count} other readings ({readings})",
                len(failed),
                count=len(self.rulings),
                readings=", ".join(failed),
            )
        if unsure:
            told += tr(
                ", as far as can be told: {listed} too close to call", listed=", ".join(unsure)
            )
        return placed(told, "").rstrip()

    def _on_the_scores(self) -> Iterator[str]:
        verdicts: list[bool | None] = []
        for each in self.rulings:
            pairs = {
                tr("the sheet"): (self.result, each.result),
                tr("the best chain"): (self.best, each.best),
            }
            gains = Gain.between(self.result, each.result), each.gain
            moves = {name: gain.matters for name, gain in zip(pairs, gains, strict=True)}
            verdicts += moves.values()
            if moved := [
                tr("{name} wins {shift}", name=name, shift=shift(*pairs[name]))
                for name in pairs
                if moves[name]
            ]:
                yield tr(
                    "With {reading}, {changes}.", reading=each, changes=tr(" and ").join(moved)
                )
        if None in verdicts:
            yield trn(
                "Whether {n} score would move is too close to call.",
                "Whether {n} scores would move is too close to call.",
                verdicts.count(None),
            )
        elif verdicts and not any(verdicts):
            yield tr(
                "No other reading clearly moves either score by {notable:.0%}.", notable=NOTABLE
            )


def check_rulings(
    *,
    fights: int | None = None,
    seed: int = 0,
    max_turns: int | None = None,
    workers: int | None = None,
    budget: Budget = DEFAULT_BUDGET,
    **where: Unpack[MatchupArguments],
) -> RulingCheck:
    """Try the other readings of each ruling that can matter to these heroes, one at a time."""
    matchup = find_matchup(where)
    budget = budget.but(fights=fights, max_turns=max_turns, workers=workers)
    field, written = Field.facing(matchup, tr("a check of the rulings"), seed, budget), matchup.hero
    usual = Variant(field, field.best(written))

    def search(field: Field, reading: tuple[str, Value]) -> Variant:
        field = replace(field, rules=field.rules.but(**dict([reading])))
        return Variant(field, field.adapt(usual.hero, _EFFORT, starts=[written.behaviour]))

    readings = list(_other_readings(matchup))
    variants = field.each(tr("Trying other readings"), search, readings)
    gains = compare_variants(usual, variants)
    rulings = [
        Ruling(
            rule=rule,
            value=value,
            result=variant.score(written.behaviour),
            kept=variant.score(usual.chain),
            best=variant.result,
            best_chain=variant.chain,
            gain=gain,
        )
        for (rule, value), variant, gain in zip(readings, variants, gains, strict=True)
    ]
    sheet = usual.score(written.behaviour)
    return RulingCheck(matchup, sheet, usual.result, usual.chain, tuple(rulings))


def _other_readings(matchup: Matchup) -> Iterator[tuple[str, Value]]:
    seats = [(p.hero, p.opponent) for p in (*matchup.pairings, *matchup.swapped().pairings)]
    for rule, comes_up in _COMES_UP.items():
        if any(comes_up(me, foe) for me, foe in seats):
            own = getattr(matchup.rules, rule)
            yield from ((rule, value) for value in HOUSE_RULES[rule].readings if value != own)


def list_rules(rules: Rules) -> list[dict[str, Any]]:
    """Every house rule as it stands, as JSON data."""
    return [
        {
            "rule": name,
            "value": (value := getattr(rules, name)),
            "default": getattr(Rules, name),
            "allowed": rule.allowed,
            "is_ruling": bool(rule.readings),
            "sentence": rule.sentence(value),
        }
        for name, rule in HOUSE_RULES.items()
    ]


def rules_report(rules: Rules) -> Report:
    blocks = texts(*rules.notice or [tr("These are the default rules.")])
    for is_ruling, heading in (
        (True, tr("Rulings, where the game's text can be read either way")),
        (False, tr("Numbers, for a designer")),
    ):
        rows = [
            [each["rule"], spelt(each["value"]), each["allowed"], each["sentence"]]
            for each in list_rules(rules)
            if each["is_ruling"] is is_ruling
        ]
        blocks += [
            Heading(heading),
            Table([tr("rule"), tr("is set to"), tr("may be"), tr("so")], rows, range(4)),
        ]
    return Report(tr("The house rules"), blocks)
