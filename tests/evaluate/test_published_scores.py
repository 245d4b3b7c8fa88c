"""The scores that the manual publishes are those of today's code and vintages."""

import re
from pathlib import Path

import pytest

from hustings import evaluate

PAGE = (Path(__file__).parents[2] / "docs" / "accuracy.md").read_text("utf-8")
GOALS = {
    "President 2008-2020": [f"us-president-{year}" for year in (2008, 2012, 2016, 2020)],
    "Senate 2018": ["us-senate-2018"],
    "Senate 2024": ["us-senate-2024"],
    "Governors 2018": ["us-governor-2018"],
    "House 2018": ["us-house-2018"],
}


@pytest.mark.parametrize("goal", GOALS)
def test_a_published_brier_score(goal, data_folder):
    published = float(re.search(rf"\| {goal}, Brier \| ([\d.]+) ", PAGE)[1])
    scores = evaluate.backtest(GOALS[goal], peers=False, progress=False).scores
    assert scores["brier"].mean() == pytest.approx(published, abs=1e-4)
