"""The fuzzy ant of Schockaert et al. (2007), section 3.2, as a kernel.

The ant is the same for every use. What differs is how it perceives a heap:

LINKS    by the mean similarity between its items (`ants`);
LEADER   by its most general item (`ants-2007`, section 5.2);
GRAVITY  by its centre of gravity (numeric data, section 4).

Each heap keeps the sum of its items' rows, so that all three are cheap.
"""

from typing import Any, NamedTuple

import numpy as np

from clustering.algorithms.fuzzy import GRID, chances
from clustering.budget import Budget
from clustering.compiled import Floats, Hashes, Ints, below, kernel, random_state, step, uniform

LINKS, LEADER, GRAVITY = range(3)
K1 = K2 = 5  # section 4
NONE = -1


class World(NamedTuple):
    """What the ant is to sort."""

    perception: int
    rows: Floats  # an item's similarities to all items; for GRAVITY its coordinates, scaled so that d_max is 1
    leadership: Floats  # for LEADER, each item's leader value
    new_heap: float  # the probability that a loaded ant starts a new heap


# The rows of the array that describes the heaps. A heap is a linked list of items, and has a column of its own.
FIRST, SIZE, WORST, CENTRE, NEXT, ORDER = range(6)
# ORDER lists the heaps on the ground, then the unused ones. The load is the first after those on the ground.
AVERAGE, MINIMUM = range(2)
ON_GROUND, LOADED = range(2)

# The heaps, their AVERAGE and MINIMUM similarity (eq. 6), the sums of their rows, the ant, and its random numbers.
State = tuple[Ints, Floats, Floats, Ints, Hashes]


def sort_into_heaps(world: World, steps: int, seed: int, budget: Budget, step_seconds: float) -> Ints:
    """Let one ant work, from a heap for each item. Returns each item's heap."""
    # As plain tuples, which numba takes in ten times faster than named ones.
    state, plain_world, chance = _scatter(world.rows, random_state(seed)), tuple(world), tuple(chances())
    budget.run(lambda steps: _walk(plain_world, state, chance, steps), steps, step_seconds)
    return _heap_of_each_item(state[0])


def _scatter(rows: Floats, random: Hashes) -> State:
    heaps = np.empty((6, len(rows)), np.int32)
    heaps[:], heaps[SIZE], heaps[NEXT] = np.arange(len(rows)), 1, NONE
    return heaps, np.ones((2, len(rows))), rows.copy(), np.array([len(rows), 0]), random


@step
def _walk(world: tuple[Any, ...], state: State, chance: tuple[Floats, ...], steps: int) -> None:
    perception, rows, leadership, new_heap = world
    heaps, similarity, sums, ant, random = state
    pick_up_one, pick_up_all, drop_item, drop_heap = chance
    on_ground, loaded = ant[ON_GROUND], ant[LOADED]
    for _ in range(steps):
        if loaded and (on_ground == 0 or uniform(random) < new_heap):
            on_ground, loaded = on_ground + 1, 0
            continue
        place = below(random, on_ground)
        heap = heaps[ORDER, place]
        size, draw = heaps[SIZE, heap], uniform(random)
        a = _hundredths(similarity[AVERAGE, heap])
        if loaded:
            load = heaps[ORDER, on_ground]
            if size == 1 and heaps[SIZE, load] > 1:
                continue
            b = _affinity(perception, rows, heaps, similarity, sums, load, heap)
            if size == 1:
                drop = b**K2
            else:
                drop = drop_item[_hundredths(b), a] if heaps[SIZE, load] == 1 else drop_heap[_hundredths(b), a]
            if draw < drop:
                _merge(heaps, sums, load, heap)
                _perceive(perception, rows, leadership, heaps, similarity, sums, heap)
                loaded = 0
            continue
        if size == 1:
            whole, one = 1.0, 0.0
        elif size == 2:
            pair = _pair(perception, similarity[MINIMUM, heap])
            whole, one = pair**K1, (1 - pair) ** K1
        else:
            m = _hundredths(similarity[MINIMUM, heap])
            whole, one = pick_up_all[m, a], pick_up_one[m, a]
        if draw < whole:
            on_ground, loaded = on_ground - 1, 1
            heaps[ORDER, place], heaps[ORDER, on_ground] = heaps[ORDER, on_ground], heap
        elif draw < whole + one:
            load, loaded = heaps[ORDER, on_ground], 1
            _take_worst(rows, heaps, sums, heap, load)
            similarity[AVERAGE, load] = similarity[MINIMUM, load] = 1
            _perceive(perception, rows, leadership, heaps, similarity, sums, heap)
    ant[ON_GROUND], ant[LOADED] = on_ground, loaded


