"""The main paths of the page, in Chromium."""

import re
import shutil

import pytest
from selenium.webdriver.common.keys import Keys

from browsing import CHROMIUM, DRIVER, Browser, Served
from duel_env import load_heroes
from support import NASTY_NAMES

pytestmark = [
    pytest.mark.slow,
    pytest.mark.skipif(not (CHROMIUM and DRIVER), reason="needs chromium and chromedriver"),
]

SCREENS = ("duel", "fight", "league", "heroes", "encounter")
NASTY = "<img src=x onerror=alert(1)>"
TABLE = f"""name,hp,attack,damage,armour,max mana,mana speed,behaviour,powers
Ève,9,3,2,2,3,2,def(40%) att(30%) charge(50%),
{NASTY},8,3,2,2,3,2,boule(40%) charge(60%) att(20%),stunner
Luc,7,4,2,1,3,2,att(100%),
"""
HP, FIGURE = "#hero-hp", "#odds .figure"
UNLABELLED = """
return [...document.querySelectorAll("input, select, textarea, button")]
  .filter((each) => each.checkVisibility())
  .filter((each) => !(each.ariaLabel || each.labels[0]?.textContent.trim()))
  .filter((each) => !(each.matches("button") && /\\p{L}|\\d/u.test(each.textContent)))
  .map((each) => each.outerHTML)
"""


@pytest.fixture(scope="module")
def downloads(tmp_path_factory):
    return tmp_path_factory.mktemp("downloads")


@pytest.fixture(scope="module")
def browser(downloads):
    yield (opened := Browser(downloads))
    opened.driver.quit()


@pytest.fixture(scope="module")
def served(tmp_path_factory):
    (folder := tmp_path_factory.mktemp("served")).joinpath("mine.csv").write_text(TABLE)
    yield (running := Served(folder, "mine.csv")), folder
    assert running.stop() == 0 and (folder / "mine.csv").read_text() == TABLE


@pytest.fixture
def page(browser, served):
    """The first screen, as on a first visit with the file."""
    running, folder = served
    [workspace] = (folder / "pages").iterdir()
    if not (first := folder / "first.json").exists():
        shutil.copy(workspace / "page.json", first)
    shutil.copy(first, workspace / "page.json")
    browser.command("Network.clearBrowserCookies")
    browser.emulate()
    browser.open(running.address)
    browser.settled("odds")
    yield browser
    browser.until(lambda: "[]" in browser.run("return Object.values(localStorage).join('')"))
    complaints = [each for each in browser.complaints() if "WebSocket" not in each]
    browser.driver.get("about:blank")
    assert complaints == []


def wins(page):
    page.settled("odds")
    return page.text(FIGURE)


def test_the_odds_follow_each_kind_of_edit_and_the_best_chain_applies(page):
    seen = [wins(page)]
    assert re.fullmatch(r"\d+%", seen[0]) and page.text("#odds .caption") == "Ève wins"
    page.one(HP).send_keys(Keys.ARROW_UP * 3)
    seen.append(wins(page))
    assert page.value(HP) == "12" and page.text("#odds .change b") == " → ".join(seen)
    page.pick("#opponent-card .chip.add", "Berserk")
    seen.append(wins(page))
    page.click("#rules summary")
    page.one("[data-field=armour_rounding]").send_keys(Keys.END)  # A pick fires no `input`.
    assert page.text("#rules .count") == "1"
    page.type("#hero-card textarea", "charge(100%)")
    seen.append(wins(page))
    page.click("#find-chain")
    chain = page.text("#best_chain .script")
    page.click("#best_chain [data-apply]")
    assert page.value("#hero-card textarea") == chain and len({*seen, wins(page)}) == 5
    page.click("#odds [data-revert]")
    assert wins(page) == seen[0] and page.value(HP) == "9" and not page.shown("#rules .count")


def test_the_slower_answers_follow_by_themselves(page):
    assert "of the life that Ève loses" in page.text("#explain .answer") and page.one("#sweep img")
    before = wins(page)
    page.click(".offers button")
    assert wins(page) != before
    page.click("#find-playbook")
    assert "else:" in page.text("#playbook .script")


def test_fast_typing_ends_on_the_last_answer_and_a_mistake_stays_at_its_cell(page):
    page.type(HP, "20")
    expected = wins(page)
    page.type(HP, "1234" + Keys.BACKSPACE * 4 + "20")
    assert wins(page) == expected
    page.type(HP, "2o")
    assert "not a whole number" in page.text("#hero-card .mistake")
    page.driver.refresh()
    assert page.text("#hero-card .mistake") and page.value(HP) == "2o"
    assert page.one(HP).get_attribute("aria-invalid") == "true"


def test_a_link_opens_on_another_players_server_and_an_edit_outlives_that_server(page, tmp_path):
    page.type("#opponent-hp", "11")
    page.click("#rules summary")
    page.type("[data-field=critical_one_in]", "3")
    expected, link = wins(page), page.driver.current_url.partition("#")[2]
    other = Served(tmp_path)
    try:
        page.open(f"{other.address}#{link}")
        assert wins(page) == expected and page.value("#opponent-hp") == "11"
        assert page.text("#rules .count") == "1" and len(page.shown(".guest")) == 2
    finally:
        other.stop()
    assert "server has gone" in page.text("#gone")
    page.type(HP, "14")
    other = Served(tmp_path, port=other.port)
    try:
        page.until(lambda: not page.shown("#gone") and page.text(FIGURE) != expected)
        page.open(other.address)
        assert page.value(HP) == "14"
        page.go("heroes")
        assert page.text("#hero-count") == "12"
        page.until(lambda: page.run("return Object.values(localStorage).join('')") == "[]")
    finally:
        other.stop()


