"""A window reads the passage that matched, for any mapping and query, or says that it could not."""

import json

import pytest

from tests.support import corpus, kettles
from tests.support.kettles import OPENINGS, SENTENCES, Worker, snippets
from tests.support.searches import groups

TEXT = {"type": "text"}
KETTLE = {"match": {"body": "kettle"}}
ANALYSIS = {
    "filter": {
        "edges": {"type": "edge_ngram", "min_gram": 3, "max_gram": 10},
        "same": {"type": "synonym", "synonyms": ["samovar, orc, kettle"]},
    },
    "tokenizer": {"triples": {"type": "ngram", "min_gram": 3, "max_gram": 3, "token_chars": ["letter"]}},
    "analyzer": {
        "edges": {"tokenizer": "standard", "filter": ["lowercase", "edges"]},
        "same": {"tokenizer": "standard", "filter": ["lowercase", "same"]},
        "triples": {"tokenizer": "triples", "filter": ["lowercase"]},
        "html": {"tokenizer": "standard", "filter": ["lowercase"], "char_filter": ["html_strip"]},
        "folded": {"tokenizer": "standard", "filter": ["lowercase", "asciifolding"]},
    },
}
KINDS = {"plain": {}, "vectors": {"term_vector": "with_positions_offsets"}, "offsets": {"index_options": "offsets"}}
KINDS |= {"stored": {"store": True}}
MULTI_FIELDS = {name: TEXT | {"analyzer": name} for name in ("english", "same", "triples", "folded")}
MULTI_FIELDS |= {"edges": TEXT | {"analyzer": "edges", "search_analyzer": "standard"}}
NOTES = {kind: TEXT | options for kind, options in KINDS.items()}
MAPPINGS = {
    "_source": {"excludes": ["only_stored", "lost"]},
    "properties": {
        "body": TEXT | {"fields": MULTI_FIELDS, "copy_to": "all"},
        "all": TEXT,
        "pointer": {"type": "alias", "path": "body"},
        "label": {"type": "keyword", "ignore_above": 50, "fields": {"words": TEXT}},
        "typed": {"type": "search_as_you_type"},
        "only_stored": TEXT | {"store": True},
        "lost": TEXT,
        "html": TEXT | {"analyzer": "html"},
        "lines": TEXT,
        "values": TEXT,
        "colour": {"type": "keyword"},
        **NOTES,
        "notes": {"type": "nested", "properties": {**NOTES, "deep": {"type": "nested", "properties": {"text": TEXT}}}},
        "reviews": {"type": "nested", "properties": {"text": TEXT, "stars": {"type": "integer"}}},
    },
}


def every_shape(opening, sentence):
    return {
        **dict.fromkeys(("body", "label", "typed", "only_stored", "lost", *KINDS), opening + sentence),
        "values": [opening, sentence],
        "html": f'<p><a href="/kettle/list">Home</a> {opening}</p><p>{sentence}</p>',
        "lines": opening.replace(". ", "\n") + sentence,
        "colour": "red",
        "notes": [{**dict.fromkeys(KINDS, text), "deep": [{"text": text}]} for text in (opening, sentence)],
        "reviews": [{"text": "This kettle is the wrong one.", "stars": 1}, {"text": opening + sentence, "stars": 5}],
    }


def nested(path, query):
    return {"nested": {"path": path, "query": query}}


def span(word):
    return {"span_term": {"body": word}}


