"""Which documents the page finds. The cluster's own count, index by index, is the measure."""

import pytest
from playwright.sync_api import expect

from tests.e2e.page.reading import search_for, settled, shown_ids, warnings
from tests.support import corpus

TEXT, KEYWORD = {"type": "text", "analyzer": "english"}, {"type": "keyword"}
REPLIES = {"type": "nested", "properties": {"text": TEXT}}
COMMENTS = {"type": "nested", "properties": {"text": TEXT, "by": KEYWORD, "replies": REPLIES}}


def hits(page):
    if settled(page).locator("#results").is_hidden():
        expect(page.locator("#notice")).to_contain_text("Nothing in")
        return 0
    return int(page.inner_text("#heading").split()[0].replace(",", ""))


def own_count(cluster, index, query):
    return cluster.json(f"/{index}/_count", {"query": query})["count"]


def test_an_alias_over_indices_that_disagree_finds_what_each_does(visit, cluster):
    def tickets(count, code):
        places = [{"title": "Printer jam"}, {"comments": [{"text": "The printer again"}]}, {"title": "Slow network"}]
        return {n: {**places[n % 3], "code": code(n)} for n in range(count)}

    plain = {"properties": {"title": TEXT, "comments": {"properties": {"text": TEXT}}, "code": {"type": "long"}}}
    nested = {"properties": {"title": TEXT, "comments": COMMENTS, "code": KEYWORD}}
    with (
        corpus.indexed(cluster, tickets(84, lambda n: 700 + n % 2), plain) as old,
        corpus.indexed(cluster, tickets(99, lambda n: ("700", "Fuser Unit")[n % 2]), nested) as new,
    ):
        cluster.json("/_aliases", {"actions": [{"add": {"indices": [old, new], "alias": f"{old}-and-new"}}]})
        page = settled(visit(f"?index={old}-and-new"))
        printer = {"multi_match": {"query": "printer", "fields": ["title", "comments.text"]}}
        in_nested = {"bool": {"should": [printer, {"nested": {"path": "comments", "query": printer}}]}}
        assert hits(search_for(page, "printer")) == 122
        assert own_count(cluster, old, printer) + own_count(cluster, new, in_nested) == 122
        expect(warnings(page)).to_have_count(0)
        code = {"term": {"code": 700}}
        assert hits(search_for(page, "700")) == own_count(cluster, old, code) + own_count(cluster, new, code)
        assert hits(search_for(page, "fuser")) == own_count(cluster, new, {"term": {"code": "Fuser Unit"}})


def test_no_field_of_a_wide_index_is_left_out_in_silence(visit, cluster):
    long = "one two three four five six seven eight nine"
    custom = {f"customfield_{n}": "none" for n in range(10_000, 10_110)}
    docs = {
        1: custom | {"summary": "Printer jam"},
        2: {"description": f"A printer: {long}"},
        3: {"customfield_10109": f"The printer: {long}"},
    }
    with (
        corpus.indexed(cluster, docs, {}, prefix="wide") as wide,
        corpus.indexed(cluster, {4: {"zone": f"printer {long}"}}, {}, prefix="wide") as other,
    ):
        for index, parts, found in ((wide, [wide], {"2"}), ("wide-*", [wide, other], {"2", "4"})):
            page = visit(f"?q=printer&index={index}")
            assert hits(page) == sum(own_count(cluster, one, {"query_string": {"query": "printer"}}) for one in parts)
            expect(warnings(page)).to_have_count(0)
            assert set(shown_ids(search_for(page, long))) == found
            expect(page.locator("#remarks")).to_contain_text("The search left out")
            expect(page.locator("#remarks")).not_to_contain_text("Results are missing")
        expect(search_for(page, long.replace(" ", "x ") + "x").locator("#notice")).to_contain_text("left out")


@pytest.fixture(scope="module")
def shop(cluster):
    brands = ["kate spade new york", "Insignia™", "Bayern München", "Spadework", "AT&T"]
    docs = {n: {"name": "Leather case", "brand": brands[n % 5]} for n in range(100)}
    docs["text"] = {"name": "Not by Kate Spade or Insignia, and not from München", "brand": "Other"}
    with corpus.indexed(cluster, docs, {"properties": {"name": TEXT, "brand": KEYWORD}}) as name:
        yield name


