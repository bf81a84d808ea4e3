"""The routes, replies and metrics of release 0.1.0 stay. Add to these facts; change none.

The promises that need no cluster are in `tests/promises`.
"""

import base64

import pytest
from click.testing import CliRunner
from prometheus_client.parser import text_string_to_metric_families

from sidecar.cli import main
from tests.promises import shapes
from tests.promises.shapes import fits
from tests.support import corpus
from tests.support.searches import FACET, JAGUAR, NDJSON, ids, lines, members, selecting, topic

DOCS = [{"id": key, "title": doc["title"], "snippet": doc["body"]} for key, doc in corpus.documents().items()]
CARROT2 = {
    "search_request": {"query": JAGUAR, "size": 100},
    "query_hint": "jaguar",
    "field_mapping": {"title": ["_source.title"], "content": ["_source.body"]},
}

ROUTES = {"search", "msearch", "count", "carrot2", "algorithms", "write_by_query", "other_query", "pass", "own"}
# For each metric: its type, its labels, and values that they take. The parser drops a counter's `_total`.
METRICS = {
    "antfacets_requests": ("counter", {"route": ROUTES, "code": {"2xx", "4xx"}}),
    "antfacets_topics": ("counter", {"status": {"complete", "capped", "skipped", "failed"}}),
    "antfacets_shed": ("counter", {"cause": {"queue", "wait", "breaker"}}),
    "antfacets_selections": ("counter", {"outcome": {"topic", "description", "unresolved"}}),
    "antfacets_cache": ("counter", {"result": {"hit", "miss"}}),
    "antfacets_upstream_errors": ("counter", {"kind": {"unreachable", "timeout", "cut"}}),
    "antfacets_added_seconds": ("histogram", {}),
    "antfacets_stage_seconds": ("histogram", {"stage": {"window", "queue", "cluster"}}),
    "antfacets_upstream_seconds": ("histogram", {"call": {"search", "window", "lookup", "pass", "ready"}}),
    "antfacets_iterations": ("histogram", {}),
    "antfacets_topics_per_search": ("histogram", {}),
    "antfacets_other_share": ("histogram", {}),
    "antfacets_budget_seconds": ("gauge", {}),
    "antfacets_queued_hits": ("gauge", {}),
    "antfacets_breaker_open": ("gauge", {}),
}


def test_a_search_gets_topics_and_a_facet(sidecar, web):
    body = {"query": JAGUAR, "aggs": FACET}
    [item] = sidecar.post("/_msearch", body=lines({"index": web}, body), headers=NDJSON).json()["responses"]
    for reply in (sidecar.json(f"/{web}/_search", body), item):
        fits(reply["topics"], shapes.SEARCH_TOPICS)
        fits(reply["aggregations"]["t"], shapes.TERMS)
    fits(sidecar.json(f"/{web}/_search?typed_keys", body)["aggregations"]["sterms#t"], shapes.TERMS)


def test_the_parameters(sidecar, web):
    ours = "topics=true&topics.window=60&topics.algorithm=csabc&topics.fields=title&topics.query=jaguar&topics.budget=2"
    topics = fits(sidecar.json(f"/{web}/_search?{ours}", {"query": JAGUAR})["topics"], shapes.SEARCH_TOPICS)
    assert (topics["window"], topics["algorithm"]) == (60, "csabc")
    assert "topics" not in sidecar.json(f"/{web}/_search?q=jaguar&topics=false")


def test_a_key_selects_its_hits(sidecar, web):
    topics = sidecar.json(f"/{web}/_search", {"query": JAGUAR})["topics"]
    for bucket in (topics["buckets"][0], {"key": "_other", **topics["other"]}):
        assert set(ids(sidecar.json(f"/{web}/_search", selecting(bucket["key"])))) == members(bucket)
        count = sidecar.json(f"/{web}/_count", {"query": selecting(bucket["key"])["query"]})["count"]
        assert count == bucket["doc_count"]


def test_the_plugins_routes(sidecar, web):
    fits(sidecar.json(f"/{web}/_search_with_clusters", CARROT2), shapes.CARROT2)
    listed = sidecar.json("/_algorithms", method="GET")["algorithms"]
    assert {"ants", "ants-2007", "csabc", "Lingo", "STC", "Bisecting K-Means"} <= set(listed)


def test_our_own_routes(sidecar):
    assert sidecar.json("/_antfacets/health", method="GET")["status"] == "ok"
    assert sidecar.json("/_antfacets/ready", method="GET")["status"] == "ready"
    fits(sidecar.json("/_antfacets/cluster", {"query": "jaguar", "docs": DOCS}), shapes.BARE_TOPICS)
    for name, media_type in {"metrics": "text/plain", "ui": "text/html", "openapi.yaml": "application/yaml"}.items():
        reply = sidecar.get(f"/_antfacets/{name}")
        assert (reply.status, reply.headers["Content-Type"].partition(";")[0]) == (200, media_type)


@pytest.mark.parametrize(
    ("path", "body", "status"),
    [
        ("/{web}/_search", {"sort": "_topics"}, 400),
        ("/{web}/_search?topics.window=many", {}, 400),
        ("/{web}/_delete_by_query", {"query": topic("cars")}, 400),
        ("/_antfacets/cluster", {}, 400),
        ("/_antfacets/nothing", {}, 404),
    ],
)
def test_our_errors_come_in_the_clusters_envelope(sidecar, web, path, body, status):
    reply = sidecar.post(path.format(web=web), body)
    assert reply.status == fits(reply.json(), shapes.ERROR)["status"] == status


def test_the_metrics_keep_their_names_and_labels(sidecar, web):
    for path in ("_search?q=jaguar", "_count", "_search_with_clusters", "_delete_by_query", "_validate/query"):
        sidecar.post(f"/{web}/{path}")
    sidecar.post("/_msearch", body=lines({"index": web}, {}), headers=NDJSON)
    for path in ("/", "/_algorithms", "/_antfacets/ready"):
        sidecar.get(path)
    families = {
        one.name: one for one in text_string_to_metric_families(sidecar.get("/_antfacets/metrics").data.decode())
    }
    for name, (kind, labels) in METRICS.items():
        samples = families[name].samples
        assert families[name].type == kind
        assert kind != "counter" or {sample.name for sample in samples} == {f"{name}_total"}
        assert {frozenset(sample.labels.keys() - {"le"}) for sample in samples} == {frozenset(labels)}, name
        for label, values in labels.items():
            assert values <= {sample.labels[label] for sample in samples}, name


@pytest.mark.parametrize(
    ("variables", "code"),
    [({"USER": "ann", "PASSWORD": "secret"}, 0), ({"AUTHORIZATION": "Basic YW5uOnNlY3JldA=="}, 0), ({}, 1)],
)
def test_check_takes_credentials_from_variables_and_its_exit_code_says_if_topics_work(gate, web, variables, code):
    header = f"Basic {base64.b64encode(b'ann:secret').decode()}"
    gate.fault = lambda seen: seen.headers["Authorization"] != header and seen.answer(401)
    arguments = ["check", "--upstream", gate.url, "--index", web, "--query", "jaguar", "--budget", "30"]
    env = {f"ANTFACETS_CHECK_{name}": value for name, value in variables.items()}
    result = CliRunner().invoke(main, arguments, env=env, catch_exceptions=False)
    assert result.exit_code == code, result.output
