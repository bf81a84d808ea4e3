"""Find the texts that a label describes, when it is no longer the label of a topic."""

import numpy as np

from clustering.compiled import Flags
from clustering.text.lexicon import QUERY
from clustering.text.terms import Corpus


def described(corpus: Corpus) -> Flags:
    """The texts that hold every content word, other than the query's, of the phrase that the corpus was asked for."""
    found = np.zeros(corpus.size, bool)
    for read_as, phrase, roles in corpus.phrases:
        wanted = phrase[roles < QUERY]
        matches = np.array([its is read_as for its in corpus.languages]) & (len(wanted) > 0)
        for term in wanted:
            matches &= np.bincount(corpus.tokens.text[corpus.term == term], minlength=corpus.size) > 0
        found |= matches
    return found
