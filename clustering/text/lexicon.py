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
from clustering.text.languages import Language, fold, in_any

# What a word is good for, from the most telling to the least.
WORD = 0
NUMBER = 1  # or a lone letter: it can finish a name (Windows 7, Mac OS X) but not make one
VAGUE = 2  # fits any subject, but may be part of a name (New York)
QUERY = 3
LINK = 4  # a stop word that may stand inside a name (Bank of England)
STOP = 5

# A word's traits, which are bits.
CALENDAR = 1  # the name of a month or a day
IN_DATE = 2  # the same, or its abbreviation, or a time zone
GREETING = 4
CLOSING = 8  # of thanks or regards
PARTICLE = 16  # a conjunction or preposition is written onto it
ACCENTED = 32
BYLINE = 128  # it stands before an author's name
UNACCENTED = 64  # it was typed without its accents. Only the list can show that: see `terms`

LONGEST_WORD = 60
MOST_PIECES = 10
SLOTS = 1 << 18  # 80 bytes each: 20 MB in all

_SYLLABIC = "\u0900"  # from here on, one character can be a syllable or a word
# A dot between words is in a file's name or in code (cards.html, os.path), but for names such as node.js and ASP.NET.
_DOTTED = re.compile(r"\w\.[a-z]{2}")
_DOTTED_NAME = re.compile(r"(?!www\.)\w+\.(?:js|net|io|ai|com|org)|[\w.]+(?:exception|error)")
_ORDINAL = re.compile(r"\d+(?:st|nd|rd|th|er|e|ème)")
_AROUND_A_MONTH = re.compile(r"\d+-?([^\W\d]+)-?\d+")
_WORDS_PER_SLICE = 2000
_TRIES = 6  # with fewer, some words of every list keep pushing each other out, and each costs a new analysis
_ENTRY = np.dtype(
    [("key", "u8"), ("stem", "i8"), ("letters", "i8"), ("facts", "i2", 5), ("pieces", "i4", MOST_PIECES)], align=True
)
_ROLE, _FREQUENCY, _PART, _TRAITS, _SUFFIX = range(5)  # the facts
_IN_ANY_DATE = "am pm uhr utc gmt cet cest mez mesz eet eest msk bst est edt cst cdt mst pst pdt ist jst kst aest aedt"

Cut = Callable[[list[str]], Ints]  # an embedding model's way to cut words: [word, piece], padded with -1


class Entries(NamedTuple):
    stem: Hashes  # to compare only: the values differ from process to process
    family: Hashes  # the same, but that "organ" and "organization" share one, as they do in most indices
    letters: Hashes  # of its spelling without accents
    role: Ints
    frequency: Ints  # in its language at large, as in `usage`
    part_of_speech: Ints
    traits: Ints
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
            entries["letters"][part] = _letters(words, languages)
            with self._lock:
                self._table[slots[part]] = rows[part]
        role, frequency, part_of_speech, traits, suffix = entries["facts"].T.astype(np.int32, order="C")
        stem, family = entries["stem"].astype(np.uint64), (entries["stem"] ^ suffix).astype(np.uint64)
        letters = entries["letters"].astype(np.uint64)
        return Entries(stem, family, letters, role, frequency, part_of_speech, traits, entries["pieces"].copy())


@lru_cache(maxsize=4)
def of(cut: Cut) -> Lexicon:
    """The one lexicon of the model that cuts words so."""
    return Lexicon(cut)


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
    stems, facts = np.array(words, object), np.zeros((5, len(words)), np.int32)
    salts = np.array([language.salt for language in languages])
    for language in set(languages):
        own = salts == language.salt
        written = spelled = stems[own].tolist()
        if "particles" in language.rules:
            stems[own] = spelled = [usage.without_particles(word, language) for word in written]
        facts[:_TRAITS, own] = [fact(spelled, language) for fact in (_roles, usage.frequencies, usage.parts_of_speech)]
        facts[_TRAITS, own] = _traits(written, spelled, language)
        if language.code == "ru":  # its dictionary is sure of a verb
            facts[_ROLE, own & (facts[_PART] == usage.VERB) & (facts[_ROLE] == WORD)] = VAGUE
        own &= (facts[_ROLE] == WORD) | (facts[_ROLE] == VAGUE)
        spelled = [language.singulars.get(word, word) for word in stems[own].tolist()]
        stems[own] = cut = language.stem(spelled)
        suffixes = map(language.pattern("suffix").match, spelled, map(len, cut))
        facts[_SUFFIX, own] = [zlib.crc32(suffix[0][:2].encode()) >> 17 if suffix else 0 for suffix in suffixes]
    families = np.fromiter(map(hash, _all_at_once(fold, stems.tolist())), np.int64, len(words))
    return families ^ facts[_SUFFIX], facts.T


def _letters(words: list[str], languages: list[Language]) -> list[int]:
    return [hash(word) ^ language.salt for word, language in zip(_all_at_once(fold, words), languages, strict=True)]


def _traits(written: list[str], bare: list[str], language: Language) -> list[int]:
    """`bare` are the same words without their particles."""
    listed = _listed_traits(language)
    return [
        listed.get(word, 0) | PARTICLE * (word != as_written) | ACCENTED * (not word.isascii() and fold(word) != word)
        for as_written, word in zip(written, bare, strict=True)
    ]


@cache
def _listed_traits(language: Language) -> dict[str, int]:
    """Polite words count in any language, since a greeting is too short for its language to be detected."""
    in_dates = (*usage.calendar(language, abbreviated=True), *_IN_ANY_DATE.split())
    traits = dict.fromkeys(in_dates, IN_DATE) | dict.fromkeys(usage.calendar(language), IN_DATE | CALENDAR)
    traits |= dict.fromkeys(language.words("bylines"), BYLINE)
    return traits | dict.fromkeys(in_any("greetings"), GREETING) | dict.fromkeys(in_any("closings"), CLOSING)


def _roles(words: list[str], language: Language) -> list[int]:
    roles = list(map(_listed(language).get, words, repeat(WORD)))
    verbs = language.pattern("verb")
    for at, word in compress(enumerate(words), [role == WORD for role in roles]):
        if not (1 < len(word) <= LONGEST_WORD and word < _SYLLABIC and word.isalpha()):
            roles[at] = STOP if _is_date(word, language) else _unusual_role(word)
        elif verbs.search(word):
            roles[at] = VAGUE
    return roles


def _is_date(word: str, language: Language) -> bool:
    """Whether the word is a whole date, such as "7-apr-1987" or "12mar24"."""
    found = _AROUND_A_MONTH.fullmatch(word)
    return bool(found and _listed_traits(language).get(found[1], 0) & IN_DATE)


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
