"""A behaviour chain: the way that the original game describes how a hero plays.

A *chain* is a list of *links*, each a move and a percentage, as in `boule(40%) att(30%)`. On each
turn the links are tried in order, and each fires with its own chance. If none fires, the chain
starts again. So a chain is a fixed distribution over the four moves, whatever the state of the
fight. This module converts in both directions between links and distributions.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache
from itertools import permutations, product
from typing import Any, NamedTuple

import numpy as np

from duel_env.common.arrays import Floats
from duel_env.common.errors import InputError, warn
from duel_env.common.language import N_, numeral, tr
from duel_env.common.text import quote
from duel_env.duel.moves import MOVE_SPELLINGS, Move
from duel_env.parsing.chain_syntax import check_percents, format_links, parse_links
from duel_env.parsing.fields import Vocabulary

MOVES = Vocabulary(N_("move"), MOVE_SPELLINGS)

_LEAST_PLAIN_SHARE = 0.005  # `plain_chain` leaves out the moves that are rarer than this.
_NEGLIGIBLE = 1e-12  # A probability up to this counts as 0 when links are fitted.
_TIE_TOLERANCE = 1e-20  # Fits whose squared errors are this near count as equally good.


class Link(NamedTuple):
    """One step of a chain.

    Attributes:
        move: The move that is played if the link fires.
        percent: The chance that it fires once it is reached, from 0 to 100.
    """

    move: Move
    percent: float


class Distribution(NamedTuple):
    """The probability of each move, in the order of `Move`.

    Attributes:
        attack: The probability of attacking.
        defend: The probability of defending.
        charge: The probability of charging mana.
        fireball: The probability of throwing a fireball.
    """

    attack: float
    defend: float
    charge: float
    fireball: float

    def in_words(self) -> str:
        """The moves that are played, likeliest first, as in "defend 64%, attack 36%"."""
        shares = self._asdict()
        likeliest_first = sorted(shares, key=lambda move: -shares[move])
        return ", ".join(
            f"{tr(move)} {_as_percentage(shares[move])}" for move in likeliest_first if shares[move]
        )


@dataclass(frozen=True, repr=False)
class Chain:
    """A scripted policy with a fixed probability for each move, in the original game's format.

    A chain is a list of links, each with a move and a percentage. On each turn the links are tried
    in order, over and over, until one fires. Its moves are `att` (attack), `def` (defend), `charge`
    and `boule` (fireball).

    Attributes:
        links: The `(move, percent)` pairs, in order. At least one percentage is above 0.

    Raises:
        InputError: If the percentages are not valid, or if `links` is text, which is for `parse`.

    Examples:
        >>> from duel_env import Chain
        >>> chain = Chain.parse("Boule (50 %), att(100%)")
        >>> print(chain)
        boule(50%) att(100%)
        >>> chain.distribution.fireball
        0.5
    """

    links: tuple[Link, ...]

    def __post_init__(self) -> None:
        if isinstance(self.links, str):
            raise InputError("Chain takes links: read text with Chain.parse")
        percents = check_percents([percent for _, percent in self.links])
        moves = [Move(move) for move, _ in self.links]
        links = (Link(move, percent) for move, percent in zip(moves, percents, strict=True))
        object.__setattr__(self, "links", tuple(links))

    @classmethod
    def parse(cls, text: str) -> "Chain":
        """Read a chain from text, and warn of any link that can never fire.

        Args:
            text: A chain in the game's format, as in "boule(40%) att(30%)", or as people type it:
                with any case, accents and separators, and English or French names for the moves.

        Returns:
            The chain.

        Raises:
            InputError: If the text is not a chain.
        """
        chain = cls(tuple(Link(move, percent) for move, percent in parse_links(text, MOVES)))
        if dead := chain.dead_links:
            shown = format_links((move.token, percent) for move, percent in dead)
            warn(
                tr(
                    "in {chain}, {shown} can never fire: it is at 0% or comes after a 100% link",
                    chain=quote(str(chain)),
                    shown=quote(shown),
                )
            )
        return chain

    @classmethod
    def from_distribution(
        cls, distribution: Sequence[float] | Floats | Mapping[Any, float]
    ) -> "Chain":
        """Find the chain whose distribution is closest to a given one, in squared error.

        Args:
            distribution: Four weights in the order of `Move`, or a mapping from moves or their
                names to weights. They need not sum to 1.

        Returns:
            A chain with whole percentages, and at most one link for each move.

        Raises:
            InputError: Unless the weights are finite, none negative and not all zero.
        """
        links = _fit_links(_normalised(distribution))
        return cls(tuple(Link(Move(move), percent) for move, percent in links))

    @cached_property
    def distribution(self) -> Distribution:
        """How often each move is chosen."""
        # One pass through the links is enough. A pass in which none fires only starts another,
        # so the distribution is that of one pass, given that a link fired.
        weights = [0.0] * len(Move)
        reached = 1.0  # The probability that no earlier link has fired.
        for move, percent in self.links:
            weights[move] += reached * (percent / 100)
            reached *= 1 - percent / 100
        return Distribution(*(weight / sum(weights) for weight in weights))

    @property
    def dead_links(self) -> tuple[Link, ...]:
        """The links that can never fire: those at 0%, and those after a link at 100%."""
        sure = [index for index, link in enumerate(self.links) if link.percent == 100]
        last = sure[0] if sure else len(self.links)
        return tuple(link for i, link in enumerate(self.links) if i > last or not link.percent)

    def __str__(self) -> str:
        return format_links((move.token, percent) for move, percent in self.links)

    def __repr__(self) -> str:
        return f"Chain.parse({str(self)!r})"


def as_chain(chain: Chain | str) -> Chain:
    """A chain, from itself or from its text."""
    return chain if isinstance(chain, Chain) else Chain.parse(chain)


def plain_chain(distribution: Sequence[float] | Floats) -> Chain:
    """A chain that is easy to read: the likeliest move first, and the last link at 100%."""
    shares = np.array(_normalised(distribution))
    likeliest_first = np.argsort(-shares, kind="stable")
    moves = [move for move in likeliest_first if shares[move] >= _LEAST_PLAIN_SHARE]
    # Each link takes its move's part of the probability that the links before it have left.
    remaining = np.cumsum(shares[moves][::-1])[::-1]
    # A link at 100% would keep the later ones from firing, so only the last has that.
    percents = np.minimum(np.round(100 * shares[moves] / remaining), 99)
    return Chain(tuple(map(Link, moves, [*percents[:-1], 100])))


def _as_percentage(share: float) -> str:
    """A whole percentage, or one with a decimal near 0% and 100%, where rounding would mislead."""
    rounds_well = 0.01 <= share <= 0.99 or share == 1
    return numeral(share, ".0%" if rounds_well else ".1%")


def _normalised(weights: Sequence[float] | Floats | Mapping[Any, float]) -> tuple[float, ...]:
    """A user's weights for the moves, checked, as four probabilities in the order of `Move`."""
    if isinstance(weights, Mapping):
        by_move = {k if isinstance(k, int) else MOVES.read(k): v for k, v in weights.items()}
        weights = [by_move.get(move, 0.0) for move in Move]
    fault = InputError("a distribution is four finite weights, none negative and not all zero")
    try:
        array = np.asarray(weights, dtype=np.float64)
    except (TypeError, ValueError):
        raise fault from None
    if array.shape != (len(Move),) or not 0 < array.sum() < np.inf or array.min() < 0:
        raise fault
    return tuple((array / array.sum()).tolist())


