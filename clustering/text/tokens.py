"""Text to tokens, in a kernel: where each starts and ends, and what separates it from the one before."""

import codecs
import unicodedata
from collections.abc import Iterable
from functools import cache
from typing import NamedTuple

import numpy as np

from clustering.compiled import Flags, Hashes, Ints, intern, kernel, mix, step
from clustering.text.languages import Language

END_OF_VALUE = "\x1d"
END_OF_TITLE = "\x1e"

# Kinds of character. The first four make up words. UNSPACED ones are a token each, unless a segmenter found words.
LOWER, UPPER, DIGIT, MARK, UNSPACED, BLANK, PUNCTUATION, TERMINAL = range(8)
_UNSPACED_SCRIPTS = (
    (0x0E00, 0x0EFF),  # Thai and Lao
    (0x1000, 0x109F),  # Myanmar
    (0x1780, 0x17FF),  # Khmer
    (0x3005, 0x30FF),  # Japanese kana
    (0x3400, 0x9FFF),  # Han
    (0xAC00, 0xD7A3),  # Korean, which writes a particle onto the word before it
    (0xF900, 0xFAFF),  # more Han
    (0xFF66, 0xFF9F),  # half-width kana
)
_TERMINALS = "\n\r\t|!?;…•·»«›。！？；｜؟।။។།" + END_OF_VALUE + END_OF_TITLE

# What lies before a token, from the tightest bond to the loosest. A phrase may run over those up to SPACE.
# The first two are set later: between the words of an acronym, and those of a name such as Capital One.
INSIDE, BOUND, NOTHING, HYPHEN, SPACE, PAUSE, SENTENCE, FIELD = range(-2, 6)

_DOT, _DASH, _AMPERSAND, _PLUS, _HASH, _CAPITAL_O, _END_OF_TITLE = map(ord, ".-&+#O" + END_OF_TITLE)
_SLASH, _CAPITAL_I, _DOTLESS_I, _UNDERSCORE, _S, _COMMA, _EN_DASH = map(ord, "/Iı_s,–")
_ELIDING = ("ca", "fr", "it")  # the languages in which a word follows an apostrophe: l'eau, dell'acqua
_CLIPPED = (ord("t"), ord("r"))  # after one capital: St, Mt, Dr, Sr
_APOSTROPHES = (ord("'"), ord("’"))
_DASHES = (ord("-"), ord("–"), ord("—"), ord(":"))


class Characters(NamedTuple):
    points: Ints  # those of tokens are in lower case
    kinds: Ints  # as they were written


class Tokens(NamedTuple):
    start: Ints
    end: Ints
    gap: Ints
    text: Ints  # the text that the token is in
    in_title: Ints
    capital: Ints  # whether it has an upper-case letter first or second (iPod, 3M)


def tokenise(
    joined: str, lengths: list[int], languages: list[Language], limits: list[int], words: Ints
) -> tuple[Tokens, Hashes, Characters]:
    """Tokenise texts that were joined with nothing between them, each up to its limit of tokens.

    `words` has the length of each word that a segmenter found, at its first character. Also returns a hash of each
    token's language and lower-case letters.
    """
    points = code_points(f"{joined}\n\n\n\n")  # the kernels look ahead
    kinds = _kinds().take(points, mode="clip")
    eliding = np.array([language.code in _ELIDING for language in languages], bool)
    columns = _scan(points, kinds, np.array(lengths, np.int32), np.array(limits, np.int32), words, eliding)
    tokens = Tokens(*columns)
    salts = np.array([language.salt for language in languages], np.int64)
    turkish = np.array([language.code == "tr" for language in languages], bool)
    hashes = _lower_and_hash(points, _lower_case(), tokens.start, tokens.end, tokens.text, salts, turkish)
    return tokens, hashes, Characters(points, kinds)


def hashes_of(words: Iterable[str], language: Language) -> Hashes:
    text = " ".join(words) + " "
    return tokenise(text, [len(text)], [language], [len(text)], np.zeros(len(text), np.int16))[1]


def are_among(hashes: Hashes, known: Hashes) -> Flags:
    """As `np.isin`, at a tenth of its cost."""
    numbers, first = intern(np.concatenate((known, hashes)))
    return first[numbers[len(known) :]] < len(known)


def code_points(text: str) -> Ints:
    return np.array([text]).view(np.int32)[: len(text)]


def text_of(points: Ints) -> str:
    return codecs.utf_32_le_decode(points.data, "surrogatepass")[0]


@cache
def _kinds() -> Ints:
    """The kind of each character of the Basic Multilingual Plane. Its last entry stands for the higher planes."""
    by_category = {"Ll": LOWER, "Lo": LOWER, "Lm": LOWER, "Lu": UPPER, "Lt": UPPER, "Nd": DIGIT}
    by_category |= {"Mn": MARK, "Mc": MARK, "Zs": BLANK}
    kinds = np.array([by_category.get(unicodedata.category(chr(c)), PUNCTUATION) for c in range(0x10000)], np.int8)
    for low, high in _UNSPACED_SCRIPTS:
        block = kinds[low : high + 1]
        block[block == LOWER] = UNSPACED
    kinds[[ord("_"), 0x200C, 0x200D]] = MARK  # these join letters but start no word
    kinds[ord("་")] = BLANK  # between Tibetan syllables
    kinds[[ord(c) for c in _TERMINALS]] = TERMINAL
    return kinds


@cache
def _lower_case() -> Ints:
    return np.array([ord(chr(c).lower()[0]) for c in range(0x10000)], np.int32)


