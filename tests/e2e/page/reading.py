"""Ways to read the page."""

import re
from urllib.parse import parse_qs, urlsplit

from playwright.sync_api import expect

PAGE = "/_antfacets/ui"
ALL_HITS = "75 hits"  # of `jaguar` in the index `web`
PHONE = {"width": 360, "height": 640}


def settled(page):
    expect(page.locator("main")).to_have_attribute("aria-busy", "false")
    return page


def search_for(page, text):
    page.get_by_role("searchbox").fill(text)
    page.keyboard.press("Enter")
    return settled(page)


def params(page):
    return parse_qs(urlsplit(page.url).query)


def topic(page, place, key):
    return page.locator(f"{place} a").filter(has=page.get_by_text(key, exact=True))


def shown_ids(page):
    return [text.rpartition(" / ")[2] for text in settled(page).locator(".source").all_text_contents()]


def buckets_of(page, action):
    with page.expect_response(re.compile("/_search")) as reply:
        action()
    settled(page)
    return reply.value.json()["topics"]


def warnings(page):
    """The remarks, but for the one on the topics' quality, which may change with the labels."""
    return page.locator("#remarks p:not(#verdict)")
