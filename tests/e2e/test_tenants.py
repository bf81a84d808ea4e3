"""A gate before the cluster that limits each tenant by a URL parameter, and lets a call without it see everything."""

import json
import re

import pytest

from tests.support import corpus
from tests.support.all_matches import KEYS, narrowed
from tests.support.searches import FACET, JAGUAR, NDJSON, counts, groups, lines

DOCUMENTS = corpus.documents()
TENANTS = ("cars", "cats")
BOTH_FIELDS = {"query": JAGUAR, "aggs": {**FACET, "all": KEYS["t"]}}


def by_tenant(seen):
    if not (found := re.search(r"(?<=[?&])tenant=(\w+)&?", seen.path)):
        return
    seen.path = seen.path.replace(found[0], "").rstrip("?&")

    def limited(body):
        query = body.get("query", {"match_all": {}})
        return {**body, "query": narrowed({"term": {"subject": found[1]}}, query=query)}

    if "/_msearch" in seen.path:
        header, body = map(json.loads, seen.body.splitlines())
        seen.body = lines(header, limited(body))
    elif "/_search" in seen.path:
        seen.body = lines(limited(json.loads(seen.body)))


def words_of(tenant):
    return " ".join(f"{one['title']} {one['body']}" for one in DOCUMENTS.values() if one["subject"] == tenant).lower()


@pytest.fixture
def pit(cluster, web):
    made = cluster.json(f"/{web}/_search/point_in_time?keep_alive=5m")["pit_id"]
    yield {"id": made}
    cluster.json("/_search/point_in_time", {"pit_id": [made]}, method="DELETE")


@pytest.mark.parametrize("route", ["search", "msearch", "template", "pit"])
def test_a_tenant_gets_only_its_own_labels_and_every_call_names_it(gated, gate, web, pit, route):
    def search(params):
        if route == "msearch":
            body = lines({"index": web}, BOTH_FIELDS)
            return gated.post(f"/_msearch?{params}", body=body, headers=NDJSON).json()["responses"][0]
        path, body = {
            "search": (f"/{web}/_search", BOTH_FIELDS),
            "template": (f"/{web}/_search/template", {"source": BOTH_FIELDS}),
            "pit": ("/_search", {**BOTH_FIELDS, "pit": pit}),
        }[route]
        return gated.json(f"{path}?{params}", body)

    for tenant in (*TENANTS, *TENANTS):  # the second round finds what the first has left in the caches
        gate.clear()
        gate.fault = by_tenant
        reply = search(f"tenant={tenant}&topics=true")
        assert {DOCUMENTS[hit]["subject"] for hits in groups(reply).values() for hit in hits} == {tenant}
        for facet in reply["aggregations"].values():
            assert counts(facet)
            assert all(word in words_of(tenant) for label in counts(facet) for word in label.lower().split())
        assert all(f"tenant={tenant}" in record.path for record in gate.seen)


def test_the_plugins_route_takes_the_parameter_too(gated, gate, web):
    gate.fault = by_tenant
    body = {"search_request": {"size": 100}, "query_hint": "", "field_mapping": {"title": ["_source.title"]}}
    reply = gated.json(f"/{web}/_search_with_clusters?tenant=cats", body)
    assert {hit["_source"]["subject"] for hit in reply["hits"]["hits"]} == {"cats"}


def test_a_call_that_is_refused_is_never_tried_without_the_parameter(gated, gate, web):
    reply = gated.post(f"/{web}/_search?tenant=cars", BOTH_FIELDS)
    assert (reply.status, b"unrecognized parameter: [tenant]" in reply.data) == (400, True)
    assert all("tenant=cars" in record.path for record in gate.seen)


def test_an_index_that_is_named_by_a_parameter_is_the_only_one_read(sidecar, web, big, topics):
    assert groups(sidecar.json(f"/_search?index={web}", {"query": JAGUAR})) == topics