@step
def _hundredths(value: float) -> int:
    return min(GRID, max(0, int(value * GRID + 0.5)))


@step
def _pair(perception: int, minimum: float) -> float:
    """E(a, b) in a heap of two. Their centre of gravity is half as far from each."""
    return max(0.0, 2 * minimum - 1) if perception == GRAVITY else minimum


@step
def _affinity(
    perception: int, rows: Floats, heaps: Ints, similarity: Floats, sums: Floats, load: int, heap: int
) -> float:
    """B: the mean similarity of the load's items to the heap."""
    if perception == LEADER:
        return float(sums[load, heaps[CENTRE, heap]] / heaps[SIZE, load])
    if perception == GRAVITY:  # the paper's lower bound, by the Łukasiewicz t-norm
        centres = 1 - _distance(sums, load, heaps[SIZE, load], sums, heap, heaps[SIZE, heap])
        return max(0.0, centres + float(similarity[AVERAGE, load]) - 1)
    small, large = (load, heap) if heaps[SIZE, load] < heaps[SIZE, heap] else (heap, load)
    total, item = 0.0, heaps[FIRST, small]
    while item != NONE:
        total += sums[large, item]
        item = heaps[NEXT, item]
    return float(total / (heaps[SIZE, load] * heaps[SIZE, heap]))


@step
def _perceive(
    perception: int, rows: Floats, leadership: Floats, heaps: Ints, similarity: Floats, sums: Floats, heap: int
) -> None:
    """Find a changed heap's centre, its average and minimal similarity, and its most dissimilar item."""
    size = heaps[SIZE, heap]
    centre = item = heaps[FIRST, heap]
    while perception == LEADER and item != NONE:
        if leadership[item] > leadership[centre]:
            centre = item
        item = heaps[NEXT, item]
    total, least, item = 0.0, np.inf, heaps[FIRST, heap]
    while item != NONE:
        if size == 1:
            value = 1.0
        elif perception == LINKS:
            value = (sums[heap, item] - rows[item, item]) / (size - 1)
        elif perception == LEADER:
            value = rows[item, centre]
        else:
            value = max(0.0, 1 - _distance(rows, item, 1, sums, heap, size))  # eq. 7
        total += value
        if value < least:
            least, heaps[WORST, heap] = value, item
        item = heaps[NEXT, item]
    heaps[CENTRE, heap], similarity[AVERAGE, heap], similarity[MINIMUM, heap] = centre, total / size, least


@step
def _distance(left: Floats, i: int, left_count: int, right: Floats, j: int, right_count: int) -> float:
    """Between two means, each given as a sum and a count."""
    total = 0.0
    for d in range(left.shape[1]):
        total += (left[i, d] / left_count - right[j, d] / right_count) ** 2
    return float(np.sqrt(total))


@step
def _merge(heaps: Ints, sums: Floats, load: int, heap: int) -> None:
    last = heaps[FIRST, load]
    while heaps[NEXT, last] != NONE:
        last = heaps[NEXT, last]
    heaps[NEXT, last], heaps[FIRST, heap] = heaps[FIRST, heap], heaps[FIRST, load]
    heaps[SIZE, heap] += heaps[SIZE, load]
    heaps[FIRST, load], heaps[SIZE, load] = NONE, 0
    source, target = sums[load], sums[heap]
    for d in range(len(source)):
        target[d] += source[d]


@step
def _take_worst(rows: Floats, heaps: Ints, sums: Floats, heap: int, load: int) -> None:
    item = heaps[WORST, heap]
    if heaps[FIRST, heap] == item:
        heaps[FIRST, heap] = heaps[NEXT, item]
    else:
        before = heaps[FIRST, heap]
        while heaps[NEXT, before] != item:
            before = heaps[NEXT, before]
        heaps[NEXT, before] = heaps[NEXT, item]
    heaps[SIZE, heap] -= 1
    heaps[FIRST, load], heaps[CENTRE, load], heaps[SIZE, load], heaps[NEXT, item] = item, item, 1, NONE
    row, rest, alone = rows[item], sums[heap], sums[load]
    for d in range(len(row)):
        rest[d] -= row[d]
    for d in range(len(row)):
        alone[d] = row[d]


@kernel
def _heap_of_each_item(heaps: Ints) -> Ints:
    home = np.empty(heaps.shape[1], np.int32)
    for heap in range(heaps.shape[1]):
        item = heaps[FIRST, heap]
        while item != NONE:
            home[item] = heap
            item = heaps[NEXT, item]
    return home
