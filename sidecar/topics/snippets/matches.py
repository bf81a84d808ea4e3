"""Finds a query's words in a text, much as the index's analyzers would, without knowing which those are.

It runs over every hit of every window, so a word is looked for with a plain string search. A pattern for each word
would take longer to compile than the whole window takes to search.
"""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterable, Sequence
from enum import IntEnum
from fnmatch import fnmatchcase
from functools import cache, cached_property
from itertools import islice

import Stemmer

Match = tuple[int, int]  # where in the text, and which of the query's words
_Fields = Sequence[tuple[str, list[Match]]]  # each text in lower case, and the matches that were found in it so far

_MAX_WORDS = 32
_MAX_WORD_CHARS = 40
_MAX_MATCHES = 40  # of one word in one field

# Scripts that put no spaces between words: Thai, Lao, Myanmar, Khmer, kana and Han.
UNSPACED = "\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3040-\u30ff\u3400-\u9fff"
_MARKS = "\u0300-\u036f\u0900-\u0963"  # accents and vowel signs, which are part of a word and yet not `\w`
_LETTER = rf"[^\W_{UNSPACED}]"
_WORD = re.compile(rf"[{UNSPACED}]+|(?:{_LETTER}|[{_MARKS}])(?:{_LETTER}|[{_MARKS}]|[*?]+(?={_LETTER}))*")
_LETTERS_AT = re.compile(f"{_LETTER}{{0,{_MAX_WORD_CHARS}}}").match
_LETTER_AT = re.compile(_LETTER).match
_IS_UNSPACED = re.compile(f"[{UNSPACED}]")
_STOP_WORDS = frozenset(
    {"a", "an", "and", "are", "as", "at", "be", "but", "by", "do", "for", "how", "i", "if", "in", "is", "it", "my"}
    | {"no", "not", "of", "on", "or", "the", "to", "was", "why", "about", "does", "from", "have", "into", "such"}
    | {"that", "their", "then", "there", "these", "they", "this", "what", "when", "where", "which", "will", "with"}
    | {"your"}
)
_FIRST_SCRIPT_WITHOUT_SHORT_STOP_WORDS = "\u0530"  # it follows Latin, Greek and Cyrillic


class Fit(IntEnum):
    """How surely what was found is what the cluster matched."""

    NONE = 0
    STOP_WORD = 1  # only the `the` of `the kettle`
    SHORT_WORD = 2  # only the `usb` of `usb cable`, or the `der` of `der Kocher`
    PART = 3  # `kett` in `kettle`, but also `car` in `card`
    WORD = 4  # in any inflection


_NONE, _PART, _WHOLE = Fit.NONE, Fit.PART, Fit.WORD  # a member is slow to look up in its enum


class Matcher:
    """For one window, in one thread."""

    def __init__(self, query: str) -> None:
        stemmer = Stemmer.Stemmer("english")
        words = list(dict.fromkeys(_WORD.findall(_lower(unicodedata.normalize("NFC", query)))))[:_MAX_WORDS]
        by_fit: dict[Fit, list[_Word]] = defaultdict(list)
        for number, word in enumerate(words):
            by_fit[_best_fit(word)].append(_Word(word[:_MAX_WORD_CHARS], number, stemmer))
        # The most telling words that the query has are its words, however short they are.
        tiers = sorted(by_fit.items(), reverse=True)
        self._ways = [
            (Fit.WORD if rank == 0 else fit, finders)
            for rank, (fit, tier) in enumerate(tiers)
            for finders in ([word.find for word in tier if not word.has_wildcards], [w.find_loosely for w in tier])
        ]

    def find(self, texts: Sequence[str]) -> tuple[list[list[Match]], Fit]:
        """The matches in each of one hit's fields, in order. Each looser way is tried only if the last found none."""
        found: list[list[Match]] = [[] for _ in texts]
        fields = [(_lower(text), found[number]) for number, text in enumerate(texts)] if self._ways else []
        for best, finders in self._ways:
            fit = _NONE
            for find in finders:
                if (its_fit := find(fields)) > fit:
                    fit = its_fit
            if fit:
                for matches in found:
                    matches.sort()
                return found, best if best < fit else fit
        return found, _NONE


