"""What the tests do in a browser."""

import re

from invented import invented


def settle(tab):
    tab.wait_for_selector("body[aria-busy=false]")


def tile(kind, race):
    return f".tile[data-place='{list(invented(kind).election.races).index(race)}']"


def link(winners):
    return "#given=" + ",".join(f"{race}:{side}" for race, side in winners.items())


def numbers(text):
    return [float(found) for found in re.findall(r"\d+(?:\.\d+)?", text.replace(",", ""))]


def texts(tab, selector):
    found = "(css) => [...document.querySelectorAll(css)].map((node) => node.textContent)"
    return tab.evaluate(found, selector)


def press(tab, selector):
    tab.click(selector)
    settle(tab)
