"""The margins of a text: a greeting, a signature, a time stamp, a heading, a mask for removed data, "No comment".

They stay in the text, so `matching` and a vocabulary see them. But they are no evidence for a label or a heap.
A margin needs a sign of its own, such as a date or a word of greeting: "Bosch - quiet dishwasher" has none.
"""

import re

import numpy as np

from clustering.compiled import Flags, Ints, kernel, step
from clustering.text.languages import any_pattern
from clustering.text.lexicon import BYLINE, CLOSING, GREETING, IN_DATE, LINK
from clustering.text.terms import Corpus
from clustering.text.tokens import BLANK, DIGIT, FIELD, SENTENCE, SPACE, UPPER
from clustering.text.usage import UNLISTED

# Lengths, in tokens.
_LONGEST_STAMP = 16  # "[Sun Dec 27 01:14:09 2026] Maria Lopez:"
_LONGEST_GREETING = 6  # "Sehr geehrte Damen und Herren,"
_SHORTEST_MESSAGE = 4  # after a greeting on the same line. "Dear John, a novel" is a title
_LEAD = 3  # a polite word stands among so many first words: "Mit freundlichen Grüßen"
_LONGEST_SIGNATURE = 12
_LONGEST_MASK = 3  # "[phone number removed]"
_LONGEST_STOCK_VALUE = 8
_LONGEST_ACRONYM = 5  # letters

_NO_LETTERS = re.compile(r"\W+")
_NEWLINE, _COLON, _SLASH, _BLANK, _OPEN, _CLOSE = map(ord, "\n:/ ()")
_ANGLE, _END_ANGLE, _SQUARE, _END_SQUARE = map(ord, "<>[]")
_END_OF_STAMP = tuple(map(ord, "-–—:]"))


def find(corpus: Corpus) -> Flags:
    """Whether each token is in a margin."""
    tokens, (points, kinds) = corpus.tokens, corpus.characters
    traits, unlisted = (
        corpus.words.traits.take(corpus.word),
        (corpus.words.part_of_speech == UNLISTED).take(corpus.word),
    )
    places = tokens.start, tokens.end, tokens.gap
    margin = _find(points, kinds, *places, tokens.in_title, tokens.capital, corpus.role, traits, unlisted)
    _mark_stock_values(corpus, margin)
    return margin


def _mark_stock_values(corpus: Corpus, margin: Flags) -> None:
    """Mark each value that says nothing of its own, such as "N/A" in a survey or "Missed voice call" in a chat."""
    tokens = corpus.tokens
    # A value, or what follows its time stamp.
    firsts = np.flatnonzero((tokens.gap == FIELD) | (np.append(False, margin[:-1]) & ~margin))
    stops = np.append(firsts[1:], len(margin))
    is_suspect = (stops - firsts <= _LONGEST_STOCK_VALUE) & (tokens.in_title[firsts] == 0)
    for first, stop in zip(firsts[is_suspect].tolist(), stops[is_suspect].tolist(), strict=True):
        words = _NO_LETTERS.sub(" ", corpus.source[tokens.start[first] : tokens.end[stop - 1]].lower())
        if any_pattern("stock_value").fullmatch(words):
            margin[first:stop] = True


@kernel
def _find(
    points: Ints,
    kinds: Ints,
    start: Ints,
    end: Ints,
    gap: Ints,
    in_title: Ints,
    capital: Ints,
    role: Ints,
    traits: Ints,
    unlisted: Flags,
) -> Flags:
    margin = np.zeros(len(start), np.bool_)
    for i in range(len(start)):
        if gap[i] <= SPACE:
            continue
        stop = i if in_title[i] and points[start[i] - 1] == _SQUARE else _end_of_mask(points, start, end, gap, i)
        if gap[i] >= SENTENCE and not in_title[i]:
            stop = max(stop, _end_of_closing(gap, role, traits, i), _end_of_heading(points, kinds, start, end, gap, i))
            if gap[i] == FIELD or points[start[i] - 1] == _NEWLINE:
                stop = max(stop, _end_of_greeting(points, start, gap, traits, i))
                stop = max(stop, _end_of_byline(points, start, gap, capital, traits, i))
                stop = max(stop, _end_of_stamp(points, kinds, start, end, gap, capital, role, traits, unlisted, i))
        margin[i:stop] = True
    return margin


@step
def _next_gap(gap: Ints, first: int, loosest: int, most: int) -> int:
    """The first token after `first` that follows a gap of at least `loosest`. It looks at no more than `most`."""
    at = first + 1
    while at < len(gap) and gap[at] < loosest and at - first < most:
        at += 1
    return at


@step
def _end_of_mask(points: Ints, start: Ints, end: Ints, gap: Ints, first: int) -> int:
    """The end of "<PERSON>" or "[name]". Square brackets that open a text and go on with a title are a tag."""
    opening = points[start[first] - 1]
    if opening != _ANGLE and opening != _SQUARE:
        return first
    stop = _next_gap(gap, first, SPACE + 1, _LONGEST_MASK)
    closing = points[end[stop - 1]]
    is_tag = (gap[first] == FIELD or points[start[first] - 2] == _END_SQUARE) and stop < len(gap) and gap[stop] < FIELD
    return stop if closing == _END_ANGLE or (closing == _END_SQUARE and not is_tag) else first


