import numpy as np
import pytest
from browsing import link, numbers, press, settle, texts, tile
from invented import AS_OF, invented, own_election, ward, without_polls
from invented import parliament as make_parliament
from scipy import stats

from hustings.charts.content import parliament, verdict
from hustings.charts.content.newsroom import Style
from hustings.charts.content.standings import closest, races_of
from hustings.charts.content.subject import Subject
from hustings.report import page

SHOWN = """() => [...document.querySelectorAll("main *")].map((node) => [
    node.children.length ? "" : node.textContent, node.getAttribute("class") || "",
    {...node.dataset}, node.title, node.ariaPressed, node.style.cssText, node.hidden])"""
# The page's own figures, unrounded.
SIMULATED = """async () => {
    const found = await answerTo(picksIn(readAddress()));
    return {chance: found.chance, effective: found.effective, wins: found.races.map((r) => r.wins),
        outcomes: [...outcomeChances(found.seats)], seats: found.seats.map(meanOf)};
}"""


def subject(forecast):
    return Subject.of(forecast, Style())


def toss_ups(kind, count, *, upset=False):
    races = closest([race for race in races_of(subject(invented(kind))) if not race.fixed], count)
    return {race.code: race.contrast[1 + ((race.margin < 0) != upset)] for race in races}


def check_against_the_library(tab, before, winners):
    answer, found = before.given(winners), tab.evaluate(SIMULATED)
    sides, shown = answer.election.sides, subject(answer)
    error = 4 * np.sqrt(1 / found["effective"] + 1 / answer.scenario.effective_draws)
    assert found["effective"] > 800
    earlier = before.scenario.chance if before.scenario else 1
    if not answer.scenario.has_exact:
        assert found["chance"] == pytest.approx(answer.scenario.chance / earlier, rel=0.15)
    wins = shown.figures["win"]
    assert np.concatenate(found["wins"]) == pytest.approx(wins[np.isfinite(wins)], abs=error / 2)
    spread = answer.joint.seats.std(axis=0).max()
    assert found["seats"] == pytest.approx(answer.joint.seats.mean(axis=0), abs=spread * error)
    said = verdict.verdict(shown)
    figures = [numbers(text)[0] for text in texts(tab, ".figure")]
    tolerance = 1 + 50 * error if answer.election.counting.control else 0.5 + spread * error
    assert figures == pytest.approx([numbers(s.figure)[0] for s in said.sides], abs=tolerance)
    for outcome, chance in found["outcomes"] if answer.election.counting.control else ():
        label = outcome if isinstance(outcome, str) else sides[outcome]
        assert chance == pytest.approx(shown.outcome["win"][label], abs=error / 2)
    rows = tab.evaluate(
        """() => [...document.querySelectorAll("#standings tbody tr")].map(
            ({dataset}) => [dataset.code, Number(dataset.margin)])"""
    )
    duels = [race for race in races_of(shown) if shown.is_duel(race.code)]
    margins = {race.code: race.margin for race in duels if race.fixed != "settled"}
    assert {c: m for c, m in rows if c in margins} == pytest.approx(margins, abs=error / 5)
    assert [margin for _, margin in rows] == sorted((margin for _, margin in rows), reverse=True)
    assert sum(map(int, texts(tab, "[data-count]"))) == answer.election.total_seats


@pytest.mark.parametrize(
    ("kind", "winners"),
    [
        ("college", {"WI": "rep", "MI": "rep", "PA": "rep"}),
        ("college", {"TX": "dem"}),
        ("college", {"WY": "dem", "CA": "rep"}),
        ("college", {"ME": "rep", "ME-1": "dem", "NE": "dem"}),
        ("college", lambda: toss_ups("college", 25, upset=True)),
        ("what-if", {"FL": "dem"}),
        ("senate", lambda: toss_ups("senate", 3)),
        ("governors", {"NC": "rep"}),
        ("house", lambda: toss_ups("house", 11)),
        ("council", {"east": "blue"}),
        ("third contender", {"east": "ind", "north": "gold"}),
    ],
)
def test_any_picks_get_the_librarys_answer(visit_in_each, kind, winners):
    winners = winners() if callable(winners) else winners
    check_against_the_library(visit_in_each(kind, link(winners)), invented(kind), winners)


