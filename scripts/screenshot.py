"""Make the README's pictures of two pages. Needs Chromium on PATH, and the public data."""

import shutil
import sys
from pathlib import Path

from playwright.sync_api import sync_playwright

import hustings

FOLDER = Path(__file__).parents[1] / "docs" / "images"
PICTURES = {"page.png": "us-president-2016", "parliament.png": "de-bundestag-2025"}
SIZE = {"width": 1120, "height": 1200}
QUIET = ["--disable-background-networking", "--disable-component-update", "--disable-quic"]


def main():
    chromium = shutil.which("chromium") or sys.exit("Install Chromium, and put it on PATH.")
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=chromium, args=QUIET)
        for name, election in PICTURES.items():
            tab = browser.new_page(viewport=SIZE)
            tab.set_content(hustings.report.page(hustings.forecast(election), tables={}))
            tab.screenshot(path=FOLDER / name)
            print(f"Wrote {name}, {(FOLDER / name).stat().st_size // 1000} kB.")


if __name__ == "__main__":
    main()