@step
def _end_of_closing(gap: Ints, role: Ints, traits: Ints, first: int) -> int:
    """The end of a sentence of thanks or regards, or of the whole field if only a signature is left."""
    for at in range(first, _next_gap(gap, first, SPACE + 1, _LEAD)):
        is_prose = (
            at + 1 < len(gap)
            and gap[at + 1] <= SPACE
            and role[at + 1] == LINK
            and role[min(at + 2, len(gap) - 1)] == LINK
        )
        if traits[at] & CLOSING and not is_prose:  # "Thanks to the new pump"
            stop = _next_gap(gap, at, SENTENCE, _LONGEST_SIGNATURE)
            end_of_field = _next_gap(gap, stop - 1, FIELD, _LONGEST_SIGNATURE)
            has_signature = gap[first] < FIELD and (end_of_field == len(gap) or gap[end_of_field] == FIELD)
            return end_of_field if has_signature else _next_gap(gap, at, SPACE + 1, _LONGEST_SIGNATURE)
    return first


@step
def _end_of_greeting(points: Ints, start: Ints, gap: Ints, traits: Ints, first: int) -> int:
    """The end of "Dear Ms Lopez," or "Olga, hello!"."""
    for at in range(first, _next_gap(gap, first, SENTENCE, _LEAD)):
        if traits[at] & GREETING and (at == first or gap[at] > SPACE or at == first + 1):
            stop = _next_gap(gap, at, SPACE + 1, _LONGEST_GREETING)
            if at + 1 < stop < len(gap) and start[stop] - start[stop - 1] <= len("Mrs. "):
                end_of_name = _next_gap(gap, stop, SPACE + 1, _LEAD)  # after "Ms.", unless a message follows "Tom."
                stop = end_of_name if end_of_name < len(gap) and gap[end_of_name] > SPACE else stop
            if stop == len(gap) or gap[stop] <= SPACE:
                return stop if stop == len(gap) else first
            ends_line = gap[stop] == FIELD or points[start[stop] - 1] == _NEWLINE
            has_message = _next_gap(gap, stop, FIELD, _SHORTEST_MESSAGE) - stop == _SHORTEST_MESSAGE
            return stop if ends_line or has_message else first
    return first


@step
def _end_of_byline(points: Ints, start: Ints, gap: Ints, capital: Ints, traits: Ints, first: int) -> int:
    """The end of "By Jane Smith", on a line of its own."""
    stop = _next_gap(gap, first, SENTENCE, _LONGEST_GREETING)
    is_line = stop < len(gap) and points[start[stop] - 1] == _NEWLINE
    return stop if traits[first] & BYLINE and is_line and capital[first + 1] and capital[stop - 1] else first


@step
def _end_of_heading(points: Ints, kinds: Ints, start: Ints, end: Ints, gap: Ints, first: int) -> int:
    """The end of "Steps to reproduce:" or "METHODS:". What opens a text, as in "Smeg: a review", is its subject."""
    last = _next_gap(gap, first, SPACE + 1, _LEAD) - 1
    is_shouted = kinds[end[last] - 1] == UPPER and end[last] - start[first] > _LONGEST_ACRONYM
    has_colon = points[end[last]] == _COLON and kinds[start[first]] == UPPER
    return last + 1 if has_colon and (gap[first] < FIELD or is_shouted) else first


@step
def _end_of_stamp(
    points: Ints,
    kinds: Ints,
    start: Ints,
    end: Ints,
    gap: Ints,
    capital: Ints,
    role: Ints,
    traits: Ints,
    unlisted: Flags,
    first: int,
) -> int:
    """The end of "Lima, 3 feb (EFE).- " or "14:05 - Maria: ": names and numbers, with a time or a news agency."""
    stop, is_dated, is_bare, plain_words = first, False, True, 0
    for at in range(first, _next_gap(gap, first, FIELD, _LONGEST_STAMP)):
        is_number, after = DIGIT in (kinds[start[at]], kinds[end[at] - 1]), points[end[at]]
        is_time = is_number and after in (_COLON, _SLASH) and kinds[end[at] + 1] == DIGIT
        is_date = traits[at] & IN_DATE != 0 and role[at] > LINK
        around = points[start[at] - 1], after
        is_bracketed = around == (_OPEN, _CLOSE) or (
            around == (_SLASH, _SLASH) and kinds[end[at] + 1] >= BLANK and capital[at] > 0
        )
        is_agency = is_bracketed and not is_number and (unlisted[at] or kinds[end[at] - 1] == UPPER)
        is_dated = is_dated or is_time or is_date or is_agency
        plain_words += not (is_number or is_date or is_agency or capital[at] or role[at] == LINK)
        if plain_words > 1:  # one may be a nickname, or a program
            break
        is_bare = is_bare and (is_number or is_date)
        if is_dated and is_bare:  # a log's time stamp needs no mark after it
            stop = at + 1
        has_more = at + 1 < len(gap) and gap[at + 1] < FIELD
        if (
            is_dated
            and has_more
            and ((is_agency and after == _SLASH) or _has_end_of_stamp(points, end[at], start[at + 1]))
        ):
            stop = at + 1
            if after == _COLON and not is_number:  # after the sender comes the message
                break
    return stop


@step
def _has_end_of_stamp(points: Ints, start: int, stop: int) -> bool:
    at = start
    while at < stop and points[at] != _NEWLINE and not (points[at] in _END_OF_STAMP and points[at + 1] == _BLANK):
        at += 1
    return at < stop
