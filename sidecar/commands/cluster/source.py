"""A file's text, which is read several times and never held whole, and the rows that each format makes of it."""

import io
import tempfile
from collections.abc import Iterator, Mapping
from functools import partial
from typing import BinaryIO, NamedTuple

from sidecar.commands import terminal
from sidecar.routes.records import MAX_BYTES, BadInput
from sidecar.wire.jsontext import Object

MAX_RECORDS = 200_000
MAX_FILE_BYTES = 500 * 1024 * 1024
TOO_MANY = f"more than the limit of {MAX_RECORDS:,} records; split the file, or export fewer"
TOO_LONG = f"starts a record over the limit of {MAX_BYTES >> 20} MB; shorten it"

_TOO_LARGE = f"the file is over the limit of {MAX_FILE_BYTES >> 20} MB; split it, or export fewer columns"
_CURE = "export it as UTF-8 text or, if it is text already, name its encoding with --encoding"
_CHUNK = 1 << 20


class Source:
    """A copy in UTF-8, as a pipe can be read only once. Only one pass can be under way at a time."""

    def __init__(self, file: BinaryIO, encoding: str) -> None:
        if file.seekable() and not file.tell() and file.seek(0, io.SEEK_END) - file.seek(0) > MAX_FILE_BYTES:
            raise BadInput(_TOO_LARGE)
        self.copy = tempfile.SpooledTemporaryFile(MAX_BYTES)  # noqa: SIM115
        self._text = io.TextIOWrapper(self.copy, "utf-8-sig", newline="")
        self.size = 0
        try:
            for chunk in iter(partial(io.TextIOWrapper(file, encoding, newline="").read, _CHUNK), ""):
                if "\0" in chunk:
                    raise BadInput(f"the file holds a NUL, which no text does; remove it, {_CURE}")
                self.size += self.copy.write(chunk.encode())
                if self.size > MAX_FILE_BYTES:
                    raise BadInput(_TOO_LARGE)
        except LookupError:
            raise BadInput(f"--encoding {encoding} is unknown; give a name such as cp1252 or utf-16") from None
        except UnicodeError:
            raise BadInput(f"the file is not {encoding.upper()} text; {_CURE}") from None
        except OSError as error:
            raise BadInput(f"it could not be copied to a temporary file; {error.strerror}") from None

    def chunks(self) -> Iterator[str]:
        self._text.seek(0)
        return iter(partial(self._text.read, _CHUNK), "")

    def lines(self) -> Iterator[str]:
        """With their line breaks."""
        self._text.seek(0)
        for number, line in enumerate(iter(partial(self._text.readline, MAX_BYTES + 3), ""), 1):
            if len(line) > MAX_BYTES + 2:
                raise BadInput(f"line {number} {TOO_LONG}")
            yield line


class Row(NamedTuple):
    cells: Object  # by column. A title above a table has none.
    record: Object | None  # as the file has it. None for a row that is no record, such as a total.
    line: int = 0


class Content:
    """One text a line. The other formats derive from this."""

    description = "lines of text"  # completes "Read 3 records from"
    query = ""
    delimiter = ","
    headings: Mapping[str, str] = {}  # where the file's name for a column is not ours

    def __init__(self, source: Source) -> None:
        self.source = source

    def rows(self, doing: str, *, verbatim: bool = False) -> Iterator[Row]:
        """Reads the file anew, and shows how far it has come. `verbatim` cells are for writing out again."""
        with terminal.progress(doing, self.source.size, "B") as bar:
            for count, row in enumerate(self._rows(verbatim)):
                if not count % 100:
                    bar.update(self.source.copy.tell() - bar.n)
                yield row

    def _rows(self, verbatim: bool) -> Iterator[Row]:
        records = ({"text": line.rstrip("\r\n")} for line in self.source.lines() if not line.isspace())
        return (Row(record, record) for record in records)
