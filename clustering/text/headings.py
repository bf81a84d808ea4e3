"""Stock headings, such as "Steps to reproduce:" and "METHODS:". They come from a form, and say nothing of a subject."""

import numpy as np

from clustering.compiled import Flags, Hashes, Ints, intern, kernel, mix, spread, step
from clustering.text.lexicon import LINK, QUERY
from clustering.text.terms import Corpus
from clustering.text.tokens import DIGIT, FIELD, SENTENCE, SPACE, UPPER

FEWEST_TEXTS = 3  # as many as could make it a label
LONGEST = 4  # tokens

_COLON, _WIDE_COLON, _STAR, _NEWLINE, _ONE, _DOT = map(ord, ":：*\n1.")
_CLOSING = tuple(map(ord, "*_=# "))  # what may stand between a heading and its colon or the end of its line


def mark(corpus: Corpus, boilerplate: Flags) -> None:
    tokens = corpus.tokens
    shape = tokens.start, tokens.end, tokens.gap, tokens.capital, tokens.in_title
    _mark(*corpus.characters, *shape, tokens.text, corpus.term, corpus.role, boilerplate)


@kernel
def _mark(
    points: Ints,
    kinds: Ints,
    start: Ints,
    end: Ints,
    gap: Ints,
    capital: Ints,
    in_title: Ints,
    text: Ints,
    term: Ints,
    role: Ints,
    boilerplate: Flags,
) -> None:
    first, last = np.empty(len(term), np.int32), np.empty(len(term), np.int32)
    hashes: Hashes = np.zeros(len(term), np.uint64)
    count = 0
    for i in range(len(term) - 1):
        if (
            in_title[i]
            or text[i + 1] != text[i]
            or not (gap[i + 1] > SPACE or capital[i + 1] or kinds[start[i + 1]] == DIGIT)
        ):
            continue
        opening = _opening(points, kinds, start, end, gap, capital, role, i)
        if opening >= 0 and not (role[opening : i + 1] == QUERY).any():
            first[count], last[count] = opening, i
            for j in range(opening, i + 1):
                hashes[count] = mix(hashes[count], term[j])
            count += 1

    # "Smeg: a review" begins a text that has no title, so it is that text's title, unless other headings follow.
    kept = 0
    for n in range(count):
        opens_text = first[n] == 0 or text[first[n] - 1] != text[first[n]]
        alone = n + 1 == count or text[first[n + 1]] != text[first[n]]
        if not (opens_text and alone and _is_name(kinds, start, end, capital, role, first[n], last[n])):
            first[kept], last[kept], hashes[kept] = first[n], last[n], hashes[n]
            kept += 1
    heading, examples = intern(hashes[:kept])
    holders = spread(heading, text[first[:kept]])

    stock = np.full(len(term), -1, np.int32)  # by its first term, the last of a chain of stock headings
    chain, in_titles = np.full(len(examples), -1, np.int32), np.zeros(len(examples), np.int32)
    for h, n in enumerate(examples):
        if holders[h] >= FEWEST_TEXTS:
            chain[h], stock[term[first[n]]] = stock[term[first[n]]], h
    # First count them in titles, as "Star Wars:" is a subject if titles have it. Then mark them, also where unmarked.
    for titles in (True, False):
        for i in range(len(term)):
            h = stock[term[i]] if bool(in_title[i]) == titles else -1
            while h >= 0:
                low, length = first[examples[h]], last[examples[h]] + 1 - first[examples[h]]
                if _repeats(term, low, i, length):
                    in_titles[h] += titles
                    alone = (i == 0 or text[i - 1] != text[i]) and (
                        i + length == len(text) or text[i + length] != text[i]
                    )
                    if not (titles or alone) and length > 1 and capital[i] and 2 * in_titles[h] < holders[h]:
                        boilerplate[i : i + length] = True
                h = chain[h]
    for n in range(kept):
        if holders[heading[n]] >= FEWEST_TEXTS and 2 * in_titles[heading[n]] < holders[heading[n]]:
            boilerplate[first[n] : last[n] + 1] = True


@step
def _opening(points: Ints, kinds: Ints, start: Ints, end: Ints, gap: Ints, capital: Ints, role: Ints, last: int) -> int:
    """The first token of the heading that ends with `last`, or -1 if none does."""
    after, at = last + 1, end[last]
    while at < start[after] and points[at] in _CLOSING:
        at += 1
    colon = points[at] in (_COLON, _WIDE_COLON) and (points[at] == _WIDE_COLON or at + 1 < start[after])
    # Where an index has lost the line breaks, the next sentence or a numbered list follows at once.
    sentence = capital[after] and role[after] >= LINK and after + 1 < len(gap) and not capital[after + 1]
    numbered = points[start[after]] == _ONE and points[start[after] + 1] == _DOT and end[after] == start[after] + 1
    run_on = gap[after] == SPACE and (numbered or (sentence and end[after] > start[after] + 1))
    own_line = points[at] == _NEWLINE and _is_long(gap, after)  # short lines in a row are a list
    if not (colon or run_on or own_line or (points[end[last]] == _STAR and capital[after])):
        return -1
    for first in range(last, max(-1, last - LONGEST), -1):
        if gap[first] >= SENTENCE or (gap[first] > SPACE and points[start[first] - 1] in _CLOSING):
            return first if capital[first] else -1
        if colon and capital[first] and not capital[first - 1] and role[first - 1] != LINK:
            return first
    return -1


@step
def _is_long(gap: Ints, first: int) -> bool:
    """Whether a sentence has more tokens than a heading."""
    i = first + 1
    while i < min(len(gap), first + LONGEST + 1) and gap[i] < SENTENCE:
        i += 1
    return i > first + LONGEST and gap[first] < FIELD


@step
def _is_name(kinds: Ints, start: Ints, end: Ints, capital: Ints, role: Ints, first: int, last: int) -> bool:
    """Star Wars and AEG, but not "Next steps" or METHODS."""
    name = not (end[first] - start[first] > 5 and kinds[end[first] - 1] == UPPER)
    for i in range(first, last + 1):
        name &= capital[i] or role[i] == LINK or kinds[start[i]] == DIGIT
    return name


@step
def _repeats(term: Ints, original: int, copy: int, length: int) -> bool:
    same = 0
    while same < length and copy + same < len(term) and term[copy + same] == term[original + same]:
        same += 1
    return same == length
