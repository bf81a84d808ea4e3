"""The queries that take the place of a topic's key."""

from collections import defaultdict
from collections.abc import Iterable

from sidecar.jsontext import Json, Object
from sidecar.outcome import HitId


def for_hits(hits: Iterable[HitId], name: Json = None) -> Object:
    """Match these hits and add nothing to a score. One `ids` per index stays far below the limit of 1,024 clauses."""
    ids = defaultdict(list)
    for hit in hits:
        ids[hit.index].append(hit.id)
    per_index = [
        {"bool": {"filter": [{"term": {"_index": index}}, {"ids": {"values": values}}]}}
        for index, values in ids.items()
    ]
    matches = {"bool": {"should": per_index}} if per_index else {"match_none": {}}
    return {"bool": {"filter": [matches], **({} if name is None else {"_name": name})}}
