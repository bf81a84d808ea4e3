"""`_topics.all` with odd keys, odd mappings, and an index that changes."""

import itertools
import re

import pytest

from tests.support import corpus
from tests.support.all_matches import ALL, counted_and_clicked, facet, key, narrowed, phrase, total
from tests.support.searches import JAGUAR, counts

DOCUMENTS = corpus.documents()
TEXT = {"type": "text"}
GEARBOX = "automatic gearbox"
WITH_GEARBOX = sum(GEARBOX in one["body"] for one in DOCUMENTS.values())
EVERYTHING = {"match_all": {}}
NESTED = {"properties": {"notes": {"type": "nested", "properties": {"text": TEXT}}}}


def reshaped(shape):
    return {id_: shape(one) for id_, one in DOCUMENTS.items()}


def in_notes(one):
    return {"notes": [{"text": one["title"]}, {"text": one["body"]}]}


@pytest.fixture(scope="module")
def english(cluster):
    stemmed = {"type": "text", "analyzer": "english"}
    with corpus.indexed(cluster, DOCUMENTS, {"properties": {"title": stemmed, "body": stemmed}}) as name:
        yield name


@pytest.mark.parametrize(
    "text", ["", " ", "*", "the of", "AND", '"', "title:*", "cars OR cats", "gear*", "{{a}}", "\\"]
)
@pytest.mark.needs("analysis-common")
def test_a_key_of_syntax_or_stop_words_selects_nothing(sidecar, english, text):
    assert total(sidecar, english, key(text)) == 0
    assert text not in counts(facet(sidecar, english, post_filter=key(text)))


@pytest.mark.parametrize("text", ['"automatic" gearbox*', "automatic:gearboxes ", "(automatic) -gearbox"])
@pytest.mark.needs("analysis-common")
def test_a_key_with_syntax_in_it_stays_text(sidecar, cluster, english, text):
    assert total(sidecar, english, key(text)) == total(cluster, english, phrase(text)) <= WITH_GEARBOX


@pytest.mark.needs("analysis-common")
def test_inflection_is_up_to_the_analyzer(sidecar, web, english):
    assert [total(sidecar, index, key("automatic gearboxes")) for index in (english, web)] == [WITH_GEARBOX, 0]
    for index in (english, web):
        assert len(counted_and_clicked(sidecar, index)) >= 3


def test_no_key_is_offered_whose_punctuation_carries_its_meaning(sidecar, cluster):
    subjects = itertools.cycle(["C++ templates", "C# delegates", "C pointers", "C++", "C#", "Python decorators"])
    docs = {str(n): {"title": f"{next(subjects)}, question {n}"} for n in range(60)}
    with corpus.indexed(cluster, docs) as index:
        found = counted_and_clicked(sidecar, index, EVERYTHING)
    assert found
    assert [text for text in found if "+" in text or "#" in text] == []


def test_text_in_a_nested_field(sidecar, cluster):
    query = {"nested": {"path": "notes", "query": {"match": {"notes.text": "jaguar"}}}}
    with corpus.indexed(cluster, reshaped(in_notes), NESTED) as index:
        assert total(sidecar, index, key(GEARBOX)) == WITH_GEARBOX
        assert total(sidecar, index, {"bool": {"must_not": key(GEARBOX)}}) == len(DOCUMENTS) - WITH_GEARBOX
        assert len(counted_and_clicked(sidecar, index, query)) >= 3


def test_text_two_nested_levels_down(sidecar, cluster):
    mappings = {"properties": {"threads": {"type": "nested", **NESTED}}}
    with corpus.indexed(cluster, reshaped(lambda one: {"threads": [in_notes(one)]}), mappings) as index:
        assert total(sidecar, index, key(GEARBOX)) == WITH_GEARBOX


