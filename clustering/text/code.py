"""Code, paths, addresses and ids, known by their shape."""

import numpy as np

from clustering.compiled import Flags, Ints, kernel, step
from clustering.text.tokens import BLANK, DIGIT, LOWER, UPPER, Characters, Tokens

_PROSE, _ADDRESS, _SYNTAX = range(3)  # what a run of characters without spaces can be
_LONGEST_BRIDGE = 2  # so few words between two pieces of syntax are code too: `); var win =`
_UUID = 36  # characters
_ID_DIGITS = 7  # more in a row than a product's name has

_SPACE, _TILDE, _SLASH, _BACKSLASH, _DOT, _AT, _COLON, _DASH, _ZERO, _X = map(ord, " ~/\\.@:-0x")
_OPEN, _CLOSE, _EQUALS, _DOLLAR, _UNDERSCORE = map(ord, "()=$_")
_BRACES = (ord("{"), ord("}"))
_QUOTES = (ord("'"), ord('"'))
_A, _F, _H = map(ord, "afh")


def find(characters: Characters, tokens: Tokens) -> Flags:
    """Whether each token is such a thing, or part of one."""
    return _find(*characters, tokens.start, tokens.end, tokens.text)


@kernel
def _find(points: Ints, kinds: Ints, start: Ints, end: Ints, text: Ints) -> Flags:
    found = np.zeros(len(start), np.bool_)
    first, after_syntax = 0, -1
    while first < len(start):
        if points[start[first] - 1] == points[end[first]] == _SPACE and points[end[first] + 1] != _EQUALS:  # most are
            found[first] = _is_id(points, kinds, start[first], end[first])
            first += 1
            continue
        # The run of characters around this token.
        low, high, after = start[first], end[first], first + 1
        floor = end[first - 1] if first else 0
        while low > floor and _SPACE < points[low - 1] <= _TILDE:
            low -= 1
        while _SPACE < points[high] <= _TILDE:
            if after < len(start) and start[after] == high:
                high, after = end[after], after + 1
            else:
                high += 1
        shape = _shape(points, kinds, low, high)
        if shape == _SYNTAX:
            if after_syntax > 0 and first - after_syntax <= _LONGEST_BRIDGE and text[after_syntax - 1] == text[first]:
                found[after_syntax:first] = True
            if points[high + 1] == _EQUALS and first and end[first - 1] + 1 == low and low - start[first - 1] <= 6:
                found[first - 1] |= kinds[start[first - 1]] == LOWER  # var, const, int
            after_syntax = after
        for token in range(first, after):
            found[token] = shape != _PROSE or _is_id(points, kinds, start[token], end[token])
        first = after
    return found


@step
def _shape(points: Ints, kinds: Ints, low: int, high: int) -> int:
    if points[high] == _SPACE and points[high + 1] == _EQUALS and points[high + 2] == _SPACE:
        return _PROSE if kinds[high + 3] == DIGIT or points[high + 3] == _DOT else _SYNTAX  # "ratio = 1.2" is prose
    if high - low >= _UUID and _is_id(points, kinds, low, low + _UUID):
        return _ADDRESS
    slashes, dotted, odd, at, letters = 0, False, False, False, False
    for i in range(low, high):
        if kinds[i] < BLANK and points[i] != _UNDERSCORE:
            letters |= kinds[i] != DIGIT
            continue
        point, after_word, before_word = points[i], i > low and kinds[i - 1] < BLANK, kinds[i + 1] <= DIGIT
        if point == _OPEN and after_word and (dotted or points[i + 1] == _CLOSE or points[i + 1] in _QUOTES):
            return _SYNTAX  # a call, unlike "kettle(s)"
        if point == _COLON and after_word and points[i + 1] == _COLON and kinds[i + 2] <= UPPER:
            return _SYNTAX
        if point in _BRACES or (point == _EQUALS and after_word and points[i + 1] not in (_EQUALS, _SPACE)):
            return _SYNTAX
        if (point == _DOLLAR and kinds[i + 1] <= UPPER and not after_word) or (point == _BACKSLASH and before_word):
            return _ADDRESS
        if i == low and point == _DASH and points[i + 1] == _DASH and kinds[i + 2] == LOWER:  # a command's option
            return _ADDRESS
        if point == _SLASH:
            slashes += 1
            odd |= (
                not after_word and points[i - 1] != _CLOSE and before_word and points[i + 1] <= _TILDE
            )  # /etc, ~/mail, https://
        dotted |= point == _DOT and after_word and kinds[i + 1] <= UPPER
        odd |= point == _UNDERSCORE and slashes > 0
        at |= point == _AT and before_word
        if point == _COLON and after_word and kinds[i + 1] == DIGIT and (dotted or kinds[i - 1] == DIGIT):
            return _ADDRESS  # Main.java:12, 9:30, 2021-03-05T09:30:00Z
    # Slashes alone are prose: "input/output", "Linux/Unix/BSD", "ASP.NET/C#".
    path = slashes > 0 and (odd or not letters or slashes > 3 or (dotted and (slashes > 1 or kinds[low] == LOWER)))
    return _ADDRESS if path or (at and (dotted or points[low] == _AT)) else _PROSE


@step
def _is_id(points: Ints, kinds: Ints, start: int, end: int) -> bool:
    """Masks (XXXX), hashes (3f2a9c1), numbered machines (mw01), tickets (INC0012345) and dates (2021-03-05)."""
    if (
        points[start] != _X
        and kinds[end - 1] != DIGIT
        and (end - start < 7 or points[end - 1] > _F or points[start] > _F)
    ):
        return False
    if end == start + 2 and points[start] == _H and kinds[start] == LOWER and points[end] == _DOT:  # Jira's "h3."
        return True
    digits = run = longest = masks = dashes = 0
    hexadecimal, padded, capitals = True, False, False
    for i in range(start, end):
        run = run + 1 if kinds[i] == DIGIT else 0
        digits, longest = digits + (run > 0), max(longest, run)
        masks += points[i] == _X and (points[i - 1] == _X or points[i + 1] == _X)
        dashes += points[i] == _DASH
        hexadecimal &= run > 0 or _A <= points[i] <= _F or points[i] == _DASH or (i == start + 1 and points[i] == _X)
        padded |= run == 2 and points[i - 1] == _ZERO and i > start + 1 and kinds[i - 2] == LOWER
        capitals |= kinds[i] == UPPER
    if masks > 1 and masks + digits + dashes == end - start:
        return True
    return (
        longest >= _ID_DIGITS or (padded and not capitals) or (hexadecimal and digits > 1 and end - start - dashes > 6)
    )