@lru_cache(maxsize=4096)
def _fit_links(distribution: tuple[float, ...]) -> tuple[tuple[int, int], ...]:
    """The `(move, percent)` links whose distribution is closest, in squared error.

    The first link's percentage sets the scale of all the others. So this is an exhaustive search
    over every order of the moves, every first percentage, and both roundings of each later one.
    The candidates are held in arrays of shape `[order, first percentage, rounding]`.
    """
    target = np.array(distribution)
    moves = np.argsort(-target, kind="stable")[: np.count_nonzero(target > _NEGLIGIBLE)]
    orders = np.array(list(permutations(moves)))  # [order, link]
    shares = target[orders].T[:, :, None, None]  # [link, order, 1, 1]
    # [later link, rounding]: 1 where the link's percentage is rounded up, and 0 where down.
    roundings = np.array(list(product((0, 1), repeat=len(moves) - 1))).T
    first = np.arange(100.0, 0.0, -1.0)[:, None] + np.zeros((len(orders), 1, 2 ** len(roundings)))

    percents = [first]
    weights = [first / 100]  # For each link, the probability that it fires in one pass.
    reached = 1 - first / 100  # The probability that no link so far has fired.
    for share, round_up in zip(shares[1:], roundings, strict=True):
        # The percentage that would give this move its exact ratio to the first link's move.
        ideal = first * share / shares[0] / np.maximum(reached, _NEGLIGIBLE)
        percent = np.where(reached > 0, np.minimum(np.floor(ideal) + round_up, 100), 0)
        percents.append(percent)
        weights.append(reached * percent / 100)
        reached = reached * (1 - percent / 100)

    fitted_shares = np.array(weights) / (1 - reached)
    errors = ((fitted_shares - shares) ** 2).sum(axis=0)
    # Among equal fits the first wins: likeliest move first, with the largest percentages.
    is_best = errors <= errors.min() + _TIE_TOLERANCE
    best = np.unravel_index(np.argmax(is_best), errors.shape)
    best_order, _, _ = best
    links = zip(orders[best_order], percents, strict=True)
    return tuple((int(move), int(percent[best])) for move, percent in links if percent[best])
