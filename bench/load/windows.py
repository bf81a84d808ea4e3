"""What windows cost the cluster, and how they behave under load."""

import contextlib
import itertools
import json
import random
import re
import threading
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from statistics import median

import psutil

from bench.all_matches import collections, indexed, match
from bench.caller import Caller, resident_mb
from tests.support import corpus
from tests.support.searches import FACET, lines
from tests.support.sidecar import serving

# The window of release 0.1.0, which had the cluster highlight every hit.
HIGHLIGHT = {"pre_tags": [""], "post_tags": [""], "require_field_match": False, "max_analyzer_offset": 5000}
HIGHLIGHT |= {"number_of_fragments": 5, "fragment_size": 333, "no_match_size": 333}
HIGHLIGHT |= {"fields": {"title": {"number_of_fragments": 0}, "body": {}}}


@contextlib.contextmanager
def abstracts(cluster, data, joined=1, count=None):
    """An index of the medical abstracts, `joined` to a document, and the searches for it."""
    collection = next(one for one in collections(data) if one.name == "ohsumed")
    documents, chance = list(collection.documents.values()), random.Random(0)
    made = {
        str(number): {**one, "body": " ".join(doc["body"] for doc in (one, *chance.sample(documents, joined - 1)))}
        for number, one in enumerate(documents[:count])
    }
    with indexed(cluster, made, "english") as index:
        yield index, collection


def different_searches(collection):
    """An endless run of searches, each for two fairly common words and with 100 hits or more."""
    counts = Counter(
        word for one in collection.documents.values() for word in set(re.findall("[a-z]{6,}", one["body"]))
    )
    words, chance = sorted(word for word, count in counts.items() if 100 <= count <= 800), random.Random(1)
    while True:
        yield lines({"query": match(" ".join(chance.sample(words, 2)))})


def cost(cluster, data):
    for joined, count, rounds in ((1, None, 8), (4, 3000, 4), (160, 150, 1)):
        with (
            abstracts(cluster, data, joined, count) as (index, collection),
            serving(cluster.url, "--workers", 1, "--cache", 0, "--budget", 30) as sidecar,
        ):
            for _ in ("to warm the JVM", "to measure"):
                row = _cost(cluster, sidecar, index, collection.searches, rounds)
            print(f"cost, {1.25 * joined:.1f} kB a document: {row}")


def _cost(cluster, sidecar, index, searches, rounds):
    def cluster_ms(group):
        stats = cluster.get(f"/{index}/_stats/search?groups={group}").json()["_all"]["total"]["search"]
        totals = stats.get("groups", {}).get(group, {})
        return totals.get("query_time_in_millis", 0) + totals.get("fetch_time_in_millis", 0)

    def totals():
        [worker] = psutil.Process(sidecar.process.pid).children()
        own = [sidecar.metric("antfacets_window_bytes_total") / 1000, 1000 * sum(worker.cpu_times()[:2])]
        return [*map(cluster_ms, ("own", "highlighted", "antfacets")), *own]

    direct, through, path, before = Caller(cluster), Caller(sidecar), f"/{index}/_search", totals()
    for _ in range(rounds):
        for words in searches:
            through.send("POST", path, lines({"query": match(words), "stats": ["own"], "_source": False}))
        for words in searches:
            highlighted = {"size": 100, "_source": False, "track_total_hits": False, "highlight": HIGHLIGHT}
            direct.send("POST", path, lines({"query": match(words), "stats": ["highlighted"], **highlighted}))
    own, old, new, size, cpu = ((now - was) / rounds / len(searches) for now, was in zip(totals(), before, strict=True))
    return (
        f"the search takes the cluster {own:.1f} ms and its window {new:.1f} ms, which is {new / old:.2f} of a"
        f" highlighted one ({old:.0f} ms); {size:.0f} kB, and {cpu:.0f} ms of the sidecar's CPU"
    )


def _send(server, path, body):
    """On a connection of its own. The `topics` status, or "lost"."""
    try:
        with contextlib.closing(Caller(server)) as caller:
            return json.loads(caller.send("POST", path, body)[1]).get("topics", {}).get("status")
    except (OSError, RuntimeError):
        return "lost"


@contextlib.contextmanager
def _warm(cluster, data):
    with abstracts(cluster, data) as (index, collection), serving(cluster.url, "--workers", 2) as sidecar:
        path, searches = f"/{index}/_search", different_searches(collection)
        with ThreadPoolExecutor(2) as pool:
            list(pool.map(lambda body: _send(sidecar, path, body), itertools.islice(searches, 600)))
        yield sidecar, path, searches


def same(cluster, data):
    with _warm(cluster, data) as (sidecar, path, searches), ThreadPoolExecutor(50) as pool:
        rows = []
        for body in itertools.islice(searches, 10):
            together, before = threading.Barrier(50), sidecar.metric("antfacets_snippets_total")

            def send(_, body=body, together=together):
                together.wait()
                return _send(sidecar, path, body)

            complete = list(pool.map(send, range(50))).count("complete")
            rows.append((sidecar.metric("antfacets_snippets_total") - before, complete))
        windows, complete = zip(*rows, strict=True)
        print(
            f"same, 50 callers at once, 10 times: a median of {median(windows):.0f} windows and {max(windows):.0f} at"
            f" most; {min(complete)} callers or more got topics"
        )


def _at_a_rate(server, path, searches, rate, seconds):
    """Searches come at random moments, whether or not the earlier ones have been answered."""

    def timed(due, body):
        status = _send(server, path, body)
        return 1000 * (time.perf_counter() - due), status

    chance, due, replies = random.Random(2), time.perf_counter(), []
    with ThreadPoolExecutor(300) as pool:
        for body in itertools.islice(searches, rate * seconds):
            due += chance.expovariate(rate)
            time.sleep(max(0, due - time.perf_counter()))
            replies.append(pool.submit(timed, due, body))
    times, statuses = zip(*(reply.result() for reply in replies), strict=True)
    return median(times), max(times), Counter(statuses)


def steady(cluster, data):
    with _warm(cluster, data) as (sidecar, path, searches):
        for rate in (25, 50, 100):
            bare, _, _ = _at_a_rate(cluster, path, searches, rate, 5)
            middle, slowest, statuses = _at_a_rate(sidecar, path, searches, rate, 15)
            print(
                f"steady, {rate} different searches a second: median {middle:.0f} ms ({bare:.0f} ms bare), slowest"
                f" {slowest:.0f} ms, {statuses['lost']} lost; {statuses['complete'] / statuses.total():.0%} got topics"
            )


def replies(cluster):
    documents = {key: {**one, "blob": "x" * 270_000} for key, one in corpus.documents().items()}
    with (
        corpus.indexed(cluster, documents, {**corpus.MAPPINGS, "dynamic": False}, "bench") as index,
        serving(cluster.url, "--workers", 1, "--budget", 30) as sidecar,
        ThreadPoolExecutor(6) as pool,
    ):
        sidecar.json(f"/{index}/_search?q=jaguar&size=1")
        for name, extra in (("key", {}), ("facet", {"aggs": FACET})):
            body, sizes = lines({"query": match("jaguar"), "size": 100, **extra}), [resident_mb(sidecar)]
            sent = [pool.submit(_send, sidecar, f"/{index}/_search", body) for _ in range(6)]
            while not all(one.done() for one in sent):
                sizes.append(resident_mb(sidecar))
                time.sleep(0.01)
            statuses = dict(Counter(one.result() for one in sent))
            grown = f"a worker went from {sizes[0]:.0f} to {max(sizes):.0f} MB"
            print(f"replies, six of 20 MB with the {name}: {grown}, {statuses}")
