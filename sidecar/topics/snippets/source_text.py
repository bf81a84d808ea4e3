"""Reads the text of a window's hits, or finds that it is too long, without making the cluster send much of it.

Whether a window is long depends on its hits alone, so every replica finds the same. What a worker remembers of an
index only decides in how many steps it finds out.
"""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import partial

from sidecar.outcome import HitId
from sidecar.search import joins
from sidecar.search.text import Clause
from sidecar.topics import fields
from sidecar.topics.calls.own_calls import Oversized
from sidecar.topics.calls.window_query import Page, WindowQuery
from sidecar.topics.memo import EVERYONE, Memo
from sidecar.topics.snippets.passages import Values
from sidecar.wire.jsontext import Json, Object

LONG_CHARS = 32_000  # a hit's text, on average
_MAX_CHARS = 8_000_000  # a window's text
MAX_CHARS_IF_FORCED = 32_000_000
_BYTES_PER_CHAR = 4
_BYTES_PER_HIT = 2000  # its id and the like

_SAMPLE = 4  # hits, spread from the first to the last
_WARY_STEP = 16  # hits that are read at once, if the index has had a long window in the last `_WARY_SECONDS`
_WARY_SECONDS = 300


@dataclass(frozen=True)
class Documents:
    ids: Sequence[HitId]
    values: dict[HitId, Values]  # of a long window, only some hits'
    gap: str | None
    is_long: bool = False
    chars: int = 0  # of the values


class Sizes:
    """Which indices have had long windows of late, and which only short ones."""

    def __init__(self) -> None:
        self._is_long: Memo[bool] = Memo(1024, lifetime=lambda is_long: _WARY_SECONDS if is_long else math.inf)

    def expects_long(self, key: int) -> bool | None:
        return self._is_long.get(EVERYONE, key)

    def note(self, key: int, *, is_long: bool) -> None:
        if is_long or not self.expects_long(key):
            self._is_long.put(EVERYONE, key, is_long)


