"""The relation that `ants` and `csabc` work on: the two similarities blended, then smoothed over near neighbours."""

import numpy as np

from clustering.compiled import Floats, Ints, kernel
from clustering.tuning import Tuning

NEIGHBOURS = 8
NEIGHBOUR_SHARE = 0.27  # of a short list, at most
ROUNDS = 3


def smooth(cosines: Floats, tuning: Tuning) -> Floats:
    """The cosines after each text's vector has taken in its neighbours', so that texts with no word in common can meet.

    A neighbour pulls by how near it is. So a small tight group keeps to itself, and a loner stays where it is.
    """
    count = len(cosines)
    who, near = nearest(cosines, 1 + max(1, min(count - 2, NEIGHBOURS, round(NEIGHBOUR_SHARE * count))))
    return _diffuse(cosines, who, _pulls(near, tuning.pull, tuning.background), ROUNDS)


@kernel
def nearest(cosines: Floats, count: int) -> tuple[Ints, Floats]:
    """Among the texts that have a row, each one's nearest others and its cosines to them, nearest first."""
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
def blend(words: Floats, meaning: Floats, share: float, centring: float) -> Floats:
    # With m the mean vector and c the centring, (x - cm)·(y - cm) = x·y - offset(x) - offset(y).
    rows, count = words.shape
    offset, scale, mean_square = np.zeros(count, np.float32), np.empty(count, np.float32), 0.0
    for i in range(rows):
        for j in range(count):
            offset[j] += meaning[i, j]
    for i in range(rows):
        mean_square += offset[i] / rows**2
    for j in range(count):
        offset[j] = centring * offset[j] / rows - centring**2 * mean_square / 2
        scale[j] = np.sqrt(share / max(1e-2, 1 - 2 * offset[j]))
    blended = np.empty_like(words)
    for i in range(rows):
        own_offset, own_scale = offset[i], scale[i]
        for j in range(count):
            centred = (meaning[i, j] - (own_offset + offset[j])) * (own_scale * scale[j])
            blended[i, j] = centred + np.float32(1 - share) * words[i, j]
        blended[i, i] = 1
    return blended


@kernel
def _pulls(near: Floats, pull: float, background: float) -> Floats:
    pulls, overall = np.empty((len(near), near.shape[1] - 1), np.float32), 1e-9
    for i in range(len(near)):
        total = 1e-9
        for k in range(pulls.shape[1]):
            nearness = max(0.0, near[i, k] - background * max(0.0, near[i, -1]))
            pulls[i, k] = nearness * np.sqrt(nearness)
            total += pulls[i, k]
        for k in range(pulls.shape[1]):  # halfway between every text being pulled as hard, and by its raw cosines
            pulls[i, k] /= np.sqrt(total)
        overall += np.sqrt(total)
    for i in range(len(near)):
        for k in range(pulls.shape[1]):
            pulls[i, k] *= pull * len(near) / overall
    return pulls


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
