"""Gets each hit's passages in the cheapest way that finds its matches: from `_source`, or from the highlighter."""

from collections import defaultdict
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, partial

from sidecar.config.settings import Settings
from sidecar.outcome import HitId
from sidecar.search import joins
from sidecar.search.text import Text
from sidecar.topics import fields, process
from sidecar.topics.calls.own_calls import Oversized, Rejected
from sidecar.topics.calls.window_query import NoSource, WindowQuery
from sidecar.topics.hits import Way
from sidecar.topics.snippets import highlights
from sidecar.topics.snippets.matches import Fit, Matcher
from sidecar.topics.snippets.passages import Cutter, Passages, Values
from sidecar.topics.snippets.source_text import MAX_CHARS_IF_FORCED, Documents, SourceReader, values_of
from sidecar.wire.jsontext import Object

_FEW = 0.1  # of the hits. More than this with no match found are worth another search
_HIGHLIGHT_BYTES = 40_000  # for a hit
_SHORT_CHARS = 2000  # for a hit. With no words to find, to cut so few costs less than to send them to another process

ByHit = Mapping[HitId, Mapping[str, Passages]]


@dataclass(frozen=True)
class Snippets:
    names: Sequence[str]  # of the fields that were read
    passages: ByHit
    gap: str | None  # why hits may be missing
    lacks_a_field: bool  # in some index, no hit has text in one of the fields
    way: Way = "source"
    why: str | None = None  # why the highlighter was needed

    @cached_property
    def fits(self) -> dict[HitId, Fit]:
        return {hit: _fit(read) for hit, read in self.passages.items()}

    @cached_property
    def doubtful(self) -> dict[HitId, Fit]:
        """The hits in which no whole word of the query was found, and whose match may be in text that was left out."""
        return {
            hit: fit
            for hit, read in self.passages.items()
            if (fit := self.fits[hit]) < Fit.WORD
            and (self.lacks_a_field or not read or not all(field.is_all for field in read.values()))
        }

    @cached_property
    def unmatched(self) -> int:
        """How many of those show no sign of a match. A short word is a sign only if other hits hold the long ones."""
        has_long_words = any(fit >= Fit.PART for fit in self.fits.values())
        least = Fit.SHORT_WORD if has_long_words else Fit.PART
        return sum(fit < least for fit in self.doubtful.values())

    @property
    def has_many_unmatched(self) -> bool:
        return self.unmatched > _FEW * len(self.passages)


