"""Has the cluster count keys. A sample only suggests what rose: these counts are exact, by the index's analyzers."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from sidecar.facet.queries import Phrases, for_hits
from sidecar.jsontext import Json, Object
from sidecar.outcome import Counts, HitId, Trouble
from sidecar.proxy.call import Call
from sidecar.proxy.upstream import Upstream
from sidecar.search.window import Window
from sidecar.topics.calls import own_calls
from sidecar.topics.calls.window_query import STATS_GROUP, why_incomplete

_EVERYTHING: Object = {"match_all": {}}


@dataclass(frozen=True)
class Counter:
    """Each call has its scope in `query`, where a gateway or a search pipeline can add a filter to it."""

    upstream: Upstream
    call: Call
    phrases: Phrases
    deadline: float

    def count(self, window: Window, keys: Sequence[str]) -> Counts:
        return self.count_beside(window, keys, None)[0]

    def count_beside(self, window: Window, keys: Sequence[str], other: Json) -> tuple[Counts, int]:
        """The keys' counts in a window's matches, and how many of those matches the `other` query also has."""
        queries = [_EVERYTHING, other or _EVERYTHING, *(self.phrases.for_keys([key]) for key in keys)]
        size, shared, *counts = (one["doc_count"] for one in self._buckets(window, {"filters": {"filters": queries}}))
        return Counts(size, dict(zip(keys, counts, strict=True))), shared

    def overlaps(self, window: Window, hits: Sequence[HitId], keys: Sequence[str]) -> Mapping[tuple[str, str], int]:
        """How many of these hits hold both of two keys. A key with itself gives its own count. Zeros are left out."""
        filters = {str(at): self.phrases.for_keys([key]) for at, key in enumerate(keys)}
        held: dict[tuple[str, str], int] = {}
        among = {"filter": for_hits(hits), "aggs": {"counted": {"adjacency_matrix": {"filters": filters}}}}
        for bucket in self._buckets(window, among):
            pair = [keys[int(number)] for number in bucket["key"].split("&")]
            held[pair[0], pair[-1]] = held[pair[-1], pair[0]] = bucket["doc_count"]
        return held

    def _buckets(self, window: Window, aggregation: Object) -> list[Object]:
        if window.side_effect:
            raise Trouble("skipped", window.side_effect)
        body = {key: value for key, value in window.body.items() if key != "rescore"}
        body |= {"size": 0, "track_total_hits": False, "stats": [STATS_GROUP], "aggs": {"counted": aggregation}}
        search = self.call.aside("POST", own_calls.path(window.indices, "_search", window.params))
        reply = own_calls.parse(own_calls.ask(self.upstream, search, body, "trial", self.deadline))
        if gap := why_incomplete(reply):
            raise Trouble("failed", gap)
        result = reply["aggregations"]["counted"]
        return list(result.get("counted", result)["buckets"])
