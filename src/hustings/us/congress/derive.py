"""A Senate, House or governor `Election` from what was known before it, and its results."""

import datetime as dt
import math
from typing import Any

import pandas as pd

from hustings.elections import Election
from hustings.elections.schema import NATION
from hustings.errors import InputError
from hustings.us.congress.contests import SIDES, Contest, Runner
from hustings.us.congress.experience import Experience
from hustings.us.congress.facts import facts
from hustings.us.congress.history import History, Holder, history
from hustings.us.congress.leans import (
    Leans,
    expit,
    last_presidential,
    leans,
    logit,
)
from hustings.us.congress.lines import abandoned, is_at_large, is_redrawn
from hustings.us.congress.money import with_money
from hustings.us.congress.notes import election_credits, election_notes, race_note
from hustings.us.congress.spellings import Spellings
from hustings.us.contenders import with_contenders
from hustings.us.law import counted, election_day
from hustings.us.nation.presidents import president_on
from hustings.us.nation.series import national_series, series_credits
from hustings.us.president.derive import PARTIES
from hustings.us.president.national import national_figures
from hustings.us.public_sets import default_poll_set
from hustings.us.states import STATES

FIRST_YEAR = {"senate": 1998, "house": 1994, "governor": 1998}
TITLES = {
    "senate": "US Senate elections",
    "house": "US House elections",
    "governor": "US elections for governor",
}
# The first election whose winners' results can be judged against a lean and a national vote.
FIRST_JUDGED = 1992
SEATED_WITHIN = dt.timedelta(days=62)


def derive_election(office: str, year: int) -> Election:
    """The races for "senate", "house" or "governor" in an even year. No later vote is used."""
    _check(office, year, last=facts().upcoming.year)
    past, baseline, spellings = history(office), leans(), Spellings(office, year)
    experience = Experience(year)
    contests, name = past.general(year), f"us-{office}-{year}"
    races = {
        code: _place(contest)
        | _leans(contest, baseline)
        | _ballot(contest, spellings, experience)
        | _incumbency(contest, past, baseline)
        | _holder(contest, past, baseline)
        for code, contest in contests.items()
    }
    national = _national(year)
    redrawn = sorted({race["state"] for race in races.values() if race.get("redrawn")})
    tables = {
        "name": name,
        "title": f"{year} {TITLES[office]}",
        "office": office,
        "date": election_day(year),
        "dataset": default_poll_set(office, year),
        "parameters": name,
        "credits": [*election_credits(office, year), *series_credits(national)],
        "notes": election_notes(year, redrawn),
        "parties": PARTIES,
        "national": national,
        "counting": _counting(past, year, national["president_party"]["value"]),
        "races": races,
    }
    return Election.model_validate(with_contenders(with_money(tables, contests)))


def results(office: str, year: int) -> pd.DataFrame:
    """Each race's `share` and `winner`, with the national House vote as "US".

    `share` is the first side's share of the two sides' votes on election day, NaN where they did
    not really contest it. `winner` is the side that took the seat in the end, or "none".
    """
    _check(office, year, last=facts().upcoming.year - 2)
    outcomes: dict[str, tuple[float, str]] = {
        code: (contest.share, (contest.winner and contest.winner.side) or "none")
        for code, contest in history(office).general(year).items()
    }
    nation = leans().national(year)
    outcomes[NATION] = nation, SIDES[nation < 0.5]
    table = pd.DataFrame.from_dict(outcomes, orient="index", columns=["share", "winner"])
    return table.rename_axis("race")


def _check(office: str, year: int, *, last: int) -> None:
    if office not in FIRST_YEAR:
        raise InputError(f"Unknown office {office!r}. Use one of: {', '.join(FIRST_YEAR)}.")
    if year not in range(FIRST_YEAR[office], last + 1, 2):
        raise InputError(
            f"The public files do not cover the {TITLES[office]} of {year}. "
            f"Choose an even year from {FIRST_YEAR[office]} to {last}."
        )


def _place(contest: Contest) -> dict[str, Any]:
    name, division = STATES[contest.state]
    place = {"state": contest.state, "region": division}
    if contest.office == "house":
        district = "at large" if is_at_large(contest) else f"{_ordinal(contest.seat)} district"
        return place | {"name": f"{name} {district}"}
    return place | {
        "name": name if contest.code == contest.state else f"{name} (special)",
        "seat_name": contest.seat or None,
        "special": contest.special,
    }


def _ordinal(number: str) -> str:
    teens = number[-2:-1] == "1"
    return number + ("th" if teens else {"1": "st", "2": "nd", "3": "rd"}.get(number[-1], "th"))


def _figure(value: float, known: dt.date) -> dict[str, Any]:
    return {"value": round(value, 4), "known": known}


