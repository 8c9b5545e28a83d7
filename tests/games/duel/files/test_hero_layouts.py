"""Hero files as players keep them: workbooks, other layouts, and pasted sheets."""

import csv
import zipfile
from contextlib import ExitStack
from dataclasses import replace
from xml.sax.saxutils import escape

import openpyxl
import pytest

from duel_env import InputError, InputWarning, Power, load_heroes, save_heroes
from duel_env.skirmish import load_teams
from support import FIXTURES, NASTY_NAMES, hero

pytestmark = pytest.mark.filterwarnings("error::duel_env.InputWarning")

CASES = FIXTURES / "hero-files"
TWO = load_heroes(CASES / "two.csv")
ROWS = list(csv.reader((CASES / "two.csv").read_text().splitlines(), delimiter=";"))
HEADER, BIOMAN, MORGANE = ([int(c) if c.isdecimal() else c for c in row] for row in ROWS)
PASTED = (CASES / "pasted-sheets.txt").read_text()
COLUMNS = [list(column) for column in zip(*ROWS, strict=True)]
NUMBERED = (CASES / "power-columns.csv").read_text()
TICKED = [
    [*HEADER[:-1], "Wing-Tsun", "Dégâts critiques", "Magicien né", "always ready", "Pistolet"],
    [*BIOMAN[:-1], "x", "✓", "", "non", 0],
    [*MORGANE[:-1], "-", "", "OUI", 1, "Pistolet"],
]


def table(rows):
    return "".join(";".join(map(str, row)) + "\n" for row in rows)


def xlsx(path, edit=lambda book: None, **tabs):
    book = openpyxl.Workbook()
    book.remove(book.active)
    for name, rows in tabs.items():
        tab = book.create_sheet(name)
        for row in rows:
            tab.append(row)
    edit(book)
    book.save(path)
    return path


def ods(path, rows, repeated=1):
    def cell(value):
        kind = f'"float" office:value="{value}"' if isinstance(value, int) else '"string"'
        text = f"<text:p>{escape(str(value))}</text:p>"
        return f"<table:table-cell office:value-type={kind}>{text}</table:table-cell>"

    start = f'<table:table-row table:number-rows-repeated="{repeated}">'
    body = "".join(f"{start}{''.join(map(cell, row))}</table:table-row>" for row in rows)
    urn = "urn:oasis:names:tc:opendocument:xmlns"
    spaces = " ".join(f'xmlns:{name}="{urn}:{name}:1.0"' for name in ("office", "table", "text"))
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("mimetype", "application/vnd.oasis.opendocument.spreadsheet")
        archive.writestr("META-INF/manifest.xml", "<manifest/>")
        archive.writestr(
            "content.xml",
            f"<office:document-content {spaces}><office:body><office:spreadsheet>"
            f'<table:table table:name="A">{body}</table:table>'
            "</office:spreadsheet></office:body></office:document-content>",
        )
    return path


@pytest.fixture
def load(tmp_path):
    def load(text, name="x.csv"):
        (tmp_path / name).write_text(text)
        return load_heroes(tmp_path / name)

    return load


@pytest.mark.parametrize("path", sorted(CASES.iterdir()), ids=lambda path: path.name)
def test_every_form_gives_the_same_two_heroes(path):
    bioman, morgane = load_heroes(path).values()
    assert (bioman.hp, bioman.armour, bioman.mana_speed, morgane.max_mana) == (320, 4, 30, 300)
    assert morgane.powers == {"born_mage", "always_ready", "pistol"}
    assert {"Bioman": bioman, "Morgane": morgane} == TWO


