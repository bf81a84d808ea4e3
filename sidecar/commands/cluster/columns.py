"""Which of a file's columns hold the id, the title and the text."""

import re
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from clustering import Hit
from sidecar.jsontext import Json
from sidecar.records import BadInput, Records, hit_id, some_of, texts

Row = Mapping[str, Json]

_IDS = ("_id", "id")
_TITLES = ("title", "headline", "heading", "subject", "name")
_TEXTS = ("snippet", "text", "body", "content", "description", "summary", "abstract", "comment", "message")

# A Chinese, Japanese or Thai word has no spaces around it, and about two letters.
_WORD = re.compile(r"[\u0e00-\u0e7f\u3040-\u9fff]{1,2}|(?<!\S)[^\w\s]?[^\W\d_][^\s\d/@_]*+(?!\S)")
_WORDS_OF_PROSE = 4


@dataclass(frozen=True)
class Columns:
    """As the flags name them, or as they were found."""

    id: str | None = None
    title: str | None = None
    text: Sequence[str] = ()

    def named(self) -> list[str]:
        return [name for name in (self.id, self.title, *self.text) if name]

    def familiar(self) -> set[str]:
        """The names by which a header is recognised."""
        return {plain(name) for name in (*_IDS, *_TITLES, *_TEXTS, *self.named())}

    def read(self, rows: Sequence[Row], query: str) -> Records:
        ids = [hit_id(row.get(self.id) if self.id else None, at, row.get("_index")) for at, row in enumerate(rows, 1)]
        wanted = {name: place for place, name in enumerate(self.text)}

        def hit(row: Row) -> Hit:
            names = sorted(filter(wanted.__contains__, row), key=wanted.__getitem__)
            return Hit(texts([row.get(self.title)] if self.title else []), texts(row[name] for name in names))

        return Records(ids, [hit(row) for row in rows], query)

    def __str__(self) -> str:
        roles = {"title": [self.title] if self.title else [], "text": self.text, "id": [self.id] if self.id else []}
        return "; ".join(f"{role}: {some_of(names)}" for role, names in roles.items() if names)


def plain(name: str) -> str:
    """A column's name, whatever its letter case and spacing."""
    return re.sub(r"[\s_-]+", "_", name.strip().casefold())


def choose(rows: Sequence[Row], asked: Columns) -> Columns:
    """With `--title` or `--text`, no other column is read for text."""
    values: dict[str, list[str]] = defaultdict(list)
    for row in rows:
        for name, value in row.items():
            values[name] += texts([value])
    by_plain = {plain(name): name for name in reversed(values)}

    def find(name: str) -> str:
        if name not in values and plain(name) not in by_plain:
            raise BadInput(f"there is no column {name!r}; choose from {some_of(values)}")
        return name if name in values else by_plain[plain(name)]

    id_column = find(asked.id) if asked.id else next((by_plain[name] for name in _IDS if name in by_plain), None)
    if asked.title or asked.text:
        return Columns(id_column, asked.title and find(asked.title), [find(name) for name in asked.text])

    words = {
        name: sum(len(_WORD.findall(text)) for text in found) / len(found)
        for name, found in values.items()
        if found and name not in (id_column, "_index") and plain(name) not in _IDS
    }
    title = next((by_plain[name] for name in _TITLES if by_plain.get(name) in words), None)
    text = [name for name in words if name != title and (plain(name) in _TEXTS or words[name] >= _WORDS_OF_PROSE)]
    if not title and not text:
        if not any(words.values()):
            raise BadInput(f"no column holds words (found: {some_of(values) or 'none'}); name one with --text")
        text = [max(words, key=words.__getitem__)]
    # Text past the limit is not read, so the order of the file's columns must not decide which text that is.
    return Columns(id_column, title, sorted(text, key=lambda name: (plain(name) not in _TEXTS, plain(name))))
