import base64
import io
import re
from dataclasses import replace

import lxml.html
import numpy as np
import pandas as pd
import pytest
from invented import AS_OF, MAKERS, crowded, invented, own_election, ward, with_polls, without_polls

import hustings
from hustings import InputError, wording
from hustings.charts.content import verdict
from hustings.charts.content.newsroom import Style
from hustings.charts.content.subject import Subject
from hustings.elections.loading import BUILTIN_FOLDER
from hustings.forecasts import exports
from hustings.forecasts.night import night
from hustings.language import AMERICAN, catalogue
from hustings.polls import PollFile
from hustings.report import assembly, page, sources

POLLS = "pollster,end,n,Rivera,Okafor\nAcme,2030-10-20,600,48,44\nGazette,2030-10-21,,45,46\n"


def text(html, selector="main"):
    found = lxml.html.fromstring(html).cssselect(selector)
    return " ".join(" ".join(node.text_content() for node in found).split())


def page_of(races, **more):
    return page(without_polls(own_election(races, **more), AS_OF))


@pytest.mark.sweep
@pytest.mark.parametrize("kind", MAKERS)
def test_is_small_self_contained_and_never_certain(html_of, kind):
    html = html_of(kind)
    tree = lxml.html.fromstring(html)
    assert len(html.encode()) < 5_000_000
    assert all(link.startswith(("#", "data:")) for _, _, link, _ in tree.iterlinks())
    ids = tree.xpath("//@id")
    assert len(ids) == len(set(ids))
    assert {link[1:] for link in tree.xpath("//a/@href") if link[0] == "#"} <= set(ids)
    said = " ".join(tree.xpath("//main//text() | //@title | //@aria-label | //@data-readings"))
    assert not re.search(r"\b(nan|None)\b|will win|election file|us-\w+-20|tails", said)
    assert not {"100%", "0%"} & set(text(html, ".figure, .odds").split())


@pytest.mark.sweep
@pytest.mark.parametrize("kind", ["college", "senate", "house", "one race", "council"])
def test_the_figures_are_the_librarys(html_of, kind):
    chances = [wording.chance(win) for win in invented(kind).outcome["win"][:2]]
    assert text(html_of(kind), ".figure").split() == chances


@pytest.mark.sweep
@pytest.mark.parametrize(
    ("kind", "rule"),
    [
        ("college", "It takes 270 of the 538 electors to win."),
        ("house", "It takes 218 of the 435 seats to win."),
        (
            "senate",
            "It takes 51 to win. The vice president breaks a tie, so 50 would do for the party",
        ),
        (
            "council",
            "Of 10 seats, 6 are up. It takes 6 to win. With the tie-break, 5 would do for Gold",
        ),
        ("governors", "Of 50 governorships, 11 are up."),
    ],
)
def test_states_the_counting_rule(html_of, kind, rule):
    assert rule in text(html_of(kind), "#seats")


@pytest.mark.sweep
@pytest.mark.parametrize(
    ("kind", "present", "absent"),
    [
        ("college", ".map, .stack, .tipping, #campaign, #change, .pulls", ".seat-dots, .board"),
        ("senate", ".map, .idle, .seat-dots", "#campaign, #polls, .stack"),
        ("governors", ".map, .seat-dots, #campaign", ".hundred, .tipping, .running"),
        ("house", ".board, .seat-dots, #search", ".map"),
        ("one race", ".histogram, #detail .plot, #campaign", "#seats, #standings, #choose"),
        ("primary", "#result .ranking, #detail .plot, .hundred", ".histogram, #runoff"),
        ("two rounds", "#runoff, #result .ranking", "#seats"),
        ("unsettled", ".matchups", "#runoff"),
        ("parliament", "#seats .dots-chart, #thresholds, #builder", "#districts, .hundred"),
        ("commons", "#districts, #search, #builder", "#thresholds"),
    ],
)
def test_the_layout_suits_the_election(html_of, kind, present, absent):
    tree = lxml.html.fromstring(html_of(kind))
    assert [part for part in present.split(", ") if not tree.cssselect(part)] == []
    assert tree.cssselect(absent) == []


