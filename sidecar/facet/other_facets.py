"""The keys of a reply's real facets. `_topics.all` does not offer the topic Bosch beside the brand Bosch."""

from collections.abc import Iterator

from sidecar.facet import ordering
from sidecar.facet.aggregations import reading
from sidecar.search import dsl
from sidecar.wire.jsontext import Json, Object


def are_in(holder: Json) -> bool:
    """Whether a search's body or an aggregation asks for any."""
    real = [one for one in dsl.sub_aggregations(holder).values() if isinstance(one, dict) and not reading.field_of(one)]
    return any("terms" in one or are_in(one) for one in real)


def keys(holder: Json, results: Object) -> Iterator[str]:
    """Casefolded. `holder` is a search's body or an aggregation, and `results` the cluster's answer to it."""
    for name, aggregation in dsl.sub_aggregations(holder).items():
        result = results.get(ordering.result_key(results, name))
        # What is counted inside a topic's own bucket describes that topic, and is no facet beside it.
        if not isinstance(result, dict) or reading.field_of(aggregation):
            continue
        has_more = are_in(aggregation)
        for bucket in buckets_of(result):
            if "terms" in aggregation:
                yield str(bucket.get("key_as_string", bucket.get("key"))).casefold()
            yield from keys(aggregation, bucket) if has_more else ()


def is_single_bucket(result: Object) -> bool:
    """A result such as a `filter`'s is its own bucket, even if one of its sub-aggregations is named `buckets`."""
    return result.get("buckets") is None or ("doc_count" in result and "bg_count" not in result)


def buckets_of(result: Object) -> list[Object]:
    if is_single_bucket(result):
        return [result]
    return list(result["buckets"].values()) if isinstance(result["buckets"], dict) else result["buckets"]
