"""Calls the library, in turn, and remembers its results by the content of their hits."""

import hashlib
import marshal
import threading
from collections.abc import Sequence
from dataclasses import replace

from cachetools import LRUCache

import clustering
from clustering import Hit, Result, Topic
from sidecar import jsontext, metrics
from sidecar.settings import Settings
from sidecar.topics.queue import Turns

_LAST_START = 0.15  # the share of the budget that must be left for a clustering to begin


class Clusterer:
    def __init__(self, cached_hits: int) -> None:
        self._turns = Turns()
        self._lock = threading.Lock()
        self._cache: LRUCache[bytes, tuple[Result, int]] = LRUCache(cached_hits, getsizeof=lambda entry: entry[1])

    def cluster(self, hits: Sequence[Hit], query: str, settings: Settings, deadline: float, *, urgent: bool) -> Result:
        options: jsontext.Object = {
            name: getattr(settings, name)
            for name in ("algorithm", "budget", "language", "model", "stop_words", "blocked_labels")
        }
        # The key is the text itself, so only a caller who has just read the same text gets the same result.
        # Version 2 of marshal writes equal values as equal bytes, several times faster than JSON.
        texts = [marshal.dumps((hit.title, hit.snippet, hit.language), 2) for hit in hits]  # type: ignore[arg-type]
        order = sorted(range(len(hits)), key=texts.__getitem__)
        key = hashlib.sha256(marshal.dumps((query, options, sorted(texts)), 2)).digest()
        result = self._recall(key)
        if result is None:
            with self._turns.take(urgent=urgent, until=deadline - _LAST_START * settings.budget):
                result = self._recall(key)  # an equal search may have had the turn before
                if result is None:
                    metrics.CACHE.labels("miss").inc()
                    with metrics.STAGE.labels("cluster").time():
                        result = clustering.cluster([hits[at] for at in order], query, deadline=deadline, **options)
                    metrics.ITERATIONS.observe(result.iterations)
                    self._remember(key, result, len(hits))
        return replace(result, topics=_placed(result.topics, order), other=_positions(result.other, order))

    def _recall(self, key: bytes) -> Result | None:
        with self._lock:
            entry = self._cache.get(key)
        if entry is None:
            return None
        metrics.CACHE.labels("hit").inc()
        return entry[0]

    def _remember(self, key: bytes, result: Result, hits: int) -> None:
        size = hits + 10  # an empty result takes room too
        if result.status != "capped" and size <= self._cache.maxsize:
            with self._lock:
                self._cache[key] = (result, size)


def _placed(topics: Sequence[Topic], order: Sequence[int]) -> tuple[Topic, ...]:
    return tuple(Topic(t.label, _positions(t.members, order), t.score, _placed(t.topics, order)) for t in topics)


def _positions(members: Sequence[int], order: Sequence[int]) -> tuple[int, ...]:
    return tuple(sorted(order[member] for member in members))