@pytest.mark.slow
def test_a_what_if_is_labelled_wherever_it_is_quoted(html_of):
    html, tree = html_of("what-if"), lxml.html.fromstring(html_of("what-if"))
    assert "what-if" in text(html, "head title")
    assert "Pennsylvania goes to Trump" in tree.xpath("//meta[@name='description']/@content")[0]
    assert invented("what-if").scenario.description in text(html, "header")
    assert text(html_of("college"), "h1") in text(html, "#scenario")
    assert "leave out the what-if" in text(html, "#campaign em:not(.if-scenario)")


@pytest.mark.slow
def test_no_polls_and_stale_polls_are_said_under_the_headline(html_of):
    assert "No polls were used" in text(html_of("no polls"), "header")
    early = replace(invented("one race"), polls=invented("one race").polls.as_of("2030-10-06"))
    assert "The polls are stale" in text(page(early), "header")


def test_a_landslide_is_not_a_certainty():
    html = page_of({"mayor": {"prior": {"share": 0.9, "sd": 0.01}}})
    assert text(html, ".figure") == ">99% <1%"
    assert "more than 99" in text(html, ".standfirst")
    assert text(html, ".hundred title").count("Rivera") == 99


@pytest.mark.parametrize("count", [1, 3])
def test_an_election_that_is_all_settled(count):
    html = page_of({f"r{n}": {"settled": "gold"} for n in range(count)})
    assert text(html, "h1") == "On these results, Okafor would win"
    assert text(html, ".figure") == "0% 100%"
    assert "+100" not in text(html)


def test_a_likely_deadlock_has_no_favourite():
    html = page_of({"a": ward(0.7), "b": ward(0.3)}, counting={"body": "the board"})
    assert text(html, "h1") == "No side is favoured to win the board outright"


@pytest.mark.slow
def test_a_saved_forecast_gives_the_same_page(html_of, tmp_path):
    invented("council").save(tmp_path / "saved.json")
    assert text(page(hustings.Forecast.load(tmp_path))) == text(html_of("council"))


@pytest.mark.slow
def test_views_say_what_they_leave_out():
    forecast = invented("one race")
    assert "polls-only" in text(page(forecast.polls_only()), "header")
    assert "No polls were used" in text(page(forecast.fundamentals_only()), "header")


@pytest.mark.slow
def test_no_path_or_private_address_is_published(tmp_path):
    (file := tmp_path / "polls.csv").write_text(POLLS)
    election, secret = own_election({"mayor": {}}), "https://sheets.example/d/SECRET/export"
    for source in (file, PollFile(file, name=secret)):
        html = page(hustings.forecast(election, source, as_of=AS_OF))
        files = [base64.b64decode(each).decode() for each in re.findall(r'base64,([^"]*)', html)]
        assert any("Acme" in each for each in files)
        assert not any(tmp_path.name in each or "SECRET" in each for each in (html, *files))


@pytest.mark.slow
def test_a_table_too_large_is_named_but_left_out():
    noise = np.random.default_rng(0).bytes(4_000_000).hex()
    html = page(invented("one race"), tables={"races.csv": "a,b\n", "ledger.csv": noise})
    assert len(html.encode()) < 5_000_000
    assert text(html, ".downloads a") == "races.csv"
    assert "ledger.csv Too large" in text(html, ".downloads")


@pytest.mark.slow
def test_a_page_short_of_room_keeps_the_closer_races(html_of, monkeypatch):
    limit = len(page(invented("college"), tables={}).encode()) + assembly.LEAST_ROOM // 2
    monkeypatch.setattr(assembly, "MOST_BYTES", limit)
    html = page(invented("college"))
    assert len(html.encode()) < limit
    assert "races.csv" in text(html, ".downloads a")
    assert "matter most" in text(html, ".panel.shown")
    assert html.count("matter most") < html_of("college").count("matter most")


@pytest.mark.slow
def test_the_same_forecast_gives_the_same_page(html_of):
    assert page(MAKERS["no polls"]()) == html_of("no polls")


