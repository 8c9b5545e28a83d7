"""In a browser, on the league: no edit is lost, and no answer is shown for another question."""

import json
import random
import shutil
import signal
from urllib.parse import urlencode

import pytest
from selenium.webdriver import ActionChains
from selenium.webdriver.common.keys import Keys

from browsing import Served
from duel_cli.web.editing import Editing, Versions
from duel_cli.web.tables import Edit
from duel_cli.web.workspace import Workspace
from duel_env import load_heroes
from duel_env.duel.files.heroes import as_cells
from support import FIXTURES, ROOT

pytestmark = pytest.mark.slow

LEAGUE_FILE = ROOT / "examples" / "league.csv"
LEAGUE = {name: as_cells(hero.to_mapping()) for name, hero in load_heroes(LEAGUE_FILE).items()}
LINK_OF_0_2_0 = (
    "duel?hero.name=G%C3%A2chette&hero.hp=240&hero.attack=55&hero.damage=22&hero.armour=3"
    "&hero.max_mana=100&hero.mana_speed=55"
    "&hero.behaviour=boule%2860%25%29+charge%2845%25%29+att%2830%25%29"
    "&hero.powers=pistol%2C+always_ready&hero.weapon=colt"
    "&opponent.name=H%C3%A9ron&opponent.hp=280&opponent.attack=80&opponent.damage=38"
    "&opponent.armour=6&opponent.max_mana=50&opponent.mana_speed=12"
    "&opponent.behaviour=def%2850%25%29+att%2870%25%29"
    "&opponent.powers=jujitsu%2C+wing_tsun%2C+taunt&opponent.weapon=nunchaku"
)
HP = "#hero-hp"
CHAIN = "#hero-card textarea"
LIVES = "#hero-rows [data-field=hp]"


class Site:
    """A server on a copy of the league, which can be started again on the same port."""

    def __init__(self, folder):
        self.folder = folder
        self.file = folder / "league.csv"
        shutil.copy(LEAGUE_FILE, self.file)
        self.served = Served(folder, self.file)
        self.address = self.served.address
        [self.document] = folder.glob("pages/*/page.json")

    def stop(self, how=signal.SIGINT):
        self.served.stop(how)

    def start(self, *files):
        self.served = Served(self.folder, *files, port=self.served.port)

    def saved(self, table="heroes"):
        return json.loads(self.document.read_text())["tables"][table]

    def hero(self, name):
        return next(cells for cells in self.saved().values() if cells["name"] == name)

    def link(self, hero, opponent, **rules):
        sheets = {"hero": LEAGUE[hero], "opponent": LEAGUE[opponent], "rule": rules}
        cells = {f"{at}.{key}": text for at, own in sheets.items() for key, text in own.items()}
        return f"{self.address}#duel?{urlencode({'v': 3} | cells | {'end': 1})}"


@pytest.fixture
def site(tmp_path):
    running = Site(tmp_path)
    yield running
    running.stop()


@pytest.fixture
def page(browser, site):
    browser.open(site.address)
    return browser


def wait_until_away(page, banner="#gone"):
    page.one(banner)
    assert not page.all("main :is(input, select, textarea, fieldset button):enabled")


def test_while_the_server_is_away_nothing_changes_and_the_tab_keeps_its_file(page, site):
    page.type(HP, "333")
    page.ready()
    site.stop()
    wait_until_away(page)

    site.start()
    wait_until_away(page, "#elsewhere")
    assert "league.csv" in page.text("#elsewhere")
    site.stop()
    roster = json.loads((site.folder / "pages" / "roster" / "page.json").read_text())
    assert len(roster["tables"]["heroes"]) == 12

    site.file.write_text(site.file.read_text().replace("Grunt;650", "Grunt;651"))
    site.start(site.file)
    page.one("#behind")
    assert page.value(HP) == site.hero("Bioman")["hp"] == "333"
    page.click("#behind button")
    page.click("#replacing [value=replace]")
    page.until(lambda: site.hero("Grunt")["hp"] == "651")
    page.click("#undo")
    page.until(lambda: page.value(LIVES) == "333")


def test_an_edit_that_the_server_never_read_is_reported(page, site):
    page.odds()
    site.served.process.send_signal(signal.SIGSTOP)
    page.one(HP).send_keys(Keys.ARROW_UP)
    page.one("#saving")
    site.stop(signal.SIGKILL)
    assert "may not be saved: Bioman (life)" in page.text("#notice")
    assert not page.is_current("odds")
    site.start(site.file)
    assert page.odds() and (page.value(HP), site.hero("Bioman")["hp"]) == ("321", "320")
    page.click("#hero-card [data-keep]")
    page.until(lambda: site.hero("Bioman")["hp"] == "321")


