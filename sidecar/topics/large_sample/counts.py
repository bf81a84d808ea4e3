"""Has the cluster count keys. A sample only suggests what rose: these counts go by the index's own analyzers."""

from collections.abc import Sequence
from dataclasses import dataclass

from sidecar.facet.queries import MOST_CLAUSES, Phrases, for_hits
from sidecar.facet.source import FOR_EVERY_DOCUMENT
from sidecar.outcome import Counts, HitId, TopicsError
from sidecar.proxy.call import Call
from sidecar.proxy.upstream import Upstream
from sidecar.search import retrievers
from sidecar.search.window import Window
from sidecar.topics.calls import own_calls
from sidecar.topics.calls.window_query import STATS_GROUP, why_incomplete
from sidecar.wire.jsontext import Json, Object

# A `filters` aggregation tries every key on every document, so it is cheap only on so many of a shard's documents.
MANY = 50_000

_EVERYTHING: Object = {"match_all": {}}


@dataclass(frozen=True)
class Counter:
    """Each call has its scope in `query`, where a gateway or a search pipeline can add a filter to it."""

    upstream: Upstream
    call: Call
    phrases: Phrases
    deadline: float

    def count(self, window: Window, keys: Sequence[str], other: Json = None) -> tuple[Counts, int]:
        """The keys' counts in a window's matches, and how many of those matches the `other` query also has."""
        return self._count(window, window.body, keys, other)

    def count_first(self, background: Window, keys: Sequence[str]) -> Counts:
        """In each shard's first `MANY` documents. So the counts are exact if their `size` is under `MANY`."""
        return self._count(background, {**background.body, "terminate_after": MANY}, keys)[0]

    def count_all(self, background: Window, keys: Sequence[str]) -> Counts:
        """Exact, and quick for rare keys: only the documents that hold one of them are visited."""
        if sum(map(self.phrases.clauses, keys)) > MOST_CLAUSES:
            return self.count(background, keys)[0]
        holders = {"bool": {"filter": [background.body.get("query", _EVERYTHING), self.phrases.for_keys(keys)]}}
        counted, _ = self._count(background, {**background.body, "query": holders}, keys)
        total = self._ask(background, background.body, {"track_total_hits": True})["hits"]["total"]["value"]
        return counted._replace(size=total)

    def count_in(self, window: Window, hits: Sequence[HitId], keys: Sequence[str]) -> Counts:
        """The keys' counts in some of a window's hits."""
        body = {key: window.body[key] for key in FOR_EVERY_DOCUMENT if key in window.body} | {"query": for_hits(hits)}
        return self._count(window, body, keys)[0]

    def count_together(self, window: Window, groups: Sequence[Sequence[str]]) -> list[int]:
        """For each group of keys, how many of a window's matches hold two or more of them."""
        queries = [
            {"bool": {"should": [self.phrases.for_keys([key]) for key in group], "minimum_should_match": 2}}
            for group in groups
        ]
        holders = {"bool": {"filter": [window.body.get("query", _EVERYTHING), {"bool": {"should": queries}}]}}
        buckets = self._buckets(window, {**window.body, "query": holders}, {"filters": {"filters": queries}})
        return [one["doc_count"] for one in buckets]

    def _count(self, window: Window, body: Object, keys: Sequence[str], other: Json = None) -> tuple[Counts, int]:
        queries = [_EVERYTHING, other or _EVERYTHING, *(self.phrases.for_keys([key]) for key in keys)]
        buckets = self._buckets(window, body, {"filters": {"filters": queries}})
        size, shared, *counts = (one["doc_count"] for one in buckets)
        return Counts(size, dict(zip(keys, counts, strict=True))), shared

    def _buckets(self, window: Window, body: Object, aggregation: Object) -> list[Object]:
        reply = self._ask(window, body, {"track_total_hits": False, "aggs": {"counted": aggregation}})
        return list(reply["aggregations"]["counted"]["buckets"])

    def _ask(self, window: Window, body: Object, asked: Object) -> Json:
        if window.side_effect:
            raise TopicsError("skipped", window.side_effect)
        kept = {key: value for key, value in body.items() if key != "rescore"}
        search = self.call.aside("POST", own_calls.path(window.indices, "_search", window.params))
        body = {**retrievers.with_a_query(kept), **asked, "size": 0, "stats": [STATS_GROUP]}
        reply = own_calls.parse(own_calls.ask(self.upstream, search, body, "trial", self.deadline))
        if gap := why_incomplete(reply):
            raise TopicsError("failed", gap)
        return reply
