import zipfile

import pytest
from browsing import press, settle, texts, tile
from invented import MAKERS, MARKUP, crowded, invented

from hustings.forecasts import exports
from hustings.report import page

# Words and numbers in tables or labels that run over two lines, and whatever is too wide.
MISFITS = """() => {
    for (const folded of document.querySelectorAll("details")) folded.open = true;
    const faults = [], range = document.createRange();
    const tables = document.querySelectorAll("table, .scoreboard, .end");
    for (const table of [...tables].filter((each) => each.offsetParent)) {
        const walker = document.createTreeWalker(table, NodeFilter.SHOW_TEXT);
        for (let node; (node = walker.nextNode()); ) {
            for (const word of node.data.matchAll(/[\\p{L}\\d](?:[\\p{L}\\d.,%]|\\u2013\\d)*/gu)) {
                range.setStart(node, word.index);
                range.setEnd(node, word.index + word[0].length);
                const lines = new Set([...range.getClientRects()].map(({top}) => top));
                if (lines.size > 1) faults.push(word[0]);
            }
        }
    }
    const { scrollWidth, clientWidth } = document.documentElement;
    return scrollWidth > clientWidth ? [...faults, `${scrollWidth} px wide`] : faults;
}"""


def serious_findings(tab, axe):
    tab.evaluate(axe)
    found = tab.evaluate("axe.run({resultTypes: ['violations']})")["violations"]
    return [
        (fault["id"], fault["nodes"][0]["html"], fault["nodes"][0]["failureSummary"])
        for fault in found
        if fault["impact"] in ("serious", "critical") or fault["id"] == "heading-order"
    ]


@pytest.mark.parametrize("kind", MAKERS)
def test_fits_a_small_phone_and_a_desktop_with_no_word_split(visit, kind):
    tab = visit(kind)
    for width in (1280, 820, 390, 320):
        tab.set_viewport_size({"width": width, "height": 800})
        assert (width, tab.evaluate(MISFITS)) == (width, [])


@pytest.mark.parametrize(
    ("kind", "address", "width"),
    [
        ("college", "", 375),
        ("governors", "", 1280),
        ("third contender", "#given=east:ind,north:gold", 1280),
        ("two rounds", "", 375),
        ("primary", "", 1280),
        ("commons", "#coalition=red,gold&given=national:blue,x:y", 375),
        ("average", "", 1280),
        ("night", "", 375),
    ],
)
def test_axe_finds_nothing_serious(visit, axe, kind, address, width):
    assert serious_findings(visit(kind, address, width=width), axe) == []


def test_on_a_small_phone_a_name_has_its_own_line_above_its_figures(visit):
    name = visit("three-way", width=320).locator("#result tbody th").first.bounding_box()
    assert name["width"] > 250
    assert name["height"] < 30


@pytest.mark.slow
def test_long_names_stay_whole_and_level_at_the_top_and_beside_their_lines(visit):
    names = {"blue": "María O’Connell-Vásquez", "gold": "Tim Featherstonehaugh", "green": "Li Wu"}
    parties = {key: {"candidate": name} for key, name in names.items()}
    tab = visit(None, html=page(crowded({"blue": 33, "gold": 31, "green": 28}, parties=parties)))
    for width in (1280, 390, 320):
        tab.set_viewport_size({"width": width, "height": 800})
        assert tab.evaluate(MISFITS) == []
        assert tab.evaluate("all('.end').every((end) => end.scrollHeight <= end.clientHeight + 2)")
        first, second, _ = (each.bounding_box()["y"] for each in tab.locator(".figure").all())
        assert first == second
    axis, row = (tab.locator(f"#result {part}").last for part in (".axis", "tbody tr"))
    assert axis.bounding_box()["y"] > row.bounding_box()["y"]


@pytest.mark.slow
def test_without_scripts_every_link_to_a_section_leads_somewhere(visit):
    tab = visit("parliament", scripts=False)
    links = [link.get_attribute("href") for link in tab.locator("nav a:visible").all()]
    assert len(links) > 5
    assert [link for link in links if not tab.is_visible(link)] == []


