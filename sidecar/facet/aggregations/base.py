"""What every aggregation on a virtual field has: keys to count, and a way from their counts to its own result."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Set
from dataclasses import dataclass
from typing import ClassVar

from pydantic import BaseModel, ConfigDict, Field

from sidecar.facet import lucene
from sidecar.facet.queries import for_hits
from sidecar.facet.source import Source
from sidecar.facet.values import FieldValues
from sidecar.wire.jsontext import Object

DEFAULT_SIZE = 10
MAX_LISTED = 1000  # keys in `include`


class Options(BaseModel):
    model_config = ConfigDict(extra="forbid", coerce_numbers_to_str=True)


class KeyOptions(Options):
    size: int = Field(DEFAULT_SIZE, gt=0)
    include: str | list[str] | None = None
    exclude: str | list[str] | None = None

    def key_test(self) -> Callable[[str], bool]:
        """Raises ValueError."""
        included, excluded = _key_test("include", self.include), _key_test("exclude", self.exclude)
        return lambda key: (included is None or included(key)) and not (excluded and excluded(key))


@dataclass(frozen=True)
class Facet(ABC):
    result_type: ClassVar[str]  # as `typed_keys` names it

    field: str
    source: Source

    def filters(self, values: FieldValues) -> dict[str, Object]:
        """Each bucket's key, and the query for its documents."""
        return values.buckets(None)

    def for_cluster(self, values: FieldValues) -> Object:
        # Buckets go by number. The cluster refuses a `filters` aggregation that has none.
        queries = list(self.filters(values).values()) or [for_hits(())]
        return {"filters": {str(number): query for number, query in enumerate(queries)}}

    def wrap(self, counting: Object, options: Object) -> Object:
        """What is sent in the facet's place, given its `filters` aggregation and its rewritten options."""
        return counting

    def unwrap(self, result: Object) -> Object:
        """The result of that `filters` aggregation."""
        return result

    @abstractmethod
    def answer(self, buckets: list[Object], values: FieldValues, result: Object) -> Object:
        """From the buckets that may be shown, in the order of their keys. `result` is what the cluster answered."""


def split(ordered: list[Object], size: int, ticked: Set[str]) -> tuple[list[Object], list[Object]]:
    """The buckets that are shown, and the rest. A ticked key takes the place of the last one that is not ticked."""
    free = [one["key"] for one in ordered if one["key"] not in ticked]
    cut = set(free[max(size - (len(ordered) - len(free)), 0) :])
    return [one for one in ordered if one["key"] not in cut], [one for one in ordered if one["key"] in cut]


def _key_test(option: str, value: str | list[str] | None) -> Callable[[str], bool] | None:
    if not isinstance(value, str):
        return None if value is None else set(value).__contains__
    try:
        return lucene.matcher(value)
    except ValueError as error:
        raise ValueError(f"{option}: bad regular expression: {error}") from None
