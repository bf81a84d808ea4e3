"""Tells which virtual fields a template may use, without rendering it."""

import re
from collections.abc import Iterable
from functools import cache
from urllib.parse import quote

from sidecar.facet import mentions
from sidecar.outcome import TopicsError
from sidecar.proxy.call import Call
from sidecar.proxy.upstream import Upstream
from sidecar.search.selection import FIELDS
from sidecar.topics.calls import own_calls
from sidecar.topics.calls.own_calls import ANSWER_SECONDS, REFUSAL_SECONDS, Rejected
from sidecar.topics.memo import Memo
from sidecar.wire import jsontext
from sidecar.wire.jsontext import Json, Object

SOURCE_KEYS = ("source", "inline", "template")  # the last two are older names of the first

_A_NAME = re.compile(rb"(?<!\w)_topics(?:\.all)?(?!\w)")
# A facet that the cluster cannot count is only empty. The hits are still right.
_A_FACET = re.compile(rb'"(?:significant_)?terms"\s*:\s*\{[^{}]*"field"\s*:\s*"_topics(?:\.all)?"')


class Unrendered:
    def __init__(self, upstream: Upstream) -> None:
        self._upstream = upstream
        self._sources: Memo[bytes] = Memo(4_000_000, ANSWER_SECONDS, size_of=lambda source: len(source) + 1000)
        self._may_not_read: Memo[bool] = Memo(1024, REFUSAL_SECONDS)

    def may_select(self, call: Call, templates: Iterable[bytes], deadline: float) -> dict[bytes, set[str]]:
        """For each template's JSON, the fields that it may select on. Both, if it is stored and cannot be read."""
        stored = cache(lambda name: self._stored(call, name, deadline))

        def fields(template: Object) -> set[str]:
            sources = _inline_sources(template)
            if "id" in template:
                source = stored(str(template["id"]))
                if source is None:
                    return set(FIELDS)
                sources.append(source)
            texts = [jsontext.dumps(template.get("params")), *(_A_FACET.sub(b"", one) for one in sources)]
            plain = mentions.unescaped(b" ".join(texts))
            hides_its_query = b'"wrapper"' in plain
            return set(FIELDS) if hides_its_query else {name.decode() for name in _A_NAME.findall(plain)}

        return {template: fields(jsontext.loads(template)) for template in templates}

    def show_a_field(self, call: Call, templates: Iterable[bytes], deadline: float) -> bool:
        """Whether a virtual field is named in the params or the source of any template, as far as they can be read."""
        parsed = [jsontext.loads(template) for template in templates]
        texts = [jsontext.dumps(template.get("params")) for template in parsed]
        texts += [source for template in parsed for source in _inline_sources(template)]
        names = {str(template["id"]) for template in parsed if "id" in template}
        texts += [self._stored(call, name, deadline) or b"" for name in names]
        return bool(_A_NAME.search(mentions.unescaped(b" ".join(texts))) or mentions.find(parsed, "body"))

    def _stored(self, call: Call, name: str, deadline: float) -> bytes | None:
        """The source of a stored template. It is empty if there is no such template, and None if it cannot be read."""
        if self._may_not_read.get(call, "scripts"):
            return None
        request = call.aside("GET", f"/_scripts/{quote(name, safe='', errors='replace')}")

        def read() -> bytes:
            reply = own_calls.parse(own_calls.ask(self._upstream, request, None, "lookup", deadline))
            return _as_text(reply["script"]["source"])

        try:
            return self._sources.answer(call, name, read, deadline)
        except Rejected as error:
            if error.cluster_status == 403:
                self._may_not_read.put(call, "scripts", True)
            return b"" if b'"found":false' in error.content else None
        except (TopicsError, LookupError, TypeError):
            return None


def _inline_sources(template: Object) -> list[bytes]:
    return [_as_text(template[key]) for key in SOURCE_KEYS if key in template]


def _as_text(source: Json) -> bytes:
    return source.encode(errors="replace") if isinstance(source, str) else jsontext.dumps(source)
