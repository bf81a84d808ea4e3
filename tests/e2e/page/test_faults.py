"""What the page says when the cluster or the topics fail."""

import itertools
import re
import threading
import uuid

import pytest
from playwright.sync_api import expect

from tests.e2e.page.reading import ALL_HITS, PHONE, warnings
from tests.support import corpus
from tests.support.sidecar import eventually


def test_no_hits_and_no_index(visit, web):
    expect(visit(f"?q=zzz&index={web}").locator("#notice")).to_contain_text(f"Nothing in {web} matches “zzz”")
    expect(visit("?q=a&index=nowhere").locator("#notice")).to_contain_text("no such index [nowhere]")


def test_a_closed_index_and_one_without_text_offer_no_second_try(visit, cluster):
    with corpus.indexed(cluster, {1: {"price": 3}}, {}) as name:
        page = visit(f"?q=&index={name}")
        expect(page.locator("#remarks")).to_contain_text("These hits have no topics: the indices have no text field")
        expect(page.get_by_text("Try again")).to_have_count(0)
        cluster.json(f"/{name}/_close", {})
        page.reload()
        expect(page.get_by_role("heading")).to_have_text("This index is closed")
        expect(page.get_by_text("Try again")).to_have_count(0)


def test_a_missing_shard_is_told_with_hits_and_without(visit, cluster):
    name = f"test-{uuid.uuid4().hex[:8]}"
    # The one node may hold only one of the two shards.
    settings = {"number_of_shards": 2, "number_of_replicas": 0, "routing.allocation.total_shards_per_node": 1}
    cluster.json(f"/{name}?wait_for_active_shards=0", {"settings": settings, "mappings": corpus.MAPPINGS}, "PUT")
    try:
        path = f"/{name}/_doc?refresh&timeout=100ms&routing="
        routes = itertools.count()
        eventually(
            lambda: cluster.post(f"{path}{next(routes)}", {"title": "Kettle", "date": "2020-02-02"}).status == 201
        )
        for mode in ("all", "rising"):
            page = visit(f"?q=kettle&index={name}&mode={mode}", viewport=PHONE)
            expect(page.get_by_text("Results are missing. Part of the index could not be searched")).to_be_in_viewport()
            expect(page.locator("#hits h2")).to_have_text("Kettle")
        expect(visit(f"?q=toaster&index={name}").get_by_role("heading")).to_have_text("Results are missing")
    finally:
        cluster.request("DELETE", f"/{name}")


def test_a_shard_that_fails_while_the_words_are_counted_is_told(visit, gate, web):
    partial = {"count": 0, "_shards": {"total": 2, "successful": 1, "failed": 1}}
    gate.fault = lambda seen: "_count" in seen.path and seen.body and seen.answer(200, partial)
    remarks = visit(f"?q=jaguar cubs&index={web}&mode=top").locator("#remarks")
    expect(remarks).to_contain_text("Results are missing")
    expect(remarks).not_to_contain_text("No document matches every word")


def test_a_cluster_that_is_down_is_told_in_a_visitors_words_and_can_be_tried_again(visit, gate, web):
    gate.fault = lambda seen: seen.reset()
    page = visit(f"?q=jaguar&index={web}")
    expect(page.get_by_role("heading")).to_have_text("The search is not available right now")
    assert not re.search("cluster|sidecar|antfacets", page.locator("#notice").inner_text())
    gate.clear()
    page.get_by_role("link", name="Try again").click()
    expect(page.locator("#heading")).to_have_text(ALL_HITS)
    expect(page.get_by_role("combobox", name="Index")).to_have_value(web)


@pytest.mark.parametrize("silent", ["_resolve", "_field_caps", "_search"])
def test_silence_is_told_within_seconds_and_a_late_answer_is_still_shown(visit, gate, web, silent):
    released = threading.Event()
    gate.fault = lambda seen: silent in seen.path and not released.wait(60)
    page = visit(f"?q=jaguar&index={web}", prepare=lambda page: page.clock.install())
    eventually(lambda: any(silent in record.path for record in gate.seen))
    page.clock.fast_forward(5000)
    expect(page.get_by_role("heading")).to_have_text("The search is not answering", timeout=3000)
    released.set()
    expect(page.locator("#heading")).to_have_text(ALL_HITS)


