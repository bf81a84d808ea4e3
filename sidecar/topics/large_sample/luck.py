"""Tests whether a key rose by more than luck, given how many phrases had the chance to."""

import math
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

from sidecar.outcome import Counts

_FALSE_ALARMS = 0.02  # the share of quiet periods in which a key may rise
MANY_KINDS = 200  # to allow for, where their true number is unknown or too lenient
_ALL_BUT_NEW = 4  # how many times over such a kind's share rose
_LEAST_RATIO = 1.5  # in a large period, the mix of ordinary subjects alone shifts by more than luck
_HINT = math.log(300)  # evidence that counts only beside other keys'
_SHARED = 0.5  # keys go together if they share this much of the smaller's documents,
_SHARED_OF_LARGER, _FEWEST_SHARED = 0.3, 4  # this much of the larger's, and so many
_MOST_GROUPS, _MOST_IN_A_GROUP = 6, 5
_PHRASES_FOR_A_GROUP = 4  # far fewer groups than phrases have the chance to rise
# How many times larger than the matches the background is. Both were fitted to the luckiest phrase of random weeks.
_EVEN_TIMES, _MOST_TIMES = 26, 200


@dataclass(frozen=True)
class Rise:
    """A key's count in the matches, and in the rest of the background."""

    key: str
    score: float  # how good a name it is, from 0 to 1
    count: float
    size: float
    other_count: float
    other_size: float
    least_evidence: float
    holders: frozenset[int] = frozenset()  # in the sample
    is_routine: bool = False  # its documents are mostly figures, as prices and results are
    group_ratio: float = 0.0  # if it rose beyond luck only in a group of keys, the `ratio` of that group

    @cached_property
    def evidence(self) -> float:
        """Minus the logarithm of the chance of so high a count, if the matches were drawn at random. 0 if it fell."""
        if self.count * self.other_size <= self.other_count * self.size:
            return 0.0
        return -_log_tail(self.count, self.size, self.other_count, self.other_size)

    @property
    def is_real(self) -> bool:
        return self.group_ratio > 0 or (self.is_steep and self.evidence >= self.least_evidence)

    @property
    def ratio(self) -> float:
        """How many times over the key's share rose. One is added, or a new key would rise without bound."""
        return (self.count * self.other_size) / ((self.other_count + 1) * max(1, self.size))

    @property
    def best_ratio(self) -> float:
        """Its own, or that of the group in which it rose."""
        return max(self.ratio, self.group_ratio)

    @property
    def is_steep(self) -> bool:
        least_count = self.count - math.sqrt(self.count)
        return least_count * self.other_size >= _LEAST_RATIO * self.other_count * self.size

    def without(self, share: float) -> Self:
        """What is left of the rise without this share of its documents."""
        gone = share * self.count
        return replace(self, count=self.count - gone, size=self.size - gone, group_ratio=0.0)


@dataclass(frozen=True)
class Test:
    """Compares the matches with the background's other documents."""

    matches: int
    background: int
    shared: int  # matches that are in the background too
    phrases_tried: float

    def rise(self, key: str, score: float, count: int, bg_count: int) -> Rise:
        # If the background has nothing but matches, there is no rest to compare with, so the whole of it serves.
        inside = self.shared / self.matches if self.matches and self.shared < self.background else 0.0
        other_size = self.background - inside * self.matches
        other_count = min(max(bg_count - inside * count, 0), other_size)
        least_evidence = math.log(self.phrases_tried / _FALSE_ALARMS)
        return Rise(key, score, count, self.matches, other_count, other_size, least_evidence)

    def rises(self, scores: Mapping[str, float], matches: Counts, background: Counts) -> list[Rise]:
        """Those of the counted keys that have matches."""
        held = [(key, count) for key, count in matches.counts.items() if count]
        return [self.rise(key, scores[key], count, background.counts[key]) for key, count in held]