def _best_fit(word: str) -> Fit:
    """Stop words, which in any language are mostly short, stand in too many sentences to point at one."""
    if word in _STOP_WORDS:
        return Fit.STOP_WORD
    is_short = len(word) <= 3 and word.isalpha() and word < _FIRST_SCRIPT_WITHOUT_SHORT_STOP_WORDS
    return Fit.SHORT_WORD if is_short else Fit.WORD


class _Word:
    """Each way to find it adds its matches to those of each field, and says how well they fit."""

    def __init__(self, word: str, number: int, stemmer: Stemmer.Stemmer) -> None:
        self.has_wildcards = "*" in word or "?" in word
        self._number = number
        self._word = word
        self._is_unspaced = bool(_IS_UNSPACED.match(word))
        self._stem_of = stemmer.stemWord
        self._stem = self._stem_of(word)
        self._is_inflection = {word: True}
        # What its other forms begin with. In most languages they differ in the last letter or two.
        shared = next(length for length in range(len(word), -1, -1) if self._stem.startswith(word[:length]))
        self._root = word[: max(3, min(shared, max(4, len(word) - 2)))]
        self._sought = word if self._is_unspaced else self._root

    def find(self, fields: _Fields) -> Fit:
        """Its inflections; or if there are none, the words that begin like it, as a prefix or an n-gram matches."""
        sought, is_inflection, fit = self._sought, self._is_inflection, _NONE
        similar = []
        for text, matches in fields:
            end, left = 0, _MAX_MATCHES
            while left and (start := text.find(sought, end)) >= 0:
                end = start + len(sought)
                if not self._is_unspaced:
                    if start and text[start - 1] != " " and _LETTER_AT(text, start - 1):  # inside another word
                        end = start + 1
                        continue
                    if text[end : end + 1] != " ":
                        end = _LETTERS_AT(text, end).end()  # type: ignore[union-attr]
                form, left = text[start:end], left - 1
                if form not in is_inflection:
                    is_inflection[form] = self._stem_of(form) == self._stem
                if is_inflection[form]:
                    matches.append((start, self._number))
                    fit = _WHOLE
                else:
                    similar.append((matches, start, form))
        if fit or not similar:
            return fit
        for matches, start, _ in [one for one in similar if one[2].startswith(self._word)] or similar:
            matches.append((start, self._number))
        return _PART

    def find_loosely(self, fields: _Fields) -> Fit:
        """With any accents, and anywhere in a word: a compound, an n-gram or a wildcard."""
        fit = _NONE
        for text, matches in fields:
            for match in islice(filter(self._fits, self._loose_pattern.finditer(text)), _MAX_MATCHES):
                matches.append((match.start(), self._number))
                fit = _PART
        return fit

    def _fits(self, match: re.Match[str]) -> bool:
        if not self.has_wildcards:
            return True
        start, end = match.span()
        before = re.split(r"\W", match.string[max(0, start - _MAX_WORD_CHARS) : start])[-1]
        after = re.split(r"\W", match.string[end : end + _MAX_WORD_CHARS])[0]
        return fnmatchcase(before + match[0] + after, f"*{self._word}*")

    @cached_property
    def _loose_pattern(self) -> re.Pattern[str]:
        if self._is_unspaced:  # an analyzer would cut it into words or pairs
            return re.compile("|".join(self._word[at : at + 2] for at in range(max(1, len(self._word) - 1))))
        if self.has_wildcards:
            return re.compile(re.escape(max(re.split("[*?]", self._word), key=len)))
        letters = "".join(_with_any_accent(self._root))
        return re.compile(letters if len(self._root) > 2 else rf"\b{letters}\b")


def _lower(text: str) -> str:
    """Of the same length, so that a position holds for both. Only Turkish İ would become two characters."""
    return text.replace("İ", "i").lower()


def _with_any_accent(word: str) -> Iterable[str]:
    for letter in word:
        plain = _plain(letter)
        yield f"[{re.escape(letter + plain)}{_accented().get(plain, '')}][\u0300-\u036f]?"


def _plain(letter: str) -> str:
    return {"ı": "i", "ø": "o", "ł": "l", "đ": "d"}.get(letter) or unicodedata.normalize("NFD", letter)[0]


@cache
def _accented() -> dict[str, str]:
    """The accented forms of each Latin, Greek and Cyrillic letter."""
    forms: dict[str, str] = defaultdict(str)
    for letter in map(chr, (*range(0xC0, 0x500), *range(0x1E00, 0x1F00))):
        if letter.islower():
            forms[_plain(letter)] += letter
    return forms
