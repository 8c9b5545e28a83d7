"""The server, through its socket, with no browser."""

import base64
import itertools
import json
import socket
import subprocess
import sys
import threading
import urllib.error
import urllib.request
from contextlib import ExitStack, contextmanager
from pathlib import Path

import pytest
from websockets.exceptions import ConnectionClosed, InvalidStatus
from websockets.sync.client import connect

from duel_cli.web import server
from duel_cli.web.answers import duel as duel_answers
from duel_cli.web.answers.files import Files
from duel_cli.web.workspace import Workspace
from duel_env import InputError, load_heroes
from duel_env.common.errors import Faults, InputWarning, holding_warnings
from duel_env.common.progress import progress
from duel_env.duel.files.heroes import as_cells
from duel_env.duel.hero import HERO_FORM
from duel_env.parsing.sheets import load_document
from duel_env.skirmish import load_teams
from support import CASES, FIXTURES, NASTY_NAMES, QUICK, ROOT, SMALL, small

PATIENCE = 180
HEADER = "Nom;Vie;Attaque;Dégâts;Armure;Mana max;Vitesse mana;Comportement;Pouvoirs;Guilde"
TABLE = f"{HEADER}\nÈve;9;3;2;2;3;2;att(100%);Soins;Nord\nLuc;8;3;2;2;3;2;def(50%) att(50%);;Sud\n"


def row(hero, key="a", **changes):
    return {"id": key, "cells": as_cells(hero.to_mapping()) | changes}


DUEL = {"hero": row(SMALL["hero"]), "opponent": row(SMALL["opponent"], "b"), "rules": {}}


class Tab:
    def __init__(self, connection):
        self.connection, self._numbers = connection, itertools.count(1)

    def send(self, question, **data):
        number = next(self._numbers)
        self.connection.send(json.dumps({"id": number, "question": question, "data": data}))
        return number

    def receive(self):
        while "progress" in (message := json.loads(self.connection.recv(PATIENCE))):
            pass
        return message

    def reply(self, question, **data):
        number = self.send(question, **data)
        message = self.receive()
        assert message["id"] == number
        return message

    def ask(self, question, **data):
        message = self.reply(question, **data)
        assert "answer" in message, message
        return message["answer"]

    def rows(self, table):
        found = self.ask("contents")["tables"][table]
        return [{"id": name, "cells": cells} for name, cells in found.items()]

    def upload(self, name, content, kind="heroes", **how):
        upload = {"name": name, "content": base64.b64encode(content).decode()}
        return self.reply("load", kind=kind, source="upload", upload=upload, **how)


@contextmanager
def serving(file=None):
    """Gives what opens a tab."""
    (files := Files(Workspace(file))).start()
    with server.listen([0]) as listener, ExitStack() as tabs:
        host = f"127.0.0.1:{listener.getsockname()[1]}"
        running = server.make_server(files, listener.getsockname()[1])
        (thread := threading.Thread(target=running.run, args=[[listener]])).start()

        def open_tab(language="en", **how):
            address = f"ws://{host}/socket?lang={language}"
            return Tab(tabs.enter_context(connect(address, proxy=None, max_size=None, **how)))

        open_tab.host, open_tab.bound = host, listener.getsockname()[0]
        try:
            yield open_tab
        finally:
            tabs.close()
            running.should_exit = True
            thread.join()


@pytest.fixture(autouse=True)
def own_data(tmp_path, monkeypatch):
    monkeypatch.setenv("DUEL_DATA", str(tmp_path / "data"))
    for screen in ("duel", "league", "encounter"):
        monkeypatch.setattr(f"duel_cli.web.answers.{screen}.BUDGET", QUICK)


@pytest.fixture
def site():
    with serving() as open_tab:
        yield open_tab


@pytest.fixture
def tab(site):
    return site()


@pytest.fixture
def endless(monkeypatch):
    """Makes the playbook a job that goes on until it is stopped."""
    started, ended = threading.Semaphore(0), threading.Semaphore(0)

    def spin(**_):
        started.release()
        try:
            with progress("Spinning", 1) as advance:
                for _ in range(100 * PATIENCE):
                    advance(0.001)
                    threading.Event().wait(0.01)
        finally:
            ended.release()

    monkeypatch.setattr(duel_answers.duel_agents, "best_playbook", spin, raising=False)
    return started, ended


