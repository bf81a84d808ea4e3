"""From a window to its keys: draw a large sample, take phrases from it, have the cluster count them, and choose."""

import math
import time
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cache

from clustering.background import Background
from clustering.text import abbreviations
from sidecar.config.settings import Settings
from sidecar.facet import lucene
from sidecar.facet.queries import MOST_CLAUSES
from sidecar.facet.source import Contrast
from sidecar.outcome import Counts, Keys, Outcome, Significance
from sidecar.proxy.call import Call
from sidecar.proxy.upstream import Upstream
from sidecar.search.window import Window
from sidecar.topics.admission.job import Job, in_the_cluster
from sidecar.topics.all_matches import positions
from sidecar.topics.all_matches.choice import works_as_phrase
from sidecar.topics.all_matches.scope import Scope
from sidecar.topics.all_matches.trial import NO_KEY_IS_FOUND, NO_TEXT_FIELD
from sidecar.topics.clusterer import Clusterer, count_profile
from sidecar.topics.hits import Fetched, Given
from sidecar.topics.large_sample import events, kinds, patterns, rises
from sidecar.topics.large_sample.counts import MANY, Counter
from sidecar.topics.large_sample.panels import Panel, Panels
from sidecar.topics.large_sample.rises import Rise
from sidecar.topics.large_sample.sampling import FULL_SIZE, LargeSampler, SharedReads, with_sample_size
from sidecar.topics.large_sample.texts import SampleTexts
from sidecar.topics.snippets.fetch import Fetcher
from sidecar.wire import jsontext

_MOST_CANDIDATES, _FEWEST_CANDIDATES = 100, 25
_SECONDS_FOR_ALL_CANDIDATES = 0.8  # to find them and count them
_COUNTS_IN_A_SECOND = 2500  # of the budget. To count one candidate on one shard is one
_COUNTED_AMONG_MANY = 30  # candidates, if the background is large
_DRAWN_FROM = 200_000  # documents of the background, on each shard. To shuffle all of a large index takes seconds
_MOST_RISING = 40
_MOST_KINDS = 40
_RARE, _NEARLY_ALL = 0.003, 0.88  # shares of a sample of log lines
_FIRST_PAGE = 10  # keys, which a facet shows by default

_HURRIED = "fewer phrases were tried, to fit the budget, so rare keys may be missing"
_NO_HITS = Given((), ())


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
        """Every count then goes to the same copies of the shards."""
        params = {
            name: value for name, value in self.matches.params_with(settings.preference).items() if name == "preference"
        }
        matches, background = (replace(one, params={**one.params, **params}) for one in (self.matches, self.background))
        return replace(self, matches=matches, background=background)


@dataclass(frozen=True)
class LargeSampleSteps:
    upstream: Upstream
    fetcher: Fetcher
    clusterer: Clusterer
    shared: SharedReads = field(default_factory=SharedReads)
    panels: Panels = field(default_factory=Panels)

    def find_rises(self, call: Call, comparison: Comparison, scope: Scope, panel: Panel, job: Job) -> Outcome:
        """The keys of `significant_terms`, with their counts in the background."""
        count_profile(job.settings)
        if not scope.phrases.groups:
            return Outcome("skipped", job.settings.algorithm, NO_TEXT_FIELD)
        return _Work(self, call, scope, job, panel).rising_keys(comparison)

    def find_log_keys(self, call: Call, window: Window, scope: Scope, hits: Given, job: Job) -> Outcome | None:
        """A key for each kind of line. None if the `hits` of the window are no log lines, or have no kinds to offer."""
        if not patterns.are_log_lines(hits.texts):
            return None
        window = replace(window, params=window.params_with(job.settings.preference))
        job = replace(job, settings=with_sample_size(job.settings))
        return _Work(self, call, scope, job, Panel(None, job.started)).log_keys(window, hits)


