"""Dividing a list with `ants` or `csabc`: set strays aside, make heaps, and join the heaps into subjects."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from clustering.algorithms import subjects
from clustering.budget import Budget
from clustering.compiled import Flags, Floats, Ints
from clustering.tuning import Tuning
from clustering.vectors import relation
from clustering.vectors.similarity import Similarity

FEWEST_TEXTS = 4
SAMPLE = 240  # the most texts that are sorted into heaps; the rest join the heaps that they fit
NO_HEAP = -1


# From smoothed cosines, a seed, the budget, the share of its searching to use and the tuning, to [opinion, text]: each
# text's heap, numbered from 0.
Partition = Callable[[Floats, int, Budget, float, Tuning], Ints]


class Division(NamedTuple):
    heaps: Ints  # [opinion, text]: the text's heap, or NO_HEAP
    subjects: Flags  # [subject, text]
    apart: Floats  # for each subject, 0 to 1: how much nearer its texts are to each other than to the rest


def divide(partition: Partition, similarity: Similarity, seed: int, budget: Budget, tuning: Tuning) -> Division:
    def among(texts: Ints, share: float) -> Division:
        return _divide(partition, similarity, texts, seed, budget, share, tuning)

    readable = similarity.readable
    found = among(np.flatnonzero(readable), 0.8)
    if readable.sum() <= SAMPLE or not len(found.subjects) or budget.expired():
        return found
    # A small subject may have slipped through the sample.
    more = among(np.flatnonzero(readable & ~found.subjects.any(axis=0)), 0.2)
    kept = more.subjects.sum(axis=1) >= FEWEST_TEXTS
    return Division(found.heaps, np.vstack((found.subjects, more.subjects[kept])), np.r_[found.apart, more.apart[kept]])


def _divide(
    partition: Partition,
    similarity: Similarity,
    texts: Ints,
    seed: int,
    budget: Budget,
    share: float,
    tuning: Tuning,
) -> Division:
    size = len(similarity.readable)
    if len(texts) < FEWEST_TEXTS:
        return Division(np.full((1, size), NO_HEAP, np.int32), np.zeros((0, size), bool), np.zeros(0))
    sampled = min(len(texts), SAMPLE)
    texts = _sample_first(texts, sampled)
    cosines, by_terms = similarity.cosines(texts, sampled, tuning.meaning_share)
    core = _without_strays(cosines, tuning.stray)
    smoothed = relation.smooth(cosines.take(core, axis=0).take(core, axis=1), tuning)

    runs = np.atleast_2d(partition(smoothed, seed, budget, share, tuning))
    heaps = np.full((len(runs), size), NO_HEAP, np.int32)
    heaps[:, texts[core]] = runs
    if sampled < len(texts):
        heaps[:, texts[sampled:]] = heaps[:, texts[cosines[:, sampled:].argmax(axis=0)]]

    home = subjects.join(runs, smoothed, by_terms.take(core, axis=0).take(core, axis=1), tuning)
    inside, apart = subjects.settle(cosines, core, home, tuning)
    kept = inside.sum(axis=1) > 1
    members = np.zeros((kept.sum(), size), bool)
    members[:, texts] = inside[kept]
    return Division(heaps, members, apart[kept])


def _sample_first(texts: Ints, count: int) -> Ints:
    if len(texts) == count:
        return texts
    chosen = np.arange(count) * len(texts) // count
    return np.concatenate((texts[chosen], np.delete(texts, chosen)))


def _without_strays(cosines: Floats, stray: float) -> Ints:
    near = relation.nearest(cosines, FEWEST_TEXTS - 1)[1].sum(axis=1)
    median = np.sort(near)[(len(near) - 1) // 2]
    return np.flatnonzero(near >= min(median, stray * median))
