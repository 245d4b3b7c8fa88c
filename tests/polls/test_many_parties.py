import datetime as dt
import io
import itertools
import json
from pathlib import Path

import pandas as pd
import pytest
from pandas.testing import assert_frame_equal

import hustings
from hustings import InputError
from hustings.elections import Election, load_election
from hustings.polls import Polls
from hustings.polls.export import as_files

NAMES = {"ash": "Ada Ash", "birch": "Léa Le Birch", "cedar": "Cy Cedar"}


def contest(names=NAMES, **keys):
    parties = {key: {"candidate": name} for key, name in names.items()}
    return Election(**{"name": "test", "date": dt.date(2022, 11, 8), "parties": parties} | keys)


THREE = contest()
TWO_ROUNDS = contest(counting={"rule": "two-round"})
WIDE = "pollster,end,n,Ash,Le Birch,Cedar\n"


def test_ragged_ballots_zeros_and_others(read, rows):
    text = """
        pollster,end,n,Ash,Le Birch,Cedar,Dogwood,Undecided,MoE
        Acme,2022-10-01,800,40,30,0,4,20,3.5
        Zenith,2022-10-02,800,,45,35,,20,3.5
        Kite,2022-10-03,800,50,,,,20,3.5
        """
    polls = read(text, election=THREE)
    assert rows(polls, "ash birch cedar other") == [[0.4, 0.3, 0, 0.04], [None, 0.45, 0.35, None]]
    assert polls.answers["party"].tolist() == ["ash", "birch", "cedar", "other", "birch", "cedar"]


@pytest.mark.slow
def test_the_order_of_parties_changes_nothing(read):
    text = (
        WIDE + "Acme,2022-10-01,800,40,30,20\nAcme,2022-10-01,800,50,40,\nKite,2022-10-02,900,,5,9"
    )
    expected = read(text, election=THREE).table
    for order in itertools.permutations(NAMES):
        table = read(text, election=contest({key: NAMES[key] for key in order})).table
        assert_frame_equal(table[expected.columns], expected)


@pytest.mark.parametrize(
    ("withdrew", "share"), [(None, 0.4), ("2022-09-01", 0.5), ("2022-10-20", 0.4)]
)
def test_the_question_that_matches_the_ballot(read, rows, withdrew, share):
    parties = {key: {"candidate": name} for key, name in NAMES.items()}
    parties["cedar"]["withdrew"] = withdrew
    text = WIDE + "Acme,2022-10-01,800,50,40,\nAcme,2022-10-01,800,40,30,20"
    assert rows(read(text, election=contest(parties=parties)), "ash") == [[share]]


@pytest.mark.parametrize(("third", "share"), [(14, 0.45), (3, 0.5)])
def test_an_unnamed_candidate_with_real_support_is_on_the_ballot(read, rows, mayor, third, share):
    text = "pollster,end,n,Ash,Birch,Cedar\nAcme,2022-10-01,800,50,40,\n"
    text += f"Acme,2022-10-01,800,45,35,{third}"
    assert rows(read(text, election=mayor), "civic") == [[share]]


def test_copies_that_disagree_on_a_third_party_stop_the_run(read):
    copies = (WIDE + f"Acme,2022-10-01,800,45,{pair}" for pair in ("30,15", "15,30"))
    with pytest.raises(InputError, match=r"45-(30-15|15-30) in"):
        read(*copies, election=THREE)


def test_parties_named_for_people_need_no_candidate(read, rows):
    election = contest(parties={"a": "Ada Ash", "b": "Le Birch", "c": "Cy Cedar"})
    text = "pollster,end,Ash,Lea Le Birch,Cy Cedar\nAcme,2022-10-01,40,30,20"
    polls = read(text, election=election)
    assert (rows(polls, "a b c"), polls.notes) == ([[0.4, 0.3, 0.2]], ())


def test_national_polls_are_the_only_races(read, rows):
    text = "area,pollster,end,Ash,Cedar\nNational,Acme,2022-10-01,40,30\n,Kite,2022-10-01,41,30"
    assert rows(read(text, election=THREE), "race") == [["national"]] * 2


