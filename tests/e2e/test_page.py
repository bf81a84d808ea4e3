"""The search page, in Chromium, through a sidecar, on a real cluster."""

import base64
import re
import shutil
import threading

import pytest
from playwright.sync_api import expect, sync_playwright

from clustering import ALGORITHMS
from sidecar.commands.demo import wikipedia
from tests.support import corpus
from tests.support.gate import Gate
from tests.support.sidecar import eventually, serving

PAGE = "/_antfacets/ui"
DOCUMENTS = corpus.documents()
ALL_HITS = "75 hits"

expect.set_options(timeout=30_000)


@pytest.fixture(scope="module")
def browser():
    path = next(filter(None, map(shutil.which, ("chromium", "chromium-browser", "google-chrome"))), None)
    assert path, "the page is tested in Chromium; install it, and put it on PATH"
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=path)


@pytest.fixture(scope="module")
def gated(cluster):
    """A sidecar, and the gate between it and the cluster."""
    with Gate(cluster) as gate, serving(gate.url, "--workers", 1, "--budget", 30, "--window", 300) as sidecar:
        yield sidecar, gate


@pytest.fixture
def server(gated):
    return gated[0]


@pytest.fixture
def gate(gated):
    yield gated[1]
    gated[1].clear()


@pytest.fixture
def visit(browser, server):
    """Opens the page. An error in a script, a breach of the policy or a call to another host fails the test."""
    faults = []

    def open_page(query="", root=server.url, **options):
        page = browser.new_page(**options)
        page.on("pageerror", faults.append)
        page.on("console", lambda line: "Failed to load resource" in line.text or faults.append(line.text))
        page.on("request", lambda sent: sent.url.startswith(root) or faults.append(sent.url))
        page.goto(f"{root}{PAGE}{query}")
        return page

    yield open_page
    for context in browser.contexts:
        context.close()
    assert not faults


def settled(page):
    expect(page.locator("main")).to_have_attribute("aria-busy", "false")
    return page


def topic(page, place, key):
    return page.locator(f"{place} a").filter(has=page.get_by_text(key, exact=True))


def shown_ids(page):
    return [text.rpartition(" / ")[2] for text in settled(page).locator(".source").all_text_contents()]


def buckets_of(page, action):
    with page.expect_response(re.compile("/_search")) as reply:
        action()
    settled(page)
    return reply.value.json()["topics"]


def test_every_topic_narrows_the_hits_to_its_own(visit, web):
    page = settled(visit())
    expect(page.get_by_role("heading")).to_have_text("See what your hits are about")
    page.get_by_label("Index").select_option(web)
    page.get_by_role("searchbox").fill("jaguar")
    topics = buckets_of(page, page.get_by_role("button", name="Search").click)
    expect(page.locator("#heading")).to_have_text(ALL_HITS)
    expect(page.locator("#status")).to_contain_text(f"{topics['took']} ms added")
    expect(page.locator(".badge")).to_have_text("complete")
    assert {text.lower() for text in page.locator("#hits mark").all_inner_texts()} == {"jaguar"}

    assert len(topics["buckets"]) > 1
    other = [{"key": "Other", **topics["other"]}] if topics["other"]["hits"] else []
    for bucket in (*topics["buckets"], *other):
        row = topic(page, "#tree", bucket["key"])
        expect(row.locator(".count")).to_have_text(str(bucket["doc_count"]))
        row.click()
        expect(row).to_have_attribute("aria-current", "true")
        expect(page.locator("#heading")).to_contain_text(re.compile(f"^{bucket['doc_count']} hits? in"))
        assert set(shown_ids(page)) <= {hit["_id"] for hit in bucket["hits"]}


