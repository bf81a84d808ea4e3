"""Scrolling, Back and the keyboard."""

import threading

import pytest
from playwright.sync_api import expect

from tests.e2e.page.reading import ALL_HITS, params, search_for, settled, shown_ids
from tests.support.sidecar import eventually

LOW = {"width": 1100, "height": 600}


@pytest.fixture(params=["top", "all"])
def page(request, visit, web):
    return settled(visit(f"?q=jaguar&index={web}&mode={request.param}", viewport=LOW))


def scroll_down(page):
    page.evaluate("scrollTo(0, document.body.scrollHeight)")
    expect(page.locator("#heading")).not_to_be_in_viewport()
    return page.evaluate("scrollY")


def test_new_hits_are_read_from_their_top_and_back_leads_to_where_you_were(page):
    page.locator("#hits h2 button").nth(8).click()
    places = []
    for link in (page.get_by_role("link", name="Next"), page.locator("#tree a").first):
        places.append((scroll_down(page), shown_ids(page)))
        link.click()
        expect(settled(page).locator("#heading")).to_be_in_viewport()
        expect(page.locator("#hits h2").first).to_be_in_viewport()
    for position, hits in reversed(places):
        page.go_back()
        eventually(lambda hits=hits: shown_ids(page) == hits)
        assert page.evaluate("scrollY") == position
    expect(page.locator("#hits li").nth(8).locator("dl")).to_be_visible()
    page.wait_for_function("top => history.state.place?.top === top", arg=places[0][0])
    page.reload()
    assert settled(page).evaluate("scrollY") == places[0][0]


def test_a_click_at_the_top_does_not_scroll_and_a_new_search_starts_at_the_top(page):
    page.set_viewport_size({"width": 1100, "height": 800})
    page.locator("#tree a").first.click()
    assert settled(page).evaluate("scrollY") == 0
    page.get_by_role("searchbox").fill("jaguar cars")
    page.evaluate("scrollTo(0, 9999); document.querySelector('form').requestSubmit()")
    assert settled(page).evaluate("scrollY") == 0


def test_esc_works_wherever_the_focus_is(page):
    for focused in ("input[name=q]", "[name=index]", "[name=algorithm]", "#hits h2 button", "#request summary"):
        page.locator("#tree a").first.click()
        settled(page).locator(focused).first.focus()
        page.keyboard.press("Escape")
        expect(page.locator("#heading")).to_have_text(ALL_HITS)
        expect(page.get_by_role("searchbox")).to_have_value("jaguar")
        expect(page.locator(":focus")).to_be_visible()


def test_the_focus_survives_every_click(page):
    for link, heir in {
        "#map a": "#map a, #heading",
        ".clear": "#heading",
        "#pages a": "#heading",
        "#tree a": "#tree a, #heading",
        "#heading .chip": "#heading",
        "#modes a:not([aria-current], [hidden])": "#modes [aria-current]",
    }.items():
        page.locator(link).first.press("Enter")
        expect(settled(page).locator(f":is({heir}):focus"), link).to_be_visible()


def test_esc_closes_a_hit_before_it_lets_go_of_a_topic(page):
    page.locator("#tree a").first.click()
    opener = settled(page).locator("#hits h2 button").first
    opener.press("Enter")
    expect(page.locator("#hits dl")).to_be_visible()
    page.keyboard.press("Escape")
    expect(page.locator("#hits dl")).to_have_count(0)
    expect(opener).to_be_focused()
    expect(page.locator("#heading")).to_contain_text("hits in")


def test_the_keyboard_is_enough(visit, web):
    page = settled(visit(f"?index={web}&mode=top"))
    page.keyboard.type("jaguar\n")
    settled(page)
    for key in ("ArrowDown", "ArrowDown", "Enter"):
        page.keyboard.press(key)
    expect(page.locator("#tree a").nth(1)).to_have_attribute("aria-current", "true")
    expect(page.locator("#tree a").nth(1)).to_be_focused()
    page.keyboard.press("Escape")
    expect(page.locator("#heading")).to_have_text(ALL_HITS)
    page.keyboard.type("/kettle\n")
    expect(page.locator("#heading")).to_have_text("6 hits")


def test_typing_outlasts_esc_a_topic_and_the_switch(page):
    box = page.get_by_role("searchbox")
    box.fill("kettle")
    page.locator("#tree a").first.click()
    expect(settled(page).locator("#heading")).to_contain_text("hits in")
    box.press("Escape")
    expect(box).to_have_value("kettle")
    assert "topic" in params(page)
    page.locator("#modes a:not([aria-current])").first.click()
    expect(page.locator("#heading")).to_have_text("6 hits")
    search_for(page, "jaguar").go_back()
    expect(box).to_have_value("kettle")


def test_a_search_that_is_not_answered_yet_outlasts_a_click(page, gate):
    released = threading.Event()
    gate.fault = lambda seen: b"kettle" in seen.body and not released.wait(60)
    page.get_by_role("searchbox").fill("kettle")
    page.keyboard.press("Enter")
    page.locator("#tree a").first.click(force=True)  # a topic of the search before
    other = page.locator("#modes a:not([aria-current])").first
    name = other.text_content()
    other.click()
    released.set()
    expect(page.locator("#heading")).to_have_text("6 hits")
    expect(page.locator("#modes [aria-current]")).to_have_text(name)
