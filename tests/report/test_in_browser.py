import json
import re
import zipfile

import numpy as np
import pytest
from invented import MAKERS, MARKUP, invented

from hustings.charts.content.standings import is_decided, standings
from hustings.forecasts import exports
from hustings.report.words import outlook, verdict

SHOWN = """() => JSON.stringify([...document.querySelectorAll("main *")].map((node) => [
    node.children.length ? "" : node.textContent, node.getAttribute("class") || "",
    node.dataset.rating, node.title, node.ariaPressed, node.style.height, node.style.flexGrow,
    node.style.getPropertyValue("--m"), node.hidden]))"""


def place(kind, race):
    return list(invented(kind).election.races).index(race)


def settle(tab):
    tab.wait_for_selector("body[aria-busy=false]")


def give(tab, kind, winners):
    for race, side in winners.items():
        tile = tab.locator(f".tile[data-place='{place(kind, race)}']")
        for _ in range(1 + invented(kind).election.sides.index(side)):
            tile.dispatch_event("click")
            settle(tab)


def numbers(text):
    return [float(found) for found in re.findall(r"\d+(?:\.\d+)?", text.replace(",", ""))]


def texts(tab, selector):
    return tab.locator(selector).all_text_contents()


def serious_findings(tab, axe):
    tab.evaluate(axe)
    found = tab.evaluate("axe.run({resultTypes: ['violations']})")["violations"]
    return [
        (fault["id"], fault["nodes"][0]["html"], fault["nodes"][0]["failureSummary"])
        for fault in found
        if fault["impact"] in ("serious", "critical")
    ]


@pytest.mark.parametrize("kind", MAKERS)
def test_fits_a_small_phone_and_a_desktop(visit, kind):
    tab = visit(kind)
    for width in (1200, 820, 340):
        tab.set_viewport_size({"width": width, "height": 800})
        assert tab.evaluate("document.documentElement.scrollWidth") == width


@pytest.mark.parametrize(
    ("kind", "width"), [("college", 375), ("governors", 1200), ("one race", 375), ("house", 1200)]
)
def test_axe_finds_nothing_serious(visit, axe, kind, width):
    assert serious_findings(visit(kind, width=width), axe) == []


def test_axe_finds_nothing_serious_in_a_what_if(visit, axe):
    tab = visit("council")
    give(tab, "council", {"east": "blue", "north": "gold"})
    assert serious_findings(tab, axe) == []


def closest(kind, side):
    table = standings(invented(kind)).drop("US")
    return {table["margin"].abs().idxmin(): side}


@pytest.mark.parametrize(
    ("kind", "winners"),
    [
        ("college", {"PA": "rep"}),
        ("college", {"FL": "dem", "ME-2": "rep"}),
        ("what-if", {"FL": "rep"}),
        ("senate", "dem"),
        ("governors", {"NC": "rep"}),
        ("house", "rep"),
        ("council", {"east": "blue"}),
    ],
)
def test_a_click_gives_the_librarys_answer(visit, kind, winners):
    winners = closest(kind, winners) if isinstance(winners, str) else winners
    tab, answer = visit(kind), invented(kind).given(winners)
    give(tab, kind, winners)
    matching = numbers(tab.inner_text("#status").split("From the")[1])[0]
    error = 4 * np.sqrt(1 / matching + 1 / answer.draw_count)

    outcome, spreads = answer.outcome[:2], answer.joint.seats.std(axis=0)
    figures = [numbers(text)[0] for text in texts(tab, ".figure")]
    if answer.election.counting.control:
        assert figures == pytest.approx(100 * outcome["win"], abs=1 + 50 * error)
        figures = [numbers(text)[0] for text in texts(tab, ".expected")]
    assert figures == pytest.approx(outcome["seats"], abs=0.5 + spreads.max() * error)

    for mean, row in zip(outcome["seats"], tab.locator(".seat-bars").all(), strict=True):
        heights = row.evaluate("row => [...row.children].map((i) => parseFloat(i.style.height))")
        low, width = (int(row.get_attribute(f"data-{key}")) for key in ("low", "width"))
        drawn = np.average(low - 0.5 + width * (np.arange(len(heights)) + 0.5), weights=heights)
        assert drawn == pytest.approx(mean, abs=1 + spreads.max() * error)

    table = standings(answer).drop("US").set_index("place")
    sds = 200 * answer.races["sd"].to_numpy()[::2]
    rows = tab.locator("#standings tbody tr").evaluate_all(
        """rows => rows.map((row) => [Number(row.dataset.place),
            ...[".ahead", ".odds", ".lead"].map((part) => row.querySelector(part).textContent)])"""
    )
    margins = []
    for at, ahead, odds, lead in rows:
        race = table.loc[at]
        if race["fixed"]:
            assert (ahead, odds) == (race["favourite"], race["chance"])
        else:
            win = numbers(odds)[0] if ahead == race["first"] else 100 - numbers(odds)[0]
            assert win == pytest.approx(100 * race["win"], abs=1 + 50 * error)
        if race["fixed"] != "settled":
            size = 0 if lead == "Even" else numbers(lead)[-1]
            margins.append(size if lead.startswith(race["first"]) else -size)
            assert margins[-1] == pytest.approx(100 * race["margin"], abs=0.5 + 2 * sds[at] * error)
    assert margins == sorted(margins, reverse=True)
    assert sum(map(int, texts(tab, "[data-count]"))) == table["seats"].sum()