def test_a_links_rules_leave_the_visitors_own(page):
    page.type("#hero-armour", "5")
    plain, link = wins(page), page.driver.current_url
    page.click("#rules summary")
    page.one("[data-field=armour_rounding]").send_keys(Keys.END)  # A pick fires no `input`.
    assert (own := wins(page)) != plain
    page.open(link)
    page.driver.refresh()
    assert wins(page) == plain
    page.click("#linked button")
    assert wins(page) == own and not page.shown("#linked")


def test_keys_add_no_power_by_browsing_and_keep_their_place(page):
    page.one("#hero-card .chip.add").send_keys(Keys.ARROW_DOWN)
    page.one("#hero-card .chip.add").send_keys(Keys.ESCAPE)
    page.type(HP, "12")
    assert wins(page) and not page.all("#hero-card button.chip")
    page.one("#odds [data-revert]").send_keys(Keys.ENTER)
    page.until(lambda: page.run("return document.activeElement.id") == "odds")


def test_a_fight_is_played_by_keys_with_hints_and_then_watched(page):
    page.go("fight")
    page.type("#seed", "4")
    page.pick("#against", "the equilibrium (strongest)")
    page.click("#hints")
    assert "%" in page.text(".moves small")
    while not page.one("#turn").text.startswith("Turn") or page.shown("#moves"):
        page.one("body").send_keys("c")
    assert page.text("#verdict") and "move" in page.text("#play .answer")
    page.click("#start-watching")
    page.one("#place").send_keys(Keys.END)
    assert page.text("#verdict") and NASTY in page.text("#story")


def test_the_grid_opens_a_duel_and_long_work_can_be_cancelled(page):
    page.go("league")
    page.one("#tournament .map button")
    page.click("#judge")
    page.click("#balance [data-cancel]")
    assert not page.shown("#balance .work")
    page.click("#at-best")
    page.one("#best_chains .map button").send_keys(Keys.ARROW_DOWN)
    cell = page.driver.switch_to.active_element
    shown, told = int(cell.text), cell.get_attribute("aria-label")
    cell.send_keys(Keys.ENTER)
    page.until(lambda: told.startswith(page.text("#odds .caption").removesuffix("wins")))
    assert abs(float(re.search(r"[\d.]+", wins(page))[0]) - shown) <= 1
    page.go("league")
    page.click("#best_chains [data-apply]")
    page.click("#judge")
    assert "In line is to win" in page.text("#balance .answer")


def test_heroes_come_in_are_mended_and_go_out(page, tmp_path, downloads):
    page.go("heroes")
    page.type("#hero-rows [data-field=hp]", "15")
    (file := tmp_path / "new.csv").write_text(TABLE.replace("Luc,7", "Lou,sept"))
    page.all("#hero-file")[0].send_keys(str(file))
    page.click("#replacing [value='']")
    assert page.value("#hero-rows [data-field=hp]") == "15"
    page.all("#hero-file")[0].send_keys(str(file))
    page.click("#replacing [value=replace]")
    assert "'sept'" in page.text("#hero-rows .mistake")
    page.type("#hero-rows [aria-invalid]", "7")
    page.type("#new-name", NASTY_NAMES[2] + Keys.ENTER)
    page.until(lambda: page.text("#hero-count") == "4")
    page.type("#pasted", "\n".join(TABLE.splitlines()[::3]))
    page.click("#add-pasted")
    page.until(lambda: page.text("#hero-count") == "5")
    page.click("#hero-rows [data-remove]")
    page.click("#toast button")
    page.click("#download-heroes")
    page.until((downloads / "heroes.xlsx").exists)
    assert set(load_heroes(downloads / "heroes.xlsx")) == {"Ève", NASTY, "Lou", "=1+1", "Luc"}


def test_an_encounter_is_tuned_to_its_target(page):
    page.go("encounter")
    before = page.text("#allies .gauge b")
    page.click("#start-tuning")
    page.click("#tune [data-apply]")
    page.until(lambda: page.text("#allies .gauge b") != before)
    assert abs(int(page.text("#assess .figure").rstrip("%")) - 70) <= 2


@pytest.mark.parametrize("width", [375, 1280])
def test_every_screen_fits_and_is_labelled_in_french(page, width):
    page.emulate(width, "dark")
    page.type(HP, "1500")
    page.click("#language")
    page.until(lambda: "gagne" in page.text("#odds .caption"))
    assert page.value(HP) == "1500"
    for screen, ready in zip(
        SCREENS, ("#explain img", "#moves", ".map", ".chip", ".sure"), strict=True
    ):
        page.go(screen)
        page.text(f"#{screen}-screen") and page.one(f"#{screen}-screen {ready}")
        assert page.run("return document.documentElement.scrollWidth") <= width
        assert page.run(UNLABELLED) == []
