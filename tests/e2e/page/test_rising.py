"""Rising: the topics of a period, against a longer one that ends with it."""

import random
import re
import threading
from datetime import UTC, datetime, timedelta

import pytest
from playwright.sync_api import expect

from tests.e2e.page.reading import PHONE, params, search_for, settled, shown_ids, warnings
from tests.support import corpus

END = datetime(2019, 7, 1, tzinfo=UTC)
USUAL = ["late delivery", "wrong size", "missing refund", "broken zipper", "rude driver", "torn parcel"]
# By weeks before the end: a product, and what 30 complaints said of it in that week alone.
SPIKES = [(0, "kettle", "melted handle"), (0, "toaster", "burnt fuse"), (3, "kettle", "rusty lid")]


@pytest.fixture(scope="module")
def complaints(cluster):
    """Twelve weeks of them, which ended years ago. `created` has a format of its own, and `archived` no values."""
    chance = random.Random(3)
    said = [(week, product, fault) for week in range(12) for product in ("kettle", "toaster") for fault in USUAL * 15]
    docs = {}
    for number, (week, product, fault) in enumerate(said + SPIKES * 30):
        created = END - timedelta(weeks=week, hours=1 + chance.randrange(7 * 24))
        answered = created + timedelta(days=400)
        docs[number] = {"title": f"{fault}: {product}", "created": f"{created:%d.%m.%Y %H}", "answered": answered}
    docs["slip"] = {"title": "wrong size", "created": "01.01.2999 00"}
    dates = {"created": {"type": "date", "format": "dd.MM.yyyy HH"}, "archived": {"type": "date"}}
    with corpus.indexed(cluster, docs, {"properties": {"title": {"type": "text"}, **dates}}) as name:
        yield name


def row(page, phrase):
    return page.locator("#tree a").filter(has_text=re.compile(phrase.replace(" ", "|")))


def rising(page, *phrases):
    """Expects one row for each phrase, by any of its words, and no other row."""
    expect(settled(page).locator("#tree a")).to_have_count(len(phrases))
    for phrase in phrases:
        expect(row(page, phrase)).to_have_count(1)


def test_an_old_index_shows_what_rose_in_its_last_week_and_a_click_reads_it(visit, complaints):
    page = visit(f"?index={complaints}", timezone_id="America/Los_Angeles")
    page.get_by_role("link", name="See what is rising").click()
    rising(page, "melted handle", "burnt fuse")
    expect(page.locator("#heading")).to_have_text(re.compile(r"240 hits Jun 24\W+30, 2019"))
    expect(page.locator("#status")).to_contain_text("against 2,010 in the 11 weeks before")
    assert params(page)["period"] == ["week"]

    melted = row(page, "melted handle")
    expect(melted).to_contain_text("30new")
    expect(melted.get_by_role("img")).to_have_accessible_name("Share of the hits over time: " + "0%, " * 11 + "13%")
    melted.click()
    expect(page.locator("#heading")).to_contain_text("30 hits in")
    expect(page.locator("#hits h2")).to_have_text(["melted handle: kettle"] * 10)
    expect(page.locator("#hits mark").first).to_be_visible()
    expect(page.locator("#chart i")).to_have_text(["0%"] * 11 + ["13%"])
    expect(page.locator("#chart a").last).to_have_accessible_name(re.compile(r"Jun 24\W+30, 2019: 30 of 240 hits"))
    rising(page, "melted handle", "burnt fuse")

    assert params(page)["until"] == ["2019-07-01T00:00Z"]
    assert shown_ids(visit("?" + page.url.partition("?")[2])) == shown_ids(page)


def test_with_words_only_what_rose_among_their_matches_is_shown(visit, complaints):
    page = settled(visit(f"?index={complaints}&mode=rising&period=week"))
    rising(search_for(page, "toaster"), "burnt fuse")
    expect(page.locator("#status")).to_contain_text("120 hits, against 990")
    expect(search_for(page, "zipper").locator("#remarks")).to_contain_text("No topic rose")
    expect(search_for(page, "rusty").locator("#remarks")).to_contain_text("Nothing matches in this week")
    page.get_by_role("link", name="Go to the last match").click()
    expect(page.locator("#hits h2").first).to_have_text("rusty lid: kettle")


def test_other_periods_are_reached_by_the_chart_the_steps_and_the_date(visit, complaints):
    page = settled(visit(f"?index={complaints}&mode=rising&period=week"))
    page.locator("#chart a").nth(-4).click()
    rising(page, "rusty lid")
    page.get_by_role("link", name="Later").click()
    rising(page)
    page.go_back()
    rising(page, "rusty lid")
    page.get_by_role("link", name="Latest").click()
    rising(page, "melted handle", "burnt fuse")
    assert "until" not in params(page)
    page.get_by_label("Until").fill("2019-06-09")
    rising(page, "rusty lid")

    page.get_by_label("Date field").select_option("answered")
    expect(page.locator("#heading")).to_contain_text("2020")
    rising(page, "melted handle", "burnt fuse")
    page.get_by_role("link", name="Year").click()
    expect(page.locator("#remarks")).to_contain_text("nothing before this year")


