"""How little a phrase says by itself, whatever the list: "differences" says less than "lidocaine".

A bland word is frequent in its language. The built-in model also gives it a short vector, which points the way of the
average everyday word. The three signs are added up in Zipf units.
"""

from functools import lru_cache

import numpy as np

from clustering.compiled import Flags, Floats, Ints
from clustering.text import usage
from clustering.text.lexicon import QUERY
from clustering.text.terms import Corpus
from clustering.tuning import Tuning
from clustering.vectors.embeddings import Model


def own_words(first: Ints, last: Ints, corpus: Corpus) -> tuple[Ints, Flags]:
    """[phrase, place]: each phrase's tokens, and which are neither stop words, the query's, nor padding."""
    token = first[:, None] + np.arange((last - first).max(initial=0) + 1)
    own = (token <= last[:, None]) & (corpus.role.take(token, mode="clip") < QUERY)
    return np.minimum(token, last[:, None]), own


def excess(first: Ints, last: Ints, corpus: Corpus, model: Model, tuning: Tuning) -> Floats:
    """By how many Zipf units each phrase is too bland, from its first and last tokens.

    It is as bland as its most telling word, and less so for each further word: "blood flow".
    """
    (token, own), words = own_words(first, last, corpus), corpus.words
    distinct, place = np.unique(corpus.word[token[own]], return_inverse=True)
    vectors, lengths = _vectors(words.pieces[distinct], model)
    direction, usual_length = _everyday(model)
    blandness = words.frequency[distinct] / 10 + tuning.bland_length * np.log(usual_length / lengths)
    blandness += tuning.bland_direction * (vectors * direction).sum(axis=1) / lengths
    of_words = np.full(own.shape, np.inf)
    of_words[own] = np.maximum(0, blandness - tuning.bland_from)[place]
    is_kind = corpus.role[last] == QUERY  # of what was searched for: "back pain"
    found: Floats = of_words.min(axis=1) / (1 + last - first) * np.where(is_kind, tuning.flaw, 1)
    return found


@lru_cache(maxsize=4)
def _everyday(model: Model) -> tuple[Floats, float]:
    """The mean direction of the everyday English words, and their median length."""
    vectors, lengths = _vectors(model.cut(usage.everyday_english()), model)
    total = (vectors / lengths[:, None]).sum(axis=0)
    return total / np.sqrt((total * total).sum() + 1e-12), float(np.median(lengths))


def _vectors(pieces: Ints, model: Model) -> tuple[Floats, Floats]:
    each = np.arange(len(pieces))
    vectors = model.sums(pieces, each, np.ones(len(pieces)), each, len(pieces))
    return vectors, np.sqrt((vectors * vectors).sum(axis=1) + 1e-12)  # not by BLAS, whose sums differ by processor
