"""Finds the searches that may have failed only because of the filters that stand for a facet."""

import re
from collections.abc import Iterator, Mapping

from sidecar.facet.resolution import Resolution
from sidecar.wire import jsontext
from sidecar.wire.jsontext import Json

# The cluster's limits on buckets, on clauses and on memory.
_A_LIMIT = re.compile(rb"too_many_(?:buckets|nested_clauses|clauses)|circuit_breaking_exception")


def without_keys(
    sent: Mapping[int, Resolution], reply: bytes | Iterator[bytes] | None, *, is_multi: bool
) -> dict[int, Resolution]:
    """What to send in place of each search that counted keys and failed on a limit, wholly or in some shards."""
    counting = {number: one for number, one in sent.items() if one.counts_keys}
    if not (counting and isinstance(reply, bytes) and _A_LIMIT.search(reply)):
        return {}
    try:
        document = jsontext.loads(reply)
    except ValueError:
        return {}
    items = document.get("responses", ()) if is_multi else [document]
    return {
        number: counting[number].without_keys(f"counting the topics passed a limit of the cluster ({limit})")
        for number, item in enumerate(items)
        if number in counting and (limit := _limit(item))
    }


def _limit(item: Json) -> str | None:
    # A hit of an index of logs may quote such an error.
    found = _A_LIMIT.search(jsontext.dumps([item.get("error"), item.get("_shards")]))
    return found[0].decode() if found else None
