"""A `terms` aggregation on a virtual field: its options, and the `filters` aggregation that is counted for it."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Annotated, Any

import pydantic
from pydantic import BaseModel, BeforeValidator, ConfigDict, Field

from sidecar.errors import BadRequest
from sidecar.facet import lucene, ordering
from sidecar.facet.ordering import Criterion
from sidecar.facet.queries import for_hits
from sidecar.facet.values import FieldValues
from sidecar.jsontext import Json, Object, listed
from sidecar.search import dsl
from sidecar.search.selection import ALL_FIELD, FIELDS, WHY_ALWAYS_THERE
from sidecar.settings import describe

# These tune how shards count, which changes nothing here: the counts are exact.
_IGNORED = {"field", "shard_size", "shard_min_doc_count", "collect_mode", "execution_hint", "value_type", "format"}


class _Terms(BaseModel):
    model_config = ConfigDict(extra="forbid", coerce_numbers_to_str=True)

    size: int = Field(10, gt=0)
    min_doc_count: int = Field(1, ge=0)
    missing: str | None = None
    include: str | list[str] | None = None
    exclude: str | list[str] | None = None
    order: Annotated[list[dict[str, Any]], BeforeValidator(listed)] = [{"_count": "desc"}]
    show_term_doc_count_error: bool = False


class _BucketSort(BaseModel):
    model_config = ConfigDict(extra="forbid")

    sort: Annotated[list[str | dict[str, Any]], BeforeValidator(listed)] = []
    start: int = Field(0, ge=0, alias="from")
    size: int | None = Field(None, gt=0)
    gap_policy: str = "skip"


@dataclass(frozen=True)
class BucketSort:
    """A `bucket_sort` works on the buckets that `terms` kept, so it is done here and not by the cluster."""

    order: list[Criterion]
    page: slice
    gaps_are_zero: bool

    def apply(self, buckets: list[Object]) -> list[Object]:
        if not self.gaps_are_zero:
            buckets = [one for one in buckets if all(ordering.value_of(one, by) is not None for by in self.order)]
        return ordering.sort(buckets, [by._replace(of_nothing=0) for by in self.order])[self.page]


@dataclass(frozen=True)
class TermsFacet:
    field: str
    terms: _Terms
    order: list[Criterion]
    allows: Callable[[str], bool]
    sub_aggregations: Object
    bucket_sorts: list[BucketSort]

    def filters(self, values: FieldValues) -> dict[str, Object]:
        """Each bucket's key, and the query for its documents."""
        return {key: query for key, query in values.buckets(self.terms.missing).items() if self.allows(key)}

    def for_cluster(self, values: FieldValues) -> Object:
        # Buckets go by number. The cluster refuses a `filters` aggregation that has none.
        queries = list(self.filters(values).values()) or [for_hits(())]
        return {"filters": {str(number): query for number, query in enumerate(queries)}}


def field_of(aggregation: Json) -> str | None:
    """The virtual field, if this is a `terms` aggregation on one."""
    terms = aggregation.get("terms") if isinstance(aggregation, dict) else None
    return terms["field"] if isinstance(terms, dict) and terms.get("field") in FIELDS else None


def read(aggregation: Object) -> TermsFacet:
    field, subs = aggregation["terms"]["field"], dsl.sub_aggregations(aggregation)
    if field == ALL_FIELD and aggregation["terms"].get("missing") is not None:
        raise BadRequest(f"[missing] cannot be used on [{field}]: {WHY_ALWAYS_THERE}")
    sorts = {name: sub["bucket_sort"] for name, sub in subs.items() if isinstance(sub, dict) and "bucket_sort" in sub}
    try:
        terms = _Terms.model_validate({k: v for k, v in aggregation["terms"].items() if k not in _IGNORED})
        pages = [_BucketSort.model_validate(sort) for sort in sorts.values()]
        included, excluded = _key_test("include", terms.include), _key_test("exclude", terms.exclude)
        return TermsFacet(
            field,
            terms,
            ordering.read(terms.order, subs),
            lambda key: (included is None or included(key)) and not (excluded and excluded(key)),
            {name: sub for name, sub in subs.items() if name not in sorts},
            [
                BucketSort(
                    ordering.read(page.sort, subs),
                    slice(page.start, page.size and page.start + page.size),
                    page.gap_policy == "insert_zeros",
                )
                for page in pages
            ],
        )
    except pydantic.ValidationError as error:
        raise BadRequest(f"[terms] on [{field}]: {describe(error, 'not supported')}") from None
    except ValueError as error:
        raise BadRequest(f"[terms] on [{field}]: {error}") from None


def _key_test(option: str, value: str | list[str] | None) -> Callable[[str], bool] | None:
    if not isinstance(value, str):
        return None if value is None else set(value).__contains__
    try:
        return lucene.matcher(value)
    except ValueError as error:
        raise ValueError(f"{option}: bad regular expression: {error}") from None
