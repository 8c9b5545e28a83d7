"""The heroes and scenarios that come with the package."""

import json
from pathlib import Path
from typing import Any


def package_data(name: str) -> Any:
    return json.loads((Path(__file__).parent / name).read_text(encoding="utf-8"))
