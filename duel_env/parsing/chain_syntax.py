"""Reading and writing the text of a chain, which both games share.

A chain is a scripted strategy such as `att(60%) def(100%)`. Each of its "links" is a "token", which
names a move, and a percentage. The parser is lenient, since people type chains and paste them from
forums: it takes many separators, square brackets or none, and a decimal comma.
"""

import re
import unicodedata
from collections.abc import Iterable, Sequence
from numbers import Real
from typing import TypeVar

import numpy as np

from duel_env.common.errors import Faults, InputError
from duel_env.common.language import numeral, tr
from duel_env.common.text import quote
from duel_env.parsing.fields import Vocabulary

T = TypeVar("T")

MOST_LINKS = 1_000
LONGEST_CHAIN = 50_000

_SEPARATORS = re.compile(r"""[\s,;>→⇒|/+.•*\-–—"'`«»“”]*+""")
# A link with brackets, as in "att(60%)" or "att [60] %".
_LINK = re.compile(
    r"(?P<token>[^\W\d_][\w\s-]{0,60}?)\s*+[(\[](?P<percent>[^()\[\]]{0,400}+)[)\]](?:\s*+%)?"
)
# A link without them, as in "att 60" or "att: 60%".
_BARE_LINK = re.compile(
    r"(?P<token>[^\W\d_](?:[^\W\d]|[ -](?=[^\W\d])|(?<=_)\d){0,60}+)\s*+[:=]?\s*+"
    r"(?P<percent>\d++(?:[.,]\d++)?+)(?:\s*+%)?"
)
_PERCENT = re.compile(r"[+-]?(?:\d+(?:[.,]\d*)?|[.,]\d+)")
_THOUSANDS = re.compile(r"[1-9]\d?,000")  # "5,000" may be five or five thousand.
_ZERO_WIDTH = dict.fromkeys(map(ord, "\u00ad\u200b\u200c\u200d\u200e\u200f\u2060\ufeff"))


def parse_links(text: object, tokens: Vocabulary[T]) -> list[tuple[T, float]]:
    """Read a chain as it was typed.

    Args:
        text: The chain.
        tokens: The game's words for its moves.

    Returns:
        Each link's move and percentage. `check_percents` says whether they make a whole chain.

    Raises:
        InputError: With every fault that was found.
    """
    if not isinstance(text, str):
        raise InputError(
            tr("a chain is text such as 'att(60%) def(100%)', not {text}", text=quote(text))
        )
    if len(text) > LONGEST_CHAIN:
        raise InputError(
            tr(
                "the chain is longer than the limit of {longest_chain:,} characters",
                longest_chain=LONGEST_CHAIN,
            )
        )
    faults = Faults()
    links = []
    written, unreadable = _split(plain_text(text))
    for number, match in enumerate(written, start=1):
        place = tr("link {number}, {match}", number=number, match=quote(match[0]))
        token = None
        percent = None
        with faults.at(place):
            token = tokens.read(match["token"])
        with faults.at(place):
            percent = _read_percent(match["percent"])
        if token is not None and percent is not None:
            links.append((token, percent))
    if unreadable:
        faults.add(
            tr("cannot read {unreadable}: a link looks like att(30%)", unreadable=quote(unreadable))
        )
    faults.raise_any()
    return links


def plain_text(text: str) -> str:
    """The text without the wide forms and invisible characters that come with pasting."""
    return unicodedata.normalize("NFKC", text).translate(_ZERO_WIDTH)


def check_percents(percents: Sequence[object]) -> list[float]:
    """A chain's percentages as floats. Each must be from 0 to 100, and at least one above 0."""
    if not percents:
        raise InputError(tr("the chain is empty: it needs a link such as att(100%)"))
    _check_count(len(percents))
    checked = [_check_percent(percent) for percent in percents]
    if not any(percent / 100 for percent in checked):  # A tiny one may round to a chance of 0.
        raise InputError(tr("every link is at 0%, so the chain never plays: raise one above 0"))
    return checked


def format_links(links: Iterable[tuple[str, float]]) -> str:
    """The usual text of a chain, with all the digits that `parse_links` needs to read it back."""
    return " ".join(
        f"{token}({np.format_float_positional(percent, trim='-')}%)" for token, percent in links
    )


def _split(text: str) -> tuple[list[re.Match[str]], str]:
    """The links of `text`, and what is left where they stop."""
    matches: list[re.Match[str]] = []
    position = 0
    while True:
        if separators := _SEPARATORS.match(text, position):
            position = separators.end()
        match = _LINK.match(text, position) or _BARE_LINK.match(text, position)
        if match is None:
            return matches, text[position:]
        matches.append(match)
        _check_count(len(matches))
        position = match.end()


def _check_count(links: int) -> None:
    if links > MOST_LINKS:
        raise InputError(
            tr("the chain has more than the limit of {most_links:,} links", most_links=MOST_LINKS)
        )


def _read_percent(text: str) -> float:
    number = text.strip().removesuffix("%").strip()
    if not _PERCENT.fullmatch(number):
        raise InputError(tr("{text} is not a percentage", text=quote(text)))
    if _THOUSANDS.fullmatch(number):
        raise InputError(
            tr(
                "{number} is ambiguous: write {other_number} if you mean that",
                number=quote(number),
                other_number=number.removesuffix(",000"),
            )
        )
    return _check_percent(float(number.replace(",", ".")))


def _check_percent(percent: object) -> float:
    if not isinstance(percent, Real) or not 0 <= float(percent) <= 100:
        shown = numeral(percent, "g") if isinstance(percent, float) else quote(percent)
        raise InputError(tr("a percentage goes from 0 to 100, not {shown}", shown=shown))
    return abs(float(percent))  # Turns -0.0 into 0.0.