def test_indices_that_map_the_same_names_differently(sidecar, cluster, web):
    plain = {"properties": {"notes": {"properties": {"text": TEXT}}, "body": {"type": "long"}}}
    with (
        corpus.indexed(cluster, reshaped(in_notes), NESTED) as nested,
        corpus.indexed(cluster, reshaped(in_notes), plain) as flat,
    ):
        indices = f"{nested},{flat},{web}"
        reply = sidecar.json(f"/{indices}/_search", {"query": key(GEARBOX)})
        assert (reply["hits"]["total"]["value"], reply["_shards"]["failed"]) == (3 * WITH_GEARBOX, 0)
        assert len(counted_and_clicked(sidecar, indices, EVERYTHING)) >= 3


def test_the_target_of_copy_to_is_searched(sidecar, cluster):
    copied = {"type": "text", "copy_to": "everything", "index": False}
    mappings = {"dynamic": False, "properties": {"title": copied, "body": copied, "everything": TEXT}}
    query = {"match": {"everything": "jaguar"}}
    with corpus.indexed(cluster, DOCUMENTS, mappings) as index:
        assert total(sidecar, index, key(GEARBOX)) == WITH_GEARBOX
        assert len(counted_and_clicked(sidecar, index, query)) >= 3


def test_fields_with_no_positions_have_only_single_words(sidecar, cluster):
    bare = {"type": "text", "index_options": "docs"}
    with corpus.indexed(cluster, DOCUMENTS, {"dynamic": False, "properties": {"title": bare, "body": bare}}) as index:
        assert [total(sidecar, index, key(text)) for text in ("gearbox", GEARBOX)] == [WITH_GEARBOX, 0]
        found = counted_and_clicked(sidecar, index)
    assert found
    assert [text for text in found if " " in text] == []


@pytest.mark.parametrize("place", ["body", "everything", "notes.text"])
@pytest.mark.needs("mapper-extras")
def test_a_match_only_text_field_gets_only_keys_of_one_word(gated, gate, cluster, place):
    bare = {"type": "match_only_text"}
    notes = {"type": "nested", "properties": {"text": bare}}
    mappings = {
        "dynamic": False,
        "properties": {"body": bare | {"copy_to": "everything"}, "everything": bare, "notes": notes},
    }
    query = {"match": {place: "jaguar"}}
    query = {"nested": {"path": "notes", "query": query}} if "." in place else query
    with corpus.indexed(cluster, reshaped(lambda one: one | in_notes(one)), mappings) as index:
        assert counted_and_clicked(gated, index, query)
    sought = [text for seen in gate.seen for text in re.findall(rb'"type":"phrase","query":"([^"]*)"', seen.body)]
    assert {len(text.split()) for text in sought} == {1}


@pytest.mark.needs("analysis-common")
def test_thirty_fields_whose_analyzer_repeats_each_word(gated, gate, cluster):
    analysis = {"analyzer": {"twice": {"tokenizer": "standard", "filter": ["lowercase", "keyword_repeat", "stemmer"]}}}
    names = ["title", "body", *(f"note_{number}" for number in range(28))]
    mappings = {"dynamic": False, "properties": {name: {"type": "text", "analyzer": "twice"} for name in names}}
    words = [
        "gearboxes",
        "leopards",
        "printers",
        "engines",
        "forests",
        "kernels",
        "tyres",
        "cubs",
        "disks",
        "dealers",
        "zoos",
        "updates",
    ]
    words += [
        "saloons",
        "jungles",
        "patches",
        "wheels",
        "jaws",
        "drivers",
        "seats",
        "rivers",
        "laptops",
        "brakes",
        "claws",
        "screens",
    ]
    docs = {str(n): {"title": f"{words[n % 24]}, {n}", "body": f"On {words[n % 24]}; {n}"} for n in range(240)}
    with corpus.indexed(cluster, docs, mappings, analysis=analysis) as index:
        assert len(counted_and_clicked(gated, index, EVERYTHING)) >= 3


