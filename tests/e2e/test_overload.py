"""Under pressure, topics give way and searches do not."""

import threading
from concurrent.futures import ThreadPoolExecutor

import pytest

from sidecar.topics.admission.breaker import FAILURES_TO_OPEN
from tests.support.all_matches import ALL
from tests.support.gate import Gate
from tests.support.searches import JAGUAR, groups, ids, selecting
from tests.support.sidecar import eventually, serving


def test_a_full_queue_sheds_topics_but_still_takes_selections(cluster, web, topics):
    release = threading.Event()
    key, hits = next(iter(topics.items()))
    path = f"/{web}/_search"
    with (
        Gate(cluster) as gate,
        serving(gate.url, "--workers", 1, "--queue", 200, "--budget", 30) as sidecar,
        ThreadPoolExecutor() as pool,
    ):
        gate.fault = lambda seen: seen.is_window and "held" in seen.headers and not release.wait(30)
        held = [pool.submit(sidecar.json, path, {"query": JAGUAR}, headers={"held": user}) for user in "ab"]
        eventually(lambda: len(gate.windows()) == 2)

        shed = sidecar.json(f"{path}?topics.budget=1", {"query": JAGUAR})
        assert (len(ids(shed)), shed["topics"]["status"], len(gate.windows())) == (10, "skipped", 2)
        assert set(ids(sidecar.json(path, selecting(key)))) == hits
        assert sidecar.metric("antfacets_shed_total", cause="cluster") == 1  # for which the others wait

        release.set()
        assert [groups(one.result()) for one in held] == [topics, topics]
        assert groups(sidecar.json(path, {"query": JAGUAR})) == topics


def test_the_breaker_spares_a_rejecting_or_slow_cluster_and_recovers(cluster, web, topics):
    with (
        Gate(cluster) as gate,
        serving(gate.url, "--workers", 1, "--budget", 1) as sidecar,
        ThreadPoolExecutor(9) as pool,
    ):

        def status(params=""):
            return sidecar.json(f"/{web}/_search?q=jaguar{params}")["topics"]["status"]

        for fault in (lambda seen: seen.answer(429, {}), lambda seen: seen.hang()):
            gate.fault = lambda seen, fault=fault: seen.is_window and fault(seen)
            assert set(pool.map(status, [""] * FAILURES_TO_OPEN)) == {"failed"}
            eventually(lambda: sidecar.metric("antfacets_breaker_open"))
            gate.clear()
            assert status() == "skipped"
            assert gate.windows() == []
            eventually(lambda: status() == "complete")
            assert sidecar.metric("antfacets_breaker_open") == 0

        gate.fault = lambda seen: seen.is_window and seen.answer(429, {})
        eventually(lambda: status() == "skipped")
        gate.clear()
        key, hits = next(iter(topics.items()))
        assert set(ids(sidecar.json(f"/{web}/_search", selecting(key)))) == hits  # a click goes past the breaker

        # One caller's tiny budget, or bad query, must not take the topics from the others.
        for _ in range(FAILURES_TO_OPEN):
            gate.fault = lambda seen: seen.is_window and seen.hang()
            assert status("&topics.budget=0.2") == "failed"
            gate.clear()
            assert sidecar.get(f"/{web}/_search?q=jaguar+AND").status == 400
        assert status() == "complete"


@pytest.mark.parametrize("fault", [lambda seen: seen.answer(429, {}), lambda seen: seen.hang()], ids=["429", "slow"])
def test_the_breaker_opens_when_only_the_trial_of_keys_fails(cluster, big, fault):
    search = {"query": JAGUAR, "aggs": {"t": {"terms": {"field": ALL}}}}
    with Gate(cluster) as gate, serving(gate.url, "--workers", 1, "--budget", 2) as sidecar:

        def statuses():
            reply = sidecar.json(f"/{big}/_search?topics=true", search)
            return reply["aggregations"]["t"]["meta"]["topics"].get("reason", ""), reply["topics"]["status"]

        gate.fault = lambda seen: b'"stats":["antfacets"]' in seen.body and not seen.is_window and fault(seen)
        # Each search has a good sample and good top hits before its trial, and neither may close the breaker.
        eventually(lambda: "has been rejecting" in statuses()[0])
        assert sidecar.metric("antfacets_breaker_open") == 1
        assert statuses()[1] == "complete"
