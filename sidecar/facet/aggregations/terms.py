"""`terms` on a virtual field."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Annotated, Any

from pydantic import BeforeValidator, Field

from sidecar.errors import BadRequest
from sidecar.facet import ordering
from sidecar.facet.aggregations.base import Facet, KeyOptions, split
from sidecar.facet.ordering import Criterion
from sidecar.facet.source import Place, Source
from sidecar.facet.values import FieldValues
from sidecar.jsontext import Object, listed
from sidecar.search.selection import ALL_FIELD, WHY_ALWAYS_THERE

_EXACT = {"doc_count_error_upper_bound": 0}


class _Options(KeyOptions):
    min_doc_count: int = Field(1, ge=0)
    missing: str | None = None
    order: Annotated[list[dict[str, Any]], BeforeValidator(listed)] = Field([{"_count": "desc"}])
    show_term_doc_count_error: bool = False


@dataclass(frozen=True)
class Terms(Facet):
    result_type = "sterms"

    options: _Options
    order: list[Criterion]
    allows: Callable[[str], bool]

    def filters(self, values: FieldValues) -> dict[str, Object]:
        return {key: query for key, query in values.buckets(self.options.missing).items() if self.allows(key)}

    def answer(self, buckets: list[Object], values: FieldValues, result: Object) -> Object:
        least, ticked = self.options.min_doc_count, values.ticked
        eligible = [one for one in buckets if one["doc_count"] >= least or (one["key"] in ticked and one["doc_count"])]
        shown, cut = split(ordering.sort(eligible, self.order), self.options.size, ticked)
        if self.options.show_term_doc_count_error:
            shown = [{"key": one["key"], "doc_count": one["doc_count"], **_EXACT, **one} for one in shown]
        return {**_EXACT, "sum_other_doc_count": sum(one["doc_count"] for one in cut), "buckets": shown}


def read(field: str, given: Object, sub_aggregations: Object, place: Place) -> Terms:
    if field == ALL_FIELD and given.get("missing") is not None:
        raise BadRequest(f"[missing] cannot be used on [{field}]: {WHY_ALWAYS_THERE}")
    options = _Options.model_validate(given)
    order = ordering.read(options.order, sub_aggregations)
    return Terms(field, Source.at(place, options.include), options, order, options.key_test())