def test_a_trial_that_passes_the_limit_of_clauses_is_sent_in_smaller_batches(gated, gate, big):
    expected = facet(gated, big, headers={"X-User": "with no limit"})
    refusal = {"error": {"type": "too_many_nested_clauses"}}
    gate.fault = lambda seen: b'"antfacets-3"' in seen.body and seen.answer(500, refusal)
    assert facet(gated, big, headers={"X-User": "with a limit"}) == expected
    assert any(b'"antfacets-3"' in seen.body for seen in gate.seen)


def test_a_keyword_and_a_number_among_the_fields(sidecar, web):
    params = "topics.fields=title^2,body,subject,price"
    assert total(sidecar, web, key("stray"), params) == 3
    assert len(counted_and_clicked(sidecar, web, JAGUAR, params)) >= 3


def test_of_1500_fields_32_are_searched(gated, gate, cluster):
    many = {f"field_{n:04}": TEXT for n in range(1500)} | {"odd^name": TEXT}
    mappings = {"properties": many | corpus.MAPPINGS["properties"]}
    with corpus.indexed(cluster, DOCUMENTS, mappings, **{"mapping.total_fields.limit": 2000}) as index:
        assert total(gated, index, key(GEARBOX)) == WITH_GEARBOX
        assert gate.seen[-1].body.count(b'"field_') == 30
        assert len(counted_and_clicked(gated, index, EVERYTHING)) >= 3


def test_an_index_without_text_has_no_keys_and_says_why(sidecar, cluster):
    with corpus.indexed(cluster, {"1": {"price": 1}}, {"properties": {"price": {"type": "long"}}}) as index:
        result = facet(sidecar, index, EVERYTHING)
        assert total(sidecar, index, key("1")) == 0
    assert result["buckets"] == []
    assert result["meta"]["topics"] == {"status": "skipped", "reason": "the indices have no text field to search"}


def test_no_matches_and_no_indices_give_an_empty_facet(sidecar, web):
    result = facet(sidecar, web, {"match": {"body": "xylophone"}})
    assert (result["buckets"], result["meta"]["topics"]) == ([], {"status": "complete", "confidence": 0})
    assert total(sidecar, "no-such-index-*", key(GEARBOX)) == 0
    assert sidecar.post("/no-such-index/_search", {"query": key(GEARBOX)}).status == 404


def test_an_index_that_allows_few_hits_gets_keys(sidecar, cluster):
    with corpus.indexed(cluster, corpus.documents(cars=90, cats=60), max_result_window=100) as index:
        assert len(counted_and_clicked(sidecar, index)) >= 3


def test_no_key_is_so_rare_that_it_wastes_a_row(sidecar, cluster):
    best = {f"best-{n}": {"title": "Jaguar jaguar ukulele tuning", "body": f"Jaguar ukulele {n}"} for n in range(4)}
    with corpus.indexed(cluster, corpus.documents(cars=900, cats=700, mac=400) | best) as index:
        assert min(counts(facet(sidecar, index, terms={"size": 100})).values()) > 5


def test_count_equals_click_while_documents_are_indexed_between_searches(sidecar, cluster):
    arriving = iter(corpus.documents(cars=60, cats=60, mac=60).values())
    with corpus.indexed(cluster, DOCUMENTS) as index:
        first = counts(facet(sidecar, index))
        for text in itertools.islice(itertools.cycle(first), 8):
            for one in itertools.islice(arriving, 5):
                cluster.json(f"/{index}/_doc", one)
            cluster.json(f"/{index}/_refresh")
            clicked = sidecar.json(
                f"/{index}/_search",
                {"query": JAGUAR, "aggs": {"t": {"terms": {"field": ALL}}}, "post_filter": key(text)},
            )
            wanted = total(cluster, index, narrowed(phrase(text)))
            assert clicked["hits"]["total"]["value"] == counts(clicked["aggregations"]["t"])[text] == wanted
            assert wanted >= first[text]
        assert sum(counted_and_clicked(sidecar, index).values()) > sum(first.values())
