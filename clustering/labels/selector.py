"""The selector: from scored candidates to labels that differ from each other and between them hold the hits."""

from typing import NamedTuple

import numpy as np

from clustering.compiled import Flags, Floats, Ints, kernel, step
from clustering.tuning import Tuning
from clustering.vectors.embeddings import EXACT, dot

_NO_PARENT = -1


class Wording(NamedTuple):
    """What shows that two candidates say the same."""

    terms: Ints  # [candidate, place]: its own words, with -1 for the query's and stop words, and as padding
    roots: Ints  # the same, but that words which begin alike share a number: "hormonal" and "hormones"
    query_words: Ints  # the query's words that it holds, as bits
    language: Ints  # 0 if a text in the list's commonest language has it, and otherwise a number for its language
    vectors: Floats  # [candidate, dimension]: the meaning of its own words, of length `EXACT`


def choose(
    scores: Floats,
    wording: Wording,
    members: Flags,
    weight: Floats,
    count: int,
    base: float,
    tuning: Tuning,
    *,
    beside: tuple[int, ...] = (),
    parent: int | None = None,
) -> list[int]:
    """Up to `count` candidates, best first. One with a score of 0 is ruled out.

    Args:
        members: [candidate, text]: the texts that a click on each would give.
        weight: What it is worth to have each text under some label.
        base: What a label is worth without holding any new text, as a share of all the texts. The more, the less
            does cover count against the score.
        beside: Candidates that are labels already, and must not be said again.
        parent: A candidate to which each label must add a word.
    """
    if count <= 0 or not weight.any():
        return []
    worth, share = scores * np.where(wording.language > 0, tuning.other_language, 1.0), weight / weight.sum()
    above = _NO_PARENT if parent is None else parent
    chosen = _greedy(worth, *wording, members, share, count, base, np.array(beside, int), above, tuning.record)
    found: list[int] = chosen.tolist()
    return found


@kernel
def _greedy(
    worth: Floats,
    terms: Ints,
    roots: Ints,
    query_words: Ints,
    language: Ints,
    vectors: Floats,
    members: Flags,
    weight: Floats,
    count: int,
    base: float,
    beside: Ints,
    parent: int,
    tuning: Tuning,
) -> Ints:
    """The chosen rows, picked greedily by worth × √(base + new cover). Each pick lowers the worth of its likes."""
    scores, open_to = worth.copy(), [one for one in range(len(worth)) if worth[one] > 0]
    for one in open_to:
        if parent != _NO_PARENT and _shared(terms, one, parent) == _shared(terms, one, one):
            worth[one] = 0
        for other in beside:
            worth[one] *= _newness_of_words(terms, roots, query_words, language, vectors, one, int(other), tuning)
    # The weight of each one's members, and of those that no chosen label holds yet.
    size, new = np.zeros(len(worth)), np.zeros(len(worth))
    for one in open_to:
        for text in range(len(weight)):
            size[one] += members[one, text] * weight[text]
        new[one] = size[one]
    left, chosen, taken = weight.copy(), np.empty(count, np.int64), 0
    while taken < count:
        best, best_gain = -1, 0.0
        for one in open_to:
            gain = worth[one] * np.sqrt(base + max(new[one], 0.0))
            if gain > best_gain and worth[one] >= tuning.least_new * scores[one]:
                best, best_gain = one, gain
        if best < 0:
            break
        chosen[taken], taken, worth[best] = best, taken + 1, 0
        held = [text for text in range(len(weight)) if members[best, text]]
        for one in open_to:
            if worth[one] > 0:
                both = 0.0
                for text in held:
                    both += members[one, text] * weight[text]
                    new[one] -= members[one, text] * left[text] * (1 - tuning.held_again)
                overlap = both / (size[one] + size[best] - both + 1e-12)
                worth[one] *= _newness_of_words(terms, roots, query_words, language, vectors, one, best, tuning)
                worth[one] *= min(1.0, max(0.0, (1 - overlap) / (1 - tuning.same_hits)))
        for text in held:
            left[text] *= tuning.held_again
    return chosen[:taken]


@step
def _newness_of_words(
    terms: Ints, roots: Ints, query_words: Ints, language: Ints, vectors: Floats, one: int, other: int, tuning: Tuning
) -> float:
    """From 1 for unrelated labels down to 0 for twins, of which one has all the other's words or the same meaning."""
    shared = _shared(terms, one, other)
    shares_a_root = shared > 0 or _shared(roots, one, other) > 0
    if shared >= min(_shared(terms, one, one), _shared(terms, other, other)):
        return 0.0
    if language[one] != language[other] and (shares_a_root or query_words[one] & query_words[other]):
        return 0.0  # a translation, such as "Gestión de AWS" beside "AWS management"
    newness = tuning.same_query_word if query_words[one] & query_words[other] else 1.0
    newness *= tuning.same_word if shares_a_root else 1.0
    cosine = dot(vectors[one], vectors[other]) / EXACT**2
    if shared > 0:  # they are alike in meaning for that reason alone
        return float(newness)
    return float(newness * min(1.0, max(0.0, (tuning.same_meaning - cosine) / tuning.near_meaning_span)))


@step
def _shared(terms: Ints, a: int, b: int) -> int:
    """How many of one candidate's terms the other has."""
    shared = 0
    for i in range(terms.shape[1]):
        for j in range(terms.shape[1]):
            if terms[a, i] >= 0 and terms[a, i] == terms[b, j]:
                shared += 1
                break
    return shared
