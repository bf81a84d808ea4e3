"""What each search sends to the cluster once its topics are known, and what it makes of the cluster's answer."""

from collections.abc import Sequence
from dataclasses import dataclass

from sidecar import jsontext
from sidecar.errors import ApiError, BadRequest
from sidecar.jsontext import Object
from sidecar.search import buckets, filter_path
from sidecar.search.plan import Key, Plan, is_hidden
from sidecar.search.rewrite import rewrite
from sidecar.search.selection import FIELD
from sidecar.topics.outcome import Outcome, Unresolved

# Keeps a refused item's place in an `_msearch`.
_STAND_IN = {"size": 0, "query": {"match_none": {}}}


@dataclass(frozen=True)
class Answer:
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
    def needs_the_cluster(self) -> bool:
        """If the cluster rejected the window, the caller's query or rights may be at fault. Its own error says how."""
        return self.refusal is None or (self.outcome is not None and self.outcome.unresolved is Unresolved.REJECTED)

    @property
    def has_key(self) -> bool:
        if self.outcome is None or self.plan.key is Key.NO:
            return False
        # For a point in time, the plan did not know the indices.
        unwanted = self.outcome.unresolved is Unresolved.OUTSIDE or is_hidden(self.outcome.indices)
        return self.plan.key is Key.ASKED or not unwanted

    def body(self) -> Object:
        return rewrite(self.plan.search.body, self.outcome) if self.outcome and self.needs_the_cluster else _STAND_IN

    def attach(self, reply: bytes, added: float, *, pretty: bool = False) -> bytes:
        """The cluster's answer to this search with the topics in it. All else in it stays byte for byte."""
        if self.refusal:
            return jsontext.dumps(self.refusal.envelope(), pretty=pretty)
        if self.outcome is None:
            return reply
        if self.plan.has_facets and (span := jsontext.child(reply, "aggregations")):
            results = buckets.restore(self.plan.search.body, jsontext.loads(reply[span.start : span.end]), self.outcome)
            reply = jsontext.replace(reply, span, results, pretty=pretty)
        return jsontext.append(reply, {"topics": self.outcome.to_json(added)}, pretty=pretty) if self.has_key else reply


def attach_each(answers: Sequence[Answer], reply: bytes, added: float, *, pretty: bool) -> bytes:
    """The same for the reply to an `_msearch`."""
    responses = jsontext.child(reply, "responses")
    if responses is None:
        raise ValueError("the reply has no responses")
    parts, position = [], 0
    for answer, span in zip(answers, jsontext.children(reply, responses.start), strict=True):
        item = reply[span.start : span.end]
        first = next(jsontext.children(item), None)
        failed = first is not None and first.key == "error"
        kept = failed and answer.needs_the_cluster
        parts += [reply[position : span.start], item if kept else answer.attach(item, added, pretty=pretty)]
        position = span.end
    return b"".join((*parts, reply[position:]))


def cut(reply: bytes, parameter: str, *, multi: bool, pretty: bool) -> bytes:
    """Apply `filter_path`. Topics that were asked for stay, unless it says which parts of them to keep."""
    if not filter_path.names_topics(parameter):
        parameter = filter_path.including(parameter, "responses.topics" if multi else "topics")
    return jsontext.dumps(filter_path.apply(jsontext.loads(reply), parameter), pretty=pretty) + b"\n" * pretty