FIRST, SECOND = (part.splitlines() for part in PASTED.split("\n\n"))
GROUPS = ["Nom", "Stats", "", "", "", "", "Mana", "", "Comportement", "Pouvoirs", "", ""]
UNDER_GROUPS = ["", *HEADER[1:6], "max", "vitesse", "", 1, 2, 3]
NUMBERED_ROWS = NUMBERED.split("\n", 1)[1]
FORMS = {
    "two-row-header.csv": table([GROUPS, UNDER_GROUPS]) + NUMBERED_ROWS,
    "mana-over-two.csv": table(
        [[*HEADER[:6], "Mana", "", *HEADER[8:]], [*[""] * 6, "max", "vitesse"], *ROWS[1:]]
    ),
    "a-wider-table-below.csv": table(
        [
            ["Débutants"],
            HEADER,
            BIOMAN,
            [],
            ["Vétérans"],
            ["Fatalité", *HEADER[::-1]],
            ["", *MORGANE[::-1]],
        ]
    ),
    "a-longer-sheet-beside.csv": table(
        [
            *([x[0], x[1], y[0], y[2]] for x, y in zip(COLUMNS, COLUMNS[::-1], strict=True)),
            ["", "", "Fatalité"],
        ]
    ),
    "labels-between.csv": table([b, a, c] for a, b, c in COLUMNS),
    "labels-last.csv": table([b, c, a] for a, b, c in COLUMNS),
    "side-by-side.csv": table([a, b, "", a, c] for a, b, c in COLUMNS),
    "side-by-side-in-two-orders.csv": table(
        [x[0], x[1], y[0], y[2]] for x, y in zip(COLUMNS, COLUMNS[::-1], strict=True)
    ),
    "ticks.csv": table(TICKED),
    "ticks-by-column.csv": table(zip(*TICKED, strict=True)),
    "one-header-thrice.csv": NUMBERED.replace(" 1", "").replace(" 2", "").replace(" 3", ""),
    "merged-header.csv": NUMBERED.replace("Pouvoir 1;Pouvoir 2;Pouvoir 3", "Pouvoirs;;"),
    "columns-with-a-title.csv": "Ma ligue\n\n" + table(["", *column] for column in COLUMNS),
    "columns-with-colons.txt": table([f"{a} :", *rest] for a, *rest in COLUMNS),
    "empty-corner.csv": table(COLUMNS).removeprefix("Nom"),
    "stacked.csv": table([c[0], c[n]] for n in (1, 2) for c in COLUMNS),
    "no-gap.txt": PASTED.replace("\n\n", "\n"),
    "rules.txt": PASTED.replace("\n\n", "\n-----------\n"),
    "pasted.csv": PASTED,
    "bold.txt": "\n".join(f"**{x.replace(' : ', ':** ')}" * bool(x) for x in PASTED.split("\n")),
    "wrapped.txt": PASTED.replace(" def(5", "\ndef(5").replace(", Dég", "\n- Dég"),
    "another-order.txt": "\n".join([*FIRST, "", *SECOND[::-1]]),
}


@pytest.mark.parametrize("name", FORMS)
def test_other_layouts(load, name):
    assert load(FORMS[name], name) == TWO


@pytest.mark.parametrize(
    ("rows", "told"),
    [
        ([[*HEADER, "Dur a cuir"], [*BIOMAN, "x"]], "no power; did you mean 'Dur à cuire'"),
        ([[*HEADER, ""], [*BIOMAN, "def(5%)"]], "is not played; keep a chain in one cell"),
        ([HEADER[2:], MORGANE[2:], [], HEADER, BIOMAN], "skipped what is above row"),
    ],
)
def test_what_is_not_read_is_told(load, rows, told):
    with pytest.warns(InputWarning) as caught:
        assert list(load(table(rows)).values()) == [TWO["Bioman"]]
    assert any(told in str(each.message) for each in caught)


def test_two_columns_of_one_name_are_both_saved(tmp_path):
    (like := tmp_path / "a.csv").write_text(table([[*HEADER, "Note", "Note"], [*BIOMAN, "p", "q"]]))
    save_heroes(path := tmp_path / "b.csv", [TWO["Bioman"]], like)
    assert '"p";"q"' in path.read_text("utf-8-sig")


@pytest.mark.parametrize("own", [("p", "q"), (None, "q"), ("p", None), ("p", "p")])
def test_two_columns_of_one_name_each_keep_their_cells(tmp_path, own):
    rows = [[*HEADER, "Note", "Note"], [*BIOMAN, *own], [*MORGANE, "r", "s"]]
    save_heroes(path := tmp_path / "b.xlsx", TWO.values(), xlsx(tmp_path / "a.xlsm", a=rows))
    saved = [row[-3:-1] for row in openpyxl.load_workbook(path).active.values]
    assert saved == [("Note", "Note"), own, ("r", "s")]


@pytest.mark.parametrize("ticks", [("x", ""), ("", "x"), ("x", "x")])
def test_a_power_may_be_ticked_in_either_of_its_columns(load, ticks):
    found = load(table([[*HEADER, "Provocation", "Provocation"], [*BIOMAN, *ticks]]))
    assert found["Bioman"].powers == TWO["Bioman"].powers | {"taunt"}


