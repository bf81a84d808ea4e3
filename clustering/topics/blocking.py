"""Where a label may not reach: over boilerplate, or over a phrase that the caller has blocked."""

import numpy as np

from clustering.compiled import Ints
from clustering.text.boilerplate import Repeats
from clustering.text.terms import Corpus


def earliest_starts(corpus: Corpus, repeats: Repeats) -> Ints:
    """For each token, the earliest that a label which holds it may start: after any boilerplate or blocked phrase.

    The blocked phrases are those that the corpus was asked to analyse.
    """
    count = len(corpus.term)
    earliest = np.where(repeats.boilerplate, count, 0)
    for terms in (terms for _, terms, _ in corpus.phrases if len(terms)):
        starts = corpus.occurrences(terms)
        ends = starts + len(terms) - 1
        earliest[ends] = np.maximum(earliest[ends], starts + 1)
    return earliest
