"""The settings of the search for a party's chains.

A chain is a unit's scripted policy: a list of links, each an action and a percentage. The search
edits one chain at a time. The edits race by successive halving: each round scores those that are
left, and keeps the best few. In the end it simplifies the chains wherever that costs little score.
"""

from dataclasses import dataclass

from duel_agents.scores import ALIKE


@dataclass(frozen=True, kw_only=True)
class Round:
    """One round of successive halving."""

    fights: int  # For each candidate.
    survivors: int


@dataclass(frozen=True, kw_only=True)
class Check:
    """One comparison of a simpler chain with the best found."""

    fights: int
    most_loss: float  # The score that it may lose there, and still pass.


@dataclass(frozen=True, kw_only=True)
class SkirmishSearchSettings:
    """How the search spends its fights. Their cost is counted in actions, those of every unit."""

    actions_a_turn: float = 2.5
    """The search's actions, for each of `Budget.search_turns`."""

    rounds: tuple[Round, ...] = (
        Round(fights=400, survivors=16),
        Round(fights=1_600, survivors=6),
        Round(fights=6_400, survivors=2),
        Round(fights=30_000, survivors=1),
    )
    """The race between the edits of one chain."""

    checks: tuple[Check, ...] = (
        Check(fights=5_000, most_loss=0.015),
        Check(fights=25_000, most_loss=0.004),
        Check(fights=100_000, most_loss=ALIKE),
    )
    """What a simpler chain must pass in the end. The cheap checks refuse the clear losses."""

    full_actions: float = 250e6
    """A search with fewer actions than this plays fewer fights in each round and check."""

    usual_length: int = 300
    """So does a search of fights that take more actions than this."""

    least_gain: float = 0.002
    """Below this a change is likely noise, and would only clutter the chain."""

    idle_passes: int = 2
    """The search ends early after this many passes in a row over all the chains change none."""

    pilot_fights: int = 16
    """The fights that tell how many rounds of the game a fight needs."""

    longest_horizon: int = 6_400
    """The most rounds of the game in a fight. One truncated there is judged by who is winning."""

    trend_fights: int = 16
    """The truncated fights that are sampled to tell whose life would last longer."""

    most_links: int = 6
    """No link is added to a chain that has this many."""

    percents: tuple[int, ...] = (25, 50, 75, 100)
    """The percentages that are tried for each link."""

    occasional_percent: int = 30
    """A new first link is tried with this percentage, beside 100."""


SEARCH = SkirmishSearchSettings()
