"""What large requests, slow replies and idle callers may cost, and the first start after an install."""

import contextlib
import gzip
import shutil
import signal
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import psutil
import pytest
from numba.core import config
from numba.core.caching import CacheImpl

import clustering
from sidecar.config.settings import Settings
from sidecar.facet import buckets
from sidecar.facet.aggregations.terms import Terms
from sidecar.server.app import create_app
from tests.support.all_matches import ALL, key, narrowed, phrase, total
from tests.support.gate import Gate
from tests.support.http import Server
from tests.support.searches import FACET, JAGUAR, JSON, counts, groups, ids, lines, selecting
from tests.support.sidecar import eventually, serving


def test_a_facet_under_a_long_histogram_is_cheap_and_its_time_is_counted(cluster, web, topics, monkeypatch):
    histogram = {"field": "price", "interval": 1, "extended_bounds": {"min": 0, "max": 25_999}}
    search = {"query": JAGUAR, "size": 0, "aggs": {"prices": {"histogram": histogram, "aggs": FACET}}}
    client = create_app(Settings(upstream=cluster.url, budget=30)).test_client()
    answered, added, answer, restore = [], [], Terms.answer, buckets.restore
    monkeypatch.setattr(Terms, "answer", lambda *given: answered.append(1) or answer(*given))
    monkeypatch.setattr(buckets, "restore", lambda *given: time.sleep(1) or restore(*given))
    monkeypatch.setattr("sidecar.monitoring.metrics.ADDED.observe", added.append)

    reply = client.post(f"/{web}/_search", json=search)
    assert added == []  # it is streamed, so the work is still to come
    found = [counts(bucket["t"]) for bucket in reply.json["aggregations"]["prices"]["buckets"]]
    assert len(found) == 26_000
    assert {name: sum(one.get(name, 0) for one in found) for name in topics} == {k: len(v) for k, v in topics.items()}
    assert len(answered) <= 102  # the prices that there are, and once for all the empty buckets above them
    assert len(added) == 1
    assert added[0] > 1


@pytest.mark.parametrize("encoding", ["identity", "gzip"])
def test_large_bodies_wait_for_memory_and_small_ones_do_not(cluster, web, topics, encoding):
    body = lines({"query": JAGUAR}).replace(b"{", b"{" + b" " * 6_000_000, 1)
    body = gzip.compress(body) if encoding == "gzip" else body
    headers, release = {**JSON, "Content-Encoding": encoding, "Large": "1"}, threading.Event()
    with (
        Gate(cluster) as gate,
        serving(gate.url, "--workers", 1, "--budget", 30) as sidecar,
        ThreadPoolExecutor(8) as pool,
    ):

        def held():
            return sum("Large" in one.headers for one in gate.callers())

        gate.fault = lambda seen: seen.is_callers and "Large" in seen.headers and not release.wait(60)
        replies = [pool.submit(sidecar.post, f"/{web}/_search", body=body, headers=headers) for _ in range(8)]
        eventually(lambda: held() >= 2)
        assert groups(sidecar.json(f"/{web}/_search", {"query": JAGUAR})) == topics
        time.sleep(0.5)
        assert held() == 2
        release.set()
        assert [groups(reply.result().json()) for reply in replies] == [topics] * 8


@pytest.mark.parametrize("start", [b"HTTP/1.1 200 OK\r\nSlow: ", b"HTTP/1.1 200 OK\r\nContent-Length: 999\r\n\r\n"])
def test_a_lookup_that_trickles_ends_with_the_budget(gated, gate, web, start):
    """Each byte comes within the timeout. The search has 2.4 s for its lookup, so it must not wait for the second."""
    sent = []

    def trickle(seen):
        seen.close_connection = True
        seen.wfile.write(start)
        while not gate.over.wait(1.9) and len(sent) < 3:
            sent.append(seen.wfile.write(b" "))
        return True

    gate.fault = lambda seen: "_field_caps" in seen.path and trickle(seen)
    search = {"query": JAGUAR, "aggs": {"t": {"terms": {"field": ALL}}}}
    reply = gated.json(f"/{web}/_search?topics.budget=3", search, headers={"Cookie": start.hex()})
    assert (len(ids(reply)), reply["aggregations"]["t"]["meta"]["topics"]["status"]) == (10, "failed")
    assert len(sent) == 1


def test_a_stop_waits_for_no_caller_who_has_sent_no_request(cluster):
    with serving(cluster.url, "--workers", 1, "--drain-timeout", 600) as sidecar, contextlib.ExitStack() as callers:
        callers.enter_context(sidecar.connect())
        time.sleep(6)  # gunicorn keeps a connection that has been silent for five seconds in another place
        for sent in (b"", b"GET / HTTP/1.1\r\nHo"):
            callers.enter_context(sidecar.connect()).sendall(sent)
        assert sidecar.raw(b"GET /_antfacets/health", b"Host: a").startswith(b"HTTP/1.1 200")  # all were accepted
        sidecar.pool.clear()
        sidecar.process.terminate()
        assert sidecar.process.wait(30) == 0


def test_searches_and_clicks_are_served_while_the_kernels_compile(cluster, web, topics, tmp_path):
    env = {"NUMBA_CACHE_DIR": str(tmp_path)}
    with serving(cluster.url, "--workers", 2, "--budget", 30, env=env, cold=True) as sidecar:
        children = psutil.Process(sidecar.process.pid).children()
        [compiler] = [child for child in children if "loading" in child.cmdline()[-1]]
        compiler.suspend()

        search = {"query": JAGUAR, "aggs": {**FACET, "all": {"terms": {"field": ALL}}}}
        reply = sidecar.json(f"/{web}/_search?topics=true", search)
        assert len(ids(reply)) == 10
        for summary in (reply["topics"], *(facet["meta"]["topics"] for facet in reply["aggregations"].values())):
            assert (summary["status"], "compiling" in summary["reason"]) == ("skipped", True)
        assert total(sidecar, web, narrowed(key("big cat"))) == total(cluster, web, narrowed(phrase("big cat"))) > 0
        assert sidecar.post(f"/{web}/_search", selecting(next(iter(topics)))).status == 503
        assert sidecar.get("/_antfacets/ready").status == 503
        sidecar.process.send_signal(signal.SIGHUP)
        eventually(lambda: "worker reloaded" in sidecar.log.read_text())

        # To compile them all would take over a minute, so the kernels that the other tests use are put in place.
        _copy_the_kernels(tmp_path)
        compiler.kill()
        eventually(lambda: sidecar.get("/_antfacets/ready").status == 200, seconds=300)
        assert [groups(Server(sidecar.url).json(f"/{web}/_search", {"query": JAGUAR})) for _ in range(9)] == [
            topics
        ] * 9


def test_a_stop_ends_the_compiling_too(cluster, tmp_path):
    with serving(cluster.url, "--workers", 1, env={"NUMBA_CACHE_DIR": str(tmp_path)}, cold=True) as sidecar:
        children = psutil.Process(sidecar.process.pid).children()
        sidecar.pool.clear()
        sidecar.process.terminate()
        assert sidecar.process.wait(30) == 0
        assert (len(children), [child for child in children if child.is_running()]) == (2, [])


def _copy_the_kernels(cache):
    package = Path(clustering.__file__).parent
    for folder in {path.parent for path in package.rglob("*.py")}:
        name = CacheImpl._locator_classes[0].get_suitable_cache_subpath(str(folder / "any.py"))
        kept = Path(config.CACHE_DIR, name) if config.CACHE_DIR else folder / "__pycache__"
        if kept.exists():
            shutil.copytree(kept, cache / name, dirs_exist_ok=True)
