"""The names in a run's folder and in a sweep's. Their writers take them from here.

So whatever we write there is also what an output flag may not replace.
"""

from enum import StrEnum


class RunFile(StrEnum):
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
    RESULTS = "results.json"
    TABLE = "results.csv"
    REPORT = "report.html"
    CURVES = "curves.csv"
    CURVES_SVG = "curves.svg"
    CURVES_PDF = "curves.pdf"
    CELLS = "cells"
    EARLIER = "earlier"


LOCK = ".lock"