def test_public_polls_are_credited(data_folder):
    forecast = hustings.forecast("us-governor-2020", as_of="2018-01-01")
    credits = text(page(forecast, tables={}), ".credits")
    assert "Polls: FiveThirtyEight" in credits
    assert all(credit in credits for credit in forecast.election.credits)
    assert str(data_folder) not in credits


def test_a_clear_lead_is_not_too_close_to_call_because_a_tie_takes_some_of_it():
    html = page_of({"a": ward(0.53), "b": ward(0.53)})
    first, second = (int(figure[:-1]) for figure in text(html, ".figure").split())
    assert 50 < first < 60
    assert second < 20
    assert text(html, "h1") == "The odds slightly favour Rivera to win"


def test_a_tied_senate_is_put_down_to_the_presidency_and_its_seats_have_a_decimal(html_of):
    assert "it would depend on who wins the presidency" in text(html_of("senate"), ".standfirst")
    assert "There would be a tie" in text(html_of("college"), ".standfirst")
    seats = invented("senate").outcome["seats"][0]
    assert text(html_of("senate"), ".expected").startswith(f"{seats:.1f} seats on average")


@pytest.mark.slow
def test_with_stale_polls_the_history_reaches_them_and_the_trend_is_dashed_after_them():
    polled = with_polls(own_election({"mayor": {}}), ["mayor"], as_of="2030-05-01")
    html = page(hustings.forecast(polled.election, polled.polls, as_of="2030-11-05"))
    tree = lxml.html.fromstring(html)
    history = tree.cssselect("#campaign .line")[0].get("d").split()
    assert len(set(history[1::2])) > 1
    assert "every 7 days" in text(html, "#campaign .dek")
    assert int(tree.cssselect("#detail path.ahead")[0].get("d")[1:].split()[0]) < 200
    assert "dashed after the newest poll" in text(html, "#detail")


@pytest.mark.sweep
@pytest.mark.parametrize("kind", ["one race", "three-way", "referendum", "two rounds"])
def test_one_chance_is_one_number(html_of, kind):
    chance = wording.chance(invented(kind).outcome["win"].max())
    assert chance in text(html_of(kind), ".figure").split()
    assert chance in text(html_of(kind), "#campaign .end strong").split()
    assert f"about {chance[:-1]}" in text(html_of(kind), ".standfirst")


def test_a_local_race_has_full_names_and_nothing_that_it_lacks(html_of):
    html = html_of("one race")
    assert text(html, ".full-name") == "Ada Rivera (Blue Party) Ben Okafor (Gold Party)"
    assert not re.search("tipping|fundamentals|us-governor", text(html), re.IGNORECASE)
    assert [note for note in invented("one race").notes if note in text(html)] == []
    assert text(html, ".own tr").count("Rivera") == 3


@pytest.mark.slow
def test_says_who_would_hold_the_balance(html_of):
    assert "Ivy O’Stone of east would hold the balance" in text(
        html_of("third contender"), "header"
    )


@pytest.mark.slow
def test_a_referendum_says_what_it_needs_and_a_runoff_which_pairings_were_polled(html_of):
    assert "It takes 60% of the vote for Yes to win" in text(html_of("referendum"), "header")
    assert "60% to win" in text(html_of("referendum"), ".histogram")
    pairings = text(html_of("two rounds"), "#runoff tbody th")
    assert "Rivera v Okafor 3 polls" in pairings
    assert "Rivera v Lindqvist not polled" in pairings


@pytest.mark.slow
def test_matchups_stand_side_by_side(html_of):
    assert text(html_of("unsettled"), ".matchups tbody td:last-child").split(" +")[1:] == [
        "4.0 Gold Party",
        "2.0",
    ]


@pytest.mark.slow
def test_polls_left_out_are_named_but_an_unpublished_one_never_is(tmp_path):
    (file := tmp_path / "polls.csv").write_text(f"{POLLS}Embargo Ltd,2030-10-30,500,40,50\n")
    forecast = hustings.forecast(own_election({"mayor": {}}), file, as_of=AS_OF)
    html = page(forecast.without(pollsters=["Gazette"]))
    files = [base64.b64decode(each).decode() for each in re.findall(r'base64,([^"]*)', html)]
    assert "Gazette 21 Oct 2030" in text(html, "#left-out")
    assert not any("Embargo" in each for each in (html, *files))


