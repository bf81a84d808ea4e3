"""The order of a facet's buckets: by `_count`, by `_key`, or by a path into their sub-aggregations."""

import contextlib
import math
import re
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from sidecar.search.dsl import sub_aggregations
from sidecar.wire.jsontext import Json, Object

_STEP = re.compile(r"([^\[.]*)(?:\.(.*)|\[(.*)\])?", re.DOTALL)
_BUILT_IN = {"_count": "doc_count", "_key": "key", "_term": "key"}
_OF_NOTHING = {"min": math.inf, "max": -math.inf}
_MANY_BUCKETS = {"terms", "filters", "histogram", "date_histogram", "range", "date_range", "multi_terms", "top_hits"}


class Criterion(NamedTuple):
    names: tuple[str, ...]  # the aggregations to go through
    value: str | None  # the last one's value, such as `avg` of a stats aggregation
    of_nothing: float | None  # what the cluster sorts by in a bucket with no values
    descending: bool


def read(entries: Iterable[str | Object], aggregations: Object) -> list[Criterion]:
    """Raises ValueError for an order that the cluster would refuse."""
    criteria = []
    for entry in entries:
        for path, given in entry.items() if isinstance(entry, dict) else [(entry, "asc")]:
            direction = str(given.get("order", "asc") if isinstance(given, dict) else given).lower()
            if direction not in ("asc", "desc"):
                raise ValueError(f"the order of [{path}] must be asc or desc")
            criteria.append(Criterion(*_resolve(path, aggregations), direction == "desc"))
    return criteria


def sort(buckets: Iterable[Object], criteria: Sequence[Criterion]) -> list[Object]:
    """A stable sort. A bucket with nothing to sort by comes last in either direction, as in the cluster."""
    ordered = list(buckets)
    for criterion in reversed(criteria):
        valued = [(_sort_value(bucket, criterion), bucket) for bucket in ordered]
        present = sorted((p for p in valued if p[0] is not None), key=lambda p: p[0], reverse=criterion.descending)
        ordered = [bucket for _, bucket in present] + [bucket for value, bucket in valued if value is None]
    return ordered


def value_of(bucket: Object, criterion: Criterion) -> Json:
    if not criterion.names:
        value = bucket[str(criterion.value)]
        # A composite's key is an object with one member. The cluster sorts its null before any text.
        return next(iter(value.values())) or "" if isinstance(value, dict) else value
    result = bucket
    for name in criterion.names:
        result = result.get(result_key(result, name), {})
    wanted = criterion.value or ("doc_count" if "doc_count" in result else "value")
    with contextlib.suppress(TypeError, ValueError, KeyError):
        values = {**{f"std_{side}": v for side, v in result.get("std_deviation_bounds", {}).items()}, **result}
        number = float(values[wanted] if wanted in values else _percentile(result["values"], float(wanted)))
        return None if math.isnan(number) else number
    return None


def result_key(results: Object, name: str) -> str:
    """The key of an aggregation's result. Under `typed_keys` its type comes first, as in `avg#price`."""
    return name if name in results else next((key for key in results if key.partition("#")[2] == name), name)


def _sort_value(bucket: Object, criterion: Criterion) -> Json:
    value = value_of(bucket, criterion)
    return criterion.of_nothing if value is None else value


def _percentile(values: Json, wanted: float) -> Json:
    pairs = values.items() if isinstance(values, dict) else [(one["key"], one["value"]) for one in values]
    return next((value for key, value in pairs if not str(key).endswith("string") and float(key) == wanted), None)


def _resolve(path: str, aggregations: Object) -> tuple[tuple[str, ...], str | None, float | None]:
    if path in _BUILT_IN:
        return (), _BUILT_IN[path], None
    *names, last = path.removesuffix(">_count").split(">")
    step = _STEP.fullmatch(last)
    names.append(step[1] if step else last)
    found: Json = {"aggs": aggregations}
    for name in names:
        found = sub_aggregations(found).get(name)
        if not isinstance(found, dict) or found.keys() & _MANY_BUCKETS:
            raise ValueError(f"the order path [{path}] does not lead to a metric or a single bucket")
    value = (step[2] or step[3]) if step else None
    of_nothing = next((number for kind, number in _OF_NOTHING.items() if kind in found or kind == value), None)
    return tuple(names), _BUILT_IN.get(value or "", value), of_nothing
