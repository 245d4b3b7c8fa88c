"""Replaying past elections, and scoring anyone's forecasts of them."""

import sys
import time
from collections.abc import Iterable, Mapping, Sequence
from functools import partial
from itertools import product
from numbers import Integral
from typing import Any

import numpy as np
import pandas as pd

from hustings import wording
from hustings.datasets import past
from hustings.engine.arrays import Floats
from hustings.errors import InputError
from hustings.evaluate import caveats
from hustings.evaluate.cases import Case, Elections, by_election, gather
from hustings.evaluate.forecast_files import VALUES, as_entries, read_forecasts
from hustings.evaluate.replay import Campaign, replay_day
from hustings.evaluate.result import MODEL, Backtest
from hustings.evaluate.scores import ENTRY, KEYS, normal_crps
from hustings.forecasts.history import MAX_DAYS
from hustings.model import load_parameters
from hustings.workers import shared_out

DRAWS = 4000
PROGRESS_SECONDS = 5


def backtest(
    elections: Elections,
    *,
    days: int | Iterable[int] = (0,),
    parameters: Any = None,
    peers: bool = True,
    polls: Any = None,
    results: Any = None,
    forecasts: Any = None,
    draws: int = DRAWS,
    seed: int = 0,
    progress: bool = True,
) -> Backtest:
    """Forecast past elections as of past days, through `hustings.forecast`, and score them.

    `parameters`, `polls` and `results` may each be a mapping by election name.

    Args:
        elections: Built-in names, TOML files or `Election`s.
        days: Days before the election: 0 is election eve, and `range(150)` the last 150 days.
        parameters: By default each election's own vintage.
        peers: Whether to score the published forecasts and the baselines too.
        polls: By default each election's public polls, with publication dates where there are any.
        results: A file or frame, as `docs/backtest.md` describes. By default the public results.
        forecasts: Forecasts of your own to score on the same days, as for `score`.
        draws: Behind each day's seats, CRPS, energy score and simulated coverage.
        seed: The same seed gives the same draws.
        progress: Whether a run of more than a few seconds reports on standard error.

    Returns:
        The forecasts and their scores.

    Examples:
        >>> import pandas as pd
        >>> from hustings import load_election
        >>> parties = {"blue": "Blue Party", "gold": "Gold Party"}
        >>> town = load_election({"name": "town", "date": "2019-05-07", "parties": parties})
        >>> votes = pd.DataFrame({"blue": [5200], "gold": [4800]})
        >>> polls = pd.DataFrame({"pollster": ["A"], "end": "2019-05-01", "blue": 48, "gold": 44})
        >>> backtest(town, polls=polls, results=votes).scores["forecaster"].tolist()
        ['hustings', 'Poll average']
    """
    horizons = _horizons(days)
    cases = gather(elections, polls=polls, results=results)
    loaded = [case.election for case in cases]
    chosen = {
        name: source and load_parameters(source)
        for name, source in by_election(parameters, loaded, "parameters").items()
    }
    own = {} if forecasts is None else read_forecasts(forecasts, loaded)
    # Bad polls should stop a long run at its start.
    notes = [note for case in cases for note in caveats.of_case(case)]
    tables, offered, wholes, called = [], [], [], []
    inside: dict[tuple[str, int, int], Floats] = {}
    report = _Progress(len(cases) * len(horizons), shown=progress)
    campaigns = {
        name: Campaign(case, chosen[name], past.last_shares(case.election) if peers else None)
        for name, case in zip(chosen, cases, strict=True)
    }
    job = partial(replay_day, campaigns, seed=seed, draws=draws)
    with shared_out(job, list(product(campaigns, horizons))) as replayed:
        for name, case in zip(campaigns, cases, strict=True):
            made: dict[str, dict[int, Mapping[str, Floats]]] = {MODEL: {}}
            for back, (offer, day) in zip(horizons, replayed, strict=False):
                offered.append(offer)
                if day:
                    for label, columns in {MODEL: day.entries, **day.baselines}.items():
                        made.setdefault(label, {})[back] = columns
                    wholes += [{"election": name, "days": back, **row} for row in day.seats]
                    called += [{"election": name, "days": back, **row} for row in day.districts]
                    inside |= {(name, back, level): each for level, each in day.inside.items()}
                report.step(name)
            if made[MODEL]:
                model, *plain = (_stacked(case, label, each) for label, each in made.items())
                others, said = _others(case, own.get(name, []), list(made[MODEL]), peers=peers)
                tables.append(_beside_results(case, [model, *others, *plain]))
                notes += said
    if not tables:
        raise InputError(
            f"No race had been polled {wording.count(horizons[-1], 'day')} before the election. "
            "Choose days nearer to it, or give earlier polls."
        )
    table, offers = pd.concat(tables, ignore_index=True), pd.DataFrame(offered)
    notes += [*caveats.of_horizons(offers), *caveats.of_forecasts(table, own)]
    seats, districts = pd.DataFrame(wholes), pd.DataFrame(called)
    return Backtest(table, offers, seats, districts, MODEL, tuple(dict.fromkeys(notes)), inside)


