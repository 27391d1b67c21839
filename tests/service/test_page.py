"""The page, in real Chromium, on real servers."""

import re
import shutil
import subprocess
import sys
import zipfile
from contextlib import ExitStack, closing
from importlib.util import find_spec
from pathlib import Path
from urllib.parse import urlencode

import pytest
from playwright.sync_api import expect, sync_playwright

from tests.conftest import require
from tests.service.servers import Server

ROOT = Path(__file__).parents[2]
PATIENCE, BEAT = 60_000, 3000  # Milliseconds.
PHONE = {"viewport": {"width": 320, "height": 640}, "is_mobile": True, "has_touch": True}
KEYS = {"PALATE_API_KEY": "clé-for-writing", "PALATE_READ_KEY": "for-reading"}
MARKUP = '<img src=x onerror="alert(1)"><b>&amp;</b>'
SQL = "'); DROP TABLE log; -- #?&=%"
FILMS = [
    {"item": "f1", "title": "Harbour Lights (1994)", "genres": ["Drama"], "imdb": "9900001"},
    {"item": "f2", "title": "Quiet Orbit, The (2003)", "genres": ["Sci-Fi"], "imdb": "9900002"},
    {"item": "f3", "title": "Salt Road (2011)", "genres": ["Western"], "imdb": "9900003"},
]
IMDB = """Const,Your Rating,Date Rated,Title,Year
tt9900001,10,2024-03-20,Under Another Name,1994
tt9900002,1,2024-03-21,The Quiet Orbit,2003
tt9999999,7,2024-03-22,<i>Nowhere</i> To Be Found,1971
"""
LETTERBOXD = """Date,Name,Year,Letterboxd URI,Rating
2024-03-20,Harbour Lights,1994,,5
2024-03-21,The Quiet Orbit,2003,,0.5
2024-03-22,<i>Nowhere</i> To Be Found,1971,,3
2024-03-23,Salt Road,2011,,
"""

expect.set_options(timeout=PATIENCE)


@pytest.fixture(scope="module")
def browser():
    chromium = shutil.which("chromium")
    require(chromium, "needs chromium")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(
            executable_path=chromium, args=["--disable-background-networking"]
        )


@pytest.fixture(scope="module")
def demo(tmp_path_factory):
    folder = tmp_path_factory.mktemp("demo")
    with closing(Server(folder, folder / "palate.db", "--demo")) as server:
        server.ready().post("items", FILMS)
        yield server


@pytest.fixture
def visit(browser):
    """Opens pages. None may throw, break its security policy, or ask another server."""
    faults = []

    def open_page(server, user=None, *, prepare=None, **device):
        context = browser.new_context(reduced_motion="reduce", **device)
        page = stack.enter_context(context).new_page()
        page.set_default_timeout(PATIENCE)
        page.on("pageerror", lambda error: faults.append(error.stack))
        page.on("console", lambda line: "Security Policy" in line.text and faults.append(line))
        page.on("request", lambda sent: sent.url.startswith(server.url) or faults.append(sent))
        page.clock.install()  # So that a test can skip to the page's next call for the stats.
        if prepare:
            prepare(page)
        page.goto(f"{server.url}/" + (f"#{urlencode({'user': user})}" if user else ""))
        return page

    with ExitStack() as stack:
        yield open_page
    assert faults == []


def listed(server, user, **query):
    return server.get("recommend", user=user, **query)["items"]


def expect_list(page, items):
    expect(page.locator("#list .name")).to_have_text([each["title"] for each in items])


def search(page, text, title):
    page.get_by_role("searchbox").fill(text)
    return page.locator("#found > li").filter(has_text=title)


def upload(page, name, text):
    page.get_by_role("button", name="Import ratings").click()
    file = {"name": name, "mimeType": "text/csv", "buffer": text.encode()}
    page.get_by_label("Choose the file").set_input_files(file)


def give_key(page, key):
    page.get_by_label("API key").fill(key)
    page.keyboard.press("Enter")


