"""What a workbook's cells hold, and a copy of it with changed heroes."""

import datetime
import zipfile
from dataclasses import replace

import odfdo
import openpyxl
import pytest
import xlsxwriter

from duel_env import InputError, InputWarning, load_heroes, save_heroes
from duel_env.parsing.workbook_edits import with_cells
from duel_env.parsing.workbooks import Cell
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
    assert changed == {"xl/worksheets/sheet1.xml"}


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


def test_a_copy_takes_a_mended_cell(tmp_path):
    like = xlsx(tmp_path / "a.xlsx", [HEADER, [*A[:2], "8x", *A[3:]], B])
    heroes = load_heroes(xlsx(tmp_path / "clean.xlsx", [HEADER, A, B]))
    save_heroes(out := tmp_path / "b.xlsx", heroes.values(), like)
    assert load_heroes(out) == heroes and cells_of(out)["S", "C2"][0] == 8


@pytest.mark.parametrize("change", [{"powers": ["healing"]}, {"name": "C"}])
def test_what_a_copy_cannot_hold_goes_in_a_plain_table_that_says_so(tmp_path, change):
    a, b = load_heroes(like := xlsx(tmp_path / "a.xlsx", [HEADER, A, B])).values()
    with pytest.warns(InputWarning, match="is a plain table"):
        save_heroes(out := tmp_path / "b.xlsx", new := [a, replace(b, **change)], like)
    assert list(load_heroes(out).values()) == new


def rewritten(path, part, old, new):
    """The workbook with other XML in one part. With no `old`, all of the part is replaced."""
    with zipfile.ZipFile(path) as archive:
        parts = {name: archive.read(name).decode() for name in archive.namelist()}
    assert old is None or old in parts[part]
    parts[part] = new if old is None else parts[part].replace(old, new)
    with zipfile.ZipFile(path, "w") as archive:
        for name, text in parts.items():
            archive.writestr(name, text)
    return path


def with_formula(path, formula, tab_name="Notes"):
    """Heroes in the table Heroes, with their chains in H2:H3, and a formula in K9."""

    def edit(book, tab):
        tab.add_table("A1:H3", {"name": "Heroes", "columns": [{"header": h} for h in HEADER]})
        book.define_name("Lives", "=S!$B$2:$B$3")
        book.define_name("Chains", "=S!$H$2:$H$3")
        book.define_name("Alias", "=Chains")
        book.define_name("Beside", "=S!B1")
        notes = book.add_worksheet("Notes")
        (notes if tab_name == "Notes" else tab).write_formula("K9", formula, None, 1)

    return xlsx(path, [HEADER, A, B], edit=edit)


@pytest.mark.parametrize(
    "formula",
    [
        "=ROUND(SUM(S!B:B)/'S'!$C$2,1)",
        "=H2",  # Of its own tab.
        '=IF(MAX(Lives)>9,"H2","S!H2")',
        "=SUM(Heroes[hp],Heroes[[#Data],[attack]:[armour]])",
        '=SUMIF(S!A2:A3,"A",S!B2:B3)',
    ],
)
def test_a_formula_that_reads_no_changed_cell_is_kept(tmp_path, formula):
    with_new_chains(with_formula(tmp_path / "a.xlsx", formula), tmp_path / "b.xlsx")
    assert cells_of(tmp_path / "b.xlsx")["Notes", "K9"][0] == formula


def assert_plain(like, out, reason):
    with pytest.warns(InputWarning, match=f"is a plain table.*safely: .*{reason}"):
        with_new_chains(like, out)
    assert openpyxl.load_workbook(out).sheetnames == ["Sheet1"]


@pytest.mark.parametrize(
    ("formula", "verb"),
    [
        ("='S'!$H$2", "uses cell H2 of tab 'S'"),
        ("=COUNTA(s!3:3)", "uses cell H3"),
        ('=VLOOKUP("A",S!A:H,8,FALSE)', "uses cell H2"),
        ("=COUNTA(Alias)", "uses cell H2"),
        ("=COUNTA(Heroes[behaviour])", "uses cell H2"),
        ("=COUNTA(Heroes[#All])", "uses cell H2"),
        ('=SUMIF(A1:B2,"x",S!G1)', "uses cell H2"),
        ('=INDIRECT("S!H"&2)', "may use a changed cell"),
        ("=OFFSET(S!A2,0,7)", "may use"),
        ("=COUNTA(S!A2:INDEX(S!I:I,2))", "may use"),
        ("=COUNTA(S:Notes!H2)", "may use"),
        ("=Beside", "may use"),
    ],
)
def test_a_formula_that_may_read_a_changed_cell_gives_a_plain_table(tmp_path, formula, verb):
    like = with_formula(tmp_path / "a.xlsx", formula)
    assert_plain(like, tmp_path / "b.xlsx", f"the formula in cell K9 of tab 'Notes' {verb}")


