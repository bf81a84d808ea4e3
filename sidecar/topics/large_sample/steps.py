"""Begins the two kinds of work on a large sample."""

from dataclasses import dataclass, field, replace

from clustering.logs import patterns
from sidecar.outcome import Outcome
from sidecar.proxy.call import Call
from sidecar.proxy.upstream import Upstream
from sidecar.search.window import Window
from sidecar.topics.admission.job import Job
from sidecar.topics.all_matches.scope import Scope
from sidecar.topics.all_matches.trial import NO_TEXT_FIELD
from sidecar.topics.clusterer import Clusterer, count_profile
from sidecar.topics.hits import Given
from sidecar.topics.large_sample import log_keys, rising
from sidecar.topics.large_sample.counts import Counter
from sidecar.topics.large_sample.panels import Panel, Panels
from sidecar.topics.large_sample.rising import Comparison
from sidecar.topics.large_sample.sampling import LargeSampler, SharedReads, with_sample_size
from sidecar.topics.large_sample.work import Work
from sidecar.topics.snippets.fetch import Fetcher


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
        return rising.find(self._work(call, scope, job, panel), comparison)

    def find_log_keys(self, call: Call, window: Window, scope: Scope, hits: Given, job: Job) -> Outcome | None:
        """A key for each kind of line. None if the `hits` of the window are no log lines, or have no kinds to offer."""
        if not patterns.are_log_lines(hits.texts):
            return None
        window = replace(window, params=window.params_with(job.settings.preference))
        job = replace(job, settings=with_sample_size(job.settings))
        return log_keys.find(self._work(call, scope, job, Panel(None, job.started)), window, hits)

    def _work(self, call: Call, scope: Scope, job: Job, panel: Panel) -> Work:
        sampler = LargeSampler(self.fetcher, self.clusterer, self.shared, call, scope, job, panel)
        return Work(sampler, Counter(self.upstream, call, scope.phrases, job.deadline))
