"""A file's text, which is read several times and never held whole, and the limits on it."""

import io
import tempfile
from collections.abc import Iterable, Iterator
from functools import partial
from typing import BinaryIO, TypeVar

from sidecar.commands import terminal
from sidecar.records import MAX_BYTES, BadInput

T = TypeVar("T")

MAX_RECORDS = 200_000
MAX_FILE_BYTES = 500 * 1024 * 1024
MAX_RECORD_CHARS = MAX_BYTES

_CHUNK = 1 << 18


class TooManyRecords(BadInput):
    def __init__(self) -> None:
        super().__init__(f"more than the limit of {MAX_RECORDS:,} records; split the file, or export fewer")


class RecordTooLong(BadInput):
    def __init__(self, line: int) -> None:
        super().__init__(f"line {line} starts a record over the limit of {MAX_RECORD_CHARS >> 20} MB; shorten it")


class Source:
    """Each method starts from the top, so only one pass can be under way at a time."""

    def __init__(self, file: BinaryIO, encoding: str = "utf-8") -> None:
        self._bytes = file if file.seekable() and not file.tell() else _spooled(file)
        self.size = self._bytes.seek(0, io.SEEK_END)
        if self.size > MAX_FILE_BYTES:
            raise BadInput(
                f"the file is over the limit of {MAX_FILE_BYTES >> 20} MB; split it, or export fewer columns"
            )
        self._encoding = encoding
        self._text = io.TextIOWrapper(self._bytes, encoding, newline="")

    def chunks(self) -> Iterator[str]:
        return self._decoded(iter(partial(self._text.read, _CHUNK), ""))

    def lines(self) -> Iterator[str]:
        """With their line breaks."""
        for number, line in enumerate(self._decoded(iter(partial(self._text.readline, MAX_RECORD_CHARS + 3), "")), 1):
            if len(line) > MAX_RECORD_CHARS + 2:
                raise RecordTooLong(number)
            yield line

    def with_progress(self, doing: str, records: Iterable[T]) -> Iterator[T]:
        """Pass on what is being read from this file, and show how far into it that is."""
        with terminal.progress(doing, self.size, "B") as bar:
            for count, record in enumerate(records):
                if not count % 100:
                    bar.update(self._bytes.tell() - bar.n)
                yield record

    def _decoded(self, pieces: Iterator[str]) -> Iterator[str]:
        self._text.seek(0)
        try:
            if first := next(pieces, "").removeprefix("\ufeff"):
                yield first
            yield from pieces
        except UnicodeError as error:
            cure = "save the file as UTF-8 text, or name its encoding, as in --encoding cp1252 or --encoding utf-16"
            raise BadInput(f"line {self._line_of(error)} is not {self._encoding.upper()}; {cure}") from None

    def _line_of(self, error: UnicodeError) -> int:
        if not isinstance(error, UnicodeDecodeError):
            return 1
        # The error's bytes are the last that were read.
        left, line = self._bytes.tell() - len(error.object) + error.start, 1
        self._bytes.seek(0)
        while left > 0 and (data := self._bytes.read(min(left, _CHUNK))):
            left, line = left - len(data), line + data.count(b"\n")
        return line


def _spooled(pipe: BinaryIO) -> BinaryIO:
    """A pipe can be read only once. Its copy ends just past the limit, and goes when it is closed."""
    copy = tempfile.TemporaryFile()  # noqa: SIM115
    while copy.tell() <= MAX_FILE_BYTES and (data := pipe.read(_CHUNK)):
        copy.write(data)
    return copy
