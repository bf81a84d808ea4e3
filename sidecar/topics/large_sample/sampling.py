"""Draws a large random sample, of a size that fits the budget."""

import math
import time
from collections.abc import Hashable
from dataclasses import dataclass, replace
from functools import partial

from clustering import MAX_CHARS
from sidecar.config.settings import Settings
from sidecar.proxy.call import Call
from sidecar.search import retrievers
from sidecar.search.text import Text
from sidecar.search.window import Window
from sidecar.topics.admission.job import Job, in_the_cluster
from sidecar.topics.all_matches.sample import may_work_unshuffled, shuffled
from sidecar.topics.all_matches.scope import Scope
from sidecar.topics.calls.own_calls import Oversized, Rejected
from sidecar.topics.calls.window_query import NoSource
from sidecar.topics.hits import Fetched
from sidecar.topics.memo import Memo
from sidecar.topics.snippets.fetch import Fetcher
from sidecar.topics.snippets.source_text import values_of

FULL_SIZE = 1000  # a subject with 2% of the matches then has 20 of the sample
_SMALLEST = 150  # and one with 5% has 7
_SECONDS_FOR_A_FULL_SAMPLE = 1.0  # of the budget, for the whole work on one facet
_SHARED_SECONDS = 5

_MEASURED = 8  # documents, to learn how long they are
_MEASURED_BYTES = 2_000_000
_SHORT_DOCUMENT = 4000  # characters. The cluster reads all of a document to send its start


def with_sample_size(settings: Settings, facets: int = 1) -> Settings:
    """The settings with the sample's size as their `window`. The `facets` of one request share its budget."""
    size = max(settings.window, FULL_SIZE) * min(1, settings.budget / facets / _SECONDS_FOR_A_FULL_SAMPLE)
    return settings.model_copy(update={"window": min(max(round(size), _SMALLEST), settings.max_window)})


class SharedReads:
    """What the facets of one request need alike, such as the sample of their background."""

    def __init__(self) -> None:
        self.samples: Memo[Fetched] = Memo(4 * FULL_SIZE, _SHARED_SECONDS, lambda sample: len(sample.ids) + 1)
        self.lengths: Memo[float] = Memo(100, _SHARED_SECONDS)


@dataclass(frozen=True)
class LargeSampler:
    """For one job."""

    fetcher: Fetcher
    shared: SharedReads
    call: Call
    scope: Scope
    job: Job

    def size_for(self, window: Window) -> int:
        """The size of the job's sample, or less if the documents are long."""
        size = self.job.settings.window
        measure = partial(self._mean_length, window)
        length = self.shared.lengths.answer(self.call, self._question(window.indices), measure, self.job.deadline)
        fitting = FULL_SIZE * math.sqrt(_SHORT_DOCUMENT / max(1, length))
        return size if fitting >= FULL_SIZE else min(size, max(round(fitting), _SMALLEST))

    def take(self, window: Window, size: int) -> Fetched:
        """The start of each text, whatever was searched for, so that all samples are read alike.

        The sample has a `gap` if it is smaller than a full one for lack of time.
        """
        seconds_left = self.job.deadline - time.monotonic()
        if seconds_left < _SECONDS_FOR_A_FULL_SAMPLE:
            size = min(size, max(round(FULL_SIZE * seconds_left**2 / _SECONDS_FOR_A_FULL_SAMPLE**2), _SMALLEST))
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

    def take_once(self, window: Window, size: int) -> Fetched:
        """The same as `take`, for a window that other facets of the request may have too."""
        take = partial(self.take, window, size)
        return self.shared.samples.answer(self.call, self._question((window.key, size)), take, self.job.deadline)

    def _why_capped(self, sample: Fetched, size: int) -> str | None:
        full_size = min(max(self.scope.settings.window, FULL_SIZE), self.scope.settings.max_window)
        if sample.gap or sample.is_every_match or not len(sample.ids) == size < full_size:
            return sample.gap
        return f"the sample was cut to {size} documents to fit the budget, so rare keys may be missing"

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
        return self.job.started, self.scope.key, about

    def _settings(self, size: int) -> Settings:
        return self.job.settings.model_copy(update={"window": size})
