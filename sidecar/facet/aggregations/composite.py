"""`composite` with `_topics.all` as its only source: the keys on offer, a page at a time."""

from dataclasses import dataclass
from typing import Annotated, Any, Literal

from pydantic import BeforeValidator, Field

from sidecar.facet.aggregations.base import Facet, Options
from sidecar.facet.source import Place, Source
from sidecar.facet.values import FieldValues
from sidecar.search.selection import ALL_FIELD, FIELDS, Selection
from sidecar.wire.jsontext import Json, Object, listed

NO_KEY = "\0"  # stands for null while the buckets are counted
_IN_ANY_CASE = BeforeValidator(lambda given: str(given).lower())


class _Options(Options):
    sources: Any
    size: int = Field(10, gt=0)
    after: dict[str, str | None] | None = None


class _Terms(Options):
    field: str
    order: Annotated[Literal["asc", "desc"], _IN_ANY_CASE] = "asc"
    missing_bucket: bool = False
    missing_order: Annotated[Literal["default", "first", "last"], _IN_ANY_CASE] = "default"
    value_type: str | None = None


@dataclass(frozen=True)
class Composite(Facet):
    result_type = "composite"

    name: str  # of its source
    size: int
    descending: bool
    missing: Literal["first", "last"] | None  # where the bucket of the documents without text stands, if there is one
    is_first_page: bool
    after: str | None  # on a later page, None is the key of that bucket

    def filters(self, values: FieldValues) -> dict[str, Object]:
        queries = {key: query for key, query in values.buckets(None).items() if self._is_still_to_come(key)}
        if self.missing and self._is_still_to_come(None):
            queries[NO_KEY] = {"bool": {"must_not": values.select(Selection(ALL_FIELD, None))}}
        return queries

    def answer(self, buckets: list[Object], values: FieldValues, result: Object) -> Object:
        keyed = [one for one in buckets if one["key"] != NO_KEY]
        without_text = [{**one, "key": None} for one in buckets if one["key"] == NO_KEY]
        if self.descending:
            keyed.reverse()
        ordered = without_text + keyed if self.missing == "first" else keyed + without_text
        page = [{**one, "key": {self.name: one["key"]}} for one in ordered[: self.size]]
        return {**({"after_key": page[-1]["key"]} if page else {}), "buckets": page}

    def _is_still_to_come(self, key: str | None) -> bool:
        if self.is_first_page:
            return True
        if self.after is None:
            return key is not None and self.missing == "first"
        if key is None:
            return self.missing == "last"
        return key < self.after if self.descending else key > self.after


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
    if terms.missing_order != "default" and not terms.missing_bucket:
        raise ValueError("[missing_order] needs [missing_bucket]")
    if options.after is not None and options.after.keys() != {name}:
        raise ValueError(f"[after] must hold one key, under [{name}]")
    after = options.after[name] if options.after else None
    if options.after and after is None and not terms.missing_bucket:
        raise ValueError("[after] can hold null only with [missing_bucket]")
    descending = terms.order == "desc"
    missing = _place_of_missing(terms, descending=descending)
    return Composite(field, Source.at(place), name, options.size, descending, missing, options.after is None, after)


def _place_of_missing(terms: _Terms, *, descending: bool) -> Literal["first", "last"] | None:
    if not terms.missing_bucket:
        return None
    if terms.missing_order == "default":
        return "last" if descending else "first"
    return terms.missing_order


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
