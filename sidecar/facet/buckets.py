"""Turns the cluster's answer to each `filters` aggregation of ours back into the result that was asked for."""

from collections.abc import Callable

from sidecar.facet import ordering, other_facets
from sidecar.facet.aggregations import reading
from sidecar.facet.source import Place
from sidecar.facet.values import ByField
from sidecar.search import dsl
from sidecar.wire.jsontext import Object

Restore = Callable[[Object], Object]


def restore(holder: Object, results: Object, by_field: ByField) -> Object:
    """`holder` is the body as the caller sent it, and `results` the reply's `aggregations`."""
    return _restorer(dsl.sub_aggregations(holder), Place(), by_field)(results)


def _restorer(aggregations: Object, place: Place, by_field: ByField) -> Restore:
    """Built once for a level of the request, and then applied to each of that level's buckets in the reply."""
    changes: dict[str, Restore] = {}
    typed: dict[str, str] = {}
    for name, one in aggregations.items():
        if found := reading.read(one, place):
            inner = _restorer(found.sub_aggregations, place.under(one), by_field)
            changes[name], typed[name] = _facet(found, inner, by_field), f"{found.facet.result_type}#{name}"
        elif subs := dsl.sub_aggregations(one):
            changes[name] = _each_bucket(_restorer(subs, place.under(one), by_field))

    def apply(results: Object) -> Object:
        if not changes:
            return results
        names = {ordering.result_key(results, name): name for name in changes}
        restored = {}
        for key, result in results.items():
            name = names.get(key)
            if name is None or not isinstance(result, dict):
                restored[key] = result
            else:
                restored[key if key == name else typed.get(name, key)] = changes[name](result)
        return restored

    return apply


def _each_bucket(inner: Restore) -> Restore:
    def apply(result: Object) -> Object:
        if other_facets.is_single_bucket(result):
            return inner(result)
        buckets = result["buckets"]
        if isinstance(buckets, dict):
            return {**result, "buckets": {key: inner(bucket) for key, bucket in buckets.items()}}
        return {**result, "buckets": [inner(bucket) for bucket in buckets]}

    return apply


def _facet(found: reading.Found, inner: Restore, by_field: ByField) -> Restore:
    facet = found.facet
    values = by_field[facet.field].drawn_from(facet.source)
    numbered = sorted((key, str(at)) for at, key in enumerate(facet.filters(values)))

    def apply(result: Object) -> Object:
        counted = facet.unwrap(result).get("buckets") or {}
        buckets = [
            {"key": key, "doc_count": counted[at]["doc_count"], **inner(counted[at])}
            for key, at in numbered
            if at in counted and values.shows(key, counted[at]["doc_count"])
        ]
        answer = facet.answer(buckets, values, result)
        for step in found.bucket_sorts:
            answer["buckets"] = step.apply(answer["buckets"])
        return {"meta": {**result.get("meta", {}), "topics": values.outcome.summary()}, **answer}

    return _once_for_a_run(apply)


def _once_for_a_run(restore: Restore) -> Restore:
    """Most of a long histogram's buckets are empty, and the result in each of them is the same."""
    last: list[Object] = []

    def apply(result: Object) -> Object:
        if not last or result != last[0]:
            last[:] = result, restore(result)
        return last[1]

    return apply