def test_words_are_found_inside_a_keyword_in_any_case(visit, shop):
    page = settled(visit(f"?index={shop}"))
    for words in ("kate spade", '"Kate Spade"', "insignia", "MÜNCHEN", "spade"):
        assert hits(search_for(page, words)) == 21, words
    for words in ("the insignia case", 'insignia - "leather case"', "at&t", "case spade -insignia"):
        assert hits(search_for(page, words)) == 20, words
    for words in ("nchen", "insig", 'x.*["/\\', "z" * 400):
        assert hits(search_for(page, words)) == 0, words


def test_a_large_index_offers_the_slow_look_inside_keywords(visit, gate, shop):
    gate.fault = lambda seen: "_count" in seen.path and not seen.body and seen.answer(200, {"count": 10**7})
    page = visit(f"?q=insignia&index={shop}")
    assert hits(page) == 1
    page.get_by_role("link", name="Look inside them too").click()
    assert hits(page) == 21
    page.reload()
    assert hits(page) == 21
    assert hits(search_for(page, "SPADEWORK")) == 20
    assert hits(search_for(page, "bayern")) == 20  # with no other hit, nobody has to ask


@pytest.fixture(scope="module")
def tickets(cluster):
    comments = [{"text": "The fuser unit is worn.", "by": "ann", "replies": [{"text": "Try vinegar."}]}]
    docs = {
        "a": {"key": "OPS-4711", "number": 815, "title": "Printer jams", "comments": comments},
        "b": {"key": "OPS-1", "title": "Printer toner", "parent": "OPS-4711"},
        "c": {"key": "OPS-2", "title": "OPS-4711 again, like 815 and WEB-7: see OPS-4711, 815 and WEB-7"},
        "WEB-7": {"title": "Broken link"},
    }
    fields = {"key": KEYWORD, "parent": KEYWORD, "number": {"type": "long"}, "title": TEXT, "comments": COMMENTS}
    with corpus.indexed(cluster, docs, {"properties": fields}) as name:
        yield name


def test_words_may_stand_in_different_places(visit, tickets):
    page = settled(visit(f"?index={tickets}"))
    same = ("printer fuser", "the printer fuser", 'printer "fuser unit"', "printer “fuser unit”", "printer - fuser")
    for words in (*same, "printer (fuser)", "printer vinegar ann", "jams | smoke", "smoke|jams", "printer -toner"):
        assert shown_ids(search_for(page, words)) == ["a"], words
        expect(page.locator("#remarks"), words).not_to_contain_text("No document has")
        expect(page.locator("#hits mark").first, words).to_be_visible()
    for words in ("jams -vinegar", 'printer "unit fuser"', "the", "-"):
        assert hits(search_for(page, words)) == 0, words


def test_a_tickets_number_or_key_finds_it_first(visit, tickets):
    page = settled(visit(f"?index={tickets}"))
    for words in ("OPS-4711", "ops-4711", "4711", "815", "#815"):
        first, *others = shown_ids(search_for(page, words))
        assert (first, "c" in others) == ("a", True), words
    expect(page.locator(".reason").first).to_have_text("number: 815")
    assert shown_ids(search_for(page, "web-7")) == ["WEB-7", "c"]


@pytest.mark.parametrize("field", ["key", "vorgang"])  # the second is mapped dynamically, and its name tells nothing
def test_a_key_among_other_words_finds_its_ticket_first(visit, cluster, field):
    docs = {n: {field: f"OPS-{n}", "title": f"Status of OPS-123: status {n}"} for n in range(30)}
    docs["it"] = {field: "OPS-123", "title": "Printer jams"}
    with corpus.indexed(cluster, docs, {"properties": {"key": KEYWORD, "title": TEXT}}) as name:
        page = settled(visit(f"?index={name}"))
        for words in ("OPS-123 status", "the status of (ops-123)?", '"OPS-123" status', "OPS-123's status"):
            assert shown_ids(search_for(page, words))[0] == "it", words
        assert "it" not in shown_ids(search_for(page, "OPS-123 status -printer"))


PAIRS = {"type": "shingle", "output_unigrams": False}
ANALYSIS = {"filter": {"pairs": PAIRS}, "analyzer": {"pairs": {"tokenizer": "standard", "filter": ["pairs"]}}}