def test_a_primary_takes_the_primarys_rows(read, rows, reasons):
    text = "stage,party,population,pollster,end,question_id,candidate,pct\n"
    for number, (about, answers) in enumerate(
        [
            ("primary,DEM,lv-d", "Ash,40;Le Birch,30;Cedar,9"),
            ("primary,REP,lv-r", "Yew,60;Fir,30"),
            ("general,,lv", "Ash,48;Cedar,44"),
        ]
    ):
        text += "".join(f"{about},Acme,2022-10-01,{number},{each}\n" for each in answers.split(";"))
    polls = read(text, election=contest(kind="primary"))
    assert rows(polls, "population ash cedar") == [["lv", 0.4, 0.09]]
    assert reasons(polls)[7] == "a general election, not a primary"


class TestRounds:
    @pytest.mark.slow
    @pytest.mark.parametrize(
        ("header", "first", "second"),
        [
            ("round", "1", "2"),
            ("stage", "first round", "runoff"),
            ("tour", "Premier tour", "Deuxième tour"),
            ("turno", "1º turno", "2º turno"),
            ("memo", "", ""),
        ],
    )
    def test_each_round_and_pairing_is_a_row(self, read, rows, header, first, second):
        text = f"""
            {header},pollster,end,n,Ash,Le Birch,Cedar
            {first},Acme,2022-11-01,800,40,30,20
            {second},Acme,2022-11-01,800,55,45,
            {second},Acme,2022-11-01,800,52,,48
            {second},Acme,2022-11-15,800,53,47,
            {first},Acme,2022-11-15,800,40,30,20
            """
        polls = read(text, election=TWO_ROUNDS)
        assert rows(polls, "round ash") == [[1, 0.4], [2, 0.55], [2, 0.52], [2, 0.53]]
        again = read(as_files(polls)["polls.csv"], election=TWO_ROUNDS)
        assert_frame_equal(again.table.iloc[:, :-1], polls.table.iloc[:, :-1])
        saved = Polls.from_dict(json.loads(json.dumps(polls.to_dict())))
        assert_frame_equal(saved.table, polls.table)

    def test_a_runoff_poll_of_the_first_rounds_day_counts_from_the_next(self, read):
        day = pd.Timestamp(hustings.load_election(TWO_ROUNDS).date)
        text = f"""
            round,pollster,start,end,n,Ash,Le Birch
            2,Acme,2022-10-01,2022-10-02,800,55,45
            2,Brook,{day:%F},{day:%F},800,53,47
            """
        polls = read(text, election=TWO_ROUNDS)
        assert [len(polls.as_of(day + pd.Timedelta(days=n))) for n in (0, 1)] == [1, 2]

    def test_a_runoff_by_itself_takes_the_runoffs_polls(self, read, rows, mayor):
        table = "<h2>{}</h2><table><tr><th>Firm<th>Date<th>Ash<th>Birch<tr><td>Acme<td>{}</table>"
        page = table.format("First round", "2022-10-01<td>26<td>29")
        page += table.format("Second round", "2022-10-30<td>54<td>46")
        polls = read(page, election=mayor)
        assert rows(polls, "civic") == [[0.54]]
        assert rows(polls.as_of("2022-10-15"), "civic") == [[0.26]]


