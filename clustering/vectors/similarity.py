"""How alike two texts are: once by the terms that they share, and once by the meaning of their words."""

from collections import Counter
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from clustering.compiled import Flags, Floats, Ints, intern, kernel, mix, spread
from clustering.text.boilerplate import Repeats
from clustering.text.languages import Language
from clustering.text.lexicon import CHARACTER, LINK, QUERY, VAGUE
from clustering.text.terms import Corpus
from clustering.text.tokens import SPACE
from clustering.vectors.embeddings import Model, add_word, dot
from clustering.vectors.profiles import Profile

# What a token weighs, against 1 for a plain word of a snippet.
IN_TITLE = 1.5
CAPITALISED = 1.25
VAGUE_WORD = 0.25
TITLE_TAIL = 0.5  # often the site's name
REPEAT_DAMPING = 0.3  # a sentence that several texts share weighs its length to the minus this power
PAIR = 1.1  # two neighbouring tokens are a term too

FREQUENCY = 0.5  # the power of a term's count in its text
UNSHARED_LENGTH = 0.17  # how much a term that no other text has adds to its text's length
UNSHARED_MEANING = 0.55  # and to its meaning
FEWEST_OF_LANGUAGE = 10  # texts in it, and not in it, for a list to count as mixed
LANGUAGE_CENTRING = 0.9

# Unit vectors are scaled by this and rounded. Every partial sum of a dot product is then an integer below 2**24, which
# is exact in 32 bits, so the result is the same with any BLAS and any number of threads.
_EXACT = 2048


class Cosines(NamedTuple):
    """Of the first few of some texts to all of them."""

    words: Floats
    meaning: Floats


@dataclass(frozen=True, slots=True)
class Similarity:
    terms: tuple[Ints, Ints, Floats]  # each text's unit vector of shared terms, as sparse rows: bounds, terms, weights
    vectors: Floats  # each text's meaning
    readable: Flags  # whether a text has any content word

    def cosines(self, texts: Ints, rows: int) -> Cosines:
        vectors = self.vectors.take(texts, axis=0)
        meaning = vectors[:rows] @ vectors.T
        meaning *= np.float32(_EXACT**-2)
        return Cosines(_sparse_products(*self.terms, texts, rows), meaning)


def measure(corpus: Corpus, model: Model, repeats: Repeats, profile: Profile) -> Similarity:
    tokens = corpus.tokens
    weight = _weigh(corpus.role, tokens.in_title, tokens.capital, *repeats)
    readable = np.zeros(corpus.size, bool)
    readable[tokens.text[(corpus.role <= CHARACTER) & ~repeats.boilerplate]] = True

    token, feature, value = _features(corpus.term, corpus.role, tokens.gap, weight)
    text = tokens.text[token]
    holders = spread(feature, text)
    rarity = np.log1p(corpus.size / np.arange(1, corpus.size + 1)) ** profile.rarity
    terms, counts = _term_vectors(text, feature, value, holders, rarity)

    meant = np.where(holders[feature] > 1, value, value * np.float32(UNSHARED_MEANING)) / np.sqrt(counts, dtype="f4")
    vectors = _sum_meanings(
        corpus.size, text, corpus.word[token], meant, corpus.words.pieces, model.table, model.scales
    )
    if model.built_in:
        _discount_language(vectors, corpus.languages)
    return Similarity(terms, vectors, readable)


def _discount_language(vectors: Floats, languages: list[Language]) -> None:
    """To the built-in model a foreign text mostly means "foreign", which would make each language one topic."""
    for language, count in Counter(languages).items():
        if language.code != "en" and FEWEST_OF_LANGUAGE <= count <= len(languages) - FEWEST_OF_LANGUAGE:
            texts = np.array([its is language for its in languages])
            vectors[texts] -= LANGUAGE_CENTRING * vectors[texts].mean(axis=0)
            _scale(vectors)


