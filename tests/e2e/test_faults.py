"""Faults on real sockets. After each, the next search works."""

import json
import signal
import threading
from concurrent.futures import ThreadPoolExecutor

import psutil
import pytest
from urllib3.exceptions import ProtocolError

from sidecar.commands.demo.process import free_port
from tests.support.gate import Gate
from tests.support.searches import FACET, JAGUAR, NDJSON, error_of, groups, ids, lines, selecting
from tests.support.sidecar import eventually, serving

REJECTED = {"error": {"type": "rejected_execution_exception", "reason": "jaguar"}, "status": 429}
CUT = b'HTTP/1.1 200 OK\r\nContent-Type: application/json\r\nContent-Length: 99\r\n\r\n{"hits":'
CUT_CHUNKED = b"HTTP/1.1 200 OK\r\nContent-Type: application/json\r\nTransfer-Encoding: chunked\r\n\r\n2\r\n{}\r\n"


def cut(start):
    def fault(seen):
        seen.close_connection = True
        return seen.wfile.write(start)

    return fault


@pytest.fixture(autouse=True)
def then_the_next_search_works(gated, gate, web, topics):
    yield
    gate.clear()
    assert groups(gated.json(f"/{web}/_search", {"query": JAGUAR})) == topics


@pytest.mark.parametrize(
    ("fault", "reason", "on_selection"),
    [
        (lambda seen: seen.answer(429, REJECTED), "429 (rejected_execution_exception)", 503),
        (lambda seen: seen.answer(403, b"No"), "403", 503),
        (lambda seen: seen.answer(200, b"<html>"), "not JSON", 503),
        (lambda seen: seen.answer(200, {}), "internal error", 503),
        (lambda seen: seen.reset(), "broke", 503),
        (cut(CUT), "broke", 503),
        (lambda seen: seen.hang(), "within the budget", 504),
    ],
    ids=["429", "403", "html", "no hits", "reset", "cut", "hang"],
)
def test_a_failed_window_costs_only_the_topics(gated, gate, cluster, web, topics, fault, reason, on_selection):
    gate.fault = lambda seen: seen.is_window and fault(seen)
    path = f"/{web}/_search?topics.budget=0.5"
    failed, logged = gated.metric("antfacets_topics_total", status="failed"), len(gated.events())

    reply = gated.json(path, {"query": JAGUAR, "aggs": FACET})
    assert reply["hits"] == cluster.json(f"/{web}/_search", {"query": JAGUAR})["hits"]
    assert (reply["topics"]["status"], reply["topics"]["buckets"]) == ("failed", [])
    assert reason in reply["topics"]["reason"]
    assert reply["aggregations"]["t"]["buckets"] == []
    assert reply["aggregations"]["t"]["meta"]["topics"]["status"] == "failed"
    assert [event["event"] for event in gated.events()[logged:]] == ["topics failed"]

    key = next(iter(topics))
    assert error_of(gated.post(path, selecting(key)))[0] == on_selection
    body = lines({}, selecting(key), {}, {"size": 1})
    refused, plain = gated.post(path.replace("_search", "_msearch"), body=body, headers=NDJSON).json()["responses"]
    assert (refused["status"], plain["status"]) == (on_selection, 200)
    assert gated.metric("antfacets_topics_total", status="failed") == failed + 3


def test_a_window_that_trickles_in_is_given_up(gated, gate, web):
    def trickle(seen):
        seen.wfile.write(b"HTTP/1.1 200 OK\r\nContent-Length: 99999\r\n\r\n")
        over = gate.over
        while not over.wait(0.05):
            seen.wfile.write(b" ")
        return seen.reset()

    gate.fault = lambda seen: seen.is_window and trickle(seen)
    assert gated.json(f"/{web}/_search?q=jaguar&topics.budget=0.5")["topics"]["status"] == "failed"
    eventually(lambda: gated.metric("antfacets_queued_hits") == 0)


def test_a_window_that_lost_a_shard_says_so(gated, gate, web):
    def lose_a_shard(seen):
        seen.path += "&routing=a"
        status, body, _ = seen.ask_the_cluster()
        return seen.answer(status, {**json.loads(body), "_shards": {"total": 2, "successful": 1, "failed": 1}})

    gate.fault = lambda seen: seen.is_window and lose_a_shard(seen)
    found = gated.json(f"/{web}/_search", {"query": JAGUAR})["topics"]
    assert (found["status"], found["reason"]) == ("capped", "the window lacks the hits of 1 of 2 shards")
    assert found["buckets"]


