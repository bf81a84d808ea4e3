"""What each virtual field holds in one search. The two fields differ here, and share the rest of their path."""

from collections.abc import Mapping, Sequence, Set
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Protocol, Self

from sidecar.facet.queries import Phrases, for_hits
from sidecar.facet.source import Source
from sidecar.outcome import HitId, Outcome
from sidecar.search.selection import Selection
from sidecar.wire.jsontext import Object


class FieldValues(Protocol):
    @property
    def outcome(self) -> Outcome: ...

    @property
    def ticked(self) -> Set[str]:
        """The keys that `size` and `min_doc_count` do not cut."""

    def drawn_from(self, source: Source) -> Self:
        """The values as one facet sees them."""

    def select(self, chosen: Selection) -> Object:
        """The query that takes a clause's place."""

    def buckets(self, missing: str | None) -> dict[str, Object]:
        """Each key to count, and the query for its documents."""

    def shows(self, key: str, count: int) -> bool:
        """Whether a key may be a bucket, now that the cluster has counted it."""


ByField = Mapping[str, FieldValues]


@dataclass(frozen=True)
class TopHits:
    """`_topics`: a hit of the window has the labels of its topics."""

    outcome: Outcome
    filtered: Outcome | None = None  # of the hits that `post_filter` keeps, which the `topics` key shows
    ticked = frozenset[str]()

    def drawn_from(self, source: Source) -> Self:
        return self

    def select(self, chosen: Selection) -> Object:
        if chosen.keys is None or not (self.filtered and self.filtered.is_usable):
            return for_hits(self.outcome.top.select(chosen.keys, ignore_case=chosen.ignore_case), chosen.name)
        # A facet's bucket must keep its count. Any other key can only have come from the `topics` key.
        fold = str.casefold if chosen.ignore_case else str
        in_a_facet = {fold(topic.label) for topic in self.outcome.top.topics}
        hits: list[HitId] = []
        for key in chosen.keys:
            offered_by = self.outcome if fold(key) in in_a_facet else self.filtered
            hits += offered_by.top.select([key], ignore_case=chosen.ignore_case)
        return for_hits(dict.fromkeys(hits), chosen.name)

    def buckets(self, missing: str | None) -> dict[str, Object]:
        outcome = self.outcome
        queries = {topic.label: for_hits(outcome.top.ids(topic.members)) for topic in outcome.top.topics}
        if missing is not None and outcome.is_usable:
            rest = {"bool": {"must_not": for_hits(outcome.top.ids(outcome.top.in_some_topic()))}}
            queries[missing] = {"bool": {"should": [queries[missing], rest]}} if missing in queries else rest
        return queries

    def shows(self, key: str, count: int) -> bool:
        return True


@dataclass(frozen=True)
class AllMatches:
    """`_topics.all`: a document has every phrase that its text holds."""

    outcome: Outcome  # the keys to offer, or why there are none. Of several sources, the worst
    phrases: Phrases | None  # None if the fields to search are unknown
    selections: Sequence[Selection] = ()
    has_other_facets: bool = False  # known before the reply is
    in_other_facets: Set[str] = frozenset()  # casefolded
    by_source: Mapping[bytes, Outcome] = field(default_factory=dict)
    listed: Sequence[str] = ()  # by a facet's `include`

    def drawn_from(self, source: Source) -> Self:
        # That a brand rose is news, even beside the facet of brands.
        hidden = frozenset() if source.contrast else self.in_other_facets
        outcome = self.by_source.get(source.key, self.outcome)
        return replace(self, outcome=outcome, listed=source.listed or (), in_other_facets=hidden)

    @cached_property
    def ticked(self) -> Set[str]:
        return {key for chosen in self.selections for key in self._keys_of(chosen)}

    @property
    def needs_a_second_join(self) -> bool:
        """Whether a selection would be a `nested` query inside another's scope, where it matches nothing."""
        has_nested_text = self.phrases is not None and any(group.nested_path for group in self.phrases.groups)
        return has_nested_text and any(chosen.is_in_nested_scope for chosen in self.selections)

    @cached_property
    def ranks(self) -> Mapping[str, int]:
        return {key: rank for rank, key in enumerate(self.outcome.keys.offered)}

    def select(self, chosen: Selection) -> Object:
        # Without fields the search is refused. It may still be sent, to learn whether the cluster has its own error.
        if self.phrases is None:
            return for_hits(())
        if chosen.keys is None:
            return self.phrases.for_any_key(chosen.name)
        return self.phrases.for_keys(self._keys_of(chosen), chosen.name)

    def buckets(self, missing: str | None) -> dict[str, Object]:
        if self.phrases is None:
            return {}
        # In another case a phrase is still the same key, but a name of the vocabulary means something else.
        names = self.phrases.vocabulary
        folded = {key.casefold() for key in self.ticked if key not in names}
        offered = [key for key in self.outcome.keys.offered if key in names or key.casefold() not in folded]
        return {key: self.phrases.for_keys([key]) for key in (*sorted(self.ticked), *self.listed, *offered)}

    def shows(self, key: str, count: int) -> bool:
        # A remembered key may come from documents that are gone, or that the caller may no longer read.
        is_fresh = count > 0 and (key in self.ticked or key.casefold() not in self.in_other_facets)
        return is_fresh or key in self.listed

    def _keys_of(self, chosen: Selection) -> list[str]:
        names = self.phrases.vocabulary if self.phrases and chosen.ignore_case else None
        return [(names and names.name_like(key)) or key for key in chosen.keys or ()]
