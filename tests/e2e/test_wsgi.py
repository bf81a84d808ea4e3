"""`create_app` without gunicorn: under Flask's test client, and under a server that gives only standard WSGI."""

import threading
from wsgiref.simple_server import make_server

import pytest
from werkzeug.exceptions import NotFound
from werkzeug.middleware.dispatcher import DispatcherMiddleware

from sidecar.config.settings import Settings
from sidecar.server.app import create_app
from tests.support import corpus
from tests.support.gate import Gate
from tests.support.http import Server
from tests.support.searches import FACET, JAGUAR, counts, groups, ids, selecting


@pytest.fixture(scope="module")
def gate(cluster):
    with Gate(cluster) as started:
        yield started


@pytest.fixture(scope="module")
def app(gate):
    return create_app(Settings(upstream=gate.url, budget=30))


def test_flasks_client_gets_topics_and_our_own_routes(app, gate, web):
    client = app.test_client()
    assert client.get("/_antfacets/ready").json == {"status": "ready"}
    reply = client.post(f"/{web}/_search", json={"query": JAGUAR, "aggs": FACET}, headers={"X-Tenant": "a"}).json
    assert counts(reply["aggregations"]["t"]) == {key: len(hits) for key, hits in groups(reply).items()} != {}
    assert (gate.seen[-1].headers["X-Tenant"], gate.seen[-1].headers["X-Forwarded-For"]) == ("a", "127.0.0.1")
    key, hits = groups(reply).popitem()
    assert set(ids(client.post(f"/{web}/_search", json=selecting(key)).json)) == hits
    assert client.get(f"/{web}/_count", query_string={"q": "kettle"}).json["count"] == 6
    assert client.get(f"/{web}/_count?q=kettle AND litres").json["count"] == 6


def test_flasks_client_keeps_the_escapes_of_an_id(app, cluster):
    with corpus.indexed(cluster, {}) as index:
        assert app.test_client().put(f"/{index}/_doc/a%2Fb%20ö", json={"title": "Kettle"}).json["_id"] == "a/b ö"


def test_a_plain_server_with_the_application_under_a_prefix(app, web):
    with make_server("127.0.0.1", 0, DispatcherMiddleware(NotFound(), {"/search": app})) as plain:
        threading.Thread(target=plain.serve_forever, args=(0.02,), daemon=True).start()
        server = Server(f"http://127.0.0.1:{plain.server_port}/search")
        try:
            assert groups(server.json(f"/{web},{web[:-1]}*/_search?size=1", {"query": JAGUAR}))
            assert server.get(f"/{web}/_doc/%C3%B6%20b").json()["_id"] == "ö b"
            assert server.get("/_antfacets/health").status == 200
        finally:
            plain.shutdown()
