"""A forecast as lines of plain text."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from hustings import wording
from hustings.cli.account import account_lines
from hustings.cli.columns import aligned, percent, percent_range, printable, rows_of, tabulated
from hustings.cli.parliament_text import coalition_lines, parliament_blocks
from hustings.elections import NATION, OTHER
from hustings.elections.counting import NOBODY
from hustings.forecasts import Forecast
from hustings.forecasts.chances import winning_chances
from hustings.forecasts.rounds import uncounted
from hustings.forecasts.sentences import WORTH_NAMING, contender

CLOSEST = 12
MOST_FIELDS = 4
MOST_RUNOFFS = 6
MOST_MATCHUPS = 12
MATCHUP_WIDTH = 60


def title(forecast: Forecast) -> str:
    election = forecast.election
    return f"{election.title or election.name}, as of {wording.day(forecast.as_of)}"


def forecast_lines(forecast: Forecast) -> list[str]:
    blocks = [
        [f"{title(forecast)} ({_time_left(forecast)})"],
        [str(forecast.scenario)] if forecast.scenario else [],
        [forecast.headline],
        *_tables(forecast),
        _matchups(forecast),
    ]
    lines = [line for block in blocks if block for line in ("", *block)][1:]
    if forecast.polls.rows_read:
        lines += ["", *account_lines(forecast.polls)]
    if newest := forecast.newest_poll:
        lines.append(f"The newest poll ended on {wording.day(newest)}.")
    return lines


def _time_left(forecast: Forecast) -> str:
    election = forecast.election
    if forecast.as_of > election.date:
        days = (election.last_day - forecast.as_of).days
        return f"{wording.count(days, 'day')} to the runoff" if days else "the day of the runoff"
    days = (election.date - forecast.as_of).days
    return f"{wording.count(days, 'day')} to go" if days else "election day"


def _tables(forecast: Forecast) -> list[list[str]]:
    election = forecast.election
    if election.counting.is_parliament:
        return parliament_blocks(forecast)
    if election.counting.rule == "two-round":
        return [_first_round(forecast), _runoffs(forecast)]
    needs = []
    if election.counting.needs:
        who = contender(election, election.sides[0])
        needs = [f"{who} needs {100 * election.counting.needs:.4g}% of the vote."]
    if len(election.races) > 1:
        whole = [needs, _seats(forecast), coalition_lines(forecast), _nation(forecast)]
        return [*whole, _closest(forecast), *_fields(forecast)]
    # A lead tells the whole story only where two need a simple majority.
    if needs or not forecast.posterior.ballots.is_duel[0]:
        return [needs, ["The vote:", *tabulated(_field(forecast, 0))]]
    return [_closest(forecast)]


def _seats(forecast: Forecast) -> list[str]:
    election, outcome = forecast.election, forecast.outcome
    rows = [["", f"{election.counting.unit.capitalize()} of {election.total_seats}", "80% range"]]
    for side in outcome[outcome["party"].isin(election.sides)].to_dict("records"):
        spread = f"{side['q10']:.0f} to {side['q90']:.0f}"
        seats = f"{side['seats']:.{1 if election.total_seats <= 100 else 0}f}"
        rows.append([contender(election, side["party"]), seats, spread])
    return aligned(rows, right=[1])


def _nation(forecast: Forecast) -> list[str]:
    election, ballots = forecast.election, forecast.posterior.ballots
    if not (election.partition or (forecast.polls.table["race"] == NATION).any()):
        return []
    if ballots.is_duel[ballots.nation]:
        ((mean, low, high),) = _leads(forecast, [ballots.nation])
        lines = [f"National two-party vote: {mean} (80% range: {low} to {high})."]
    else:
        lines = ["The national vote:", *tabulated(_field(forecast, ballots.nation))]
    if any(forecast.split.values()):
        splits = [
            f"{election.label(NATION, side)} {wording.chance(chance)}"
            for side, chance in forecast.split.items()
        ]
        lines.append(f"Chance of winning that vote and losing the election: {', '.join(splits)}.")
    return lines


def _leads(forecast: Forecast, races: Sequence[int]) -> list[list[str]]:
    """In words, the mean lead between each race's top two, and the ends of its 80% range."""
    election, ballots = forecast.election, forecast.posterior.ballots
    mean, low, high = (forecast.by_race(column) for column in ("share", "q10", "q90"))
    said = []
    for race in races:
        party, rival = forecast.contrasts.party[race], forecast.contrasts.rival[race]
        # In a duel one's best is the other's worst, so the table's quantiles give the lead's.
        ends = [low[race, party] - high[race, rival], high[race, party] - low[race, rival]]
        if not ballots.is_duel[race]:
            shares = forecast.joint.shares_in(np.array([race]))[:, 0]
            ends = np.quantile(shares[:, party] - shares[:, rival], [0.1, 0.9]).tolist()
        names = [election.label(ballots.codes[race], election.sides[p]) for p in (party, rival)]
        margins = mean[race, party] - mean[race, rival], *ends
        said.append([wording.lead(margin, *names) for margin in margins])
    return said


