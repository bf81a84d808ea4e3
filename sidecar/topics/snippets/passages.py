"""Cuts a hit's text down to the sentences around its matches, and never through a word."""

import re
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass
from operator import itemgetter
from typing import NamedTuple

from clustering import Hit
from clustering.text import log_lines, markup
from clustering.values import MAX_CHARS
from sidecar.topics import fields
from sidecar.topics.snippets.matches import UNSPACED, Fit, Match, Matcher

Values = Mapping[str, Sequence[str]]  # of one hit, by field
_Span = tuple[int, int, int]  # where a passage starts and ends, and how many of the query's words it holds
_WORDS = itemgetter(2)
_NO_FIT = Fit.NONE

PASSAGE_CHARS = 333
PASSAGES = 5  # of one field
_TITLE_CHARS = MAX_CHARS // 2
_SHORT_VALUE = 200  # a tag or a line, which belongs with the value that matched
_TOO_LITTLE = 40  # characters, to tell what a hit is about

_NEXT_VALUE = "\x1f"
# A full stop that is not the last of `e.g.`, its like in other scripts, or an empty line. It begins with one set of
# characters, which is much faster to search for than alternatives.
_STOP = re.compile(
    r"""[.!?؟।。！？\x1f\n] (?: (?<=[。！？\x1f]) | (?<=\n)\r?\n | (?<!\n)(?<!\.\w\.)["'”’)\]]{0,2}\s )""", re.VERBOSE
)
_HTML = re.compile("</(?:p|div|a|li|td|h[1-6]|span)>", re.IGNORECASE)
_GAP = rf"[\s{UNSPACED}、，]"
_UP_TO_THE_LAST_GAP = re.compile(f".*{_GAP}", re.DOTALL)
_FIRST_GAP = re.compile(_GAP)


class Passages(NamedTuple):
    """What is read of one field."""

    texts: Sequence[str]
    fit: Fit
    is_all: bool = False  # nothing of the field was left out
    is_logged: bool = False  # the field is a log record, of which only the message is read


