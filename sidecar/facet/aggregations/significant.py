"""`significant_terms` on `_topics.all`. The background's counts come with the keys."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from pydantic import Field

from sidecar.facet import ordering
from sidecar.facet.aggregations.base import Facet, KeyOptions, Options, split
from sidecar.facet.source import Contrast, Place, Source
from sidecar.facet.values import FieldValues
from sidecar.wire.jsontext import Object, listed

_OTHER_HEURISTICS = {"chi_square", "gnd", "mutual_information", "p_value", "script_heuristic"}
_KEYS = "keys"  # the name of the `filters` aggregation

Heuristic = Callable[[int, int, int, int], float]  # of a key's count in the matches, their number, and the background's


def jlh(count: int, size: int, bg_count: int, bg_size: int) -> float:
    """How far a key's share rose, times how many times over. As in the cluster, a `bg_count` of 0 counts as 1."""
    if not (size and bg_size):
        return 0.0
    share, usual = count / size, max(bg_count, 1) / bg_size
    return max(0.0, (share - usual) * (share / usual))


def percentage(count: int, size: int, bg_count: int, bg_size: int) -> float:
    return count / bg_count if bg_count else 0.0


class _Options(KeyOptions):
    min_doc_count: int = Field(3, ge=0)
    background_filter: dict[str, Any] | None = None
    jlh: Options | None = None
    percentage: Options | None = None


@dataclass(frozen=True)
class Significant(Facet):
    result_type = "sigsterms"

    options: _Options
    allows: Callable[[str], bool]
    heuristic: Heuristic

    def filters(self, values: FieldValues) -> dict[str, Object]:
        counted = values.outcome.significance.background.counts
        return {key: query for key, query in values.buckets(None).items() if key in counted and self.allows(key)}

    def wrap(self, counting: Object, options: Object) -> Object:
        """A score needs the number of documents in the parent's bucket, which `filters` does not give.

        The background's filter changes nothing here, but if it is malformed the caller gets the cluster's own error.
        """
        everything = {"bool": {"should": [{"match_all": {}}, *listed(options.get("background_filter") or None)]}}
        return {"filter": everything, "aggs": {_KEYS: counting}}

    def unwrap(self, result: Object) -> Object:
        return dict(result.get(ordering.result_key(result, _KEYS), {}))

    def answer(self, buckets: list[Object], values: FieldValues, result: Object) -> Object:
        size, background = result["doc_count"], values.outcome.significance.background
        eligible = []
        for one in buckets:
            key, count, bg_count = one["key"], one["doc_count"], background.counts[one["key"]]
            score = self.heuristic(count, size, bg_count, background.size)
            if count and (key in values.ticked or (score > 0 and count >= self.options.min_doc_count)):
                eligible.append({"key": key, "doc_count": count, "score": score, "bg_count": bg_count, **one})
        shown, _ = split(sorted(eligible, key=lambda one: -one["score"]), self.options.size, values.ticked)
        return {"doc_count": size, "bg_count": background.size, "buckets": shown}


def read(field: str, given: Object, sub_aggregations: Object, place: Place) -> Significant:
    if other := given.keys() & _OTHER_HEURISTICS:
        raise ValueError(f"the heuristic [{min(other)}] is not supported; use [jlh] or [percentage]")
    options = _Options.model_validate(given)
    if options.jlh and options.percentage:
        raise ValueError("give either [jlh] or [percentage]")
    pattern = options.include if isinstance(options.include, str) else None
    contrast = Contrast(options.background_filter, place.has_many_buckets, pattern)
    source = Source.at(place, options.include, contrast)
    return Significant(field, source, options, options.key_test(), percentage if options.percentage else jlh)
