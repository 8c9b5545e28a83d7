"""The page's tables: edits, their history, files that come and go, and what is stored."""

import base64
import json
from contextlib import ExitStack

import pytest
from websockets.exceptions import ConnectionClosed

from duel_cli.web.editing import Editing
from duel_cli.web.workspace import Workspace
from duel_env import InputError, load_heroes
from duel_env.common.errors import Faults, InputWarning, holding_warnings
from duel_env.duel.files.heroes import as_cells
from duel_env.duel.hero import HERO_FORM
from duel_env.parsing.sheets import load_document
from serving import TABLE, edit, serving
from support import CASES, FIXTURES, ROOT


def in_order(tab):
    """The tables, in a form whose equality minds the order of the rows."""
    tables = tab.ask("contents")["tables"]
    return {
        name: rows if name == "settings" else list(rows.items()) for name, rows in tables.items()
    }


def test_an_edit_of_another_version_row_or_workspace_is_refused(site):
    first, second = site(), site()
    version = second.ask("contents")["version"]
    hero = first.rows()[0]["id"]
    first.edit(edit("set", hero, {"powers": "berserk"}))
    saved = in_order(first)

    stale = second.change("edit", version, edits=[edit("set", hero, {"powers": "pistol"})])
    assert "changed elsewhere" in stale["faults"][0]
    assert "changed elsewhere" in second.change("undo", version)["faults"][0]
    for wrong in (edit("set", "nobody", {"hp": "1"}), edit("remove", "nobody"), edit("add", hero)):
        assert second.change("edit", edits=[edit("set", hero, {"hp": "1"}), wrong])["faults"]
    with pytest.raises(ConnectionClosed, match="4001"):
        site(of="another").ask("contents")
    assert in_order(second) == saved
    assert (first.news, second.news) == (0, 1)


def test_edits_that_were_sent_are_saved_in_order_though_the_tab_closes():
    with serving() as site:
        tab = site()
        hero = tab.rows()[0]["id"]
        before = tab.ask("contents")["version"]
        for life in range(1, 30):
            versions = {"before": before, "after": f"v{life}"}
            tab.send(
                "edit", versions=versions, time=0, edits=[edit("set", hero, {"hp": str(life)})]
            )
            before = versions["after"]
        tab.connection.close()
    assert Editing(Workspace(None)).contents()["tables"]["heroes"][hero]["hp"] == "29"


@pytest.mark.filterwarnings("ignore:.*Guilde")
def test_every_change_is_undone_and_redone_in_order_after_a_restart():
    with serving() as site:
        tab = site()
        states = [in_order(tab)]
        hero, ally = tab.rows()[1]["id"], tab.rows("allies")[0]["id"]
        changes = [
            lambda: tab.edit(edit("remove", ally, table="allies")),
            lambda: tab.edit(edit("set", hero, {"hp": "1", "finisher": "a bow"})),
            lambda: tab.edit(edit("remove", hero), edit("add", "new", {"name": "New"})),
            lambda: tab.edit(edit("set", "rules", {"armour_rounding": "up"}, "settings")),
            lambda: tab.upload("mine.csv", TABLE.encode(), how="replace"),
            lambda: tab.change("load", kind="teams", source="built in", name="boss", how="replace"),
            lambda: tab.change("load", kind="heroes", source="name", name="Zed", how="add"),
        ]
        for change in changes:
            change()
            assert in_order(tab) != states[-1]
            states.append(in_order(tab))
    with serving() as site:
        tab = site()
        for way, expected in (("undo", states[-2::-1]), ("redo", states[1:])):
            for state in expected:
                tab.change(way)
                assert in_order(tab) == state
            assert f"nothing to {way}" in tab.change(way)["faults"][0]
        tab.change("undo")
        assert tab.edit(edit("add", "other"))["redo"] is None


def test_typing_in_one_cell_is_one_step_until_a_pause(tab):
    hero = tab.rows()[0]["id"]
    typed = [(0, "hp", "1"), (900, "hp", "12"), (9_000, "hp", "123"), (9_100, "attack", "4")]
    for time, field, text in typed:
        tab.edit(edit("set", hero, {field: text}), time=time, is_typing=True)
    lives = [tab.change("undo")["answer"]["tables"]["heroes"][hero]["hp"] for _ in range(3)]
    assert lives == ["123", "12", "28"]


