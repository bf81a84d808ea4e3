"""Schockaert et al. (2007), section 5, as written: its relation between snippets, its centres and its recursion."""

from dataclasses import dataclass, field

import numpy as np

from clustering.algorithms.ant import LEADER, World, sort_into_heaps
from clustering.budget import Budget
from clustering.compiled import Flags, Floats, Ints, kernel
from clustering.text.lexicon import WORD
from clustering.text.terms import Corpus

FEWEST_SNIPPETS = 3  # that a term must be in
STEPS_PER_SNIPPET = 5000
# The paper leaves these out. They are those of its authors' implementation.
NEW_HEAP = 0.003
WEAKEST_RELATION = 0.3
SPLIT_ABOVE = 25

LEVEL_SHARES = (0.5, 0.25, 0.25)  # of the searching that the budget allows
SMALLEST_PART = 4
PART_SHARES = (0.03, 0.8)  # of its heap: between these, a part is worth a click
MOST_TERMS = 2000
TERM_SECONDS_PER_PAIR = 1e-10
STEP_SECONDS, STEP_SECONDS_PER_SNIPPET = 4e-8, 5e-10
ROWS_PER_SLICE = 50


@dataclass
class Heap:
    texts: Ints  # ascending
    score: float
    weights: Floats  # eq. 12, for each term of the corpus
    parts: list["Heap"] = field(default_factory=list)


def divide(corpus: Corpus, boilerplate: Flags, seed: int, budget: Budget) -> list[Heap]:
    """The heaps of all snippets, and those of each large heap. Level by level, so that the top has the time first."""
    kept = (corpus.role == WORD) & ~boilerplate
    pairs = np.unique(corpus.term[kept] * np.int64(corpus.size) + corpus.tokens.text[kept])
    terms, texts = np.divmod(pairs, corpus.size)
    root = Heap(np.arange(corpus.size), 1.0, np.zeros(0))
    level = [root]
    for share in LEVEL_SHARES:
        for heap in level:
            if heap is root or not budget.expired():
                inside, its_share = np.isin(texts, heap.texts), share * len(heap.texts) / corpus.size
                heap.parts = _heaps(corpus, heap.texts, terms[inside], texts[inside], seed, budget, its_share)
            if heap is not root:
                heap.parts = _real_parts(heap)
        level = [part for heap in level for part in heap.parts if len(part.texts) > SPLIT_ABOVE]
    return root.parts


def _heaps(
    corpus: Corpus, texts: Ints, term: Ints, holder: Ints, seed: int, budget: Budget, share: float
) -> list[Heap]:
    """`term` and `holder` list which of the texts holds which term."""
    most_terms = budget.cap(MOST_TERMS, TERM_SECONDS_PER_PAIR * len(texts) ** 2, share / 2)
    terms, holds = _relation(texts, term, holder, most_terms)
    used = holds.any(axis=1)  # the paper assumes that no document is empty
    if not used.any():
        return []
    narrower = narrower_than(holds)
    texts, holds = texts[used], holds[used]
    extended = upper_approximation(holds, narrower)
    included = inclusion(extended, budget)
    if included is None:
        return []
    world = World(LEADER, included, leader_values(holds, narrower), NEW_HEAP)
    seconds = STEP_SECONDS + STEP_SECONDS_PER_SNIPPET * len(texts)
    steps = budget.cap(STEPS_PER_SNIPPET * len(texts), seconds, share)
    home = sort_into_heaps(world, steps, seed, budget, seconds)
    heaps = []
    for rows in (np.flatnonzero(home == heap) for heap in np.flatnonzero(np.bincount(home) > 1)):
        weights = np.zeros(len(corpus.words.stem), np.float32)
        weights[terms] = extended[rows].sum(axis=0, dtype=float)
        centre = rows[world.leadership[rows].argmax()]
        heaps.append(Heap(texts[rows], float(included[rows, centre].mean()), weights))
    return heaps


def _relation(texts: Ints, term: Ints, holder: Ints, most_terms: int) -> tuple[Ints, Flags]:
    """The terms, and R: which snippet holds which. Only where the budget requires are the rarest terms left out."""
    spread = np.bincount(term)
    commonest = np.argsort(-spread, kind="stable")[:most_terms]
    terms = np.sort(commonest[spread[commonest] >= FEWEST_SNIPPETS])
    holds, wanted = np.zeros((len(texts), len(terms)), bool), np.isin(term, terms)
    holds[np.searchsorted(texts, holder[wanted]), np.searchsorted(terms, term[wanted])] = True
    return terms, holds


def _real_parts(heap: Heap) -> list[Heap]:
    least, most = (share * len(heap.texts) for share in PART_SHARES)
    parts = [part for part in heap.parts if max(SMALLEST_PART, least) <= len(part.texts) <= most]
    return parts if len(parts) > 1 else []


def narrower_than(holds: Flags) -> Floats:
    """N^T[t1, t2]: the share of the documents with t1 that also have t2."""
    counts = holds.astype(np.float32)
    narrower: Floats = counts.T @ counts / counts.sum(axis=0)[:, None]
    narrower[narrower <= np.float32(WEAKEST_RELATION)] = 0
    return narrower


def upper_approximation(holds: Flags, narrower: Floats) -> Floats:
    """R̂[d, t]: how far t is narrower than some term of d."""
    broader = np.ascontiguousarray(narrower.T)
    return np.array([broader[terms].max(axis=0, initial=0) for terms in holds])


def inclusion(extended: Floats, budget: Budget) -> Floats | None:
    """Eq. 10, N^D[d1, d2]: how far d1 is included in d2. None if the deadline strikes first."""
    by_term = np.ascontiguousarray(extended.T)
    shared = np.zeros((len(extended), len(extended)), np.float32)
    for start in range(0, len(extended), ROWS_PER_SLICE):
        if start and budget.expired():
            return None
        _add_minima(extended[start : start + ROWS_PER_SLICE], by_term, shared[start : start + ROWS_PER_SLICE])
    shared /= shared.diagonal().copy()[:, None]
    return shared


def leader_values(holds: Flags, narrower: Floats) -> Floats:
    """Section 5.2: how general each document's terms are."""
    generality = narrower.sum(axis=0, dtype=float)
    return np.array([generality[terms].sum() for terms in holds])


@kernel
def _add_minima(rows: Floats, by_term: Floats, shared: Floats) -> None:
    for term in range(len(by_term)):
        others = by_term[term]
        for i in range(len(rows)):
            degree, total = rows[i, term], shared[i]
            if degree > 0:
                for j in range(len(others)):
                    total[j] += degree if degree < others[j] else others[j]
