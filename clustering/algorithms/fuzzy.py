"""The ant's rules of thumb: Tables I to III of Schockaert et al. (2007), and Mamdani inference over them."""

from functools import cache
from typing import NamedTuple

import numpy as np

from clustering.compiled import Floats

# Table I: the stimulus for dropping the load. A is the heap's average similarity, B the load's similarity to it.
DROP = """
    B\\A  VH   H    M    L    VL
    VH   RH   H    VH   VVH  VVH
    H    L    RH   H    VH   VVH
    M    VVL  L    RH   H    VH
    L    VVL  VVL  L    RH   H
    VL   VVL  VVL  VVL  L    RH
"""

# Table II: the stimulus for picking up a whole heap. M is the heap's minimal similarity.
PICK_UP_ALL = """
    M\\A  VH   H    M    L    VL
    VH   VVH  -    -    -    -
    H    M    VH   -    -    -
    M    L    RL   H    -    -
    L    VVL  VL   L    RH   -
    VL   VVL  VVL  VVL  VL   M
"""

# Table III: the stimulus for picking up the heap's most dissimilar item.
PICK_UP_ONE = """
    M\\A  VH   H    M    L    VL
    VH   M    -    -    -    -
    H    H    RH   -    -    -
    M    VVH  VH   H    -    -
    L    VVH  VVH  VVH  VH   -
    VL   VVH  VVH  VVH  VVH  VVH
"""

# The peaks of the triangular fuzzy sets. Each falls to zero at its neighbours' peaks.
SIMILARITY = {"VL": 0.0, "L": 0.25, "M": 0.5, "H": 0.75, "VH": 1.0}
STIMULUS = {"VVL": 0.0, "VL": 0.12, "L": 0.24, "RL": 0.36, "M": 0.5, "RH": 0.64, "H": 0.76, "VH": 0.88, "VVH": 1.0}

THRESHOLD = 0.5  # every θ, and the exponents below, as in section 4
M1, M2, N1, N2 = 5, 5, 10, 20
GRID = 100  # inputs are rounded to hundredths


class Chances(NamedTuple):
    """The probability of each action, indexed by [M or B, A] in hundredths."""

    pick_up_one: Floats
    pick_up_all: Floats
    drop_item: Floats
    drop_heap: Floats


@cache
def chances() -> Chances:
    one, whole, drop = infer(PICK_UP_ONE), infer(PICK_UP_ALL), infer(DROP)
    either = np.maximum(one + whole, 1e-12)
    tables = (
        one / either * response(one, M1),  # eq. 4
        whole / either * response(whole, M2),  # eq. 5
        response(drop, N1),  # eq. 3
        response(drop, N2),
    )
    return Chances(*(table.astype(np.float32) for table in tables))


def response(stimulus: Floats, exponent: int) -> Floats:
    """Eq. 2: the probability that an ant takes on a task."""
    return stimulus**exponent / (stimulus**exponent + THRESHOLD**exponent)


def infer(table: str) -> Floats:
    """Mamdani inference at every point of the grid: min for AND, max over rules, then the centre of gravity."""
    grid = np.linspace(0, 1, GRID + 1)
    similarity, stimulus = _triangles(SIMILARITY, grid), _triangles(STIMULUS, grid)
    header, *rows = (line.split() for line in table.strip().splitlines())
    strength = {name: np.zeros((len(grid), len(grid))) for name in STIMULUS}
    for row, *conclusions in rows:
        for column, conclusion in zip(header[1:], conclusions, strict=True):
            if conclusion != "-":
                firing = np.minimum.outer(similarity[row], similarity[column])
                strength[conclusion] = np.maximum(strength[conclusion], firing)
    area, moment = np.zeros((2, len(grid), len(grid)))
    for i, point in enumerate(grid):
        height = np.max([np.minimum(strength[name], stimulus[name][i]) for name in STIMULUS if stimulus[name][i]], 0)
        area += height
        moment += height * point
    centre: Floats = moment / np.maximum(area, 1e-12)
    return centre


def _triangles(peaks: dict[str, float], grid: Floats) -> dict[str, Floats]:
    return {name: np.interp(grid, list(peaks.values()), [float(other == name) for other in peaks]) for name in peaks}
