"""`cardinality` on `_topics.all`: how many buckets a `terms` facet in its place could show."""

from dataclasses import dataclass

from sidecar.facet.aggregations.base import Facet, Options
from sidecar.facet.source import Place, Source
from sidecar.facet.values import FieldValues
from sidecar.wire.jsontext import Object


class _Options(Options):
    precision_threshold: int | None = None  # the count is exact


@dataclass(frozen=True)
class Cardinality(Facet):
    result_type = "cardinality"

    def answer(self, buckets: list[Object], values: FieldValues, result: Object) -> Object:
        return {"value": len(buckets)}


def read(field: str, given: Object, sub_aggregations: Object, place: Place) -> Cardinality:
    _Options.model_validate(given)
    if sub_aggregations:
        raise ValueError("it takes no sub-aggregations")
    return Cardinality(field, Source.at(place))
