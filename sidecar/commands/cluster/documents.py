"""JSON: a saved search response, an array, or JSON Lines."""

import io
from collections.abc import Iterator

import simplejson

from sidecar import jsontext
from sidecar.commands.cluster.columns import Row
from sidecar.jsontext import Json, Object, listed
from sidecar.records import BadInput, within_limit

_HIT_PARTS = ("_source", "fields", "highlight")


def read(text: str) -> tuple[list[Row], str]:
    """The rows, and the query if the file gives one."""
    try:
        values = within_limit(_values(text))
        if len(values) > 1 and all(isinstance(one, dict) and isinstance(one.get("docs"), list) for one in values):
            raise BadInput("each line holds a list of documents; cluster such a file with --batch")
        is_whole = len(values) == 1
        items = within_limit(item for value in values for item in _items(value, is_whole=is_whole))
        query = values[0].get("query") if is_whole and isinstance(values[0], dict) else None
        return [_row(item, number) for number, item in enumerate(items, 1)], query if isinstance(query, str) else ""
    except RecursionError:
        raise BadInput(f"the JSON is {jsontext.TooDeep()}; give flat documents") from None


def _values(text: str) -> Iterator[Json]:
    try:
        yield _loads(text)
    except simplejson.JSONDecodeError as error:
        if error.msg != "Extra data":
            raise _not_json(error, error.lineno) from None
        for number, line in enumerate(io.StringIO(text, newline=None), 1):
            try:
                if line.strip():
                    yield _loads(line.strip())
            except simplejson.JSONDecodeError as in_line:
                raise _not_json(in_line, number) from None


def _loads(text: str) -> Json:
    # Python writes NaN for an empty cell, and refuses to read an integer of thousands of digits.
    return jsontext.loads(text.encode(), parse_constant=lambda _: None, parse_int=jsontext.Spelled)


def _not_json(error: simplejson.JSONDecodeError, line: int) -> BadInput:
    is_cut = error.msg.startswith("Unterminated") or error.pos >= len(error.doc.rstrip()) > 0
    cure = "it seems cut off, so save or copy it again" if is_cut else "give one JSON value, or one on each line"
    return BadInput(f"line {line}, column {error.colno}: not valid JSON; {cure}")


def _items(value: Json, *, is_whole: bool) -> list[Json]:
    if not isinstance(value, dict):
        return listed(value)
    if isinstance(value.get("hits"), dict):
        return listed(value["hits"].get("hits"))
    if not is_whole:
        return [value]
    if "error" in value and "status" in value:
        raise BadInput("this is a saved error, not a search response; run the search again")
    if "responses" in value:
        raise BadInput("this is the reply to an _msearch; give one of its responses")
    if isinstance(value.get("docs"), list):
        return listed(value["docs"])
    # An export often wraps its records, as in {"results": [...]}.
    wrapped = [one for one in value.values() if isinstance(one, list) and one and isinstance(one[0], dict)]
    if len(wrapped) > 1:
        raise BadInput("the JSON holds several arrays of records; give one of them")
    return wrapped[0] if wrapped else [value]


def _row(item: Json, number: int) -> Row:
    if isinstance(item, str) or item is None:
        return {"text": item}
    if not isinstance(item, dict):
        raise BadInput(f"record {number} must be an object or a string")
    if "_source" not in item and not ("_id" in item and item.keys() & _HIT_PARTS):
        return _flat(item)
    source, fields, highlight = (_flat(part if isinstance(part := item.get(key), dict) else {}) for key in _HIT_PARTS)
    # As in the sidecar, the passages that match stand for their field. `title.english` is the field `title`.
    row = fields | source
    for name, fragments in highlight.items():
        parent = name.rpartition(".")[0]
        row[parent if parent in row else name] = fragments
    return row | {key: item[key] for key in ("_id", "_index") if key in item}


def _flat(record: Object) -> Object:
    """Inner objects become columns with dotted names."""
    found: dict[str, list[Json]] = {}

    def add(name: str, value: Json, depth: int) -> None:
        if depth > jsontext.MAX_DEPTH:
            raise RecursionError
        if isinstance(value, dict):
            for key, inner in value.items():
                add(f"{name[-200:]}.{key}" if depth else key, inner, depth + 1)
        elif isinstance(value, list):
            for inner in value:
                add(name, inner, depth + 1)
        else:
            found.setdefault(name, []).append(value)

    add("", record, 0)
    return {name: values[0] if len(values) == 1 else values for name, values in found.items()}
