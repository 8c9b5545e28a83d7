"""The main paths of the page, in a browser."""

import re
import shutil

import pytest
from selenium.webdriver import ActionChains
from selenium.webdriver.common.keys import Keys

from browsing import IS_FIREFOX, Served
from duel_env import load_heroes
from support import NASTY_NAMES

pytestmark = pytest.mark.slow

SCREENS = ("duel", "fight", "league", "heroes", "encounter")
NASTY = "<img src=x onerror=alert(1)>"
TABLE = f"""name,hp,attack,damage,armour,max mana,mana speed,behaviour,powers
Ève,9,3,2,2,3,2,def(40%) att(30%) charge(50%),
{NASTY},8,3,2,2,3,2,boule(40%) charge(60%) att(20%),stunner
Luc,7,4,2,1,3,2,att(100%),
"""
HP = "#hero-hp"
UNLABELLED = """
return [...document.querySelectorAll("input, select, textarea, button")]
  .filter((each) => each.checkVisibility())
  .filter((each) => !(each.ariaLabel || each.labels[0]?.textContent.trim()))
  .filter((each) => !(each.matches("button") && /\\p{L}|\\d/u.test(each.textContent)))
  .map((each) => each.outerHTML)
"""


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
    browser.open(running.address)
    browser.odds()
    yield browser
    browser.ready()


def test_the_odds_follow_each_kind_of_edit_and_the_best_chain_applies(page):
    seen = [page.odds()]
    assert re.fullmatch(r"\d+%", seen[0]) and page.text("#odds .caption") == "Ève wins"
    page.one(HP).send_keys(Keys.ARROW_UP * 3)
    seen.append(page.odds())
    assert page.value(HP) == "12" and page.text("#odds .change b") == " → ".join(seen)
    page.pick("#opponent-card .chip.add", "Berserk")
    seen.append(page.odds())
    page.click("#rules summary")
    page.click("[name=armour_rounding][value=up]")
    assert page.text("#rules .count") == "1"
    page.type("#hero-card textarea", "charge(100%)")
    seen.append(page.odds())
    page.click("#find-chain")
    chain = page.text("#best_chain .script")
    page.click("#best_chain [data-apply]")
    assert page.value("#hero-card textarea") == chain and len({*seen, page.odds()}) == 5
    page.click("#duel-screen [data-revert]")
    assert page.odds() == seen[0] and page.value(HP) == "9" and not page.shown("#rules .count")


def test_the_slower_answers_follow_by_themselves(page):
    assert "of the life that Ève loses" in page.text("#explain .answer") and page.one("#sweep img")
    before = page.odds()
    page.until(lambda: page.is_current("upgrades"))
    page.click(".offers button")
    assert page.odds() != before
    page.click("#find-playbook")
    assert "else:" in page.text("#playbook .script")


def test_fast_typing_ends_on_the_last_answer_and_a_mistake_stays_at_its_cell(page):
    page.type(HP, "20")
    expected = page.odds()
    page.type(HP, "1234" + Keys.BACKSPACE * 4 + "20")
    assert page.odds() == expected
    page.type(HP, "2o")
    assert "not a whole number" in page.text("#hero-card .mistake")
    page.driver.refresh()
    assert page.text("#hero-card .mistake") and page.value(HP) == "2o"
    assert page.one(HP).get_attribute("aria-invalid") == "true"


def test_a_link_opens_on_another_players_server_as_guests(page, served, tmp_path):
    page.type("#opponent-hp", "11")
    page.click("#rules summary")
    page.type("[data-field=critical_one_in]", "3")
    expected, link = page.odds(), page.driver.current_url.partition("#")[2]
    other = Served(tmp_path)
    try:
        page.open(f"{other.address}#{link}")
        assert page.odds() == expected and page.value("#opponent-hp") == "11"
        assert page.text("#rules .count") == "1" and len(page.shown(".guest")) == 2
        page.go("fight")
        page.go("duel")
        page.type(HP, "14")
        page.driver.back()
        page.driver.back()
        page.until(lambda: page.value(HP) == "14")
        page.reload()
        assert page.value(HP) == "14"
        page.click("#undo")
        page.until(lambda: page.value(HP) == "9")
        page.click("#hero-card [data-keep]")
        page.go("heroes")
        assert page.text("#hero-count") == "13"
        page.ready()
        page.open(served[0].address)
    finally:
        other.stop()