@pytest.mark.slow
def test_races_csv_has_the_pages_lead_and_a_key_to_every_column(html_of):
    tables = exports.tables(invented("third contender"))
    races, key = (pd.read_csv(io.StringIO(tables[name])) for name in ("races.csv", "columns.csv"))
    leads = races.groupby("race")["lead"].max()
    shown = re.findall(r"\+([\d.]+)", text(html_of("third contender"), ".lead"))
    assert sorted(shown) == sorted(f"{100 * lead:.1f}" for lead in leads if lead >= 0.0005)
    assert key.query("file == 'races.csv'")["column"].tolist() == list(races.columns)


@pytest.mark.slow
def test_us_elections_speak_american_and_others_british(html_of):
    american, british = text(html_of("college")), text(html_of("council"))
    assert "As of October 25, 2016" in american
    assert "As of 25 October 2030" in british
    assert not re.search("favour|colour|grey", american)
    assert not re.search("favor|color|gray", british)


@pytest.mark.parametrize(
    ("style", "message"),
    [
        ({"words": {"verdict": {"grad2": "x"}}}, "Did you mean 'verdict.grade"),
        ({"words": {"verdict": {"grade2": "{winner}"}}}, "Its blanks are: {leader}, {prize}"),
        ({"words": {"format": {"months": "Jan, Feb"}}}, "twelve names"),
        ({"fonts": {"text": "x; } body { display: none"}}, "fonts.text"),
        ({"colours": {"text": "black"}}, "colours.text"),
        ("no-such-style.toml", "no-such-style.toml"),
    ],
)
def test_a_faulty_style_is_refused_by_its_key(style, message):
    with pytest.raises(InputError, match=re.escape(message)):
        page(invented("night"), style=style)


@pytest.mark.slow
@pytest.mark.parametrize("kind", ["council", "two rounds", "parliament", "average", "night"])
def test_the_catalogue_has_all_the_pages_words(kind):
    words = {
        key: re.sub(r"\{\w+\}|[^\W\d]", lambda found: found[0] if found[0][1:] else "ж", pattern)
        for key, pattern in catalogue(AMERICAN).patterns.items()
    }
    html = page(invented(kind), tables={}, style={"words": words})
    said = " ".join(lxml.html.fromstring(html).xpath("//main//text()"))
    # What is left are names and units from the election file and the polls.
    left = set(re.findall(r"(?<![A-Za-z])[a-z]+", said))
    names = "the council board seats town race north south east west hill port"
    assert [word for word in left if word not in names] == []


def test_search_offers_candidates_only_where_races_have_their_own_and_knows_specials(html_of):
    assert "Find a race or candidate" in text(html_of("senate"), ".finder")
    assert "candidate" not in text(html_of("no polls"), ".finder")
    rows = lxml.html.fromstring(html_of("senate")).cssselect(".findable tbody tr")
    special = {code for code, race in invented("senate").election.races.items() if race.special}
    assert special
    assert {row.get("data-code") for row in rows if "special" in row.get("data-find")} == special


@pytest.mark.slow
def test_a_narrow_range_of_shares_has_two_different_ends():
    html = page(crowded({"blue": 55, "gold": 40, "green": 0.2}))
    ranges = re.findall(r"([\d.]+)\u2013([\d.]+)%", text(html, "#result"))
    assert len(ranges) == 3
    assert all(float(low) < float(high) for low, high in ranges)


@pytest.mark.slow
def test_a_parliaments_change_names_the_other_parties_that_moved():
    forecast = invented("parliament")
    change = forecast.change("2030-09-01", party="red")
    was, now = (end.outcome.set_index("party")["seats"] for end in (change.before, forecast))
    most = (now - was).drop("red").abs().idxmax()
    name = forecast.election.label("national", most)
    assert f"most for {name} (from {was[most]:.1f} to {now[most]:.1f})" in change.sentences[-1]


