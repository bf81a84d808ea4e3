"""Chooses the keys that rose by more than chance, and one name for each thing that did."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

from clustering import Hit
from sidecar.outcome import Counts

_MOST_OFFERED = 40
_CHARACTERS_A_PHRASE = 120  # a sample has about one recurring phrase for so many
_FEWEST_PHRASES = 30
_SAME = 0.5  # a key says nothing new if a better one holds this share of its documents
_SMALLER, _SHARPER = 2, 3  # unless it is so many times smaller, and rose so many times more


@dataclass(frozen=True)
class Rise:
    """A key's count in the matches, and in the rest of the background."""

    key: str
    merit: float  # about 1 for a plain noun, and less for a verb or a dull word
    count: float
    size: float
    other_count: float
    other_size: float
    least_evidence: float

    @property
    def evidence(self) -> float:
        """How unlikely the two counts are if the key is as common in both, as a log-likelihood ratio. 0 if it fell."""
        if self.count * self.other_size <= self.other_count * self.size:
            return 0.0
        together = _likelihood(self.count + self.other_count, self.size + self.other_size)
        return _likelihood(self.count, self.size) + _likelihood(self.other_count, self.other_size) - together

    @property
    def worth(self) -> float:
        return self.evidence * math.sqrt(self.merit)

    @property
    def is_real(self) -> bool:
        """A poor name needs up to twice the evidence, and a good one no less."""
        return min(self.evidence, max(self.worth, self.evidence / 2)) >= self.least_evidence

    @property
    def sharpness(self) -> float:
        """Two are added, or any rare key that the rest happens to lack would seem to rise without bound."""
        return self.count / (self.other_count + 2)

    def without(self, share: float) -> "Rise":
        gone = share * self.count
        return replace(self, count=self.count - gone, size=self.size - gone)


def least_evidence(sample: Sequence[Hit]) -> float:
    """The more phrases there are to choose from, the further the best of them rises by chance alone."""
    characters = sum(len(value) for hit in sample for value in (*hit.title, *hit.snippet))
    return math.log(max(characters / _CHARACTERS_A_PHRASE, _FEWEST_PHRASES))


def ranked(
    merits: Mapping[str, float], matches: Counts, background: Counts, shared: int, *, least: float, fill: bool
) -> list[Rise]:
    """The keys that rose, best first. With `fill`, the others follow. `shared` matches are in the background too."""
    # If the background has nothing but matches, there is no rest to compare with, so the whole of it serves.
    inside = shared / matches.size if matches.size and shared < background.size else 0.0
    size, other_size = matches.size, background.size - inside * matches.size
    rises = [
        Rise(
            key,
            merits[key],
            count,
            size,
            min(max(background.counts[key] - inside * count, 0), other_size),
            other_size,
            least,
        )
        for key, count in matches.counts.items()
        if count
    ]
    real = sorted((one for one in rises if one.is_real), key=lambda one: -one.worth)
    return [*real, *(one for one in rises if fill and not one.is_real)]


def distinct(rises: Sequence[Rise], held: Mapping[tuple[str, str], int]) -> list[str]:
    """`held` has how many documents of a sample hold both of two keys."""

    def share(one: Rise, other: Rise) -> float:
        return held.get((one.key, other.key), 0) / held.get((one.key, one.key), 1)

    def is_detail(one: Rise, whole: Rise) -> bool:
        """However good a name, a person whom a few reports quote must not take the place of the whole event."""
        is_more = whole.is_real and whole.evidence > one.evidence and whole.count >= _SMALLER * one.count
        return is_more and share(one, whole) >= _SAME and _explains(whole, one, share(one, whole))

    chosen: list[Rise] = []
    for one in rises:
        rest = [better for better in chosen if not is_detail(better, one)]
        if not any(_explains(better, one, share(one, better)) for better in rest):
            chosen = [*rest, one]
    return [one.key for one in chosen[:_MOST_OFFERED]]


def _explains(better: Rise, one: Rise, share: float) -> bool:
    """Whether `one` only rose along with `better`, which holds this share of its documents.

    So "earthquake" explains "aftershocks". But "error" may double while a new kind of error is the news.
    """
    if _SMALLER * one.count <= better.count and (not better.is_real or one.sharpness >= _SHARPER * better.sharpness):
        return False
    # Two small events share the digests of the day's news, and neither explains the other.
    may_explain = one.is_real and better.is_real and better.evidence >= one.evidence
    return share >= _SAME or (may_explain and share > _by_chance(better) and not one.without(share).is_real)


def _by_chance(rise: Rise) -> float:
    """A share of a key's documents that `rise` could hold if the two had nothing to do with each other."""
    return 0.1 + 2 * rise.count / rise.size


def _likelihood(count: float, size: float) -> float:
    return sum(part * math.log(part / size) for part in (count, size - count) if part > 0)
