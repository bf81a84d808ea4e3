"""How alike two texts are: once by the terms that they share, and once by the meaning of their words."""

from dataclasses import dataclass

import numpy as np

from clustering.boilerplate import Repeats
from clustering.compiled import Flags, Floats, Ints, intern, kernel, mix, spread
from clustering.embeddings import add_word
from clustering.lexicon import CHARACTER, LINK, QUERY, VAGUE
from clustering.terms import Corpus
from clustering.tokens import SPACE

# What a token weighs, against 1 for a plain word of a snippet.
IN_TITLE = 1.5
CAPITALISED = 1.35
BESIDE_QUERY = 1.6  # "black locust": the word next to the query's tells its sense best
VAGUE_WORD = 0.2
TITLE_TAIL = 0.5  # often the site's name
REPEAT_DAMPING = 0.4  # a sentence that several texts share weighs its length to the minus this power
PAIR = 0.9  # two neighbouring tokens are a term too

RARITY = 1.3  # the power of the inverse document frequency
FOREIGN_RARITY = 0.5  # where shared terms must do without a model's help, common ones count for more
FREQUENCY = 0.3  # the power of a term's count in its text
UNSHARED_LENGTH = 0.3  # how much a term that no other text has adds to its text's length
UNSHARED_MEANING = 0.5  # and to its meaning

# Unit vectors are scaled by this and rounded. Every partial sum of a dot product is then an integer below 2**24, which
# is exact in 32 bits, so the result is the same with any BLAS and any number of threads.
_EXACT = 2048


@dataclass(frozen=True, slots=True)
class Similarity:
    words: Floats  # [text, text] cosines
    meaning: Floats  # [text, text] cosines
    vectors: Floats  # each text's meaning
    readable: Flags  # whether a text has any content word
    understood: bool  # whether the model knows the list's language


def measure(corpus: Corpus, repeats: Repeats) -> Similarity:
    tokens, model, understood = corpus.tokens, corpus.model, corpus.understood
    weight = _weigh(corpus.role, tokens.gap, tokens.in_title, tokens.capital, *repeats)
    readable = np.zeros(corpus.size, bool)
    readable[tokens.text[(corpus.role <= CHARACTER) & ~repeats.everywhere]] = True

    token, feature, value = _features(corpus.term, corpus.role, tokens.gap, weight)
    text = tokens.text[token]
    holders = spread(feature, text)
    rarity = np.log1p(corpus.size / np.arange(1, corpus.size + 1)) ** (RARITY if understood else FOREIGN_RARITY)
    words, counts = _shared_terms(text, feature, np.abs(value), holders, rarity)

    meant = np.where(holders[feature] > 1, value, value * np.float32(UNSHARED_MEANING)) / np.sqrt(counts, dtype="f4")
    pieces = corpus.words.pieces, corpus.words.count, model.table, model.scales
    vectors = _sum_meanings(corpus.size, text, corpus.word[token], meant, *pieces)
    meaning = vectors @ vectors.T
    meaning *= np.float32(_EXACT**-2)
    return Similarity(words, meaning, vectors, readable, understood)


@kernel
def _weigh(
    role: Ints, gap: Ints, in_title: Ints, capital: Ints, everywhere: Flags, repeated: Ints, title_tail: Flags
) -> Floats:
    weights = np.zeros(len(role), np.float32)
    for i in range(len(role)):
        if role[i] >= LINK or everywhere[i]:
            continue
        weight = (IN_TITLE if in_title[i] else 1.0) * (CAPITALISED if capital[i] else 1.0)
        weight *= (VAGUE_WORD if role[i] == VAGUE else 1.0) * (TITLE_TAIL if title_tail[i] else 1.0)
        if repeated[i]:
            weight *= repeated[i] ** -REPEAT_DAMPING
        after_query = gap[i] <= SPACE and role[i - 1] == QUERY
        before_query = i + 1 < len(role) and gap[i + 1] <= SPACE and role[i + 1] == QUERY
        weights[i] = weight * (BESIDE_QUERY if after_query or before_query else 1.0)
    return weights


@kernel
def _features(term: Ints, role: Ints, gap: Ints, weight: Floats) -> tuple[Ints, Ints, Floats]:
    """Every term and pair of terms: its last token, its number, and its weight, which is negated for a pair."""
    token, value = np.empty(2 * len(term), np.int32), np.empty(2 * len(term), np.float32)
    hashes, count = np.empty(2 * len(term), np.uint64), 0
    for i in range(len(term)):
        single = mix(np.uint64(0), term[i])
        if weight[i] > 0 and role[i] != QUERY:
            token[count], hashes[count], value[count] = i, single, weight[i]
            count += 1
        if gap[i] > SPACE or (role[i] == QUERY and role[i - 1] == QUERY):
            continue
        pair = min(weight[i], weight[i - 1])
        if role[i] == QUERY or role[i - 1] == QUERY:  # even a stop word beside the query hints at its sense
            pair = weight[i] if role[i] == QUERY else weight[i - 1]
        if pair > 0:
            token[count], hashes[count], value[count] = i, mix(single, term[i - 1]), -PAIR * pair
            count += 1
    return token[:count], intern(hashes[:count])[0], value[:count]


@kernel
def _shared_terms(text: Ints, feature: Ints, value: Floats, holders: Ints, rarity: Floats) -> tuple[Floats, Ints]:
    """The cosines of the texts' term vectors, through an inverted index, and each feature's count in its text."""
    start = np.zeros(len(holders) + 1, np.int32)
    for f in range(len(holders)):
        start[f + 1] = start[f] + holders[f]
    end, posting = start.copy(), np.empty(len(feature), np.int32)
    who, count, weight = np.empty(start[-1], np.int32), np.zeros(start[-1], np.int32), np.zeros(start[-1], np.float32)
    for i, f in enumerate(feature):
        if end[f] == start[f] or who[end[f] - 1] != text[i]:
            who[end[f]] = text[i]
            end[f] += 1
        p = posting[i] = end[f] - 1
        weight[p], count[p] = max(weight[p], value[i]), count[p] + 1

    square = np.full(len(rarity), 1e-9)
    for f in range(len(holders)):
        for p in range(start[f], end[f]):
            weight[p] *= rarity[holders[f] - 1] * (count[p] ** FREQUENCY if count[p] > 1 else 1.0)
            square[who[p]] += weight[p] * weight[p] * (1.0 if holders[f] > 1 else UNSHARED_LENGTH)

    cosines = np.zeros((len(rarity), len(rarity)), np.float32)
    for f in range(len(holders)):
        if holders[f] > 1:
            for p in range(start[f], end[f]):
                weight[p] /= np.sqrt(square[who[p]])
            for p in range(start[f], end[f]):
                for q in range(start[f], end[f]):
                    cosines[who[p], who[q]] += weight[p] * weight[q]
    for i in range(len(posting)):
        posting[i] = count[posting[i]]
    return cosines, posting


@kernel
def _sum_meanings(
    size: int, text: Ints, word: Ints, weight: Floats, pieces: Ints, counts: Ints, table: Ints, scales: Floats
) -> Floats:
    vectors = np.zeros((size, table.shape[1]), np.float32)
    for i in range(len(text)):
        if weight[i] > 0:
            add_word(vectors, text[i], weight[i], word[i], pieces, counts, table, scales)
    for t in range(size):
        vector, square = vectors[t], np.float32(1e-12)
        for d in range(len(vector)):
            square += vector[d] * vector[d]
        scale = np.float32(_EXACT / np.sqrt(square))
        for d in range(len(vector)):
            vector[d] = np.rint(vector[d] * scale)
    return vectors