def test_powers_under_an_unknown_header_are_pointed_out(load):
    def told(header, *cells):
        rows = [[*row[:-1], cell] for row, cell in zip((BIOMAN, MORGANE), cells, strict=True)]
        with pytest.warns(InputWarning) as caught:
            load(table([[*HEADER[:-1], header], *rows]))
        return " ".join(str(each.message) for each in caught)

    assert "'Capacités' lists powers, which no hero gets" in told("Capacités", "-", MORGANE[-1])
    assert "lists powers" not in told("Classe", "Berserk", "Voleuse")
    with pytest.warns(InputWarning) as caught:
        load(table([[*HEADER, "Talent"], [*BIOMAN, "Soins"]]))
    assert any("'Talent' lists powers" in str(each.message) for each in caught)


@pytest.mark.parametrize("between", [", ", " / ", " | ", " & ", " et ", " "])
def test_a_list_of_powers_is_cut_alike_wherever_it_stands(load, between):
    listed = between.join(["Wing-Tsun", "Dégâts critiques"])
    ticked_too = load(table([[*HEADER, "Wing-Tsun"], [*BIOMAN[:-1], listed, "x"]]))
    assert ticked_too["Bioman"] == TWO["Bioman"]
    with pytest.warns(InputWarning) as caught:
        load(table([[*HEADER, "Capacités"], [*BIOMAN, listed]]))
    assert any("'Capacités' lists powers" in str(each.message) for each in caught)


def test_a_column_of_ones_own_named_format_is_explained(load):
    with pytest.raises(InputError, match="'Format', a name that is kept for the file's version"):
        load(table([[*HEADER, "Format"], [*BIOMAN, "1v1"]]))


def test_a_column_that_numbers_the_labels_is_no_hero(load):
    with pytest.warns(InputWarning, match="skipped column A, which comes before the labels"):
        assert load(table([n, *column] for n, column in enumerate(COLUMNS))) == TWO


def test_a_short_header_gives_way_to_a_full_one(load):
    rows = [[*HEADER, "Mana", "Défense"], [*BIOMAN, 1, 2], [*MORGANE, 3, 4]]
    with pytest.warns(InputWarning, match="ignored the field '(Mana|Défense)'$"):
        assert load(table(rows)) == TWO
    rows[1][5] = ""
    with pytest.raises(InputError, match="'Armure' is missing"):
        load(table(rows))


def test_ticks_that_are_in_doubt(load):
    def ticks(own, theirs):
        return load(table([[*HEADER, "Soins"], [*BIOMAN, own], [*MORGANE, theirs]]))

    with pytest.raises(InputError, match="'x' beside '✓' may mean no"):
        ticks("✓", "X")
    with pytest.warns(InputWarning, match="'[?]' under 'Soins' is no tick"):
        assert ticks("?", "❌") == TWO
    with pytest.warns(InputWarning, match="a cell's colour is not read"):
        assert ticks("", "") == TWO
    with pytest.warns(InputWarning, match="'Pistolet' is among the powers, but 'non' in its own"):
        assert load(table([[*HEADER, "Pistolet"], [*BIOMAN, "non"], [*MORGANE, "non"]])) == TWO


def test_fatalite_is_a_power_among_ticks_and_else_a_finisher(load):
    heroes = load(
        table([*row, x] for row, x in zip(TICKED, ["Fatalité", "x", "boum"], strict=True))
    )
    assert Power.FATALITY in heroes["Bioman"].powers and not heroes["Bioman"].finisher
    assert heroes["Morgane"] == replace(TWO["Morgane"], finisher="boum")
    with pytest.warns(InputWarning, match="'x' under 'Fatalité' is read as a finisher"):
        load(table([[*HEADER, "Fatalité"], [*BIOMAN, "x"]]))


@pytest.mark.parametrize(
    ("text", "name", "told"),
    [
        (table(COLUMNS).replace(", Pis", ";Pis"), "x.csv", "column D: 'Pistolet' stands alone"),
        (table(COLUMNS).replace("180", "x"), "x.csv", "column C .'Morgane'.: field 'Vie'"),
        (table([[*HEADER[:5], "Déf", "Défense", *HEADER[6:]]]), "x.csv", "are the same field"),
        (PASTED.replace("Nom : Morgane\n", ""), "x.txt", "line 1: 'Vie' and 'Vie' are the same"),
        (PASTED.replace("Vie : 180\n", ""), "x.txt", "line 12: field 'hp' is missing"),
        (PASTED, "x.yaml", "looks like pasted sheets, not YAML: name the file .txt"),
        (table([*ROWS, [*[""] * 9, "Soins"]]), "x.csv", "row 4: 'Soins' stands alone; give a hero"),
        (table([*ROWS, [*MORGANE[:-1], "Soins"]]), "x.csv", "first at row 3; give a hero one row"),
    ],
)
def test_an_ambiguous_or_broken_layout_names_its_cause(load, text, name, told):
    with pytest.raises(InputError, match=told):
        load(text, name)