def test_a_newsrooms_dark_style_is_applied_and_legible(visit, axe):
    colours = {"text": "#f0f0f0", "background": "#15181c", "parties": {"gold": "#ffd700"}}
    style = {"name": "The Courier", "colours": colours, "fonts": {"headline": "Courier New"}}
    tab = visit(None, "#given=east:blue", html=page(invented("council"), style=style))
    assert tab.inner_text(".masthead") == "The Courier"
    look = "[getComputedStyle(one('h1')).fontFamily, getComputedStyle(all('.side')[1]).color]"
    assert tab.evaluate(look) == ['"Courier New"', "rgb(255, 215, 0)"]
    assert serious_findings(tab, axe) == []


def test_the_script_speaks_the_newsrooms_language(visit):
    words = {"format": {"percent": "{number} %", "decimal": ","}, "race": {"given": "Acquis"}}
    html = page(invented("council"), style={"language": "fr", "words": words})
    tab = visit(None, "#given=east:blue", html=html)
    assert tab.inner_text(f"{tile('council', 'east')} .odds") == "Acquis"
    assert all(figure.endswith(" %") for figure in texts(tab, ".figure"))
    assert "." not in "".join(texts(tab, ".lead"))


def test_an_embedded_section_stands_alone_and_sizes_its_frame(visit, tmp_path):
    tab, host = visit("council"), tmp_path / "host.html"
    host.write_text(
        """<!doctype html><meta charset="utf-8">
        <iframe src="index.html#section=seats" style="width: 100%; border: 0"></iframe><script>
        onmessage = ({data}) => (document.querySelector("iframe").height = data.hustingsHeight);
        </script>"""
    )
    tab.goto(host.as_uri())
    frame, heights = tab.frames[1], []
    for width in (1280, 390):
        tab.set_viewport_size({"width": width, "height": 800})
        fits = f"innerWidth <= {width} && Math.abs(document.body.offsetHeight - innerHeight) <= 1"
        frame.wait_for_function(f"() => {fits}")
        heights.append(frame.evaluate("innerHeight"))
    assert 300 < heights[0] < heights[1]
    assert frame.evaluate("all('main > [id]:not([hidden])').map(({id}) => id)") == ["seats"]


def test_the_keyboard_works_the_map_and_the_charts(visit):
    tab = visit("college")
    assert tab.locator(".map [tabindex='0']").count() == 1
    tab.focus(tile("college", "OH"))
    for key in ("ArrowRight", "Enter"):
        tab.keyboard.press(key)
    settle(tab)
    assert texts(tab, "#picks a") == ["Pennsylvania: Clinton"]
    tab.focus("#campaign .plot")
    tab.keyboard.press("ArrowLeft")
    assert tab.text_content("#campaign .cursor").startswith("Oct. 24: Clinton")


@pytest.mark.parametrize(
    ("kind", "searches"),
    [
        (
            "college",
            {"ID": "ID", "NE2": "NE-2", "Nebraska’s 2nd district": "NE-2", "Washington DC": "DC"},
        ),
        (
            "house",
            {
                "PA-7": "PA-07",
                "nebraska's 2nd district": "NE-02",
                "Maine’s second congressional district": "ME-02",
                "Don Young": "AK-01",
                "O’Halleran": "AZ-01",
            },
        ),
        ("commons", {"st. mary's": "d7", "hills 31": "d31"}),
    ],
)
def test_search_finds_a_race_as_readers_type_it(visit, kind, searches):
    tab = visit(kind)
    for typed, code in searches.items():
        tab.fill("#search", typed)
        rows = tab.locator(".findable tbody tr:not([hidden])")
        assert (typed, rows.evaluate_all("rows => rows.map((r) => r.dataset.code)")) == (
            typed,
            [code],
        )


def test_a_long_table_is_folded_until_asked_for(visit):
    tab, rows = visit("college"), "#standings tbody tr:visible"
    assert tab.locator(rows).count() == 25
    assert tab.is_visible(".tipping")
    press(tab, "#more")
    assert tab.locator(rows).count() == 56


def test_it_reads_without_scripts(visit):
    tab = visit("college", scripts=False)
    assert tab.locator("#standings tbody tr:visible").count() == 56
    assert tab.is_visible("#campaign svg")
    assert tab.locator(".controls:visible, .hint:visible, button:enabled:visible").count() == 0
    tab.click("#standings a:text-is('Florida')")
    assert tab.locator(".panel:visible h3").all_text_contents() == ["Florida"]


def test_markup_in_names_stays_text(visit):
    tab = visit("markup")
    press(tab, ".tile[data-place='0']")
    tab.reload()
    settle(tab)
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
