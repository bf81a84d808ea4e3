"""Fetches a window from the cluster, always as the caller."""

import hashlib
import re
import threading
import time
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import TypeVar
from urllib.parse import quote

from cachetools import TTLCache

from clustering import Hit
from sidecar import jsontext
from sidecar.errors import ApiError, Silent
from sidecar.jsontext import Json, Object
from sidecar.proxy.call import Call
from sidecar.proxy.upstream import Upstream
from sidecar.search.window import INDEX_PARAMS, Window
from sidecar.settings import Settings
from sidecar.topics import fields
from sidecar.topics.outcome import HitId, Trouble, Unresolved

T = TypeVar("T")

# OpenSearch and Elasticsearch each refuse the other's name for the cap on highlighting. Old versions have neither.
_CAPS: tuple[str | None, ...] = ("max_analyzer_offset", "max_analyzed_offset", None)
_REMEMBER_SECONDS = 5
# Any other header may be a credential, so it is part of the key under which an answer is remembered.
_SAY_NOTHING_OF_ACCESS = {"x-opaque-id", "x-request-id", "traceparent", "tracestate", "content-type", "accept"}


class Rejected(Trouble):
    """The cluster answered one of our calls with an error."""

    def __init__(self, status: int, content: bytes) -> None:
        # Its message can quote the query, so only its type is repeated.
        found = re.search(rb'"type"\s*:\s*"([a-z_]{1,60})"', content)
        kind = f" ({found[1].decode()})" if found else ""
        unresolved = Unresolved.REJECTED if status < 500 and status != 429 else Unresolved.UNAVAILABLE
        super().__init__("failed", f"the window query got {status}{kind}", unresolved)
        self.cluster_status = status
        self.content = content


@dataclass(frozen=True)
class Fetched:
    ids: Sequence[HitId]
    texts: Sequence[Hit]
    fields: Sequence[str] = ()
    gap: str | None = None  # why hits may be missing


class Fetcher:
    def __init__(self, upstream: Upstream) -> None:
        self._upstream = upstream
        self._cap = _CAPS[0]
        self._remembered: TTLCache[bytes, Json] = TTLCache(256, _REMEMBER_SECONDS)
        self._lock = threading.Lock()

    def indices(self, call: Call, window: Window, deadline: float) -> tuple[str, ...]:
        """The indices searched. A point in time does not name them, so the cluster is asked."""
        if "pit" not in window.body:
            return window.indices
        by_index = {"indices": {"terms": {"field": "_index", "size": 1000}}}
        body = {"pit": window.body["pit"], "size": 0, "terminate_after": 1, "aggs": by_index}

        def names(reply: Json) -> tuple[str, ...]:
            buckets = reply.get("aggregations", {}).get("indices", {}).get("buckets", ())
            return tuple(sorted(bucket["key"] for bucket in buckets))

        return self._recall(call.aside("POST", "/_search", {}), body, deadline, names)

    def fetch(self, call: Call, window: Window, indices: Sequence[str], settings: Settings, deadline: float) -> Fetched:
        names = fields.choose(self._types(call, window, indices, deadline), settings.fields, window.text.fields)
        body = {**window.body, "size": settings.window, "track_total_hits": False}
        search = call.aside("POST", _path(window.indices, "_search"), window.params)
        highlight = fields.highlight(names, window.text.clauses)
        reply = self._search(search, body, highlight, settings.highlight_chars, deadline)
        hits = reply["hits"]["hits"][: settings.window]
        ids = [HitId(hit["_index"], hit["_id"]) for hit in hits]
        return Fetched(ids, fields.read(hits, names), names, _gap(reply))

    def _search(self, call: Call, body: Object, highlight: Object, chars: int, deadline: float) -> Json:
        """Uncapped, highlighting long documents is slow, and a field of over a million characters fails the search."""
        cap, *others = sorted(_CAPS, key=lambda one: one != self._cap)
        while True:
            capped = {**highlight, cap: chars} if cap else highlight
            try:
                reply = self._ask(call, {**body, "highlight": capped}, "window", deadline)
            except Rejected as error:
                if not others or error.cluster_status != 400 or (cap or "max_analyze").encode() not in error.content:
                    raise
                cap, *others = others
            else:
                self._cap = cap
                return reply

    def _types(self, call: Call, window: Window, indices: Sequence[str], deadline: float) -> fields.Types:
        def types(reply: Json) -> fields.Types:
            return {name: frozenset(kinds) for name, kinds in reply.get("fields", {}).items()}

        params = {name: window.params[name] for name in INDEX_PARAMS if name in window.params}
        lookup = call.aside("GET", _path(indices, "_field_caps"), {**params, "fields": "*"})
        try:
            return self._recall(lookup, None, deadline, types)
        except Rejected as error:
            if error.unresolved is not Unresolved.REJECTED:
                raise
            return {}  # the caller may search and yet not read mappings

    def _recall(self, call: Call, body: Object | None, deadline: float, read: Callable[[Json], T]) -> T:
        """Ask, or recall what the same caller was told in the last few seconds."""
        identity = [pair for pair in call.headers if pair[0] not in _SAY_NOTHING_OF_ACCESS]
        key = hashlib.sha256(jsontext.dumps([call.target, body, identity])).digest()
        with self._lock:
            answer: T | None = self._remembered.get(key)
        if not answer:
            answer = read(self._ask(call, body, "lookup", deadline))
            with self._lock:
                self._remembered[key] = answer
        return answer

    def _ask(self, call: Call, body: Object | None, purpose: str, deadline: float) -> Json:
        try:
            if (left := deadline - time.monotonic()) <= 0:
                raise Silent("no time is left")
            reply = self._upstream.send(call, None if body is None else jsontext.dumps(body), purpose, left)
            content = reply.content()
        except Silent:
            raise Trouble("failed", "the window query did not finish within the budget", Unresolved.LATE) from None
        except ApiError as error:
            raise Trouble("failed", f"the window query failed: {error.reason}") from None
        if reply.status != 200:
            raise Rejected(reply.status, content)
        try:
            return jsontext.loads(content)
        except ValueError:
            raise Trouble("failed", "the reply to the window query is not JSON") from None


def _path(indices: Sequence[str], endpoint: str) -> str:
    return f"/{quote(','.join(indices), safe=',*', errors='replace')}/{endpoint}" if indices else f"/{endpoint}"


def _gap(reply: Mapping[str, Json]) -> str | None:
    shards = reply.get("_shards", {})
    if lost := shards.get("failed") or shards.get("total", 0) - shards.get("successful", 0):
        return f"the window lacks the hits of {lost} of {shards.get('total')} shards"
    return "the cluster cut the window query short" if reply.get("timed_out") else None
