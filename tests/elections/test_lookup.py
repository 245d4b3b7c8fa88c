import pytest

from hustings.elections import Election, find_party, find_race, load_election
from hustings.errors import InputError

PRESIDENT = load_election("us-president-2016")
WARDS = Election(
    name="wards",
    date="2027-05-04",
    parties={"a": {"name": "Blue"}, "b": {"name": "Gold"}},
    races={
        "PA-07": {"name": "Docks", "candidates": {"a": "Ana Peña", "b": "Bo Peña"}},
        "PA-10": {"name": "Docks"},
    },
)


@pytest.mark.parametrize(
    ("text", "code"),
    [("pa", "PA"), ("N.H.", "NH"), ("me 2", "ME-2"), ("ME-02", "ME-2"), ("National", "US")],
)
def test_races_as_people_type_them(text, code):
    assert find_race(PRESIDENT, text) == code


@pytest.mark.parametrize("text", ["DEM", "democrat", "Clinton", "hillary rodham clinton"])
def test_parties_as_people_type_them(text):
    assert find_party(PRESIDENT, "PA", text) == find_party(PRESIDENT, "US", text) == "dem"


def test_leading_zeros_and_accents_do_not_matter():
    assert find_race(WARDS, "pa-7") == "PA-07"
    assert find_party(WARDS, "PA-07", "bo pena") == "b"


def test_the_nearest_name_is_offered_but_never_taken():
    with pytest.raises(InputError, match="Did you mean 'Pennsylvania'"):
        find_race(PRESIDENT, "Pensylvania")
    with pytest.raises(InputError, match=r"Did you mean 'Trump'\? Use dem \(Clinton\) or rep"):
        find_party(PRESIDENT, "PA", "Trupm")
    with pytest.raises(InputError, match="no race 'PA-1'"):
        find_race(WARDS, "PA-1")


def test_an_ambiguous_name_is_refused():
    with pytest.raises(InputError, match="could be race PA-07 or PA-10"):
        find_race(WARDS, "docks")
    with pytest.raises(InputError, match="could be more than one side"):
        find_party(WARDS, "PA-07", "Peña")
