"""Turns the cluster's answer to each `filters` aggregation of ours back into the `terms` result that was asked for."""

from collections.abc import Callable

from sidecar.facet import ordering, terms_facet
from sidecar.jsontext import Json, Object
from sidecar.outcome import Outcome
from sidecar.search import dsl

Restore = Callable[[Object], Object]


def restore(holder: Object, results: Object, outcome: Outcome) -> Object:
    """`holder` is the body as the caller sent it, and `results` the reply's `aggregations`."""
    return _restorer(dsl.sub_aggregations(holder), outcome)(results)


def _restorer(aggregations: Object, outcome: Outcome) -> Restore:
    """Built once for a level of the request, and then applied to each of that level's buckets in the reply."""
    changes = {
        name: _terms(one, outcome) if terms_facet.is_facet(one) else _each_bucket(_restorer(subs, outcome))
        for name, one in aggregations.items()
        if (subs := dsl.sub_aggregations(one)) or terms_facet.is_facet(one)
    }

    def apply(results: Object) -> Object:
        names = {ordering.result_key(results, name): name for name in changes}
        restored = {}
        for key, result in results.items():
            name = names.get(key)
            if name is None or not isinstance(result, dict):
                restored[key] = result
            else:
                typed_facet = key != name and terms_facet.is_facet(aggregations[name])
                restored[f"sterms#{name}" if typed_facet else key] = changes[name](result)
        return restored

    return apply


def _each_bucket(inner: Restore) -> Restore:
    def apply(result: Object) -> Object:
        buckets: Json = result.get("buckets")
        if buckets is None or ("doc_count" in result and "bg_count" not in result):  # it is its own single bucket
            return inner(result)
        if isinstance(buckets, dict):
            return {**result, "buckets": {key: inner(bucket) for key, bucket in buckets.items()}}
        return {**result, "buckets": [inner(bucket) for bucket in buckets]}

    return apply


def _terms(aggregation: Object, outcome: Outcome) -> Restore:
    found = terms_facet.read(aggregation)
    keys = list(found.filters(outcome))
    inner = _restorer(found.sub_aggregations, outcome)
    error = {"doc_count_error_upper_bound": 0}

    def bucket(key: str, counted: Object) -> Object:
        shown = error if found.terms.show_term_doc_count_error else {}
        return {"key": key, "doc_count": counted["doc_count"], **shown, **inner(counted)}

    def apply(result: Object) -> Object:
        counted = result.get("buckets") or {}
        present = [bucket(key, counted[str(at)]) for at, key in enumerate(keys) if str(at) in counted]
        enough = sorted((one for one in present if one["doc_count"] >= found.terms.min_doc_count), key=_key)
        ordered = ordering.sort(enough, found.order)
        shown, cut = ordered[: found.terms.size], ordered[found.terms.size :]
        for step in found.bucket_sorts:
            shown = step.apply(shown)
        return {
            "meta": {**result.get("meta", {}), "topics": outcome.summary()},
            **error,
            "sum_other_doc_count": sum(one["doc_count"] for one in cut),
            "buckets": shown,
        }

    return apply


def _key(bucket: Object) -> str:
    return str(bucket["key"])
