"""What is shown of documents of any shape."""

import re

import pytest
from playwright.sync_api import expect

from tests.e2e.page.reading import search_for, settled, shown_ids
from tests.support import corpus
from tests.support.vectors import Dialect, near

PROSE = "The element is covered in limescale, so the water takes ten minutes to boil."
ADDRESS = "https://shop.example/kitchen/kettle/" + "steel-and-glass/" * 30
MAIL = (
    "<html><head><title>Mail</title><style>p { font-family: kettle, serif }</style></head><body>"
    + '<table style="width: 100%; border: 0"><tr><td class="kettle">' * 12
    + "<p>Dear Ren&eacute;e,</p><p>your <b>kettle</b> &amp; its lid are on&nbsp;their way&#33;</p></body></html>"
)
# By id: a document that holds `kettle`, its heading, and its passage.
SHAPES = {
    "address": ({"url": ADDRESS, "title": "Slow kettle", "body": PROSE}, "Slow kettle", PROSE),
    "only an address matches": ({"url": ADDRESS, "name": "Slow", "body": PROSE}, "Slow", PROSE),
    "status": ({"status": {"name": "Open"}, "summary": "Slow kettle", "body": PROSE}, "Slow kettle", PROSE),
    "an export": (
        {"fields": {"resolution": {"name": "Won't fix"}, "summary": "Kettle", "description": PROSE}},
        "Kettle",
        PROSE,
    ),
    "no title": ({"status": {"name": "In kettle review"}, "body": PROSE}, "no title", PROSE),
    "camel case": ({"userName": "ann", "pageTitle": "Kettle", "pageText": PROSE}, "Kettle", PROSE),
    "other titles": (
        {"author": {"title": "Dr"}, "seo_title": "Buy now", "title": "Kettle", "body": PROSE},
        "Kettle",
        PROSE,
    ),
    "a title apart": ({"meta": {"title": "Kettle"}, "content": PROSE}, "Kettle", PROSE),
    "german": ({"betreff": "Mein kettle", "inhalt": PROSE}, "Mein kettle", PROSE),
    "mail": (
        {"subject": "Your order", "body": MAIL},
        "Your order",
        "Dear Renée, your kettle & its lid are on their way!",
    ),
}
SECTIONS = [{"heading": "Introduction", "text": PROSE}]
REVIEWS = [{"title": "Five stars", "text": PROSE}]
LONG_SUMMARY = "The kettle on the third floor trips the fuse"
MORE_SHAPES = {
    "sections": ({"name": "Kettle manual", "sections": SECTIONS}, "Kettle manual", PROSE),
    "one section": ({"name": "Kettle manual", "sections": SECTIONS[0]}, "Kettle manual", PROSE),
    "reviews": ({"product_name": "Steel kettle", "reviews": REVIEWS}, "Steel kettle", PROSE),
    "only reviews": ({"tag": "kettle", "reviews": REVIEWS}, "Five stars", PROSE),
    "ticket": ({"key": "OPS-1", "summary": LONG_SUMMARY, "description": "See above"}, LONG_SUMMARY, "See above"),
    "log": ({"message": "kettle 7 boiled dry", "level": "error", "app": "tea"}, "kettle 7 boiled dry", "error · tea"),
    "entities": (
        {"title": "Kettle", "body": "Un c&oelig;ur &notes; R&D &lt;b&gt;"},
        "Kettle",
        "Un cœur &notes; R&D <b>",
    ),
    "one break": ({"title": "Kettle", "body": "It leaks<br>a List<String>"}, "Kettle", "It leaks a List<String>"),
}


@pytest.mark.parametrize(
    ("shapes", "reason"), [(SHAPES, "url: https://shop.example/kitchen/kettle"), (MORE_SHAPES, "tag: kettle")]
)
def test_a_hit_shows_its_own_title_and_a_readable_passage(visit, cluster, shapes, reason):
    with corpus.indexed(cluster, {key: shape[0] for key, shape in shapes.items()}, {}) as name:
        page = visit(f"?q=kettle&index={name}")
        texts = (settled(page).locator(part).all_text_contents() for part in ("#hits h2", "#hits p"))
        assert dict(zip(shown_ids(page), zip(*texts, strict=True), strict=True)) == {
            key: shape[1:] for key, shape in shapes.items()
        }
        expect(page.locator(".reason")).to_contain_text([reason])


def test_a_passage_is_cut_around_the_match_and_never_inside_a_character(visit, cluster):
    family = "👩‍👩‍👧"
    docs = {
        n: {"title": "x" * n + "🫖" * 200, "body": f"{family * 60}{'.' * n} kettles {family * 60}"} for n in range(9)
    }
    docs["late"] = {"title": "Late", "body": f"{PROSE} " * 40 + "Two kettles were sent back."}
    with corpus.indexed(cluster, docs, {"properties": {"body": {"type": "text", "analyzer": "english"}}}) as name:
        page = settled(visit(f"?q=kettle&index={name}"))
        expect(page.locator("#hits mark")).to_have_text(["kettles"] * 10)
        for text in page.locator("#hits :is(h2, p)").all_text_contents():
            rest = text.replace(family, "").replace("🫖", "").replace("…", "")
            assert rest.isascii(), ascii(text)
            assert len(text) < 260


