#!/usr/bin/python3
"""browser_test.py BIN_DIR [TEST...]: drives the inspector's page in a headless Chromium.

BIN_DIR has inspect-subject and weft. It needs chromium, chromium-driver and python3-selenium.
"""

import os
import shutil
import subprocess
import sys
import tempfile
import unittest
from collections.abc import Callable
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

from selenium import webdriver
from selenium.common import exceptions
from selenium.webdriver.support import wait

MARKUP = "<img src=x onerror=\"alert('x')\"><b>&amp;"
ENTER, ESCAPE, LEFT, CONTROL = "\ue007", "\ue00c", "\ue012", "\ue009"
SELECT_ALL = f"{CONTROL}a\ue000"
PATIENCE_SECONDS = 30


def start_browser() -> Any:
    options = webdriver.ChromeOptions()
    options.binary_location = shutil.which("chromium") or sys.exit("install chromium")
    flags = "headless disable-gpu disable-quic no-first-run disable-background-networking "
    flags += "disable-component-update disable-sync disable-dev-shm-usage window-size=1280,800"
    for flag in flags.split() + ["no-sandbox"] * (os.geteuid() == 0):
        options.add_argument(f"--{flag}")
    options.set_capability("goog:loggingPrefs", {"browser": "ALL"})
    driver = shutil.which("chromedriver") or sys.exit("install chromium-driver")
    return webdriver.Chrome(service=webdriver.chrome.service.Service(driver), options=options)


