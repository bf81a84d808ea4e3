"""Whatever needs no topics passes byte for byte."""

import gzip
import hashlib
import json
import threading

import psutil
import pytest
from opensearchpy import OpenSearch, helpers

from tests.support import corpus
from tests.support.searches import JAGUAR, JSON, NDJSON, groups, ids, lines, topic


@pytest.mark.parametrize(
    "target",
    [
        b"/shop/_doc/a%2Bb%2Fc%20d",
        b"/%3Clog-%7Bnow%2Fd%7D%3E/_search",
        b"/shop/_doc/a%2bb?x=100%&y=a|b;c&&",
        b"/shop//_doc/../x/?",
        "/größe/_doc/1".encode(),
        b"//127.0.0.1:1/_doc/1",
        b"/_cat/indices?h=" + b"x" * 20_000,
    ],
    ids=lambda target: target[:30].decode(),
)
def test_the_target_arrives_as_it_was_sent(gated, gate, target):
    gate.fault = lambda seen: seen.answer(200, {})
    assert gated.raw(b"GET " + target, b"Host: a").startswith(b"HTTP/1.1 200")
    assert [record.path.encode("latin-1") for record in gate.seen] == [target]


def test_headers_arrive_with_only_host_and_forwarded_for_changed(gated, gate):
    sent = {
        "security_tenant": "a",
        "security-tenant": "b",
        "script_name": "/x",
        "authorization": "Bearer " + "t" * 9000,
    }
    headers = [f"{name}: {value}".encode() for name, value in sent.items()]
    gated.raw(b"GET /", b"Host: 127.0.0.1:1", b"X-Forwarded-For: 192.0.2.1", b"Keep-Alive: 5", *headers)
    assert {name.lower(): value for name, value in gate.seen[0].headers.items()} == {
        **sent,
        "host": f"127.0.0.1:{gate.server_port}",
        "x-forwarded-for": "192.0.2.1, 127.0.0.1",
    }


def test_an_absolute_url_is_refused(gated, gate):
    assert gated.raw(b"GET http://127.0.0.1:1/_search", b"Host: a").startswith(b"HTTP/1.1 400")
    assert gate.seen == []


@pytest.mark.parametrize("status", [302, 413, 502])
@pytest.mark.parametrize("path", ["/_bulk", "/shop/_search?q=kettle"])
def test_another_proxys_page_is_passed_on(gated, gate, status, path):
    headers = [("Content-Type", "text/html"), ("Location", "/ü%2b"), ("Set-Cookie", "a=1"), ("Set-Cookie", "b=2")]
    gate.fault = lambda seen: seen.is_callers and seen.answer(status, b"<h1>No</h1>", headers)
    reply = gated.post(path, redirect=False)
    assert (reply.status, reply.data) == (status, b"<h1>No</h1>")
    assert set(headers) <= set(reply.headers.iteritems())


@pytest.mark.parametrize(
    ("method", "path"),
    [("HEAD", "/{}"), ("HEAD", "/absent"), ("GET", "/{}/_doc/1?pretty"), ("OPTIONS", "/"), ("PATCH", "/{}/_search")],
)
def test_replies_equal_the_clusters(sidecar, cluster, web, method, path):
    ours, theirs = (server.request(method, path.format(web)) for server in (sidecar, cluster))
    assert (ours.status, ours.data) == (theirs.status, theirs.data)
    assert {k.lower(): v for k, v in ours.headers.items() if k not in ("Server", "Date", "Connection")} == {
        k.lower(): v for k, v in theirs.headers.items()
    }


def test_the_cluster_answers_a_cors_preflight(sidecar, web):
    origin = {"Origin": "https://shop.example"}
    preflight = sidecar.request(
        "OPTIONS", f"/{web}/_search", headers={**origin, "Access-Control-Request-Method": "POST"}
    )
    search = sidecar.get(f"/{web}/_search?q=jaguar", headers=origin)
    for reply in (preflight, search):
        assert reply.headers.getlist("Access-Control-Allow-Origin") == ["https://shop.example"]
    assert groups(search.json())


def test_a_page_of_the_same_origin_is_let_in_and_a_stranger_is_not(sidecar, cluster, web):
    for server in (cluster, sidecar):
        origins = (server.url, "https://stranger.example", "null")
        statuses = [server.get(f"/{web}/_search?q=jaguar", headers={"Origin": one}).status for one in origins]
        assert statuses == [200, 403, 403]


def test_a_document_whose_id_is_search_is_indexed(sidecar, cluster):
    with corpus.indexed(cluster, {}) as index:
        for name, document in {"_search": {"query": topic("Cars")}, "_delete_by_query": {"_topics": "Cars"}}.items():
            assert sidecar.post(f"/{index}/_doc/{name}", document).status == 201
            assert cluster.get(f"/{index}/_source/{name}").json() == document