def test_a_links_rules_leave_the_visitors_own(page):
    page.type("#hero-armour", "5")
    plain, link = page.odds(), page.driver.current_url
    page.click("#rules summary")
    page.click("[name=armour_rounding][value=up]")
    assert (own := page.odds()) != plain
    page.open(link)
    page.driver.refresh()
    assert page.odds() == plain
    page.click("#linked button")
    assert page.odds() == own and not page.shown("#linked")


def test_keys_add_no_power_by_browsing_and_keep_their_place(page):
    page.one("#hero-card .chip.add").send_keys(Keys.ARROW_DOWN)
    page.one("#hero-card .chip.add").send_keys(Keys.ESCAPE)
    page.type(HP, "12")
    assert page.odds() and not page.all("#hero-card button.chip")
    page.one("#duel-screen [data-revert]").send_keys(Keys.ENTER)
    page.until(lambda: page.run("return document.activeElement.id") == "odds")


def test_a_fight_is_played_by_keys_with_hints_and_then_watched(page):
    page.go("fight")
    page.type("#seed", "abc" + Keys.ENTER)
    assert "whole number" in page.text("#bad-seed") and not page.shown("#stage")
    page.type("#seed", "4" + Keys.ENTER)
    page.one("#moves")
    page.press("d")
    page.until(lambda: page.text("#turn") == "Turn 1")
    page.pick("#against", "the equilibrium (strongest)")
    page.until(lambda: page.text("#turn") == "Start")
    page.one("#against").send_keys("d")
    page.until(lambda: page.text("#turn") == "Turn 1")
    page.reload()
    assert page.text("#turn") == "Turn 1" and page.value("#against") == "equilibrium"
    page.click("#hints")
    assert "%" in page.text(".moves small")
    page.one(".moves .move2").send_keys(Keys.ENTER)
    while page.shown("#moves"):
        page.press(Keys.ENTER)
    review = page.text("#advice .answer")
    page.press(Keys.ENTER)
    assert page.text("#verdict") and "move" in review == page.text("#advice .answer")
    page.click("#start-watching")
    page.settled("scenes")
    page.one("#place").send_keys(Keys.END)
    assert page.text("#verdict") and NASTY in page.text("#story")


def test_the_grid_opens_a_duel_and_long_work_can_be_cancelled(page):
    page.go("league")
    page.one("#tournament .map button")
    page.click("#judge")
    page.click("#balance [data-cancel]")
    assert not page.shown("#balance progress") and page.shown("#balance [data-again]")
    page.click("#at-best")
    page.one("#best_chains .map td button").send_keys(Keys.ARROW_DOWN)
    cell = page.driver.switch_to.active_element
    shown, told = int(cell.text), cell.get_attribute("aria-label")
    cell.send_keys(Keys.ENTER)
    page.until(lambda: told.startswith(page.text("#odds .caption").removesuffix("wins")))
    assert abs(float(re.search(r"[\d.]+", page.odds())[0]) - shown) <= 1
    page.go("league")
    page.click("#best_chains [data-apply]")
    page.click("#judge")
    assert "A balanced hero wins" in page.text("#balance .answer")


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
    assert "Ève (removed)" in page.text("#toast")
    page.click("#toast button")
    page.until(lambda: page.text("#hero-count") == "5")
    page.click("#download-heroes")
    page.until((downloads / "heroes.xlsx").exists)
    page.until(lambda: (downloads / "heroes.xlsx").stat().st_size)
    assert list(load_heroes(downloads / "heroes.xlsx")) == ["Ève", NASTY, "Lou", "=1+1", "Luc"]