QUERIES = {
    "match": KETTLE,
    "stop words": {"match": {"body.english": "the kettle"}},
    "stemmed": {"multi_match": {"query": "kettles", "fields": ["body", "body.english"]}},
    "edge n-grams": {"multi_match": {"query": "kett", "fields": ["body", "body.edges"]}},
    "n-grams": {"match": {"body.triples": "ettl"}},
    "accents": {"match": {"body.folded": "KÉTTLE"}},
    "synonym": {"match": {"body.same": "samovar"}},
    "as you type": {"multi_match": {"query": "kett", "type": "bool_prefix", "fields": ["typed", "typed._2gram"]}},
    "under a keyword": {"match": {"label.words": "kettle"}},
    "alias": {"match": {"pointer": "kettle"}},
    "only stored": {"match": {"only_stored": "kettle"}},
    "several values": {"match": {"values": "kettle"}},
    **{kind: {"match": {kind: "kettle"}} for kind in KINDS},
    **{f"nested {kind}": nested("notes", {"match": {f"notes.{kind}": "kettle"}}) for kind in KINDS},
    "nested twice": nested("notes", nested("notes.deep", {"match": {"notes.deep.text": "kettle"}})),
    "nested and filtered": nested(
        "reviews", {"bool": {"must": {"match": {"reviews.text": "kettle"}}, "filter": {"term": {"reviews.stars": 5}}}}
    ),
    "intervals": {"intervals": {"body": {"any_of": {"intervals": [{"match": {"query": "kettle"}}]}}}},
    "span_term": span("kettle"),
    "span_not": {"span_not": {"include": {"span_or": {"clauses": [span("kettle")]}}, "exclude": span("choir")}},
    "span_multi": {"span_multi": {"match": {"prefix": {"body": {"value": "kett"}}}}},
    "prefix": {"prefix": {"body": "kett"}},
    "wildcard": {"wildcard": {"body": {"value": "k?t*le"}}},
    "leading wildcard": {"query_string": {"query": "body:*ettle"}},
    "regexp": {"regexp": {"body": "ke[t]+le"}},
    "fuzzy": {"fuzzy": {"body": "kattle"}},
    "fuzziness": {"match": {"body": {"query": "kattle", "fuzziness": 1}}},
    "fuzziness and a stop word": {"match": {"body.english": {"query": "the kattle", "fuzziness": 1}}},
    "synonym that begins another word": {"match": {"body.same": "orc"}},
    "regexp in a query string": {"query_string": {"query": "body:/ke[t]+le/"}},
    "regexp in intervals": {"intervals": {"body": {"regexp": {"pattern": "ke[t]+le"}}}},
    "regexp in a span": {"span_multi": {"match": {"regexp": {"body": "ke[t]+le"}}}},
    "common": {"common": {"body": {"query": "kettle"}}},
    "more_like_this": {"more_like_this": {"fields": ["body"], "like": ["kettle"], "min_term_freq": 1}},
    "html": {"match": {"html": "kettle"}},
    "lines": {"match": {"lines": "kettle"}},
    "where a keyword scores": {"bool": {"filter": KETTLE, "must": {"match": {"colour": "red"}}}},
    "nested, and a match on a number": nested(
        "reviews", {"bool": {"must": [{"match": {"reviews.text": "kettle"}}, {"match": {"reviews.stars": 5}}]}}
    ),
    "beside a keyword": {"bool": {"must": [{"prefix": {"colour": "re"}}, {"prefix": {"body": "kett"}}]}},
}


@pytest.fixture(scope="module")
def shapes(cluster):
    with corpus.indexed(cluster, kettles.documents(every_shape), MAPPINGS, analysis=ANALYSIS) as index:
        yield index


NOT_HIGHLIGHTED = ("as you type", "more_like_this")  # the highlighter sees no match of these
BADLY_HIGHLIGHTED = ("html", "lines")  # it keeps the tags, and knows no sentence without a full stop


@pytest.mark.parametrize(
    ("name", "way"),
    [
        (name, way)
        for name in QUERIES
        for way in ("auto", "highlighter")
        if way == "auto" or name not in BADLY_HIGHLIGHTED
    ],
)
def test_the_sentence_that_matched_is_read_and_no_opening(cluster, shapes, name, way):
    worker = Worker(cluster, snippets=way)
    for _ in ("in steps", "at once"):
        fetched = worker.fetch(shapes, {"query": QUERIES[name]})
        if way == "highlighter" and name in NOT_HIGHLIGHTED:
            assert "could not be read" in fetched.gap
        else:
            assert (snippets(fetched), fetched.gap) == (SENTENCES, None)


@pytest.mark.parametrize("name", QUERIES)
def test_only_what_the_index_alone_knows_takes_the_highlighter(gate, shapes, name):
    Worker(gate).fetch(shapes, {"query": QUERIES[name]})
    highlighted = any(b"highlight" in record.body for record in gate.seen)
    assert highlighted == name.startswith(("synonym", "regexp", "fuzz"))


