"""Draws a large random sample, of a size that fits the budget."""

import math
import time
from collections.abc import Hashable
from dataclasses import dataclass, replace
from functools import partial

from clustering import MAX_CHARS
from clustering.background import Background
from sidecar.config.settings import Settings
from sidecar.proxy.call import Call
from sidecar.search import retrievers
from sidecar.search.text import Text
from sidecar.search.window import Window
from sidecar.topics.admission.job import Job, deadline, in_the_cluster
from sidecar.topics.all_matches.sample import may_work_unshuffled, shuffled
from sidecar.topics.all_matches.scope import Scope
from sidecar.topics.calls.own_calls import Oversized, Rejected
from sidecar.topics.calls.window_query import NoSource
from sidecar.topics.clusterer import Clusterer
from sidecar.topics.hits import Fetched
from sidecar.topics.large_sample.panels import Panel
from sidecar.topics.memo import Memo
from sidecar.topics.snippets.fetch import Fetcher
from sidecar.topics.snippets.source_text import values_of

FULL_SIZE = 1000  # a subject with 2% of the matches then has 20 of the sample
_SMALLEST = 150  # and one with 5% has 7
_SECONDS_FOR_A_FULL_SAMPLE = 1.0  # of the budget, for the whole work on one facet
_SECONDS_AT_BEST = 0.5  # for the same, on an idle machine
_SHARED_BACKGROUND = 600  # documents. Against fewer, a small sample misses more of what rose
_SHARED_SECONDS = 5

_START_CHARS = 2 * MAX_CHARS
_MEASURED = 8  # documents, to learn how long they are
_MEASURED_BYTES = 2_000_000
_SHORT_DOCUMENT = 4000  # characters. The cluster reads all of a document to send its start


def with_sample_size(settings: Settings, facets: int = 1) -> Settings:
    """The settings with the sample's largest size as their `window`. So many `facets` share the budget."""
    return settings.model_copy(update={"window": _sample_size(settings, facets, deadline(settings, 0))})


class SharedReads:
    """What the panels of one dashboard need alike, such as the sample of their background."""

    def __init__(self) -> None:
        self.samples: Memo[Fetched] = Memo(4 * FULL_SIZE, _SHARED_SECONDS, lambda sample: len(sample.ids) + 1)
        self.backgrounds: Memo[Background] = Memo(4 * FULL_SIZE, _SHARED_SECONDS, lambda read: len(read) + 1)
        self.lengths: Memo[float] = Memo(100, _SHARED_SECONDS)


