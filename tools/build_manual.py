"""Builds the manual as a site, in site/. `make docs` runs it, and it needs no network.

The pages are written for a git host, and link to files outside docs/. Zensical reads one folder
only. So they are first staged in build/manual, in the layout of the repository.
"""

import os
import re
import shutil
import subprocess
import sys
import tomllib
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from api_pages import with_entries

ROOT = Path(__file__).resolve().parents[1]
TOP_PAGES = ("README.md", "CONTRIBUTING.md", "CHANGELOG.md")
API = Path("docs/reference/api")

_FENCE = r"^ *(?P<fence>`{3,}).*?^ *(?P=fence) *$"
_HEADING = re.compile(rf"(?s:{_FENCE})|^#+ (?P<title>.+)$", re.MULTILINE)
_CODE = re.compile(rf"(?s:{_FENCE})|`[^`\n]*`", re.MULTILINE)
_DOCSTRING_WARNING = re.compile(r"^(griffe|mkdocs\w*):", re.MULTILINE)
_LINK = re.compile(r"\]\((?!\w+:)([^)#\s]+)")


def pages_of(root: Path) -> list[Path]:
    """List the manual's Markdown pages, by their paths from `root`."""
    inside = sorted(page.relative_to(root) for page in root.glob("docs/**/*.md"))
    return [*map(Path, TOP_PAGES), *inside]


def navigation_faults(pages: list[Path], navigation: list[Any]) -> list[str]:
    """Name each page that the navigation leaves out, and each entry of it that has no page."""
    listed = set(_leaves(navigation))
    present = {page.as_posix() for page in pages}
    faults = [f"{page} is not in the nav of zensical.toml" for page in sorted(present - listed)]
    return faults + [f"{page} is in the nav, but is no page" for page in sorted(listed - present)]


def with_anchors(text: str) -> str:
    """Give each heading the anchor that GitHub gives it, so that one link works in both places."""
    seen: Counter[str] = Counter()

    def anchored(match: re.Match[str]) -> str:
        if match["title"] is None:  # A block of code, whose comments look like headings.
            return match[0]
        words = re.sub(r"\]\([^)]*\)", "", match["title"])  # A link counts by its text alone.
        slug = re.sub(r"[^\w -]", "", words.strip().lower()).replace(" ", "-")
        anchor = f"{slug}-{seen[slug]}" if seen[slug] else slug
        seen[slug] += 1
        return f"{match[0]} {{ #{anchor} }}"

    return _HEADING.sub(anchored, text)


def stage(root: Path, folder: Path) -> list[str]:
    """Fill `folder` with the pages as the site needs them, and with every file they link to.

    Returns:
        A fault for each link to a file that is missing. Zensical checks only the links to pages.
    """
    faults = []
    shutil.rmtree(folder, ignore_errors=True)
    for page in pages_of(root):
        text = (root / page).read_text(encoding="utf-8")
        if page.parent == API:
            text = with_entries(text)
        (folder / page).parent.mkdir(parents=True, exist_ok=True)
        (folder / page).write_text(with_anchors(text), encoding="utf-8")
        for file in _linked_files(page, text):
            if (root / file).is_file() and os.pardir not in file.parts:
                (folder / file).parent.mkdir(parents=True, exist_ok=True)
                shutil.copyfile(root / file, folder / file)
            else:
                faults.append(f"{page} links to {file}, which does not exist or is not a file")
    shutil.copyfile(root / "tools" / "site.css", folder / "site.css")
    return faults


def build(root: Path) -> int:
    """Build the site of the repository at `root`, and return an exit status."""
    config = tomllib.loads((root / "zensical.toml").read_text(encoding="utf-8"))["project"]
    faults = navigation_faults(pages_of(root), config["nav"])
    faults += stage(root, root / config["docs_dir"])
    if faults:
        print(*faults, sep="\n", file=sys.stderr)
        return 1
    return _run_zensical(root)


def _run_zensical(root: Path) -> int:
    # mkdocstrings lays out long signatures with ruff, if it finds that on the PATH.
    path = os.pathsep.join([str(Path(sys.executable).parent), os.environ.get("PATH", "")])
    finished = subprocess.run(
        [sys.executable, "-m", "zensical", "build", "--clean", "--strict"],
        cwd=root,
        env=os.environ | {"PATH": path},
        stderr=subprocess.PIPE,
        encoding="utf-8",
    )
    print(finished.stderr, end="", file=sys.stderr)
    # Zensical's strict mode prints the warnings about docstrings, but does not count them.
    if _DOCSTRING_WARNING.search(finished.stderr):
        print("The warnings above are errors.", file=sys.stderr)
        return 1
    return finished.returncode


def _leaves(navigation: Any) -> Iterator[str]:
    if isinstance(navigation, str):
        yield navigation
        return
    for branch in navigation.values() if isinstance(navigation, dict) else navigation:
        yield from _leaves(branch)


def _linked_files(page: Path, text: str) -> list[Path]:
    """The files other than pages that a page links to, by their paths from the root."""
    links = _LINK.findall(_CODE.sub("", text))
    files = (Path(os.path.normpath(page.parent / link)) for link in links)
    return [file for file in files if file.suffix != ".md"]


if __name__ == "__main__":
    sys.exit(build(ROOT))
