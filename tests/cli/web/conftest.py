import pytest

from serving import serving
from support import QUICK


@pytest.fixture(autouse=True)
def own_data(tmp_path, monkeypatch):
    monkeypatch.setenv("DUEL_DATA", str(tmp_path / "data"))
    for screen in ("duel", "figures", "league", "encounter"):
        monkeypatch.setattr(f"duel_cli.web.answers.{screen}.BUDGET", QUICK)


@pytest.fixture
def site():
    with serving() as open_tab:
        yield open_tab


@pytest.fixture
def tab(site):
    return site()


@pytest.fixture(scope="module")
def downloads(tmp_path_factory):
    return tmp_path_factory.mktemp("downloads")


@pytest.fixture(scope="module")
def opened_browser(downloads):
    from browsing import DRIVER, PROGRAM, Browser

    if not (PROGRAM and DRIVER):
        pytest.skip("needs a browser and its driver")
    opened = Browser(downloads)
    yield opened
    opened.driver.quit()


@pytest.fixture
def browser(opened_browser):
    yield opened_browser
    complaints = opened_browser.complaints()
    opened_browser.start_afresh()
    assert complaints == []