def test_a_shared_formula_is_followed_to_each_of_its_cells(tmp_path):
    like = with_formula(tmp_path / "a.xlsx", "=G2", tab_name="S")
    shared = '<f t="shared" ref="K9:L9" si="0">G2</f><v>1</v></c><c r="L9"><f t="shared" si="0"/>'
    rewritten(like, "xl/worksheets/sheet1.xml", "<f>G2</f>", shared)
    with pytest.raises(InputError, match="the formula in cell L9 of tab 'S' uses cell H2"):
        with_cells(like.read_bytes(), [(Cell("", "S", 2, 8), "def(100%)")])


def test_a_chain_that_is_merged_or_calculated_gives_a_plain_table(tmp_path):
    like = xlsx(tmp_path / "a.xlsx", [HEADER, A, B[:-1]], [(1, 7, 2, 7)])
    assert_plain(like, tmp_path / "b.xlsx", "cell H2 of tab 'S' is merged")
    columns = list(zip(HEADER, A, B, strict=True))
    xlsx(like, columns, edit=lambda _, tab: tab.write_formula("C8", "=B8", None, A[-1]))
    assert_plain(like, tmp_path / "b.xlsx", "cell C8 of tab 'S' comes from a formula")


@pytest.mark.parametrize(
    ("part", "old", "new", "reason"),
    [
        ("xl/pivotCache/pivotCacheRecords1.xml", None, "<a/>", "a part that may depend"),
        ("xl/worksheets/sheet1.xml", '<c r="H2"', '<c r="H2" vm="1"', "more than a plain value"),
        ("xl/worksheets/sheet2.xml", "<f>1+1</f>", '<f t="dataTable" ref="K9"/>', "may use"),
        ("xl/worksheets/sheet2.xml", "1+1", '"open', "not built as an ordinary"),
        ("xl/tables/table1.xml", None, "<table", "not built as an ordinary"),
    ],
)
def test_unexpected_xml_gives_a_plain_table(tmp_path, part, old, new, reason):
    like = rewritten(with_formula(tmp_path / "a.xlsx", "=1+1"), part, old, new)
    assert_plain(like, tmp_path / "b.xlsx", reason)


@pytest.mark.parametrize(
    ("file", "row", "change", "reason"),
    [
        ("spilled-chains", 0, {"behaviour": "def(9%)"}, "H2 of tab 'Heroes' comes from a formula"),
        ("spilled-chains", 2, {"behaviour": "def(9%)"}, "H4 of tab 'Heroes' comes from a formula"),
        ("dependent-formulas", 0, {"hp": 100}, "the formula in cell B3 of tab 'S' uses cell B2"),
        ("table-header", 0, {"name": "Anna"}, "B1 of tab 'S' is in the header or the totals"),
        ("no-references", 0, {"behaviour": "def(9%)"}, "tab 'Heroes' have no references"),
    ],
)
def test_the_cases_that_cannot_be_edited_safely(tmp_path, file, row, change, reason):
    like = CASES / f"{file}.xlsx"
    heroes = list(load_heroes(like).values())
    heroes[row] = replace(heroes[row], **change)
    with pytest.warns(InputWarning, match=f"is a plain table.*{reason}"):
        save_heroes(out := tmp_path / "b.xlsx", heroes, like)
    assert list(load_heroes(out).values()) == heroes
    assert not any(str(value).startswith("=") for value, *_ in cells_of(out).values())


def test_a_workbook_is_edited_over_itself_but_never_replaced_by_a_plain_table(tmp_path):
    like = with_formula(tmp_path / "a.xlsx", "=S!B2")
    with_new_chains(like, like)
    before = like.read_bytes()
    a, b = load_heroes(like).values()
    (link := tmp_path / "link.xlsx").symlink_to(like)
    for heroes in ([replace(a, hp=1), b], [a]):
        with pytest.raises(InputError, match=r"is unchanged, .* save under another name"):
            save_heroes(link, heroes, like)
    assert like.read_bytes() == before and "Notes" in openpyxl.load_workbook(like).sheetnames


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("<fills", '<fills count="1"><fill/></fills><fills'),
        ('<family val="2"/>', '<family val="99"/>'),
        ('numFmtId="0"', 'numFmtId="General"'),
        ("</cellXfs>", ""),
        (None, ""),
        (None, "not XML <"),
    ],
)
def test_no_styles_keep_a_workbook_from_being_read_or_edited(tmp_path, old, new):
    like = rewritten(xlsx(tmp_path / "a.xlsx", [HEADER, A, B]), "xl/styles.xml", old, new)
    with_new_chains(like, tmp_path / "b.xlsx")


def test_the_case_of_odd_styles():
    assert list(load_heroes(CASES / "odd-styles.xlsx")) == ["Ann", "Bob"]


def test_an_error_is_named_among_cells_with_no_references(tmp_path):
    like = xlsx(tmp_path / "a.xlsx", [[*HEADER, "powers"], [*A, 77]])
    rewritten(like, "xl/worksheets/sheet1.xml", '<c r="I2"><v>77', '<c t="e"><v>#REF!')
    with pytest.warns(InputWarning, match="cell 'I2' has an error"):
        load_heroes(like)
