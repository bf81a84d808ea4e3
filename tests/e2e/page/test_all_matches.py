"""The switch between Top hits and All matches, and drilling down."""

import re
from urllib.parse import parse_qs, urlsplit

import pytest
from playwright.sync_api import expect

from tests.e2e.page.reading import settled, topic
from tests.support import corpus

MATCHES = "903 hits"  # three times the window


@pytest.fixture(scope="module")
def large(cluster):
    with corpus.indexed(cluster, corpus.documents(cars=200, cats=400, mac=300)) as name:
        yield name


def params(page):
    return parse_qs(urlsplit(page.url).query)


def chosen_mode(page):
    return page.locator("#modes [aria-current]")


def choose_first(page):
    """Clicks the first topic, whose count must be the number of hits that follow. Returns both."""
    row = settled(page).locator("#tree a").first
    key, count = (row.locator(part).text_content() for part in (".label", ".count"))
    row.click()
    expect(settled(page).locator("#heading")).to_contain_text(re.compile(f"^{count} hits in"))
    return key, int(count)


def test_all_matches_are_counted_and_a_trail_leads_down_and_back(visit, large):
    page = visit(f"?q=jaguar&index={large}")
    expect(chosen_mode(page)).to_have_text("All matches")
    expect(page.locator("#heading")).to_have_text(MATCHES)
    assert sum(map(int, page.locator("#tree .count").all_text_contents())) > 600

    (outer, many), (inner, fewer) = choose_first(page), choose_first(page)
    assert fewer < many
    assert (params(page)["mode"], params(page)["topic"]) == (["all"], [outer, inner])
    expect(page.locator("#heading .chip")).to_have_text([outer, inner])
    for key in (outer, inner):
        expect(topic(page, ":is(#tree, #map)", key)).to_have_count(0)
    expect(visit(f"?{urlsplit(page.url).query}").locator("#heading")).to_have_text(
        page.inner_text("#heading"), use_inner_text=True
    )

    for step_back in (page.locator("#heading .chip").first.click, lambda: page.keyboard.press("Escape")):
        step_back()
        expect(page.locator("#heading")).to_contain_text(f"{many} hits in")
        page.go_back()
        expect(page.locator("#heading")).to_contain_text(f"{fewer} hits in")
    page.get_by_role("link", name="Show all").click()
    expect(page.locator("#heading")).to_have_text(MATCHES)


def test_the_switch_is_kept_in_the_url_and_over_a_new_search(visit, large):
    page = visit(f"?q=jaguar&index={large}")
    choose_first(page)
    page.get_by_role("link", name="Top hits").click()
    expect(page.locator("#status")).to_contain_text("in the top 300 hits")
    expect(page.locator("#heading")).to_have_text(MATCHES)
    page.get_by_role("searchbox").fill("kettle")
    page.keyboard.press("Enter")
    page.reload()
    expect(page.locator("#heading")).to_have_text("6 hits")
    expect(chosen_mode(page)).to_have_text("Top hits")


def test_a_link_with_a_topic_and_no_mode_means_the_top_hits(visit, large):
    key, count = choose_first(visit(f"?q=jaguar&index={large}&mode=top"))
    page = visit(f"?q=jaguar&index={large}&topic={key}")
    expect(chosen_mode(page)).to_have_text("Top hits")
    expect(page.locator("#heading")).to_contain_text(f"{count} hits in")


def test_any_phrase_can_be_a_step_of_the_trail_and_stays_text(visit, large):
    page = visit(f"?q=jaguar&index={large}&mode=all&topic=<i>gone</i>")
    expect(page.locator("#heading")).to_contain_text("0 hits in <i>gone</i>")
    page.locator("#heading .chip").click()
    expect(page.locator("#heading")).to_have_text(MATCHES)
