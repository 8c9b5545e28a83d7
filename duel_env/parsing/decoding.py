"""From a file's bytes to its text, however it was saved."""

import codecs
import re
import unicodedata
from pathlib import Path

from duel_env.common.errors import InputError
from duel_env.common.writing import PathLike

LARGEST_FILE = 5_000_000

_MARKS = (
    (codecs.BOM_UTF32_LE, "utf-32"),
    (codecs.BOM_UTF32_BE, "utf-32"),
    (codecs.BOM_UTF16_LE, "utf-16"),
    (codecs.BOM_UTF16_BE, "utf-16"),
)
_WORKBOOKS = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")
_FENCE = re.compile(r"^```\w*$", re.MULTILINE)  # Around text that was copied from a forum.
_LINE_END = re.compile(r"\r{1,2}\n|\r")


def read_text_file(path: PathLike) -> str:
    try:
        with Path(path).open("rb") as file:
            content = file.read(LARGEST_FILE + 1)
    except (OSError, ValueError) as error:
        raise InputError(f"cannot read the file: {getattr(error, 'strerror', error)}") from None
    if len(content) > LARGEST_FILE:
        raise InputError(f"the file is larger than the limit of {LARGEST_FILE // 10**6} MB")
    if content.startswith(_WORKBOOKS):
        raise InputError("this is a workbook or an archive: save the sheet as CSV")
    # Composed, because macOS may save é as two characters, and names are compared exactly.
    text = unicodedata.normalize("NFC", _decode(content))
    return _FENCE.sub("", _LINE_END.sub("\n", text).lstrip("\ufeff").rstrip("\x1a\x00"))


def _decode(content: bytes) -> str:
    encoding = next((name for mark, name in _MARKS if content.startswith(mark)), None)
    head = content[:4096]
    if encoding is None and head.count(0) > len(head) // 4:
        encoding = "utf-16-le" if head[1::2].count(0) > head[::2].count(0) else "utf-16-be"
    try:
        return content.decode(encoding or "utf-8")
    except UnicodeDecodeError as error:
        if encoding is not None or content.startswith(codecs.BOM_UTF8):
            raise InputError(f"byte {error.start:,} is not valid {error.encoding}") from None
    # UTF-8 with a stray byte would come out as Windows-1252 with every accent garbled.
    if not content.decode("utf-8", "ignore").isascii() and re.search(rb"\xc3[\x80-\xbf]", content):
        raise InputError("the file mixes UTF-8 with another encoding: save it again as UTF-8")
    try:
        return content.decode("cp1252")
    except UnicodeDecodeError:
        raise InputError(
            "the text is not UTF-8, UTF-16 or Windows-1252: save it as UTF-8"
        ) from None
