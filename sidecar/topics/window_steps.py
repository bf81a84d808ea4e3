"""The steps from a window to its outcome: fetch, cluster, and match the selected keys that are not topics."""

import contextlib
import time
from collections.abc import Iterator
from dataclasses import dataclass, replace

import clustering
from sidecar import metrics
from sidecar.outcome import Keys, Outcome, Trouble, Unresolved
from sidecar.proxy.call import Call
from sidecar.proxy.upstream import Upstream
from sidecar.search.window import Window
from sidecar.settings import Settings
from sidecar.topics.all_matches import choice, sample, trial
from sidecar.topics.all_matches.scope import Scope
from sidecar.topics.breaker import Breaker
from sidecar.topics.clusterer import Clusterer
from sidecar.topics.fetch import Fetcher
from sidecar.topics.hits import Fetched, Given
from sidecar.topics.own_calls import Rejected
from sidecar.topics.queue import shed

_OVERLOADED = (429, 502, 503, 504)


@dataclass(frozen=True)
class Job:
    settings: Settings
    started: float
    urgent: bool  # a topic was selected

    @property
    def deadline(self) -> float:
        """When the work stops."""
        return self.started + 0.8 * self.settings.budget

    @property
    def give_up(self) -> float:
        """When the request stops waiting for it. The rest of the budget is for writing the reply."""
        return self.started + 0.9 * self.settings.budget


class WindowSteps:
    def __init__(self, settings: Settings, upstream: Upstream) -> None:
        self._settings = settings
        self._fetcher = Fetcher(upstream)
        self.lookups = self._fetcher.lookups
        self._upstream = upstream
        self._clusterer = Clusterer(settings.cache)
        self._breaker = Breaker()

    def find(self, call: Call, window: Window, selected: set[str], job: Job) -> Outcome:
        with self._behind_the_breaker(job):
            indices = self._fetcher.lookups.indices(call, window, job.deadline)
            scoped = self._settings.for_indices(indices)
            if scoped is None:
                raise Trouble("skipped", "the search is outside the setting `indices`", Unresolved.OUTSIDE)
            job = replace(job, settings=window.options.over(scoped))
            fetched = self._fetcher.fetch(call, window, indices, job.settings, job.deadline)
        outcome = self.cluster(fetched, fetched.words, job)
        described = {}
        for key in selected:
            if outcome.members_of(key) is None:
                if time.monotonic() > job.give_up:
                    raise Trouble("failed", "the selected keys were not matched within the budget", Unresolved.LATE)
                described[key] = clustering.matching(fetched.texts, key, fetched.words, language=job.settings.language)
        return replace(outcome, described=described, indices=indices)

    def find_keys(self, call: Call, window: Window, scope: Scope, job: Job) -> Outcome:
        """For `_topics.all`: fetch a mixed window, take phrases from it, try them on the matches, and keep the best."""
        settings = job.settings
        window = replace(window, params=window.params_with(settings.preference))

        def fetch(part: Window, size: int) -> Fetched:
            sized = settings.model_copy(update={"window": size})
            return self._fetcher.fetch(call, part, scope.indices, sized, job.deadline)

        if not scope.phrases.groups:
            return Outcome("skipped", settings.algorithm, "the indices have no text field to search")
        with self._behind_the_breaker(job):
            hits = sample.fetch_mixed(fetch, window, settings)
        found = self._clusterer.key_phrases(hits, window.words, settings, job.deadline, choice.CANDIDATES)
        candidates = [key for key in found.keys.offered if key in settings.vocabulary or choice.works_as_phrase(key)]
        if not candidates:
            return replace(found, keys=Keys())
        with self._behind_the_breaker(job):
            least = min(len(hits.ids), settings.window)
            tried = trial.run(self._upstream, call, window, scope.phrases, candidates, least, job.deadline)
        if not any(tried.holders.values()):
            return Outcome("skipped", settings.algorithm, "the fields cannot be searched for the phrases in their text")
        return replace(found, keys=choice.choose(tried, settings.vocabulary))

    def cluster(self, hits: Fetched | Given, query: str, job: Job) -> Outcome:
        return self._clusterer.cluster(hits, query, job.settings, job.deadline, urgent=job.urgent)

    @contextlib.contextmanager
    def _behind_the_breaker(self, job: Job) -> Iterator[None]:
        allowed = job.deadline - time.monotonic()
        if allowed <= 0:
            raise shed("wait", "shed: the budget was spent before the window query began", Unresolved.LATE)
        if not job.urgent and not self._breaker.allows():
            raise shed("breaker", "shed: the cluster has been rejecting window queries, or is slow")
        try:
            with metrics.STAGE.labels("window").time():
                yield
        except Trouble as trouble:
            # Running out of a short allowance, such as a small `topics.budget`, says nothing of the cluster.
            slow = trouble.unresolved is Unresolved.LATE and allowed > self._settings.budget / 2
            if slow or (isinstance(trouble, Rejected) and trouble.cluster_status in _OVERLOADED):
                self._breaker.failed(job.started)
            raise
        self._breaker.worked()