def test_two_tabs_share_the_table_and_not_their_duels(page, site):
    first = page.driver.current_window_handle
    odds = page.odds()
    second = page.new_tab(site.address)
    page.go("heroes")
    page.pick("#hero-rows > :nth-child(2) .chip.add", "Berserk")
    page.ready()
    page.switch(first)
    assert "differs from Morgane" in page.text("#opponent-card .guest") and page.odds() == odds
    page.click("#opponent-card [data-use]")
    page.pick("#opponent-card .chip.add", "Justice")
    page.ready()
    assert site.hero("Morgane")["powers"].endswith("berserk, justice")
    page.switch(second)
    page.until(lambda: "Justice" in page.text("#hero-rows > :nth-child(2) .chips"))


def test_each_link_keeps_its_own_rules(page, site):
    rare = site.link("Bioman", "Morgane", critical_one_in=1000)
    always = site.link("Bioman", "Morgane", critical_one_in=1)
    page.open(rare)
    first, low = page.driver.current_window_handle, page.odds()
    page.new_tab(always)
    high = page.odds()
    assert high != low
    page.switch(first)
    page.reload()
    assert page.odds() == low
    page.driver.get(always)
    page.until(lambda: page.odds() == high)
    page.driver.back()
    page.until(lambda: page.odds() == low)
    assert site.saved("settings")["rules"] == {}


def test_a_cut_link_says_so_and_what_0_2_0_stored_opens(browser, site):
    link = site.link("Gâchette", "Héron")
    browser.open(link[: link.index("opponent.powers")])
    assert "incomplete" in browser.text("#link-cut") and not browser.shown("#odds")
    browser.open(f"{site.address}#{LINK_OF_0_2_0}")
    assert browser.odds() and browser.text("#odds .caption") == "Gâchette wins"
    assert not browser.shown(".guest, [role=alert] p")

    shutil.copy(FIXTURES / "page-format-1.json", site.document)
    held = [{"tag": "r1", "edit": ["heroes", "ra04947f70fd6", {"attack": "9"}]}]
    browser.run(
        "localStorage.clear(); localStorage.setItem(arguments[0], arguments[1])",
        f"duel-env {site.document.parent.name}",
        json.dumps(held),
    )
    browser.open(site.address)
    assert [browser.value(each) for each in (HP, "#hero-attack", "#opponent-hp")] == [
        "3x",
        "9",
        "27",
    ]
    assert browser.text("#rules .count") == "1" and site.hero("Squire")["attack"] == "9"


def test_a_mirror_match_gets_what_its_best_chain_promised(page, site):
    page.pick("#opponent-card [data-pick]", "Bioman")
    page.click("#find-chain")
    promised = page.text("#best_chain .answer p")
    page.click("#best_chain [data-apply]")
    assert promised.endswith(f"→ {page.odds()}.")
    assert page.value("#opponent-card textarea") == LEAGUE["Bioman"]["behaviour"]
    assert page.value(CHAIN) != LEAGUE["Bioman"]["behaviour"]


def test_an_upgrade_says_what_it_changes_and_is_undone_from_any_screen(page, site):
    page.open(site.link("Gâchette", "Héron"))
    page.until(lambda: page.is_current("upgrades"))
    before = site.hero("Gâchette")
    page.click(".offers [data-both]")
    assert "chain" in page.text("#toast")
    page.click("#swap")
    page.go("encounter")
    allies = list(site.saved("allies"))
    page.click("#allies [data-remove]")
    page.go("heroes")
    ActionChains(page.driver).key_down(Keys.CONTROL).send_keys("zz").key_up(Keys.CONTROL).perform()
    page.until(lambda: site.hero("Gâchette") == before)
    assert list(site.saved("allies")) == allies
    page.click("#redo")
    page.until(lambda: site.hero("Gâchette") != before)


@pytest.mark.parametrize(
    ("screen", "button", "panel"),
    [
        ("duel", "#find-chain", "best_chain"),
        ("duel", "#find-playbook", "playbook"),
        ("league", "#at-best", "best_chains"),
        ("league", "#judge", "balance"),
        ("encounter", "#start-tuning", "tune"),
    ],
)
def test_an_edit_during_a_long_job_outdates_its_answer(page, site, screen, button, panel):
    page.go("heroes")
    for _ in range(12):  # Three heroes keep the league's jobs short.
        page.run("document.querySelector('#hero-rows > :last-child [data-remove]').click()")
    page.go(screen)
    page.ready()
    site.served.process.send_signal(signal.SIGSTOP)  # So the job cannot end before the edit.
    page.click(button)
    page.one(f"#{panel} [data-cancel]")
    page.go("encounter" if screen == "encounter" else "heroes")
    page.type("[data-field=life_points]" if screen == "encounter" else LIVES, "77")
    page.go(screen)
    site.served.process.send_signal(signal.SIGCONT)

    page.text(f"#{panel} .answer")
    assert not page.is_current(panel) and "Out of date" in page.text(f"#{panel} .work")
    assert not page.all(f"#{panel} .extras button:enabled")
    page.click("#undo")
    page.until(lambda: page.is_current(panel))
    page.click("#redo")
    page.one(f"#{panel} [data-again]")
    page.ready()

    site.served.process.send_signal(signal.SIGSTOP)
    page.click(f"#{panel} [data-again]")
    page.click(f"#{panel} [data-cancel]")
    site.served.process.send_signal(signal.SIGCONT)
    assert page.shown(f"#{panel} [data-again]") and not page.is_current(panel)