@pytest.mark.parametrize(
    "fields",
    [
        {"title": TEXT},
        {"title": {"type": "search_as_you_type"}},
        {"title": {**TEXT, "fields": {"pairs": {"type": "text", "analyzer": "pairs"}}}},
        {"title": {**TEXT, "copy_to": "title_de"}, "title_de": {"type": "text", "analyzer": "german"}},
    ],
    ids=["stop words", "search_as_you_type", "shingles", "two languages"],
)
def test_a_word_that_a_field_drops_does_not_match_every_document(visit, cluster, fields):
    titles = ["The steel kettle", "A glass kettle", "Steel pans die hard", "Hard water", "Out of the box"]
    docs = {number: {"title": title} for number, title in enumerate(titles)}
    with corpus.indexed(cluster, docs, {"properties": fields}, analysis=ANALYSIS) as name:
        page = settled(visit(f"?index={name}"))
        for words in ("zzqq xxyy", "steel kettle", "the steel kettle", "die hard", "of the"):
            own = own_count(cluster, name, {"multi_match": {"query": words, "operator": "and"}})
            assert hits(search_for(page, words)) == own, words


def test_an_alternative_finds_what_its_word_does_and_a_minus_holds(visit, shop, tickets):
    page = settled(visit(f"?index={shop}"))
    assert (hits(search_for(page, "insignia | spade")), hits(search_for(page, "case insignia | spade"))) == (41, 40)
    page = settled(visit(f"?index={tickets}"))
    assert set(shown_ids(search_for(page, "fuser | toner"))) == {"a", "b"}
    assert shown_ids(search_for(page, "jams | toner -vinegar")) == ["b"]


def test_a_sign_that_is_not_offered_is_ignored_and_that_is_said(visit, tickets):
    page = settled(visit(f"?index={tickets}"))
    for words in ("jams*", "jams~2", '"printer jams"~3', "printer NOT jams"):
        assert shown_ids(search_for(page, words)) == ["a"], words
        expect(page.locator("#remarks")).to_contain_text("were ignored")
    expect(search_for(page, "prin*").locator("#notice")).to_contain_text("were ignored")


def test_a_field_that_is_new_since_the_last_search_is_found(visit, cluster):
    with corpus.indexed(cluster, {1: {"title": "Kettle"}}, {}) as name:
        page = settled(visit(f"?q=whistles&index={name}"))
        cluster.json(f"/{name}/_mapping", {"properties": {"comments": COMMENTS}}, "PUT")
        cluster.json(f"/{name}/_doc/2?refresh", {"title": "Pot", "comments": {"text": "Whistles when ready."}})
        expect(search_for(page, "whistles").locator("#hits h2")).to_have_text("Pot")


@pytest.mark.parametrize("mode", ["top", "all"])
def test_a_question_finds_the_best_hits_with_some_of_its_words(visit, cluster, web, mode):
    words = "cubs hunt deer or brakes"
    page = visit(f"?q=why do {words}&index={web}&mode={mode}")
    assert hits(page) == own_count(cluster, web, {"multi_match": {"query": words, "fields": ["title", "body"]}})
    expect(page.locator("#remarks")).to_contain_text("No document matches every word")
    count = int(page.locator("#tree .count").first.text_content())
    page.locator("#tree a").first.click()
    assert hits(page) == count


def test_the_words_that_ask_find_nothing_by_themselves(visit, cluster):
    docs = {"dos": {"title": "MS-DOS"}, "why": {"title": "Why not"}, "nova": {"title": "An exploding star"}}
    with corpus.indexed(cluster, docs, {"properties": {"title": TEXT}}) as name:
        assert shown_ids(visit(f"?q=Why do stars explode?&index={name}")) == ["nova"]


def test_with_few_hits_the_wider_search_is_offered(visit, tickets):
    page = visit(f"?q=printer toner&index={tickets}")
    assert shown_ids(page) == ["b"]
    page.get_by_role("link", name="Show hits with some of the words").click()
    assert shown_ids(page) == ["b", "a"]
    page.get_by_role("link", name="Require every word").click()
    assert shown_ids(page) == ["b"]
