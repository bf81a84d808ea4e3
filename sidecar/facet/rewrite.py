"""A search's body with every use of a virtual field put in terms that the cluster knows."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace

from sidecar.facet.aggregations import reading
from sidecar.facet.aggregations.base import Facet
from sidecar.facet.source import Place
from sidecar.facet.values import ByField
from sidecar.search import dsl, selection
from sidecar.search.selection import Selection
from sidecar.wire.errors import BadRequest
from sidecar.wire.jsontext import Json, Object, listed

# Where a query can stand, as paths from a search's body and from an aggregation. `*` is every member or item.
_IN_A_SEARCH = (
    ("query",),
    ("post_filter",),
    ("knn", "filter"),
    ("rescore", "query", "rescore_query"),
    ("highlight", "highlight_query"),
    ("highlight", "fields", "*", "highlight_query"),
)
_IN_AN_AGGREGATION = (
    ("filter",),
    ("filters", "filters", "*"),
    ("adjacency_matrix", "filters", "*"),
    ("significant_terms", "background_filter"),
    ("significant_text", "background_filter"),
)


def rewrite(body: Object, values: ByField) -> Object:
    return Rewriter(
        lambda chosen: values[chosen.field].select(chosen),
        lambda facet: facet.for_cluster(values[facet.field].drawn_from(facet.source)),
    ).search(body)


@dataclass(frozen=True)
class Rewriter:
    """Each use is replaced where it stands, so that AND, OR and NOT keep their meaning."""

    on_selection: Callable[[Selection], Object]
    on_facet: Callable[[Facet], Object]

    def search(self, body: Object) -> Object:
        return self._aggregations(self._queries_at(_IN_A_SEARCH, body), Place())

    def _query(self, query: Json) -> Json:
        kind, body = dsl.split(query)
        if chosen := selection.read(kind, body):
            return self.on_selection(chosen)
        if kind == "nested":
            return self._vector_filters(query)
        if kind in dsl.JOINS or not dsl.slots(kind):
            return query
        return {kind: dsl.map_children(kind, body, lambda child, _: self._query(child))}

    def _vector_filters(self, query: Json) -> Json:
        """A part of a `nested` query, rewritten only in a vector query's `filter`, which is about the hit itself."""
        kind, body = dsl.split(query)
        if kind in dsl.VECTORS:
            is_elasticsearch = "field" in body  # which, unlike OpenSearch, parses the filter in the nested scope
            in_scope = replace(
                self, on_selection=lambda one: self.on_selection(replace(one, is_in_nested_scope=is_elasticsearch))
            )
            return in_scope._query(query)
        if kind in ("has_child", "has_parent") or not dsl.slots(kind):
            return query
        return {kind: dsl.map_children(kind, body, lambda child, _: self._vector_filters(child))}

    def _queries_at(self, paths: tuple[tuple[str, ...], ...], holder: Object) -> Object:
        for path in paths:
            holder = self._follow(path, holder)
        return holder

    def _follow(self, path: tuple[str, ...], node: Json) -> Json:
        if isinstance(node, list):
            return [self._follow(path[1:] if path == ("*",) else path, item) for item in node]
        if not path:
            return self._query(node)
        if not isinstance(node, dict) or (path[0] not in node and path[0] != "*"):
            return node
        return {key: self._follow(path[1:], value) if path[0] in (key, "*") else value for key, value in node.items()}

    def _aggregations(self, holder: Object, place: Place) -> Object:
        key = dsl.aggs_key(holder)
        if key is None:
            return holder
        for aggregation in holder[key].values():
            _refuse_paths_to_a_facet(aggregation, holder[key])
        return {**holder, key: {name: self._aggregation(one, place) for name, one in holder[key].items()}}

    def _aggregation(self, aggregation: Json, place: Place) -> Json:
        if not isinstance(aggregation, dict):
            return aggregation
        if place.is_nested:
            # Topics belong to hits, not to their nested objects. A use here is left for the plan to refuse.
            return self._aggregations(aggregation, place.under(aggregation))
        rewritten = self._queries_at(_IN_AN_AGGREGATION, aggregation)
        if found := reading.read(aggregation, place):
            rest = {key: value for key, value in aggregation.items() if key not in (found.kind, *dsl.AGGS_KEYS)}
            counted = self.on_facet(found.facet)
            subs = self._aggregations({"aggs": found.sub_aggregations}, place.under(aggregation))
            return {**rest, **found.facet.wrap({"filters": counted, **subs}, rewritten[found.kind])}
        return self._aggregations(rewritten, place.under(aggregation))


def _refuse_paths_to_a_facet(aggregation: Json, siblings: Object) -> None:
    """Raises BadRequest if the cluster would read a facet's result, for a pipeline or for an order.

    It would find numbered buckets there, the empty ones and those past `size` among them.
    """
    for kind, body in aggregation.items() if isinstance(aggregation, dict) else ():
        if not isinstance(body, dict) or kind in ("meta", *dsl.AGGS_KEYS):
            continue
        paths = body.get("buckets_path")
        read = list(paths.values()) if isinstance(paths, dict) else listed(paths)
        if kind == "bucket_sort":
            read += _sort_paths(body.get("sort"))
        for field in _fields_on(read, siblings):
            raise BadRequest(f"[{kind}] cannot read the result of an aggregation on [{field}]")
        if not reading.field_of(aggregation):  # a facet's own order is applied by the sidecar
            for field in _fields_on(_sort_paths(body.get("order")), dsl.sub_aggregations(aggregation)):
                raise BadRequest(f"[{kind}] cannot be ordered by an aggregation on [{field}]; order it by [_count]")


def _sort_paths(criteria: Json) -> list[Json]:
    return [path for one in listed(criteria) for path in (one if isinstance(one, dict) else [one])]


def _fields_on(paths: list[Json], aggregations: Object) -> Iterator[str]:
    """The virtual field of each aggregation that one of the paths goes through."""
    for path in paths:
        level = aggregations
        for step in path.split(">") if isinstance(path, str) else ():
            name = step.partition("[")[0]
            # A dot begins the name of a value, unless it is part of the aggregation's name, as in `_topics.all`.
            found = level.get(name) or level.get(name.rpartition(".")[0]) or level.get(name.partition(".")[0])
            if field := reading.field_of(found):
                yield field
            level = dsl.sub_aggregations(found)
