import datetime as dt

import pytest
from typer.testing import CliRunner

import hustings
from hustings import InputError
from hustings.cli import app
from hustings.elections import Election
from hustings.polls.dates import parse_span


def parliament(parties=None, **counting):
    parties = parties or {"red": "Red", "blue": "Blue", "gold": "Gold"}
    counting = {"rule": "proportional", "seats": 150, "method": "dhondt"} | counting
    return Election(name="test", date=dt.date(2022, 11, 8), parties=parties, counting=counting)


HOUSE = parliament()


@pytest.mark.sweep
@pytest.mark.parametrize(
    ("header", "figures", "other"),
    [
        ("", "", None),
        (",Teal", ",6", 0.15),
        (",Teal,Others", ",9,6", 0.15),
        (",Teal,Sonstige,Undecided", ",4,1,10", 0.05),
        (",Teal,Undecided", ",4,10", 0.05),
        (",Teal,Undecided,Would not vote", ",4,4,6", 0.05),
        (",Teal,Abstention", ",4,10", 0.05),
        (",Teal,Osäkra", ",12,18", 0.15),
        (",Teal,Other,DK", ",4,1,10", 0.05),
        (",DK,Teal", ",7,4", 0.15),
        (",Teal,Left bloc,Right,Lead,Participation", ",12,55,42,10,71", 0.15),
    ],
)
def test_other_is_filled_where_it_can_be_known(read, rows, header, figures, other):
    text = f"pollster,end,Red,Blue,Gold{header}\nAcme,2022-10-01,40,30,15{figures}"
    assert rows(read(text, election=HOUSE), "red other") == [[0.4, other]]


def test_fractions_in_json(read, rows):
    record = '{"pollster": "Acme", "date": "2022-10-01", "parties": {%s}}'
    text = record % '"Red": 0.5, "Blue": 0.3, "Gold": 0.12, "Teal": 0.03'
    assert rows(read(f"[{text}]", election=HOUSE), "red other") == [[0.5, 0.08]]


def test_polls_published_as_seats(read, rows):
    text = "pollster,end,Red,Blue,Gold,Teal\nAcme,2022-10-01,75,60,0,15\nKite,2022-10-02,50,40,4,6"
    polls = read(text, election=parliament(method="sainte-lague", threshold=0.03))
    assert rows(polls, "red blue gold other") == [[0.49, 0.392, 0.02, None], [0.5, 0.4, 0.04, 0.06]]
    assert "add up to 150 are seats" in polls.notes[0]


def test_the_shares_behind_dhondt_seats_are_not_those_of_the_seats(read, rows):
    text = "pollster,end,Red,Blue,Gold\nAcme,2022-10-01,100,45,5"
    [shares] = rows(read(text, election=HOUSE), "red blue gold")
    assert shares == pytest.approx([100.5 / 151.5, 45.5 / 151.5, 5.5 / 151.5])


@pytest.mark.parametrize("cell", ["(2.5%)", "[2.5%]", "2.5%"])
def test_among_seats_a_party_without_any_may_have_its_share(read, rows, cell):
    text = f"pollster,end,Red,Blue,Gold\nAcme,2022-10-01,90,60,{cell}"
    polls = read(text, election=parliament(method="sainte-lague"))
    assert rows(polls, "red blue gold other") == [[0.585, 0.39, 0.025, None]]


@pytest.mark.parametrize("name", ["Independents and others", "O/I", "Others"])
def test_a_party_that_is_all_the_rest_leaves_nothing_to_other(read, rows, name):
    text = f"pollster,end,Red,Blue,{name}\nAcme,2022-10-01,45,35,20"
    polls = read(text, election=parliament({"red": "Red", "blue": "Blue", "rest": name}))
    assert rows(polls, "rest other") == [[0.2, 0]]


