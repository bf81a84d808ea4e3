"""Which of an algorithm's heaps are one subject. `home` gives each text's heap, numbered from 0."""

import numpy as np

from clustering.compiled import Floats, Ints, kernel, step
from clustering.vectors.profiles import Joining
from clustering.vectors.similarity import Cosines

SMOOTHED, WORDS, MEANING = range(3)


LIST_SHARE = 0.27  # the part of the list's mean smoothed cosine that does not count
CRUMB = 0.02  # below this share of the list, being smaller is no further reason to join
# One pair of this likeness is counted inside every heap, which steadies the ratios of small ones.
WORDS_PRIOR = 0.12
MEANING_PRIOR = 1.0


def join(home: Ints, smoothed: Floats, cosines: Cosines, texts: Ints, rule: Joining) -> Ints:
    """`texts` are the rows of `cosines` that `home` and `smoothed` describe."""
    return _join(home, _links(home, smoothed, *cosines, texts), np.array(rule))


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
    for kind, cosines in enumerate((smoothed, words, meaning)):
        place = np.arange(len(home)) if kind == SMOOTHED else texts
        towards = np.zeros((count, len(cosines)), np.float32)
        for i in range(len(home)):
            total, row = towards[home[i]], cosines[place[i]]
            for j in range(len(total)):
                total[j] += row[j]
            total[place[i]] -= row[place[i]]
        for heap in range(count):
            for j in range(len(home)):
                sums[kind, heap, home[j]] += towards[heap, place[j]]
    return sums


@kernel
def _join(home: Ints, sums: Floats, rule: Floats) -> Ints:
    """Join the two heaps with the strongest bond, until none reaches the threshold."""
    count, home = sums.shape[1], home.copy()
    threshold = rule[0] - rule[1] * LIST_SHARE * sums[SMOOTHED].sum() / len(home) ** 2
    size, bonds = np.zeros(count), np.full((count, count), -np.inf)
    for heap in home:
        size[heap] += 1
    for a in range(count):
        for b in range(a):
            bonds[a, b] = _bond(sums, size, a, b, len(home), rule)
    while True:
        drop, keep = divmod(bonds.argmax(), count)
        if bonds[drop, keep] < threshold:
            return renumber(home)
        for kind in range(3):
            for c in range(count):
                sums[kind, keep, c] += sums[kind, drop, c]
            for c in range(count):
                sums[kind, c, keep] += sums[kind, c, drop]
        size[keep], size[drop] = size[keep] + size[drop], 0
        for c in range(count):
            bonds[drop, c] = bonds[c, drop] = -np.inf
            if size[c] and c != keep:
                bonds[max(c, keep), min(c, keep)] = _bond(sums, size, c, keep, len(home), rule)
        for i in range(len(home)):
            home[i] = keep if home[i] == drop else home[i]


@step
def _bond(sums: Floats, size: Floats, a: int, b: int, total: int, rule: Floats) -> float:
    _, smoothed, meaning, words_ratio, meaning_ratio, size_penalty = rule
    bond = smoothed * sums[SMOOTHED, a, b] + meaning * sums[MEANING, a, b]
    for kind, weight, prior in ((WORDS, words_ratio, WORDS_PRIOR), (MEANING, meaning_ratio, MEANING_PRIOR)):
        inside_a = max(0.01, (sums[kind, a, a] + 2 * prior) / (size[a] * (size[a] - 1) + 2))
        inside_b = max(0.01, (sums[kind, b, b] + 2 * prior) / (size[b] * (size[b] - 1) + 2))
        bond += weight * sums[kind, a, b] / np.sqrt(inside_a * inside_b)
    bulk = np.log(10 * max(CRUMB, min(size[a], size[b]) / total)) + (size[a] + size[b]) / total
    return float(bond / (size[a] * size[b]) - size_penalty * bulk)
