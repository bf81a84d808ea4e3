"""Reads a clause on a virtual field."""

from dataclasses import dataclass

from sidecar.wire.errors import BadRequest
from sidecar.wire.jsontext import Json, Object

FIELD = "_topics"  # counts the top hits
ALL_FIELD = "_topics.all"  # counts all matches
FIELDS = (FIELD, ALL_FIELD)

_VALUE_KEY = {"term": "value", "match": "query", "match_phrase": "query"}
QUERIES = (*_VALUE_KEY, "terms", "exists")  # those that can select
# On a keyword field, these options change nothing about which documents match.
_HARMLESS = {
    "boost",
    "_name",
    "operator",
    "lenient",
    "slop",
    "zero_terms_query",
    "minimum_should_match",
    "prefix_length",
    "max_expansions",
    "fuzzy_transpositions",
    "auto_generate_synonyms_phrase_query",
}


@dataclass(frozen=True)
class Selection:
    field: str
    keys: tuple[str, ...] | None  # None for `exists`: any value
    ignore_case: bool = False
    name: Json = None  # for `matched_queries`
    is_in_nested_scope: bool = False  # then a `nested` query in its place would not start from the hit


def read(kind: str, body: Object) -> Selection | None:
    """The selection that a query makes, if it is one."""
    if kind == "exists" and body.get("field") in FIELDS:
        return Selection(body["field"], None, name=body.get("_name"))
    field = next((name for name in FIELDS if name in body), None)
    if field and kind == "terms":
        if not isinstance(body[field], list) or body.keys() - {field, "boost", "_name"}:
            raise BadRequest(f"[terms] on [{field}] takes an array of keys, and no lookup or other field")
        return Selection(field, tuple(_key(kind, field, value) for value in body[field]), name=body.get("_name"))
    if field and kind in _VALUE_KEY and len(body) == 1:
        options = body[field] if isinstance(body[field], dict) else {_VALUE_KEY[kind]: body[field]}
        if unknown := options.keys() - _HARMLESS - {_VALUE_KEY[kind], "case_insensitive"}:
            raise BadRequest(f"[{kind}] on [{field}] does not support [{min(unknown)}]")
        key = _key(kind, field, options.get(_VALUE_KEY[kind]))
        return Selection(field, (key,), options.get("case_insensitive") in (True, "true"), options.get("_name"))
    return None


def _key(kind: str, field: str, value: Json) -> str:
    if value is None or isinstance(value, dict | list):
        raise BadRequest(f"[{kind}] on [{field}] needs a topic's key as text")
    return str(value)
