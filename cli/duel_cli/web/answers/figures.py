"""Making the Duel screen show the same score for the same hero everywhere.

A hero's sheet is its stats, its powers and its own chain. A chain is a policy of fixed move
probabilities. A sheet's figure is its score on one fixed set of fights, which the screen shows as
the odds.

Each of the library's questions scores a sheet on fights of its own, so two of them may round to 33%
and 34%. Side by side that reads as a contradiction. So wherever the Duel screen scores a sheet that
the visitor has, or can get by a click, it takes that sheet's figure.
"""

from dataclasses import replace
from functools import lru_cache

from duel_agents import Breakpoints, Budget, FoundChain, Gain, Score, Upgrades
from duel_agents.analysis.breakpoints import Point
from duel_agents.analysis.upgrades import Upgrade
from duel_agents.simulation.duel import estimate
from duel_cli.web.answers.drawing import BUDGET
from duel_env import Hero, Matchup

FIGHTS = 50_000  # Within half a point, and quick enough to follow the typing.

_UPGRADES_OFFERED = 6


def figure(matchup: Matchup, hero: Hero | None = None) -> Score:
    """The score of a matchup, or that of another `hero` in its place."""
    if hero is not None:
        matchup = Matchup(tuple(replace(pairing, hero=hero) for pairing in matchup.pairings))
    return _figure(matchup, BUDGET)


@lru_cache(maxsize=256)
def _figure(matchup: Matchup, budget: Budget) -> Score:
    return estimate(matchup, FIGHTS, seed=0, budget=budget)


def of_chain(found: FoundChain, matchup: Matchup) -> FoundChain:
    """A chain search's result, with the figures of the hero's own chain and of the new one."""
    return replace(found, sheet=figure(matchup), result=figure(matchup.played_by(found.chain)))


def of_sweep(found: Breakpoints) -> Breakpoints:
    """The sweep of a stat, with figures for the points at its present value."""
    now = getattr(found.matchup.hero, found.stat)

    def rescored(point: Point) -> Point:
        if point.value != now:
            return point
        return point._replace(result=figure(found.matchup.played_by(point.chain)))

    return replace(
        found,
        points=tuple(map(rescored, found.points)),
        as_written=tuple(map(rescored, found.as_written)),
    )


def offered(found: Upgrades) -> list[Upgrade]:
    """The best few that help. The best change of a stat is always among them."""
    helping = [each for each in found.upgrades if each.helps]
    stats = [each for each in found.of_stats if each.helps]
    best = helping[:_UPGRADES_OFFERED]
    return best if not stats or stats[0] in best else [*best[:-1], stats[0]]


def of_upgrades(found: Upgrades) -> Upgrades:
    """The upgrades, with figures for the hero and for those on offer, sorted again."""
    unchanged = figure(found.matchup, found.hero)
    chosen = offered(found)

    def rescored(upgrade: Upgrade) -> Upgrade:
        result = figure(found.matchup, upgrade.hero)
        return replace(upgrade, result=result, gain=Gain.between(unchanged, result))

    upgrades = [rescored(each) if each in chosen else each for each in found.upgrades]
    upgrades.sort(key=lambda upgrade: -upgrade.score)
    return replace(found, sheet=figure(found.matchup), result=unchanged, upgrades=tuple(upgrades))
