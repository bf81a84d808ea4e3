"""The default algorithm: several fuzzy ants, each by itself, over a relation that is calibrated for each list."""

import numpy as np

from clustering.algorithms.ant import LINKS, World, sort_into_heaps
from clustering.budget import Budget
from clustering.compiled import Floats, Ints, renumber
from clustering.tuning import Tuning

STEP_SECONDS = 2e-7


def partition(cosines: Floats, seed: int, budget: Budget, share: float, tuning: Tuning) -> Ints:
    """[ant, text]: each ant's heaps."""
    world = World(LINKS, _calibrate(cosines, tuning), np.zeros(0), tuning.new_heap)
    steps = budget.cap(tuning.steps * len(cosines), STEP_SECONDS, share / tuning.ants)
    ants = (ant for ant in range(tuning.ants) if ant == 0 or not budget.expired())
    return np.array([renumber(sort_into_heaps(world, steps, seed + ant, budget, STEP_SECONDS)) for ant in ants])


def _calibrate(cosines: Floats, tuning: Tuning) -> Floats:
    """The paper's E. Cosines mean different things in different kinds of text, so it comes from their z-scores."""
    pairs = cosines[np.tri(len(cosines), k=-1, dtype=bool)]
    scores = (cosines - pairs.mean()) / (pairs.std() + 1e-3)
    relation: Floats = np.clip((scores - tuning.midpoint) / tuning.width + 0.5, 0, 1)
    return relation
