import pytest

from duel_agents import Report, what_if
from duel_agents.reports.blocks import Text
from support import QUICK, SMALL


def test_a_reports_sections_are_its_blocks_by_name():
    found = what_if("hp=+3", **SMALL, budget=QUICK)
    report = found.report()
    assert report.pick("answer") == [Text(found.answer)]
    assert report.pick(*report.sections) == list(report.blocks)
    longer = report.adding("note", [Text("Last.")])
    assert longer.pick("note") == [Text("Last.")] and str(longer).endswith("Last.")
    with pytest.raises(KeyError):
        Report("Plain", [Text("One.")]).pick("answer")
