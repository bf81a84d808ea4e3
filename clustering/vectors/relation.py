"""The relation that `ants` and `csabc` work on: the texts' cosines, smoothed over near neighbours."""

import math

import numpy as np

from clustering.compiled import Floats, Ints, kernel
from clustering.tuning import Tuning


def smooth(cosines: Floats, tuning: Tuning) -> Floats:
    """The cosines after each text's vector has taken in its neighbours', so that texts with no word in common can meet.

    A neighbour pulls by how near it is. So a small tight group keeps to itself, and a loner stays where it is.
    """
    who, near = nearest(cosines, 1 + min(tuning.neighbours, math.isqrt(len(cosines) - 1)))
    # The first text that is no neighbour shows how much of a cosine is mere background.
    pulls = np.maximum(0, near[:, :-1] - tuning.background * np.maximum(0, near[:, -1:]))
    pulls *= np.sqrt(pulls)
    # Halfway between every text being pulled as hard, and by its raw cosines. The average pull equals a text's own.
    strength = np.sqrt(pulls.sum(axis=1, keepdims=True) + 1e-9)
    return _diffuse(cosines, who, pulls / (strength * strength.mean()), tuning.rounds)


@kernel
def nearest(cosines: Floats, count: int) -> tuple[Ints, Floats]:
    """[text, place]: among the texts that have a row, each one's nearest others and its cosines to them, in order."""
    who = np.zeros((len(cosines), count), np.int32)
    near = np.full((len(cosines), count), -2, np.float32)
    for i in range(len(cosines)):
        farthest = np.float32(-2)
        for j in range(len(cosines)):
            if cosines[i, j] > farthest and j != i:
                place = count - 1
                while place and near[i, place - 1] < cosines[i, j]:
                    near[i, place], who[i, place] = near[i, place - 1], who[i, place - 1]
                    place -= 1
                near[i, place], who[i, place] = cosines[i, j], j
                farthest = near[i, count - 1]
    return who, near


@kernel
def _diffuse(cosines: Floats, who: Ints, pulls: Floats, rounds: int) -> Floats:
    """With W the sparse matrix of pulls plus the identity, Wʳ·cosines·Wʳᵀ, scaled back to a unit diagonal."""
    count = len(cosines)
    current, following = cosines.copy(), np.empty_like(cosines)
    for done in range(2 * rounds):
        if done == rounds:
            current = current.T.copy()
        for i in range(count):
            row, own = following[i], current[i]
            for j in range(count):
                row[j] = own[j]
            for k in range(pulls.shape[1]):
                pull, neighbour = pulls[i, k], current[who[i, k]]
                for j in range(count):
                    row[j] += pull * neighbour[j]
        current, following = following, current
    scale = np.empty(count, np.float32)
    for i in range(count):
        scale[i] = 1 / np.sqrt(max(current[i, i], 1e-9))
    for i in range(count):
        row, own_scale = current[i], scale[i]
        for j in range(count):
            row[j] *= own_scale * scale[j]
    return current
