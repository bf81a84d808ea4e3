"""Choosing labels for a reader, who wants one of the hits and clicks the label that seems nearest to it."""

import numpy as np

from clustering.compiled import Flags, Floats, Ints, kernel, step
from clustering.topics.candidates import Candidates
from clustering.tuning import Tuning
from clustering.vectors.embeddings import EXACT, dot

NO_PARENT = -1


def choose(
    candidates: Candidates,
    members: Flags,
    worth: Floats,
    weight: Ints,
    beside: list[int],
    parent: int,
    count: int,
    tuning: Tuning,
) -> list[int]:
    """Up to `count` candidates, best first, that differ from each other and from those `beside` them.

    Each also has a word that their `parent` lacks.
    `worth` is what a click on each is worth, 0 if it is ruled out. `weight` is how many hits each text stands for.
    """
    texts, rows = weight.nonzero()[0], (worth > 0).nonzero()[0]
    if not len(texts) or not len(rows) or count <= 0:
        return []
    odds, inside = _odds(candidates.near, members, rows, texts, tuning.record)
    labels = candidates.terms, candidates.vectors, rows, np.array(beside, np.int64), parent
    chosen = _greedy(odds, inside, worth[rows], weight[texts].astype(np.float32), *labels, count, tuning.record)
    found: list[int] = rows[chosen].tolist()
    return found


@kernel
def _odds(near: Floats, members: Flags, rows: Ints, texts: Ints, tuning: Tuning) -> tuple[Floats, Floats]:
    """[text, row]: the odds that one who wants the text clicks this label rather than none, and whether it is there."""
    odds, inside = np.empty((len(texts), len(rows)), np.float32), np.empty((len(texts), len(rows)), np.float32)
    for r, row in enumerate(rows):
        mean = 0.0
        for text in texts:
            mean += near[row, text] / len(texts)
        for t, text in enumerate(texts):
            # exp(x) is close to (1 + x/16)¹⁶, which is far quicker, and the same on every processor.
            value = max(0.0, 1 + (near[row, text] - mean) / (16 * tuning.doubt))
            for _ in range(4):
                value *= value
            odds[t, r], inside[t, r] = min(max(value, 1e-6), 1e6), members[row, text]
    return odds, inside


@kernel
def _greedy(
    odds: Floats,
    inside: Floats,
    worth: Floats,
    weight: Floats,
    terms: Ints,
    vectors: Floats,
    rows: Ints,
    beside: Ints,
    parent: int,
    count: int,
    tuning: Tuning,
) -> Ints:
    """Add the label that raises the reader's expected gain the most, until there are enough or none does."""
    texts, cover = len(odds), np.float32(tuning.cover)
    value = worth.astype(np.float32)
    all_odds, gained, best = np.ones(texts, np.float32), np.zeros(texts, np.float32), np.zeros(texts, np.float32)
    chosen, taken, open_to = np.empty(count, np.int64), 0, np.ones(len(rows), np.bool_)
    while taken < count:
        gain = np.zeros(len(rows), np.float32)
        for t in range(texts):
            its_odds, there, so_far = odds[t], inside[t], gained[t] / all_odds[t]
            total, sum_of_gains, own_best, own_weight = all_odds[t], gained[t], best[t], weight[t]
            for r in range(len(rows)):
                found = there[r] * value[r]
                clicked = (sum_of_gains + its_odds[r] * found) / (total + its_odds[r]) - so_far
                gain[r] += own_weight * (clicked + cover * max(np.float32(0), found - own_best))
        pick = -1
        while pick < 0:
            for r in range(len(rows)):
                if open_to[r] and gain[r] > 0 and (pick < 0 or gain[r] > gain[pick]):
                    pick = r
            if pick < 0:
                return chosen[:taken]
            open_to[pick], own_terms = False, _shared_terms(terms, rows[pick], rows[pick])
            is_new = parent == NO_PARENT or _shared_terms(terms, rows[pick], parent) < own_terms
            for other in beside:
                is_new = is_new and not _says_the_same(terms, vectors, rows[pick], other, tuning)
            for other in chosen[:taken]:
                is_new = is_new and not _says_the_same(terms, vectors, rows[pick], rows[other], tuning)
                alike = _shared_terms(terms, rows[pick], rows[other]) > 0
                is_new = is_new and _overlap(inside, pick, other, alike) < tuning.same_hits
            pick = pick if is_new else -1
        for t in range(texts):
            found = inside[t, pick] * value[pick]
            all_odds[t] += odds[t, pick]
            gained[t] += odds[t, pick] * found
            best[t] = max(best[t], found)
        chosen[taken], taken = pick, taken + 1
    return chosen


@step
def _says_the_same(terms: Ints, vectors: Floats, a: int, b: int, tuning: Tuning) -> bool:
    """One has all the other's words, or they are synonyms. Those that share a word are alike for that reason alone."""
    shared = _shared_terms(terms, a, b)
    if shared > 0:
        return shared >= min(_shared_terms(terms, a, a), _shared_terms(terms, b, b))
    return dot(vectors[a], vectors[b]) >= tuning.same_meaning * EXACT**2


@step
def _shared_terms(terms: Ints, a: int, b: int) -> int:
    shared = 0
    for i in range(terms.shape[1]):
        for j in range(terms.shape[1]):
            if terms[a, i] >= 0 and terms[a, i] == terms[b, j]:
                shared += 1
                break
    return shared


@step
def _overlap(inside: Floats, a: int, b: int, alike: bool) -> float:
    """The share of two topics' texts that both have. If their labels are alike, the share of the smaller topic's."""
    both = in_a = in_b = 0.0
    for t in range(len(inside)):
        both, in_a, in_b = both + inside[t, a] * inside[t, b], in_a + inside[t, a], in_b + inside[t, b]
    return both / (min(in_a, in_b) if alike else in_a + in_b - both)
