"""What a workbook's cells hold, and a copy of it with changed heroes."""

import datetime
import zipfile
from dataclasses import replace

import odfdo
import openpyxl
import pytest
import xlsxwriter

from duel_env import InputError, InputWarning, load_heroes, save_heroes
from support import CASES, FIXTURES, NASTY_NAMES, hero

pytestmark = pytest.mark.filterwarnings("error::duel_env.InputWarning")

HEADER = ["name", "hp", "attack", "damage", "armour", "max_mana", "mana_speed", "behaviour"]
A, B = ([name, 30, 8, 4, 3, 10, 5, "att(50%) def(50%)"] for name in "AB")


def xlsx(path, rows, merged=(), edit=lambda book, tab: None):
    with xlsxwriter.Workbook(path) as book:
        tab = book.add_worksheet("S")
        for number, row in enumerate(rows):
            tab.write_row(number, 0, row)
        for top, left, bottom, right in merged:
            tab.merge_range(top, left, bottom, right, rows[top][left])
        edit(book, tab)
    return path


def ods(path, rows, merged=()):
    document, table = odfdo.Document("spreadsheet"), odfdo.Table("S")
    table.set_values(rows)
    for top, left, bottom, right in merged:
        table.set_span((left, top, right, bottom))
    document.body.clear()
    document.body.append(table)
    document.save(path)
    return path


@pytest.mark.parametrize(
    ("path", "told"),
    [
        (CASES / "error-cell.ods", "cell 'I2' has"),
        (CASES / "error-cells.xlsx", "cells 'I2', 'I3' have"),
        (FIXTURES / "workbooks" / "error-cell.xls", "cell 'I2' has"),
    ],
)
def test_every_error_is_named(path, told):
    with pytest.warns(InputWarning, match=f"{told} an error or no result"):
        load_heroes(path)


def test_a_formula_that_was_never_calculated_is_named_and_is_no_zero(tmp_path):
    path = xlsx(tmp_path / "a.xlsx", [HEADER, [*A[:3], "=C2/2", *A[4:]]])
    with pytest.raises(InputError, match=r"cell 'D2' has an error or no result\n.*'damage'"):
        load_heroes(path)


@pytest.mark.parametrize("ending", ["xlsx", "ods", "xls"])
def test_results_that_are_empty_or_zero_are_not_named(ending):
    """LibreOffice saved these."""
    [found] = load_heroes(FIXTURES / "workbooks" / f"formulas.{ending}").values()
    assert (found.damage, found.hp, found.powers) == (0, 30, set())


@pytest.mark.parametrize(("write", "ending"), [(xlsx, "xlsx"), (ods, "ods")])
def test_merged_titles_comments_and_totals_read_as_plain_ones(tmp_path, write, ending):
    rows = [["League"], HEADER, A, ["# away"], ["Second"], [""], HEADER, B, ["Total", "", 16]]
    merged = [(0, 0, 0, 7), (3, 0, 3, 7), (4, 0, 5, 7), (8, 0, 8, 1)]
    with pytest.warns(InputWarning, match="skipped the 'Total' row"):
        assert list(load_heroes(write(tmp_path / f"a.{ending}", rows, merged))) == ["A", "B"]
    columns = [["League"], *map(list, zip(HEADER, A, B, strict=True))]
    assert list(load_heroes(write(tmp_path / f"b.{ending}", columns, [(0, 0, 0, 2)]))) == ["A", "B"]


@pytest.mark.parametrize(("write", "ending"), [(xlsx, "xlsx"), (ods, "ods")])
def test_a_merged_figure_holds_for_each_hero(tmp_path, write, ending):
    rows = [HEADER, ["A", 77, *A[2:]], ["B", None, *B[2:]]]
    heroes = load_heroes(write(tmp_path / f"a.{ending}", rows, [(1, 1, 2, 1)]))
    assert [each.hp for each in heroes.values()] == [77, 77]


def test_the_cases_of_titles_and_of_a_mac():
    assert list(load_heroes(CASES / "merged-titles.xlsx")) == ["A", "B"]
    assert list(load_heroes(CASES / "mac-roman.csv")) == ["Égide", "Maëlle"]


def with_new_chains(like, out, chains=("def(100%)", "charge(60%) boule(100%)")):
    written = load_heroes(like).values()
    heroes = [each.with_chain(chain) for each, chain in zip(written, chains, strict=True)]
    save_heroes(out, heroes, like)
    assert list(load_heroes(out).values()) == heroes


def cells_of(path):
    tabs = openpyxl.load_workbook(path).worksheets
    cells = (cell for tab in tabs for row in tab.iter_rows() for cell in row)
    return {(c.parent.title, c.coordinate): (c.value, c.number_format, c.font.b) for c in cells}


def test_a_copy_changes_only_the_chains(tmp_path):
    def decorate(book, tab):
        tab.write_datetime("I2", datetime.date(2024, 5, 1), book.add_format({"num_format": "d/m"}))
        tab.write("I3", 0.575, book.add_format({"num_format": "0.0%", "bold": True}))
        tab.write_formula("B3", "=B2+1", None, 31)
        tab.write_comment("A2", "Mine")
        (chart := book.add_chart({"type": "bar"})).add_series({"values": "=S!$B$2:$B$3"})
        book.add_worksheet("Notes").insert_chart("A1", chart)

    like = xlsx(tmp_path / "a.xlsx", [[*HEADER, "mine"], A, B], edit=decorate)
    with pytest.warns(InputWarning, match="ignored the field 'mine'"):
        with_new_chains(like, out := tmp_path / "b.xlsx")
    before, after = cells_of(like), cells_of(out)
    assert [place for place in before if before[place] != after[place]] == [
        ("S", "H2"),
        ("S", "H3"),
    ]
    with zipfile.ZipFile(like) as old, zipfile.ZipFile(out) as new:
        changed = {name for name in old.namelist() if old.read(name) != new.read(name)}
    assert changed == {"xl/workbook.xml", "xl/worksheets/sheet1.xml"}