@pytest.mark.parametrize(("figures", "notes"), [("30,25,15,10", 1), ("40,30,20,10", 0)])
def test_bare_party_names_are_told_that_shares_are_of_those_listed(read, figures, notes):
    parties = {name.lower(): name for name in ("Red", "Blue", "Gold", "Teal")}
    bare = Election(name="test", date=dt.date(2022, 11, 8), parties=parties)
    polls = read(f"pollster,end,Red,Blue,Gold,Teal\nAcme,2022-10-01,{figures}", election=bare)
    assert sum("listed parties' vote alone" in note for note in polls.notes) == notes


@pytest.mark.parametrize("joint", [{"name": "Left", "members": ["GR", "Lab"]}, {"name": "GR+Lab"}])
def test_a_joint_list_together_or_apart(read, rows, joint):
    text = """
        pollster,end,Red,GR,Lab,Lab+GR,Blue
        Acme,2022-10-01,40,10,15,,30
        Kite,2022-10-02,40,,,26,30
        Lark,2022-10-03,40,11,16,28,30
        """
    polls = read(text, election=parliament({"red": "Red", "blue": "Blue", "left": joint}))
    assert rows(polls, "left other") == [[0.25, 0.05], [0.26, 0.04], [0.28, 0.02]]
    assert polls.notes == ()


def test_a_column_of_zeros_is_no_figure(read, rows):
    lines = "".join(f"Acme,2022-10-0{day},{45 + day},42,0.0,5\n" for day in range(1, 7))
    polls = read("pollster,end,Red,Blue,Gold,Other\n" + lines, election=HOUSE)
    assert rows(polls, "gold other") == [[None, 0.05]] * 6
    assert "'Gold' is 0 in every row" in polls.notes[0]


def test_letters_that_are_parties_and_nothing_else(read, rows):
    election = parliament({"a": "A", "aa": "Å", "new": "N", "r": "R", "x": "Alliance"})
    text = """
        Firm,Fieldwork Start,Fieldwork End,Sample,Scope,A,Å,N,R,Alliance,Left Alliance,Start,D
        Median,2022-10-01,2022-10-03,900,National,30%,5%,20%,15%,21%,4%,2%,Not Available
        Median,2022-10-01,2022-10-03,900,European,20%,5%,30%,15%,21%,4%,2%,3%
        """
    assert rows(read(text, election=election), "start n a aa new r x other") == [
        ["2022-10-01", 900, 0.3, 0.05, 0.2, 0.15, 0.21, 0.09]
    ]


def test_an_encyclopaedias_table(read, rows):
    page = """<h2>2022</h2><table>
        <tr><th rowspan=3>Polling firm/Commissioner<th rowspan=3>Fieldwork date
        <th rowspan=3>Sample size<th rowspan=3>Turnout
        <th colspan=2>Government<th colspan=2>Opposition
        <th rowspan=3>Others<th rowspan=3>Lead<th rowspan=3>Gov.<th rowspan=3>Opp.
        <tr><th>Red<th>Gold<th>Blue<th>Teal<tr><th><th><th><th>
        <tr><td>Acme/Globe[3]<td>28 Sep – 2 Oct<td>1,004<td>71.2<td>38.5<br>62/65<td>12.0<br>18
        <td>42.1<br>66<td>4.0<br>3<td>3.4<td>3.6<td>50.5<td>46.1
        <tr><td colspan=12>The budget is presented to parliament
        <tr><td>Kite<td>3–5 Sep<td>?<td>–<td>39<td>11<td>43<td>–<td>7<td>4<td>50<td>43
        <tr><td>2022 local elections<td>1 May<td>–
        <td>55<td>30<td>10<td>40<td>5<td>15<td>10<td>40<td>45
        </table>"""
    assert rows(read(page, election=HOUSE), "end red blue gold other") == [
        ["2022-09-05", 0.39, 0.43, 0.11, 0.07],
        ["2022-10-02", 0.385, 0.421, 0.12, 0.074],
    ]


