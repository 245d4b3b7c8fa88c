import os
import shutil
from functools import cache
from pathlib import Path

import pytest
from browsing import settle
from invented import invented

from hustings.report import page

LOCAL = ("file:", "data:")
QUIET = [
    "--disable-gpu",
    "--disable-quic",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
]


def needed(found, what):
    if not found:
        (pytest.fail if os.environ.get("CI") else pytest.skip)(f"{what} is missing")
    return found


@pytest.fixture(scope="session")
def html_of():
    # The House's tables take longer than all the rest of its page.
    return cache(lambda kind: page(invented(kind), tables={} if kind == "house" else None))


@pytest.fixture(scope="session")
def axe():
    return Path(needed(os.environ.get("HUSTINGS_AXE"), "HUSTINGS_AXE")).read_text("utf-8")


@pytest.fixture(scope="module")
def browser():
    path = needed(shutil.which("chromium"), "chromium")
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=path, args=QUIET)


@pytest.fixture(scope="module")
def firefox(tmp_path_factory):
    path = needed(shutil.which("firefox-esr"), "firefox-esr")
    from firefox import launched

    with launched(path, tmp_path_factory.mktemp("firefox")) as tab:
        yield tab


@pytest.fixture(params=[pytest.param(b, marks=pytest.mark.slow) for b in ("chromium", "firefox")])
def visit_in_each(request, html_of, tmp_path):
    """`visit`, and the same in Firefox, whose tab has only the calls in `firefox.Tab`."""
    if request.param == "chromium":
        return request.getfixturevalue("visit")
    tab, file = request.getfixturevalue("firefox"), tmp_path / "index.html"

    def visit(kind, address=""):
        file.write_text(html_of(kind), encoding="utf-8")
        tab.goto(file.as_uri() + address)
        settle(tab)
        return tab

    return visit


@pytest.fixture
def visit(browser, html_of, tmp_path):
    """Open a page from a file. Any console message or request fails the test."""
    tabs, faults, file = [], [], tmp_path / "index.html"

    def visit(kind, address="", *, width=1280, scripts=True, html=None):
        file.write_text(html or html_of(kind), encoding="utf-8")
        tab = browser.new_page(
            viewport={"width": width, "height": 800}, java_script_enabled=scripts
        )
        tab.on("console", lambda message: faults.append(message.text))
        tab.on("pageerror", lambda error: faults.append(error.message))
        tab.on("request", lambda sent: sent.url.startswith(LOCAL) or faults.append(sent.url))
        tabs.append(tab)
        tab.goto(file.as_uri() + address)
        if scripts:
            settle(tab)
        return tab

    yield visit
    for tab in tabs:
        tab.close()
    assert faults == []
