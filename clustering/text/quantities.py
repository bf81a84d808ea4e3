"""Numbers with their units, and dates. "32 GB" can name something, but "GB", "mln" and "March 5" cannot."""

import re
from collections.abc import Iterable
from functools import cache
from itertools import pairwise

import numpy as np
from babel import Locale, UnknownLocaleError

from clustering.compiled import Flags, Hashes, Ints, intern, kernel, mix, step
from clustering.text.languages import Language, english
from clustering.text.lexicon import NUMBER, STOP, VAGUE
from clustering.text.tokens import DIGIT, LOWER, UPPER, Characters, Tokens, are_among, hashes_of

_IN_ANY_DATE = "am pm uhr utc gmt cet cest mez mesz eet eest msk bst est edt cst cdt mst pst pdt ist jst kst aest aedt"
_CLIPPED = ("Sept", "Tues", "Thurs")  # as newspapers write them
_OF = ("of", "de")  # Fourth of July, Cinco de Mayo
_BESIDE = 2  # characters between the parts of a date, as in "Mar. 5"
_SURELY_CUT, _LONGEST_UNIT = 3, 5  # letters: "min" needs no other sign of being a unit, and longer ones are words
_SPACE, _SLASH = map(ord, " /")
_VOWELS = tuple(map(ord, "aeiouy"))


def read(
    characters: Characters, tokens: Tokens, hashes: Hashes, languages: list[Language]
) -> tuple[Tokens, Hashes, Ints]:
    """The tokens and their hashes with each number joined to its symbol, and the best role that each may have."""
    known = [_known(language) for language in languages] or [(hashes[:0], hashes[:0])]
    word, first = intern(hashes)
    symbol, date = (are_among(hashes[first], np.concatenate(kind)) for kind in zip(*known, strict=True))
    role, kept = _read(*characters, tokens.start, tokens.end, tokens.in_title, hashes, word, symbol, date)
    return (tokens, hashes, role) if kept.all() else (Tokens(*(one[kept] for one in tokens)), hashes[kept], role[kept])


def is_a_date(label: str, languages: Iterable[Language]) -> bool:
    """Such as "mid-March" or "TASS on Monday". Else another capital makes it a name: "Black Friday" is no date."""
    names = {*_CLIPPED, *(name for language in languages for name in _calendar(language, "wide"))}
    spellings = {spelling for name in names for spelling in (name, name.capitalize(), name.upper())}
    words = re.findall(r"\w+", label)
    is_adverbial = any(word in spellings and one.islower() and one not in _OF for one, word in pairwise(words))
    is_name = any(word[0].isupper() for word in words if word not in spellings)
    return is_adverbial or not (is_name or spellings.isdisjoint(words))


@cache
def _calendar(language: Language, width: str) -> list[str]:
    """Its names for months and days."""
    try:
        locale = Locale(language.code)
    except UnknownLocaleError:
        return []
    names = (name for table in (locale.months, locale.days) for name in table["format"][width].values())
    return [name for name in names if " " not in name and not name[0].isdigit()]


@cache
def _known(language: Language) -> tuple[Hashes, Hashes]:
    """The hashes of its symbols, and of its names for months and days."""
    names = [*_calendar(language, "wide"), *_calendar(language, "abbreviated"), _IN_ANY_DATE]
    return hashes_of(english().words("units") + language.words("units"), language), hashes_of(names, language)


@kernel
def _read(
    points: Ints, kinds: Ints, start: Ints, end: Ints, title: Ints, hashes: Hashes, word: Ints, unit: Flags, date: Flags
) -> tuple[Ints, Flags]:
    """Each token's best role, and whether it stays. If not, it joins its number, whose end and hash change."""
    role, joined = np.zeros(len(start), np.int32), np.zeros(len(start), np.bool_)
    uses, as_unit, in_date = np.zeros((3, len(unit)), np.int32)
    measuring = False  # whether the token before is a number, or a unit after one: 5 mln dlrs, 2 mg/kg
    for i in range(len(start)):
        uses[word[i]] += 1
        after = i > 0 and (kinds[start[i - 1]] == DIGIT or role[i - 1] == STOP) and start[i] - end[i - 1] <= _BESIDE
        day = i + 1 + (i + 1 < len(start) and date[word[i + 1]])  # a month may come first: Sun Dec 27
        before = day < len(start) and kinds[start[day]] == DIGIT and start[i + 1] - end[i] <= _BESIDE
        if (after or before) and date[word[i]]:
            role[i] = STOP
            in_date[word[i]] += 1
        measuring = measuring and start[i] == end[i - 1] + 1 and points[end[i - 1]] in (_SPACE, _SLASH)
        if measuring:
            joined[i] = unit[word[i]] and points[end[i - 1]] == _SPACE and _is_number(kinds, start[i - 1], end[i - 1])
            measuring = unit[word[i]] or _could_be_unit(points, kinds, start[i], end[i])
            as_unit[word[i]] += measuring
        measuring |= _is_number(kinds, start[i], end[i])

    for i in range(len(start) - 1, -1, -1):
        if joined[i]:
            end[i - 1] = end[i]
            for at in range(start[i], end[i]):
                hashes[i - 1] = mix(hashes[i - 1], points[at])
        elif as_unit[word[i]] > 1 and 2 * as_unit[word[i]] > uses[word[i]]:
            role[i] = max(role[i], NUMBER)
        elif 2 * in_date[word[i]] > uses[word[i]]:  # as a month's name can be another word too: Mars, march
            role[i] = max(role[i], VAGUE)
        elif kinds[start[i]] == DIGIT and not (title[i] or _has(kinds, start[i], end[i], UPPER)):
            role[i] = VAGUE if _has(kinds, start[i], end[i], LOWER) else NUMBER  # 5 mg in passing is no subject
    return role, ~joined


@step
def _has(kinds: Ints, start: int, end: int, kind: int) -> bool:
    while start < end and kinds[start] != kind:
        start += 1
    return start < end


@step
def _is_number(kinds: Ints, start: int, end: int) -> bool:
    return bool(kinds[start] == DIGIT and not _has(kinds, start, end, LOWER) and not _has(kinds, start, end, UPPER))


@step
def _could_be_unit(points: Ints, kinds: Ints, start: int, end: int) -> bool:
    """Whether a word looks cut short, as "min", "dlrs" and the "mmol" of mmol/l do, and "cats" does not."""
    if kinds[start] != LOWER or end - start > _LONGEST_UNIT:
        return False
    spoken = False
    for i in range(start, end):
        spoken |= points[i] in _VOWELS or points[i] > 127
    return bool(end - start <= _SURELY_CUT or not spoken or points[end] == _SLASH)
