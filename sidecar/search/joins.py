"""Queries that match other documents than the hit: `nested`, `has_child` and `has_parent`."""

import itertools
from collections.abc import Iterable

from sidecar.search import dsl
from sidecar.search.dsl import Role
from sidecar.search.text import Clause
from sidecar.wire.jsontext import Json, Object

_INNER_HITS = 3


def around(clauses: Iterable[Clause]) -> list[Object]:
    """The joins that hold these clauses, each once."""
    return list({id(clause.join): clause.join for clause in clauses if clause.join}.values())


def is_only_text(join: Json, clauses: Iterable[Clause]) -> bool:
    """Whether it is a `nested` query in which the words alone decide, so that they show which value matched."""
    texts = [clause.query for clause in clauses]

    def holds(query: Json) -> bool:
        kind, body = dsl.split(query)
        if kind in ("has_child", "has_parent"):
            return False
        return all(holds(child) for child, _ in dsl.children(kind, body)) if dsl.slots(kind) else {kind: body} in texts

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
            body["inner_hits"] = {**asked, "name": f"antfacets{next(numbers)}", "size": _INNER_HITS, "_source": False}
        return {kind: body}

    return [add(join) for join in joins]
