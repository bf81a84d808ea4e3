"""Finds any use of `_topics`, with any suffix, in a body, so that one that we cannot honour is refused, not ignored."""

import re
from typing import NamedTuple

from sidecar.search import dsl
from sidecar.search.selection import FIELD
from sidecar.search.text import MATCHES
from sidecar.wire.jsontext import Json, listed

_HOLD_FIELD_NAMES = {"field", "fields", "default_field", "sort", "docvalue_fields", "stored_fields", "use_field"}
# In these queries a key is a field's name, so {"term": {"field": "_topics"}} only looks for the word.
_KEYED_BY_FIELD = {*MATCHES, "term", "prefix", "wildcard", "regexp", "fuzzy", "span_term"}
# Their keys are names that the caller chose.
_NAMED = {*dsl.AGGS_KEYS, "script_fields", "suggest", "sources"}
# Pairs of parent and key whose values are the caller's data. "" is an aggregation, which has no parent of its own.
_DATA = {
    ("", "meta"),
    ("percolate", "document"),
    ("percolate", "documents"),
    ("like", "doc"),
    ("unlike", "doc"),
    ("highlight", "fields"),
    ("terms", "order"),
    ("script", "params"),
    ("bucket_script", "buckets_path"),
    ("bucket_selector", "buckets_path"),
}

_LONGEST_NAME = 64  # to quote in a message
_SUFFIXED = rf"{FIELD}(\.\w+)*+"
_NAME = re.compile(rf"{FIELD}($|[.^:])")
# In a script, or in a search template that is given as a string.
_IN_SOURCE = re.compile(
    rf"""\bdoc\s*(\[\s*['"]|\.){FIELD}\b|"{_SUFFIXED}"\s*:|"field"\s*:\s*"{_SUFFIXED}"|(?<![\w.]){FIELD}\.all:"""
)
_PHRASE_OR_ESCAPE = re.compile(r'\\u([0-9a-fA-F]{4})|\\(.)|"(?:[^"\\]|\\.)*+"?', re.DOTALL)
_IN_QUERY_STRING = re.compile(rf"(?<![\w.]){_SUFFIXED}\s*:")
# In YAML, CBOR or SMILE. In the last two, the byte before a name gives its length, and can be one of these letters.
_IN_OTHER_FORMATS = re.compile(rb"""(?:(?<!\w)|(?<=[gkFJ]))_topics|_topics\.all|wrapper(?:["']?\s*:|[\xa0-\xbf\xfa])""")
_ESCAPED_LETTER = re.compile(rb"\\(?:u00|x|U000000)([5-7][0-9a-fA-F])|\\\r?\n[ \t]*")


class Mention(NamedTuple):
    field: str  # as it was sent
    construct: str  # that uses it, such as "sort" or "prefix"
    place: str | None = None  # the join around that, or else the outermost member of the body


def find(node: Json, parent: str = "body") -> Mention | None:
    """The first use of a virtual field."""
    if isinstance(node, list):
        return next(filter(None, (find(item, parent) for item in node if isinstance(item, dict | list))), None)
    for key, value in node.items() if isinstance(node, dict) else ():
        if (parent, key) in _DATA:
            continue
        field = _field_in_name(key) or (None if parent in _KEYED_BY_FIELD else _field_in_value(parent, key, value))
        if field:
            return Mention(field, key if parent in ("body", "") else parent)
        if found := _find_inside(parent, key, value):
            if parent == "" and "nested" in node:  # an aggregation, whose sub-aggregations stand beside its options
                return found._replace(place="nested")
            is_its_place = key in dsl.JOINS or (parent == "body" and not found.place)
            return found._replace(place=key) if is_its_place else found
    return None


def _find_inside(parent: str, key: str, value: Json) -> Mention | None:
    if key == "wrapper" and isinstance(value, dict):
        kind, body = dsl.split({key: value})
        if kind != key:
            return find({kind: body}, parent)
        unread = dsl.wrapped(body)
        return Mention(_field_in_text(unread.decode("latin-1")), key) if may_name_it(unread) else None
    is_keyed_filters = key == "filters" and parent in ("filters", "adjacency_matrix") and isinstance(value, dict)
    if key in _NAMED or is_keyed_filters:
        return find([list(named.values()) for named in listed(value) if isinstance(named, dict)], "")
    return find(value, key)


def in_query_string(text: str) -> bool:
    bare = _PHRASE_OR_ESCAPE.sub(_unescape_or_blank, text)
    return bool(_IN_QUERY_STRING.search(bare) or ("_exists_" in bare and re.search(rf"\b{FIELD}\b", text)))


def may_name_it(data: bytes) -> bool:
    """Whether bytes in any format hold the name, or a `wrapper` in which it could hide."""
    plain = unescaped(data)
    return FIELD.encode() in plain or b"wrapper" in plain


def in_other_format(data: bytes) -> bool:
    """Whether YAML, CBOR or SMILE holds the name or a `wrapper` query. A field `hot_topics` is neither."""
    return bool(_IN_OTHER_FORMATS.search(unescaped(data)))


def unescaped(data: bytes) -> bytes:
    """Bytes with the letters plain that JSON and YAML can escape, and that UTF-16 pads."""
    data = data.replace(b"\0", b"")
    if b"\\" not in data:
        return data
    return _ESCAPED_LETTER.sub(lambda found: bytes.fromhex((found[1] or b"").decode()), data)


def _field_in_name(name: Json) -> str | None:
    """The virtual field that a name such as `_topics.all^2` stands for."""
    return _field_in_text(name) if isinstance(name, str) and _NAME.match(name) else None


def _field_in_value(parent: str, key: str, value: Json) -> str | None:
    if key in _HOLD_FIELD_NAMES and not (parent == "terms" and isinstance(value, list)):
        return next(filter(None, map(_field_in_name, listed(value))), None)
    if not isinstance(value, str):
        return None
    if (parent, key) == ("query_string", "query"):
        is_used = in_query_string(value)
    else:
        is_used = key in ("script", "source", "inline") and bool(_IN_SOURCE.search(value))
    return _field_in_text(value) if is_used else None


def _field_in_text(text: str) -> str:
    found = re.search(_SUFFIXED, text)
    return found[0][:_LONGEST_NAME] if found else FIELD


def _unescape_or_blank(found: re.Match[str]) -> str:
    letter = chr(int(found[1], 16)) if found[1] else found[2] or " "
    return letter if letter.isalnum() or letter == "_" else " "
