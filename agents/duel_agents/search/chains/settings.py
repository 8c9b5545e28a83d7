"""The settings of the chain search.

A chain is the game's own kind of script: fixed probabilities for the four moves, whatever the
state. The search has three parts. A survey races a grid of chains: it plays them in rounds, and
drops those that fall behind. The best local optima, or hills, are then climbed by a local search. A
final race picks the winner.
"""

from dataclasses import dataclass


@dataclass(frozen=True, kw_only=True)
class SearchSettings:
    """How a chain search spends its fights. `benchmarks/unseen_leagues.py` measures the defaults.

    A "share" is a part of the search's fights and turns, and all the shares add up to 1. Radii and
    gaps are distances between chains, as `geometry.gaps` measures them.
    """

    effort: float = 1.0
    """The part of `Budget.search_turns` that this search has."""

    even_fights: int = 3_000_000
    """The fights that are enough in an even matchup. A one-sided one needs fewer."""

    usual_length: int = 100
    """Fights of more turns than this get more turns, by the square root of their length."""

    most_stretch: float = 10.0
    """The largest multiple of its turns that a search of long fights takes."""

    horizon: int = 20_000
    """Where a fight is first cut off. Healers often win in thousands of turns, but seldom later."""

    doubt: float = 3.0
    """A chain that is this many standard errors behind the leader is out of a race."""

    survey_shares: tuple[float, ...] = (0.05, 0.07, 0.08)
    """The rounds of the race over the grid."""

    filled_in: int = 12
    """The best chains of each of those rounds, around which the next tries a few more."""

    most_climb: float = 0.06
    """The most score that a climb adds to a chain of the grid, so those further behind are out."""

    hill_gap: float = 0.25
    """A hill's top beats all the chains this near that use the same moves."""

    climbers: tuple[int, ...] = (10, 7, 5, 4, 3)
    """The hills that are climbed in each round. One hill often shows on several sets of moves."""

    climb_share: float = 0.1
    """The share of each of those rounds."""

    first_radius: float = 0.16
    """The reach of a climb's first step: about the spacing of the grid."""

    narrowing: float = 0.85
    """What the radius is multiplied by after a step."""

    narrowing_on_cliffs: float = 0.55
    """The same, where the scores were too steep for a quadratic, and the best one was near."""

    final_shares: tuple[float, ...] = (0.03, 0.07, 0.2)
    """The rounds of the race between the finalists."""

    stalemate_turns: float = 0.5
    """The further turns, beside the search's, for testing the stalemates that a winner rests on."""

    most_given_up: float = 0.002
    """The most score that is given up for a shorter chain, however noisy the fights."""

    lead_over_own: float = 2.0
    """The standard errors by which a chain must lead to replace the one on the hero's sheet."""


FULL_SEARCH = SearchSettings()


def shorter_search(effort: float) -> SearchSettings:
    """The settings of a search with a part of the usual turns, such as 0.3."""
    return SearchSettings(effort=effort, lead_over_own=1.0)
