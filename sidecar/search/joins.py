"""Queries that match other documents than the hit: `nested`, `has_child` and `has_parent`."""

import itertools
from collections.abc import Callable, Iterable

from sidecar.search import dsl
from sidecar.search.dsl import Role
from sidecar.search.text import Clause, find
from sidecar.wire.jsontext import Json, Object

_INNER_HITS = 3


def around(clauses: Iterable[Clause], nested_path: Callable[[str], str | None]) -> list[Object]:
    """The joins that hold these clauses, each once. `nested_path` gives the nested object that a field is in."""
    found = (clause.join or _implied_by(clause, nested_path) for clause in clauses)
    return list({id(join): join for join in found if join}.values())


def _implied_by(clause: Clause, nested_path: Callable[[str], str | None]) -> Object | None:
    """The join that Elasticsearch makes by itself for a `knn` search on a nested field."""
    kind, options = dsl.split(clause.vector_query)
    if kind != "knn" or not (path := nested_path(str(options.get("field")))):
        return None
    knn = {key: value for key, value in options.items() if key != "inner_hits"}
    return {"nested": {"path": path, "query": {"knn": knn}, "ignore_unmapped": True}}


def is_only_text(join: Json, clauses: Iterable[Clause]) -> bool:
    """Whether it is a `nested` query in which the words alone decide, so that they show which value matched."""
    texts = [clause.query for clause in clauses]

    def holds(query: Json) -> bool:
        kind, body = dsl.split(query)
        if kind in ("has_child", "has_parent"):
            return False
        if dsl.slots(kind) and kind not in dsl.VECTORS:
            return all(holds(child) for child, _ in dsl.children(kind, body))
        return {kind: body} in texts

    return holds(join)


def with_inner_hits(joins: Iterable[Object], asked: Object) -> list[Object]:
    """The joins, and any inside them, with `inner_hits` that fetch what is `asked` of the matched documents."""
    numbers = itertools.count()

    def add(query: Json, role: Role = Role.SCORES) -> Json:
        kind, body = dsl.split(query)
        if not dsl.slots(kind) or role not in (Role.SCORES, Role.FILTERS):
            return query
        body = dsl.map_children(kind, body, add)
        if kind in dsl.JOINS:
            # Every chunk is at some distance from a vector, so only the nearest can be said to match.
            is_by_vector = any(clause.vector_query for clause in find(query).clauses)
            size = 1 if is_by_vector else _INNER_HITS
            body["inner_hits"] = {**asked, "name": f"antfacets{next(numbers)}", "size": size, "_source": False}
        return {kind: body}

    return [add(join) for join in joins]
