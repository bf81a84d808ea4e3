"""Cuckoo search joined with a bee colony, after Salini et al.

A nest, which the bees call a food source, is a set of centres of any number. Cuckoos explore, changing that number;
bees refine the centres. Fitness is an information criterion, so the search chooses the number of clusters itself.
"""

from typing import NamedTuple

import numpy as np

from clustering.budget import Budget
from clustering.compiled import Floats, Hashes, Ints, below, kernel, random_state, renumber, step, uniform
from clustering.tuning import Tuning

DIMENSIONS = 24
MOST_CENTRES = 24
NESTS = 8
CYCLES = 40  # MCN in Figure 4
ABANDONED = 0.25  # p_a
LIMIT = 20  # failed visits before a source is left to a scout
LEVY_EXPONENT = 1.5
PENALTY = 1.0  # the price of a centre, in units of ln n
NOISE = 0.05  # variance that no clustering explains; without it, a centre for each hit would be a perfect fit
CYCLE_SECONDS_PER_TEXT = 4e-6

EGG = NESTS  # the arrays have one more nest, in which a new solution is tried out


class Colony(NamedTuple):
    centres: Floats  # [nest, centre, dimension]
    used: Ints  # how many of each nest's centres are in use
    cost: Floats  # the information criterion: lower is fitter
    failures: Ints
    home: Ints  # [nest, text]: the nearest centre
    random: Hashes


