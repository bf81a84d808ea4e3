"""A client that discovers the cluster's nodes is given the sidecar's address for each."""

import pytest
from opensearchpy import OpenSearch

from tests.support.searches import JAGUAR, groups
from tests.support.sidecar import serving


def addresses(server, path="/_nodes/http", **headers):
    nodes = server.json(path, method="GET", headers=headers)["nodes"].values()
    return {node["http"]["publish_address"] for node in nodes}


@pytest.mark.parametrize(
    "path",
    ["/_nodes/http", "/_nodes/_all/http?pretty", "/_nodes/http%2Csettings", "/_nodes/_local/http,os,thread_pool/"],
)
def test_the_routes_that_clients_use(sidecar, path):
    assert addresses(sidecar, path, **{"Accept-Encoding": "gzip"}) == {f"127.0.0.1:{sidecar.port}"}


@pytest.mark.parametrize(
    ("headers", "address"),
    [
        ({"Host": "search.example"}, "search.example:80"),
        ({"Host": "search.example", "X-Forwarded-Proto": "https"}, "search.example:443"),
        ({"Host": "[::1]"}, "[::1]:80"),
        ({"Host": "[::1]:9280"}, "[::1]:9280"),
    ],
)
def test_the_address_is_the_callers_host_with_a_port(sidecar, headers, address):
    assert addresses(sidecar, **headers) == {address}


def test_all_else_is_as_the_cluster_says(sidecar, cluster):
    ours, theirs = (server.json("/_nodes/http", method="GET") for server in (sidecar, cluster))
    for node in ours["nodes"].values():
        node["http"]["publish_address"] = f"127.0.0.1:{cluster.port}"
    assert ours == theirs
    assert addresses(sidecar, "/_nodes") == addresses(cluster)
    for path in ("/_nodes/http?format=yaml", "/_nodes/http?filter_path=cluster_name", "/_nodes/http?what"):
        assert sidecar.get(path).data == cluster.get(path).data


def test_a_client_that_sniffs_still_gets_topics(sidecar, web, topics):
    with OpenSearch(sidecar.url, sniff_on_start=True, sniff_timeout=30, timeout=60) as client:
        assert groups(client.search(index=web, body={"query": JAGUAR})) == topics


def test_the_setting_turns_it_off(cluster):
    with serving(cluster.url, "--workers", 1, "--no-hide-nodes", cold=True) as sidecar:
        assert sidecar.get("/_nodes/http").data == cluster.get("/_nodes/http").data
