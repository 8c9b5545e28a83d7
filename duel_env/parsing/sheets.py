"""From a user's file to the records in it: decoding it, telling its format, and reading it.

A "sheet" is one record, such as a hero, as a mapping from field names to values, and a `Form` is
its schema. A sheet's "place" says where it is in the file, as in "row 3". A "fault" is one message
about bad input, and all of a file's faults are raised together.

A loader works inside `reading(path)`. It calls `load_document` for the file's content, and then
`read_sheets` to build an object from each sheet.
"""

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

LARGEST_FILE = 5_000_000  # Bytes.
MOST_SHEETS = 10_000

_ENCODINGS = [
    "utf-8",
    "utf-8-sig",
    "utf-16",
    "utf-16-le",
    "utf-16-be",
    "utf-32",
    "cp1252",  # Excel's CSV on Windows.
    "mac-roman",  # Excel's CSV on a Mac.
]
_FENCE = re.compile(r"^```\w*$", re.MULTILINE)  # Around text that was copied from a forum.
_LINE_END = re.compile(r"\r{1,2}\n|\r")
# A text in which more fields than this stand before a colon holds pasted sheets.
_MOST_CHANCE_LABELS = 3
_JSON_STARTS = ("[{", "{", "[\n")  # Not a bare "[", with which BBCode starts too.
_TABLE_ENDINGS = (".csv", ".tsv", ".tab")
_YAML_ENDINGS = (".yaml", ".yml")


class SheetTable(list[tuple[str, Any]]):
    """The sheets of a CSV file, a workbook or pasted text, as pairs of a place and a sheet.

    Attributes:
        tabs: The names of the tabs that they come from, if the file is a workbook.
        delimiter: The delimiter, if the file is a CSV.
    """

    tabs: tuple[str, ...] = ()
    delimiter: str | None = None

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
    """A file's decoded text. A workbook or an archive is refused."""
    content = read_bytes(path)
    if content.startswith(WORKBOOK_MARKS):
        raise InputError(tr("this is a workbook or an archive: save it as text"))
    return _decoded(content)


def read_bytes(path: PathLike) -> bytes:
    """A file's content. One that is too large or cannot be read raises an InputError."""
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
    """The text in whichever encoding it seems to have, with plain line ends and no code fences."""
    encoding = chardet.detect(content, include_encodings=_ENCODINGS, max_bytes=LARGEST_FILE)
    try:
        # Composed, because macOS may save é as two characters, and names are compared exactly.
        text = unicodedata.normalize("NFC", content.decode(encoding["encoding"] or "utf-8"))
    except UnicodeError:
        raise InputError(
            tr("the text is in no encoding that can be read: save it as UTF-8")
        ) from None
    text = _LINE_END.sub("\n", text)
    text = text.lstrip("\ufeff")  # A byte order mark.
    text = text.rstrip("\x1a\x00")  # DOS's end-of-file mark, and padding.
    return _FENCE.sub("", text)


def load_document(path: PathLike, form: Form, faults: Faults) -> Any:
    """Read a file in whichever format it has. Its ending decides, or failing that its content.

    Args:
        path: A workbook, or a file of JSON, YAML, CSV or pasted text.
        form: The schema of its sheets, by which headers and labels are recognised.
        faults: Gathers the faults that do not stop the reading.

    Returns:
        A `SheetTable`, or else the lists and mappings that JSON or YAML holds.

    Raises:
        InputError: If the file cannot be read at all.
    """
    content = read_bytes(path)
    if content.startswith(WORKBOOK_MARKS):
        tabs = find_tabs(content, LARGEST_FILE, form, faults)
        table = SheetTable(read_tabs(tabs, form, faults))
        table.tabs = tuple(tab.name for tab in tabs)
        return table
    text = _decoded(content)
    ending = Path(path).suffix.lower()
    if not text.strip():
        raise InputError(tr("the file is empty"))
    if ending in _YAML_ENDINGS:
        if holds_several(text, form):
            faults.causes.append(tr("this looks like pasted sheets, not YAML: name the file .txt"))
        return parse_yaml(text)
    if ending == ".json" or text.lstrip().startswith(_JSON_STARTS):
        return parse_json(text)
    return _read_plain_text(text, form, faults, is_csv=ending in _TABLE_ENDINGS)


def _read_plain_text(text: str, form: Form, faults: Faults, is_csv: bool) -> Any:
    """Read a text in the way that names the most fields: as tables, as a CSV, or line by line."""
    untagged = without_bbcode(text)
    csv_text = text if is_csv else untagged
    layout = find_layout(csv_text, form)
    tables = find_tables(text, form)
    labels = labels_of(untagged)

    # How many fields each way of reading finds.
    in_csv = layout.header.named if layout else 0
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
        table = SheetTable(read_table(csv_text, layout.delimiter, layout.header, form, faults))
        table.delimiter = layout.delimiter
        return table
    if is_csv:
        raise no_header(form)
    try:
        return parse_outline(untagged, form)
    except InputError:
        faults.causes.append(tr("found no table, and no sheet with a field on each line"))
        raise


def format_of(sheet: Mapping[str, Any], newest: int = FORMAT) -> int | None:
    """A sheet's checked format version, or None. Only the files that we write need to have one."""
    for key, value in sheet.items():
        if fold(key) == "format" and not is_blank(value):
            with located(
                tr("field {key}, a name that is kept for the file's version", key=quote(key))
            ):
                version = whole_number(low=1, high=10**9)(value)
                check_format(version, newest)
            return version
    return None


def without_format(sheet: Mapping[str, Any], newest: int = FORMAT) -> dict[str, Any]:
    """Check and drop the format version."""
    format_of(sheet, newest)
    return {key: value for key, value in sheet.items() if fold(key) != "format"}


def read_mapping(path: PathLike, expected: str) -> dict[str, Any]:
    """The settings in a YAML or JSON file, without its format version."""
    parse = parse_json if Path(path).suffix.lower() == ".json" else parse_yaml
    document = parse(read_text_file(path))
    if not isinstance(document, Mapping):
        raise InputError(tr("expected {expected}", expected=expected))
    return without_format(document)


def place_of(sheet: object, label: str) -> str:
    """Where a sheet is, for messages: its line if the YAML parser noted one, or else `label`."""
    line = getattr(sheet, "line", None)
    return label if line is None else tr("line {number}", number=line)


def read_sheets(
    placed: Iterable[tuple[str, Any]],
    form: Form,
    build: Callable[..., T],
    faults: Faults,
    newest: int = FORMAT,
) -> list[tuple[str, T]]:
    """Build an object from each sheet that has no fault.

    Args:
        placed: Pairs of a place and a sheet.
        form: The schema of the sheets.
        build: Called with a sheet's checked fields as keywords.
        faults: Gathers what is wrong, under each sheet's place and name.
        newest: The newest format version that may be read.

    Returns:
        Pairs of a place and what was built.
    """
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
            # Only a plain `str`: a workbook's cell or YAML's null would lose its class.
            fields = {key: value.strip() if type(value) is str else value for key, value in given}
            values = form.read(fields, ignored)
            built.append((place, build(**values)))
    form.warn_ignored(ignored)
    return built
