"""Debian's Firefox behind the few calls of Playwright's that the tests of links need.

Playwright sends commands that only the newest Firefox knows. Marionette is Mozilla's own driver.
"""

import socket
from contextlib import contextmanager

from marionette_driver import By, Wait
from marionette_driver.marionette import Marionette

PATIENCE = 60


@contextmanager
def launched(path, folder):
    with socket.create_server(("127.0.0.1", 0)) as spare:
        port = spare.getsockname()[1]
    driver = Marionette(
        bin=path, port=port, headless=True, workspace=str(folder), gecko_log=str(folder / "log")
    )
    try:
        driver.start_session()
        driver.timeout.script = PATIENCE
        yield Tab(driver)
    finally:
        driver.cleanup()


class Tab:
    def __init__(self, driver):
        self.driver = driver

    def goto(self, url):
        self.driver.navigate("about:blank")
        self.driver.navigate(url)

    def reload(self):
        self.driver.refresh()

    def evaluate(self, function, argument=None):
        script = f"return ({function})(arguments[0])"
        return self.driver.execute_script(script, [argument], sandbox=None)

    def wait_for_selector(self, selector):
        Wait(self.driver, PATIENCE).until(lambda _: self._find(selector))

    def click(self, selector):
        self._find(selector)[0].click()

    def select_option(self, selector, value):
        self.click(f"{selector} [value='{value}']")

    def _find(self, selector):
        return self.driver.find_elements(By.CSS_SELECTOR, selector)
