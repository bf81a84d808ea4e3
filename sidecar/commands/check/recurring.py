"""Labels that turn up whatever is searched for, and so say more of the index than of the search."""

from collections import ChainMap, Counter
from collections.abc import Sequence
from typing import NamedTuple

from sidecar.commands.check.probe import Tried
from sidecar.outcome import HitId

_SHARED_HITS = 0.2  # of a window; searches that share more are related
_SHARE = 0.2  # of the unrelated searches


class Recurring(NamedTuple):
    searches: int  # that are unrelated
    labels: dict[str, int]  # in how many of those each is, commonest first


def find(searches: Sequence[Tried]) -> Recurring:
    unrelated = _unrelated([tried for tried in searches if tried.outcome.top.topics])
    each = [{label.casefold(): label for own in tried.labels.values() for label in own} for tried in unrelated]
    spelling, counts = ChainMap(*each), Counter(key for labels in each for key in labels)
    fewest = max(2 if len(unrelated) < 5 else 3, _SHARE * len(unrelated))
    return Recurring(len(unrelated), {spelling[key]: count for key, count in counts.most_common() if count >= fewest})


def _unrelated(searches: Sequence[Tried]) -> list[Tried]:
    """Those that share few hits with each one before them. "phone case" and "phone cases" count once."""
    kept: list[Tried] = []
    found_by: dict[HitId, list[int]] = {}
    for tried in searches:
        hits = tried.outcome.top.hits
        shared = Counter(earlier for hit in hits for earlier in found_by.get(hit, ()))
        if max(shared.values(), default=0) <= _SHARED_HITS * len(hits):
            for hit in hits:
                found_by.setdefault(hit, []).append(len(kept))
            kept.append(tried)
    return kept