@pytest.mark.parametrize("name", ["stemmed", "edge n-grams", "intervals", "prefix", "wildcard", "fuzzy"])
def test_the_topics_are_those_of_the_sentences(sidecar, shapes, name):
    reply = sidecar.json(f"/{shapes}/_search?topics=true", {"query": QUERIES[name]})
    assert reply["topics"]["status"] == "complete", reply["topics"]
    assert {frozenset(hit.rstrip("012345") for hit in hits) for hits in groups(reply).values()} == {
        frozenset([subject]) for subject in ("descale", "camp", "warranty")
    }


@pytest.mark.parametrize("way", ["auto", "highlighter"])
@pytest.mark.parametrize("join", ["has_child", "has_parent"])
def test_the_text_of_a_child_or_a_parent_is_read(cluster, join, way):
    def member(key, role, body):
        return {"family": {"name": role, **({"parent": key} if role == "child" else {})}, "body": body}

    hit, other = ("parent", "child") if join == "has_child" else ("child", "parent")
    mappings = {"properties": {"body": TEXT, "family": {"type": "join", "relations": {"parent": "child"}}}}
    with corpus.indexed(cluster, {}, mappings) as index:
        for key, one in kettles.documents().items():
            parent = key if hit == "parent" else f"of-{key}"
            cluster.json(f"/{index}/_doc/{key}?routing=a", member(parent, hit, OPENINGS[0]))
            cluster.json(f"/{index}/_doc/of-{key}?routing=a", member(parent, other, one["body"]))
        cluster.json(f"/{index}/_refresh")
        query = {join: {"type" if join == "has_child" else "parent_type": other, "query": KETTLE, "inner_hits": {}}}
        assert snippets(Worker(cluster, snippets=way).fetch(index, {"query": query})) == SENTENCES


@pytest.mark.parametrize("way", ["auto", "highlighter"])
def test_a_nested_query_that_is_kept_to_its_indices_stays_so(cluster, way):
    documents = kettles.documents(lambda _, sentence: {"notes": {"body": sentence}})
    notes = {"properties": {"body": TEXT}}
    with (
        corpus.indexed(cluster, documents, {"properties": {"notes": {"type": "nested", **notes}}}) as nested,
        corpus.indexed(cluster, {"plain": {"notes": {"body": "A kettle."}}}, {"properties": {"notes": notes}}) as plain,
    ):
        words = {"match": {"notes.body": "kettle"}}
        kept = {"filter": {"terms": {"_index": [nested]}}, "must": {"nested": {"path": "notes", "query": words}}}
        query = {"bool": {"should": [words, {"bool": kept}]}}
        found = snippets(Worker(cluster, snippets=way).fetch(f"{nested},{plain}", {"query": query}))
        assert found == {**SENTENCES, "plain": "A kettle."}


def test_a_term_finds_its_passage_and_a_filter_on_a_text_field_leaves_the_others_to_be_read(cluster):
    documents = kettles.documents(lambda opening, sentence: {"body": opening + sentence, "aisle": "home"})
    with corpus.indexed(cluster, documents, {}) as index:
        for query in ({"term": {"body": "kettle"}}, {"bool": {"filter": {"fuzzy": {"body": "kattle"}}}}):
            read = snippets(Worker(cluster).fetch(index, {"query": query}))
            assert read == {key: f"{sentence} home" for key, sentence in SENTENCES.items()}
        assert Worker(cluster).fetch(index, {"query": {"term": {"aisle": "home"}}}).fields == ["body", "aisle"]
        beside = {"bool": {"must": [KETTLE, {"term": {"aisle": "home"}}]}}
        assert snippets(Worker(cluster).fetch(index, {"query": beside})) == SENTENCES


def test_a_short_value_is_read_with_the_one_that_matched(cluster):
    with corpus.indexed(cluster, {"1": {"tags": ["blue kettle", "limescale filter"]}}, {}) as index:
        [text] = Worker(cluster).fetch(index, {"query": {"match": {"tags": "kettle"}}}).texts
    assert text.snippet == ("blue kettle", "limescale filter")