@pytest.mark.sweep
@pytest.mark.parametrize(
    ("header", "dates", "result"),
    [
        ("Institut;Zeitraum;Befragte", "28. Februar bis 3. März 2022", "Bundestagswahl"),
        ("Sondeur;Dates;Échantillon", "du 28 févr. au 3 mars 2022", "Résultats"),
        ("Encuestadora;Fecha;Muestra", "28 de febrero al 3 de marzo de 2022", "Elecciones 2021"),
        ("Instituto;Data;Amostra", "28 fev a 3 de março de 2022", "Eleições 2021"),
        ("Peilbureau;Periode;Steekproef", "28 februari t/m 3 mrt 2022", "Verkiezingen 2021"),
        ("Analyseinstitut;Dato;Stikprøve", "28. feb. - 3. marts 2022", "Folketingsvalg 2021"),
        ("Institutt;Periode;Utvalg", "28. februar til 3. mars 2022", "Valg 2021"),
        ("Företag;Mätperiod;Urval", "28 februari–3 mars 2022", "Valresultat"),
        ("Tekijä;Ajankohta;Otos", "28. helmikuuta – 3. maaliskuuta 2022", "Eduskuntavaalit"),
    ],
)
@pytest.mark.parametrize("size", ["1.204", "1\u202f204"])
def test_other_languages(read, rows, header, dates, result, size):
    text = f"{header};Red;Blue\nAcme;{dates};{size};48,5 %;45,0 %\n{result};2021-09-01;;30;60"
    assert rows(read(text, election=HOUSE), "start end n red") == [
        ["2022-02-28", "2022-03-03", 1204, 0.485]
    ]


@pytest.mark.parametrize(
    ("text", "months"),
    [
        ("1er août 2022", (8, 8)),
        ("2022-maj", (5, 5)),
        ("3 juil. 2022", (7, 7)),
        ("2022-K4", (10, 12)),
    ],
)
def test_months_and_quarters(text, months):
    assert tuple(day.month for day in parse_span(text, True)) == months


def test_a_long_record_survives_one_impossible_range(read, reasons):
    good = "".join(f"Firm {n},2022-09-01,2022-09-03,50,{30 + n / 10}\n" for n in range(60))
    text = "pollster,start,end,Red,Blue\nAcme,2022-10-21,2022-09-24,50,40\n"
    assert reasons(read(text + good, election=HOUSE)) == {2: "impossible dates of fieldwork"}
    with pytest.raises(InputError, match="ends before it starts"):
        read(text, election=HOUSE)


@pytest.mark.slow
def test_init_from_polls_writes_a_file_that_runs(tmp_path):
    polls, file = tmp_path / "polls.csv", tmp_path / "e.toml"
    polls.write_text(
        "Firm,Date,Sample,S,S!,CD+CS,CD,CS,Old,Tiny,Other,Lead\n"
        "Acme,2021-01-01,900,30,15,25,,,25,0.4,4.6,5\n"
        "Kite,2022-10-01,900,45,20,30,,,,0.4,4.6,15\n"
        "Lark,2022-10-02,900,45,20,,24,6,,0.4,4.6,15\n",
        encoding="utf-8",
    )
    done = CliRunner().invoke(app, ["init", str(file), "--from", str(polls)])
    assert "Found: S, CD+CS, S!." in done.output
    result = hustings.forecast(file, polls, draws=1000)
    assert result.polls.table.iloc[-1][list(result.polls.sides)].tolist() == [0.45, 0.3, 0.2, 0.05]
    assert result.races.set_index("party")["win"].idxmax() == "s"


@pytest.mark.sweep
@pytest.mark.parametrize("name", ["IND", "Ind.", "Independents", "Independents/Others"])
def test_independents_go_to_other_however_large(read, name):
    text = f"pollster,end,Red,Blue,Gold,{name}\nAcme,2022-11-05,40,30,14,16"
    found = hustings.forecast(HOUSE, read(text, election=HOUSE), as_of="2022-11-07", draws=200)
    assert found.races.set_index("party")["share"]["other"] == pytest.approx(0.16, abs=0.02)
    polls = read(text.replace(name, "Indigo"), election=HOUSE)
    with pytest.raises(InputError, match="Recent polls have Indigo"):
        hustings.forecast(HOUSE, polls, as_of="2022-11-07")