@pytest.mark.parametrize(
    "supposed", [{"conditions": {"north": 0.5, "hill": (0.3, 0.4)}}, {"miss": ("gold", 0.06)}]
)
def test_picks_add_to_a_what_if_of_shares_or_a_miss(visit, supposed):
    before, winners = invented("council").given(**supposed), {"west": "blue"}
    check_against_the_library(visit(None, link(winners), html=page(before)), before, winners)


def test_the_sampler_finds_the_chance_of_an_orthant_far_in_the_tail(visit):
    mean, covariance = np.array([-6.0, -5, -7]), 0.4 * np.eye(3) + 0.6
    weights = visit("council").evaluate(
        """([mean, covariance]) => {
            const normal = positiveNormal(mean, covariance), random = randomStream(1);
            return Array.from({length: 2000}, () => normal.draw(random).logWeight);
        }""",
        [mean.tolist(), covariance.tolist()],
    )
    common, step = np.linspace(-5, 15, 4001, retstep=True)
    given = stats.norm.cdf((mean + np.sqrt(0.6) * common[:, None]) / np.sqrt(0.4)).prod(axis=1)
    assert np.exp(weights).mean() / (stats.norm.pdf(common) @ given * step) == pytest.approx(
        1, 0.03
    )


def test_picks_that_contradict_each_other_get_no_figures(visit):
    tab = visit("college", link({"ME": "dem", "ME-1": "rep", "ME-2": "rep"}))
    assert tab.inner_text("h1") == "These results cannot all happen"
    assert tab.locator(".live:visible").count() == 0


def test_once_the_picks_decide_it_the_page_says_who_wins_in_the_librarys_words(visit):
    winners = {"north": "blue", "south": "blue"}
    tab = visit("council", link(winners))
    assert "100%" not in texts(tab, ".figure")
    press(tab, tile("council", "west"))
    said = verdict.verdict(subject(invented("council").given(winners | {"west": "blue"})))
    assert texts(tab, ".figure") == [side.figure for side in said.sides] == ["100%", "0%"]
    assert (tab.inner_text("h1"), tab.inner_text(".standfirst")) == (said.headline, said.standfirst)
    assert said.headline in tab.inner_text("#status")


def test_the_script_follows_the_librarys_rules(visit):
    tab, random = visit("council"), np.random.default_rng(0)
    cases = [
        sorted(each[:2], reverse=True) + each[2:]
        for each in random.dirichlet([1, 1, 0.3], 200).tolist()
    ]
    found = tab.evaluate(
        "cases => cases.map((c) => [outlook(...c), apportioned(c, 100, [0, 1])])", cases
    )
    assert found == [
        [verdict.outlook(*case), verdict.apportioned(case, 100, printed=[0, 1])] for case in cases
    ]


def test_the_address_holds_the_view_through_back_and_reload(visit_in_each):
    tab = visit_in_each("college")
    plain = texts(tab, "h1, .figure")
    for _ in range(2):
        press(tab, tile("college", "PA"))
    tab.select_option("#choose", "FL")
    press(tab, "nav a[href='#method']")
    assert tab.evaluate("() => location.hash") == "#given=PA:rep&race=FL"
    view = "h1, .figure, #status, .panel.shown h3"
    before = texts(tab, view)
    tab.reload()
    settle(tab)
    assert texts(tab, view) == before
    assert "Florida" in before
    tab.evaluate("() => history.go(-3)")
    tab.wait_for_selector("body:not(.scenario)[aria-busy=false]")
    assert texts(tab, "h1, .figure") == plain


