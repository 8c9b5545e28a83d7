import re
from html import unescape

import pytest
from markdown_it import MarkdownIt

from duel_agents import Report
from duel_agents.reports.blocks import Heading, Table, Text
from duel_agents.reports.words import share

NAMES = [
    *("<script>alert(1)</script>", "[b]x[/b]", "[/code][url=x]y", "a|b", "**bold**", "_x_"),
    *(
        "[link](http://x.test)",
        "www.x.test",
        "# title",
        "- item",
        "1. first",
        "`code`",
        "a\\",
        "&lt;",
    ),
]


def post(name):
    blocks = [Text(name), Heading(name), Table(["name", "wins"], [[name, "1%"]])]
    return Report("A title", blocks, ["few fights"])


@pytest.mark.parametrize("name", NAMES)
def test_a_name_stays_text_in_markdown(name):
    page = MarkdownIt("commonmark").enable("table").render(post(name).markdown())
    shown = [unescape(each) for each in re.findall(r"<(?:p|h3|td)[^>]*>([^<]*)</", page)]
    assert shown == ["A title", name, name, name, "1%"]
    assert "<em>Warning: few fights</em>" in page


@pytest.mark.parametrize("name", NAMES)
def test_a_name_adds_no_tag_to_bbcode(name):
    tags = re.findall(r"\[[^]]*\]|<[^>]*>", post(name).bbcode())
    assert "".join(tags) == "[b][/b][b][/b][code][/code][i][/i]"


def test_only_a_certainty_is_told_as_one():
    values = 0, 0.0001, 0.004, 0.456, 0.996, 0.9999, 1
    told = "0%", "under 0.1%", "0.4%", "46%", "99.6%", "over 99.9%", "100%"
    assert tuple(map(share, values)) == told