def test_the_keyboard_is_enough(visit, complaints):
    page = settled(visit(f"?q=kettle&index={complaints}&mode=rising&period=week"))
    for key in ("/", "ArrowDown", "Enter"):
        page.keyboard.press(key)
    expect(page.locator("#heading")).to_contain_text("30 hits in")
    expect(row(page, "melted handle")).to_be_focused()
    page.keyboard.press("Escape")
    expect(page.locator("#heading")).to_contain_text("120 hits")
    page.get_by_role("link", name="Earlier").focus()
    for _ in range(3):
        settled(page).keyboard.press("Enter")
    rising(page, "rusty lid")
    expect(page.get_by_role("link", name="Earlier")).to_be_focused()


def test_logs_are_read_by_the_hour_on_a_phone(visit, cluster):
    """The clock of the newest lines is four minutes ahead."""
    now, kinds = datetime.now(UTC), ["connection refused", "request timeout", "cache miss", "token expired"]
    lines = [(n * 12, kinds[n % 4]) for n in range(1500)] + [(n * 100 - 240, "certificate revoked") for n in range(20)]
    docs = {n: {"@timestamp": now - timedelta(seconds=ago), "message": text} for n, (ago, text) in enumerate(lines)}
    with corpus.indexed(cluster, docs, {"properties": {"@timestamp": {"type": "date_nanos"}}}) as name:
        page = visit(f"?q=&index={name}", viewport=PHONE)
        page.get_by_role("link", name="Rising").click()
        rising(page, "certificate revoked")
        expect(page.locator("#lengths [aria-current]")).to_have_text("Hour")
        expect(row(page, "certificate revoked")).to_be_in_viewport(ratio=1)
        assert page.locator("#chart b").last.inner_text() == page.inner_text("#heading").split()[0]
        row(page, "certificate revoked").click()
        expect(settled(page).locator("#heading")).to_contain_text("20 hits in")
        for part in ("#chart", "#hits time"):
            expect(page.locator(part).first).to_be_in_viewport(ratio=1)
        expect(page.locator("#hits time").first).to_contain_text(str(now.year))
        assert shown_ids(page) == [str(1500 + n) for n in range(10)]  # the newest first
        assert page.locator("html").evaluate("html => html.scrollWidth") == PHONE["width"]


def test_without_dates_rising_is_not_offered_and_a_link_to_it_says_why(visit, web):
    expect(settled(visit(f"?q=jaguar&index={web}")).get_by_role("link", name="Rising")).to_have_count(0)
    page = visit(f"?index={web}&mode=rising")
    expect(page.get_by_role("heading")).to_have_text("No dates were found")
    page.get_by_role("link", name="Show all matches").click()
    expect(page.locator("#heading")).to_contain_text("hits")


def test_a_date_field_with_no_values_is_told_and_another_can_be_chosen(visit, complaints):
    page = settled(visit(f"?index={complaints}&mode=rising&period=week"))
    page.get_by_label("Date field").select_option("archived")
    expect(page.locator("#remarks")).to_contain_text("“archived” holds no dates, so “created” is used")
    page.get_by_label("Date field").select_option("answered")
    expect(page.locator("#heading")).to_contain_text("2020")


def test_an_index_without_the_date_field_is_no_fault_and_a_bad_link_is_mended(visit, web, complaints):
    page = visit(f"?index={web},{complaints}&mode=rising&period=constructor&until=soon&topic=<i>gone</i>")
    expect(page.locator("#heading")).to_contain_text("0 hits in <i>gone</i>")
    rising(page, "melted handle", "burnt fuse")
    expect(warnings(page)).to_have_text("1 hit with a date in the future is left out.")


def test_hits_and_their_chart_are_shown_when_the_topics_fail(visit, gate, complaints):
    gate.fault = lambda seen: seen.is_window and seen.answer(500)
    page = visit(f"?q=kettle | unseen&index={complaints}&mode=rising&period=week")
    expect(page.locator("#heading")).to_contain_text("120 hits")
    expect(page.locator("#chart")).to_be_visible()
    expect(page.locator("#tree")).to_have_text("They could not be loaded.")
    gate.clear()
    page.get_by_role("link", name="Try again for topics").click()
    rising(page, "melted handle")


def test_charts_that_fail_are_told_and_can_be_asked_for_again(visit, gate, complaints):
    gate.fault = lambda seen: b'"bars"' in seen.body and seen.answer(429, {})
    page = visit(f"?index={complaints}&mode=rising&period=week")
    rising(page, "melted handle", "burnt fuse")
    expect(page.locator("#remarks")).to_contain_text("The charts could not be loaded")
    gate.clear()
    page.get_by_role("link", name="Try again for charts").click()
    expect(page.locator("#chart")).to_be_visible()