def test_a_poll_of_the_only_race_is_not_placed_in_the_nation(html_of):
    said = text(html_of("three-way"), "#campaign")
    assert "by Acme, ending on 24 October 2030. It found Rivera +" in said
    assert "nationwide" not in said


@pytest.mark.slow
def test_the_poll_that_mattered_most_says_which_round_it_was_of():
    forecast = invented("two rounds")
    change = forecast.change("2030-10-20")
    polls = change.new_polls()
    asked = forecast.polls.table.set_index("id")["round"]
    assert polls["round"].tolist() == asked[polls["id"]].tolist() == [2, 1]
    said = "by Acme on a runoff between Rivera and Okafor, ending on 24 October 2030. It found"
    assert said in " ".join(change.sentences)


@pytest.mark.slow
def test_a_sides_dots_are_as_many_as_its_printed_chance(html_of):
    assert verdict.apportioned([0.8455, 0.008, 0.1465], 100, printed=[0, 2]) == [85, 0, 15]
    for kind in ("college", "senate", "third contender", "council"):
        html = html_of(kind)
        dots = [dot.text for dot in lxml.html.fromstring(html).cssselect(".hundred title")]
        for figure in (dots[0], dots[-1]):
            assert figure.replace("<", "").replace(">", "").endswith(f" {dots.count(figure)}%")


@pytest.mark.sweep
@pytest.mark.parametrize("kind", ["parliament", "thresholds", "commons"])
@pytest.mark.slow
def test_a_parliaments_seats_are_the_same_in_every_place(html_of, kind):
    tree = lxml.html.fromstring(html_of(kind))
    dots = [dot.text for dot in tree.cssselect("#seats circle title")]
    table = {row[0].text: int(row[2].text) for row in tree.cssselect("#seats tbody tr")}
    assert table == {name: dots.count(name) for name in table}
    assert [int(side[1].text) for side in tree.cssselect(".side")] == [*table.values()][:4]
    for row in tree.cssselect("#coalitions tbody tr"):
        assert int(row[2].text) == sum(map(dots.count, row[0][0].text.split(" + ")))


@pytest.mark.slow
@pytest.mark.slow
def test_an_independent_is_not_called_a_party(html_of):
    assert "Ivy O’Stone (independent)" in text(html_of("third contender"), "#detail")
    assert "(Independents)" not in text(html_of("third contender"))


def test_a_credit_has_no_remark_for_the_publisher():
    files = hustings.datasets.catalogue().values()
    said = {
        sources.REMARK.sub("", each) for file in files for each in (file.publisher, file.licence)
    }
    assert {"VoteHub", "CC BY 4.0"} <= said
    assert not re.search("copy|inferred|covered", " ".join(said))


@pytest.mark.slow
def test_an_average_offers_its_polls_and_credits_them():
    html = page(invented("average"), style={"credits": ["Collected by The Courier"]})
    polls = lxml.html.fromstring(html).cssselect("[download='polls.csv']")[0].get("href")
    table = pd.read_csv(io.BytesIO(base64.b64decode(polls.partition(",")[2])))
    assert table["Ada Rivera"].notna().sum() == 3
    credits = text(html, ".credits")
    assert all(name in credits for name in (*table["pollster"], "Collected by The Courier"))


@pytest.mark.slow
def test_a_what_if_is_described_in_the_newsrooms_words():
    words = {
        "format": {"decimal": ",", "clauses": "{items} et {last}"},
        "given": {
            "wins": "{name} gagne {races}",
            "two_party_share": "{name} obtient {amount} {where}",
            "in_race": "dans {race}",
        },
    }
    forecast = invented("council").given({"north": "gold", "south": 0.525})
    said = text(page(forecast, tables={}, style={"words": words}), "#scenario")
    assert "Gold Party gagne north et Blue Party obtient 52,5% dans south." in said


@pytest.mark.slow
def test_a_close_three_way_trend_is_not_squeezed_against_zero(html_of):
    assert "0%" not in text(html_of("three-way"), "#detail .plot b").split()


