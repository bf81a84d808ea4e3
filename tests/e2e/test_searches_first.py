"""Few windows are in flight, equal ones are shared, and one index or one request does not cost the others theirs."""

import threading
import time
from concurrent.futures import ThreadPoolExecutor

import pytest

from sidecar.config.settings import Settings
from sidecar.server.app import create_app
from sidecar.topics.admission.breaker import FAILURES_TO_OPEN
from sidecar.topics.admission.queue import SLOTS_IN_A_LANE as WIDTH
from tests.support import corpus
from tests.support.gate import Gate
from tests.support.searches import JAGUAR, NDJSON, groups, ids, lines, selecting
from tests.support.sidecar import eventually, serving


@pytest.fixture(scope="module")
def gate_and_sidecar(cluster):
    """With a long budget, so that a test can hold windows up."""
    with Gate(cluster) as gate, serving(gate.url, "--workers", 1, "--budget", 30) as started:
        yield gate, started


@pytest.fixture
def pool():
    with ThreadPoolExecutor(30) as threads:
        yield threads


@pytest.fixture
def index(cluster):
    """One that has a lane and a breaker with no history."""
    with corpus.indexed(cluster, corpus.documents()) as name:
        yield name


def hold(gate, which=lambda seen: True):
    release = threading.Event()
    gate.fault = lambda seen: seen.is_window and which(seen) and not release.wait(60)
    return release


def different(number):
    return {"multi_match": {"query": f"jaguar word{number}", "fields": ["title", "body"]}}


def test_equal_windows_are_shared_by_the_same_caller_only(gated, gate, web, topics, pool):
    release, shared = hold(gate), gated.metric("antfacets_shared_windows_total")
    replies = [
        pool.submit(gated.json, f"/{web}/_search?from={n}", {"query": JAGUAR}, headers={"Cookie": user, "b3": str(n)})
        for user in ("ann", "bob")
        for n in range(12)
    ]
    eventually(lambda: gated.metric("antfacets_shared_windows_total") == shared + 22)
    release.set()
    assert [groups(reply.result()) for reply in replies] == [topics] * 24
    assert len(gate.windows()) == 2
    assert {record.headers["Cookie"] for record in gate.seen if record.is_window} == {"ann", "bob"}


def test_one_window_does_for_an_export(gated, gate, web, topics):
    pit = {"id": gated.json(f"/{web}/_search/point_in_time?keep_alive=1m")["pit_id"]}
    search, after = {"query": JAGUAR, "pit": pit, "sort": "price"}, {}
    for _ in range(5):
        page = gated.json("/_search", {**search, **after})
        assert groups(page) == topics
        after = {"search_after": page["hits"]["hits"][-1]["sort"]}
    assert len(gate.windows()) == 1
    misses = gated.metric("antfacets_cache_total", result="miss")
    gated.json("/_search", search, headers={"Cookie": "another"})
    assert len(gate.windows()) == 2
    assert gated.metric("antfacets_cache_total", result="miss") == misses


def test_few_windows_are_in_flight_and_the_others_wait_their_turn(gated, gate, index, pool):
    release = hold(gate)
    replies = [pool.submit(gated.json, f"/{index}/_search", {"query": different(n)}) for n in range(9)]
    eventually(lambda: len(gate.callers()) == 9 and len(gate.windows()) >= WIDTH)  # no search waits for a window's turn
    assert gated.metric("antfacets_windows_in_flight") == len(gate.windows()) == WIDTH
    release.set()
    assert {reply.result()["topics"]["status"] for reply in replies} == {"complete"}


def test_a_slow_or_rejecting_index_costs_a_healthy_one_nothing(gated, gate, web, index, topics, pool):
    release = hold(gate, lambda seen: index in seen.path)
    slow = [pool.submit(gated.json, f"/{index}/_search", {"query": different(n)}) for n in range(9)]
    eventually(lambda: len(gate.windows()) == WIDTH)
    assert groups(gated.json(f"/{web}/_search", {"query": JAGUAR})) == topics
    release.set()
    assert all(groups(reply.result()) for reply in slow)

    gate.fault = lambda seen: seen.is_window and index in seen.path and seen.answer(429, {})
    for _ in range(FAILURES_TO_OPEN):
        assert groups(gated.json(f"/{web}/_search", {"query": JAGUAR})) == topics
        assert gated.json(f"/{index}/_search", {"query": JAGUAR})["topics"]["status"] == "failed"
    assert gated.json(f"/{index}/_search", {"query": JAGUAR})["topics"]["status"] == "skipped"
    assert groups(gated.json(f"/{web}/_search", {"query": JAGUAR})) == topics
    assert gated.metric("antfacets_breaker_open") == 1


def test_an_index_has_one_share_of_the_slots_and_one_breaker_under_all_its_aliases(
    cluster, gated, gate, web, index, topics, pool
):
    aliases = [f"{index}-tenant-{number}" for number in range(12)]
    cluster.json("/_aliases", {"actions": [{"add": {"index": index, "aliases": aliases}}]})

    def status(alias):
        return gated.json(f"/{alias}/_search", {"query": JAGUAR})["topics"]["status"]

    assert set(map(status, aliases)) == {"complete"}
    gate.clear()
    release = hold(gate, lambda seen: index in seen.path)
    slow = pool.map(status, aliases)
    eventually(lambda: len(gate.callers()) == len(aliases) and len(gate.windows()) >= WIDTH)
    assert groups(gated.json(f"/{web}/_search", {"query": JAGUAR})) == topics
    assert gated.metric("antfacets_windows_in_flight") == WIDTH
    release.set()
    assert set(slow) == {"complete"}

    gate.fault = lambda seen: seen.is_window and seen.answer(429, {})
    assert list(map(status, aliases[: FAILURES_TO_OPEN + 1])) == ["failed"] * FAILURES_TO_OPEN + ["skipped"]
    gate.clear()
    eventually(lambda: status(index) == "complete")