def test_workbooks_of_both_kinds_and_both_ways_round(tmp_path):
    assert load_heroes(ods(tmp_path / "a.ods", [HEADER, BIOMAN, MORGANE])) == TWO
    assert load_heroes(xlsx(tmp_path / "b.csv", notes=[["hello"]], league=COLUMNS)) == TWO
    ticks = [[True if cell == "x" else cell for cell in row] for row in TICKED]
    assert load_heroes(xlsx(tmp_path / "c.xlsx", a=[[], ["title"], *ticks])) == TWO


def test_what_is_done_with_each_tab_is_told(tmp_path):
    def hide(book):
        book["old"].sheet_state = "hidden"

    tabs = {"a": [HEADER, BIOMAN], "b": [HEADER, MORGANE], "old": ROWS, "ranks": [HEADER[:1]]}
    with pytest.warns(InputWarning) as caught:
        assert load_heroes(xlsx(tmp_path / "x.xlsx", hide, **tabs)) == TWO
    expected = "'old', which is hidden", "'ranks', which lacks", "several tabs: 'a', 'b'"
    assert all(part in str(each.message) for part, each in zip(expected, caught, strict=True))
    with pytest.raises(InputError, match="tab 'b', row 2: duplicate hero 'Bioman', first at tab"):
        load_heroes(xlsx(tmp_path / "x.xlsx", a=ROWS, b=ROWS))


@pytest.mark.parametrize("cell", ["#REF!", "=K2"])
def test_a_formula_with_no_value_is_not_passed_over(tmp_path, cell):
    with pytest.warns(InputWarning, match="cell 'J2' has an error or no result"):
        load_heroes(xlsx(tmp_path / "x.xlsx", a=[HEADER, [*BIOMAN[:-1], cell]]))
    with pytest.raises(
        InputError, match=r"cell 'B2' has an error or no result\n.*'Vie' is missing"
    ):
        load_heroes(xlsx(tmp_path / "x.xlsx", a=[HEADER, ["Bioman", cell, *BIOMAN[2:]]]))


def test_a_team_workbook_with_merged_sides(tmp_path):
    rows = [["camp", "classe"], ["allies", "templar"], [None, "cleric"], ["enemies", "assassin"]]
    path = xlsx(tmp_path / "x.xlsx", lambda book: book["a"].merge_cells("A2:A3"), a=rows)
    assert load_teams(path).labels == (["Templar", "Cleric"], ["Assassin"])
    with pytest.raises(InputError, match="one fight, but the tabs 'a' and 'b' each have one"):
        load_teams(xlsx(path, a=rows[:2], b=rows[:2]))


