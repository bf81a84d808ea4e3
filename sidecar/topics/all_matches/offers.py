"""Gets the keys of each facet on `_topics.all`: from the scheduler, or from the request itself."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from functools import cache, partial
from typing import TypeVar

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
from sidecar.topics.large_sample.sampling import with_sample_size
from sidecar.topics.large_sample.steps import Comparison
from sidecar.topics.scheduler import Scheduler

Awaited = Callable[[], Outcome]  # waits no longer than the budget, and never raises
Of = TypeVar("Of", Window, Comparison)  # what keys are chosen from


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
        steps = self.scheduler.steps
        if comparison:
            return self._once("rising", steps.large_sample.find_rises, comparison, scope)
        return self._once("keys", steps.find_keys, matches, scope)

    def _once(self, kind: str, find: Callable[[Call, Of, Scope, Job], Outcome], of: Of, scope: Scope) -> Awaited:
        question = kind.encode() + of.key + scope.key
        if question not in self._begun:
            settings = scope.settings if kind == "keys" else with_sample_size(scope.settings, self.rising_facets)
            job = Job(settings, self.started, urgent=False, callers={self.started: self.call})
            task = partial(find, self.call, of, scope)
            pending = self.scheduler.start_keys(self.call, question, kind, scope.indices, job, task)
            self._begun[question] = cache(pending.outcome)
        return self._begun[question]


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
