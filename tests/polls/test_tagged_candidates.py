"""A local race whose poll file tags each candidate with a party."""

import datetime as dt
import tomllib

import pandas as pd

import hustings
from hustings.polls.files import Options
from hustings.polls.starter import election_from_polls

POLLS = pd.DataFrame(
    {
        "Pollster": ["Acme (D)", "Birch (R)", "Cedar (I)", "Gazette"],
        "End": ["2026-09-01", "2026-09-02", "2026-09-03", "2026-09-04"],
        "Ada Rivera (D)": 40,
        "Ben Okafor (R)": 30,
        "Cai Lund (I)": 10,
        "Dara Novak (I)": 9,
    }
)


def test_a_pollsters_tag_names_the_one_candidate_who_has_it():
    names = "Ada Rivera", "Ben Okafor", "Cai Lund", "Dara Novak"
    parties = {name.split()[1].lower(): {"candidate": name} for name in names}
    election = {"name": "town", "date": "2026-11-03", "parties": parties}
    sponsors = hustings.read_polls(POLLS, election=election).table["sponsor"]
    assert sponsors.fillna("").tolist() == ["rivera", "okafor", "", ""]


def test_its_starting_file_is_a_local_race_between_people():
    options = Options(None, {}, (), None, None, None, skip_bad=False, any_contest=True)
    text, _ = election_from_polls(POLLS, options, dt.date(2026, 9, 9))
    election = hustings.load_election(tomllib.loads(text))
    assert election.sides == ("rivera", "okafor", "lund", "novak")
    forecast = hustings.forecast(election, POLLS, as_of="2026-09-09", draws=100)
    assert (len(forecast.polls), forecast.parameters.name[:11]) == (4, "us-governor")
