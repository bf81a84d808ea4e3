"""Hits to plain text: bounded, free of markup and quoted mail, distinct and in a canonical order."""

import math
import re
import unicodedata
from bisect import bisect
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import accumulate, islice, pairwise

import numpy as np
import re2

from clustering.compiled import Flags, Floats, Ints
from clustering.text import broken_words, log_lines, mail, markup
from clustering.text.tokens import END_OF_TITLE, END_OF_VALUE
from clustering.values import MAX_CHARS, Hit

# A sign of markup, of mail or of untidy text, and the rest of its value. A NUL stands between values.
_SIGN = "|".join([*map(re2.escape, (*markup.SIGNS, *mail.SIGNS)), "  ", r"[^\0\n -~¯-˿]|\n[\n ]| \n"])
_SIGNS = re2.compile(rf"(?:{_SIGN})[^\0]*".encode())
_UNREAD = re.compile("\xad\n?|[®™\u200b]")  # a soft hyphen, the marks that would part "Apple® iPhone®", and no space


@dataclass(frozen=True, slots=True)
class Texts:
    """The distinct texts of a list, sorted, so that nothing later can depend on the order of the hits."""

    texts: list[str]
    text_of: Ints  # for each hit
    copies: Ints  # how many hits have each text
    is_weak: Flags  # all of those are weak
    score: Floats | None  # the best score of those, as a share of the list's best. None unless every hit has one
    hints: list[str | None]  # the language that those hits claim


def read(hits: Sequence[str | Hit]) -> Texts:
    both = list(map(fields, hits))
    titles, _ = _clean_all([title for title, _ in both])
    snippets, cleaned = _clean_all([snippet for _, snippet in both])
    own_words = zip(snippets, mail.without_quotes(snippets, cleaned), strict=True)
    snippets = [own if own == before else list(filter(None, map(_tidy, own))) for before, own in own_words]
    join = END_OF_VALUE.join
    whole = broken_words.mend([f"{join(a)}{END_OF_TITLE}{join(b)}" for a, b in zip(titles, snippets, strict=True)])

    hints: dict[str, str] = {}
    for hit, text in zip(hits, whole, strict=True):
        if isinstance(hit, Hit) and isinstance(hit.language, str):
            hints[text] = min(hints.get(text, hit.language), hit.language)
    texts = sorted(set(whole))
    number = dict(zip(texts, range(len(texts)), strict=True))
    text_of = np.fromiter(map(number.__getitem__, whole), np.intp, len(whole))
    strong = text_of[[not (isinstance(hit, Hit) and hit.weak) for hit in hits]]
    is_weak = np.bincount(strong if len(strong) else text_of, minlength=len(texts)) == 0
    return Texts(texts, text_of, np.bincount(text_of), is_weak, _scores(hits, text_of), list(map(hints.get, texts)))


def _scores(hits: Sequence[str | Hit], text_of: Ints) -> Floats | None:
    scores = [hit.score for hit in hits if isinstance(hit, Hit) and hit.score is not None]
    if len(scores) < len(hits) or not all(map(math.isfinite, scores)) or max(scores, default=0) <= 0:
        return None
    best = np.zeros(text_of.max() + 1)
    np.fmax.at(best, text_of, scores)
    return (best / best.max()).round(2)


def clean(text: str) -> str:
    """Plain composed text with single spaces. A line break stands wherever a phrase must not continue."""
    text = markup.strip(text)
    if not text.isascii():
        text = unicodedata.normalize("NFC", _UNREAD.sub("", text))
    return _tidy(text)


def _clean_all(fields: list[list[str]]) -> tuple[list[list[str]], list[str]]:
    """The fields with each value cleaned, and those of the values that had anything to look into."""
    values = [mail.without_prefix(log_lines.message_of(value.strip())) for field in fields for value in field]
    dirty = _with_signs(values)
    for at in dirty:
        values[at] = clean(values[at])
    ends = [0, *accumulate(map(len, fields))]
    return [values[start:end] for start, end in pairwise(ends)], [values[at] for at in dirty]


def _with_signs(values: list[str]) -> list[int]:
    """Most values need no cleaning, and one search through them all is far quicker than a search in each."""
    encoded = [value.encode("utf8", "replace") for value in values]
    joined, ends = b"\0".join(encoded), list(accumulate([len(one) + 1 for one in encoded]))
    return sorted({bisect(ends, found.start()) for found in _SIGNS.finditer(joined)})


def _tidy(text: str) -> str:
    flat = text.replace("\n", " ")
    if "  " in flat or not flat.isprintable():
        lines = text.replace("\t", "\n").splitlines()  # at END_OF_VALUE and END_OF_TITLE too
        return "\n".join(filter(None, (" ".join(line.split()) for line in lines)))
    return text.strip()


def fields(hit: str | Hit) -> tuple[list[str], list[str]]:
    """The values of a hit's title and snippet, up to `MAX_CHARS` in all."""
    title, snippet = (hit.title, hit.snippet) if isinstance(hit, Hit) else ("", hit)
    if isinstance(title, str) and isinstance(snippet, str) and len(title) + len(snippet) <= MAX_CHARS:
        return [title] if title else [], [snippet]
    snippets = _values(snippet, MAX_CHARS)
    length = sum(map(len, snippets))
    titles = _values(title, max(MAX_CHARS // 2, MAX_CHARS - length))
    room = MAX_CHARS - sum(map(len, titles))
    return titles, snippets if length <= room else _values(snippets, room)


def _values(field: object, room: int) -> list[str]:
    """Anything but text, such as null or a number, says nothing about a topic."""
    field = [field] if isinstance(field, str) else field
    values = []
    for value in islice(field, MAX_CHARS) if isinstance(field, (tuple, Sequence)) else ():
        if room <= 0:
            break
        if isinstance(value, str) and value:
            values.append(value[:room])
            room -= len(value) + 1
    return values
