"""What is logged, TLS, and the limits on what is inspected."""

import gzip
import resource
import ssl

import psutil
import pytest
import trustme

from tests.support.gate import Gate
from tests.support.searches import JAGUAR, JSON, error_of, groups, lines, selecting
from tests.support.sidecar import serving


def test_no_credential_or_query_text_reaches_logs_or_metrics(gated, gate, web):
    logged = len(gated.events())
    for fault in (
        lambda seen: seen.reset(),
        lambda seen: seen.is_window and seen.answer(500, {"error": {"type": "SECRET", "reason": "SECRET"}}),
        lambda seen: seen.is_window and seen.answer(200, {"hits": {"hits": "SECRET"}}),
        lambda seen: seen.wfile.write(b"HTTP/1.1 200 OK\r\nSECRET\r\n\r\n") and seen.reset(),
    ):
        gate.fault = fault
        for path in (f"/{web}/_search?q=SECRET", "/SECRET/_doc/SECRET"):
            gated.raw(f"GET {path}".encode(), b"Host: a", b"Authorization: SECRET")
    gated.raw(b"GET /?q=SECRET and more", b"Host: a")
    gated.raw(b"GET /", b"Authorization: SECRET\0")
    gated.post("/_search", {"aggs": {"t": {"terms": {"field": "_topics", "include": "SECRET[z-a]"}}}})
    assert len(gated.events()) >= logged + 6
    assert "SECRET" not in gated.log.read_text() + gated.get("/_antfacets/metrics").data.decode()


def test_tls_on_both_sides(cluster, web, topics, tmp_path):
    authority = trustme.CA()
    ca, server, client = (tmp_path / name for name in ("ca.pem", "server.pem", "client.pem"))
    authority.cert_pem.write_to_path(ca)
    authority.issue_cert("127.0.0.1").private_key_and_cert_chain_pem.write_to_path(server)
    authority.issue_cert("sidecar.example").private_key_and_cert_chain_pem.write_to_path(client)
    mutual = ssl.create_default_context(ssl.Purpose.CLIENT_AUTH, cafile=ca)
    mutual.load_cert_chain(server)
    mutual.verify_mode = ssl.CERT_REQUIRED
    path = f"/{web}/_search?q=jaguar"

    with Gate(cluster, tls=mutual) as gate:
        with serving(gate.url) as untrusting:
            status, reason = error_of(untrusting.get(path))
            assert status == 502
            assert "certificate verify failed" in reason
        with serving(gate.url, "--upstream-ca", ca) as anonymous:
            assert error_of(anonymous.get(path))[0] == 502
        assert gate.seen == []
        flags = ("--upstream-ca", ca, "--upstream-cert", client, "--lend-upstream-cert", "--tls-cert", server)
        with serving(gate.url, *flags, ca=str(ca)) as sidecar:
            assert groups(sidecar.json(path)) == topics


def nested(depth, query):
    return b'{"query":' + b'{"bool":{"must":[' * depth + lines(query) + b"]}}" * depth + b"}"


@pytest.fixture(scope="module")
def capped(cluster):
    """A sidecar whose worker can get only 250 MB more than it has, in front of a gate that answers everything."""
    with (
        Gate(cluster) as gate,
        serving(gate.url, "--workers", 1, "--threads", 2, env={"MALLOC_ARENA_MAX": "1"}) as sidecar,
    ):
        gate.fault = lambda seen: seen.answer(200, len(seen.body))
        [worker] = psutil.Process(sidecar.process.pid).children()
        worker.rlimit(resource.RLIMIT_AS, (worker.memory_info().vms + 250_000_000,) * 2)
        yield sidecar


GZIP = {**JSON, "Content-Encoding": "gzip"}
SPACES = gzip.compress(b" " * 20_000_000)
BOMB = SPACES * 100
SELECTION = lines(selecting("Cars"))


@pytest.mark.parametrize("path", ["/_antfacets/cluster", "/_search_with_clusters"])
def test_our_own_routes_refuse_bombs(capped, path):
    assert error_of(capped.post(path, body=BOMB, headers=GZIP))[0] == 413
    assert error_of(capped.post(path, body=b"[" * 5_000_000, headers=JSON))[0] == 400


@pytest.mark.parametrize(
    ("body", "headers"),
    [
        (BOMB, GZIP),
        (b" " * 11_000_000 + b'{"hot_topics": 1}', JSON),
        (nested(34, JAGUAR), JSON),
        (nested(99_999, JAGUAR), JSON),
    ],
    ids=["bomb", "large", "deep", "deeper"],
)
def test_a_search_past_the_limits_is_forwarded_whole(capped, body, headers):
    assert capped.post("/_search", body=body, headers=headers).json() == len(body)


@pytest.mark.parametrize(
    ("body", "headers", "status", "limit"),
    [
        (SPACES + gzip.compress(SELECTION), GZIP, 413, "10 MB"),
        (b" " * 11_000_000 + SELECTION, JSON, 413, "10 MB"),
        (nested(34, {"term": {"_topics": "Cars"}}), JSON, 400, "100 levels"),
        (nested(99_999, {"term": {"_topics": "Cars"}}), JSON, 400, "100 levels"),
    ],
    ids=["bomb", "large", "deep", "deeper"],
)
def test_a_search_past_the_limits_is_refused_if_it_names_the_field(capped, body, headers, status, limit):
    got, reason = error_of(capped.post("/_search", body=body, headers=headers))
    assert got == status
    assert limit in reason


def test_a_write_by_query_that_cannot_be_screened_is_refused(capped):
    assert error_of(capped.post("/shop/_delete_by_query", body=BOMB, headers=GZIP))[0] == 413
