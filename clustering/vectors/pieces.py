"""Cutting words into the built-in model's pieces.

The `tokenizers` library gives the same pieces, but takes 10 µs a word, which was a fifth of the time for a list.
"""

import numpy as np

from clustering.compiled import Hashes, Ints, kernel, mix, step
from clustering.text.lexicon import MOST_PIECES
from clustering.text.tokens import code_points

WORD_START = "▁"
_SLOTS = 1 << 17
_UNKNOWN = 1 << 30


class BytePairs:
    """Byte-pair encoding with a vocabulary that is numbered in the order in which its pieces were merged."""

    def __init__(self, vocabulary: dict[str, int]) -> None:
        self._table = _index(*_flatten(list(vocabulary)), np.array(list(vocabulary.values()), np.int32))

    def __call__(self, words: list[str]) -> Ints:
        """[word, piece], padded with -1."""
        return _cut(*_flatten([WORD_START + word for word in words]), *self._table)


def _flatten(strings: list[str]) -> tuple[Ints, Ints]:
    return code_points("".join(strings)), np.array(list(map(len, strings)), np.int32)


@kernel
def _index(points: Ints, lengths: Ints, numbers: Ints) -> tuple[Hashes, Ints]:
    keys, values, end = np.zeros(_SLOTS, np.uint64), np.full(_SLOTS, _UNKNOWN, np.int32), 0
    for i in range(len(lengths)):
        start, end = end, end + lengths[i]
        slot, key = _find(keys, points, start, end)
        keys[slot], values[slot] = key, numbers[i]
    return keys, values


@step
def _find(keys: Hashes, points: Ints, start: int, end: int) -> tuple[int, np.uint64]:
    """The slot that holds a piece, or else an empty one, and the piece's hash."""
    key = np.uint64(0)
    for i in range(start, end):
        key = mix(key, points[i])
    slot = int(np.int64(key % np.uint64(_SLOTS)))
    while keys[slot] and keys[slot] != key:
        slot = (slot + 1) % _SLOTS
    return slot, key


@kernel
def _cut(points: Ints, lengths: Ints, keys: Hashes, values: Ints) -> Ints:
    pieces = np.full((len(lengths), MOST_PIECES), -1, np.int32)
    edges, merged, end = np.empty(len(points) + 1, np.int64), np.empty(len(points), np.int32), 0
    for word in range(len(lengths)):
        start, end, count = end, end + lengths[word], lengths[word]
        for i in range(count + 1):
            edges[i] = start + i
        for i in range(count - 1):  # what piece i and the next would be together
            merged[i] = values[_find(keys, points, edges[i], edges[i + 2])[0]]
        while count > 1:
            first = 0
            for i in range(1, count - 1):
                first = i if merged[i] < merged[first] else first
            if merged[first] == _UNKNOWN:
                break
            count -= 1
            for i in range(first + 1, count + 1):
                edges[i], merged[i - 1] = edges[i + 1], merged[i]
            for i in range(max(0, first - 1), min(first + 1, count - 1)):
                merged[i] = values[_find(keys, points, edges[i], edges[i + 2])[0]]
        kept = 0
        for i in range(count):
            piece = values[_find(keys, points, edges[i], edges[i + 1])[0]]
            if piece != _UNKNOWN and kept < MOST_PIECES:  # a character that the model lacks has no meaning in it
                pieces[word, kept], kept = piece, kept + 1
    return pieces