def test_an_encounter_is_tuned_to_its_target(page):
    page.go("encounter")
    before = page.text("#allies .gauge b")
    page.click("#start-tuning")
    page.one("#tune [data-apply]")
    page.click("#download-teams")
    assert "as they are on the page" in page.text("#not-tuned")
    page.click("#tune [data-apply]")
    page.until(lambda: page.text("#allies .gauge b") != before)
    assert abs(int(page.text("#assess .figure").rstrip("%")) - 70) <= 2
    assert not page.shown("#not-tuned")


def test_a_fault_names_its_hero_and_leads_to_its_cell(page):
    page.go("heroes")
    page.type("#hero-rows > :last-child [data-field=attack]", "x")
    page.go("league")
    assert page.text("#tournament .place") == "Luc (attack)"
    page.click("#tournament .place")
    page.until(lambda: page.driver.switch_to.active_element.get_property("value") == "x")
    page.go("duel")
    page.pick("#opponent-card [data-pick]", "Luc")
    page.go("fight")
    page.click("#scenes .place")
    page.until(lambda: page.run("return document.activeElement.id") == "opponent-attack")


def test_a_double_click_acts_once_and_half_an_emoji_is_saved(page):
    page.pick("#opponent-card .chip.add", "Berserk")
    ActionChains(page.driver).double_click(page.one("#opponent-card button.chip")).perform()
    assert len(page.all("#opponent-card button.chip")) == 1
    page.go("heroes")
    ActionChains(page.driver).double_click(page.one("#add-named")).perform()
    page.until(lambda: page.text("#hero-count") != "3")
    name = page.one("#hero-rows [data-field=name]")
    page.run(
        "arguments[0].value = 'A\\ud83d'; arguments[0].dispatchEvent(new Event('input'))", name
    )
    page.ready()
    page.reload()
    assert page.value("#hero-rows [data-field=name]") == "A\ufffd"
    assert page.text("#hero-count") == "4"


def test_a_held_key_stays_within_safaris_limit_on_the_address(page):
    page.run("""
        const replace = history.replaceState.bind(history);
        window.writes = 0;
        history.replaceState = (...given) => { window.writes += 1; replace(...given); };
    """)
    page.one(HP).send_keys(Keys.ARROW_UP * 150)
    page.until(lambda: "hero.hp=159&" in page.driver.current_url)
    assert page.run("return window.writes") < 100


def test_the_grid_is_sorted_by_name_or_by_a_column(page):
    def names():
        return [each.text for each in page.all("#tournament [scope=row]")]

    page.go("league")
    page.one("#tournament .map")
    page.pick("#order", "place in my table")
    assert names()[::2] == ["Ève", "Luc"]
    page.pick("#order", "name")
    assert names()[1:] == ["Ève", "Luc"]
    page.click("#tournament .up:nth-child(3) button")
    against_eve = [each.text for each in page.all("#tournament .map td:nth-child(3)")]
    assert int(against_eve[0]) >= int(against_eve[1]) and names()[-1] == "Ève"


def test_the_roster_is_french_and_the_switch_keeps_the_found_chain(browser, tmp_path):
    served = Served(tmp_path)
    try:
        browser.open(f"{served.address}?lang=fr")
        assert browser.odds() and browser.text("#odds .caption") == "Écuyer gagne à"
        browser.open(served.address)
        assert browser.odds() and browser.text("#odds .caption") == "Squire wins"
        browser.click("#find-chain")
        chain = browser.text("#best_chain .script")
        browser.click("#language")
        browser.until(lambda: "Écuyer" in browser.text("#best_chain .answer"))
        assert browser.text("#best_chain .script") == chain and not browser.shown(".guest")
    finally:
        served.stop()


@pytest.mark.parametrize("width", [375, 1280])
def test_every_screen_fits_and_is_labelled_in_french(page, width):
    if IS_FIREFOX and width < 500:
        pytest.skip("Firefox has no window so narrow")
    page.emulate(width, "dark")
    page.type(HP, "1500")
    page.ready()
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
