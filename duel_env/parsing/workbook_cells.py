"""A script: a workbook comes in on stdin, and the text of its cells goes out as JSON.

It has a process of its own because the library lays a sheet out whole, so that one cell in the far
corner asks for 500 GB, and failing that it aborts.
"""

import io
import json
import sys
from collections.abc import Iterator
from contextlib import suppress
from typing import Any

_MOST_MEMORY = 2**30


def _text(value: object) -> str:
    whole = isinstance(value, float) and abs(value - round(value)) < 1e-9  # As a formula leaves it.
    return (f"{value:z.0f}" if whole else str(value)).strip()


def _rows(sheet: Any) -> Iterator[tuple[int, list[str]]]:
    rows = sheet.to_python(skip_empty_area=False)
    for (top, left), (bottom, right) in sheet.merged_cell_ranges or ():
        for row in rows[top : bottom + 1]:  # A merged cell holds for all that it covers.
            row[left : right + 1] = rows[top][left : left + 1] * len(row[left : right + 1])
    for number, row in enumerate(rows, 1):
        if row.count("") < len(row) and any(cells := list(map(_text, row))):
            yield number, cells


def main(most_text: int) -> None:
    from python_calamine import CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum

    with suppress(ImportError, ValueError, OSError):  # Where the system has such limits.
        import resource

        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
        resource.setrlimit(resource.RLIMIT_AS, (_MOST_MEMORY, _MOST_MEMORY))
    book, tabs = CalamineWorkbook.from_filelike(io.BytesIO(sys.stdin.buffer.read())), []
    for about in book.sheets_metadata:
        if about.typ == SheetTypeEnum.WorkSheet:
            rows = []
            for row in _rows(book.get_sheet_by_name(about.name)):
                rows.append(row)
                if (most_text := most_text - len(row[1]) - sum(map(len, row[1]))) < 0:
                    raise MemoryError
            tabs.append((about.name, about.visible == SheetVisibleEnum.Visible, rows))
    json.dump(tabs, sys.stdout)


if __name__ == "__main__":
    main(int(sys.argv[1]))