@pytest.mark.slow
def test_limits_hold_once_a_workbook_is_unpacked(tmp_path):
    far = xlsx(tmp_path / "far.xlsx", lambda book: book["a"].cell(1_048_576, 16_384, "x"), a=ROWS)
    repeated = ods(tmp_path / "repeated.ods", [BIOMAN], repeated=100_000)
    for path in (far, repeated):
        with pytest.raises(InputError, match="more than the limit of 5 MB as text"):
            load_heroes(path)
    with zipfile.ZipFile(far, "a", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("padding", bytes(50_000_000))
    with pytest.raises(InputError, match="unpacks to more than the limit of 50 MB"):
        load_heroes(far)
    with pytest.raises(InputError, match="limit of 10,000 heroes"):
        load_heroes(ods(repeated, [HEADER, BIOMAN], repeated=10_001))
    with pytest.raises(InputError, match="limit of 1,000 columns"):
        load_heroes(xlsx(far, a=[HEADER + ["note"] * 1_000]))


@pytest.mark.parametrize("ending", ["xlsx", "csv", "tsv", "yaml", "json"])
def test_saved_heroes_read_back(tmp_path, ending):
    names = [*NASTY_NAMES[:-1], "'=x", "''+1", "'plain", "@bioman", "-", "007", "No", 'a;"b', "Zoé"]
    names += ["{=1+1}", "_x0041_", "http://a.example", "12"]
    heroes = [hero("pistol", "taunt", name=name, weapon=name) for name in names]
    save_heroes(path := tmp_path / f"x.{ending}", heroes, like=CASES / "two.csv")
    assert list(load_heroes(path).values()) == heroes
    if ending == "csv":
        rows = list(csv.reader(path.read_text("utf-8-sig").splitlines(), delimiter=";"))
        assert len(rows[0]) == 12 and not any(c.startswith(tuple("=+-@")) for r in rows for c in r)
    if ending == "xlsx":
        cells = [cell for row in openpyxl.load_workbook(path).active for cell in row]
        assert {c.data_type for c in cells} == {"s", "n"} and not any(c.hyperlink for c in cells)


@pytest.mark.parametrize("source", ["a.csv", "by-column.csv", "a.xlsx"])
def test_a_saved_table_keeps_the_players_headers_and_columns(tmp_path, source):
    rows = [["Joueur", *HEADER, "Mana"], ["Léa", *BIOMAN, -5], ["007", *MORGANE, ""]]
    if (like := tmp_path / source).suffix == ".xlsx":
        xlsx(like, a=rows)
    else:
        like.write_text(table(zip(*rows, strict=True) if "column" in source else rows))
    heroes = [TWO["Morgane"].with_chain("att(100%)"), TWO["Bioman"], hero()]
    with pytest.warns(InputWarning, match="plain table") if "xlsx" in source else ExitStack():
        save_heroes(path := tmp_path / "out.xlsx", heroes, like)
    header, *saved = openpyxl.load_workbook(path).active.values
    assert list(header) == [*HEADER, "Fatalité", "Joueur", "Mana", "format"]
    assert [row[-3:-1] for row in saved] == [("007", None), ("Léa", -5), (None, None)]
    assert saved[0][9] == "Magicien né, Pistolet, Toujours prêt"
    with pytest.warns(InputWarning, match="ignored the field '(Joueur|Mana)'"):
        assert list(load_heroes(path).values()) == heroes


@pytest.mark.parametrize(
    ("typed", "saved"),
    [("0.625", 0.625), ("-0,5", -0.5), *((t, t) for t in ("1,250", "1.000", "1.10", "01.5"))],
)
def test_a_players_decimals_are_numbers_in_a_workbook(tmp_path, typed, saved):
    (like := tmp_path / "a.csv").write_text(table([[*HEADER, "Taux"], [*BIOMAN, typed]]))
    save_heroes(path := tmp_path / "b.xlsx", [TWO["Bioman"]], like)
    assert list(openpyxl.load_workbook(path).active.values)[1][-2] == saved


@pytest.mark.parametrize("typed", ["-0,5", "-0.5", "1.10"])
@pytest.mark.parametrize("delimiter", [";", ","])
def test_a_players_decimals_stay_as_typed_in_a_csv(tmp_path, typed, delimiter):
    with (like := tmp_path / "a.csv").open("w", encoding="utf-8") as file:
        csv.writer(file, delimiter=delimiter).writerows([[*HEADER, "Taux"], [*BIOMAN, typed]])
    save_heroes(path := tmp_path / "b.csv", [TWO["Bioman"]], like)
    _, saved = csv.reader(path.read_text("utf-8-sig").splitlines(), delimiter=delimiter)
    assert saved[-2] == typed


def test_stacked_tables_share_their_columns_of_one_name(tmp_path):
    first = [[*HEADER, "Note", "Note"], [*BIOMAN, "p", "q"]]
    second = [[*HEADER, "Club", "Note", "Note"], [*MORGANE, "c", "r", "s"]]
    like = xlsx(tmp_path / "a.xlsm", a=first + second)
    save_heroes(path := tmp_path / "b.xlsx", TWO.values(), like)
    saved = [row[-4:-1] for row in openpyxl.load_workbook(path).active.values]
    assert saved == [("Note", "Note", "Club"), ("p", "q", None), ("r", "s", "c")]


def test_two_columns_of_a_power_that_disagree_get_a_warning(load):
    with pytest.warns(InputWarning, match="but 'non' in its own column; the hero gets it"):
        load(table([[*HEADER, "Provocation", "Provocation"], [*BIOMAN, "oui", "non"]]))


def test_json_says_which_columns_it_leaves_out(tmp_path):
    (like := tmp_path / "a.csv").write_text(table([[*HEADER, "Vide", "Note"], [*BIOMAN, "", "p"]]))
    with pytest.warns(InputWarning, match="b.json leaves out 'Note'; a table keeps"):
        save_heroes(tmp_path / "b.json", TWO.values(), like)


def test_a_table_says_what_it_cannot_keep(tmp_path):
    with pytest.warns(InputWarning, match="spells out the control characters"):
        save_heroes(tmp_path / "x.csv", [hero(name=NASTY_NAMES[-1])])