def _leans(contest: Contest, baseline: Leans) -> dict[str, Any]:
    earlier = baseline.measured(contest, last_presidential(contest.year) - 4)
    if earlier and (plan := abandoned(contest)):
        earlier = earlier._replace(known=plan[1])
    return {
        "lean": baseline.dated(contest).figure(),
        "earlier_lean": earlier and earlier.figure(),
        "redrawn": is_redrawn(contest),
    }


def _ballot(contest: Contest, spellings: Spellings, experience: Experience) -> dict[str, Any]:
    """A side with several runners names none of them: polls of it are summed by party."""
    fields = {side: contest.on(side) for side in SIDES}
    return {
        "candidates": {
            side: spellings.candidate(contest.state, field[0]).model_copy(
                update={"experience": experience.of(contest, field[0])}
            )
            for side, field in fields.items()
            if len(field) == 1
        },
        "settled": contest.settled and {"value": contest.settled, "known": contest.nominated},
        "unopposed": bool(contest.settled),
        "note": race_note(contest),
    }


def _incumbency(contest: Contest, past: History, baseline: Leans) -> dict[str, Any]:
    if not past.sitting(contest.state, contest.year):
        return {"incumbent": "unknown"}
    if _is_barred(contest):
        return {"incumbent": "none"}
    side, known, before = _incumbent_side(contest, past), contest.nominated, None
    if contest.early:
        # The spring's expectation stands until the ballot overturns it.
        expected = _incumbent_side(contest.early, past)
        deciding = [runner.known for runner in contest.runners if runner.side in (side, expected)]
        known = max(filter(None, deciding), default=known)
        if expected == side or known == contest.early.nominated:
            known = contest.early.nominated
        elif expected != "unknown":
            before = {"value": expected, "known": contest.early.nominated}
    figures: dict[str, Any] = {"incumbent": {"value": side, "known": known, "before": before}}
    if side in SIDES:
        runner, holder = min(past.incumbents(contest), key=lambda pair: pair[0].name)
        figures["appointed"] = holder.appointed
        figures["overperformance"] = _overperformance(holder, runner, contest, baseline, known)
    return figures


def _is_barred(contest: Contest) -> bool:
    """Whether a term limit kept the holder out, as was known from their last election."""
    limits = facts().term_limits if contest.office == "governor" else ()
    return any(each.year == contest.year and contest.state in each.states for each in limits)


def _incumbent_side(contest: Contest, past: History) -> str:
    if contest.holder_unknown:
        return "unknown"
    sides = {runner.side for runner, _ in past.incumbents(contest) if runner.side}
    # Where redistricting sets two members against each other, neither has the advantage.
    return sides.pop() if len(sides) == 1 else "none"


def _holder(contest: Contest, past: History, baseline: Leans) -> dict[str, Any]:
    """Who has the seat, for the months before it is known whether they will stand again."""
    holder = past.sitting(contest.state, contest.year).get(contest.seat)
    if holder is None or is_redrawn(contest) or (side := holder.runner.side) is None:
        return {}
    seated = min(holder.since + SEATED_WITHIN, election_day(contest.year))
    return {
        "holder": {"value": side, "known": seated},
        "holder_overperformance": _overperformance(
            holder, holder.runner, contest, baseline, seated
        ),
    }


def _overperformance(
    holder: Holder, runner: Runner, contest: Contest, baseline: Leans, earliest: dt.date
) -> dict[str, Any] | None:
    """A win for the other party says nothing of a member who has since changed sides."""
    for win in holder.wins:
        same_side = win.winner and win.winner.side == runner.side
        if same_side and win.year >= FIRST_JUDGED and not math.isnan(win.share):
            lean = baseline.of(win, contest.year)
            expected = expit(logit(lean.value) + logit(baseline.national(win.year)))
            known = max(counted(win.year), lean.known, earliest)
            return _figure(win.share - expected, known)
    return None


def _national(year: int) -> dict[str, Any]:
    figures, last = national_figures().to_dict("index"), last_presidential(year)
    party = president_on(election_day(year)).party
    national = {
        "president_party": {"value": party, "known": counted(last)},
        "midterm": year == last + 2,
        **national_series(year),
    }
    if year in figures:
        national["approval"] = {"value": figures[year]["approval"], "known": dt.date(year, 7, 1)}
    return national


def _counting(past: History, year: int, president_party: str) -> dict[str, Any]:
    if past.office == "house":
        return {"body": "the House"}
    if past.office == "governor":
        return {"unit": "governorships", "control": False, "held": past.held(year)}
    tie_break = president_party if year % 4 else "president"
    return {"body": "the Senate", "held": past.held(year), "tie_break": tie_break}
