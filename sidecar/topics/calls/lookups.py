"""What must be known before a window can be fetched. Answers are remembered briefly, for the caller who got them."""

import threading
from collections.abc import Callable, Mapping, Sequence
from typing import NamedTuple, TypeVar

from cachetools import TTLCache

from sidecar.outcome import Unresolved
from sidecar.proxy.call import Call
from sidecar.proxy.upstream import Upstream
from sidecar.search.window import INDEX_PARAMS, Window
from sidecar.topics.admission.lanes import Lanes
from sidecar.topics.calls.own_calls import Rejected, ask, parse, path
from sidecar.topics.fields import Types
from sidecar.wire import jsontext
from sidecar.wire.jsontext import Json, Object

T = TypeVar("T")

_REMEMBER_SECONDS = 5


class Mappings(NamedTuple):
    types: Types
    nested: Mapping[str, tuple[str, ...]]  # each nested path, with its indices if others map it differently


class _Forbidden(NamedTuple):
    content: bytes


class Lookups:
    def __init__(self, upstream: Upstream) -> None:
        self._upstream = upstream
        self.lanes = Lanes()
        self._remembered: TTLCache[bytes, Json] = TTLCache(256, _REMEMBER_SECONDS)
        self._lock = threading.Lock()

    def indices(self, call: Call, window: Window, deadline: float) -> tuple[str, ...]:
        """The indices searched. A point in time does not name them, so the cluster is asked."""
        if "pit" not in window.body:
            return window.indices
        by_index = {"indices": {"terms": {"field": "_index", "size": 1000}}}
        body = {"pit": window.body["pit"], "size": 0, "terminate_after": 1, "aggs": by_index}
        return self._recall(call, "/_search", body, deadline, _read_indices)

    def mappings(self, call: Call, window: Window, indices: Sequence[str], deadline: float) -> Mappings:
        """Raises Rejected if the caller may not read them."""
        params = {name: window.params[name] for name in INDEX_PARAMS if name in window.params}
        target = path(indices, "_field_caps", {**params, "fields": "*"})

        def read(reply: Json) -> Mappings:
            self.lanes.note(indices, reply.get("indices", ()))
            return _read_mappings(reply)

        return self._recall(call, target, None, deadline, read)

    def types(self, call: Call, window: Window, indices: Sequence[str], deadline: float) -> Types:
        try:
            return self.mappings(call, window, indices, deadline).types
        except Rejected as error:
            if error.unresolved is not Unresolved.REJECTED:
                raise
            return {}  # the caller may search and yet not read mappings

    def _recall(self, call: Call, target: str, body: Object | None, deadline: float, read: Callable[[Json], T]) -> T:
        key = call.key_for(jsontext.dumps([target, body]))
        with self._lock:
            answer: T | _Forbidden | None = self._remembered.get(key)
        if not answer:
            lookup = call.aside("POST" if body else "GET", target)
            try:
                answer = read(parse(ask(self._upstream, lookup, body, "lookup", deadline)))
            except Rejected as error:
                if error.cluster_status != 403:  # a 403 is remembered. A 404 is not: the index may appear at once
                    raise
                answer = _Forbidden(error.content)
            with self._lock:
                self._remembered[key] = answer
        if isinstance(answer, _Forbidden):
            raise Rejected(403, answer.content)
        return answer


def _read_indices(reply: Json) -> tuple[str, ...]:
    buckets = reply.get("aggregations", {}).get("indices", {}).get("buckets", ())
    return tuple(sorted(bucket["key"] for bucket in buckets))


def _read_mappings(reply: Json) -> Mappings:
    fields = reply.get("fields", {})
    return Mappings(
        {name: frozenset(kinds) for name, kinds in fields.items()},
        {name: tuple(kinds["nested"].get("indices", ())) for name, kinds in fields.items() if "nested" in kinds},
    )
