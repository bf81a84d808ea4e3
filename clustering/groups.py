"""What `ants` and `csabc` share: set strays aside, let the algorithm make heaps, then settle who belongs where."""

from collections.abc import Callable

import numpy as np

from clustering import heaps, phrases, relation, similarity
from clustering.boilerplate import Repeats
from clustering.budget import Budget
from clustering.compiled import Flags, Floats, Ints, kernel
from clustering.terms import Corpus
from clustering.tree import Group

# Smoothed cosines, a seed, the budget, the share of it to use, and the depth, to each text's heap.
Partition = Callable[[Floats, int, Budget, float, int], Ints]

FEWEST_TEXTS = 4
SAMPLE = 400  # the most texts that are sorted into heaps; the rest join the heaps that they fit
STRAY = 0.45  # a stray's three nearest are less near than this share of the median text's

# A text's fit to a heap is its mean cosine to the members, over theirs to each other.
LOYALTY = 2.0  # how much better another heap must suit a text to win it
COHESION_POWER = 0.35
ADMIT = 0.22  # the fit at which a text from outside joins the heap that suits it best
OVERLAP = 0.9  # the fit at which it also joins any other
LOOSEST = 0.05  # the mean cosine below which a heap is mere chance


class Method:
    smallest_to_split = 20
    subtopic_fit = 0.5

    def __init__(
        self, partition: Partition, corpus: Corpus, repeats: Repeats, earliest: Ints, seed: int, budget: Budget
    ) -> None:
        self._partition, self._seed, self._budget = partition, seed, budget
        self._similarity = similarity.measure(corpus, repeats)
        self.candidates = phrases.Finder(corpus, repeats, earliest, self._similarity).candidates

    def divide(self, texts: Ints, share: float, depth: int) -> list[Group]:
        texts = _sample_first(texts[self._similarity.readable[texts]])
        if len(texts) < FEWEST_TEXTS:
            return []
        cosines = relation.blend(self._similarity, texts, min(len(texts), SAMPLE))
        core, among_core = _without_strays(cosines)
        smoothed = relation.smooth(among_core)
        home = self._partition(smoothed, self._seed, self._budget, share, depth)
        home = heaps.join(home, smoothed, self._similarity, texts[core], depth)
        members, scores = _settle(cosines, core, home)
        groups = (Group(np.sort(texts[row]), score) for row, score in zip(members, scores.tolist(), strict=True))
        return [group for group in groups if len(group.texts) > 1]


def _sample_first(texts: Ints) -> Ints:
    if len(texts) <= SAMPLE:
        return texts
    chosen = np.arange(SAMPLE) * len(texts) // SAMPLE
    return np.concatenate((texts[chosen], np.delete(texts, chosen)))


def _without_strays(cosines: Floats) -> tuple[Ints, Floats]:
    near = relation.nearest(cosines, 3)[1].sum(axis=1)
    median = np.sort(near)[(len(near) - 1) // 2]
    core = (near >= min(median, STRAY * median)).nonzero()[0]
    return core, cosines.take(core, axis=0).take(core, axis=1)


@kernel
def _settle(cosines: Floats, core: Ints, home: Ints) -> tuple[Flags, Floats]:
    """[heap, text]: who is a member. And each heap's score: how much nearer its members are than the other texts."""
    count, texts = home.max() + 1, cosines.shape[1]
    own, size = np.full(texts, -1, np.int32), np.zeros(count, np.float32)
    affinity = np.zeros((count, texts), np.float32)
    for i, heap in enumerate(home):
        own[core[i]], size[heap] = heap, size[heap] + 1
        total, row = affinity[heap], cosines[core[i]]
        for j in range(texts):
            total[j] += row[j]
        total[core[i]] -= 1

    members, scores = np.zeros((count, texts), np.bool_), np.zeros(count)
    best, strongest, admitted = np.zeros(texts, np.int32), np.zeros(texts), np.zeros(texts, np.bool_)
    for heap in range(count):
        cohesion = outside = 0.0
        for j in range(texts):
            affinity[heap, j] /= max(1, size[heap] - (own[j] == heap))
            cohesion += affinity[heap, j] / size[heap] if own[j] == heap else 0.0
            outside += affinity[heap, j] / (texts - size[heap]) if own[j] != heap else 0.0
        if cohesion < LOOSEST:
            continue
        scores[heap], scale = (cohesion - outside) / max(1e-6, 1 - outside), cohesion**-COHESION_POWER
        for j in range(texts):
            members[heap, j] = affinity[heap, j] > OVERLAP * cohesion
            attraction = affinity[heap, j] * scale * (LOYALTY if own[j] == heap else 1.0)
            if attraction > strongest[j]:
                best[j], strongest[j] = heap, attraction
                admitted[j] = own[j] == heap or affinity[heap, j] > ADMIT * cohesion
    for j in range(texts):
        members[best[j], j] |= admitted[j]
    return members, scores
