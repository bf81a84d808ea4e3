"""The lines of `cluster --batch`, in and out."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial
from typing import BinaryIO

import simplejson

from clustering import Result
from sidecar import jsontext
from sidecar.jsontext import Json, Object
from sidecar.records import MAX_BYTES, BadInput, Records, decode
from sidecar.routes import hit_lists


@dataclass(frozen=True)
class Line:
    id: Json
    doc_ids: list[Json]  # as they were written, so that a number stays a number
    records: Records

    def answer(self, result: Result, seconds: float) -> Object:
        clusters = [{"label": one.label, "docs": [self.doc_ids[at] for at in one.members]} for one in result.topics]
        return {"id": self.id, "ms": round(seconds * 1000, 2), "clusters": clusters}


def read(source: BinaryIO) -> Iterator[Line]:
    """Holds one line at a time, so a batch can be of any length."""
    count = 0
    for number, data in enumerate(iter(partial(source.readline, MAX_BYTES + 1), b""), 1):
        if len(data) > MAX_BYTES:
            raise BadInput(f"line {number} is over the limit of {MAX_BYTES >> 20} MB; shorten its texts")
        if text := decode(data, number).strip():
            count += 1
            try:
                yield _line(jsontext.loads_request(text.encode()), count)
            except simplejson.JSONDecodeError as error:
                cause = f"not valid JSON at column {error.colno}; each line must hold one whole list"
                raise BadInput(f"line {number}: {cause}") from None
            except ValueError as error:
                raise BadInput(f"line {number}: {error}") from None
    if not count:
        raise BadInput('the file is empty; each line must hold a list: {"id", "query", "docs"}')


def _line(body: Object, count: int) -> Line:
    records = hit_lists.read(body)
    written = [doc.get("id") if isinstance(doc, dict) else None for doc in body["docs"]]
    doc_ids = [hit.id if own in (None, "") else own for own, hit in zip(written, records.ids, strict=True)]
    return Line(body.get("id", str(count)), doc_ids, records)
