"""Replies that need a cluster are as the OpenAPI file says."""

import pytest

from tests.sidecar.openapi import documented

SEARCH = "/{index}/_search"


@pytest.mark.parametrize("path", ["/_antfacets/ready", "/_antfacets/ui"])
def test_own_routes(sidecar, path):
    documented(sidecar.get(path), "get", path)


def test_a_search_with_topics(sidecar, web):
    assert documented(sidecar.post(f"/{web}/_search?q=jaguar"), "post", SEARCH)["topics"]["buckets"]


def test_a_search_whose_topics_were_not_ready(sidecar, web):
    reply = sidecar.post(f"/{web}/_search?q=jaguar&topics.budget=0.000001")
    assert documented(reply, "post", SEARCH)["topics"]["status"] == "skipped"


def test_a_refused_search(sidecar, web):
    documented(sidecar.post(f"/{web}/_search", {"sort": "_topics"}), "post", SEARCH, 400)


def test_a_search_with_clusters(sidecar, web):
    body = {
        "search_request": {"query": {"match": {"body": "jaguar"}}, "size": 80},
        "query_hint": "jaguar",
        "field_mapping": {"title": ["_source.title"], "content": ["_source.body"]},
    }
    reply = sidecar.post(f"/{web}/_search_with_clusters", body)
    assert documented(reply, "post", "/{index}/_search_with_clusters")["clusters"]