def get(site, path="/", **headers):
    request = urllib.request.Request(f"http://{site.host}{path}", headers=headers)
    try:
        with urllib.request.build_opener(urllib.request.ProxyHandler({})).open(request) as reply:
            return reply.status, reply.read().decode(), reply.headers
    except urllib.error.HTTPError as error:
        return error.code, "", error.headers


def test_only_its_own_page_on_this_computer_is_answered(site):
    status, page, headers = get(site)
    assert site.bound == "127.0.0.1" and status == 200 and "://" not in page
    assert "default-src 'self'" in headers["Content-Security-Policy"]
    assert get(site, Host=site.host.replace("127.0.0.1", "localhost"))[0] == 200
    for stranger in ({"Host": "example.org"}, {"Host": "127.0.0.1:1"}, {"Origin": "null"}):
        assert get(site, **stranger)[0] == get(site, "/static/main.js", **stranger)[0] == 403
    assert site(origin=f"http://{site.host}").ask("contents")
    with pytest.raises(InvalidStatus):
        site(origin="http://localhost:1")
    assert {get(site, each)[0] for each in ("/docs", "/static/../page.py")} == {404}


def test_the_page_follows_the_browser_until_the_switch_is_used(site):
    def language(path="/", **headers):
        return get(site, path, **headers)[1].split('lang="')[1][:2]

    assert language() == language(**{"Accept-Language": "de,en;q=0.8,fr;q=0.5"}) == "en"
    assert language(**{"Accept-Language": "de-CH, fr-CH;q=0.8"}) == language("/?lang=fr") == "fr"
    cookie = get(site, "/?lang=en")[2]["Set-Cookie"].split(";")[0]
    assert language(Cookie=cookie, **{"Accept-Language": "fr"}) == "en"


def test_its_numbers_are_the_commands(tab, duel, small_duel):
    ruled = DUEL | {"rules": {"armour_rounding": "up"}}
    words = *small_duel, "--rule", "armour_rounding=up"
    score = duel("evaluate", *words, "--method", "simulate", "--fights", 50_000, "--json")
    assert tab.ask("odds", duel=ruled)["result"].items() <= score.items()
    effort = "--search-turns", QUICK.search_turns * 3 // 10
    found = duel(
        "solve", "best-chain", *words, "--method", "simulate", "--no-counters", *effort, "--json"
    )
    answer = tab.ask("best_chain", duel=ruled)
    assert (answer["script"], answer["result"]["score"]) == (found["chain"], found["score"])
    for question, command in (("explain", "explain"), ("upgrades", "upgrades")):
        first = duel(command, *words).stdout.split("\n")[0].replace("'", "&#39;")
        assert first in tab.ask(question, duel=ruled)["html"]
    log = duel("fight", *words, "--seed", 5, "--json")["log"]
    scenes = tab.ask("watch", duel=ruled, against="sheet", seed=5)["scenes"]
    assert [each["lines"] for each in scenes] == [each["text"] for each in log]


def test_an_encounter_is_scored_tuned_and_downloaded(tab, duel):
    tab.upload("t.yaml", (ROOT / "examples" / "teams.yaml").read_bytes(), "teams")
    fight = tab.ask("contents")["tables"]["settings"]["fight"]
    encounter = {side: tab.rows(side) for side in ("allies", "enemies")} | {"fight": fight}
    Path("t.yaml").write_bytes(
        base64.b64decode(tab.ask("download_teams", encounter=encounter)["content"])
    )
    assert load_teams("t.yaml") == load_teams(ROOT / "examples" / "teams.yaml")
    found = duel("skirmish", "evaluate", "--teams", "t.yaml", "--fights", 20_000, "--json")
    answer = tab.ask("assess", encounter=encounter)
    assert answer["result"]["score"] == found["score"]
    assert [each[0] for each in answer["characters"].values()] == [
        d["risk"] for d in found["deaths"]
    ]
    [(name, cells)] = tab.ask("tune", encounter=encounter, percent=60)["enemies"].items()
    tuned = encounter | {"enemies": [{"id": name, "cells": cells}]}
    assert tab.ask("assess", encounter=tuned)["result"]["score"] == pytest.approx(0.6, abs=0.03)