def test_a_subtopic_lies_inside_its_topic_and_narrows_further(visit, cluster):
    # Made-up texts are too uniform to have subtopics.
    words = "star|plant|power|scale"
    articles = [one for one in wikipedia.read_articles() if re.search(rf"\b({words})\b", one["text"])]
    with corpus.indexed(cluster, dict(enumerate(articles)), {}) as name:
        page = settled(visit(f"?q={words}&index={name}"))
        parent = next(bucket for bucket in buckets_of(page, page.reload)["buckets"] if bucket["topics"])
        part = parent["topics"][0]
        outer, inner = (topic(page, "#map", bucket["key"]).bounding_box() for bucket in (parent, part))
        for start, length in (("x", "width"), ("y", "height")):
            assert outer[start] < inner[start] < inner[start] + inner[length] < outer[start] + outer[length]
        topic(page, "#map", part["key"]).click(position={"x": 12, "y": 12})
        expect(page.locator("#heading")).to_contain_text(f"{part['doc_count']} hits in")
        expect(page.locator("#heading .chip")).to_have_text([parent["key"], part["key"]])
        assert set(shown_ids(page)) <= {hit["_id"] for hit in part["hits"]}


def test_the_map_is_to_scale_and_its_state_is_in_the_url(visit, web):
    page = settled(visit(f"?q=jaguar&index={web}"))
    first, *_, last = buckets_of(page, page.reload)["buckets"]
    boxes = [topic(page, "#map", bucket["key"]).bounding_box() for bucket in (first, last)]
    areas = [(box["width"] + 4) * (box["height"] + 4) for box in boxes]
    assert areas[0] / areas[1] == pytest.approx(first["doc_count"] / last["doc_count"], rel=0.02)

    topic(page, "#map", first["key"]).click(position={"x": 12, "y": 12})
    expect(page.locator("#heading")).to_contain_text(f"{first['doc_count']} hits in")
    first_page = shown_ids(page)
    page.get_by_role("link", name="Next").click()
    second_page = shown_ids(page)
    assert second_page
    assert not set(first_page) & set(second_page)
    assert shown_ids(visit(page.url.partition(PAGE)[2])) == second_page
    page.go_back()
    expect(page.locator("#pages")).to_contain_text("Page 1")
    page.go_back()
    expect(page.locator("#heading")).to_have_text(ALL_HITS)


def test_each_algorithm_can_be_chosen(visit, web):
    page = settled(visit(f"?q=jaguar&index={web}"))
    for name in ALGORITHMS:
        page.get_by_label("Algorithm").select_option(name)
        expect(settled(page).locator("#status > span").last).to_have_text(name)


def test_the_keyboard_is_enough(visit, web):
    page = settled(visit(f"?index={web}"))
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


def test_a_dark_phone(visit, web):
    page = settled(visit(f"?q=jaguar&index={web}", viewport={"width": 340, "height": 700}, color_scheme="dark"))
    assert page.locator("html").evaluate("html => html.scrollWidth") == 340
    ground = page.locator("body").evaluate("body => getComputedStyle(body).backgroundColor")
    assert max(map(int, re.findall(r"\d+", ground))) < 50
    expect(page.locator("#tree")).to_be_hidden()
    page.locator("#topics summary").click()
    page.locator("#tree a").first.click()
    expect(page.locator("#heading")).to_contain_text("hits in")


def test_text_stays_text_in_fields_of_any_name(visit, cluster):
    markup = "<img src=x onerror=alert(1)> &amp; </mark><script>alert(2)</script>"
    docs = {f"<b>{key}": {"blatt": {"inhalt": [f"{markup} {doc['body']}"]}, "n": 1} for key, doc in DOCUMENTS.items()}
    with corpus.indexed(cluster, docs, {}) as name:
        page = settled(visit(f"?q=onerror&index={name}"))
        expect(page.locator("#hits p").first).to_contain_text(markup[1:])
        expect(page.locator("#hits h2").first).to_contain_text("<b>")
        expect(page.locator("#tree a").first).to_be_visible()
        expect(page.locator("#results :is(img, script, b)")).to_have_count(0)
        stale = settled(visit(f"?q=onerror&index={name}&topic=<i>gone</i>"))
        expect(stale.locator("#heading")).to_contain_text("“<i>gone</i>”, which is no longer a topic")