class SourceReader:
    """For one window. It is `forced` if the settings rule out the highlighter.

    Two kinds of field are read only where `_source` has them under their own name: those that may not be
    multi-fields, which come beside the fields that were asked for, and those that may copy a hidden field.
    """

    def __init__(
        self,
        query: WindowQuery,
        sizes: Sizes,
        indices: Sequence[str],
        clauses: Sequence[Clause],
        choice: fields.FieldChoice,
        *,
        forced: bool,
    ) -> None:
        self._types, self._may_be_a_copy = choice.types, choice.may_copy_a_hidden_field
        self.maybe_not_multi_fields = choice.maybe_not_multi_fields
        self._query, self._sizes, self._indices, self._forced = query, sizes, tuple(indices), forced
        # The joins whose inner hits hold the text.
        around = joins.around(clauses, partial(fields.nested_path, choice.types))
        self._inner = [join for join in around if not joins.is_only_text(join, clauses)]
        # What is searched by meaning was short enough for a model to read, so it needs no sample first.
        self._is_by_meaning = not all(clause.query for clause in clauses)
        self._page: Page | None = None
        self._page_holds: set[str] = set()

    def read(self, names: Sequence[str], likely_next: Sequence[str] = ()) -> Documents:
        """Raises NoSource. `likely_next` are fields to get with the same search, if that is safe."""
        key = hash((self._indices, tuple(names)))
        expects_long = self._sizes.expects_long(key)
        expects_short = expects_long is False or (expects_long is None and self._is_by_meaning)
        if expects_short and self._page is None and not self._inner:
            if likely_next and self._sizes.expects_long(hash((self._indices, tuple(likely_next)))) is False:
                self._read_at_once([*names, *(name for name in likely_next if name not in names)])
            else:
                self._read_at_once(names)
        documents = self._read_in_steps(names, wary=expects_long is True or self._page is not None)
        if documents.ids:
            self._sizes.note(key, is_long=documents.is_long)
        if documents.is_long and self._forced:
            raise Oversized(MAX_CHARS_IF_FORCED)
        return documents

    def hits(self) -> Page:
        """The window's hits, with their text only if it has been read at once."""
        self._page = self._page or self._query.top({}, self._query.size * _BYTES_PER_HIT + _MAX_CHARS)
        return self._page

    def _read_at_once(self, names: Sequence[str]) -> None:
        try:
            self._page, self._page_holds = self._query.top(self._asking_for(names), self._max_bytes), set(names)
        except Oversized:
            self.hits()

    def _read_in_steps(self, names: Sequence[str], *, wary: bool) -> Documents:
        page = self.hits()
        ids, gap = list(page.hits), page.gap
        values: dict[HitId, Values] = {}
        chars = 0
        for step in _steps(ids, _WARY_STEP if wary else len(ids)):
            try:
                read = page if self._page_holds.issuperset(names) else self._some(step, names)
            except Oversized:
                return Documents(ids, values, gap, is_long=True)
            is_sample, gap = not values, gap or read.gap
            values |= {hit: self._values(read.hits.get(hit, {}), names) for hit in step}
            chars += sum(len(value) for hit in step for field in values[hit].values() for value in field)
            if chars > self._max_chars or (is_sample and not self._forced and chars > len(step) * LONG_CHARS):
                return Documents(ids, values, gap, is_long=True)
        return Documents(ids, values, gap, chars=chars)

    def _some(self, ids: Sequence[HitId], names: Sequence[str]) -> Page:
        inner = joins.with_inner_hits(self._inner, {"fields": list(names)})
        return self._query.some(ids, self._asking_for(names), inner, self._max_bytes)

    def _asking_for(self, names: Sequence[str]) -> Object:
        """`fields` takes the values from `_source`, at half the cost of filtering that, and follows aliases."""
        plain = [name for name in names if not self._may_be_a_copy(name)]
        # An index in which a name is an object refuses it in `stored_fields`.
        asked = {"fields": plain, "stored_fields": [name for name in plain if not fields.is_object(name, self._types)]}
        by_own_name = [*self._sources_in_place_of(names).values(), *self.maybe_not_multi_fields]
        return asked | {"_source": by_own_name} if by_own_name else asked

    def _sources_in_place_of(self, names: Sequence[str]) -> dict[str, str]:
        return {name: fields.source_of(name, self._types) for name in names if self._may_be_a_copy(name)}

    def _values(self, hit: Object, names: Sequence[str]) -> Values:
        found = values_of(hit, "fields", names)
        if "_source" not in hit:
            return found
        source = values_of(hit, "_source")
        wanted = self._sources_in_place_of(names) | {name: name for name in self.maybe_not_multi_fields}
        found = {name: source[path] for name, path in wanted.items() if path in source} | found
        return {name: found[name] for name in (*names, *self.maybe_not_multi_fields) if name in found}

    @property
    def _max_chars(self) -> int:
        return MAX_CHARS_IF_FORCED if self._forced else min(_MAX_CHARS, self._query.size * LONG_CHARS)

    @property
    def _max_bytes(self) -> int:
        return min(_BYTES_PER_CHAR * self._max_chars, MAX_CHARS_IF_FORCED) + self._query.size * _BYTES_PER_HIT


def values_of(hit: Object, part: str, names: Sequence[str] | None = None) -> dict[str, list[str]]:
    """A hit's `fields`, `highlight` or `_source`, flat. Values in the inner hits take the place of the hit's own."""
    found: dict[str, list[str]] = {}
    _gather(hit.get(part, {}), "", found)
    if "inner_hits" in hit:
        inner: dict[str, list[str]] = {}
        for _, result in sorted(hit["inner_hits"].items()):
            for one in result.get("hits", {}).get("hits", ()):
                for name, values in values_of(one, part).items():
                    inner.setdefault(name, []).extend(values)
        found |= inner
    return found if names is None else {name: found[name] for name in names if name in found}


def _gather(by_name: Json, prefix: str, found: dict[str, list[str]]) -> None:
    for name, values in by_name.items():
        for value in values if isinstance(values, list) else (values,):
            if isinstance(value, str):
                found.setdefault(prefix + name, []).append(value)
            elif isinstance(value, dict):  # in `fields` too, Elasticsearch groups those of a nested document
                _gather(value, f"{prefix}{name}.", found)


def _steps(ids: Sequence[HitId], size: int) -> Iterator[Sequence[HitId]]:
    """A sample first, and then the others, `size` at a time."""
    sample = {ids[(len(ids) - 1) * part // (_SAMPLE - 1)]: None for part in range(_SAMPLE) if ids}
    others = [hit for hit in ids if hit not in sample]
    if sample:
        yield list(sample)
    for start in range(0, len(others), max(1, size)):
        yield others[start : start + size]
