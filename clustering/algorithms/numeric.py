"""Schockaert et al. (2007), section 4: the fuzzy ant on rows of numbers."""

import math
import time

import numpy as np
from numpy.typing import ArrayLike

from clustering.algorithms.ant import GRAVITY, World, sort_into_heaps
from clustering.algorithms.ants_2007 import NEW_HEAP
from clustering.budget import Budget
from clustering.compiled import renumber


def cluster_rows(rows: ArrayLike, iterations: int, seed: int) -> list[int]:
    points = np.array(rows, float)
    if not points.size:
        return [0] * len(points)
    if points.ndim != 2 or not np.isfinite(points).all():
        raise ValueError("vectors must be rows of finite numbers, all of one length")
    points -= points.mean(axis=0)  # keeps the kernel's 32-bit sums small
    pairs = points[np.random.default_rng(seed).permutation(len(points))] - points
    diameter = np.linalg.norm(pairs, axis=1).max() or np.linalg.norm(points, axis=1).max()  # eq. 7: d_max from n pairs
    world = World(GRAVITY, np.ascontiguousarray(points / (diameter or 1), np.float32), np.zeros(0), NEW_HEAP)
    home = sort_into_heaps(world, iterations, seed, Budget(math.inf, math.inf, time.monotonic), 1e-7)
    return [int(heap) for heap in renumber(home)]
