"""From a file of any of the formats to its records."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import islice
from pathlib import PurePath
from typing import BinaryIO

from clustering import MAX_HITS
from sidecar.commands.cluster import cells, columns
from sidecar.commands.cluster.columns import Columns, Sample
from sidecar.commands.cluster.content import Content, Row
from sidecar.commands.cluster.documents import Documents
from sidecar.commands.cluster.source import MAX_RECORDS, Source, TooManyRecords
from sidecar.commands.cluster.table_layout import find_layout
from sidecar.commands.cluster.tables import Table
from sidecar.records import BadInput, Records, counted

FORMATS = ("json", "csv", "text")

_BY_SUFFIX = {".json": "json", ".jsonl": "json", ".ndjson": "json", ".csv": "csv", ".tsv": "csv"}
_WORKBOOKS = (".xlsx", ".xlsm", ".xls", ".ods", ".numbers")
_ARCHIVES = (".gz", ".xz", ".bz2", ".zst", ".zip")
_STARTS_AS_JSON = re.compile(r'\s*(?:\{\s*(?:["}]|\Z)|\[\s*(?:[]{"]|\Z))')
_KEPT_BYTES = 32 << 20
_MOST_COLUMNS = 16_383  # with one for the topics, all that a spreadsheet has


@dataclass(frozen=True)
class Reading:
    records: Records
    summary: str  # what was read as what, so that a wrong guess is seen
    source: Source
    content: Content
    columns: list[str]


class _Lines(Content):
    def __init__(self, source: Source) -> None:
        self._source = source

    def rows(self) -> Iterator[Row]:
        return ({"text": line.rstrip("\r\n")} for line in self._source.lines() if not line.isspace())


def read(file: BinaryIO, name: str, asked: Columns, file_format: str | None = None, encoding: str = "utf-8") -> Reading:
    suffix = PurePath(name).suffix.lower()
    if not file_format and suffix in _WORKBOOKS:
        raise BadInput('this is a workbook; save its sheet as "CSV UTF-8"')
    if not file_format and suffix in _ARCHIVES:
        raise BadInput("this file is compressed; unpack it, or pipe its content to `antfacets cluster -`")
    source = Source(file, encoding)
    content = _recognise(source, asked, file_format, suffix)
    # The columns are chosen in one pass, and read in another. A smaller file's rows are kept for that.
    rows: Iterable[Row] = source.with_progress("Checking", content.rows())
    kept = list(islice(rows, MAX_RECORDS + 1)) if source.size <= _KEPT_BYTES else None
    names, sample = _survey(rows if kept is None else kept)
    if not sample:  # a search that found nothing
        nothing = Records([], [], content.query)
        return Reading(nothing, f"Read no records from {content.description}.", source, content, names)
    chosen = Columns(text=names) if isinstance(content, _Lines) else columns.choose(names, sample, asked)
    ids, hits = [], []
    for number, row in enumerate(kept or source.with_progress("Reading", content.rows()), 1):
        ids.append(chosen.id_of(row, number))
        hits.append(chosen.hit(row))
    if isinstance(content, _Lines):
        said = [f"Read {counted(len(hits), 'text')}, one a line."]
    else:
        said = [f"Read {counted(len(hits), 'record')} from {content.description} ({chosen})."]
    if blank := sum(not hit.title and not hit.snippet for hit in hits):
        said.append(f"There is no text in {blank:,} of them.")
    said.append(content.remark())
    return Reading(Records(ids, hits, content.query), " ".join(filter(None, said)), source, content, names)


def _recognise(source: Source, asked: Columns, file_format: str | None, suffix: str) -> Content:
    head = next((chunk for chunk in source.chunks() if not chunk.isspace()), "")
    if not head:
        raise BadInput("the file is empty; give one that holds some texts")
    if head.count("\0") > len(head) / 3:
        raise BadInput("the file is full of NUL bytes, as UTF-16 is; save it as UTF-8 text, or give --encoding")
    file_format = file_format or ("json" if _STARTS_AS_JSON.match(head) else _BY_SUFFIX.get(suffix))
    if file_format == "json":
        return Documents(source)
    if file_format != "text":
        layout = find_layout(source, asked.familiar())
        if file_format or asked.named() or layout.is_surely_a_table:
            return Table(source, layout)
    if asked.named():
        raise BadInput("a file of one text a line has no columns; leave out --id, --title and --text")
    return _Lines(source)


def _survey(rows: Iterable[Row]) -> tuple[list[str], Sample]:
    """The names of all the columns, and the texts of records from all through the file."""
    names: dict[str, object] = {}
    sample: list[dict[str, tuple[str, ...]]] = []
    step = 1
    for count, row in enumerate(rows):
        if count == MAX_RECORDS:
            raise TooManyRecords
        names.update(row)
        if len(names) > _MOST_COLUMNS:
            raise BadInput(f"more than the limit of {_MOST_COLUMNS:,} columns; export fewer")
        if len(sample) == MAX_HITS and not count % (2 * step):
            sample, step = sample[::2], 2 * step
        if not count % step:
            sample.append({name: cells.read([value]) for name, value in row.items() if value})
    return list(names), sample
