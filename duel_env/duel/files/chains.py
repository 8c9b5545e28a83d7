"""Lists of chains."""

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
_PLAYBOOKS_END = re.compile(r"(?:else|sinon)[\s:]++[^\W\d]++", re.IGNORECASE)  # It has no link.


def load_chains(path: PathLike) -> dict[str, Chain]:
    """The chains of a text file, by label: one a line, after an optional `label:`.

    A chain without a label goes by its own text. Empty lines and `#` comments are skipped, and so
    are a forum's bullets, bold and BBCode.
    """
    chains: dict[str, Chain] = {}
    with reading(path) as faults:
        numbered = enumerate(map(_plain, without_bbcode(read_text_file(path)).split("\n")), 1)
        lines = [(number, line) for number, line in numbered if line and line[0] != "#"]
        if not lines:
            raise InputError(tr("the file has no chains"))
        if _PLAYBOOKS_END.fullmatch(lines[-1][1]):
            raise InputError(tr("this is a playbook, for `playbook=`, and not a list of chains"))
        if len(lines) > MOST_CHAINS:
            raise InputError(
                tr(
                    "the file has more than the limit of {most_chains:,} chains",
                    most_chains=MOST_CHAINS,
                )
            )
        for number, line in lines:
            with faults.at(tr("line {number}", number=number)):
                *labels, text = _LABEL_END.split(re.split(r"(?<=[)%])\s++#", line)[0])
                chain = Chain.parse(text)
                label = ":".join(labels).strip() or str(chain)
                if label in chains:
                    raise InputError(
                        tr("duplicate label {label}", label=quote(label))
                        if labels
                        else tr("duplicate chain {label}", label=quote(label))
                    )
                chains[label] = chain
            if len(faults.messages) > MOST_FAULTS:
                break
    return chains


def _plain(line: str) -> str:
    return _BOLD.sub(r"\1", without_bullet(line))
