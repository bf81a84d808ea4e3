"""The ants sort a sample of documents into heaps. A term is telling if its holders gather in few of them."""

import numpy as np
from scipy import sparse

from clustering.algorithms.ant import LINKS, World, sort_into_heaps
from clustering.budget import Budget
from clustering.compiled import Floats, Ints
from clustering.tuning import ENGLISH, PROFILE

DIMENSIONS = 100
SORTED = 1000  # documents for each ant. An ant's memory grows with the square of this


def vectors_of(times: sparse.csr_array) -> Floats:
    """Each document as a unit vector: its words by TF-IDF, in the directions in which the documents differ most."""
    weights = times.astype(np.float64)
    rarity = np.log(weights.shape[0] / np.bincount(weights.indices, minlength=weights.shape[1]).clip(1))
    weights.data = (1 + np.log(weights.data)) * rarity[weights.indices]
    weights = sparse.csr_array(weights / np.sqrt(weights.power(2).sum(axis=1) + 1e-9)[:, None])
    directions = np.random.default_rng(0).standard_normal((weights.shape[1], DIMENSIONS))
    for _ in range(5):  # subspace iteration
        directions = np.linalg.qr(weights.T @ (weights @ directions))[0]
    vectors = weights @ directions
    return _unit(vectors - vectors.mean(axis=0))


def sort(vectors: Floats) -> list[Ints]:
    """Each ant's heap for every document. The documents must be in a random order.

    An ant sorts its own share of them. Then every document goes to the heap whose centre is nearest, twice over.
    """
    size, unhurried = len(vectors), Budget(np.inf, np.inf, lambda: 0.0)
    opinions = []
    for ant in range(ENGLISH.ants):
        own = vectors[(np.arange(min(size, SORTED)) + ant * size // ENGLISH.ants) % size]
        cosines = own @ own.T
        others = cosines[np.triu_indices_from(cosines, 1)]
        relation = 0.5 + ((cosines - others.mean()) / (others.std() + 1e-6) - ENGLISH.midpoint) / ENGLISH.width
        world = World(LINKS, relation.clip(0, 1).astype(np.float32), np.zeros(0), ENGLISH.new_heap)
        home = sort_into_heaps(world, PROFILE.steps * len(own), ant, unhurried, 1e-7)
        for placed in (own, vectors):
            home = (vectors @ _unit(_members(home) @ placed).T).argmax(axis=1)
        opinions.append(home)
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
    """[heap, document]"""
    return sparse.csr_array((np.ones(len(home)), (np.unique(home, return_inverse=True)[1], np.arange(len(home)))))


def _unit(vectors: Floats) -> Floats:
    """Rounded so that every dot product is exact, whatever the BLAS and its number of threads."""
    unit: Floats = np.rint(2048 * vectors / (np.linalg.norm(vectors, axis=1, keepdims=True) + 1e-9)) / 2048
    return unit
