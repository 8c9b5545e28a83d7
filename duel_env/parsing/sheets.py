"""From a user's file to its text, its format and its sheets."""

import re
import unicodedata
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager
from itertools import islice
from pathlib import Path
from typing import Any, TypeVar

import chardet

from duel_env.common.errors import (
    MOST_FAULTS,
    Faults,
    InputError,
    located,
    warn,
    warnings_at,
)
from duel_env.common.language import tr
from duel_env.common.text import fold, printable, quote
from duel_env.common.writing import FORMAT, PathLike, check_format
from duel_env.parsing.documents import parse_json, parse_yaml
from duel_env.parsing.fields import Form, is_blank, whole_number
from duel_env.parsing.headers import no_header
from duel_env.parsing.markup import without_bbcode
from duel_env.parsing.pasted import holds_several, is_outline, labels_of, parse_outline, read_pasted
from duel_env.parsing.pasted_tables import find_tables, read_tables
from duel_env.parsing.spreadsheets import find_layout, read_table
from duel_env.parsing.workbooks import WORKBOOK_MARKS, find_tabs, read_tabs

T = TypeVar("T")

LARGEST_FILE = 5_000_000
MOST_SHEETS = 10_000

_ENCODINGS = [
    *("utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32"),
    *("cp1252", "mac-roman"),  # Excel's CSV on Windows and on a Mac.
]
_FENCE = re.compile(r"^```\w*$", re.MULTILINE)  # Around text that was copied from a forum.
_LINE_END = re.compile(r"\r{1,2}\n|\r")
_MOST_CHANCE_LABELS = 3  # Text with more fields before a colon is pasted sheets.
_TABLE_ENDINGS = (".csv", ".tsv", ".tab")
_YAML_ENDINGS = (".yaml", ".yml")


class SheetTable(list[tuple[str, Any]]):
    """The sheets of a CSV file, a workbook or pasted text, each with its place."""

    tabs: tuple[str, ...] = ()  # The workbook's that they come from.
    delimiter: str | None = None  # The CSV's.

    def __init__(self, sheets: Iterable[tuple[str, Any]]) -> None:
        """Keep one sheet past the limit, which is enough for a reader to refuse the file."""
        super().__init__(islice(sheets, MOST_SHEETS + 1))


@contextmanager
def reading(path: PathLike) -> Iterator[Faults]:
    """Gather a file's faults and warnings, and give each the file's name."""
    name = printable(str(path))
    faults = Faults()
    with warnings_at(name), located(name):
        with faults.at():
            yield faults
        faults.raise_any()


def read_text_file(path: PathLike) -> str:
    if (content := read_bytes(path)).startswith(WORKBOOK_MARKS):
        raise InputError(tr("this is a workbook or an archive: save it as text"))
    return _decoded(content)


def read_bytes(path: PathLike) -> bytes:
    try:
        with Path(path).open("rb") as file:
            content = file.read(LARGEST_FILE + 1)
    except (OSError, ValueError) as error:
        raise InputError(
            tr("cannot read the file: {error}", error=getattr(error, "strerror", error))
        ) from None
    if len(content) > LARGEST_FILE:
        raise InputError(
            tr(
                "the file is larger than the limit of {largest_file} MB",
                largest_file=LARGEST_FILE // 10**6,
            )
        )
    return content


def _decoded(content: bytes) -> str:
    encoding = chardet.detect(content, include_encodings=_ENCODINGS, max_bytes=LARGEST_FILE)
    try:
        # Composed, because macOS may save é as two characters, and names are compared exactly.
        text = unicodedata.normalize("NFC", content.decode(encoding["encoding"] or "utf-8"))
    except UnicodeError:
        raise InputError(
            tr("the text is in no encoding that can be read: save it as UTF-8")
        ) from None
    return _FENCE.sub("", _LINE_END.sub("\n", text).lstrip("\ufeff").rstrip("\x1a\x00"))