def test_a_field_too_long_to_highlight(visit, cluster):
    with corpus.indexed(cluster, {"1": {"title": "Kettle", "body": "a kettle " * 120_000}}) as name:
        expect(visit(f"?q=kettle&index={name}").locator("#hits h2")).to_have_text("Kettle")


def test_the_policy_is_strict_and_only_the_pages_files_are_served(server):
    policy = server.get(PAGE).headers["Content-Security-Policy"]
    assert "default-src 'none'" in policy
    assert "unsafe" not in policy
    assert server.get(f"{PAGE}/..%2Froutes.py").status == 404


def test_under_a_prefix_with_basic_auth_and_no_right_to_list(visit, server, gate, web):
    def guard(seen):
        if seen.headers["Authorization"] != "Basic " + base64.b64encode(b"ann:secret").decode():
            return seen.answer(401, b"Unauthorized", [("WWW-Authenticate", 'Basic realm="cluster"')])
        return not seen.path.startswith(f"/{web}/_search") and seen.answer(403, {"error": "no permissions"})

    def strip_prefix(seen):
        is_inside, seen.path = seen.path.startswith("/search/"), seen.path.removeprefix("/search")
        return not is_inside and seen.answer(404)

    gate.fault = guard
    with Gate(server) as front:
        front.fault = strip_prefix
        root = f"{front.url}/search"
        page = visit("/?q=jaguar", root, http_credentials={"username": "ann", "password": "secret"})
        expect(page.locator("#notice")).to_contain_text("You may not search here")
        page.get_by_label("Index").fill(web)
        page.keyboard.press("Enter")
        expect(page.locator("#heading")).to_have_text(ALL_HITS)
        page.locator("#tree a").first.click()
        expect(page.locator("#heading")).to_contain_text("hits in")

        stranger = visit(f"?q=jaguar&index={web}", root, http_credentials={"username": "bob", "password": "guess"})
        expect(stranger.locator("#notice")).to_contain_text("Sign in to search")


def test_no_hits_no_index_and_no_cluster(visit, gate, web):
    expect(visit(f"?q=zzz&index={web}").locator("#notice")).to_contain_text(f"Nothing in {web} matches “zzz”")
    expect(visit("?q=a&index=nowhere").locator("#notice")).to_contain_text("no such index [nowhere]")
    gate.fault = lambda seen: seen.answer(502, b"<h1>Bad gateway</h1>", [("Content-Type", "text/html")])
    page = visit(f"?q=jaguar&index={web}")
    expect(page.locator("#notice")).to_contain_text("The cluster cannot be reached")
    gate.clear()
    page.get_by_role("link", name="Try again").click()
    expect(page.locator("#heading")).to_have_text(ALL_HITS)


def test_hits_are_shown_when_topics_fail(visit, gate, web):
    gate.fault = lambda seen: seen.is_window and seen.answer(500)
    page = visit(f"?q=jaguar&index={web}")
    expect(page.locator("#status")).to_contain_text("failed the window query got 500")
    expect(page.locator("#heading")).to_have_text(ALL_HITS)
    expect(page.locator("#map")).to_be_hidden()


def test_a_slow_search_shows_a_wait_and_gives_way_to_a_newer_one(visit, gate, web):
    released = threading.Event()
    gate.fault = lambda seen: b"jaguar" in seen.body and not released.wait(60)
    page = visit(f"?q=jaguar&index={web}")
    expect(page.locator("#notice")).to_have_text("Searching…")
    eventually(gate.windows)
    with page.expect_event("requestfailed"):
        page.get_by_role("searchbox").fill("kettle")
        page.keyboard.press("Enter")
    released.set()
    expect(page.locator("#heading")).to_have_text("6 hits")
