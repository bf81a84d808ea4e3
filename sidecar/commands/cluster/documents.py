"""JSON: a saved search response, an array, an export that wraps one, or JSON Lines."""

import contextlib
from collections.abc import Iterable, Iterator
from itertools import islice

from sidecar import jsontext
from sidecar.commands.cluster import json_stream
from sidecar.commands.cluster.content import Content, Original, Row
from sidecar.commands.cluster.json_stream import LongArray
from sidecar.commands.cluster.source import Source
from sidecar.jsontext import Json, Object, Spelled, listed
from sidecar.records import BadInput

_HIT_PARTS = ("_source", "fields", "highlight")
_WRAPPERS = 3  # levels of objects above the records, as in {"data": {"tickets": {"nodes": [...]}}}
_BULK_ACTIONS = ({"index"}, {"create"})


class Documents(Content):
    def __init__(self, source: Source) -> None:
        self._source = source
        self._whole: Iterable[Json] | None = None  # the records, if the file is one value
        self.description = "JSON"
        with _of_bounded_depth():
            first, *more = islice(json_stream.values(source), 2)
        if not more:
            self._whole, key = _records_in(first)
            self.description += f" under {key[:40]!r}" if key else ""
            if isinstance(first, dict) and isinstance(first.get("query"), str):
                self.query = first["query"]
        elif all(isinstance(one, dict) and isinstance(one.get("docs"), list) for one in (first, *more)):
            raise BadInput("each line holds a list of documents; cluster such a file with --batch")

    def rows(self) -> Iterator[Row]:
        with _of_bounded_depth():
            yield from map(_row, self._records())

    def originals(self) -> Iterator[Original]:
        return (Original(_row(record, with_highlights=False), record) for record in self._records())

    def _records(self) -> Iterator[Object]:
        items = self._whole
        if items is None:
            items = (item for value in json_stream.values(self._source) for item in _records_on_a_line(value))
        for number, item in enumerate(items, 1):
            if not isinstance(item, dict | str | None):
                raise BadInput(f"record {number} must be an object or a string")
            yield item if isinstance(item, dict) else {"text": item}


@contextlib.contextmanager
def _of_bounded_depth() -> Iterator[None]:
    try:
        yield
    except RecursionError:
        raise BadInput(f"the JSON is {jsontext.TooDeep()}; give flat documents") from None


def _records_on_a_line(value: Json) -> list[Json]:
    if not isinstance(value, dict):
        return listed(value)
    if isinstance(value.get("hits"), dict):
        return listed(value["hits"].get("hits"))
    is_action = len(value) == 1 and set(value) in _BULK_ACTIONS and isinstance(next(iter(value.values())), dict)
    return [] if is_action else [value]  # a `_bulk` file has a line such as {"index": {}} above each document


def _records_in(value: Json) -> tuple[Iterable[Json], str]:
    """The records of a file that is one value, and their key if that was a choice."""
    if not isinstance(value, dict):
        return _elements(value), ""
    if isinstance(value.get("hits"), dict):
        return _elements(value["hits"].get("hits")), ""
    if "error" in value and "status" in value:
        raise BadInput("this is a saved error, not a search response; run the search again")
    if isinstance(value.get("docs"), list | LongArray):
        return value["docs"], ""
    if {"hits", "error"} & _first_record(value.get("responses")).keys():
        raise BadInput("this is the reply to an _msearch; give one of its responses")
    # An export wraps its records, and may add shorter lists of what they refer to: {"tickets": […], "users": […]}.
    if arrays := dict(_arrays_of_records(value, "", _WRAPPERS)):
        key = max(arrays, key=lambda one: _weight(arrays[one]))
        return arrays[key], key
    if len(value) > 1 and all(isinstance(one, dict) and one for one in value.values()):
        return _keyed(value), ""
    return [value], ""


def _elements(value: Json) -> Iterable[Json]:
    return value if isinstance(value, LongArray) else listed(value)


def _first_record(value: Json) -> Object:
    first = value.first if isinstance(value, LongArray) else value[0] if isinstance(value, list) and value else None
    return first if isinstance(first, dict) else {}


def _arrays_of_records(wrapper: Object, prefix: str, levels: int) -> Iterator[tuple[str, list[Json] | LongArray]]:
    for key, value in wrapper.items():
        if isinstance(value, LongArray) or _first_record(value):
            yield prefix + key, value
        elif isinstance(value, dict) and levels > 1 and not _is_keyed_by_number(wrapper):
            yield from _arrays_of_records(value, f"{prefix}{key}.", levels - 1)


def _weight(array: list[Json] | LongArray) -> tuple[bool, int]:
    return (True, len(array)) if isinstance(array, LongArray) else (False, len(jsontext.dumps(array)))


def _is_keyed_by_number(value: Object) -> bool:
    return next(iter(value), "").isdigit()


def _keyed(value: Object) -> list[Json]:
    """Records by their ids, or, as pandas writes a table, columns of values by the rows' numbers."""
    if not _is_keyed_by_number(value) and all(map(_is_keyed_by_number, value.values())):
        numbers = dict.fromkeys(number for column in value.values() for number in column)
        if len(numbers) * len(value) == sum(map(len, value.values())):
            return [{name: column[number] for name, column in value.items()} for number in numbers]
    first, *others = value.values()
    is_alike = all(first.keys() & other.keys() for other in others)
    return [{"_id": key, **record} for key, record in value.items()] if is_alike else [value]


def _row(record: Object, *, with_highlights: bool = True) -> Row:
    if "_source" not in record and not ("_id" in record and record.keys() & _HIT_PARTS):
        return _flat(record)
    source, fields, highlight = (_flat(part if isinstance(part := record.get(key), dict) else {}) for key in _HIT_PARTS)
    # As in the sidecar, the passages that match stand for their field. `title.english` is the field `title`.
    row = {key: record[key] for key in ("_id", "_index") if key in record} | fields | source
    for name, fragments in highlight.items():
        parent = name.rpartition(".")[0]
        column = parent if parent in row else name
        if with_highlights or column not in row:
            row[column] = fragments
    return row


def _flat(record: Object) -> Object:
    """Inner objects become columns with dotted names."""
    if all(type(value) is str for value in record.values()):
        return record
    found: dict[str, list[Json]] = {}

    def add(name: str, value: Json, depth: int) -> None:
        if depth > jsontext.MAX_DEPTH:
            raise RecursionError
        if isinstance(value, dict) and value:
            for key, inner in value.items():
                add(f"{name[-200:]}.{key}" if depth else key, inner, depth + 1)
        elif isinstance(value, list) and value:
            for inner in value:
                add(name, inner, depth + 1)
        elif isinstance(value, LongArray):
            raise BadInput("the JSON's array of records lies too deep to be found; give the array alone")
        else:
            is_blank = isinstance(value, dict | list) or (isinstance(value, Spelled) and str(value) == "NaN")
            found.setdefault(name, []).append(None if is_blank else value)

    add("", record, 0)
    return {name: values[0] if len(values) == 1 else values for name, values in found.items()}