@dataclass(frozen=True)
class SnippetReader:
    """For one window."""

    query: WindowQuery
    source: SourceReader
    text: Text
    types: fields.Types
    settings: Settings
    opening: int
    choice: fields.FieldChoice

    def read(self, names: Sequence[str], likely_next: Sequence[str] = ()) -> Snippets:
        """`likely_next` are fields that a second call may want."""
        if self.settings.snippets == "highlighter":
            return self._highlighted(names, None, "the setting `snippets` says so")
        if any(map(self._is_pattern, names)):
            return self._highlighted(names, None, "the caller may not see which fields are text")
        try:
            documents = self.source.read(names, likely_next)
        except NoSource:
            return self._highlighted(names, None, "the cluster cannot give the fields from `_source`")
        own = [
            name for name in self.source.maybe_not_multi_fields if any(name in one for one in documents.values.values())
        ]
        if not own:
            return self._of_documents(documents, names)
        reader = replace(self, types=fields.with_own_source(self.types, own))
        return reader._of_documents(documents, list(dict.fromkeys([*names, *own])))

    def _of_documents(self, documents: Documents, names: Sequence[str]) -> Snippets:
        if documents.is_long:
            plain = not documents.values or highlights.need_plain(documents.values.values())
            snippets = self._highlighted(names, documents.ids, "the documents are long", plain=plain)
            return replace(snippets, gap=documents.gap or snippets.gap)
        cutter_for = partial(
            Cutter,
            is_phrase=all(clause.is_phrase for clause in self.text.clauses),
            nested={name for name in self._sources(names) if fields.nested_path(self.types, name)},
            reach=self.settings.highlight_chars if "highlight_chars" in self.settings.model_fields_set else None,
            opening=self.opening,
        )
        source_of = {name: fields.source_of(name, self.types) for name in names}
        by_source = [
            {source_of[name]: values for name, values in documents.values[hit].items()} for hit in documents.ids
        ]
        task = partial(_cut, cutter_for, self.text.words, by_source)
        is_trivial = not self.text.words and documents.chars <= _SHORT_CHARS * len(documents.ids)
        cut = task() if is_trivial else process.run(task, start_by=self.query.deadline)
        passages = dict(zip(documents.ids, cut, strict=True))
        return Snippets(names, passages, documents.gap, self._lacks_a_field(names, passages))

    def highlight_the_missed(self, snippets: Snippets) -> Snippets:
        """Only the index knows its synonyms, and what a fuzzy word stands for. So it is asked where we found little."""
        if (
            snippets.way != "source"
            or self.settings.snippets == "source"
            or not snippets.has_many_unmatched
            or not all(clause.query for clause in self.text.clauses)
            or not self._reads_a_searched_field(snippets)
        ):
            return snippets
        try:
            more = self._highlighted(snippets.names, list(snippets.doubtful), None)
        except Rejected as error:
            if error.cluster_status not in (400, 500):  # such as a kind of field that it cannot highlight
                raise
            return snippets
        merged = dict(snippets.passages)
        for hit, read in more.passages.items():
            if _fit(read):
                merged[hit] = {**merged[hit], **read}
        why = f"{len(snippets.doubtful)} hits do not hold the query's words as they are written"
        return replace(snippets, passages=merged, gap=snippets.gap or more.gap, why=why)

    def why_unread(self, snippets: Snippets, names: Sequence[str]) -> str | None:
        """Why the passages are not those that matched, if that is so for most hits. `names` were to be read."""
        hits = len(snippets.passages)
        missed = [hit for hit, fit in snippets.fits.items() if fit <= Fit.STOP_WORD]
        if not self.text.is_in_every_hit or 2 * len(missed) <= hits or not any(snippets.passages.values()):
            return None
        sources, searched = self._sources(names), fields.searched(self.types, self.text.fields)
        left_out = [name for name in searched if fields.source_of(name, self.types) not in sources]
        is_at_the_limit = not self.settings.fields and len(names) >= fields.MAX_FIELDS
        has_too_many = is_at_the_limit and any(fields.is_text(name, self.types) for name in left_out)
        if not has_too_many:
            missed = [hit for hit in missed if hit in snippets.doubtful]
            # A hit may have matched in a keyword, or in a field that the settings leave out. Then its start is right.
            if left_out or not searched or 2 * len(missed) <= hits:
                return None
        causes = {
            f"in a field beyond the {fields.MAX_FIELDS} that are read": has_too_many,
            "past `highlight_chars` or the index's own limit for highlighting": snippets.way == "highlighter",
            "in a field that is neither in `_source` nor stored": snippets.lacks_a_field,
        }
        where = ", or ".join(cause for cause, is_possible in causes.items() if is_possible)
        cause = f"it may lie {where}" if where else "the query's words were not found in their text"
        return f"the passage that matched could not be read in {len(missed)} of {hits} hits: {cause}"

    def _highlighted(
        self, names: Sequence[str], ids: Sequence[HitId] | None, why: str | None, *, plain: bool = False
    ) -> Snippets:
        """The highlighter's passages of these hits, or of the whole window if there are no `ids`."""
        sources = self._sources(names)
        searched = [name for name in fields.searched(self.types, self.text.fields) if fields.is_text(name, self.types)]
        asked = {
            name: source
            for name in (*names, *searched[: 2 * fields.MAX_FIELDS])
            if (source := fields.source_of(name, self.types)) in sources
        }
        request = {"highlight": highlights.request(asked, self.text.clauses, plain=plain, opening=self.opening)}
        inner = joins.with_inner_hits(joins.around(self.text.clauses, partial(fields.nested_path, self.types)), request)
        gap = None
        if inner and ids is None:
            ids, gap = list(self.source.hits().hits), self.source.hits().gap
        limit = max(self.query.size, 100) * _HIGHLIGHT_BYTES
        if to_check := {source for name, source in asked.items() if self.choice.may_copy_a_hidden_field(name)}:
            shown = {"includes": sorted(to_check), "excludes": list(self.choice.source_filter.excludes)}
            request, limit = {**request, "_source": shown}, limit + MAX_CHARS_IF_FORCED
        try:
            page = self.query.top(request, limit) if ids is None else self.query.some(ids, request, inner, limit)
        except Oversized:
            if plain:
                raise
            return self._highlighted(names, None if gap else ids, why, plain=True)
        passages = {
            hit: highlights.read(self._highlights_of(page.hits.get(hit, {}), asked), asked)
            for hit in (page.hits if ids is None else ids)
        }
        return Snippets(names, passages, gap or page.gap, self._lacks_a_field(names, passages), "highlighter", why)

    def _highlights_of(self, hit: Object, asked: Collection[str]) -> Values:
        """The hit's highlights, without those of fields that must not be read.

        A pattern can bring such a field, and an alias or a `copy_to` target can repeat its text.
        """
        source, kept = values_of(hit, "_source"), {}
        for name, fragments in values_of(hit, "highlight").items():
            if self.choice.may_copy_a_hidden_field(name):
                own = source.get(name) or source.get(name.rpartition(".")[0], [])  # the second for a multi-field
                fragments = highlights.found_in(own, fragments)
            if fragments and (name in asked or not self.choice.is_hidden(name)):
                kept[name] = fragments
        return kept

    def _sources(self, names: Sequence[str]) -> list[str]:
        return list(dict.fromkeys(fields.source_of(name, self.types) for name in names))

    def _is_pattern(self, name: str) -> bool:
        return "*" in name and name not in self.types

    def _lacks_a_field(self, names: Sequence[str], passages: ByHit) -> bool:
        with_text: dict[str | None, set[str]] = defaultdict(set)
        for hit, read in passages.items():
            with_text[hit.index].update(read)
        wanted = {name for name in self._sources(names) if not self._is_pattern(name)}
        return any(not found or not wanted <= found for found in with_text.values())

    def _reads_a_searched_field(self, snippets: Snippets) -> bool:
        searched = set(self._sources(fields.searched(self.types, self.text.fields)))
        return bool(searched if snippets.lacks_a_field else searched.intersection(self._sources(snippets.names)))


def _cut(cutter_for: Callable[[Matcher], Cutter], words: str, hits: Sequence[Values]) -> list[dict[str, Passages]]:
    """Each hit's passages. It makes its own matcher, whose stemmer cannot be sent to the clustering process."""
    return list(map(cutter_for(Matcher(words)).cut, hits))


def _fit(read: Mapping[str, Passages]) -> Fit:
    return max([field.fit for field in read.values()] or [Fit.NONE])
