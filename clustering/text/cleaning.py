"""Hits to plain text: bounded, free of markup, distinct and in a canonical order."""

import html
import re
import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import islice

from clustering.values import MAX_CHARS, Hit

END_OF_TITLE = "\x1e"
_INLINE_TAG = re.compile(r"</?(?:a|b|i|u|em|mark|span|strong|sub|sup|font|code)(?:\s[^<>]*)?>", re.I)
_OTHER_MARKUP = re.compile(r"<(script|style)\b.*?(?:</\1>|$)|</?[a-z][^<>]*>|</?[a-z]+(?:\s[^<>]*)?$", re.I | re.S)
_URL = re.compile(r"\b(?:https?|ftp)://\S+")


@dataclass(frozen=True, slots=True)
class Texts:
    """The distinct texts of a list, sorted, so that nothing later can depend on the order of the hits."""

    texts: list[str]
    positions: list[list[int]]  # of the hits that have each text
    hints: list[str | None]  # the language that those hits claim


def read(hits: Sequence[str | Hit]) -> Texts:
    positions: dict[str, list[int]] = {}
    hints: dict[str, str] = {}
    for position, hit in enumerate(hits):
        title, snippet, hint = (hit.title, hit.snippet, hit.language) if isinstance(hit, Hit) else ("", hit, None)
        if not (isinstance(title, str) and isinstance(snippet, str) and len(title) + len(snippet) <= MAX_CHARS):
            title, snippet = _join(title), _join(snippet)
            title = title[: max(MAX_CHARS // 2, MAX_CHARS - len(snippet))]
            snippet = snippet[: MAX_CHARS - len(title)]
        text = f"{title and clean(title)}{END_OF_TITLE}{clean(snippet)}"
        if isinstance(hint, str):
            hints[text] = min(hints.get(text, hint), hint)
        positions.setdefault(text, []).append(position)
    texts = sorted(positions)
    return Texts(texts, [positions[text] for text in texts], [hints.get(text) for text in texts])


def clean(text: str) -> str:
    """Plain composed text with single spaces. A line break stands wherever a phrase must not continue."""
    if "&" in text and ";" in text:
        text = html.unescape(html.unescape(text))  # snippets are often escaped twice
    if "<" in text:
        text = _OTHER_MARKUP.sub("\n", _INLINE_TAG.sub("", text))
    if "://" in text:
        text = _URL.sub("\n", text)
    if not text.isascii():
        text = unicodedata.normalize("NFC", text.replace("\xad", ""))
    if "  " in text or not text.isprintable():
        lines = text.replace("\t", "\n").splitlines()  # at END_OF_TITLE too
        return "\n".join(filter(None, (" ".join(line.split()) for line in lines)))
    return text.strip()


def _join(field: object) -> str:
    """A field's values, one a line. Anything but text, such as null or a number, says nothing about a topic."""
    if isinstance(field, str):
        return field[:MAX_CHARS]
    if isinstance(field, Sequence):
        return "\n".join([value[:MAX_CHARS] for value in islice(field, MAX_CHARS) if isinstance(value, str)])[
            :MAX_CHARS
        ]
    return ""