@pytest.mark.parametrize("asked", [b'"min0"', b'"ahead"', b'"significant_terms"'], ids=["dates", "matches", "rises"])
def test_a_shard_that_fails_in_one_step_is_not_told_as_none(visit, complaints, asked):
    def without_the_shard(route):
        if asked not in route.request.post_data_buffer:
            return route.continue_()
        reply = route.fetch(post_data={**route.request.post_data_json, "query": {"match_none": {}}}).json()
        return route.fulfill(json={**reply, "_shards": {"total": 2, "successful": 1, "failed": 1}})

    link = f"?index={complaints}&mode=rising&period=week&topic=late delivery"
    page = settled(visit(link, prepare=lambda page: page.route(re.compile("/_search"), without_the_shard)))
    expect(page.locator("main")).to_contain_text("Part of the index could not be searched")
    expect(page.get_by_role("link", name="Try again", exact=True)).to_be_visible()
    expect(page.get_by_text(re.compile("There are no|No dates|No topic|Nothing"))).to_have_count(0)


def test_words_that_match_nothing_are_told_and_fix_no_period(visit, complaints):
    page = visit(f"?q=zzqq&index={complaints}&mode=rising")
    expect(page.get_by_role("heading")).to_contain_text("matches “zzqq”")
    assert "period" not in params(page)
    expect(search_for(page, "kettle").locator("#lengths [aria-current]")).not_to_have_text("Hour")


def test_a_selected_topic_that_did_not_rise_is_only_shown_as_selected(visit, complaints):
    page = visit(f"?index={complaints}&mode=rising&period=week&topic=late delivery")
    rising(page, "melted handle", "burnt fuse")
    expect(page.locator("#heading")).to_contain_text("30 hits in late delivery")
    expect(page.locator("#chart i").nth(-2)).to_have_text("17%")


@pytest.fixture(scope="module")
def news(cluster):
    """Dates without a time. After months of silence comes a day with fewer stories, of which more are on a strike."""
    spring = [(f"1987-03-{day:02}", story) for day in range(1, 21) for story in [*USUAL * 20, *["dock strike"] * 12]]
    autumn = [("1987-10-19", story) for story in [*USUAL * 2, *["dock strike"] * 11]]
    docs = {number: {"date": date, "title": story} for number, (date, story) in enumerate(spring + autumn)}
    with corpus.indexed(cluster, docs, {}) as name:
        yield name


def test_it_reaches_back_over_empty_weeks_and_a_rise_in_share_is_drawn_rising(visit, news):
    page = visit(f"?index={news}&mode=rising&period=day", timezone_id="America/Los_Angeles")
    rising(page, "dock strike")
    expect(page.locator("#heading")).to_have_text("23 hits Oct 19, 1987")
    *_, before, now = (one.bounding_box()["height"] for one in page.locator("#tree .bars i").all())
    assert now > 4 * before
    expect(page.locator("#chart a").nth(-2)).to_have_accessible_name("Mar 20, 1987: 132 hits")
    expect(page.locator("#chart small").last).to_have_text("Oct 19")
    page.get_by_role("link", name="Month").click()
    expect(page.locator("#chart small").last).to_have_text("Sep 20 – Oct 19")


def test_a_bar_of_another_year_says_so(visit, news):
    page = visit(f"?index={news}&mode=rising&period=day&until=1988-06-01")
    expect(page.locator("#chart small").first).to_contain_text(", 1987")
    expect(page.locator("#chart small").last).to_have_text("May 31")


def test_clicks_and_typing_outlast_an_answer_that_is_loading(visit, gate, complaints):
    page = settled(visit(f"?index={complaints}&mode=rising&period=day&until=2019-07-01T00:00Z"))
    released = threading.Event()
    gate.fault = lambda _: not released.wait(60)
    page.get_by_role("searchbox").fill("kettle")
    page.keyboard.press("Enter")
    for name in ("Week", "Earlier", "Earlier", "Earlier"):
        page.get_by_role("link", name=name, exact=True).click()
    assert params(page).items() >= {"q": ["kettle"], "period": ["week"], "until": ["2019-06-10T00:00Z"]}.items()
    page.get_by_label("Until").press("Backspace")  # the month, which is about to be typed
    released.set()
    rising(page, "rusty lid")
    page.keyboard.type("05")
    expect(page.get_by_label("Until")).to_have_value("2019-05-09")
    expect(page.locator("#heading")).to_contain_text("May 3")


def test_a_date_out_of_range_is_answered_and_the_steps_hold_still_on_a_phone(visit, complaints):
    page = settled(visit(f"?index={complaints}&mode=rising&period=week", viewport=PHONE))
    earlier = page.get_by_role("link", name="Earlier")
    place = earlier.bounding_box()
    assert min(page.get_by_label(name).bounding_box()["width"] for name in ("Until", "Date field")) > 100
    page.get_by_label("Until").fill("2024-01-01")
    expect(page.locator("#range")).to_contain_text("Jun 30, 2019")
    for _ in range(4):
        earlier.click()
        assert settled(page).get_by_role("link", name="Earlier").bounding_box() == place
    expect(page.locator("#range")).to_be_hidden()