@pytest.mark.parametrize(
    ("body", "content_type"),
    [
        (b'{"query": {"match": ', "application/json"),
        (b'{"query": {"term": {"_topics": "a"}}, "query": {}}', "application/json"),
        (b"\xff\xfe", "application/json"),
        (b"query: {match: {title: jaguar}}", "application/yaml"),
        (b'{"query": {"match": {"title": "jaguar"}}}', "text/plain"),
    ],
)
def test_a_body_that_we_cannot_parse_goes_on_untouched(gated, gate, cluster, web, body, content_type):
    request = {"body": body, "headers": {"Content-Type": content_type}}
    reply = gated.post(f"/{web}/_search?topics=true", **request)
    assert [(record.path, record.body) for record in gate.seen] == [(f"/{web}/_search", body)]
    assert reply.status == cluster.post(f"/{web}/_search", **request).status


def test_connections_are_reused(gated, gate, web):
    for method in ("GET", "HEAD", "GET", "HEAD", "GET"):
        gated.request(method, f"/{web}")
    assert len({record.port for record in gate.seen}) == 1


@pytest.mark.parametrize("chunked", [False, True])
def test_a_reply_before_the_end_of_the_body_says_that_the_connection_closes(sidecar, chunked):
    for size, status, connection in ((11_000_000, 413, "close"), (100, 200, "keep-alive")):
        body = b'{"docs": []}' + b" " * size
        reply = sidecar.post("/_antfacets/cluster", body=iter([body]) if chunked else body, headers=JSON)
        assert (reply.status, reply.headers["Connection"]) == (status, connection)


def test_a_reply_is_streamed(gated, gate):
    first_half_arrived = threading.Event()

    def in_two_halves(seen):
        seen.wfile.write(b"HTTP/1.1 200 OK\r\nContent-Length: 8\r\n\r\nfour")
        return first_half_arrived.wait(30) and seen.wfile.write(b"more")

    gate.fault = in_two_halves
    reply = gated.get("/_cat/tasks", preload_content=False, timeout=10)
    assert reply.read(4) == b"four"
    first_half_arrived.set()
    assert reply.read() == b"more"


@pytest.mark.parametrize("chunked", [False, True])
def test_a_200_mb_bulk_arrives_whole_in_constant_memory(gated, gate, chunked):
    pieces = [b"\n"] + [b'{"index":{}}\n{"_topics":"' + b"x" * 1_000_000 + b'"}\n'] * 200
    gate.fault = lambda seen: seen.answer(200, hashlib.sha256(seen.body).hexdigest())
    [worker] = psutil.Process(gated.process.pid).children()
    memory = []

    def send():
        for piece in pieces:
            memory.append(worker.memory_info().rss)
            yield piece

    length = {} if chunked else {"Content-Length": str(sum(map(len, pieces)))}
    assert (
        gated.post("/_bulk", body=send(), headers={**NDJSON, **length}).json()
        == hashlib.sha256(b"".join(pieces)).hexdigest()
    )
    assert max(memory) - memory[0] < 20_000_000


def test_gzip_in_both_directions(sidecar, web, topics):
    headers = {**JSON, "Content-Encoding": "gzip", "Accept-Encoding": "br, gzip"}
    key = next(iter(topics))
    body = gzip.compress(lines({"query": JAGUAR, "post_filter": topic(key)}))
    reply = sidecar.post(f"/{web}/_search", body=body, headers=headers, decode_content=False)
    assert reply.headers["Content-Encoding"] == "gzip"
    assert int(reply.headers["Content-Length"]) == len(reply.data)
    found = json.loads(gzip.decompress(reply.data))
    assert groups(found) == topics
    assert set(ids(found)) <= topics[key]


@pytest.mark.parametrize("compress", [False, True])
def test_opensearch_py_works_through_it(sidecar, cluster, compress):
    client = OpenSearch(sidecar.url, http_compress=compress, timeout=60)
    documents = corpus.documents()
    with corpus.indexed(cluster, {}) as index:
        assert client.index(index=index, id="a+b/c d", body={"title": "kettle"})["_id"] == "a+b/c d"
        helpers.bulk(client, [{"_index": index, "_id": key, **one} for key, one in documents.items()], refresh=True)
        assert client.count(index=index)["count"] == len(documents) + 1

        found = client.search(index=index, body={"query": JAGUAR})
        assert len(groups(found)) >= 3
        first, second = client.msearch(body=[{"index": index}, {"query": JAGUAR}, {"index": index}, {}])["responses"]
        assert groups(first) == groups(found)
        assert "topics" not in second

        scrolled = {hit["_id"] for hit in helpers.scan(client, {"query": JAGUAR}, index=index, size=20)}
        assert scrolled == {key for key, one in documents.items() if one["subject"] != "kettle"}
