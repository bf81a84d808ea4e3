"""`--output`: every row of the file again, with its topics."""

import contextlib
import csv
import os
import re
import shutil
import signal
import sys
import tempfile
from collections.abc import Iterator, Sequence
from itertools import count
from pathlib import Path
from typing import BinaryIO, TextIO

from clustering import Topic
from sidecar.commands import terminal
from sidecar.commands.cluster import json_stream
from sidecar.commands.cluster.reader import Reading
from sidecar.routes.records import counted
from sidecar.wire.jsontext import Json

_JSON_LINES = (".jsonl", ".ndjson")
_SUFFIXES = (".csv", ".tsv", *_JSON_LINES)
_FORMULA = re.compile(r"[\t\r]|\s*[-+=@－＋＝＠](?!\s*\Z)")
_NUMBER = re.compile(r" *[-+][$€£]?(?:\d[\d.,]*|[.,]\d+)(?:[eE][-+]?\d+)? ?[%€]? *", re.ASCII)
_EXCEL_CELL_CHARS = 32_767


@contextlib.contextmanager
def replacing(path: Path, given: BinaryIO) -> Iterator[TextIO]:
    """A file that becomes `path` if the block succeeds, and is removed if not. `given` is the input."""
    if path.suffix.lower() not in _SUFFIXES:
        raise terminal.Refusal(f"{path}: --output must end in {', '.join(_SUFFIXES)}, which gives its format")
    with contextlib.suppress(OSError):  # there is no such file yet, or the input is none
        if os.path.samestat(path.stat(), os.fstat(given.fileno())):
            raise terminal.Refusal(f"{path}: --output would overwrite the input; give another name")
    target = Path(os.path.realpath(path))
    endings = (signal.SIGTERM, signal.SIGHUP)
    # By default these end the process on the spot, and the draft would stay. Under nohup, SIGHUP stays ignored.
    before = {one: signal.signal(one, _unwind) for one in endings if signal.getsignal(one) == signal.SIG_DFL}
    try:
        with tempfile.TemporaryDirectory(prefix=".antfacets-", dir=target.parent) as folder:
            draft = Path(folder, "draft")
            # Excel needs a byte order mark to read UTF-8. Only a lone surrogate cannot be encoded.
            encoding = "utf-8" if path.suffix.lower() in _JSON_LINES else "utf-8-sig"
            with draft.open("x", encoding=encoding, errors="backslashreplace", newline="") as file:
                yield file
            if target.exists():
                shutil.copymode(target, draft)
            draft.replace(target)
    except OSError as error:
        raise terminal.Refusal(f"{path} was not written: {error.strerror}") from None
    finally:
        for ending, handler in before.items():
            signal.signal(ending, handler)


def write(file: TextIO, path: Path, reading: Reading, topics: Sequence[Topic]) -> str:
    """Returns what to tell the user."""
    taken = {name.partition(".")[0].strip().casefold() for name in reading.columns}
    column = next(name for n in count(1) if (name := "topics" if n == 1 else f"topics_{n}") not in taken)
    labels_of: list[list[str]] = [[] for _ in reading.records.ids]
    for topic in topics:
        for member in topic.members:
            labels_of[member].append(topic.label)
    left = iter(labels_of)
    originals = reading.content.rows("Writing", verbatim=True)
    rows = ((row, [] if row.record is None else next(left)) for row in originals if row.cells or row.record is not None)
    said = f"Wrote {path}, with the labels in {column!r}."
    if path.suffix.lower() in _JSON_LINES:
        for row, labels in rows:
            if row.record is not None:
                file.write(json_stream.dumps({**row.record, column: labels}) + "\n")
        return said
    # Where Excel saves with semicolons, it also expects them.
    delimiter = "\t" if path.suffix.lower() == ".tsv" else ";" if reading.content.delimiter == ";" else ","
    table = csv.writer(file, delimiter=delimiter)
    table.writerow(_cell(reading.content.headings.get(name, name)) for name in [*reading.columns, column])
    too_long = 0
    for row, labels in rows:
        cells = [*(_cell(row.cells.get(name)) for name in reading.columns), _cell(labels)]
        too_long += max(map(len, cells)) > _EXCEL_CELL_CHARS
        table.writerow(cells)
    if too_long:
        said += f" Excel cannot open {counted(too_long, 'row')}: a cell has over {_EXCEL_CELL_CHARS:,} characters."
    return said


def _cell(value: Json) -> str:
    """Text that a spreadsheet shows, and does not run."""
    text = _text(value)
    return f"'{text}" if _FORMULA.match(text) and not _NUMBER.fullmatch(text) else text


def _text(value: Json) -> str:
    if isinstance(value, list):
        return "; ".join(map(_text, value))
    return value if isinstance(value, str) else "" if value is None else json_stream.dumps(value)


def _unwind(ending: int, _frame: object) -> None:
    sys.exit(128 + ending)