def test_the_demo_says_that_it_is_simulated_and_remembers_a_newcomer(demo, visit):
    page = visit(demo)
    expect(page.get_by_text("Simulated data")).to_be_visible()
    expect(page.locator("#lead")).to_contain_text("You are new here")
    newcomer = page.locator("#user").inner_text()
    page.goto(demo.url)
    expect(page.locator("#user")).to_have_text(newcomer)


def test_each_item_shows_its_prediction_range_and_reason(demo, visit):
    page, items = visit(demo, "12"), listed(demo, "12")
    expect_list(page, items)
    expect(page.locator("#list .heading p")).to_have_text(
        [f"Because {i['because']}" for i in items]
    )
    expect(page.locator("#list .forecast b")).to_have_text([f"{i['rating']:.1f}" for i in items])
    ranges = [f"{each['low']:.1f} to {each['high']:.1f}" for each in items]
    expect(page.locator("#list .range")).to_have_text(ranges)


def test_the_list_takes_an_order_a_genre_and_more_items(demo, visit):
    page = visit(demo, "12")
    page.get_by_label("Popular").check()
    expect(page.get_by_label("Genre").locator("option")).to_have_text(
        ["All genres", *demo.get("genres")["genres"]]
    )
    page.get_by_label("Genre").select_option("Comedy")
    expect_list(page, listed(demo, "12", by="popular", genre="Comedy"))
    page.get_by_role("button", name="Show more").click()
    expect_list(page, listed(demo, "12", by="popular", genre="Comedy", n=20))


def test_a_star_is_stored_and_changes_the_list_and_can_be_undone(demo, visit, user):
    page, before = visit(demo, user), listed(demo, user)
    page.locator("#list > li").first.get_by_label("5 of 5").dblclick(delay=100)
    expect(page.locator("#list")).to_contain_text(f"Because you liked {before[0]['title']}")
    expect_list(page, listed(demo, user))
    assert demo.ratings(user) == {before[0]["item"]: 5}
    page.get_by_role("button", name="Undo").click()
    expect(page.locator("#lead")).to_contain_text("You are new here")
    assert demo.ratings(user) == {}


def test_a_title_is_found_rated_corrected_and_taken_back(demo, visit, user):
    page = visit(demo, user)
    row = search(page, "harbor lihgts", "Harbour Lights")
    for stars in (4, 2):
        row.get_by_label(f"{stars} of 5").click()
        expect(row.get_by_role("button", pressed=True)).to_have_accessible_name(f"{stars} of 5")
        assert demo.ratings(user) == {"f1": stars}
    page.locator("#rated").get_by_label("Take back").click()
    expect(row.get_by_role("button", pressed=True)).to_have_count(0)
    assert demo.ratings(user) == {}
    search(page, "zzzqqq", "")
    expect(page.get_by_text("Nothing matches “zzzqqq”")).to_be_visible()


def test_a_title_that_is_a_number_comes_before_the_item_with_that_id(demo, visit):
    demo.post("items", {"item": "f4", "title": "300 (2007)"})
    page = visit(demo)
    search(page, "300", "")
    expect(page.locator("#found .heading")).to_have_text(
        [re.compile(r"^300"), re.compile("id 300")]
    )


def test_an_item_opens_its_explanation_and_similar_items(demo, visit):
    page, item = visit(demo, "12"), listed(demo, "12")[0]["item"]
    page.locator("#list .name").first.click()
    similar = demo.get("similar", item=item, n=5)["items"]
    expect(page.locator("#similar .name")).to_have_text([each["title"] for each in similar])
    told = demo.get("explain", user="12", item=item)
    shown = [float(t.replace("−", "-")) for t in page.locator("#parts .number").all_inner_texts()]
    assert shown == pytest.approx([*told["parts"].values(), told["rating"]], abs=0.006)

    page.locator("#similar .name").first.click()
    expect(page.get_by_role("dialog")).to_have_accessible_name(similar[0]["title"])