def test_the_tipping_point_follows_the_new_order(visit):
    tab = visit("college")
    give(tab, "college", {"PA": "rep", "FL": "rep"})
    running = sorted(int(text) for text in texts(tab, ".running"))
    assert running[-1] == 538
    assert texts(tab, ".tipping .running") == [str(min(n for n in running if n >= 270))]
    assert tab.inner_text("#counted-for") == "Trump"


@pytest.mark.parametrize("kind", ["college", "senate"])
def test_clearing_restores_the_page(visit, kind):
    tab = visit(kind)
    before = tab.evaluate(SHOWN)
    give(tab, kind, closest(kind, "rep"))
    assert tab.evaluate(SHOWN) != before
    assert tab.is_visible(".kicker mark")
    tab.click("#clear")
    settle(tab)
    assert json.loads(tab.evaluate(SHOWN)) == json.loads(before)
    assert not tab.is_visible("#tray")


def test_a_scenario_with_too_few_draws_shows_no_figures(visit):
    tab = visit("college")
    give(tab, "college", {"WY": "dem", "CA": "rep"})
    assert "too unlikely" in tab.inner_text("h1")
    assert texts(tab, ".figure") == ["?", "?"]
    assert set(texts(tab, ".tile .odds")) == {"?", "Given"}
    assert tab.locator(".live:visible, .tipping").count() == 0
    for _ in range(2):
        tab.locator("#picks button").first.click()
        settle(tab)
    assert "too unlikely" not in tab.inner_text("h1")


def test_only_a_decided_outcome_is_certain_and_in_the_librarys_words(visit):
    tab, winners = visit("council"), {"north": "blue", "south": "blue"}
    give(tab, "council", winners)
    assert "100%" not in texts(tab, ".figure")
    give(tab, "council", {"west": "blue"})
    answer = invented("council").given(winners | {"west": "blue"})
    said = verdict(answer, certain=is_decided(answer.election, standings(answer)))
    assert texts(tab, ".figure") == said.figures == ["100%", "0%"]
    assert (tab.inner_text("h1"), tab.inner_text(".standfirst")) == (said.headline, said.standfirst)


def test_settled_and_given_races_cannot_be_given_away(visit):
    assert visit("council").is_disabled(f".tile[data-place='{place('council', 'port')}']")
    assert visit("what-if").is_disabled(f".tile[data-place='{place('what-if', 'PA')}']")


def test_the_keyboard_works_the_map_and_the_charts(visit):
    tab = visit("college")
    assert tab.locator(".map [tabindex='0']").count() == 1
    tab.focus(f".tile[data-place='{place('college', 'OH')}']")
    for key in ("ArrowRight", "Enter"):
        tab.keyboard.press(key)
    settle(tab)
    assert texts(tab, "#picks button") == ["Pennsylvania: Clinton"]
    tab.keyboard.press("Space")
    settle(tab)
    assert texts(tab, "#picks button") == ["Pennsylvania: Trump"]
    tab.focus("#campaign .plot")
    tab.keyboard.press("ArrowLeft")
    assert tab.inner_text("#campaign .cursor").startswith("24 Oct: Clinton")


