"""Reads a `query_string` that does nothing but select keys of `_topics.all`, as django-haystack sends a click."""

import re
from collections import deque

from sidecar.search.selection import ALL_FIELD
from sidecar.wire.jsontext import Object

_TOKEN = re.compile(rf'"(?:[^"\\]|\\.)*+"|{re.escape(ALL_FIELD)}:|\b(?:AND|OR)\b|\S', re.DOTALL)
_ESCAPE = re.compile(r"\\(?:u([0-9a-fA-F]{4})|(.))", re.DOTALL)
_OCCURS = {"AND": "must", "OR": "should"}
_DEEPEST = 20  # brackets


def as_selection(body: Object) -> Object | None:
    """The same query in `term` clauses. None if the string does anything else."""
    text = body.get("query")
    if not isinstance(text, str) or f"{ALL_FIELD}:" not in text or body.get("escape") in (True, "true"):
        return None
    tokens = deque(_TOKEN.findall(text))
    try:
        query = _joined(tokens, 0, has_field=False)
    except (ValueError, IndexError):
        return None
    # On a real field, `minimum_should_match` turns OR into something else.
    if tokens or (body.get("minimum_should_match") is not None and "term" not in query):
        return None
    return {"bool": {"filter": [query], "_name": body["_name"]}} if "_name" in body else query


def _joined(tokens: deque[str], depth: int, *, has_field: bool) -> Object:
    """It stops where AND and OR are mixed: without brackets, Lucene gives neither the usual precedence."""
    clauses = [_clause(tokens, depth, has_field=has_field)]
    operator = tokens[0] if tokens else ""
    while operator in _OCCURS and tokens and tokens[0] == operator:
        tokens.popleft()
        clauses.append(_clause(tokens, depth, has_field=has_field))
    return {"bool": {_OCCURS[operator]: clauses}} if len(clauses) > 1 else clauses[0]


def _clause(tokens: deque[str], depth: int, *, has_field: bool) -> Object:
    token = tokens.popleft()
    if token == f"{ALL_FIELD}:" and not has_field:
        return _clause(tokens, depth, has_field=True)
    if token == "(" and depth < _DEEPEST:
        inside = _joined(tokens, depth + 1, has_field=has_field)
        if tokens.popleft() == ")":
            return inside
    elif has_field and token.startswith('"') and len(token) > 1:
        key = _ESCAPE.sub(lambda found: chr(int(found[1], 16)) if found[1] else found[2], token[1:-1])
        return {"term": {ALL_FIELD: key}}
    raise ValueError
