"""From a file of any of the formats to its records."""

import re
import textwrap
from collections.abc import Iterable
from operator import itemgetter
from pathlib import PurePath
from typing import BinaryIO, NamedTuple

from clustering import MAX_HITS
from sidecar.commands.cluster import cells, columns, tables
from sidecar.commands.cluster.columns import Columns, Sample
from sidecar.commands.cluster.documents import Documents
from sidecar.commands.cluster.source import MAX_RECORDS, TOO_MANY, Content, Source
from sidecar.routes.records import BadInput, Records, counted
from sidecar.wire.jsontext import Object, TooDeep

FORMATS = ("json", "csv", "text")

_BY_SUFFIX = {".json": "json", ".jsonl": "json", ".ndjson": "json", ".csv": "csv", ".tsv": "csv"}
_NO_TEXT = {
    (".xlsx", ".xlsm", ".xls", ".ods", ".numbers"): 'this is a workbook; save its sheet as "CSV UTF-8"',
    (".gz", ".xz", ".bz2", ".zst", ".zip"): "this file is compressed; unpack it, or pipe it to `antfacets cluster -`",
    (".parquet", ".pq", ".feather", ".arrow", ".avro", ".orc"): "this is a binary table; export it as CSV or JSON",
}
_STARTS_AS_JSON = re.compile(r'\s*(?:\{\s*(?:["}]|\Z)|\[\s*(?:[]{"]|\Z))')
_SAMPLE_CELLS = 200_000
_MOST_COLUMNS = 16_383  # with one for the topics, all that a spreadsheet has


class Reading(NamedTuple):
    records: Records
    summary: str  # what was read as what, so that a wrong guess is seen
    content: Content
    columns: list[str]


def read(file: BinaryIO, name: str, asked: Columns, kind: str | None, encoding: str, all_rows: bool) -> Reading:
    """`kind` is one of FORMATS, or None to recognise it."""
    suffix = PurePath(name).suffix.lower()
    for suffixes, message in _NO_TEXT.items():
        if suffix in suffixes and not kind:
            raise BadInput(message)
    try:  # The columns are chosen in one pass and read in another, so that no other column is ever kept.
        content = _recognise(Source(file, encoding), asked, kind, suffix, all_rows)
        names, sample = _survey(row.cells for row in content.rows("Checking") if row.record is not None)
    except RecursionError:
        raise BadInput(f"the JSON is {TooDeep()}; give flat documents") from None
    chosen = columns.choose(names, sample, asked) if sample and type(content) is not Content else Columns(text=names)
    ids, hits, passed_over = [], [], []
    for row in content.rows("Reading"):
        if row.record is None:
            passed_over.append(str(row.line))
        else:
            hits.append(chosen.hit(row.cells))
            ids.append(chosen.id_of(row.cells, len(hits)))
    said = f"Read {counted(len(hits), 'record')} from {content.description}" + (f" ({chosen})." if hits else ".")
    if blank := sum(not hit.title and not hit.snippet for hit in hits):
        said += f" There is no text in {blank:,} of them."
    if passed_over:
        where = textwrap.shorten(", ".join(passed_over), 1000, placeholder=" …")
        said += f" Passed over {counted(len(passed_over), 'line')} of titles, units, totals or notes: {where}."
        said += " --all-rows keeps them."
    return Reading(Records(ids, hits, content.query), said, content, names)


def _recognise(source: Source, asked: Columns, kind: str | None, suffix: str, all_rows: bool) -> Content:
    if not (head := next((chunk for chunk in source.chunks() if not chunk.isspace()), "")):
        raise BadInput("the file is empty; give one that holds some texts")
    kind = kind or ("json" if _STARTS_AS_JSON.match(head) else _BY_SUFFIX.get(suffix))
    if kind == "json":
        return Documents(source)
    if kind != "text":
        table = tables.find(source, asked.familiar(), all_rows=all_rows)
        if kind or asked.named() or table.is_certain:
            return table
    if asked.named():
        raise BadInput("a file of one text a line has no columns; leave out --id, --title and --text")
    return Content(source)


def _survey(rows: Iterable[Object]) -> tuple[list[str], Sample]:
    """The names of all the columns, and the texts of records from all through the file."""
    names: Object = {}
    filled: Object = {}  # a value of each column, which a sample of a few wide rows may lack
    sample: list[dict[str, tuple[str, ...]]] = []
    step, size = 1, 0
    for count, row in enumerate(rows):
        names.update(row)
        filled.update(filter(itemgetter(1), row.items()) if len(filled) < len(names) else ())
        if count == MAX_RECORDS:
            raise BadInput(TOO_MANY)
        if len(names) > _MOST_COLUMNS:
            raise BadInput(f"more than the limit of {_MOST_COLUMNS:,} columns; export fewer")
        if (len(sample) >= MAX_HITS or size > _SAMPLE_CELLS) and not count % (2 * step):
            sample, step, size = sample[::2], 2 * step, size // 2
        if not count % step:
            sample.append({name: cells.read([value]) for name, value in row.items() if value})
            size += len(sample[-1])
    if unseen := filled.keys() - set().union(*sample):
        sample.append({name: cells.read([value]) for name, value in filled.items() if name in unseen})
    return list(names), sample
