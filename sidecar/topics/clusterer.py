"""Calls the library for a window, and caches each result by the content of its hits."""

import hashlib
import math
import time
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from typing import Any, Generic, NamedTuple, TypeVar

import clustering
from clustering import Key, Profile
from clustering.api import read_background
from clustering.background import Background
from sidecar.config.settings import Settings
from sidecar.config.vocabulary import Vocabulary
from sidecar.monitoring import metrics
from sidecar.outcome import Outcome, Significance, TopicsError, Unresolved, WindowTopics
from sidecar.topics import process
from sidecar.topics.hits import Given
from sidecar.topics.memo import EVERYONE, Memo

T = TypeVar("T")

_OPTIONS = ("algorithm", "budget", "language", "model", "stop_words", "blocked_labels", "hidden_labels", "vocabulary")
_LAST_START = 0.15  # the share of the budget that must be left for a clustering to begin
_SECONDS_FOR_A_HIT = 0.0005  # of a sample whose phrases are found and counted
_NO_TEXT = "the hits have no text to read"
_OUT_OF_TIME = "the budget ran out while keys were chosen"


def library_options(settings: Settings) -> dict[str, Any]:
    """The settings as keyword arguments of `clustering.cluster`."""
    return {name: getattr(settings, name) for name in _OPTIONS} | {"profile": settings.profile_part}


def count_profile(settings: Settings) -> None:
    """Shows an operator that an index has come since the profile was learnt."""
    if settings.profile:
        metrics.PROFILE.labels("served" if settings.profile_part else "unserved").inc()


class Computed(NamedTuple, Generic[T]):
    value: T
    is_late: bool  # the deadline passed, so the library may have cut its work short
    seconds: float
    hits: int


class Clusterer:
    def __init__(self, cached_hits: int) -> None:
        self._cache: Memo[Computed[Any]] = Memo(
            cached_hits,
            lifetime=lambda computed: 0 if computed.is_late else math.inf,
            size_of=lambda computed: computed.hits + 10,  # an empty result takes room too
        )

    def cluster(self, hits: Given, query: str, settings: Settings, deadline: float, subtopics: bool = True) -> Outcome:
        """An outcome with the topics of the hits."""
        options = library_options(settings) | {"subtopics": subtopics}
        result = self.compute(clustering.cluster, hits, query, deadline=deadline, **options).value
        metrics.ITERATIONS.observe(result.iterations)
        top = WindowTopics(hits.ids, result.topics, result.other, result.languages)
        confidence = None if result.status == "skipped" else result.confidence
        return Outcome(result.status, result.algorithm, result.reason, top, confidence=confidence).with_gap(hits.gap)

    def ranked_keys(
        self, hits: Given, query: str, settings: Settings, deadline: float, count: int
    ) -> tuple[Outcome, Sequence[Key]]:
        """How the work ended, and the candidates for `_topics.all`, best first."""
        if _lack_text(hits):
            return Outcome("skipped", settings.algorithm, _NO_TEXT).with_gap(hits.gap), ()
        options = library_options(settings)
        found = self.compute(clustering.ranked_keys, hits, query, count=count, deadline=deadline, **options)
        outcome = Outcome("complete", settings.algorithm, confidence=0.0)
        if found.is_late:
            outcome = replace(outcome, status="capped", reason=_OUT_OF_TIME)
        return outcome.with_gap(hits.gap), found.value

    def background(self, hits: Given, settings: Settings, deadline: float) -> Background:
        """The hits, read for `telling_phrases`. It is too large for the cache."""
        options = {name: getattr(settings, name) for name in ("budget", "language", "model")}
        task = partial(read_background, hits.texts, deadline=deadline, **options)
        return process.run(task, start_by=deadline - _LAST_START * settings.budget)

    def telling_phrases(
        self, hits: Given, others: Background | tuple[()], query: str, settings: Settings, deadline: float, count: int
    ) -> Outcome:
        """An outcome with the scores of the candidates for `significant_terms`, best first."""
        if _lack_text(hits):
            return Outcome("skipped", settings.algorithm, _NO_TEXT).with_gap(hits.gap)
        options = {name: value for name, value in library_options(settings).items() if name != "algorithm"}
        # The last panel of a dashboard starts late, but its sample is small.
        last_start = min(_LAST_START, _SECONDS_FOR_A_HIT * len(hits.ids) / settings.budget)
        found = self.compute(
            clustering.telling_phrases,
            hits,
            others,
            query,
            count=count,
            deadline=deadline,
            last_start=last_start,
            **options,
        )
        if found.is_late:
            raise TopicsError("failed", _OUT_OF_TIME, Unresolved.LATE)
        return Outcome("complete", settings.algorithm, significance=Significance(found.value)).with_gap(hits.gap)

    def compute(
        self,
        function: Callable[..., T],
        hits: Given,
        *arguments: object,
        deadline: float,
        last_start: float = _LAST_START,
        **options: Any,
    ) -> Computed[T]:
        """The result of `function(hits.texts, *arguments, deadline=deadline, **options)`, or the cached one.

        It runs in the clustering process, so it must be a module's function, and its result must be picklable. That
        result is shared, so do not change it. The other arguments need a `digest` or a `repr` that tells them apart,
        and `options` must hold the `budget`. A late result is not cached.
        """
        # The key is the hits themselves, so only a caller who has just read the same hits gets the same result.
        named = {name: _for_a_key(value) for name, value in options.items()}
        question = [function.__module__, function.__name__, hits.digest, list(map(_for_a_key, arguments)), named]
        key = hashlib.sha256(ascii(question).encode()).digest()
        call = partial(function, hits.texts, *arguments, deadline=deadline, **options)
        task = partial(_timed, call, deadline, len(hits.ids))
        result = "hit"

        def run() -> Computed[T]:
            nonlocal result
            computed = process.run(task, start_by=deadline - last_start * options["budget"])
            metrics.STAGE.labels("cluster").observe(computed.seconds)
            result = "miss"
            return computed

        computed = self._cache.answer(EVERYONE, key, run, deadline, late=process.shed_as_late)
        metrics.CACHE.labels(result).inc()
        return computed


def _timed(task: Callable[[], T], deadline: float, hits: int) -> Computed[T]:
    started = time.monotonic()
    value = task()
    ended = time.monotonic()
    return Computed(value, ended > deadline, ended - started, hits)


def _for_a_key(argument: object) -> object:
    return argument.digest if isinstance(argument, Background | Profile | Vocabulary) else argument


def _lack_text(hits: Given) -> bool:
    return bool(hits.ids) and not any(text.title or text.snippet for text in hits.texts)
