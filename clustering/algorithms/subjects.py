"""From the algorithm's heaps to subjects, and which texts belong to each."""

import numpy as np

from clustering.compiled import Flags, Floats, Ints, kernel, renumber
from clustering.tuning import Tuning
from clustering.vectors.embeddings import EXACT


def join(heaps: Ints, smoothed: Floats, by_terms: Floats, tuning: Tuning) -> Ints:
    """Each text's subject, numbered from 0. `heaps` is [opinion, text], and the two cosines are [text, text].

    Each opinion that puts two texts in one heap is a vote for them. Votes alone would cut a large subject into several.
    """
    small = heaps.astype(np.int16)
    votes = (small[:, :, None] == small[:, None]).sum(axis=0, dtype=np.int16) / np.float32(len(heaps))
    bonds = smoothed + np.float32(tuning.bond_votes) * votes - np.float32(tuning.bond_list) * smoothed.mean()
    leaders = np.argsort(-(votes * votes).sum(axis=1), kind="stable")
    return renumber(_join(_consensus(votes, leaders), bonds, by_terms, tuning.record))


@kernel
def _consensus(votes: Floats, leaders: Ints) -> Ints:
    """The text that the opinions agree on most gathers all that most of them put with it; then so for the rest."""
    home, heaps = np.full(len(votes), -1, np.int32), 0
    for leader in leaders:
        if home[leader] < 0:
            for text in range(len(home)):
                if home[text] < 0 and 2 * votes[leader, text] > 1:
                    home[text] = heaps
            heaps += 1
    return home


@kernel
def _join(home: Ints, bonds: Floats, by_terms: Floats, tuning: Tuning) -> Ints:
    """Join the two heaps with the strongest bond, until none has what is needed."""
    count = home.max() + 1
    size, bond, terms = np.zeros(count), np.zeros((count, count)), np.zeros((count, count))  # sums over pairs of texts
    for i, a in enumerate(home):
        size[a] += 1
        for j, b in enumerate(home):
            bond[a, b] += bonds[i, j]
            terms[a, b] += by_terms[i, j] * (i != j)
    spread, shortness = np.empty(count), min(1.0, tuning.bond_short / len(home)) ** 2
    while True:
        left = np.flatnonzero(size)
        for a in left:
            # Terms that two heaps share count against those that each has inside. One more pair steadies small heaps.
            spread[a] = np.sqrt((size[a] * (size[a] - 1) + 2) / (terms[a, a] + 2 * tuning.usual_terms))
        keep, drop, strongest = 0, 0, tuning.bond_needed
        for at, a in enumerate(left):
            for b in left[:at]:
                total = bond[a, b] + tuning.bond_terms * terms[a, b] * spread[a] * spread[b]
                strength = total / (size[a] * size[b]) + shortness / min(size[a], size[b])
                if strength > strongest:
                    keep, drop, strongest = int(b), int(a), strength
        if keep == drop:
            return home
        for sums in (bond, terms):
            for c in left:
                sums[keep, c] += sums[drop, c]
            for c in left:
                sums[c, keep] += sums[c, drop]
        size[keep], size[drop] = size[keep] + size[drop], 0
        for i in range(len(home)):
            home[i] = keep if home[i] == drop else home[i]


def settle(cosines: Floats, core: Ints, home: Ints, tuning: Tuning) -> tuple[Flags, Floats]:
    """[subject, text]: who is a member. And how much nearer each one's members are than the other texts, up to 1.

    `cosines` is [sampled text, text], and `home` gives the subject of each sampled text in `core`.
    """
    own = np.zeros((home.max() + 1, cosines.shape[1]), bool)
    own[home, core] = True
    own = own[own.sum(axis=1) > 1]
    size, sampled = own.sum(axis=1, keepdims=True), len(cosines)
    # A text's affinity is its mean cosine to the other members. Rounded cosines give the same sums with any BLAS.
    affinity = (own[:, :sampled].astype(np.float32) @ np.rint(cosines * EXACT) / EXACT - own) / (size - own)
    cohesion = (affinity * own).sum(axis=1, keepdims=True) / size
    real = cohesion[:, 0] > tuning.loosest
    own, size, affinity, cohesion = own[real], size[real], affinity[real], cohesion[real]
    if not len(own):
        return own, np.zeros(0)
    fit = np.where(own, np.inf, affinity / cohesion)
    members = (fit == fit.max(axis=0)) & (fit > tuning.admit)
    members |= (fit > tuning.overlap) & (affinity > tuning.nearly_as_near * affinity.max(axis=0))
    outside = (affinity * ~own).sum(axis=1, keepdims=True) / np.maximum(1, own.shape[1] - size)
    return members, ((cohesion - outside) / np.maximum(1e-6, 1 - outside))[:, 0]
