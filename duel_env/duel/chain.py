"""A duel hero's behaviour chain."""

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


class Link(NamedTuple):
    move: Move
    percent: float


class Distribution(NamedTuple):
    """The chance of each move, in the order of `Move`."""

    attack: float
    defend: float
    charge: float
    fireball: float

    def in_words(self) -> str:
        """The shares in words, as in "defend 64%, attack 36%"."""
        played = sorted(zip(self, self._fields, strict=True), key=lambda pair: -pair[0])
        return ", ".join(
            f"{tr(m)} {numeral(p, '.0%' if 0.01 <= p <= 0.99 or p == 1 else '.1%')}"
            for p, m in played
            if p
        )


@dataclass(frozen=True, repr=False)
class Chain:
    """Links tested in order, over and over, until one fires: a fixed distribution of moves.

    >>> chain = Chain.parse("Boule (50 %), att(100%)")
    >>> str(chain), chain.distribution.fireball
    ('boule(50%) att(100%)', 0.5)
    """

    links: tuple[Link, ...]

    def __post_init__(self) -> None:
        if isinstance(self.links, str):
            raise InputError("Chain takes links: read text with Chain.parse")
        percents = check_percents([percent for _, percent in self.links])
        links = (Link(Move(link[0]), p) for link, p in zip(self.links, percents, strict=True))
        object.__setattr__(self, "links", tuple(links))

    @classmethod
    def parse(cls, text: str) -> "Chain":
        """Read a chain in the game's format, or as people type it. Warns of dead links."""
        chain = cls(tuple(Link(*link) for link in parse_links(text, MOVES)))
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
        """The closest chain with whole percentages and one link a move.

        Takes four weights in the order of `Move`, or a mapping from moves or their names.
        """
        links = _fit_links(_normalised(distribution))
        return cls(tuple(Link(Move(move), percent) for move, percent in links))

    @cached_property
    def distribution(self) -> Distribution:
        """How often each move is chosen."""
        weights = [0.0] * len(Move)
        reached = 1.0
        for move, percent in self.links:
            weights[move] += reached * (percent / 100)
            reached *= 1 - percent / 100
        return Distribution(*(weight / sum(weights) for weight in weights))

    @property
    def dead_links(self) -> tuple[Link, ...]:
        """The links that can never fire."""
        sure = [index for index, link in enumerate(self.links) if link.percent == 100]
        last = sure[0] if sure else len(self.links)
        return tuple(link for i, link in enumerate(self.links) if i > last or not link.percent)

    def __str__(self) -> str:
        return format_links((move.token, percent) for move, percent in self.links)

    def __repr__(self) -> str:
        return f"Chain.parse({str(self)!r})"


def as_chain(chain: Chain | str) -> Chain:
    return chain if isinstance(chain, Chain) else Chain.parse(chain)


def plain_chain(distribution: Sequence[float] | Floats) -> Chain:
    """A chain that is easy to read: the likeliest move first, and the last link at 100%."""
    shares = np.array(_normalised(distribution))
    moves = [move for move in np.argsort(-shares, kind="stable") if shares[move] >= 0.005]
    left = np.cumsum(shares[moves][::-1])[::-1]
    percents = np.minimum(np.round(100 * shares[moves] / left), 99)
    return Chain(tuple(map(Link, moves, [*percents[:-1], 100])))


def _normalised(weights: Sequence[float] | Floats | Mapping[Any, float]) -> tuple[float, ...]:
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
    """The (move, percent) links whose distribution is closest, in squared error.

    The first link's percentage sets the scale of all the others. So this tries every order of
    the moves, every first percentage, and both roundings of each later one.
    """
    target = np.array(distribution)
    moves = np.argsort(-target, kind="stable")[: np.count_nonzero(target > 1e-12)]
    orders = np.array(list(permutations(moves)))
    shares = target[orders].T[:, :, None, None]  # By link, order, first percentage, rounding.
    roundings = np.array(list(product((0, 1), repeat=len(moves) - 1))).T
    first = np.arange(100.0, 0.0, -1.0)[:, None] + np.zeros((len(orders), 1, 2 ** len(roundings)))

    percents = [first]
    weights = [first / 100]
    reached = 1 - first / 100
    for share, round_up in zip(shares[1:], roundings, strict=True):
        ideal = first * share / shares[0] / np.maximum(reached, 1e-12)
        percent = np.where(reached > 0, np.minimum(np.floor(ideal) + round_up, 100), 0)
        percents.append(percent)
        weights.append(reached * percent / 100)
        reached = reached * (1 - percent / 100)

    errors = ((np.array(weights) / (1 - reached) - shares) ** 2).sum(axis=0)
    # Among equal fits the first wins: likeliest move first, with the largest percentages.
    best = np.unravel_index(np.argmax(errors <= errors.min() + 1e-20), errors.shape)
    links = zip(orders[best[0]], percents, strict=True)
    return tuple((int(move), int(percent[best])) for move, percent in links if percent[best])
