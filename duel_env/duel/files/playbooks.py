"""Reading the file of a playbook, a list of if/else lines that plays a hero."""

import os
import re

from duel_env.common.errors import InputError
from duel_env.common.language import tr
from duel_env.common.writing import PathLike, check_format
from duel_env.duel.playbooks.playbook import Playbook
from duel_env.duel.playbooks.syntax import is_playbook
from duel_env.parsing.sheets import read_text_file, reading

_FORMAT = re.compile(r"^# format (\d{1,9})\s*$", re.MULTILINE)


def load_playbook(path: PathLike) -> Playbook:
    """Read a playbook from a text file, and warn of any line that can never play.

    Args:
        path: A file that `Playbook.save` wrote, or any text that `Playbook.parse` reads.

    Returns:
        The playbook.

    Raises:
        InputError: If the file cannot be read, or with every fault found, each with its line.
    """
    if ":" in str(path) and is_playbook(str(path)) and not os.path.lexists(path):
        raise InputError(
            tr("that is a playbook's text: save it in a file, and give the file's name")
        )
    with reading(path):
        text = read_text_file(path)
        for version in _FORMAT.findall(text):
            check_format(int(version))
        return Playbook.parse(text)