@pytest.mark.slow
def test_a_spare_dot_goes_to_the_likeliest_of_the_outsiders():
    forecast = crowded({"blue": 40, "gold": 36, "green": 12, "red": 8})
    chances = {"blue": 0.7028, "gold": 0.2928, "green": 0.004, "red": 0.0004}
    outcome = forecast.outcome.assign(win=forecast.outcome["party"].map(chances).fillna(0))
    published = replace(forecast.without_draws().published, outcome=outcome)
    dots = verdict.win_chances(Subject.of(replace(forecast, published=published), Style()))
    assert [(piece.name, piece.size) for piece in dots.pieces][2:] == [("Lindqvist <1%", 1)]


@pytest.mark.slow
def test_a_night_with_a_what_if_says_so_and_gives_a_shared_warning_once():
    council, board = invented("night").forecasts
    html = page(night([council.given("a=gold"), board]))
    assert "This is a what-if, not the forecast. council: Suppose that a goes to Gold" in text(html)
    assert text(html, "title").endswith("a what-if")
    assert text(html).count("No polls were used") == 1
    assert "what-if" not in text(page(invented("night")))


@pytest.mark.slow
def test_grey_dots_are_explained_only_where_there_are_some(html_of):
    assert "grey is no outright win" in text(html_of("third contender"), ".hundred")
    shown = Subject.of(invented("college").given({"CA": "rep", "NY": "rep"}), Style())
    dots = verdict.win_chances(shown)
    assert [piece.name for piece in dots.pieces] == ["Clinton <1%", "Trump >99%"]
    assert "gray" not in dots.about


@pytest.mark.slow
def test_a_runoffs_polls_are_listed_and_charted(html_of):
    html = html_of("two rounds")
    (section,) = lxml.html.fromstring(html).cssselect("#runoff-polls")
    assert len(section.cssselect("h3")) == 1  # The other pairings have no polls.
    assert section.cssselect("svg")
    figures = {tuple(re.findall(r"\d+", cell.text)) for cell in section.cssselect("details td")}
    polled = invented("two rounds").polls.table.query("round == 2")[["blue", "gold"]]
    assert len(polled) == 3
    assert figures == {(f"{100 * a:.0f}", f"{100 * b:.0f}") for a, b in polled.to_numpy()}
    share = invented("two rounds").runoffs.query("polls > 0")["share"].item()
    assert f"{share:.1%}" in text(html, "#runoff-polls")
    assert not text(html_of("three-way"), "#runoff-polls")


@pytest.mark.slow
@pytest.mark.parametrize(
    ("first", "second", "is_said"), [(46.46, 42.04, True), (46.5, 42.0, False)]
)
def test_an_average_owns_up_where_rounding_hides_its_lead(first, second, is_said):
    average = invented("average")
    figures = dict(zip(average.pair, (first / 100, second / 100), strict=True))
    shares = average.shares.assign(share=average.shares["candidate"].map(figures).fillna(0.01))
    shown = replace(
        average, shares=shares, trend=average.trend.assign(margin=(first - second) / 100)
    )
    assert ("before rounding" in text(page(shown), "#headline")) == is_said


@pytest.mark.slow
def test_built_in_notes_are_for_readers_or_only_name_a_setting():
    for file in BUILTIN_FOLDER.glob("*.toml"):
        notes = re.findall(r"^notes = \[.*?\]$|^note = .*?$", file.read_text("utf-8"), re.M | re.S)
        for note in re.findall(r'"(.*?)"', " ".join(notes)):
            assert not re.search(r"\bfiles?\b|with noise|house effect", note), file.name
            assert "`" not in note or ("`counting." in note and ". " not in note), file.name


@pytest.mark.slow
def test_a_counted_first_round_is_a_result_and_its_losers_are_out():
    html = page(without_polls("fr-president-2022", "2022-04-20"))
    assert "Mélenchon" not in text(html, "#headline")
    assert "Who reaches the runoff" not in text(html)
    result = text(html, "#result")
    assert "Result" in result
    assert "27.8%" in result
    assert "Forecast" not in result
    assert "range" not in result
