"""The headline, in words and as a hundred dots. The page's script says the same of a what-if."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass

import numpy as np

from hustings import wording
from hustings.charts.content.shapes import GREY, Paint, Piece, Pieces
from hustings.charts.content.standings import grade, is_decided
from hustings.charts.content.subject import Subject, remembered
from hustings.elections import OTHER
from hustings.elections.counting import NOBODY, TIE
from hustings.errors import InputError
from hustings.forecasts.sentences import WORTH_NAMING, main_race
from hustings.language import Words

MOST_SIDES = 4
DOT_ROWS = 5


@dataclass(frozen=True)
class Side:
    """One party on the scoreboard: a `figure`, what it is `of`, and a line of `detail`."""

    party: str
    name: str
    full_name: str
    hue: int
    figure: str
    of: str
    detail: str


@dataclass(frozen=True)
class Verdict:
    headline: str
    standfirst: str
    sides: list[Side]


@remembered
def verdict(subject: Subject) -> Verdict:
    counting, sides = subject.election.counting, [_side(subject, key) for key in shown(subject)]
    if subject.layout == "parliament":
        return Verdict(*_of_parliament(subject), sides)
    if not counting.control:
        return Verdict(*_of_seats(subject, sides), sides)
    return Verdict(*_of_chances(subject), sides)


@remembered
def shown(subject: Subject) -> list[str]:
    """The parties on the scoreboard: two keep their wings, and more are ranked."""
    ranked, wins = subject.ranked, subject.outcome["win"]
    if subject.layout == "parliament":
        return ranked[:MOST_SIDES]
    if subject.layout == "chamber":
        ranked = [key for key in ranked if key in (*subject.election.main_parties, *subject.wings)]
    else:
        running = subject.running(main_race(subject.election))
        ranked = [key for key in ranked if key in running]
        fewest = 2 if subject.is_counted else 3
        ranked = ranked[: max(int((wins[ranked] >= WORTH_NAMING).sum()), fewest)]
    return ranked[:MOST_SIDES] if len(ranked) > 2 else list(subject.wings)


def blanks(subject: Subject) -> dict[str, str]:
    """What fills the patterns whatever the result."""
    say, body = subject.say, subject.election.counting.body
    return {
        "prize": say("verdict.prize", body=body) if body else "",
        "contest": say("verdict.contest", body=body) if body else "",
        "unit": subject.unit,
        "independents": _independents(subject),
    }


def deadlock_keys(subject: Subject) -> dict[str, str]:
    """The sentence for each way in which nobody may win."""
    by_president = subject.election.counting.tie_break == "president"
    is_pair = len(shown(subject)) == 2
    keys = {
        TIE: "verdict.tie_for_president" if by_president else "verdict.tie",
        NOBODY: "verdict.balance" if is_pair and _independents(subject) else "verdict.none",
    }
    return {label: key for label, key in keys.items() if label in subject.outcome.index}


def seat_decimals(subject: Subject) -> int:
    """Among few seats a whole number hides the doubt, and in a Senate it can hide who leads."""
    election = subject.election
    most = 100 if election.counting.control else 19
    return int(subject.layout == "chamber" and election.total_seats <= most)


def outlook(leader: float, trailer: float, nobody: float) -> str:
    """The headline's key, from the chances of the two favourites and of no winner.

    >>> outlook(0.55, 0.45, 0), outlook(0.59, 0.33, 0.08), outlook(0.48, 0.2, 0.32)
    ('grade0', 'grade1', 'hung')
    >>> outlook(0.48, 0.2, 0)
    'open'
    """
    apart = leader > 0 and grade(leader / (leader + trailer)) > 0
    if nobody > leader or (apart and leader <= 0.5):
        return "hung" if nobody else "open"
    return f"grade{max(grade(leader), int(apart))}"


def times(say: Words, chance: float) -> str:
    """A chance as a count out of 100 that is never all or none."""
    percent = wording.chance(chance)
    key = {">99%": "nearly_all", "<1%": "nearly_none"}.get(percent, "about")
    return say(f"verdict.{key}", times=percent[:-1])


def apportioned(
    amounts: Sequence[float], total: int, *, printed: Collection[int] = ()
) -> list[int]:
    """Whole numbers that add up to `total`, by largest remainders.

    Those at the `printed` places stand beside their own rounded figures, and so give way last.

    >>> chances = [0.716, 0.007, 0.277]
    >>> apportioned(chances, 100), apportioned(chances, 100, printed=[0, 2])
    ([71, 1, 28], [72, 0, 28])
    """
    exact = np.array(amounts) * total / sum(amounts)
    whole = np.rint(exact).astype(int)
    while step := np.sign(total - whole.sum()):
        able = np.flatnonzero((exact > 0) & (whole + step >= 0))
        whole[min(able, key=lambda at: (at in printed, step * (whole[at] - exact[at])))] += step
    return [int(count) for count in whole]


@remembered
def whole_seats(subject: Subject) -> dict[str, int]:
    """A parliament's mean seats, rounded once, so that its charts and tables agree and add up."""
    means = subject.outcome["seats"].dropna()
    if extra := subject.election.counting.held.get(NOBODY):
        means[OTHER] = means.get(OTHER, 0) + extra
    return dict(zip(means.index, apportioned(list(means), round(means.sum())), strict=True))