def test_a_copy_to_field_costs_one_window_and_reads_the_fields_behind_it(cluster, gate):
    mappings = {"properties": {"title": TEXT, "body": TEXT | {"copy_to": "all"}, "all": TEXT}}
    documents = kettles.documents(lambda opening, sentence: {"title": "Note", "body": opening + sentence})
    with corpus.indexed(cluster, documents, mappings) as index:
        for fields in (["all"], ["title", "all"]):
            worker = Worker(gate)
            for _ in range(2):
                gate.clear()
                fetched = worker.fetch(index, {"query": {"multi_match": {"query": "kettle", "fields": fields}}})
                assert (snippets(fetched), fetched.gap) == (SENTENCES, None)
            assert len(gate.seen) == 1


@pytest.mark.parametrize(
    ("mappings", "shape"),
    [
        ({"properties": {"text": TEXT | {"copy_to": "body"}, "body": TEXT}}, lambda text: {"text": text}),
        ({"properties": {"text": TEXT, "body": {"type": "alias", "path": "text"}}}, lambda text: {"text": text}),
        ({}, lambda text: {"body": {"en": text}}),
    ],
    ids=["copy_to", "alias", "object"],
)
def test_two_indices_may_map_a_field_differently(cluster, mappings, shape):
    documents = list(kettles.documents().items())
    with (
        corpus.indexed(cluster, dict(documents[:9])) as plain,
        corpus.indexed(cluster, {key: shape(one["body"]) for key, one in documents[9:]}, mappings) as other,
    ):
        worker, query = Worker(cluster), {"multi_match": {"query": "kettle", "fields": ["body", "body.en"]}}
        for _ in ("in steps", "at once"):
            fetched = worker.fetch(f"{plain},{other}", {"query": query})
            assert (snippets(fetched), fetched.gap) == (SENTENCES, None)


def test_a_short_word_is_match_enough_where_other_hits_hold_the_long_one(cluster):
    documents = kettles.documents(lambda opening, sentence: {"body": opening + sentence.replace("kettle", "urn")})
    with corpus.indexed(cluster, documents) as index:
        fetched = Worker(cluster).fetch(index, {"query": {"match": {"body": "urn warranty"}}})
    assert (fetched.why, fetched.gap) == (None, None)
    assert snippets(fetched) == {key: sentence.replace("kettle", "urn") for key, sentence in SENTENCES.items()}


def test_a_highlighter_that_fails_leaves_what_the_source_gave(gate, shapes):
    gate.fault = lambda seen: b"highlight" in seen.body and seen.answer(500, {})
    fetched = Worker(gate).fetch(shapes, {"query": {"match": {"body.same": "samovar warranty"}}})
    assert snippets(fetched)["warranty0"] == SENTENCES["warranty0"]
    assert "could not be read in 12 of 18" in fetched.gap


def test_with_no_source_the_highlighter_reads_stored_fields(cluster):
    mappings = {"_source": {"enabled": False}, "properties": {"body": TEXT | {"store": True}}}
    with corpus.indexed(cluster, kettles.documents(), mappings) as index:
        fetched = Worker(cluster).fetch(index, {"query": KETTLE})
    assert (snippets(fetched), fetched.way) == (SENTENCES, "highlighter")


def test_text_that_cannot_be_read_is_not_complete(sidecar, cluster):
    mappings = {"_source": {"excludes": ["body"]}, "properties": {"body": TEXT, "intro": TEXT}}
    documents = kettles.documents(lambda opening, sentence: {"intro": opening, "body": sentence})
    with corpus.indexed(cluster, documents, mappings) as index:
        found = sidecar.json(f"/{index}/_search", {"query": KETTLE})["topics"]
    assert found["status"] == "capped"
    assert "neither in `_source` nor stored" in found["reason"]


def test_a_match_in_a_field_past_the_limit_is_a_gap(cluster):
    def shape(opening, sentence):
        return {**{f"field{number}": opening for number in range(40)}, "zone": sentence}

    with corpus.indexed(cluster, kettles.documents(shape), {}) as index:
        assert "beyond the 32" in Worker(cluster).fetch(index, {}, q="kettle").gap
        assert snippets(Worker(cluster, fields="zone").fetch(index, {}, q="kettle")) == SENTENCES


