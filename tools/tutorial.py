"""Run the tutorial, and rewrite its outputs, its pictures and its notebook: `make tutorial`.

docs/tutorial.md is the only source. Each `python` block there is followed by a `text` block, which
holds what it prints.
"""

import contextlib
import io
import json
import re
import shutil
import tempfile
from pathlib import Path
from typing import Any

DOCS = Path(__file__).parents[1] / "docs"
PAGE = DOCS / "tutorial.md"
NOTEBOOK = DOCS / "tutorial.ipynb"

_EXAMPLE = re.compile(
    r"^```python\n(?P<code>.*?)^```\n\n```text\n(?P<output>.*?)^```\n", re.MULTILINE | re.DOTALL
)


def with_fresh_outputs(page: str) -> str:
    """Run the page's examples in order, in the current folder, and put in what each one prints."""
    names: dict[str, Any] = {"__name__": "__main__"}

    def run(example: re.Match[str]) -> str:
        with contextlib.redirect_stdout(io.StringIO()) as printed:
            exec(compile(example["code"], PAGE.name, "exec"), names)
        output = printed.getvalue().strip("\n")
        return f"```python\n{example['code']}```\n\n```text\n{output}\n```\n"

    return _EXAMPLE.sub(run, page)


def as_notebook(page: str) -> str:
    """The page as the JSON of a Jupyter notebook, with a code cell for each example."""
    cells = []
    position = 0
    for count, example in enumerate(_EXAMPLE.finditer(page), start=1):
        cells.append(_cell("markdown", page[position : example.start()]))
        printed = {"output_type": "stream", "name": "stdout", "text": _lines(example["output"])}
        cells.append(_cell("code", example["code"], execution_count=count, outputs=[printed]))
        position = example.end()
    cells.append(_cell("markdown", page[position:]))

    kernel = {"name": "python3", "display_name": "Python 3", "language": "python"}
    notebook = {
        "nbformat": 4,
        "nbformat_minor": 4,
        "metadata": {"kernelspec": kernel},
        "cells": cells,
    }
    return json.dumps(notebook, indent=1, ensure_ascii=False) + "\n"


def _cell(kind: str, source: str, **fields: object) -> dict[str, object]:
    return {"cell_type": kind, "metadata": {}, "source": _lines(source), **fields}


def _lines(text: str) -> list[str]:
    return text.strip("\n").splitlines(keepends=True)


def main() -> None:
    with tempfile.TemporaryDirectory() as folder, contextlib.chdir(folder):
        page = with_fresh_outputs(PAGE.read_text(encoding="utf-8"))
        for picture in Path(folder).glob("*.png"):
            shutil.copy(picture, DOCS / "pictures")
    PAGE.write_text(page, encoding="utf-8")
    NOTEBOOK.write_text(as_notebook(page), encoding="utf-8")


if __name__ == "__main__":
    main()
