"""What is known of a word: its stem, role, usage and pieces in the model. Remembered in a table of fixed size."""

import re
import threading
import unicodedata
import zlib
from collections.abc import Callable
from functools import cache, lru_cache
from itertools import compress, repeat
from typing import NamedTuple

import numpy as np

from clustering.budget import Budget
from clustering.compiled import Hashes, Ints
from clustering.text import usage
from clustering.text.languages import Language, fold

# What a word is good for, from the most telling to the least.
WORD = 0
NUMBER = 1  # or a lone letter: it can finish a name (Windows 7, Mac OS X) but not make one
VAGUE = 2  # fits any subject, but may be part of a name (New York)
QUERY = 3
LINK = 4  # a stop word that may stand inside a name (Bank of England)
STOP = 5

LONGEST_WORD = 60
MOST_PIECES = 10
SLOTS = 1 << 18  # 64 bytes each: 16 MB in all

_SYLLABIC = "\u0900"  # from here on, one character can be a syllable or a word
# A dot between words is in a file's name or in code (cards.html, os.path), but for names such as node.js and ASP.NET.
_DOTTED = re.compile(r"\w\.[a-z]{2}")
_DOTTED_NAME = re.compile(r"(?!www\.)\w+\.(?:js|net|io|ai|com|org)|[\w.]+(?:exception|error)")
_ORDINAL = re.compile(r"\d+(?:st|nd|rd|th|er|e|ème)")
_WORDS_PER_SLICE = 2000
_TRIES = 6  # with fewer, some words of every list keep pushing each other out, and each costs a new analysis
_ENTRY = np.dtype([("key", "u8"), ("stem", "i8"), ("facts", "i2", 4), ("pieces", "i4", MOST_PIECES)], align=True)
_ROLE, _FREQUENCY, _PART, _SUFFIX = range(4)  # the facts

Cut = Callable[[list[str]], Ints]  # an embedding model's way to cut words: [word, piece], padded with -1


class Entries(NamedTuple):
    stem: Hashes  # to compare only: the values differ from process to process
    family: Hashes  # the same, but that "organ" and "organization" share one, as they do in most indices
    role: Ints
    frequency: Ints  # in its language at large, as in `usage`
    part: Ints  # of speech
    pieces: Ints  # [word, piece], padded with -1


