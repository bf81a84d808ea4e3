"""The ants sort a sample of documents into heaps. A term is telling if its holders gather in few of them."""

import numpy as np
from scipy import sparse

from clustering.algorithms.ant import LINKS, World, sort_into_heaps
from clustering.budget import Budget
from clustering.compiled import Floats, Ints

ANTS = 8
SORTED = 1000  # documents for each ant. Every other document then joins the heap that is nearest to it
STEPS = 300  # for each document
MIDPOINT, WIDTH, NEW_HEAP = 2.0, 4.0, 0.002


def vectors_of(times: sparse.csr_array) -> sparse.csr_array:
    """Each document's words as a unit vector, by TF-IDF."""
    vectors = times.astype(np.float32)
    rarity = np.log(vectors.shape[0] / np.bincount(vectors.indices, minlength=vectors.shape[1]).clip(1))
    vectors.data = ((1 + np.log(vectors.data)) * rarity[vectors.indices]).astype(np.float32)
    return sparse.csr_array(vectors / np.sqrt(vectors.power(2).sum(axis=1) + 1e-9)[:, None])


def sort(vectors: sparse.csr_array) -> list[Ints]:
    """Each ant's heap for every document. The documents must be in a random order."""
    size, unhurried = vectors.shape[0], Budget(np.inf, np.inf, lambda: 0.0)
    opinions = []
    for ant in range(ANTS):
        own = vectors[(np.arange(min(size, SORTED)) + ant * size // ANTS) % size]
        cosines = (own @ own.T).toarray()
        others = cosines[np.triu_indices_from(cosines, 1)]
        relation = 0.5 + ((cosines - others.mean()) / (others.std() + 1e-6) - MIDPOINT) / WIDTH
        world = World(LINKS, relation.clip(0, 1).astype(np.float32), np.zeros(0), NEW_HEAP)
        home = np.unique(sort_into_heaps(world, STEPS * len(cosines), ant, unhurried, 1e-7), return_inverse=True)[1]
        opinions.append(_nearest(vectors, _members(home) @ own))
    return opinions


def together(holds: sparse.csr_array, opinions: list[Ints]) -> Floats:
    """For each term, the share of the pairs of its holders that share a heap, less the share of any pairs that do."""
    size, holders = holds.shape[0], holds.sum(axis=0)
    shares = np.zeros(holds.shape[1])
    for home in opinions:
        sizes = np.bincount(home)
        chance = (sizes * (sizes - 1)).sum() / (size * (size - 1))
        shares += ((_members(home) @ holds).power(2).sum(axis=0) - holders) / (holders * (holders - 1)) - chance
    return np.maximum(shares / len(opinions), 0, out=shares)


def _members(home: Ints) -> sparse.csr_array:
    return sparse.csr_array((np.ones(len(home), np.float32), (home, np.arange(len(home)))))


def _nearest(vectors: sparse.csr_array, centres: sparse.csr_array) -> Ints:
    lengths = np.sqrt(centres.power(2).sum(axis=1) + 1e-9)
    nearest: Ints = ((vectors @ centres.T).toarray() / lengths).argmax(axis=1)
    return nearest
