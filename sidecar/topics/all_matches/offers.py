"""Gets the keys of each facet on `_topics.all`: from the scheduler, or from the request itself."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from functools import cache, partial

from sidecar.config.settings import Settings
from sidecar.facet.resolution import Resolution
from sidecar.facet.rewrite import rewrite
from sidecar.facet.source import Source
from sidecar.outcome import Counts, Outcome, Significance
from sidecar.proxy.call import Call
from sidecar.search.request import Search
from sidecar.search.window import Window, all_matches_of
from sidecar.threads import Helpers
from sidecar.topics.admission.job import Job, deadline
from sidecar.topics.all_matches.scope import Scope
from sidecar.topics.large_sample.counts import Counter
from sidecar.topics.large_sample.panels import Panel
from sidecar.topics.large_sample.rising import Comparison
from sidecar.topics.large_sample.sampling import with_sample_size
from sidecar.topics.scheduler import Pending, Scheduler

Awaited = Callable[[], Outcome]  # waits no longer than the budget, and never raises


@dataclass(frozen=True)
class Offers:
    """For one request. Its facets, and the items of an `_msearch`, share their keys if they have the same window."""

    scheduler: Scheduler
    helpers: Helpers
    call: Call
    started: float
    rising_facets: int  # they share the budget
    _begun: dict[bytes, Awaited] = field(default_factory=dict)

    def start(self, source: Source, scope: Scope, so_far: Resolution) -> Awaited:
        """`so_far` can put the search's selections as queries."""
        search, contrast = so_far.plan.search, source.contrast
        matches = _window(source.matches(search), so_far)
        comparison = Comparison(matches, _window(contrast.background(search), so_far), contrast) if contrast else None
        withheld = so_far.plan.withheld
        chosen = (lambda: withheld) if withheld else self._chosen(source, scope, matches, comparison)
        assert so_far.all_matches
        given = sorted({*so_far.all_matches.ticked, *(source.listed or ())})
        if not (comparison and given):
            return chosen
        # These keys are never shed, so their background is counted outside the scheduler. That begins at once, as
        # waiting for another facet's keys may use up the budget.
        counter = Counter(self.scheduler.upstream, self.call, scope.phrases, deadline(scope.settings, self.started))
        counted = self.helpers.begin(partial(counter.count_all, comparison.background, given))
        return cache(partial(_with_counts, chosen, counted, scope))

    def _chosen(self, source: Source, scope: Scope, matches: Window, comparison: Comparison | None) -> Awaited:
        if source.listed is not None:
            return lambda: Outcome("complete", scope.settings.algorithm)
        question = (b"rising" + comparison.key if comparison else b"keys" + matches.key) + scope.key
        if question not in self._begun:
            if comparison:
                pending = self._start_rising(question, comparison, scope)
            else:
                pending = self._start_keys(question, matches, scope)
            self._begun[question] = cache(pending.outcome)
        return self._begun[question]

    def _start_keys(self, question: bytes, matches: Window, scope: Scope) -> Pending:
        task = partial(self.scheduler.steps.find_keys, self.call, matches, scope)
        job = self._job(scope.settings)
        return self.scheduler.start_keys(self.call, question, "keys", scope.indices, job, task, is_needed=False)

    def _start_rising(self, question: bytes, comparison: Comparison, scope: Scope) -> Pending:
        steps = self.scheduler.steps.large_sample
        panel = Panel((self.call.identity, comparison.background.key, scope.key), self.started)
        task = partial(steps.find_rises, self.call, comparison, scope, panel)
        job = self._job(with_sample_size(scope.settings, self.rising_facets))
        # A panel of trends has nothing else to show, and mostly waits for its own dashboard's other panels.
        pending = self.scheduler.start_keys(self.call, question, "rising", scope.indices, job, task, is_needed=True)
        if pending.is_new:
            steps.panels.add(panel)
            pending.future.add_done_callback(lambda _: steps.panels.remove(panel))
        return pending

    def _job(self, settings: Settings) -> Job:
        return Job(settings, self.started, urgent=False, callers={self.started: self.call})


def _with_counts(chosen: Awaited, counted: Callable[[], Counts], scope: Scope) -> Outcome:
    try:
        fresh = counted()
    except Exception as error:
        return Outcome.of(error, scope.settings.algorithm)
    outcome = chosen()
    background = Counts(fresh.size, {**outcome.significance.background.counts, **fresh.counts})
    return replace(outcome, significance=Significance(background=background))


def _window(search: Search, so_far: Resolution) -> Window:
    assert so_far.plan.all_matches
    window = all_matches_of(search, so_far.plan.all_matches.options)
    return replace(window, body=rewrite(window.body, so_far.values))