class Lexicon:
    """A word's hash picks its slot. It takes the first free one from there, or else replaces the last that it tries.

    Unlike a dictionary it looks up a whole list at once, so Python only ever touches new words.
    """

    def __init__(self, cut: Cut) -> None:
        self._cut = cut
        self._table = np.zeros((SLOTS, _ENTRY.itemsize // 8), np.uint64)
        self._lock = threading.Lock()

    def look_up(
        self, keys: Hashes, spell: Callable[[Ints], tuple[list[str], list[Language]]], budget: Budget | None
    ) -> Entries:
        """`keys` are hashes of lower-case words with their languages. `spell` gives those at some positions."""
        slots = (keys % np.uint64(SLOTS)).astype(np.intp)
        with self._lock:
            rows, moved = self._table.take(slots, axis=0), np.arange(len(keys))
            for _ in range(1, _TRIES):
                holder = rows[:, 0].take(moved)
                if not len(moved := moved[(holder != keys[moved]) & (holder != 0)]):
                    break
                slots[moved] = (slots[moved] + 1) % SLOTS
                rows[moved] = self._table.take(slots[moved], axis=0)
        entries = rows.view(_ENTRY)[:, 0]
        new = (entries["key"] != keys).nonzero()[0]
        for start in range(0, len(new), _WORDS_PER_SLICE):
            if start and budget and budget.expired():
                entries["facts"][new[start:], _ROLE] = STOP
                break
            part = new[start : start + _WORDS_PER_SLICE]
            words, languages = spell(part)
            words = _all_at_once(_normalise, words)
            entries["key"][part], entries["pieces"][part] = keys[part], self._cut(words)
            entries["stem"][part], entries["facts"][part] = _analyse(words, languages)
            with self._lock:
                self._table[slots[part]] = rows[part]
        role, frequency, part_of_speech, suffix = entries["facts"].T.astype(np.int32, order="C")
        stem, family = entries["stem"].astype(np.uint64), (entries["stem"] ^ suffix).astype(np.uint64)
        return Entries(stem, family, role, frequency, part_of_speech, entries["pieces"].copy())


of = lru_cache(maxsize=4)(Lexicon)  # one for each model


def uncut(words: list[str]) -> Ints:
    """The `Cut` of a caller who needs no vectors. Cutting a new word into the model's pieces is dear."""
    return np.full((len(words), MOST_PIECES), -1, np.int32)


def stems(words: list[str], languages: list[Language]) -> Hashes:
    """`Entries.stem` of lower-case words."""
    return _analyse(_all_at_once(_normalise, words), languages)[0].astype(np.uint64) if words else np.zeros(0, "u8")


def _all_at_once(change: Callable[[str], str], words: list[str]) -> list[str]:
    """One call for all words is several times as fast as a call for each. No word holds a line break."""
    return change("\n".join(words)).split("\n")


def _normalise(text: str) -> str:
    """Full-width letters and ligatures to plain ones, and "32 gb" to "32gb"."""
    text = text.replace(" ", "")
    return text if text.isascii() else unicodedata.normalize("NFKC", text).lower()


def _analyse(words: list[str], languages: list[Language]) -> tuple[Ints, Ints]:
    """Each word's stem, as a hash, and its facts."""
    stems, facts = np.array(words, object), np.zeros((4, len(words)), np.int32)
    salts = np.array([language.salt for language in languages])
    for language in set(languages):
        own = salts == language.salt
        spelled = stems[own].tolist()
        facts[:_SUFFIX, own] = [fact(spelled, language) for fact in (_roles, usage.frequencies, usage.parts_of_speech)]
        own &= (facts[_ROLE] == WORD) | (facts[_ROLE] == VAGUE)
        spelled = [language.singulars.get(word, word) for word in stems[own].tolist()]
        stems[own] = cut = language.stem(spelled)
        suffixes = map(language.pattern("suffix").match, spelled, map(len, cut))
        facts[_SUFFIX, own] = [zlib.crc32(suffix[0][:2].encode()) >> 17 if suffix else 0 for suffix in suffixes]
    families = np.fromiter(map(hash, _all_at_once(fold, stems.tolist())), np.int64, len(words))
    return families ^ facts[_SUFFIX], facts.T


def _roles(words: list[str], language: Language) -> list[int]:
    roles = list(map(_listed(language).get, words, repeat(WORD)))
    verbs = language.pattern("verb")
    for at, word in compress(enumerate(words), [role == WORD for role in roles]):
        if not (1 < len(word) <= LONGEST_WORD and word < _SYLLABIC and word.isalpha()):
            roles[at] = _unusual_role(word)
        elif verbs.search(word):
            roles[at] = VAGUE
    return roles


def _unusual_role(word: str) -> int:
    if len(word) > LONGEST_WORD:
        return STOP
    if word < _SYLLABIC:
        if "." in word and _DOTTED.search(word) and not _DOTTED_NAME.fullmatch(word):
            return STOP
        if "_" in word or _ORDINAL.fullmatch(word):
            return VAGUE
        return WORD if len(word) > 1 and any(map(str.isalpha, word)) else NUMBER
    return WORD if word[0].isalpha() else NUMBER


@cache
def _listed(language: Language) -> dict[str, int]:
    stop_words = (*language.stop_words, *language.borrowed, *usage.missing_stop_words(language))
    roles = dict.fromkeys(language.vague_words, VAGUE) | dict.fromkeys(stop_words, STOP)
    return roles | dict.fromkeys(language.words("links"), LINK)