def test_a_race_link_opens_that_race(visit_in_each):
    tab = visit_in_each("college", "#race=ne-2")
    assert texts(tab, ".panel.shown h3, #choose :checked") == ["Nebraska 2nd district"] * 2
    assert tab.evaluate(
        "() => Math.abs(document.querySelector('#detail').getBoundingClientRect().top) < 5"
    )


@pytest.mark.parametrize(
    ("kind", "address", "named"),
    [
        ("senate", "#given=NE:ind,PA:dem", "NE:ind."),
        ("college", "#race=nowhere", "nowhere."),
        ("parliament", "#given=red:misses&coalition=red,pink", "red:misses, pink."),
        ("three-way", "#given=PA:rep", "PA:rep."),
    ],
)
def test_what_a_link_asks_for_in_vain_is_named(visit, kind, address, named):
    tab = visit(kind, address)
    assert tab.inner_text("#unread").endswith(f"left out: {named}")
    assert 0 <= tab.locator("#unread").bounding_box()["y"] < 100
    tab.evaluate("location.hash = ''")
    tab.wait_for_selector("#unread", state="hidden")


def test_on_a_small_phone_the_tray_shows_several_picks_whole(visit):
    tab = visit("college", link({"WI": "rep", "MI": "rep", "PA": "rep"}), width=320)
    frame = tab.locator("#picks").bounding_box()
    for box in (chip.bounding_box() for chip in tab.locator("#picks li").all()):
        assert box["x"] + box["width"] <= 320
        assert box["y"] + box["height"] <= frame["y"] + frame["height"]
    assert tab.locator("#tray").bounding_box()["height"] < 180


def test_the_copy_button_copies_the_address_as_it_is(visit):
    tab = visit("college", "#given=pa:REP,ZZ:dem,FL,%E0:x&race=nowhere&section=")
    assert texts(tab, "#picks a") == ["Pennsylvania: Trump"]
    tab.evaluate("() => { navigator.clipboard.writeText = async (text) => (window.got = text); }")
    tab.click("#tray .copy")
    assert tab.evaluate("window.got === location.href")


@pytest.mark.parametrize("kind", ["college", "third contender"])
def test_escape_restores_the_page_and_keeps_the_focus_in_view(visit, kind):
    tab, (race,) = visit(kind), toss_ups(kind, 1)
    before = tab.evaluate(SHOWN)
    press(tab, tile(kind, race))
    assert tab.is_visible(".kicker mark")
    tab.focus("#clear")
    tab.keyboard.press("Escape")
    settle(tab)
    assert not tab.is_visible("#tray")
    assert tab.evaluate(SHOWN) == before
    top = tab.evaluate("document.activeElement.getBoundingClientRect().top")
    assert tab.evaluate("document.activeElement.matches('.tile')")
    assert 0 <= top < 800


@pytest.mark.parametrize("control", [".tile", ".chip"])
def test_a_second_tap_lands_where_the_first_did_even_at_the_foot_of_the_window(visit, control):
    tab = visit("college")
    button = tab.locator(tile("college", "PA").replace(".tile", control))
    button.evaluate("(node) => node.scrollIntoView({block: 'end'})")
    box = button.bounding_box()
    for _ in range(2):
        tab.mouse.click(box["x"] + 10, box["y"] + 10)
        settle(tab)
    assert texts(tab, "#picks a") == ["Pennsylvania: Trump"]


def test_a_tile_and_a_pick_lead_to_the_races_polls(visit):
    tab = visit("college", link({"FL": "dem"}))
    tab.check("#looks")
    press(tab, tile("college", "PA"))
    assert texts(tab, ".panel.shown h3") == ["Pennsylvania"]
    press(tab, "#picks a")
    assert tab.evaluate("location.hash") == "#given=FL:dem&race=FL"


def test_a_third_contender_takes_a_turn_and_a_row_of_the_key(visit):
    tab = visit("third contender", link({"east": "gold"}))
    assert texts(tab, ".key tbody tr:not([hidden]) th") == ["Blue Party", "Gold Party"]
    press(tab, tile("third contender", "east"))
    assert texts(tab, ".key tbody tr:not([hidden]) th") == [
        "Blue Party",
        "Independents",
        "Gold Party",
    ]


