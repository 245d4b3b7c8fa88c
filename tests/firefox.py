"""Debian's Firefox behind the few calls of Playwright's that the tests of links need.

Playwright sends commands that only the newest Firefox knows. These are WebDriver BiDi's oldest.
"""

import itertools
import json
import subprocess
import time
from contextlib import contextmanager

from websockets.sync.client import connect

PATIENCE = 120


def until(find):
    deadline = time.monotonic() + PATIENCE
    while not (found := find()):
        assert time.monotonic() < deadline, "Firefox is taking too long"
        time.sleep(0.1)
    return found


@contextmanager
def launched(path, profile):
    """A tab. Firefox chooses a free port, and names it in its `profile`."""
    words = [path, "--headless", "--no-remote", "--profile", profile, "--remote-debugging-port=0"]
    announced = profile / "WebDriverBiDiServer.json"
    with subprocess.Popen(words, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as process:
        try:
            server = json.loads(until(lambda: announced.exists() and announced.read_text()))
            address = f"ws://{server['ws_host']}:{server['ws_port']}/session"
            options = {"proxy": None, "max_size": None, "ping_interval": None}
            with connect(address, open_timeout=PATIENCE, **options) as socket:
                yield Tab(socket)
        finally:
            process.terminate()


class Tab:
    def __init__(self, socket):
        self.socket, self.serials = socket, itertools.count()
        self._send("session.new", capabilities={})
        self.context = self._send("browsingContext.create", type="tab")["context"]

    def goto(self, url):
        for each in ("about:blank", url):
            self._send("browsingContext.navigate", context=self.context, url=each, wait="complete")

    def reload(self):
        self._send("browsingContext.reload", context=self.context, wait="complete")

    def evaluate(self, function, argument=None):
        call = f"({function})({json.dumps(argument)})"
        answer = self._send(
            "script.evaluate",
            expression=f"Promise.resolve({call}).then((value) => JSON.stringify(value ?? null))",
            target={"context": self.context},
            awaitPromise=True,
        )
        assert answer["type"] == "success", answer
        return json.loads(answer["result"]["value"])

    def wait_for_selector(self, selector):
        until(lambda: self.evaluate("(css) => document.querySelector(css) !== null", selector))

    def click(self, selector):
        self.evaluate("(css) => document.querySelector(css).click()", selector)

    def select_option(self, selector, value):
        choose = """([css, value]) =>
            Object.assign(one(css), {value}).dispatchEvent(new Event("change"))"""
        self.evaluate(choose, [selector, value])

    def _send(self, method, **params):
        self.socket.send(json.dumps({"id": next(self.serials), "method": method, "params": params}))
        reply = json.loads(self.socket.recv(PATIENCE))
        assert reply["type"] == "success", reply
        return reply["result"]
