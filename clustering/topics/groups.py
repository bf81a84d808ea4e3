"""What `ants` and `csabc` share: set strays aside, let the algorithm make heaps, then settle who belongs where."""

import math
from collections.abc import Callable

import numpy as np

from clustering.algorithms import heaps
from clustering.budget import Budget
from clustering.compiled import Flags, Floats, Ints, kernel
from clustering.text.boilerplate import Repeats
from clustering.text.terms import Corpus
from clustering.topics import phrases
from clustering.topics.tree import Group
from clustering.vectors import profiles, relation, similarity
from clustering.vectors.embeddings import Model
from clustering.vectors.profiles import Joining, Profile

# Smoothed cosines, a seed, the budget, the share of it to use, the depth and the profile, to each text's heap.
Partition = Callable[[Floats, int, Budget, float, int, Profile], Ints]

FEWEST_TEXTS = 4
SMALLEST_TO_SPLIT = 24
SUBTOPICS = Joining(0.4, words_ratio=1.0)  # a topic's parts mean much the same: only their own words tell them apart
SAMPLE = (240, 70, 40)  # the most texts sorted into heaps at each level; the rest join the heaps that they fit
USUAL_LENGTH, FINER = 120, 0.2  # a longer list has room for more topics, so its heaps are slower to join
STRAY = 0.43  # a stray's three nearest are less near than this share of the median text's

# A text's fit to a heap is its mean cosine to the members, over theirs to each other.
LOYALTY = 2.8  # how much better another heap must suit a text to win it
COHESION_POWER = 0.7
ADMIT = 0.22  # the fit at which a text from outside joins the heap that suits it best
OVERLAP = 0.62  # the fit at which it also joins any other,
RIVAL = 0.8  # if it is nearly as near to that one as to its nearest

# A group that is small, or a part of another, is more likely to be chance. It needs a label that really describes it.
CLEAR_FIT = 0.5
MINOR_SHARE, MINOR_FIT = 0.09, 0.42
HANDFUL = 5


class Method:
    def __init__(
        self,
        partition: Partition,
        corpus: Corpus,
        model: Model,
        repeats: Repeats,
        earliest: Ints,
        seed: int,
        budget: Budget,
    ) -> None:
        self._partition, self._seed, self._budget = partition, seed, budget
        self.smallest_to_split = max(SMALLEST_TO_SPLIT, corpus.size // 16)
        self._profile = profiles.choose(corpus, model)
        self._similarity = similarity.measure(corpus, model, repeats, self._profile)
        self.candidates = phrases.Finder(
            corpus, model, repeats, earliest, self._similarity.vectors, self._profile
        ).candidates

    def divide(self, texts: Ints, share: float, depth: int) -> list[Group]:
        texts = texts[self._similarity.readable[texts]]
        groups = self._divide(texts, share, depth)
        if len(texts) > SAMPLE[depth] and groups and not depth and not self._budget.expired():
            # A small topic may have slipped through the sample.
            rest = np.setdiff1d(texts, np.concatenate([group.texts for group in groups]))
            groups += [group for group in self._divide(rest, share / 4, depth) if len(group.texts) >= FEWEST_TEXTS]
        return groups

    def least_fit(self, size: int, depth: int) -> float:
        if depth or size == 2:
            return CLEAR_FIT
        if size <= MINOR_SHARE * len(self._similarity.readable):
            return MINOR_FIT
        return 0.0 if size <= HANDFUL else 1e-9  # a handful can be alike in meaning alone; more must share some phrase

    def _divide(self, texts: Ints, share: float, depth: int) -> list[Group]:
        if len(texts) < FEWEST_TEXTS:
            return []
        profile, sampled = self._profile, min(len(texts), SAMPLE[depth])
        texts = _sample_first(texts, sampled)
        measured = self._similarity.cosines(texts, sampled)
        cosines = relation.blend(*measured, profile.meaning_share, profile.centring)
        core, among_core = _without_strays(cosines)
        smoothed = relation.smooth(among_core, profile.pull)
        home = self._partition(smoothed, self._seed, self._budget, share, depth, profile)
        home = heaps.join(
            home, smoothed, measured, core, SUBTOPICS if depth else _for_length(profile.joining, len(texts))
        )
        members, scores = _settle(cosines, core, home, profile.loosest)
        groups = (Group(np.sort(texts[row]), score) for row, score in zip(members, scores.tolist(), strict=True))
        return [group for group in groups if len(group.texts) > 1]


def _for_length(joining: Joining, texts: int) -> Joining:
    """Raise the bar, but not for heaps that mean nearly the same: one subject stays one at any length."""
    factor = 1 + FINER * math.log(max(1, texts / USUAL_LENGTH))
    return joining._replace(threshold=joining.threshold * factor, meaning=joining.meaning * factor**2)


def _sample_first(texts: Ints, count: int) -> Ints:
    if len(texts) == count:
        return texts
    chosen = np.arange(count) * len(texts) // count
    return np.concatenate((texts[chosen], np.delete(texts, chosen)))


def _without_strays(cosines: Floats) -> tuple[Ints, Floats]:
    near = relation.nearest(cosines, 3)[1].sum(axis=1)
    median = np.sort(near)[(len(near) - 1) // 2]
    core = (near >= min(median, STRAY * median)).nonzero()[0]
    return core, _submatrix(cosines, core)


@kernel
def _submatrix(cosines: Floats, texts: Ints) -> Floats:
    part = np.empty((len(texts), len(texts)), np.float32)
    for i in range(len(texts)):
        row = cosines[texts[i]]
        for j in range(len(texts)):
            part[i, j] = row[np.uintp(texts[j])]
    return part


@kernel
def _settle(cosines: Floats, core: Ints, home: Ints, loosest: float) -> tuple[Flags, Floats]:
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
        if cohesion <= 0 or closest[heap] < loosest * size[heap]:
            continue
        scores[heap], scale = (cohesion - outside) / max(1e-6, 1 - outside), cohesion**-COHESION_POWER
        for j in range(texts):
            members[heap, j] = affinity[heap, j] > OVERLAP * cohesion
            nearest[j] = max(nearest[j], affinity[heap, j])
            attraction = affinity[heap, j] * scale * (LOYALTY if own[j] == heap else 1.0)
            if attraction > strongest[j]:
                best[j], strongest[j] = heap, attraction
                admitted[j] = own[j] == heap or affinity[heap, j] > ADMIT * cohesion
    for j in range(texts):
        for heap in range(count):
            members[heap, j] &= affinity[heap, j] > RIVAL * nearest[j]
        members[best[j], j] |= admitted[j]
    return members, scores
