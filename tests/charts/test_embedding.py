"""A name cannot end the script that holds a chart."""

import ast
import json
import pickle
import re
from pathlib import Path

import altair as alt
import pandas as pd
import pytest
from invented import MARKUP, invented
from lxml import html

from hustings import charts
from hustings.charts.style import styled

NAME = f"{MARKUP}<!--<script> & Łódź"
DOTS = alt.Chart(pd.DataFrame({"name": [NAME]})).mark_point().encode(x="name:N")
KINDS = [DOTS, DOTS + DOTS, DOTS.facet("name:N"), DOTS | DOTS, DOTS & DOTS, alt.concat(DOTS, DOTS)]


def embedded(page):
    """The chart, as a browser would find it in the page."""
    tree = html.fromstring(page)
    assert not tree.findall(".//b")
    return json.loads(re.search(r"var spec = (.*);\n", tree.findall(".//script")[-1].text)[1])


@pytest.mark.sweep
@pytest.mark.parametrize(
    "name",
    [
        "win_chances",
        "seat_distribution",
        "seat_chart",
        "race_map",
        "race_margins",
        "margin_distribution",
        "vote_shares",
        "win_history",
        "change_causes",
        "race_trend",
        "heaviest_polls",
        "house_effects",
    ],
)
def test_a_forecasts_charts_keep_names_as_text(name):
    assert MARKUP in str(embedded(getattr(charts, name)(invented("markup")).to_html()))


@pytest.mark.parametrize("plain", KINDS, ids=lambda chart: type(chart).__name__)
def test_every_way_to_html_keeps_names_as_text(plain, tmp_path):
    chart = styled(plain).properties(title=NAME)
    chart.save(tmp_path / "chart.html")
    pages = [
        (tmp_path / "chart.html").read_text("utf-8"),
        chart.to_html(json_kwds={"sort_keys": True}),
        pickle.loads(pickle.dumps(chart)).to_html(),
    ]
    assert isinstance(chart, type(plain))
    assert [embedded(page)["title"] for page in pages] == [NAME] * 3
    assert MARKUP not in chart._repr_mimebundle_()["text/html"]
    assert alt.renderers.options == {}


@pytest.mark.slow
def test_every_chart_of_the_library_ends_in_styled():
    """Each public function returns `styled(...)`, directly or by way of the package's helpers."""
    functions = [
        node
        for file in Path(charts.__file__).parent.rglob("*.py")
        for node in ast.parse(file.read_text("utf-8")).body
        if isinstance(node, ast.FunctionDef)
    ]

    def returned(function):
        own = [step for step in function.body if not isinstance(step, ast.FunctionDef)]
        nodes = [node for step in own for node in ast.walk(step)]
        values = [node.value for node in nodes if isinstance(node, ast.Return)]
        named = {
            ast.unparse(node.targets[0]): node.value
            for node in nodes
            if isinstance(node, ast.Assign)
        }
        values = [named.get(ast.unparse(value or function), value) for value in values]
        return {
            ast.unparse(getattr(value, "func", value or function)).split(".")[-1]
            for value in values
        }

    safe = {"styled"}
    for _ in range(3):
        safe |= {each.name for each in functions if returned(each) and returned(each) <= safe}
    assert set(charts.__all__) <= safe