class TestContenders:
    MAYOR = """name = "town"\ndate = 2022-11-08
        parties.a.candidate = "Ash"\nparties.b.candidate = "Birch"\n"""
    STATES = """name = "states"\noffice = "senate"\ndate = 2022-11-08
        parties.dem.name = "Democrats"\nparties.rep.name = "Republicans"
        [races.MT]\ncandidates.rep = "Birch"\n[races.NC]\nlean = 0.5\n"""
    HOUSE = """name = "house"\ndate = 2022-11-08\nparties.a.name = "Ash"\nparties.b.name = "Birch"
        [counting]\nrule = "proportional"\nseats = 50\nmethod = "dhondt"\n"""

    def forecast(self, folder, election, header, *figures, as_of="2022-11-01"):
        (folder / "e.toml").write_text(election, encoding="utf-8")
        lines = [f"Firm {day},2022-10-{day + 10},800,{each}" for day, each in enumerate(figures)]
        polls = io.StringIO("\n".join([f"pollster,end,n,{header}", *lines]))
        return hustings.forecast(folder / "e.toml", polls, as_of=as_of, draws=1000)

    @pytest.mark.sweep
    @pytest.mark.parametrize(
        ("election", "header", "figures", "key"),
        [
            (MAYOR, "Ash,Birch,Zoë O'Cedar", "30,20,45", "ocedar"),
            (STATES, "state,Ash (D),Birch (R),Ivy (I)", "MT,3,40,52", "ind"),
            (STATES, "state,Ash (D),Birch (R),Ivy (I)", "MT,,40,52", "ind"),
            (STATES, "state,dem,rep,oth,oth_party,oth_name", "MT,9,38,48,IND,Jo Ivy", "ind"),
            (HOUSE, "Ash,Birch,Å,Other", "30,20,45,5", "å"),
        ],
    )
    def test_the_lines_to_add_work(self, tmp_path, election, header, figures, key):
        with pytest.raises(InputError, match="Recent polls have") as refusal:
            self.forecast(tmp_path, election, header, *[figures] * 3)
        lines = "\n\n".join(str(refusal.value).split("\n\n")[1:-1])
        races = self.forecast(tmp_path, f"{election}\n{lines}", header, *[figures] * 3).races
        polled = races[races["race"].isin(["MT", "national"])].set_index("party")
        assert polled["win"][key] > polled["win"].drop([key, "dem"], errors="ignore").max()

    @pytest.mark.parametrize(
        ("figures", "as_of"),
        [
            (["48,40,6"] * 3, "2022-11-01"),
            (["30,25,35", *["50,45,"] * 4], "2022-11-01"),
            (["50,45,", *["30,25,35"] * 4], "2022-10-10"),
        ],
        ids=["minor", "no longer listed", "not yet listed"],
    )
    def test_who_is_no_contender(self, tmp_path, figures, as_of):
        result = self.forecast(tmp_path, self.MAYOR, "Ash,Birch,Cedar", *figures, as_of=as_of)
        assert result.outcome["win"][0] > 0.5


def test_polls_saved_in_format_1_open():
    def packed(*values):
        return {"values": list(values), "codes": [0, len(values) - 1]}

    texts = dict.fromkeys(["published", "population", "mode", "sponsor", "other"], packed(None))
    versions = texts | dict.fromkeys(["start", "end", "available"], packed("2020-10-01"))
    versions |= {name: packed(name) for name in ("id", "race", "pollster", "source")}
    versions |= {"n": packed(800), "first": packed(0.5, 0.4), "second": packed(0.45)}
    versions |= {"survey": [0, 0], "matchup": packed("Ash v Yew", "Fir v Yew")}
    rows = {"source": packed("source"), "row": [2, 3], "reason": packed(None), "version": [0, 1]}
    saved = {"format": 1, "election": "old", "sides": ["dem", "rep"], "notes": [], "as_of": None}
    saved |= {"set_aside": [], "closed": {"races": [], "reason": ""}}
    polls = Polls.from_dict(saved | {"versions": versions, "rows": rows})
    assert polls.table[["dem", "rep"]].to_numpy().tolist() == [[0.5, 0.45]]
    assert polls.ledger["status"].tolist() == ["used", "merged"]


def test_the_ledger_names_no_poll_that_is_not_out(read):
    text = """
        pollster,end,published,population,Ash,Cedar
        Acme,2022-10-01,2022-10-02,lv,40,30
        Acme,2022-10-01,2022-10-02,women,44,30
        Hush,2022-10-01,2022-10-20,lv,40,30
        Hush,2022-10-01,,women,44,30
        Mute,2022-10-01,TBD,lv,40,30
        """
    polls = read(text, election=THREE)
    assert polls.ledger["pollster"].fillna("").tolist() == ["Acme", "Acme", "Hush", "Hush", ""]
    early = polls.as_of("2022-10-10")
    assert early.ledger["pollster"].fillna("").tolist() == ["Acme", "Acme", "", "", ""]
    assert "hush" not in json.dumps(early.to_dict()).casefold()


def test_the_french_file_unedited(data_folder):
    file = next(Path(data_folder).parent.glob("**/france_president_2022.csv"))
    table = hustings.read_polls(file, election="fr-president-2022").table
    first = table[(table["round"] == 1) & (table["start"] >= "2022-03-08")]
    keys = list(load_election("fr-president-2022").parties)
    assert len(first) > 100
    assert first[keys].notna().all(axis=None)
    assert (first[keys].idxmax(axis=1) == "macron").all()
    assert (table.loc[table["round"] == 2, keys].count(axis=1) == 2).all()