def _decides(forecast: Forecast) -> bool:
    """Whether there is one race, and winning it is winning the election."""
    election, counting = forecast.election, forecast.election.counting
    is_plain = counting.control and not counting.held and len(election.races) == 1
    return is_plain and NOBODY not in set(forecast.outcome["party"])


def _closest(forecast: Forecast) -> list[str]:
    election, codes = forecast.election, list(forecast.election.races)
    margins = forecast.contrasts.margins(forecast.by_race("share"))[: len(codes)]
    contested = np.flatnonzero(np.abs(margins) < 1 - 1e-9)
    if not len(contested):
        return []
    closest = contested[np.argsort(np.abs(margins[contested]), kind="stable")[:CLOSEST]]
    # From one party's best to another's, whoever leads and however many stand.
    order = np.sign(forecast.contrasts.rival - forecast.contrasts.party)[: len(codes)] * margins
    shown = closest[np.argsort(-order[closest], kind="stable")].tolist()
    tipping = forecast.tipping_points.set_index("race")["chance"]
    polls, chances = forecast.polls.table["race"].value_counts(), winning_chances(forecast)
    has_seats = len({election.races[codes[race]].seats for race in contested}) > 1
    can_tip, decides = len(codes) > 1 and tipping.any(), _decides(forecast)
    rows = []
    for race, (mean, low, high) in zip(shown, _leads(forecast, shown), strict=True):
        code = codes[race]
        favourite = election.label(code, election.sides[chances[race].argmax()])
        rows.append(
            {
                "Race": election.race_name(code),
                election.counting.unit.capitalize(): str(election.races[code].seats) * has_seats,
                "Lead": mean,
                "80% range": f"{low} to {high}",
                # One race's chance is the headline.
                "Chance": "" if decides else f"{favourite} {wording.chance(chances[race].max())}",
                "Tips it": wording.chance(tipping[code]) if can_tip else "",
                "Polls": f"{polls.get(code, 0):,}",
            }
        )
    heading = "The closest races" if len(contested) > CLOSEST else "The vote"
    duels = forecast.posterior.ballots.is_duel[shown].all()
    measure = "two-party margin" if duels else "the margin between the top two"
    return [f"{heading}, by {measure}:", *tabulated(rows, left=["Lead", "80% range", "Chance"])]


def _fields(forecast: Forecast) -> list[list[str]]:
    """Everyone's figures in the races that a lead does not sum up, the most open first."""
    election, ballots = forecast.election, forecast.posterior.ballots
    crowded = [
        race
        for race, code in enumerate(election.races)
        if not (ballots.is_duel[race] or election.unopposed(code, forecast.as_of))
    ]
    ranked = np.array(crowded, dtype=int)[winning_chances(forecast)[crowded].max(axis=1).argsort()]
    blocks = [
        [
            f"{election.race_name(ballots.codes[race])}, in full:",
            *tabulated(_field(forecast, race), left=["Would sit with"]),
        ]
        for race in ranked[:MOST_FIELDS]
    ]
    if hidden := len(ranked[MOST_FIELDS:]):
        more = wording.count(hidden, "more race")
        blocks.append([f"--out and --json have everyone's figures in {more} of three or more."])
    return blocks


def _running(forecast: Forecast, race: int) -> list[int]:
    """The places of a race's parties, largest first."""
    shares = forecast.by_race("share")[race]
    running = np.flatnonzero(np.isfinite(shares))
    return sorted(running, key=lambda p: (forecast.election.sides[p] == OTHER, -shares[p]))


