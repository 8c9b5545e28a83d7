"""Reading a text file that lists chains, one a line.

A *chain* is a fixed distribution over the moves, written as in `boule(40%) att(30%)`. The file may
have been pasted from a forum, so its markup is ignored.
"""

import re

from duel_env.common.errors import MOST_FAULTS, InputError
from duel_env.common.language import tr
from duel_env.common.text import quote
from duel_env.common.writing import PathLike
from duel_env.duel.chain import Chain
from duel_env.parsing.markup import without_bbcode, without_bullet
from duel_env.parsing.sheets import read_text_file, reading

MOST_CHAINS = 10_000

# A label ends at the last colon that a word follows: `att: 30%` has none.
_LABEL_END = re.compile(r"[:：](?=[\s\"'`«“]*+[^\W\d])")
_BOLD = re.compile(r"\*\*([^*]++)\*\*")
# A playbook's last line, such as `else: att`. It has no percentage, so it cannot be a chain.
_PLAYBOOKS_END = re.compile(r"(?:else|sinon)[\s:]++[^\W\d]++", re.IGNORECASE)
# A `#` starts a comment only after a link, so that a label may hold one.
_TRAILING_COMMENT = re.compile(r"(?<=[)%])\s++#")


def load_chains(path: PathLike) -> dict[str, Chain]:
    """Read a text file of chains: one a line, each after an optional `label:`.

    Empty lines and `#` comments are skipped, and so are a forum's bullets, bold and BBCode.

    Args:
        path: The file. It may have up to 10,000 chains.

    Returns:
        The chains by label, in the file's order. A chain without a label goes by its own text.

    Raises:
        InputError: If the file cannot be read or has no chains, or with each line that is not a
            chain or that repeats a label.
    """
    chains: dict[str, Chain] = {}
    with reading(path) as faults:
        lines = _numbered_lines(read_text_file(path))
        _check_is_list_of_chains([line for _, line in lines])
        for number, line in lines:
            with faults.at(tr("line {number}", number=number)):
                without_comment = _TRAILING_COMMENT.split(line)[0]
                *label_parts, text = _LABEL_END.split(without_comment)
                chain = Chain.parse(text)
                label = ":".join(label_parts).strip() or str(chain)
                if label in chains:
                    raise InputError(
                        tr("duplicate label {label}", label=quote(label))
                        if label_parts
                        else tr("duplicate chain {label}", label=quote(label))
                    )
                chains[label] = chain
            if len(faults.messages) > MOST_FAULTS:
                break
    return chains


def _numbered_lines(text: str) -> list[tuple[int, str]]:
    """The lines that are neither empty nor comments, without markup, each after its number."""
    lines = []
    for number, typed in enumerate(without_bbcode(text).split("\n"), start=1):
        line = _BOLD.sub(r"\1", without_bullet(typed))
        if line and not line.startswith("#"):
            lines.append((number, line))
    return lines


def _check_is_list_of_chains(lines: list[str]) -> None:
    """Refuse a file that is empty, is a playbook, or is too long."""
    if not lines:
        raise InputError(tr("the file has no chains"))
    if _PLAYBOOKS_END.fullmatch(lines[-1]):
        raise InputError(tr("this is a playbook, for `playbook=`, and not a list of chains"))
    if len(lines) > MOST_CHAINS:
        raise InputError(
            tr(
                "the file has more than the limit of {most_chains:,} chains",
                most_chains=MOST_CHAINS,
            )
        )
