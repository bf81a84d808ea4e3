"""Reads a clause on the virtual field `_topics`."""

from dataclasses import dataclass

from sidecar.errors import BadRequest
from sidecar.jsontext import Json, Object

FIELD = "_topics"

_VALUE_KEY = {"term": "value", "match": "query", "match_phrase": "query"}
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
    keys: tuple[str, ...] | None  # None for `exists`: any topic
    ignore_case: bool = False
    name: Json = None  # for `matched_queries`


def read(kind: str, body: Object) -> Selection | None:
    """The selection that a query makes, if it is one."""
    if kind == "exists" and body.get("field") == FIELD:
        return Selection(None, name=body.get("_name"))
    if kind == "terms" and FIELD in body:
        if not isinstance(body[FIELD], list) or body.keys() - {FIELD, "boost", "_name"}:
            raise BadRequest(f"[terms] on [{FIELD}] takes an array of keys, and no lookup or other field")
        return Selection(tuple(_key(kind, value) for value in body[FIELD]), name=body.get("_name"))
    if kind in _VALUE_KEY and body.keys() == {FIELD}:
        options = body[FIELD] if isinstance(body[FIELD], dict) else {_VALUE_KEY[kind]: body[FIELD]}
        if unknown := options.keys() - _HARMLESS - {_VALUE_KEY[kind], "case_insensitive"}:
            raise BadRequest(f"[{kind}] on [{FIELD}] does not support [{min(unknown)}]")
        key = _key(kind, options.get(_VALUE_KEY[kind]))
        return Selection((key,), options.get("case_insensitive") in (True, "true"), options.get("_name"))
    return None


def _key(kind: str, value: Json) -> str:
    if value is None or isinstance(value, dict | list):
        raise BadRequest(f"[{kind}] on [{FIELD}] needs a topic's key as text")
    return str(value)