def test_a_settled_race_cannot_be_given_away(visit):
    tab = visit("council", link({"port": "gold"}))
    assert not tab.is_visible("#tray")


def test_the_histogram_moves_to_hold_a_landslide_and_piles_nothing_up(visit):
    tab = visit("college", link({"WY": "dem"}))
    mean = numbers(texts(tab, ".expected")[0])[0]
    bars = tab.locator(".bars >> nth=0 >> i").evaluate_all(
        """bars => bars.map((bar) => [bar.title, parseFloat(bar.style.height),
            bar.getBoundingClientRect().x < one(".window").getBoundingClientRect().right])"""
    )
    middles = [np.mean(numbers(title.split(":")[0])) for title, _, _ in bars]
    assert np.average(middles, weights=[bar[1] for bar in bars]) == pytest.approx(mean, abs=3)
    assert all(is_in_view for _, height, is_in_view in bars if height > 5)


def test_the_tipping_point_follows_the_new_order(visit):
    tab = visit("college", link({"PA": "rep", "FL": "rep"}))
    running = sorted(int(text) for text in texts(tab, ".running"))
    assert running[-1] == 538
    assert texts(tab, ".tipping .running") == [str(min(n for n in running if n >= 270))]
    assert tab.inner_text("#counted-for").endswith("Trump")


def test_the_coalition_builder_gives_the_librarys_answer(visit):
    tab, forecast = visit("parliament"), invented("parliament")
    for party in ("red", "green"):
        press(tab, f".members [data-party={party}]")
    assert tab.evaluate("location.hash") == "#coalition=red,green"
    row, whole = forecast.coalition("red+green"), verdict.whole_seats(subject(forecast))
    expected = [100 * row["majority"], whole["red"] + whole["green"], 80, row["q10"], row["q90"]]
    assert numbers(tab.inner_text("#together")) == pytest.approx(expected, abs=0.501)


def check_a_parliament(tab, before, picks):
    answer = before.given(picks)
    shown, chance = subject(answer), answer.scenario.chance
    found = tab.evaluate(
        """async () => {
            const {chance, effective} = await answerTo(picksIn(readAddress()));
            return {chance, effective};
        }"""
    )
    error = 4 / np.sqrt(found["effective"])
    assert found["effective"] > 900
    earlier = before.scenario.chance if before.scenario else 1
    assert found["chance"] == pytest.approx(chance / earlier, rel=0.15)
    slack = 1 + answer.joint.seats.std(axis=0).max() * error
    names, cells = texts(tab, "#seats tbody th"), texts(tab, "#seats td.number")
    table = dict(zip(names, np.reshape(cells, (len(names), -1)), strict=True))
    for party in parliament.seat_holders(subject(before)):
        row, own = shown.outcome.loc[party], [*map(numbers, table[shown.name(party)])]
        mean, low, high, largest = own[0][0], own[1][0], own[1][-1], own[2][0]
        assert [mean, low, high] == pytest.approx([*row[["seats", "q10", "q90"]]], abs=slack + 1)
        assert largest == pytest.approx(100 * row["largest"], abs=1 + 50 * error)
        assert texts(tab, "#seats circle title").count(shown.name(party)) == mean
    (together,) = texts(tab, "#together")
    majority = 100 * answer.coalition("red+green")["majority"]
    assert numbers(together)[0] == pytest.approx(majority, abs=1 + 50 * error)
    assert f"{numbers(together)[0]:.0f}%" in " ".join(texts(tab, "#coalitions td.number"))
    assert shown.name(shown.outcome["largest"].idxmax()) in texts(tab, "h1")[0]
    return chance