def test_a_row_stays_under_the_pointer_as_the_table_is_reordered(visit):
    tab = visit("college")
    chip = tab.locator(f".chip[data-place='{place('college', 'PA')}']")
    chip.scroll_into_view_if_needed()
    box = chip.bounding_box()
    for _ in range(2):
        tab.mouse.click(box["x"] + 10, box["y"] + 10)
        settle(tab)
    assert texts(tab, "#picks button") == ["Pennsylvania: Trump"]


def test_finding_one_race_among_hundreds(visit):
    tab, rows = visit("house"), "#standings tbody tr:visible"
    assert tab.locator(rows).count() == 25
    assert tab.is_visible(".tipping")
    tab.fill("#search", "alaska YOUNG")
    assert texts(tab, f"{rows} a") == ["AK-01"]
    tab.click(f"{rows} a")
    tab.wait_for_selector("#race-0")
    assert texts(tab, ".panel:visible h3") == ["Alaska at large"]
    tab.select_option("#choose", index=1)
    assert texts(tab, ".panel:visible h3") == ["Alabama 1st district"]
    tab.emulate_media(media="print")
    assert tab.locator(rows).count() == 435


def test_it_reads_without_scripts(visit):
    tab, forecast = visit("college", scripts=False), invented("college")
    assert tab.inner_text("h1") == verdict(forecast, certain=False).headline
    assert tab.locator("#standings tbody tr:visible").count() == 56
    assert tab.is_visible("#campaign svg")
    assert tab.locator(".controls:visible, .hint:visible, button:enabled:visible").count() == 0
    tab.click("#standings a:text-is('Florida')")
    assert texts(tab, ".panel:visible h3") == ["Florida"]


def test_markup_in_names_stays_text(visit):
    tab = visit("markup")
    give(tab, "markup", {f"a{MARKUP}": "blue"})
    assert tab.locator("script").count() == 2
    assert tab.locator("b:not(.tile > b, .plot > div > b)").count() == 0
    assert MARKUP in tab.title()
    for part in ("h1", "#status", "#picks", "#standings", "#polls", "#method", "#campaign"):
        assert MARKUP in tab.text_content(part)
    assert f"{{leader}}{MARKUP}" in tab.inner_text("h1")


def test_downloads_are_the_librarys_tables(visit):
    tab, tables = visit("no polls"), exports.tables(invented("no polls"))
    for name in ("races.csv", "trend.csv.zip"):
        with tab.expect_download() as started:
            tab.click(f"[download='{name}']")
        file, name = started.value.path(), name.removesuffix(".zip")
        source = zipfile.Path(file, name) if zipfile.is_zipfile(file) else file
        assert source.read_text(encoding="utf-8") == tables[name]


def test_the_script_chooses_the_librarys_headline(visit):
    pairs = [(a / 100, b / 100) for a in range(0, 101, 3) for b in range(0, min(a, 100 - a) + 1, 4)]
    chosen = visit("council").evaluate("pairs => pairs.map((pair) => outlook(...pair))", pairs)
    assert chosen == [outlook(*pair) for pair in pairs]


def test_on_a_phone_no_count_breaks_and_no_axis_label_is_covered(visit):
    tab = visit("college", width=340)
    count = tab.locator("#polls .ranges td.number").first
    lines = count.evaluate(
        """(cell) => {
            cell.textContent = "1,370";
            const range = document.createRange();
            range.selectNodeContents(cell);
            return range.getClientRects().length;
        }"""
    )
    assert lines == 1
    label = tab.locator("#standings .axis span").last
    label.scroll_into_view_if_needed()
    assert label.evaluate(
        """(label) => {
            const { right, top, bottom } = label.getBoundingClientRect();
            return document.elementFromPoint(right - 1, (top + bottom) / 2) === label;
        }"""
    )