@kernel
def _scan(points: Ints, kinds: Ints, lengths: Ints, limits: Ints, words: Ints, eliding: Flags) -> Ints:
    """The columns of `Tokens`."""
    found = np.empty((6, len(points)), np.int32)
    count = stop = 0
    for text in range(len(lengths)):
        i = previous = stop
        stop += lengths[text]
        in_title, gap, most = 1, FIELD, count + limits[text]
        while i < stop and count < most:
            if words[i] or _starts_token(points, kinds, i, previous):
                end = i + words[i] if words[i] else _token_end(points, kinds, i, stop)
                capital = kinds[i] == UPPER or (end > i + 1 and kinds[i + 1] == UPPER)
                found[0, count], found[1, count], found[2, count] = i, end, gap
                found[3, count], found[4, count], found[5, count] = text, in_title, capital
                count += 1
                i = previous = _after_clitic(points, kinds, i, end, stop, eliding[text])
                gap = SPACE if eliding[text] and points[i] in _APOSTROPHES else NOTHING
                if kinds[i] == BLANK and i < stop:  # by far the commonest gap, so it is spared the tests below
                    i, gap = i + 1, SPACE
            elif points[i] == _END_OF_TITLE:
                i, in_title, gap = i + 1, 0, FIELD
            else:
                i, gap = i + 1, max(gap, _gap(points, kinds, i, previous))
    return found[:, :count].copy()


@kernel
def _lower_and_hash(
    points: Ints, lower: Ints, start: Ints, end: Ints, text: Ints, salts: Ints, turkish: Flags
) -> Hashes:
    hashes = np.empty(len(start), np.uint64)
    for token in range(len(start)):
        digest, dotless = mix(np.uint64(0), salts[text[token]]), turkish[text[token]]
        for i in range(np.uint32(start[token]), np.uint32(end[token])):
            points[i] = _DOTLESS_I if dotless and points[i] == _CAPITAL_I else lower[np.uint32(points[i])]
            digest = mix(digest, points[i])
        hashes[token] = digest
    return hashes


@step
def _starts_token(points: Ints, kinds: Ints, i: int, previous: int) -> bool:
    if points[i] == _DOT:  # .NET
        return bool(i > previous and kinds[i - 1] >= BLANK and points[i - 1] != _DOT and kinds[i + 1] <= UPPER)
    return bool(kinds[i] < BLANK and kinds[i] != MARK)


@step
def _gap(points: Ints, kinds: Ints, i: int, previous: int) -> int:
    """How strongly the character at `i` separates two tokens."""
    between_letters = i == previous and kinds[i + 1] < BLANK
    if kinds[i] == BLANK or points[i] == _AMPERSAND:
        return SPACE
    if between_letters and (points[i] in (_DASH, _EN_DASH) or points[i] in _APOSTROPHES):
        return HYPHEN
    if points[i] == _DOT:
        first = i - 1 - (points[i - 1] in _CLIPPED)  # John F. Kennedy, U.S., St. Louis
        is_initial = (
            i == previous and kinds[first] == UPPER and kinds[first - 1] >= BLANK and points[first - 1] != _DASH
        )
        return SPACE if is_initial and kinds[i + 1] == BLANK else SENTENCE
    if kinds[i] == TERMINAL or (points[i] in _DASHES and kinds[i + 1] == BLANK):
        return SENTENCE
    return PAUSE


@step
def _token_end(points: Ints, kinds: Ints, start: int, stop: int) -> int:
    kind, i = kinds[start], start + 1
    if kind == UNSPACED:
        while i < stop and kinds[i] == MARK:
            i += 1
        return i
    while i < stop and (kinds[i] <= MARK or (i + 1 < stop and _joins(points, kinds, start, i))):
        i += 1
    while points[i - 1] == _UNDERSCORE:  # _emphasis_
        i -= 1
    suffix = i
    while suffix < min(stop, i + 2) and (points[suffix] == _PLUS or (points[suffix] == _HASH and i == start + 1)):
        suffix += 1  # C++, GTK+, C#
    underlined = suffix == i + 1 and (points[start - 1] == _PLUS or (kind == LOWER and i > start + 3))  # +two words+
    return suffix if (suffix == stop or kinds[suffix] > MARK) and not underlined else i


@step
def _joins(points: Ints, kinds: Ints, start: int, i: int) -> bool:
    """Whether the punctuation at `i` is part of a name."""
    before, after = kinds[i - 1], kinds[i + 1]
    if after > DIGIT:
        return False
    if points[i] == _DASH:  # XR-200, e-mail
        return bool(i == start + 1 or (after == DIGIT and before != LOWER))
    if points[i] == _DOT:  # node.js, ASP.NET, 3.5, but not a sentence with no space after it
        return bool(after != UPPER or before == UPPER or kinds[i + 2] == UPPER)
    if points[i] == _COMMA:  # 5,000
        return bool(kinds[start] == before == after == DIGIT)
    if points[i] == _SLASH:  # F/A-18, I/O
        return bool(i == start + 1 and before == UPPER and after == UPPER)
    if points[i] == _AMPERSAND:  # AT&T
        return bool(before == UPPER and after == UPPER)
    return bool(points[i] in _APOSTROPHES and i == start + 1 and points[start] == _CAPITAL_O)  # O'Brien


@step
def _after_clitic(points: Ints, kinds: Ints, start: int, end: int, stop: int, eliding: bool) -> int:
    """Skip the ending of Rice's, don't or İzmir'de, but not the noun of l'eau or dell'acqua."""
    if end == stop or points[end] not in _APOSTROPHES:
        return end
    i = end + 1
    while i < stop and kinds[i] <= UPPER:
        i += 1
    letters = i - end - 1
    if eliding:
        return i if letters == 1 and points[end + 1] == _S else end
    return i if letters <= 2 or (end - start > 2 and kinds[start] == UPPER and kinds[end + 1] == LOWER) else end