@pytest.mark.parametrize("first", ["def(100%)", A[-1]])
def test_a_copy_parts_heroes_who_shared_a_chain(tmp_path, first):
    like = xlsx(tmp_path / "a.xlsx", [HEADER, A, B[:-1]], [(1, 7, 2, 7)])
    for chains in ((first, "att(100%)"), ("att(100%)", first)):
        with pytest.warns(InputWarning, match="H2:H3 is no longer merged"):
            with_new_chains(like, tmp_path / "b.xlsx", chains)


def test_a_copy_takes_a_hero_a_column_and_a_chain_from_a_formula(tmp_path):
    def refer(_, tab):
        tab.write_formula("C8", "=B8", None, A[-1])

    like = xlsx(tmp_path / "a.xlsx", list(zip(HEADER, A, B, strict=True)), edit=refer)
    with pytest.warns(InputWarning, match="the formula in C8 now gives a fixed value"):
        with_new_chains(like, tmp_path / "b.xlsx", ("att(100%)", A[-1]))
    assert cells_of(tmp_path / "b.xlsx")["S", "C8"][0] == f'="{A[-1]}"'


def test_a_cell_that_shows_a_chain_shows_the_new_one(tmp_path):
    def refer(book, _):
        book.add_worksheet("Notes").write_formula("A1", "='S'!$H$2", None, A[-1])

    with_new_chains(xlsx(tmp_path / "a.xlsx", [HEADER, A, B], edit=refer), tmp_path / "b.xlsx")
    notes = openpyxl.load_workbook(tmp_path / "b.xlsx", data_only=True)["Notes"]
    assert notes["A1"].value == "def(100%)"


def test_heroes_that_differ_in_more_get_a_table_of_their_own(tmp_path):
    heroes = load_heroes(like := xlsx(tmp_path / "a.xlsx", [HEADER, A, B]))
    save_heroes(tmp_path / "b.xlsx", changed := [replace(heroes["A"], hp=9), heroes["B"]], like)
    assert list(load_heroes(tmp_path / "b.xlsx").values()) == changed


@pytest.mark.parametrize("ending", ["yaml", "json", "csv", "xlsx"])
@pytest.mark.filterwarnings("ignore:a table spells out")
def test_whatever_name_we_write_we_read_back(tmp_path, ending):
    names = ["Sir:\u00a0Bob", "a:\u202fb", "<r>x</r>", "# no", "- x", "é: ü", *NASTY_NAMES[:5]]
    heroes = [hero(name=name, weapon="\u00a0".join(["long:"] * 40)) for name in names]
    if ending in ("yaml", "json"):
        heroes.append(hero(name="two\n\u00a0lines\n```\n\tmore"))
    save_heroes(path := tmp_path / f"a.{ending}", heroes)
    assert list(load_heroes(path).values()) == heroes


def test_a_text_too_long_for_a_cell_is_refused_whole(tmp_path):
    like = tmp_path / "a.csv"
    like.write_text("\n".join(",".join(map(str, r)) for r in ([*HEADER, "x"], [*A, "y" * 40_000])))
    with pytest.raises(InputError, match="32,767 characters"):
        save_heroes(tmp_path / "b.xlsx", [hero(name="A")], like)
    assert not (tmp_path / "b.xlsx").exists()


@pytest.mark.parametrize("turned", [False, True])
def test_a_copy_takes_any_edit_that_has_a_cell(tmp_path, turned):
    rows = [[*HEADER, "powers"], [*A, "healing"], [*B, None]]
    like = xlsx(
        tmp_path / "a.xlsx",
        list(zip(*rows, strict=True)) if turned else rows,
        edit=lambda book, _: book.add_worksheet("Notes").write("A1", "Mine"),
    )
    a, b = load_heroes(like).values()
    new = [replace(a, name="=B", hp=31, powers=[]), replace(b, name="A", powers=["berserk"])]
    save_heroes(out := tmp_path / "b.xlsx", new, like, {"=B": "A", "A": "B"})
    assert list(load_heroes(out).values()) == new
    after = cells_of(out)
    assert (after["S", "B2"][0], after["Notes", "A1"][0]) == (31, "Mine")


def test_a_mended_cell_and_one_that_refers_to_a_changed_stat_are_written(tmp_path):
    def refer(_, tab):
        tab.write_formula("B3", "=B2", None, 30)

    like = xlsx(tmp_path / "a.xlsx", [HEADER, [*A[:2], "8x", *A[3:]], B], edit=refer)
    a, b = load_heroes(xlsx(tmp_path / "clean.xlsx", [HEADER, A, B])).values()
    with pytest.warns(InputWarning, match="the formula in B3 now gives a fixed value"):
        save_heroes(out := tmp_path / "b.xlsx", new := [replace(a, hp=40), b], like)
    assert list(load_heroes(out).values()) == new and cells_of(out)["S", "B3"][0] == "=30"


@pytest.mark.parametrize("change", [{"powers": ["healing"]}, {"name": "C"}])
def test_what_a_copy_cannot_hold_goes_in_a_plain_table_that_says_so(tmp_path, change):
    a, b = load_heroes(like := xlsx(tmp_path / "a.xlsx", [HEADER, A, B])).values()
    with pytest.warns(InputWarning, match="is a plain table"):
        save_heroes(out := tmp_path / "b.xlsx", new := [a, replace(b, **change)], like)
    assert list(load_heroes(out).values()) == new
