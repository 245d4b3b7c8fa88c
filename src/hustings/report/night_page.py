"""What the page of an election night shows."""

from hustings.charts.content import nights
from hustings.charts.content.newsroom import Style
from hustings.charts.content.subject import Subject, Voice
from hustings.forecasts.night import Night
from hustings.forecasts.what_if.conditions import describe
from hustings.report import notes, sources
from hustings.report.rendering import Context


def contents(night: Night, style: Style) -> tuple[Voice, Context]:
    subjects = [Subject.of(forecast, style) for forecast in night.forecasts]
    voice, say = subjects[0], subjects[0].say
    combinations = nights.combinations(night, subjects)
    headline, standfirst = nights.verdict(night, subjects)
    credits = (sources.credits(each, each.forecast.polls) for each in subjects)
    title = say("night.title", day=say.day(voice.election.date))
    supposed = [
        say("night.warning", title=each.title, text=say("top.suppose", text=text))
        for each in subjects
        if (text := describe(each.election, each.forecast.conditions, say))
    ]
    return voice, {
        "title": say("top.what_if_title", title=title) if supposed else title,
        "summary": " ".join([*supposed, f"{headline}.", standfirst]),
        "supposed": supposed,
        "headline": headline,
        "standfirst": standfirst,
        "as_of": voice.forecast.as_of,
        "warnings": _warnings(subjects),
        "combinations": combinations,
        "offices": [nights.office(night, each, voice) for each in subjects],
        "credits": list(dict.fromkeys(line for lines in credits for line in lines)),
    }


def _warnings(subjects: list[Subject]) -> list[str]:
    """One that holds for every election is given once."""
    say, found = subjects[0].say, [notes.warnings(each) for each in subjects]
    shared = [text for text in found[0] if all(text in own for own in found)]
    return shared + [
        say("night.warning", title=each.title, text=text)
        for each, own in zip(subjects, found, strict=True)
        for text in own
        if text not in shared
    ]
