"""Finds what both virtual fields hold for each search of a request, in the order in which they need each other.

A selection on `_topics.all` narrows the window of `_topics`, and a selection on either narrows the window from which
the keys of `_topics.all` are chosen. So the fields to search come first, then the top hits' topics, then the keys.
"""

import time
from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from functools import cache, partial

from sidecar.config.settings import Settings
from sidecar.facet import other_facets
from sidecar.facet.plan import Plan
from sidecar.facet.resolution import Resolution
from sidecar.facet.rewrite import rewrite
from sidecar.facet.values import AllMatches
from sidecar.outcome import Outcome
from sidecar.proxy.call import Call
from sidecar.search.selection import ALL_FIELD
from sidecar.search.window import Window
from sidecar.threads import Helpers
from sidecar.topics.admission.job import deadline
from sidecar.topics.all_matches.offers import Awaited, Offers
from sidecar.topics.all_matches.scope import Scope, look_up
from sidecar.topics.scheduler import Scheduler


class Resolver:
    def __init__(self, settings: Settings, scheduler: Scheduler) -> None:
        self._settings = settings
        self._scheduler = scheduler
        self._helpers = Helpers("lookups")

    def start(self, call: Call, plans: Sequence[Plan], started: float) -> list[Callable[[], Resolution]]:
        """Begin the work. Each function that is returned waits for one plan's part of it."""
        scopes = self._scopes(call, plans, started)
        all_matches = [self._without_keys(plan, scope) for plan, scope in zip(plans, scopes, strict=True)]
        pending = self._scheduler.start(call, list(map(_narrowed, plans, all_matches)), started)
        behind_post_filter = [replace(plan, window=plan.filtered_window) for plan in plans]
        filtered = self._scheduler.start(call, list(map(_narrowed, behind_post_filter, all_matches)), started)
        rising = sum(one.contrast is not None and one.listed is None for plan in plans for one in plan.all.sources)
        offers = Offers(self._scheduler, self._helpers, call, started, rising)
        with_real_facets = {one.search.indices for one in plans if any(scopes) and other_facets.are_in(one.search.body)}
        resolutions: list[Callable[[], Resolution]] = []
        for plan, scope, values, top, kept in zip(plans, scopes, all_matches, pending, filtered, strict=True):
            kept_topics = cache(kept.outcome) if kept else None
            topics, keys = cache(top.outcome) if top else None, {}
            if plan.all.is_aggregated and isinstance(scope, Scope):
                selected_from = topics() if topics and plan.top.selections else None
                so_far = Resolution(plan, selected_from, values, filtered=kept_topics() if kept_topics else None)
                if not so_far.refusal:
                    keys = {source.key: offers.start(source, scope, so_far) for source in plan.all.sources}
            if values and plan.search.indices in with_real_facets:
                values = replace(values, has_other_facets=True)
            resolutions.append(partial(_resolution, plan, topics, kept_topics, values, keys))
        return resolutions

    def _scopes(self, call: Call, plans: Sequence[Plan], started: float) -> list[Scope | Outcome | None]:
        """None for a plan that does not use `_topics.all`, and an outcome if something went wrong."""
        scopes: list[Scope | Outcome | None] = [None] * len(plans)
        by_indices: dict[tuple[str, ...], dict[int, Window]] = defaultdict(dict)
        for at, plan in enumerate(plans):
            if plan.all_matches and plan.withheld and not _names_keys(plan):
                scopes[at] = plan.withheld
            elif plan.all_matches:
                by_indices[plan.search.indices][at] = plan.all_matches
        # A search is lost without its selection, so it waits as long as any search does. The budget still holds for a
        # facet, and for a selection on `_topics`, whose window would come too late.
        patiently = time.monotonic() + self._settings.upstream_timeout

        def in_turn(windows: Mapping[int, Window]) -> None:  # the first one's answer is remembered for the others
            for at, window in windows.items():
                until = deadline(window.options.over(self._settings), started)
                if plans[at].all.selections and not plans[at].top.selections:
                    until = patiently
                try:
                    scopes[at] = look_up(self._scheduler.steps.lookups, call, window, self._settings, until)
                except Exception as error:
                    scopes[at] = Outcome.of(error, self._settings.algorithm)

        self._helpers.each(in_turn, list(by_indices.values()))
        return scopes

    def _without_keys(self, plan: Plan, scope: Scope | Outcome | None) -> AllMatches | None:
        if isinstance(scope, Scope):
            outcome = Outcome("complete", scope.settings.algorithm, indices=scope.indices)
            return AllMatches(outcome, scope.phrases, plan.all.selections)
        return AllMatches(scope, None, plan.all.selections) if scope else None


def _names_keys(plan: Plan) -> bool:
    return bool(plan.all.selections) or any(source.listed for source in plan.all.sources)


def _narrowed(plan: Plan, all_matches: AllMatches | None) -> Plan:
    """The plan with a window of top hits that the cluster can run, or with none if it would not be used."""
    if plan.withheld and not plan.top.selections:
        return replace(plan, window=None)
    if not (plan.window and all_matches and all_matches.selections):
        return plan
    if all_matches.phrases is None:
        return replace(plan, window=None)
    return replace(plan, window=replace(plan.window, body=rewrite(plan.window.body, {ALL_FIELD: all_matches})))


def _resolution(
    plan: Plan, topics: Awaited | None, kept: Awaited | None, values: AllMatches | None, keys: Mapping[bytes, Awaited]
) -> Resolution:
    if values and keys:
        by_source = {source: awaited() for source, awaited in keys.items()}
        worst = min(by_source.values(), key=lambda one: (one.status == "complete", not one.keys.offered))
        values = replace(values, outcome=replace(worst, indices=values.outcome.indices), by_source=by_source)
    if plan.window and plan.withheld and not plan.top.selections:
        return Resolution(plan, plan.withheld, values)
    if plan.window and values and not topics:  # it was not begun, for the reason that `values` gives
        return Resolution(plan, values.outcome, values)
    return Resolution(plan, topics() if topics else None, values, filtered=kept() if kept else None)
