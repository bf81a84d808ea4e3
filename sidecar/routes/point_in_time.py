"""Decides which searches in a point in time may share a remembered window.

A point in time never changes, but what a caller may see of it can. So a window serves only further pages of the search
that fetched it, and only while the cluster's replies keep the same total.
"""

import itertools
import re
import threading
import uuid
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace

from cachetools import TTLCache

from sidecar.facet.plan import Plan
from sidecar.proxy.call import Call
from sidecar.topics.scheduler import POINT_IN_TIME_SECONDS
from sidecar.wire import jsontext

_MOST_EXPORTS = 1000
_PAGING = ("from", "search_after")
_HEAD_BYTES = 1 << 20  # the total stands before the hits, after the point in time's id
_TOTAL = re.compile(rb'"hits"\s*:\s*\{\s*"total"\s*:\s*(\{[^}]*\}|\d+)')


@dataclass
class Export:
    """The pages of one search by one caller."""

    key: bytes
    id: str = field(default_factory=lambda: uuid.uuid4().hex)
    pages: set[int] = field(default_factory=set)  # the hashes of their `from` and `search_after`
    totals: set[bytes] = field(default_factory=set)  # as the replies spell them


class Exports:
    def __init__(self) -> None:
        self._by_search: TTLCache[bytes, Export] = TTLCache(_MOST_EXPORTS, POINT_IN_TIME_SECONDS)
        self._lock = threading.Lock()

    def of(self, call: Call, plans: Sequence[Plan]) -> dict[int, Export]:
        """The export that each search in a point in time continues or begins, by its position in the request."""
        return {at: self._joined(call, one) for at, one in enumerate(plans) if one.window and "pit" in one.search.body}

    def are_outdated(self, exports: dict[int, Export], reply: bytes, *, is_multi: bool) -> bool:
        """Whether the reply's total differs from an earlier page's. Such an export is forgotten."""
        items = _items(reply) if is_multi else [reply]
        is_outdated = False
        with self._lock:
            for at, export in exports.items():
                total = _TOTAL.search(items[at]) if at < len(items) else None
                if total:
                    export.totals.add(total[1])
                if len(export.totals) > 1:
                    self._by_search.pop(export.key, None)
                    is_outdated = True
        return is_outdated

    def _joined(self, call: Call, plan: Plan) -> Export:
        """A page that is asked for again begins a new export, as equal totals need not mean the same documents."""
        parts = (plan.search.params, plan.search.body)
        search = [{name: value for name, value in part.items() if name not in _PAGING} for part in parts]
        page = hash(jsontext.dumps([part.get(name) for part in parts for name in _PAGING]))
        key = call.key_for(jsontext.dumps(search))
        with self._lock:
            export = self._by_search.get(key)
            if export is None or page in export.pages:
                export = self._by_search[key] = Export(key)
            export.pages.add(page)
        return export


def in_exports(plans: Sequence[Plan], exports: dict[int, Export]) -> list[Plan]:
    """The plans, with windows that only the pages of the same export share."""
    marked = list(plans)
    for at, export in exports.items():
        plan = plans[at]
        window, filtered = (one and replace(one, export=export.id) for one in (plan.window, plan.filtered_window))
        marked[at] = replace(plan, window=window, filtered_window=filtered)
    return marked


def peeked(chunks: bytes | Iterator[bytes], *, whole: bool) -> tuple[bytes, bytes | Iterator[bytes]]:
    """The start of a reply, or the `whole` of it, and then the reply as if it had not been read."""
    if isinstance(chunks, bytes) or whole:
        content = chunks if isinstance(chunks, bytes) else b"".join(chunks)
        return content, content
    head = bytearray()
    for chunk in chunks:
        head += chunk
        if len(head) >= _HEAD_BYTES:
            break
    return bytes(head), itertools.chain([bytes(head)], chunks)


def _items(reply: bytes) -> list[bytes]:
    key, start = jsontext.first_child(reply)
    return [reply[span.start : span.end] for span in jsontext.children(reply, start)] if key == "responses" else []