@pytest.mark.parametrize("mode", ["top", "all"])
def test_hits_are_shown_when_topics_fail_and_topics_can_be_asked_for_again(visit, gate, web, mode):
    gate.fault = lambda seen: seen.is_window and seen.answer(500)
    page = visit(f"?q=jaguar | unseen&index={web}&mode={mode}")  # no other test's topics are remembered for it
    expect(page.locator("#status")).to_contain_text("failed the window query got 500")
    expect(page.locator("#heading")).to_have_text(ALL_HITS)
    expect(page.locator("#map")).to_be_hidden()
    gate.clear()
    page.get_by_role("link", name="Try again for topics").click()
    expect(page.locator("#tree a").first).to_be_visible()
    expect(warnings(page)).to_have_count(0)


def test_a_chosen_topic_that_cannot_be_had_offers_all_hits(visit, gate, web):
    gate.fault = lambda seen: seen.is_window and seen.answer(500)
    page = visit(f"?q=jaguar&index={web}&topic=cars")
    expect(page.get_by_role("link", name="Try again")).to_be_visible()
    page.get_by_role("link", name="Show all hits").click()
    expect(page.locator("#heading")).to_have_text(ALL_HITS)


def test_a_slow_search_shows_a_wait_and_gives_way_to_a_newer_one(visit, gate, web):
    released = threading.Event()
    gate.fault = lambda seen: b"jaguar" in seen.body and not released.wait(60)
    page = visit(f"?q=jaguar&index={web}&mode=top")
    expect(page.locator("#notice")).to_have_text("Searching…")
    eventually(gate.windows)
    with page.expect_event("requestfailed"):
        page.get_by_role("searchbox").fill("kettle")
        page.keyboard.press("Enter")
    released.set()
    expect(page.locator("#heading")).to_have_text("6 hits")


@pytest.mark.parametrize("status", [408, 429, 503])
def test_a_list_of_fields_that_fails_is_told_and_can_be_asked_for_again(visit, gate, cluster, status):
    docs = {1: {"title": "Kettle", "date": "2020-02-02"}, 2: {"notes": [{"text": "Kettle and toaster"}]}}
    with corpus.indexed(cluster, docs, {"properties": {"notes": {"type": "nested"}}}) as name:
        gate.fault = lambda seen: "_field_caps" in seen.path and seen.answer(status, {})
        expect(visit(f"?q=toaster&index={name}").get_by_role("heading")).to_have_text("Results are missing")
        expect(visit(f"?index={name}&mode=rising").get_by_role("link", name="Try again")).to_be_visible()
        page = visit(f"?q=kettle&index={name}")
        expect(page.locator("#remarks")).to_contain_text("The list of fields could not be loaded")
        gate.clear()
        page.get_by_role("link", name="Try again", exact=True).click()
        expect(page.locator("#heading")).to_have_text("2 hits")


@pytest.mark.parametrize("mode", ["top", "all"])
@pytest.mark.parametrize(
    ("confidence", "is_empty", "remark"),
    [(0.64, False, "Low confidence.*"), (0.65, False, ""), (0, True, "These hits have no clear topics.")],
)
def test_a_doubtful_or_an_empty_list_is_remarked_on(visit, web, mode, confidence, is_empty, remark):
    def edited(route):
        reply = route.fetch().json()
        holder = reply["topics"] if mode == "top" else reply["aggregations"]["topics"]
        (holder if mode == "top" else holder["meta"]["topics"])["confidence"] = confidence
        holder["buckets"] = [] if is_empty else holder["buckets"]
        route.fulfill(json=reply)

    page = visit(f"?q=jaguar&index={web}&mode={mode}", prepare=lambda page: page.route("**/_search?*", edited))
    expect(page.locator("#heading")).to_have_text(ALL_HITS)
    expect(page.locator("#remarks")).to_have_text(re.compile(f"^{remark}$"))
