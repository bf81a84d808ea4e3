"""What one job on a large sample has to work with."""

from collections.abc import Sequence
from dataclasses import dataclass

from clustering.background import Background
from sidecar.config.settings import Settings
from sidecar.outcome import Outcome
from sidecar.search.window import Window
from sidecar.topics.all_matches import positions
from sidecar.topics.all_matches.choice import works_as_phrase
from sidecar.topics.fields import Types
from sidecar.topics.hits import Given
from sidecar.topics.large_sample.counts import Counter
from sidecar.topics.large_sample.sampling import LargeSampler

MOST_CANDIDATES = 100


@dataclass(frozen=True)
class Work:
    sampler: LargeSampler
    counter: Counter

    @property
    def settings(self) -> Settings:
        return self.sampler.job.settings

    @property
    def deadline(self) -> float:
        return self.sampler.job.deadline

    def telling_phrases(
        self, window: Window, hits: Given, others: Background | tuple[()] = (), count: int = MOST_CANDIDATES
    ) -> Outcome:
        words = window.text.words if window.options.query is None else window.options.query
        return self.sampler.clusterer.telling_phrases(hits, others, words, self.settings, self.deadline, count)

    def usable(self, window: Window, keys: Sequence[str]) -> list[str]:
        """The keys that the index can find as phrases."""
        plain = (key for key in keys if key in self.settings.vocabulary or works_as_phrase(key.replace("_", "")))
        return positions.cheap(plain, self._types(window), self.counter.phrases)

    def needs_words(self, window: Window) -> bool:
        """Whether the index can find only single words."""
        return bool(positions.only_for_words(self._types(window), self.counter.phrases.fields))

    def _types(self, window: Window) -> Types:
        sampler = self.sampler
        return sampler.fetcher.lookups.types(sampler.call, window, sampler.scope.indices, self.deadline)
