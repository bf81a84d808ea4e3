"""`composite` with `_topics.all` as its only source: the keys on offer, a page at a time."""

from dataclasses import dataclass
from typing import Any, Literal

from pydantic import Field

from sidecar.facet.aggregations.base import Facet, Options
from sidecar.facet.source import Place, Source
from sidecar.facet.values import FieldValues
from sidecar.search.selection import FIELDS, WHY_ALWAYS_THERE
from sidecar.wire.jsontext import Json, Object, listed


class _Options(Options):
    sources: Any
    size: int = Field(10, gt=0)
    after: dict[str, str] | None = None


class _Terms(Options):
    field: str
    order: Literal["asc", "desc", "ASC", "DESC"] = "asc"
    missing_bucket: bool = False
    value_type: str | None = None


@dataclass(frozen=True)
class Composite(Facet):
    result_type = "composite"

    name: str  # of its source
    size: int
    after: str | None
    descending: bool

    def filters(self, values: FieldValues) -> dict[str, Object]:
        return {key: query for key, query in values.buckets(None).items() if self._is_still_to_come(key)}

    def answer(self, buckets: list[Object], values: FieldValues, result: Object) -> Object:
        ordered = buckets[::-1] if self.descending else buckets
        page = [{**one, "key": {self.name: one["key"]}} for one in ordered[: self.size]]
        return {**({"after_key": page[-1]["key"]} if page else {}), "buckets": page}

    def _is_still_to_come(self, key: str) -> bool:
        return self.after is None or (key < self.after if self.descending else key > self.after)


def field_of(given: Object) -> str | None:
    """The virtual field that any of its sources reads."""
    fields = (body.get("field") for _, _, body in _sources(given.get("sources")))
    return next((field for field in fields if field in FIELDS), None)


def read(field: str, given: Object, sub_aggregations: Object, place: Place) -> Composite:
    options = _Options.model_validate(given)
    (name, kind, body), *others = _sources(options.sources)
    if others or kind != "terms":
        raise ValueError("the field must be its only source, and a [terms] source")
    terms = _Terms.model_validate(body)
    if terms.missing_bucket:
        raise ValueError(f"[missing_bucket] cannot be used: {WHY_ALWAYS_THERE}")
    if options.after is not None and options.after.keys() != {name}:
        raise ValueError(f"[after] must hold one key, under [{name}]")
    after = options.after[name] if options.after else None
    return Composite(field, Source.at(place), name, options.size, after, terms.order.lower() == "desc")


def _sources(sources: Json) -> list[tuple[str, str, Object]]:
    """Each one's name, kind and body."""
    return [
        (name, kind, body)
        for named in listed(sources)
        for name, source in _objects_in(named)
        for kind, body in _objects_in(source)
    ]


def _objects_in(node: Json) -> list[tuple[str, Object]]:
    return [(key, value) for key, value in node.items() if isinstance(value, dict)] if isinstance(node, dict) else []