@dataclass(frozen=True)
class LargeSampler:
    """For one job."""

    fetcher: Fetcher
    clusterer: Clusterer
    shared: SharedReads
    call: Call
    scope: Scope
    job: Job
    panel: Panel

    @property
    def size(self) -> int:
        """Of the job's sample, now. It shrinks when more panels come, and somewhat as time passes."""
        seconds_left = self.job.deadline - time.monotonic()
        return min(self.job.settings.window, _sample_size(self.scope.settings, self.panel.at_once, seconds_left))

    def fitted(self, size: int, window: Window) -> int:
        """The size, or less if the window's documents are long."""
        measure = partial(self._mean_length, window)
        length = self.shared.lengths.answer(self.call, self._question(window.indices), measure, self.job.deadline)
        fitting = FULL_SIZE * math.sqrt(_SHORT_DOCUMENT / max(1, length))
        return size if fitting >= FULL_SIZE else min(size, max(round(fitting), _SMALLEST))

    def take(self, window: Window, size: int) -> Fetched:
        """The start of each text, whatever was searched for, so that all samples are read alike.

        The sample has a `gap` if it is smaller than a full one for lack of time.
        """
        seconds_left = self.job.deadline - time.monotonic()
        size = _size_in_time(size, seconds_left / _SECONDS_FOR_A_FULL_SAMPLE)
        settings = self._settings(size)

        def read(hits: Window) -> Fetched:
            with in_the_cluster():
                unsearched = replace(hits, text=Text(fields=self.scope.queried))
                return self.fetcher.fetch(
                    self.call, unsearched, self.scope.indices, settings, self.job.deadline, MAX_CHARS
                )

        try:
            sample = read(shuffled(window))
        except Rejected as error:
            if not may_work_unshuffled(window, error):
                raise
            sample = read(window)
        return replace(sample, gap=self._why_capped(sample, size))

    def trimmed(self, sample: Fetched, share_in_time: float = 1) -> Fetched:
        """The start of a sample, if more panels have come since it was drawn, or if time has run short."""
        size = _size_in_time(self.size, share_in_time)
        if len(sample.ids) <= size:
            return sample
        return replace(
            sample, ids=sample.ids[:size], texts=sample.texts[:size], is_every_match=False, gap=_cut_to(size)
        )

    def take_background(self, window: Window) -> Fetched:
        """Panels that have the same background share one sample of it, which can therefore be larger."""
        size, full_size = self.size, _full_size(self.scope.settings)
        if self.panel.shares_background:
            size = min(_SHARED_BACKGROUND, full_size) if size <= _SHARED_BACKGROUND else full_size
        size = self.fitted(size, window)
        take = partial(self.take, window, size)
        return self.shared.samples.answer(self.call, self._question((window.key, size)), take, self.job.deadline)

    def read_once(self, sample: Fetched) -> Background:
        """The words of a sample that `take_background` gave."""
        read = partial(self.clusterer.background, sample, self.job.settings, self.job.deadline)
        question = self._question((sample.digest, self.job.settings.language))
        return self.shared.backgrounds.answer(self.call, question, read, self.job.deadline)

    def _why_capped(self, sample: Fetched, size: int) -> str | None:
        full_size = _full_size(self.scope.settings)
        if sample.gap or sample.is_every_match or not len(sample.ids) == size < full_size:
            return sample.gap
        return _cut_to(size)

    def _mean_length(self, window: Window) -> float:
        """Of the first few matches' text. 0 if the cluster does not give it."""
        window = replace(window, body=retrievers.with_a_query(window.body))
        query = self.fetcher.query(self.call, window, self.scope.indices, self._settings(_MEASURED), self.job.deadline)
        try:
            with in_the_cluster():
                hits = query.top({"fields": list(self.scope.phrases.fields)}, _MEASURED_BYTES).hits.values()
        except Oversized:
            return _MEASURED_BYTES / _MEASURED
        except NoSource:
            return 0
        chars = sum(len(value) for hit in hits for values in values_of(hit, "fields").values() for value in values)
        return chars / max(1, len(hits))

    def _question(self, about: Hashable) -> Hashable:
        return self.panel.since, self.scope.key, about

    def _settings(self, size: int) -> Settings:
        """Only the start of each text is wanted, so the highlighter need not analyse the rest."""
        reach = min(self.job.settings.highlight_chars, _START_CHARS)
        return self.job.settings.model_copy(update={"window": size, "highlight_chars": reach})


def _sample_size(settings: Settings, facets: int, seconds_left: float) -> int:
    """A facet's part of what the budget affords. It is more while much time is left, as on a fast machine."""
    full_samples = max(settings.budget / _SECONDS_FOR_A_FULL_SAMPLE, seconds_left / _SECONDS_AT_BEST)
    share = min(1, full_samples / facets)
    return min(max(round(share * _full_size(settings)), _SMALLEST), settings.max_window)


def _size_in_time(size: int, share: float) -> int:
    """The size, or less if only a `share` is left of the time that a full sample needs.

    It falls faster than the time, as some costs do not fall with the size.
    """
    return size if share >= 1 else min(size, max(round(FULL_SIZE * share**2), _SMALLEST))


def _cut_to(size: int) -> str:
    return f"the sample was cut to {size} documents to fit the budget, so rare keys may be missing"


def _full_size(settings: Settings) -> int:
    return min(max(settings.window, FULL_SIZE), settings.max_window)
