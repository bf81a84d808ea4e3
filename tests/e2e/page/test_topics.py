"""The topics of the top hits: the tree and the map."""

import re

import pytest
from playwright.sync_api import expect

from clustering import ALGORITHMS
from sidecar.commands.demo import wikipedia
from tests.e2e.page.reading import ALL_HITS, PAGE, PHONE, buckets_of, settled, shown_ids, topic
from tests.support import corpus


def test_every_topic_narrows_the_hits_to_its_own(visit, web):
    page = settled(visit("?mode=top"))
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


@pytest.fixture(scope="module")
def with_subtopics(cluster):
    """A link to a search of Wikipedia. Made-up texts are too uniform to have subtopics."""
    words = "star|cell"
    articles = [one for one in wikipedia.read_articles() if re.search(rf"\b({words})\b", one["text"])]
    with corpus.indexed(cluster, dict(enumerate(articles)), {}) as name:
        yield f"?q={words}&index={name}&mode=top"


def test_a_subtopic_lies_inside_its_topic_and_narrows_further(visit, with_subtopics):
    page = settled(visit(with_subtopics))
    parent = next(bucket for bucket in buckets_of(page, page.reload)["buckets"] if bucket["topics"])
    part = parent["topics"][0]
    outer, inner = (topic(page, "#map", bucket["key"]).bounding_box() for bucket in (parent, part))
    for start, length in (("x", "width"), ("y", "height")):
        assert outer[start] < inner[start] < inner[start] + inner[length] < outer[start] + outer[length]
    topic(page, "#map", part["key"]).click(position={"x": 12, "y": 12})
    expect(page.locator("#heading")).to_contain_text(f"{part['doc_count']} hits in")
    expect(page.locator("#heading .chip")).to_have_text([parent["key"], part["key"]])
    assert set(shown_ids(page)) <= {hit["_id"] for hit in part["hits"]}
    assert min(chip.bounding_box()["height"] for chip in page.locator(".chip").all()) >= 24
    for left in ([parent["key"]], []):
        settled(page).locator("#heading .chip").last.click()
        expect(page.locator("#heading .chip")).to_have_text(left)


@pytest.mark.parametrize("viewport", [PHONE, {"width": 640, "height": 360}], ids=["phone", "zoomed to 200%"])
def test_on_a_small_screen_a_topic_shows_that_it_has_subtopics_and_they_stay_in_view(visit, with_subtopics, viewport):
    page = settled(visit(with_subtopics, viewport=viewport))
    parent = next(bucket for bucket in buckets_of(page, page.reload)["buckets"] if bucket["topics"])
    expect(topic(page, "#tree", parent["key"])).to_have_accessible_name(re.compile("has subtopics"))
    topic(page, "#tree", parent["key"]).click()
    settled(page)
    for bucket in (parent, *parent["topics"]):
        expect(topic(page, "#tree", bucket["key"])).to_be_in_viewport(ratio=1)


def test_the_map_is_to_scale_and_its_state_is_in_the_url(visit, web):
    page = settled(visit(f"?q=jaguar&index={web}&mode=top"))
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
    page = settled(visit(f"?q=jaguar&index={web}&mode=top"))
    for name in ALGORITHMS:
        page.get_by_label("Algorithm").select_option(name)
        expect(settled(page).locator("#status > span").last).to_have_text(name)


def test_the_papers_labels_come_with_a_warning(visit, web):
    page = settled(visit(f"?q=jaguar&index={web}&mode=top"))
    expect(page.locator("#results")).not_to_contain_text("untrue")
    page.get_by_label("Algorithm").select_option(label="ants-2007 (the paper’s baseline)")
    expect(page.locator("#remarks")).to_contain_text("often untrue")


def test_the_tab_calls_other_by_its_name(visit, web):
    expect(visit(f"?q=jaguar&index={web}&mode=top&topic=_other")).to_have_title("Other · jaguar · antfacets")


