"""HTML reports: each is one file that needs no network and runs no script."""

from pathlib import Path

TEMPLATES = Path(__file__).parent
