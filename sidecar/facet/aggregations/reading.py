"""Recognises an aggregation on a virtual field, and reads it or refuses it."""

from collections.abc import Callable
from typing import NamedTuple

import pydantic

from sidecar.config.settings import describe
from sidecar.facet.aggregations import bucket_sort, cardinality, composite, significant, terms
from sidecar.facet.aggregations.base import MAX_LISTED, Facet
from sidecar.facet.aggregations.bucket_sort import BucketSort
from sidecar.facet.source import Place
from sidecar.search import dsl
from sidecar.search.selection import ALL_FIELD, FIELDS
from sidecar.wire.errors import BadRequest
from sidecar.wire.jsontext import Json, Object

_READERS: dict[str, Callable[[str, Object, Object, Place], Facet]] = {
    "terms": terms.read,
    "significant_terms": significant.read,
    "cardinality": cardinality.read,
    "composite": composite.read,
}
# These tune how shards count, which changes nothing here: the counts are exact.
_IGNORED = {"field", "shard_size", "shard_min_doc_count", "collect_mode", "execution_hint", "value_type", "format"}


class Found(NamedTuple):
    kind: str
    facet: Facet
    sub_aggregations: Object  # those that the cluster runs
    bucket_sorts: list[BucketSort]


def field_of(aggregation: Json) -> str | None:
    """The virtual field, if this is one of the aggregations that can be on one."""
    return found[1] if (found := _kind_and_field(aggregation)) else None


def read(aggregation: Json, place: Place) -> Found | None:
    """None if it is not on a virtual field."""
    if not (found := _kind_and_field(aggregation)):
        return None
    (kind, field), subs = found, dsl.sub_aggregations(aggregation)
    if kind != "terms" and field != ALL_FIELD:
        raise BadRequest(f"[{kind}] cannot be used on [{field}], which holds only the top hits; use [{ALL_FIELD}]")
    try:
        facet = _READERS[kind](field, {k: v for k, v in aggregation[kind].items() if k not in _IGNORED}, subs, place)
        if field == ALL_FIELD and len(facet.source.listed or ()) > MAX_LISTED:
            raise ValueError(f"[include] can list at most {MAX_LISTED} keys")
        counted = {name: sub for name, sub in subs.items() if not bucket_sort.is_one(sub)}
        return Found(kind, facet, counted, bucket_sort.read(subs))
    except pydantic.ValidationError as error:
        raise BadRequest(f"[{kind}] on [{field}]: {describe(error, 'not supported')}") from None
    except ValueError as error:
        raise BadRequest(f"[{kind}] on [{field}]: {error}") from None


def _kind_and_field(aggregation: Json) -> tuple[str, str] | None:
    for kind, body in aggregation.items() if isinstance(aggregation, dict) else ():
        if kind in _READERS and isinstance(body, dict):
            field = composite.field_of(body) if kind == "composite" else body.get("field")
            if field in FIELDS:
                return kind, field
    return None
