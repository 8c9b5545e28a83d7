"""The page in Chromium, on examples/league.csv: how soon it answers, and the server's memory."""

import sys
import tempfile
import time
from pathlib import Path
from statistics import median

from measuring import hardware, show
from questions import PAIRS

sys.path.append(str(Path(__file__).parents[1] / "tests"))
from browsing import Browser, Served

FILE = Path(__file__).parents[1] / "examples" / "league.csv"
EDITS = 12  # For each pair of heroes, to time the answers.
MANY_EDITS = 1_000  # To see whether the server's memory grows.

# From a click until its panel has the answer, by the browser's own clock.
CLICK = """
const [button, panel, done] = arguments;
const [root, started] = [document.getElementById(panel), performance.now()];
document.querySelector(button).click();
new MutationObserver((_, watch) => {
  if (root.ariaBusy === "true") return;
  watch.disconnect();
  done(performance.now() - started);
}).observe(root, { attributeFilter: ["aria-busy"] });
"""


def timed(page: Browser, button: str, panel: str) -> float:
    """The milliseconds from a click on the button until the panel has its answer."""
    return page.driver.execute_async_script(CLICK, button, panel)


def edit(page: Browser) -> float:
    """Time one more point of life: always more, since the server remembers the odds it has seen."""
    return timed(page, "#hero-card [data-step='1']", "odds")


def spread(times: list[float]) -> str:
    return f"median {median(times):.0f} ms, at most {max(times):.0f}"


def megabytes(served: Served) -> float:
    """The server's resident memory."""
    status = Path(f"/proc/{served.process.pid}/status").read_text()
    return int(status.partition("VmRSS:")[2].split()[0]) / 1_000


def pick(page: Browser, hero: str, opponent: str) -> None:
    page.pick("#hero-card [data-pick]", hero)
    page.pick("#opponent-card [data-pick]", opponent)


def time_answers(page: Browser) -> None:
    for hero, opponent in PAIRS:
        pick(page, hero, opponent)
        page.settled("odds")
        edits = []
        chains = []
        for number in range(EDITS):
            time.sleep(0.15 * number)  # The longer pauses meet the slower questions at work.
            edits.append(edit(page))
            if number % 4 == 3:
                time.sleep(0.15 * number)
                chains.append(timed(page, "#find-chain", "best_chain"))
        show(f"{hero} against {opponent}", f"odds: {spread(edits)}; best chain: {spread(chains)}")


def watch_memory(page: Browser, served: Served) -> None:
    hero, opponent = PAIRS[0]
    pick(page, hero, opponent)
    sizes = []
    for number in range(MANY_EDITS + 1):
        edit(page)
        if number % 25 == 0:
            page.until(lambda: page.all("#sweep[aria-busy=true]"))  # A chart has been drawn.
        if number % 250 == 0:
            sizes.append(megabytes(served))
    show("the server's MB, every 250 edits", ", ".join(f"{each:.0f}" for each in sizes))


def main(page: Browser, served: Served) -> None:
    page.driver.set_script_timeout(300)
    page.open(served.address)
    page.one("#upgrades .answer p")  # All is loaded.
    time_answers(page)
    watch_memory(page, served)


if __name__ == "__main__":
    print(hardware())
    with tempfile.TemporaryDirectory() as folder:
        server = Served(folder, FILE)
        browser = Browser(folder)
        try:
            main(browser, server)
        finally:
            browser.driver.quit()
            server.stop()
