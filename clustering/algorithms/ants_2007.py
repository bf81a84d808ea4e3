"""Schockaert et al. (2007), section 5, as written: its relation between snippets, its centres and its labels."""

from collections.abc import Iterator

import numpy as np

from clustering.algorithms.ant import LEADER, World, sort_into_heaps
from clustering.budget import Budget
from clustering.compiled import Flags, Floats, Ints, kernel
from clustering.text.lexicon import CHARACTER, LINK, STOP
from clustering.text.terms import Corpus
from clustering.text.tokens import SPACE
from clustering.topics.labels import Candidate
from clustering.topics.tree import Group

FEWEST_SNIPPETS = 3  # that a term must be in
STEPS_PER_SNIPPET = 5000
LABEL_SHARE = 0.75
# The paper leaves these out. They are those of its authors' implementation.
NEW_HEAP = 0.003
WEAKEST_RELATION = 0.3
SPLIT_ABOVE = 25

LONGEST_LABEL = 6  # tokens
TERM_SECONDS_PER_PAIR = 1e-10
STEP_SECONDS, STEP_SECONDS_PER_SNIPPET = 4e-8, 5e-10
ROWS_PER_SLICE = 50


class Method:
    smallest_to_split = SPLIT_ABOVE + 1

    def __init__(self, corpus: Corpus, boilerplate: Flags, earliest: Ints, seed: int, budget: Budget) -> None:
        self._corpus, self._earliest, self._seed, self._budget = corpus, earliest, seed, budget
        kept = np.flatnonzero((corpus.role <= CHARACTER) & ~boilerplate)
        self._kept = np.split(kept, np.searchsorted(corpus.tokens.text[kept], np.arange(1, corpus.size)))
        self._extended: dict[bytes, tuple[Ints, Floats]] = {}  # for each set of texts divided, its terms and R̂

    def divide(self, texts: Ints, share: float, depth: int) -> list[Group]:
        budget = self._budget
        terms, holds = self._relation(texts, budget.cap(2000, TERM_SECONDS_PER_PAIR * len(texts) ** 2, share / 2))
        used = holds.any(axis=1)  # the paper assumes that no document is empty
        if not used.any():
            return []
        narrower = narrower_than(holds)
        extended = upper_approximation(holds, narrower)
        self._extended[texts.tobytes()] = terms, extended
        texts, holds = texts[used], holds[used]
        included = inclusion(extended[used], budget)
        if included is None:
            return []
        world = World(LEADER, included, leader_values(holds, narrower), NEW_HEAP)
        seconds = STEP_SECONDS + STEP_SECONDS_PER_SNIPPET * len(texts)
        steps = budget.cap(STEPS_PER_SNIPPET * len(texts), seconds, share)
        home = sort_into_heaps(world, steps, self._seed, budget, seconds)
        heaps = [np.flatnonzero(home == heap) for heap in np.flatnonzero(np.bincount(home) > 1)]
        return [
            Group(texts[heap], float(included[heap, heap[world.leadership[heap].argmax()]].mean())) for heap in heaps
        ]

    def least_fit(self, size: int, depth: int) -> float:
        return 0.0  # the paper shows every heap

    def candidates(self, group: Ints, among: Ints) -> Iterator[Candidate]:
        """Terms by eq. 12, each grown into a phrase. Of equals, the one that more snippets really hold comes first."""
        corpus, inside = self._corpus, self._tokens(group)
        inside = inside[self._earliest[inside] <= inside]
        present, counts = np.unique(corpus.term[inside], return_counts=True)
        weights = np.zeros(len(corpus.words.stem))
        if among.tobytes() in self._extended:
            terms, extended = self._extended[among.tobytes()]
            weights[terms] = extended[np.searchsorted(among, group)].sum(axis=0, dtype=float)
        for term in present[np.lexsort((-counts, -weights[present]))]:
            yield self._grow(inside[corpus.term[inside] == term])

    def _tokens(self, texts: Ints) -> Ints:
        return np.concatenate([self._kept[text] for text in texts])

    def _relation(self, texts: Ints, most_terms: int) -> tuple[Ints, Flags]:
        """The terms, and R: which snippet holds which. Only where the budget requires are the rarest terms left out."""
        corpus, tokens = self._corpus, self._tokens(texts)
        term, row = np.divmod(
            np.unique(corpus.term[tokens] * np.int64(corpus.size) + corpus.tokens.text[tokens]), corpus.size
        )
        spread = np.bincount(term)
        commonest = np.argsort(-spread, kind="stable")[:most_terms]
        terms = np.sort(commonest[spread[commonest] >= FEWEST_SNIPPETS])
        holds, wanted = np.zeros((len(texts), len(terms)), bool), np.isin(term, terms)
        holds[np.searchsorted(texts, row[wanted]), np.searchsorted(terms, term[wanted])] = True
        return terms, holds

    def _grow(self, occurrences: Ints) -> Candidate:
        """Add the terms that stand to the right, then to the left, in at least 75% of the term's occurrences."""
        corpus, first, last = self._corpus, occurrences, occurrences
        best, needed = Candidate(first, last, 1.0), LABEL_SHARE * len(occurrences)
        for step in (1, -1):
            first, last = best.first, best.last
            for length in range(last[0] - first[0] + 1, LONGEST_LABEL):
                first, last = (first, last + 1) if step == 1 else (first - 1, last)
                inside = (first >= 0) & (last < len(corpus.term))
                first, last = first[inside], last[inside]
                added, joint = (last, last) if step == 1 else (first, first + 1)
                allowed = (corpus.tokens.gap[joint] <= SPACE) & (corpus.role[added] != STOP)
                for offset in range(length + 1):
                    allowed &= self._earliest[first + offset] <= first
                neighbours = np.bincount(corpus.term[added[allowed]], minlength=1)
                if neighbours.max() < needed:
                    break
                allowed &= corpus.term[added] == neighbours.argmax()
                first, last = first[allowed], last[allowed]
                if corpus.role[added[allowed]].max() < LINK:
                    best = Candidate(first, last, 1.0)
        return best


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
