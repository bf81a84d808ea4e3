"""What must be known before a window can be fetched. Answers are remembered for the caller who got them."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from sidecar.outcome import TopicsError, Unresolved
from sidecar.proxy.call import Call
from sidecar.proxy.upstream import Upstream
from sidecar.search.window import INDEX_PARAMS, Window
from sidecar.topics.admission.lanes import Lanes
from sidecar.topics.calls.own_calls import ANSWER_SECONDS, REFUSAL_SECONDS, Rejected, ask, parse, path
from sidecar.topics.fields import Types
from sidecar.topics.memo import Memo
from sidecar.wire import jsontext
from sidecar.wire.jsontext import Json, Object

FIELD_CAPS = "indices:data/read/field_caps*"  # without the star, each shard refuses its part of the call

LACKS_PERMISSION = f"the caller lacks the permission `{FIELD_CAPS}`. Grant it, or set `fields`"
HAS_LOOKUP_IN_DLS = (
    "the security plugin refuses `_field_caps` to a role whose document-level security looks up terms. Set `fields`"
)

_MOST_ANSWERS = 256


class Mappings(NamedTuple):
    types: Types
    nested: Mapping[str, tuple[str, ...]]  # each nested path, with its indices if others map it differently


class MappingsRefused(TopicsError):
    """The cluster's security keeps the mappings from this caller, who may be allowed to search all the same."""

    def __init__(self, why: str) -> None:
        super().__init__("failed", f"the fields to search are unknown: {why}", Unresolved.FORBIDDEN)


class _Refusal(NamedTuple):
    why: str


def why_refused(status: int, error_type: str | None) -> str | None:
    """The reason and its cure, if this error from `_field_caps` comes from the cluster's security."""
    if status == 403:
        return LACKS_PERMISSION
    return HAS_LOOKUP_IN_DLS if (status, error_type) == (500, "security_exception") else None


def any_document(query: Object) -> Object:
    """A cheap search, whose total is 0 only if no document matches."""
    return {"query": query, "size": 0, "terminate_after": 1}


class Lookups:
    def __init__(self, upstream: Upstream) -> None:
        self._upstream = upstream
        self.lanes = Lanes()
        self._mappings: Memo[Mappings | _Refusal] = Memo(_MOST_ANSWERS, _lifetime)
        self._searches: Memo[Json] = Memo(_MOST_ANSWERS, ANSWER_SECONDS)

    def indices(self, call: Call, window: Window, deadline: float) -> tuple[str, ...]:
        """The indices searched. A point in time does not name them, so the cluster is asked."""
        if "pit" not in window.body:
            return window.indices
        by_index = {"indices": {"terms": {"field": "_index", "size": 1000}}}
        body = {"pit": window.body["pit"], "size": 0, "terminate_after": 1, "aggs": by_index}
        reply = self._search(call, "/_search", body, deadline)
        buckets = reply.get("aggregations", {}).get("indices", {}).get("buckets", ())
        return tuple(sorted(bucket["key"] for bucket in buckets))

    def mappings(self, call: Call, window: Window, indices: Sequence[str], deadline: float) -> Mappings:
        """The fields of the indices. Raises MappingsRefused if the caller may not read them."""
        target = path(indices, "_field_caps", {**_index_params(window), "fields": "*"})

        def look_up() -> Mappings | _Refusal:
            try:
                reply = parse(ask(self._upstream, call.aside("GET", target), None, "lookup", deadline))
            except Rejected as error:
                if why := why_refused(error.cluster_status, error.kind):
                    return _Refusal(why)
                raise
            # A refusal by every shard looks like a pattern that matches no index, but a search tells them apart.
            if not reply.get("fields") and self.finds(call, window, indices, {"match_all": {}}, deadline):
                return _Refusal(LACKS_PERMISSION)
            self.lanes.note(indices, reply.get("indices", ()))
            return _read_mappings(reply)

        answer = self._mappings.answer(call, target, look_up, deadline)
        if isinstance(answer, _Refusal):
            raise MappingsRefused(answer.why)
        return answer

    def types(self, call: Call, window: Window, indices: Sequence[str], deadline: float) -> Types:
        """Each field's types, or nothing if the cluster will not say. The caller's search may work all the same."""
        try:
            return self.mappings(call, window, indices, deadline).types
        except TopicsError as error:
            if error.unresolved not in (Unresolved.REJECTED, Unresolved.FORBIDDEN):
                raise
            return {}

    def finds(self, call: Call, window: Window, indices: Sequence[str], query: Object, deadline: float) -> bool:
        """Whether the query matches any document that the caller may read."""
        reply = self._search(call, path(indices, "_search", _index_params(window)), any_document(query), deadline)
        return bool(reply.get("hits", {}).get("total", {}).get("value"))

    def _search(self, call: Call, target: str, body: Object, deadline: float) -> Json:
        def search() -> Json:
            return parse(ask(self._upstream, call.aside("POST", target), body, "lookup", deadline))

        return self._searches.answer(call, (target, jsontext.dumps(body)), search, deadline)


def _lifetime(answer: Mappings | _Refusal) -> float:
    return REFUSAL_SECONDS if isinstance(answer, _Refusal) else ANSWER_SECONDS


def _index_params(window: Window) -> dict[str, str]:
    return {name: window.params[name] for name in INDEX_PARAMS if name in window.params}


def _read_mappings(reply: Json) -> Mappings:
    fields = reply.get("fields", {})
    return Mappings(
        {name: frozenset(kinds) for name, kinds in fields.items()},
        {name: tuple(kinds["nested"].get("indices", ())) for name, kinds in fields.items() if "nested" in kinds},
    )
