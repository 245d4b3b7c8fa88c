"""What a reader of one forecast should be told."""

import datetime as dt
from collections.abc import Hashable, Mapping
from typing import Any

import numpy as np
import pandas as pd

from hustings import wording
from hustings.elections import Election
from hustings.elections.caveats import contradictions
from hustings.forecasts.rounds import UNPOLLED_SD, uncounted
from hustings.forecasts.sentences import PLAIN, contender, listed
from hustings.forecasts.trends import outlier_table
from hustings.model import Parameters, default_parameters
from hustings.model.ignored import ignored_keys
from hustings.model.nation import readings
from hustings.model.posterior import observe
from hustings.model.priors import Priors
from hustings.model.shocks import HOUSE_VOTE
from hustings.model.vintage import kind_of, vintage_names
from hustings.polls import Polls

STALE_DAYS = 10
DRIVERS = {"approval": "net approval", "growth": "economic growth"}
SHOWN_OUTLIERS = 3
# The scales were learned where those on the ballot had far more than this between them.
LEAST_DECIDED = 0.7
LATEST_POLLS = 5
LEAST_CHALLENGE = 0.15
LEAST_NOTED_CHANCE = 0.01
# A tenth of a point of the vote.
LEAST_NOTED_EFFECT = 0.004


def staleness(newest: dt.date | None, as_of: dt.date, election_day: dt.date) -> list[str]:
    """Polls are stale after ten days, or a tenth of the time left if that is longer."""
    if newest is None:
        return [PLAIN("warning.no_polls")]
    age = (as_of - newest).days
    if age <= max(STALE_DAYS, (election_day - as_of).days / 10):
        return []
    return [f"The polls are stale: the newest ended {wording.count(age, 'day')} before this date."]


def outliers(election: Election, far: pd.DataFrame) -> list[str]:
    if far.empty:
        return []

    def figures(poll: Mapping[Hashable, Any]) -> str:
        """The odd figure, and in a duel the rival's, which is as odd."""
        named = [side for side in election.sides if pd.notna(poll[side])]
        return ", ".join(
            f"{election.label(poll['race'], side)} {poll[side] * 100:.0f}"
            for side in named
            if side == poll["party"] or len(named) == 2
        )

    examples = [
        f"{poll['pollster']}, {election.race_name(poll['race'])}, {wording.day(poll['end'])} "
        f"({figures(poll)})"
        for poll in far.head(SHOWN_OUTLIERS).to_dict("records")
    ]
    lead_in = "Furthest out" if len(far) > SHOWN_OUTLIERS else "Check"
    return [
        "Far from the other polls, or from the fundamentals if there are none, and so given little "
        f"weight: {wording.count(len(far), 'poll')}. {lead_in}: {'; '.join(examples)}."
    ]


def outlier_notes(election: Election, polls: Polls) -> list[str]:
    """The note on outliers, without the cost of a forecast."""
    parameters = default_parameters(election, election.date)
    observed = observe(election, polls.table, parameters, election.date)
    return outliers(election, outlier_table(observed, polls.table))


def of_polls(priors: Priors, polls: Polls) -> list[str]:
    """How far the polls fall short of what the model assumes of them."""
    challenged = [*_challengers(priors, polls), *_uncounted(priors)]
    borrowed = borrowed_scales(priors.election, priors.parameters)
    if not len(priors.sample):
        return [*challenged, *borrowed]
    return [*_undecided(priors), *_unlisted(priors), *_no_generic(priors), *challenged, *borrowed]


def _no_generic(priors: Priors) -> list[str]:
    """Races that follow the House vote, with no poll of it."""
    election, ballots = priors.election, priors.ballots
    if election.office not in HOUSE_VOTE or ballots.nation == 1 or election.partition:
        return []
    if (priors.sample.race == ballots.nation).any():
        return []
    return [
        "There is no poll of the generic ballot, so the national mood, which moves every race "
        "without polls, comes from these races and the fundamentals alone. Add a file of it with "
        "another --polls."
    ]


def _uncounted(priors: Priors) -> list[str]:
    names = [priors.election.label(priors.ballots.codes[0], side) for side in uncounted(priors)]
    note = (
        f"`first_round` has no figure for {', '.join(names)}. Any share shown for them is an even "
        "part of the rest, and no count."
    )
    return [note] if names else []


def _undecided(priors: Priors) -> list[str]:
    """The races in which the latest polls leave much of the vote to no one on the ballot."""
    election, decided = priors.election, 1 - priors.undecided[: priors.ballots.nation]
    low = [race for race in np.argsort(decided) if decided[race] < LEAST_DECIDED]
    if not low:
        return []
    races = [f"{election.race_name(priors.ballots.codes[r])} ({decided[r]:.0%})" for r in low]
    return [
        "In the latest polls those on the ballot together have only part of the vote: "
        f"{listed(races, most=4)}. That widens the forecast there, which assumes that "
        "no one else wins."
    ]


