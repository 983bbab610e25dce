"""The status page of a real daemon, as a browser shows it."""

import base64
import os
import re
from pathlib import Path

import pytest

from .program import wait_for
from .servers import need

PHONE, DESKTOP = (360, 740), (1280, 800)


def open_chromium():
    webdriver = pytest.importorskip("selenium.webdriver")
    options = webdriver.ChromeOptions()
    options.binary_location = need("chromium")
    options.set_capability("goog:loggingPrefs", {"browser": "ALL"})
    if os.geteuid() == 0:
        options.add_argument("--no-sandbox")  # Chromium's sandbox does not start under root
    for argument in ("--headless=new", "--disable-gpu", "--disable-dev-shm-usage", "--disable-quic",
                     "--disable-component-update", "--disable-sync", "--no-first-run",
                     "--disable-background-networking", "--no-proxy-server", "--hide-scrollbars",
                     "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"):
        options.add_argument(argument)
    return webdriver.Chrome(options=options,
                            service=webdriver.chrome.service.Service(need("chromedriver")))


class Page:
    def __init__(self, driver, program, port):
        self.driver, self.program, self.address = driver, program, f"127.0.0.1:{port}"
        self.run = driver.execute_script

    def start(self, *pools, **tables):
        """Start a daemon as `Program.start` does, and open its page."""
        daemon = self.program.start(*pools, monitoring={"web": self.address}, **tables)
        self.open()
        return daemon

    def open(self):
        self.emulate(DESKTOP)
        self.driver.get(f"http://{self.address}/")

    def set_zone(self, name):
        """Put the browser in a time zone, or with "" in the machine's."""
        self.driver.execute_cdp_cmd("Emulation.setTimezoneOverride", {"timezoneId": name})

    def find(self, selector):
        return self.driver.find_element("css selector", selector)

    def press(self, *keys):
        for key in keys:
            self.driver.switch_to.active_element.send_keys(key)

    def pretend(self, status):
        """From now on, give the page this status in place of the daemon's."""
        self.run("""const [status] = arguments, real = fetch;
            fetch = path => path == 'status.json' ? Response.json(status) : real(path)""", status)

    def wait_update(self):
        """Wait until the page has shown a status that is newer than this call."""
        count = "return performance.getEntriesByName(new URL('status.json', location)).length"
        self.run("performance.clearResourceTimings()")
        wait_for(lambda: self.run(count) >= 2, "an update")

    def emulate(self, size, scheme="light"):
        self.driver.execute_cdp_cmd("Emulation.setDeviceMetricsOverride", {
            "width": size[0], "height": size[1], "deviceScaleFactor": 1, "mobile": False})
        self.driver.execute_cdp_cmd("Emulation.setEmulatedMedia", {
            "features": [{"name": "prefers-color-scheme", "value": scheme}]})
        self.driver.execute_async_script(
            "requestAnimationFrame(() => requestAnimationFrame(arguments[0]))")

    def text(self, selector):
        return " ".join(self.run("return document.querySelector(arguments[0]).innerText",
                                 selector).split())

    def wait_text(self, selector, pattern):
        """Return the element's text, once the pattern is found in it."""
        try:
            return wait_for(lambda: re.search(pattern, self.text(selector)), pattern).string
        finally:
            print(f"{selector}: {self.text(selector)}")

    def check_layout(self, name):
        """Nothing sticks out, at either size. Saves screenshots if SCREENSHOTS names a folder."""
        assert not re.search("NaN|null|undefined|Infinity", self.text("body"))
        folder = os.environ.get("SCREENSHOTS")
        for size in (PHONE, DESKTOP):
            for scheme in ("light", "dark") if folder else ("light",):
                self.emulate(size, scheme)
                assert not self.run("""return [...document.querySelectorAll('body *')]
                    .filter(each => !each.closest('svg'))
                    .filter(each => each.getBoundingClientRect().right >
                                    each.parentElement.getBoundingClientRect().right + 1)
                    .map(each => each.outerHTML)""")
                if folder:
                    self.emulate((size[0], self.run("return document.body.offsetHeight")), scheme)
                    image = self.driver.execute_cdp_cmd("Page.captureScreenshot", {})["data"]
                    Path(folder, f"{name}-{size[0]}-{scheme}.png").write_bytes(
                        base64.b64decode(image))
