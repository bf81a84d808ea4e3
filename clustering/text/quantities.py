"""Numbers with their units. "32 GB" is one word, and can name something; "5 mg" in passing cannot."""

from functools import cache

import numpy as np

from clustering.compiled import Flags, Hashes, Ints, kernel, mix, step
from clustering.text.languages import Language, english
from clustering.text.lexicon import NUMBER, VAGUE
from clustering.text.tokens import DIGIT, LOWER, UPPER, Characters, Tokens, hashes_of

_SPACE, _SLASH, _Z = map(ord, " /z")
_VOWELS = tuple(map(ord, "aeiouy"))


def join_units(
    characters: Characters, tokens: Tokens, hashes: Hashes, languages: list[Language]
) -> tuple[Tokens, Hashes, Ints]:
    """The tokens and their hashes with each number joined to its unit, and the best role that each token may have."""
    units = np.concatenate([hashes[:0], *map(_units, languages)])
    role, kept = _join(*characters, tokens.start, tokens.end, tokens.in_title, hashes, units)
    if kept.all():
        return tokens, hashes, role
    return Tokens(*(column[kept] for column in tokens)), hashes[kept], role[kept]


@cache
def _units(language: Language) -> Hashes:
    return hashes_of(english().words("units") + language.words("units"), language)


@kernel
def _join(
    points: Ints, kinds: Ints, start: Ints, end: Ints, in_title: Ints, hashes: Hashes, units: Hashes
) -> tuple[Ints, Flags]:
    """Each token's best role, and whether it stays. A unit joins its number, whose end and hash change."""
    role, kept = np.zeros(len(start), np.int32), np.ones(len(start), np.bool_)
    for i in range(len(start)):
        if kinds[start[i]] != DIGIT:
            follows_closely = i > 0 and start[i] == end[i - 1] + 1 and points[end[i - 1]] in (_SPACE, _SLASH)
            if (
                follows_closely
                and (role[i - 1] == NUMBER or not kept[i - 1])
                and _is_clipped(points, kinds, start[i], end[i])
            ):
                role[i] = NUMBER  # a unit that no list has: "5 mln dlrs"
            continue
        is_bare = not _has(kinds, start[i], end[i], LOWER) and not _has(kinds, start[i], end[i], UPPER)
        has_next = i + 1 < len(start) and start[i + 1] == end[i] + 1 and points[end[i]] == _SPACE
        if is_bare and has_next and (units == hashes[i + 1]).any():
            kept[i + 1], end[i] = False, end[i + 1]
            for at in range(start[i + 1], end[i + 1]):
                hashes[i] = mix(hashes[i], points[at])
        if not (in_title[i] or _has(kinds, start[i], end[i], UPPER)):
            role[i] = VAGUE if _has(kinds, start[i], end[i], LOWER) else NUMBER
    return role, kept


@step
def _is_clipped(points: Ints, kinds: Ints, start: int, end: int) -> bool:
    """Whether a word has only lower-case consonants of ASCII."""
    while start < end and kinds[start] == LOWER and points[start] <= _Z and points[start] not in _VOWELS:
        start += 1
    return start == end


@step
def _has(kinds: Ints, start: int, end: int, kind: int) -> bool:
    while start < end and kinds[start] != kind:
        start += 1
    return start < end
