"""`terms` on a virtual field."""

from collections.abc import Callable
from dataclasses import dataclass
from itertools import islice
from typing import Annotated, Any, TypeGuard

from pydantic import BeforeValidator, Field

from sidecar.facet import ordering
from sidecar.facet.aggregations.base import Facet, KeyOptions, split
from sidecar.facet.ordering import Criterion
from sidecar.facet.source import Place, Source
from sidecar.facet.values import AllMatches, FieldValues
from sidecar.search.selection import ALL_FIELD
from sidecar.wire.errors import BadRequest
from sidecar.wire.jsontext import Object, listed

_EXACT = {"doc_count_error_upper_bound": 0}
_SPARES = 5  # keys, in place of those that another facet turns out to have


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
    in_many_buckets: bool

    def filters(self, values: FieldValues) -> dict[str, Object]:
        allowed = {key: query for key, query in values.buckets(self.options.missing).items() if self.allows(key)}
        if not _are_best_first(values):
            return allowed
        # One more than is shown tells by `sum_other_doc_count` that there are more. But in a parent with many
        # buckets, each filter counts many times against the cluster's limit of buckets.
        spares = 0 if self.in_many_buckets else _SPARES if values.has_other_facets else 1
        needed = max(self.options.size + spares, len(values.ticked & allowed.keys()))  # the ticked ones come first
        return dict(islice(allowed.items(), needed))

    def answer(self, buckets: list[Object], values: FieldValues, result: Object) -> Object:
        least, ticked = self.options.min_doc_count, values.ticked
        eligible = [one for one in buckets if one["doc_count"] >= least or (one["key"] in ticked and one["doc_count"])]
        ordered = ordering.sort(eligible, self.order)
        if _are_best_first(values):  # a larger key never takes the place of a better one
            _, cut = split(sorted(eligible, key=lambda one: values.ranks.get(one["key"], 0)), self.options.size, ticked)
            shown = [one for one in ordered if all(one is not other for other in cut)]
        else:
            shown, cut = split(ordered, self.options.size, ticked)
        if self.options.show_term_doc_count_error:
            shown = [{"key": one["key"], "doc_count": one["doc_count"], **_EXACT, **one} for one in shown]
        return {**_EXACT, "sum_other_doc_count": sum(one["doc_count"] for one in cut), "buckets": shown}


def _are_best_first(values: FieldValues) -> TypeGuard[AllMatches]:
    """Then `size` says how many keys to take, and `order` only arranges them."""
    return isinstance(values, AllMatches) and not values.listed


def read(field: str, given: Object, sub_aggregations: Object, place: Place) -> Terms:
    if field == ALL_FIELD and given.get("missing") is not None:
        raise BadRequest(
            f"[missing] cannot be used on [{field}]: a document has every phrase that its text holds. "
            "To count those without text, use [must_not] with [exists]"
        )
    options = _Options.model_validate(given)
    order = ordering.read(options.order, sub_aggregations)
    return Terms(field, Source.at(place, options.include), options, order, options.key_test(), place.has_many_buckets)
