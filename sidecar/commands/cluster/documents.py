"""JSON: a saved search response, an array, an export that wraps one, or JSON Lines."""

from collections.abc import Iterable, Iterator
from itertools import islice

from sidecar.commands.cluster import json_stream
from sidecar.commands.cluster.columns import WORDS_OF_PROSE, count_words, has_own_text
from sidecar.commands.cluster.json_stream import LongArray
from sidecar.commands.cluster.source import Content, Row, Source
from sidecar.routes.records import BadInput
from sidecar.wire.jsontext import MAX_DEPTH, Json, Object, listed

_HIT_PARTS = ("_source", "fields", "highlight")
_WRAPPERS = 5  # levels of objects above the records, as in {"data": {"user": {"repo": {"issues": {"nodes": [...]}}}}}
_MOST_TAGS = 30  # a longer array is no part of a single record
_BULK_ACTIONS = ({"index"}, {"create"})


class Documents(Content):
    def __init__(self, source: Source) -> None:
        self.source = source
        self._whole: Iterable[Json] | None = None  # the records, if the file is one value
        self.description = "JSON"
        first, *more = islice(json_stream.values(source), 2)
        if not more:
            self._whole, key = _records_in(first)
            self.description += f" under {key[:40]!r}" if key else ""
            if isinstance(first, dict) and isinstance(first.get("query"), str):
                self.query = first["query"]
        elif all(map(_is_a_list_of_docs, (first, *more))):
            raise BadInput("each line holds a list of documents; cluster such a file with --batch")

    def _rows(self, verbatim: bool) -> Iterator[Row]:
        items = self._whole
        if items is None:
            items = (item for value in json_stream.values(self.source) for item in _records_on_a_line(value))
        for number, item in enumerate(items, 1):
            if not isinstance(item, dict | str | None):
                raise BadInput(f"record {number} must be an object or a string")
            record = item if isinstance(item, dict) else {"text": item}
            yield Row(_cells(record, verbatim), record)


def _is_a_response(value: Object) -> bool:
    """A record can have a field `hits` too."""
    if not isinstance(hits := value.get("hits"), dict):
        return False
    has_only_counts = "_shards" in value or value.keys() <= {"took", "hits", "aggregations"}
    return isinstance(hits.get("hits"), list | LongArray) or has_only_counts


def _is_a_list_of_docs(value: Json) -> bool:
    has_docs = isinstance(value, dict) and isinstance(value.get("docs"), list | LongArray)
    return has_docs and ("query" in value or not has_own_text(value))


def _records_on_a_line(value: Json) -> Iterable[Json]:
    if not isinstance(value, dict):
        return listed(value)
    if _is_a_response(value):
        return listed(value["hits"].get("hits"))
    is_action = len(value) == 1 and set(value) in _BULK_ACTIONS and isinstance(next(iter(value.values())), dict)
    return [] if is_action else [value]  # a `_bulk` file has a line such as {"index": {}} above each document


def _records_in(value: Json) -> tuple[Iterable[Json], str]:
    """The records of a file that is one value, and their key if that was a choice."""
    if not isinstance(value, dict):
        return value if isinstance(value, LongArray) else listed(value), ""
    if _is_a_response(value):
        return _records_in(value["hits"].get("hits"))
    if "error" in value and "status" in value and not has_own_text(value):
        raise BadInput("this is a saved error, not a search response; run the search again")
    if _is_a_list_of_docs(value):
        return value["docs"], ""
    if {"hits", "error"} & _first_record(value.get("responses")).keys():
        raise BadInput("this is the reply to an _msearch; give one of its responses")
    # An export wraps its records, and may add shorter lists of what they refer to: {"tickets": […], "users": […]}.
    if arrays := dict(_arrays_of_records(value, "", _WRAPPERS)):
        key = max(arrays, key=lambda one: _weight(arrays[one]))
        return ([value], "") if _is_one_record(value, arrays) else (arrays[key], key)
    lists = {name: one for name, one in value.items() if isinstance(one, list) and len(one) > _MOST_TAGS}
    if len(set(map(len, lists.values()))) == 1 and not has_own_text(value) and _are_columns(lists):
        return [dict(zip(lists, row, strict=True)) for row in zip(*lists.values(), strict=True)], ""
    if len(value) > 1 and all(isinstance(one, dict) and one for one in value.values()):
        return _keyed(value), ""
    return [value], ""


def _are_columns(lists: Object) -> bool:
    """As in {"title": […], "body": […]}. A record's own long list holds tags or numbers."""
    return max(_words(lists), default=0) >= WORDS_OF_PROSE


def _first_record(value: Json) -> Object:
    first = next(iter(value), None) if isinstance(value, list | LongArray) else None
    return first if isinstance(first, dict) else {}


def _arrays_of_records(wrapper: Object, prefix: str, levels: int) -> Iterator[tuple[str, Json]]:
    for key, value in wrapper.items():
        if isinstance(value, LongArray) or _first_record(value):
            yield prefix + key, value
        elif isinstance(value, dict) and levels > 1 and not _is_keyed_by_number(wrapper):
            yield from _arrays_of_records(value, f"{prefix}{key}.", levels - 1)


def _weight(array: Json) -> tuple[bool, int]:
    return (True, array.length) if isinstance(array, LongArray) else (False, len(json_stream.dumps(array)))


def _is_one_record(value: Object, arrays: Object) -> bool:
    """Its arrays are then its tags or authors: it says more than they do, or it has a text and they have only names."""
    if any(isinstance(array, LongArray) or len(array) > _MOST_TAGS for array in arrays.values()):
        return False
    inner = _words(arrays)
    are_names = max(inner, default=0) < WORDS_OF_PROSE and not any(has_own_text(one[0]) for one in arrays.values())
    return sum(_words(value)) > 2 * sum(inner) or (has_own_text(value) and are_names)


def _words(value: Object) -> list[int]:
    return [count_words(one) for found in _flat(value).values() for one in listed(found) if isinstance(one, str)]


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


def _cells(record: Object, verbatim: bool) -> Object:
    if "_source" not in record and not ("_id" in record and record.keys() & _HIT_PARTS):
        return _flat(record)
    source, fields, highlight = (_flat(part if isinstance(part := record.get(key), dict) else {}) for key in _HIT_PARTS)
    # As in the sidecar, the passages that match stand for their field. `title.english` is the field `title`.
    row = {key: record[key] for key in ("_id", "_index") if key in record} | fields | source
    for name, fragments in highlight.items():
        parent = name.rpartition(".")[0]
        column = parent if parent in row else name
        if not verbatim or column not in row:
            row[column] = fragments
    return row


def _flat(record: Object) -> Object:
    """Inner objects become columns with dotted names."""
    if all(type(value) is str for value in record.values()):
        return record
    found: dict[str, list[Json]] = {}
    left = [(name, value, 1) for name, value in reversed(record.items())]
    while left:
        name, value, depth = left.pop()
        if depth > MAX_DEPTH:
            raise RecursionError
        if isinstance(value, LongArray):
            raise BadInput("the JSON's array of records lies too deep to be found; give the array alone")
        if isinstance(value, dict) and value:
            left += [(f"{name[-200:]}.{key}", inner, depth + 1) for key, inner in reversed(value.items())]
        elif isinstance(value, list) and not set(map(type, value)) <= {str, bytes}:
            left += [(name, inner, depth + 1) for inner in reversed(value)]
        else:
            found.setdefault(name, []).extend([None] if value in ({}, [], None, b"NaN") else listed(value))
    return {name: values[0] if len(values) == 1 else values for name, values in found.items()}