def test_undoing_an_upload_brings_back_the_own_columns_of_the_one_before(tmp_path):
    with serving() as site:
        site().upload("mine.xlsx", (CASES / "name-twice.xlsx").read_bytes())
        site().edit(edit("set", site().rows()[2]["id"], {"name": "Grunt"}))
        before = players_in(site(), tmp_path, ".csv")
        site().upload("other.xlsx", (CASES / "merged-titles.xlsx").read_bytes(), how="replace")
    with serving() as site:
        site().change("undo")
        assert players_in(site(), tmp_path, ".csv") == before
        site().edit(edit("add", "new"))  # The second upload can no longer be redone.
    with serving():
        assert len(list(Workspace(None).folder.glob("original*"))) == 1


@pytest.mark.filterwarnings("ignore:.*Guilde")
def test_an_upload_is_not_replaced_by_a_changed_file(tmp_path):
    (file := tmp_path / "mine.csv").write_text(TABLE)
    with serving(file) as site:
        site().upload("league.csv", (ROOT / "examples" / "league.csv").read_bytes())
    file.write_text(TABLE.replace(";9;", ";10;"))
    with serving(file) as site:
        assert len(site().rows()) == 15 and site().ask("contents")["is_behind"]
        assert site().change("load", kind="heroes", source="own file")["answer"]["asks"]


def test_a_scenario_does_not_replace_a_changed_ambush_unasked(tab):
    assert not tab.change("load", kind="teams", source="built in", name="boss")["answer"]["asks"]
    tab.edit(edit("set", "fight", {"ambush": "allies"}, "settings"))
    assert tab.change("load", kind="teams", source="built in", name="patrol")["answer"]["asks"]


def test_a_row_that_cannot_be_read_is_told_as_a_missing_hero(tab):
    reply = tab.upload("mine.csv", TABLE.replace("Luc;8;", "Luc;8;;").encode())
    assert len(tab.rows()) == 1
    assert any(each.startswith("1 hero is missing") for each in reply["warnings"])
    assert any("row 3" in each for each in reply["warnings"])


@pytest.mark.parametrize("name", ["own-columns.xlsx", "mac-roman.csv", "merged-titles.xlsx"])
def test_an_upload_gives_the_heroes_of_the_file(tab, name):
    tab.upload(f"../{name}", (CASES / name).read_bytes())
    with pytest.warns(InputWarning) if name.startswith("own") else ExitStack():
        expected = [as_cells(each.to_mapping()) for each in load_heroes(CASES / name).values()]
    assert [each["cells"] for each in tab.rows("heroes")] == expected


def test_a_faulty_file_comes_in_to_be_mended_and_an_unreadable_one_changes_nothing(tab):
    reply = tab.upload(
        "mine.csv", TABLE.replace(";9;", ";neuf;").replace("Soins", "Soinz").encode()
    )
    assert any(each.startswith("mine.csv: row 2") for each in reply["warnings"])
    heroes = tab.rows("heroes")
    cells = tab.reply("check", league={"heroes": heroes})["cells"]
    assert {name: set(own) for name, own in cells.items()} == {heroes[0]["id"]: {"hp", "powers"}}
    for content in (b"", b"hello", b"PK\x03\x04", b"x" * 5_000_001):
        assert tab.upload("other.csv", content)["faults"][0].startswith("other.csv: ")
    assert tab.rows("heroes") == heroes


def test_edits_survive_a_restart_and_a_download_keeps_the_files_own_columns(tmp_path):
    (file := tmp_path / "mine.csv").write_text(TABLE)
    with pytest.warns(InputWarning, match="Guilde"), serving(file) as site:
        first = (tab := site()).rows("heroes")[0]["id"]
        tab.edit(edit("set", first, {"behaviour": "def(100%)", "hp": "1x"}))
        site().edit(edit("set", first, {"hp": "12", "name": "Eva"}))
    with serving(file) as site:
        heroes = (tab := site()).rows("heroes")
        content = tab.ask("download", league={"heroes": heroes}, ending=".csv")["content"]
    assert (
        '"Eva";12;3;2;"";2;3;2;"def(100%)";"Soins";"";"Nord"' in base64.b64decode(content).decode()
    )
    assert file.read_text() == TABLE


def players_in(tab, folder, ending):
    """Download the table. Gives each hero's cell in the column Joueur, and the warnings."""
    reply = tab.reply("download", league={"heroes": tab.rows("heroes")}, ending=ending)
    (path := folder / f"out{ending}").write_bytes(base64.b64decode(reply["answer"]["content"]))
    with holding_warnings():
        sheets = load_document(path, HERO_FORM, Faults())
    return {sheet["Nom"]: sheet["Joueur"] for _, sheet in sheets}, " ".join(reply["warnings"])


