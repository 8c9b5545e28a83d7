"""A skirmish whose enemies have been tuned to a target.

The target is a score for the party, the allies' team, when it plays its own chains: the scripted
policies that it came with.
"""

from duel_agents.reports.blocks import Heading, Table, texts
from duel_agents.reports.report import Report, Sections
from duel_agents.reports.subjects import party
from duel_agents.reports.words import range_of, share, shift, wins
from duel_agents.skirmish.tuning import TOLERANCE, Tuning, figures_of
from duel_env.common.language import numeral, tr
from duel_env.skirmish import Character
from duel_env.skirmish.classes import points


def answer(found: Tuning) -> list[str]:
    """What the party wins against the tuned enemies, with its own chains and in other ways."""
    other_plays = tr(
        "It wins {all_out} if everyone always attacks, and {best} with its best chains.",
        all_out=wins(found.party.all_out.result),
        best=wins(found.party.best.result),
    )
    return [_on_the_target(found), other_plays]


def report(found: Tuning) -> Report:
    """The answer, the changes to the enemies, and the party's ways to play."""
    of_party = party.report(found.party)
    sections: Sections = {
        "answer": texts(*answer(found)),
        "enemies": [_enemies(found)],
        "comparison": of_party.pick("comparison"),
        "method": of_party.pick("method"),
        "chains": [Heading(tr("The party's best chains")), *of_party.pick("chains")],
    }
    title = tr("Tuning: {name}", name=found.teams.name)
    return Report.of_sections(title, sections, of_party.warnings)


def _on_the_target(found: Tuning) -> str:
    """Whether the target was reached, is out of reach, or is too close to call."""
    target = share(found.target)
    now = shift(found.before, found.result)
    low, high = found.result.ci95 or (found.score, found.score)
    # How far from the target the score is, at the nearer and the farther end of its interval.
    least_miss = max(low - found.target, found.target - high)
    largest_miss = max(high - found.target, found.target - low)
    if least_miss > TOLERANCE:
        return tr(
            "Changing the enemies' life and dice cannot reach the target of {target}. With the"
            " enemies that come closest, the party wins {now} with its own chains.",
            target=target,
            now=now,
        )
    if found.teams == found.written and found.reached:
        told = tr(
            "With its own chains, the party already wins {wins}, so nothing changes.",
            wins=wins(found.result),
        )
    else:
        told = tr(
            "Against these enemies, the party wins {now} with its own chains. The target is"
            " {target}.",
            now=now,
            target=target,
        )
    if largest_miss > TOLERANCE:
        told += tr(
            " Whether that is on target is too close to call ({interval}).",
            interval=range_of(found.result),
        )
    return told


def _enemies(found: Tuning) -> Table:
    """A table of each enemy's life and dice, with an arrow where the tuning changed one."""
    _, labels = found.teams.labels
    rows = [
        [label, *map(_change, _shown(before), _shown(after))]
        for label, before, after in zip(
            labels, found.written.enemies, found.teams.enemies, strict=True
        )
    ]
    return Table([tr("enemy"), tr("life"), tr("attack die"), tr("defence die")], rows)


def _shown(character: Character) -> list[str]:
    """A character's life and two dice, as cells. Its life is stored in half-points."""
    life, attack_die, defence_die = figures_of(character)
    return [points(life), numeral(attack_die), numeral(defence_die)]


def _change(before: str, after: str) -> str:
    return before if before == after else f"{before} → {after}"
