"""What is known of a word: its stem, its role and its pieces in the model. Remembered in a table of fixed size."""

import struct
import threading
import unicodedata
from collections.abc import Callable, Iterable
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from clustering.compiled import Hashes, Ints
from clustering.embeddings import Model
from clustering.languages import Language, english, fold
from clustering.tokens import is_hiragana, is_unspaced

# What a word is good for, from the most telling to the least.
WORD = 0
CHARACTER = 1  # of a script without spaces: it takes two to make a word
NUMBER = 2  # or a lone letter: it can finish a name (Windows 7, Mac OS X) but not make one
VAGUE = 3  # fits any subject, but may be part of a name (New York)
QUERY = 4
LINK = 5  # a stop word that may stand inside a name (Bank of England)
STOP = 6

LONGEST_WORD = 40
MOST_PIECES = 10
SLOTS = 1 << 18  # 64 bytes each: 16 MB

_ENTRY = np.dtype([("key", "u8"), ("stem", "u8"), ("role", "i4"), ("count", "i4"), ("pieces", "i4", MOST_PIECES)])
_ROW = struct.Struct(f"=Qqii{MOST_PIECES}i")
_PADDING = [0] * MOST_PIECES


class Entries(NamedTuple):
    stem: Hashes  # compare only: the values differ from process to process
    role: Ints
    count: Ints  # of pieces
    pieces: Ints  # [word, piece]


class Lexicon:
    """A direct-mapped cache: a word's hash picks its slot, and a new word replaces whatever was there.

    Unlike a dictionary it looks up a whole list at once, so Python only ever touches new words.
    """

    def __init__(self, model: Model) -> None:
        self._model = model
        self._table = np.zeros((SLOTS, _ROW.size // 8), np.uint64)
        self._lock = threading.Lock()

    def look_up(self, keys: Hashes, spell: Callable[[Ints], Iterable[tuple[str, Language]]]) -> Entries:
        """`keys` are hashes of lower-case words with their languages. `spell` gives those at some positions."""
        slots = (keys % np.uint64(SLOTS)).astype(np.intp)
        with self._lock:
            rows = self._table.take(slots, axis=0)
        new = np.flatnonzero(rows[:, 0] != keys)
        if len(new):
            packed = b"".join([self._analyse(word, language) for word, language in spell(new)])
            rows[new] = np.frombuffer(packed, np.uint64).reshape(len(new), -1)
            rows[new, 0] = keys[new]
            with self._lock:
                self._table[slots[new]] = rows[new]
        entries = rows.view(_ENTRY)[:, 0]
        return Entries(*(entries[name].copy() for name in Entries._fields))

    def _analyse(self, word: str, language: Language) -> bytes:
        if len(word) > LONGEST_WORD:
            return _ROW.pack(0, 0, STOP, 0, *_PADDING)
        plain = word.isascii()
        word = word if plain else unicodedata.normalize("NFKC", word).lower()  # full-width letters, ligatures
        role = _role(word, language)
        stem = language.stem(word) if role in (WORD, VAGUE) else word
        pieces = self._model.pieces(word)[:MOST_PIECES] if role < LINK else []
        return _ROW.pack(0, hash(stem if plain else fold(stem)), role, len(pieces), *pieces, *_PADDING[len(pieces) :])


@lru_cache(maxsize=4)
def of(model: Model) -> Lexicon:
    return Lexicon(model)


def _role(word: str, language: Language) -> int:
    if word in language.links:
        return LINK
    if word in language.stop_words:
        return STOP
    if word in language.vague_words:
        return VAGUE
    if len(word) > 2 and word in english().stop_words:  # pages in any language have bits of English
        return STOP
    if word >= "\u0900":  # from here on, one character can be a syllable or a word
        if is_hiragana(word[0]):  # in Japanese, the script of particles and endings
            return STOP
        return CHARACTER if is_unspaced(word[0]) else WORD if word[0].isalpha() else NUMBER
    return WORD if len(word) > 1 and (word.isalpha() or any(map(str.isalpha, word))) else NUMBER