def test_what_follows_by_itself_answers_the_last_question(page, site):
    page.one("#sweep .answer p")
    page.type(HP, "300")
    page.until(lambda: page.all("#explain[aria-busy=true]") or page.is_current("explain"))
    page.pick("#swept", "Mana speed")
    assert not page.is_current("sweep")
    page.click("#field summary")
    page.click("#field-heroes label:nth-child(3) input")
    page.until(lambda: page.is_current("upgrades"))
    assert "mana speed" in page.text("#sweep .answer") and page.is_current("sweep")
    assert "Bioman against Grunt" in page.text("#upgrades .answer")

    page.go("league")
    page.one("#tournament .map")
    site.stop()
    wait_until_away(page)
    site.start(site.file)
    page.ready()
    page.click("#judge")
    site.stop(signal.SIGKILL)
    site.start(site.file)
    page.ready()
    assert page.shown("#balance [data-again]") and not page.is_current("balance")


def test_random_edits_in_two_tabs_are_each_saved_or_refused(page, site, monkeypatch):
    """Another server edits the workspace too, unknown to the tabs, whose next change is refused."""
    monkeypatch.setenv("DUEL_DATA", str(site.folder))
    elsewhere = Editing(Workspace(site.file))
    tabs = [page.driver.current_window_handle, page.new_tab(site.address)]
    for tab in tabs:
        page.switch(tab)
        page.go("heroes")
    ids = list(site.saved())

    def saved_lives():
        return [cells["hp"] for cells in site.saved().values()]

    def expect(row, text):
        past.append([*past[-1][:row], text, *past[-1][row + 1 :]])
        future.clear()

    def was_refused():
        page.ready()
        notices = page.shown("#notice button")
        for notice in notices:
            notice.click()
        return bool(notices)

    chance = random.Random(0)
    past = [saved_lives()]
    future = []
    outcomes = set()
    for step in range(70):
        page.switch(chance.choice(tabs))
        page.ready()
        page.until(lambda: page.run(SHOWN_LIVES) == past[-1], f"before step {step}")
        [action] = chance.choices(["edit", "undo", "redo", "reload", "restart"], [8, 5, 4, 2, 1])
        if chance.random() < 0.2:
            row = chance.randrange(len(ids))
            versions = Versions(before=elsewhere.contents()["version"], after=f"v{step}")
            edit = Edit(action="set", table="heroes", id=ids[row], cells={"hp": str(5000 + step)})
            elsewhere.edit(versions, time=0, edits=[edit])
            expect(row, str(5000 + step))

        if action == "edit":
            row = chance.randrange(len(ids))
            page.run(PASTE, page.all(LIVES)[row], str(1000 + step), 10_000 * step)
            outcomes.add((action, is_refused := was_refused()))
            if not is_refused:
                expect(row, str(1000 + step))
        elif action == "reload":
            page.reload()
        elif action == "restart":
            site.stop(chance.choice([signal.SIGINT, signal.SIGKILL]))
            wait_until_away(page)
            site.start(site.file)
        elif page.one(f"#{action}").get_attribute("aria-disabled") == "false":
            page.click(f"#{action}")
            outcomes.add((action, is_refused := was_refused()))
            if not is_refused:
                source, target = (past, future) if action == "undo" else (future, past)
                target.append(source.pop())
        page.ready()
        page.run("dispatchEvent(new Event('focus'))")
        assert saved_lives() == past[-1], f"step {step}: {action}"
    assert outcomes >= {("edit", True), ("edit", False), ("undo", False), ("redo", False)}


# The clock moves on, so that two values in one cell are two steps.
PASTE = """
const [input, text, later] = arguments;
window.trueNow ??= Date.now;
Date.now = () => window.trueNow() + later;
input.value = text;
input.dispatchEvent(new Event("input"));
"""
SHOWN_LIVES = f"return [...document.querySelectorAll('{LIVES}')].map((input) => input.value)"
