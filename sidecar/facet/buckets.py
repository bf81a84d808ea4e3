"""Turns the cluster's answer to each `filters` aggregation of ours back into the `terms` result that was asked for."""

from collections.abc import Callable, Set

from sidecar.facet import ordering, other_facets, terms_facet
from sidecar.facet.values import ByField
from sidecar.jsontext import Object
from sidecar.search import dsl

Restore = Callable[[Object], Object]


def restore(holder: Object, results: Object, by_field: ByField) -> Object:
    """`holder` is the body as the caller sent it, and `results` the reply's `aggregations`."""
    return _restorer(dsl.sub_aggregations(holder), by_field)(results)


def _restorer(aggregations: Object, by_field: ByField) -> Restore:
    """Built once for a level of the request, and then applied to each of that level's buckets in the reply."""
    changes = {
        name: _terms(one, by_field) if terms_facet.field_of(one) else _each_bucket(_restorer(subs, by_field))
        for name, one in aggregations.items()
        if (subs := dsl.sub_aggregations(one)) or terms_facet.field_of(one)
    }

    def apply(results: Object) -> Object:
        names = {ordering.result_key(results, name): name for name in changes}
        restored = {}
        for key, result in results.items():
            name = names.get(key)
            if name is None or not isinstance(result, dict):
                restored[key] = result
            else:
                typed_facet = key != name and terms_facet.field_of(aggregations[name])
                restored[f"sterms#{name}" if typed_facet else key] = changes[name](result)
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


def _terms(aggregation: Object, by_field: ByField) -> Restore:
    found = terms_facet.read(aggregation)
    values = by_field[found.field]
    keys = list(found.filters(values))
    inner = _restorer(found.sub_aggregations, by_field)
    error = {"doc_count_error_upper_bound": 0}

    def bucket(key: str, counted: Object) -> Object:
        shown = error if found.terms.show_term_doc_count_error else {}
        return {"key": key, "doc_count": counted["doc_count"], **shown, **inner(counted)}

    def is_eligible(one: Object) -> bool:
        key, count = one["key"], one["doc_count"]
        return values.shows(key, count) and (count >= found.terms.min_doc_count or key in values.ticked)

    def apply(result: Object) -> Object:
        counted = result.get("buckets") or {}
        present = [bucket(key, counted[str(at)]) for at, key in enumerate(keys) if str(at) in counted]
        ordered = ordering.sort(sorted(filter(is_eligible, present), key=_key), found.order)
        shown, cut = _split(ordered, found.terms.size, values.ticked)
        for step in found.bucket_sorts:
            shown = step.apply(shown)
        return {
            "meta": {**result.get("meta", {}), "topics": values.outcome.summary()},
            **error,
            "sum_other_doc_count": sum(one["doc_count"] for one in cut),
            "buckets": shown,
        }

    return apply


def _split(ordered: list[Object], size: int, ticked: Set[str]) -> tuple[list[Object], list[Object]]:
    """The buckets that are shown, and the rest. A ticked key takes the place of the last one that is not ticked."""
    free = [_key(one) for one in ordered if _key(one) not in ticked]
    cut = set(free[max(size - (len(ordered) - len(free)), 0) :])
    return [one for one in ordered if _key(one) not in cut], [one for one in ordered if _key(one) in cut]


def _key(bucket: Object) -> str:
    return str(bucket["key"])