def test_a_match_in_a_keyword_or_an_optional_clause_is_no_gap(cluster, shapes):
    optional = {"bool": {"filter": {"term": {"colour": "red"}}, "should": {"match": {"body": "zebra"}}}}
    for query in ({"multi_match": {"query": "red", "fields": ["body", "colour"]}}, optional):
        fetched = Worker(cluster).fetch(shapes, {"query": query})
        assert fetched.gap is None
        assert all(text.startswith(("The orchestra", "The football")) for text in snippets(fetched).values())


def test_a_match_deep_in_a_text_is_read_or_said_to_be_out_of_reach(cluster):
    documents = kettles.documents(lambda opening, sentence: {"body": opening * 30 + sentence})
    with corpus.indexed(cluster, documents) as index:
        assert snippets(Worker(cluster).fetch(index, {"query": KETTLE})) == SENTENCES
        for settings in ({"snippets": "highlighter"}, {"highlight_chars": 1000}):
            assert "could not be read in 18 of 18" in Worker(cluster, **settings).fetch(index, {"query": KETTLE}).gap


NEURAL = {"neural": {"vector": {"query_text": "boiling water", "k": 50}}}
STANDARD = {"standard": {"query": KETTLE}}
KNN = {"knn": {"field": "vector", "query_vector": [1], "k": 50, "num_candidates": 50}}


@pytest.mark.parametrize(
    ("body", "size"),
    [
        ({"query": {"hybrid": {"queries": [KETTLE, NEURAL]}}}, 18),
        ({"retriever": {"rrf": {"retrievers": [STANDARD, KNN]}}}, 10),
        ({"retriever": {"linear": {"retrievers": [{"retriever": STANDARD}], "rank_window_size": 12}}}, 12),
        ({"retriever": {"text_similarity_reranker": {"retriever": STANDARD, "rank_window_size": 500}}}, 18),
        ({"sub_searches": [{"query": KETTLE}], "rank": {"rrf": {"window_size": 15}}}, 15),
    ],
    ids=["hybrid", "rrf", "linear", "reranker", "rank"],
)
@pytest.mark.parametrize("way", ["auto", "highlighter"])
def test_searches_by_text_and_meaning_are_fitted_and_read(gate, shapes, body, size, way):
    def like_a_cluster_with_those_features(seen):
        sent = json.loads(seen.body or "{}")
        if sent.keys() & {"retriever", "rank"} or b"hybrid" in seen.body:
            if size < 18 and sent["size"] > size:
                return seen.answer(400, {"error": {"type": "action_request_validation_exception"}})
            kept = {key: sent[key] for key in sent.keys() - {"retriever", "rank", "sub_searches"}}
            seen.body = json.dumps({**kept, "query": KETTLE}).encode()
        return False

    gate.fault = like_a_cluster_with_those_features
    fetched = Worker(gate, snippets=way).fetch(shapes, body)
    assert (len(fetched.ids), "`rank_window_size`" in (fetched.gap or "")) == (size, size < 18)
    assert snippets(fetched).items() <= SENTENCES.items()


SEMANTIC = {"semantic": {"field": "body", "query": "tea"}}


@pytest.mark.parametrize("way", ["auto", "highlighter"])
@pytest.mark.parametrize("query", [SEMANTIC, {"bool": {"should": [SEMANTIC, {"match": {"title": "tea"}}]}}])
def test_a_semantic_text_field_is_read(gate, shapes, query, way):
    def like_elasticsearch(seen):
        if "_field_caps" in seen.path:
            return seen.answer(200, {"fields": {"body": {"semantic_text": {}}, "title": {"text": {}}}})
        sent = json.loads(seen.body)
        if "match_all" not in str(sent.get("highlight")):
            sent.pop("highlight", None)
        seen.body = json.dumps({**sent, "query": KETTLE} if sent["query"] == query else sent).encode()
        return False

    gate.fault = like_elasticsearch
    fetched = Worker(gate, snippets=way).fetch(shapes, {"query": query})
    assert [len(text) > 200 for text in snippets(fetched).values()] == [True] * 18
