"""JSON as the cluster reads and writes it: with comments, lone surrogates, and numbers that keep their spelling."""

from collections.abc import Iterator
from functools import partial
from typing import Any, NamedTuple

import simplejson

from sidecar.wire.jsonscan import OPENING, Scanner, last_key, without_comments

Json = Any
Object = dict[str, Any]

MAX_DEPTH = 100

_encoder = partial(simplejson.JSONEncoder, ensure_ascii=False, check_circular=False, namedtuple_as_object=False)
_COMPACT = _encoder(separators=(",", ":"))
_PRETTY = _encoder(separators=(",", " : "), indent=2)


class TooDeep(ValueError):
    def __init__(self) -> None:
        super().__init__(f"nested more than {MAX_DEPTH} levels deep")


class Spelled(simplejson.RawJSON):
    """A number that a float would write differently, such as `1.10` or `1E3`."""

    def __float__(self) -> float:
        return float(self.encoded_json)

    def __str__(self) -> str:
        return self.encoded_json


class Span(NamedTuple):
    """Where an object or array lies in a document, and the key that it is under."""

    key: str | None
    start: int
    end: int


def loads(data: bytes, **options: Any) -> Json:
    try:
        return simplejson.loads(data.decode("utf-8-sig"), parse_float=_number, **options)
    except simplejson.JSONDecodeError:
        if (bare := without_comments(data)) == data:
            raise
        return loads(bare, **options)


def loads_request(data: bytes) -> Object:
    """Parse what a caller sent. Raises ValueError for all but one object, of bounded depth, with no key twice."""
    try:
        document = loads(data, object_pairs_hook=_without_twins)
    except RecursionError:
        raise TooDeep from None
    if data.count(b"{") + data.count(b"[") > MAX_DEPTH and _is_too_deep(document):
        raise TooDeep
    if not isinstance(document, dict):
        raise ValueError("not a JSON object")
    return document


def dumps(value: Json, *, pretty: bool = False) -> bytes:
    # Only a lone surrogate cannot be encoded, and its backslash escape is the same in Python and in JSON.
    return (_PRETTY if pretty else _COMPACT).encode(value).encode(errors="backslashreplace")


def listed(value: Json) -> list[Json]:
    """The query language takes one value wherever it takes a list."""
    return value if isinstance(value, list) else [] if value is None else [value]


def children(data: bytes, start: int = 0) -> Iterator[Span]:
    """The objects and arrays directly inside the one at `start`, found without parsing them."""
    scanner = Scanner(data, start)
    scanner.through_a_bracket()
    while (piece := scanner.through_a_bracket()).endswith(OPENING):
        opened = scanner.at - 1
        for _ in scanner.rest_of_the_value():
            pass
        yield Span(last_key(piece), opened, scanner.at)


def first_child(data: bytes) -> tuple[str | None, int]:
    """The key and start of the first of an object's `children`, with no look at the rest."""
    scanner = Scanner(data, data.index(b"{") + 1)
    return last_key(scanner.through_a_bracket()), scanner.at - 1


def child(data: bytes, key: str, start: int = 0) -> Span | None:
    return next((span for span in children(data, start) if span.key == key), None)


def replace(data: bytes, span: Span, value: Json, *, pretty: bool = False) -> bytes:
    return data[: span.start] + dumps(value, pretty=pretty).replace(b"\n", b"\n  ") + data[span.end :]


def append(data: bytes, members: Object, *, pretty: bool = False) -> bytes:
    """Add members to the end of an object, and leave every byte of it as it is."""
    head, _, tail = data.rpartition(b"}")
    head = head.rstrip()
    return b"".join((head, b"" if head.endswith(b"{") else b",", dumps(members, pretty=pretty)[1:], tail))


def _number(text: str) -> float | Spelled:
    number = float(text)
    return number if repr(number) == text else Spelled(text)


def _without_twins(pairs: list[tuple[str, Json]]) -> Object:
    members = dict(pairs)
    if len(members) < len(pairs):
        raise ValueError("an object has the same key twice")
    return members


def _is_too_deep(document: Json) -> bool:
    level = [document] if isinstance(document, dict | list) else []
    for _ in range(MAX_DEPTH):
        values = (value for node in level for value in (node.values() if isinstance(node, dict) else node))
        level = [value for value in values if isinstance(value, (dict, list))]
    return bool(level)
