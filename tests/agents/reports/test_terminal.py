from duel_agents import Report
from duel_agents.reports.blocks import Table

HEADER = "95% confidence interval"
TABLE = Report("", [Table(["name", HEADER], [["Plague Doctor", "0.331 to 0.339"]])])


def test_a_long_header_stays_on_one_line_if_the_table_fits():
    assert HEADER in TABLE.text(width=80)


def test_a_long_header_is_broken_before_a_name_is():
    narrow = TABLE.text(width=30)
    assert HEADER not in narrow
    assert narrow.splitlines()[-1] == "Plague Doctor  0.331 to 0.339"