def _unlisted(priors: Priors) -> list[str]:
    """Those on a polled race's ballot whom no poll of it lists."""
    election, ballots, polled = priors.election, priors.ballots, np.isfinite(priors.sample.recent)
    missing = ballots.running & ~polled & polled.any(axis=1, keepdims=True)
    names = dict.fromkeys(
        election.label(ballots.codes[race], ballots.sides[party])
        for race, party in zip(*np.nonzero(missing), strict=True)
        if ballots.sides[party] in election.parties
    )
    note = (
        f"No poll lists {listed(list(names), most=6, last=' or ')}, whose vote is therefore taken "
        "from the election file, or else to be small. If the polls use another name, add it to "
        "`aliases`."
    )
    return [note] if names else []


def _challengers(priors: Priors, polls: Polls) -> list[str]:
    """Settled races in which recent polls show someone else with a real chance."""
    election, day = priors.election, priors.as_of
    winners = {code: side for code in election.races if (side := election.settled(code, day))}
    if not winners:
        return []
    table, races = polls.outside((), reason="").table, []
    # Polls from before the day on which a race was settled are of a contest that is over.
    since = {code: getattr(election.races[code].settled, "known", None) for code in winners}
    stale = table["end"] < pd.to_datetime(table["race"].map(since))
    for code, rows in table[table["race"].isin(list(winners)) & ~stale].groupby("race"):
        latest, race = rows.tail(LATEST_POLLS)[list(election.parties)].mean(), str(code)
        rivals = latest.drop(winners[race]).dropna()
        rivals = rivals[[not election.withdrew(race, side) for side in rivals.index]]
        if len(rivals) and rivals.max() >= LEAST_CHALLENGE:
            rival = election.label(race, str(rivals.idxmax()))
            races.append(f"{election.race_name(race)} ({rival} at {rivals.max():.0%})")
    note = (
        f"Settled in the election file, though polls show a challenger: {listed(races, most=4)}. "
        "The forecast gives each to its settled winner. If one is still open, unset `settled`."
    )
    return [note] if races else []


def unpolled_runoffs(election: Election, runoffs: pd.DataFrame) -> list[str]:
    unpolled = runoffs[runoffs["polls"] == 0]
    if (chance := unpolled["chance"].sum()) < LEAST_NOTED_CHANCE:
        return []
    pair = " and ".join(contender(election, side) for side in unpolled.iloc[0][["party", "rival"]])
    return [
        f"The chance of a runoff that nobody has polled, such as one between {pair}, is "
        f"{wording.chance(chance)}. There the others' voters are taken to split evenly, give or "
        f"take {UNPOLLED_SD * 25:.0f} points of the result."
    ]


def of_file(election: Election, parameters: Parameters) -> list[str]:
    """What the election file says to no effect or against itself, and the seats left unplaced."""
    unused = listed(ignored_keys(election, parameters), most=6)
    note = f"These keys of the election file make no difference to this forecast: {unused}."
    return [*contradictions(election), *([note] if unused else []), *_levelling(election)]


def _levelling(election: Election) -> list[str]:
    seats = wording.count(election.counting.levelling, "levelling seat")
    note = (
        f"The parties' totals include {seats}. The districts' figures do not, so a party may get "
        "a member where they show it none."
    )
    return [note] if election.counting.levelling else []


def borrowed_scales(election: Election, parameters: Parameters) -> list[str]:
    """Where the scales come from, for any contest but an American general election."""
    kind, family = kind_of(election), parameters.name.partition("-")[0]
    if kind is None or parameters.name not in vintage_names():
        return []
    until = f" before {parameters.name.rpartition('-')[2]}" if parameters.known else ""
    if family == "primary":
        source = f"learned from American presidential primaries{until}."
    elif family != "national":
        source = (
            "borrowed from American general elections. A local race can miss by more. For a "
            "primary, a referendum or a national election, set `kind` in the election file."
        )
    elif kind != "national":
        source = f"borrowed from national elections{until}. This contest can miss by more."
    elif [election.country] == list(parameters.countries):
        source = (
            f"learned from national elections{until}, and drawn toward the record of this "
            f"country, {election.country}."
        )
    else:
        is_unknown = election.country and election.country not in parameters.countries
        own = f" They include none in {election.country}." if is_unknown else ""
        source = f"learned from national elections in many countries{until}.{own}"
    return [f"How far polls miss and opinion moves is {source}"]


def unknown_figures(election: Election, parameters: Parameters, as_of: dt.date) -> list[str]:
    national, fitted = election.national, parameters.nation
    notes, missing = [], []
    for key, reading in readings(election, parameters, as_of).items():
        name, driver, value = DRIVERS[key], getattr(fitted, key), reading.latest
        matters = abs(driver.effect) * driver.sd >= LEAST_NOTED_EFFECT
        if not matters or national.prior or not national.president_party:
            continue
        if value is None:
            missing.append(name)
        elif value != (edge := min(max(value, driver.low), driver.high)):
            notes.append(
                f"The {name} of {value:g} is outside the range that the fundamentals were "
                f"fitted on, so it counts as {edge:g}, with less confidence."
            )
    if missing:
        notes.append(f"Not yet known, which widens the fundamentals: {' and '.join(missing)}.")
    if parameters.known and parameters.known > as_of:
        notes.append(
            f"The parameters {parameters.name!r} were fitted on results known only on "
            f"{wording.day(parameters.known)}: this is hindsight, not a forecast."
        )
    return notes
