"""What the page of an election night shows."""

from hustings.charts.content import nights
from hustings.charts.content.newsroom import Style
from hustings.charts.content.subject import Subject, Voice
from hustings.forecasts.night import Night
from hustings.report import notes, sources
from hustings.report.rendering import Context


def contents(night: Night, style: Style) -> tuple[Voice, Context]:
    subjects = [Subject.of(forecast, style) for forecast in night.forecasts]
    voice, say = subjects[0], subjects[0].say
    combinations = nights.combinations(night, subjects)
    headline, standfirst = nights.verdict(night, subjects)
    credits = (sources.credits(each, each.forecast.polls) for each in subjects)
    return voice, {
        "title": say("night.title", day=say.day(voice.election.date)),
        "summary": f"{headline}. {standfirst}",
        "headline": headline,
        "standfirst": standfirst,
        "as_of": voice.forecast.as_of,
        "warnings": [
            say("night.warning", title=each.title, text=text)
            for each in subjects
            for text in notes.warnings(each)
        ],
        "combinations": combinations,
        "offices": [nights.office(night, each, voice) for each in subjects],
        "credits": list(dict.fromkeys(line for lines in credits for line in lines)),
    }