def test_the_charts_show_the_timeline_and_follow_the_running_accuracy(demo, visit, user):
    page, cycles = visit(demo, "12"), demo.get("timeline", user="12")["cycles"]
    expect(page.locator("#taste .value")).to_have_text([f"{c['mean']:.1f}" for c in cycles])
    expect(page.locator("#taste svg")).to_contain_text(cycles[-1]["genres"][0])
    demo.rate(user, "f1", 3)
    page.clock.fast_forward(BEAT)
    accuracy = demo.get("stats")["accuracy"]
    expect(page.locator("#accuracy")).to_contain_text(f"{accuracy['n']:,} new ratings")
    expect(page.locator("#accuracy dd")).to_have_text(
        [f"{accuracy[m]:.2f}" for m in ("mae", "rmse")]
    )
    expect(page.locator("#accuracy polyline")).to_have_count(2)


def test_a_user_is_chosen_or_started_and_back_returns_to_the_last(demo, visit, user):
    page = visit(demo, user)
    page.locator("#users-open").click()
    page.keyboard.type("12")
    page.get_by_role("button", name="120", exact=True).click()
    expect(page.locator("#lead")).to_contain_text(f"your {len(demo.ratings('120'))} ratings")
    page.locator("#users-open").click()
    page.get_by_role("button", name="Start as a new user").click()
    expect(page.locator("#user")).to_contain_text("guest-")
    page.go_back()
    expect_list(page, listed(demo, "120"))


def test_the_keyboard_alone_searches_rates_and_explains_without_losing_its_place(demo, visit, user):
    page = visit(demo, user)

    def press(*keys):
        for key in keys:
            page.keyboard.press(key)

    expect(page.locator("#list > li")).to_have_count(10)
    press("/", *"salt", "Space", *"road", "Enter")
    name = page.locator("#found .name").first
    expect(name).to_be_focused()
    press("Tab", "End", "ArrowLeft", "Enter")
    expect(page.locator("#found").get_by_role("button", pressed=True)).to_be_focused()
    assert demo.ratings(user) == {"f3": 4}
    press("Delete")
    expect(page.locator("#found").get_by_role("button", pressed=True)).to_have_count(0)
    press("Shift+Tab", "Enter")
    expect(page.get_by_role("dialog")).to_contain_text("Predicted for you", use_inner_text=True)
    press("Tab", "Space")
    expect(page.locator("#found").get_by_role("button", pressed=True)).to_have_count(1)
    press("Escape")
    expect(name).to_be_focused()

    # An item that is rated leaves the list, and the next one takes the focus.
    first = page.locator("#list > li").first
    title = first.locator(".name").inner_text()
    first.get_by_label("3 of 5").press("Enter")
    expect(first.locator(".name")).not_to_have_text(title)
    expect(first.get_by_label("3 of 5")).to_be_focused()


def test_html_and_sql_in_ids_titles_and_genres_stay_text(demo, visit):
    user, item, title = f"{MARKUP} {SQL}", f"{SQL} {MARKUP}", f"Hostile {MARKUP} {SQL}"
    demo.post("items", {"item": item, "title": title, "genres": [MARKUP]})
    page = visit(demo, user)
    row = search(page, "hostile", title)
    expect(row.locator(".heading p")).to_have_text(MARKUP)
    row.get_by_label("5 of 5").click()
    expect(page.locator("#toast")).to_contain_text(title)
    expect(page.locator("#taste svg title")).to_have_text(MARKUP)
    assert demo.ratings(user) == {item: 5}
    row.locator(".name").click()
    expect(page.locator("#detail-genres")).to_have_text(MARKUP)
    expect(page.locator("#detail-title")).to_have_text(title)
    page.keyboard.press("Escape")
    page.locator("#users-open").click()
    page.keyboard.type("<img")
    expect(page.locator("#users-found button")).to_have_text([user])
    expect(page.locator("img, b:not(.forecast b)")).to_have_count(0)


@pytest.mark.parametrize("export", [IMDB, LETTERBOXD], ids=["imdb", "letterboxd"])
def test_an_export_says_what_was_not_matched_and_is_stored_once_confirmed(
    demo, visit, user, export
):
    page = visit(demo, user)
    upload(page, "ratings.csv", export)
    expect(page.get_by_role("dialog")).to_contain_text("Matched 2 ratings in ratings.csv")
    expect(page.locator(".unmatched li")).to_have_text(["<i>Nowhere</i> To Be Found (1971)"])
    assert demo.ratings(user) == {}
    page.get_by_role("button", name="Add to user").click()
    expect(page.locator("#toast")).to_have_text("Added 2 ratings.")
    assert demo.ratings(user) == {"f1": 5, "f2": 1}
    # Letterboxd's has a film that was watched and not rated.
    assert len(listed(demo, user, among="f3")) == (export is IMDB)


