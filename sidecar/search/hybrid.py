"""OpenSearch's `hybrid` query. It must stand at the top of a search, so it cannot be wrapped in another."""

from sidecar.search import dsl
from sidecar.wire.jsontext import Json, Object, listed


def as_bool(hybrid: Object) -> Object:
    """A query with the same matches."""
    filters = listed(hybrid.get("filter"))
    parts = [_filtered_inside(part, filters) if filters else part for part in listed(hybrid.get("queries"))]
    return {"bool": {"should": parts, "minimum_should_match": 1, "filter": filters}}


def _filtered_inside(query: Json, filters: list[Json]) -> Json:
    """The cluster hands the filter to a vector query, which then finds its `k` hits among those that pass."""
    kind, body = dsl.split(query)
    if kind not in dsl.VECTORS:
        return query

    def narrowed(options: Object) -> Object:
        every = [*listed(options.get("filter")), *filters]
        return {**options, "filter": every[0] if len(every) == 1 else {"bool": {"filter": every}}}

    return {kind: {field: narrowed(one) if isinstance(one, dict) else one for field, one in body.items()}}
