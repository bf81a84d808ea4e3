"""Tells which virtual fields a template may select on, without rendering it."""

import re
import threading
from collections.abc import Iterable
from functools import cache
from urllib.parse import quote

from cachetools import TTLCache

from sidecar.facet import mentions
from sidecar.outcome import TopicsError
from sidecar.proxy.call import Call
from sidecar.proxy.upstream import Upstream
from sidecar.search.selection import FIELDS
from sidecar.topics.calls import own_calls
from sidecar.wire import jsontext
from sidecar.wire.jsontext import Json, Object

SOURCE_KEYS = ("source", "inline", "template")  # the last two are older names of the first

_REMEMBER_SECONDS = 5
_A_NAME = re.compile(rb"(?<!\w)_topics(?:\.all)?(?!\w)")
# A facet that the cluster cannot count is only empty. The hits are still right.
_A_FACET = re.compile(rb'"(?:significant_)?terms"\s*:\s*\{[^{}]*"field"\s*:\s*"_topics(?:\.all)?"')


class Unrendered:
    def __init__(self, upstream: Upstream) -> None:
        self._upstream = upstream
        self._stored: TTLCache[tuple[bytes, str], set[str]] = TTLCache(1024, _REMEMBER_SECONDS)
        self._lock = threading.Lock()

    def may_select(self, call: Call, templates: Iterable[bytes], deadline: float) -> dict[bytes, set[str]]:
        """For each template's JSON. Both fields, if the template is stored and cannot be read."""
        in_stored = cache(lambda name: self._in_stored(call, name, deadline))

        def fields(template: Object) -> set[str]:
            sources = [_in_source(template[key]) for key in SOURCE_KEYS if key in template]
            stored = in_stored(str(template["id"])) if "id" in template else set()
            return _named(jsontext.dumps(template.get("params"))).union(stored, *sources)

        return {template: fields(jsontext.loads(template)) for template in templates}

    def _in_stored(self, call: Call, name: str, deadline: float) -> set[str]:
        with self._lock:
            named = self._stored.get((call.identity, name))
        if named is None:
            read = call.aside("GET", f"/_scripts/{quote(name, safe='', errors='replace')}")
            try:
                reply = own_calls.parse(own_calls.ask(self._upstream, read, None, "lookup", deadline))
                named = _in_source(reply["script"]["source"])
            except (TopicsError, LookupError, TypeError) as error:
                is_absent = isinstance(error, own_calls.Rejected) and b'"found":false' in error.content
                return set() if is_absent else set(FIELDS)
            with self._lock:
                self._stored[call.identity, name] = named
        return named


def _in_source(source: Json) -> set[str]:
    text = source.encode(errors="replace") if isinstance(source, str) else jsontext.dumps(source)
    return _named(_A_FACET.sub(b"", text))


def _named(text: bytes) -> set[str]:
    plain = mentions.unescaped(text)
    hides_its_query = b'"wrapper"' in plain
    return set(FIELDS) if hides_its_query else {name.decode() for name in _A_NAME.findall(plain)}