def _field(forecast: Forecast, race: int) -> list[dict[str, str]]:
    """A row for each of `_running`."""
    election, ballots = forecast.election, forecast.posterior.ballots
    code = ballots.codes[race]
    share, low, high, win = (forecast.by_race(c)[race] for c in ("share", "q10", "q90", "win"))
    wins_it = race != ballots.nation and election.counting.rule == "plurality"
    chance = "Chance" if wins_it and not election.counting.needs else "Most votes"
    rows = []
    for party in _running(forecast, race):
        side = election.sides[party]
        candidate = election.candidate(code, side)
        caucus = candidate.caucus if candidate else None
        allies = election.parties[caucus].name if caucus in election.parties else "No party"
        rows.append(
            {
                "": election.label(code, side),
                "Share": percent(share[party]),
                "80% range": percent_range(low[party], high[party]),
                chance: wording.chance(win[party]),
                "Would sit with": allies if caucus else "",
            }
        )
    return rows


def _first_round(forecast: Forecast) -> list[str]:
    election, chances = forecast.election, forecast.rounds.set_index("party")
    is_over, missing = forecast.as_of > election.date, uncounted(forecast.posterior.priors)
    headings = {"outright": "Wins outright", "runoff": "In the runoff", "win": "Elected"}
    if is_over or chances["outright"].max() < WORTH_NAMING:
        del headings["outright"]
    rows = [
        row
        | dict.fromkeys(("80% range", "Most votes") if is_over else (), "")
        | ({"Share": "not given"} if election.sides[p] in missing else {})
        | {name: wording.chance(chances[key][election.sides[p]]) for key, name in headings.items()}
        for p, row in zip(_running(forecast, 0), _field(forecast, 0), strict=True)
    ]
    heading = "as counted" if is_over else f"on {wording.day(election.date)}"
    return [f"The first round, {heading}, in shares of the vote for these:", *tabulated(rows)]


def _runoffs(forecast: Forecast) -> list[str]:
    election, runoffs = forecast.election, forecast.runoffs
    rows = []
    for each in runoffs[runoffs["chance"] >= WORTH_NAMING].head(MOST_RUNOFFS).to_dict("records"):
        names = [contender(election, each[role]) for role in ("party", "rival")]
        mean, low, high = (wording.lead(2 * each[k] - 1, *names) for k in ("share", "q10", "q90"))
        chance = wording.chance(max(each["win"], 1 - each["win"]))
        rows.append(
            {
                "Pairing": " v ".join(names),
                "Happens": wording.chance(each["chance"]),
                "Lead": mean,
                "80% range": f"{low} to {high}",
                "Then wins": f"{names[each['win'] < 0.5]} {chance}",
                "Polls": f"{each['polls']:,}",
            }
        )
    if not rows:
        return []
    table = tabulated(rows, left=["Lead", "80% range", "Then wins"])
    return [f"The runoff, on {wording.day(election.last_day)}:", *table]


def _matchups(forecast: Forecast) -> list[str]:
    """The pairings that were polled where a nominee is unsettled, side by side."""
    election, matchups = forecast.election, forecast.polls.matchups
    races = matchups.groupby("race", sort=False)["polls"].sum().sort_values(ascending=False)
    shown = [row for race in races.index for row in rows_of(matchups[matchups["race"] == race])]
    rows = []
    for each in shown[:MOST_MATCHUPS]:
        shares = [each[side] for side in election.parties if pd.notna(each[side])]
        rows.append(
            {
                "Race": election.race_name(each["race"]) if len(election.races) > 1 else "",
                "Matchup": printable(each["matchup"], MATCHUP_WIDTH),
                "As polled": " to ".join(f"{100 * share:.0f}" for share in shares),
                "Polls": f"{each['polls']:,}",
                "Newest": f"{each['newest']:%Y-%m-%d}",
            }
        )
    if not rows:
        return []
    hidden = len(shown) - len(rows)
    return [
        "Where a nominee is unsettled, the forecast averages these matchups:",
        *tabulated(rows, left=["Matchup"]),
        *([f"  and {hidden:,} more"] if hidden else []),
    ]
