"""The file of `--body`: the frontend's own search, with a place for the words."""

import re
from typing import BinaryIO

from sidecar.facet import mentions
from sidecar.routes.records import MAX_BYTES, BadInput
from sidecar.search.window import text_of
from sidecar.wire import jsontext
from sidecar.wire.jsontext import Json, Object

_PLACE = "{{query}}"
_SYNTAX = re.compile(r'[-+=&|<>!(){}\[\]^"~*?:\\/]|\b(?=(?:AND|OR|NOT)\b)')
_NOT_ABOUT_THE_MATCHES = ("aggs", "aggregations", "post_filter", "pit")


def read(file: BinaryIO) -> Object:
    name = getattr(file, "name", "<stdin>")
    try:
        body = jsontext.loads_request(file.read(MAX_BYTES))
    except ValueError as error:
        raise BadInput(f'{name}: not one JSON object of under 10 MB ({error}); write "{_PLACE}" in quotes') from None
    body = {key: value for key, value in body.items() if key not in _NOT_ABOUT_THE_MATCHES}
    if filled(body, "") == body and not _is_by_vector(body):
        raise BadInput(f"{name}: put {_PLACE} in the query, where the words go")
    if mentions.find(body):
        raise BadInput(f"{name}: its query selects a topic; give the search as it is before a click")
    return body


def _is_by_vector(body: Object) -> bool:
    """Whether the search holds a vector. No words can stand in for that, so it is checked as it is."""
    return any(clause.vector_query for clause in text_of(body.get("query"), body).clauses)


def filled(node: Json, words: str) -> Json:
    """The words go into strings that are already parsed, so they cannot change the search's shape."""
    if isinstance(node, dict):
        escaped = _SYNTAX.sub(r"\\\g<0>", words)
        return {key: filled(one, escaped if key.endswith("query_string") else words) for key, one in node.items()}
    if isinstance(node, list):
        return [filled(one, words) for one in node]
    return node.replace(_PLACE, words) if isinstance(node, str) else node