def partition(cosines: Floats, seed: int, budget: Budget, share: float, tuning: Tuning) -> Ints:
    points = _reduce(cosines, min(DIMENSIONS, len(cosines)))
    colony = Colony(
        np.zeros((NESTS + 1, max(2, min(MOST_CENTRES, len(cosines) // 2)), len(points)), np.float32),
        np.zeros(NESTS + 1, np.int64),
        np.full(NESTS + 1, np.inf),
        np.zeros(NESTS + 1, np.int64),
        np.zeros((NESTS + 1, len(cosines)), np.int32),
        random_state(seed),
    )
    seconds = CYCLE_SECONDS_PER_TEXT * len(cosines)
    budget.run(lambda cycles: _search(points, colony, cycles), budget.cap(CYCLES, seconds, share), seconds)
    return renumber(colony.home[colony.cost[:NESTS].argmin()])[None]


@kernel
def _reduce(cosines: Floats, dimensions: int) -> Floats:
    """Coordinates, [dimension, text], whose dot products are close to the cosines: a pivoted Cholesky factor."""
    count = len(cosines)
    points = np.zeros((dimensions, count), np.float32)
    unexplained = np.ones(count, np.float32)
    for d in range(dimensions):
        pivot = unexplained.argmax()
        if unexplained[pivot] < 1e-4:
            break
        scale = np.sqrt(unexplained[pivot])
        for i in range(count):
            value = cosines[pivot, i]
            for earlier in range(d):
                value -= points[earlier, pivot] * points[earlier, i]
            points[d, i] = value / scale
            unexplained[i] -= points[d, i] ** 2
    return points


@kernel
def _search(points: Floats, colony: Colony, cycles: int) -> None:
    cost, random = colony.cost, colony.random
    for nest in range(NESTS):
        if cost[nest] == np.inf:
            _build(points, colony, nest)
    for _ in range(cycles):
        for nest in range(NESTS):  # Figure 3, lines 4 to 8
            _fly(points, colony, nest)
            _keep_if_fitter(points, colony, below(random, NESTS))
        if uniform(random) < ABANDONED:  # line 9
            _build(points, colony, int(cost[:NESTS].argmax()))
        for nest in range(NESTS):  # Figure 4, step 4: the employed bees
            _forage(points, colony, nest)
        for _ in range(NESTS):  # steps 5 and 6: the onlookers
            _forage(points, colony, _follow_dance(colony))
        for nest in range(NESTS):  # step 7: the scouts. The best source is never given up.
            if colony.failures[nest] > LIMIT and nest != cost[:NESTS].argmin():
                _build(points, colony, nest)


@kernel
def _build(points: Floats, colony: Colony, nest: int) -> None:
    """Eq. 4: a random number of centres, each between two random texts, which keeps it where the data is."""
    colony.used[EGG] = 1 + below(colony.random, colony.centres.shape[1])
    for centre in colony.centres[EGG, : colony.used[EGG]]:
        low, high = below(colony.random, points.shape[1]), below(colony.random, points.shape[1])
        for d in range(len(centre)):
            centre[d] = points[d, low] + uniform(colony.random) * (points[d, high] - points[d, low])
    colony.cost[nest] = np.inf
    _keep_if_fitter(points, colony, nest)


@step
def _fly(points: Floats, colony: Colony, nest: int) -> None:
    """Eq. 1: a Lévy flight. Its length, mostly 1 and now and then large, is how many centres are added or removed."""
    centres, used, random = colony.centres[EGG], colony.used, colony.random
    _copy(colony, nest, EGG)
    for _ in range(int(min(len(centres), (1 - uniform(random)) ** (-1 / LEVY_EXPONENT)))):
        if used[EGG] == len(centres) or (used[EGG] > 1 and uniform(random) < 0.5):
            removed = below(random, used[EGG])
            used[EGG] -= 1
            for d in range(len(points)):
                centres[removed, d] = centres[used[EGG], d]
        else:
            text = below(random, points.shape[1])
            for d in range(len(points)):
                centres[used[EGG], d] = points[d, text]
            used[EGG] += 1


@kernel
def _forage(points: Floats, colony: Colony, nest: int) -> None:
    """Eq. 3: move one centre towards or away from a centre of another source."""
    centres, random = colony.centres, colony.random
    other = (nest + 1 + below(random, NESTS - 1)) % NESTS
    _copy(colony, nest, EGG)
    moved, guide = centres[EGG, below(random, colony.used[EGG])], centres[other, below(random, colony.used[other])]
    phi = 2 * uniform(random) - 1
    for d in range(len(moved)):
        moved[d] += phi * (moved[d] - guide[d])
    colony.failures[nest] += 1
    _keep_if_fitter(points, colony, nest)


@kernel
def _follow_dance(colony: Colony) -> int:
    """Eq. 2: choose a source in proportion to its fitness."""
    best, total = colony.cost[:NESTS].min(), 0.0
    for nest in range(NESTS):
        total += 1 / (1 + colony.cost[nest] - best)
    draw = uniform(colony.random) * total
    for nest in range(NESTS):
        draw -= 1 / (1 + colony.cost[nest] - best)
        if draw < 0:
            return nest
    return NESTS - 1


@kernel
def _keep_if_fitter(points: Floats, colony: Colony, nest: int) -> None:
    """Greedy selection between the egg and a nest."""
    centres, count = colony.centres[EGG], points.shape[1]
    _assign(points, centres[: colony.used[EGG]], colony.home[EGG])
    colony.used[EGG], error = _recentre(points, centres, colony.home[EGG])
    colony.cost[EGG] = count * np.log(error / count + NOISE) + PENALTY * colony.used[EGG] * np.log(count)
    if colony.cost[EGG] < colony.cost[nest]:
        _copy(colony, EGG, nest)
        colony.failures[nest] = 0


@kernel
def _assign(points: Floats, centres: Floats, home: Ints) -> None:
    nearest, distance = np.full(len(home), np.inf, np.float32), np.empty(len(home), np.float32)
    for c in range(len(centres)):
        distance[:] = 0
        for d in range(len(points)):
            coordinates, centre = points[d], centres[c, d]
            for i in range(len(home)):
                distance[i] += (coordinates[i] - centre) * (coordinates[i] - centre)
        for i in range(len(home)):
            if distance[i] < nearest[i]:
                nearest[i], home[i] = distance[i], c


@kernel
def _recentre(points: Floats, centres: Floats, home: Ints) -> tuple[int, float]:
    """Move each centre to the mean of its texts and drop the empty ones. Returns their number and the squared error."""
    sizes, error = np.zeros(len(centres), np.int32), 0.0
    centres[:] = 0
    for i in range(len(home)):
        sizes[home[i]] += 1
        for d in range(len(points)):
            centres[home[i], d] += points[d, i]
            error += points[d, i] * points[d, i]
    count = 0
    for c in range(len(centres)):
        if sizes[c]:
            for d in range(len(points)):
                centres[count, d] = centres[c, d] / sizes[c]
                error -= sizes[c] * centres[count, d] * centres[count, d]
            count += 1
    return count, max(error, 0.0)


@step
def _copy(colony: Colony, source: int, target: int) -> None:
    centres, home = colony.centres, colony.home
    colony.used[target], colony.cost[target] = colony.used[source], colony.cost[source]
    for c in range(colony.used[source]):
        for d in range(centres.shape[2]):
            centres[target, c, d] = centres[source, c, d]
    for i in range(home.shape[1]):
        home[target, i] = home[source, i]
