"""What the page of a polling average shows."""

from hustings.charts.content import averages, polls
from hustings.charts.content.newsroom import Style
from hustings.charts.content.subject import Voice
from hustings.charts.content.verdict import MOST_SIDES
from hustings.forecasts import caveats
from hustings.forecasts.average import Average
from hustings.output import csv_text
from hustings.report import sources
from hustings.report.rendering import Context

NEWEST = 40


def poll_tables(average: Average) -> dict[str, str]:
    """Offered by the page alone: `--out` may be the folder that holds the user's own polls.csv."""
    polls = average.polls
    named = polls.table.rename(columns=dict(zip(polls.parties, average.candidates, strict=True)))
    return {"polls.csv": csv_text(named), "ledger.csv": csv_text(polls.ledger)}


def contents(average: Average, style: Style) -> tuple[Voice, Context]:
    voice, table, day = averages.voice_of(average, style), average.polls.table, average.as_of
    say, named, newest = voice.say, averages.sides(average, voice), table["end"].max().date()
    margin, low, high = average.trend[["margin", "low", "high"]].iloc[-1]
    leader, rival = average.pair if margin > 0 else average.pair[::-1]
    headline = say(
        "average.level" if low < 0 < high else "average.ahead",
        leader=leader,
        rival=rival,
        points=say.number(abs(100 * margin), 1),
    )
    standfirst = say(
        "average.standfirst",
        lead=say.lead(margin, *average.pair),
        range=say.leads(low, high, *average.pair),
    )
    shares = average.latest.set_index("candidate")["share"]
    gap = round(100 * shares[leader], 1) - round(100 * shares[rival], 1)
    stale = caveats.staleness(newest, day, day)
    latest = table[::-1].head(NEWEST).assign(race=None).to_dict("records")
    pollsters = list(table["pollster"].value_counts().index)
    has_pollsters = len(average.house_effects) > 1
    return voice, {
        "title": averages.title(voice)
        + (say(f"average.round{average.round}") if average.round else ""),
        "summary": f"{headline}. {standfirst}",
        "headline": headline,
        "standfirst": standfirst,
        "is_gap_off": abs(gap - round(abs(100 * margin), 1)) > 0.05,
        "as_of": day,
        "newest": newest,
        "warnings": [
            say("warning.stale", count=(day - newest).days, day=say.day(day)) for _ in stale
        ],
        "sides": [
            (named[name], say.percent(share, 1))
            for name, share in average.latest[["candidate", "share"]].to_numpy()[:MOST_SIDES]
        ],
        "trend": averages.average_trend(average, voice),
        "shares": averages.average_shares(average, voice),
        "latest": polls.as_published(voice, latest, list(voice.election.parties), day.year),
        "tilts": averages.average_tilts(average, voice, polls.SHOWN_POLLSTERS)
        if has_pollsters
        else None,
        "credits": [say("credit.pollsters", names=say.listed(pollsters))] * bool(pollsters),
        **sources.account(voice, average.polls, len(table)),
    }
