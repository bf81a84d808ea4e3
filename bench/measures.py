"""Measures of a clustering against judged groups. Documents that nobody judged are left out of all but SSL."""

import re
from collections import Counter
from collections.abc import Sequence
from statistics import fmean

from sklearn.metrics import adjusted_rand_score

from bench.suites import Case, Gold
from clustering import Topic

Found = Sequence[set[int]]  # topics, in the order shown

SHOWN = 10
FILLER = {"the", "and", "for", "from", "with", "that", "was", "his", "her", "also", "known"}


def against_groups(case: Case, topics: Sequence[Topic]) -> dict[str, float]:
    found, labels = [set(topic.members) for topic in topics], [topic.label for topic in topics]
    figures = {"ari": adjusted_rand(case.gold, found), "f10": best_f(case.gold, found)}
    if any(map(_word_starts, case.names.values())):
        figures["label"] = label_match(case.gold, found, labels, case.names, case.query)
    return figures


def means(rows: Sequence[dict[str, float]]) -> dict[str, float]:
    """Each measure's mean over the rows that have it."""
    keys = dict.fromkeys(key for row in rows for key in row)
    return {key: fmean(row[key] for row in rows if key in row) for key in keys}


def adjusted_rand(gold: Gold, found: Found) -> float:
    """A document counts in the first topic that holds it, and alone if none does."""
    homes = [next((i for i, topic in enumerate(found) if doc in topic), -1 - doc) for doc in gold]
    return float(adjusted_rand_score([groups[0] for groups in gold.values()], homes))


def best_f(gold: Gold, found: Found) -> float:
    """Each group's best F1 among the first ten topics, weighted by the group's size."""
    pairs = _best_matches(gold, found[:SHOWN])
    return fmean([_f1(group, topic) for group, topic in pairs], [len(group) for group, _ in pairs])


def label_match(gold: Gold, found: Found, labels: Sequence[str], names: dict[str, str], query: str) -> float:
    """The share of the first ten labels that have a word of their main group's name, by its first five letters."""
    matches = [
        bool((_word_starts(label) - _word_starts(query)) & _word_starts(names.get(main, "")))
        for topic, label in zip(found[:SHOWN], labels, strict=False)
        if (main := _main_group(gold, topic))
    ]
    return fmean(matches or [0])


def retrieval(gold: Gold, found: Found) -> tuple[float, float, float]:
    """Precision, recall and accuracy of each group's best topic, weighted by the group's size."""
    pairs = _best_matches(gold, found)
    weights = [len(group) for group, _ in pairs]
    return (
        fmean([len(group & topic) / max(1, len(topic)) for group, topic in pairs], weights),
        fmean([len(group & topic) / len(group) for group, topic in pairs], weights),
        fmean([1 - len(group ^ topic) / len(gold) for group, topic in pairs], weights),
    )


def search_length(gold: Gold, found: Found, size: int, k: int) -> float:
    """SSL_k: the labels and documents read to find k documents of a group, averaged over groups of two or more.

    The reader goes down the labels, opens each topic whose main group is the one sought, then turns to the plain list.
    """
    lengths = []
    for name, group in _groups(gold).items():
        route: list[int | None] = []  # None is a label
        for topic in found:
            route += [None, *(sorted(topic) if _main_group(gold, topic) == name else ())]
        route += range(size)
        steps = sorted(route.index(doc) + 1 for doc in group)
        if len(group) > 1:
            lengths.append(steps[min(k, len(steps)) - 1])
    return fmean(lengths or [0])


def _groups(gold: Gold) -> dict[str, set[int]]:
    groups: dict[str, set[int]] = {}
    for doc, names in gold.items():
        for name in names:
            groups.setdefault(name, set()).add(doc)
    return groups


def _best_matches(gold: Gold, found: Found) -> list[tuple[set[int], set[int]]]:
    judged = [topic & gold.keys() for topic in found]
    return [(g, max(judged, key=lambda topic: _f1(g, topic), default=set())) for g in _groups(gold).values()]


def _f1(group: set[int], topic: set[int]) -> float:
    return 2 * len(group & topic) / (len(group) + len(topic))


def _main_group(gold: Gold, topic: set[int]) -> str | None:
    votes = Counter(name for doc in sorted(topic) for name in gold.get(doc, ()))
    return votes.most_common(1)[0][0] if votes else None


def _word_starts(text: str) -> set[str]:
    return {word[:5] for word in re.findall(r"[^\W_]{3,}", text.lower()) if word not in FILLER}
