"""From a file of any of the formats to its records."""

import io
import re
from dataclasses import dataclass
from pathlib import PurePath
from typing import BinaryIO

from sidecar.commands.cluster import columns, documents, tables
from sidecar.commands.cluster.columns import Columns, Row
from sidecar.records import MAX_BYTES, BadInput, Records, counted, decode, within_limit

FORMATS = ("json", "csv", "text")

_BY_SUFFIX = {".json": "json", ".jsonl": "json", ".ndjson": "json", ".csv": "csv", ".tsv": "csv"}
_STARTS_AS_JSON = re.compile(r'\s*(?:\{\s*(?:["}]|\Z)|\[\s*(?:[]{"]|\Z))')


@dataclass(frozen=True)
class Reading:
    records: Records
    summary: str  # what was read as what, so that a wrong guess is seen


def read(source: BinaryIO, name: str, asked: Columns, file_format: str | None = None) -> Reading:
    text = _text(source)
    if not file_format:
        file_format = "json" if _STARTS_AS_JSON.match(text) else _BY_SUFFIX.get(PurePath(name).suffix.lower())
    if file_format == "json":
        rows, query = documents.read(text)
        return _by_columns(rows, asked, query, "JSON")
    if file_format != "text":
        layout = tables.find_layout(text, asked.familiar())
        if file_format or asked.named() or layout.is_surely_a_table:
            how = f"a table with its header on line {layout.header.number}"
            return _by_columns(within_limit(tables.rows(text, layout)), asked, "", how)
    if asked.named():
        raise BadInput("a file of one text a line has no columns; leave out --id, --title and --text")
    lines = within_limit({"text": line.strip()} for line in io.StringIO(text, newline=None) if not line.isspace())
    return Reading(Columns(text=["text"]).read(lines, ""), f"Read {counted(len(lines), 'text')}, one a line.")


def _text(source: BinaryIO) -> str:
    data = source.read(MAX_BYTES + 1)
    if len(data) > MAX_BYTES:
        raise BadInput(f"the file is over the limit of {MAX_BYTES >> 20} MB; give fewer or shorter texts")
    text = decode(data)
    if text.count("\0") > len(text) / 3:
        raise BadInput("the file is full of NUL bytes, as UTF-16 is; save it as UTF-8 text")
    if not text.strip():
        raise BadInput("the file is empty; give one that holds some texts")
    return text


def _by_columns(rows: list[Row], asked: Columns, query: str, how: str) -> Reading:
    if not rows:  # a search that found nothing
        return Reading(Records([], [], query), f"Read no records from {how}.")
    chosen = columns.choose(rows, asked)
    records = chosen.read(rows, query)
    blank = sum(not hit.title and not hit.snippet for hit in records.hits)
    note = f" There is no text in {blank:,} of them." if blank else ""
    return Reading(records, f"Read {counted(len(rows), 'record')} from {how} ({chosen}).{note}")
