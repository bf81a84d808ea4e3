"""Finds the brackets of JSON without parsing it, whole or as it arrives. This is the one place that knows its grammar.

The grammar is the cluster's, in which a request or a `_source` may hold comments.
"""

import re
from collections.abc import Iterable, Iterator
from functools import reduce

OPENING = (b"{", b"[")

_INSIDE_A_STRING = rb'(?:[^"\\]++|\\.)*+'
_COMMENT = rb"/\*.*?\*/|//[^\r\n]*+(?=[\r\n])"
_FLAT = rb'[^][{}"/]++|"%s"|%s' % (_INSIDE_A_STRING, _COMMENT)
_SHALLOW = reduce(lambda inner, _: rb"%s|[{\[](?:%s)*+[]}]" % (_FLAT, inner), range(12), _FLAT)

_UP_TO_A_BRACKET = re.compile(rb"(?:%s)*+" % _FLAT, re.DOTALL)
_OVER_WHOLE_VALUES = re.compile(rb"(?:%s)*+" % _SHALLOW, re.DOTALL)  # saves a turn in Python for each bracket
_REST_OF_A_STRING = re.compile(_INSIDE_A_STRING, re.DOTALL)
# A string or a comment that is never closed takes the rest, so that no part of the text is searched twice.
_STRING_OR_COMMENT = re.compile(rb'("%s"?)|%s|/[*/].*' % (_INSIDE_A_STRING, _COMMENT), re.DOTALL)
_LAST_KEY = re.compile(rb'"(\w+)"\s*:\s*[{\[]\Z')
_LONGEST_KEY = 64  # bytes, with its quotes and spaces


def without_comments(data: bytes) -> bytes:
    return _STRING_OR_COMMENT.sub(lambda found: found[1] or b" ", data) if b"/" in data else data


def last_key(piece: bytes) -> str | None:
    """The key of the object or array that a piece ends by opening. None if it has none, or one that is not a word."""
    named = _LAST_KEY.search(piece[-_LONGEST_KEY:])
    return named[1].decode() if named else None


class Scanner:
    """Reads `data` from `at` on, and then the chunks in `more`. Without those, `at` stays a position in `data`."""

    def __init__(self, data: bytes = b"", at: int = 0, more: Iterable[bytes] = ()) -> None:
        self.at = at
        self._data = data
        self._more = iter(more)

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
        start, in_string = self.at, False
        while True:
            found = (_REST_OF_A_STRING if in_string else pattern).match(self._data, self.at)
            assert found
            self.at = found.end()
            stop = self._data[self.at : self.at + 1]
            if stop == b'"':  # a string that goes on in the next chunk, or the end of one
                self.at, in_string = self.at + 1, not in_string
            elif stop and stop in b"{[]}":
                self.at += 1
                yield self._data[start : self.at], 1 if stop in OPENING else -1
                return
            elif chunk := next(self._more, b""):
                yield self._data[start : self.at], 0
                self._data, self.at, start = self._data[self.at :] + chunk, 0, 0
            else:
                self.at = len(self._data)
                yield self._data[start:], 0
                return
