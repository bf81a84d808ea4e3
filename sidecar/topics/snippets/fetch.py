"""Fetches a window as the caller, and gets each hit's passages in the cheapest way that finds its matches."""

import threading
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, partial

from cachetools import LRUCache

from sidecar import metrics
from sidecar.outcome import HitId, Trouble
from sidecar.proxy.call import Call
from sidecar.proxy.upstream import Upstream
from sidecar.search import joins
from sidecar.search.text import Text
from sidecar.search.window import Window
from sidecar.settings import Settings
from sidecar.topics import fields
from sidecar.topics.calls.lookups import Lookups
from sidecar.topics.calls.own_calls import Oversized
from sidecar.topics.calls.window_query import Forms, NoSource, WindowQuery
from sidecar.topics.hits import Fetched, Way
from sidecar.topics.snippets import highlights
from sidecar.topics.snippets.matches import Matcher
from sidecar.topics.snippets.passages import Cutter, Passages, as_hit
from sidecar.topics.snippets.source_text import Reader, Sizes, values_of

_FEW = 0.1  # of the hits. More than this with no match found are worth another search
_HIGHLIGHT_BYTES = 40_000  # for a hit

ByHit = Mapping[HitId, Mapping[str, Passages]]


class Fetcher:
    def __init__(self, upstream: Upstream) -> None:
        self.lookups = Lookups(upstream)
        self._upstream = upstream
        self._forms = Forms()
        self._sizes = Sizes()
        self._widened: LRUCache[int, bool] = LRUCache(1024)
        self._lock = threading.Lock()

    def fetch(self, call: Call, window: Window, indices: Sequence[str], settings: Settings, deadline: float) -> Fetched:
        if window.side_effect:
            raise Trouble("skipped", window.side_effect)
        types = self.lookups.types(call, window, indices, deadline)
        text = window.text.given(lambda name: fields.is_text(name, types))
        query = WindowQuery(self._upstream, self._forms, call, window, indices, settings, deadline)
        reader = Reader(query, self._sizes, indices, text.clauses, forced=settings.snippets == "source")
        snippets = _Snippets(query, reader, text, types, settings)

        names = fields.choose(types, settings.fields, text.fields)
        everything = partial(fields.choose, types, settings.fields, ["*"])
        key = hash((tuple(indices), tuple(names)))
        with self._lock:
            was_widened = self._widened.get(key, False)
        read = snippets.read(names, everything() if was_widened else ())
        # A field that is only the target of `copy_to` has no text of its own. Its text is in the others.
        lacks_text = read.lacks_a_field and len(read.unmatched) > _FEW * len(read.passages)
        if widens := lacks_text and everything() != names:
            read = replace(snippets.read(everything()), lacks_a_field=True)
        if read.passages:
            with self._lock:
                self._widened[key] = widens
        read = snippets.complete(read)
        metrics.SNIPPETS.labels("both" if read.way == "source" and read.why else read.way).inc()
        return Fetched(
            list(read.passages),
            [as_hit(one) for one in read.passages.values()],
            read.gap or snippets.unread(read, names),
            words=text.words if window.options.query is None else window.options.query,
            fields=read.names,
            way=read.way,
            why=read.why,
        )


@dataclass(frozen=True)
class _Read:
    names: Sequence[str]
    passages: ByHit
    gap: str | None
    lacks_a_field: bool  # no hit has text in one of the fields
    way: Way = "source"
    why: str | None = None

    @cached_property
    def unmatched(self) -> list[HitId]:
        """The hits in which no match was found, and which may have one in text that was left out."""
        return [
            hit
            for hit, read in self.passages.items()
            if not any(field.has_match for field in read.values())
            and (self.lacks_a_field or not read or not all(field.is_all for field in read.values()))
        ]


