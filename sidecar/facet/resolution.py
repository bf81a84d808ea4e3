"""A plan with its outcome: whether the search is refused, what it sends, and whether it gets the `topics` key."""

from dataclasses import dataclass

from sidecar.errors import ApiError, BadRequest
from sidecar.facet.plan import Plan, TopicsKey, is_hidden
from sidecar.facet.rewrite import rewrite
from sidecar.jsontext import Object
from sidecar.outcome import Outcome, Unresolved
from sidecar.search.selection import FIELD

# Keeps a refused item's place in an `_msearch`.
_STAND_IN = {"size": 0, "query": {"match_none": {}}}


@dataclass(frozen=True)
class Resolution:
    plan: Plan
    outcome: Outcome | None

    @property
    def refusal(self) -> ApiError | None:
        """A search that selects a topic is refused, never answered without its selection."""
        if self.outcome is None or self.outcome.is_usable or not self.plan.selections:
            return self.plan.refusal
        reason = f"the selection on [{FIELD}] cannot be resolved: {self.outcome.reason}"
        if self.outcome.unresolved is Unresolved.OUTSIDE:
            return BadRequest(reason)
        return ApiError(
            504 if self.outcome.unresolved is Unresolved.LATE else 503, "topics_unavailable_exception", reason
        )

    @property
    def cluster_may_know_better(self) -> bool:
        """If it rejected the window, the caller's query or rights may be at fault, and its own error says how."""
        return self.outcome is not None and self.outcome.unresolved is Unresolved.REJECTED

    @property
    def is_sent(self) -> bool:
        return self.refusal is None or self.cluster_may_know_better

    @property
    def has_key(self) -> bool:
        if self.outcome is None or self.plan.key is TopicsKey.NO:
            return False
        # For a point in time, the plan did not know the indices.
        unwanted = self.outcome.unresolved is Unresolved.OUTSIDE or is_hidden(self.outcome.indices)
        return self.plan.key is TopicsKey.ASKED or not unwanted

    def body(self) -> Object:
        return rewrite(self.plan.search.body, self.outcome) if self.outcome and self.is_sent else _STAND_IN