@pytest.mark.parametrize(
    ("kind", "picks", "at_most"),
    [
        ("parliament", {"teal": "misses"}, 1),
        ("thresholds", {"green": "misses", "gold": "misses", "teal": "clears"}, 1e-3),
        ("thresholds", {"national": "blue", "green": "misses", "gold": "misses"}, 1e-3),
        ("commons", {"national": "blue"}, 0.5),
    ],
)
def test_a_parliaments_picks_get_the_librarys_answer(visit_in_each, kind, picks, at_most):
    tab = visit_in_each(kind, link(picks) + "&coalition=red,green")
    assert check_a_parliament(tab, invented(kind), picks) < at_most


def test_a_parliaments_picks_add_to_its_own_what_if(visit):
    before, picks = invented("thresholds").given({"green": "misses"}), {"gold": "misses"}
    tab = visit(None, link(picks) + "&coalition=red,green", html=page(before))
    check_a_parliament(tab, before, picks)


def test_a_parliaments_menus_are_labelled_and_clearing_them_restores_the_page(visit):
    tab = visit("parliament")
    before = tab.evaluate(SHOWN)
    assert texts(tab, "#suppose label span") == ["Most votes", "Teal"]
    for label, way in (("Most votes", "blue"), ("Teal", "misses")):
        tab.locator("#suppose label", has_text=label).locator("select").select_option(way)
        settle(tab)
    assert tab.evaluate("location.hash") == "#given=national:blue,teal:misses"
    assert texts(tab, "#picks span") == ["Teal: Misses the threshold", "Most votes: Blue"]
    press(tab, "#clear")
    assert tab.evaluate(SHOWN) == before
    assert texts(tab, "#suppose :checked") == ["As forecast"] * 2


@pytest.mark.slow
def test_a_party_that_the_picks_lift_joins_the_scoreboard(visit):
    forecast = make_parliament(
        (40, 28, 12, 6, 4.6), rule="proportional", seats=120, method="dhondt", threshold=0.05
    )
    tab = visit(None, html=page(forecast))
    assert texts(tab, ".who") == ["Red", "Blue", "Green", "Gold"]
    tab.goto(tab.url + "#given=gold:misses,teal:clears")
    tab.wait_for_selector(".scenario[aria-busy=false]")
    assert texts(tab, ".who") == ["Red", "Blue", "Green", "Teal"]
    assert tab.get_attribute(".side:last-child", "data-hue") == str(
        subject(forecast).side("teal").hue
    )
    assert "Teal" in tab.inner_text("#status")
    press(tab, "#clear")
    assert texts(tab, ".who")[-1] == "Gold"


@pytest.mark.slow
def test_an_independent_whom_the_picks_defeat_does_not_hold_the_balance(visit):
    names = {"east": "Ivy Stone", "west": "Max Reed"}
    races = {code: ward(0.5) for code in ("north", "south", "hill")} | {
        code: ward(0.5, candidates={"blue": {"name": name, "caucus": "none"}})
        for code, name in names.items()
    }
    forecast = without_polls(own_election(races, first=None), AS_OF)
    tab = visit(None, "#given=east:gold", html=page(forecast))
    for said in (
        tab.inner_text(".standfirst"),
        verdict.verdict(subject(forecast.given("east=gold"))).standfirst,
    ):
        assert said.endswith("a majority, and Max Reed of west would hold the balance.")


@pytest.mark.slow
def test_a_link_whose_marks_were_escaped_on_the_way_still_opens_its_picks(visit):
    tab = visit("council", "#given=east%3Ablue%2Cnorth%3Agold")
    assert len(texts(tab, "#picks li")) == 2
    assert not tab.is_visible("#unread")


@pytest.mark.slow
def test_a_range_of_leads_on_one_side_starts_from_the_smaller(visit):
    tab, say = visit("council"), subject(invented("council")).say
    cases = {(0.02, 0.05): "A +2.0 to A +5.0", (-0.05, -0.02): "B +2.0 to B +5.0"}
    for ends, said in (cases | {(-0.02, 0.05): "A +5.0 to B +2.0"}).items():
        assert tab.evaluate("ends => leads(...ends, 'A', 'B')", list(ends)) == said
        assert say.leads(*ends, "A", "B") == said
