"""Cuts a hit's text down to the sentences around its matches, and never through a word."""

import re
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from clustering import Hit
from clustering.text import markup
from clustering.values import MAX_CHARS
from sidecar.topics import fields
from sidecar.topics.snippets.matches import UNSPACED, Fit, Match, Matcher

Values = Mapping[str, Sequence[str]]  # of one hit, by field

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


@dataclass(frozen=True)
class Cutter:
    matcher: Matcher
    is_phrase: bool = False
    nested: Collection[str] = ()  # fields whose values are documents of their own
    reach: int | None = None  # how far into a field to look

    def cut(self, values: Values) -> dict[str, Passages]:
        texts = [_NEXT_VALUE.join(map(_without_html, field))[: self.reach] for field in values.values()]
        found, fit = self.matcher.find(texts)
        return {
            name: self._passages(name, text, matches, fit if matches else Fit.NONE)
            for name, text, matches in zip(values, texts, found, strict=True)
        }

    def _passages(self, name: str, text: str, matches: Sequence[Match], fit: Fit) -> Passages:
        if len(text) <= _TITLE_CHARS and fields.is_title(name) and name not in self.nested:
            return Passages(text.split(_NEXT_VALUE), fit, is_all=True)
        if not matches:
            values = text.split(_NEXT_VALUE, MAX_CHARS // 10)[: MAX_CHARS // 10]
            return Passages([start_of(value) for value in values], fit, is_all=len(text) <= PASSAGE_CHARS)
        spans = self._best(_spans(text, matches))
        texts = [text[start:end] for start, end in spans]
        if _NEXT_VALUE in text and name not in self.nested:
            texts += _other_values(text, spans)
        return Passages(texts, fit, is_all=spans == [(0, len(text))])

    def _best(self, spans: Mapping[tuple[int, int], set[int]]) -> list[tuple[int, int]]:
        """Those with the most of the query's words first. Of a phrase, a sentence with one word of it is no match."""
        if len(spans) == 1:
            return list(spans)
        ranked = sorted(spans, key=lambda span: -len(spans[span]))
        needed = len(spans[ranked[0]]) if self.is_phrase else 1
        return [span for span in ranked[:PASSAGES] if len(spans[span]) >= needed]


def as_hit(passages: Mapping[str, Passages]) -> Hit:
    """As much as the library reads, the fields that match first."""
    titles: dict[str, None] = {}  # each text once, as `copy_to` puts the same in several fields
    others: dict[str, None] = {}
    for name, field in sorted(passages.items(), key=lambda pair: -pair[1].fit):
        (titles if fields.is_title(name) else others).update(dict.fromkeys(map(str.strip, field.texts)))
    title = _fitted(titles, _TITLE_CHARS if others else MAX_CHARS)
    return Hit(title, _fitted(others, MAX_CHARS - sum(map(len, title)) - len(title)))


def start_of(text: str, chars: int = PASSAGE_CHARS) -> str:
    return text if len(text) <= chars else text[: _word_end(text, 0, chars)]


def _without_html(value: str) -> str:
    """A word in a link's address is no match, and tags would use up a passage."""
    return markup.strip(value) if "</" in value and _HTML.search(value) else value


def _spans(text: str, matches: Iterable[Match]) -> dict[tuple[int, int], set[int]]:
    """Where each passage lies, and which of the query's words it holds."""
    spans: dict[tuple[int, int], set[int]] = {}
    start = end = 0
    for position, word in matches:
        if position >= end:
            start = _start(text, end, position)
            end = _end(text, start, position)
            spans[start, end] = set()
        spans[start, end].add(word)
    return spans


def _start(text: str, earliest: int, position: int) -> int:
    """Where the match's sentence starts. In a very long one, where its line does, or a word half a passage back."""
    if stop := _last_stop(text, max(earliest, position - PASSAGE_CHARS), position):
        return stop.end()
    is_far = position - earliest > PASSAGE_CHARS // 2
    if is_far and (line := text.rfind("\n", max(earliest, position - PASSAGE_CHARS), position)) >= 0:
        return line + 1
    if position - earliest <= PASSAGE_CHARS:
        return earliest
    gap = _FIRST_GAP.search(text, position - PASSAGE_CHARS // 2, position)
    return gap.end() if gap else position


def _end(text: str, start: int, position: int) -> int:
    """Where the last sentence that fits the passage ends. Failing that, the match's own sentence, or a word."""
    fitting = start + PASSAGE_CHARS
    latest = max(fitting, position + PASSAGE_CHARS // 2)
    value_end = text.find(_NEXT_VALUE, position, latest)
    if value_end < 0:
        value_end = len(text)
    if value_end <= fitting:
        return max(value_end, position + 1)
    stop = _last_stop(text, position, fitting + 1) or _STOP.search(text, position, min(latest, value_end))
    if stop:
        return stop.end()
    return value_end if value_end <= latest else _word_end(text, position, latest)


def _last_stop(text: str, start: int, end: int) -> re.Match[str] | None:
    """Most sentences end in a full stop and a space, so the slower search begins just before the last of those."""
    likely = text.rfind(". ", start, end)
    stops = (likely > start and [*_STOP.finditer(text, likely, end)]) or [*_STOP.finditer(text, start, end)]
    return stops[-1] if stops else None


def _word_end(text: str, start: int, latest: int) -> int:
    """An unbroken run has no words to keep whole."""
    gap = _UP_TO_THE_LAST_GAP.match(text, start, latest + 1)
    return min(gap.end(), latest) if gap else latest


def _other_values(text: str, spans: Sequence[tuple[int, int]]) -> list[str]:
    """The short ones. A long one is like a paragraph with no match, and is read only if the match says too little."""
    needs_more = sum(end - start for start, end in spans) < _TOO_LITTLE
    others, start = [], 0
    for value in text.split(_NEXT_VALUE, MAX_CHARS // 10)[: MAX_CHARS // 10]:
        end = start + len(value)
        if (needs_more or len(value) <= _SHORT_VALUE) and not any(
            start < last and first < end for first, last in spans
        ):
            others.append(start_of(value))
        start = end + 1
    return others


def _fitted(texts: Iterable[str], room: int) -> tuple[str, ...]:
    kept = []
    for text in filter(None, texts):
        if len(text) > room:
            if gap := _UP_TO_THE_LAST_GAP.match(text, 0, room):
                kept.append(gap[0].rstrip())
            break
        kept.append(text)
        room -= len(text) + 1  # the library puts a line break between them
    return tuple(kept)
