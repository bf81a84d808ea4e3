"""From a window to its keys: draw a large sample, take phrases from it, have the cluster count them, and choose."""

from dataclasses import dataclass, replace
from functools import partial

from clustering import MAX_CHARS
from sidecar.config.settings import Settings
from sidecar.facet import lucene
from sidecar.facet.source import Contrast
from sidecar.outcome import Counts, Keys, Outcome, Significance
from sidecar.proxy.call import Call
from sidecar.proxy.upstream import Upstream
from sidecar.search.text import Text
from sidecar.search.window import Window
from sidecar.topics.admission.job import Job, in_the_cluster
from sidecar.topics.all_matches import positions
from sidecar.topics.all_matches.choice import works_as_phrase
from sidecar.topics.all_matches.sample import may_work_unshuffled, shuffled
from sidecar.topics.all_matches.scope import Scope
from sidecar.topics.all_matches.trial import NO_KEY_IS_FOUND, NO_TEXT_FIELD
from sidecar.topics.calls.own_calls import Rejected
from sidecar.topics.clusterer import Clusterer, count_profile
from sidecar.topics.hits import Fetched, Given
from sidecar.topics.large_sample import kinds, rises
from sidecar.topics.large_sample.counts import MANY, Counter
from sidecar.topics.snippets.fetch import Fetcher
from sidecar.wire import jsontext

_SAMPLE = 1000  # a subject with 2% of the matches then has 20 of the sample
_SECONDS_NEEDED = 2  # a smaller budget gets a smaller sample
_CANDIDATES = 100  # as many as the cluster's `adjacency_matrix` takes
_COUNTED_AMONG_MANY = 30  # candidates, if the background is large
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
    size = max(settings.window, round(_SAMPLE * min(1, settings.budget / _SECONDS_NEEDED)))
    return settings.model_copy(update={"window": min(size, settings.max_window)})


@dataclass(frozen=True)
class LargeSampleSteps:
    upstream: Upstream
    fetcher: Fetcher
    clusterer: Clusterer

    def find_rises(self, call: Call, comparison: Comparison, scope: Scope, job: Job) -> Outcome:
        settings, contrast = job.settings, comparison.contrast
        count_profile(settings)
        comparison = comparison.as_asked_of(settings)
        matches, background = comparison.matches, comparison.background
        if not scope.phrases.groups:
            return Outcome("skipped", settings.algorithm, NO_TEXT_FIELD)

        capped = replace(background, body={**background.body, "terminate_after": _DRAWN_FROM})
        hits, usual = (self._sample(call, window, scope, job) for window in (matches, capped))
        # Both are drawn in the same random order, so this leaves out all the matches that the second has.
        others = _without(usual, hits)
        found = self._candidates(call, matches, scope, hits, others, job)
        is_wanted = bool if contrast.pattern is None else lucene.matcher(contrast.pattern)
        scores = {key: score for key, score in found.significance.scores.items() if is_wanted(key)}

        counter = Counter(self.upstream, call, scope.phrases, job.deadline)
        rank = partial(rises.ranked, scores, least=rises.least_evidence(hits.texts))
        keys = list(scores)
        with in_the_cluster():
            held = counter.overlaps(matches, hits.ids, keys)
            if keys and not held:
                return Outcome("skipped", settings.algorithm, NO_KEY_IS_FOUND)
            in_background = counter.count_first(background, keys)
            if in_background.size >= MANY:
                in_sample = Counts(len(hits.ids), {key: held.get((key, key), 0) for key in keys})
                keys = [one.key for one in rank(in_sample, in_background, 0, fill=True)[:_COUNTED_AMONG_MANY]]
                in_background = counter.count_all(background, keys)
            in_matches, shared = counter.count(matches, keys, background.body.get("query"))
        keys = rises.distinct(rank(in_matches, in_background, shared, fill=contrast.in_many_buckets), held)
        return replace(found, keys=Keys(tuple(keys)), significance=Significance(background=in_background.of(keys)))

    def find_kinds(self, call: Call, window: Window, scope: Scope, job: Job) -> Outcome:
        window = replace(window, params=window.params_with(job.settings.preference))
        hits = self._sample(call, window, scope, job)
        found = self._candidates(call, window, scope, hits, Given((), ()), job)
        if not (keys := list(found.significance.scores)):
            return found
        with in_the_cluster():
            held = Counter(self.upstream, call, scope.phrases, job.deadline).overlaps(window, hits.ids, keys)
        pinned = [key for key in keys if key in job.settings.vocabulary]
        return replace(
            found,
            keys=kinds.choose(found.significance.scores, held, len(hits.ids), pinned),
            significance=Significance(),
        )

    def _candidates(self, call: Call, window: Window, scope: Scope, hits: Given, others: Given, job: Job) -> Outcome:
        words = window.text.words if window.options.query is None else window.options.query
        if are_log_lines := kinds.are_log_lines(hits.texts):
            hits = replace(hits, texts=list(map(kinds.without_levels, hits.texts)))
        found = self.clusterer.telling_phrases(hits, others, words, job.settings, job.deadline, _CANDIDATES)
        if are_log_lines:
            found = replace(
                found, significance=Significance(kinds.with_packages(found.significance.scores, hits.texts))
            )
        types = self.fetcher.lookups.types(call, window, scope.indices, job.deadline)
        usable = (
            key
            for key in found.significance.scores
            if key in job.settings.vocabulary or works_as_phrase(key.replace("_", ""))
        )
        keys = list(positions.cheap(usable, types, scope.phrases))[:_CANDIDATES]
        return replace(found, significance=Significance({key: found.significance.scores[key] for key in keys}))

    def _sample(self, call: Call, window: Window, scope: Scope, job: Job) -> Fetched:
        """The start of each text, whatever was searched for, so that both samples are read alike."""
        settings = job.settings.model_copy(update={"fields": job.settings.fields or scope.phrases.fields})

        def read(hits: Window) -> Fetched:
            with in_the_cluster():
                return self.fetcher.fetch(
                    call, replace(hits, text=Text()), scope.indices, settings, job.deadline, MAX_CHARS
                )

        try:
            return read(shuffled(window))
        except Rejected as error:
            if not may_work_unshuffled(window, error):
                raise
        return read(window)


def _without(hits: Given, others: Given) -> Given:
    left_out = set(others.ids)
    kept = {hit: text for hit, text in zip(hits.ids, hits.texts, strict=True) if hit not in left_out}
    return Given(list(kept), list(kept.values()))
