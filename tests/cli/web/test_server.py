"""The server, through its socket, with no browser."""

import base64
import json
import mimetypes
import re
import socket
import subprocess
import sys
import threading
import urllib.error
import urllib.request
from contextlib import closing
from http.client import HTTPConnection
from pathlib import Path

import pytest
from websockets.exceptions import ConnectionClosed, InvalidStatus

import duel_agents
from duel_agents.reports import words
from duel_cli.web import server
from duel_cli.web.answers import duel as duel_answers
from duel_env import load_heroes, roster
from duel_env.common.progress import progress
from duel_env.duel.files.heroes import as_cells
from duel_env.skirmish import load_teams
from serving import PATIENCE, edit, serving
from support import NASTY_NAMES, QUICK, ROOT, SMALL, small


def row(hero, key="a", **changes):
    return {"id": key, "cells": as_cells(hero.to_mapping()) | changes}


DUEL = {"hero": row(SMALL["hero"]), "opponent": row(SMALL["opponent"], "b"), "rules": {}}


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

    monkeypatch.setattr(duel_answers, "_best_playbook", spin)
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
    assert "Set-Cookie" not in get(site, "/?lang=fr")[2]
    with closing(HTTPConnection(site.host)) as connection:
        connection.request("GET", "/language/en")
        cookie = connection.getresponse().headers["Set-Cookie"].split(";")[0]
    assert language(Cookie=cookie, **{"Accept-Language": "fr"}) == "en"


def test_scripts_keep_their_type_whatever_the_system_says():
    mimetypes.add_type("text/plain", ".js")
    with serving() as site:
        assert get(site, "/static/main.js")[2]["Content-Type"].startswith("text/javascript")


def test_every_word_of_the_roster_is_in_french(site):
    page = get(site, "/?lang=fr")[1]
    words = json.loads(page.split('id="settings">')[1].split("</script>")[0])["roster"]
    for field, known in words.items():
        assert set(known) == {getattr(hero, field) for hero in roster().values()} - {None, ""}
    assert words["name"]["Squire"] == "Écuyer"
    assert len(set(words["name"].values())) == len(roster())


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
    assert answer["script"] == found["chain"]
    assert answer["result"]["score"] == pytest.approx(found["score"], abs=0.007)
    first = duel("explain", *words).stdout.split("\n")[0].replace("'", "&#39;")
    assert first in tab.ask("explain", duel=ruled)["html"]
    best = duel("upgrades", *words, "--json")["upgrades"][0]["hero"]
    offered = tab.ask("upgrades", duel=ruled)["offers"][0]["cells"]
    assert offered["powers"] == as_cells(best)["powers"]
    log = duel("fight", *words, "--seed", 5, "--json")["log"]
    scenes = tab.ask("scenes", terms={"duel": ruled, "against": "sheet", "seed": 5}, moves=None)[
        "scenes"
    ]
    assert [each["lines"] for each in scenes] == [each["text"] for each in log]


def test_one_sheet_has_one_figure_and_one_best_chain(tab, monkeypatch):
    """With four more decimals, figures from other fights would differ."""
    monkeypatch.setattr(words, "share", lambda value, digits=0: f"{value:.4%}")

    def odds(**cells):
        hero = DUEL["hero"] | {"cells": DUEL["hero"]["cells"] | cells}
        return tab.ask("odds", duel=DUEL | {"hero": hero})["wins"]

    best = tab.ask("best_chain", duel=DUEL)
    upgrades = tab.ask("upgrades", duel=DUEL)
    sweep = tab.ask("sweep", duel=DUEL, stat="hp")
    assert odds() in tab.ask("explain", duel=DUEL)["html"]
    for answer in (best, upgrades, sweep):
        for shown in (odds(), best["script"], odds(behaviour=best["script"])):
            assert shown in answer["html"] + answer["more"]
    assert upgrades["offers"]
    for offer in upgrades["offers"]:
        assert offer["shift"].endswith(odds(**offer["cells"]))


def test_the_odds_tell_the_change_since_a_start_and_what_a_draw_counts_for(tab):
    stronger = DUEL | {"hero": row(SMALL["hero"], hp="30")}
    before, after = (tab.ask("odds", duel=each)["wins"] for each in (DUEL, stronger))
    assert tab.ask("odds", duel=stronger, start=DUEL)["change"] == f"{before} → {after}"
    assert "change" not in tab.ask("odds", duel=DUEL, start=DUEL | {"hero": row(small(), hp="")})
    idle = row(small(), behaviour="def(100%)")
    assert "half" in tab.ask("odds", duel=DUEL | {"hero": idle, "opponent": idle})["draws"]


def test_a_field_takes_the_opponents_place(tab, duel):
    heroes = load_heroes(ROOT / "examples" / "heros.csv")
    own, *field = (row(hero, f"r{place}") for place, hero in enumerate(heroes.values()))
    asked = {"hero": own, "opponent": field, "rules": {}}
    expected = duel_agents.best_chain(
        hero=own["cells"]["name"],
        opponent=list(heroes)[1:],
        heroes=heroes,
        method="simulate",
        counters=False,
        budget=QUICK,
    )
    assert tab.ask("best_chain", duel=asked)["script"] == str(expected.chain)
    assert str(expected.chain) in tab.ask("upgrades", duel=asked)["html"]


