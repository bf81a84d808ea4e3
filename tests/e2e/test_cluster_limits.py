"""A facet sends no more filters than it needs, and never costs a search by passing a limit of the cluster."""

import contextlib
import json

import pytest

from tests.support import corpus
from tests.support.all_matches import ALL, key
from tests.support.searches import JAGUAR, NDJSON, counts, ids, lines, topic

PRICES = len({one["price"] for one in corpus.documents().values() if one["subject"] != "kettle"})


@contextlib.contextmanager
def max_buckets(cluster, limit):
    cluster.json("/_cluster/settings", {"transient": {"search.max_buckets": limit}}, method="PUT")
    try:
        yield
    finally:
        cluster.json("/_cluster/settings", {"transient": {"search.max_buckets": None}}, method="PUT")


def by_price(field, keys, **body):
    inner = {"t": {"terms": {"field": field, "size": keys}}}
    return {"query": JAGUAR, "aggs": {"prices": {"terms": {"field": "price", "size": 200}, "aggs": inner}}, **body}


def facets(reply):
    return [bucket["t"] for bucket in reply["aggregations"]["prices"]["buckets"]]


@pytest.mark.parametrize(("beside", "filters"), [({}, 4), ({"colours": {"terms": {"field": "colour"}}}, 8)])
def test_spare_keys_are_counted_only_beside_a_facet_that_may_take_some_away(gated, gate, big, beside, filters):
    body = {"query": JAGUAR, "aggs": {"t": {"terms": {"field": ALL, "size": 3}}, **beside}}
    assert len(counts(gated.json(f"/{big}/_search", body)["aggregations"]["t"])) == 3
    assert len(json.loads(gate.seen[-1].body)["aggs"]["t"]["filters"]["filters"]) == filters


def test_a_small_facet_fits_under_many_buckets(sidecar, cluster, web):
    with max_buckets(cluster, 4 * PRICES):
        found = facets(sidecar.json(f"/{web}/_search", by_price(ALL, 3)))
    assert {one["meta"]["topics"]["status"] for one in found} == {"complete"}
    assert len({label for one in found for label in counts(one)}) == 3


@pytest.mark.parametrize("field", ["_topics", ALL])
def test_a_search_that_only_the_facet_fails_is_answered_without_topics(sidecar, cluster, web, topics, field):
    label = next(iter(topics))
    body = by_price(field, 10, size=100, post_filter=key(label) if field == ALL else topic(label))
    selected = ids(sidecar.json(f"/{web}/_search", body))
    with max_buckets(cluster, 2 * PRICES):
        alone = sidecar.json(f"/{web}/_search", body)
        batch = lines({}, body, {}, {"query": JAGUAR, "aggs": {"t": {"terms": {"field": field}}}})
        item, other = sidecar.post(f"/{web}/_msearch", body=batch, headers=NDJSON).json()["responses"]
    for reply in (alone, item):
        assert ids(reply) == selected != []
        assert {label for one in facets(reply) for label in counts(one)} == {label}
        assert facets(reply)[0]["meta"]["topics"] == {
            "status": "failed",
            "reason": "counting the topics passed a limit of the cluster (too_many_buckets)",
        }
    assert len(counts(other["aggregations"]["t"])) >= 3


def test_a_search_that_fails_without_the_facet_too_gets_the_clusters_error(sidecar, cluster, web):
    with max_buckets(cluster, PRICES - 1):
        reply = sidecar.post(f"/{web}/_search", by_price(ALL, 3))
        status = cluster.post(
            f"/{web}/_search", {"aggs": {"prices": {"terms": {"field": "price", "size": 200}}}}
        ).status
    assert (reply.status, reply.json()["error"]["caused_by"]["type"]) == (status, "too_many_buckets_exception")


def test_a_hit_that_quotes_such_an_error_is_only_a_hit(sidecar, cluster):
    logs = {name: {**one, "type": "too_many_buckets_exception"} for name, one in corpus.documents().items()}
    with corpus.indexed(cluster, logs) as index:
        reply = sidecar.json(f"/{index}/_search", {"query": JAGUAR, "aggs": {"t": {"terms": {"field": ALL}}}})
    assert reply["aggregations"]["t"]["meta"]["topics"]["status"] == "complete"