class _Work:
    """The steps of one job."""

    def __init__(self, steps: LargeSampleSteps, call: Call, scope: Scope, job: Job, panel: Panel) -> None:
        self._steps, self._call, self._scope, self._job, self._settings = steps, call, scope, job, job.settings
        self._sampler = LargeSampler(steps.fetcher, steps.clusterer, steps.shared, call, scope, job, panel)
        self._counter = Counter(steps.upstream, call, scope.phrases, job.deadline)

    def log_keys(self, window: Window, top_hits: Given) -> Outcome | None:
        has_weak_hits = any(hit.weak for hit in top_hits.texts)  # then most matches are not what was searched for
        sample = top_hits if has_weak_hits else self._sampler.take(window, self._settings.window)
        size, counts = len(sample.ids), self._kinds(window, sample, _NO_HITS)
        fit = [key for key, count in counts.items() if max(2, _RARE * size) <= count <= _NEARLY_ALL * size]
        if not fit:
            return None
        fit.sort(key=lambda key: (key not in self._settings.vocabulary, -counts[key]))
        shares = [counts[key] / size for key in fit]
        keys = Keys(tuple(fit), cover=min(1.0, sum(shares[:_FIRST_PAGE])), largest=max(shares))
        return Outcome("capped" if sample.gap else "complete", self._settings.algorithm, sample.gap, keys=keys)

    def rising_keys(self, comparison: Comparison) -> Outcome:
        sampler, background = self._sampler, comparison.background
        sample = sampler.take(comparison.matches, sampler.fitted(sampler.size, background))
        usual = sampler.take_background(replace(background, body={**background.body, "terminate_after": _DRAWN_FROM}))
        sample = sampler.trimmed(sample)
        no_matches = _no_matches(usual, sample)
        others = _only(usual, no_matches[: sampler.size])

        comparison = comparison.as_asked_of(self._settings)
        if patterns.are_log_lines([*sample.texts[:50], *others.texts[:50]] if others.ids else sample.texts):
            found = self._rising_kinds(comparison, sample, others)
        else:
            found = self._rising_phrases(comparison, sample, sampler.read_once(usual).only(no_matches))
        return replace(found, status="capped", reason=sample.gap) if sample.gap and found.status != "skipped" else found

    def _rising_kinds(self, comparison: Comparison, sample: Fetched, others: Given) -> Outcome:
        """Every line counts, though it repeats another, and each kind is an event of its own."""
        in_parts = comparison.contrast.in_many_buckets
        in_sample = self._kinds(comparison.matches, sample, _NO_HITS if in_parts else others)
        scores = dict.fromkeys(_wanted(list(in_sample), comparison.contrast), 1.0)
        in_matches, in_background, shared = self._count(comparison, scores, sample, in_sample.__getitem__)
        test = rises.Test(in_matches.size, in_background.size, shared, rises.KINDS_OF_LINE)
        ranked = sorted(test.rises(scores, in_matches, in_background), key=lambda one: -one.evidence)
        return self._outcome([one.key for one in ranked if one.is_real or in_parts], in_background)

    def _rising_phrases(self, comparison: Comparison, sample: Fetched, others: Background) -> Outcome:
        texts = SampleTexts(sample.texts)
        read = _only(sample, sorted(set(texts.originals)))
        share_in_time = min(1, (self._job.deadline - time.monotonic()) / _SECONDS_FOR_ALL_CANDIDATES)
        found = self._telling_phrases(comparison.matches, read, others, self._candidates(sample, share_in_time))
        if found.status == "skipped":
            return found
        usable = self._usable(comparison.matches, list(found.significance.scores))
        keys = [key for key in _wanted(usable, comparison.contrast) if not texts.is_signature(key)]
        scores = {key: found.significance.scores[key] for key in keys}

        @cache
        def holders(key: str) -> frozenset[int]:
            return texts.holders(self._settings.vocabulary.get(key) or abbreviations.phrases_of(key))

        in_matches, in_background, shared = self._count(comparison, scores, sample, lambda key: len(holders(key)))
        if keys and not any(in_matches.counts.values()):
            return Outcome("skipped", self._settings.algorithm, NO_KEY_IS_FOUND)
        # A small sample finds the luckiest phrase less often, but what it finds is tested on all the matches.
        phrases = texts.phrases_in(min(in_matches.size, FULL_SIZE))
        tried = rises.testable(phrases, in_matches.size, in_background.size - shared or in_background.size)
        test = rises.Test(in_matches.size, in_background.size, shared, tried)

        def as_sampled(rise: Rise, its_holders: frozenset[int]) -> Rise:
            originals = rise.without(texts.share_of_copies(its_holders))
            return replace(originals, holders=its_holders, is_routine=texts.are_mostly_figures(its_holders))

        in_parts = comparison.contrast.in_many_buckets
        risen = [one for one in test.rises(scores, in_matches, in_background) if one.is_steep or in_parts]
        counted = [as_sampled(one, holders(one.key)) for one in risen]
        has_time = share_in_time == 1 and not sample.gap
        for group, count, bg_count in self._count_groups(comparison, rises.groups_to_test(counted) if has_time else ()):
            together = as_sampled(test.rise("", 0, count, bg_count), group[0].holders)
            if rises.rose_together(together):
                counted = [replace(one, group_ratio=together.ratio) if one in group else one for one in counted]
        chosen = events.names(counted)
        if in_parts:
            chosen = events.with_the_rest(chosen, counted)
        outcome = self._outcome(chosen, in_background)
        return outcome if share_in_time == 1 else replace(outcome, status="capped", reason=_HURRIED)

    def _outcome(self, keys: Sequence[str], in_background: Counts) -> Outcome:
        offered = tuple(keys[:_MOST_RISING])
        significance = Significance(background=in_background.of(offered))
        return Outcome("complete", self._settings.algorithm, keys=Keys(offered), significance=significance)

    def _kinds(self, window: Window, sample: Given, others: Given) -> dict[str, int]:
        """The keys of the sample's kinds of line, and the vocabulary's names, each with its count in the sample."""
        vocabulary, is_allowed = self._settings.vocabulary, kinds.allowed_by(self._settings)
        phrases = self._telling_phrases(window, sample).significance.scores if vocabulary else {}
        names = self._usable(window, [key for key in phrases if key in vocabulary])
        renamed = [f" {phrase.casefold()} " for name in names for phrase in vocabulary[name]]
        needs_words = self._needs_words(window)

        found = kinds.find(
            [patterns.line_of(hit) for hit in sample.texts if not hit.weak],
            [patterns.line_of(hit) for hit in others.texts],
            _MOST_KINDS,
            lambda key: is_allowed(key) and (not needs_words or positions.is_one_word(key)),
        )
        found = [one for one in found if not any(phrase in f" {one.best_key.casefold()} " for phrase in renamed)]
        to_try = list(dict.fromkeys([*names, *(key for kind in found for key in kind.keys)]))
        if not to_try:
            return {}
        with in_the_cluster():
            counts = self._counter.count_in(window, sample.ids, to_try).counts
        keys = {key.casefold(): key for kind in found if (key := kind.key_by(counts))}
        return {key: counts[key] for key in (*names, *keys.values())}

    def _candidates(self, sample: Fetched, share_in_time: float) -> int:
        """How many phrases to try. A small sample has fewer that stand out, and all panels share the cluster."""
        wanted = _MOST_CANDIDATES * min(share_in_time, math.sqrt(self._sampler.size / FULL_SIZE))
        affordable = _COUNTS_IN_A_SECOND * self._settings.budget / (self._sampler.panel.at_once * sample.shards)
        return max(_FEWEST_CANDIDATES, round(min(wanted, affordable)))

    def _telling_phrases(
        self, window: Window, hits: Given, others: Background | tuple[()] = (), count: int = _MOST_CANDIDATES
    ) -> Outcome:
        words = window.text.words if window.options.query is None else window.options.query
        return self._steps.clusterer.telling_phrases(hits, others, words, self._settings, self._job.deadline, count)

    def _usable(self, window: Window, keys: Sequence[str]) -> list[str]:
        """The keys that the index can find as phrases."""
        types = self._steps.fetcher.lookups.types(self._call, window, self._scope.indices, self._job.deadline)
        plain = (key for key in keys if key in self._settings.vocabulary or works_as_phrase(key.replace("_", "")))
        return positions.cheap(plain, types, self._scope.phrases)

    def _needs_words(self, window: Window) -> bool:
        types = self._steps.fetcher.lookups.types(self._call, window, self._scope.indices, self._job.deadline)
        return bool(positions.only_for_words(types, self._scope.phrases.fields))

    def _count(
        self, comparison: Comparison, scores: Mapping[str, float], sample: Given, count_in_sample: Callable[[str], int]
    ) -> tuple[Counts, Counts, int]:
        """Exact counts in the matches and the background, and how many matches the background has.

        In a large background, only the keys that are likeliest to have risen are counted.
        """
        keys, background = list(scores), comparison.background
        with in_the_cluster():
            in_background = self._counter.count_first(background, keys)
            if in_background.size >= MANY:
                in_sample = Counts(len(sample.ids), {key: count_in_sample(key) for key in keys})
                test = rises.Test(in_sample.size, in_background.size, 0, rises.KINDS_OF_LINE)
                keys = rises.likeliest(test.rises(scores, in_sample, in_background), _COUNTED_AMONG_MANY)
                in_background = self._counter.count_all(background, keys)
            in_matches, shared = self._counter.count(comparison.matches, keys, background.body.get("query"))
        return in_matches, in_background, shared

    def _count_groups(
        self, comparison: Comparison, groups: Sequence[Sequence[Rise]]
    ) -> list[tuple[Sequence[Rise], int, int]]:
        """Each group, with how many documents of the matches and of the background hold two of its keys."""
        keys = [[one.key for one in group] for group in groups]
        while sum(self._scope.phrases.clauses(key) for group in keys for key in group) > MOST_CLAUSES:
            keys.pop()
        if not keys:
            return []
        with in_the_cluster():
            in_matches = self._counter.count_together(comparison.matches, keys)
            in_background = self._counter.count_together(comparison.background, keys)
        return list(zip(groups, in_matches, in_background, strict=False))


def _wanted(keys: Sequence[str], contrast: Contrast) -> list[str]:
    return list(keys if contrast.pattern is None else filter(lucene.matcher(contrast.pattern), keys))


def _no_matches(usual: Given, sample: Fetched) -> list[int]:
    """The positions of those hits in a sample of the background that are known to be no matches.

    Both samples are drawn in the same random order. So up to the last match that was drawn, every match is known.
    """
    drawn = set(sample.ids)
    runs_out = sample.ids and not sample.is_every_match and sample.ids[-1] in usual.ids
    known = usual.ids[: usual.ids.index(sample.ids[-1])] if runs_out else usual.ids
    return [at for at, hit in enumerate(known) if hit not in drawn]


def _only(hits: Given, kept: Sequence[int]) -> Given:
    return Given([hits.ids[at] for at in kept], [hits.texts[at] for at in kept])
