"""An election night: who ends with what. All are painted from the first election's palette."""

from collections.abc import Sequence

from hustings.charts.content import axes
from hustings.charts.content.seats import rule
from hustings.charts.content.shapes import GREY, Ranking, Row
from hustings.charts.content.subject import Subject, Voice
from hustings.charts.content.verdict import seat_decimals, shown, times
from hustings.forecasts.night import Night
from hustings.forecasts.sentences import WORTH_NAMING


def combinations(night: Night, subjects: Sequence[Subject]) -> Ranking:
    """The chance of each combination of control. A sweep has its party's colour."""
    first, say, rows = subjects[0], subjects[0].say, []
    for *winners, chance in night.control.itertuples(index=False):
        if chance >= WORTH_NAMING:
            is_sweep = len(set(winners)) == 1 and winners[0] in first.election.sides
            hue = first.palette.hue(winners[0]) if is_sweep else GREY
            said = _said(night, subjects, winners)
            rows.append(Row(said[0].upper() + said[1:], hue, chance, [say.chance(chance)]))
    return Ranking(
        title=say("night.combinations"),
        about=say("night.combinations_about"),
        axis=axes.shares(say, [0, rows[0].value]),
        headings=["", say("heading.chance")],
        rows=rows,
    )


def verdict(night: Night, subjects: Sequence[Subject]) -> tuple[str, str]:
    say, control = subjects[0].say, night.control
    *winners, chance = control.iloc[0]
    outcomes = control.drop(columns="chance")
    is_sweep = (outcomes.nunique(axis=1) == 1) & outcomes.iloc[:, 0].isin(
        subjects[0].election.sides
    )
    sentences = [say("night.frequency", times=times(say, chance))]
    if len(winners) > 1:
        sentences.append(say("night.sweep", times=times(say, control["chance"][is_sweep].sum())))
    return say("night.headline", outcome=_said(night, subjects, winners)), " ".join(sentences)


def office(night: Night, subject: Subject, voice: Voice) -> Ranking:
    """One election's seats and chances, with its ties settled by the president of each draw."""
    election, say, rows = subject.election, voice.say, []
    outcome = night.outcome[night.outcome["election"] == election.name].set_index("party")
    has_control = election.counting.control
    for party in shown(subject):
        seats, low, high, win = (outcome[key][party] for key in ("seats", "q10", "q90", "win"))
        cells = [
            say.number(seats, seat_decimals(subject)),
            say("format.short_span", low=int(low), high=int(high)),
            *([say.chance(win)] if has_control else []),
        ]
        rows.append(Row(subject.name(party), voice.palette.hue(party), seats, cells, (low, high)))
    half = election.total_seats / 2
    return Ranking(
        title=subject.title,
        about=rule(subject),
        axis=axes.counts(say, [half, *(end for row in rows for end in row.span or ())], ticks=4),
        headings=[
            "",
            subject.unit.capitalize(),
            say("heading.range"),
            *[say("heading.chance")] * has_control,
        ],
        rows=rows,
        line=half,
        note=say("seats.half_line", unit=subject.unit),
    )


def _said(night: Night, subjects: Sequence[Subject], winners: Sequence[str]) -> str:
    """Each party with all that it wins."""
    say, by_name = subjects[0].say, {each.election.name: each for each in subjects}
    prizes: dict[str, list[str]] = {}
    for name, winner in zip(night.control.columns, winners, strict=False):
        election = by_name[name].election
        prizes.setdefault(winner, []).append(election.counting.body or by_name[name].title)
    names = {key: party.name for each in subjects for key, party in each.election.parties.items()}
    return "; ".join(
        say("night.takes", name=names[winner], prizes=say.listed(own))
        if winner in names
        else say(f"night.{winner}", prizes=say.listed(own))
        for winner, own in prizes.items()
    )
