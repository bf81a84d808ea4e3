"""What the sidecar itself costs, on the demo's Wikipedia index: time for each request, memory and start-up."""

import random
import string
import tempfile
import time
from statistics import mean, median

from bench.caller import Caller, memory_mb, resident_mb
from sidecar.commands.demo import wikipedia
from tests.support.gate import Gate
from tests.support.searches import JSON, NDJSON, lines, selecting
from tests.support.sidecar import eventually, serving

SEARCH = f"/{wikipedia.INDEX}/_search"
QUERIES = ["cell", "star", "bank", "wave", "power", "field", "plant"]  # each has 100 hits or more
BROAD = ["world", "century", "used", "known", "first", "state", "include", "also"]  # each has 1,000 or more


def match(words):
    return {"multi_match": {"query": words, "fields": ["title", "text"]}}


def upstream_calls(cluster, path, bodies):
    """For each search, its window query and its own query exactly as the sidecar sends them."""
    with Gate(cluster) as gate, serving(gate.url, "--workers", 1, "--budget", 30) as sidecar:
        for body in bodies:
            sidecar.post(path, body=body, headers=JSON)  # a worker reads its first window of an index in steps
            gate.clear()
            sidecar.post(path, body=body, headers=JSON)
            calls = [next(one for one in gate.seen if one.is_window), *gate.callers()]
            yield [(one.method, one.path, one.body) for one in calls]


def beside_their_calls(cluster, sidecar, path, bodies, rounds):
    """Milliseconds through the sidecar, and of the window query and the search sent straight to the cluster."""
    calls = list(upstream_calls(cluster, path, bodies))
    direct, through = Caller(cluster), Caller(sidecar)
    rows = []
    for _ in range(rounds):
        # By turns of whole rounds: a query runs faster straight after its twin, which would favour the second side.
        wholes = [through.ms("POST", path, body) for body in bodies]
        rows += [(whole, *(direct.ms(*call) for call in own)) for whole, own in zip(wholes, calls, strict=True)]
    return rows[len(rows) // 2 :]  # the first half warms the JVM


def passing(cluster):
    with serving(cluster.url) as sidecar:
        callers = Caller(cluster), Caller(sidecar)
        for name, request in {
            "get a document": ("GET", f"/{wikipedia.INDEX}/_doc/1"),
            "search without text": ("POST", SEARCH, lines({"query": {"term": {"section": "a"}}})),
        }.items():
            direct, through = zip(*[[one.ms(*request) for one in callers] for _ in range(3000)][1000:], strict=True)
            print(
                f"pass-through, {name}: {median(direct):.2f} ms bare, {median(through) - median(direct):.2f} ms added"
            )


def bulk(cluster):
    # The cluster refuses more than 100 MB, so the gate takes the body in its place.
    with Gate(cluster) as gate, serving(gate.url, "--workers", 1) as sidecar:
        gate.fault = lambda seen: seen.answer(200, len(seen.body))
        sizes = []

        def chunks():
            for _ in range(200):
                sizes.append(resident_mb(sidecar))
                yield b"x" * 1_000_000

        received = int(Caller(sidecar).send("POST", "/_bulk", chunks(), NDJSON)[1])
        print(f"bulk: {received / 1e6:.0f} MB arrived, and the worker grew by {max(sizes) - sizes[0]:.1f} MB")


def topics(cluster):
    with serving(cluster.url, "--cache", 0) as sidecar:
        for size, queries, rounds in ((100, QUERIES, 40), (1000, BROAD, 6)):
            stage = [f"antfacets_stage_seconds_{part}" for part in ("sum", "count")]
            before = [sidecar.metric(name, stage="cluster") for name in stage]
            path = f"{SEARCH}?topics.window={size}"
            rows = beside_their_calls(cluster, sidecar, path, [lines({"query": match(q)}) for q in queries], rounds)
            seconds, count = (
                sidecar.metric(name, stage="cluster") - was for name, was in zip(stage, before, strict=True)
            )
            whole, window, search = map(mean, zip(*rows, strict=True))
            clustering = 1000 * seconds / count
            print(
                f"topics, {size} hits: {whole:.1f} ms, which is {whole / (window + search + clustering):.2f} times"
                f" window {window:.1f} + search {search:.1f} + clustering {clustering:.1f} ms"
            )


def selection(cluster):
    with serving(cluster.url, "--workers", 1, "--budget", 30) as sidecar:
        keys = [sidecar.json(SEARCH, {"query": match(q)})["topics"]["buckets"][0]["key"] for q in QUERIES]
        bodies = [lines({**selecting(key, match(q)), "size": 10}) for key, q in zip(keys, QUERIES, strict=True)]
        rows = beside_their_calls(cluster, sidecar, SEARCH, bodies, 60)
        added, calls = median(row[0] - sum(row[1:]) for row in rows), median(sum(row[1:]) for row in rows)
        print(f"selection, topics cached: {added:.2f} ms added to the {calls:.1f} ms of its two calls")


def soak(cluster, seconds=90):
    chance = random.Random(0)

    def documents():
        words = ["".join(chance.choices(string.ascii_lowercase, k=8)) for _ in range(1500)]
        return [{"id": str(n), "title": "", "snippet": " ".join(chance.choices(words, k=30))} for n in range(100)]

    with serving(cluster.url, "--workers", 1) as sidecar:
        caller, sizes, end = Caller(sidecar), [], time.monotonic() + seconds
        while time.monotonic() < end:
            caller.send("POST", "/_antfacets/cluster", lines({"query": "", "docs": documents()}))
            sizes.append(memory_mb(sidecar))
        steps = ", ".join(f"{sizes[(len(sizes) - 1) * part // 5]:.0f}" for part in range(6))
        print(f"soak, {len(sizes)} lists of ever new words: {steps} MB")


def start(cluster):
    for _ in range(2):  # the first start fills the kernels' cache
        began = time.monotonic()
        with serving(cluster.url) as sidecar:
            eventually(lambda sidecar=sidecar: sidecar.get("/_antfacets/ready").status == 200)
            took = time.monotonic() - began
    print(f"start: ready in {took:.1f} s")


def first_start(cluster):
    """With no compiled kernels, as after an install."""
    with tempfile.TemporaryDirectory() as cache:
        began = time.monotonic()
        with serving(cluster.url, env={"NUMBA_CACHE_DIR": cache}, cold=True) as sidecar:

            def status():
                return sidecar.json(SEARCH, {"query": match(QUERIES[0])})["topics"]["status"]

            first = status()
            print(f"first_start: a search was answered after {time.monotonic() - began:.1f} s, with topics {first}")
            while status() == "skipped":
                time.sleep(1)
            print(f"first_start: its topics were {status()} after {time.monotonic() - began:.0f} s")
