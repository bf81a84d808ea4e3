"""A plan with its outcomes: whether the search is refused, what it sends, and whether it gets the `topics` key."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

from sidecar.facet.plan import Plan, TopicsKey, is_hidden
from sidecar.facet.rewrite import rewrite
from sidecar.facet.values import AllMatches, ByField, FieldValues, TopHits
from sidecar.facet.withheld import OnlySelected
from sidecar.outcome import Outcome, Unresolved
from sidecar.search.selection import ALL_FIELD, FIELD
from sidecar.wire.errors import ApiError, BadRequest, Forbidden
from sidecar.wire.jsontext import Object

# Keeps a refused item's place in an `_msearch`.
_STAND_IN = {"size": 0, "query": {"match_none": {}}}
_IN_NESTED_KNN = (
    f"[{ALL_FIELD}] cannot be selected in the [filter] of a [knn] query inside [nested], as the text to search is "
    "nested too. Put the selection in [post_filter], or in the [filter] of a top-level [knn]"
)
_BEHIND_POST_FILTER = (
    f"the facet on [{FIELD}] counts hits that [post_filter] leaves out, and this key must not show them. "
    "Filter in [query], or list the filter's field in the setting `facet_fields`"
)


@dataclass(frozen=True)
class Resolution:
    plan: Plan
    outcome: Outcome | None  # of the top hits
    all_matches: AllMatches | None = None
    uncounted: Outcome | None = None  # why a facet on `_topics` counts only its selected keys
    filtered: Outcome | None = None  # of the plan's `filtered_window`

    @cached_property
    def values(self) -> ByField:
        values: dict[str, FieldValues] = {}
        if self.outcome:
            values[FIELD] = self._only_selected or TopHits(self.outcome, self.filtered)
        return {**values, ALL_FIELD: self.all_matches} if self.all_matches else values

    @property
    def _only_selected(self) -> OnlySelected | None:
        why = self.plan.withheld or self.uncounted
        if why and self.outcome and self.outcome.is_usable:
            return OnlySelected(why, TopHits(self.outcome, self.filtered), self.plan.top.selected_keys)
        return None

    @property
    def in_the_key(self) -> Outcome | None:
        """What the `topics` key holds, if the reply gets one."""
        if not (self.outcome and self.has_key):
            return None
        if self.plan.key is TopicsKey.REFUSED:
            return Outcome("skipped", self.outcome.algorithm, _BEHIND_POST_FILTER)
        return self._only_selected.for_the_topics_key if self._only_selected else self.filtered or self.outcome

    @property
    def indices(self) -> tuple[str, ...]:
        """The indices searched. A point in time names none, so they come from the outcome of its lookup."""
        outcomes = (self.outcome, self.all_matches and self.all_matches.outcome)
        return next((one.indices for one in outcomes if one and one.indices), self.plan.search.indices)

    @property
    def unresolved_field(self) -> str | None:
        """The field whose selection cannot be put as a query."""
        if self.all_matches and self.all_matches.phrases is None and self.plan.all.selections:
            return ALL_FIELD
        return FIELD if self.outcome and not self.outcome.is_usable and self.plan.top.selections else None

    @property
    def refusal(self) -> ApiError | None:
        """A search that selects a topic is refused, never answered without its selection."""
        if self.all_matches and self.all_matches.needs_a_second_join:
            return BadRequest(_IN_NESTED_KNN)
        if not (field := self.unresolved_field):
            return self.plan.refusal
        outcome = self.values[field].outcome
        reason = f"the selection on [{field}] cannot be resolved: {outcome.reason}"
        if outcome.unresolved is Unresolved.OUTSIDE:
            return BadRequest(reason)
        if outcome.unresolved is Unresolved.FORBIDDEN:
            return Forbidden(reason)
        return ApiError(504 if outcome.unresolved is Unresolved.LATE else 503, "topics_unavailable_exception", reason)

    @property
    def cluster_may_know_better(self) -> bool:
        """The cluster rejected a call of ours. If the caller's query or rights are why, the cluster's error is best."""
        field = self.unresolved_field
        unresolved = self.values[field].outcome.unresolved if field else None
        return unresolved in (Unresolved.REJECTED, Unresolved.FORBIDDEN)

    @property
    def is_sent(self) -> bool:
        return self.refusal is None or self.cluster_may_know_better

    @property
    def has_key(self) -> bool:
        if self.outcome is None or self.plan.key is TopicsKey.NO:
            return False
        # For a point in time, the plan did not know the indices.
        unwanted = self.outcome.unresolved is Unresolved.OUTSIDE or is_hidden(self.outcome.indices)
        return self.plan.key is not TopicsKey.UNASKED or not unwanted

    @property
    def counts_keys(self) -> bool:
        """Whether its facets add filters that the caller did not ask for by name."""
        has_topics = self.plan.top.is_aggregated and self.outcome and self.outcome.top.topics
        offers = self.all_matches.by_source.values() if self.all_matches else ()
        return bool(has_topics) or any(one.keys.offered for one in offers)

    def without_keys(self, reason: str) -> Self:
        """The same search, whose facets count only the keys that it selects or lists."""
        algorithm = next(iter(self.values.values())).outcome.algorithm
        failed, every = Outcome("failed", algorithm, reason), self.all_matches
        if every and self.plan.all.is_aggregated:
            every = replace(every, outcome=failed, by_source={})
        return replace(self, all_matches=every, uncounted=failed if self.plan.top.is_aggregated else None)

    def body(self) -> Object:
        return rewrite(self.plan.search.body, self.values) if self.values and self.is_sent else _STAND_IN
