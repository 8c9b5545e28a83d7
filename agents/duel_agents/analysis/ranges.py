"""Reading the stat of a sweep, and the values to try."""

import re
from collections.abc import Iterable, Sequence
from itertools import islice

from duel_env import Hero, InputError
from duel_env.common.errors import located
from duel_env.common.language import tr
from duel_env.common.text import quote
from duel_env.duel.changes import STAT_NAMES, least_of
from duel_env.duel.hero import HERO_FORM, stat_label
from duel_env.parsing.fields import LARGEST_STAT

MOST_VALUES = 64  # Of a longer range, a sample is tried.

_RANGE = re.compile(r"(.+?)\s*(?:\.\.\.?|…|(?<=\d)\s*[-–])\s*(.+)")  # 10..60, 10…60 or 10-60.
_LEAST_TOP = 5  # Of a default range, which would otherwise be too short for a small stat.


def read_sweep(hero: Hero, text: str, values: Iterable[int] | None) -> tuple[str, Sequence[int]]:
    """The stat that `text` names, and two or more values of it, rising.

    Args:
        hero: The default values go from half of its own to twice it.
        text: The stat, perhaps with a range, as in "mana_speed=10..60".
        values: A range or a list, if `text` has none.
    """
    word, equals, written = text.partition("=") if isinstance(text, str) else (text, "", "")
    stat = STAT_NAMES.read(word)
    with located(stat_label(stat)):
        if equals:
            ends = _RANGE.fullmatch(written.strip())
            if ends is None or values is not None:
                told = tr(
                    "give one range, as in {stat}=10..60, not {text}", stat=stat, text=quote(text)
                )
                raise InputError(told)
            low, high = sorted(map(HERO_FORM.fields[stat].read, ends.groups()))
            values = range(low, high + 1)
        elif values is None:
            own = getattr(hero, stat)
            top = min(LARGEST_STAT, max(2 * own, _LEAST_TOP))
            values = range(max(least_of(stat), own // 2), top + 1)
        rising = _checked(stat, values)
        if len(rising) < 2:
            raise InputError(tr("a sweep takes two values or more, as a list or a range"))
    return stat, rising


def _checked(stat: str, values: object) -> Sequence[int]:
    """The values in order, if the stat can take them all. A range stays one, however long."""
    read = HERO_FORM.fields[stat].read
    if isinstance(values, range) and values:
        read(values[0])
        read(values[-1])
        return values if values.step > 0 else values[::-1]
    if isinstance(values, str) or not isinstance(values, Iterable):
        return []
    listed = list(islice(values, MOST_VALUES + 1))
    if len(listed) > MOST_VALUES:
        told = tr("give a range, or at most {most_values} values", most_values=MOST_VALUES)
        raise InputError(told)
    return sorted(set(map(read, listed)))