@dataclass(frozen=True)
class Cutter:
    matcher: Matcher
    is_phrase: bool = False
    nested: Collection[str] = ()  # fields whose values are documents of their own
    reach: int | None = None  # how far into a field to look
    opening: int = PASSAGE_CHARS  # how much to take of a value that has no match

    def cut(self, values: Values) -> dict[str, Passages]:
        plain = [list(map(_without_syntax, field)) for field in values.values()]
        texts = [_NEXT_VALUE.join(field)[: self.reach] for field in plain]
        found, fit = self.matcher.find(texts)
        cut = {}
        for at, (name, field) in enumerate(values.items()):
            passages = self._passages(name, texts[at], found[at], fit if found[at] else _NO_FIT)
            is_logged = field and plain[at][0] != field[0] and not _is_html(field[0])
            cut[name] = passages._replace(is_logged=True) if is_logged else passages
        return cut

    def _passages(self, name: str, text: str, matches: Sequence[Match], fit: Fit) -> Passages:
        if len(text) <= _TITLE_CHARS and fields.is_title(name) and name not in self.nested:
            return Passages(text.split(_NEXT_VALUE), fit, is_all=True)
        if not matches:
            values = text.split(_NEXT_VALUE, MAX_CHARS // 10)[: MAX_CHARS // 10]
            return Passages([start_of(value, self.opening) for value in values], fit, is_all=len(text) <= self.opening)
        spans = _spans(text, matches)
        if len(spans) > 1:
            # Those with the most of the query's words first. Of a phrase, a sentence with one word of it is no match.
            spans.sort(key=_WORDS, reverse=True)
            spans = [span for span in spans[:PASSAGES] if not self.is_phrase or span[2] == spans[0][2]]
        texts = [text[start:end] for start, end, _ in spans]
        is_all = len(texts[0]) == len(text)
        if _NEXT_VALUE in text and name not in self.nested:
            texts += _other_values(text, spans)
        return Passages(texts, fit, is_all)


def as_hit(passages: Mapping[str, Passages], is_logged: bool = False) -> Hit:
    """As much as the library reads, the fields that match first. `is_logged` says that the document is a log record."""
    titles: list[str] = []
    others: list[str] = []
    for name, field in sorted(passages.items(), key=lambda pair: -pair[1].fit):
        (titles if fields.is_title(name) else others).extend(field.texts)
        is_logged |= field.is_logged
    title, used = _fitted(titles, _TITLE_CHARS if others else MAX_CHARS)
    return Hit(title, _fitted(others, MAX_CHARS - used)[0], logged=is_logged)


def is_whole(passages: Mapping[str, Passages]) -> bool:
    """Whether `as_hit` leaves nothing out of these fields."""
    fields_read = passages.values()
    return (
        all(one.is_all for one in fields_read)
        and sum(len(text) for one in fields_read for text in one.texts) < MAX_CHARS
    )


def start_of(text: str, chars: int = PASSAGE_CHARS) -> str:
    return text if len(text) <= chars else text[: _word_end(text, 0, chars)]


def _without_syntax(value: str) -> str:
    """The value without HTML, or a log record's message alone. Tags and other fields would use up a passage."""
    # One character is far quicker to find than two.
    if "<" not in value and "=" not in value and "{" not in value and "\n" not in value:
        return value
    return markup.strip(value) if _is_html(value) else log_lines.message_of(value)


def _is_html(value: str) -> bool:
    return "</" in value and bool(_HTML.search(value))


def _spans(text: str, matches: Iterable[Match]) -> list[_Span]:
    spans = []
    start = end = words = 0  # `words` has a bit for each of the query's words
    for position, word in matches:
        if position >= end:
            if words:
                spans.append((start, end, words.bit_count()))
            start = _start(text, end, position)
            end, words = _end(text, start, position), 0
        words |= 1 << word
    spans.append((start, end, words.bit_count()))
    return spans


def _start(text: str, earliest: int, position: int) -> int:
    """Where the match's sentence starts. In a very long one, where its line does, or a word half a passage back."""
    farthest = earliest if position - earliest <= PASSAGE_CHARS else position - PASSAGE_CHARS
    if stop := _last_stop(text, farthest, position):
        return stop
    is_far = position - earliest > PASSAGE_CHARS // 2
    if is_far and (line := text.rfind("\n", farthest, position)) >= 0:
        return line + 1
    if farthest == earliest:
        return earliest
    gap = _FIRST_GAP.search(text, position - PASSAGE_CHARS // 2, position)
    return gap.end() if gap else position


def _end(text: str, start: int, position: int) -> int:
    """Where the last sentence that fits the passage ends. Failing that, the match's own sentence, or a word."""
    fitting = start + PASSAGE_CHARS
    if len(text) <= fitting and _NEXT_VALUE not in text:
        return len(text)
    latest = max(fitting, position + PASSAGE_CHARS // 2)
    value_end = text.find(_NEXT_VALUE, position, latest)
    if value_end < 0:
        value_end = len(text)
    if value_end <= fitting:
        return max(value_end, position + 1)
    if stop := _last_stop(text, position, fitting + 1):
        return stop
    if next_stop := _STOP.search(text, position, min(latest, value_end)):
        return next_stop.end()
    return value_end if value_end <= latest else _word_end(text, position, latest)


def _last_stop(text: str, start: int, end: int) -> int:
    """Where the last sentence between them ends, or 0.

    Most sentences end in a full stop and a space, so the slower search begins just before the last of those.
    """
    last = None
    if (likely := text.rfind(". ", start, end)) > start:
        for last in _STOP.finditer(text, likely, end):  # noqa: B007
            pass
    if not last:
        for last in _STOP.finditer(text, start, end):  # noqa: B007
            pass
    return last.end() if last else 0


def _word_end(text: str, start: int, latest: int) -> int:
    """An unbroken run has no words to keep whole."""
    gap = _UP_TO_THE_LAST_GAP.match(text, start, latest + 1)
    return min(gap.end(), latest) if gap else latest


def _other_values(text: str, spans: Sequence[_Span]) -> list[str]:
    """The short ones. A long one is like a paragraph with no match, and is read only if the match says too little."""
    needs_more = sum(end - start for start, end, _ in spans) < _TOO_LITTLE
    others, start = [], 0
    for value in text.split(_NEXT_VALUE, MAX_CHARS // 10)[: MAX_CHARS // 10]:
        end = start + len(value)
        if (needs_more or len(value) <= _SHORT_VALUE) and not any(
            start < last and first < end for first, last, _ in spans
        ):
            others.append(start_of(value))
        start = end + 1
    return others


def _fitted(texts: Iterable[str], room: int) -> tuple[tuple[str, ...], int]:
    """The texts that fit, and the room that they take. Each is kept once, as `copy_to` puts one in several fields."""
    kept, used = [], 0
    for text in map(str.strip, texts):
        if text and text not in kept:
            if is_last := len(text) > room - used:
                if not (gap := _UP_TO_THE_LAST_GAP.match(text, 0, room - used)):
                    break
                text = gap[0].rstrip()
            kept.append(text)
            used += len(text) + 1  # the library puts a line break between them
            if is_last:
                break
    return tuple(kept), used
