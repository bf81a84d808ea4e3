"""Which heaps are one subject, and which texts belong to it. `home` gives each text's heap, numbered from 0."""

import math

import numpy as np

from clustering.compiled import Flags, Floats, Ints, kernel, renumber, step
from clustering.tuning import Tuning
from clustering.vectors.similarity import Cosines

SMOOTHED, WORDS, MEANING = range(3)

USUAL_LENGTH = 120  # texts
CRUMB = 0.02  # below this share of the list, being smaller is no further reason to join
# One pair of this likeness is counted inside every heap, which steadies the ratios of small ones.
WORDS_PRIOR = 0.12
MEANING_PRIOR = 1.0
COHESION_POWER = 0.7


def join(home: Ints, smoothed: Floats, cosines: Cosines, texts: Ints, tuning: Tuning) -> Ints:
    """`texts` are the rows of `cosines` that `home` and `smoothed` describe."""
    count = cosines.words.shape[1]
    strictness = 1 + tuning.bond_length * math.log(max(1, count / USUAL_LENGTH))
    strictness -= tuning.bond_few * math.log(max(1, tuning.bond_short / count))
    return _join(home, _links(home, smoothed, *cosines, texts), strictness, tuning.record)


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
def _join(home: Ints, sums: Floats, strictness: float, tuning: Tuning) -> Ints:
    """Join the two heaps with the strongest bond, until none reaches the threshold."""
    count, home = sums.shape[1], home.copy()
    threshold = tuning.bond_needed * strictness - tuning.bond_list * sums[SMOOTHED].sum() / len(home) ** 2
    size, bonds = np.zeros(count), np.full((count, count), -np.inf)
    for heap in home:
        size[heap] += 1
    partner = np.zeros(count, np.int64)  # of each heap, the earlier one with the strongest bond
    for a in range(count):
        for b in range(a):
            bonds[a, b] = _bond(sums, size, a, b, len(home), strictness, tuning)
        partner[a] = _strongest(bonds, a)
    while True:
        drop = 0
        for a in range(count):
            drop = a if bonds[a, partner[a]] > bonds[drop, partner[drop]] else drop
        keep = partner[drop]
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
                bonds[max(c, keep), min(c, keep)] = _bond(sums, size, c, keep, len(home), strictness, tuning)
        for c in range(keep, count):
            if size[c] and (c == keep or partner[c] in (keep, drop) or bonds[c, keep] >= bonds[c, partner[c]]):
                partner[c] = _strongest(bonds, c)
        for i in range(len(home)):
            home[i] = keep if home[i] == drop else home[i]


@step
def _strongest(bonds: Floats, a: int) -> int:
    best = 0
    for b in range(a):
        best = b if bonds[a, b] > bonds[a, best] else best
    return best


@step
def _bond(sums: Floats, size: Floats, a: int, b: int, texts: int, strictness: float, tuning: Tuning) -> float:
    # Meaning outgrows the strictness, so that one subject stays one at any length.
    bond = sums[SMOOTHED, a, b] + tuning.bond_meaning * max(1.0, strictness) ** 2 * sums[MEANING, a, b]
    ratios = (WORDS, tuning.bond_words_ratio, WORDS_PRIOR), (MEANING, tuning.bond_meaning_ratio, MEANING_PRIOR)
    for kind, weight, prior in ratios:
        inside_a = max(0.01, (sums[kind, a, a] + 2 * prior) / (size[a] * (size[a] - 1) + 2))
        inside_b = max(0.01, (sums[kind, b, b] + 2 * prior) / (size[b] * (size[b] - 1) + 2))
        bond += weight * sums[kind, a, b] / np.sqrt(inside_a * inside_b)
    total = max(texts, tuning.bond_short)
    bulk = np.log(10 * max(CRUMB, min(size[a], size[b]) / total)) + (size[a] + size[b]) / total
    return float(bond / (size[a] * size[b]) - tuning.bond_size * bulk)


@kernel
def settle(cosines: Floats, core: Ints, home: Ints, tuning: Tuning) -> tuple[Flags, Floats]:
    """[heap, text]: who is a member. And each heap's score: how much nearer its members are than the other texts."""
    count, texts = home.max() + 1, cosines.shape[1]
    own, size = np.full(texts, -1, np.int32), np.zeros(count, np.float32)
    affinity, closest = np.zeros((count, texts), np.float32), np.zeros(count)
    for i, heap in enumerate(home):
        own[core[i]], size[heap] = heap, size[heap] + 1
        total, row = affinity[heap], cosines[core[i]]
        for j in range(texts):
            total[j] += row[j]
        total[core[i]] -= 1
        partner = np.float32(0)
        for k in range(len(home)):
            if home[k] == heap and k != i:
                partner = max(partner, row[core[k]])
        closest[heap] += partner

    members, scores = np.zeros((count, texts), np.bool_), np.zeros(count)
    best, strongest, admitted = np.zeros(texts, np.int32), np.zeros(texts), np.zeros(texts, np.bool_)
    nearest = np.zeros(texts, np.float32)
    for heap in range(count):
        cohesion = outside = 0.0
        for j in range(texts):
            affinity[heap, j] /= max(1, size[heap] - (own[j] == heap))
            cohesion += affinity[heap, j] / size[heap] if own[j] == heap else 0.0
            outside += affinity[heap, j] / (texts - size[heap]) if own[j] != heap else 0.0
        if cohesion <= 0 or closest[heap] < tuning.loosest * size[heap]:
            continue
        scores[heap], scale = (cohesion - outside) / max(1e-6, 1 - outside), cohesion**-COHESION_POWER
        for j in range(texts):
            members[heap, j] = affinity[heap, j] > tuning.overlap * cohesion
            nearest[j] = max(nearest[j], affinity[heap, j])
            attraction = np.inf if own[j] == heap else affinity[heap, j] * scale
            if attraction > strongest[j]:
                best[j], strongest[j] = heap, attraction
                admitted[j] = own[j] == heap or affinity[heap, j] > tuning.admit * cohesion
    for j in range(texts):
        for heap in range(count):
            members[heap, j] &= affinity[heap, j] > tuning.rival * nearest[j]
        members[best[j], j] |= admitted[j]
    return members, scores