class Page(unittest.TestCase):
    programs: Path
    browser: Any
    server: "subprocess.Popen[str]"

    @classmethod
    def setUpClass(cls) -> None:
        cls.browser = start_browser()
        cls.addClassCleanup(cls.browser.quit)

    def tearDown(self) -> None:
        faults = [line for line in self.browser.get_log("browser") if line["source"] != "network"]
        self.browser.get("about:blank")
        self.assertEqual(faults, [])

    def launch(self, program: str, *arguments: object, token: str = "") -> str:
        """Starts a server, and returns the address that it prints."""
        environment = {**os.environ, "WEFT_TOKEN": token}
        if not token:
            del environment["WEFT_TOKEN"]
        command = [str(self.programs / program), *map(str, arguments)]
        server = subprocess.Popen(command, stdout=subprocess.PIPE, text=True, env=environment)
        self.enterContext(server)
        self.addCleanup(server.kill)
        self.server = server
        assert server.stdout
        return server.stdout.readline().strip()

    def open(self, choices: str = "", ships: int = 200) -> str:
        address = self.launch("inspect-subject", 0, ships, token="sesame")
        self.browser.get(f"{address}&{choices}")
        return address

    def until(self, condition: Callable[[], Any], what: str = "") -> Any:
        gone = [exceptions.StaleElementReferenceException]
        waiting = wait.WebDriverWait(self.browser, PATIENCE_SECONDS, 0.03, gone)
        try:
            return waiting.until(lambda _: condition())
        except exceptions.TimeoutException:
            self.fail(f"waited for {what}; the page has:\n{self.text('body')}")

    def find(self, selector: str) -> Any:
        return self.until(lambda: self.browser.find_element("css selector", selector), selector)

    def text(self, selector: str) -> str:
        """An element's text, or a field's value; empty if there is none."""
        script = "const found = document.querySelector(arguments[0]);"
        script += "return found?.matches('input') ? found.value : found?.innerText ?? ''"
        return str(self.browser.execute_script(script, selector))

    def see(self, selector: str, text: str) -> None:
        self.until(lambda: text in self.text(selector), f"{text!r} in {selector}")

    def click_link(self, text: str) -> None:
        self.until(lambda: self.browser.find_element("link text", text).click() or True, text)

    def tick(self) -> int:
        return int(self.text("#tick").removeprefix("Tick ").replace(",", "") or -1)

    def let_ticks_pass(self) -> None:
        later = self.tick() + 15
        self.until(lambda: self.tick() > later, "more ticks")

    def pick_beacon(self) -> None:
        self.see("#caption", "entities")
        self.find("canvas").click()
        self.see("aside h2", "beacon")

    def test_finds_an_entity_from_the_picture_and_follows_its_links(self) -> None:
        self.open("at=0_0_400", ships=200_000)
        self.see("#caption", "A sample")
        self.assertNotIn("token", self.browser.current_url)
        painted = """const canvas = document.querySelector('canvas');
            const x = canvas.width / 2, y = canvas.height / 2;
            return canvas.getContext('2d').getImageData(x + 2, y + 2, 1, 1).data[3] === 255"""
        self.find("canvas").send_keys("+" * 8)
        self.see("#caption", "1 of 200,002 entities")
        self.until(lambda: self.browser.execute_script(painted), "the beacon's dot")
        self.pick_beacon()
        self.assertEqual(self.text('[data-field="Stats.serial"]'), "18446744073709551614")
        self.browser.refresh()
        self.see("aside h2", "beacon")
        self.click_link("Flagship")
        self.see("aside .elements", "25")

    def test_pauses_steps_and_scrubs_back(self) -> None:
        self.open("at=0_0_400")
        self.pick_beacon()
        self.find("#pause").click()
        self.see("#mode", "paused")
        first = self.tick()
        self.find("#history").click()
        for steps in (1, 2, 3):
            self.find("#step").click()
            self.see("#tick", f"Tick {first + steps}")
        self.see('[data-field="Stats.age"]', str(first + 3))
        self.find("#scrub").send_keys(LEFT)
        self.see("#tick", f"Tick {first + 2}")
        self.see("#mode", "past")
        self.see('aside [data-key="age"]', f"was {first + 1}")
        self.see('aside [data-key="age"] .value', str(first + 2))
        self.click_link("Changes")
        self.see("main", "Stats.age 201")
        self.find("#pause").click()
        self.see("#mode", "running")
        self.let_ticks_pass()

    def test_edits_a_field_that_updates_do_not_disturb(self) -> None:
        self.open("at=0_0_400")
        self.pick_beacon()
        age = self.find('[data-field="Stats.age"]')
        age.send_keys(SELECT_ALL, "many")
        self.let_ticks_pass()
        self.assertEqual(self.browser.switch_to.active_element, age)
        self.assertEqual(age.get_property("value"), "many")
        age.send_keys(ENTER)
        self.see("aside .mistake", "age")
        age.send_keys(ESCAPE)
        self.until(lambda: age.get_property("value").isdigit(), "the live value")
        self.find('[data-field="Stats.serial"]').send_keys(SELECT_ALL, "9007199254740993", ENTER)
        self.until(lambda: self.browser.switch_to.active_element.tag_name == "section", "the edit")
        self.browser.refresh()
        self.see('[data-field="Stats.serial"]', "9007199254740993")

    def test_survives_a_restart_of_the_server(self) -> None:
        port = urlsplit(self.open("view=entities&with=hostile")).port
        self.see("#total", "50 entities")
        self.server.kill()
        self.see("#banner", "Disconnected")
        self.launch("inspect-subject", port, 40, token="another")
        self.see("#total", "10 entities")
        self.until(lambda: not self.find("#banner").is_displayed(), "the banner to go")
        self.find('[data-key="unlock"]').click()
        self.find("#token").send_keys("another", ENTER)
        self.until(self.find("#pause").is_enabled, "control")
        self.find("#pause").click()
        self.see("#mode", "paused")

    def test_shows_markup_as_text_in_every_view_and_loads_nothing_else(self) -> None:
        address = self.open()
        self.see("#caption", "entities")
        self.find("body").send_keys("/")
        self.until(lambda: self.browser.switch_to.active_element.tag_name == "input", "the focus")
        self.browser.switch_to.active_element.send_keys("onerror")
        self.see("#total", "1 entity")
        self.click_link(MARKUP)
        self.see("aside h2", MARKUP)
        for view in ("Storage", "Schedule", "Rooms", "Entities"):
            self.click_link(view)
            self.see(f"main.{view.lower()}", MARKUP)
            self.assertEqual(self.browser.find_elements("css selector", "b, [onerror]"), [])
        loaded = "return performance.getEntriesByType('resource').map((each) => each.name)"
        hosts = {urlsplit(name).netloc for name in self.browser.execute_script(loaded)}
        self.assertEqual(hosts, {urlsplit(address).netloc})

    def test_a_read_only_page_offers_no_control_and_fits_a_phone(self) -> None:
        self.browser.get(self.launch("inspect-subject", 0, 0) + "#at=0_0_400")
        self.browser.set_window_size(390, 800)
        self.addCleanup(self.browser.set_window_size, 1280, 800)
        self.pick_beacon()
        self.see("footer", "read-only")
        self.assertFalse(self.find("#pause").is_enabled())
        self.assertEqual(self.browser.find_elements("css selector", "aside input"), [])
        overflow = "return document.documentElement.scrollWidth - innerWidth"
        self.assertLessEqual(self.browser.execute_script(overflow), 0)

    def test_weft_open_shows_the_differences_between_two_saves(self) -> None:
        folder = Path(self.enterContext(tempfile.TemporaryDirectory()))
        for ticks in ("1", "3"):
            subprocess.run(
                [self.programs / "inspect-subject", ticks, "5", folder / ticks], check=True
            )
        self.browser.get(self.launch("weft", "open", "--port", 0, folder / "1", folder / "3"))
        self.see("main", "Stats.age 6")
        self.click_link("0x100000001")
        self.see('aside [data-key="age"]', "was 1")
        self.click_link("World")
        self.see("#caption", "All 7 entities")
        self.server.terminate()
        self.assertEqual(self.server.wait(), 0)


if __name__ == "__main__":
    if len(sys.argv) < 2:
        sys.exit(__doc__)
    Page.programs = Path(sys.argv.pop(1))
    unittest.main()