def test_a_hero_may_meet_its_namesake(tab):
    mirror = DUEL | {"opponent": DUEL["hero"] | {"id": "b"}}
    changed = mirror | {"hero": row(SMALL["hero"], hp="12")}
    assert tab.ask("upgrades", duel=mirror)["offers"] and tab.ask("upgrades", duel=changed)


def test_a_grid_comes_as_scores_by_id(tab):
    heroes = [row(small(name=f"H{hp}", hp=hp), f"r{hp}") for hp in (5, 30, 12)]
    for question in ("tournament", "best_chains"):
        grid = tab.ask(question, league={"heroes": heroes})["grid"]
        assert grid["ranked"] == ["r30", "r12", "r5"]
        assert grid["scores"]["r5"]["r5"] is None
        assert grid["scores"]["r30"]["r5"] > 0.9 > grid["scores"]["r5"]["r30"]


def test_a_hero_as_written_has_one_figure_in_the_league(tab, monkeypatch):
    monkeypatch.setattr(words, "share", lambda value, digits=0: f"{value:.4%}")
    league = {"heroes": [row(small(name=f"H{hp}", hp=hp), f"r{hp}") for hp in (5, 7, 12)]}
    written = tab.ask("tournament", league=league)
    figures = re.findall(r"<td>([\d.]+%)<small>", written["ranking"])
    assert len(figures) == 3
    assert all(each in tab.ask("best_chains", league=league)["ranking"] for each in figures)
    assert figures[0] in tab.ask("balance", league=league)["html"]
    scores = written["grid"]["scores"]
    assert scores["r5"]["r7"] + scores["r7"]["r5"] == pytest.approx(1)


def test_a_hint_that_is_too_close_to_call_has_no_star(tab):
    league = load_heroes(ROOT / "examples" / "league.csv")
    duel = {"hero": row(league["Héron"]), "opponent": row(league["Morgane"], "b"), "rules": {}}
    hint = tab.ask("advice", terms={"duel": duel, "against": "sheet", "seed": 1}, moves=[])["hint"]
    assert hint["move"] is None and "too close to call" in hint["words"]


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
    terms = {"duel": DUEL | {"rules": {"armour_rounding": "up"}}, "against": against, "seed": 2}
    first = site()
    moves = []
    scenes = []
    while True:
        answer = first.ask("scenes", terms=terms, moves=moves, seen=len(scenes))
        scenes += answer["scenes"]
        advice = first.ask("advice", terms=terms, moves=moves)
        if scenes[-1]["verdict"]:
            break
        moves.append(((advice["hint"]["move"] or 0) + 1) % 4)
    assert "move" in advice["html"]
    assert answer["rules"] == ["Damage divided by armour is rounded up."]
    assert site().ask("scenes", terms=terms, moves=moves)["scenes"] == scenes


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
        drawn = answer["html"] + answer.get("ranking", "") + answer["more"]
        assert "<script" not in drawn and "&lt;script" in drawn


@pytest.mark.parametrize(
    ("question", "data"),
    [
        ("scenes", {"terms": {"duel": DUEL, "against": "os:getcwd", "seed": 0}, "moves": []}),
        ("scenes", {"terms": {"duel": DUEL, "against": "sheet", "seed": "many"}, "moves": []}),
        ("odds", {"duel": DUEL, "agent": "model.zip"}),
        ("odds", {"duel": DUEL | {"opponent": []}}),
        (
            "load",
            {"kind": "teams", "source": "built in", "name": str(ROOT / "examples/teams.yaml")},
        ),
        ("load", {"kind": "heroes", "source": "own file"}),
        ("download", {"league": {"heroes": []}, "ending": "/../x.csv"}),
        ("check", {"league": {"heroes": [DUEL["hero"]] * 201}}),
        ("tournament", {"league": {"heroes": []}}),
        ("edit", {"edits": [edit("add", f"r{n}") for n in range(201)]}),
    ],
)
def test_what_the_page_would_never_ask_is_refused_and_changes_nothing(tab, question, data):
    before = tab.ask("contents")
    ask = tab.change if question in ("edit", "load") else tab.reply
    [fault] = ask(question, **data)["faults"]
    assert "went wrong" not in fault and tab.ask("contents") == before


@pytest.mark.parametrize(
    "text", ["{", '{"id": 1, "name": "start", "data": {}}', "x" * 11**7], ids=len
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
ask = tabs.questions(server.Workspace(None))
for against in ("generalist", "equilibrium"):
    assert ask["advice"](dict(duel={DUEL}, against=against, seed=0), [0])["hint"]
assert ask["best_chain"]({DUEL}) and ask["explain"]({DUEL})
assert not {{"torch", "stable_baselines3"}} & set(sys.modules)
"""
    subprocess.run([sys.executable, "-c", script], check=True)
