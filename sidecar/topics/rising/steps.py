"""From two windows to the keys that rose: sample both, take the phrases that differ, count those, and choose."""

from dataclasses import dataclass, replace

from clustering import MAX_CHARS
from sidecar import jsontext
from sidecar.facet import lucene
from sidecar.facet.source import Contrast
from sidecar.outcome import Keys, Outcome
from sidecar.proxy.call import Call
from sidecar.proxy.upstream import Upstream
from sidecar.search.text import Text
from sidecar.search.window import Window
from sidecar.settings import Settings
from sidecar.topics.admission.job import Job, in_the_cluster
from sidecar.topics.all_matches.choice import works_as_phrase
from sidecar.topics.all_matches.sample import shuffled
from sidecar.topics.all_matches.scope import Scope
from sidecar.topics.clusterer import Clusterer
from sidecar.topics.hits import Fetched, Given
from sidecar.topics.rising import choice
from sidecar.topics.rising.counts import Counter
from sidecar.topics.snippets.fetch import Fetcher

_SAMPLE = 1000  # a subject with 2% of the matches then has 20 of the sample
_CANDIDATES = 100
_DRAWN_FROM = 200_000  # documents of the background, on each shard. To shuffle all of a large index takes seconds


@dataclass(frozen=True)
class Comparison:
    matches: Window
    background: Window
    contrast: Contrast

    @property
    def key(self) -> bytes:
        wishes = jsontext.dumps([self.contrast.in_many_buckets, self.contrast.pattern])
        return self.matches.key + self.background.key + wishes

    def as_asked_of(self, settings: Settings) -> "Comparison":
        """Every call goes to the same copies of the shards."""
        params = {
            name: value for name, value in self.matches.params_with(settings.preference).items() if name == "preference"
        }
        matches, background = (replace(one, params={**one.params, **params}) for one in (self.matches, self.background))
        return replace(self, matches=matches, background=background)


def with_sample_size(settings: Settings) -> Settings:
    return settings.model_copy(update={"window": min(max(settings.window, _SAMPLE), settings.max_window)})


@dataclass(frozen=True)
class RisingSteps:
    upstream: Upstream
    fetcher: Fetcher
    clusterer: Clusterer

    def find_keys(self, call: Call, comparison: Comparison, scope: Scope, job: Job) -> Outcome:
        settings, contrast = job.settings, comparison.contrast
        comparison = comparison.as_asked_of(settings)
        matches, background = comparison.matches, comparison.background
        if not scope.phrases.groups:
            return Outcome("skipped", settings.algorithm, "the indices have no text field to search")

        capped = replace(background, body={**background.body, "terminate_after": _DRAWN_FROM})
        hits, usual = (self._sample(call, window, scope, job) for window in (matches, capped))
        # Both are drawn in the same random order, so this leaves out all the matches that the second has.
        others = _without(usual, hits)
        words = matches.text.words if matches.options.query is None else matches.options.query
        found = self.clusterer.telling_phrases(hits, others, words, settings, job.deadline, _CANDIDATES)
        is_wanted = bool if contrast.pattern is None else lucene.matcher(contrast.pattern)
        merits = {
            key: merit
            for key, merit in found.merits.items()
            if is_wanted(key) and (key in settings.vocabulary or works_as_phrase(key))
        }

        counter = Counter(self.upstream, call, scope.phrases, job.deadline)
        with in_the_cluster():
            in_matches, shared = counter.count_beside(matches, list(merits), background.body.get("query"))
        if merits and not any(in_matches.counts.values()):
            return Outcome("skipped", settings.algorithm, "the fields cannot be searched for the phrases in their text")
        with in_the_cluster():
            in_background = counter.count(background, list(merits))
        rises = choice.ranked(merits, in_matches, in_background, shared, fill=contrast.in_many_buckets)
        keys = [one.key for one in rises]
        if len(keys) > 1:
            with in_the_cluster():
                keys = choice.distinct(rises, counter.overlaps(matches, hits.ids, keys))
        return replace(found, keys=Keys(tuple(keys)), merits={}, background=in_background.of(keys))

    def _sample(self, call: Call, window: Window, scope: Scope, job: Job) -> Fetched:
        """The start of each text, whatever was searched for, so that both samples are read alike."""
        names = tuple(dict.fromkeys(name for group in scope.phrases.groups for name in group.names))
        with in_the_cluster():
            sample = replace(shuffled(window), text=Text())
            settings = job.settings.model_copy(update={"fields": job.settings.fields or names})
            return self.fetcher.fetch(call, sample, scope.indices, settings, job.deadline, MAX_CHARS)


def _without(hits: Given, others: Given) -> Given:
    left_out = set(others.ids)
    kept = {hit: text for hit, text in zip(hits.ids, hits.texts, strict=True) if hit not in left_out}
    return Given(list(kept), list(kept.values()))