def score(
    forecasts: Any,
    elections: Elections,
    *,
    days: int | Iterable[int] | None = None,
    results: Any = None,
    peers: bool = True,
) -> Backtest:
    """Score your own forecasts, beside the published ones of the same days. It needs no polls.

    Args:
        forecasts: A file or frame with `race`, and `win` or `share` or both; a list of them; or a
            mapping from a forecaster's name to one. `docs/backtest.md` has the other columns.
        elections: One or more built-in names, TOML files or `Election`s.
        days: By default every day on which the first forecaster made a forecast.
        results: A file or frame of results, as the manual's "Judging a model" describes. By default
            the public results.
        peers: Whether to score the published forecasts and the baselines too.

    Returns:
        The forecasts and their scores.

    Examples:
        >>> import pandas as pd
        >>> from hustings import load_election
        >>> parties = {"blue": "Blue Party", "gold": "Gold Party"}
        >>> town = load_election({"name": "town", "date": "2019-05-07", "parties": parties})
        >>> votes = pd.DataFrame({"blue": [5200], "gold": [4800]})
        >>> desk = pd.DataFrame({"race": ["national"], "win": [0.8]})
        >>> score({"desk": desk}, town, results=votes, peers=False).scores.brier.round(2).tolist()
        [0.04]
    """
    cases = gather(elections, results=results)
    own = read_forecasts(forecasts, [case.election for case in cases])
    reference = next(table for tables in own.values() for table in tables)["forecaster"].iloc[0]
    tables, notes = [], []
    for case in cases:
        name, held = case.election.name, pd.Timestamp(case.election.date)
        dates = [
            date for t in own[name] for date in t["date"][t["forecaster"] == reference].unique()
        ]
        if not dates:
            notes.append(f"{reference} has no forecast of {name}.")
            continue
        horizons = _horizons([(held - date).days for date in dates] if days is None else days)
        others, said = _others(case, own[name], horizons, peers=peers)
        tables.append(_beside_results(case, others))
        notes += said
    table = pd.concat(tables, ignore_index=True)
    if reference not in set(table["forecaster"]):
        raise InputError(f"{reference} has no forecast on those days. Leave the days out.")
    notes += caveats.of_forecasts(table, own)
    none = pd.DataFrame()
    return Backtest(table, none, none, none, reference, tuple(dict.fromkeys(notes)))


def _horizons(days: int | Iterable[int]) -> list[int]:
    """Earliest first."""
    chosen: set[int] = set()
    for back in days if isinstance(days, Iterable) else [days]:
        if not (isinstance(back, Integral) and 0 <= int(back) <= MAX_DAYS):
            raise InputError(
                f"Days before the election are whole numbers from 0 to {MAX_DAYS:,}, not {back!r}."
            )
        chosen.add(int(back))
    if not chosen:
        raise InputError("Give at least one number of days before the election, such as 0.")
    return sorted(chosen, reverse=True)


def _stacked(case: Case, forecaster: str, days: Mapping[int, Mapping[str, Floats]]) -> pd.DataFrame:
    entries, names = case.entries.index, next(iter(days.values()))
    back = np.repeat(list(days), len(entries))
    return pd.DataFrame(
        {
            "forecaster": forecaster,
            "days": back,
            "date": pd.Timestamp(case.election.date) - pd.to_timedelta(back, unit="D"),
            **{key: np.tile(entries.get_level_values(key), len(days)) for key in ENTRY},
            **{name: np.concatenate([day[name] for day in days.values()]) for name in names},
        }
    )


def _others(
    case: Case, own: Sequence[pd.DataFrame], horizons: Sequence[int], *, peers: bool
) -> tuple[list[pd.DataFrame], list[str]]:
    """The user's and the published forecasts that were made on those days, and notes on them."""
    tables, notes = past.published_forecasts(case.election) if peers else ([], [])
    dated = []
    for table in [*own, *(as_entries(case.election, table) for table in tables)]:
        days = (pd.Timestamp(case.election.date) - table["date"]).dt.days
        # Some forecasters' last word comes on the evening before.
        final = (days == 1) & (days.groupby(table["forecaster"]).transform("min") == 1)
        both = pd.concat([table.assign(days=days), table[final].assign(days=0)])
        dated.append(both[both["days"].isin(horizons)])
    return dated, notes


def _beside_results(case: Case, tables: Sequence[pd.DataFrame]) -> pd.DataFrame:
    table = pd.concat(tables, ignore_index=True)
    table = table.reindex(columns=[*KEYS, "date", *ENTRY, *VALUES, "crps"])
    table = table.assign(office=case.election.office, election=case.election.name)
    table = table.dropna(subset=["win", "share"], how="all").join(
        case.entries, on=ENTRY, how="inner"
    )
    if (twice := table.duplicated([*KEYS, *ENTRY])).any():
        raise InputError(
            f"Two sets of forecasts of {case.election.name} are named "
            f"{table['forecaster'][twice].iloc[0]!r}. Rename yours, by its file's name or in its "
            "`forecaster` column."
        )
    return table.assign(crps=table["crps"].fillna(normal_crps(table)))


class _Progress:
    """A line every few seconds, which suits a log as well as a terminal."""

    def __init__(self, total: int, *, shown: bool) -> None:
        self.total, self.shown, self.done = total, shown, 0
        self.began = self.told = time.monotonic()

    def step(self, election: str) -> None:
        self.done += 1
        now = time.monotonic()
        if self.shown and now - self.told >= PROGRESS_SECONDS and self.done < self.total:
            left = (now - self.began) * (self.total / self.done - 1)
            print(
                f"Replayed {self.done:,} of {self.total:,} days ({election}); "
                f"about {left:.0f} s left",
                file=sys.stderr,
            )
            self.told = now
