"""JSON of any size, a record at a time.

simplejson parses each record. ijson would also find them, but it refuses NaN, which Python writes for an empty cell,
and changes values that `--output` must keep, such as `1E3` and half of a surrogate pair.
"""

from collections.abc import Iterator
from dataclasses import dataclass

import regex
import simplejson

from sidecar.commands.cluster.source import MAX_RECORDS, TOO_LONG, TOO_MANY, Source
from sidecar.routes.records import MAX_BYTES, BadInput
from sidecar.wire.jsontext import Json, Object, Spelled

_COMMENT = r"//[^\n]*+\n|/\*.*?\*/"  # the cluster allows them too
_BLANK = regex.compile(rf"(?:[\s\p{{Cf}}]+|{_COMMENT})*+", regex.DOTALL)  # with other invisible characters
_COMMENTS = regex.compile(rf'"(?:[^"\\]++|\\.)*+"?(*SKIP)(*FAIL)|{_COMMENT}', regex.DOTALL)  # outside strings
_LONGEST_TOKEN = 16

# A number stays the bytes that spell it. Nothing computes with it, and a file of vectors holds millions.
_DECODER = simplejson.JSONDecoder(parse_float=str.encode, parse_int=str.encode, parse_constant=str.encode)
_AS_SPELLED: Object = {"encoding": None, "default": lambda number: Spelled(number.decode())}
dumps = simplejson.JSONEncoder(ensure_ascii=False, separators=(",", ":"), **_AS_SPELLED).encode


@dataclass(frozen=True)
class LongArray:
    """Stands for an array that is too long to hold. Iterating reads it from the file."""

    source: Source
    start: int
    length: int

    def __iter__(self) -> Iterator[Json]:
        return _Cursor(self.source, self.start).elements()


def values(source: Source) -> Iterator[Json]:
    """The file's values, one after another. If it has only one, that may hold `LongArray`s."""
    cursor = _Cursor(source)
    first = cursor.value(may_be_long=True)
    if cursor.offset > MAX_BYTES and cursor.peek():
        raise BadInput(f"line 1 {TOO_LONG}")
    yield first
    while cursor.peek():
        yield cursor.value()


class _Cursor:
    """Its buffer reaches further ahead than the longest record, so the parser never gets half of one."""

    def __init__(self, source: Source, start: int = 0) -> None:
        self._source, self._chunks = source, source.chunks()
        self._buffer, self._at = "", start
        self._dropped, self._line, self._column = 0, 1, 1  # where the buffer starts in the file

    @property
    def offset(self) -> int:
        return self._dropped + self._at

    def peek(self) -> str:
        """The next character that counts, or nothing at the end."""
        while True:
            while len(self._buffer) - self._at < MAX_BYTES + _LONGEST_TOKEN and (more := next(self._chunks, "")):
                used = min(self._at, len(self._buffer))
                self._line, self._column = self._place(used)
                self._buffer, self._at = self._buffer[used:] + more, self._at - used
                self._dropped += used
            if not (blank := _BLANK.match(self._buffer, self._at)) or blank.end() == self._at:
                return self._buffer[self._at : self._at + 1]
            self._at = blank.end()

    def value(self, *, may_be_long: bool = False) -> Json:
        opening = self.peek()
        try:
            value, end = _DECODER.raw_decode(self._buffer, self._at)
        except simplejson.JSONDecodeError as error:
            if self._buffer.startswith("/", error.pos):
                blanked = _COMMENTS.sub(lambda found: regex.sub(".", " ", found[0]), self._buffer, pos=self._at)
                if blanked != self._buffer:
                    self._buffer = blanked
                    return self.value(may_be_long=may_be_long)
            end = len(self._buffer) if error.msg.startswith("Unterminated") else error.pos
            if end - self._at <= MAX_BYTES:
                raise self._fault(error.pos, is_cut=not self._buffer[end:].strip()) from None
        if end - self._at <= MAX_BYTES:
            self._at = end
            return value
        if not may_be_long or opening not in "[{":
            raise BadInput(f"line {self._place(self._at)[0]} {TOO_LONG}")
        if opening == "[":
            return LongArray(self._source, self.offset, sum(1 for _ in self.elements()))
        members: Object = {}
        for _ in self._members("}"):
            key = self.value() if self.peek() == '"' else self._take('"')
            self._take(":")
            members[key] = self.value(may_be_long=True)
        return members

    def elements(self) -> Iterator[Json]:
        return (self.value() for _ in self._members("]"))

    def _members(self, closer: str) -> Iterator[None]:
        """Stops before each member of the array or object that starts here."""
        self._take("[{")
        for _ in range(MAX_RECORDS):
            yield
            if self._take("," + closer) == closer:
                return
        raise BadInput(TOO_MANY)

    def _take(self, expected: str) -> str:
        if not (found := self.peek()) or found not in expected:
            raise self._fault(self._at, is_cut=not found)
        self._at += 1
        return found

    def _place(self, position: int) -> tuple[int, int]:
        """Line and column, from 1."""
        breaks = self._buffer.count("\n", 0, position)
        column = position - self._buffer.rfind("\n", 0, position) if breaks else self._column + position
        return self._line + breaks, column

    def _fault(self, position: int, *, is_cut: bool) -> BadInput:
        (line, column), (opened, _) = self._place(position), self._place(self._at)
        within = f", in the value that starts on line {opened}" if 1 < opened < line else ""
        cure = "it seems cut off, so save or copy it again" if is_cut else "give one JSON value, or one on each line"
        return BadInput(f"line {line}, column {column}: not valid JSON{within}; {cure}")
