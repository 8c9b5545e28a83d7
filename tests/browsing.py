"""A real `duel serve`, and Chromium to look at it. The benchmarks use them too."""

import os
import re
import shutil
import signal
import subprocess
import sys

from selenium import webdriver
from selenium.common.exceptions import StaleElementReferenceException
from selenium.webdriver.common.keys import Keys
from selenium.webdriver.support.ui import Select, WebDriverWait

CHROMIUM, DRIVER = shutil.which("chromium"), shutil.which("chromedriver")
PATIENCE = 180  # Seconds: the engine may have to compile.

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

    def stop(self):
        self.process.send_signal(signal.SIGINT)
        self.process.stdout.close()
        return self.process.wait(PATIENCE)


class Browser:
    def __init__(self, downloads):
        options = webdriver.ChromeOptions()
        options.binary_location = CHROMIUM
        for flag in _FLAGS:
            options.add_argument(flag)
        options.set_capability("goog:loggingPrefs", {"browser": "ALL"})
        self.driver = webdriver.Chrome(options, webdriver.ChromeService(DRIVER))
        self.command("Browser.setDownloadBehavior", behavior="allow", downloadPath=str(downloads))
        self.emulate()

    def command(self, name, **arguments):
        return self.driver.execute_cdp_cmd(name, arguments)

    def emulate(self, width=1280, scheme="light", language="en-GB", height=800):
        size = {"width": width, "height": height, "deviceScaleFactor": 1, "mobile": False}
        self.command("Emulation.setDeviceMetricsOverride", **size)
        features = [{"name": "prefers-color-scheme", "value": scheme}]
        self.command("Emulation.setEmulatedMedia", features=features)
        self.command("Emulation.setUserAgentOverride", userAgent="test", acceptLanguage=language)

    def open(self, address):
        self.driver.get("about:blank")
        self.driver.get(address)
        self.until(lambda: self.all("nav [aria-current]"))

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
        self.one(selector).send_keys(Keys.CONTROL, "a", Keys.NULL, text or Keys.DELETE)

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

    def complaints(self):
        return [each["message"] for each in self.driver.get_log("browser")]