# Painted, so that the browser resolves the colours and the fading. The formula is WCAG's.
CONTRAST = """tile => {
    const canvas = new OffscreenCanvas(1, 1).getContext("2d", {willReadFrequently: true});
    const luminance = (colour) => {
        for (const [fill, alpha] of [[getComputedStyle(document.body).backgroundColor, 1], [colour, opacity]]) {
            Object.assign(canvas, {fillStyle: fill, globalAlpha: alpha}).fillRect(0, 0, 1, 1);
        }
        const [r, g, b] = [...canvas.getImageData(0, 0, 1, 1).data].map((c) => ((c / 255 + 0.055) / 1.055) ** 2.4);
        return 0.2126 * r + 0.7152 * g + 0.0722 * b + 0.05;
    };
    const opacity = [tile.parentNode, tile].reduce((all, one) => all * getComputedStyle(one).opacity, 1);
    const ratio = luminance(getComputedStyle(tile).color) / luminance(getComputedStyle(tile).backgroundColor);
    return Math.max(ratio, 1 / ratio);
}"""


@pytest.mark.parametrize("scheme", ["light", "dark"])
def test_faded_tiles_can_be_read(visit, web, scheme):
    page = settled(visit(f"?q=jaguar&index={web}&mode=top", color_scheme=scheme))
    page.locator("#tree a").first.click()
    assert min(tile.evaluate(CONTRAST) for tile in settled(page).locator(".faded .tile").all()) >= 4.5


def test_no_name_is_cut_off(visit, web):
    names = ["Donaudampfschifffahrtsgesellschaftskapitän", "continuous ambulatory peritoneal dialysis at home"]

    def with_long_names(route):
        reply = route.fetch().json()
        leaves = [{"key": f"{names[n % 2]} {n}", "doc_count": 20 - n, "hits": [], "topics": []} for n in range(16)]
        reply["topics"]["buckets"] = [{**leaves[1], "doc_count": 30, "topics": leaves[14:]}, *leaves[2:14]]
        route.fulfill(json=reply)

    page = visit(f"?q=jaguar&index={web}&mode=top", prepare=lambda page: page.route("**/_search?*", with_long_names))
    tiles = settled(page).locator(".tile").all()
    assert len(tiles) > 8
    for tile in tiles:
        outer, inner = tile.bounding_box(), tile.locator(".label").bounding_box()
        assert all(inner[at] + inner[size] <= outer[at] + outer[size] for at, size in (("x", "width"), ("y", "height")))


def test_a_tile_too_small_for_its_name_is_left_to_the_tree(visit, web):
    def with_tiny_topics(route):
        reply = route.fetch().json()
        tiny = [{"key": f"tiny {n}", "doc_count": 1, "hits": [], "topics": []} for n in range(6)]
        reply["topics"]["buckets"][0] |= {"doc_count": 900, "topics": [{**tiny[0], "key": "part"}]}
        reply["topics"]["buckets"] += tiny
        route.fulfill(json=reply)

    page = visit(f"?q=jaguar&index={web}&mode=top", prepare=lambda page: page.route("**/_search?*", with_tiny_topics))
    expect(topic(page, "#tree", "tiny 5")).to_be_visible()
    for width in (1280, 780):
        page.set_viewport_size({"width": width, "height": 800})
        page.evaluate("new Promise(done => requestAnimationFrame(() => requestAnimationFrame(done)))")
        boxes = [tile.bounding_box() for tile in page.locator(".tile").all()]
        assert min(box["width"] for box in boxes) >= 50
        assert min(box["height"] for box in boxes) >= 24


def test_a_dark_phone_names_the_topics_and_has_no_map(visit, web):
    page = settled(visit(f"?q=jaguar&index={web}&mode=top", viewport=PHONE, color_scheme="dark"))
    ground = page.locator("body").evaluate("body => getComputedStyle(body).backgroundColor")
    assert max(map(int, re.findall(r"\d+", ground))) < 50
    expect(page.locator("#map")).to_be_hidden()
    page.locator("#tree a").first.click()
    expect(page.locator("#heading")).to_contain_text("hits in")
    expect(page.locator("#hits h2").first).to_be_in_viewport()
    page.locator("#hits h2 button").first.click()
    assert page.locator("html").evaluate("html => html.scrollWidth") == PHONE["width"]