def testable(phrases: float, matches: int, others: int) -> float:
    """The number of phrases to allow for, if the matches' vocabulary is that of so many `phrases`.

    A phrase that even at its luckiest could not pass the test adds no risk (Tarone, 1990). Where the matches are a
    third of all documents, a phrase needs ten of them to pass, and few have so many. Among a fiftieth, it needs three.
    """
    times = (matches + others) / max(1, matches)
    return phrases * min(max(1, times), _MOST_TIMES) / _EVEN_TIMES


def testable_kinds(sizes: Iterable[float], matches: int, others: int) -> int:
    """The number of a log's kinds to allow for. `sizes` are their lines in the matches and the others together.

    As in `testable`, a kind counts only if it would pass with all its lines among the matches.
    """
    evidence_of_a_line = math.log(max(1, (matches + others) / max(1, matches)))
    most_evidence = sorted((size * evidence_of_a_line for size in sizes), reverse=True)
    passing = sum(evidence >= math.log(tried / _FALSE_ALARMS) for tried, evidence in enumerate(most_evidence, 1))
    return passing + 1


def kind_rose(rise: Rise) -> bool:
    """Whether a kind of log line rose. Lines come in bursts, so a familiar kind needs more evidence than a new one."""
    return rise.is_real and (rise.ratio >= _ALL_BUT_NEW or rise.evidence >= math.log(MANY_KINDS / _FALSE_ALARMS))


def likeliest(rises: Sequence[Rise], count: int) -> list[str]:
    """Some keys that are worth counting exactly: the steepest of those that seem real, and the surest."""
    steepest = sorted((one for one in rises if one.is_real), key=lambda one: -one.ratio)[: count // 2]
    surest = sorted(rises, key=lambda one: -one.evidence)
    return list(dict.fromkeys(one.key for one in (*steepest, *surest)))[:count]


def groups_to_test(rises: Sequence[Rise]) -> list[list[Rise]]:
    """Keys that share their documents, and of which none rose beyond luck alone.

    Each word of a small event has other uses. The documents that hold two of its words are the event's alone.
    """
    real = [one for one in rises if one.is_real]
    hints = [one for one in rises if not one.is_real and one.is_steep and one.evidence >= _HINT / 2 and one.holders]
    left = [one for one in hints if not any(_share(one, other) >= _SHARED for other in real)]
    left.sort(key=lambda one: -one.evidence)
    groups: list[list[Rise]] = []
    while left and left[0].evidence >= _HINT and len(groups) < _MOST_GROUPS:
        group = [first := left[0]]
        for one in left[1:]:
            has_new_words = all(_words(one).isdisjoint(_words(member)) for member in group)
            if has_new_words and _go_together(one, first):
                group.append(one)
        left = [one for one in left if one not in group]
        if len(group) > 1:
            groups.append(group[:_MOST_IN_A_GROUP])
    return groups


def rose_together(together: Rise) -> bool:
    """Whether a group rose, by the counts of the documents that hold two of its keys."""
    return together.evidence >= together.least_evidence - math.log(_PHRASES_FOR_A_GROUP)


def _go_together(rise: Rise, other: Rise) -> bool:
    """Two rare words of one document would always seem to, so a few shared documents are not enough."""
    smaller, larger = sorted((len(rise.holders), len(other.holders)))
    return len(rise.holders & other.holders) >= max(_FEWEST_SHARED, _SHARED * smaller, _SHARED_OF_LARGER * larger)


def _share(rise: Rise, other: Rise) -> float:
    return len(rise.holders & other.holders) / len(rise.holders)


def _words(rise: Rise) -> set[str]:
    return set(rise.key.casefold().split())


def _log_tail(count: float, size: float, other_count: float, other_size: float) -> float:
    """The logarithm of Fisher's one-sided p. The hypergeometric tail is bounded by a geometric series."""
    first_term = (
        _log_choose(size, count)
        + _log_choose(other_size, other_count)
        - _log_choose(size + other_size, count + other_count)
    )
    next_to_first = other_count * (size - count) / ((count + 1) * (other_size - other_count + 1))
    return min(0.0, first_term - math.log1p(-next_to_first))


def _log_choose(total: float, chosen: float) -> float:
    return math.lgamma(total + 1) - math.lgamma(chosen + 1) - math.lgamma(total - chosen + 1)