def test_an_opened_hit_shows_every_field_and_links_only_web_addresses(visit, cluster):
    document = {
        "title": "Kettle",
        "home": "https://shop.example/a?b=1&c=2",
        "note": "See http://wiki.example/Kettle_(tea), or (https://b.example/x). <a href='//c.example'>",
        "others": ["javascript:alert(1)", "data:text/html,hi", "ftp://a.example", "https://"],
        "stock": {"serial": 9007199254740993, "sold": False, "left": 0, "due": None, "sizes": [1, 2]},
    }
    with corpus.indexed(cluster, {"k1": document}, {}) as name:
        page = visit(f"?q=kettle&index={name}")
        page.get_by_role("button", name="Kettle").click()
        names, values = (page.locator(f"#hits {part}").all_text_contents() for part in ("dt", "dd"))
        stock = {"serial": "9007199254740993", "sold": "false", "left": "0", "due": "null", "sizes": "1, 2"}
        assert dict(zip(names, values, strict=True)) == {
            **{key: document[key] for key in ("title", "home", "note")},
            "others": "\n".join(document["others"]),
            **{f"stock.{key}": value for key, value in stock.items()},
            "_index": name,
            "_id": "k1",
        }
        links = [link.get_attribute("href") for link in page.locator("#hits dl a").all()]
        assert links == [document["home"], "http://wiki.example/Kettle_(tea)", "https://b.example/x"]
        page.get_by_role("button", name="Kettle").click()
        expect(page.locator("#hits dl")).to_have_count(0)


def test_an_opened_mail_shows_its_text_and_its_source_if_asked(visit, cluster):
    mail = MAIL.replace("<p>your", "<script>alert(1)</script><img src=x onerror=alert(2)><p>your")
    with corpus.indexed(cluster, {"1": {"subject": "Your order", "body": mail}}, {}) as name:
        page = visit(f"?q=kettle&index={name}")
        page.get_by_role("button", name="Your order").click()
        body = page.locator("#hits dd span").nth(1)
        assert body.inner_text() == "Dear Renée,\nyour kettle & its lid are on\xa0their way!"
        page.get_by_role("button", name="Source").click()
        assert body.inner_text() == mail
        expect(page.locator("#hits :is(img, script, table)")).to_have_count(0)


def test_the_largest_index_with_text_is_chosen(visit, cluster, gate):
    numbers, texts = ({n: {"value": value} for n in range(30)} for value in (1, "a kettle"))
    with (
        corpus.indexed(cluster, {1: texts[1]}, {}, prefix="choice-a"),
        corpus.indexed(cluster, numbers | {30: numbers[1]}, {}, prefix="choice-b"),
        corpus.indexed(cluster, texts, {}, prefix="choice-c") as largest,
    ):

        def only_these(seen):
            seen.path = re.sub(r"^/_search", "/choice-*/_search", seen.path).replace("index/*", "index/choice-*")

        gate.fault = only_these
        page = visit("?q=kettle")
        expect(page.locator("#heading")).to_have_text("30 hits")
        expect(page.get_by_label("Index")).to_have_value(largest)
        assert f"index={largest}" in page.url


def test_an_index_that_keeps_no_source(visit, cluster):
    mappings = {"_source": {"enabled": False}, "properties": {"body": {"type": "text", "store": True}}}
    with corpus.indexed(cluster, {"1": {"body": PROSE}}, mappings) as name:
        expect(visit(f"?q=limescale&index={name}").locator("#hits p")).to_have_text(PROSE)


def test_text_stays_text_in_fields_of_any_name(visit, cluster):
    markup = "<img src=x onerror=alert(1)> </mark><script>alert(2)</script>"
    docs = {
        f"<b>{key}": {"blatt": {"inhalt": [f"{markup} {doc['body']}"]}, "n": 1}
        for key, doc in corpus.documents().items()
    }
    with corpus.indexed(cluster, docs, {}) as name:
        page = settled(visit(f"?q=onerror&index={name}&mode=top"))
        expect(page.locator("#hits p").first).to_contain_text(markup[1:])
        expect(page.locator("#hits h2").first).to_contain_text("<b>")
        expect(page.locator("#tree a").first).to_be_visible()
        page.locator("#hits h2 button").first.click()
        expect(page.locator("#hits dl")).to_contain_text(markup)
        expect(page.locator("#results :is(img, script, b)")).to_have_count(0)
        stale = settled(visit(f"?q=onerror&index={name}&topic=<i>gone</i>"))
        expect(stale.locator("#heading")).to_contain_text("“<i>gone</i>”, which is no longer a topic")


def test_a_field_too_long_to_highlight(visit, cluster):
    with corpus.indexed(cluster, {"1": {"title": "Kettle", "body": "a kettle " * 120_000}}) as name:
        expect(visit(f"?q=kettle&index={name}").locator("#hits h2")).to_have_text("Kettle")


def fetched(visit, index):
    page = settled(visit(f"?index={index}"))
    with page.expect_response(lambda reply: "/_search" in reply.url and reply.ok) as reply:
        search_for(page, "kettle")
    return [hit.get("_source") for hit in reply.value.json()["hits"]["hits"]]


@pytest.mark.needs("vectors")
def test_no_dense_vector_is_fetched(visit, cluster, kind):
    dialect = Dialect(kind.has("elasticsearch"))
    with dialect.indexed(cluster, {1: {"title": "Kettle", "vector": near("kettle")}}) as name:
        assert fetched(visit, name) == [{"title": "Kettle"}]


@pytest.mark.parametrize("has_source", [True, False])
def test_no_sparse_vector_is_fetched(visit, cluster, has_source):
    mappings = {"_source": {"enabled": has_source}, "properties": {"weights": {"type": "rank_features"}}}
    with corpus.indexed(cluster, {1: {"title": "Kettle", "weights": {"tea": 2}}}, mappings) as name:
        assert fetched(visit, name) == [{"title": "Kettle"} if has_source else None]