@pytest.mark.parametrize("text", ["", "x" * 5_000_000], ids=["empty", "huge"])
def test_a_file_that_is_refused_gets_the_reason_and_no_way_to_add_it(demo, visit, user, text):
    page = visit(demo, user)
    upload(page, "ratings.csv", text)
    reason = demo.http.post("/v1/match", content=text).json()["detail"]
    expect(page.get_by_role("dialog").get_by_role("alert")).to_have_text(reason)
    expect(page.get_by_role("button", name="Add to user")).to_be_hidden()


@pytest.mark.parametrize(
    ("scale", "offered"),
    [
        ((0.5, 5), [half / 2 for half in range(1, 11)]),
        ((0, 10), range(11)),
        ((1, 10), range(1, 11)),
        ((1, 100), [1, *range(10, 101, 10)]),
        ((0, 100), range(0, 101, 10)),
        ((-10, 10), range(-10, 11, 2)),
        ((0, 1), [0, 1]),
    ],
    ids=str,
)
def test_the_stars_span_any_scale_and_fit_a_phone(demo, visit, user, scale, offered):
    stats, sent = demo.get("stats") | {"scale": scale}, []

    def take(route):
        sent.append(route.request.post_data_json["rating"])
        route.fulfill(json={"accepted": 1})

    def pretend(page):
        page.route(re.compile(r"/v1/stats"), lambda route: route.fulfill(json=stats))
        page.route(re.compile(r"/v1/ratings\?$"), take)

    page = visit(demo, user, prepare=pretend, **PHONE)
    buttons = page.locator("#list .stars").first.get_by_role("button")
    expect(buttons).to_have_count(len(offered))
    buttons.evaluate_all("buttons => buttons.forEach((button) => button.click())")
    expect(page.locator("#toast")).to_contain_text(f"You gave {scale[1]} to")
    assert sent == list(offered)
    assert overflowing(page) == []


def overflowing(page):
    """Whatever is cut off at the side of the screen, or scrolls sideways."""
    return page.evaluate(
        """(width) => [...document.querySelectorAll("html, body *")]
            .filter((each) => each.getBoundingClientRect().right > width
                || each.matches("html, dialog") && each.scrollWidth > each.clientWidth)
            .map((each) => each.cloneNode().outerHTML)""",
        page.viewport_size["width"],
    )


def test_a_phone_never_scrolls_sideways_whatever_the_names(demo, visit):
    user, title = "u" * 200, "Unbroken" * 30
    demo.post("items", {"item": "long", "title": title, "genres": ["g" * 100]})
    page = visit(demo, user, **PHONE)
    row = search(page, "unbrokenunbroken", title)
    row.get_by_label("4 of 5").tap()
    expect(page.locator("#taste svg")).to_be_visible()
    assert demo.ratings(user) == {"long": 4}
    assert overflowing(page) == []
    for opener, content in (
        (row.locator(".name"), "#parts"),
        (page.locator("#users-open"), "#users-found button >> nth=0"),
        (page.locator("#upload-open"), ".drop"),
    ):
        opener.tap()
        expect(page.locator(content)).to_be_visible()
        assert overflowing(page) == []
        page.get_by_role("button", name="Close").tap()


def test_the_colours_follow_the_system_and_are_the_reports_in_the_light(demo, visit):
    body = visit(demo).locator("body")
    paper = re.search(r"--paper: #(\w+)", (ROOT / "src/palate/report/page.html").read_text())[1]
    expect(body).to_have_css("background-color", f"rgb{tuple(bytes.fromhex(paper))}")
    body.page.emulate_media(color_scheme="dark")
    expect(body).to_have_css("background-color", re.compile(r"rgb\(\d\d, \d\d, \d\d\)"))


