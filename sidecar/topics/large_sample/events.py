"""Gathers the keys that rose into events, and gives each event one of them as its name."""

from collections.abc import Sequence
from dataclasses import dataclass

from sidecar.topics.large_sample.rises import Rise

_SAME = 0.5  # a key belongs to an event that holds this share of its documents,
_SMALLER, _SHARPER = 2, 3  # unless it is so many times smaller than a broad key, and rose so many times more
_BROAD = 4  # a key that rose less than this many times over is no one event
_DIGESTS = 2  # documents
_LEAST_SCORE = 0.3  # of a name,
_NEW = 10  # unless its key rose so many times over: then the word itself is the news


@dataclass
class _Event:
    rises: list[Rise]  # the first has the most evidence
    documents: frozenset[int]  # in the sample

    def share_of(self, rise: Rise) -> float:
        return len(rise.holders & self.documents) / max(1, len(rise.holders))

    def explains(self, rise: Rise) -> bool:
        """Whether the key only rose along with the event.

        So "earthquake" explains "aftershocks". But "error" may double while a new kind of error is the news.
        """
        first, share = self.rises[0], self.share_of(rise)
        is_broad = _ratio(first) < _BROAD
        if is_broad and _SMALLER * rise.count <= first.count and _ratio(rise) >= _SHARPER * _ratio(first):
            return False
        # Two small events share the digests of the day's news, and neither explains the other.
        by_chance = max(0.1 + 2 * first.count / first.size, _DIGESTS / max(1, len(rise.holders)))
        return share >= _SAME or (share > by_chance and not rise.without(share).is_real)

    def add(self, rise: Rise) -> None:
        """A key that mostly holds other documents is neither a name for the event nor a part of it."""
        if self.share_of(rise) >= _SAME:
            self.rises.append(rise)
            if _ratio(rise) >= _BROAD:
                self.documents |= rise.holders

    @property
    def name(self) -> Rise:
        """However good a name, a person whom a few reports quote must not take the place of the whole event."""
        return max(self.rises, key=lambda one: (_can_name(one), one.score**0.5 * one.evidence))


def names(rises: Sequence[Rise]) -> list[str]:
    """A key for each event that has a name worth showing, the surest first."""
    events: list[_Event] = []
    for rise in sorted((one for one in rises if one.is_real), key=lambda one: -one.evidence):
        explaining = [event for event in events if event.explains(rise)]
        if explaining:
            max(explaining, key=lambda event: event.share_of(rise)).add(rise)
        else:
            events.append(_Event([rise], rise.holders))
    return [event.name.key for event in events if _can_name(event.name)]


def with_the_rest(keys: Sequence[str], rises: Sequence[Rise]) -> list[str]:
    """The keys, and then others that hold other documents. Those may rise in a part of the matches."""
    chosen = [one for one in rises if one.key in keys]
    for rise in rises:
        if rise.is_real or rise.score < _LEAST_SCORE:
            continue
        shared = ((len(rise.holders & one.holders), len(rise.holders | one.holders)) for one in chosen)
        if not any(both > _SAME * either for both, either in shared):
            chosen.append(rise)
    return list(dict.fromkeys([*keys, *(one.key for one in chosen)]))


def _can_name(rise: Rise) -> bool:
    return rise.score >= _LEAST_SCORE or _ratio(rise) >= _NEW


def _ratio(rise: Rise) -> float:
    """How many times over the key's share rose. One is added, or a key that the rest lacks would rise without bound."""
    return (rise.count / rise.size) / ((rise.other_count + 1) / rise.other_size)