@dataclass(frozen=True)
class _Snippets:
    """The two ways to one window's passages."""

    query: WindowQuery
    reader: Reader
    text: Text
    types: fields.Types
    settings: Settings

    def read(self, names: Sequence[str], likely_next: Sequence[str] = ()) -> _Read:
        if self.settings.snippets == "highlighter":
            return self._highlighted(names, None, "the setting `snippets` says so")
        if any("*" in name for name in names):
            return self._highlighted(names, None, "the caller may not see which fields are text")
        try:
            documents = self.reader.read(names, likely_next)
        except NoSource:
            return self._highlighted(names, None, "the cluster cannot give the fields from `_source`")
        if documents.is_long:
            plain = not documents.values or highlights.need_plain(documents.values.values())
            read = self._highlighted(names, documents.ids, "the documents are long", plain=plain)
            return replace(read, gap=documents.gap or read.gap)
        cutter = Cutter(
            Matcher(self.text.words),
            is_phrase=all(clause.is_phrase for clause in self.text.clauses),
            nested={name for name in self._sources(names) if fields.is_nested(name, self.types)},
            reach=self.settings.highlight_chars if "highlight_chars" in self.settings.model_fields_set else None,
        )
        source_of = {name: fields.source_of(name, self.types) for name in names}
        passages = {
            hit: cutter.cut({source_of[name]: values for name, values in documents.values[hit].items()})
            for hit in documents.ids
        }
        return _Read(names, passages, documents.gap, self._lacks_a_field(names, passages))

    def complete(self, read: _Read) -> _Read:
        """Only the index knows its synonyms, and what a fuzzy word stands for. It is asked about the hits we missed."""
        missed = read.unmatched
        if (
            read.way != "source"
            or self.settings.snippets == "source"
            or len(missed) <= _FEW * len(read.passages)
            or not all(clause.query for clause in self.text.clauses)
            or not self._reads_a_searched_field(read)
        ):
            return read
        more = self._highlighted(read.names, missed, None)
        found = {hit: one for hit, one in more.passages.items() if any(field.has_match for field in one.values())}
        merged = {hit: {**one, **found.get(hit, {})} for hit, one in read.passages.items()}
        why = f"{len(missed)} hits do not hold the query's words as they are written"
        return replace(read, passages=merged, gap=read.gap or more.gap, why=why)

    def unread(self, read: _Read, names: Sequence[str]) -> str | None:
        """Why the passages are not those that matched, if that is so for most hits."""
        missed, searched = len(read.unmatched), fields.searched(self.types, self.text.fields)
        if not self.text.is_in_every_hit or 2 * missed <= len(read.passages) or not any(read.passages.values()):
            return None
        sources = self._sources(names)
        left_out = [name for name in searched if fields.source_of(name, self.types) not in sources]
        has_too_many = not self.settings.fields and any(fields.is_text(name, self.types) for name in left_out)
        # A hit may have matched in a keyword, or in a field that the settings leave out. Then its start is right.
        if not searched or (left_out and not has_too_many):
            return None
        causes = {
            f"in a field beyond the {fields.MAX_FIELDS} that are read": has_too_many,
            "past `highlight_chars` or the index's own limit for highlighting": read.way == "highlighter",
            "in a field that is neither in `_source` nor stored": read.lacks_a_field,
        }
        where = ", or ".join(cause for cause, is_possible in causes.items() if is_possible)
        cause = f"it may lie {where}" if where else "the query's words were not found in their text"
        return f"the passage that matched could not be read in {missed} of {len(read.passages)} hits: {cause}"

    def _highlighted(
        self, names: Sequence[str], ids: Sequence[HitId] | None, why: str | None, *, plain: bool = False
    ) -> _Read:
        """Of these hits, or of the whole window."""
        sources = self._sources(names)
        searched = [name for name in fields.searched(self.types, self.text.fields) if fields.is_text(name, self.types)]
        asked = {
            name: source
            for name in (*names, *searched[: 2 * fields.MAX_FIELDS])
            if (source := fields.source_of(name, self.types)) in sources
        }
        request = {"highlight": highlights.request(asked, self.text.clauses, plain=plain)}
        inner = joins.with_inner_hits(joins.around(self.text.clauses), request)
        gap = None
        if inner and ids is None:
            ids, gap = list(self.reader.hits().hits), self.reader.hits().gap
        limit = max(self.query.size, 100) * _HIGHLIGHT_BYTES
        try:
            page = self.query.top(request, limit) if ids is None else self.query.some(ids, request, inner, limit)
        except Oversized:
            if plain:
                raise
            return self._highlighted(names, None if gap else ids, why, plain=True)
        passages = {
            hit: highlights.read(values_of(page.hits.get(hit, {}), "highlight"), asked)
            for hit in (page.hits if ids is None else ids)
        }
        return _Read(names, passages, gap or page.gap, self._lacks_a_field(names, passages), "highlighter", why)

    def _sources(self, names: Sequence[str]) -> list[str]:
        return list(dict.fromkeys(fields.source_of(name, self.types) for name in names))

    def _lacks_a_field(self, names: Sequence[str], passages: ByHit) -> bool:
        with_text = {name for one in passages.values() for name in one}
        return not with_text or any(name not in with_text and "*" not in name for name in self._sources(names))

    def _reads_a_searched_field(self, read: _Read) -> bool:
        searched = self._sources(fields.searched(self.types, self.text.fields))
        return (read.lacks_a_field and bool(searched)) or not set(searched).isdisjoint(self._sources(read.names))