def test_large_samples_of_a_slow_index_leave_room_for_a_healthy_one(gated, gate, web, index, topics, pool):
    release = hold(gate, lambda seen: index in seen.path)
    rising = {"size": 0, "aggs": {"t": {"significant_terms": {"field": "_topics.all"}}}}
    path = f"/{index}/_search?topics=false"
    panels = [pool.submit(gated.json, path, {**rising, "query": different(n)}) for n in range(2)]
    eventually(lambda: gated.metric("antfacets_queued_hits") == 2000)
    assert groups(gated.json(f"/{web}/_search", {"query": JAGUAR})) == topics
    assert not any(panel.done() for panel in panels)
    release.set()


@pytest.mark.parametrize("selects", [False, True])
def test_a_long_msearch_is_admitted_item_by_item_and_leaves_room_for_clicks(gated, gate, web, topics, pool, selects):
    key, hits = next(iter(topics.items()))
    release = hold(gate, lambda seen: "Cookie" in seen.headers and b"word0" not in seen.body)
    searches = [
        {**(selecting(key, different(n)) if selects else {"query": different(n)}), "size": 1} for n in range(40)
    ]
    body = lines(*(line for search in searches for line in ({}, search)))
    long = pool.submit(gated.post, f"/{web}/_msearch", body=body, headers={**NDJSON, "Cookie": "batch"})
    eventually(lambda: len(gate.windows()) >= 2)
    assert gated.metric("antfacets_queued_hits") <= (500 if selects else 300)
    assert set(ids(gated.json(f"/{web}/_search", selecting(key)))) == hits
    release.set()
    assert [item["topics"]["status"] for item in long.result().json()["responses"]] == ["complete"] * 40


def test_the_window_of_a_caller_who_has_hung_up_is_not_sent(gated, gate, index, pool):
    release = hold(gate)
    held = [pool.submit(gated.json, f"/{index}/_search", {"query": different(n)}) for n in range(WIDTH)]
    eventually(lambda: len(gate.windows()) == WIDTH)
    gone = gated.metric("antfacets_shed_total", cause="gone")
    for typed in range(1, 6):
        with gated.connect() as caller:
            caller.sendall(f"GET /{index}/_search?q={'jaguar'[:typed]}* HTTP/1.1\r\nHost: a\r\n\r\n".encode())
    eventually(lambda: len(gate.callers()) == WIDTH + 5)
    time.sleep(0.1)  # a caller who has only closed its sending side still gets topics that are quicker
    release.set()
    eventually(lambda: gated.metric("antfacets_shed_total", cause="gone") == gone + 5)
    assert all(groups(reply.result()) for reply in held)
    assert len(gate.windows()) == WIDTH


def test_a_window_query_is_broken_off_when_its_caller_hangs_up(gated, gate, index):
    gate.fault = lambda seen: seen.is_window and seen.hang()
    gone = gated.metric("antfacets_shed_total", cause="gone")
    for typed in range(1, FAILURES_TO_OPEN + 2):  # more than there are slots, and than would open the breaker
        with gated.connect() as caller:
            caller.sendall(f"GET /{index}/_search?q={'jaguar'[:typed]}* HTTP/1.1\r\nHost: a\r\n\r\n".encode())
            eventually(lambda typed=typed: len(gate.windows()) == typed)
        eventually(lambda typed=typed: len(gate.abandoned) == typed, seconds=15)  # well within the budget
    assert gated.metric("antfacets_shed_total", cause="gone") == gone + FAILURES_TO_OPEN + 1
    gate.clear()
    assert gated.json(f"/{index}/_search", {"query": JAGUAR})["topics"]["status"] == "complete"


def test_the_metrics_show_the_callers_wait_and_the_clusters_time(gated, gate, web):
    def slow(seen):
        if seen.is_callers:
            time.sleep(0.3)
        elif seen.is_window:
            return seen.answer(200, {"took": 250, "hits": {"hits": []}})
        return False

    def totals():
        return gated.metric("antfacets_request_seconds_sum", route="search"), gated.metric(took)

    gate.fault, took = slow, "antfacets_window_took_seconds_sum"
    before = totals()
    gated.json(f"/{web}/_search", {"query": JAGUAR})
    waited, in_the_cluster = (now - was for now, was in zip(totals(), before, strict=True))
    assert waited >= 0.3
    assert in_the_cluster == pytest.approx(0.25)


def test_a_search_is_answered_when_no_thread_can_be_started(cluster, web, topics, monkeypatch):
    def refuse(_):
        raise RuntimeError("can't start new thread")

    client = create_app(Settings(upstream=cluster.url, queue=100, budget=30)).test_client()
    with monkeypatch.context() as patched:
        patched.setattr(threading.Thread, "start", refuse)
        reply = client.get(f"/{web}/_search?q=jaguar").json
    assert (len(ids(reply)), reply["topics"]["status"]) == (10, "skipped")
    assert "no thread" in reply["topics"]["reason"]
    assert groups(client.get(f"/{web}/_search?q=jaguar").json) == topics
