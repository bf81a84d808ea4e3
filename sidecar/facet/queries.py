"""The queries that take the place of a key: over ids for `_topics`, and over phrases for `_topics.all`."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from clustering.text import abbreviations
from sidecar.config.vocabulary import Vocabulary
from sidecar.outcome import HitId
from sidecar.wire.jsontext import Json, Object

MOST_CLAUSES = 600  # for keys, of the 1,024 that the cluster allows in a query. The rest are for the caller's own


def for_hits(hits: Iterable[HitId], name: Json = None) -> Object:
    """Match these hits. One `ids` per index stays far below the limit of 1,024 clauses."""
    ids = defaultdict(list)
    for hit in hits:
        ids[hit.index].append(hit.id)
    per_index = [
        {"bool": {"filter": [{"term": {"_index": index}}, {"ids": {"values": values}}]}}
        for index, values in ids.items()
    ]
    return _any_of(per_index, name)


class FieldGroup(NamedTuple):
    """Fields that one query can search together."""

    names: tuple[str, ...]
    nested_path: str | None = None
    indices: tuple[str, ...] = ()  # where the path is nested, if it is not in all of them

    def holding(self, phrase: str) -> Object:
        # Under `lenient`, a field that cannot be searched for a phrase matches nothing and does not fail the search.
        match = {"type": "phrase", "query": phrase, "fields": self.names, "lenient": True}
        return self._from_the_root({"multi_match": match})

    def having_text(self) -> Object:
        return self._from_the_root({"bool": {"should": [{"exists": {"field": name}} for name in self.names]}})

    def _from_the_root(self, query: Object) -> Object:
        if self.nested_path:
            query = {"nested": {"path": self.nested_path, "query": query, "ignore_unmapped": True}}
        return {"bool": {"filter": [{"terms": {"_index": self.indices}}, query]}} if self.indices else query


@dataclass(frozen=True)
class Phrases:
    """What the keys of `_topics.all` mean in one search. Counts and selections both come from here, so they agree."""

    groups: Sequence[FieldGroup]
    vocabulary: Vocabulary

    @property
    def fields(self) -> tuple[str, ...]:
        return tuple(dict.fromkeys(name for group in self.groups for name in group.names))

    def for_keys(self, keys: Iterable[str], name: Json = None) -> Object:
        phrases = dict.fromkeys(phrase for key in keys for phrase in self.of_key(key))
        return _any_of([group.holding(phrase) for phrase in phrases for group in self.groups], name)

    def for_any_key(self, name: Json = None) -> Object:
        """The query for `exists`. Every document with text holds some phrase."""
        return _any_of([group.having_text() for group in self.groups], name)

    def clauses(self, key: str) -> int:
        """About how many the cluster counts for a key, against its limit for one query."""
        return len(self.of_key(key)) * sum(len(group.names) for group in self.groups)

    def of_key(self, key: str) -> Sequence[str]:
        """The phrases that a key selects: those of a vocabulary's name, words and their abbreviation, or the key."""
        return self.vocabulary.get(key) or abbreviations.phrases_of(key)


def _any_of(queries: list[Object], name: Json) -> Object:
    """Inside a filter, so that nothing is added to a score."""
    matches = {"bool": {"should": queries}} if queries else {"match_none": {}}
    return {"bool": {"filter": [matches], **({} if name is None else {"_name": name})}}
