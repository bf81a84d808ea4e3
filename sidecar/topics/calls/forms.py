"""The form that a window query must have for some indices. It is learnt from the cluster's refusals."""

import re
from dataclasses import dataclass, replace
from typing import Self

from sidecar.topics.calls.own_calls import Rejected
from sidecar.topics.memo import EVERYONE, Memo
from sidecar.wire.jsontext import Json, Object

# Uncapped, highlighting long documents is slow, and a field of over a million characters fails the search.
# OpenSearch and Elasticsearch each refuse the other's name for the cap. Old versions have neither.
CAP_NAMES: tuple[str | None, ...] = ("max_analyzer_offset", "max_analyzed_offset", None)

_REMEMBER_SECONDS = 60
_SIZE_LIMIT = re.compile(rb"Result window is too large[^[]*\[(\d+)\] but was \[(\d+)\]")
_INNER_LIMIT = re.compile(rb"Inner result window is too large.{0,200}?equal to: \[(\d+)\]")
_OFFSET_LIMIT = re.compile(rb"(?:has exceeded|max_analyzed_offset\] limit) \[(\d+)\]")
# Elasticsearch before 7.10 has no `fields`, which comes to the same.
_NO_SOURCE = re.compile(rb"_source is disabled|START_ARRAY in \[fields\]|\[fields\] is no longer supported")


@dataclass(frozen=True)
class Form:
    max_size: int | None = None  # index.max_result_window
    max_offset: int | None = None  # index.highlight.max_analyzed_offset
    max_inner_hits: int | None = None  # index.max_inner_result_window
    lacks_source: bool = False
    pipeline_reads_source: bool = False
    pipeline_reads_query: bool = False
    pipeline_collapses: bool = False
    reranker_needs_hits: bool = False

    def after(self, refusal: bytes, size: int) -> Self:
        """With the limit that the cluster stated when it refused a search for `size` hits."""
        if found := _SIZE_LIMIT.search(refusal):  # a pipeline may have asked for a multiple of our size
            return replace(self, max_size=max(1, size * int(found[1]) // int(found[2])))
        if found := _INNER_LIMIT.search(refusal):
            return replace(self, max_inner_hits=int(found[1]))
        if b"max_analyzed_offset" in refusal and (found := _OFFSET_LIMIT.search(refusal)):
            return replace(self, max_offset=max(1, int(found[1]) - 1))
        return replace(self, lacks_source=True) if _NO_SOURCE.search(refusal) else self

    def fitted(self, body: Object, highlight_chars: int, cap_name: str | None) -> Object:
        """Each highlight of ours says how far to read, and no `inner_hits` asks for more than the index allows."""
        chars, most = min(filter(None, (highlight_chars, self.max_offset))), self.max_inner_hits

        def visit(node: Json, key: str = "") -> Json:
            if not isinstance(node, dict):
                return [visit(one) for one in node] if isinstance(node, list) else node
            if "highlight_query" in node:
                return node | {cap_name: chars} if cap_name else node
            limited = {"size": most} if key == "inner_hits" and most is not None else {}
            return {name: visit(one, name) for name, one in node.items()} | limited

        return dict(visit(body)) if "highlight" in body or most is not None else body


class Forms:
    """Remembers the limits of each index for a while, so that the next window query is not refused first."""

    def __init__(self) -> None:
        self.cap_name = CAP_NAMES[0]
        self._known: Memo[Form] = Memo(1024, _REMEMBER_SECONDS)

    def get(self, key: int) -> Form:
        return self._known.get(EVERYONE, key) or Form()

    def put(self, key: int, form: Form) -> None:
        self._known.put(EVERYONE, key, form)


def refuses_cap(error: Rejected, cap_name: str | None) -> bool:
    """Whether the cluster wants another name for the cap, or wants one at all."""
    if cap_name is None:
        return error.cluster_status == 400 and b"max_analyze" in error.content
    return (
        error.cluster_status == 400 and cap_name.encode() in error.content and not _OFFSET_LIMIT.search(error.content)
    )