@pytest.mark.parametrize("against", ["sheet", "generalist", "equilibrium"])
def test_a_new_server_catches_up_with_a_fight(site, against):
    terms, moves, scenes, first = {"duel": DUEL, "against": against, "seed": 2}, [], [], site()
    while not scenes or not scenes[-1]["verdict"]:
        answer = first.ask("play", moves=moves, seen=len(scenes), advice=True, **terms)
        scenes += answer["scenes"]
        moves += [(answer["hint"]["move"] or 0) + 1 & 3] if "hint" in answer else []
    assert "move" in answer["html"]
    assert site().ask("play", moves=moves, **terms)["scenes"] == scenes


def test_a_mistake_is_told_at_its_cell_in_the_tabs_language(site):
    wrong = {"hero": row(small(), hp="0", behaviour="atq(5%)"), "rules": {"justice_divisor": "1"}}
    cells = site("fr").reply("odds", duel=DUEL | wrong)["cells"]
    assert {name: set(own) for name, own in cells.items()} == {
        "a": {"hp", "behaviour"},
        "rules": {"justice_divisor"},
    }
    assert "nombre entier" in cells["a"]["hp"]
    twins = [row(small()), row(small(), "b", name=" A ")]
    assert list(site().reply("check", league={"heroes": twins})["cells"]) == ["b"]


def test_names_stay_text(tab):
    heroes = [row(small(name=name, hp=5 + n), f"r{n}") for n, name in enumerate(NASTY_NAMES[:3])]
    for question in ("tournament", "best_chains", "balance"):
        answer = tab.ask(question, league={"heroes": heroes})
        assert "<script" not in answer["html"] + answer["more"] and "&lt;script" in answer["html"]


@pytest.mark.parametrize(
    ("question", "data"),
    [
        ("watch", {"duel": DUEL, "against": "os:getcwd", "seed": 0}),
        ("watch", {"duel": DUEL, "against": "sheet", "seed": "many"}),
        ("odds", {"duel": DUEL, "agent": "model.zip"}),
        (
            "load",
            {"kind": "teams", "source": "built in", "name": str(ROOT / "examples/teams.yaml")},
        ),
        ("load", {"kind": "heroes", "source": "own file"}),
        ("download", {"league": {"heroes": []}, "ending": "/../x.csv"}),
        ("check", {"league": {"heroes": [DUEL["hero"]] * 201}}),
        ("tournament", {"league": {"heroes": []}}),
        ("edit", {"edits": [["heroes", f"r{n}", {}] for n in range(201)]}),
    ],
)
def test_what_the_page_would_never_ask_is_refused_and_changes_nothing(tab, question, data):
    before = tab.ask("contents")
    [fault] = tab.reply(question, **data)["faults"]
    assert "went wrong" not in fault and tab.ask("contents") == before


@pytest.mark.parametrize(
    "text", ["{", '{"id": 1, "question": "start", "data": {}}', "x" * 11**7], ids=len
)
def test_a_message_that_is_no_question_closes_only_its_own_socket(site, text):
    with pytest.raises(ConnectionClosed):
        (bad := site()).connection.send(text)
        bad.receive()
    assert site().ask("contents")


def test_a_newer_question_stops_the_older_and_others_are_answered_meanwhile(tab, endless):
    started, ended = endless
    tab.send("playbook", duel=DUEL)
    assert started.acquire(timeout=PATIENCE)
    assert json.loads(tab.connection.recv(PATIENCE))["progress"]["label"] == "Spinning"
    assert tab.ask("odds", duel=DUEL)["wins"]
    assert tab.reply("playbook", duel=DUEL | {"hero": row(small(), hp="")})["cells"]
    assert ended.acquire(blocking=False)


def test_closing_a_tab_stops_its_jobs(tab, endless):
    started, ended = endless
    tab.send("playbook", duel=DUEL)
    assert started.acquire(timeout=PATIENCE)
    tab.connection.close()
    assert ended.acquire(timeout=PATIENCE / 4)


def test_a_job_has_a_time_limit(tab, endless, monkeypatch):
    monkeypatch.setattr("duel_cli.web.jobs.MOST_MINUTES", 0)
    assert "stopped" in tab.reply("playbook", duel=DUEL)["faults"][0]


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
        tab.ask("edit", edits=[["heroes", first, {"behaviour": "def(100%)", "hp": "1x"}]])
        site().ask("edit", edits=[["heroes", first, {"hp": "12", "name": "Eva"}]])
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
    tab.ask("edit", edits=[["heroes", third["id"], {"name": "Grunt"}]])
    players, told = players_in(tab, tmp_path, ending)
    assert list(players.items())[:3] == [
        ("Bioman", "Alice"),
        ("Morgane", "Benoît"),
        ("Grunt", "Chloé"),
    ]
    assert not told
    edits = [
        ["heroes", first["id"], None],
        ["heroes", "copy", first["cells"]],
        ["heroes", second["id"], third["cells"] | {"name": "Grunt"}],
        ["heroes", third["id"], second["cells"]],
        ["heroes", fourth["id"], None],
    ]
    tab.ask("edit", edits=edits)
    players, told = players_in(tab, tmp_path, ending)
    assert players == {"Grunt": "Benoît", "Morgane": "Chloé", "Bioman": ""}
    assert ("it has no place for 'Bioman'" in told) == (ending == ".xlsx")


