"""A real `duel serve`, and a browser to look at it. The benchmarks use them too.

The browser is Chromium, or Firefox if DUEL_TEST_BROWSER is "firefox".
"""

import os
import re
import shutil
import signal
import subprocess
import sys

from selenium import webdriver
from selenium.common.exceptions import StaleElementReferenceException
from selenium.webdriver import ActionChains
from selenium.webdriver.common.keys import Keys
from selenium.webdriver.support.ui import Select, WebDriverWait

IS_FIREFOX = os.environ.get("DUEL_TEST_BROWSER") == "firefox"
PROGRAM = shutil.which("firefox" if IS_FIREFOX else "chromium")
DRIVER = shutil.which("geckodriver" if IS_FIREFOX else "chromedriver")
PATIENCE = 180  # Seconds: the engine may have to compile.

_AWAY = re.compile("WebSocket|ERR_CONNECTION|ERR_EMPTY_RESPONSE")
_FLAGS = (
    *("--headless", "--no-sandbox", "--disable-gpu", "--disable-quic", "--no-first-run"),
    *("--disable-background-networking", "--disable-component-update", "--disable-sync"),
    *("--disable-dev-shm-usage", "--hide-scrollbars"),
)


class Served:
    def __init__(self, data, *arguments, port=0, **settings):
        words = [
            sys.executable,
            "-m",
            "duel_cli",
            "serve",
            "--no-browser",
            "--port",
            port,
            *arguments,
        ]
        self.process = subprocess.Popen(
            list(map(str, words)),
            env=os.environ | {"DUEL_DATA": str(data)} | settings,
            cwd=data,
            stdout=subprocess.PIPE,
            text=True,
        )
        told = self.process.stdout.readline()
        self.address, self.port = re.search(r"(http://[\d.]+:(\d+)/)", told).groups()

    def stop(self, how=signal.SIGINT):
        self.process.send_signal(how)
        self.process.stdout.close()
        return self.process.wait(PATIENCE)


def _chromium(downloads):
    options = webdriver.ChromeOptions()
    options.binary_location = PROGRAM
    for flag in _FLAGS:
        options.add_argument(flag)
    preferences = {"intl.accept_languages": "en-GB", "download.default_directory": str(downloads)}
    options.add_experimental_option("prefs", preferences)
    options.set_capability("goog:loggingPrefs", {"browser": "ALL"})
    return webdriver.Chrome(options, webdriver.ChromeService(DRIVER))


def _firefox(downloads):
    options = webdriver.FirefoxOptions()
    options.binary_location = PROGRAM
    options.add_argument("--headless")
    options.set_preference("intl.accept_languages", "en-GB")
    options.set_preference("browser.download.folderList", 2)  # The folder below.
    options.set_preference("browser.download.dir", str(downloads))
    return webdriver.Firefox(options, webdriver.FirefoxService(DRIVER))


class Browser:
    def __init__(self, downloads):
        self.driver = _firefox(downloads) if IS_FIREFOX else _chromium(downloads)
        self.emulate()

    def emulate(self, width=1280, scheme="light", height=800):
        """Firefox keeps its colours, and has a least width."""
        if IS_FIREFOX:
            self.driver.set_window_size(width, height)
            return
        size = {"width": width, "height": height, "deviceScaleFactor": 1, "mobile": False}
        self.driver.execute_cdp_cmd("Emulation.setDeviceMetricsOverride", size)
        features = [{"name": "prefers-color-scheme", "value": scheme}]
        self.driver.execute_cdp_cmd("Emulation.setEmulatedMedia", {"features": features})

    def new_tab(self, address=None):
        """Open one, and give its handle."""
        self.driver.switch_to.new_window("tab")
        self.emulate()
        if address:
            self.open(address)
        return self.driver.current_window_handle

    def switch(self, tab):
        self.driver.switch_to.window(tab)

    def start_afresh(self):
        """Leave one empty tab, which has stored nothing."""
        old = self.driver.window_handles
        fresh = self.new_tab()
        for tab in old:
            self.switch(tab)
            if self.driver.current_url.startswith("http"):
                self.driver.delete_all_cookies()
                self.run("localStorage.clear()")
            self.driver.close()
        self.switch(fresh)

    def open(self, address):
        self.driver.get("about:blank")
        self.driver.get(address)
        self.ready()

    def reload(self):
        self.driver.refresh()
        self.ready()

    def ready(self):
        """Wait until the page has its tables, and the server has saved every change."""
        self.until(lambda: self.all("body:has(#saving[hidden]) #everything:enabled"), "ready")

    def all(self, selector):
        return self.driver.find_elements("css selector", selector)

    def shown(self, selector):
        return [each for each in self.all(selector) if each.is_displayed()]

    def one(self, selector):
        """It waits until it shows."""
        return self.until(lambda: self.shown(selector), selector)[0]

    def text(self, selector):
        return self.until(lambda: self.one(selector).text, selector)

    def value(self, selector):
        return self.one(selector).get_property("value")

    def click(self, selector):
        element = self.one(selector)
        self.run("arguments[0].scrollIntoView({block: 'center'})", element)
        element.click()

    def type(self, selector, text):
        element = self.one(selector)
        element.send_keys(Keys.CONTROL, "a")
        element.send_keys(text or Keys.DELETE)

    def press(self, keys):
        """Send keys to whatever has the focus."""
        ActionChains(self.driver).send_keys(keys).perform()

    def pick(self, selector, text):
        Select(self.one(selector)).select_by_visible_text(text)

    def go(self, screen):
        self.click(f"nav [href='#{screen}']")

    def run(self, script, *arguments):
        return self.driver.execute_script(script, *arguments)

    def until(self, holds, what=""):
        waiting = WebDriverWait(self.driver, PATIENCE, 0.03, [StaleElementReferenceException])
        return waiting.until(lambda _: holds(), what)

    def settled(self, panel):
        """Wait for the answer to what has been asked of a panel."""
        self.until(lambda: self.all(f"#{panel}[aria-busy=false]"), panel)

    def is_current(self, panel):
        return not self.all(f"#{panel}.outdated")

    def odds(self):
        self.until(lambda: self.is_current("odds"), "the odds")
        return self.text("#odds .figure")

    def complaints(self):
        """What the console has had, but for the server's absence. Firefox does not tell."""
        log = [] if IS_FIREFOX else self.driver.get_log("browser")
        return [each["message"] for each in log if not _AWAY.search(each["message"])]
