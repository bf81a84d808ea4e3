"""Which fields are read when neither the query nor a setting names any."""

import json

import pytest

from tests.support import corpus, kettles
from tests.support.all_matches import KEYS, facet, key, total
from tests.support.kettles import SENTENCES, Worker, snippets
from tests.support.searches import FACET, counts, ids, selecting

ANYWHERE = {"query_string": {"query": "kettle"}}
NOTES = [
    f"The kettle {verb} a {secret} {when}."
    for verb in ("faces", "caused", "risks")
    for when in ("in March", "at Leeds")
    for secret in ("supplier lawsuit", "safety recall", "tax audit")
]


@pytest.fixture(scope="module")
def noted(cluster):
    """Kettles with private notes, which an alias and a `copy_to` target repeat."""
    properties = {
        "body": {"type": "text"},
        "private": {
            "properties": {"notes": {"type": "text", "copy_to": "everything", "fields": {"raw": {"type": "text"}}}}
        },
        "remarks": {"type": "alias", "path": "private.notes"},
        "everything": {"type": "text"},
    }
    documents = {
        name: {"body": sentence, "private": {"notes": NOTES[number]}}
        for number, (name, sentence) in enumerate(SENTENCES.items())
    }
    with corpus.indexed(cluster, documents, {"properties": properties}) as index:
        yield index


def reads_the_notes(fetched):
    return any("lawsuit" in text for text in snippets(fetched).values())


@pytest.mark.parametrize(
    ("source", "params"),
    [
        ({"excludes": ["private.notes"]}, {}),
        ({"exclude": "private"}, {}),
        ({"includes": ["*"], "excludes": ["*.notes"]}, {}),
        (["body"], {}),
        ("b*", {}),
        (True, {"_source_excludes": "other,private.*"}),
        (True, {"_source_includes": "body"}),
        (True, {"_source": "body"}),
    ],
)
def test_a_field_that_source_hides_is_not_read(cluster, noted, source, params):
    fetched = Worker(cluster).fetch(noted, {"query": ANYWHERE, "_source": source}, **params)
    assert (snippets(fetched), fetched.gap) == (SENTENCES, None)


@pytest.mark.parametrize("why", ["the setting", "no mappings"])
def test_the_highlighter_does_not_read_it_through_an_alias_or_a_copy(gate, noted, why):
    if why == "no mappings":
        gate.fault = lambda seen: "_field_caps" in seen.path and seen.answer(403, {"error": {"type": "security"}})
    worker = Worker(gate, snippets="highlighter" if why == "the setting" else "auto")
    fetched = worker.fetch(noted, {"query": ANYWHERE, "_source": {"excludes": ["private"]}})
    assert (snippets(fetched), fetched.way) == (SENTENCES, "highlighter")


@pytest.mark.parametrize(
    ("body", "settings"),
    [
        ({"query": {"multi_match": {"query": "kettle", "fields": ["*", "private.notes"]}}}, {}),
        ({"query": ANYWHERE}, {"fields": ["body", "private.notes"]}),
        ({"query": ANYWHERE, "fields": [{"field": "*"}]}, {}),
    ],
)
def test_a_hidden_field_that_is_named_is_read(cluster, noted, body, settings):
    assert reads_the_notes(Worker(cluster, **settings).fetch(noted, {**body, "_source": {"excludes": ["private"]}}))


def test_source_hides_a_field_from_a_caller_who_may_not_see_the_mappings(gate, cluster):
    gate.fault = lambda seen: "_field_caps" in seen.path and seen.answer(403, {"error": {"type": "security_exception"}})
    documents = kettles.documents(lambda _, sentence: {"body": sentence, "notes": NOTES[0]})
    with corpus.indexed(cluster, documents, {}) as index:
        fetched = Worker(gate).fetch(index, {"query": ANYWHERE, "_source": {"excludes": ["notes"]}})
    assert snippets(fetched) == SENTENCES


@pytest.mark.needs("search-pipeline-common")
def test_source_hides_a_field_behind_a_search_pipeline_too(cluster, noted):
    pipeline = {
        "response_processors": [{"rename_field": {"field": "private", "target_field": "p", "ignore_missing": True}}]
    }
    body = {"query": ANYWHERE, "_source": {"excludes": ["private"]}, "search_pipeline": pipeline}
    assert snippets(Worker(cluster).fetch(noted, body)) == SENTENCES


