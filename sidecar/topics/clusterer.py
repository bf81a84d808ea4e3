"""Calls the library for one window at a time, and caches each outcome by the content of its hits."""

import hashlib
import threading
import time
from collections.abc import Callable
from dataclasses import replace
from typing import Any

from cachetools import LRUCache

import clustering
from sidecar.config.settings import Settings
from sidecar.monitoring import metrics
from sidecar.outcome import Keys, Outcome, Significance, TopicsError, Unresolved, WindowTopics
from sidecar.topics.admission.cpu_lock import CpuLock
from sidecar.topics.hits import Given
from sidecar.wire import jsontext
from sidecar.wire.jsontext import Json

_OPTIONS = ("algorithm", "budget", "language", "model", "stop_words", "blocked_labels", "hidden_labels")
_LAST_START = 0.15  # the share of the budget that must be left for a clustering to begin


def library_options(settings: Settings) -> dict[str, Any]:
    """The settings as keyword arguments of `clustering.cluster`."""
    return {name: getattr(settings, name) for name in (*_OPTIONS, "vocabulary")} | {"profile": settings.profile_part}


def count_profile(settings: Settings) -> None:
    """Shows an operator that an index has come since the profile was learnt."""
    if settings.profile:
        metrics.PROFILE.labels("served" if settings.profile_part else "unserved").inc()


class Clusterer:
    def __init__(self, cached_hits: int) -> None:
        self._cpu_lock = CpuLock()
        self._lock = threading.Lock()
        self._cache: LRUCache[bytes, Outcome] = LRUCache(cached_hits, getsizeof=Outcome.cache_size)

    def cluster(
        self,
        hits: Given,
        query: str,
        settings: Settings,
        deadline: float,
        *,
        urgent: bool,
        before: Callable[[], None] = lambda: None,
    ) -> Outcome:
        """`before` is called when its turn has come, and may raise TopicsError."""

        def run() -> Outcome:
            before()
            result = clustering.cluster(hits.texts, query, deadline=deadline, **library_options(settings))
            metrics.ITERATIONS.observe(result.iterations)
            top = WindowTopics(hits.ids, result.topics, result.other, result.languages)
            return Outcome(result.status, result.algorithm, result.reason, top)

        return self._once(run, hits, ["topics", query], settings, deadline, urgent=urgent)

    def key_phrases(self, hits: Given, query: str, settings: Settings, deadline: float, count: int) -> Outcome:
        """An outcome whose keys are the candidates for `_topics.all`, best first."""

        def run() -> Outcome:
            if hits.ids and not any(text.title or text.snippet for text in hits.texts):
                return Outcome("skipped", settings.algorithm, "the hits have no text to read")
            options = library_options(settings)
            keys = Keys(tuple(clustering.key_phrases(hits.texts, query, count=count, deadline=deadline, **options)))
            if time.monotonic() > deadline:
                return Outcome("capped", settings.algorithm, "the budget ran out while keys were chosen", keys=keys)
            return Outcome("complete", settings.algorithm, keys=keys)

        return self._once(run, hits, ["keys", query, count], settings, deadline, urgent=False)

    def telling_phrases(
        self, hits: Given, others: Given, query: str, settings: Settings, deadline: float, count: int
    ) -> Outcome:
        """An outcome with the scores of the candidates for `significant_terms`, best first."""

        def run() -> Outcome:
            if hits.ids and not any(text.title or text.snippet for text in hits.texts):
                return Outcome("skipped", settings.algorithm, "the hits have no text to read")
            options = {name: value for name, value in library_options(settings).items() if name != "algorithm"}
            found = clustering.telling_phrases(
                hits.texts, others.texts, query, count=count, deadline=deadline, **options
            )
            if time.monotonic() > deadline:
                raise TopicsError("failed", "the budget ran out while keys were chosen", Unresolved.LATE)
            return Outcome("complete", settings.algorithm, significance=Significance(found))

        return self._once(run, hits, ["rising", others.digest.hex(), query, count], settings, deadline, urgent=False)

    def _once(
        self,
        run: Callable[[], Outcome],
        hits: Given,
        question: Json,
        settings: Settings,
        deadline: float,
        *,
        urgent: bool,
    ) -> Outcome:
        options = [getattr(settings, name) for name in _OPTIONS]
        options.append(settings.profile_part and settings.profile_part.digest.hex())
        # The key is the hits themselves, so only a caller who has just read the same hits gets the same outcome.
        key = hashlib.sha256(hits.digest + settings.vocabulary.digest + jsontext.dumps([question, options])).digest()
        if outcome := self._recall(key):
            return outcome
        with self._cpu_lock.take(urgent=urgent, until=deadline - _LAST_START * settings.budget):
            if outcome := self._recall(key):  # an equal search had the turn before
                return outcome
            metrics.CACHE.labels("miss").inc()
            with metrics.STAGE.labels("cluster").time():
                outcome = replace(run(), status="capped", reason=hits.gap) if hits.gap else run()
            if outcome.status != "capped" and outcome.cache_size() <= self._cache.maxsize:
                with self._lock:
                    self._cache[key] = outcome
        return outcome

    def _recall(self, key: bytes) -> Outcome | None:
        with self._lock:
            outcome = self._cache.get(key)
        if outcome:
            metrics.CACHE.labels("hit").inc()
        return outcome
