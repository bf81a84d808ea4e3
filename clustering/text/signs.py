"""Which texts need cleaning at all. Most do not, and one compiled pass is quicker than a search for each sign."""

from collections.abc import Iterable

import numpy as np

from clustering.compiled import Flags, Ints, kernel
from clustering.text.tokens import code_points

_ASCII = 128
_NEWLINE, _SPACE, _DELETE, _REGISTERED, _COMBINING = map(ord, "\n \x7f®\u0300")


class Signs:
    """A set of short ASCII strings."""

    def __init__(self, signs: Iterable[str]) -> None:
        distinct = sorted(set(signs))
        self._signs = np.zeros((len(distinct), 1 + max(map(len, distinct))), np.int32)  # each ends in a 0
        self._first = np.full((_ASCII, _ASCII), -1, np.int16)  # the first sign that can begin with two characters
        for at, sign in reversed(list(enumerate(distinct))):
            row = self._signs[at]
            row[: len(sign)] = code_points(sign)
            self._first[row[0], row[1] or slice(None)] = at

    def holders(self, texts: list[str]) -> list[int]:
        """The positions of the texts with a sign, or with a character that is not simply printed as it is.

        A text is read as if it had a line break on either side.
        """
        points, lengths = code_points("\n".join(["", *texts, ""])), np.array(list(map(len, texts)), np.int32)
        holders: list[int] = np.flatnonzero(_search(points, lengths, self._signs, self._first)).tolist()
        return holders


@kernel
def _search(points: Ints, lengths: Ints, signs: Ints, first: Ints) -> Flags:
    found, end = np.zeros(len(lengths), np.bool_), 0
    for text in range(len(lengths)):
        start, end, holds = end, end + lengths[text] + 1, False
        for i in range(start, end):
            point = points[i]
            if point >= _DELETE or (point < _SPACE and point != _NEWLINE):
                holds = point <= _REGISTERED or point >= _COMBINING
            else:
                sign = first[np.uint32(point), np.uint32(min(points[i + 1], _DELETE))]
                while 0 <= sign < len(signs) and signs[sign, 0] == point:
                    same = 0
                    while signs[sign, same] and i + same <= end and points[i + same] == signs[sign, same]:
                        same += 1
                    holds, sign = holds or signs[sign, same] == 0, sign + 1
            if holds:
                found[text] = True
                break
    return found