@pytest.mark.parametrize("ending", [".xlsx", ".csv"])
def test_own_columns_stay_with_their_row(tab, tmp_path, ending):
    tab.upload("mine.xlsx", (CASES / "name-twice.xlsx").read_bytes())
    first, second, third, fourth = tab.rows("heroes")
    tab.edit(edit("set", third["id"], {"name": "Grunt"}))
    players, told = players_in(tab, tmp_path, ending)
    assert list(players.items())[:3] == [
        ("Bioman", "Alice"),
        ("Morgane", "Benoît"),
        ("Grunt", "Chloé"),
    ]
    assert not told
    tab.edit(
        edit("remove", first["id"]),
        edit("add", "copy", first["cells"]),
        edit("set", second["id"], third["cells"] | {"name": "Grunt"}),
        edit("set", third["id"], second["cells"]),
        edit("remove", fourth["id"]),
    )
    players, told = players_in(tab, tmp_path, ending)
    assert players == {"Grunt": "Benoît", "Morgane": "Chloé", "Bioman": ""}
    assert ("it has no place for 'Bioman'" in told) == (ending == ".xlsx")


def test_edits_that_only_know_former_names_keep_their_own_columns(tab, tmp_path):
    """Release 0.2.0 stored a row's name in its file, and not its place."""
    tab.upload("mine.xlsx", (CASES / "name-twice.xlsx").read_bytes())
    path = Workspace(None).folder / "page.json"
    document = json.loads(path.read_text())
    path.with_name(document["source"]["original"]).rename(path.with_name("original.xlsx"))
    stored = json.loads((FIXTURES / "page-format-1.json").read_text())
    stored |= {"tables": document["tables"], "original": ".xlsx"}
    first, _, third, _ = rows = stored["tables"]["heroes"].values()
    for cells in rows:
        cells["former_name"] = cells["name"]
    first.update(name="Grunt", hp="1")
    third.update(hp="2")
    path.write_text(json.dumps(stored))
    players, told = players_in(tab, tmp_path, ".xlsx")
    assert (players["Grunt"], players["Bioman"], told) == ("Alice", "Chloé", "")
    assert json.loads(path.read_text())["source"]["loaded"]["heroes"] == ""  # It was an upload.


def test_pasted_text_keeps_its_names(tab):
    tab.upload("the pasted text", (CASES / "pasted-hash.txt").read_bytes(), how="add")
    assert tab.rows("heroes")[-1]["cells"]["name"] == "Bob #1"


@pytest.mark.filterwarnings("ignore:.*Guilde")
def test_a_changed_file_is_read_again_unless_that_would_lose_edits(tmp_path):
    (file := tmp_path / "mine.csv").write_text(TABLE)
    Editing(Workspace(file)).start()
    file.write_text(TABLE.replace(";9;", ";10;"))
    with serving(file) as site:
        first = (tab := site()).rows("heroes")[0]
        assert first["cells"]["hp"] == "10"
        tab.edit(edit("set", first["id"], {"hp": "11"}))
    file.write_text(TABLE)
    with serving(file) as site:
        tab = site()
        assert tab.ask("contents")["is_behind"]
        assert tab.change("load", kind="heroes", source="own file")["answer"]["asks"]
        assert tab.upload("x.csv", TABLE.encode())["answer"]["asks"]
        assert tab.rows("heroes")[0]["cells"]["hp"] == "11"
        reply = tab.change("load", kind="heroes", source="own file", how="replace")
        assert not reply["answer"]["is_behind"]
        assert tab.rows("heroes")[0]["cells"]["hp"] == "9"


def test_saved_edits_of_format_1_open_and_others_are_never_overwritten():
    path = (workspace := Workspace(None)).folder / "page.json"
    path.write_bytes(stored := (FIXTURES / "page-format-1.json").read_bytes())
    assert Editing(workspace).contents()["tables"] == json.loads(stored)["tables"]
    with workspace.open() as document:
        assert document.is_edited("heroes") and not document.is_edited("teams")
    path.write_text('{"format": 99}')
    with pytest.raises(InputError, match="upgrade"):
        Editing(workspace).start()
    path.write_bytes(stored[:-9])
    with pytest.warns(InputWarning, match=r"damaged\.json"):
        Editing(workspace).start()
    assert path.with_name("damaged.json").read_bytes() == stored[:-9]


def test_saved_edits_of_format_3_open_with_their_history():
    path = Workspace(None).folder / "page.json"
    path.write_bytes((FIXTURES / "page-format-3.json").read_bytes())
    with serving() as site:
        tab = site()
        assert [each["cells"]["hp"] for each in tab.rows()] == ["3x", "26"]
        rules = tab.change("redo")["answer"]["tables"]["settings"]["rules"]
        assert rules == {"armour_rounding": "up"}
        for _ in range(3):
            tab.change("undo")
        assert len(tab.rows()) == 12 and tab.rows()[0]["cells"]["hp"] == "28"