def test_no_label_or_remembered_key_comes_from_a_hidden_field(sidecar, noted):
    def labels(source):
        topics = sidecar.json(f"/{noted}/_search", {"query": ANYWHERE, "_source": source})["topics"]
        keys = counts(facet(sidecar, noted, ANYWHERE, _source=source))
        assert topics["buckets"]
        assert keys
        return json.dumps(topics).lower(), " ".join(keys).lower()

    private = ("lawsuit", "supplier", "recall", "safety", "audit")
    for found in labels({"excludes": ["body"]}):
        assert any(word in found for word in private), found
    assert not any(word in found for word in private for found in labels({"excludes": ["private"]}))


@pytest.mark.needs("aggregations")
def test_no_trend_comes_from_a_hidden_field(sidecar, cluster):
    documents = {
        name: {
            "body": one["body"],
            "subject": one["subject"],
            "notes": f"Supplier lawsuit {name}" * (one["subject"] == "cats"),
        }
        for name, one in corpus.documents(cars=90, cats=40, mac=70).items()
    }

    def rising(**body):
        aggs = {"t": {"significant_terms": KEYS["t"]["terms"]}}
        reply = sidecar.json(f"/{index}/_search", {"query": {"term": {"subject": "cats"}}, "aggs": aggs, **body})
        return " ".join(counts(reply["aggregations"]["t"])).lower()

    with corpus.indexed(cluster, documents) as index:
        assert "lawsuit" in rising(_source={"excludes": ["body"]})
        hidden = rising(_source={"excludes": ["notes"]})
    assert hidden
    assert "lawsuit" not in hidden
    assert "supplier" not in hidden


def test_a_search_that_hides_all_text_is_told_to_name_the_fields(sidecar, noted):
    body = {"query": ANYWHERE, "_source": False}
    topics = sidecar.json(f"/{noted}/_search", body)["topics"]
    assert (topics["status"], "`_source` hides" in topics["reason"]) == ("skipped", True)
    assert sidecar.json(f"/{noted}/_search?topics.fields=body", body)["topics"]["buckets"]


def test_a_facet_without_source_counts_what_a_click_with_source_finds(sidecar, noted):
    body = {"query": ANYWHERE, "_source": False, "aggs": FACET}
    found = counts(sidecar.json(f"/{noted}/_search", body)["aggregations"]["t"])
    assert found
    assert found == {label: len(ids(sidecar.json(f"/{noted}/_search", selecting(label, ANYWHERE)))) for label in found}


@pytest.fixture(scope="module")
def chunks(cluster):
    """As the libraries for retrieval-augmented generation write them, and mapped dynamically."""
    documents = {
        name: {
            "text": one["body"],
            "fileType": ("markdown", "pdf")[int(name) % 2],
            "metadata": {
                "title": one["title"],
                "file_type": ("markdown", "pdf")[int(name) % 2],
                "file_name": f"handbook {('north', 'south', 'west')[int(name) % 3]}",
                "source": ("confluence", "sharepoint")[int(name) % 2],
                "_node_content": ("text node", "index node")[int(name) % 2],
            },
        }
        for name, one in corpus.documents().items()
    }
    with corpus.indexed(cluster, documents, {}) as index:
        yield index


@pytest.mark.parametrize("query", [{"match_all": {}}, {"query_string": {"query": "pdf"}}])
def test_a_chunks_bookkeeping_gives_no_keys(sidecar, cluster, chunks, query):
    assert set(Worker(cluster).fetch(chunks, {"query": query}).fields) == {"text", "metadata.title"}
    result = facet(sidecar, chunks, query)
    assert (result["meta"]["topics"]["status"], len(counts(result)) >= 3) == ("complete", True)
    assert not {"markdown", "pdf", "confluence", "handbook"} & set(" ".join(counts(result)).lower().split())


def test_a_key_still_selects_in_fields_that_are_not_read(sidecar, chunks):
    assert total(sidecar, chunks, key("confluence")) == 40


def test_bookkeeping_is_read_if_there_is_nothing_else(cluster):
    with corpus.indexed(cluster, kettles.documents(lambda _, one: {"metadata": {"note": one}}), {}) as index:
        assert snippets(Worker(cluster).fetch(index, {"query": ANYWHERE})) == SENTENCES
