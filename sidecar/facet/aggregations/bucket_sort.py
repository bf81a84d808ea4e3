"""A `bucket_sort` works on the buckets that a facet kept, so it is done here and not by the cluster."""

from dataclasses import dataclass
from typing import Annotated, Any

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field

from sidecar.facet import ordering
from sidecar.facet.ordering import Criterion
from sidecar.wire.jsontext import Json, Object, listed


class _Options(BaseModel):
    model_config = ConfigDict(extra="forbid")

    sort: Annotated[list[str | dict[str, Any]], BeforeValidator(listed)] = []
    start: int = Field(0, ge=0, alias="from")
    size: int | None = Field(None, gt=0)
    gap_policy: str = "skip"


@dataclass(frozen=True)
class BucketSort:
    order: list[Criterion]
    page: slice
    gaps_are_zero: bool

    def apply(self, buckets: list[Object]) -> list[Object]:
        if not self.gaps_are_zero:
            buckets = [one for one in buckets if all(ordering.value_of(one, by) is not None for by in self.order)]
        return ordering.sort(buckets, [by._replace(of_nothing=0) for by in self.order])[self.page]


def is_one(aggregation: Json) -> bool:
    return isinstance(aggregation, dict) and "bucket_sort" in aggregation


def read(sub_aggregations: Object) -> list[BucketSort]:
    """Raises ValueError."""
    return [
        BucketSort(
            ordering.read(one.sort, sub_aggregations),
            slice(one.start, one.size and one.start + one.size),
            one.gap_policy == "insert_zeros",
        )
        for one in (_Options.model_validate(sub["bucket_sort"]) for sub in sub_aggregations.values() if is_one(sub))
    ]