def test_a_429_for_the_search_itself_is_passed_on(gated, gate, web):
    gate.fault = lambda seen: seen.answer(429, REJECTED)
    assert gated.get(f"/{web}/_search?q=jaguar").json() == REJECTED
    assert len(gate.callers()) == 1


def test_a_silent_cluster_is_a_504_for_a_search_but_a_write_waits(gated, gate, web):
    search_is_over = threading.Event()
    gate.fault = lambda seen: search_is_over.wait(30) and seen.answer(201, {}) if "_doc" in seen.path else seen.hang()
    with ThreadPoolExecutor() as pool:
        write = pool.submit(gated.post, "/shop/_doc", {})
        eventually(lambda: gate.seen)
        assert error_of(gated.get(f"/{web}/_search?q=jaguar"))[0] == 504
        search_is_over.set()
        assert write.result().status == 201
    assert len(gate.callers()) == 2


def test_a_broken_connection_repeats_a_search_and_never_a_write(gated, gate, web):
    gate.fault = lambda seen: len(gate.seen) == 1 and seen.reset()
    assert ids(gated.json(f"/{web}/_search"))
    for path in ("/shop/_doc", "/shop/_update_by_query", "/_search/scroll"):
        gate.seen.clear()
        assert error_of(gated.post(path, {}))[0] == 502
        assert len(gate.seen) == 1


def test_a_write_works_after_the_cluster_closes_idle_connections(gated, gate):
    gate.fault = lambda seen: seen.answer(201, {})
    for _ in range(2):
        assert gated.post("/shop/_doc", {}).status == 201
        gate.drop_connections()
    assert len(gate.seen) == 2


@pytest.mark.parametrize("start", [CUT, CUT_CHUNKED], ids=["length", "chunked"])
def test_a_cut_reply_never_looks_complete(gated, gate, web, start):
    gate.fault = lambda seen: seen.is_callers and cut(start)(seen)
    with pytest.raises(ProtocolError):
        gated.get(f"/{web}/_doc/1")
    assert error_of(gated.get(f"/{web}/_search?q=jaguar"))[0] == 502


@pytest.mark.parametrize("framing", [b"Content-Length: 99\r\n\r\n{}", b"Transfer-Encoding: chunked\r\n\r\n2\r\n{}\r\n"])
def test_a_cut_write_never_looks_complete(gated, gate, framing):
    answered = gated.metric("antfacets_requests_total", route="pass")
    with gated.connect() as caller:
        caller.sendall(b"POST /_bulk HTTP/1.1\r\nHost: a\r\n" + framing)
    eventually(lambda: gated.metric("antfacets_requests_total", route="pass") == answered + 1)
    assert gate.seen == []


def test_when_the_caller_leaves_so_do_we(gated, gate):
    gate.fault = lambda seen: seen.hang()
    with gated.connect() as caller:
        caller.sendall(b"POST /_forcemerge HTTP/1.1\r\nHost: a\r\n\r\n")
        eventually(lambda: gate.seen)
    assert eventually(lambda: gate.abandoned) == ["/_forcemerge"]


def test_slow_callers_lose_their_threads(cluster, web):
    flags = ("--workers", 1, "--threads", 2, "--client-timeout", 0.5)
    with serving(cluster.url, *flags) as sidecar, sidecar.connect() as in_headers, sidecar.connect() as in_body:
        in_headers.sendall(b"GET / HTTP/1.1\r\nHo")
        in_body.sendall(b"POST /_search HTTP/1.1\r\nHost: a\r\nContent-Length: 9\r\n\r\n{")
        assert groups(sidecar.json(f"/{web}/_search?q=jaguar"))
        assert in_headers.recv(99) == b""
        assert in_body.recv(99).startswith(b"HTTP/1.1 400")


