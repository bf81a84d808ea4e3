"""The shape of the query language: which queries hold other queries, and what those do there."""

import base64
from collections.abc import Callable
from enum import Enum, auto

from sidecar.search import query_string
from sidecar.wire import jsontext
from sidecar.wire.jsontext import Json, Object, listed


class Role(Enum):
    SCORES = auto()  # matches, and adds to the score
    FILTERS = auto()  # matches only
    EXCLUDES = auto()
    WEIGHS = auto()  # changes the score of what others match


Change = Callable[[Json, Role], Json]

AGGS_KEYS = ("aggs", "aggregations")
JOINS = ("nested", "has_child", "has_parent")  # their queries match other documents than the hit
VECTORS = ("knn", "neural")  # one level deeper than others: {"knn": {"my_vector": {"filter": ...}}}

_SLOTS: dict[str, dict[str, Role]] = {
    "bool": {"must": Role.SCORES, "should": Role.SCORES, "filter": Role.FILTERS, "must_not": Role.EXCLUDES},
    "boosting": {"positive": Role.SCORES, "negative": Role.WEIGHS},
    "constant_score": {"filter": Role.FILTERS},
    "dis_max": {"queries": Role.SCORES},
    "function_score": {"query": Role.SCORES},
    "hybrid": {"queries": Role.SCORES, "filter": Role.FILTERS},
    "pinned": {"organic": Role.SCORES},
    "rule": {"organic": Role.SCORES},
    "script_score": {"query": Role.SCORES},
    **{kind: {"query": Role.SCORES} for kind in JOINS},
    **{kind: {"filter": Role.FILTERS} for kind in VECTORS},
}


def split(query: Json) -> tuple[str, Object]:
    """A query's kind and body, or those of the query that it stands for. What is malformed has the kind ""."""
    if isinstance(query, dict) and len(query) == 1:
        [(kind, body)] = query.items()
        if isinstance(body, dict):
            if kind == "query_string" and (inner := query_string.as_bool_query(body)):
                return split(inner)
            return split(inner) if kind == "wrapper" and (inner := _unwrap(body)) else (kind, body)
    return "", {}


def wrapped(body: Object) -> bytes:
    """The bytes in a `wrapper` query."""
    try:
        return base64.b64decode(f"{body.get('query')}==")
    except ValueError:
        return b""


def slots(kind: str) -> list[str]:
    """The keys under which a kind of query holds others. A leaf has none."""
    return list(_SLOTS.get(kind, ()))


def map_children(kind: str, body: Object, change: Change) -> Object:
    """The body with `change` applied to each query directly inside it. A query that becomes None is left out."""
    if kind in VECTORS and "field" not in body:
        return {name: _map(kind, inner, change) if isinstance(inner, dict) else inner for name, inner in body.items()}
    mapped = _map(kind, body, change)
    if kind == "function_score" and isinstance(body.get("functions"), list):
        functions = (_map_function(function, change) for function in body["functions"])
        mapped["functions"] = [function for function in functions if function is not None]
    return mapped


def map_slot(value: Json, change: Callable[[Json], Json]) -> Json:
    """Change a query or a list of queries. None if that leaves none of them."""
    if not isinstance(value, list):
        return None if value is None else change(value)
    return [new for query in value if (new := change(query)) is not None] or (None if value else [])


def children(kind: str, body: Object) -> list[tuple[Json, Role]]:
    found: list[tuple[Json, Role]] = []
    map_children(kind, body, lambda query, role: found.append((query, role)))
    return found


def count(body: Object, *keys: str) -> int:
    """How many queries stand under these keys."""
    return sum(len(listed(body.get(key))) for key in keys)


def aggs_key(holder: Object) -> str | None:
    """The key under which a search or an aggregation holds aggregations."""
    return next((key for key in AGGS_KEYS if isinstance(holder.get(key), dict)), None)


def sub_aggregations(holder: Json) -> Object:
    key = aggs_key(holder) if isinstance(holder, dict) else None
    return holder[key] if key else {}


def _map(kind: str, body: Object, change: Change) -> Object:
    mapped = dict(body)
    for key, role in _SLOTS.get(kind, {}).items():
        if body.get(key) is not None:
            mapped[key] = map_slot(body[key], lambda query, role=role: change(query, role))  # type: ignore[misc]
            if mapped[key] is None:
                del mapped[key]
    return mapped


def _map_function(function: Json, change: Change) -> Json:
    if not isinstance(function, dict) or function.get("filter") is None:
        return function
    changed = change(function["filter"], Role.WEIGHS)
    return None if changed is None else {**function, "filter": changed}


def _unwrap(body: Object) -> Object | None:
    try:
        return jsontext.loads_request(wrapped(body))
    except ValueError:
        return None