def dot_order(subject: Subject) -> list[str]:
    """The outcomes from left to right."""
    sides = shown(subject)
    rest = [label for label in subject.outcome.index if label not in sides]
    return [sides[0], *rest, sides[1]] if len(sides) == 2 else [*sides, *rest]


def outcome_hue(subject: Subject, label: str) -> int:
    return subject.side(label).hue if label in subject.election.sides else GREY


def win_chances(subject: Subject) -> Pieces:
    """A hundred dots. No outcome has them all unless it is decided."""
    election, say = subject.election, subject.say
    if not election.counting.control:
        raise InputError(
            f"Nobody wins {election.name} as a whole. Use seat_distribution or seat_chart."
        )
    labels = dot_order(subject)
    chances = subject.outcome["win"][labels].to_numpy()
    # "<1%" is true of one dot or none.
    printed = [at for at in map(labels.index, shown(subject)) if chances[at] >= 0.01]
    counts = apportioned(list(chances), 100, printed=printed)
    if max(counts) == 100 and not is_decided(subject):
        second, first = np.lexsort((np.isin(labels, shown(subject)), chances))[-2:]
        counts[first], counts[second] = 99, 1
    names = [
        say(f"name.{label}") if label in (TIE, NOBODY) else subject.name(label) for label in labels
    ]
    pieces = [
        Piece(say("chart.figure", name=name, figure=say.chance(chance)), Paint(hue), count)
        for name, chance, hue, count in zip(
            names, chances, (outcome_hue(subject, label) for label in labels), counts, strict=True
        )
        if count
    ]
    column, row = np.divmod(np.arange(100), DOT_ROWS)
    has_grey = any(n for label, n in zip(labels, counts, strict=True) if label in (TIE, NOBODY))
    return Pieces(
        title=verdict(subject).headline,
        about=say("verdict.dots_with_grey" if has_grey else "verdict.dots"),
        pieces=pieces,
        spots=np.column_stack([column / 9.5 - 1, (DOT_ROWS - 1 - row) / 9.5]),
        radius=0.045,
        key=pieces,
    )


def _side(subject: Subject, party: str) -> Side:
    say, row, race = subject.say, subject.outcome.loc[party].to_dict(), main_race(subject.election)
    seats = whole_seats(subject)[party] if subject.layout == "parliament" else row["seats"]
    mean = say.number(seats, seat_decimals(subject))
    span = say.span(say.number(row["q10"]), say.number(row["q90"]))
    if subject.layout == "parliament" or not subject.election.counting.control:
        figure, of = mean, say("verdict.expected_unit", unit=subject.unit)
        detail = say("verdict.range_alone", range=span)
    else:
        figure = say.percent(row["win"]) if is_decided(subject) else say.chance(row["win"])
        of = say("verdict.of_winning")
        detail = say("verdict.seats", mean=mean, range=span, unit=subject.unit)
    is_side = party in subject.election.parties
    return Side(
        party,
        subject.name(party),
        subject.full_name(party, race) if is_side else "",
        subject.side(party).hue,
        figure,
        of,
        "" if subject.layout == "race" else detail,
    )


