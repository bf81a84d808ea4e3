"""JSON of any size, a record at a time.

The streaming parsers on PyPI refuse NaN, which Python writes for an empty cell, and respell numbers.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass

import simplejson

from sidecar.commands.cluster.source import MAX_RECORD_CHARS, MAX_RECORDS, RecordTooLong, Source, TooManyRecords
from sidecar.jsontext import Json, Object, Spelled
from sidecar.records import BadInput

_SPACE = re.compile(r"[\s\ufeff]*")  # files that were joined keep their byte order marks
_STRING_OR_COMMENT = re.compile(r'("(?:[^"\\]++|\\.)*+"?)|//[^\n]*+\n|/\*.*?\*/|(/.*)', re.DOTALL)
_LONGEST_TOKEN = 16  # so near the end of the buffer, a fault may only be a `-Infinity` or an escape that is cut in two
_DECODER = simplejson.JSONDecoder(parse_float=Spelled, parse_int=Spelled, parse_constant=Spelled)


@dataclass(frozen=True)
class LongArray:
    """Stands for an array that is too long to hold. Iterating reads it from the file."""

    source: Source
    start: int
    first: Json
    length: int

    def __iter__(self) -> Iterator[Json]:
        cursor = _Cursor(self.source)
        cursor.skip_to(self.start)
        return cursor.elements()

    def __len__(self) -> int:
        return self.length


def values(source: Source) -> Iterator[Json]:
    """The file's values, one after another. If it has only one, that may hold `LongArray`s."""
    cursor = _Cursor(source)
    first = cursor.outline()
    if cursor.offset > MAX_RECORD_CHARS:
        if cursor.peek():
            raise RecordTooLong(1)
        yield first  # and the cursor is not used again, as a `LongArray` moves the file under it
        return
    yield first
    while cursor.peek():
        yield cursor.value()


class _Cursor:
    def __init__(self, source: Source) -> None:
        self._source = source
        self._chunks = source.chunks()
        self._buffer = ""
        self._at = 0
        self._dropped = self._dropped_lines = self._dropped_columns = 0  # of the text before the buffer

    @property
    def offset(self) -> int:
        return self._dropped + self._at

    def skip_to(self, offset: int) -> None:
        while self._dropped + len(self._buffer) <= offset:
            self._at = len(self._buffer)
            if not self._read_more():
                raise self._fault(self._at, is_cut=True)
        self._at = offset - self._dropped

    def peek(self) -> str:
        """The next character that is no space, or nothing at the end."""
        while True:
            self._at = _SPACE.match(self._buffer, self._at).end()  # type: ignore[union-attr]
            if not self._blank_comments(self._at) and (self._at < len(self._buffer) or not self._read_more()):
                return self._buffer[self._at : self._at + 1]

    def value(self) -> Json:
        self.peek()
        while True:
            try:
                value, end = _DECODER.raw_decode(self._buffer, self._at)
            except simplejson.JSONDecodeError as error:
                if self._blank_comments(error.pos):
                    continue
                is_open = error.msg.startswith("Unterminated")
                if not ((is_open or self._is_near_the_end(error.pos)) and self._read_more()):
                    raise self._fault(error.pos, is_cut=is_open or not self._buffer[error.pos :].strip()) from None
            else:
                if not (self._is_near_the_end(end) and self._read_more()):  # a number may go on
                    self._at = end
                    return value

    def outline(self) -> Json:
        """As `value`, but the arrays of a value that is too long stay in the file."""
        try:
            return self.value()
        except RecordTooLong:
            if self.peek() not in "[{":
                raise
        if self.peek() == "[":
            start, elements = self.offset, self.elements()
            first = next(elements, None)
            return LongArray(self._source, start, first, 1 + sum(1 for _ in elements))
        members: Object = {}
        for _ in self._members("}"):
            key = self.value() if self.peek() == '"' else self._take('"')
            self._take(":")
            members[key] = self.outline()
        return members

    def elements(self) -> Iterator[Json]:
        return (self.value() for _ in self._members("]"))

    def _members(self, closer: str) -> Iterator[None]:
        """Stops before each member of the array or object that starts here."""
        self._take("[{")
        if self.peek() == closer:
            self._take(closer)
            return
        for _ in range(MAX_RECORDS):
            yield
            if self._take("," + closer) == closer:
                return
        raise TooManyRecords

    def _take(self, expected: str) -> str:
        if not (found := self.peek()) or found not in expected:
            raise self._fault(self._at, is_cut=not found)
        self._at += 1
        return found

    def _blank_comments(self, position: int) -> bool:
        """Whether a comment, which the cluster allows too, was in the way there. If so, it is worth another try."""
        if not self._buffer.startswith("/", position):
            return False
        rest = self._buffer[self._at :]
        bare = _STRING_OR_COMMENT.sub(lambda found: found[1] or found[2] or re.sub(".", " ", found[0]), rest)
        self._buffer = self._buffer[: self._at] + bare
        return bare != rest or self._read_more()

    def _is_near_the_end(self, position: int) -> bool:
        return position > len(self._buffer) - _LONGEST_TOKEN

    def _read_more(self) -> bool:
        """Doubles what is left of the buffer, so that a long value is parsed only a few times."""
        left = len(self._buffer) - self._at
        if left > MAX_RECORD_CHARS + _LONGEST_TOKEN:
            raise RecordTooLong(self._place(self._at)[0])
        more, size = [], 0
        for chunk in self._chunks:
            more.append(chunk)
            if (size := size + len(chunk)) > min(left, MAX_RECORD_CHARS - left):
                break
        if more:
            line, column = self._place(self._at)
            self._dropped, self._dropped_lines, self._dropped_columns = self.offset, line - 1, column - 1
            self._buffer, self._at = "".join([self._buffer[self._at :], *more]), 0
        return bool(more)

    def _place(self, position: int) -> tuple[int, int]:
        """Line and column, from 1."""
        breaks = self._buffer.count("\n", 0, position)
        column = position - self._buffer.rfind("\n", 0, position) + (0 if breaks else self._dropped_columns)
        return self._dropped_lines + breaks + 1, column

    def _fault(self, position: int, *, is_cut: bool) -> BadInput:
        (line, column), (opened, _) = self._place(position), self._place(self._at)
        within = f", in the value that starts on line {opened}" if 1 < opened < line else ""
        cure = "it seems cut off, so save or copy it again" if is_cut else "give one JSON value, or one on each line"
        return BadInput(f"line {line}, column {column}: not valid JSON{within}; {cure}")