def test_edits_that_only_know_former_names_keep_their_own_columns(tab, tmp_path):
    """Release 0.2.0 stored a row's name in its file, and not its place."""
    tab.upload("mine.xlsx", (CASES / "name-twice.xlsx").read_bytes())
    stored = json.loads((path := Workspace(None).folder / "page.json").read_text())
    del stored["origins"]
    first, _, third, _ = rows = stored["tables"]["heroes"].values()
    for cells in rows:
        cells["former_name"] = cells["name"]
    first.update(name="Grunt", hp="1")
    third.update(hp="2")
    path.write_text(json.dumps(stored))
    players, told = players_in(tab, tmp_path, ".xlsx")
    assert (players["Grunt"], players["Bioman"], told) == ("Alice", "Chloé", "")


def test_pasted_text_keeps_its_names(tab):
    tab.upload("the pasted text", (CASES / "pasted-hash.txt").read_bytes(), how="add")
    assert tab.rows("heroes")[-1]["cells"]["name"] == "Bob #1"


@pytest.mark.filterwarnings("ignore:.*Guilde")
def test_a_changed_file_is_read_again_unless_that_would_lose_edits(tmp_path):
    (file := tmp_path / "mine.csv").write_text(TABLE)
    Files(Workspace(file)).start()
    file.write_text(TABLE.replace(";9;", ";10;"))
    with serving(file) as site:
        first = (tab := site()).rows("heroes")[0]
        assert first["cells"]["hp"] == "10"
        tab.ask("edit", edits=[["heroes", first["id"], {"hp": "11"}]])
    file.write_text(TABLE)
    with serving(file) as site:
        tab = site()
        assert tab.ask("contents")["is_behind"]
        assert tab.ask("load", kind="heroes", source="own file") == {"asks": True}
        assert tab.upload("x.csv", TABLE.encode())["answer"] == {"asks": True}
        assert tab.rows("heroes")[0]["cells"]["hp"] == "11"
        assert not tab.ask("load", kind="heroes", source="own file", how="replace")["is_behind"]
        assert tab.rows("heroes")[0]["cells"]["hp"] == "9"


def test_saved_edits_of_format_1_open_and_others_are_never_overwritten():
    path = (workspace := Workspace(None)).folder / "page.json"
    path.write_bytes(stored := (FIXTURES / "page-format-1.json").read_bytes())
    assert Files(workspace).contents()["tables"] == json.loads(stored)["tables"]
    path.write_text('{"format": 99}')
    with pytest.raises(InputError, match="upgrade"):
        Files(workspace).start()
    path.write_bytes(stored[:-9])
    with pytest.warns(InputWarning, match=r"damaged\.json"):
        Files(workspace).start()
    assert path.with_name("damaged.json").read_bytes() == stored[:-9]


def test_a_busy_port_and_a_missing_file_are_named(duel):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = taken.getsockname()[1]
        assert f"port {port}" in duel("serve", "--no-browser", "--port", port, code=2).stderr
        with server.listen([port, 0]) as other:
            assert other.getsockname()[1] != port
    assert "gone.csv" in duel("serve", "gone.csv", "--no-browser", code=2).stderr


def test_the_server_does_not_load_torch():
    script = f"""
import sys
from duel_cli.app import app
from duel_cli.web import server, tabs
ask = tabs.questions(server.Files(server.Workspace(None)))
for against in ("generalist", "equilibrium"):
    assert ask["play"]({DUEL}, against, 0, [0], advice=True)["hint"]
assert ask["best_chain"]({DUEL}) and ask["explain"]({DUEL})
assert not {{"torch", "stable_baselines3"}} & set(sys.modules)
"""
    subprocess.run([sys.executable, "-c", script], check=True)