def _of_chances(subject: Subject) -> tuple[str, str]:
    say, wins, known = subject.say, subject.outcome["win"], blanks(subject)
    leader, *others = sorted(shown(subject), key=lambda party: -wins[party])
    known["leader"] = subject.name(leader)
    if is_decided(subject):
        key = "decided" if wins[leader] else "deadlock"
        return say(f"verdict.{key}", **known), say("verdict.certain")
    deadlocks = deadlock_keys(subject)
    rest = [
        say("verdict.other", name=subject.name(party), times=times(say, wins[party]))
        for party in others
    ]
    key = "verdict.frequency" if len(rest) == 1 else "verdict.frequencies"
    sentences = [
        say(key, times=times(say, wins[leader]), others=say.listed(rest), **known),
        *(
            say(key, times=times(say, wins[label]), **known)
            for label, key in deadlocks.items()
            if label == TIE or wins[label] >= WORTH_NAMING
        ),
    ]
    if needs := subject.election.counting.needs:
        first = subject.name(subject.election.sides[0])
        sentences.append(say("verdict.needs", name=first, share=threshold_text(say, needs)))
    key = outlook(wins[leader], wins[others[0]], wins[list(deadlocks)].sum())
    return say(f"verdict.{key}", **known), " ".join(sentences)


def threshold_text(say: Words, share: float) -> str:
    """With only the decimals that it needs."""
    return say.percent(share, len(f"{100 * share:.2f}".rstrip("0").partition(".")[2]))


def _of_seats(subject: Subject, sides: list[Side]) -> tuple[str, str]:
    say, (first, second) = subject.say, sides[:2]
    first_range, second_range = (
        say.span(
            *map(say.number, np.ravel(subject.outcome.loc[side.party, ["q10", "q90"]]).tolist())
        )
        for side in (first, second)
    )
    known = {"first": first.name, "second": second.name, "unit": subject.unit}
    return (
        say("verdict.expected", firsts=first.figure, seconds=second.figure, **known),
        say("verdict.ranges", first_range=first_range, second_range=second_range, **known),
    )


def _of_parliament(subject: Subject) -> tuple[str, str]:
    say, outcome = subject.say, subject.outcome
    leader, rival = outcome["largest"][subject.ranked].nlargest(2).index
    names = {"leader": subject.name(leader), "rival": subject.name(rival)}
    majority, largest = outcome["win"][leader], outcome["largest"][leader]
    if grade(majority):
        key, prize = f"grade{grade(majority)}", say("verdict.a_majority")
    else:
        key, prize = outlook(largest, outcome["largest"][rival], 0), say("verdict.most_seats")
    headline = say(f"verdict.{key}", prize=prize, contest=say("verdict.for_most_seats"), **names)
    return headline, say(
        "verdict.parliament",
        largest=times(say, largest),
        rivals=times(say, outcome["largest"][rival]),
        majority=times(say, outcome["win"][subject.ranked].sum()),
        **names,
    )


@remembered
def loners(subject: Subject) -> list[tuple[str, int, int]]:
    """Each candidate who would sit with neither main party, with their race's and side's places.

    None is named where some such members sit already.
    """
    election, say = subject.election, subject.say
    return [
        (
            say("name.of_race", name=candidate.name, race=subject.race_name(code)),
            place,
            election.sides.index(party),
        )
        for place, (code, race) in enumerate(election.races.items())
        for party, candidate in race.candidates.items()
        if (candidate.caucus or party) not in (*subject.wings, OTHER)
        and party in subject.running(code)
        and not election.counting.held.get(NOBODY)
    ]


def _independents(subject: Subject) -> str:
    """Who might hold the balance, the likeliest first."""
    if subject.election.counting.held.get(NOBODY):
        return subject.say("name.sitting_independents")
    chances = {name: subject.figures["win"][race, side] for name, race, side in loners(subject)}
    likeliest = sorted(chances, key=lambda name: -chances[name])[:2]
    names = [name for name in likeliest if chances[name] > max(chances.values()) / 10]
    return subject.say.listed(names, last="or")
