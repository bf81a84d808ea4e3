"""Where the keys of a facet on `_topics.all` come from. Facets that have the same source share their keys."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

from sidecar.search import retrievers
from sidecar.search.request import Search
from sidecar.wire import jsontext
from sidecar.wire.jsontext import Json, Object, listed

# These have one bucket, with all or some of their parent's documents.
_ONE_BUCKET = {"global", "filter", "sampler", "diversified_sampler", "missing", "nested", "reverse_nested"}
# Of a search's body, what also applies under `global`. A search pipeline may fail without `ext` or `_source`.
FOR_EVERY_DOCUMENT = ("pit", "derived", "runtime_mappings", "search_pipeline", "ext", "_source", "project_routing")


@dataclass(frozen=True)
class Place:
    """What an aggregation's parents select."""

    is_global: bool = False
    filters: tuple[Json, ...] = ()
    has_many_buckets: bool = False
    is_nested: bool = False

    def under(self, parent: Object) -> Self:
        if "global" in parent:
            return type(self)(is_global=True)
        return replace(
            self,
            filters=(*self.filters, parent["filter"]) if "filter" in parent and not self.is_nested else self.filters,
            has_many_buckets=self.has_many_buckets or parent.keys().isdisjoint(_ONE_BUCKET),
            is_nested=parent.get("reverse_nested") != {} if self.is_nested else "nested" in parent,
        )


@dataclass(frozen=True)
class Contrast:
    """Asks for keys that are more common in the matches than in a background."""

    background_filter: Json
    in_many_buckets: bool  # a key may then rise in one bucket, and not in the matches as a whole
    pattern: str | None  # of `include`. `exclude` comes after the choice, or it would only give an event another name

    def background(self, search: Search) -> Search:
        return _only(search, [] if self.background_filter is None else [self.background_filter])


@dataclass(frozen=True)
class Source:
    is_global: bool = False
    filters: tuple[Json, ...] = ()
    listed: tuple[str, ...] | None = None  # by `include`. These need no window
    contrast: Contrast | None = None

    @classmethod
    def at(cls, place: Place, listed: Json = None, contrast: Contrast | None = None) -> Self:
        """A frontend puts the other facets' ticks in a lone `filter`, and they must not shift the usual keys.

        Rising keys do follow such a filter, since it may be what says which period is meant.
        """
        filters = place.filters if place.is_global or contrast else ()
        return cls(place.is_global, filters, tuple(listed) if isinstance(listed, list) else None, contrast)

    @cached_property
    def key(self) -> bytes:
        contrast = self.contrast
        rising = contrast and [contrast.background_filter, contrast.in_many_buckets, contrast.pattern]
        return jsontext.dumps([self.is_global, self.filters, self.listed, rising])

    def matches(self, search: Search) -> Search:
        """A search for the documents that the keys are chosen from."""
        if self.is_global:
            return _only(search, list(self.filters))
        if not self.filters:
            return search
        body = dict(search.body)
        if "knn" in body:  # Elasticsearch's, whose hits join those of the query
            body["knn"] = [retrievers.with_filters(one, self.filters) for one in listed(body["knn"])]
        if search.query or "knn" not in body:
            body["query"] = {"bool": {"must": [search.query] if search.query else [], "filter": list(self.filters)}}
        return _changed(search, body)


def _only(search: Search, queries: list[Json]) -> Search:
    """On the same indices, for what the queries match, whatever the search itself matches."""
    kept = {key: search.body[key] for key in FOR_EVERY_DOCUMENT if key in search.body}
    query = {"query": queries[0] if len(queries) == 1 else {"bool": {"must": queries}}} if queries else {}
    return _changed(search, kept | query, without=("q", "terminate_after"))


def _changed(search: Search, body: Object, without: tuple[str, ...] = ("q",)) -> Search:
    params = {name: value for name, value in search.params.items() if name not in without}
    return replace(search, params=params, body=body)
