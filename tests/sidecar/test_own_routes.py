"""The routes that need no cluster. Each reply is also checked against the OpenAPI file."""

import gzip
import json
from importlib import metadata

import pytest
import yaml

import clustering
from sidecar.commands.demo.process import free_port
from sidecar.config.settings import Settings
from sidecar.server.app import create_app
from tests.sidecar.openapi import SPEC, conforms, documented
from tests.support import corpus
from tests.support.sidecar import serving

ROUTE = "/_antfacets/cluster"
DOCS = [{"id": f"d{key}", "title": doc["title"], "snippet": doc["body"]} for key, doc in corpus.documents().items()]


@pytest.fixture(scope="module")
def alone():
    """A sidecar with no cluster behind it, and with its page turned off."""
    with serving(
        f"http://127.0.0.1:{free_port()}", "--workers", 1, "--window", 10, "--budget", 30, "--no-ui"
    ) as started:
        yield started


def topics_of(server, docs, params="", **body):
    return documented(server.post(ROUTE + params, {"query": "jaguar", "docs": docs, **body}), "post", ROUTE)


def all_hits(topics):
    return [hit for group in (*topics["buckets"], topics["other"]) for hit in group["hits"]]


def test_all_documents_get_the_librarys_topics_and_are_counted(alone):
    before = alone.metric("antfacets_topics_total", status="complete")
    topics = topics_of(alone, DOCS)
    result = clustering.cluster([clustering.Hit(doc["title"], doc["snippet"]) for doc in DOCS], "jaguar", budget=30)
    assert len(topics["buckets"]) > 1
    assert [(bucket["key"], bucket["hits"]) for bucket in topics["buckets"]] == [
        (topic.label, [{"_id": DOCS[at]["id"]} for at in topic.members]) for topic in result.topics
    ]
    assert {hit["_id"] for hit in all_hits(topics)} == {doc["id"] for doc in DOCS}
    assert alone.metric("antfacets_topics_total", status="complete") == before + 1


def test_parameters_override_the_settings_and_the_body(alone):
    renamed = [{"id": doc["id"], "name": doc["title"], "words": doc["snippet"]} for doc in DOCS]
    params = "?topics.algorithm=csabc&topics.window=40&topics.fields=name,words&topics.query=jaguar"
    topics = topics_of(alone, renamed, params, query="engine")
    assert (topics["algorithm"], topics["window"]) == ("csabc", 40)
    assert topics["buckets"] == topics_of(alone, DOCS[:40], "?topics.algorithm=csabc")["buckets"] != []


def test_odd_documents_keep_their_place(alone):
    docs = [{"id": 0, "title": None}, {"title": 5}, "\ud800", {"_index": "a", "_id": "x", "snippet": ["", None]}, {}]
    reply = alone.post(ROUTE, body=json.dumps({"docs": docs}))
    expected = [{"_id": "0"}, {"_id": "2"}, {"_id": "3"}, {"_index": "a", "_id": "x"}, {"_id": "5"}]
    assert documented(reply, "post", ROUTE)["other"]["hits"] == expected


@pytest.mark.parametrize("count", [0, 1, clustering.MAX_HITS])
def test_any_number_of_documents_up_to_the_limit(alone, count):
    topics = topics_of(alone, [DOCS[at % len(DOCS)]["snippet"] for at in range(count)])
    assert topics["window"] == len({hit["_id"] for hit in all_hits(topics)}) == count


REFUSED = {
    "no body": ("", b"", 400, "not valid JSON"),
    "cut off": ("", b'{"docs": [', 400, "not valid JSON"),
    "no docs": ("", b'{"hits": []}', 400, '"docs" must be an array'),
    "a query in the DSL": ("", b'{"query": {}, "docs": []}', 400, '"query" must be a string'),
    "a number": ("", b'{"docs": ["a", 1]}', 400, "document 2 must be"),
    "a bad id": ("", b'{"docs": [{"id": []}]}', 400, "id of document 1"),
    "text under another key": ("", b'{"docs": [{"id": 1, "body": "a"}]}', 400, "not in body"),
    "too many": ("", json.dumps({"docs": ["a"] * 2001}).encode(), 400, "limit of 2,000"),
    "too large": ("", b" " * (10 << 20) + b"{}", 413, "limit of 10 MB"),
    "an unknown algorithm": ("?topics.algorithm=bees", b'{"docs": []}', 400, "bees"),
}


@pytest.mark.parametrize("fault", REFUSED)
def test_a_bad_request_is_refused_with_its_cause(alone, fault):
    params, body, status, message = REFUSED[fault]
    assert message in documented(alone.post(ROUTE + params, body=body), "post", ROUTE, status)["error"]["reason"]


def test_the_limit_holds_after_inflating(alone):
    reply = alone.post(ROUTE, body=gzip.compress(b" " * (11 << 20)), headers={"Content-Encoding": "gzip"})
    documented(reply, "post", ROUTE, 413)


@pytest.mark.parametrize(
    ("path", "status"),
    [
        ("/_antfacets/health", 200),
        ("/_antfacets/ready", 503),
        ("/_antfacets/metrics", 200),
        ("/_antfacets/ui", 404),
        ("/_algorithms", 200),
    ],
)
def test_the_other_routes_are_as_documented(alone, path, status):
    documented(alone.get(path), "get", path, status)


def test_the_pages_files_are_off_with_it(alone):
    assert alone.get("/_antfacets/ui/main.js").status == 404


def test_the_file_is_served_and_up_to_date(alone):
    path = "/_antfacets/openapi.yaml"
    assert yaml.safe_load(documented(alone.get(path), "get", path)) == SPEC
    assert SPEC["info"]["version"] == metadata.version("antfacets")
    assert tuple(SPEC["components"]["schemas"]["Algorithm"]["enum"]) == clustering.ALGORITHMS
    conforms({"query": "jaguar", "docs": DOCS}, "List")
    routes = {rule.rule for rule in create_app(Settings(upstream=alone.url)).url_map.iter_rules()}
    assert {route for route in routes if "/ui/" not in route} == {one for one in SPEC["paths"] if "_antfacets" in one}
