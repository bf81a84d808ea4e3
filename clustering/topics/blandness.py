"""How little a phrase says by itself, whatever the list: "differences" says less than "lidocaine".

A bland word is frequent in its language. The built-in model also gives it a short vector, which points the way of the
average everyday word. The three signs are added up in Zipf units.
"""

from functools import lru_cache

import numpy as np

from clustering.compiled import Floats, Ints, kernel
from clustering.text import usage
from clustering.text.lexicon import QUERY
from clustering.text.terms import Corpus
from clustering.tuning import Tuning
from clustering.vectors.embeddings import Model, add_word, dot


def excess(first: Ints, last: Ints, corpus: Corpus, model: Model, tuning: Tuning) -> Floats:
    """By how many Zipf units each phrase is too bland, from its first and last tokens."""
    words = corpus.role, corpus.word, corpus.words.frequency, corpus.words.pieces, model.table, model.scales
    return _excess(first, last, *words, everyday_vector(model), tuning.record)


@lru_cache(maxsize=4)
def everyday_vector(model: Model) -> Floats:
    """The mean direction of the everyday English words, at their median length."""
    vectors = _vectors(model.cut(usage.everyday_english()), model.table, model.scales)
    lengths = np.linalg.norm(vectors, axis=1) + 1e-9
    direction = (vectors / lengths[:, None]).mean(axis=0)
    # Rounded, so that the order of the sums, which differs between processors, does not show.
    vector: Floats = np.round(direction * np.median(lengths) / (np.linalg.norm(direction) + 1e-9), 3).astype("f4")
    return vector


@kernel
def _vectors(pieces: Ints, table: Ints, scales: Floats) -> Floats:
    vectors = np.zeros((len(pieces), table.shape[1]), np.float32)
    for word in range(len(pieces)):
        add_word(vectors[word], np.float32(1), pieces[word], table, scales)
    return vectors


@kernel
def _excess(
    first: Ints,
    last: Ints,
    role: Ints,
    word: Ints,
    frequency: Ints,
    pieces: Ints,
    table: Ints,
    scales: Floats,
    everyday: Floats,
    tuning: Tuning,
) -> Floats:
    """A phrase is as bland as its most telling word, and less so for each further word: "blood flow"."""
    blandness, vector = np.full(len(frequency), np.nan), np.empty(table.shape[1], np.float32)
    excess, usual_length = np.empty(len(first)), np.sqrt(dot(everyday, everyday)) + 1e-9
    for c in range(len(first)):
        least, length_in_words = np.inf, 1.0 + last[c] - first[c]
        for token in range(first[c], last[c] + 1):
            w = word[token]
            if role[token] >= QUERY:
                continue
            if np.isnan(blandness[w]):
                vector[:] = 0
                add_word(vector, np.float32(1), pieces[w], table, scales)
                length = np.sqrt(dot(vector, vector)) + 1e-9
                blandness[w] = frequency[w] / 10 + tuning.bland_length * np.log(usual_length / length)
                blandness[w] += tuning.bland_direction * dot(vector, everyday) / (length * usual_length)
            least = min(least, blandness[w])
        names_a_kind = role[last[c]] == QUERY
        excess[c] = max(0.0, least - tuning.bland_from) / length_in_words * (tuning.bland_kind if names_a_kind else 1.0)
    return excess
