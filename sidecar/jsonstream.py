"""Edits the replies to searches as they pass, holding only what follows their hits."""

import re
from collections.abc import Callable, Iterable, Iterator
from functools import partial, reduce
from itertools import count

Edit = Callable[[int, bytes], bytes]  # of a search's number and its reply. It changes nothing before the hits' end

_INSIDE_A_STRING = rb'(?:[^"\\]++|\\.)*+'
_FLAT = rb'[^][{}"/]++|"%s"|/\*.*?\*/|//[^\r\n]*+[\r\n]' % _INSIDE_A_STRING
_SHALLOW = reduce(lambda inner, _: rb"%s|[{\[](?:%s)*+[]}]" % (_FLAT, inner), range(6), _FLAT)
_UP_TO_A_BRACKET = re.compile(rb"(?:%s)*+" % _FLAT, re.DOTALL)
_OVER_WHOLE_VALUES = re.compile(rb"(?:%s)*+" % _SHALLOW, re.DOTALL)  # saves a turn in Python for each bracket
_REST_OF_A_STRING = re.compile(_INSIDE_A_STRING, re.DOTALL)
_HITS = re.compile(rb'"hits"\s*:\s*\{\Z')
_STAND_IN = b'{"hits":{}'
_TAIL = 64  # bytes that surely hold a reply's last bracket


def edit_the_end(chunks: Iterable[bytes], edit: Callable[[bytes], bytes]) -> Iterator[bytes]:
    """For an edit that needs only the last bracket. It looks at nothing else."""
    held = b""
    for chunk in chunks:
        held += chunk
        yield held[:-_TAIL]
        held = held[-_TAIL:]
    yield edit(held)


def edit_each(chunks: Iterable[bytes], edit: Edit, *, is_multi: bool) -> Iterator[bytes]:
    """`edit` gets each search's reply with empty hits, which have been passed on by then."""
    cursor, numbers = _Cursor(iter(chunks)), count()
    depth, wanted = 0, 3 if is_multi else 1
    while piece := cursor.through_a_bracket():
        depth += (piece[-1] in b"{[") - (piece[-1] in b"]}")
        if depth == wanted and piece.endswith(b"{"):
            yield piece[:-1]
            yield from _one(cursor, partial(edit, next(numbers)))
            depth -= 1
        else:
            yield piece


def _one(cursor: "_Cursor", edit: Callable[[bytes], bytes]) -> Iterator[bytes]:
    held, passed, may_pass = [b"{"], 0, True
    while (piece := cursor.through_a_bracket()).endswith((b"{", b"[")):
        may_pass = may_pass and b'"aggregations"' not in piece
        if may_pass and _HITS.search(piece[-_TAIL:]):
            yield b"".join((*held, piece))
            yield from cursor.rest_of_the_value()
            held, passed, may_pass = [_STAND_IN], len(_STAND_IN), False
        else:
            held += [piece, *cursor.rest_of_the_value()]
    yield edit(b"".join((*held, piece)))[passed:]


class _Cursor:
    """Reads JSON that comes in chunks, with the comments that a `_source` may hold."""

    def __init__(self, chunks: Iterator[bytes]) -> None:
        self._chunks = chunks
        self._data, self._at = b"", 0

    def through_a_bracket(self) -> bytes:
        """The text up to the next bracket and with it, or else all that is left."""
        return b"".join(piece for piece, _ in self._scan(_UP_TO_A_BRACKET))

    def rest_of_the_value(self) -> Iterator[bytes]:
        """Through the bracket that closes the one just read."""
        depth = 1
        while depth:
            change = 0
            for piece, change in self._scan(_OVER_WHOLE_VALUES):  # noqa: B007
                yield piece
            depth = depth + change if change else 0

    def _scan(self, pattern: re.Pattern[bytes]) -> Iterator[tuple[bytes, int]]:
        """Pieces of text. The last ends with the bracket at which `pattern` stops, and says how the depth changes."""
        start, in_string = self._at, False
        while True:
            found = (_REST_OF_A_STRING if in_string else pattern).match(self._data, self._at)
            assert found
            self._at = found.end()
            stop = self._data[self._at : self._at + 1]
            if stop == b'"':  # a string that goes on in the next chunk, or the end of one
                self._at, in_string = self._at + 1, not in_string
            elif stop and stop in b"{[]}":
                self._at += 1
                yield self._data[start : self._at], 1 if stop in b"{[" else -1
                return
            elif chunk := next(self._chunks, b""):
                yield self._data[start : self._at], 0
                self._data, self._at, start = self._data[self._at :] + chunk, 0, 0
            else:
                self._at = len(self._data)
                yield self._data[start:], 0
                return
