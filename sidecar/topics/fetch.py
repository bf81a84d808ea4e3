"""Fetches a window from the cluster, always as the caller."""

from collections.abc import Sequence

from sidecar.jsontext import Object
from sidecar.proxy.call import Call
from sidecar.proxy.upstream import Upstream
from sidecar.search.window import Window
from sidecar.settings import Settings
from sidecar.topics import fields
from sidecar.topics.hits import Fetched
from sidecar.topics.lookups import Lookups
from sidecar.topics.own_calls import Rejected, ask, path

# Uncapped, highlighting long documents is slow, and a field of over a million characters fails the search.
# OpenSearch and Elasticsearch each refuse the other's name for the cap. Old versions have neither.
_CAPS: tuple[str | None, ...] = ("max_analyzer_offset", "max_analyzed_offset", None)


class Fetcher:
    def __init__(self, upstream: Upstream) -> None:
        self.lookups = Lookups(upstream)
        self._upstream = upstream
        self._cap = _CAPS[0]

    def fetch(self, call: Call, window: Window, indices: Sequence[str], settings: Settings, deadline: float) -> Fetched:
        types = self.lookups.types(call, window, indices, deadline)
        names = fields.choose(types, settings.fields, window.text.fields)
        fetched = self._read(call, window, names, settings, deadline)
        if fetched.lacks_text:
            # A field that is only the target of `copy_to` has no text of its own.
            everything = fields.choose(types, settings.fields, ["*"])
            if everything != names:
                return self._read(call, window, everything, settings, deadline)
        return fetched

    def _read(self, call: Call, window: Window, names: Sequence[str], settings: Settings, deadline: float) -> Fetched:
        search = call.aside("POST", path(window.indices, "_search", window.params))
        highlight = fields.highlight(names, window.text.clauses)
        body = {**window.body, "size": settings.window, "track_total_hits": False, "highlight": highlight}
        return Fetched(self._search(search, body, settings.highlight_chars, deadline), names, settings.window)

    def _search(self, call: Call, body: Object, chars: int, deadline: float) -> bytes:
        """Send the window query, and again in another form if the cluster objects to a part of ours."""
        cap, *others = sorted(_CAPS, key=lambda one: one != self._cap)
        while True:
            capped = {**body, "highlight": {**body["highlight"], cap: chars}} if cap else body
            try:
                reply = ask(self._upstream, call, capped, "window", deadline)
            except Rejected as error:
                if others and error.cluster_status == 400 and (cap or "max_analyze").encode() in error.content:
                    cap, *others = others
                elif body["_source"] is False and error.kind == "illegal_argument_exception":
                    body = {**body, "_source": True}  # the index's default pipeline may need it
                else:
                    raise
            else:
                self._cap = cap
                return reply
