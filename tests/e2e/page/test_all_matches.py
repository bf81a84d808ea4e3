"""The switch between Top hits and All matches, and drilling down."""

import re
from urllib.parse import urlsplit

import pytest
from playwright.sync_api import expect

from tests.e2e.page.reading import PHONE, params, settled, topic
from tests.support import corpus

MATCHES = "903 hits"  # three times the window


@pytest.fixture(scope="module")
def large(cluster):
    with corpus.indexed(cluster, corpus.documents(cars=200, cats=400, mac=300)) as name:
        yield name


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


def test_the_page_says_how_many_matches_are_in_no_topic(visit, cluster):
    strays = {f"stray {n}": {"title": "Jaguar"} for n in range(32)}
    with corpus.indexed(cluster, corpus.documents() | strays) as name:
        page = settled(visit(f"?q=jaguar&index={name}"))
        keys = page.locator("#tree .label").all_text_contents()
        phrases = [{"multi_match": {"query": key, "type": "phrase", "fields": ["title", "body"]}} for key in keys]
        outside = {"bool": {"must": {"match": {"title": "jaguar"}}, "must_not": phrases}}
        count = cluster.json(f"/{name}/_count", {"query": outside})["count"]
        assert count >= len(strays)
        expect(page.locator("#outside")).to_have_text(f"{count} hits ({count / 107:.0%}) are in none of these topics.")


def test_another_algorithm_keeps_the_trail(visit, large):
    page = visit(f"?q=jaguar&index={large}")
    key, count = choose_first(page)
    page.get_by_label("Algorithm").select_option("csabc")
    expect(settled(page).locator("#heading")).to_contain_text(f"{count} hits in {key}")
    assert params(page)["algorithm"] == ["csabc"]


def test_a_double_click_enters_one_topic_even_if_the_answer_comes_between(visit, large):
    page = settled(visit(f"?q=jaguar&index={large}"))
    key = page.locator("#tree .label").first.text_content()
    page.locator("#tree a").first.hover()
    for count in (1, 2):
        page.mouse.down(click_count=count)
        page.mouse.up(click_count=count)
        expect(settled(page).locator("#tree a").first).to_be_visible()
    assert params(page)["topic"] == [key]


def test_on_a_phone_the_topics_inside_the_chosen_one_stay_in_view(visit, large):
    page = visit(f"?q=jaguar&index={large}", viewport=PHONE)
    choose_first(page)
    for row in page.locator("#tree a").all():
        expect(row).to_be_in_viewport(ratio=1)
    expect(page.locator("#heading")).to_be_in_viewport()
