"""Calls the library, in turn, and remembers each outcome by the content of its hits."""

import hashlib
import threading

from cachetools import LRUCache

import clustering
from sidecar import jsontext, metrics
from sidecar.outcome import Outcome
from sidecar.settings import Settings
from sidecar.topics.hits import Fetched, Given
from sidecar.topics.queue import Turns

_OPTIONS = ("algorithm", "budget", "language", "model", "stop_words", "blocked_labels")
_LAST_START = 0.15  # the share of the budget that must be left for a clustering to begin


class Clusterer:
    def __init__(self, cached_hits: int) -> None:
        self._turns = Turns()
        self._lock = threading.Lock()
        self._cache: LRUCache[bytes, Outcome] = LRUCache(cached_hits, getsizeof=_size)

    def cluster(
        self, hits: Fetched | Given, query: str, settings: Settings, deadline: float, *, urgent: bool
    ) -> Outcome:
        options = {name: getattr(settings, name) for name in _OPTIONS}
        # The key is the hits themselves, so only a caller who has just read the same hits gets the same outcome.
        key = hashlib.sha256(hits.digest + jsontext.dumps([query, options])).digest()
        if outcome := self._recall(key):
            return outcome
        with self._turns.take(urgent=urgent, until=deadline - _LAST_START * settings.budget):
            if outcome := self._recall(key):  # an equal search had the turn before
                return outcome
            metrics.CACHE.labels("miss").inc()
            texts = hits.texts
            with metrics.STAGE.labels("cluster").time():
                result = clustering.cluster(texts, query, deadline=deadline, **options)
            metrics.ITERATIONS.observe(result.iterations)
            status, reason = ("capped", hits.gap) if hits.gap else (result.status, result.reason)
            outcome = Outcome(status, result.algorithm, reason, hits.ids, result.topics, result.other, result.languages)
            if status != "capped" and _size(outcome) <= self._cache.maxsize:
                with self._lock:
                    self._cache[key] = outcome
        return outcome

    def _recall(self, key: bytes) -> Outcome | None:
        with self._lock:
            outcome = self._cache.get(key)
        if outcome:
            metrics.CACHE.labels("hit").inc()
        return outcome


def _size(outcome: Outcome) -> int:
    return len(outcome.hits) + 10  # an empty one takes room too