def test_a_rating_that_is_not_acknowledged_is_not_shown_as_given(demo, visit, user):
    page = visit(demo, user)
    row = search(page, "salt road", "Salt Road")
    page.route(
        re.compile(r"/v1/ratings\?$"),
        lambda route: route.fulfill(status=503, json={"detail": "The disk is full."}),
    )
    row.get_by_label("4 of 5").click()
    expect(page.locator("#toast")).to_have_text("That may not have been saved. The disk is full.")
    expect(page.get_by_role("button", pressed=True)).to_have_count(0)


def test_the_page_waits_for_a_service_that_is_not_ready_or_away(demo, visit, user):
    def starting(page):
        page.route("**/v1/**", lambda route: route.fulfill(status=503, json={"detail": "Wait."}))

    page = visit(demo, user, prepare=starting)
    expect(page.get_by_text("The service is not ready yet")).to_be_visible()
    page.unroute_all()
    expect_list(page, listed(demo, user))

    page.context.set_offline(True)
    page.clock.fast_forward(BEAT)
    expect(page.locator("#trouble")).to_contain_text("The service is not answering")
    demo.rate(user, "f1", 5)
    page.context.set_offline(False)
    expect(page.locator("#lead")).to_contain_text("your 1 rating")
    expect(page.locator("#trouble")).to_be_hidden()


def test_an_empty_service_says_so_and_then_serves_bare_ids_with_no_range(serve, visit, tmp_path):
    server = serve(tmp_path / "palate.db", "--model", "mean", "--scale", 0, 1).ready()
    page = visit(server, "ann")
    expect(page.get_by_text("This service has no items yet")).to_be_visible()
    expect(page.locator("#accuracy")).to_contain_text("None has arrived yet")
    expect(page.get_by_text("Simulated data")).to_be_hidden()

    server.post("ratings", [{"user": "bob", "item": item, "rating": 1} for item in (7, 8)])
    page.clock.fast_forward(BEAT)
    expect(page.locator("#list .range")).to_have_text(["predicted"] * 2)
    expect(page.get_by_label("Genre")).to_be_hidden()
    search(page, "7", "Item 7").get_by_role("button", name="No", exact=True).click()
    page.locator("#list").get_by_role("button", name="Item 8", exact=True).click()
    page.locator("#verdict").get_by_role("button", name="Yes").click()
    expect(page.locator("#list-note")).to_contain_text("Nothing is left to suggest")
    expect(page.locator("#taste .value")).to_have_text(["0.00", "1.00"])
    assert server.ratings("ann") == {"7": 0, "8": 1}


def test_the_page_asks_for_the_key_and_only_looks_with_one_that_reads(
    serve, visit, films, tmp_path
):
    page = visit(serve(tmp_path / "palate.db", "--load", films, **KEYS).ready())
    give_key(page, "wrong")
    expect(page.get_by_role("alert")).to_contain_text("refused that key")

    give_key(page, KEYS["PALATE_READ_KEY"])
    star = page.locator("#list > li").first.get_by_label("5 of 5")
    expect(star).to_be_disabled()
    expect(page.get_by_text("This key can only read")).to_be_visible()
    expect(page.get_by_role("button", name="Import ratings")).to_be_hidden()

    page.get_by_role("button", name="Use another key").click()
    give_key(page, KEYS["PALATE_API_KEY"])
    star.click()
    expect(page.locator("#lead")).to_contain_text("your 1 rating")
    page.reload()
    expect(star).to_be_enabled()
    assert "writing" not in page.url + page.evaluate("JSON.stringify(localStorage)")


def test_the_wheel_has_every_file_of_the_page(tmp_path):
    require(find_spec("hatchling"), "needs hatchling")
    build = [sys.executable, "-m", "hatchling", "build", "-t", "wheel", "-d", tmp_path]
    subprocess.run(build, cwd=ROOT, check=True)
    [wheel] = tmp_path.glob("*.whl")
    files = (ROOT / "src/palate/service/page").rglob("*.*")
    wanted = {file.relative_to(ROOT / "src").as_posix() for file in files}
    with zipfile.ZipFile(wheel) as packed:
        assert {"palate/service/page/index.html"} < wanted <= set(packed.namelist())
