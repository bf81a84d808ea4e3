"""Gathers the keys that rose into events, and gives each event one of them as its name."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

from sidecar.topics.large_sample.luck import Rise

_INSIDE = 0.5  # one set of documents lies inside another that has this share of it
_DIGESTS = 2  # documents that may tell of two events, which have nothing else in common
_MOST_TIMES_LARGER = 4  # a key for the whole of an event holds at most so many times the documents of a part
_NEARLY_AS_SURE = 0.6  # of an event's best evidence, for a key to name it
_NEARLY_AS_GOOD = 0.85  # of a name's documents and of its score, for a fuller name to take its place
_GENERAL = 0.25  # a key that this share of the matches hold may be no one event,
_SHARPER = 3  # so it does not explain one that rose so many times more

# How many times over a key's share rose. The less it rose, the better a name it must be: the words of a genre, such
# as "steady" in market reports, come and go with the mix of the news.
_STEEP, _NEW = 4, 10
_LEAST_SCORE, _LEAST_SCORE_IF_STEEP = 0.4, 0.3


@dataclass
class _Event:
    rises: list[Rise]  # the first has the most evidence
    documents: frozenset[int]  # in the sample

    def share_of(self, rise: Rise) -> float:
        return len(rise.holders & self.documents) / max(1, len(rise.holders))

    def explains(self, rise: Rise) -> bool:
        """Whether the key only rose along with the event, as "aftershocks" does with "earthquake"."""
        first, share = self.rises[0], self.share_of(rise)
        if first.count > _GENERAL * first.size and rise.ratio >= _SHARPER * first.ratio:
            return False  # "error" may double while a new kind of error is the news
        by_chance = max(0.1 + 2 * first.count / first.size, _DIGESTS / max(1, len(rise.holders)))
        is_lifted = share > by_chance and rise.ratio <= first.ratio and not rise.without(share).is_real
        return share >= _INSIDE or is_lifted

    def is_part_of(self, rise: Rise) -> bool:
        """Whether the key stands for more of the same event, as "strike" does beside "pickets"."""
        is_inside = len(rise.holders & self.documents) > _INSIDE * len(self.documents)
        is_in_proportion = len(rise.holders) <= _MOST_TIMES_LARGER * len(self.documents)
        is_general = rise.count > _GENERAL * rise.size and self.rises[0].ratio >= _SHARPER * rise.ratio
        is_nearly_as_sure = rise.evidence >= _NEARLY_AS_SURE * self.rises[0].evidence
        return is_inside and is_in_proportion and is_nearly_as_sure and not is_general

    @property
    def name(self) -> Rise | None:
        """A good name that holds much of the event. A person whom a few reports quote must not take its place."""

        def worth(rise: Rise) -> float:
            return rise.score * math.sqrt(rise.evidence * max(1, len(rise.holders)))

        fewest = self.rises[0].count / _MOST_TIMES_LARGER
        is_routine = 2 * sum(one.is_routine for one in self.rises) > len(self.rises)
        usable = [one for one in self.rises if one.count >= fewest and _can_name(one, is_routine or one.is_routine)]
        sure = [one for one in usable if one.evidence >= _NEARLY_AS_SURE**2 * self.rises[0].evidence]
        if not sure:
            return None
        surest = max(one.evidence for one in list(filter(_reads_well, sure)) or sure)
        best = max((one for one in usable if one.evidence >= _NEARLY_AS_SURE * surest), key=worth)
        return max((one for one in usable if _is_fuller(one, best)), key=worth, default=best)


def names(rises: Sequence[Rise]) -> list[str]:
    """A key for each event that has a name worth showing."""
    ranked = sorted(rises, key=lambda one: -one.evidence)
    chosen = [event.name for event in _gathered(ranked)]
    return [name.key for name in chosen if name]


def with_the_rest(keys: Sequence[str], rises: Sequence[Rise]) -> list[str]:
    """The keys, and then others that hold other documents. Those may rise in a part of the matches."""
    chosen = [one for one in rises if one.key in keys]
    for rise in sorted(rises, key=lambda one: -one.score * one.count):
        if rise.is_real or rise.score < _LEAST_SCORE_IF_STEEP:
            continue
        if not any(_hold_the_same(rise, one) for one in chosen):
            chosen.append(rise)
    return list(dict.fromkeys([*keys, *(one.key for one in chosen)]))


def _gathered(ranked: Sequence[Rise]) -> list[_Event]:
    """The events of keys that come surest first. A key that may be luck begins none, but can be the name of one."""
    events: list[_Event] = []
    for rise in ranked:
        parts = [event for event in events if rise.is_real and event.is_part_of(rise)]
        explaining = [event for event in events if event.explains(rise)]
        if parts:
            members = [one for part in parts for one in part.rises]
            whole = _Event([*members, rise], rise.holders.union(*(part.documents for part in parts)))
            events = [whole if event is parts[0] else event for event in events if event not in parts[1:]]
        elif explaining:
            nearest = max(explaining, key=lambda event: event.share_of(rise))
            if nearest.share_of(rise) >= _INSIDE and (rise.is_real or rise.is_steep):
                nearest.rises.append(rise)
                nearest.documents |= rise.holders
        elif rise.is_real:
            events.append(_Event([rise], rise.holders))
    return events


def _hold_the_same(rise: Rise, other: Rise) -> bool:
    smaller, larger = sorted((len(rise.holders), len(other.holders)))
    return len(rise.holders & other.holders) > _INSIDE * smaller and larger <= _MOST_TIMES_LARGER * smaller


def _is_fuller(rise: Rise, name: Rise) -> bool:
    """Whether the key is the name with the words that nearly always go with it, as "battery fire" may be of "fire"."""
    is_longer = set(name.key.casefold().split()) < set(rise.key.casefold().split())
    return is_longer and rise.count >= _NEARLY_AS_GOOD * name.count and rise.score >= _NEARLY_AS_GOOD * name.score


def _reads_well(rise: Rise) -> bool:
    return rise.score >= (_LEAST_SCORE_IF_STEEP if rise.best_ratio >= _STEEP else _LEAST_SCORE)


def _can_name(rise: Rise, is_routine: bool) -> bool:
    """A word that is all but new is itself the news, however poor a name.

    Routine reports repeat their formulas, such as "quarterly dividend". They need a proper name, or something new.
    """
    is_new, reads_well = rise.best_ratio >= _NEW, _reads_well(rise)
    if not is_routine:
        return is_new or reads_well
    is_one_word = " " not in rise.key
    return (reads_well and rise.key.istitle()) or (is_new and rise.is_real and (reads_well or is_one_word))
