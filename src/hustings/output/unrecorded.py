"""Telling by their content the files of release 0.1.0, which kept no record of what it wrote.

These descriptions are of that release, and do not change when today's files do.
"""

import base64
import csv
import io
import json
import re
import tomllib
import zipfile
from functools import cached_property
from pathlib import Path

import tomli_w

_QUANTILES = "q025,q10,q50,q90,q975"
_SCORES = "brier,brier_weighted,log_score,crps,rmse,bias,cover80,cover95,energy,joint_log"
_TREND = f"race,date,party,share,sd,{_QUANTILES}\n"
_HOUSE_EFFECTS = "pollster,polls,effect,sd,q025,q975\n"
_CHART = r'<svg xmlns="http://www.w3.org/2000/svg" [^>]* class="marks" '
_POLLS = {
    "polls.csv": "id,race,pollster,start,end,published,n,population,mode,sponsor,"
    "[^,]+,[^,]+,other,source\n",
    "ledger.csv": "source,row,status,reason,id\n",
}
# For each command, how each of its files begins.
COMMANDS = {
    "forecast": {
        "index.html": r'<!doctype html>\n(<.*>\n)*<meta name="generator" content="hustings \d',
        "saved.json": r'\{"kind":"hustings forecast","format":1,',
        "forecast.json": r'\{\n "election": .*\n "as_of": .*\n "polls": \{\n  "read": ',
        "races.csv": f"race,party,candidate,win,share,sd,{_QUANTILES},name,seats,as_of\n",
        "outcome.csv": f"party,win,seats,{_QUANTILES}\n",
        "seats.csv": "party,seats,chance\n",
        "tipping_points.csv": "race,name,chance\n",
        "house_effects.csv": _HOUSE_EFFECTS,
        "trend.csv": _TREND,
        "trend_without_what_if.csv": _TREND,
        **_POLLS,
    },
    "polls": _POLLS,
    "average": {
        "average.json": r'\{\n "race": .*\n "as_of": .*\n "candidates": \{\n  "first": ',
        "average.csv": "date,first,second,margin,low,high\n",
        "house_effects.csv": _HOUSE_EFFECTS,
    },
    "night": {
        "night.json": r'\{\n "elections": \[\n(  .*\n)+ \],\n "as_of": .*\n "control": ',
        "night_control.csv": ".+,chance\n",
        "night_outcome.csv": f"election,party,win,seats,{_QUANTILES}\n",
    },
    "backtest": {
        "forecasts.csv": "forecaster,office,election,days,date,race,.*,contested,measured\n",
        "horizons.csv": "election,days,date(,reached,polls,races_polled,newest,dated.*)?\n",
        "scores.csv": f"forecaster,office,election,days,races,{_SCORES}\n",
        "means.csv": f"forecaster,office,days,elections,{_SCORES}\n",
        "intervals.csv": "forecaster,office,days,score,elections,mean,se,low,high\n",
        "comparisons.csv": "forecaster,office,days,score,elections,better,ours,theirs,.*,p\n",
        "coverage.csv": "office,election,days,level,races,covered,low,high,as_low\n",
        "seats.csv": "election,days,party,actual,seats,.*,energy,joint_log\n",
        "calibration.csv": "forecaster,office,days,low,high,races,chance,won\n",
        "calibration.svg": _CHART,
        "coverage.svg": _CHART,
        "brier_by_horizon.svg": _CHART,
        "rmse_by_horizon.svg": _CHART,
    },
    "check": {
        **{
            f"by_{group}.csv": f"{group},polls,mean,scatter,beyond,tilt,flag\n"
            for group in ("pollster", "mode", "population", "week")
        },
        "residuals.csv": "id,race,pollster,start,end,n,population,mode,week,share,predicted,z\n",
        "residuals.svg": _CHART,
    },
    "pollsters": {"pollsters.csv": "pollster,polls,races,first_year,last_year,.*,herds\n"},
}
NAMES = frozenset(name for files in COMMANDS.values() for name in files)
_OPENING_BYTES = 8192
_DOWNLOAD = re.compile(r'<a download="([^"]+)" href="data:[^,"]+,([^"]*)"')
_UNREADABLE = (ValueError, LookupError, RecursionError, csv.Error, zipfile.BadZipFile)


