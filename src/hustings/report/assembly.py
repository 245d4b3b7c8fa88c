"""Putting a page together within its limit of size."""

from collections.abc import Callable, Mapping

from hustings.charts.content.newsroom import StyleSource, load_style
from hustings.charts.content.subject import Subject
from hustings.forecasts import Forecast, exports, saving
from hustings.forecasts.average import Average
from hustings.forecasts.history import History
from hustings.forecasts.night import Night
from hustings.report import average_page, forecast_page, night_page, panels, sources
from hustings.report.rendering import render

MOST_BYTES = 5_000_000
# What is kept for the downloads, however large the rest.
LEAST_ROOM = 300_000


def page(
    result: Forecast | Average | Night,
    *,
    tables: Mapping[str, str] | None = None,
    style: StyleSource = None,
) -> str:
    """The whole HTML of a page: one file under 5 MB, which makes no request.

    The layout follows the election:

    - One race of two has the distribution of the lead, or of the share where `counting.needs` is
      set. One race of more has each candidate's average, share, range and chance, and two rounds
      add the runoffs.
    - Several races have every seat by rating, each side's distribution, and the races in order of
      margin. Races in 8 or more US states get a tile map, with up to 11 further races below it.
      With `control = false`, expected seats replace the chance of winning.
    - A parliament has a hemicycle, in which a `bloc` of "left" or "right" sits on that side, with
      thresholds, coalitions and districts. Readers can suppose who has the most votes, and
      how the three or four parties most in doubt fare at the threshold. The page carries counted
      draws for every combination of those, worth about 1,000 independent ones or more.

    A race between two shows the plain average of its polls, in which a poll's weight falls by e in
    14 days. The history covers 120 days, counted from the newest poll if that is over four weeks
    old. It is daily, but weekly with stale polls, more than two main parties or over 100 races, and
    fortnightly with over 500 races or districts. Its earlier days have fewer draws, and so can
    differ a little from what was published then. An election's note that quotes a key in backticks
    is left off.

    Where there are other outcomes, the headline is "too close to call" only if the favourite has
    under 60% of the top two's wins, and favours nobody whose own chance is under half. Chances stop
    at >99% and <1%, unless settled or given races leave no other count possible. A party without a
    `colour` takes the next of a palette that is safe for colour-blind readers, though keys such as
    `rep` and `green` get the colour that readers expect.

    Readers' picks of races are drawn by importance sampling, guided by expectation propagation,
    and the other races follow by regression. The history, trends and polls do not follow them. The
    page of a what-if is marked as one.

    A download over 100 kB is zipped. If the page would pass 5 MB, the largest are named but left
    out, and with many hundreds of polled races only the closer ones are charted.

    Args:
        result: A forecast, a polling average or an election night.
        tables: CSV texts to offer for download, by file name. By default those of `--out`,
            with an average's polls.
        style: A newsroom's name, colours, fonts and words: a TOML file, or its keys as a mapping.

    Returns:
        The HTML.

    Examples:
        >>> import hustings
        >>> page(hustings.forecast("us-president-2028", as_of="2026-01-01"))[:15]
        '<!doctype html>'
    """
    look = load_style(style)
    if isinstance(result, Forecast):
        subject = Subject.of(result, look)
        with forecast_page.history_begun(subject) as history:
            tables = exports.tables(result) if tables is None else tables
            return _of_forecast(subject, tables, history)
    if isinstance(result, Night):
        template, (voice, context) = "night.html", night_page.contents(result, look)
        usual, private = result.tables(), []
    else:
        template, (voice, context) = "average.html", average_page.contents(result, look)
        usual = result.tables() | average_page.poll_tables(result)
        private = sources.poll_sources(result.polls)
    files = sources.downloads(voice.say, usual if tables is None else tables, private)
    return _fitted(lambda files: render(template, voice, context | {"downloads": files}), files)


def forecast_files(forecast: Forecast, *, style: StyleSource = None) -> dict[str, str]:
    """The text of each file of `--out`, by its name: the tables, the JSON and the `page`."""
    subject = Subject.of(forecast, load_style(style))
    with forecast_page.history_begun(subject) as history:
        tables = exports.tables(forecast)
        return tables | {
            "forecast.json": exports.json_text(forecast),
            exports.SAVED_NAME: saving.saved_text(forecast),
            "index.html": _of_forecast(subject, tables, history),
        }


def _of_forecast(subject: Subject, tables: Mapping[str, str], history: History) -> str:
    context = forecast_page.contents(subject, history)
    scripts = forecast_page.SCRIPTS[subject.layout]
    private = sources.poll_sources(subject.forecast.polls)
    files = sources.downloads(subject.say, forecast_page.relevant(subject, tables), private)

    def html(files: list[sources.Download]) -> str:
        return render("forecast.html", subject, context | {"downloads": files}, scripts)

    every, text = context["panels"], html(files)
    for thrift in (2, 4, 8, 1000):
        if len(text.encode()) - _size(files) > MOST_BYTES - LEAST_ROOM:
            context["panels"] = panels.leaner(every, context["featured"], thrift)
            text = html(files)
    return _fitted(html, files, text)


def _fitted(
    html: Callable[[list[sources.Download]], str], files: list[sources.Download], text: str = ""
) -> str:
    """The page, without as many of the largest downloads as it takes."""
    text = text or html(files)
    excess = len(text.encode()) - MOST_BYTES
    if excess < 0:
        return text
    # The margin is for the words that take a download's place.
    room = _size(files) - excess - 1000
    while _size(files) > max(room, 0):
        files = sources.without_largest(files)
    return html(files)


def _size(files: list[sources.Download]) -> int:
    return sum(len(file.url) for file in files)
