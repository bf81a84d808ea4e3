"""The default algorithm: the consensus of several fuzzy ants, over a relation that is calibrated for each list."""

import numpy as np

from clustering.algorithms.ant import LINKS, World, sort_into_heaps
from clustering.budget import Budget
from clustering.compiled import Floats, Ints, kernel, renumber
from clustering.tuning import Tuning

ANTS = 12
STEPS_PER_TEXT = 20  # with more, heaps grow past the point where they are pure
STEP_SECONDS = 2e-7
NEW_HEAP = 0.02

# Cosines mean different things in different languages and kinds of text, so E comes from their z-scores.
WIDTH = 2.0  # standard deviations from E = 0 to E = 1


def partition(cosines: Floats, seed: int, budget: Budget, share: float, tuning: Tuning) -> Ints:
    """First the heaps that most ants agree on, and then each ant's own."""
    world = World(LINKS, _calibrate(cosines, tuning.midpoint), np.zeros(0), NEW_HEAP)
    steps = budget.cap(STEPS_PER_TEXT * len(cosines), STEP_SECONDS, share / ANTS)
    homes = [
        sort_into_heaps(world, steps, seed + ant, budget, STEP_SECONDS)
        for ant in range(ANTS)
        if ant == 0 or not budget.expired()
    ]
    return _opinions(cosines, np.array(homes))


@kernel
def _opinions(cosines: Floats, homes: Ints) -> Ints:
    opinions = np.empty((1 + len(homes), len(cosines)), np.int32)
    for row in range(len(opinions)):
        for text, heap in enumerate(_tidy(cosines, renumber(homes[row - 1]) if row else _consensus(homes))):
            opinions[row, text] = heap
    return opinions


@kernel
def _calibrate(cosines: Floats, midpoint: float) -> Floats:
    count, total, squares = len(cosines), 0.0, 0.0
    for i in range(count):
        for j in range(i):
            total, squares = total + cosines[i, j], squares + cosines[i, j] * cosines[i, j]
    pairs = count * (count - 1) / 2
    deviation = np.sqrt(max(1e-6, squares / pairs - (total / pairs) ** 2))
    middle = np.float32(total / pairs + deviation * midpoint)
    slope, relation = np.float32(1 / (WIDTH * deviation)), np.empty_like(cosines)
    for i in range(count):
        for j in range(count):
            relation[i, j] = min(np.float32(1), max(np.float32(0), np.float32(0.5) + (cosines[i, j] - middle) * slope))
    return relation


@kernel
def _consensus(homes: Ints) -> Ints:
    """The text that the ants agree on most gathers all that most ants put with it; then the same for the rest."""
    ants, count = homes.shape
    votes, support = np.zeros((count, count), np.int32), np.zeros(count, np.int32)
    for i in range(count):
        for ant in range(ants):
            heap = homes[ant, i]
            for j in range(count):
                votes[i, j] += homes[ant, j] == heap
        for j in range(count):
            support[i] += votes[i, j] * votes[i, j]
    home, heaps = np.full(count, -1, np.int32), 0
    while support.max() > 0:
        leader = support.argmax()
        for j in range(count):
            if home[j] < 0 and 2 * votes[leader, j] > ants:
                home[j], support[j] = heaps, 0
        heaps += 1
    return home


@kernel
def _tidy(cosines: Floats, home: Ints) -> Ints:
    """Move each text to the heap whose centre is nearest, as an ant only ever takes a heap's very worst item away."""
    heaps, count = home.max() + 1, len(home)
    towards, size, inside = np.zeros((heaps, count), np.float32), np.zeros(heaps), np.zeros(heaps)
    for i in range(count):
        total, row = towards[home[i]], cosines[i]
        for j in range(count):
            total[j] += row[j]
    for i in range(count):
        size[home[i]] += 1
        inside[home[i]] += towards[home[i], i]
    best = np.full(count, -np.inf)
    for heap in range(heaps):
        total, scale, offset = towards[heap], 2 / size[heap], inside[heap] / size[heap] ** 2
        for i in range(count):
            closeness = scale * total[i] - offset
            home[i], best[i] = heap if closeness > best[i] else home[i], max(best[i], closeness)
    return renumber(home)