class UnrecordedFolder:
    def __init__(self, folder: Path) -> None:
        self._folder = folder

    def recognises(self, name: str) -> bool:
        """Whether the file looks as a command wrote it, and lies beside another from that command.

        One that lies alone is a copy that somebody chose to keep, or a lookalike.
        """
        if name.endswith(".toml"):
            return self._holds_fitted_parameters(name)
        return any(self._wrote(command, name) for command in COMMANDS)

    def shows_edit(self, name: str) -> bool:
        """Whether a recognised file disagrees with those that were written with it."""
        try:
            if name == "polls.csv" and not self._polls_fit_the_ledger():
                return True
            if name == "average.csv" and self._wrote("average", "average.json"):
                days = json.loads(self._text("average.json"))["trend"]
                listed = [[str(cell) for cell in day.values()] for day in days]
                return _cells(self._text(name))[1:] != listed
            return self._differs_from_page(name) and not self._rewritten_since_page(name)
        except _UNREADABLE:
            return True

    def _wrote(self, command: str, name: str) -> bool:
        files = COMMANDS[command]
        found = {each for each, start in files.items() if re.match(start, self._opening(each))}
        # The two poll tables and the house effects come from several commands.
        others = found - {name} - ({*_POLLS, "house_effects.csv"} if command != "polls" else set())
        return name in found and (bool(others) or len(files) == 1)

    def _holds_fitted_parameters(self, name: str) -> bool:
        try:
            text = self._text(name)
            document = tomllib.loads(text)
        except _UNREADABLE:
            return False
        # A comment, or any other layout, is a person's.
        return {"fitted_on", "uncertainty"} <= set(document) and tomli_w.dumps(document) == text

    def _polls_fit_the_ledger(self) -> bool:
        if not re.match(_POLLS["ledger.csv"], self._opening("ledger.csv")):
            return True
        used = {row[4] for row in _cells(self._text("ledger.csv")) if row[2] == "used"}
        return sorted(used) == sorted(row[0] for row in _cells(self._text("polls.csv"))[1:])

    def _differs_from_page(self, name: str) -> bool:
        if name not in self._page_tables or not (self._folder / name).is_file():
            return False
        return _comparable(self._text(name)) != _comparable(self._page_tables[name])

    def _rewritten_since_page(self, name: str) -> bool:
        """Whether `hustings polls` or `average` has since put its own table of this name here."""
        if name in _POLLS:
            return all(map(self._differs_from_page, _POLLS))
        return self._wrote("average", name)

    @cached_property
    def _page_tables(self) -> dict[str, str]:
        """The page offers a copy of each table for download, zipped if it is large."""
        if not self._wrote("forecast", "index.html"):
            return {}
        tables = {}
        for name, encoded in _DOWNLOAD.findall(self._text("index.html")):
            content, table = base64.b64decode(encoded), name.removesuffix(".zip")
            if table != name:
                content = zipfile.ZipFile(io.BytesIO(content)).read(table)
            tables[table] = content.decode()
        return tables

    def _opening(self, name: str) -> str:
        if not (self._folder / name).is_file():
            return ""
        with (self._folder / name).open(encoding="utf-8", errors="replace") as stream:
            return stream.read(_OPENING_BYTES)

    def _text(self, name: str) -> str:
        return (self._folder / name).read_text(encoding="utf-8")


def _cells(text: str) -> list[list[str]]:
    return [row for row in csv.reader(io.StringIO(text, newline=None)) if row]


def _comparable(text: str) -> list[list[str]]:
    """The page shortens a `source` that is a web address, and `polls` writes 800.0 as 800."""
    rows = _cells(text)
    source = rows[0].index("source") if "source" in rows[0] else None
    return [[_rounded(cell) for place, cell in enumerate(row) if place != source] for row in rows]


def _rounded(cell: str) -> str:
    try:
        return f"{float(cell):.6f}"
    except ValueError:
        return cell
