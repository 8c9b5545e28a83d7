"""The names of the files in a training run's folder, and in a benchmark sweep's.

The code that writes those folders takes its names from here, and so does `outputs.py`, which
refuses to let an output flag replace any of them.
"""

from enum import StrEnum


class RunFile(StrEnum):
    """The files and subfolders of one training run."""

    DESCRIPTION = "run.json"
    WEIGHTS = "weights.pt"
    RESULTS = "results.json"
    REPORT = "report.html"
    CHAIN = "chain.txt"
    PLAYBOOK = "playbook.txt"
    TEAMS = "teams.json"
    LOG = "progress.csv"
    CHECKPOINTS = "checkpoints"
    TENSORBOARD = "tensorboard"


class SweepFile(StrEnum):
    """The files and subfolders of a sweep. A "cell" is one of the sweep's runs."""

    RESULTS = "results.json"
    TABLE = "results.csv"
    REPORT = "report.html"
    COMPARISON_CSV = "comparison.csv"
    COMPARISON_MARKDOWN = "comparison.md"
    COMPARISON_PDF = "comparison.pdf"
    CURVES = "curves.csv"
    CURVES_SVG = "curves.svg"
    CURVES_PDF = "curves.pdf"
    CELLS = "cells"
    EARLIER = "earlier"


LOCK = ".lock"
