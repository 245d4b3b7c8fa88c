"""A reader's what-ifs in Chromium: the CPU time of the page's main thread, which a busy machine
barely changes. A tap is timed from the picks to the next frame, once the page is idle, and is the
median of five. A link is the whole of opening the page at those picks, less opening it plain.
"""

import shutil
import statistics
import tempfile
from pathlib import Path

from playwright.sync_api import sync_playwright

import hustings
from hustings.report import page

FRAME = "new Promise((done) => requestAnimationFrame(() => setTimeout(done)))"
TAP = f"(picks) => go('given', picks).then(() => {FRAME})"


def toss_ups(forecast, count):
    favourites = forecast.races.query("win > 0.5 and race != 'US'").nsmallest(count, "win")
    return favourites[["race", "party"]].to_numpy().tolist()


def cases():
    president, house = map(hustings.forecast, ("us-president-2016", "us-house-2018"))
    midwest = [[state, "rep"] for state in ("WI", "MI", "PA")]
    yield president, {"WI, MI and PA to Trump": midwest, "Texas to Clinton": [["TX", "dem"]]}
    yield house, {"eleven toss-ups": toss_ups(house, 11)}
    upsets = [["national", "afd"], ["linke", "misses"], ["fdp", "clears"], ["bsw", "clears"]]
    yield hustings.forecast("de-bundestag-2025"), {"four upsets": upsets}


def opened(browser, url):
    """The tab once it shows its address, and a function that gives its CPU seconds so far."""
    tab = browser.new_page()
    tools = tab.context.new_cdp_session(tab)
    tools.send("Performance.enable", {"timeDomain": "threadTicks"})

    def spent():
        metrics = tools.send("Performance.getMetrics")["metrics"]
        return next(each["value"] for each in metrics if each["name"] == "TaskDuration")

    tab.goto(url)
    tab.evaluate(f"showAddress().then(() => {FRAME})")
    return tab, spent


def measure(browser, url, picks):
    tab, spent = opened(browser, f"{url}#given={','.join(map(':'.join, picks))}")
    linked = spent()
    tab.close()
    tab, spent = opened(browser, url)
    plain, taps = spent(), []
    tab.wait_for_timeout(3000)
    for _ in range(5):
        tab.evaluate(TAP, [])
        start = spent()
        tab.evaluate(TAP, picks)
        taps.append(spent() - start)
    tap, status = statistics.median(taps), tab.inner_text("#status")
    tab.close()
    return f"tap {tap:.2f} s (the first {taps[0]:.2f}), link {linked - plain:.2f} s. {status}"


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder, sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        file = Path(folder, "index.html")
        for forecast, what_ifs in cases():
            file.write_text(page(forecast, tables={}), encoding="utf-8")
            for name, picks in what_ifs.items():
                print(f"{forecast.election.name}, {name}: {measure(browser, file.as_uri(), picks)}")
