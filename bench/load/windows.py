"""What windows cost the cluster, and what large bodies and replies cost a worker."""

import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor

from bench.all_matches import match
from bench.caller import Caller, cpu_seconds, resident_mb, status_of
from bench.load.abstracts import abstracts
from tests.support import corpus
from tests.support.gate import Gate
from tests.support.searches import FACET, lines
from tests.support.sidecar import serving

# The window of release 0.1.0, which had the cluster highlight every hit.
HIGHLIGHT = {"pre_tags": [""], "post_tags": [""], "require_field_match": False, "max_analyzer_offset": 5000}
HIGHLIGHT |= {"number_of_fragments": 5, "fragment_size": 333, "no_match_size": 333}
HIGHLIGHT |= {"fields": {"title": {"number_of_fragments": 0}, "body": {}}}


def cost(cluster, options):
    for joined, count, rounds in ((1, None, 8), (4, 3000, 4), (160, 150, 1)):
        with (
            abstracts(cluster, options.data, joined, count) as (index, collection),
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
        own = [sidecar.metric("antfacets_window_bytes_total") / 1000, 1000 * cpu_seconds(sidecar)]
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


def replies(cluster):
    documents = {key: {**one, "blob": "x" * 270_000} for key, one in corpus.documents().items()}
    with (
        corpus.indexed(cluster, documents, {**corpus.MAPPINGS, "dynamic": False}, "bench") as index,
        serving(cluster.url, "--workers", 1, "--budget", 30) as sidecar,
    ):
        sidecar.json(f"/{index}/_search?q=jaguar&size=1")
        for name, extra in (("key", {}), ("facet", {"aggs": FACET})):
            body = lines({"query": match("jaguar"), "size": 100, **extra})
            print(f"replies, six of 20 MB with the {name}: {_growth(sidecar, index, [body] * 6)}")


def bodies(cluster):
    with (
        corpus.indexed(cluster, corpus.documents(), prefix="bench") as index,
        Gate(cluster) as gate,
        serving(gate.url, "--workers", 1, "--budget", 30) as sidecar,
    ):
        gate.fault = lambda seen: time.sleep(1)
        unwanted = [{"terms": {"colour": [f"{part}-{n}" for n in range(55_000)]}} for part in range(10)]
        body = lines({"query": {"bool": {"must": match("jaguar"), "must_not": unwanted}}, "aggs": FACET})
        print(f"bodies, eight of {len(body) / 1e6:.0f} MB before a slow cluster: {_growth(sidecar, index, [body] * 8)}")


def _growth(sidecar, index, searches):
    sizes = [resident_mb(sidecar)]
    with ThreadPoolExecutor(len(searches)) as pool:
        sent = [pool.submit(status_of, sidecar, f"/{index}/_search?topics=true", body) for body in searches]
        while not all(one.done() for one in sent):
            sizes.append(resident_mb(sidecar))
            time.sleep(0.01)
    return f"a worker went from {sizes[0]:.0f} to {max(sizes):.0f} MB, {dict(Counter(one.result() for one in sent))}"


def histogram(cluster):
    days = {"field": "price", "interval": 1, "extended_bounds": {"min": 0, "max": 25_999}}
    with (
        corpus.indexed(cluster, corpus.documents(), prefix="bench") as index,
        serving(cluster.url, "--workers", 1, "--budget", 30) as sidecar,
    ):
        before, body = (
            cpu_seconds(sidecar),
            {"query": match("jaguar"), "aggs": {"h": {"histogram": days, "aggs": FACET}}},
        )
        sidecar.json(f"/{index}/_search", body)
        used, added = cpu_seconds(sidecar) - before, sidecar.metric("antfacets_added_seconds_sum")
        print(f"histogram, the facet in 26,000 buckets: {used:.2f} s of CPU, and {added:.2f} s counted as added")
