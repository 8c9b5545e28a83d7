"""The one way from a result up to its words.

A result holds numbers, heroes and chains. Its `report()` and `answer` only call its module in
`reports/subjects/`, through this one. No other module that computes may import the reports.
"""

from duel_agents.reports import subjects
from duel_agents.reports.blocks import Block, Script
from duel_agents.reports.report import Report

__all__ = ["Block", "Report", "Script", "subjects"]
