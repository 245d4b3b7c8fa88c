import datetime as dt
from pathlib import Path

import pytest


def day(offset):
    return dt.date.today() + dt.timedelta(days=offset)


@pytest.mark.sweep
@pytest.mark.parametrize("others", [0, 1])
@pytest.mark.parametrize("form", [[], ["--json"]])
def test_a_poll_under_embargo_is_in_no_output(run, tmp_path, monkeypatch, others, form):
    monkeypatch.chdir(tmp_path)
    Path("mayor.toml").write_text(
        f'name = "mayor"\ndate = {day(60)}\nparties = {{ blue.name = "Blue", gold.name = "Gold" }}'
        "\n[races.mayor]"
    )
    rows = [f"Hush,{day(-2)},{day(3)},600,51,41", *[f"Ash,{day(-9)},{day(0)},600,45,44"] * others]
    Path("sheet.csv").write_text("\n".join(["pollster,date,published,n,blue,gold", *rows]))
    status, out, err = run("polls", "sheet.csv", "--election", "mayor.toml", "--out", "out", *form)
    everything = "".join([out, err, *(file.read_text() for file in Path("out").iterdir())])
    assert status == 0
    assert "hush" not in everything.lower()
    assert "not yet published" in out
    assert ("Ash" in out) == bool(others)
