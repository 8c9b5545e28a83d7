"""Finding which cells a workbook's formula reads, where its text is enough to tell.

An xlsx file stores the result of each formula, which goes stale if we edit a cell that it reads.
So the answer errs on the safe side: it may hold more cells than are read, and a formula that is not
fully understood raises `UnclearFormulaError`.
"""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from openpyxl.formula.tokenizer import Token, Tokenizer
from openpyxl.utils import range_boundaries

from duel_env.parsing.workbooks import Cell

_LAST_ROW = 1_048_576
_LAST_COLUMN = 16_384
_DEEPEST_NAMES = 5  # A name may be defined by other names.

# These read their arguments and nothing else, unlike INDIRECT, OFFSET or a user's own function.
_PLAIN_FUNCTIONS = re.compile(
    r"(?:_xlfn\.)?(?:_xlws\.)?(?:"
    r"ABS|CEILING|EXP|FLOOR|INT|LN|LOG|LOG10|MOD|POWER|PRODUCT|QUOTIENT|SIGN|SQRT|TRUNC"
    r"|M?ROUND|ROUNDDOWN|ROUNDUP|RAND|RANDBETWEEN|SUBTOTAL|SUM|SUMIFS|SUMPRODUCT"
    r"|AVERAGE|AVERAGEIFS|COUNT|COUNTA|COUNTBLANK|COUNTIFS?|LARGE|MEDIAN|SMALL|(?:MAX|MIN)(?:IFS)?"
    r"|(?:RANK|STDEV|PERCENTILE|QUARTILE)(?:\.\w+)?"
    r"|AND|CHOOSE|FALSE|IFS?|IFERROR|IFNA|IS(?:BLANK|ERROR|NA|NUMBER|TEXT)|NA|NOT|OR|SWITCH|TRUE"
    r"|CONCAT|CONCATENATE|FIND|HYPERLINK|LEFT|LEN|LOWER|MID|PROPER|REPT|RIGHT|SEARCH|SUBSTITUTE"
    r"|TEXT|TEXTJOIN|TRIM|UPPER|VALUE|DATE|DATEDIF|DAYS?|MONTH|NOW|TODAY|YEAR"
    r"|COLUMNS?|ROWS?|FILTER|INDEX|X?MATCH|[HVX]LOOKUP|SORT|TRANSPOSE|UNIQUE"
    r")\(",
    re.IGNORECASE,
)
# These stretch their last range to the size of their first.
_STRETCHING_FUNCTIONS = ("SUMIF(", "AVERAGEIF(")

_COLUMN = r"\$?[A-Z]{1,3}"
_ROW = r"\$?[0-9]{1,7}"
_REFERENCE = re.compile(
    r"(?:(?:'(?P<quoted>(?:[^'\[:]|'')+)'|(?P<tab>[\w.]+))!)?"
    rf"(?P<cells>{_COLUMN}{_ROW}(?::{_COLUMN}{_ROW})?|{_COLUMN}:{_COLUMN}|{_ROW}:{_ROW})",
    re.IGNORECASE,
)
# A column or a row with no `$` before it.
_RELATIVE = re.compile(r"(?<![$A-Z])[A-Z]|(?<![$0-9])[0-9]", re.IGNORECASE)
_TABLE_REFERENCE = re.compile(r"(?P<table>[\w.]+)(?P<parts>\[.*\])")
_TABLE_COLUMN = re.compile(r"\[([^\[\]#][^\[\]]*)\]")


class UnclearFormulaError(Exception):
    """A formula may read cells that its text does not name."""


class Area(NamedTuple):
    """A rectangle of cells. Rows and columns count from 1, and both ends are in it."""

    tab: str
    left: int
    top: int
    right: int
    bottom: int

    @classmethod
    def parse(cls, tab: str, cells: str) -> "Area":
        """The area of a reference such as `B2`, `$B$2:$C$9` or `B:C`."""
        left, top, right, bottom = range_boundaries(cells)
        left, right = sorted((left or 1, right or _LAST_COLUMN))
        top, bottom = sorted((top or 1, bottom or _LAST_ROW))
        return cls(tab, left, top, right, bottom)

    def covers(self, cell: Cell) -> bool:
        return (
            self.left <= cell.column <= self.right
            and self.top <= cell.row <= self.bottom
            and self.tab.casefold() == cell.tab.casefold()
        )


class Table(NamedTuple):
    """What Excel calls a table: an area whose columns have names, here in lower case."""

    area: Area
    columns: list[str]


@dataclass(frozen=True)
class Names:
    """What the names in a workbook's formulas stand for. The keys are in lower case.

    Attributes:
        defined: The formulas of each defined name, which may have one for each tab.
        tables: The workbook's tables.
    """

    defined: Mapping[str, Sequence[str]]
    tables: Mapping[str, Table]

    def areas_read(self, formula: str, tab: str, depth: int = 0) -> list[Area]:
        """The areas that hold every cell which a formula reads.

        Args:
            formula: Its text as the file stores it, without the equals sign.
            tab: The name of the tab that it is on.
            depth: How many defined names have led to it.

        Raises:
            UnclearFormulaError: If its text does not tell.
        """
        areas = []
        stretches = False
        for token in Tokenizer(f"={formula}").items:
            if token.type == Token.OPERAND and token.subtype == Token.RANGE:
                areas += self._areas_of(token.value, tab, depth)
            elif token.type == Token.FUNC and token.subtype == Token.OPEN:
                if token.value.upper() in _STRETCHING_FUNCTIONS:
                    stretches = True
                elif not _PLAIN_FUNCTIONS.fullmatch(token.value):
                    raise UnclearFormulaError
        return _stretched(areas) if stretches else areas

    def _areas_of(self, operand: str, tab: str, depth: int) -> list[Area]:
        if reference := _REFERENCE.fullmatch(operand):
            if depth and _RELATIVE.search(reference["cells"]):
                raise UnclearFormulaError  # It moves with the cell that uses the name.
            quoted = (reference["quoted"] or "").replace("''", "'")
            return [Area.parse(quoted or reference["tab"] or tab, reference["cells"])]
        name = operand.lower()
        if name in self.defined and depth < _DEEPEST_NAMES:
            formulas = self.defined[name]
            return [area for each in formulas for area in self.areas_read(each, tab, depth + 1)]
        if name in self.tables:
            return [self.tables[name].area]
        reference = _TABLE_REFERENCE.fullmatch(name)
        if reference and reference["table"] in self.tables:
            return [_columns_of(self.tables[reference["table"]], reference["parts"])]
        raise UnclearFormulaError


def _columns_of(table: Table, parts: str) -> Area:
    """The columns that a reference such as `[[#This Row],[hp]]` spans, or else the whole table."""
    names = _TABLE_COLUMN.findall(parts)
    if not names or "'" in parts or not set(names) <= set(table.columns):
        return table.area
    columns = [table.area.left + table.columns.index(name) for name in names]
    return table.area._replace(left=min(columns), right=max(columns))


def _stretched(areas: Sequence[Area]) -> list[Area]:
    """Each area, grown to the greatest width and height among them."""
    width = max((area.right - area.left for area in areas), default=0)
    height = max((area.bottom - area.top for area in areas), default=0)
    return [area._replace(right=area.left + width, bottom=area.top + height) for area in areas]
