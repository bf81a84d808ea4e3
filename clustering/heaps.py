"""Which of an algorithm's heaps are one subject. `home` gives each text's heap, numbered from 0."""

import numpy as np

from clustering.compiled import Floats, Ints, kernel, step
from clustering.similarity import Similarity

# The bond between two heaps is their mean smoothed cosine plus, for shared terms and for meaning, how alike the heaps
# are to each other relative to how alike each is inside. Those ratios do not depend on the rest of the list.
SMOOTHED, WORDS, MEANING = range(3)
WORDS_WEIGHT = 0.65
MEANING_WEIGHT = 0.65
SIZE_PENALTY = 0.15  # for each e-fold of the smaller heap's share of the list, from a tenth
SHARE_PENALTY = 0.3  # for the two heaps' share together

JOIN = 0.93
FOREIGN_JOIN = 0.8
SUBTOPIC_JOIN = 0.35  # added below the top level, where all heaps are related
ALIKE_SMOOTHED = 0.5  # taken off for the list's mean smoothed cosine
ALIKE_WORDS = 2.0  # and for its mean cosine by shared terms

# One pair of this likeness is counted inside every heap, which steadies the ratios of small ones.
WORDS_PRIOR = 0.08
MEANING_PRIOR = 0.85


def join(home: Ints, smoothed: Floats, similarity: Similarity, texts: Ints, depth: int) -> Ints:
    sums = _links(home, smoothed, similarity.words, similarity.meaning, texts)
    mean = sums.sum(axis=(1, 2)) / len(home) ** 2
    threshold = (JOIN if similarity.understood else FOREIGN_JOIN) + (SUBTOPIC_JOIN if depth else 0)
    threshold -= ALIKE_SMOOTHED * mean[SMOOTHED] + ALIKE_WORDS * mean[WORDS]
    return renumber(_join(home, sums, MEANING_WEIGHT if similarity.understood else 0.0, threshold))


@kernel
def renumber(home: Ints) -> Ints:
    """Number heaps from 0, in order of appearance."""
    number, result, count = np.full(home.max() + 1, -1, np.int32), np.empty(len(home), np.int32), 0
    for i, heap in enumerate(home):
        if number[heap] < 0:
            number[heap], count = count, count + 1
        result[i] = number[heap]
    return result


@kernel
def _links(home: Ints, smoothed: Floats, words: Floats, meaning: Floats, texts: Ints) -> Floats:
    """[kind, heap, heap]: the sum of the cosines over all ordered pairs of different texts."""
    count = home.max() + 1
    sums = np.zeros((3, count, count))
    for i in range(len(home)):
        for j in range(i):
            sums[SMOOTHED, home[i], home[j]] += smoothed[i, j]
            sums[WORDS, home[i], home[j]] += words[texts[i], texts[j]]
            sums[MEANING, home[i], home[j]] += meaning[texts[i], texts[j]]
    for kind in range(3):
        for a in range(count):
            for b in range(a + 1):
                sums[kind, a, b] = sums[kind, b, a] = sums[kind, a, b] + sums[kind, b, a]
    return sums


@kernel
def _join(home: Ints, sums: Floats, meaning_weight: float, threshold: float) -> Ints:
    """Join the two heaps with the strongest bond, until none reaches the threshold."""
    count, home = sums.shape[1], home.copy()
    size, bonds = np.zeros(count), np.full((count, count), -np.inf)
    for heap in home:
        size[heap] += 1
    for a in range(count):
        for b in range(a):
            bonds[a, b] = _bond(sums, size, a, b, len(home), meaning_weight)
    while True:
        drop, keep = divmod(bonds.argmax(), count)
        if bonds[drop, keep] < threshold:
            return home
        for kind in range(3):
            for c in range(count):
                sums[kind, keep, c] += sums[kind, drop, c]
            for c in range(count):
                sums[kind, c, keep] += sums[kind, c, drop]
        size[keep], size[drop] = size[keep] + size[drop], 0
        for c in range(count):
            bonds[drop, c] = bonds[c, drop] = -np.inf
            if size[c] and c != keep:
                bonds[max(c, keep), min(c, keep)] = _bond(sums, size, c, keep, len(home), meaning_weight)
        for i in range(len(home)):
            home[i] = keep if home[i] == drop else home[i]


@step
def _bond(sums: Floats, size: Floats, a: int, b: int, total: int, meaning_weight: float) -> float:
    bond = sums[SMOOTHED, a, b]
    for kind, weight, prior in ((WORDS, WORDS_WEIGHT, WORDS_PRIOR), (MEANING, meaning_weight, MEANING_PRIOR)):
        inside_a = max(0.01, (sums[kind, a, a] + 2 * prior) / (size[a] * (size[a] - 1) + 2))
        inside_b = max(0.01, (sums[kind, b, b] + 2 * prior) / (size[b] * (size[b] - 1) + 2))
        bond += weight * sums[kind, a, b] / np.sqrt(inside_a * inside_b)
    penalty = SIZE_PENALTY * np.log(10 * min(size[a], size[b]) / total) + SHARE_PENALTY * (size[a] + size[b]) / total
    return float(bond / (size[a] * size[b]) - penalty)