@kernel
def _weigh(role: Ints, in_title: Ints, capital: Ints, boilerplate: Flags, repeated: Ints, title_tail: Flags) -> Floats:
    weights = np.zeros(len(role), np.float32)
    for i in range(len(role)):
        if role[i] >= LINK or boilerplate[i]:
            continue
        weight = (IN_TITLE if in_title[i] else 1.0) * (CAPITALISED if capital[i] else 1.0)
        weight *= (VAGUE_WORD if role[i] == VAGUE else 1.0) * (TITLE_TAIL if title_tail[i] else 1.0)
        weights[i] = weight * repeated[i] ** -REPEAT_DAMPING if repeated[i] else weight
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
def _term_vectors(
    text: Ints, feature: Ints, value: Floats, holders: Ints, rarity: Floats
) -> tuple[tuple[Ints, Ints, Floats], Ints]:
    """`Similarity.terms`, and each feature's count in its text."""
    bounds, terms, weights = np.zeros(len(rarity) + 1, np.int32), np.empty_like(feature), np.empty_like(value)
    heaviest, tally, counts = np.zeros_like(value), np.zeros_like(feature), np.empty_like(feature)
    number, numbered, stored, end = np.full(len(feature), -1, np.int32), 0, 0, 0
    for t in range(len(rarity)):
        start, square = end, 1e-9
        while end < len(text) and text[end] == t:
            heaviest[feature[end]] = max(heaviest[feature[end]], abs(value[end]))
            tally[feature[end]] += 1
            end += 1
        for i in range(start, end):
            counts[i] = tally[feature[i]]
        for f in feature[start:end]:
            weight = heaviest[f] * rarity[holders[f] - 1] * (tally[f] ** FREQUENCY if tally[f] > 1 else tally[f])
            heaviest[f], tally[f] = 0, 0
            square += weight * weight * (1.0 if holders[f] > 1 else UNSHARED_LENGTH)
            if weight > 0 and holders[f] > 1:
                if number[f] < 0:
                    number[f], numbered = numbered, numbered + 1
                terms[stored], weights[stored], stored = number[f], weight, stored + 1
        bounds[t + 1] = stored
        for i in range(bounds[t], stored):
            weights[i] /= np.sqrt(square)
    return (bounds, terms[:stored], weights[:stored]), counts


@kernel
def _sparse_products(bounds: Ints, terms: Ints, weights: Floats, texts: Ints, rows: int) -> Floats:
    """Through an inverted index of the texts."""
    start = np.zeros(len(terms) + 2, np.int32)
    for text in texts:
        for i in range(bounds[text], bounds[text + 1]):
            start[terms[i] + 2] += 1
    for term in range(1, len(start)):
        start[term] += start[term - 1]
    holder, held = np.empty(start[-1], np.uint32), np.empty(start[-1], np.float32)
    for column, text in enumerate(texts):
        for i in range(bounds[text], bounds[text + 1]):
            holder[start[terms[i] + 1]], held[start[terms[i] + 1]] = column, weights[i]
            start[terms[i] + 1] += 1
    products = np.zeros((rows, len(texts)), np.float32)
    for r in range(rows):
        row = products[r]
        for i in range(bounds[texts[r]], bounds[texts[r] + 1]):
            weight = weights[i]
            for p in range(np.uint32(start[terms[i]]), np.uint32(start[terms[i] + 1])):
                row[holder[p]] += weight * held[p]
    return products


@kernel
def _sum_meanings(
    size: int, text: Ints, word: Ints, weight: Floats, pieces: Ints, table: Ints, scales: Floats
) -> Floats:
    vectors = np.zeros((size, table.shape[1]), np.float32)
    for i in range(len(text)):
        if weight[i] > 0:
            add_word(vectors[text[i]], weight[i], pieces[word[i]], table, scales)
    _scale(vectors)
    return vectors


@kernel
def _scale(vectors: Floats) -> None:
    for t in range(len(vectors)):
        vector = vectors[t]
        scale = np.float32(_EXACT / np.sqrt(dot(vector, vector) + 1e-12))
        for d in range(len(vector)):
            vector[d] = np.rint(vector[d] * scale)
