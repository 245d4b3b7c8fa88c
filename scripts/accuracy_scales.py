"""Rewrite the tables of docs/scales.md by forecasting past primaries and national elections."""

import datetime as dt
from pathlib import Path

import numpy as np
import pandas as pd
from accuracy import markdown, rewrite

from hustings import forecast, load_election, world
from hustings.elections import NATION
from hustings.evaluate.calibration import national, primaries
from hustings.model import default_parameters, solve

PAGE = Path(__file__).parents[1] / "docs" / "scales.md"
DRAWS = 4000
LEAST_RESULT, LARGE = 0.03, 0.1
# These have a final poll on record, but are not among the 101 of the published baseline.
LEFT_OUT = {"Australia 2007-11-24", "Bulgaria 2017-03-26"}
FIRST_BRITISH_YEAR = 1964
BRITISH_YEARS = (2015, 2017, 2019, 2024)
# The peer, the days before the vote at which it forecast, and its own mean absolute error.
PEERS = {
    "Germany 2017-09-24": ("Zweitstimme", 2, 1.56),
    "New Zealand 2017-09-23": ("Peter Ellis", 1, 1.64),
    "Germany 2021-09-26": ("The Economist", 5, 0.95),
    "France president, round 1 2022-04-10": ("The Economist", 55, 6.66),
    "Germany 2025-02-23": ("Zweitstimme", 1, 0.77),
    "Sweden 2026-09-13": ("valprognos", 1, 1.23),
}


def drawn_shares(election, polls, day, parameters):
    """(draws, parties) from the polls that had ended by `day`, or None if none had."""
    ended = polls[polls["end"] <= pd.Timestamp(day)]
    if ended.empty:
        return None
    posterior = solve(election, ended, parameters, day)
    free = posterior.opinion.select(posterior.geometry.free).draw(DRAWS, seed=0)
    return posterior.ballots.shares(posterior.geometry.completed(free))[:, 0]


def scored_elections():
    return [
        past
        for past in world.past_elections()
        if past.level in ("parliament", "president")
        and past.plain_average().notna().any()
        and past.election.name not in LEFT_OUT
        and (past.country != "GBR" or past.election.date.year >= FIRST_BRITISH_YEAR)
    ]


def party_rows(past, days, election, from_others):
    """A row for each party that won 3% and was in the final polls."""
    day = election.date - dt.timedelta(days=days)
    parameters = default_parameters(election, day)
    if parameters.known > day:
        parameters = from_others[past.country]
    shares = drawn_shares(election, past.polls, day, parameters)
    if shares is None:
        return None
    rows = pd.DataFrame(
        {
            "election": election.name,
            "result": past.result,
            "forecast": shares.mean(axis=0),
            "rank": (shares < past.result.to_numpy()).mean(axis=0),
        }
    )
    rows["average"] = past.plain_average(days if days > 1 else 0)
    return rows.loc[past.plain_average().dropna().index].query(f"result >= {LEAST_RESULT}")


def errors(rows):
    """By election, in points, over the parties that the plain average has."""
    rows = rows.dropna()
    misses = rows[["forecast", "average"]].sub(rows["result"], axis=0).abs()
    return 100 * misses.groupby(rows["election"]).mean()


def held(ranks):
    return [f"{(abs(ranks - 0.5) <= level / 2).mean():.0%}" for level in (0.8, 0.95)]


def scales_from_others(scored):
    """For the elections before the first vintage: one fit, on countries that have none so early."""
    early = {
        past.country
        for past in scored
        if default_parameters(past.election, past.election.date).known > past.election.date
    }
    others = [past for past in world.past_elections() if past.country not in early]
    return dict.fromkeys(early, national.learn_national(others, name="other countries"))


def national_tables():
    scored = scored_elections()
    from_others, body = scales_from_others(scored), []
    for label, form in (("full", lambda election: election), ("bare", national.bare)):
        for days in (1, 30, 120):
            rows = pd.concat(party_rows(p, days, form(p.election), from_others) for p in scored)
            missed, is_large = errors(rows), rows["forecast"] >= LARGE
            cover = [" and ".join(held(rows.loc[each, "rank"])) for each in (~is_large, is_large)]
            wins = (missed["forecast"] < missed["average"]).sum()
            body.append(
                [label, days, len(missed), *missed.mean().map("{:.3f}".format), wins, *cover]
            )
    peers = []
    for past in scored:
        if past.election.name in PEERS:
            peer, days, theirs = PEERS[past.election.name]
            ours, average = errors(party_rows(past, days, past.election, from_others)).iloc[0]
            peers.append([past.election.name, days, f"{ours:.2f}", f"{average:.2f}", theirs, peer])
    header = ["file", "days", "elections", "hustings", "plain average", "better in"]
    return {
        "national": markdown([*header, "small parties held", "large parties held"], body),
        "peers": markdown(["election", "days", "hustings", "plain average", "peer", "who"], peers),
    }


def british_column(name):
    """The winners called on the eve, and each party's seats with their 95% range."""
    election = load_election(name)
    found = forecast(election, as_of=election.date - dt.timedelta(days=1))
    districts = found.districts.query("region != 'Northern Ireland' and party != 'speaker'")
    called = districts.loc[districts.groupby("district")["win"].idxmax()].set_index("district")
    winners = world.district_results(election).set_index("district")["winner"]
    column = {"winners called": (called["list"] == winners[called.index]).sum()}
    ranges = found.outcome.set_index("party").reindex(election.seated).fillna(0)
    won = world.seats_won(election)
    for key, row in ranges.drop(index="speaker").iterrows():
        cell = f"{won.get(key, 0)} ({row.q025:.0f}-{row.q975:.0f})"
        label = "UKIP, Reform" if key in ("ukip", "ref") else election.label(NATION, key)
        column[label] = cell if row.q025 <= won.get(key, 0) <= row.q975 else f"**{cell}**"
    return column


def british_table():
    table = pd.DataFrame({year: british_column(f"uk-commons-{year}") for year in BRITISH_YEARS})
    return markdown(["", *BRITISH_YEARS], table.reset_index().to_numpy().tolist())


def primary_rows(form, days):
    for primary in primaries.past_primaries():
        (election, polls), day = form(primary), primary.date - dt.timedelta(days=days)
        parameters = default_parameters(election, day)
        shares = drawn_shares(election, polls, day, parameters) if parameters.known <= day else None
        if shares is not None:
            margins = (shares[:, 0] - shares[:, 1]) / shares[:, :2].sum(axis=1)
            result = np.subtract(*primary.result) / sum(primary.result)
            yield day.year, abs(margins.mean() - result), (margins < result).mean()


def primary_table():
    body = []
    for label, form in (("two", primaries.Primary.as_pair), ("field", primaries.Primary.as_field)):
        for days in (1, 10):
            rows = pd.DataFrame(primary_rows(form, days), columns=["year", "miss", "rank"])
            groups = [("all", rows), *(rows.groupby("year") if (label, days) == ("two", 1) else ())]
            body += [
                [
                    label,
                    days,
                    year,
                    len(each),
                    f"{100 * each['miss'].mean():.1f}",
                    *held(each["rank"]),
                ]
                for year, each in groups
            ]
    return markdown(["listed", "days", "year", "primaries", "error", "in 80%", "in 95%"], body)


if __name__ == "__main__":
    rewrite(PAGE, {"primaries": primary_table(), "britain": british_table(), **national_tables()})
