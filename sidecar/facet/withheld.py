"""`_topics` for a caller who gets no topics, but has selected some."""

from collections.abc import Set
from dataclasses import dataclass, replace
from typing import Self

from sidecar.facet.queries import for_hits
from sidecar.facet.source import Source
from sidecar.facet.values import TopHits
from sidecar.outcome import Outcome, WindowTopics
from sidecar.search.selection import Selection
from sidecar.wire.jsontext import Object


@dataclass(frozen=True)
class OnlySelected:
    """The selection needed the window's topics, but a facet shows only the keys that the request itself names."""

    outcome: Outcome  # says why the others are not shown
    found: TopHits
    ticked: Set[str]
    listed: tuple[str, ...] = ()  # by a facet's `include`

    @property
    def for_the_topics_key(self) -> Outcome:
        shown = (self.found.filtered or self.found.outcome).top
        selected = [replace(topic, topics=()) for topic in shown.topics if topic.label in self.ticked]
        return replace(self.outcome, top=WindowTopics(shown.hits, selected))

    def drawn_from(self, source: Source) -> Self:
        return replace(self, listed=source.listed or ())

    def select(self, chosen: Selection) -> Object:
        return self.found.select(chosen)

    def buckets(self, missing: str | None) -> dict[str, Object]:
        top = self.found.outcome.top
        return {key: for_hits(top.select([key])) for key in (*sorted(self.ticked), *self.listed)}

    def shows(self, key: str, count: int) -> bool:
        return count > 0
