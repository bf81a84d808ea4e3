"""What `_topics.all` costs the cluster on a large index, beside a facet on a keyword field."""

import itertools
import random

from bench.all_matches import match
from bench.load import abstracts
from tests.support import corpus
from tests.support.all_matches import ALL, total
from tests.support.searches import NDJSON, lines
from tests.support.sidecar import serving

_TEXT = {"type": "text", "analyzer": "english"}
_MAPPINGS = {"properties": {"title": _TEXT, "body": _TEXT, "category": {"type": "keyword"}}}
# A first search finds nothing in the cluster's caches.
_SETTINGS = {"refresh_interval": -1, "queries.cache.enabled": False, "requests.cache.enable": False}
_SENTENCES = 3  # of an abstract, in each document. Short documents are quick to index
_SEARCHES = 12
_LEAST_SHARE = 1 / 6  # of the documents match a search: 50,000 of 300,000


def large(cluster, options):
    documents = _documents(abstracts.read(options.data))
    with (
        corpus.indexed(cluster, {}, _MAPPINGS, "bench", **_SETTINGS) as index,
        serving(cluster.url, "--workers", 1, "--reuse", 0, "--cache", 0, "--budget", 30) as sidecar,
    ):
        for start in range(0, options.documents, 5000):
            batch = itertools.islice(documents, min(5000, options.documents - start))
            body = lines(*(line for one in batch for line in ({"index": {}}, one)))
            assert not cluster.post(f"/{index}/_bulk?filter_path=errors", body=body, headers=NDJSON).json()["errors"]
        cluster.json(f"/{index}/_refresh")
        broad = _broad_searches(cluster, index, documents, options.documents * _LEAST_SHARE)
        for name, queries in (("broad searches", broad), ("no query", [{"match_all": {}}] * 4)):
            matches = sum(total(cluster, index, query) for query in queries) / len(queries)
            for rounds in (1, 2):  # the first warms the JVM
                keyword = _cluster_ms(cluster, cluster, index, queries * 5 * rounds, "category")
                ours = _cluster_ms(cluster, sidecar, index, queries * rounds, ALL)
            print(
                f"large, {options.documents:,} documents, {name}, {matches:,.0f} matches: {ours:.0f} ms of the"
                f" cluster's time, which is {ours / keyword:.1f} times a keyword facet's {keyword:.1f} ms"
            )


def _documents(collection):
    """Without end: each has an abstract's title, and a few of its sentences."""
    chance = random.Random(0)
    parts = [(one["title"], one["body"].split(". ")) for one in collection.documents.values()]
    for title, sentences in itertools.cycle(parts):
        body = ". ".join(chance.sample(sentences, min(_SENTENCES, len(sentences))))
        yield {"title": title, "body": body, "category": f"category {chance.randrange(20)}"}


def _broad_searches(cluster, index, documents, fewest):
    """Each has as many common words as it needs to match that many documents."""
    words = abstracts.words_in((one["body"] for one in itertools.islice(documents, 2000)), 60, 400)
    chance, queries = random.Random(1), []
    for _ in range(_SEARCHES):
        growing = (match(" ".join(some)) for some in itertools.accumulate([word] for word in chance.sample(words, 12)))
        queries.append(next(query for query in growing if total(cluster, index, query) >= fewest))
    return queries


def _cluster_ms(cluster, server, index, queries, field):
    """For one search: the query and fetch phases of every call that it caused."""

    def so_far():
        stats = cluster.get(f"/{index}/_stats/search").json()["_all"]["total"]["search"]
        return stats["query_time_in_millis"] + stats["fetch_time_in_millis"]

    before = so_far()
    for query in queries:
        reply = server.json(f"/{index}/_search", {"query": query, "aggs": {"t": {"terms": {"field": field}}}})
        assert reply["aggregations"]["t"]["buckets"], reply["aggregations"]
    return (so_far() - before) / len(queries)