def test_ready_sends_no_request_unless_the_cluster_has_stopped_answering(gated, gate):
    assert gated.get("/").status == gated.get("/_antfacets/ready").status == 200
    assert len(gate.seen) == 1
    gate.fault = lambda seen: seen.hang()
    assert gated.get("/_count").status == 504
    assert gated.get("/_antfacets/ready").status == 503
    gate.clear()
    assert [gated.get("/_antfacets/ready").status for _ in range(2)] == [200, 200]
    assert [record.method for record in gate.seen] == ["OPTIONS"]


def test_a_cluster_that_is_down_restarts_and_fails_over(cluster, web, topics):
    ports = free_port(), free_port()
    with serving(",".join(f"http://127.0.0.1:{port}" for port in ports), "--workers", 1) as sidecar:
        for reply in (sidecar.get(f"/{web}/_search?q=jaguar"), sidecar.post("/shop/_doc", {})):
            assert error_of(reply)[0] == 502
        assert (sidecar.get("/_antfacets/health").status, sidecar.get("/_antfacets/ready").status) == (200, 503)
        for port in (*ports, ports[0]):
            with Gate(cluster, port) as node:
                node.fault = lambda seen: seen.path in ("/", "/shop/_doc") and seen.answer(401, {})
                assert sidecar.post("/shop/_doc", body=iter([b"{", b"}"])).status == 401
                assert [record.body for record in node.seen] == [b"{}"]
                assert sidecar.get("/_antfacets/ready").status == 200
                assert groups(sidecar.json(f"/{web}/_search?q=jaguar")) == topics


def test_a_path_prefix_holds_for_every_call(cluster, web, topics):
    def strip(seen):
        seen.path = seen.path.removeprefix("/search")

    with Gate(cluster) as gate, serving(f"{gate.url}/search/") as sidecar:
        gate.fault = strip
        assert groups(sidecar.json(f"/{web}/_search?q=jaguar")) == topics
        assert sidecar.raw(b"GET /%2e%2e/admin", b"Host: a").startswith(b"HTTP/1.1 400")
        assert {tuple(record.path.split("/")[1:3]) for record in gate.seen} == {("search", web)}


def test_metrics_add_up_over_workers_even_killed_ones(cluster, web):
    with serving(cluster.url, "--workers", 2) as sidecar:
        master = psutil.Process(sidecar.process.pid)
        for round_ in (1, 2, 3):
            eventually(lambda: len(master.children()) == 2)
            for _ in range(5):
                assert b'"complete"' in sidecar.raw(f"GET /{web}/_search?q=jaguar".encode(), b"Host: a")
            assert sidecar.metric("antfacets_topics_total", status="complete") == 5 * round_
            assert sidecar.metric("antfacets_requests_total", route="search") == 5 * round_
            assert sidecar.metric("antfacets_added_seconds_count") == 5 * round_
            assert sidecar.metric("antfacets_queued_hits") == 0
            sidecar.pool.clear()
            oldest = min(master.children(), key=psutil.Process.create_time)
            oldest.kill()
            oldest.wait(30)


def test_sigterm_lets_a_write_finish(cluster):
    stopping = threading.Event()
    with Gate(cluster) as gate, serving(gate.url) as sidecar, ThreadPoolExecutor() as pool:
        gate.fault = lambda seen: stopping.wait(30) and seen.answer(201, {})
        write = pool.submit(sidecar.post, "/shop/_doc", {})
        eventually(lambda: gate.seen)
        sidecar.process.send_signal(signal.SIGTERM)
        eventually(lambda: any("Worker exiting" in event["event"] for event in sidecar.events()))
        stopping.set()
        assert write.result().status == 201
        assert sidecar.process.wait(30) == 0


def test_ctrl_c_waits_for_nothing(cluster):
    stopped = threading.Event()
    with Gate(cluster) as gate, serving(gate.url, "--drain-timeout", 300) as sidecar, ThreadPoolExecutor() as pool:
        gate.fault = lambda seen: stopped.wait(300) and seen.answer(201, {})
        write = pool.submit(sidecar.post, "/shop/_doc", {})
        eventually(lambda: gate.seen)
        master = psutil.Process(sidecar.process.pid)
        try:
            for process in (*master.children(), master):  # a terminal signals them all
                process.send_signal(signal.SIGINT)
            assert sidecar.process.wait(30) == 0
        finally:
            stopped.set()
        assert isinstance(write.exception(), ProtocolError)
