"""The steps from a window to its outcome: fetch, cluster, and match the selected keys that are not topics."""

import time
from dataclasses import replace
from functools import partial

import clustering
from clustering import Key, inspection
from sidecar.config.settings import Settings
from sidecar.outcome import Outcome, OutsideIndices, TopicsError, Unresolved
from sidecar.proxy.call import Call
from sidecar.proxy.upstream import Upstream
from sidecar.search.window import Window
from sidecar.topics import process
from sidecar.topics.admission.breaker import Breakers
from sidecar.topics.admission.job import Job, in_the_cluster
from sidecar.topics.all_matches import choice, positions, spellings, trial
from sidecar.topics.all_matches.sample import Sampler
from sidecar.topics.all_matches.scope import Scope
from sidecar.topics.clusterer import Clusterer, count_profile
from sidecar.topics.hits import Given
from sidecar.topics.large_sample.steps import LargeSampleSteps
from sidecar.topics.snippets.fetch import Fetcher

_HOW_TEXT_IS_READ = ("language", "model", "stop_words", "vocabulary")


class WindowSteps:
    def __init__(self, settings: Settings, upstream: Upstream) -> None:
        self._settings = settings
        self._fetcher = Fetcher(upstream)
        self.lookups = self._fetcher.lookups
        self._clusterer = Clusterer(settings.cache)
        self.breakers = Breakers(settings.budget, self.lookups.lanes)
        self.large_sample = LargeSampleSteps(upstream, self._fetcher, self._clusterer)

    def find(self, call: Call, window: Window, selected: set[str], shows_subtopics: bool, job: Job) -> Outcome:
        """For `_topics` and the `topics` key. Only that key shows subtopics, but a search may select one."""
        indices = window.indices
        if "pit" in window.body:
            with in_the_cluster():
                indices = self.lookups.indices(call, window, job.deadline)
        scoped = self._settings.for_indices(indices)
        if scoped is None:
            raise OutsideIndices
        job = replace(job, settings=window.options.over(scoped))
        count_profile(scoped)
        with self.breakers.watch("topics", indices, job), in_the_cluster():
            fetched = self._fetcher.fetch(call, window, indices, job.settings, job.deadline)
        cluster = partial(self._clusterer.cluster, fetched, fetched.words, job.settings, job.deadline)
        outcome = cluster(subtopics=shows_subtopics)
        if not shows_subtopics and any(outcome.top.members_of(key) is None for key in selected):
            outcome = cluster(subtopics=True)
        outcome = _with_advice(outcome, job.settings)
        described, reading = {}, {name: getattr(job.settings, name) for name in _HOW_TEXT_IS_READ}
        for key in selected:
            if outcome.top.members_of(key) is None:
                if time.monotonic() > job.give_up:
                    raise TopicsError("failed", "the selected keys were not matched within the budget", Unresolved.LATE)
                match = partial(clustering.matching, fetched.texts, key, fetched.words, **reading)
                described[key] = process.run(match, start_by=job.give_up)
        return replace(outcome, top=replace(outcome.top, described=described), indices=indices)

    def find_keys(self, call: Call, window: Window, scope: Scope, job: Job) -> Outcome:
        """For `_topics.all`: read a sample, take phrases from it, try them on the matches, and keep the best."""
        settings = job.settings
        count_profile(settings)
        if not scope.phrases.groups:
            return Outcome("skipped", settings.algorithm, trial.NO_TEXT_FIELD)
        with in_the_cluster():
            sample = Sampler(self._fetcher, call, scope.indices, settings, job.deadline).take(window)
            hits, types = sample.hits, self.lookups.types(call, window, scope.indices, job.deadline)
        if of_logs := self.large_sample.find_log_keys(call, window, scope, hits, job):
            return of_logs
        found, ranked = self._clusterer.ranked_keys(hits, hits.words, settings, job.deadline, choice.CANDIDATES)
        candidates = [key for key in ranked if key.label in settings.vocabulary or choice.works_as_phrase(key.label)]
        if not candidates:
            return _with_advice(found, settings)
        language = inspection.commonest_language(hits.texts, settings.language)

        def attempt(keys: list[Key]) -> tuple[list[Key], trial.Trial]:
            labels = positions.cheap([key.label for key in keys], types, scope.phrases)
            doubts = spellings.doubts([one for one in labels if one not in settings.vocabulary], hits.texts, language)
            asked = positions.cheap(spellings.to_try(labels, doubts), types, scope.phrases)
            with in_the_cluster():
                tried = trial.run(sample, scope.phrases, asked)
            return spellings.settle(keys, tried, doubts), tried

        needs_words = positions.only_for_words(types, scope.phrases.fields)
        if not needs_words:
            keys, tried = attempt(candidates)
        if needs_words or spellings.finds_no_phrases(tried):
            keys, tried = attempt(spellings.as_words(candidates, hits.words, language, settings))
        whole = {
            hit: spellings.plain_text(text)
            for hit, text in zip(hits.ids, hits.texts, strict=True)
            if hit in hits.read_whole
        }
        keys = [
            key
            for key in keys
            if key.label in settings.vocabulary
            or not spellings.selects_other_words(key.label, tried.holders[key.label], whole)
        ]
        if not any(len(tried.holders[key.label]) > 1 for key in keys):
            return Outcome("skipped", settings.algorithm, trial.NO_KEY_IS_FOUND)
        offered, confidence = choice.choose(keys, tried, settings.vocabulary)
        return replace(found, keys=offered, confidence=confidence)

    def cluster(self, hits: Given, query: str, job: Job) -> Outcome:
        return self._clusterer.cluster(hits, query, job.settings, job.deadline)


def _with_advice(outcome: Outcome, settings: Settings) -> Outcome:
    """A clustering is skipped when the hits have no text. If someone named the fields, a name is probably misspelt."""
    if outcome.status == "skipped" and settings.fields:
        return replace(outcome, reason=f"{outcome.reason}: check the names in `topics.fields` or the setting `fields`")
    return outcome