def load_document(path: PathLike, form: Form, faults: Faults) -> Any:
    """A SheetTable, or what a JSON or YAML file holds. Without a known ending, the text decides."""
    if (content := read_bytes(path)).startswith(WORKBOOK_MARKS):
        tabs = find_tabs(content, LARGEST_FILE, form, faults)
        table = SheetTable(read_tabs(tabs, form, faults))
        table.tabs = tuple(tab.name for tab in tabs)
        return table
    text = _decoded(content)
    ending = Path(path).suffix.lower()
    if not text.strip():
        raise InputError(tr("the file is empty"))
    if ending == ".json" or (
        ending not in _YAML_ENDINGS and text.lstrip().startswith(("[{", "{", "[\n"))
    ):
        return parse_json(text)
    if ending in _YAML_ENDINGS:
        if holds_several(text, form):
            faults.causes.append(tr("this looks like pasted sheets, not YAML: name the file .txt"))
        return parse_yaml(text)
    return _read_plain_text(text, form, faults, is_csv=ending in _TABLE_ENDINGS)


def _read_plain_text(text: str, form: Form, faults: Faults, is_csv: bool) -> Any:
    """Read a text in the way that names the most fields: as tables, as a CSV, or line by line."""
    untagged = without_bbcode(text)
    csv_text = text if is_csv else untagged
    layout = find_layout(csv_text, form)
    tables = find_tables(text, form)
    labels = labels_of(untagged)
    in_csv = layout[1].named if layout else 0
    in_tables = max((table.named for table in tables), default=0)
    in_labels = form.count_named(labels)
    has_sheets = in_labels > _MOST_CHANCE_LABELS or not form.lacks_fields(labels)

    if in_tables and in_tables >= max(in_csv, in_labels):
        if has_sheets:
            warn(tr("read the tables, and skipped the sheets beside them"))
        return SheetTable(read_tables(tables, form, faults))
    if has_sheets and in_labels > in_csv:
        if is_outline(untagged, form):
            return parse_outline(untagged, form)
        if in_tables:
            warn(tr("read the sheets, and skipped the tables beside them"))
        return SheetTable(read_pasted(untagged, form, faults))
    if layout:
        table = SheetTable(read_table(csv_text, *layout, form, faults))
        table.delimiter = layout[0]
        return table
    if is_csv:
        raise no_header(form)
    try:
        return parse_outline(untagged, form)
    except InputError:
        faults.causes.append(tr("found no table, and no sheet with a field on each line"))
        raise


def format_of(sheet: Mapping[str, Any], newest: int = FORMAT) -> int | None:
    """The format version, which only our own files need to have."""
    for key, value in sheet.items():
        if fold(key) == "format" and not is_blank(value):
            with located(
                tr("field {key}, a name that is kept for the file's version", key=quote(key))
            ):
                check_format(version := whole_number(1, 10**9)(value), newest)
            return version
    return None


def without_format(sheet: Mapping[str, Any], newest: int = FORMAT) -> dict[str, Any]:
    """Check and drop the format version."""
    format_of(sheet, newest)
    return {key: value for key, value in sheet.items() if fold(key) != "format"}


def read_mapping(path: PathLike, expected: str) -> dict[str, Any]:
    """The settings in a YAML or JSON file, without its format version."""
    parse = parse_json if Path(path).suffix.lower() == ".json" else parse_yaml
    if not isinstance(document := parse(read_text_file(path)), Mapping):
        raise InputError(tr("expected {expected}", expected=expected))
    return without_format(document)


def place_of(sheet: object, label: str) -> str:
    line = getattr(sheet, "line", None)
    return label if line is None else tr("line {number}", number=line)


def read_sheets(
    placed: Iterable[tuple[str, Any]],
    form: Form,
    build: Callable[..., T],
    faults: Faults,
    newest: int = FORMAT,
) -> list[tuple[str, T]]:
    """Build each sheet that has no fault. Faults and warnings say where, and whose."""
    built = []
    ignored = set[str]()
    for place, sheet in placed:
        if len(faults.messages) > MOST_FAULTS:
            break
        if not isinstance(sheet, Mapping):
            faults.add(
                tr(
                    "{place}: expected fields and their values, not {sheet}",
                    place=place,
                    sheet=quote(sheet),
                )
            )
            continue
        names = [value for key, value in sheet.items() if form.names.get(key) == "name" and value]
        where = f"{place} ({quote(names[0])})" if names else place
        with warnings_at(where), faults.at(where):
            given = without_format(sheet, newest).items()
            fields = {key: value.strip() if type(value) is str else value for key, value in given}
            built.append((place, build(**form.read(fields, ignored))))
    form.warn_ignored(ignored)
    return built
